//! What a proof from annotations rests on, and why one failed.

use quod_ir::{CheckId, SpanId};

/// What a proof by deduction used.
///
/// It uses a claim only where the execution has passed it, and a lemma only in later lemmas and in
/// code. So deductions that use each other are one induction on the length of the execution.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Support {
    /// Claims and lemmas. For a `termination` check, also the run-time checks in its loops.
    pub checks: Vec<CheckId>,
    /// Axioms, assumed formulas and trusted contracts.
    pub trusted: Vec<SpanId>,
    /// The loops whose invariants were strengthened by what other engines know.
    pub strengthened: Vec<SpanId>,
}

/// What there is to say of a check beside its status.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Remarks {
    /// If the check is proved all the same, Quod supplied a fact that the annotations lack.
    pub diagnosis: Option<Diagnosis>,
    /// Whether a check with a diagnosis is known to hold, by a proof that does not count for it.
    pub is_true: bool,
    /// The loops whose invariants its deduction strengthened.
    pub strengthened: Vec<SpanId>,
    /// For a refuted check, the trusted things from which it was deduced. One of them is false.
    pub in_doubt: Vec<SpanId>,
}

/// Why a check does not follow from the annotations as they are written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnosis {
    pub premise: Premise,
    /// The part of the formula that was not proved, from the outermost to the one inside the
    /// deepest predicate. It is empty for a run-time check.
    pub conjuncts: Vec<SpanId>,
    /// Names and values on which the premise may fail. No execution need reach them.
    pub state: Vec<(String, String)>,
    pub cause: Cause,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Premise {
    /// An invariant, when its loop is entered.
    InitiallyValid,
    /// An invariant or a variant, after a round of its loop.
    Preserved,
    /// Any other check, from the invariant of the loop that it is in or after.
    UseCase { of_loop: Option<SpanId> },
    /// From the precondition, the code and the contracts that it calls; or a lemma.
    Consequence,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cause {
    /// The solver found no proof, and has nothing more to try.
    DoesNotFollow,
    /// The solver used up its effort.
    TooHard,
    /// It rests on this construct, which is not modelled.
    Unmodelled(String),
    /// It rests on this recursive logic function, which is not shown to be well defined.
    IllFounded(String),
    /// This loop or recursive call has no variant.
    NoVariant(Option<SpanId>),
}

/// Proofs that say nothing, because what they assume cannot hold.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Vacuity {
    pub source: Contradictory,
    /// The clauses, axioms or assumptions that cannot hold together.
    pub spans: Vec<SpanId>,
    /// The first statement that no execution reaches because of them.
    pub dead_code: Option<SpanId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contradictory {
    Precondition,
    Axioms,
    /// An assumption, or the contract of a function with no body.
    Assumption,
}
