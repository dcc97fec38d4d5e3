//! `quod run` ends as the program does.

use crate::sandbox::Sandbox;

const PROGRAM: &str = "\
#include <stdio.h>
#include <stdlib.h>
int input(void);
int main(void) {
    int a = input(), b = input();
    if (a == 99) abort();
    if (a == 98) __asm__(\"int3\");
    while (a == 97) {}
    printf(\"%d / %d\\n\", a, b);
    return a / b;
}
";

#[test]
fn it_prints_and_exits_as_the_program_does() {
    let sandbox = Sandbox::with(PROGRAM);
    let ran = sandbox.quod("run a.c --input -42,-6").exits(7);
    assert_eq!((ran.stdout.as_str(), ran.stderr.as_str()), ("-42 / -6\n", ""));
    sandbox.quod("run a.c --input 99").exits(134);
}

#[test]
fn it_names_the_library_functions_that_it_does_not_compute() {
    let sandbox = Sandbox::with("#include <stdlib.h>\nint main(void) { return system(\"\"); }\n");
    sandbox.quod("run a.c --input 5").exits(5).complains("or are zero: system");
}

#[test]
fn a_failed_check_is_shown_after_the_output_so_far() {
    let ran = Sandbox::with(PROGRAM).quod("run a.c --input 5").exits(134).prints("5 / 0\n");
    ran.complains("error[division]").complains("a.c:10:12");
}

#[test]
fn a_run_that_cannot_go_on_says_why() {
    let sandbox = Sandbox::with(PROGRAM);
    sandbox.quod("run a.c --input 98").exits(3).complains("inline assembly").complains("a.c:7:");
    sandbox.quod("run a.c --input 97 --timeout 0.3").exits(3).complains("time ran out");
    sandbox.quod("run a.c --input seven").refuses("seven");
}

#[test]
fn a_while_program_prints_its_variables_and_what_was_not_evaluated() {
    let program =
        "function f(x);\nprocedure p(n) { z := 2 * n }\ny := a[x] + 1;\nassert f(y) > 0\n";
    let sandbox = Sandbox::with("").and("a.while", program);
    let ran = sandbox.quod("run a.while --input x=2,a[2]=4").exits(0).prints("y = 5\n");
    ran.complains("could not be evaluated, and were taken to hold: a.while:4");
    sandbox.quod("run a.while --function p --input 4").exits(0).prints("z = 8\n");
    sandbox.quod("run a.while --function q").refuses("no procedure `q`");
    sandbox.quod("run a.c --function p").refuses("only for While");
}

#[test]
fn it_checks_the_annotations_of_every_function_that_it_runs() {
    let program = "\
/*@ requires n > 0; ensures \\forall integer k; 0 <= k < n ==> \\result >= a[k]; */
int largest(int *a, int n) {
    int best = a[0];
    /*@ loop invariant 1 <= i <= n; loop variant n - i; */
    for (int i = 1; i < n; i++) if (a[i] > best) best = a[i];
    return best;
}
int a[] = {1, 2, 7};
int main(void) { return largest(a, 3); }
";
    Sandbox::with(program).quod("run a.c").exits(7);
    for (right, wrong, kind) in [
        ("i < n; i++", "i < n - 1; i++", "ensures"),
        ("i <= n", "i < n", "invariant"),
        ("n - i", "i", "variant"),
        ("a, 3", "a, 0", "requires"),
    ] {
        let ran = Sandbox::with(program.replace(right, wrong)).quod("run a.c");
        ran.exits(134).complains(&format!("error[{kind}]"));
    }
}

#[test]
fn inputs_outside_the_precondition_are_no_failure_of_the_program() {
    let sandbox = Sandbox::with("").and("a.while", "requires y > 0;\nx := 6 / y\n");
    sandbox.quod("run a.while").exits(3).complains("do not meet the precondition");
    sandbox.quod("run a.while --input y=2").exits(0).prints("x = 3");
}
