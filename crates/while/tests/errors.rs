//! Bad input gets its place, its cause and some help.

use std::path::Path;

use quod_while::{Entries, Error, Language, Options, compile};

fn read(language: Language, text: &str) -> Result<quod_ir::Program, Error> {
    compile(language, Path::new("a"), text, &Options::default())
}

#[track_caller]
fn refuses(language: Language, cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        let error = read(language, text).expect_err(text);
        assert_eq!(error.to_string(), *expected);
        assert!(error.help.is_some(), "{error} has no help");
    }
}

#[test]
fn faults_of_syntax() {
    let cases = [
        ("x = 1", "1:3: expected `:=`, found `=`"),
        ("x := 1\ny := 2", "1:7: expected `;`, found `y`"),
        ("x := (1 + 2;", "1:12: expected `)`, found `;`"),
        ("x := 1 +\n\n", "1:9: expected a term or a formula, found the end of the file"),
        ("if x > 0 then x := 1; else skip", "1:23: expected a statement, found `else`"),
        ("while x > 0 { skip }", "1:13: expected `do`, found `{`"),
        ("skip }", "1:6: expected a statement, found `}`"),
        ("skip; requires x > 0;", "1:7: expected a statement, found `requires`"),
        ("x := 2y", "1:6: `2y` is not a number"),
        ("x := y²", "1:7: unexpected character '²'"),
        ("havoc old", "1:7: expected a name, found `old`"),
        ("(| x > 0 ) skip", "1:10: expected `|)`, found `)`"),
        ("skip;\r\n\tassert ∀ é : é ≥ 0 ∧ ∧", "2:23: expected a term or a formula, found `∧`"),
    ];
    refuses(Language::While, &cases);
}

#[test]
fn what_is_only_for_models() {
    let cases = [
        ("process p { skip }", "this is a model of processes, and not a sequential program"),
        ("ltl p : always x = 0;", "this is a model of processes, and not a sequential program"),
        ("process { skip }", "1:9: expected a name, found `{`"),
        ("await x = 0", "1:1: `await` is only for processes"),
        ("atomic { skip }", "1:1: `atomic` is only for processes"),
    ];
    refuses(Language::While, &cases);
}

#[test]
fn faults_of_names_and_types() {
    let cases = [
        ("assert x", "1:8: expected a formula, found an integer"),
        ("x := 1 < 2", "1:6: expected an integer, found a formula"),
        ("a[0] := 1; x := a", "1:17: `a` is an array, and is used as an integer"),
        ("assert a = x; a[0] := x", "1:12: `x` is an integer, and is used as an array"),
        ("x := a[0][1]", "1:6: expected an array, found an integer"),
        ("procedure p(a) { a[0] := 1 }", "1:18: `a` is an integer, and is used as an array"),
        ("x := f(1)", "1:6: no function `f` is defined"),
        ("x := min(1)", "1:6: `min` takes 2 arguments, not 1"),
        ("function f(x, x);", "1:15: `x` is defined twice"),
        ("procedure f() {} function f();", "1:27: `f` is defined twice"),
        ("function f(); f()", "1:15: `f` is a function, not a procedure"),
        ("function f(); assert f(); x := f()", "1:32: expected an integer, found a formula"),
        ("procedure p() {} x := p()", "1:23: `p` has no result"),
        ("procedure p() returns r {} x := p() + 1", "1:33: `p` is a procedure, not a function"),
        ("procedure p() returns r requires r > 0; {}", "1:34: `r` has no value at the start"),
        ("procedure main() {} skip", "1:11: `main` is the name of the top level"),
        ("x := old(x)", "1:6: `old` has no meaning here"),
        ("variant x; skip", "1:9: the top level cannot have a variant"),
        (
            "procedure p(n) variant n; { q() } procedure q() { p(1) }",
            "1:29: `q` has no variant to compare with that of `p`",
        ),
    ];
    refuses(Language::While, &cases);
}

