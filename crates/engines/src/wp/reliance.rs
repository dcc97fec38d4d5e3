//! What a fact, or a proof from facts, takes for granted.

use std::collections::BTreeSet;

use quod_ir::{CheckId, ProcedureId, SpanId};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reliance {
    /// Claims and lemmas.
    pub checks: BTreeSet<CheckId>,
    /// That these procedures were called as their contracts require.
    pub preconditions: BTreeSet<ProcedureId>,
    pub written: BTreeSet<Exposed>,
    pub trusted: BTreeSet<SpanId>,
    /// The loops at which invariants were used that the user did not write.
    pub strengthened: BTreeSet<SpanId>,
    /// The guesses among those, by their numbers. They have goals of their own.
    pub guesses: BTreeSet<usize>,
}

/// Memory that a procedure finds when it starts: the object of one parameter, or all others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Exposed {
    pub procedure: ProcedureId,
    pub parameter: Option<usize>,
}

impl Reliance {
    pub fn absorb(&mut self, other: &Reliance) {
        self.checks.extend(&other.checks);
        self.preconditions.extend(&other.preconditions);
        self.written.extend(&other.written);
        self.trusted.extend(&other.trusted);
        self.strengthened.extend(&other.strengthened);
        self.guesses.extend(&other.guesses);
    }
}
