//! The checker's obligations as bit-precise terms, through the symbolic executor.

use std::collections::BTreeSet;
use std::sync::Arc;

use quod_ir::CheckId;
use quod_ledger::Invariants;
use quod_logic::TermTable;

use super::{Effort, houdini};
use crate::Task;
use crate::symbolic::{
    Condition, Executor, Frames, Guess, Guesses, Halt, Hypotheses, Limits, Possibility, Prover,
    Recursions, Site, Unrolling, Workspace, is_meaningful,
};

const FREE_WORK: u64 = 50_000;
const MAX_WORK: u64 = 20_000_000;
/// Once so many claims have been too hard by themselves, hard groups are dropped whole.
const PATIENCE: u32 = 6;

pub struct Trial<'a> {
    task: &'a Task<'a>,
    workspace: Workspace,
    recursions: Recursions,
    invariants: Vec<Arc<Invariants>>,
    accepted: Vec<Arc<Guesses>>,
}

impl<'a> Trial<'a> {
    pub fn new(task: &'a Task<'a>) -> Self {
        let program = task.subject.program;
        Self {
            task,
            workspace: Workspace::new(task.subject),
            recursions: Recursions::of(program, program.entries[task.goal.entry].harness),
            invariants: task.ledger.invariants(task.goal.entry),
            accepted: super::accepted(task),
        }
    }

    /// Whether the executor would claim the guess at each visit of its site. If not, it would pass
    /// for want of a claim.
    pub fn can_judge(&self, table: &TermTable, guess: Guess) -> bool {
        let is_cut_point = match guess.site {
            Site::Head(procedure, head) => {
                matches!(self.task.subject.shape(procedure).order.loops.get(head), Some(Some(_)))
            }
            Site::Call(procedure) | Site::Return(procedure) => {
                self.recursions.0.contains_key(&procedure)
            }
        };
        is_cut_point && is_meaningful(self.task, &self.workspace, table, guess)
    }

    pub fn inductive(
        &mut self,
        table: &TermTable,
        guesses: Vec<Guess>,
        effort: Effort,
        observe: impl FnMut(&[Guess], &[usize]),
    ) -> Result<Vec<Guess>, Halt> {
        let mut prover = Prover::new(self.task, &self.workspace).with_arithmetic();
        let (mut frames, mut patience) = (Frames::default(), PATIENCE);
        let round = |guesses: &[Guess]| {
            let mut hypotheses = self.hypotheses();
            hypotheses.put_on_trial(table, guesses);
            let mut unrolling = self.unroll(&[], 0, &hypotheses, &mut frames)?;
            match is_exhaustive(&mut prover, &mut unrolling, effort)? {
                true => doubted(&mut prover, &unrolling, effort.conflicts, &mut patience),
                false => Ok((0..guesses.len()).collect()),
            }
        };
        houdini(guesses, round, observe)
    }

    pub fn prove_checks(
        &self,
        rounds: u32,
        effort: Effort,
        mut settled: impl FnMut(Vec<CheckId>),
    ) -> Result<(), Halt> {
        let wanted = self.task.wanted();
        if wanted.is_empty() {
            return Ok(());
        }
        let mut unrolling =
            self.unroll(&wanted, rounds, &self.hypotheses(), &mut Frames::default())?;
        let mut prover = Prover::new(self.task, &self.workspace).with_arithmetic().only_proving();
        if is_exhaustive(&mut prover, &mut unrolling, effort)? {
            prover.discharge(&unrolling, Some(effort.conflicts), |mut checks| {
                checks.retain(|check| wanted.binary_search(check).is_ok());
                settled(checks);
            })?;
        }
        Ok(())
    }

    fn hypotheses(&self) -> Hypotheses<'_> {
        let mut known =
            Hypotheses::new(self.task, &self.workspace, &self.invariants, &self.accepted);
        known.recursions = Some(&self.recursions);
        known
    }

    fn unroll(
        &self,
        wanted: &[CheckId],
        rounds: u32,
        hypotheses: &Hypotheses<'_>,
        frames: &mut Frames,
    ) -> Result<Unrolling, Halt> {
        let limits = Limits { rounds, free_work: FREE_WORK, max_work: MAX_WORK };
        Executor::unroll_generally(self.task, &self.workspace, wanted, limits, hypotheses, frames)
    }
}

/// Readies the unrolling for this effort, and gives whether it stands for every execution.
fn is_exhaustive(
    prover: &mut Prover<'_>,
    unrolling: &mut Unrolling,
    effort: Effort,
) -> Result<bool, Halt> {
    if !effort.solves_products {
        prover.relax(unrolling)?;
    }
    Ok(matches!(prover.any_of(&unrolling.cuts, Some(effort.conflicts))?, Possibility::Impossible))
}

/// The guesses with a claim that is not shown to hold. Each model drops all those that it breaks.
fn doubted(
    prover: &mut Prover<'_>,
    unrolling: &Unrolling,
    effort: u32,
    patience: &mut u32,
) -> Result<Vec<usize>, Halt> {
    let mut doubted = BTreeSet::new();
    let mut groups: Vec<_> = unrolling.claims.iter().rev().cloned().collect();
    while let Some(mut group) = groups.pop() {
        group.retain(|(guess, _)| !doubted.contains(guess));
        let conditions: Vec<Condition> = group.iter().map(|claim| claim.1).collect();
        match prover.any_of(&conditions, Some(effort))? {
            Possibility::Impossible => {}
            Possibility::Possible(mut model) => {
                let before = doubted.len();
                let claims = unrolling.claims.iter().flatten();
                doubted.extend(claims.filter(|it| prover.shows(&mut model, it.1)).map(|it| it.0));
                if doubted.len() == before {
                    return Err(Halt::TooLarge);
                }
                groups.push(group);
            }
            Possibility::Undecided(_) => {
                group.retain(|claim| !prover.has_ruled_out(claim.1));
                if group.len() > 1 && *patience > 0 {
                    groups.extend(group.chunks(group.len().div_ceil(4)).rev().map(<[_]>::to_vec));
                } else {
                    *patience = patience.saturating_sub(1);
                    doubted.extend(group.iter().map(|claim| claim.0));
                }
            }
        }
    }
    Ok(doubted.into_iter().collect())
}
