use super::*;
use crate::support::parse;

const DECLARATIONS: &str = "
struct pair { int first; unsigned second; };
enum { THREE = 3 };
int g, row[4], other[4];
struct pair s, t;
double d;";

fn assert_reads(cases: &[(&str, &str)]) {
    for (written, expected) in cases {
        let function = "void f(int a, int b, int c, int *p, struct pair *q) { L: ;";
        let program = parse(&format!("{DECLARATIONS}{function} /*@ assert {written}; */ }}"));
        assert_eq!(assertions(&program), [*expected], "{written}");
    }
}

#[test]
fn operators_bind_as_the_manual_says() {
    assert_reads(&[
        ("a < b <= c", "((a Lt b) And (b Le c))"),
        ("a == b < c", "((a Eq b) And (b Lt c))"),
        ("a == (b < c)", "((a Ne 0) Eq (b Lt c))"),
        ("a ==> b ==> c", "((a Ne 0) Implies ((b Ne 0) Implies (c Ne 0)))"),
        ("a || b ^^ c && p", "((a Ne 0) Or ((b Ne 0) Ne ((c Ne 0) And (p Ne Null))))"),
        ("a ==> b <==> c", "(((a Ne 0) Implies (b Ne 0)) Eq (c Ne 0))"),
        ("a - b - c * 2 > -1", "(((a Sub b) Sub (c Mul 2)) Gt -1)"),
        ("(a --> b) == ~c", "(((-1 Sub a) BitOr b) Eq (-1 Sub c))"),
        ("a && \\forall int i; i && b", "((a Ne 0) And (Forall i; ((i Ne 0) And (b Ne 0))))"),
        ("named: \"too\": a ? b : c", "(((a Ne 0) ? b : c) Ne 0)"),
        ("\\let x = a + 1; x > 0", "(let x = (a Add 1); (x Gt 0))"),
        (
            "∀ ℤ i; 0≤i ∧ ¬(i≡a) ⇒ i ∈ (1..2)",
            "(Forall i; (((0 Le i) And !(i Eq a)) Implies ((1 Le i) And (i Le 2))))",
        ),
    ]);
}

#[test]
fn integers_are_mathematical() {
    assert_reads(&[
        ("(char)(a + 1) == (long)b", "(Wrap((a Add 1)) Eq b)"),
        ("(_Bool)a == 1", "(FromBoolean((a Ne 0)) Eq 1)"),
        (
            "18446744073709551616 > 0xffU + 'a' + THREE",
            "(18446744073709551616 Gt ((255 Add 97) Add 3))",
        ),
        ("sizeof(struct pair) + sizeof row + sizeof(*p)", "(((8 Add 16) Add 4) Ne 0)"),
        ("\\max(a, b) > \\abs(c)", "(((a Ge b) ? a : b) Gt ((c Ge 0) ? c : (0 Sub c)))"),
        (
            "\\numof(0, a, \\lambda integer i; p[i] > 0)",
            "(Sum(0, a, i; FromBoolean((*(p+i) Gt 0))) Ne 0)",
        ),
    ]);
    let program = parse("void f(void) { /*@ assert 0x100000000000000000000000000000001 > 0; */ }");
    assert_eq!(
        assertions(&program),
        [format!("((({} Mul {}) Add 1) Gt 0)", 1u128 << 92, 1u64 << 36)]
    );
}

#[test]
fn each_read_has_its_state() {
    assert_reads(&[
        ("\\at(p[a], L) == \\at(p, Pre)[b]", "([*([p]@L+[a]@L)]@L Eq *([p]@Pre+b))"),
        ("\\at(row, Pre)[a] == \\at(s, L).first", "([*(&row+a)]@Pre Eq [s.0]@L)"),
        ("\\at(\\at(g, Here) + g, Init)", "((g Add [g]@Init) Ne 0)"),
        ("\\valid{Pre}(p)", "Valid@Pre(*p)"),
    ]);
    let shadowed = "int x; void f(void) { L: ; char *x; /*@ assert \\at(x, L) > 1 && x; */ }";
    assert_eq!(assertions(&parse(shadowed)), ["(([x]@L Gt 1) And (x Ne Null))"]);
}

#[test]
fn sets_become_regions_and_quantifiers() {
    assert_reads(&[
        ("\\valid(p + (0..a-1))", "Valid(*p x a)"),
        ("\\valid_read(&p[a..b], q)", "ValidRead(*(p+a) x ((b Add 1) Sub a), *q)"),
        ("\\initialized(&row[..])", "Initialized(*&row x 4)"),
        ("\\valid(&q[1..a].second)", "Valid(*&*(q+i).1 if ((1 Le i) And (i Le a)))"),
        ("\\separated(\\union(p, &g), q)", "Separated(*p, *&g / *q)"),
        ("\\valid({ p + k | integer k; k < a })", "Valid(*(p+k) if (k Lt a))"),
        ("a \\in {1, b}", "((a Eq 1) Or (a Eq b))"),
        ("a \\in \\inter((0..), (..b))", "(Exists i; (((0 Le i) And (i Le b)) And (a Eq i)))"),
        ("a \\in \\empty", "Bool(false)"),
        (
            "\\subset(1..a, 0..b)",
            "(Forall i; (((1 Le i) And (i Le a)) Implies ((0 Le i) And (i Le b))))",
        ),
        ("\\let r = 0..a; \\valid(p + r)", "Valid(*p x (a Add 1))"),
    ]);
}

#[test]
fn aggregates_are_compared_by_their_contents() {
    assert_reads(&[
        ("s == *q", "((s.0 Eq *q.0) And (s.1 Eq *q.1))"),
        (
            "row != other",
            "!(Forall i; (((0 Le i) And (i Lt 4)) Implies (*(&row+i) Eq *(&other+i))))",
        ),
        ("p == row", "(p Eq &row)"),
    ]);
}

#[test]
fn what_is_not_modelled_is_named() {
    assert_reads(&[
        ("a > 0 && d + 1.5 > 0", "((a Gt 0) And <real or floating-point numbers>)"),
        ("\\forall real x; a > 0", "<real or floating-point numbers>"),
        ("\\fresh{Pre, Here}(p, 4)", "<`\\fresh`>"),
        ("\\length([| a, b |]) == 2", "<`\\length`>"),
        ("s == { t \\with .first = 1 }", "<`\\with` and record values>"),
        ("Set::mem(a, b)", "<a name in a module>"),
        ("(long)p > 0", "(<a cast between a pointer and an integer> Gt 0)"),
    ]);
}

#[test]
fn each_link_of_a_chain_has_its_own_span() {
    let program = parse("void f(int a, int b) { //@ assert 0 <= (a + 1) < \\at(b, Pre);\n}");
    let clause = program.acsl.assertions.values().next().unwrap();
    let links = program[clause.predicate].kind.operands();
    let texts: Vec<_> =
        links.iter().map(|&link| program.sources.text(program[link].span)).collect();
    assert_eq!(texts, ["0 <= (a + 1)", "(a + 1) < \\at(b, Pre)"]);
}
