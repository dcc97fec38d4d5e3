//! `--compromise`: each result lists the assumptions that it needs, and no others.

use crate::sandbox::{CELL, Sandbox, standing};

fn checked(source: &str, compromises: &str, code: i32) -> serde_json::Value {
    let arguments = format!("check a.c --compromise {compromises} --format json");
    Sandbox::with(source).quod(&arguments).exits(code).json()
}

#[test]
fn the_cell_gets_the_three_assumptions_of_the_talk() {
    let report = checked(CELL, "unbounded-ints,no-aliasing", 3);
    assert_eq!(report["assumptions"].as_array().unwrap().len(), 3);
    assert_eq!(standing(&report, "opposite.ensures.1"), "c and d point into different objects");
    assert_eq!(standing(&report, "opposite.overflow.1"), "-1 * c->v fits in int");
    assert_eq!(standing(&report, "opposite.overflow.2"), "c->v * d->v fits in int");
}

#[test]
fn a_failure_that_keeps_every_assumption_is_refuted() {
    let report = checked(&CELL.replace("-1 * c->v", "1 * c->v"), "unbounded-ints,no-aliasing", 1);
    assert_eq!(standing(&report, "opposite.ensures.1"), "refuted");
    let report = checked(CELL, "no-aliasing", 1);
    assert_eq!(standing(&report, "opposite.overflow.2"), "refuted");
}

#[test]
fn only_the_pair_that_matters_is_assumed_apart() {
    let source = "/*@ requires \\valid(a) && \\valid(b) && \\valid(c); ensures *b == 2; */
        void set(int *a, int *b, int *c) { *a = 1; *b = 2; *c = 3; }";
    let report = checked(source, "no-aliasing", 3);
    assert_eq!(standing(&report, "set.ensures.1"), "b and c point into different objects");
}

#[test]
fn a_pointer_is_assumed_apart_from_a_global() {
    let source =
        "int g; /*@ requires \\valid(p); ensures g == 1; */ void f(int *p) { g = 1; *p = 2; }";
    assert_eq!(
        standing(&checked(source, "no-aliasing", 3), "f.ensures.1"),
        "p does not point into g"
    );
}

#[test]
fn an_assumption_that_is_true_drops_out() {
    let source = "int f(int x) { int s = 0; for (int i = 0; i < 2; i++) s += x % 9; assert(s < 20); return s; }";
    let report = checked(source, "unbounded-ints,unroll=2,frames,no-aliasing", 0);
    assert_eq!(report["assumptions"].as_array().unwrap().len(), 0);
}

#[test]
fn unsigned_wrap_and_silent_narrowing_are_assumed_away() {
    let source = "void f(unsigned n, unsigned m) { unsigned other = m * 3; assert(n + 1 > n); }
        void g(int x) { signed char c = x; assert(c == x); }
        void h(int x) { signed char c = (signed char)x; assert(c == x); }";
    let report = checked(source, "unbounded-ints", 1);
    assert_eq!(standing(&report, "f.assert.1"), "n + 1 fits in unsigned int");
    assert_eq!(standing(&report, "g.assert.1"), "x fits in signed char");
    assert_eq!(standing(&report, "h.assert.1"), "refuted");
}

#[test]
fn unrolling_covers_just_so_many_rounds() {
    for repetition in [
        "for (int i = 0; i < n; i++) assert(i < 3);",
        "int i = 0; do assert(i < 3); while (++i < n);",
        "for (int i = 0;; i++) { if (i > 0 && i >= n) break; if (i % 2) continue; assert(i < 3); }",
    ] {
        let source = format!("void f(int n) {{ {repetition} }}");
        let report = checked(&source, "unroll=3", 3);
        assert_eq!(standing(&report, "f.assert.1"), "the loop ends within 3 rounds");
        checked(&source, "unroll=5", 1);
    }
}

