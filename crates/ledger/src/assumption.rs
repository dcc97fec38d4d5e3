//! Work left undone, which a proof rests on.

use std::collections::BTreeSet;

use quod_ir::{AssumptionId, CheckId, EntryId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Assumption {
    /// The entry's own assumption on the pointers that it is given.
    Entry(EntryId),
    /// Every loop exits, and every recursion ends, within the rounds that the user gave.
    UserBound(u32),
    /// The same for a bound that Quod chose. It leaves a check open.
    OwnBound(u32),
    /// An invariant, contract or lemma that a deduction used, and that is refuted or not proved.
    Claim(CheckId),
    /// That of a compromise, or one that the source states.
    Named(AssumptionId),
}

/// All of them are assumed; the empty set assumes nothing.
pub type Assumptions = BTreeSet<Assumption>;

impl Assumption {
    pub fn is_bound(self) -> bool {
        matches!(self, Self::UserBound(_) | Self::OwnBound(_))
    }

    fn implies(self, other: Self) -> bool {
        match (self, other) {
            (Self::OwnBound(rounds), Self::OwnBound(more)) => rounds <= more,
            _ => self == other,
        }
    }
}

/// Whether a proof under `weaker` makes one under `stronger` needless.
pub(crate) fn subsumes(weaker: &Assumptions, stronger: &Assumptions) -> bool {
    weaker.iter().all(|&needed| stronger.iter().any(|given| given.implies(needed)))
}
