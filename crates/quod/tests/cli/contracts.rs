//! What reports say of contracts: diagnoses, assumptions, warnings and termination.

use serde_json::Value;

use crate::sandbox::{Ran, Sandbox, first};

/// It is right, but its invariant lacks `j == i`.
const WEAK: &str = "\
/*@ requires 0 <= n;
    ensures \\result == n; */
int count(int n) {
    int i = 0, j = 0;
    /*@ loop invariant 0 <= i <= n && j <= n;
        loop assigns i, j;
        loop variant n - i; */
    while (i < n) { i++; j++; }
    return i;
}
";

fn strong() -> String {
    WEAK.replace("j <= n", "j == i")
}

fn check(text: &str, options: &str) -> Ran {
    Sandbox::with(text).quod(&format!("check a.c {options}"))
}

fn check_while(text: &str, options: &str) -> Ran {
    Sandbox::with("").and("a.while", text).quod(&format!("check a.while {options}"))
}

#[track_caller]
fn of_kind<'a>(report: &'a Value, kind: &str) -> &'a Value {
    let mut checks = report["checks"].as_array().unwrap().iter();
    checks.find(|check| check["kind"] == kind).unwrap_or_else(|| panic!("{report:#}"))
}

#[track_caller]
fn assert_says(text: &Value, parts: &[&str]) {
    assert!(parts.iter().all(|part| text.as_str().unwrap().contains(part)), "{text}");
}

#[test]
fn a_weak_invariant_is_open_as_written_with_its_premise_and_conjunct() {
    let report = check(WEAK, "--as-written --format json").exits(3).json();
    let invariant = of_kind(&report, "invariant");
    assert_eq!(invariant["status"], "open");
    assert_says(&invariant["reason"], &["preserved", "`j <= n`", "possibly unreachable", "weak"]);
    let diagnosis = &invariant["diagnosis"];
    assert_eq!(diagnosis["premise"], "preserved");
    assert_eq!(diagnosis["conjunct"]["text"], "j <= n");
    assert_eq!(diagnosis["loop"]["line"], 8);
    assert!(diagnosis["state"].as_array().unwrap().iter().any(|value| value["name"] == "j"));
    let ensures = of_kind(&report, "ensures");
    assert_eq!(ensures["status"], "conditional");
    assert_says(&ensures["reason"], &["invariant", "preserved"]);
    assert_eq!(report["assumptions"][0]["kind"], "invariant");
    check(WEAK, "--as-written").exits(3).prints("^^^^^^ not proved").prints("help: add to");
}

#[test]
fn by_default_quod_supplies_the_missing_fact_and_says_so() {
    let report = check(WEAK, "--format json").exits(0).json();
    assert_eq!(of_kind(&report, "invariant")["supplied"]["loops"][0]["line"], 8);
    check(WEAK, "").exits(0).prints("Quod supplied a missing fact about the loop at a.c:8");
    assert!(!check(&strong(), "").exits(0).stdout.contains("supplied"));
}

#[test]
fn a_false_invariant_is_refuted_and_the_rest_is_still_decided() {
    let report = check(&WEAK.replace("j <= n", "j < 3"), "--as-written --format json");
    let report = report.exits(1).json();
    assert_eq!(first(&report, "refuted")["kind"], "invariant");
    assert_eq!(of_kind(&report, "ensures")["status"], "conditional");
    assert_eq!(report["assumptions"][0]["status"], "refuted");
}

#[test]
fn each_premise_is_named() {
    let program = |first: &str, second: &str| {
        format!(
            "requires n >= 0; ensures x = 0;\nx := 0; i := 0;\n\
             while i < n invariant {first} do {{ i := i + 1; x := 2 * x }};\n\
             while i > 0 invariant {second} do {{ i := i - 1; x := 3 * x }}\n"
        )
    };
    check_while(&program("x = 0", "x = 0"), "--as-written").exits(0);
    for (first_invariant, second_invariant, premise) in
        [("x >= 0", "x = 0", "initially valid"), ("x = 0", "x >= 0", "use case")]
    {
        let ran =
            check_while(&program(first_invariant, second_invariant), "--as-written --format json");
        assert_says(&first(&ran.exits(3).json(), "open")["reason"], &[premise, "`x = 0`"]);
    }
}

#[test]
fn a_proof_from_a_false_lemma_is_conditional_on_it() {
    let program = "function f(x);\nlemma positive: forall x : f(x) > 0;\nensures f(y) > 0;\nskip\n";
    let ran = check_while(program, "--engine wp --format json");
    let report = ran.exits(3).json();
    assert_eq!(of_kind(&report, "ensures")["status"], "conditional");
    assert_eq!(report["assumptions"][0]["kind"], "lemma");
    assert_eq!(report["assumptions"][0]["line"], 2);
    let report = check_while(&program.replace("lemma positive:", "axiom"), "--format json");
    let report = report.exits(0).json();
    assert!(report["trusted"].as_array().unwrap().iter().any(|item| item["kind"] == "axiom"));
}

