//! Finds the assumptions that each proof needs, by trying again without them, and proves those
//! that are true. All of it only improves results, so it can stop at any time.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use quod_engines::time;
use quod_ir::analysis::reachable_procedures;
use quod_ir::passes::restrict;
use quod_ir::{AssumptionId, CheckId, CheckKind, Program, VariableId};
use quod_ledger::{Assumption, Proof, Status};

use crate::Failure;
use crate::collaboration::{Attempt, Kept, Session};

/// An attempt gets this many times as long as the first runs took, and no less than the least.
const PATIENCE: u32 = 4;
const LEAST: Duration = Duration::from_secs(1);
/// No attempt takes more of the time that is left.
const LARGEST_PART: f64 = 0.4;

impl Session<'_> {
    pub(crate) fn prune(&mut self, assumptions: &Kept, first: Duration) -> Result<(), Failure> {
        let patience = (first * PATIENCE).max(LEAST);
        // For each check, the assumptions that it was not proved without.
        let mut needed: BTreeMap<CheckId, Kept> = BTreeMap::new();
        let mut groups = vec![assumptions.clone()];
        while let Some(group) = groups.pop().filter(|_| !self.is_over()) {
            let is_everything = group == *assumptions;
            for (kept, targets) in self.attempts_without(&group, &needed, is_everything) {
                if self.is_over() {
                    break;
                }
                self.try_under(&kept, &targets, patience)?;
                for check in targets {
                    let still = self.assumed(check).map(|it| &it & &group).unwrap_or_default();
                    if still.len() == 1 {
                        needed.entry(check).or_default().extend(still);
                    }
                }
            }
            groups.extend(self.split(&group));
        }
        self.prove_assumptions(patience)
    }

    fn deadline_after(&self, patience: Duration) -> Option<Instant> {
        let own = time::now() + patience;
        Some(self.part_of_time(LARGEST_PART).map_or(own, |part| part.min(own)))
    }

    /// The named assumptions of the best result of `check`.
    fn assumed(&self, check: CheckId) -> Option<Kept> {
        self.verified.of(check).first().filter(|proof| proof.own_bound().is_none()).map(named)
    }

    /// The checks that may do without `group`, by what they would still assume.
    fn attempts_without(
        &self,
        group: &Kept,
        needed: &BTreeMap<CheckId, Kept>,
        is_everything: bool,
    ) -> Vec<(Kept, BTreeSet<CheckId>)> {
        let mut attempts: BTreeMap<Kept, BTreeSet<CheckId>> = BTreeMap::new();
        for check in self.program.checks.ids() {
            let Some(assumed) = self.assumed(check) else { continue };
            let is_needed = needed.get(&check).is_some_and(|it| !it.is_disjoint(group));
            if !assumed.is_disjoint(group) && !is_needed {
                let rest = if is_everything { Kept::new() } else { &assumed - group };
                attempts.entry(rest).or_default().insert(check);
            }
        }
        // One run serves checks whose assumptions lie apart, as in different functions.
        let mut merged: Vec<(Kept, BTreeSet<CheckId>)> = Vec::new();
        for (kept, targets) in attempts {
            let sees_only_its_own = |checks: &BTreeSet<CheckId>, own: &Kept, other: &Kept| {
                let mut before = checks.iter().filter_map(|check| self.before.get(check));
                before.all(|before| (before & other).is_subset(own))
            };
            let fits = |(others, more): &&mut (Kept, BTreeSet<CheckId>)| {
                sees_only_its_own(&targets, &kept, others) && sees_only_its_own(more, others, &kept)
            };
            match merged.iter_mut().find(fits) {
                Some((others, more)) => {
                    others.extend(kept);
                    more.extend(targets);
                }
                None => merged.push((kept, targets)),
            }
        }
        merged
    }

    fn try_under(
        &mut self,
        kept: &Kept,
        targets: &BTreeSet<CheckId>,
        patience: Duration,
    ) -> Result<(), Failure> {
        let (claims, deadline) = (self.provable_claims(), self.deadline_after(patience));
        let targets = &|check| targets.contains(&check) || claims.contains(&check);
        self.attempt(Attempt { kept, targets, deadline }).map(drop)
    }

    /// The claims that a proof may rest on, and that are worth another try.
    fn provable_claims(&self) -> BTreeSet<CheckId> {
        let claims = self.program.checks.iter().filter(|&(check, it)| {
            CheckKind::ANNOTATIONS.contains(&it.kind)
                && (it.kind == CheckKind::Lemma || self.assumed(check).is_some())
        });
        claims.map(|(check, _)| check).collect()
    }

    /// The parts of `group` to try next, the first last: its kinds, or else its halves. Halves take
    /// a part of each function, whose attempts can then share a run.
    fn split(&self, group: &Kept) -> Vec<Kept> {
        let listed = self.program.checks.ids().filter_map(|check| self.assumed(check));
        let listed: Kept = listed.filter(|it| it.len() > 1).flatten().collect();
        let left = group & &listed;
        let mut kinds: BTreeMap<_, Kept> = BTreeMap::new();
        let mut functions: BTreeMap<_, Vec<AssumptionId>> = BTreeMap::new();
        for &id in &left {
            let assumption = &self.program.assumptions[id];
            kinds.entry(assumption.compromise).or_default().insert(id);
            functions.entry(&assumption.function).or_default().push(id);
        }
        if kinds.len() > 1 {
            return kinds.into_values().collect();
        }
        let is_spread = functions.values().all(|own| own.len() == 1);
        let first: Kept = match is_spread {
            true => left.iter().copied().take(left.len() / 2).collect(),
            false => functions.values().flat_map(|own| &own[..own.len() / 2]).copied().collect(),
        };
        let parts = [&left - &first, first];
        parts.into_iter().filter(|part| !part.is_empty() && part != group).collect()
    }

    /// Assumptions that are all proved, each where none was broken before, are never broken.
    fn prove_assumptions(&mut self, patience: Duration) -> Result<(), Failure> {
        // What a check that can fail assumes is not all true.
        let hopeful = self.verified.iter().filter(|(check, _)| !self.failures.contains_key(check));
        let mut questioned: Kept = hopeful.flat_map(|(_, proof)| named(proof)).collect();
        let hidden = marked_behind_trusted_contracts(self.program);
        questioned.retain(|&id| {
            self.program.assumptions[id].marker().is_some_and(|it| !hidden.contains(&it))
        });
        while !questioned.is_empty() && !self.is_over() {
            let (kept, deadline) = (&Kept::new(), self.deadline_after(patience));
            let restricted = restrict(self.program, kept, &questioned);
            let (program, claims) =
                (Box::leak(Box::new(restricted.program)), self.provable_claims());
            let targets = &|check| claims.contains(&check);
            let statuses = self.run(program, Attempt { kept, targets, deadline })?.statuses;
            let is_proved = |check: CheckId| {
                statuses.iter().any(|it| it.0 == check && matches!(it.1, Status::Proved { .. }))
            };
            let count = questioned.len();
            questioned.retain(|id| is_proved(restricted.questions[id]));
            if questioned.len() == count {
                self.verified.discharge(self.program, &questioned);
                break;
            }
        }
        Ok(())
    }
}

/// A deduction never meets these, so it would take them for unreachable.
fn marked_behind_trusted_contracts(program: &Program) -> BTreeSet<VariableId> {
    let trusted = program.specification.contracts.values().filter(|contract| contract.is_trusted);
    let procedures = trusted.flat_map(|contract| reachable_procedures(program, contract.body));
    let blocks = procedures.flat_map(|id| program.procedures[id].blocks.values());
    blocks.flat_map(|block| &block.statements).filter_map(|it| it.action.target()).collect()
}

fn named(proof: &Proof) -> Kept {
    let ids = proof.assuming.iter().filter_map(|assumption| match *assumption {
        Assumption::Named(id) => Some(id),
        _ => None,
    });
    ids.collect()
}
