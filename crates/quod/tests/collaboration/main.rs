//! On seeded programs with few enough inputs to try them all: no execution that keeps a result's
//! assumptions breaks its check, and the residual program fails on the same inputs as the original.
//! `QUOD_SEEDS=1000..2000` tries more.

mod generator;

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;
use std::time::{Duration, Instant};

use quod_driver::{Settings, collaborate};
use quod_interpreter::{Ending, Interpreter, Over, Player};
use quod_ir::{AssumptionId, CheckId, Compromise, Compromises, EntryId, Program};
use quod_ledger::{Assumption, Choices, Status, Verified};
use quod_while::Language;

fn seeds(usual: Range<u64>) -> Range<u64> {
    let given = std::env::var("QUOD_SEEDS").ok().and_then(|text| {
        let (from, to) = text.split_once("..")?;
        Some(from.parse().ok()?..to.parse().ok()?)
    });
    given.unwrap_or(usual)
}

/// Mostly all of them, and otherwise some.
fn compromises(seed: u64) -> Compromises {
    let all = [
        Compromise::Unroll(seed as u32 % 3 + 1),
        Compromise::UnboundedInts,
        Compromise::NoAliasing,
        Compromise::Frames,
    ];
    (0..).zip(all).filter(|&(index, _)| seed % 7 != index).map(|it| it.1).collect()
}

fn inputs() -> impl Iterator<Item = Choices> {
    (0..64_u128).map(|bits| {
        let inputs = [("x", bits & 3), ("y", bits >> 2 & 3), ("z", bits >> 4)];
        Choices {
            inputs: inputs.map(|(name, value)| (name.into(), vec![value])).into(),
            ..Choices::default()
        }
    })
}

/// Each check that the execution breaks, with the assumptions that it has broken by then.
fn failures(program: &Program, choices: &Choices) -> Vec<(CheckId, BTreeSet<AssumptionId>)> {
    let (interpreter, entry) = (Interpreter::new(program), main_of(program));
    let (mut machine, mut player) = (interpreter.machine(), Player::new(program, choices));
    machine.start(entry);
    let ending = std::iter::repeat_with(|| machine.advance(&mut player, u64::MAX)).flatten().next();
    let mut claims = machine.broken_claims().to_vec();
    let (mut broken, mut player) = (BTreeSet::new(), Player::new(program, choices));
    let mut playback = interpreter.playback(entry, &mut player, &|| true);
    let mut failures = Vec::new();
    loop {
        let (procedure, block, index) = playback.place();
        let action =
            program.procedures[procedure].blocks[block].statements.get(index).map(|it| &it.action);
        let (stepped, check) = (playback.step(), action.and_then(|it| it.check()));
        let has_failed = check.is_some_and(|check| {
            playback.broken_claims().contains(&check) && claims.contains(&check)
        }) || matches!(stepped, Err(Over::Ended(Ending::Failed(_))));
        for (id, assumption) in program.assumptions.iter() {
            let marker =
                assumption.marker().filter(|&it| action.and_then(|it| it.target()) == Some(it));
            if marker.is_some_and(|it| playback.variable(it) == 0)
                || has_failed && assumption.check() == check
            {
                broken.insert(id);
            }
        }
        if let Some(check) = check.filter(|_| has_failed) {
            claims.retain(|&other| other != check);
            failures.push((check, broken.clone()));
        }
        if let Err(over) = stepped {
            assert_eq!(Some(over), ending.map(Over::Ended));
            return failures;
        }
    }
}

fn main_of(program: &Program) -> EntryId {
    program.entries.iter().find(|(_, entry)| entry.function == "main").unwrap().0
}

#[derive(Default)]
struct Tally {
    conditional: usize,
    /// Failures of a conditional check, which its assumptions had to excuse.
    excused: usize,
}

fn hold_to_the_truth(
    (seed, text): (u64, &str),
    program: &'static Program,
    residual: impl FnOnce(&[(CheckId, Status)]) -> Program,
    tally: &mut Tally,
) {
    // Whatever is found in this time must be right.
    let settings =
        Settings { deadline: Some(Instant::now() + Duration::from_secs(3)), ..Settings::default() };
    let known = (&compromises(seed), &Verified::default());
    let found = collaborate(program, known, &BTreeSet::new(), &settings, &mut |_| {});
    let found = found.unwrap_or_else(|failure| panic!("seed {seed}: {failure}\n{text}"));
    let residual = residual(&found.results.statuses);
    tally.conditional += found
        .results
        .statuses
        .iter()
        .filter(|it| matches!(it.1, Status::Conditional { .. }))
        .count();
    for choices in inputs() {
        let failed = failures(program, &choices);
        for (index, (check, broken)) in failed.iter().enumerate() {
            for proof in found.verified.of(*check) {
                let is_excused = proof.assuming.iter().any(|assumption| match assumption {
                    Assumption::Named(id) => broken.contains(id),
                    Assumption::Claim(claim) => failed[..=index].iter().any(|it| it.0 == *claim),
                    other => other.is_bound(),
                });
                assert!(
                    is_excused,
                    "seed {seed}: {} fails under {proof:?} on {choices:?}\n{text}",
                    program.checks[*check].name
                );
                tally.excused += 1;
            }
        }
        // Plain C has no way to check a frame.
        let fails =
            failed.iter().any(|it| program.checks[it.0].kind != quod_ir::CheckKind::Assigns);
        assert_eq!(
            !failures(&residual, &choices).is_empty(),
            fails,
            "seed {seed}: {choices:?}\n{text}"
        );
    }
}

#[test]
fn c_results_hold_and_residuals_agree() {
    let mut tally = Tally::default();
    for seed in seeds(0..24) {
        let (text, plain) = (generator::c(seed), quod_c::Options::default());
        let options = quod_c::Options { compromises: compromises(seed), ..plain.clone() };
        let compiled = quod_c::compile_source("a.c", &text, &options)
            .unwrap_or_else(|error| panic!("{error:?}\n{text}"));
        let compiled = &*Box::leak(Box::new(compiled));
        let residual = |statuses: &[(CheckId, Status)]| {
            let text = String::from_utf8(quod_c::residual(compiled, &options, statuses)).unwrap();
            quod_c::compile_source("r.c", &text, &plain)
                .unwrap_or_else(|error| panic!("{error:?}\n{text}"))
                .program
        };
        hold_to_the_truth((seed, &text), &compiled.program, residual, &mut tally);
    }
    assert!(
        tally.conditional > 20 && tally.excused > 20,
        "the programs must put the results to the test"
    );
}

#[test]
fn while_results_hold_and_residuals_agree() {
    let (mut tally, options) = (Tally::default(), quod_while::Options::default());
    for seed in seeds(0..16) {
        let (text, path) = (generator::small(seed), Path::new("a.while"));
        let program =
            quod_while::compile_under(Language::While, path, &text, &options, &compromises(seed));
        let mut program = program.unwrap_or_else(|error| panic!("{error:?}\n{text}"));
        quod_ir::passes::mark_compromises(&mut program, &compromises(seed));
        let program = &*Box::leak(Box::new(program));
        let residual = |statuses: &[(CheckId, Status)]| {
            let text = quod_while::residual(Language::While, program, statuses);
            quod_while::compile(Language::While, path, &text, &options)
                .unwrap_or_else(|error| panic!("{error:?}\n{text}"))
        };
        hold_to_the_truth((seed, &text), program, residual, &mut tally);
    }
    assert!(
        tally.conditional > 3 && tally.excused > 3,
        "the programs must put the results to the test"
    );
}
