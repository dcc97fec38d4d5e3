//! What lowering says about a program before any engine runs. `tests/programs/c` tests its meaning.

use quod_c::{Entries, Error, Options, compile, compile_source};
use quod_ir::Program;

fn lower(text: &str) -> Program {
    compile_source("test.c", text, &Options::default()).unwrap().program
}

fn checks(program: &Program) -> Vec<String> {
    let mut checks: Vec<_> =
        program.checks.values().map(|check| format!("{}: {}", check.name, check.text)).collect();
    checks.sort();
    checks
}

fn link_error(units: [&str; 2]) -> Error {
    let folder = tempfile::tempdir().unwrap();
    let paths = ["a.c", "b.c"].map(|name| folder.path().join(name));
    paths.iter().zip(units).for_each(|(path, text)| std::fs::write(path, text).unwrap());
    compile(&paths, &Options::default()).unwrap_err()
}

#[test]
fn checks_are_numbered_in_source_order_and_quote_their_operator() {
    let program = lower("int mid(int lo, int hi) { return (lo + hi) / 2 + 2 * 3; }");
    let expected = [
        "mid.division.1: (lo + hi) / 2",
        "mid.overflow.1: (lo + hi) / 2 + 2 * 3",
        "mid.overflow.2: lo + hi",
    ];
    assert_eq!(checks(&program), expected);
}

#[test]
fn an_assertion_quotes_the_macro_call() {
    let program = lower("#include <assert.h>\nvoid f(int x) {\n  assert(x > 0);\n}\n");
    assert_eq!(checks(&program), ["f.assert.1: assert(x > 0)"]);
}

#[test]
fn a_model_has_one_check_of_each_kind_for_each_call() {
    let program = lower("void f(char *a, char *b) { strcat(a, b); strlen(a); }");
    let expected = [
        "f.pointer.1: strcat(a, b)",
        "f.pointer.2: strlen(a)",
        "f.uninit.1: strcat(a, b)",
        "f.uninit.2: strlen(a)",
    ];
    assert_eq!(checks(&program), expected);
}

#[test]
fn inputs_are_named_after_their_variables() {
    let program = lower(
        "struct { int field; } s;
         int main(void) {
             long wide = __VERIFIER_nondet_int();
             s.field = __VERIFIER_nondet_int();
             return wide < __VERIFIER_nondet_char();
         }",
    );
    let names: Vec<_> = program.inputs.values().map(|input| input.name.as_str()).collect();
    assert_eq!(names, ["wide", "s.field", "__VERIFIER_nondet_char()"]);
}

#[test]
fn the_boundary_is_listed() {
    let program = lower(
        "extern int outside; volatile int flag; int sensor(void);
         void unused(void) {}
         int main(void) { __VERIFIER_assume(outside); return flag ^ sensor() ^ sensor(); }",
    );
    let trusted: Vec<_> =
        program.trusted.iter().map(|t| format!("{} {}", t.kind, t.text)).collect();
    let expected = [
        "undefined-object outside",
        "assume __VERIFIER_assume(outside)",
        "no-body sensor",
        "volatile flag",
    ];
    assert_eq!(trusted, expected);
    assert_eq!(program.unreached, ["unused"]);
}

#[test]
fn only_entries_that_may_meet_a_callers_pointer_have_an_assumption() {
    let program = lower(
        "int *global, numbers[2]; char bytes[8];
         static int helper(void) { return *global; }
         int scalars(int x) { return x ^ numbers[0]; }
         int parameter(int *p) { return *p; }
         int through_global(void) { return helper(); }
         int through_cast(void) { return **(int **)bytes; }",
    );
    let named = |name| {
        let mentions = |text: &String| text.contains(&format!("`{name}`"));
        let entries = program.entries.values().filter(|e| e.assumption.iter().any(mentions));
        entries.map(|entry| entry.function.as_str()).collect::<Vec<_>>()
    };
    assert_eq!(program.entries.len(), 4);
    assert_eq!(named("numbers"), [""; 0]);
    assert_eq!(named("p"), ["parameter"]);
    assert_eq!(named("global"), ["through_global"]);
    assert_eq!(named("bytes"), ["through_cast"]);
}

#[test]
fn an_unknown_entry_gets_the_nearest_names() {
    let options = Options { entries: Entries::Harness("serach".into()), ..Options::default() };
    let text = "void insert(void) {} void search(void) {}";
    let error = compile_source("test.c", text, &options).unwrap_err();
    assert_eq!(error.message, "no function `serach` is defined");
    assert_eq!(error.help.unwrap(), "the nearest names are `search`, `insert`");
}

#[test]
fn what_a_linker_refuses_is_an_error() {
    let error = link_error(["int x = 1;", "\nint x = 2;"]);
    assert_eq!(error.message, "`x` is defined twice");
    assert_eq!(error.position.unwrap().line, 2);
    let error = link_error(["int x = 1;", "int x(void); int main(void) { return x(); }"]);
    assert_eq!(error.message, "`x` is both a function and an object");
}

#[test]
fn long_chains_give_programs_of_linear_size() {
    const LENGTH: usize = 5_000;
    let repeat = |piece: fn(usize) -> String| (0..LENGTH).map(piece).collect::<String>();
    for body in [
        repeat(|i| format!("if (x == {i}) return {i}; else\n")) + "return 0;",
        format!("switch (x) {{ {} }} return 0;", repeat(|i| format!("case {i}: return {i};\n"))),
        format!("return x {};", repeat(|i| format!("^ g({i})\n"))),
        format!("return x {};", repeat(|i| format!("&& g({i})\n"))),
    ] {
        let program = lower(&format!("int g(int); int f(int x) {{ {body} }}"));
        let blocks = program.procedures.values().flat_map(|procedure| procedure.blocks.values());
        let size: usize = blocks.map(|block| 1 + block.statements.len()).sum();
        assert!((LENGTH..5 * LENGTH).contains(&size), "{size}");
        assert!(program.terms.count() < 20 * LENGTH);
    }
}
