//! What is wrong with a model is said at its line and column.

use std::path::Path;

#[track_caller]
fn refuses(cases: &[(&str, &str)]) {
    for &(text, expected) in cases {
        let text = text.to_owned();
        let work =
            move || quod_model::compile(Path::new("m.while"), &text, &Default::default()).map(drop);
        let found =
            std::thread::Builder::new().stack_size(256 << 20).spawn(work).unwrap().join().unwrap();
        let found = found.map_or_else(|it| it.to_string(), |()| "no error".into());
        assert!(found.starts_with(expected), "expected `{expected}`, found `{found}`");
    }
}

#[test]
fn ill_formed_temporal_formulas() {
    refuses(&[
        ("x := 0; ltl p : always;", "1:23: expected a term or a formula, found `;`"),
        ("x := 0; ltl p : x = 0 until;", "1:28: expected a term or a formula"),
        ("x := 0; ltl p : until x = 0;", "1:17: expected a formula, found `until`"),
        ("x := 0; ltl p : [] x = 0;", "1:17: expected a formula, found `[`"),
        ("x := 0; ltl p : allways x = 0;", "1:25: expected an operator or `;`, found `x`"),
        ("x := 0; ltl p : allways (x = 0);", "1:17: no function `allways` is defined"),
        ("x := 0; ltl p : always (x = 0;", "1:30: expected `)`"),
        ("x := 0; ltl p : always x + 1;", "1:24: expected a formula, found an integer"),
        ("x := 0; ltl p : 1 = (eventually x = 0);", "1:22: a temporal formula cannot be part"),
        ("x := 0; ltl p : always y = 0;", "1:24: `y` is not declared"),
        ("process P { a: skip } ltl p : always P@b;", "1:40: the process has no label `b`"),
        ("process P[i : 0..1] { a: skip } ltl p : P[2]@a;", "1:41: there is no process `P[2]`"),
        ("x := 0; ltl p : forall i : x != i;", "1:24: in a model, `i` needs bounds"),
        ("process P { assert always (x = 0) }", "1:20: no function `always` is defined"),
    ]);
}

#[test]
fn declarations() {
    refuses(&[
        ("var x : 3..1; process P {}", "1:9: the range `3..1` is empty"),
        ("var x : 0..1 := 2; process P {}", "1:17: 2 is outside `0..1`"),
        ("var x, x : int; process P {}", "1:8: `x` is declared twice"),
        ("var x : boole; process P {}", "1:9: `boole` is not a type"),
        ("var x : int; var a[x] : int; process P {}", "1:20: this is not a constant"),
        ("var x : int; process P { y := 1 }", "1:26: `y` is not declared"),
        ("var x : bool; process P { x := 1 }", "1:32: expected a formula, found an integer"),
        ("process P[i : 0..1] { i := 1 }", "1:23: `i` is a constant or an input"),
        ("process P { done: skip }", "1:13: `done` is the label of a process's end"),
        ("ensures true; action a() {}", "1:9: `ensures` is judged when the processes end"),
        ("process P { skip; var x : int }", "1:19: expected a statement"),
        ("axiom 1 = 1; process P {}", "1:1: `axiom` has no meaning in a model"),
        ("procedure p() { p() } process P { p() }", "1:17: `p` is recursive"),
        ("channel c(int); process P { send c(1, 2) }", "1:34: `c` has 1 field, not 2"),
    ]);
}

#[test]
fn steps_that_cannot_be_indivisible() {
    refuses(&[
        ("await x = 1; process P {}", "1:1: the set-up cannot wait"),
        (
            "process P { atomic { while x > 0 do await y = 1 } }",
            "1:37: a loop that runs as one step cannot wait",
        ),
        (
            "process P { atomic { a[i] := 1; await a[0] = 1 } }",
            "1:33: this waits for something that its own",
        ),
        (
            "channel c(); process P { atomic { x := 1; send c() } }",
            "1:48: a rendezvous is a step of two",
        ),
        ("action a() {} process P { atomic { a() } }", "1:36: an action is a step of its own"),
        ("process P { atomic { here: skip } }", "1:22: a label is only for"),
    ]);
}

#[test]
fn what_is_too_large_is_refused() {
    refuses(&[
        ("process P[i : 0..1000000000000] {}", "1:9: the model has more than 64 processes"),
        ("var a[60000], b[60000] : bool; process P {}", "1:15: the model has more than 65536"),
        ("function f(n) = f(n + 1); process P { x := f(0) }", "1:"),
        (
            "function f(n) = if n = 0 then x else f(n - 1) + f(n - 1); process P { x := f(60) }",
            "1:",
        ),
        ("process P { assert forall i : 0 <= i < 1000000000000 -> true }", "1:"),
        (
            "process P { x := 99999999999999999999 }",
            "1:18: in a model, a number has at most 63 bits",
        ),
    ]);
}
