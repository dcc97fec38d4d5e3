//! Unbounded integers and arrays in the machine.

use quod_interpreter::Outcome;

use crate::support::{run, while_program};

fn final_state(text: &str, inputs: &[&str]) -> Vec<String> {
    let execution = run(&while_program(text), inputs);
    assert!(matches!(execution.outcome, Outcome::Exited(_)), "{:?}", execution.outcome);
    let mut state: Vec<_> =
        execution.variables.iter().map(|(name, value)| format!("{name}={value}")).collect();
    state.sort();
    state
}

#[test]
fn the_factorial_of_fifty_is_exact() {
    let text = "ensures y = old(x)!; y := 1; while x > 0 do { y := y * x; x := x - 1 }";
    let y = "y=30414093201713378043612608166064768844377641568960512000000000000";
    assert_eq!(final_state(text, &["x=50"]), ["x=0", y]);
}

#[test]
fn an_integer_past_the_limit_ends_the_run() {
    let outcome = run(&while_program("x := 2; while x > 0 do x := x * x"), &[]).outcome;
    assert!(
        matches!(&outcome, Outcome::Stuck { reason, .. } if reason.contains("bits")),
        "{outcome:?}"
    );
}

#[test]
fn arrays_are_values() {
    let text = "ensures a[1] = old(a[-1]) + 1 && old(a[1]) = 4;
        a[1] := a[-1]; a[1] := a[1] + 1; a[1000000000000000000000000000000000000000000] := 2";
    let state = final_state(text, &["a[-1]=7", "a[1]=4"]);
    assert_eq!(state, ["a[-1]=7", "a[1000000000000000000000000000000000000000000]=2", "a[1]=8"]);
}

#[test]
fn an_input_must_suit_its_name() {
    let program = while_program("x := a[0]");
    for input in ["z=1", "a=1", "x[0]=1", "a[i]=1", "x=one"] {
        assert!(matches!(run(&program, &[input]).outcome, Outcome::BadInput(_)), "{input}");
    }
}
