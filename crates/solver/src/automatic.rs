//! The embedded solver first, and a process for what depends on floating point.

use std::path::PathBuf;

use quod_logic::{Term, Terms};

use crate::embedded::Embedded;
use crate::smt::External;
use crate::{Answer, KeepGoing, Solver, Tool};

pub(crate) struct Automatic {
    embedded: Embedded,
    /// Looked for when a query first needs it.
    external: Option<External>,
    keep_going: KeepGoing,
}

impl Automatic {
    pub fn new(keep_going: KeepGoing) -> Self {
        Self { embedded: Embedded::new(keep_going.clone()), external: None, keep_going }
    }
}

fn solver_for_floats() -> Result<(Tool, PathBuf), String> {
    let locate = |tool: Tool| tool.locate().map(|path| (tool, path));
    locate(Tool::Z3)
        .or_else(|why| locate(Tool::Cvc5).map_err(|_| format!("floating point needs Z3; {why}")))
}

impl Solver for Automatic {
    fn assert(&mut self, terms: &Terms, fact: Term) {
        self.embedded.assert(terms, fact);
        if let Some(external) = &mut self.external {
            external.assert(terms, fact);
        }
    }

    fn check(&mut self, terms: &Terms, assumptions: &[Term], effort: Option<u32>) -> Answer {
        if let Some(answer) = self.embedded.decide(&terms.table(), assumptions, effort) {
            return answer;
        }
        let external = self.external.get_or_insert_with(|| {
            let mut external = External::new(solver_for_floats(), self.keep_going.clone());
            self.embedded.facts().iter().for_each(|&fact| external.assert(terms, fact));
            external
        });
        external.check(terms, assumptions, effort)
    }
}
