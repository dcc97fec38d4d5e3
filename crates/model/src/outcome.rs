//! What is known of a model's checks.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use crate::replay::Run;
use crate::schedule::Schedule;
use crate::{CheckId, Model};

/// Where engines that work side by side put what they find.
#[derive(Default)]
pub struct Board {
    outcome: Mutex<Outcome>,
    /// A check, an engine that has proved it, and one that has refuted it.
    pub contradiction: OnceLock<(CheckId, [&'static str; 2])>,
    /// Set once the data has outgrown what was expected of it, so that it may have no bound.
    pub has_grown: AtomicBool,
}

#[derive(Clone, Debug, Default)]
pub struct Outcome {
    /// Of the checks that were asked for.
    pub statuses: BTreeMap<CheckId, Status>,
    pub explorations: Vec<Exploration>,
}

#[derive(Clone, Debug)]
pub enum Status {
    Proved {
        engine: &'static str,
    },
    Refuted {
        engine: &'static str,
        counterexample: Counterexample,
    },
    /// With no obstacle, no engine has come to an end.
    Open(Vec<Obstacle>),
}

/// An execution that the interpreter has found to break its check.
#[derive(Clone, Debug)]
pub struct Counterexample {
    run: Arc<Run>,
    /// Whether it is known that none has fewer moves.
    pub is_shortest: bool,
}

/// Why a search could not be complete.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Obstacle {
    Time,
    /// With the limit, in bytes.
    Memory(usize),
    /// This variable is read before it is written.
    AnyStart(String),
    /// `havoc` gives this variable any integer.
    AnyValue(String),
    /// This variable, or else some term, needs more than 63 bits; or this array has too many elements.
    TooLarge(Option<String>),
    /// This variable has grown far, so the states may have no end.
    Grows(String),
    /// A step has too many outcomes, or a loop in it does not end.
    LongStep,
    /// The property divides by zero, or reads outside an array.
    Undefined,
    FormulaTooLarge,
    /// Only the explicit engine can decide it.
    NeedsStates,
    /// The other engines have neither a proof nor a failure.
    NoInvariant,
    /// A solver is missing or has failed; the text says which, and what to do.
    Solver(String),
    /// A solver found a failure that the interpreter could not reproduce.
    NotReplayed,
}

/// The size of one search.
#[derive(Clone, Debug, Default)]
pub struct Exploration {
    /// The property, unless it is the search for all of safety.
    pub subject: Option<CheckId>,
    pub states: usize,
    pub transitions: u64,
    /// All the states within this many moves of the start have been seen, if it is not reduced.
    pub depth: usize,
    /// The most that it held at once.
    pub bytes: usize,
    pub is_reduced: bool,
    pub is_complete: bool,
}

impl Counterexample {
    /// `None` unless `schedule` breaks `check`.
    pub fn replay(model: &Model, check: CheckId, schedule: Schedule) -> Option<Self> {
        let run = Run::of(model, schedule).ok().filter(|run| run.failures.contains_key(&check))?;
        Some(Self { run: run.into(), is_shortest: false })
    }

    pub fn run(&self) -> &Run {
        &self.run
    }
}

impl Board {
    pub fn new(checks: impl IntoIterator<Item = CheckId>) -> Self {
        let statuses = checks.into_iter().map(|check| (check, Status::Open(Vec::new()))).collect();
        Self { outcome: Outcome { statuses, explorations: Vec::new() }.into(), ..Self::default() }
    }

    pub fn outcome(&self) -> MutexGuard<'_, Outcome> {
        self.outcome.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn post(&self, check: CheckId, status: Status) {
        if let Err(engines) = self.outcome().add(check, status) {
            self.contradiction.get_or_init(|| (check, engines));
        }
    }
}

impl Outcome {
    pub fn is_open(&self, check: CheckId) -> bool {
        matches!(self.statuses.get(&check), Some(Status::Open(_)))
    }

    pub fn open(&self) -> Vec<CheckId> {
        self.statuses.keys().copied().filter(|&check| self.is_open(check)).collect()
    }

    /// Adds to what is known. It is an error, with the two engines, if one has proved what the other has refuted.
    fn add(&mut self, check: CheckId, new: Status) -> Result<(), [&'static str; 2]> {
        let Some(old) = self.statuses.get_mut(&check) else { return Ok(()) };
        match (&mut *old, new) {
            (Status::Open(known), Status::Open(more)) => {
                more.into_iter().for_each(|it| known.extend((!known.contains(&it)).then_some(it)))
            }
            (&mut Status::Proved { engine: prover }, Status::Refuted { engine, .. })
            | (&mut Status::Refuted { engine, .. }, Status::Proved { engine: prover }) => {
                return Err([prover, engine]);
            }
            (Status::Open(_), new) => *old = new,
            (
                Status::Refuted { counterexample: known, .. },
                Status::Refuted { engine, counterexample },
            ) if counterexample.is_shortest
                || counterexample.run.rows.len() < known.run.rows.len() =>
            {
                *old = Status::Refuted { engine, counterexample }
            }
            _ => {}
        }
        Ok(())
    }
}
