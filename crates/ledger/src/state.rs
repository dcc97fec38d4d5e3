//! All the records, and the rules for adding to them.

use std::collections::BTreeMap;
use std::sync::Arc;

use quod_ir::analysis::{checks_after, checks_of, cycle_termination};
use quod_ir::{Action, Annotation, CheckId, CheckKind, EntryId, Program, Role, Table, World};
use rustc_hash::FxHashMap;

use crate::assumption::subsumes;
use crate::record::{Deduction, Grade, Node, Proof, Record, add_proof};
use crate::resolution::{Resolution, View};
use crate::{
    Assumption, Assumptions, Contradiction, Counterexample, Finding, Goal, Invariants, Support,
    Vacuity,
};

pub(crate) struct State {
    pub entries: Table<EntryId, EntryRecord>,
    pub checks: Table<CheckId, CheckRecord>,
    pub is_annotated: bool,
    /// Where lemmas are decided.
    lemma_entry: Option<EntryId>,
    /// The refuted checks that have a deduction at the counterexample's entry.
    pub disputed: Vec<Node>,
    pub claimed: FxHashMap<Goal, &'static str>,
    pub contradiction: Option<Contradiction>,
    pub warnings: Vec<Vacuity>,
    /// By entry, and by the method that found them.
    pub findings: BTreeMap<(EntryId, &'static str), Vec<Finding>>,
    pub listener: Option<Box<dyn Fn() + Send>>,
}

pub(crate) struct EntryRecord {
    has_assumption: bool,
    /// Whether its pointers may be such as the world `Separate` leaves out, with nothing assumed.
    is_wider_than_separate: bool,
    pub checks: BTreeMap<CheckId, Record>,
    pub invariants: Vec<Arc<Invariants>>,
    /// While a leading engine has the entry, the proofs that are held back.
    pub held: Option<Vec<(CheckId, World, Proof)>>,
    /// The checks with deductions that may still get a better grade.
    unsettled: Vec<CheckId>,
    /// The revision at which they were last graded.
    graded_at: u64,
}

pub(crate) struct CheckRecord {
    pub kind: CheckKind,
    pub is_shown: bool,
    pub needs_deduction: bool,
    /// Whether no engine is to work on it.
    pub is_set_aside: bool,
    /// For a lemma, its place among the facts.
    rank: Option<usize>,
    pub refutation: Option<(&'static str, Arc<Counterexample>)>,
    /// The entries that may reach it.
    pub reached_from: Vec<EntryId>,
}

impl State {
    pub fn new(program: &Program) -> State {
        let specification = &program.specification;
        let mut checks = check_records(program);
        let lemma_entry = specification.lemma_entry.or(program.entries.ids().next_back());
        let mut entries = Table::<EntryId, _>::default();
        for (id, entry) in program.entries.iter() {
            let mut records = records(program, id);
            records.retain(|&check, _| checks[check].kind != CheckKind::Lemma);
            if lemma_entry == Some(id) {
                // A lemma that the harness cannot claim is no less in need of a proof.
                let lemmas = checks.iter().filter(|(_, check)| check.kind == CheckKind::Lemma);
                records.extend(lemmas.map(|(lemma, _)| (lemma, Record::default())));
            }
            for (&check, record) in &mut records {
                checks[check].reached_from.push(id);
                record.is_unrefutable = checks[check].kind == CheckKind::Termination;
            }
            entries.push(EntryRecord {
                has_assumption: entry.assumption.is_some(),
                is_wider_than_separate: specification.entries_with_precondition.contains(&id)
                    || specification.lemma_entry == Some(id),
                checks: records,
                invariants: Vec::new(),
                held: None,
                unsettled: Vec::new(),
                graded_at: 0,
            });
        }
        State {
            entries,
            checks,
            is_annotated: !specification.is_empty(),
            lemma_entry,
            disputed: Vec::new(),
            claimed: FxHashMap::default(),
            contradiction: None,
            warnings: Vec::new(),
            findings: BTreeMap::new(),
            listener: None,
        }
    }

    pub fn record(&self, (entry, check): Node) -> &Record {
        &self.entries[entry].checks[&check]
    }

    /// `None` if the entry does not reach the check.
    pub fn record_mut(&mut self, entry: EntryId, check: CheckId) -> Option<&mut Record> {
        let (entry, check) = self.node(entry, check)?;
        self.entries[entry].checks.get_mut(&check)
    }

