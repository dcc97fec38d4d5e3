//! What inference finds: no more than the proof needs, and for an open check what is missing.

use crate::sandbox::{Sandbox, repository};

fn program(name: &str) -> String {
    std::fs::read_to_string(repository().join("tests/programs/infer").join(name)).unwrap()
}

#[test]
fn what_is_inferred_proves_the_program_and_no_invariant_can_go() {
    let written = Sandbox::with(program("maximum.c")).quod("infer a.c").exits(0).stdout;
    assert!(written.contains("loop assigns") && written.contains("loop variant"), "{written}");
    Sandbox::with(&written).quod("check a.c --as-written").exits(0);
    let clauses: Vec<_> = written.match_indices("loop invariant").map(|it| it.0).collect();
    assert!(clauses.len() >= 3, "{written}");
    for start in clauses {
        let end = start + written[start..].find('\n').unwrap();
        let weaker = format!("{}loop invariant \\true;{}", &written[..start], &written[end..]);
        Sandbox::with(weaker).quod("check a.c --as-written --engine wp").exits(3);
    }
}

#[test]
fn a_program_with_only_assertions_gets_annotations_too() {
    let text = "#include <assert.h>\nint main(void) {\n    int i = 0, sum = 0;\n    \
                while (i < 1000) { i++; sum += 2; }\n    assert(sum == 2000);\n}\n";
    let written = Sandbox::with(text).quod("infer a.c").exits(0).stdout;
    Sandbox::with(&written).quod("check a.c --as-written").exits(0);
    Sandbox::with(text).quod("check a.c --as-written").exits(3);
}

#[test]
fn an_open_check_comes_with_what_holds_and_what_is_missing() {
    let text = "/*@ requires n >= 0;\n    ensures \\result == n; */\nint count(int n) {\n    \
                int count = 0;\n    for (int i = 0; i < n; i++) count += i % 70001 != 70000;\n    \
                return count;\n}\n";
    let ran = Sandbox::with(text).quod("check a.c --engine wp").exits(3);
    ran.prints("loop invariant i <= n").prints("missing: loop invariant count == i");
}
