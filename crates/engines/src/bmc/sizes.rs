//! Small sizes first: a fault in code for arrays of any size mostly shows in a small one. With the
//! inputs that give the sizes constant, loops unroll without a solver and indices are known.

use quod_ir::Action;
use quod_ir::analysis::reachable_procedures;

use crate::Task;
use crate::symbolic::{Domain, Executor, Halt, Limits, Prover, Strategy, Workspace};

/// The sizes are tried at these distances from their least positive values.
const STEPS: [i64; 9] = [0, 1, 2, 3, 4, 5, 7, 11, 16];
const MAX_WORK: u64 = 1_000_000;
const EFFORT: u32 = 2_000;

/// It only refutes, and gives up at the first size that is hard.
pub fn search(task: &Task<'_>) -> Result<(), Halt> {
    if !has_stores(task) {
        return Ok(());
    }
    let workspace = Workspace::new(task.subject);
    let sizes = least_sizes(task, &workspace)?;
    let mut prover = Prover::new(task, &workspace);
    // With several sizes, each in turn is one more than the others.
    let shapes = [None].into_iter().chain((0..sizes.len()).filter(|_| sizes.len() > 1).map(Some));
    for step in STEPS.into_iter().filter(|_| !sizes.is_empty()) {
        for larger in shapes.clone() {
            let mut fixed = sizes.clone();
            for (at, size) in fixed.iter_mut().enumerate() {
                size.low =
                    size.low.saturating_add(if larger == Some(at) { step + 1 } else { step });
            }
            let limits =
                Limits { rounds: step as u32 + 2, free_work: MAX_WORK, max_work: MAX_WORK };
            let case = Strategy::Case(&fixed);
            let unrolling = Executor::unroll(task, &workspace, &task.wanted(), limits, case)?;
            let doubts = prover.discharge(&unrolling, Some(EFFORT), |_| {})?;
            if !doubts.hard.is_empty() || unrolling.is_truncated {
                return Ok(());
            }
        }
    }
    Ok(())
}

fn has_stores(task: &Task<'_>) -> bool {
    let program = task.subject.program;
    let procedures = reachable_procedures(program, program.entries[task.goal.entry].harness);
    let blocks = procedures.into_iter().flat_map(|id| program.procedures[id].blocks.values());
    blocks.flat_map(|block| &block.statements).any(|it| matches!(it.action, Action::Store { .. }))
}

/// The inputs that decide whether the first loop goes on, each at its least positive value.
fn least_sizes(task: &Task<'_>, workspace: &Workspace) -> Result<Vec<Domain>, Halt> {
    let (wanted, limits) = (task.wanted(), Limits { rounds: 1, free_work: 0, max_work: MAX_WORK });
    let whole = Executor::unroll(task, workspace, &wanted, limits, Strategy::Merge)?;
    let mut sizes = Vec::new();
    for domain in whole.domains.iter().filter(|it| it.low.max(1) < it.high) {
        let mut least = [domain.clone()];
        least[0].low = domain.low.max(1);
        let case = Executor::unroll(task, workspace, &wanted, limits, Strategy::Case(&least))?;
        if case.cuts.first() != whole.cuts.first() {
            sizes.extend(least);
        }
    }
    Ok(sizes)
}
