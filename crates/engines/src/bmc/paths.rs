//! Depth-first search: one path at a time, with a solver asked at each new branch.

use std::collections::BTreeSet;

use quod_ir::CheckId;
use quod_logic::Term;

use super::deepening::Deepening;
use crate::Task;
use crate::symbolic::{
    Condition, Executor, Halt, Limits, Possibility, Prover, Strategy, Unrolling, Workspace,
};
use crate::watch::{Note, Point};

/// A branch that takes longer than this to rule out is followed.
const BRANCH_EFFORT: u32 = 1_000;

/// An arm that was taken, and whether the other is still to be tried.
struct Decision {
    at: Point,
    arm: bool,
    has_alternative: bool,
}

pub fn search(task: &Task<'_>, workspace: &Workspace, prover: &mut Prover<'_>) -> Result<(), Halt> {
    let mut deepening = Deepening::new(task.options);
    loop {
        // Paths share their beginnings only if all are executed for the same checks.
        let wanted = task.wanted();
        let mut holding: BTreeSet<CheckId> = wanted.iter().copied().collect();
        let mut whole = Unrolling::default();
        let mut decisions = Vec::new();
        loop {
            let left = task.wanted().len();
            if left == 0 {
                return Ok(());
            }
            let path =
                follow(task, workspace, prover, &wanted, deepening.limits(), &mut decisions)?;
            if whole.cuts.is_empty()
                && !matches!(prover.any_of(&path.cuts, None)?, Possibility::Impossible)
            {
                whole.cuts.extend(&path.cuts);
            }
            let doubts = prover.discharge(&path, None, |_| {})?;
            task.note(|| Note::Path {
                turns: decisions.iter().map(|it| (it.at, it.arm)).collect(),
                is_cut: !path.cuts.is_empty(),
                fails: task.wanted().len() < left,
            });
            holding.retain(|&check| !doubts.contains(check));
            whole.work += path.work;
            whole.is_truncated |= path.is_truncated;
            while decisions.pop_if(|last: &mut Decision| !last.has_alternative).is_some() {}
            let Some(last) = decisions.last_mut() else { break };
            *last = Decision { arm: !last.arm, has_alternative: false, ..*last };
        }
        let is_exhaustive = whole.cuts.is_empty();
        let rounds = deepening.limits().rounds;
        task.note(|| Note::Bound { rounds, is_exhaustive, fails: task.ledger.has_refutation() });
        let still_wanted = task.wanted().into_iter().filter(|check| holding.contains(check));
        super::publish(
            task,
            &whole,
            still_wanted.collect(),
            (!is_exhaustive).then(|| deepening.bound()),
        );
        if is_exhaustive || deepening.is_at_user_bound() {
            return Ok(());
        }
        deepening.advance(&whole, false)?;
    }
}

/// Executes the path that begins with `decisions`, and adds the ones that it makes after them.
fn follow(
    task: &Task<'_>,
    workspace: &Workspace,
    prover: &mut Prover<'_>,
    wanted: &[CheckId],
    limits: Limits,
    decisions: &mut Vec<Decision>,
) -> Result<Unrolling, Halt> {
    let terms = &workspace.terms;
    let mut is_possible = |guard, condition| {
        let arm = Condition { coarse: terms.and(guard, condition), rest: Term::TRUE };
        !matches!(prover.any_of(&[arm], Some(BRANCH_EFFORT)), Ok(Possibility::Impossible))
    };
    let mut depth = 0;
    let mut choose = |at, guard, condition| {
        if depth == decisions.len() {
            let arm = is_possible(guard, condition);
            let has_alternative = arm && is_possible(guard, terms.not(condition));
            decisions.push(Decision { at, arm, has_alternative });
        }
        depth += 1;
        decisions[depth - 1].arm
    };
    Executor::unroll(task, workspace, wanted, limits, Strategy::Path(&mut choose))
}
