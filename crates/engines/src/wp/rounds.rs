//! Which goals are worked on in a round.

use std::collections::BTreeSet;
use std::sync::Arc;

use quod_ir::{CheckId, ProcedureId};
use quod_ledger::Premise;
use quod_solver::Unknown;

use super::conditions::Settings;
use super::proof::{Failure, lock};
use super::publish::{Place, Units};
use super::unit::Unit;
use super::{EFFORTS, Session};

enum Job {
    Lemma(usize, CheckId),
    /// Of one of the sets of units, for this check.
    Goal(usize, Place, CheckId),
}

impl Session<'_> {
    /// The units of the entry's harness, and of all that it leaves to proofs of their own.
    pub fn reach(
        &self,
        unit_of: impl Fn(ProcedureId) -> Result<Arc<Unit>, Unknown>,
    ) -> Result<Vec<(ProcedureId, Arc<Unit>)>, Unknown> {
        let (mut roots, mut all) =
            (vec![self.program().entries[self.task.goal.entry].harness], Vec::new());
        while let Some(&root) = roots.get(all.len()) {
            self.keep_going()?;
            let unit = unit_of(root)?;
            let mut callees = unit.conditions.callees.clone();
            if unit.conditions.is_incomplete {
                let reached =
                    quod_ir::analysis::reachable_procedures(self.program(), root).into_iter();
                callees.extend(
                    reached.filter(|it| self.program().specification.contracts.contains_key(it)),
                );
            }
            callees
                .into_iter()
                .for_each(|callee| roots.extend((!roots.contains(&callee)).then_some(callee)));
            all.push((root, unit));
        }
        Ok(all)
    }

    pub fn is_midcondition(&self, check: CheckId) -> bool {
        self.survey.midconditions.contains(&check)
    }

    /// Midconditions have conditions of their own, in which each forgets all that came before it.
    pub fn units_as_written(&self) -> Result<Vec<Units>, Unknown> {
        let kinds =
            [false, true].into_iter().take(1 + usize::from(!self.survey.midconditions.is_empty()));
        let units = kinds.map(|is_tableau| {
            let all = self.reach(|root| {
                let known = lock(&self.memo.units).get(&(root, is_tableau)).cloned();
                let make = || {
                    Unit::new(self, root, Settings { is_tableau, ..Settings::default() })
                        .map(Arc::new)
                };
                let unit = known.map_or_else(make, Ok)?;
                lock(&self.memo.units).insert((root, is_tableau), unit.clone());
                Ok(unit)
            })?;
            Ok(Units::new(self, all, |check| self.is_midcondition(check) == is_tableau))
        });
        units.collect()
    }

    pub fn wanted_of(&self, units: &Units) -> Vec<CheckId> {
        self.task.wanted().into_iter().filter(|check| units.checks.contains_key(check)).collect()
    }

    /// A refuted check that can be proved too shows that something trusted is false.
    pub fn cast_doubt(&self, units: &Units) {
        let specification = &self.program().specification;
        let trusts = specification.logic.facts.iter().any(|fact| fact.check.is_none())
            || specification.contracts.values().any(|contract| contract.is_trusted);
        let refuted: Vec<_> = units
            .checks
            .keys()
            .copied()
            .filter(|&it| trusts && self.task.ledger.is_refuted(it))
            .collect();
        self.team.each(&refuted, EFFORTS[0], |worker, &check| {
            for &place in
                units.checks[&check].iter().filter(|it| units.unit(**it).outcome(it.1).is_none())
            {
                units.unit(place).work_on(self, worker, place.1, &Arc::default());
            }
            self.publish(units, check);
        });
    }

    /// Whether a check is wanted, and a stronger invariant might prove it.
    pub fn has_weak_loops(&self, units: &Units) -> bool {
        let wanted = self.wanted_of(units);
        let mut goals = wanted.iter().flat_map(|check| units.checks[check].clone());
        wanted.iter().any(|&check| !self.unguarded(check).is_empty())
            || goals.any(|place @ (_, index)| {
                let unit = units.unit(place);
                unit.conditions.goals[index].premise != Premise::Consequence
                    && unit.reliance(index).is_none()
            })
    }

    /// Gives each goal that is still wanted this effort. Gives whether more might prove any.
    pub fn round(&self, sets: &[Units], effort: u32) -> Result<bool, Unknown> {
        let publish = || {
            sets.iter().for_each(|units| {
                self.wanted_of(units).into_iter().for_each(|it| self.publish(units, it))
            })
        };
        publish();
        // A proof may bring up more to prove: a lemma that it used, or a goal at a call.
        loop {
            let jobs = self.jobs(sets, effort);
            if jobs.is_empty() {
                break;
            }
            self.team.each(&jobs, effort, |worker, job| match *job {
                Job::Lemma(index, check) => self.prove_lemma(worker, index, check),
                Job::Goal(_, _, check) if self.task.ledger.is_refuted(check) => {}
                Job::Goal(set, place, check) => {
                    if sets[set].unit(place).work_on(self, worker, place.1, &Arc::default()) {
                        self.publish(&sets[set], check);
                    }
                }
            });
            self.keep_going()?;
            if let Some(halt) = jobs.iter().find_map(|job| self.halt_of(sets, job)) {
                publish();
                return Err(halt);
            }
        }
        for units in sets {
            self.team.each(&self.wanted_of(units), effort, |worker, &check| {
                self.explain(worker, units, check)
            });
        }
        publish();
        self.team.alone(effort, |worker| self.free_lemmas(worker));
        sets.iter().for_each(|units| self.avoid_the_unproved(units, effort));
        publish();
        self.keep_going()?;
        Ok(!self.jobs(sets, u32::MAX).is_empty())
    }

    fn halt_of(&self, sets: &[Units], job: &Job) -> Option<Unknown> {
        let outcome = match *job {
            Job::Lemma(_, check) => self.standing(check).outcome,
            Job::Goal(set, place, _) => sets[set].unit(place).outcome(place.1),
        };
        match outcome {
            Some(Err(Failure::Halted(halt))) => Some(halt),
            _ => None,
        }
    }

    fn jobs(&self, sets: &[Units], effort: u32) -> Vec<Job> {
        let (mut jobs, mut used, mut seen) = (Vec::new(), BTreeSet::new(), BTreeSet::new());
        for (set, units) in sets.iter().enumerate() {
            for check in self.wanted_of(units) {
                used.extend(units.reliance(check).into_iter().flat_map(|it| it.checks));
                let goals = units.goals_of(check).into_iter();
                let worth = goals
                    .filter(|&it| units.unit(it).is_worth(it.1, effort) && seen.insert((set, it)));
                jobs.extend(worth.map(|place| Job::Goal(set, place, check)));
            }
        }
        if self.program().specification.lemma_entry == Some(self.task.goal.entry) {
            used.extend(self.task.wanted());
        }
        jobs.extend(
            self.pending_lemmas(used, effort)
                .into_iter()
                .map(|(index, check)| Job::Lemma(index, check)),
        );
        jobs
    }

    /// A solver uses whatever it is given. So where a proof rests on something unproved, this looks
    /// for one that does not.
    fn avoid_the_unproved(&self, units: &Units, effort: u32) {
        let mut unproved = self.doubtful_lemmas();
        let is_unproved = |&check: &CheckId| {
            self.task.ledger.is_refuted(check) || units.reliance(check).is_none()
        };
        let wanted = self.task.wanted();
        let matters =
            |check: &CheckId| wanted.contains(check) || self.task.ledger.is_refuted(*check);
        unproved.extend(units.checks.keys().copied().filter(matters).filter(is_unproved));
        let avoided = Arc::from_iter(unproved.iter().copied());
        let goals: Vec<_> = (units.all.iter())
            .flat_map(|(_, unit)| unit.goals(|_| true).map(move |index| (unit, index)))
            .filter(|(unit, index)| matches!(unit.outcome(*index), Some(Ok(it)) if !it.reliance.checks.is_disjoint(&unproved)))
            .collect();
        self.team.each(&goals, effort, |worker, (unit, index)| {
            _ = unit.work_on(self, worker, *index, &avoided)
        });
    }
}
