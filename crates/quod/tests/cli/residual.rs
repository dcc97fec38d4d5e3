//! `quod residual`: gcc takes it, and it fails where the original does.

use crate::sandbox::{CELL, Sandbox};

fn residual(source: &str, options: &str) -> Sandbox {
    let sandbox = Sandbox::with(source);
    let text = sandbox.quod(&format!("residual a.c {options}")).exits(0).stdout;
    sandbox.and("r.c", text)
}

#[test]
fn the_cell_has_its_assumptions_and_results_and_a_harness() {
    let sandbox = residual(CELL, "--compromise unbounded-ints,no-aliasing");
    let text = sandbox.read("r.c");
    assert_eq!(text.matches("_kept = 1;").count(), 3, "{text}");
    assert!(text.contains("_kept, quod_result < 0)") && !text.contains("/*@"), "{text}");
    sandbox
        .shell("cc -Wall -Werror -Wno-address -DQUOD_HARNESS=quod_harness_opposite r.c -o r")
        .exits(0);
    // Not null, a value, and then either the same cell or another with its value.
    sandbox.shell(r"printf '\0\1\0\0\0\1' | ./r").complains("opposite.ensures.1");
    sandbox.shell(r"printf '\0\1\0\0\0\0\0\1\0\0\0' | ./r").exits(0);
}

#[test]
fn headers_stay_includes_and_c_assertions_keep_failing() {
    let source = "#include <assert.h>\n#include <stdlib.h>\n#define LIMIT 3
int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++)
        assert(i < LIMIT);
    return 0;
}\n";
    let sandbox = residual(source, "--compromise unroll=2");
    let text = sandbox.read("r.c");
    assert!(text.contains("#include <stdlib.h>") && text.lines().count() < 80, "{text}");
    assert!(text.contains("QUOD_VERIFIED(quod_a1_kept, 0)"), "{text}");
    sandbox.shell("cc r.c -o r && ./r 1 2").exits(0);
    sandbox.shell("./r 1 2 3").complains("i < LIMIT");
}

#[test]
fn a_precondition_is_assumed_from_outside_and_checked_from_within() {
    let source =
        "/*@ requires x > 0; */ int f(int x) { return x; }\nint g(int x) { return f(x); }\n";
    let sandbox = residual(source, "").and("m.c", "int F(int); int main(void) { F(0); return 5; }");
    sandbox.shell("cc r.c m.c -DF=f -o r && ./r").exits(0);
    sandbox.shell("cc r.c m.c -DF=g -o r && ./r").complains("f.requires");
}

#[test]
fn what_plain_c_cannot_say_is_named() {
    let sandbox = residual(
        "int g; /*@ assigns g; ensures \\exists integer k; k > g; */ void f(void) { g = 1; }",
        "",
    );
    for check in ["f.assigns.1", "f.ensures.1"] {
        assert!(sandbox.read("r.c").contains(&format!("{check} is not checked below")));
    }
    sandbox.shell("cc -c r.c").exits(0);
}

#[test]
fn the_benchmarks_modules_compile() {
    for module in [
        include_str!("../../../../bench/collaboration/list.c"),
        include_str!("../../../../bench/collaboration/array.c"),
    ] {
        let sandbox = residual(module, "--engine abstract --compromise unbounded-ints");
        sandbox.shell("cc -c -Werror=implicit-function-declaration -DQUOD_HARNESS=abort -include stdlib.h r.c").exits(0);
        assert!(!sandbox.read("r.c").contains("is not checked below"), "{}", sandbox.read("r.c"));
    }
}

#[test]
fn while_stays_while() {
    let program = "ensures i >= 0;\ni := 0;\nwhile i < n do i := i + 1;\nassert (i < 3)\n";
    let sandbox = Sandbox::with("").and("a.while", program);
    let ran = sandbox.quod("residual a.while --compromise unroll=2").exits(0);
    let text = ran
        .prints("assumed a1_rounds < 2 as a1")
        .prints("assert verified {a1} (i < 3)")
        .prints("ensures verified {} i")
        .stdout;
    let sandbox = sandbox.and("r.while", text);
    sandbox.quod("run r.while --input n=2").exits(0);
    sandbox.quod("run r.while --input n=3").exits(134);
    let again = sandbox.quod("residual r.while --compromise unroll=1").exits(0).stdout;
    sandbox.and("s.while", again).quod("check s.while").exits(1);
}

#[test]
fn a_harness_takes_the_place_of_main() {
    let sandbox = residual(
        "#include <assert.h>\nvoid g(int x) { assert(x); }\nint main(void) {}",
        "--function g",
    );
    sandbox
        .shell("cc -DQUOD_HARNESS=quod_harness_g r.c -o r && ./r </dev/null")
        .complains("Assertion");
}

#[test]
fn functions_that_are_hard_to_wrap_hide_no_failure() {
    let source = "/*@ requires x > 0; */ inline int f(int x) { return x; }\nextern int f(int);
        int report(int n, ...) { return f(n); }";
    let sandbox =
        residual(source, "").and("m.c", "int report(int, ...); int main(void) { report(0); }");
    sandbox.shell("cc r.c m.c -o r && ./r").complains("f.requires");
    sandbox.shell("cc -m32 -c r.c").exits(1).complains("the results are for LP64");
}

#[test]
fn a_step_of_any_type_is_taken_once() {
    for ty in ["unsigned", "unsigned long", "long", "unsigned char"] {
        let source = format!(
            "#include <assert.h>\nint main(int argc, char **argv) {{
            {ty} u = argc - 1; u--; --u; u++; assert(u < 100 && u + 1 > 0); return u; }}"
        );
        let sandbox = residual(&source, "--compromise unbounded-ints");
        sandbox.shell("cc r.c -o r && ./r 1 2 3 4").exits(3);
        sandbox.shell("./r").complains("u < 100");
    }
}
