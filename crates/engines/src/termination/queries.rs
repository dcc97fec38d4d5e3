//! Questions about a model, and the values in their answers.

use num_bigint::BigInt;
use quod_logic::{Evaluator, Model, Term, Terms, integer};
use quod_solver::{Answer, Solver, Unknown};
use rustc_hash::FxHashSet;

use crate::Task;

/// In conflicts. The queries are small, and one that is hard stays so.
const EFFORT: u32 = 5_000;

pub struct Queries<'a> {
    pub terms: &'a Terms,
    solver: Box<dyn Solver>,
    impossible: FxHashSet<Term>,
    /// Why the solver gives no answers, if it is missing or has failed.
    pub failure: Option<String>,
}

pub enum Reply {
    Possible(Sample),
    Impossible,
    Undecided,
}

/// Values for all symbols.
pub struct Sample(Evaluator<Model>);

impl<'a> Queries<'a> {
    pub fn new(task: &Task<'_>, terms: &'a Terms) -> Self {
        let solver = quod_solver::start(task.options.backend, task.keep_going.clone());
        Self { terms, solver, impossible: FxHashSet::default(), failure: None }
    }

    /// Whether the conditions can all hold. `None` if the engine is told to stop.
    pub fn ask(&mut self, conditions: &[Term]) -> Option<Reply> {
        let all = self.terms.all(conditions.iter().copied());
        if all == Term::FALSE || self.impossible.contains(&all) {
            return Some(Reply::Impossible);
        }
        Some(match self.solver.check(self.terms, conditions, Some(EFFORT)) {
            Answer::Sat(model) => Reply::Possible(Sample(Evaluator::new(model))),
            Answer::Unsat => {
                self.impossible.insert(all);
                Reply::Impossible
            }
            Answer::Unknown(Unknown::Interrupted) => return None,
            Answer::Unknown(Unknown::Failed(why)) => {
                self.failure = Some(why);
                Reply::Undecided
            }
            Answer::Unknown(_) => Reply::Undecided,
        })
    }

    pub fn rules_out(&mut self, conditions: &[Term]) -> Option<bool> {
        Some(matches!(self.ask(conditions)?, Reply::Impossible))
    }
}

impl Sample {
    pub fn holds(&mut self, terms: &Terms, condition: Term) -> bool {
        self.bits(terms, condition) != 0
    }

    pub fn bits(&mut self, terms: &Terms, term: Term) -> u128 {
        self.0.value(&terms.table(), term)
    }

    pub fn number(&mut self, terms: &Terms, term: Term) -> BigInt {
        integer::try_decode(self.bits(terms, term)).unwrap_or_default()
    }
}