    /// Where `check` is decided, for the executions of `entry`.
    fn node(&self, entry: EntryId, check: CheckId) -> Option<Node> {
        let is_lemma = self.checks[check].kind == CheckKind::Lemma;
        let entry = if is_lemma { self.lemma_entry? } else { entry };
        self.entries[entry].checks.contains_key(&check).then_some((entry, check))
    }

    pub fn refuted_at(&self, check: CheckId) -> Option<EntryId> {
        self.checks[check].refutation.as_ref().map(|(_, counterexample)| counterexample.entry)
    }

    /// What every proof about `goal` assumes.
    pub fn granted(&self, goal: Goal) -> Assumptions {
        let assumes = goal.world == World::Separate && self.entries[goal.entry].has_assumption;
        assumes.then_some(Assumption::Entry(goal.entry)).into_iter().collect()
    }

    /// The checks that `goal` has no answer for, among those whose record `is_of_interest`.
    pub fn unanswered(
        &mut self,
        goal: Goal,
        revision: u64,
        is_of_interest: impl Fn(&Record) -> bool,
    ) -> Vec<CheckId> {
        self.grade(goal.entry, revision);
        let granted = self.granted(goal);
        let enough = if granted.is_empty() { Grade::Outright } else { Grade::Entry };
        let is_unrefuted = |&check: &CheckId| {
            self.checks[check].refutation.is_none() && !self.checks[check].is_set_aside
        };
        let checks = &self.entries[goal.entry].checks;
        let is_unsettled =
            |check: &CheckId| is_unrefuted(check) && checks[check].deduced != Some(Grade::Outright);
        (checks.iter())
            .filter(|(check, record)| {
                is_unrefuted(check)
                    && is_of_interest(record)
                    && record.deduced.is_none_or(|grade| grade > enough)
                    && !record.proofs.iter().any(|proof| subsumes(&proof.assuming, &granted))
                    && (self.checks[**check].is_shown
                        || record.before.iter().any(is_unrefuted)
                        || record.within.iter().any(is_unsettled))
            })
            .map(|(&check, _)| check)
            .collect()
    }

    /// A grade never gets worse here: engines rely on it that no check comes back to be wanted.
    fn grade(&mut self, entry: EntryId, revision: u64) {
        if std::mem::replace(&mut self.entries[entry].graded_at, revision) == revision {
            return;
        }
        let nodes = || self.entries[entry].unsettled.iter().map(|&check| (entry, check));
        let resolution = Resolution::new(self, View::Actual, nodes());
        let grades: Vec<_> = nodes().map(|node| (node.1, resolution.grade(node))).collect();
        let record = &mut self.entries[entry];
        record.unsettled.clear();
        for (check, grade) in grades {
            let deduced = &mut record.checks.entry(check).or_default().deduced;
            *deduced = Some(deduced.map_or(grade, |old| old.min(grade)));
            record.unsettled.extend((grade != Grade::Outright).then_some(check));
        }
    }

    pub fn prove(&mut self, entry: EntryId, check: CheckId, world: World, proof: Proof) {
        let EntryRecord { checks, held, is_wider_than_separate, .. } = &mut self.entries[entry];
        let Some(record) = checks.get_mut(&check) else { return };
        let is_unbounded = !proof.assuming.iter().any(|assumption| assumption.is_bound());
        let CheckRecord { kind, needs_deduction, .. } = self.checks[check];
        let is_on_executions = !matches!(kind, CheckKind::Lemma | CheckKind::Termination);
        // A bound of Quod's own proves nothing, and says how far the search went.
        let is_searched = is_on_executions && proof.own_bound().is_some();
        if world == World::Separate && *is_wider_than_separate && !is_searched {
            record.is_abandoned_if_separate |= is_unbounded;
        } else if needs_deduction && !is_searched {
            record.is_unrefutable |= is_unbounded;
            record.is_true |= is_on_executions && proof.assuming.is_empty();
        } else if let Some(held) = held {
            held.push((check, world, proof));
        } else {
            add_proof(&mut record.proofs, proof);
            self.compare(check);
        }
    }

