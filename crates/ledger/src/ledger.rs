//! The shared record of results.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use quod_ir::{CheckId, EntryId, Program, World};

use crate::record::{Proof, Record};
use crate::state::State;
use crate::{
    Assumption, Counterexample, Diagnosis, Finding, Invariants, Obstacle, Remarks, Status, Support,
    Vacuity,
};

/// The executions that an engine works on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Goal {
    pub entry: EntryId,
    pub world: World,
}

/// One engine proved what another refuted: a fault in Quod.
#[derive(Clone, Copy, Debug)]
pub struct Contradiction {
    pub check: CheckId,
    pub proved_by: &'static str,
    pub refuted_by: &'static str,
}

pub struct Ledger {
    state: Mutex<State>,
    revision: AtomicU64,
}

impl Ledger {
    pub fn new(program: &Program) -> Ledger {
        Ledger { state: Mutex::new(State::new(program)), revision: AtomicU64::new(0) }
    }

    /// A ledger in which only deductions prove. Other proofs just end the search for a failure.
    pub fn as_written(program: &Program) -> Ledger {
        let ledger = Ledger::new(program);
        ledger.state().checks.values_mut().for_each(|check| check.needs_deduction = true);
        ledger
    }

    /// Grows whenever [`wanted`](Self::wanted) or [`invariants`](Self::invariants) may have changed.
    pub fn revision(&self) -> u64 {
        self.revision.load(Ordering::Acquire)
    }

    /// The checks that are still worth an engine's work on `goal`, in order. None comes back, but
    /// a lemma on demand joins them when a deduction uses it.
    pub fn wanted(&self, goal: Goal) -> Vec<CheckId> {
        let is_separate = goal.world == World::Separate;
        let is_of_interest = |record: &Record| {
            let is_abandoned =
                record.is_abandoned || is_separate && record.is_abandoned_if_separate;
            !record.is_unrefutable && !is_abandoned
        };
        self.state().unanswered(goal, self.revision(), is_of_interest)
    }

    /// The same for concrete runs. They evaluate formulas, and make pointers for a precondition,
    /// that a symbolic search does not, so they go on where it has given up.
    pub fn wanted_by_runs(&self, goal: Goal) -> Vec<CheckId> {
        if !self.state().is_annotated {
            return self.wanted(goal);
        }
        self.state().unanswered(goal, self.revision(), |record| !record.is_unrefutable)
    }

    /// The same for the engine that deduces: all that is neither refuted nor proved outright.
    pub fn wanted_by_deduction(&self, entry: EntryId) -> Vec<CheckId> {
        self.state().unanswered(Goal { entry, world: World::Any }, self.revision(), |_| true)
    }

    /// Whether a solver was missing, or failed, for each check that deduction still wants.
    pub fn lacks_solver(&self, entry: EntryId) -> bool {
        let (wanted, state) = (self.wanted_by_deduction(entry), self.state());
        let is_solver = |obstacle: &Obstacle| matches!(obstacle, Obstacle::Solver(_));
        wanted.into_iter().all(|check| state.record((entry, check)).obstacles.iter().any(is_solver))
    }

    /// Whether no other kind of proof counts for `check`.
    pub fn needs_deduction(&self, check: CheckId) -> bool {
        self.state().checks[check].needs_deduction
    }

    /// Records that `checks` hold on all executions of `goal` that keep within `bound`.
    pub fn prove(
        &self,
        goal: Goal,
        checks: impl IntoIterator<Item = CheckId>,
        engine: &'static str,
        bound: Option<Assumption>,
    ) {
        let mut state = self.state();
        let mut assuming = state.granted(goal);
        assuming.extend(bound);
        for check in checks {
            state.prove(
                goal.entry,
                check,
                goal.world,
                Proof { engine, assuming: assuming.clone() },
            );
        }
        self.changed(&state);
    }

    /// Records that `check` holds on all executions of `entry`, in any world, if its support does.
    /// A second deduction of one check is an alternative. A lemma is deduced for all entries.
    pub fn deduce(&self, entry: EntryId, check: CheckId, engine: &'static str, support: Support) {
        let mut state = self.state();
        state.deduce(entry, check, engine, support);
        self.changed(&state);
    }

    /// Keeps all engines from working on `check`.
    pub fn set_aside(&self, check: CheckId) {
        self.state().checks[check].is_set_aside = true;
    }

    /// Records that `check` is known beforehand to hold on all executions.
    pub fn grant(&self, check: CheckId, engine: &'static str) {
        let mut state = self.state();
        state.checks[check].is_set_aside = true;
        for entry in state.checks[check].reached_from.clone() {
            if let Some(record) = state.record_mut(entry, check) {
                record.proofs.push(Proof { engine, assuming: Default::default() });
            }
        }
    }

