use quod_c_syntax::tree::*;

use crate::support::*;

const MACROS: &str = "#include <assert.h>
#define N 10
#define SUM(x, y) x + y
#define TWICE(x) ((x) * 2)
#define NOTHING
#define BEGIN {
#define SHOW(x) do { g(#x, x); } while (0)
void g(char *, int); void f(int a, int b) {
";

/// The line within `body`, column and text of each arithmetic operation.
fn operations(body: &str) -> Vec<String> {
    let program = parse(&format!("{MACROS}{body}\n}}"));
    let is_arithmetic =
        |&id: &ExprId| matches!(program[id].kind, ExprKind::Binary(op, ..) if !op.is_comparison());
    let place = |id: ExprId| {
        let location = program.sources.locate(program[id].span);
        assert!(!program.sources.is_system(program[id].span));
        format!(
            "{}:{} {}",
            location.line - 8,
            location.column,
            program.sources.text(program[id].span)
        )
    };
    expressions(&program, "f").into_iter().filter(is_arithmetic).map(place).collect()
}

#[test]
fn columns_survive_spacing_and_comments() {
    assert_eq!(
        operations("\ta   =  /* é */ (a  +  b)  *  a;"),
        ["1:18 a  +  b", "1:17 (a  +  b)  *  a"]
    );
    assert_eq!(operations("a = a\n  - b; b = \\\n b / a;"), ["1:5 a\n  - b", "3:2 b / a"]);
}

#[test]
fn arguments_are_where_they_were_written() {
    assert_eq!(operations("  assert(a + b > 0);"), ["1:10 a + b"]);
    assert_eq!(operations("assert(a + N > N - b);"), ["1:8 a + N", "1:16 N - b"]);
    assert_eq!(operations("assert(N * a); assert(b / N);"), ["1:8 N * a", "1:23 b / N"]);
    assert_eq!(operations("assert(a > 0 &&\n   a - b); b = b % a;"), ["2:4 a - b", "2:16 b % a"]);
    assert_eq!(operations("SHOW(a << b);"), ["1:6 a << b"]);
    assert_eq!(operations("assert(TWICE(a - 1) > b);"), ["1:14 a - 1", "1:8 TWICE(a - 1)"]);
}

#[test]
fn what_a_macro_produces_is_at_its_use() {
    assert_eq!(operations("a = SUM(a, b);"), ["1:5 SUM(a, b)"]);
    assert_eq!(operations("a = N + TWICE(b) NOTHING;"), ["1:9 TWICE(b)", "1:5 N + TWICE(b)"]);
    assert_eq!(operations("if (a) BEGIN a = a / b; }"), ["1:18 a / b"]);
}

#[test]
fn a_line_marker_to_a_missing_file_still_gives_a_place() {
    let program = parse("#define ONE 1\n#line 40 \"grammar.y\"\nint f(int a) { return a+ONE; }");
    let span = program[*expressions(&program, "f").last().unwrap()].span;
    let location = program.sources.locate(span);
    assert_eq!(
        (program.sources.path(location.file).to_str(), location.line),
        (Some("grammar.y"), 40)
    );
    assert_eq!(program.sources.text(span), "a + 1");
}

#[test]
fn annotations_are_kept_with_what_follows_them() {
    for first_line in ["", "#include <stdio.h>"] {
        let text = "\n/*@ requires n > 0;\n */\nint f(int n) {\n  /* plain */ //@ assert n;\r\n  return n; }";
        let program = parse(&format!("{first_line}{text}"));
        let found = program.units[0].annotations.iter().map(|note| {
            (
                &note.text[..],
                note.location.line,
                note.location.column,
                program.sources.text(note.before),
            )
        });
        let expected =
            [(" requires n > 0;\n ", 2, 1, "int".into()), (" assert n;", 5, 15, "return".into())];
        assert_eq!(found.collect::<Vec<_>>(), expected);
    }
}
