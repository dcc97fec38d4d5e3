//! What one symbolic execution of an entry leaves to be decided.

use quod_ir::CheckId;
use quod_logic::Term;

use super::memory::Census;
use super::names::Name;

#[derive(Default)]
pub struct Unrolling {
    /// In the order of execution.
    pub obligations: Vec<Obligation>,
    /// Where a limit ended executions. If none of these can hold, the unrolling is exhaustive.
    pub cuts: Vec<Condition>,
    /// Whether something was cut before it had its rounds, for lack of room.
    pub is_truncated: bool,
    /// Whether some loop was generalised, so that the unrolling has more than real executions.
    pub is_generalised: bool,
    /// Checks that may also fail in ways that the obligations do not show.
    pub unjudged: Vec<CheckId>,
    /// The statements executed; no path through the unrolling has more.
    pub steps: u64,
    /// The effort spent, in units of about one concrete statement.
    pub work: u64,
    /// Each choice with its guard, in the order of execution.
    pub(super) choices: Vec<(Term, Choice)>,
    pub(super) census: Census,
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
}

#[derive(Clone, Copy)]
pub(super) enum Choice {
    Input(Term),
    Object(u32),
    Clobber(Name),
}