    /// Records why `check` does not follow from the annotations. The latest stays, unless the check
    /// is deduced with no loop strengthened.
    pub fn diagnose(&self, entry: EntryId, check: CheckId, diagnosis: Diagnosis) {
        if let Some(record) = self.state().record_mut(entry, check) {
            record.diagnosis = Some(diagnosis);
        }
    }

    pub fn warn(&self, vacuity: Vacuity) {
        let mut state = self.state();
        if !state.warnings.contains(&vacuity) {
            state.warnings.push(vacuity);
        }
    }

    /// Holds back all proofs at `entry` but deductions, until [`open_to_all`](Self::open_to_all).
    pub fn reserve(&self, entry: EntryId) {
        self.state().entries[entry].held.get_or_insert_default();
    }

    pub fn is_reserved(&self, entry: EntryId) -> bool {
        self.state().entries[entry].held.is_some()
    }

    /// Lets the other engines work on `entry`, and their proofs count.
    pub fn open_to_all(&self, entry: EntryId) {
        let mut state = self.state();
        let Some(held) = state.entries[entry].held.take() else { return };
        held.into_iter().for_each(|(check, world, proof)| state.prove(entry, check, world, proof));
        self.changed(&state);
    }

    /// Records an execution that the interpreter has replayed. The first one for a check stays.
    pub fn refute(&self, counterexample: Counterexample, engine: &'static str) {
        let (mut state, check) = (self.state(), counterexample.check);
        state.checks[check].refutation.get_or_insert_with(|| (engine, Arc::new(counterexample)));
        state.compare(check);
        self.changed(&state);
    }

    /// For an engine that has all executions of `goal` in one formula. Only the first engine to ask
    /// gets true, so that the same formula is not solved twice.
    pub fn claim_exhaustive_search(&self, goal: Goal, engine: &'static str) -> bool {
        *self.state().claimed.entry(goal).or_insert(engine) == engine
    }

    /// Stops all work but deduction on checks that have been shown to have neither a proof nor a
    /// counterexample.
    pub fn abandon(&self, entry: EntryId, checks: impl IntoIterator<Item = CheckId>) {
        let mut state = self.state();
        for check in checks {
            state.entries[entry]
                .checks
                .entry(check)
                .and_modify(|record| record.is_abandoned = true);
        }
        self.changed(&state);
    }

    pub fn note_obstacle(&self, entry: EntryId, check: CheckId, obstacle: Obstacle) {
        if let Some(record) = self.state().record_mut(entry, check)
            && !record.obstacles.contains(&obstacle)
        {
            record.obstacles.push(obstacle);
        }
    }

    /// They must hold in both worlds.
    pub fn add_invariants(&self, entry: EntryId, invariants: Invariants) {
        let mut state = self.state();
        state.entries[entry].invariants.push(Arc::new(invariants));
        self.changed(&state);
    }

    pub fn invariants(&self, entry: EntryId) -> Vec<Arc<Invariants>> {
        self.state().entries[entry].invariants.clone()
    }

    /// Replaces what `method` has found at `entry`.
    pub fn set_findings(&self, entry: EntryId, method: &'static str, findings: Vec<Finding>) {
        self.state().findings.insert((entry, method), findings);
    }

    pub fn add_finding(&self, entry: EntryId, method: &'static str, finding: Finding) {
        self.state().findings.entry((entry, method)).or_default().push(finding);
    }

    pub fn findings(&self) -> Vec<Finding> {
        self.state().findings.values().flatten().cloned().collect()
    }

    pub fn contradiction(&self) -> Option<Contradiction> {
        let state = self.state();
        state.contradiction.or_else(|| state.refuted_deduction())
    }

    pub fn is_refuted(&self, check: CheckId) -> bool {
        self.state().checks[check].refutation.is_some()
    }

    /// Whether a check that users see is refuted.
    pub fn has_refutation(&self) -> bool {
        self.state().checks.values().any(|check| check.is_shown && check.refutation.is_some())
    }

    /// The status, over all entries, of each check that users see.
    pub fn statuses(&self) -> Vec<(CheckId, Status)> {
        self.state().statuses()
    }

    /// What deduction has to say beside the status, for the checks where that is anything.
    pub fn remarks(&self) -> BTreeMap<CheckId, Remarks> {
        self.state().remarks()
    }

    pub fn warnings(&self) -> Vec<Vacuity> {
        self.state().warnings.clone()
    }

    /// Calls `listener`, in place of any earlier one, at each new revision. It must not use the ledger.
    pub fn on_change(&self, listener: impl Fn() + Send + 'static) {
        self.state().listener = Some(Box::new(listener));
    }

    fn changed(&self, state: &State) {
        self.revision.fetch_add(1, Ordering::Release);
        state.listener.iter().for_each(|listener| listener());
    }

    /// What was recorded stays true if an engine panics.
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
