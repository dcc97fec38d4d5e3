//! Shares the runs among the entries, and makes a small suite of what they found.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::Arc;

use quod_engines::translate::Scope;
use quod_interpreter::{Interpreter, Player};
use quod_ir::{CheckId, CheckKind, Program};
use quod_ledger::Choices;

use crate::search::{Feature, Run, Search, Shared};
use crate::{MAX_STEPS, Outcome, Request, Suite, Test};

/// With no limit on runs, a search ends after this many attempts with nothing new, or after as many
/// again as it had taken.
const PATIENCE: u64 = 300;
/// Most attempts that are not run cost little. They end the search at this many for each run.
const ATTEMPTS_FOR_A_RUN: u64 = 50;

pub fn generate(request: &Request) -> Suite {
    let program = request.program;
    let interpreter = &Interpreter::new(program);
    let mut shared = Shared {
        request,
        interpreter,
        scope: Scope::of(program),
        refuted: request.refutations.iter().map(|found| found.check).collect(),
        refutations: Vec::new(),
        passes: Default::default(),
    };
    let entries = program.entries.ids().filter(|&id| Some(id) != program.specification.lemma_entry);
    let mut searches: Vec<_> = entries.map(|entry| Search::new(&shared, entry)).collect();
    for search in &mut searches {
        let entry = search.entry;
        for found in request.refutations.iter().filter(|found| found.entry == entry) {
            search.run(&mut shared, Choices::of(program, found), 0, Some(found.clone()));
        }
        for (_, choices) in request.seeds.iter().filter(|seed| seed.0 == entry) {
            search.run(&mut shared, choices.clone(), 0, None);
        }
    }
    let runs = explore(&mut searches, &mut shared);
    let tests = searches.into_iter().flat_map(|search| tests_of(search, &shared)).collect();
    Suite { tests, refutations: shared.refutations, passes: shared.passes, runs }
}

/// The entries take turns of one run each, so what one does not need goes to the others.
fn explore(searches: &mut [Search], shared: &mut Shared) -> u64 {
    let (request, mut runs) = (shared.request, 0);
    let mut active: Vec<_> = searches.iter_mut().collect();
    while !active.is_empty() {
        active.retain_mut(|search| {
            loop {
                let is_spent = match request.runs {
                    Some(limit) => runs >= limit || search.attempts > ATTEMPTS_FOR_A_RUN * limit,
                    None if request.covers_everything => false,
                    None => search.attempts > search.last_new + PATIENCE.max(search.last_new),
                };
                let has_answer = request.stop_at_refutation && !shared.refuted.is_empty();
                if is_spent || has_answer || !(request.keep_going)() {
                    return false;
                }
                match search.advance(shared) {
                    None => return false,
                    Some(false) => {}
                    Some(true) => break,
                }
            }
            runs += 1;
            true
        });
    }
    runs
}

/// Every failure, and then few runs that have all other features (Chvátal, 1979).
fn tests_of(search: Search, shared: &Shared) -> Vec<Test> {
    let (request, program) = (shared.request, shared.request.program);
    let (mut chosen, mut rest): (Vec<_>, Vec<_>) =
        search.kept.into_iter().partition(|run| run.counterexample.is_some());
    let is_settled = |feature: &Feature| matches!(feature, Feature::Meets(check, _) if shared.refuted.contains(check));
    let mut covered: BTreeSet<_> = chosen.iter().flat_map(|run| &run.features).copied().collect();
    // A test that passes is worth keeping for a branch that a failing one takes too.
    covered.retain(|it| matches!(it, Feature::Breaks(_)) || request.covers_everything);
    loop {
        let gain =
            |run: &Run| run.features.difference(&covered).filter(|it| !is_settled(it)).count();
        let rank = |run: &Run| {
            let is_clean = matches!(run.outcome, Outcome::Passed(_)) || request.covers_everything;
            (is_clean, gain(run), Reverse(run.choices.size()))
        };
        rest.retain(|run| gain(run) > 0);
        let Some(best) = (0..rest.len()).rev().max_by_key(|&index| rank(&rest[index])) else {
            break;
        };
        covered.extend(&rest[best].features);
        chosen.push(rest.remove(best));
    }
    let (mut taken, mut lapped) = (BTreeSet::new(), BTreeSet::new());
    let test = |run: Run| {
        let execution = run.counterexample.clone().or_else(|| {
            let check = main_check(program, &run)
                .or(search.guidance.unproved().next())
                .or(program.checks.ids().next())?;
            let mut player = Player::new(program, &run.choices);
            let steps =
                if run.outcome == Outcome::CutOff { run.trace.steps } else { 2 * MAX_STEPS };
            shared
                .interpreter
                .record((search.entry, check), &mut player, steps, &*request.may_finish)
                .map(Arc::new)
        })?;
        let decisions: BTreeSet<_> = run.trace.decisions.iter().map(|it| it.0).collect();
        let laps = run.features.iter().filter(|&&it| lapped.insert(it)).filter_map(|feature| {
            let Feature::Laps(procedure, head, count) = *feature else { return None };
            Some((program.procedures[procedure].blocks[head].span?, count - 1))
        });
        Some(Test {
            new_laps: laps.collect(),
            execution,
            outcome: run.outcome,
            meets: run.trace.meets,
            undecided: run.undecided,
            breaks: run.trace.breaks,
            new_branches: decisions.into_iter().filter(|&it| taken.insert(it)).collect(),
            coverage: run.trace.coverage,
        })
    };
    chosen.into_iter().filter_map(test).collect()
}

/// A postcondition says the most, and a run-time check needs no more than a sanitizer.
fn main_check(program: &Program, run: &Run) -> Option<CheckId> {
    let rank = |&(&check, &is_unverified): &(&CheckId, &bool)| {
        let kind = program.checks[check].kind;
        (!is_unverified, kind != CheckKind::Ensures, !kind.is_run_time())
    };
    run.trace.meets.iter().min_by_key(rank).map(|(&check, _)| check)
}
