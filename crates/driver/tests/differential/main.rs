//! Each engine, run alone, against the truth: what the interpreter finds on every input.
//!
//! `QUOD_SEEDS=FROM..TO` tries other programs.

mod generator;

use std::collections::BTreeSet;
use std::ops::Range;
use std::time::{Duration, Instant};

use quod_driver::{EngineOptions, Search, Settings, verify};
use quod_interpreter::{Interpreter, ObjectName, Oracle};
use quod_ir::{CheckId, EntryId, InputId, Program};
use quod_ledger::Status;
use quod_logic::Sort;

/// The bits of a number, one for each input. The first few allocations are inputs too.
struct Bits {
    value: u32,
    asked: u32,
}

impl Oracle for Bits {
    fn input(&mut self, _: InputId, _: Sort) -> u128 {
        self.asked += 1;
        (self.value.checked_shr(self.asked - 1).unwrap_or(0) & 1).into()
    }

    fn byte(&mut self, _: &ObjectName, _: u32, _: u64) -> u8 {
        0
    }

    fn address(&mut self, _: &ObjectName) -> Option<u64> {
        None
    }
}

/// The checks that can fail, and whether all choices could be tried.
fn failing_checks(program: &Program) -> (BTreeSet<CheckId>, bool) {
    const TRIED_BITS: u32 = generator::INPUT_BITS + 5;
    let interpreter = Interpreter::new(program);
    let (mut failing, mut is_complete) = (BTreeSet::new(), true);
    for value in 0..1 << TRIED_BITS {
        let mut bits = Bits { value, asked: 0 };
        let is_new = |check| !failing.contains(&check);
        let replay = interpreter.replay(EntryId(0), &mut bits, u64::MAX, &is_new, &|| true);
        failing.extend(replay.counterexamples.iter().map(|found| found.check));
        is_complete &= bits.asked <= TRIED_BITS;
    }
    (failing, is_complete)
}

fn seeds(default: Range<u64>) -> Range<u64> {
    let Ok(text) = std::env::var("QUOD_SEEDS") else { return default };
    let (from, to) = text.split_once("..").unwrap();
    from.parse().unwrap()..to.parse().unwrap()
}

/// No failing check may be proved. A `complete` engine must also decide every check.
fn compare(engine: &str, search: Search, is_complete: bool, default_seeds: Range<u64>) {
    let (mut faults, mut failures, seeds) = (Vec::new(), 0, seeds(default_seeds));
    for seed in seeds.clone() {
        let source = generator::program(seed);
        let mut options = quod_c::Options::default();
        options.syntax.target =
            [quod_c::Target::LP64, quod_c::Target::ILP32][seed as usize % 2].clone();
        let program = quod_c::compile_source("generated.c", &source, &options).unwrap().program;
        let program = &*Box::leak(Box::new(program));
        let (failing, is_whole_truth) = failing_checks(program);
        failures += failing.len();
        // An engine that may never finish is only held to what it says in the time.
        let patience = Duration::from_millis(if is_complete { 120_000 } else { 300 });
        let settings = Settings {
            deadline: Some(Instant::now() + patience),
            engines: vec![engine.into()],
            options: EngineOptions { search, ..EngineOptions::default() },
            ..Settings::default()
        };
        let before = faults.len();
        match verify(program, &settings, &mut |_| {}) {
            Err(failure) => faults.push(format!("seed {seed}: {failure}")),
            Ok(results) => faults.extend(results.statuses.iter().filter_map(|(id, status)| {
                let fault = match status {
                    Status::Proved { .. } if failing.contains(id) => "UNSOUND: proved".into(),
                    Status::Refuted { .. } if is_whole_truth && !failing.contains(id) => {
                        "UNSOUND: refuted".into()
                    }
                    // The other obstacles are what the semantics leaves undecided.
                    Status::Open { obstacles, .. }
                        if is_complete
                            && obstacles
                                .iter()
                                .all(|o| *o == quod_ledger::Obstacle::NotReplayed) =>
                    {
                        format!("imprecise: {obstacles:?}")
                    }
                    _ => return None,
                };
                let check = &program.checks[*id];
                let line = program.sources.spans[check.span].line;
                Some(format!("seed {seed}: {fault} {} at line {line}", check.name))
            })),
        }
        if faults.len() > before {
            let path = format!("{}/seed-{seed}.c", env!("CARGO_TARGET_TMPDIR"));
            std::fs::write(&path, source).unwrap();
            faults.truncate(before + 2);
            faults.push(format!("  see {path}"));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(failures >= 2 * seeds.count(), "the programs end too early to tell much");
}

#[test]
fn merged_bounded_search_finds_the_truth() {
    compare("bmc", Search::Automatic, true, 0..120);
}

#[test]
fn path_by_path_search_finds_the_truth() {
    compare("bmc", Search::DepthFirst, true, 120..150);
}

#[test]
fn induction_proves_nothing_false() {
    compare("induction", Search::Automatic, false, 150..210);
}

#[test]
fn abstract_interpretation_proves_nothing_false() {
    compare("abstract", Search::Automatic, false, 210..310);
}
