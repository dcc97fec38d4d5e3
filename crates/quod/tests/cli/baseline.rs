//! `--baseline`.

use serde_json::json;

use crate::sandbox::{OVERFLOWS, SAFE, Sandbox, check};

/// As the first release of the format wrote it. It must always open.
const FORMAT_1: &str = r#"{ "quod_baseline": 1, "findings": [
    { "file": "a.c", "function": "next", "kind": "overflow", "text": "x+1", "refuted": true } ] }"#;

#[test]
fn only_new_findings_fail_wherever_the_old_ones_move() {
    let sandbox = Sandbox::with(OVERFLOWS);
    sandbox
        .quod("check . --baseline known.json --update-baseline")
        .exits(0)
        .prints("0 new findings, and 1 known");
    let sandbox = sandbox
        .and("a.c", format!("{SAFE}\n\nint next(int x)\n{{\n\treturn x+1;\n}}\n"))
        .and("sub/.keep", "");
    let report = sandbox
        .shell("cd sub && \"$QUOD\" check ../a.c --baseline ../known.json --format json")
        .exits(0)
        .json();
    assert_eq!(
        (&report["verdict"], &check(&report, "next.overflow.1")["known"]),
        (&json!("refuted"), &json!(true))
    );

    let twice = sandbox.and(
        "a.c",
        "int any(void);\nint next(int x) {\n    if (any()) return x + 1;\n    return x + 1;\n}\n",
    );
    let shown =
        twice.quod("check a.c --baseline known.json").exits(1).prints("1 new finding, and 1 known");
    assert_eq!(shown.stdout.matches("error[overflow]").count(), 1);
}

#[test]
fn what_was_open_is_new_once_it_is_refuted() {
    let with = |baseline: &str| {
        Sandbox::with(OVERFLOWS).and("known.json", baseline).quod("check a.c --baseline known.json")
    };
    with(FORMAT_1).exits(0);
    with(&format!("\u{feff}{}", FORMAT_1.replace('\n', "\r\n"))).exits(0);
    with(&FORMAT_1.replace("true", "false")).exits(1);
}

#[test]
fn a_baseline_excuses_nothing_that_was_not_checked() {
    let sandbox = Sandbox::with(OVERFLOWS).and("known.json", FORMAT_1);
    sandbox.quod("check . --baseline known.json --timeout 0.000001").exits(3);
    let sandbox = sandbox.and("a.c", "int next(");
    sandbox
        .quod("check . --baseline known.json --update-baseline")
        .exits(2)
        .complains("not updated");
    assert_eq!(sandbox.read("known.json"), FORMAT_1);
}

#[test]
fn what_is_no_baseline_is_refused_and_kept() {
    let sandbox = Sandbox::with(SAFE).and("newer.json", FORMAT_1.replace(": 1,", ": 2,"));
    sandbox
        .quod("check a.c --baseline a.c --update-baseline")
        .refuses("cannot use the baseline a.c");
    assert_eq!(sandbox.read("a.c"), SAFE);
    sandbox.quod("check a.c --baseline newer.json --update-baseline").refuses("it has format 2");
    sandbox.quod("check a.c --baseline missing.json").refuses("`--update-baseline` makes one");
}

#[test]
fn a_part_of_a_project_cannot_update_its_baseline() {
    Sandbox::with(OVERFLOWS)
        .quod("check . --baseline b.json --update-baseline --function next")
        .refuses("a part of the project");
}
