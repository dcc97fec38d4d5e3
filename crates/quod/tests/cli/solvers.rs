//! Solvers that are missing or broken, and `quod doctor`.

use crate::sandbox::{Ran, SAFE, Sandbox, first};

/// Safe, as only a solver for floating point can show.
const FLOATS: &str =
    "void assert(int);\nvoid f(float x, float y) { if (x < y) assert(!(y - 1 < x - 1)); }\n";

fn with_z3(sandbox: &Sandbox, arguments: &str) -> Ran {
    let mut command = sandbox.command(arguments);
    command.env("QUOD_Z3", sandbox.path().join("z3")).env("QUOD_CVC5", sandbox.path().join("cvc5"));
    command.output().unwrap().into()
}

#[test]
fn a_missing_solver_leaves_open_only_what_needs_it() {
    with_z3(&Sandbox::with(SAFE), "check a.c").exits(0);
    let report = with_z3(&Sandbox::with(FLOATS), "check a.c --engine bmc --format json");
    let report = report.exits(3).json();
    assert!(first(&report, "open")["reason"].as_str().unwrap().contains("QUOD_Z3"), "{report:#}");
}

#[test]
fn a_solver_that_dies_or_babbles_leaves_its_checks_open() {
    for body in ["exit 1", "kill -9 $$", "echo nonsense"] {
        let sandbox = Sandbox::with(FLOATS).and_script("z3", body);
        let report = with_z3(&sandbox, "check a.c --engine bmc --format json").exits(3).json();
        assert!(first(&report, "open")["reason"].as_str().unwrap().contains("Z3"), "{report:#}");
    }
}

#[test]
fn a_solver_that_hangs_does_not_hold_up_the_deadline() {
    let sandbox = Sandbox::with(FLOATS).and_script("z3", "while read -r line; do :; done");
    with_z3(&sandbox, "check a.c --timeout 0.5").exits(3).prints("time ran out");
}

#[test]
fn z3_decides_floating_point() {
    Sandbox::with(FLOATS).quod("check a.c --solver z3 --timeout 300").exits(0);
}

#[test]
fn doctor_says_what_it_found_and_how_to_get_the_rest() {
    let sandbox = Sandbox::with("");
    let ran = sandbox.quod("doctor").exits(0).prints("found    C compiler");
    ran.prints("found    LP64 headers").prints("found    ILP32 headers").prints("found    Z3");
    let ran = with_z3(&sandbox, "doctor --cc ./nothing").exits(0).prints("missing  C compiler");
    ran.prints("install gcc").prints("missing  Z3").prints("QUOD_Z3");
}
