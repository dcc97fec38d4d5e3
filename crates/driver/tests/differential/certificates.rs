//! The checker of certificates against the truth: told that every check is proved, it shows no false one.

use std::process::Command;
use std::time::{Duration, Instant};

use quod_certify::{Request, certify};
use quod_ledger::Status;
use quod_recheck::{Judge, Solver};

use super::{Family, failing_checks, seeds};

/// As much as the command gives the checker, which recurses.
const STACK: usize = 512 << 20;

#[test]
fn no_certificate_shows_a_false_check() {
    std::thread::Builder::new().stack_size(STACK).spawn(certify_all).unwrap().join().unwrap();
}

fn certify_all() {
    let z3 = quod_solver::Tool::Z3.locate().unwrap();
    let command = move || {
        let mut command = Command::new(&z3);
        command.arg("-in");
        command
    };
    let (solvers, mut shown) =
        ([Solver { name: "Z3", is_for_bits: false, command: Box::new(command) }], 0);
    for family in [Family::C, Family::Acsl, Family::Numeric, Family::OpenWhile] {
        for seed in seeds(1200..1204) {
            let source = family.source(seed).0;
            let program = &family.compile(&source, seed);
            // Which engine it names decides whether bounds or induction come first.
            let status =
                Status::Proved { engine: Some(["bmc", "induction"][seed as usize / 2 % 2]) };
            let statuses = &Vec::from_iter(program.checks.ids().map(|it| (it, status.clone())));
            let deadline = Instant::now() + Duration::from_millis(700);
            let keep_going = &move || Instant::now() < deadline;
            let judge = &Judge::new(&solvers, keep_going);
            let made = certify(&Request {
                program,
                statuses,
                facts: &[],
                findings: &[],
                infer: &|_| Default::default(),
                judge,
                keep_going,
            })
            .unwrap();
            for check in failing_checks(program).0 {
                let name = &program.checks[check].name;
                assert!(
                    !made.certificate.checks.contains(name),
                    "seed {seed}: {name} fails in\n{source}"
                );
            }
            shown += made.certificate.checks.len();
        }
    }
    assert!(shown > 0);
}
