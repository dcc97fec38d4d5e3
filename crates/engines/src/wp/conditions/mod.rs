//! The verification conditions of one procedure.
//!
//! Loops are cut at their invariants and calls are replaced by contracts, which leaves a graph with
//! no cycle. Each value on it is named once (Flanagan and Saxe, 2001), so the weakest precondition
//! of a check is "the facts before it imply it", and is linear in the size of the procedure.

mod annotations;
mod calls;
mod control;
mod effects;
mod havoc;
mod memory;
mod properties;
mod shown;
mod signs;
mod sites;
mod state;
mod survey;
mod terms;
mod words;

use std::sync::Arc;

use quod_ir::{CheckId, Formula, ProcedureId, SpanId};
use quod_ledger::{Contradictory, Invariants, Premise};
use quod_solver::quantified::Expr;
use rustc_hash::FxHashSet;

pub use self::shown::Shown;
pub use self::sites::Site;
pub use self::survey::Survey;
pub use self::words::{Conversion, Wrapping};
use super::reliance::{Exposed, Reliance};
use super::theory::{Scope, Theory};
use crate::Subject;

#[derive(Default)]
pub struct Conditions {
    pub facts: Vec<Fact>,
    pub goals: Vec<Goal>,
    pub probes: Vec<Probe>,
    pub sites: Vec<Site>,
    /// The procedures that it calls and that have conditions of their own.
    pub callees: Vec<ProcedureId>,
    /// Whether part of it was left out: it has a loop with two ways in.
    pub is_incomplete: bool,
}

pub struct Fact {
    pub holds: Expr,
    pub origin: Origin,
    pub span: Option<SpanId>,
}

pub enum Origin {
    Relying(Reliance),
    /// It says only which bytes are written, which few goals need.
    Writes(Reliance),
    /// It was proved by this goal, and later terms are simpler on the strength of it.
    NoWrap(usize),
    /// It stands for the guesses that are assumed at this site.
    Guesses(usize),
}

/// A point on the paths that meet `guard`, with the facts that come before it.
#[derive(Clone)]
pub struct Point {
    pub guard: Expr,
    /// Sorted.
    pub facts: Vec<usize>,
}

pub struct Goal {
    pub purpose: Purpose,
    pub point: Point,
    pub conclusion: Conclusion,
    pub premise: Premise,
    /// The variables to show if it fails.
    pub shown: Shown,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Check(CheckId),
    NoWrap(Conversion),
    /// A callee may take this memory to be written.
    Written(Exposed),
}

#[derive(Clone)]
pub enum Conclusion {
    Plain(Expr),
    /// It can be taken apart, to say which conjunct fails.
    Written(Formula, Scope),
}

/// A place where the user's word may leave no execution at all.
pub struct Probe {
    pub source: Contradictory,
    /// The assumption, and the call that it is in.
    pub place: [Option<SpanId>; 2],
    pub before: Point,
    pub after: Point,
    pub next_statement: Option<SpanId>,
}

#[derive(Clone, Default)]
pub struct Settings {
    pub wrapping: Wrapping,
    /// What other engines know at the heads of loops.
    pub invariants: Vec<Arc<Invariants>>,
    /// Whether to keep the states in which guesses are read.
    pub has_sites: bool,
    /// Whether to give the goals of midconditions, and no others.
    pub is_tableau: bool,
}

struct Generator<'a> {
    theory: &'a Theory,
    subject: &'a Subject<'static>,
    survey: &'a Survey,
    settings: &'a Settings,
    root: ProcedureId,
    /// The objects that the root's parameters point to.
    given: Vec<Expr>,
    /// The one of those that is for its result.
    result_place: Option<Expr>,
    conditions: Conditions,
    frames: Vec<calls::Frame>,
    /// How many statements and exits have been passed.
    steps: u32,
    /// Whether a conversion may be taken not to wrap, at the price of a goal.
    may_hope: bool,
    callees: FxHashSet<ProcedureId>,
}

/// `root` is a harness, a procedure with a contract, or one that is proved for any state at all.
pub fn generate(
    theory: &Theory,
    subject: &Subject<'static>,
    survey: &Survey,
    settings: &Settings,
    root: ProcedureId,
) -> Conditions {
    let mut generator = Generator {
        theory,
        subject,
        survey,
        settings,
        root,
        given: Vec::new(),
        result_place: None,
        conditions: Conditions::default(),
        frames: Vec::new(),
        steps: 0,
        may_hope: true,
        callees: FxHashSet::default(),
    };
    generator.run_root();
    generator.conditions
}
