//! The `termination` checks that no contract states: one for each way to go on for ever.

use std::collections::{BTreeMap, BTreeSet};

use crate::{BlockId, CheckId, ProcedureId, SpanId};

#[derive(Clone, Debug, Default)]
pub struct Cycles {
    /// Whether [`add_termination_checks`](crate::passes::add_termination_checks) has run.
    pub are_checked: bool,
    pub checks: BTreeMap<CheckId, Repetition>,
    /// Checks for undefined behaviour that is switched off, inside cycles. Users do not see them.
    /// They are there because a cycle that ends only where one fails is not proved to end.
    pub hidden: BTreeSet<CheckId>,
    /// The `terminates` clauses that are not `\true`, so that an endless call need not break them.
    pub conditional: BTreeSet<CheckId>,
    /// The source's loop statements, for checks to point at.
    pub statements: Vec<(ProcedureId, SpanId)>,
}

/// What a `termination` check says does not go on for ever.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Repetition {
    /// The rounds of the loop with this head, once it is entered.
    Loop(ProcedureId, BlockId),
    /// The nesting of calls among this procedure and those that are recursive with it.
    Recursion(ProcedureId),
    /// The unmodelled construct with this check.
    Construct(CheckId),
}

impl Repetition {
    pub fn procedure(self) -> Option<ProcedureId> {
        match self {
            Self::Loop(procedure, _) | Self::Recursion(procedure) => Some(procedure),
            Self::Construct(_) => None,
        }
    }
}