    pub fn deduce(&mut self, entry: EntryId, check: CheckId, engine: &'static str, by: Support) {
        let Some(node @ (entry, _)) = self.node(entry, check) else { return };
        // Lemmas are no induction: each may use only earlier ones.
        let rank = self.checks[check].rank;
        let is_circular = rank.is_some() && by.checks.iter().any(|&c| self.checks[c].rank >= rank);
        if is_circular || self.record(node).deductions.iter().any(|old| old.support == by) {
            return;
        }
        let mut premises = Vec::new();
        for premise in by.checks.iter().filter_map(|&used| self.node(entry, used)) {
            premises.push(premise);
            premises.extend(self.record(premise).after.iter().map(|&before| (premise.0, before)));
        }
        premises.sort();
        premises.dedup();
        let EntryRecord { checks, unsettled, .. } = &mut self.entries[entry];
        let deductions = &mut checks.entry(check).or_default().deductions;
        unsettled.extend(deductions.is_empty().then_some(check));
        deductions.push(Deduction { engine, support: by, premises });
        deductions.sort_by_key(|deduction| !deduction.support.strengthened.is_empty());
        if self.checks[check].is_shown || self.checks[check].kind != CheckKind::Lemma {
            self.demand_lemmas(node);
        }
        self.compare(check);
    }

    /// Shows the lemmas that the deductions of `node` use, and those that theirs do.
    fn demand_lemmas(&mut self, node: Node) {
        let mut pending = vec![node];
        while let Some((entry, check)) = pending.pop() {
            let deductions = &self.entries[entry].checks[&check].deductions;
            for &premise in deductions.iter().flat_map(|deduction| &deduction.premises) {
                let used = &mut self.checks[premise.1];
                if used.kind == CheckKind::Lemma && !std::mem::replace(&mut used.is_shown, true) {
                    pending.push(premise);
                }
            }
        }
    }

    /// Holds the refutation of `check`, if it has one, against what is said for it.
    pub fn compare(&mut self, check: CheckId) {
        let Some((refuted_by, counterexample)) = &self.checks[check].refutation else { return };
        // What was known beforehand may rest on something trusted.
        let node = self.node(counterexample.entry, check);
        let Some(node) = node.filter(|_| !self.checks[check].is_set_aside) else { return };
        let record = &self.entries[node.0].checks[&check];
        if let Some(proof) = record.proofs.iter().find(|proof| proof.grade() <= Grade::Entry) {
            self.contradiction = Some(Contradiction { check, proved_by: proof.engine, refuted_by });
        }
        if !record.deductions.is_empty() && !self.disputed.contains(&node) {
            self.disputed.push(node);
        }
    }
}

fn check_records(program: &Program) -> Table<CheckId, CheckRecord> {
    let specification = &program.specification;
    let mut checks = program.checks.map(|check| CheckRecord {
        kind: check.kind,
        is_shown: match check.kind {
            CheckKind::Lemma => !specification.lemmas_on_demand,
            kind => kind != CheckKind::Unmodelled,
        },
        needs_deduction: matches!(check.kind, CheckKind::Lemma | CheckKind::Termination),
        is_set_aside: false,
        rank: None,
        refutation: None,
        reached_from: Vec::new(),
    });
    program.cycles.hidden.iter().for_each(|&check| checks[check].is_shown = false);
    for (rank, fact) in specification.logic.facts.iter().enumerate() {
        fact.check.into_iter().for_each(|lemma| checks[lemma].rank = Some(rank));
    }
    let blocks = program.procedures.values().flat_map(|procedure| procedure.blocks.values());
    for statement in blocks.flat_map(|block| &block.statements) {
        if let Action::Annotation(Annotation::Judge { role: Role::Cut(cut), .. }) = statement.action
        {
            checks[cut].needs_deduction = true;
        }
    }
    checks
}

/// An empty record for each check that `entry` may reach.
fn records(program: &Program, entry: EntryId) -> BTreeMap<CheckId, Record> {
    let harness = program.entries[entry].harness;
    let is_construct = |check: CheckId| program.checks[check].kind == CheckKind::Unmodelled;
    let ids = checks_of(program, harness);
    let mut records: BTreeMap<_, _> = ids.iter().map(|&id| (id, Record::default())).collect();
    for construct in ids.into_iter().filter(|&id| is_construct(id)) {
        let mut later = checks_after(program, harness, construct);
        later.retain(|&check| !is_construct(check));
        later.iter().for_each(|&id| records.entry(id).or_default().after.push(construct));
        records.entry(construct).or_default().before = later;
    }
    let is_termination = |check: &CheckId| program.checks[*check].kind == CheckKind::Termination;
    for check in records.keys().copied().filter(is_termination).collect::<Vec<_>>() {
        let inside = cycle_termination(program, check).map(|found| found.run_time_checks);
        let is_inside = |hidden: &&CheckId| inside.as_ref().is_none_or(|it| it.contains(hidden));
        for &hidden in program.cycles.hidden.iter().filter(is_inside) {
            records.entry(hidden).and_modify(|record| record.within.push(check));
        }
    }
    records
}
