//! k-induction (Sheeran, Singh and Stålmarck, 2000), strengthened by the ledger's invariants.
//!
//! An execution ends at its first failed check, so every check may be assumed in the rounds before
//! the step, whether or not it is ever proved. Each check is then proved on its own.

use quod_ir::World;

use crate::symbolic::{
    Executor, Frames, Halt, Hypotheses, Limits, Possibility, Prover, Unrolling, Workspace,
};
use crate::{Engine, Task, checker};

const FIRST_EFFORT: u32 = 2_000;
/// Loops with a constant count are unrolled while an attempt has done less work than this.
const FREE_WORK: u64 = 50_000;
const MAX_WORK: u64 = 20_000_000;
const MAX_DEPTH: u32 = 200;
/// With any pointers at all, most checks that are left are false, and deeper attempts only cost time.
const MAX_DEPTH_IN_ANY_WORLD: u32 = 3;
/// A claim that is still not exact at this depth is likely to stay so.
const MAX_DEPTH_IF_INEXACT: u32 = 3;
/// The calls to unfold grow exponentially with the depth.
const MAX_DEPTH_OF_SUMMARIES: u32 = 2;

pub struct Induction;

impl Engine for Induction {
    fn name(&self) -> &'static str {
        "induction"
    }

    fn worlds(&self) -> &'static [World] {
        &[World::Separate, World::Any]
    }

    fn share(&self) -> u32 {
        2
    }

    fn run(&self, task: &Task<'_>) {
        if !task.options.asks_for_bounded_search() {
            let _halted: Result<(), Halt> = prove(task);
        }
    }
}

fn prove(task: &Task<'_>) -> Result<(), Halt> {
    let workspace = Workspace::new(task.subject);
    let mut prover = Prover::new(task, &workspace).with_arithmetic();
    let (mut depth, mut effort) = (1, FIRST_EFFORT);
    let mut summarised_with = 0;
    let deepest = if task.goal.world == World::Any { MAX_DEPTH_IN_ANY_WORLD } else { MAX_DEPTH };
    while depth <= deepest && !task.wanted().is_empty() {
        let known = task.ledger.invariants(task.goal.entry).len();
        let unrolling = unroll(task, &workspace, depth)?;
        let mut was_hard = false;
        if matches!(prover.any_of(&unrolling.cuts, Some(effort))?, Possibility::Impossible) {
            let is_exact = !unrolling.is_generalised;
            if is_exact && !task.ledger.claim_exhaustive_search(task.goal, task.engine) {
                break;
            }
            let tolerance = unrolling.has_induction_step.then_some(effort);
            let doubts = prover.discharge(&unrolling, tolerance, |checks| task.prove(checks))?;
            if is_exact {
                task.ledger.abandon(task.goal.entry, doubts.undecidable());
            }
            if !unrolling.has_induction_step && !doubts.needs_unrolling_again {
                break;
            }
            if depth > MAX_DEPTH_IF_INEXACT
                && task.wanted().iter().all(|it| doubts.inexact.contains(it))
            {
                break;
            }
            was_hard = !doubts.hard.is_empty();
        } else if unrolling.is_truncated {
            break;
        } else if depth <= MAX_DEPTH_OF_SUMMARIES || summarised_with != known {
            // The recursion does not end within the depth, so its summaries must do.
            checker::conclude(task, depth.min(MAX_DEPTH_OF_SUMMARIES), checker::EFFORT)?;
            summarised_with = known;
        }
        if was_hard {
            effort = effort.saturating_mul(2);
        }
        if task.ledger.invariants(task.goal.entry).len() == known {
            depth += 1 + depth / 3;
        }
    }
    Ok(())
}

/// An unrolling with `depth` rounds in each hypothesis.
fn unroll(task: &Task<'_>, workspace: &Workspace, depth: u32) -> Result<Unrolling, Halt> {
    let (invariants, accepted) = (task.ledger.invariants(task.goal.entry), checker::accepted(task));
    let hypotheses = Hypotheses::new(task, workspace, &invariants, &accepted);
    let limits = Limits { rounds: depth, free_work: FREE_WORK, max_work: MAX_WORK };
    let frames = &mut Frames::default();
    Executor::unroll_generally(task, workspace, &task.wanted(), limits, &hypotheses, frames)
}
