//! One method at work, alone, with a journal of what it does. The views of `quod explain` show it.

use std::sync::{Mutex, PoisonError};

use quod_ir::{BlockId, CheckId, EntryId, Inferred, ProcedureId, Program};
use quod_ledger::{Goal, Ledger};
use quod_logic::{Term, TermTable};
use quod_solver::KeepGoing;

use crate::{Engine, Options, Subject, Task, bmc, cegar, wp};

/// No one reads more, and this bounds the memory.
const MAX_NOTES: usize = 20_000;

#[derive(Clone, Copy)]
pub enum Method {
    BoundedSearch,
    PredicateAbstraction,
    Inference,
}

pub type Point = (ProcedureId, BlockId);

pub enum Note {
    /// The depth-first search has followed one path: the arm that it took at each real choice.
    Path {
        turns: Vec<(Point, bool)>,
        is_cut: bool,
        fails: bool,
    },
    /// All executions within so many rounds have been searched.
    Bound {
        rounds: u32,
        is_exhaustive: bool,
        fails: bool,
    },
    Abstraction(Box<Abstraction>),
    /// What came of the path to the last abstraction's failure.
    Analysed(PathVerdict),
    /// One round of inference: the guesses that it assumed, and the positions of those that fell.
    Guesses {
        standing: Vec<Inferred>,
        dropped: Vec<usize>,
    },
}

/// The trivectors that can be reached, up to the first that allows a failure.
pub struct Abstraction {
    /// A symbol with the number of a variable stands for it.
    pub terms: TermTable,
    /// Each with its predicates. The start has no point.
    pub locations: Vec<(Option<Point>, Vec<Term>)>,
    pub states: Vec<AbstractState>,
    pub failure: Option<(usize, CheckId)>,
}

pub struct AbstractState {
    pub location: usize,
    /// `None` where a predicate may have either value.
    pub truths: Vec<Option<bool>>,
    pub parent: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PathVerdict {
    Refined,
    Real,
    GivenUp,
}

pub struct Record {
    pub notes: Vec<Note>,
    pub ledger: Ledger,
}

#[derive(Default)]
pub(crate) struct Journal(Mutex<Vec<Note>>);

impl Task<'_> {
    /// `note` is called only if someone watches.
    pub(crate) fn note(&self, note: impl FnOnce() -> Note) {
        if let Some(Journal(notes)) = &self.subject.journal {
            let mut notes = notes.lock().unwrap_or_else(PoisonError::into_inner);
            if notes.len() < MAX_NOTES {
                notes.push(note());
            }
        }
    }
}

pub fn watch(
    method: Method,
    (program, entry): (&'static Program, EntryId),
    options: Options,
    keep_going: KeepGoing,
) -> Record {
    let engine: &dyn Engine = match method {
        Method::BoundedSearch => &bmc::BoundedModelChecking,
        Method::PredicateAbstraction => &cegar::CEGAR,
        Method::Inference => &wp::WeakestPreconditions,
    };
    let (mut subject, ledger) = (Subject::new(program), Ledger::new(program));
    subject.journal = Some(Journal::default());
    let goal = Goal { entry, world: engine.worlds()[0] };
    engine.run(&Task {
        engine: engine.name(),
        subject: &subject,
        goal,
        ledger: &ledger,
        options,
        keep_going,
    });
    let Journal(notes) = subject.journal.unwrap_or_default();
    Record { notes: notes.into_inner().unwrap_or_else(PoisonError::into_inner), ledger }
}
