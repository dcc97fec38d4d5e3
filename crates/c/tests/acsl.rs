//! What annotations become before any engine runs. `tests/programs/acsl` tests their meaning.

use quod_c::{Entries, Options, Property, Purpose, compile, compile_source};
use quod_ir::{CheckKind, Program, Role};

fn lower_with(text: &str, options: Options) -> Program {
    compile_source("test.c", text, &options).unwrap().program
}

fn lower(text: &str) -> Program {
    lower_with(text, Options::default())
}

fn checks(program: &Program) -> Vec<&str> {
    let mut names: Vec<_> = program.checks.values().map(|check| &*check.name).collect();
    names.sort();
    names
}

fn entries(program: &Program) -> Vec<&str> {
    program.entries.values().map(|entry| &*entry.function).collect()
}

fn trusted<'p>(program: &'p Program, kind: &str) -> Vec<&'p str> {
    program.trusted.iter().filter(|it| it.kind == kind).map(|it| &*it.text).collect()
}

fn roles(program: &Program) -> Vec<Role> {
    (program.procedures.values().flat_map(|procedure| procedure.blocks.values()))
        .flat_map(|block| &block.statements)
        .filter_map(|statement| statement.action.role())
        .collect()
}

const CALLER: &str = "
    //@ requires x > 0; requires x < 9; ensures \\result > 0;
    static int half(int x) { return x / x; }
    int plain(void) { return 0; }
    int main(void) { return half(1) ? half(2) : 0; }";

#[test]
fn each_precondition_is_a_check_at_each_call() {
    let program = lower(CALLER);
    assert_eq!(entries(&program), ["main", "half"]);
    let calls = &program.specification.contracts.values().next().unwrap().calls;
    let texts: Vec<_> = calls.iter().map(|&check| &*program.checks[check].text).collect();
    assert_eq!(texts, ["requires x > 0", "requires x < 9"].repeat(2));
    assert!(calls.iter().all(|&check| program.checks[check].function == "main"));
}

#[test]
fn a_run_starts_at_main_alone_and_keeps_its_claims() {
    let program = lower_with(CALLER, Options { purpose: Purpose::Run, ..Options::default() });
    assert_eq!(entries(&program), ["main"]);
    assert!(checks(&program).contains(&"half.ensures.1"));
}

#[test]
fn a_property_ignores_annotations() {
    let property = Some(Property::NoOverflow);
    assert!(
        lower_with(CALLER, Options { property, ..Options::default() }).specification.is_empty()
    );
}

#[test]
fn other_contracts_are_trusted_under_function() {
    let entries = Entries::Functions(vec!["main".into()]);
    let program = lower_with(CALLER, Options { entries, ..Options::default() });
    assert!(program.checks.values().all(|check| check.kind == CheckKind::Requires));
    assert_eq!(trusted(&program, "contract"), ["half"]);
}

#[test]
fn a_kind_that_is_off_is_never_assumed() {
    let text = "//@ requires x > 0; ensures \\result > 0;\nint g(int x);
        //@ lemma wrong: 1 == 2;
        //@ requires x > 0;\nint f(int x) {
            //@ loop invariant x > 0;
            while (g(x)) {}
            //@ assert x > 0;
            return x;
        }";
    let program = lower_with(text, Options { checks: [].into(), ..Options::default() });
    assert_eq!(roles(&program), []);
    assert!(program.specification.logic.facts.is_empty());
    assert!(program.specification.entries_with_precondition.is_empty());
    assert!(trusted(&program, "switched-off").contains(&"requires"));
}

#[test]
fn only_a_function_that_reads_memory_takes_a_label() {
    let program = lower(
        "/*@ logic integer twice{L}(integer x) = 2 * x;
             logic integer first(int *a) = a[0];
             predicate is_even(int *a) = first(a) == twice(first(a) / 2); */",
    );
    let functions = program.specification.logic.functions.values();
    let labels: Vec<_> = functions.map(|it| (&*it.name, it.labels)).collect();
    assert_eq!(labels, [("twice", 0), ("first", 1), ("is_even", 1)]);
}

#[test]
fn sums_of_one_form_are_one_function() {
    let program = lower(
        "void f(int *a, int *b, int n) {
            //@ check \\sum(0, n, \\lambda integer k; a[k]) == \\sum(1, 2, \\lambda integer j; b[j]);
            //@ check \\sum(0, n, \\lambda integer k; a[k] + 1) == 0;
        }",
    );
    let functions = program.specification.logic.functions.values();
    assert_eq!(functions.filter(|function| function.name == "\\sum").count(), 2);
}

#[test]
fn a_header_in_two_units_gives_its_lemma_and_contract_once() {
    let folder = tempfile::tempdir().unwrap();
    let files = [
        (
            "f.h",
            "//@ lemma one: 1 == 1;\n//@ requires x > 0; ensures \\result > 0;\nint f(int x);\n",
        ),
        ("a.c", "#include \"f.h\"\nint f(int x) { return x; }\n"),
        ("b.c", "#include \"f.h\"\nint main(void) { return f(1); }\n"),
    ];
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    let paths = ["a.c", "b.c"].map(|name| folder.path().join(name));
    let program = compile(&paths, &Options::default()).unwrap().program;
    assert_eq!(checks(&program), ["f.ensures.1", "main.requires.1", "one.lemma.1"]);
    assert_eq!(entries(&program), ["main", "f", "(lemmas)"]);
}

#[test]
fn alignment_is_promised_only_where_nothing_can_break_it() {
    let alignment = |text: &str| lower(text).specification.access_alignment;
    let contract = "//@ requires \\valid(p);\n";
    assert_eq!(alignment("int f(int *p) { return *p; }"), 0);
    assert_eq!(alignment(&format!("{contract}int f(int *p) {{ return *p; }}")), 8);
    for record in ["__attribute__((packed)) s { char c; int i; }", "s { char c; int i : 16; }"] {
        let text = format!("struct {record};\n{contract}int f(struct s *p) {{ return p->i; }}");
        assert_eq!(alignment(&text), 1, "{record}");
    }
    assert_eq!(alignment("//@ requires \\valid((int *)p);\nvoid f(char *p) {}"), 1);
    let program = lower(&format!("{contract}int f(char *p) {{ return *(int *)p; }}"));
    assert_eq!(trusted(&program, "switched-off"), ["alignment"]);
}
