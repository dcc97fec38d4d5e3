//! What reports and reproducers say of executions that never end.

use std::process::Command;

use serde_json::json;

use crate::sandbox::{Sandbox, first};

/// It goes on for as long as the inputs are 7, 8, 7, 8 and so on.
const ALTERNATING: &str = "\
int any(void);
int main(void) {
    int x = any(), up = 0;
    unsigned count = 0;
    if (x != 3) return 0;
    while (any() == 7 + up) {
        up = !up;
        count++;
    }
}
";

#[test]
fn an_endless_execution_has_a_stem_a_period_and_a_recurrent_set() {
    let sandbox = Sandbox::with(ALTERNATING);
    let report = sandbox.quod("check a.c --checks +termination --format json").exits(1).json();
    let check = first(&report, "refuted");
    assert_eq!((&check["id"], &check["line"]), (&json!("main.termination.1"), &json!(6)));
    let (found, recurrence) = (&check["counterexample"], &check["counterexample"]["recurrence"]);
    assert_eq!((&recurrence["of"], &recurrence["period"]), (&json!("loop"), &json!(2)));
    assert_eq!(recurrence["recurrent_set"], json!(["up = 0"]));
    let inputs = found["inputs"].as_array().unwrap().iter().map(|it| it["value"].as_str().unwrap());
    assert_eq!((inputs.collect(), &recurrence["stem_inputs"]), (vec!["3", "7", "8"], &json!(1)));

    let build: Vec<_> =
        found["build"].as_array().unwrap().iter().flat_map(|it| it.as_str()).collect();
    let mut compiler = Command::new(build[0]);
    compiler.args(&build[1..]).args(["-o", "endless"]).current_dir(sandbox.path());
    assert!(compiler.status().unwrap().success());
    let ran = Command::new(sandbox.path().join("endless")).output().unwrap();
    assert!(String::from_utf8_lossy(&ran.stderr).contains("a.c:6: still running"), "{ran:?}");
}

#[test]
fn loops_are_checked_only_when_termination_is_named() {
    let sandbox = Sandbox::with(ALTERNATING);
    sandbox.quod("check a.c").exits(0).prints("termination is not checked");
    let ran = sandbox.quod("check a.c --checks termination").exits(1);
    ran.prints("2 rounds in `main` lead to as many more, while up = 0");
}

#[test]
fn a_loop_that_only_an_overflow_ends_is_open_and_says_so() {
    let program = "int any(void);\nint main(void) { int x = any(); while (x > 0) x++; }\n";
    let sandbox = Sandbox::with(program).and_property("termination");
    let ran = sandbox.quod("check a.c --property p.prp").exits(3);
    assert_eq!(ran.prints("only by undefined behaviour: `x++`").last_line(), "UNKNOWN");
}

#[test]
fn a_ranking_function_is_shown_as_a_variant_and_is_no_proof_as_written() {
    let sandbox = Sandbox::with("void f(int i, int n) { while (i < n) i++; }\n");
    let ran = sandbox.quod("check a.c --checks termination --format json").exits(0);
    assert_eq!(ran.json()["inferred"][0]["holds"], json!(["loop variant n - i"]));
    sandbox.quod("check a.c --checks termination").exits(0).prints("correctness is total");
    sandbox.quod("check a.c --checks termination --as-written").exits(3);
}

#[test]
fn a_call_outside_the_condition_for_ending_is_not_totally_correct() {
    let sandbox = Sandbox::with(
        "/*@ terminates n >= 0; */ void f(int n) {\n\
         /*@ loop invariant \\at(n, Pre) >= 0 ==> n >= 0; loop assigns n; loop variant n; */\n\
         while (n != 0) if (n > 0) n--;\n}\n\
         int main(void) { f(-1); }\n",
    );
    let ran = sandbox.quod("check a.c --engine wp --format json").exits(0);
    assert_eq!(ran.json()["correctness"][0]["correctness"], json!("partial"));
    sandbox.quod("check a.c --engine wp --checks +termination").exits(3);
}
