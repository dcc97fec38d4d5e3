//! The embedded solver first, and a process for what depends on floating point or has unbounded
//! integers in it.

use std::path::PathBuf;

use quod_logic::{Term, Terms};

use crate::embedded::Embedded;
use crate::smt::External;
use crate::unbounded::{Taint, small_model};
use crate::{Answer, KeepGoing, Solver, Tool, Unknown};

pub(crate) struct Automatic {
    /// It has only the facts that it can encode.
    embedded: Embedded,
    /// Looked for when a query first needs it.
    external: Option<External>,
    may_start_process: bool,
    facts: Vec<Term>,
    has_unbounded_fact: bool,
    taint: Taint,
    keep_going: KeepGoing,
}

impl Automatic {
    pub fn new(may_start_process: bool, keep_going: KeepGoing) -> Self {
        Self {
            embedded: Embedded::new(keep_going.clone()),
            external: None,
            may_start_process,
            facts: Vec::new(),
            has_unbounded_fact: false,
            taint: Taint::default(),
            keep_going,
        }
    }

    /// `needs` says what the process is for.
    fn locate(&self, needs: &str) -> Result<(Tool, PathBuf), String> {
        if !self.may_start_process {
            return Err(format!("{needs} Z3 or cvc5"));
        }
        let locate = |tool: Tool| tool.locate().map(|path| (tool, path));
        locate(Tool::Z3).or_else(|why| locate(Tool::Cvc5).map_err(|_| format!("{needs} Z3; {why}")))
    }

    fn external(&mut self, terms: &Terms, needs: &str) -> &mut External {
        let external = self.external.take().unwrap_or_else(|| {
            let mut external = External::new(self.locate(needs), self.keep_going.clone());
            self.facts.iter().for_each(|&fact| external.assert(terms, fact));
            external
        });
        self.external.insert(external)
    }
}

impl Solver for Automatic {
    fn assert(&mut self, terms: &Terms, fact: Term) {
        self.facts.push(fact);
        match self.taint.is_unbounded(&terms.table(), fact) {
            true => self.has_unbounded_fact = true,
            false => self.embedded.assert(fact),
        }
        if let Some(external) = &mut self.external {
            external.assert(terms, fact);
        }
    }

    fn check(&mut self, terms: &Terms, assumptions: &[Term], effort: Option<u32>) -> Answer {
        self.embedded.core = None;
        let table = terms.table();
        let is_unbounded = |&term: &Term| self.taint.is_unbounded(&table, term);
        if !self.has_unbounded_fact && !assumptions.iter().any(is_unbounded) {
            return self.embedded.decide(&table, assumptions, effort).unwrap_or_else(|| {
                self.external(terms, "floating point needs").check(terms, assumptions, effort)
            });
        }
        let answer =
            self.external(terms, "unbounded integers need").check(terms, assumptions, effort);
        if !matches!(answer, Answer::Unknown(Unknown::Failed(_))) {
            return answer;
        }
        let roots = [&self.facts, assumptions].concat();
        match small_model(&table, &roots, effort, &self.keep_going) {
            Ok(model) => model.map_or(answer, Answer::Sat),
            Err(unknown) => Answer::Unknown(unknown),
        }
    }

    fn core(&self) -> Option<&[usize]> {
        self.embedded.core.as_deref()
    }
}
