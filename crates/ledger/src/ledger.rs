//! The shared record of results.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use quod_ir::analysis::{checks_after, checks_of};
use quod_ir::{CheckId, CheckKind, EntryId, Program, Table, World};
use rustc_hash::FxHashMap;

use crate::assumption::subsumes;
use crate::{Assumption, Assumptions, Counterexample, Invariants, Obstacle, Status};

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

struct State {
    entries: Table<EntryId, EntryRecord>,
    refutations: Table<CheckId, Option<(&'static str, Arc<Counterexample>)>>,
    is_shown: Table<CheckId, bool>,
    /// The entries that may reach each check.
    reached_from: Table<CheckId, Vec<EntryId>>,
    claimed: FxHashMap<Goal, &'static str>,
    contradiction: Option<Contradiction>,
    listener: Option<Box<dyn Fn() + Send>>,
}

struct EntryRecord {
    has_assumption: bool,
    checks: BTreeMap<CheckId, Record>,
    invariants: Vec<Arc<Invariants>>,
}

/// One check at one entry. Its proofs cover the executions up to the first unmodelled construct.
#[derive(Default)]
struct Record {
    proofs: Vec<Proof>,
    obstacles: Vec<Obstacle>,
    is_abandoned: bool,
    /// The unmodelled constructs that control can reach it from.
    after: Vec<CheckId>,
    /// For an unmodelled construct, the shown checks that control can reach from it.
    before: Vec<CheckId>,
}

#[derive(Clone)]
struct Proof {
    engine: &'static str,
    assuming: Assumptions,
}

impl Ledger {
    pub fn new(program: &Program) -> Ledger {
        let is_shown = program.checks.map(|check| check.kind != CheckKind::Unmodelled);
        let entries = program.entries.map(|entry| {
            let ids = checks_of(program, entry.harness);
            let mut checks: BTreeMap<_, _> =
                ids.iter().map(|&id| (id, Record::default())).collect();
            for construct in ids.into_iter().filter(|&id| !is_shown[id]) {
                let mut later = checks_after(program, entry.harness, construct);
                later.retain(|&check| is_shown[check]);
                later.iter().for_each(|&id| checks.entry(id).or_default().after.push(construct));
                checks.entry(construct).or_default().before = later;
            }
            let has_assumption = entry.assumption.is_some();
            EntryRecord { has_assumption, checks, invariants: Vec::new() }
        });
        let mut reached_from = program.checks.map(|_| Vec::new());
        for (entry, record) in entries.iter() {
            record.checks.keys().for_each(|&check| reached_from[check].push(entry));
        }
        let refutations = program.checks.map(|_| None);
        let state = State {
            entries,
            refutations,
            is_shown,
            reached_from,
            claimed: FxHashMap::default(),
            contradiction: None,
            listener: None,
        };
        Ledger { state: Mutex::new(state), revision: AtomicU64::new(0) }
    }

    /// Grows whenever [`wanted`](Self::wanted) or [`invariants`](Self::invariants) may have changed.
    pub fn revision(&self) -> u64 {
        self.revision.load(Ordering::Acquire)
    }

    /// The checks that are still worth an engine's work on `goal`, in order. None comes back.
    pub fn wanted(&self, goal: Goal) -> Vec<CheckId> {
        let state = self.state();
        let granted = state.granted(goal);
        let is_unrefuted = |&check: &CheckId| state.refutations[check].is_none();
        let checks = state.entries[goal.entry].checks.iter();
        checks
            .filter(|(check, record)| {
                is_unrefuted(check)
                    && !record.is_abandoned
                    && !record.proofs.iter().any(|proof| subsumes(&proof.assuming, &granted))
                    && (state.is_shown[**check] || record.before.iter().any(is_unrefuted))
            })
            .map(|(&check, _)| check)
            .collect()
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
            if let Some(record) = state.entries[goal.entry].checks.get_mut(&check) {
                add_proof(&mut record.proofs, Proof { engine, assuming: assuming.clone() });
                state.compare(check);
            }
        }
        self.changed(&state);
    }

    /// Records an execution that the interpreter has replayed. The first one for a check stays.
    pub fn refute(&self, counterexample: Counterexample, engine: &'static str) {
        let (mut state, check) = (self.state(), counterexample.check);
        state.refutations[check].get_or_insert_with(|| (engine, Arc::new(counterexample)));
        state.compare(check);
        self.changed(&state);
    }

    /// For an engine that has all executions of `goal` in one formula. Only the first engine to ask
    /// gets true, so that the same formula is not solved twice.
    pub fn claim_exhaustive_search(&self, goal: Goal, engine: &'static str) -> bool {
        *self.state().claimed.entry(goal).or_insert(engine) == engine
    }

