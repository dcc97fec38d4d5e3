//! What a counterexample says of a false formula, and of its inputs.

use quod_interpreter::Outcome;
use quod_ir::Program;

use crate::support::{Script, c, run, while_program};

#[track_caller]
fn assert_says(program: &Program, expected: &str) {
    let detail = Script::default().replay(program, "main").remove(0).detail.unwrap();
    assert!(detail.contains(expected), "{detail}");
}

#[test]
fn sides_are_in_the_order_of_the_source() {
    for (claim, sides) in [
        ("x > y", "2 and 3"),
        ("x >= y", "2 and 3"),
        ("y < x", "3 and 2"),
        ("y <= x", "3 and 2"),
        ("9 > x + 0 >= y", "2 and 3"),
    ] {
        let in_c = format!("int main(void) {{ int x = 2, y = 3; /*@ assert {claim}; */ }}");
        assert_says(&c(&in_c), sides);
        assert_says(&while_program(&format!("ensures {claim}; x := 2; y := 3")), sides);
    }
}

#[test]
fn a_variant_shows_both_measures() {
    let text = "x := 1; y := 0; while x > 0 variant y, x do { x := x - 1; y := 1 }";
    assert_says(&while_program(text), "was (0, 1), and is (1, 0)");
    assert_says(&while_program(&text.replace("y, x", "y")), "was 0, and is 1");
}

#[test]
fn a_scalar_in_memory_changes_and_is_shown_as_a_whole() {
    let text = "int g, h, *p = &h; /*@ assigns g; */ void f(void) { h = 2; }";
    let compiled = quod_c::compile_source("test.c", text, &Default::default()).unwrap();
    let mut script = Script { words: vec![1], ..Default::default() };
    let mut found = script.replay(&compiled.program, "f").remove(0);
    quod_c::name_memory(&compiled, &mut found);
    assert_eq!(found.detail.as_deref(), Some("`h` has changed"));
    let shown: Vec<_> = found.memory.shown.iter().map(|it| (&*it.name, &*it.value)).collect();
    assert_eq!(shown, [("h", "1")]);
}

#[test]
fn a_havoc_is_told_from_the_initial_value() {
    let program = while_program("x := y; havoc y; assert x != 1 || y != 2");
    let mut names: Vec<_> = program.inputs.values().map(|it| &*it.name).collect();
    names.sort();
    assert_eq!(names, ["havoc y", "y"]);
    for inputs in [["havoc y=2", "y=1"], ["y=1", "y=2"]] {
        assert!(matches!(run(&program, &inputs).outcome, Outcome::Failed(_)), "{inputs:?}");
    }
}
