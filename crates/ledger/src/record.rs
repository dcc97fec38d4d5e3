//! What is on record about one check at one entry.

use quod_ir::{CheckId, EntryId};

use crate::assumption::subsumes;
use crate::{Assumption, Assumptions, Diagnosis, Obstacle, Support};

/// A check at an entry.
pub(crate) type Node = (EntryId, CheckId);

/// Its proofs and deductions cover the executions up to the first unmodelled construct.
#[derive(Default)]
pub(crate) struct Record {
    pub proofs: Vec<Proof>,
    /// Those from the annotations as they are written come first.
    pub deductions: Vec<Deduction>,
    pub diagnosis: Option<Diagnosis>,
    pub obstacles: Vec<Obstacle>,
    /// Whether it is known that no execution breaks it, though that does not prove it.
    pub is_unrefutable: bool,
    /// Whether an exhaustive search has left it undecided.
    pub is_abandoned: bool,
    /// Whether the world `Separate` has no more to say of it.
    pub is_abandoned_if_separate: bool,
    /// Whether it has an outright proof that does not count, for not being a deduction.
    pub is_true: bool,
    /// The best grade that its deductions have had so far.
    pub deduced: Option<Grade>,
    /// The unmodelled constructs that control can reach it from.
    pub after: Vec<CheckId>,
    /// For an unmodelled construct, the shown checks that control can reach from it.
    pub before: Vec<CheckId>,
    /// For hidden undefined behaviour, the `termination` checks that may rest on its absence.
    pub within: Vec<CheckId>,
}

/// A verification result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Proof {
    pub engine: &'static str,
    pub assuming: Assumptions,
}

pub(crate) struct Deduction {
    pub engine: &'static str,
    pub support: Support,
    /// The checks of the support where they are decided, and the unmodelled constructs before them.
    pub premises: Vec<Node>,
}

/// The worst that a result rests on, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Grade {
    Outright,
    Entry,
    UserBound,
    /// A claim that is refuted or not proved.
    Claim,
    /// Something that cannot be assumed, so that the check is open.
    Blocked,
}

impl Proof {
    pub fn own_bound(&self) -> Option<u32> {
        self.assuming.iter().find_map(|assumption| match assumption {
            Assumption::OwnBound(rounds) => Some(*rounds),
            _ => None,
        })
    }

    pub(crate) fn grade(&self) -> Grade {
        let grades = self.assuming.iter().map(|assumption| match assumption {
            Assumption::Entry(_) => Grade::Entry,
            Assumption::UserBound(_) => Grade::UserBound,
            Assumption::Claim(_) | Assumption::Named(_) => Grade::Claim,
            Assumption::OwnBound(_) => Grade::Blocked,
        });
        grades.max().unwrap_or(Grade::Outright)
    }
}

/// Keeps only the proofs that no other makes needless.
pub(crate) fn add_proof(proofs: &mut Vec<Proof>, new: Proof) {
    if !proofs.iter().any(|old| subsumes(&old.assuming, &new.assuming)) {
        proofs.retain(|old| !subsumes(&new.assuming, &old.assuming));
        proofs.push(new);
    }
}

/// The proofs of two facts together, the best first. `None` stands for no fact yet.
pub(crate) fn both(first: Option<Vec<Proof>>, second: &[Proof]) -> Vec<Proof> {
    /// Entries multiply the alternatives; dropping some loses nothing but choice.
    const MAX_ALTERNATIVES: usize = 8;
    let Some(first) = first else { return second.to_vec() };
    let mut proofs = Vec::new();
    for (a, b) in first.iter().flat_map(|a| second.iter().map(move |b| (a, b))) {
        add_proof(&mut proofs, Proof { engine: a.engine, assuming: &a.assuming | &b.assuming });
    }
    proofs.sort_by_key(|proof| (proof.own_bound().is_some(), proof.assuming.len()));
    proofs.truncate(MAX_ALTERNATIVES);
    proofs
}
