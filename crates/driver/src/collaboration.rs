//! Verification under explicit assumptions, on top of what is already known.
//!
//! The engines run several times, each time on the executions that keep some of the assumptions:
//! first the compromises, which gives the verdict; then also those that the source states, for what
//! is left; then [fewer and fewer](crate::pruning), to find which ones each proof needs.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use quod_engines::time;
use quod_ir::analysis::checks_after_assumption;
use quod_ir::passes::restrict;
use quod_ir::{AssumptionId, CheckId, CheckKind, Compromises, Program};
use quod_ledger::{Counterexample, Status, Verified};

use crate::{Ending, Failure, Progress, Results, Settings, verify};

/// The part of the time that the first runs get, where others follow.
const FIRST_PART: f64 = 2.0 / 3.0;

pub(crate) type Kept = BTreeSet<AssumptionId>;

pub struct Collaboration {
    /// Its refutations keep every compromise.
    pub results: Results,
    pub verified: Verified,
    /// The failures that were met on the way, and that break a compromise.
    pub beyond: Vec<(&'static str, Arc<Counterexample>)>,
}

pub(crate) struct Session<'a> {
    pub program: &'static Program,
    pub settings: &'a Settings,
    progress: &'a mut dyn FnMut(Progress<'_>),
    pub verified: Verified,
    /// For each check, the assumptions that an execution may have evaluated when it gets there.
    pub before: BTreeMap<CheckId, Kept>,
    pub failures: BTreeMap<CheckId, (&'static str, Arc<Counterexample>)>,
}

/// One run of the engines.
pub(crate) struct Attempt<'a> {
    pub kept: &'a Kept,
    /// The checks to work on, beside the claims that they may rest on.
    pub targets: &'a dyn Fn(CheckId) -> bool,
    pub deadline: Option<Instant>,
}

/// As [`verify`], for the executions that keep the assumptions of `compromises`. The checks that are
/// `known`, or `refuted` already, get no more work than they need.
pub fn collaborate(
    program: &'static Program,
    (compromises, known): (&Compromises, &Verified),
    refuted: &BTreeSet<CheckId>,
    settings: &Settings,
    progress: &mut dyn FnMut(Progress<'_>),
) -> Result<Collaboration, Failure> {
    let assumptions = || program.assumptions.iter();
    let made =
        assumptions().filter(|(_, it)| it.compromise.is_some_and(|c| compromises.contains(&c)));
    let made: Kept = made.map(|(id, _)| id).collect();
    let stated = assumptions().filter(|(_, it)| it.compromise.is_none()).map(|(id, _)| id);
    let all: Kept = stated.chain(made.iter().copied()).collect();
    let mut verified = Verified::stated_by(program, |id| made.contains(&id));
    verified.merge(known);
    let (before, failures) = (assumptions_before(program), BTreeMap::new());
    let mut session = Session { program, settings, progress, verified, before, failures };

    let start = time::now();
    let part = if all == made { FIRST_PART } else { FIRST_PART / 2.0 };
    let deadline = session.part_of_time(if all.is_empty() { 1.0 } else { part });
    let targets = &|check| !refuted.contains(&check);
    let mut results = session.attempt(Attempt { kept: &made, targets, deadline })?;
    let is_cut_short = matches!(results.ending, Ending::Refutation | Ending::Interrupted);
    let failed: BTreeSet<_> = session.failures.keys().chain(refuted).copied().collect();
    if all != made && !is_cut_short {
        let deadline = session.part_of_time(0.5);
        let targets = &|check| !failed.contains(&check);
        session.attempt(Attempt { kept: &all, targets, deadline })?;
    }
    let mut within = std::mem::take(&mut session.failures);
    within.retain(|&check, _| session.verified.under(check, &made).is_none() || made.is_empty());
    within.keys().chain(refuted).for_each(|&check| session.verified.remove(check));
    if !is_cut_short {
        session.prune(&all, time::since(start))?;
    }
    let Session { mut verified, failures: mut beyond, .. } = session;
    // With no compromise, every failure counts.
    if made.is_empty() {
        within.append(&mut beyond);
    }
    within.keys().chain(refuted).for_each(|&check| verified.remove(check));
    verified.close(program);
    if !made.is_empty() {
        // They are facts about other loops, or about fewer executions.
        results.findings.clear();
    }
    results.show(&verified);
    for (check, (engine, counterexample)) in within {
        beyond.remove(&check);
        results.set(check, Status::Refuted { engine, counterexample });
    }
    Ok(Collaboration { results, verified, beyond: beyond.into_values().collect() })
}

impl Session<'_> {
    pub fn part_of_time(&self, part: f64) -> Option<Instant> {
        let now = time::now();
        self.settings.deadline.map(|end| now + end.saturating_duration_since(now).mul_f64(part))
    }

    pub fn is_over(&self) -> bool {
        let is_interrupted = self.settings.interrupt.load(std::sync::atomic::Ordering::Relaxed);
        is_interrupted || self.settings.deadline.is_some_and(|end| time::now() + MARGIN > end)
    }

    /// Adds all that the engines find to what is known.
    pub fn attempt(&mut self, attempt: Attempt<'_>) -> Result<Results, Failure> {
        let (whole, kept) = (self.program, attempt.kept);
        let program = match whole.assumptions.is_empty() {
            true => whole,
            false => Box::leak(Box::new(restrict(whole, kept, &Kept::new()).program)),
        };
        let results = self.run(program, attempt)?;
        for (check, status) in &results.statuses {
            if let Status::Refuted { engine, counterexample } = status {
                self.failures.entry(*check).or_insert_with(|| (engine, counterexample.clone()));
            } else if self.verified.under(*check, kept).is_none() {
                let before = self.before.get(check).map(|before| before & kept);
                self.verified.add_status(*check, status, &before.unwrap_or_default());
            }
        }
        Ok(results)
    }

    /// `program` is the whole one restricted to what the attempt keeps, perhaps with more checks.
    pub fn run(
        &mut self,
        program: &'static Program,
        Attempt { kept, targets, deadline }: Attempt<'_>,
    ) -> Result<Results, Failure> {
        let mut settings = Settings { deadline, ..self.settings.clone() };
        for (id, check) in self.program.checks.iter() {
            let is_hidden =
                check.kind == CheckKind::Unmodelled || self.program.cycles.hidden.contains(&id);
            if let Some(proof) = self.verified.under(id, kept) {
                settings.granted.push((id, proof.engine));
            } else if !is_hidden && !targets(id) {
                settings.set_aside.push(id);
            }
        }
        verify(program, &settings, self.progress)
    }
}

