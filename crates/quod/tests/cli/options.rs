//! Each option does what the manual says.

use crate::sandbox::{OVERFLOWS, SAFE, Sandbox};

#[test]
fn compiler_options_may_be_attached_or_separate_and_keep_their_order() {
    let text = "#ifdef HEADER\n#include <two.h>\n#endif\n#ifndef D\n#define D 0\n#endif\n\
                unsigned f(unsigned x) { return x / D; }\n";
    let sandbox = Sandbox::with(text).and("inc/two.h", "#define D 2\n");
    for (options, code) in [
        ("", 1),
        ("-DD", 0),
        ("-D D=2", 0),
        ("-DD=2 -UD", 1),
        ("-U D -DD=2", 0),
        ("-DHEADER -Iinc", 0),
        ("-DHEADER -I inc", 0),
        ("-DHEADER -isystem inc", 0),
        ("-DHEADER -isysteminc", 0),
        ("-include inc/two.h", 0),
        ("-includeinc/two.h", 0),
        ("-std=c99 '-DD=(__STDC_VERSION__ - 199901)'", 1),
        ("-std c11 --cc=cc '-DD=(__STDC_VERSION__ - 199901)'", 0),
    ] {
        sandbox.quod(&format!("check {options} a.c")).exits(code);
    }
}

#[test]
fn files_after_two_dashes_are_files() {
    Sandbox::with("").and("-std.c", SAFE).quod("check -- -std.c").exits(0);
}

#[test]
fn the_target_sets_the_widths_and_is_named() {
    let sandbox = Sandbox::with("long next(int x) { return x + 1L; }\n");
    sandbox.quod("check a.c").exits(0).prints("x86_64-linux-gnu");
    sandbox.quod("check a.c --target x86_64-unknown-linux-gnu").exits(0);
    for options in ["--data-model ILP32", "--target i686-pc-linux-gnu"] {
        sandbox.quod(&format!("check a.c {options}")).exits(1).prints("i386-linux-gnu");
    }
}

#[test]
fn checks_are_listed_or_adjusted() {
    let sandbox = Sandbox::with(OVERFLOWS);
    for (kinds, code) in [
        ("overflow", 1),
        ("division,shift", 0),
        ("-overflow", 0),
        ("-leak,-uninit", 1),
        ("division,+overflow", 1),
        ("-overflow,+overflow", 1),
    ] {
        sandbox.quod(&format!("check a.c --checks {kinds}")).exits(code);
    }
}

#[test]
fn a_function_has_any_globals_and_a_harness_the_initial_ones() {
    let text =
        "unsigned d = 1;\nunsigned f(void) { return 6 / d; }\nint main(void) { return 0; }\n";
    let sandbox = Sandbox::with(text);
    sandbox.quod("check a.c").exits(0).prints("not reached: f");
    sandbox.quod("check a.c --function f").exits(1);
    sandbox.quod("check a.c --harness f").exits(0);
}

#[test]
fn a_bound_makes_a_proof_conditional_in_either_order_of_search() {
    let text = "int more(void);\nint main(void) {\n    int n = 0;\n    while (more()) n++;\n}\n";
    for search in ["global", "dfs"] {
        let arguments = format!("check a.c --engine bmc --unwind 3 --search {search} --timeout 0");
        Sandbox::with(text).quod(&arguments).exits(3).prints("conditional").prints("3 rounds");
    }
}

#[test]
fn a_property_is_answered_on_the_last_line() {
    for (property, body, answer) in [
        ("unreach-call", "if (x > 0 && x + 1 < 0) reach_error();", "TRUE"),
        ("unreach-call", "if (x == 5) reach_error();", "FALSE(unreach-call)"),
        ("no-overflow", "return x / 2 + 1;", "TRUE"),
        ("no-overflow", "return x + 1;", "FALSE(no-overflow)"),
        ("valid-memsafety", "kept = malloc(1); *kept = 0;", "TRUE"),
        ("valid-memsafety", "kept = malloc(1); kept[1] = 0;", "FALSE(valid-deref)"),
        ("valid-memsafety", "free(&x);", "FALSE(valid-free)"),
        ("valid-memsafety", "kept = malloc(1); kept = 0;", "FALSE(valid-memtrack)"),
        ("valid-memcleanup", "kept = malloc(1);", "FALSE(valid-memcleanup)"),
    ] {
        let text = format!(
            "#include <stdlib.h>\nint __VERIFIER_nondet_int(void);\nchar *kept;\n\
             void reach_error(void) {{ abort(); }}\n\
             int main(void) {{ int x = __VERIFIER_nondet_int(); {body} return 0; }}\n"
        );
        let sandbox = Sandbox::with(text).and_property(property);
        let ran = sandbox.quod("check a.c --property p.prp").exits((answer != "TRUE").into());
        assert_eq!(ran.last_line(), answer);
        let report = sandbox.quod("check a.c --property p.prp --format json").json();
        assert_eq!(report["answer"], answer);
    }
}

#[test]
fn the_dump_is_the_ir_in_its_text_form() {
    let ran = Sandbox::with(OVERFLOWS).quod("check a.c --dump ir").exits(0);
    let program = quod_ir::parse(&ran.stdout).unwrap();
    assert_eq!(program.checks.values().next().unwrap().name, "next.overflow.1");
}
