//! The text form and the validator.

use quod_ir::{Action, BlockId, Exit, ProcedureId, Program, VariableId, parse, validate};

const EVERYTHING: &str = include_str!("everything.ir");

fn with_main(body: &str) -> String {
    format!(
        "quod-ir 1\nstatic s 4 zero\nentry main\nprocedure main()\nlocal x b32\nlocal p p64\n{body}"
    )
}

fn valid(text: &str) -> Program {
    let program = parse(text).unwrap();
    validate(&program).unwrap();
    program
}

#[test]
fn every_construct_reads_back_as_it_was_written() {
    assert_eq!(valid(EVERYTHING).to_string(), EVERYTHING);
    let as_saved_on_windows = format!("\u{feff}{}", EVERYTHING.replace('\n', "\r\n"));
    assert_eq!(valid(&as_saved_on_windows).to_string(), EVERYTHING);
}

#[test]
fn the_example_in_the_manual_is_valid() {
    let manual = include_str!("../../../docs/ir.md");
    assert_eq!(valid(manual.split("```").nth(1).unwrap()).checks.len(), 2);
}

#[test]
fn shorthands_stand_for_the_full_forms() {
    let body =
        "x = havoc\np = @s+2\nassert main.overflow.1 (sle 0xff (ite (ne p null) x -1))\nstop";
    let text = valid(&with_main(body)).to_string();
    let full = "(not (slt (ite (not (eq p @0+0:p64)) x -1:b32) 255:b32))";
    for part in ["input x signed", "check main.overflow.1 overflow", "p = @4+2:p64", full] {
        assert!(text.contains(part), "{part} is not in {text}");
    }
}

#[test]
fn shared_and_deep_terms_print_in_linear_space() {
    for step in ["(mul $ $)", "(neg $)"] {
        let lets = (0..2000)
            .map(|n| format!("let ${} = {}\n", n + 1, step.replace('$', &format!("${n}"))));
        let body = format!("let $0 = x\n{}x = $2000\nstop", lets.collect::<String>());
        let text = valid(&with_main(&body)).to_string();
        assert!(text.len() < 200_000);
        assert_eq!(valid(&text).to_string(), text);
    }
}

#[test]
fn errors_give_the_line_and_the_cause() {
    let deep = format!("x = {}\nstop", "(neg ".repeat(100_000));
    for (body, expected) in [
        ("x = y\nstop", "line 7: there is no variable `y`"),
        ("x = p\nstop", "line 7: expected a term of sort b32, found p64"),
        ("\nx = (add x p)\nstop", "line 8: `add` does not take b32 and p64"),
        ("x = 4294967296\nstop", "line 7: 4294967296 is not a number of 32 bits"),
        ("store p 1\nstop", "line 7: 1 needs a sort, as in 1:b32"),
        ("goto end", "line 7: there is no block `end`"),
        ("a:\nstop\na:\nstop", "line 9: `a` is defined twice"),
        ("x = 1", "line 7: expected goto, branch, return or stop to end the block, found `x`"),
        (&deep, "line 7: a term nests more than 200 deep; name parts with `let`"),
    ] {
        assert_eq!(parse(&with_main(body)).unwrap_err().to_string(), expected);
    }
    assert_eq!(
        parse("quod-ir 3").unwrap_err().to_string(),
        "line 1: expected version 1 or 2, found `3`"
    );
}

#[test]
fn damaged_text_is_refused_or_reads_back() {
    let tokens: Vec<&str> = EVERYTHING.split_inclusive([' ', '\n', ':', '(']).collect();
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..3000 {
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
fn the_validator_refuses_what_the_parser_lets_through() {
    for (from, to, cause) in [
        ("twice(1:b32, true)", "twice(1:b32)", "twice takes 2 arguments, not 1"),
        ("x = call", "p = call", "the target is p64, not b32"),
        ("size = size-of", "x = size-of", "the target is b32, not b64"),
        ("compare less", "compare distance", "the target is bool, not b64"),
        ("größe = load p shift 5", "p = load p shift 5", "a pointer is accessed with a shift"),
        ("größe = load p shift 5", "x = load p shift 8", "an access has shift 8 and width 32"),
        ("initial 8", "initial 7", "values overlap at 7"),
        ("initial 8", "initial 16", "the value at 16 is past the end"),
        ("align 16", "align 3", "site malloc has alignment 3"),
        ("entry start", "entry twice", "harness twice has parameters"),
        ("global x", "global q p32\nglobal x", "there is no sort p32 here"),
    ] {
        let program = parse(&EVERYTHING.replace(from, to)).unwrap();
        assert_eq!(validate(&program).unwrap_err().cause, cause);
    }
}

#[test]
fn the_validator_refuses_stray_ids_and_the_printer_shows_them() {
    let broken = |damage: fn(&mut quod_ir::Block)| {
        let mut program = valid(EVERYTHING);
        damage(&mut program.procedures[ProcedureId(0)].blocks[BlockId::START]);
        assert_ne!(program.to_string(), EVERYTHING);
        validate(&program).unwrap_err().to_string()
    };
    assert_eq!(
        broken(|block| block.exit = Exit::Goto(BlockId(9))),
        "procedure start, exit of block b0: BlockId(9) does not exist"
    );
    assert_eq!(
        broken(|block| block.exit = Exit::Return(Some(true.into()))),
        "procedure start, exit of block b0: it returns a value, and has no result"
    );
    assert_eq!(
        broken(|block| block.statements[0].action =
            Action::Assign { target: VariableId(2), value: true.into() }),
        "procedure start, block b0, statement 1: load belongs to another procedure"
    );
}
