//! Bounded search. If no execution outlasts the bound, all end; and one that does may never end.

use quod_logic::Term;

use super::goals::Goals;
use super::lasso;
use crate::symbolic::{
    Condition, Executor, Limits, Possibility, Prover, Strategy, Unrolling, Witness, Workspace,
};

const ROUNDS: [u32; 8] = [1, 2, 4, 8, 16, 33, 66, 130];
const FREE_WORK: u64 = 2_000_000;
const MAX_WORK: u64 = 4_000_000;
const EFFORT: u32 = 10_000;

/// `None` if nothing is left to do.
pub fn search(goals: &Goals<'_>) -> Option<()> {
    let task = goals.task;
    let workspace = Workspace::new(task.subject);
    let mut prover = Prover::new(task, &workspace);
    for rounds in ROUNDS.into_iter().take_while(|_| !goals.refutable().is_empty()) {
        let limits = Limits { rounds, free_work: FREE_WORK, max_work: MAX_WORK };
        let Ok(unrolling) = Executor::unroll(task, &workspace, &[], limits, Strategy::Merge) else {
            break;
        };
        let mut is_exhaustive = true;
        for conditions in [&unrolling.repeats, &unrolling.cuts] {
            match outlasts(goals, &workspace, &mut prover, &unrolling, conditions)? {
                Some(is_possible) => is_exhaustive &= !is_possible,
                None => return goals.remain(),
            }
        }
        if is_exhaustive {
            goals
                .open()
                .into_iter()
                .for_each(|goal| goals.prove(goal, goal.run_time_checks.clone()));
        }
        if is_exhaustive || unrolling.is_truncated {
            break;
        }
    }
    goals.remain()
}

/// Whether an execution meets one of the conditions, if the solver can tell. One that does is run.
fn outlasts(
    goals: &Goals<'_>,
    workspace: &Workspace,
    prover: &mut Prover<'_>,
    unrolling: &Unrolling,
    conditions: &[Condition],
) -> Option<Option<bool>> {
    let conditions: Vec<_> =
        conditions.iter().copied().filter(|it| it.coarse != Term::FALSE).collect();
    match prover.any_of(&conditions, Some(EFFORT)) {
        Ok(Possibility::Possible(mut model)) => {
            let mut witness = Witness::new(workspace, unrolling, &mut model);
            lasso::examine(goals, &mut witness, 2 * unrolling.steps + 1_000)?;
            Some(Some(true))
        }
        Ok(Possibility::Impossible) => Some(Some(false)),
        Ok(Possibility::Undecided(_)) | Err(_) => Some(None),
    }
}
