//! The values of closed formulas. Each is judged as it stands and negated.

use crate::support::{c, verdict};

const DEFINITIONS: &str = r"/*@
    logic integer sum(integer n) = n <= 0 ? 0 : n + sum(n - 1);
    logic integer fib(integer n) = n < 2 ? n : fib(n - 1) + fib(n - 2);
    logic integer same(integer n) = same(n);
    logic integer rising(integer n) = rising(n + 1);
    logic integer hits(integer n, int v) = n <= 0 ? 0 : hits(n - 1, v) + (n % 3 == v ? 1 : 0);
    predicate between(integer low, integer x, integer high) = low <= x < high;
    axiomatic Opaque { logic integer opaque(integer n); }
    inductive even(integer n) {
        case zero: even(0);
        case step: \forall integer k; k >= 0 ==> even(k) ==> even(k + 2);
    }
    inductive circular(integer n) { case again: \forall integer k; circular(k) ==> circular(k); }
*/";

fn assert_all(expected: Option<bool>, formulas: &[&str]) {
    let value = |formula: &str| {
        verdict(&c(&format!(
            "{DEFINITIONS}\nint main(void) {{ /*@ assert {formula}; */ return 0; }}"
        )))
    };
    for formula in formulas {
        assert_eq!(value(formula), expected, "{formula}");
        assert_eq!(value(&format!("!({formula})")), expected.map(|it| !it), "not {formula}");
    }
}

#[test]
fn integers_are_mathematical() {
    assert_all(
        Some(true),
        &[
            "9223372036854775807 + 1 == 9223372036854775808",
            "(-9223372036854775807 - 1) / -1 == 1 << 63",
            "-7 / 2 == -3 && -7 % 2 == -1 && -7 >> 1 == -4",
            "((1 << 200) + 5) % (1 << 100) == 5 && -(1 << 200) >> 300 == -1",
            "(-1 & (1 << 70)) == 1 << 70 && (unsigned char)-1 == 255 && (int)((1 << 90) - 1) == -1",
        ],
    );
}

#[test]
fn what_is_not_specified_is_unknown_unless_it_does_not_matter() {
    assert_all(None, &["1 / 0 == 0", "1 << -1 == 0", "opaque(1) == 0", "(1 << 100000) > 0"]);
    assert_all(Some(true), &["1 / 0 == 0 || 1 < 2", "opaque(1) == 0 ==> 1 < 2"]);
    assert_all(Some(false), &["opaque(1) == 0 && 2 < 1"]);
}

#[test]
fn recursion_is_memoised_and_needs_no_deep_stack() {
    assert_all(Some(true), &["sum(20000) == 200010000", "fib(100) == 354224848179261915075"]);
    assert_all(None, &["same(1) == 0"]);
}

#[test]
fn endless_recursion_is_given_up() {
    let text =
        format!("{DEFINITIONS} int main(void) {{ /*@ assert rising(0) == 0; */ return 0; }}");
    assert_eq!(verdict(&c(&text)), None);
}

#[test]
fn guards_bound_quantifiers() {
    assert_all(
        Some(true),
        &[
            r"\forall integer i, j; 0 <= i < j < 90 ==> i * i < j * j",
            r"\forall integer i; 0 <= i ==> \forall integer j; i < j < 20 ==> i * i < j * j",
            r"\forall integer i; between(-3, 2 * i, 500) ==> i * i <= 62001",
            r"\forall integer i; \let k = i + 1; 0 < k <= 100 ==> i * i < 9802",
            r"\forall integer i; (0 <= i < 3 ==> i * i < 5) && (90 < i < 99 ==> i * i > 8100)",
            r"\exists integer i; (i == 1000 || i == 2000) && i * i == 4000000",
            r"\forall integer i; 5 < i < 5 ==> opaque(i) == 0",
            r"\forall unsigned char x; x * x <= 65025",
            r"\exists short x; x * x * x == -1000000000",
        ],
    );
    assert_all(
        Some(false),
        &[
            r"\forall integer i; between(-3, 2 * i, 500) ==> i * i < 62001",
            r"\forall integer i; between(-3, 2 * i, 500) ==> i * i * i >= 0",
            r"\forall integer i; (0 <= i < 3 ==> i * i < 5) && (90 < i < 99 ==> i * i < 9604)",
            r"\exists integer i, j; 0 <= i < j < 90 && i * j == 89 * 89",
        ],
    );
}

#[test]
fn a_variable_that_is_only_compared_needs_no_bounds() {
    assert_all(Some(true), &[r"\forall int v; hits(9, v) <= 3", r"\exists int v; hits(9, v) == 0"]);
    assert_all(
        Some(false),
        &[r"\forall int v; hits(9, v) == hits(8, v)", r"\forall int v; v != 12345"],
    );
}

#[test]
fn other_unbounded_quantifiers_need_a_witness() {
    assert_all(Some(true), &[r"\exists integer i; i * i == 9"]);
    assert_all(None, &[r"\forall integer i; i * i >= 0", r"\exists integer i; i * i == 1522756"]);
}

#[test]
fn inductive_predicates_are_decided_where_the_derivations_are_finite() {
    assert_all(Some(true), &["even(0)", "even(1000)"]);
    assert_all(Some(false), &["even(7)", "even(-2)"]);
    assert_all(None, &["circular(1)"]);
}
