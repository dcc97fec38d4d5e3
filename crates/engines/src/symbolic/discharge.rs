//! Deciding all the obligations of an unrolling: together first, then in ever smaller groups.

use std::collections::BTreeSet;

use quod_ir::{CheckId, CheckKind};
use quod_ledger::Obstacle;
use quod_solver::Unknown;

use super::executor::Halt;
use super::prover::{Possibility, Prover, Tolerance};
use super::unrolling::{Meaning, Obligation, Unrolling};

/// The conflicts allowed to a first attempt, and the factor by which later ones get more.
const FIRST_EFFORT: u32 = 2_000;
const EFFORT_GROWTH: u32 = 4;
/// A group that is too hard as a whole is split into this many.
const PARTS: usize = 4;

/// The checks that an unrolling does not show to hold.
#[derive(Default)]
pub struct Doubts {
    /// Those that can fail in it, or that the solver cannot take on.
    failing: BTreeSet<CheckId>,
    /// Those that cannot be proved from it, though they may yet be refuted.
    blocked: BTreeSet<CheckId>,
    /// Those with a claim that it does not have exactly.
    pub inexact: BTreeSet<CheckId>,
    /// Those for which the effort ran out.
    pub hard: BTreeSet<CheckId>,
    /// Whether a failure was found at which the unrolling has not looked for leaks.
    pub needs_unrolling_again: bool,
}

impl Doubts {
    pub fn contains(&self, check: CheckId) -> bool {
        self.may_fail(check) || self.blocked.contains(&check)
    }

    fn may_fail(&self, check: CheckId) -> bool {
        [&self.failing, &self.hard, &self.inexact].iter().any(|checks| checks.contains(&check))
    }

    /// The checks that the unrolling's executions neither break nor let be proved.
    pub fn undecidable(&self) -> impl Iterator<Item = CheckId> {
        self.blocked.iter().copied().filter(|&check| !self.may_fail(check))
    }

    fn covers(&self, obligation: &Obligation) -> bool {
        self.failing.contains(&obligation.check)
            || match obligation.meaning {
                Meaning::Fails => false,
                Meaning::Inexact => self.inexact.contains(&obligation.check),
                _ => self.blocked.contains(&obligation.check),
            }
    }
}

impl Prover<'_> {
    /// Decides the obligations of the wanted checks, publishing the failures that replay.
    /// `settled` is told of the checks that are shown to hold, even while others are still hard.
    pub fn discharge(
        &mut self,
        unrolling: &Unrolling,
        tolerance: Tolerance,
        mut settled: impl FnMut(Vec<CheckId>),
    ) -> Result<Doubts, Halt> {
        let most = tolerance.unwrap_or(u32::MAX);
        let (mut doubts, mut effort) = (Doubts::default(), FIRST_EFFORT.min(most));
        let mut groups = vec![unrolling.obligations.clone()];
        loop {
            let hard = self.attempt(unrolling, groups, effort, tolerance.is_some(), &mut doubts)?;
            doubts.hard = hard.iter().flatten().map(|obligation| obligation.check).collect();
            settled(self.holding(unrolling, &mut doubts));
            if hard.is_empty() || tolerance.is_some_and(|most| effort >= most) {
                return Ok(doubts);
            }
            effort = effort.saturating_mul(EFFORT_GROWTH).min(most);
            groups = hard.into_iter().rev().collect();
        }
    }

    /// Tries each group, the last first, and gives those that are too hard. If it `is_impatient`,
    /// one hard obligation is enough to show that the rest should wait too.
    fn attempt(
        &mut self,
        unrolling: &Unrolling,
        mut groups: Vec<Vec<Obligation>>,
        effort: u32,
        is_impatient: bool,
        doubts: &mut Doubts,
    ) -> Result<Vec<Vec<Obligation>>, Halt> {
        let (task, mut hard) = (self.task, Vec::new());
        while let Some(mut group) = groups.pop() {
            let wanted = task.wanted();
            group.retain(|o| wanted.binary_search(&o.check).is_ok() && !doubts.covers(o));
            let conditions: Vec<_> = group.iter().map(|obligation| obligation.condition).collect();
            match self.any_of(&conditions, Some(effort))? {
                Possibility::Impossible => {}
                Possibility::Possible(model) => {
                    for found in self.explain(unrolling, &group, model)? {
                        match found.meaning {
                            Meaning::Fails => doubts.failing.insert(found.check),
                            Meaning::Inexact => doubts.inexact.insert(found.check),
                            _ => doubts.blocked.insert(found.check),
                        };
                    }
                    groups.push(group);
                }
                Possibility::Undecided(_) if group.len() > 1 => {
                    groups
                        .extend(group.chunks(group.len().div_ceil(PARTS)).rev().map(<[_]>::to_vec));
                }
                Possibility::Undecided(Unknown::OutOfEffort) => {
                    hard.push(group);
                    if is_impatient {
                        hard.extend(groups.drain(..).rev());
                    }
                }
                Possibility::Undecided(why) => {
                    let obstacle = match why {
                        Unknown::Failed(text) => Obstacle::Solver(text),
                        _ => Obstacle::TooLarge,
                    };
                    task.ledger.note_obstacle(task.goal.entry, group[0].check, obstacle);
                    doubts.failing.insert(group[0].check);
                }
            }
        }
        Ok(hard)
    }

    /// The wanted checks that are beyond doubt.
    fn holding(&self, unrolling: &Unrolling, doubts: &mut Doubts) -> Vec<CheckId> {
        let (ledger, checks) = (self.task.ledger, &self.task.subject.program.checks);
        let awaited = || unrolling.leaks_await.iter().copied();
        doubts.needs_unrolling_again = awaited().any(|check| ledger.is_refuted(check));
        let leaks_wait =
            doubts.needs_unrolling_again || awaited().any(|check| doubts.may_fail(check));
        let mut holding = self.task.wanted();
        holding.retain(|&check| {
            let waits = leaks_wait && checks[check].kind == CheckKind::Leak;
            !(waits || doubts.contains(check) || unrolling.unjudged.contains(&check))
        });
        holding
    }
}
