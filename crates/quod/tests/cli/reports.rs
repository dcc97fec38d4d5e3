//! What the text and JSON reports say.

use serde_json::{Value, json};

use crate::sandbox::{OVERFLOWS, Ran, SAFE, Sandbox, first};

#[track_caller]
fn has_fields(object: &Value, expected: Value) {
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(&object[key], value, "`{key}` of {object:#}");
    }
}

#[test]
fn a_refutation_in_json() {
    let sandbox = Sandbox::with(OVERFLOWS);
    let report = sandbox.quod("check a.c --format json --out out").exits(1).json();
    has_fields(&report, json!({"format": 1, "verdict": "refuted", "assumptions": []}));
    let check = first(&report, "refuted");
    has_fields(check, json!({"id": "next.overflow.1", "kind": "overflow", "function": "next"}));
    has_fields(check, json!({"file": "a.c", "line": 2, "column": 12, "text": "x + 1"}));
    assert!(check["engine"].is_string());
    let found = &check["counterexample"];
    has_fields(&found["inputs"][0], json!({"name": "x", "value": "2147483647"}));
    let last = found["trace"].as_array().unwrap().last().unwrap();
    has_fields(last, json!({"file": "a.c", "line": 2, "text": "x + 1"}));
    assert_eq!(found["reproducer"], "out/next.overflow.1.c");
    assert_eq!(crate::native::faults(&report, sandbox.path()), [""; 0]);
}

#[test]
fn a_conditional_check_names_its_assumption() {
    let sandbox = Sandbox::with("int get(int *p) { return *p; }\n");
    let report = sandbox.quod("check a.c --format json").exits(3).json();
    assert_eq!(report["verdict"], "open");
    assert_eq!(first(&report, "conditional")["assuming"], json!([["a1"]]));
    has_fields(&report["assumptions"][0], json!({"id": "a1", "kind": "entry", "line": 1}));
    sandbox.quod("check a.c").prints("assuming: ").prints("a.c:1:26").prints("help: ");
}

#[test]
fn an_open_check_names_the_construct_in_its_way() {
    let text = "unsigned f(void) {\n    unsigned d = 1;\n    __asm__(\"dec %0\" : \"+r\"(d));\n    return 1 / d;\n}\n";
    let sandbox = Sandbox::with(text);
    let report = sandbox.quod("check a.c --format json").exits(3).json();
    assert_eq!(first(&report, "open")["reason"], "Quod does not model inline assembly (a.c:3)");
    sandbox.quod("check a.c").prints("reason: Quod does not model").prints("help: ");
}

#[test]
fn a_refutation_in_text_has_inputs_steps_and_calls() {
    let text = "\
int input(void);
static int share(int parts) {
    return 100 / parts;
}
int main(void) {
    int people = input();
    if (people < 0) return 0;
    int guests = people - 7;
    return share(guests);
}
";
    let ran = Sandbox::with(text).quod("check a.c").exits(1).prints("error[division]");
    let ran = ran.prints("--> a.c:3:12").prints("3 |     return 100 / parts;");
    let ran = ran.prints("inputs: people = 7").prints("// guests = 0");
    let ran = ran.prints("called by: `return share(guests);` at a.c:9:5").prints("reproduce: cc ");
    assert_eq!(ran.prints("trusted: functions with no body: input").stderr, "");
}

#[test]
fn a_long_sequence_of_inputs_is_abridged() {
    let text = "unsigned char input(void);\nint main(void) {\n    int left = 500;\n\
                for (;;) { unsigned char byte = input(); left--; byte /= left; }\n}\n";
    let ran = Sandbox::with(text).quod("check a.c --checks division");
    assert!(ran.exits(1).prints("(500 values)").stdout.lines().count() < 30);
    let ran = Sandbox::with(text.replace("500", "30000"))
        .quod("check a.c --checks division --format json");
    let report = ran.exits(1).json();
    let found = &first(&report, "refuted")["counterexample"];
    assert_eq!(found["inputs"].as_array().unwrap().len(), 20_000);
    assert_eq!(found["omitted_inputs"], 10_000);
}

#[test]
fn proved_checks_are_counted_and_listed_only_on_request() {
    let sandbox = Sandbox::with(SAFE);
    let ran = sandbox.quod("check a.c").exits(0).prints("correctness is partial");
    assert!(ran.last_line().starts_with("proved: ") && !ran.stdout.contains("x / 2"), "{ran:?}");
    sandbox.quod("check a.c --verbose").exits(0).prints("x / 2 + 1");
}

#[test]
fn a_program_without_checks_says_so() {
    let sandbox = Sandbox::with("int main(void) { return 0; }\n");
    sandbox.quod("check a.c").exits(0).prints("nothing to check");
    let report = sandbox.quod("check a.c --format json").json();
    has_fields(&report, json!({"verdict": "proved", "checks": []}));
}

#[test]
fn colour_follows_the_environment() {
    let sandbox = Sandbox::with(OVERFLOWS);
    let is_coloured = |variables: &[(&str, &str)]| {
        let mut command = sandbox.command("check a.c");
        let output = command.env_remove("NO_COLOR").envs(variables.iter().copied()).output();
        Ran::from(output.unwrap()).exits(1).stdout.contains('\x1b')
    };
    assert!(!is_coloured(&[]));
    assert!(is_coloured(&[("CLICOLOR_FORCE", "1")]));
    assert!(!is_coloured(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
}