#[test]
fn an_array_that_is_written_has_one_name() {
    let copy = "procedure copy(p[], q[]) { p[0] := q[0] }\n";
    let message = |callee| format!("`{callee}` writes `a`, and would know it by two names");
    for (rest, callee) in [
        ("copy(a, a)", "copy"),
        ("procedure outer(p[]) { copy(p, a) } outer(a)", "outer"),
        ("procedure outer(q[]) { copy(a, q) } outer(a)", "outer"),
        ("function f() = a[0]; procedure g(p[]) ensures f() = 0; { havoc p } g(a)", "g"),
    ] {
        let error = read(Language::While, &format!("{copy}{rest}")).unwrap_err();
        assert_eq!(error.message, message(callee));
    }
    read(Language::While, "procedure p(x[], y[]) { s := x[0] + y[0] + a[0] } p(a, a)").unwrap();
}

#[test]
fn faults_of_automata() {
    let cases = [
        ("a -> b : skip", "1:1: the automaton has no initial location"),
        ("initial a\ninitial b", "2:9: there are two initial locations"),
        ("initial a\nbad err\na -> error", "2:5: no edge starts or ends at `err`"),
        (
            "initial a\na -> b : x :=\n1",
            "2:14: expected a term or a formula, found the end of the line",
        ),
        ("initial a\na -> b x := 1", "2:8: expected the end of the line, found `x`"),
        ("initial a\na -> b : { skip }", "2:10: an edge cannot have this statement"),
    ];
    refuses(Language::Automaton, &cases);
}

#[test]
fn a_misspelt_entry_gets_the_nearest_name() {
    let options =
        Options { entries: Entries::Procedures(vec!["hlaf".into()]), ..Options::default() };
    let error = compile(Language::While, Path::new("a"), "procedure half() {}", &options);
    assert_eq!(error.unwrap_err().help.unwrap(), "did you mean `half`?");
}

#[test]
fn nesting_is_limited() {
    let thread = std::thread::Builder::new().stack_size(8 << 20);
    thread.spawn(nest_every_construct).unwrap().join().unwrap();
}

fn nest_every_construct() {
    let forms = [("(", ")"), ("-", ""), ("", "!"), ("", " / 2"), ("abs(", ")"), ("a[", "]")];
    let terms = forms.map(|(open, close)| ("x := ", open, "1", close));
    let statements = [("", "{", "skip", "}"), ("", "while x > 0 do ", "skip", "")];
    for (start, open, middle, close) in terms.into_iter().chain(statements) {
        let text = |n| format!("{start}{}{middle}{}", open.repeat(n), close.repeat(n));
        read(Language::While, &text(190)).unwrap();
        let error = read(Language::While, &text(20_000)).unwrap_err();
        assert_eq!(error.message, "this nests more than 200 deep");
    }
}

#[test]
fn long_chains_are_not_nesting() {
    for (start, link, end) in [
        ("ensures x", " - y + 1", " = 0;"),
        ("x := 1", " * y", ""),
        ("ensures true", " && x > 0", ";"),
        ("assert true", " -> x > 0", ""),
        ("ensures 0", " <= x", ";"),
        ("", "if x = 0 then y := 1 else ", "skip"),
        ("", "x := x + 1; ", ""),
    ] {
        read(Language::While, &format!("{start}{}{end}", link.repeat(3000))).unwrap();
    }
}

#[test]
fn sizes_are_limited() {
    let message = |text: String| read(Language::While, &text).unwrap_err().message;
    assert_eq!(message(format!("x := {}", "9".repeat(1001))), "a number has more than 1000 digits");
    assert_eq!(message("skip;".repeat(1 << 20)), "the file is larger than 4 MiB");
}

#[test]
fn damaged_programs_are_refused_or_lowered_to_valid_ir() {
    let directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/programs/while");
    for path in std::fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path()) {
        let (language, text) =
            (Language::of(&path).unwrap(), std::fs::read_to_string(path).unwrap());
        let words: Vec<_> = text.split_inclusive([' ', '\n', '(', '[']).collect();
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..150 {
            let mut damaged = words.clone();
            damaged[rng.usize(..words.len())] = words[rng.usize(..words.len())];
            match read(language, &damaged.concat()) {
                Ok(program) => quod_ir::validate(&program).unwrap(),
                Err(error) => assert!(error.span.is_some() && error.help.is_some(), "{error}"),
            }
        }
    }
}
