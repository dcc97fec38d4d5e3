//! Conditions on bit-vectors, decided over the integers. Sums and products of wide words are hard
//! bit by bit, and often easy as arithmetic.

mod encoding;
mod operations;

use quod_logic::{Term, TermTable, Terms};

use self::encoding::Encoding;
use crate::{Answer, Backend, KeepGoing, Solver, Unknown};

/// All calls pass the same table, which may grow between them.
pub struct OverIntegers {
    solver: Box<dyn Solver>,
    integers: Terms,
}

impl OverIntegers {
    /// `None` if the backend allows no process. None is started until a query needs it.
    pub fn new(backend: Backend, keep_going: KeepGoing) -> Option<Self> {
        let backend = match backend {
            Backend::Embedded => return None,
            Backend::Automatic => Backend::Z3,
            chosen => chosen,
        };
        Some(Self { solver: crate::start(backend, keep_going), integers: Terms::new() })
    }

    /// Wrap-around is exact. An operator that is not arithmetic may have any value, so a model is
    /// given only if it is one of `condition` itself.
    pub fn check(&mut self, table: &TermTable, condition: Term, effort: Option<u32>) -> Answer {
        let Some(encoding) = Encoding::of(table, &self.integers, condition) else {
            return Answer::Unknown(Unknown::TooLarge);
        };
        match self.solver.check(&self.integers, &encoding.conditions, effort) {
            Answer::Sat(model) => {
                let model = encoding.model(&model, condition);
                model.map_or(Answer::Unknown(Unknown::OutOfEffort), Answer::Sat)
            }
            other => other,
        }
    }
}
