//! `assumed P as a` and `verified {a}`, in While and in C.

use crate::sandbox::{Sandbox, check};

/// The same program in both languages: an assumption about `x`, and then one assertion.
fn both(assumed: &str, assertion: &str) -> Sandbox {
    let c = format!("void f(int x) {{\n//@ assumed {assumed};\n//@ assert {assertion};\n}}\n");
    Sandbox::with(c).and("a.while", format!("assumed {assumed};\nassert {assertion}\n"))
}

#[test]
fn an_assumption_leaves_out_no_execution() {
    for file in ["a.c", "a.while"] {
        both("x > 0 as a", "x > 0").quod(&format!("check {file}")).exits(1);
        both("x > 0 as a", "verified {a} x > 0").quod(&format!("check {file}")).exits(1);
    }
}

#[test]
fn a_stated_result_is_trusted_where_its_assumptions_are_kept() {
    for file in ["a.c", "a.while"] {
        // Only 1 breaks the assertion, and that keeps the assumption.
        let sandbox = both("x > 0 as a", "verified {a} x != 1");
        let report = sandbox.quod(&format!("check {file} --format json")).exits(0).json();
        assert!(report["trusted"].as_array().unwrap().iter().any(|it| it["kind"] == "verified"));
        both("x > 1 as a", "verified {a} x != 1").quod(&format!("check {file}")).exits(1);
        both("x > 1 as a", "verified {a}, {} x != 1").quod(&format!("check {file}")).exits(0);
    }
}

#[test]
fn an_assumption_stays_broken() {
    let program =
        "i := 0; while i < 2 do { assumed i = 1 as a; i := i + 1 }; assert verified {a} false";
    Sandbox::with("").and("a.while", program).quod("check a.while").exits(1);
}

#[test]
fn a_check_that_is_open_is_tried_under_the_stated_assumptions() {
    let program = "assumed n < 0 as small; assumed m > 0 as other; assert n < 5";
    let report = Sandbox::with("")
        .and("a.while", program)
        .quod("check a.while --engine wp --format json")
        .json();
    assert_eq!(check(&report, "main.assert.1")["assuming"], serde_json::json!([["small"]]));
    assert_eq!(report["assumptions"][0]["kind"], "assumed");
}

#[test]
fn a_postcondition_may_name_an_assumption_of_its_body() {
    let source = "/*@ ensures verified {a} \\result != 1; */ int f(int x) { /*@ assumed x > 0 as a; */ return x; }";
    Sandbox::with(source).quod("check a.c").exits(0).prints("results that the source states");
    Sandbox::with(source.replace("x > 0", "x > 1")).quod("check a.c").exits(1);
}

#[test]
fn an_unknown_or_repeated_name_is_refused_at_its_place() {
    let unknown = both("x > 0 as a", "verified {a, b} x > 0");
    unknown.quod("check a.c").refuses("there is no assumption `b`").complains("a.c:3:25");
    unknown.quod("check a.while").refuses("there is no assumption `b`").complains("a.while:2:21");
    let repeated = both("x > 0 as a; assumed x > 1 as a", "x > 0");
    let unnamed = both("x > 0", "x > 0");
    for file in ["a.c", "a.while"] {
        repeated.quod(&format!("check {file}")).refuses("there is already an assumption `a`");
        unnamed.quod(&format!("check {file}")).refuses("`as`");
    }
}