/// No attempt is begun with less time than this.
const MARGIN: Duration = Duration::from_millis(30);

fn assumptions_before(program: &Program) -> BTreeMap<CheckId, Kept> {
    /// With more searches than this to make, every assumption counts as coming before every check.
    const MAX_SEARCHES: usize = 2_000;
    let mut before: BTreeMap<CheckId, Kept> = BTreeMap::new();
    // A failed run-time check ends the execution, so to assume it hides nothing from a later one.
    let ends_execution = |id: &AssumptionId| {
        program.assumptions[*id]
            .check()
            .is_some_and(|it| program.checks[it].kind.is_undefined_behaviour())
    };
    let others: Kept = program.assumptions.ids().filter(|id| !ends_execution(id)).collect();
    let is_searched = others.len() * program.entries.len() <= MAX_SEARCHES;
    for (id, assumption) in program.assumptions.iter() {
        let entries = program.entries.values().filter(|_| is_searched && others.contains(&id));
        let later = entries.flat_map(|it| checks_after_assumption(program, it.harness, assumption));
        for check in later.chain(assumption.check()) {
            before.entry(check).or_default().insert(id);
        }
    }
    for (id, check) in program.checks.iter() {
        // These are judged where an execution ends, which may be at any assumption.
        if matches!(check.kind, CheckKind::Termination | CheckKind::Leak) {
            before.insert(id, program.assumptions.ids().collect());
        } else if !is_searched {
            before.entry(id).or_default().extend(&others);
        }
    }
    before
}

impl Results {
    /// Gives each check the status that `verified` has for it, if it has one.
    pub fn show(&mut self, verified: &Verified) {
        let mut checks: BTreeSet<_> = self.statuses.iter().map(|&(check, _)| check).collect();
        // A lemma on demand that an earlier run used.
        checks.extend(verified.iter().map(|(check, _)| check));
        for check in checks {
            let index = self.statuses.binary_search_by_key(&check, |&(other, _)| other);
            match (verified.status(check), index.ok().map(|index| &mut self.statuses[index].1)) {
                (Some(new), old) => {
                    if matches!(old, Some(Status::Open { .. })) {
                        self.remarks.remove(&check);
                    }
                    self.set(check, new);
                }
                (None, Some(Status::Open { bound, .. })) => {
                    *bound = verified.searched(check).max(*bound)
                }
                (None, _) => {}
            }
        }
    }

    pub fn set(&mut self, check: CheckId, status: Status) {
        match self.statuses.binary_search_by_key(&check, |&(other, _)| other) {
            Ok(index) => self.statuses[index].1 = status,
            Err(index) => self.statuses.insert(index, (check, status)),
        }
    }
}
