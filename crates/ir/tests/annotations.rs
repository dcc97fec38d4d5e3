//! Annotations in the text form, the validator and the clean-up passes.

use quod_ir::{Program, parse, passes, validate};

const ANNOTATED: &str = include_str!("annotated.ir");

fn valid(text: &str) -> Program {
    let program = parse(text).unwrap();
    validate(&program).unwrap();
    program
}

/// The blocks of a procedure, after the clean-up.
fn cleaned(body: &str) -> String {
    let heading = "quod-ir 2\nlogic p(x int) -> bool = (lt 0 x)\nprocedure main()\nlocal t int";
    let mut program = valid(&format!("{heading}\n{body}"));
    passes::clean_up(&mut program);
    validate(&program).unwrap();
    program
        .to_string()
        .split_once("b0:")
        .unwrap()
        .1
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn every_annotation_reads_back_as_it_was_written() {
    assert_eq!(valid(ANNOTATED).to_string(), ANNOTATED);
}

#[test]
fn the_example_in_the_manual_is_valid() {
    let manual = include_str!("../../../docs/ir.md");
    assert_eq!(valid(manual.split("```").nth(3).unwrap()).checks.len(), 1);
}

#[test]
fn the_words_of_version_2_are_still_names() {
    valid(
        "quod-ir 1\nprocedure judge()\nlocal evaluate b8\nlocal judge b8\njudge = evaluate\nstop",
    );
}

#[test]
fn the_validator_refuses_ill_formed_annotations() {
    for (from, to, cause) in [
        ("(apply even 0)", "(apply even true)", "a formula is Bool, not Integer"),
        ("(apply even 0)", "(apply even 0 1)", "even takes 1 arguments, not 2"),
        ("(apply even 0)", "true", "case zero does not end in the predicate"),
        ("sum in (L0)", "sum", "sum takes 1 labels, not 0"),
        ("(load L0 i32", "(load L1 i32", "there is no label L1 among 1"),
        ("(load L0 i32", "(load L0 int", "a load of 64 bits has the type Integer"),
        ("(element a a#2)", "(element a#2 a)", "Element does not take Integer"),
        ("abstract.0", "abstract.1", "there is no type Abstract(1)"),
        ("#1(a, i)", "#1(i, i)", "a is Array, and is given int"),
        ("x = evaluate", "p = evaluate", "the target is p64, not Integer"),
        ("assume even(i)", "assume opaque()", "it judges Integer, not a predicate"),
        ("in (now, now)", "in (s0, now)", "the frame reads a snapshot"),
        ("judge variant", "judge invariant", "an invariant follows another statement"),
        ("call f.body(p)", "call f(p)", "the wrapper f calls f.body 0 times"),
        ("x int\nb0", "x int align 4\nb0", "x has an alignment, and is no pointer"),
    ] {
        let program = parse(&ANNOTATED.replace(from, to)).unwrap();
        assert_eq!(validate(&program).unwrap_err().cause, cause);
    }
}

#[test]
fn a_variable_out_of_scope_is_refused() {
    let error = parse(&ANNOTATED.replace("(apply opaque)", "n")).unwrap_err();
    assert_eq!(error.cause, "expected a constant or a bound variable, found `n`");
    let mut program = valid(ANNOTATED);
    program.specification.logic.functions.values_mut().for_each(|it| _ = it.parameters.pop());
    assert!(validate(&program).is_err());
}

#[test]
fn damaged_text_is_refused_or_reads_back() {
    let tokens: Vec<&str> = ANNOTATED.split_inclusive([' ', '\n', '(']).collect();
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..1500 {
        let mut damaged = tokens.clone();
        damaged[rng.usize(..tokens.len())] =
            if rng.bool() { "" } else { tokens[rng.usize(..tokens.len())] };
        if let Ok(program) = parse(&damaged.concat())
            && validate(&program).is_ok()
        {
            assert_eq!(valid(&program.to_string()).to_string(), program.to_string());
        }
    }
}

#[test]
fn a_constant_passes_a_claim_but_not_a_cut() {
    let body = |role| format!("t = 1\njudge {role} main.assert.1 p(t)\njudge assume p(t)\nstop");
    assert!(cleaned(&body("claim")).contains("judge assume p(1:int)"));
    assert!(cleaned(&body("cut")).contains("judge assume p(t)"));
}

#[test]
fn an_invariant_stays_first_when_its_loop_never_goes_round() {
    let body = "t = havoc\ngoto head\nhead:\njudge invariant main.invariant.1 p(t)\n\
                branch false head done\ndone:\nstop";
    assert_eq!(cleaned(body), "t = havoc t goto b1 b1: judge invariant main.invariant.1 p(t) stop");
}