#[test]
fn vacuous_proofs_get_a_warning_and_keep_their_exit_code() {
    let function = "ensures \\result == 1; */\nint f(int x) { return 0; }\n";
    let axioms = "/*@ axiomatic A { logic integer c; axiom a: c > 0; axiom b: c < 0; } */\n";
    for (program, kind) in [
        (format!("/*@ requires x > 0; requires x < 0; {function}"), "precondition"),
        (format!("{axioms}/*@ ensures c == 7; */\nvoid g(void) {{}}\n"), "axioms"),
        (
            format!("/*@ requires x > 0; {}", function.replace("{", "{ /*@ admit x < 0; */")),
            "assumption",
        ),
    ] {
        let report = check(&program, "--engine wp --format json").exits(0).json();
        assert_eq!(report["warnings"][0]["kind"], format!("contradictory-{kind}"), "{report:#}");
        check(&program, "--engine wp").exits(0).prints("warning[vacuous]").prints("with 1 warning");
    }
}

#[test]
fn code_that_is_dead_by_design_gets_no_warning() {
    let program = "/*@ requires x > 0; ensures \\result > 0; */\n\
                   int f(int x) { if (x <= 0) return -1; if (0) x++; return x; }\n";
    assert_eq!(check(program, "--format json").exits(0).json()["warnings"], Value::Array(vec![]));
}

#[test]
fn correctness_is_total_only_with_a_proved_variant() {
    check(&strong(), "").exits(0).prints("correctness is total");
    let ran = check(&strong(), "--checks -variant,-termination").exits(0);
    ran.prints("correctness is partial").prints("count: the loop at a.c:8 has no variant");
    let report =
        check(&strong().replace("n - i", "i"), "--as-written --format json").exits(1).json();
    assert_eq!(report["correctness"][0]["correctness"], "partial");
    assert_says(&report["correctness"][0]["gaps"][0]["reason"], &["variant at a.c:7"]);
}

#[test]
fn a_loop_that_may_end_only_by_overflow_is_not_proved_to_terminate() {
    let program = "/*@ terminates \\true; */\nvoid f(int n, int x) {\n\
                   /*@ loop assigns n, x; loop variant n; */\nfor (; n > 0; n--) x++;\n}\n";
    let report = check(program, "--as-written --format json").exits(1).json();
    assert_says(&of_kind(&report, "termination")["reason"], &["overflow", "`x++`"]);
    check(&program.replace("x++", "x = 0"), "--as-written").exits(0);
}

#[test]
fn without_z3_the_report_says_once_what_needs_it() {
    let sandbox = Sandbox::with(strong());
    let mut command = sandbox.command("check a.c --as-written");
    let ran = Ran::from(command.env("QUOD_Z3", sandbox.path().join("z3")).output().unwrap());
    let ran = ran.exits(3).prints("invariant").prints("install Z3");
    assert_eq!(ran.stdout.lines().filter(|line| line.contains("QUOD_Z3")).count(), 1, "{ran:?}");
}

#[test]
fn lemmas_need_the_wp_engine() {
    let program = "lemma double: forall x : x + x = 2 * x;\n";
    check_while(program, "").exits(0).prints("checked: lemmas");
    check_while(program, "--engine bmc").exits(3).prints("add `wp` to `--engine`");
    check_while(program, "--engine bmc --as-written").refuses("add `wp` to `--engine`");
}

#[test]
fn a_failure_in_while_comes_with_the_command_that_replays_it() {
    let big = "requires x' > 100000000000000000000000000000000000000000;\nhavoc y; assert a[3] + y != x'\n";
    let procedure = "procedure p(n) returns r ensures r > n; { r := 2 * n }\n";
    for program in [big, procedure] {
        let sandbox = Sandbox::with("").and("a b.while", program);
        let ran = sandbox.quod("check 'a b.while'").exits(1);
        assert!(!["linux", "reproduc"].iter().any(|word| ran.stdout.contains(word)), "{ran:?}");
        let replay = ran.stdout.lines().find_map(|line| line.split_once("replay: quod "));
        sandbox.quod(replay.unwrap_or_else(|| panic!("{ran:?}")).1).exits(134);
        assert!(!sandbox.path().join("quod-out").exists());
    }
}

#[test]
fn the_state_of_all_entries_is_trusted_in_one_sentence() {
    let program = "/*@ requires x > 0; */ int f(int x) { return x; }\n\
                   /*@ requires \\valid(p); */ void g(int *p) { *p = 0; }\n";
    check(program, "").exits(0).prints(
        "of f, g hold any value that their preconditions allow, and their pointers are aligned\n",
    );
    check(program, "--verbose").exits(0).prints("of `f` hold").prints("of `g` hold");
}

#[test]
fn a_program_with_no_contract_or_invariant_is_not_told_what_they_lack() {
    let program = "assume n >= 0; x := 0; while x < n do x := x + 1; assert x = n\n";
    assert!(!check_while(program, "").exits(0).stdout.contains("supplied"));
    let ran = check_while(program, "--as-written").exits(3);
    ran.prints("which has none").prints("give the loop at a.while:1 an invariant");
}

#[test]
fn a_gap_in_a_tableau_points_at_the_midcondition_before_it() {
    let program = "x := 1;\n(| x > 0 |)\ny := x\n(| y = 1 |)\n";
    let ran = check_while(program, "").exits(3);
    ran.prints("the program is right here").prints("strengthen the condition before it");
}
