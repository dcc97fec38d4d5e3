//! Long chains are no nesting; deep nesting and too much memory end a run cleanly; nothing outlives it.

use std::path::Path;
use std::time::Duration;
use std::{fs, thread};

use crate::sandbox::{ENDLESS, Sandbox, first, repository};

fn repeated(count: usize, part: impl Fn(usize) -> String) -> String {
    (0..count).map(part).collect()
}

#[test]
fn ten_thousand_in_a_row_are_accepted() {
    let (branches, cases) = (
        repeated(10_000, |n| format!("if (x == {n}) y = 1; else ")),
        repeated(10_000, |n| format!("case {n}: ")),
    );
    for body in [
        format!("{branches} y = 1;"),
        format!("switch (x) {{ {cases} y = 1; }}"),
        format!("y = 1u{};", " | x".repeat(10_000)),
    ] {
        let text = format!("int x = 9999, y; int main(void) {{ {body} return 1 / y; }}");
        Sandbox::with(text).quod("check a.c --engine run").exits(0);
    }
    let branches = repeated(10_000, |n| format!("if x = {n} then y := 1 else "));
    for body in [format!("{branches} y := 1"), format!("y := 1{}", " + x - x".repeat(5_000))] {
        Sandbox::with("")
            .and("a.while", format!("x := 9999; {body}; y := 1 / y"))
            .quod("run a.while")
            .exits(0);
    }
}

#[test]
fn absurd_nesting_is_refused_in_every_language() {
    let deep =
        |open: &str, close: &str| format!("{}1{}", open.repeat(100_000), close.repeat(100_000));
    for (name, text) in [
        ("a.c", format!("int x = {};", deep("(", ")"))),
        ("a.c", format!("int x = {};", deep("- ", ""))),
        ("a.c", format!("void f(void) {{ {} }}", deep("{", ";}"))),
        ("a.c", format!("int {}x;", "*".repeat(100_000))),
        ("a.c", format!("/*@ ensures {}; */ void f(void) {{}}", deep("(", ")"))),
        ("a.while", format!("x = {};", deep("(", ")"))),
        ("a.key", format!("\\problem {{ {} }}", deep("(", ")"))),
    ] {
        let ran = Sandbox::with("").and(name, &text).quod(&format!("check {name}"));
        assert!(
            ran.code == Some(2) && ran.stderr.contains(":1:"),
            "{}: {:?}",
            &text[..20],
            ran.code
        );
    }
}

#[test]
fn checks_are_left_open_at_the_limit_on_memory() {
    let text = "#include <stdlib.h>\n#include <string.h>
        int main(void) { for (unsigned long n = 1;; n++) { char *p = malloc(999); if (p) memset(p, 1 / n, 999); } }";
    let report = Sandbox::with(text)
        .quod("check a.c --checks division --memory 60 --timeout 0 --format json")
        .exits(3)
        .json();
    assert_eq!(
        (&report["ending"], &first(&report, "open")["reason"]),
        (&"memory".into(), &"memory ran out".into())
    );
}

#[test]
fn no_solver_outlives_a_sigkill() {
    let sandbox = Sandbox::with(
        "void assert(int); void f(float x, float y) { assert(!(x < y && y - 1 < x - 1)); }",
    )
    .and_script("z3", "echo $$ >starting; mv starting solver; exec sleep 600");
    let mut quod = sandbox
        .command("check a.c --engine bmc --timeout 0")
        .env("QUOD_Z3", sandbox.path().join("z3"))
        .spawn()
        .unwrap();
    let eventually = |condition: &dyn Fn() -> bool| {
        (0..6_000).any(|_| condition() || (thread::sleep(Duration::from_millis(10)), false).1)
    };
    let has_started = eventually(&|| sandbox.path().join("solver").exists());
    quod.kill().and_then(|()| quod.wait()).unwrap();
    assert!(has_started);
    let status = Path::new("/proc").join(sandbox.read("solver").trim()).join("status");
    assert!(eventually(&|| fs::read_to_string(&status)
        .ok()
        .is_none_or(|it| it.contains("zombie"))));
}

#[test]
fn a_budget_of_work_gives_one_report_however_busy_the_machine_is() {
    let example = |name: &str| fs::read(repository().join("examples").join(name)).unwrap();
    for (text, units, code) in [
        (ENDLESS.as_bytes().to_vec(), 300, 1),
        (example("binary_search.c"), 9_000, 1),
        (example("maximum.c"), 60_000, 0),
    ] {
        let sandbox = Sandbox::with(&text);
        let report = || {
            let mut report =
                sandbox.quod(&format!("check a.c --work {units} --format json")).exits(code).json();
            report["seconds"].take();
            report
        };
        let alone = report();
        let crowded = thread::scope(|scope| {
            [(); 3].map(|()| scope.spawn(report)).map(|it| it.join().unwrap())
        });
        assert!(crowded.iter().all(|it| *it == alone), "{alone:#}\n{crowded:#?}");
    }
}
