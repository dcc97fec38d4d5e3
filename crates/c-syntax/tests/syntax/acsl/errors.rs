use quod_c_syntax::{Options, parse_source};

use crate::support::refusal;

/// `text` has a `§` where the error must start.
fn assert_refused(text: &str, message: &str) {
    let (before, after) = text.split_once('§').unwrap();
    let line = before.matches('\n').count() as u32 + 1;
    let column = before.rsplit('\n').next().unwrap().chars().count() as u32 + 1;
    let text = format!("{before}{after}");
    // With a directive, the file goes through the preprocessor.
    for text in [text.clone(), format!("{text}\n#define UNUSED\n").replace('\n', "\r\n")] {
        let error = refusal(&text);
        let said = format!("{}; {}", error.message, error.help.unwrap_or_default());
        assert!(said.contains(message), "{text}: {said}");
        let position = error.position.unwrap();
        assert_eq!((position.line, position.column), (line, column), "{text}: {said}");
    }
}

#[test]
fn mistakes_in_terms_are_shown_where_they_are() {
    for (predicate, message) in [
        ("/* é */\t§count > 0", "`count` is not declared"),
        ("§valid(p)", "did you mean `\\valid`?"),
        ("§\\vaild(p)", "did you mean `\\valid`?"),
        ("\\valid(§n)", "expected a pointer"),
        ("n §= 1", "to compare, write `==`"),
        ("0 < n §> 1", "must all go one way"),
        ("§n == p", "`int` and `int *` do not match"),
        ("§\\result > 0", "only in a function's `ensures`"),
        ("§\\old(n) > 0", "`\\at(..., Pre)`"),
        ("\\at(n, §Later) > 0", "there is no label `Later`"),
        ("\\at(p[§local], Pre) > 0", "does not exist yet"),
        ("\\at(n, §LoopEntry) > 0", "on a loop or within one"),
        ("§f(n, p) > 0", "cannot call a function of C"),
        ("\\forall §integr i; i > 0", "did you mean `integer`?"),
        ("§p[0..1] > 0", "found a set"),
        ("small(§n + 1)", "needs a cast: `(int)`"),
        ("§small(1, 2)", "takes 1 argument, not 2"),
        ("§both(p)", "takes 2 labels, not 0"),
        ("(n > 0§", "expected `)`"),
        ("n §` 0", "stray character"),
    ] {
        let logic = "/*@ predicate small(int n) = n < 9; predicate both{K, L}(int *p) = \\true; */";
        let (remark, predicate) = predicate.split_once('\t').unwrap_or(("", predicate));
        let body = format!("int local;\n{remark}\t/*@ assert\n  @\t{predicate}; */ Later: ;");
        assert_refused(&format!("{logic}\nint f(int n, int *p) {{ {body} }}"), message);
    }
}

#[test]
fn mistakes_in_clauses_and_declarations_are_shown_where_they_are() {
    for (text, message) in [
        ("/*@ §require n > 0; */ int f(int n);", "did you mean `requires`?"),
        ("/*@ requires n > §0\n ensures n; */ int f(int n);", "expected `;`"),
        ("//@ ensures §\\result;\nvoid f(void);", "returns `void`"),
        ("//@ assigns §n + 1;\nvoid f(int n);", "expected a location"),
        ("//@ §assumes n;\nvoid f(int n);", "only in a named behaviour"),
        (
            "/*@ behavior a: assumes n; complete behaviors a, §b; */ void f(int n);",
            "no behaviour `b`",
        ),
        ("//@ §requires \\true;\nint g;", "just before a function"),
        ("void f(int n) { //@ §loop invariant n;\n n++; }", "just before `for`"),
        ("void f(int n) { /*@ loop §invarient n; */ while (n); }", "did you mean `invariant`?"),
        ("void f(int n) { /*@ for §b: assert n; */ }", "no behaviour `b`"),
        ("int f(int n) { return §/*@ assert n; */ n; }", "found an annotation"),
        ("//@ predicate p{K, L}(int *a) = §*a > 0;", "several labels"),
        ("//@ predicate p(int a) = a; predicate §p(int b) = b;", "already declared"),
        ("/*@ inductive p(int a) { case c: p(0) ==> §1 > 0; } */", "must conclude `p`"),
        ("#define TWICE(x) (x + x)\n//@ lemma l: TWICE(1) > TWICE(§é);", "`é` is not declared"),
        ("#define BAD (1 + unknown)\n//@ lemma l: 0 < §BAD;", "`unknown` is not declared"),
        ("#define F(x) x\n//@ lemma l: §F(1, 2);", "takes 1 argument, not 2"),
        ("void f(int n) { /*@ assert n; */ /*@ assert n; */ n = §m; }", "`m` is not declared"),
    ] {
        assert_refused(text, message);
    }
}

