//! The answers that users get.

use std::sync::Arc;

use quod_ir::CheckId;

use crate::{Assumptions, Counterexample};

#[derive(Clone, Debug)]
pub enum Status {
    /// `engine` is `None` if no entry can reach the check at all.
    Proved {
        engine: Option<&'static str>,
    },
    Refuted {
        engine: &'static str,
        counterexample: Arc<Counterexample>,
    },
    /// Proved under each of these sets.
    Conditional {
        engine: &'static str,
        assuming: Vec<Assumptions>,
    },
    /// `bound` is the most rounds of each loop that were searched without finding a failure.
    /// With no obstacle, the engines ran out of time or of methods.
    Open {
        obstacles: Vec<Obstacle>,
        bound: Option<u32>,
    },
}

/// Something other than time that keeps a check open.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// The check can be reached from this construct.
    Unmodelled(CheckId),
    /// The pointer may be a fixed address, outside every known object.
    FixedAddress,
    /// The block may be reached only through an address held as an integer.
    HiddenPointer,
    /// The block is lost on an execution that goes on to break another check, where it ends.
    LostBeforeFailure,
    /// A solver is missing or has failed; the text says which, and what to do.
    Solver(String),
    /// The formula grew past the memory that Quod allows itself.
    TooLarge,
    /// A solver found a failure that the interpreter could not reproduce.
    NotReplayed,
    /// A loop or recursion may end only because this run-time check fails.
    MayEndByFailure(CheckId),
    /// The search for a ranking function, and that for a recurrent set, have both failed.
    NoRanking,
    /// Only a deduction proves it, and the engine that deduces was left out.
    NeedsDeduction,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Proved,
    Refuted,
    Open,
}

impl Verdict {
    pub fn of<'a>(statuses: impl IntoIterator<Item = &'a Status>) -> Verdict {
        statuses.into_iter().fold(Verdict::Proved, |verdict, status| match (verdict, status) {
            (Verdict::Refuted, _) | (_, Status::Refuted { .. }) => Verdict::Refuted,
            (_, Status::Proved { .. }) => verdict,
            _ => Verdict::Open,
        })
    }
}