    /// Stops all work on checks that have been shown to have neither a proof nor a counterexample.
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
        if let Some(record) = self.state().entries[entry].checks.get_mut(&check)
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

    pub fn contradiction(&self) -> Option<Contradiction> {
        self.state().contradiction
    }

    pub fn is_refuted(&self, check: CheckId) -> bool {
        self.state().refutations[check].is_some()
    }

    /// Whether a check that users see is refuted.
    pub fn has_refutation(&self) -> bool {
        let state = self.state();
        state.refutations.iter().any(|(check, found)| found.is_some() && state.is_shown[check])
    }

    /// The status, over all entries, of each check that users see.
    pub fn statuses(&self) -> Vec<(CheckId, Status)> {
        let state = self.state();
        let shown = state.is_shown.ids().filter(|&check| state.is_shown[check]);
        shown.map(|check| (check, state.status(check))).collect()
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

impl State {
    /// What every proof about `goal` assumes.
    fn granted(&self, goal: Goal) -> Assumptions {
        let assumes = goal.world == World::Separate && self.entries[goal.entry].has_assumption;
        assumes.then_some(Assumption::Entry(goal.entry)).into_iter().collect()
    }

    fn compare(&mut self, check: CheckId) {
        let Some((refuted_by, counterexample)) = &self.refutations[check] else { return };
        let record = self.entries[counterexample.entry].checks.get(&check);
        let mut proofs = record.into_iter().flat_map(|record| &record.proofs);
        if let Some(proof) = proofs.find(|proof| !proof.assuming.iter().any(|a| a.is_bound())) {
            self.contradiction = Some(Contradiction { check, proved_by: proof.engine, refuted_by });
        }
    }

    fn status(&self, check: CheckId) -> Status {
        if let Some((engine, counterexample)) = self.refutations[check].clone() {
            return Status::Refuted { engine, counterexample };
        }
        let (mut proofs, mut obstacles) = (None, Vec::new());
        for &entry in &self.reached_from[check] {
            let entry = &self.entries[entry];
            let record = &entry.checks[&check];
            proofs = Some(both(proofs, &record.proofs));
            obstacles.extend(record.obstacles.iter().cloned());
            for construct in &record.after {
                let unreachable = &entry.checks[construct].proofs;
                proofs = Some(both(proofs, unreachable));
                if unreachable.iter().all(|proof| proof.own_bound().is_some()) {
                    obstacles.push(Obstacle::Unmodelled(*construct));
                }
            }
        }
        let Some(proofs) = proofs else { return Status::Proved { engine: None } };
        let usable: Vec<_> = proofs.iter().filter(|proof| proof.own_bound().is_none()).collect();
        obstacles.dedup();
        match usable.first() {
            Some(proof) if proof.assuming.is_empty() => {
                Status::Proved { engine: Some(proof.engine) }
            }
            Some(proof) => Status::Conditional {
                engine: proof.engine,
                assuming: usable.iter().map(|proof| proof.assuming.clone()).collect(),
            },
            None => {
                Status::Open { obstacles, bound: proofs.iter().filter_map(Proof::own_bound).max() }
            }
        }
    }
}

impl Proof {
    fn own_bound(&self) -> Option<u32> {
        self.assuming.iter().find_map(|assumption| match assumption {
            Assumption::OwnBound(rounds) => Some(*rounds),
            _ => None,
        })
    }
}

/// Keeps only the proofs that no other makes needless.
fn add_proof(proofs: &mut Vec<Proof>, new: Proof) {
    if !proofs.iter().any(|old| subsumes(&old.assuming, &new.assuming)) {
        proofs.retain(|old| !subsumes(&new.assuming, &old.assuming));
        proofs.push(new);
    }
}

/// The proofs of two facts together. `None` stands for no fact yet.
fn both(first: Option<Vec<Proof>>, second: &[Proof]) -> Vec<Proof> {
    /// Entries multiply the alternatives; dropping some loses nothing but choice.
    const MAX_ALTERNATIVES: usize = 8;
    let Some(first) = first else { return second.to_vec() };
    let mut proofs = Vec::new();
    for (a, b) in first.iter().flat_map(|a| second.iter().map(move |b| (a, b))) {
        add_proof(&mut proofs, Proof { engine: a.engine, assuming: &a.assuming | &b.assuming });
    }
    proofs.sort_by_key(|proof| (proof.own_bound().is_some(), proof.assuming.len()));
    proofs.truncate(MAX_ALTERNATIVES);
    proofs
}
