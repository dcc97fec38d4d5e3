//! What engines ask of a solver.

use std::sync::Arc;

use quod_logic::{Model, Term, Terms};

/// Called every millisecond or so of work. It may block while another engine has its turn.
/// When it gives false, the query ends as [`Unknown::Interrupted`].
pub type KeepGoing = Arc<dyn Fn() -> bool + Send + Sync>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Backend {
    /// The embedded solver, and Z3 or else cvc5 for the queries that need floating point or
    /// unbounded integers.
    #[default]
    Automatic,
    Embedded,
    Z3,
    Cvc5,
}

/// All calls on one solver pass the same `terms`, which may grow between them.
pub trait Solver {
    /// Adds a fact for all later queries.
    fn assert(&mut self, terms: &Terms, fact: Term);

    /// Whether the facts and `assumptions` can all hold. `effort` limits the work, in conflicts of
    /// the embedded solver or roughly the same time in another.
    fn check(&mut self, terms: &Terms, assumptions: &[Term], effort: Option<u32>) -> Answer;

    /// Just after an answer of [`Answer::Unsat`], the positions of some assumptions that are enough
    /// for it. `None` if the solver does not tell.
    fn core(&self) -> Option<&[usize]> {
        None
    }
}

#[derive(Clone, Debug)]
pub enum Answer {
    /// The facts and assumptions evaluate to true in this model.
    Sat(Model),
    Unsat,
    Unknown(Unknown),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unknown {
    Interrupted,
    OutOfEffort,
    /// The encoding would pass the solver's share of memory.
    TooLarge,
    /// For the user: which solver is missing or how it failed, and what to do.
    Failed(String),
}
