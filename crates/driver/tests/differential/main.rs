//! Each engine, run alone, against the truth: what the interpreter finds on every input.
//!
//! `QUOD_SEEDS=FROM..TO` tries other programs.

mod annotated_programs;
mod certificates;
mod generator;
mod models;
mod numeric_programs;
mod while_programs;

use std::collections::BTreeSet;
use std::ops::Range;
use std::time::{Duration, Instant};

use quod_driver::{Ending, EngineOptions, Search, Settings, verify};
use quod_interpreter::{Interpreter, ObjectName, Oracle};
use quod_ir::{CheckId, CheckKind, InputId, Program};
use quod_ledger::Status;
use quod_logic::Sort;

/// The bits of a number: one for each input, or two for an integer from -1 to 2. The first few
/// allocations are inputs too.
struct Bits {
    value: u32,
    asked: u32,
}

impl Oracle for Bits {
    fn input(&mut self, _: InputId, sort: Sort) -> u128 {
        let bits = self.value.checked_shr(self.asked).unwrap_or(0);
        self.asked += if sort == Sort::Int { 2 } else { 1 };
        if sort == Sort::Int { (i128::from(bits & 3) - 1) as u128 } else { (bits & 1).into() }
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
    let entry = program.entries.iter().find(|(_, entry)| entry.function == "main").unwrap().0;
    let mut most_asked = 0;
    for value in 0..1 << TRIED_BITS {
        // No execution has looked at the bits that the later values add.
        if value >> most_asked > 0 {
            break;
        }
        let mut bits = Bits { value, asked: 0 };
        let is_new = |check| !failing.contains(&check);
        let replay = interpreter.replay(entry, &mut bits, u64::MAX, &is_new, &|| true);
        failing.extend(replay.counterexamples.iter().map(|found| found.check));
        most_asked = bits.asked.clamp(most_asked, TRIED_BITS);
        is_complete &= bits.asked <= TRIED_BITS;
    }
    (failing, is_complete)
}

fn seeds(default: Range<u64>) -> Range<u64> {
    let Ok(text) = std::env::var("QUOD_SEEDS") else { return default };
    let (from, to) = text.split_once("..").unwrap();
    from.parse().unwrap()..to.parse().unwrap()
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Family {
    C,
    Acsl,
    Numeric,
    While,
    /// Its inputs have no bounds, so only some of its failures are known.
    OpenWhile,
}

impl Family {
    fn source(self, seed: u64) -> (String, &'static str) {
        match self {
            Self::C => (generator::program(seed), "c"),
            Self::Numeric => (numeric_programs::program(seed), "c"),
            Self::Acsl => (annotated_programs::program(seed), "c"),
            _ => (while_programs::program(seed, self == Self::While), "while"),
        }
    }

    fn compile(self, source: &str, seed: u64) -> Program {
        if matches!(self, Self::While | Self::OpenWhile) {
            let (language, path) = (quod_while::Language::While, "generated.while".as_ref());
            return quod_while::compile(language, path, source, &Default::default()).unwrap();
        }
        let mut options = quod_c::Options::default();
        options.syntax.target =
            [quod_c::Target::LP64, quod_c::Target::ILP32][seed as usize % 2].clone();
        quod_c::compile_source("generated.c", source, &options).unwrap().program
    }
}

/// No failing check may be proved. A `complete` engine must also decide every check.
fn compare(
    family: Family,
    engine: &str,
    search: Search,
    is_complete: bool,
    default_seeds: Range<u64>,
) {
    let (mut faults, mut failures, seeds) = (Vec::new(), 0, seeds(default_seeds.clone()));
    let is_default = seeds == default_seeds;
    for seed in seeds.clone() {
        let (source, extension) = family.source(seed);
        let program = &*Box::leak(Box::new(family.compile(&source, seed)));
        let (failing, is_whole_truth) = failing_checks(program);
        let is_whole_truth = is_whole_truth && family != Family::OpenWhile;
        failures += failing.len();
        // An engine that may never finish is only held to what it says in the time.
        let brief = if engine == "wp" { 1_000 } else { 300 };
        // Among other seeds than these, some programs have too many paths to wait for.
        let full = if is_default { 120_000 } else { 1_000 };
        let patience = Duration::from_millis(if is_complete { full } else { brief });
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
                    // It is an entry too, and the truth is only that of `main`.
                    _ if program.checks[*id].function == annotated_programs::CALLEE => return None,
                    Status::Refuted { .. } if is_whole_truth && !failing.contains(id) => {
                        "UNSOUND: refuted".into()
                    }
                    // The other obstacles are what the semantics leaves undecided.
                    Status::Open { obstacles, .. }
                        if is_complete
                            && (is_default || results.ending != Ending::Deadline)
                            && program.checks[*id].kind != CheckKind::Termination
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
            let path = format!("{}/seed-{seed}.{extension}", env!("CARGO_TARGET_TMPDIR"));
            std::fs::write(&path, source).unwrap();
            faults.truncate(before + 2);
            faults.push(format!("  see {path}"));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(
        failures >= seeds.count() * if family == Family::C { 2 } else { 1 },
        "the programs end too early to tell much"
    );
}

#[test]
fn merged_bounded_search_finds_the_truth() {
    compare(Family::C, "bmc", Search::Automatic, true, 0..120);
}

#[test]
fn path_by_path_search_finds_the_truth() {
    compare(Family::C, "bmc", Search::DepthFirst, true, 120..150);
}

#[test]
fn induction_proves_nothing_false() {
    compare(Family::C, "induction", Search::Automatic, false, 150..210);
}

#[test]
fn guessed_invariants_prove_nothing_false() {
    compare(Family::Numeric, "infer", Search::Automatic, false, 0..10);
    compare(Family::C, "infer", Search::Automatic, false, 320..328);
    compare(Family::OpenWhile, "infer", Search::Automatic, false, 680..686);
}

#[test]
fn predicate_abstraction_proves_nothing_false() {
    compare(Family::C, "cegar", Search::Automatic, false, 1100..1120);
    compare(Family::OpenWhile, "cegar", Search::Automatic, false, 1130..1136);
}

#[test]
fn abstract_interpretation_proves_nothing_false() {
    compare(Family::C, "abstract", Search::Automatic, false, 210..310);
}

#[test]
fn bounded_search_finds_the_truth_of_while_programs() {
    compare(Family::While, "bmc", Search::Automatic, true, 400..412);
}

#[test]
fn induction_proves_nothing_false_of_while_programs() {
    compare(Family::OpenWhile, "induction", Search::Automatic, false, 430..442);
}

#[test]
fn abstract_interpretation_proves_nothing_false_of_while_programs() {
    compare(Family::While, "abstract", Search::Automatic, false, 450..510);
    compare(Family::OpenWhile, "abstract", Search::Automatic, false, 600..660);
}

#[test]
fn bounded_search_finds_the_truth_of_annotations() {
    compare(Family::Acsl, "bmc", Search::Automatic, true, 800..840);
}

#[test]
fn proofs_about_all_rounds_uphold_no_false_annotation() {
    compare(Family::Acsl, "induction", Search::Automatic, false, 850..870);
    compare(Family::Acsl, "abstract", Search::Automatic, false, 870..920);
}

#[test]
fn deduction_proves_nothing_false_of_c() {
    compare(Family::C, "wp", Search::Automatic, false, 1000..1010);
}

#[test]
fn deduction_proves_nothing_false_of_annotations() {
    compare(Family::Acsl, "wp", Search::Automatic, false, 1020..1030);
}

#[test]
fn deduction_proves_nothing_false_of_while_programs() {
    compare(Family::OpenWhile, "wp", Search::Automatic, false, 1040..1050);
}
