//! From the goals of procedures to the checks of an entry.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use quod_ir::analysis::{Cycle, Termination, checks_of, cycle_termination, termination};
use quod_ir::{CheckId, CheckKind, Contract, ProcedureId};
use quod_ledger::{Cause, Diagnosis, Obstacle, Premise, Support};
use quod_solver::Unknown;

use super::Session;
use super::conditions::{Purpose, Shown};
use super::proof::{Context, Failure, Worker, lock};
use super::reliance::Reliance;
use super::unit::Unit;

/// The conditions of all procedures that an entry reaches.
pub struct Units {
    pub all: Vec<(ProcedureId, Arc<Unit>)>,
    /// The checks that these conditions decide, each with its goals.
    pub checks: BTreeMap<CheckId, Vec<Place>>,
    /// The checks that the entry reaches.
    reached: BTreeSet<CheckId>,
}

/// A unit, and one of its goals.
pub type Place = (usize, usize);

impl Units {
    /// A check with no goal is in code that no path of the conditions reaches.
    pub fn new(
        session: &Session<'_>,
        all: Vec<(ProcedureId, Arc<Unit>)>,
        is_decided: impl Fn(CheckId) -> bool,
    ) -> Units {
        let program = session.program();
        let reached = BTreeSet::from_iter(checks_of(
            program,
            program.entries[session.task.goal.entry].harness,
        ));
        let is_ours = |&check: &CheckId| {
            let has_conditions = match program.checks[check].kind {
                CheckKind::Leak | CheckKind::Lemma => false,
                CheckKind::Termination => {
                    program.cycles.checks.get(&check).is_none_or(|it| it.procedure().is_some())
                }
                _ => true,
            };
            has_conditions && is_decided(check)
        };
        let mut checks: BTreeMap<_, _> =
            reached.iter().copied().filter(is_ours).map(|it| (it, Vec::new())).collect();
        for (place, (root, unit)) in all.iter().enumerate() {
            if unit.conditions.is_incomplete {
                checks_of(program, *root).iter().for_each(|check| drop(checks.remove(check)));
            }
            for (index, goal) in unit.conditions.goals.iter().enumerate() {
                if let Purpose::Check(check) = goal.purpose {
                    checks.entry(check).and_modify(|goals| goals.push((place, index)));
                }
            }
        }
        Units { all, checks, reached }
    }

    pub fn unit(&self, (unit, _): Place) -> &Unit {
        &self.all[unit].1
    }

    /// The goals that the proof of `check` needs: its own, and as far as they are proved, those at
    /// the calls which must show that memory is written.
    pub fn goals_of(&self, check: CheckId) -> Vec<Place> {
        let (mut goals, mut seen, mut next) = (self.checks[&check].clone(), BTreeSet::new(), 0);
        while let Some(&goal) = goals.get(next) {
            next += 1;
            for exposed in self.unit(goal).reliance(goal.1).into_iter().flat_map(|it| it.written) {
                for (place, (_, unit)) in
                    self.all.iter().enumerate().filter(|_| !seen.contains(&exposed))
                {
                    goals.extend(
                        unit.goals(|it| it == Purpose::Written(exposed))
                            .map(|index| (place, index)),
                    );
                }
                seen.insert(exposed);
            }
        }
        goals
    }

    /// What the proof of `check` rests on, if all its goals are proved.
    pub fn reliance(&self, check: CheckId) -> Option<Reliance> {
        let mut reliance = Reliance::default();
        for goal in self.goals_of(check) {
            reliance.absorb(&self.unit(goal).reliance(goal.1)?);
        }
        let is_complete = self.all.iter().all(|(_, unit)| !unit.conditions.is_incomplete);
        (is_complete || reliance.written.is_empty()).then_some(reliance)
    }
}