#[test]
fn jumps_and_recursion_are_unrolled_too() {
    let jumps = "void f(int n) { int i = 0; again: assert(i < 3); if (++i < n) goto again; }";
    let recursion = "static void g(int n, int i) { assert(i < 3); if (i < n) g(n, i + 1); }
        void f(int n) { g(n, 0); }";
    for source in [jumps, recursion] {
        checked(source, "unroll=2", 3);
        checked(source, "unroll=3", 1);
    }
}

#[test]
fn a_contract_is_proved_of_an_unrolled_loop_with_no_invariant() {
    let source = "/*@ requires n >= 0 && \\valid(a + (0 .. n - 1));
            ensures \\forall integer k; 0 <= k < n ==> a[k] == 0; */
        void clear(int *a, int n) { for (int i = 0; i < n; i++) a[i] = i == 4; }";
    assert_eq!(
        standing(&checked(source, "unroll=4", 3), "clear.ensures.1"),
        "the loop ends within 4 rounds"
    );
    checked(source, "unroll=5", 1);
}

#[test]
fn a_frame_is_assumed_and_its_callers_say_so() {
    let source = "int g, h;
        /*@ assigns g; */ void f(int x) { g = 1; if (x == 7) h = 0; }
        /*@ requires h == 3; ensures h == 3; */ void caller(int x) { f(x); }";
    let report = checked(source, "frames", 3);
    for id in ["f.assigns.1", "caller.ensures.1"] {
        assert_eq!(standing(&report, id), "nothing else changes: assigns g");
    }
    checked(&source.replace("h = 0", "g = 0"), "frames", 0);
}

#[test]
fn a_while_loop_is_unrolled() {
    let sandbox =
        Sandbox::with("").and("a.while", "i := 0; while i < n do i := i + 1; assert i < 3");
    let report = sandbox.quod("check a.while --compromise unroll=2 --format json").exits(3).json();
    assert_eq!(report["assumptions"][0]["kind"], "unroll");
    sandbox.quod("check a.while --compromise unroll=3").exits(1);
}

#[test]
fn an_unknown_compromise_is_refused() {
    let sandbox = Sandbox::with(CELL);
    for name in ["aliasing", "unroll", "unroll=-1", "unroll=99999999"] {
        sandbox.quod(&format!("check a.c --compromise {name}")).refuses("the compromises are");
    }
    sandbox.quod("check a.c --compromise unroll=1,unroll=2").refuses("two bounds");
}

#[test]
fn an_assumption_behind_a_trusted_contract_is_not_taken_for_true() {
    let source = "/*@ assigns \\nothing; */ unsigned f(unsigned n) { unsigned r = 0; while (r < n) r++; return r; }
        void g(unsigned n) { unsigned r = f(n); /*@ assert r < 300; */ }";
    Sandbox::with(source)
        .quod("check a.c --function g --compromise unroll=2 --engine wp,abstract")
        .exits(3);
    let source = "/*@ assigns \\nothing; */ void f(int x) { /*@ assumed x > 0 as a; */ }
        void g(int x) { f(x); /*@ assert verified {a} x > 0; */ }";
    Sandbox::with(source).quod("check a.c --function g --engine wp").exits(3);
}

#[test]
fn a_bound_that_only_an_overflow_keeps_proves_no_termination() {
    let sandbox = Sandbox::with("int main(void) { int i = 2147483646; while (1) i++; }");
    sandbox
        .quod("check a.c --checks +termination,-overflow --compromise unroll=3 --timeout 4")
        .exits(3);
}

#[test]
fn a_loop_that_is_jumped_into_says_how_it_is_counted() {
    let source = "int main(void) { int total = 0;
        for (int k = 0; k < 2; k++) { int i = 0; goto in; while (i < 2) { i++; total++; in:; } }
        assert(total != 4); }";
    for source in [source, &source.replace("goto in", "void *to = &&in; goto *to")] {
        assert!(
            standing(&checked(source, "unroll=3", 3), "main.assert.1")
                .contains("after every jump into it")
        );
    }
}
