//! Bounded model checking (Biere et al., 1999; Clarke, Kroening and Lerda, 2004).
//!
//! An unrolling has one of three outcomes for a check: a counterexample; none, and nothing was cut
//! off, which is a proof; or none within the bound, which is a proof that assumes the bound.

mod cases;
mod deepening;
mod paths;
pub mod sizes;

use quod_ir::{CheckId, CheckKind, World};
use quod_ledger::{Assumption, Obstacle};

use self::deepening::Deepening;
use crate::symbolic::{Executor, Halt, Possibility, Prover, Strategy, Unrolling, Workspace};
use crate::watch::Note;
use crate::{Engine, Search, Task};

/// While cases could be searched apart, the whole is given only so many conflicts.
const EFFORT_BEFORE_SPLIT: u32 = 200;

pub struct BoundedModelChecking;

impl Engine for BoundedModelChecking {
    fn name(&self) -> &'static str {
        "bmc"
    }

    fn worlds(&self) -> &'static [World] {
        &[World::Separate]
    }

    fn share(&self) -> u32 {
        4
    }

    fn run(&self, task: &Task<'_>) {
        let workspace = Workspace::new(task.subject);
        let mut prover = Prover::new(task, &workspace);
        let searched = match task.options.search {
            Search::DepthFirst => paths::search(task, &workspace, &mut prover),
            Search::Automatic | Search::Global => search(task, &workspace, &mut prover),
        };
        if searched == Err(Halt::TooLarge) {
            for check in task.wanted() {
                task.ledger.note_obstacle(task.goal.entry, check, Obstacle::TooLarge);
            }
        }
    }
}

/// Searches all paths at once, ever deeper.
fn search(task: &Task<'_>, workspace: &Workspace, prover: &mut Prover<'_>) -> Result<(), Halt> {
    let mut deepening = Deepening::new(task.options);
    let mut may_split = !task.options.asks_for_bounded_search();
    loop {
        let wanted = task.wanted();
        let checks = &task.subject.program.checks;
        if wanted.iter().all(|&check| checks[check].kind == CheckKind::Termination) {
            return Ok(());
        }
        let unrolling =
            Executor::unroll(task, workspace, &wanted, deepening.limits(), Strategy::Merge)?;
        let split = cases::Split::of(&unrolling).filter(|_| may_split);
        if let Some(split) = split.as_ref().filter(|split| split.is_due(&unrolling)) {
            may_split = false;
            split.search(task, deepening.limits().rounds)?;
            continue;
        }
        let effort = if split.is_some() { Some(EFFORT_BEFORE_SPLIT) } else { deepening.effort() };
        let cut = prover.any_of(&unrolling.cuts, effort)?;
        let is_exhaustive = matches!(cut, Possibility::Impossible);
        if is_exhaustive && !task.ledger.claim_exhaustive_search(task.goal, task.engine) {
            return Ok(());
        }
        let bound = (!is_exhaustive).then(|| deepening.bound());
        let is_last = is_exhaustive || deepening.is_at_user_bound();
        let tolerance = effort.filter(|_| !is_last || split.is_some());
        let settled = |checks| publish(task, &unrolling, checks, bound);
        let doubts = prover.discharge(&unrolling, tolerance, settled)?;
        let rounds = deepening.limits().rounds;
        task.note(|| Note::Bound { rounds, is_exhaustive, fails: task.ledger.has_refutation() });
        if is_exhaustive {
            task.ledger.abandon(task.goal.entry, doubts.undecidable());
        }
        let was_hard = !doubts.hard.is_empty() || matches!(cut, Possibility::Undecided(_));
        if let Some(split) = split.filter(|_| was_hard) {
            may_split = false;
            split.search(task, deepening.limits().rounds)?;
        } else if is_last && !doubts.needs_unrolling_again {
            return Ok(());
        }
        if !is_last {
            deepening.advance(&unrolling, was_hard)?;
        }
    }
}

fn publish(
    task: &Task<'_>,
    unrolling: &Unrolling,
    checks: Vec<CheckId>,
    bound: Option<Assumption>,
) {
    if bound.is_none() || !unrolling.is_truncated {
        task.ledger.prove(task.goal, checks, task.engine, bound);
    }
}
