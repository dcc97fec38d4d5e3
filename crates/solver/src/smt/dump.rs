//! Writing each query to a file of standard SMT-LIB that stands alone.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use quod_logic::{Term, Terms};

use super::script::Script;
use crate::pulse::Pulse;
use crate::{Answer, Solver, Unknown};

static SOLVERS: AtomicU32 = AtomicU32::new(0);
static QUANTIFIED: AtomicU32 = AtomicU32::new(0);

pub fn dump_directory() -> Option<PathBuf> {
    std::env::var_os("QUOD_DUMP_QUERIES")
        .filter(|directory| !directory.is_empty())
        .map(PathBuf::from)
}

fn write(directory: &Path, name: String, text: String) -> Result<(), Unknown> {
    let path = directory.join(name);
    fs::create_dir_all(directory)
        .and_then(|()| fs::write(&path, text))
        .map_err(|error| Unknown::Failed(format!("cannot write {}: {error}", path.display())))
}

/// Writes a quantified query, if queries are to be written.
pub fn dump_query(text: impl FnOnce() -> String) -> Result<(), Unknown> {
    let Some(directory) = dump_directory() else { return Ok(()) };
    write(&directory, format!("wp-{:05}.smt2", QUANTIFIED.fetch_add(1, Ordering::Relaxed)), text())
}

pub struct Dumping {
    inner: Box<dyn Solver>,
    directory: PathBuf,
    facts: Vec<Term>,
    number: u32,
    queries: u32,
}

impl Dumping {
    pub fn new(inner: Box<dyn Solver>, directory: PathBuf) -> Self {
        let number = SOLVERS.fetch_add(1, Ordering::Relaxed);
        Self { inner, directory, facts: Vec::new(), number, queries: 0 }
    }

    fn dump(&mut self, terms: &Terms, assumptions: &[Term]) -> Result<(), Unknown> {
        let (mut script, mut pulse) = (Script::new(None), Pulse::new(Arc::new(|| true)));
        for &term in self.facts.iter().chain(assumptions) {
            script.assert(&terms.table(), term, &mut pulse)?;
        }
        let name = format!("{:03}-{:05}.smt2", self.number, self.queries);
        self.queries += 1;
        write(&self.directory, name, script.text + "(check-sat)\n")
    }
}

impl Solver for Dumping {
    fn assert(&mut self, terms: &Terms, fact: Term) {
        self.facts.push(fact);
        self.inner.assert(terms, fact);
    }

    fn check(&mut self, terms: &Terms, assumptions: &[Term], effort: Option<u32>) -> Answer {
        match self.dump(terms, assumptions) {
            Ok(()) => self.inner.check(terms, assumptions, effort),
            Err(unknown) => Answer::Unknown(unknown),
        }
    }

    fn core(&self) -> Option<&[usize]> {
        self.inner.core()
    }
}
