//! The shape of the IR that programs become.

use std::path::Path;

use quod_ir::{Action, CheckKind, EntryId, Meaning, Program};
use quod_while::{Entries, Language, Options, compile};

fn lowered_with(text: &str, options: &Options) -> Program {
    compile(Language::While, Path::new("a.while"), text, options).unwrap()
}

fn lowered(text: &str) -> Program {
    lowered_with(text, &Options::default())
}

/// The inputs of the last entry.
fn inputs(text: &str) -> Vec<String> {
    let program = lowered(text);
    let harness = program.entries[EntryId(program.entries.len() as u32 - 1)].harness;
    let statements = program.procedures[harness].blocks.values().flat_map(|it| &it.statements);
    let names = statements.filter_map(|statement| match statement.action {
        Action::Havoc { input, .. } => Some(program.inputs[input].name.clone()),
        _ => None,
    });
    names.collect()
}

#[test]
fn inputs_are_what_may_be_read_first_in_order_of_appearance() {
    assert_eq!(inputs("ensures z = w; z := 1; y := x + z; w := y"), ["x"]);
    assert_eq!(inputs("ensures z = old(z); if c > 0 then y := 1; z := y"), ["z", "c", "y"]);
    assert_eq!(inputs("procedure p() { x := y } p(); z := x"), ["y"]);
    assert_eq!(
        inputs("procedure p(n) { if n > 0 then p(n - 1) else x := 1 } p(3); z := x"),
        [""; 0]
    );
    assert_eq!(inputs("function f() = k; while n > 0 do x := 1; y := x + f()"), ["k", "n", "x"]);
    assert_eq!(inputs("procedure p(b, a[]) requires g > 0; {}"), ["b", "a", "g"]);
}

#[test]
fn each_conjunct_and_link_has_its_span() {
    let program = lowered("ensures 0 ≤ i < n ∧ (x = 1);");
    let Meaning::Defined(body) =
        &program.specification.logic.functions.values().last().unwrap().meaning
    else {
        panic!("the clause has no body")
    };
    let mut columns = Vec::new();
    body.walk(&mut |part| {
        if !part.operands().is_empty() {
            let span = program.sources.spans[part.span.unwrap()];
            columns.push((span.column, span.end_column));
        }
    });
    assert_eq!(columns, [(9, 28), (9, 18), (9, 14), (13, 18), (21, 28)]);
}

#[test]
fn the_users_word_is_listed() {
    let text = "function f(x); axiom f(0) = 0; procedure p() ensures false; {} assume x > 0; p()";
    let options =
        Options { entries: Entries::Procedures(vec!["main".into()]), ..Options::default() };
    let program = lowered_with(text, &options);
    let trusted: Vec<_> = program.trusted.iter().map(|it| (&*it.kind, &*it.text)).collect();
    let expected =
        [("no-body", "f"), ("axiom", "f(0) = 0"), ("contract", "p"), ("assume", "x > 0")];
    assert_eq!(trusted, expected);
    assert!(program.checks.is_empty());
}

#[test]
fn a_kind_that_is_off_is_never_assumed() {
    let text = "lemma l : false; procedure p() requires false; ensures false; { skip }\n\
                p(); (| false |) while x > 0 invariant false variant 0 do skip";
    let entries = Entries::Procedures(vec!["main".into()]);
    let program = lowered_with(text, &Options { checks: [CheckKind::Division].into(), entries });
    assert!(program.specification.logic.facts.is_empty());
    assert!(!program.to_string().contains("judge"), "{program}");
}

#[test]
fn complementary_guards_are_a_plain_branch() {
    let choices = |other: &str| {
        let text = format!("initial a\na -> b : assume x < 2\na -> c : assume {other}");
        let program = compile(Language::Automaton, Path::new("a.cfa"), &text, &Options::default());
        program.unwrap().to_string().matches("havoc \"skip").count()
    };
    assert_eq!([choices("x >= 2"), choices("!(x < 2)"), choices("x >= 1")], [0, 0, 1]);
}

#[test]
fn the_programs_in_the_manual_are_read_and_their_ir_reads_back() {
    let manual: Vec<_> = include_str!("../../../docs/while.md").split("```").collect();
    for (language, block) in [(Language::While, 1), (Language::While, 7), (Language::Automaton, 9)]
    {
        let program =
            compile(language, Path::new("a"), manual[block], &Options::default()).unwrap();
        assert!(!program.checks.is_empty());
        assert_eq!(quod_ir::parse(&program.to_string()).unwrap().to_string(), program.to_string());
    }
}
