//! Tests for what is not proved: concolic execution (Godefroid, Klarlund and Sen, 2005), steered by
//! verification results (Christakis, Müller and Wüstholtz, 2012).
//!
//! Invariants:
//! - It knows no source language and no output.
//! - It proves nothing. A check is refuted only by the interpreter's own replay, so the symbolic
//!   side may be as imprecise as it likes.
//! - Given the same limit on runs and enough time, it makes the same tests.

mod coverage;
mod frontier;
mod guidance;
mod planner;
mod search;
mod shapes;
mod solving;
mod suite;
mod symbols;
mod trace;

use std::collections::BTreeMap;
use std::sync::Arc;

use quod_ir::{AssumptionId, CheckId, EntryId, Program, SpanId};
use quod_ledger::{Choices, Counterexample, ObjectSource, Verified};
use quod_solver::{Backend, KeepGoing};

pub use coverage::{Coverage, Decision};
pub use suite::generate;

/// The name of the engine, in reports and in `--engine`.
pub const ENGINE: &str = "test";

/// The type of the object that is reached from a root through the pointers at these offsets, as a
/// number. Pointers alias only where their numbers are equal.
pub type Typing<'a> = &'a dyn Fn(ObjectSource, &[u64]) -> Option<usize>;

pub struct Request<'a> {
    pub program: &'a Program,
    /// What needs no test.
    pub verified: &'a Verified,
    /// Each gets a test, and is not looked for again.
    pub refutations: Vec<Arc<Counterexample>>,
    /// Executions to try first. They do not count as runs.
    pub seeds: Vec<(EntryId, Choices)>,
    /// How many executions to try, over all entries. Without it, an entry is left once it has gone a
    /// while without anything new.
    pub runs: Option<u64>,
    /// Whether every branch is to be covered, proved or not, and a test need not run to its end.
    pub covers_everything: bool,
    pub stop_at_refutation: bool,
    pub typing: Typing<'a>,
    pub backend: Backend,
    /// When it gives false, the search ends.
    pub keep_going: KeepGoing,
    /// Likewise for making the tests of what was found.
    pub may_finish: KeepGoing,
}

#[derive(Default)]
pub struct Suite {
    /// By entry; those that fail come first.
    pub tests: Vec<Test>,
    /// The failures that were not among the request's.
    pub refutations: Vec<Arc<Counterexample>>,
    /// For each check that is not proved, how many executions passed it.
    pub passes: BTreeMap<CheckId, u64>,
    pub runs: u64,
}

pub struct Test {
    /// Its `check` is the one that fails, or else the one that the test is most for.
    pub execution: Arc<Counterexample>,
    pub outcome: Outcome,
    /// The checks that it meets and that are not proved, each with whether its execution is one that
    /// no result speaks of.
    pub meets: BTreeMap<CheckId, bool>,
    /// The checks whose formulas it could not evaluate.
    pub undecided: Vec<CheckId>,
    pub breaks: Vec<AssumptionId>,
    /// The branches that no test before it takes.
    pub new_branches: Vec<Decision>,
    /// The loops that it runs no, one or more rounds of, where no test before it does the same.
    pub new_laps: Vec<(SpanId, u64)>,
    pub coverage: Coverage,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// The program exits with this status, or aborts by itself.
    Passed(Option<i32>),
    Failed(Vec<CheckId>),
    /// It was still running after [`MAX_STEPS`].
    CutOff,
    /// The interpreter cannot follow it to its end, for this reason.
    Inconclusive(String),
}

/// The statements that one test may run.
pub const MAX_STEPS: u64 = 2_000_000;