#[test]
fn ghost_code_cannot_change_the_program() {
    for (body, message) in [
        ("/*@ ghost §n++; */", "only ghost variables"),
        ("/*@ ghost int *q = p; §*q = 0; */", "only ghost variables"),
        ("/*@ ghost int \\ghost *q = §p; */", "only to ghost memory"),
        ("/*@ ghost int g; */ n = §g;", "`g` is ghost"),
        ("/*@ ghost §return; */", "control flow"),
        ("while (n) { /*@ ghost §break; */ }", "control flow"),
        ("/*@ ghost goto §L; */ L: ;", "control flow"),
        ("goto §L; /*@ ghost L: ; */", "ghost label"),
        ("switch (n) { /*@ ghost §case 1: ; */ }", "control flow"),
        ("/*@ ghost §f(n, p); */", "may change the program's state"),
        ("§h(1, 2);", "takes 1 ghost argument, not 0"),
    ] {
        let head = "void h(int a) /*@ ghost (int b) */;\nvoid f(int n, int *p)";
        assert_refused(&format!("{head} {{ {body} }}"), message);
    }
}

#[test]
fn annotations_past_the_limits_are_refused() {
    let doubling: String = (0..40).map(|n| format!("#define M{} M{n} + M{n}\n", n + 1)).collect();
    let cases = [
        (format!("//@ lemma l: {}1;", "(".repeat(5000)), "nested more than"),
        (format!("//@ lemma l: {}1;", "1 ==> ".repeat(5000)), "nested more than"),
        (format!("//@ lemma l: {}1;", "1 + ".repeat(60_000)), "chain has more than"),
        (format!("//@ lemma l: {}1{};", "0 < (".repeat(40), " ? 1 : 0) < 2".repeat(40)), "terms"),
        (format!("{doubling}//@ lemma l: M40;"), "macros give more than"),
    ];
    let test = move || {
        for (text, message) in cases {
            let error = refusal(&text);
            assert!(error.message.contains(message), "{}", error.message);
        }
    };
    std::thread::Builder::new().stack_size(256 << 20).spawn(test).unwrap().join().unwrap();
}

#[test]
fn no_change_to_an_annotation_makes_the_parser_panic() {
    let words: Vec<_> = "struct s { int a [ 2 ] ; } v ; /*@ axiomatic A { type t ; logic t k { L } ( int * p , \
        integer n ) reads p [ 0 .. n ] ; } inductive e ( integer n ) { case z : e ( 0 ) ; } \
        logic integer id < A > ( A x ) = 0 ; global invariant i : v . a [ 0 ] ; */ \
        /*@ requires \\valid ( { p + i | int i ; i \\in ( 0 .. n ) } ) ; assigns v . a [ .. ] \\from * p ; \
        behavior b : assumes \\sum ( 0 , n , \\lambda integer i ; i ) > 0 ; \
        ensures \\let x = \\old ( v ) ; x == v ? \\result : sizeof ( int ) ; complete behaviors b ; */ \
        int f ( int * p , int n ) /*@ ghost ( int g ) */ { L : /*@ ghost g ++ ; /@ assert g ; @/ */ \
        /*@ for b : loop invariant \\at ( n , L ) >= ( char ) n ; loop variant n , g ; */ while ( n ) n -- ; \
        if ( n ) ; /*@ ghost else g = 0 ; */ return f ( p , n ) /*@ ghost ( g ) */ ; }"
        .split_whitespace()
        .collect();
    let parse =
        |words: &[&str]| parse_source("a.i", &words.join(" "), &Options::default()).map(drop);
    parse(&words).unwrap();
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..2000 {
        let mut changed = words.clone();
        for _ in 0..random.usize(1..3) {
            let (at, word) = (random.usize(..changed.len()), words[random.usize(..words.len())]);
            match random.u8(..3) {
                0 => _ = changed.remove(at),
                1 => changed.insert(at, word),
                _ => changed[at] = word,
            }
        }
        assert!(parse(&changed).err().is_none_or(|error| error.position.is_some()));
    }
}