impl Session<'_> {
    /// The contracts whose `terminates` clause this check is, and what that rests on.
    pub fn terminations(
        &self,
        check: CheckId,
    ) -> impl Iterator<Item = (&'static Contract, Termination)> + use<> {
        let program = self.program();
        let contracts = program.specification.contracts.values();
        contracts.filter(move |it| it.terminates == Some(check)).map(move |contract| {
            (
                contract,
                termination(program, contract.body, |_, it| {
                    it.is_trusted || it.terminates.is_some()
                }),
            )
        })
    }

    /// The loops and recursive calls that must end for the check to hold, and have no variant.
    pub fn unguarded(&self, check: CheckId) -> Vec<Cycle> {
        let all = self
            .terminations(check)
            .map(|(_, found)| found)
            .chain(cycle_termination(self.program(), check));
        all.flat_map(|found| found.unguarded).collect()
    }

    pub fn publish(&self, units: &Units, check: CheckId) {
        let Some(reliance) = units.reliance(check) else { return };
        if let Some(cycle) = self.unguarded(check).first() {
            let (premise, cause) = (Premise::Consequence, Cause::NoVariant(cycle.span));
            let diagnosis = Diagnosis { premise, conjuncts: Vec::new(), state: Vec::new(), cause };
            return self.task.ledger.diagnose(self.task.goal.entry, check, diagnosis);
        }
        self.deduce(units, check, reliance, self.task.engine);
    }

    /// `reliance` is that of all the check's goals, and of variants for its unguarded cycles.
    pub fn deduce(
        &self,
        units: &Units,
        check: CheckId,
        mut reliance: Reliance,
        engine: &'static str,
    ) {
        let (program, entry) = (self.program(), self.task.goal.entry);
        let contracts = &program.specification.contracts;
        if !program.checks[check].kind.needs_precondition() {
            let calls = reliance
                .preconditions
                .iter()
                .filter_map(|it| contracts.get(it))
                .flat_map(|it| &it.calls);
            reliance.checks.extend(calls.filter(|call| units.reached.contains(call)));
        }
        for (contract, found) in self.terminations(check) {
            let callees =
                found.contracts.iter().map(|it| &contracts[it]).filter(|it| !it.is_trusted);
            reliance.checks.extend(callees.filter_map(|it| it.terminates));
            // A callee promises to terminate only if it is called as it requires.
            let within = checks_of(program, contract.body);
            let calls = contracts.values().flat_map(|it| &it.calls);
            reliance.checks.extend(calls.filter(|call| within.contains(call)));
            reliance.checks.extend(found.variants.into_iter().chain(found.run_time_checks));
        }
        if let Some(found) = cycle_termination(program, check) {
            let calls = contracts.values().flat_map(|it| &it.calls);
            reliance.checks.extend(calls.filter(|call| units.reached.contains(call)));
            reliance.checks.extend(found.variants.into_iter().chain(found.run_time_checks));
        }
        let support = Support {
            checks: Vec::from_iter(reliance.checks),
            trusted: Vec::from_iter(reliance.trusted),
            strengthened: Vec::from_iter(reliance.strengthened),
        };
        if lock(&self.published)
            .insert(check, support.clone())
            .is_none_or(|earlier| earlier != support)
        {
            self.task.ledger.deduce(entry, check, engine, support);
        }
    }

    /// Says why the first of the check's goals that failed did.
    pub fn explain(&self, worker: &mut Worker<'_>, units: &Units, check: CheckId) {
        for place @ (_, index) in units.checks[&check].iter().copied() {
            let unit = units.unit(place);
            if let Some(Err(failure)) = unit.outcome(index) {
                let goal = &unit.conditions.goals[index];
                return self.diagnose(
                    worker,
                    check,
                    &unit.context_of(self, index),
                    &failure,
                    goal.premise,
                    &goal.shown,
                );
            }
        }
    }

    pub fn diagnose(
        &self,
        worker: &mut Worker<'_>,
        check: CheckId,
        context: &Context,
        failure: &Failure,
        premise: Premise,
        shown: &Shown,
    ) {
        match failure {
            Failure::Halted(halt) => self.note_halt(check, halt),
            Failure::Unproved { part, cause, .. } => {
                let state = worker.failing_state(context, part, shown);

                let conjuncts = part.spans.iter().flatten().copied().collect();
                let diagnosis = Diagnosis { premise, conjuncts, state, cause: cause.clone() };
                self.task.ledger.diagnose(self.task.goal.entry, check, diagnosis);
            }
        }
    }

    pub fn note_halt(&self, check: CheckId, halt: &Unknown) {
        if let Unknown::Failed(why) = halt {
            self.task.ledger.note_obstacle(
                self.task.goal.entry,
                check,
                Obstacle::Solver(why.clone()),
            );
        }
    }
}
