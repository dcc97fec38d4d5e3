//! What one symbolic execution of an entry leaves to be decided.

use std::collections::BTreeSet;

use quod_ir::CheckId;
use quod_logic::{Symbol, Term};

use super::memory::Census;
use super::names::{Name, Route};

#[derive(Default)]
pub struct Unrolling {
    /// In the order of execution.
    pub obligations: Vec<Obligation>,
    /// For each visit of a site: the guesses on trial there, each with where it fails.
    pub claims: Vec<Vec<(usize, Condition)>>,
    /// Where a limit ended executions. If none of these can hold, the unrolling is exhaustive.
    pub cuts: Vec<Condition>,
    /// Where executions were dropped for being back in a state of theirs. They may never end.
    pub repeats: Vec<Condition>,
    /// Whether something was cut before it had its rounds, for lack of room.
    pub is_truncated: bool,
    /// Whether some loop or recursion was generalised.
    pub has_induction_step: bool,
    /// Whether it has more than the real executions, for that reason or another.
    pub is_generalised: bool,
    /// Whether an annotation that is not exact may have let in executions that are not real.
    pub is_inexact: bool,
    /// Where all of these hold, a model is likelier to be a real execution.
    pub(super) exactness: Vec<Term>,
    /// The first few inputs, with the values that they have in the obligations and the cuts.
    pub domains: Vec<Domain>,
    /// Checks that may also fail in ways that the obligations do not show.
    pub unjudged: Vec<CheckId>,
    /// Checks whose failures were not searched for lost blocks. No leak is ruled out before they are.
    pub leaks_await: BTreeSet<CheckId>,
    /// The statements executed; no path through the unrolling has more.
    pub steps: u64,
    /// The effort spent, in units of about one concrete statement.
    pub work: u64,
    /// Each choice with its guard, in the order of execution.
    pub(super) choices: Vec<(Term, Choice)>,
    pub(super) census: Census,
}

/// An execution that gives this input another value breaks no check and is not cut.
#[derive(Clone)]
pub struct Domain {
    pub input: Route,
    pub(super) symbol: Term,
    /// Signed; empty while `low` is above `high`.
    pub low: i64,
    pub high: i64,
}

/// A set of executions.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Condition {
    /// It holds on all of them, and perhaps on others.
    pub coarse: Term,
    /// What else must hold.
    pub rest: Term,
}

#[derive(Clone, Copy)]
pub struct Obligation {
    pub check: CheckId,
    pub condition: Condition,
    pub meaning: Meaning,
}

/// What it means if an obligation's condition can hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Meaning {
    Fails,
    /// The check meets a fixed address, so it is neither proved nor refuted.
    FixedAddress,
    /// A block is lost, but the execution ends at another check, so no run could show the leak.
    LostBeforeFailure,
    /// The claim's value is not known here. The interpreter or another engine may know it.
    Inexact,
}

#[derive(Clone, Copy)]
pub(super) enum Choice {
    Input(Term),
    Object(u32),
    Clobber(Name),
    Overwrite(Name),
    Array(Symbol),
}
