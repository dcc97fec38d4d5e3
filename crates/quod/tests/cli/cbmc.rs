//! CBMC's harnesses: its builtins, stubs, `static` functions and contracts.

use crate::native;
use crate::sandbox::{Sandbox, first};

const HEADERS: &str = "#include <stdlib.h>\n#include <string.h>\n";

/// `sound` must be proved, and with `broken` in its place refuted.
#[track_caller]
fn twins(text: &str, (sound, broken): (&str, &str), options: &str) {
    assert!(text.contains(sound));
    let run = |text: &str| {
        Sandbox::with(format!("{HEADERS}{text}"))
            .quod(&format!("check a.c --harness harness {options}"))
    };
    run(text).exits(0);
    run(&text.replace(sound, broken)).exits(1);
}

#[test]
fn leaks_are_checked_only_when_they_are_named() {
    let text = "void harness(void) { char *p = malloc(4); free(p); }";
    twins(text, ("free(p);", ""), "--checks +leak");
    let leaky = Sandbox::with(format!("{HEADERS}{}", text.replace("free(p);", "")));
    leaky.quod("check a.c --harness harness").exits(0);
}

#[test]
fn the_builtins_know_objects() {
    let with = |claim| {
        format!(
            "void harness(void) {{ size_t n; __CPROVER_assume(4 <= n && n < 99); char *p = malloc(n), q[2] = {{0}}; if (p) {{ {claim} }} }}"
        )
    };
    for (claim, change) in [
        ("__CPROVER_assert(__CPROVER_w_ok(p + 1, n - 1), \"\");", ("n - 1", "n")),
        ("__CPROVER_assert(__CPROVER_r_ok(q, 2), \"\");", ("r_ok(q", "r_ok(NULL")),
        ("__CPROVER_assert(__CPROVER_same_object(p, p + 3), \"\");", ("p + 3", "q")),
        (
            "__CPROVER_assert(__CPROVER_OBJECT_SIZE(p + 2) - __CPROVER_POINTER_OFFSET(p + 2) == n - 2, \"\");",
            ("n - 2", "n"),
        ),
        ("__CPROVER_havoc_slice(q, 1); __CPROVER_assert(q[1] == 0, \"\");", ("q[1]", "q[0]")),
        (
            "__CPROVER_havoc_object(p + 1); __CPROVER_assert(q[0] == 0, \"\");",
            ("(p + 1)", "(q + 1)"),
        ),
    ] {
        twins(&with(claim), change, "");
    }
}

#[test]
fn freed_or_constant_memory_is_never_proved_writable() {
    for setup in ["char *p = malloc(1); if (!p) return; free(p);", "char *p = (char *)\"a\";"] {
        let text = format!(
            "{HEADERS}void harness(void) {{ {setup} __CPROVER_assert(__CPROVER_w_ok(p, 1), \"\"); }}"
        );
        Sandbox::with(text).quod("check a.c --harness harness --timeout 2").exits(3);
    }
}

#[test]
fn stubs_and_static_functions_link_as_in_cbmc_and_natively() {
    let library = "static int size(void) { return 1; }\nstatic int share(int x) { return 100 / size() + x; }\nint api(void) { return share(0); }\n";
    let harness =
        |name| format!("int {name}(int);\nvoid harness(void) {{ unsigned char x; {name}(x); }}\n");
    for (name, option) in [("__CPROVER_file_local_a_c_share", ""), ("share", "--export-static")] {
        let sandbox = Sandbox::with(library)
            .and("h.c", harness(name))
            .and("stub.c", "int __CPROVER_file_local_a_c_size(void) { return 0; }\n");
        let line = format!("check a.c h.c --harness harness --format json {option}");
        assert_eq!(first(&sandbox.quod(&line).exits(0).json(), "proved")["function"], "share");
        for change in ["--stubs stub.c", "--remove-function-body size"] {
            let report = sandbox.quod(&format!("{line} {change}")).exits(1).json();
            assert_eq!(native::faults(&report, sandbox.path()), [""; 0], "{change}");
        }
    }
    let unexported = Sandbox::with(library).and("h.c", harness("share"));
    unexported.quod("check a.c h.c --harness harness").prints("functions with no body: share");
}

const BUMP: &str = "
int calls, other;
int bump(int *p, int *q, size_t n)
__CPROVER_requires(1 <= n && n <= 8 && __CPROVER_is_fresh(p, n * sizeof *p) && __CPROVER_is_fresh(q, sizeof *q))
__CPROVER_requires(p[0] < 100)
__CPROVER_assigns(p[0]; n > 1: *q; calls)
__CPROVER_ensures(p[0] == __CPROVER_old(p[0]) + 1)
__CPROVER_ensures(n > 1 ==> __CPROVER_return_value == 7)
{ int step[1] = {1}; p[0] += step[0]; calls = 1; if (n > 1) *q = 0; return 7; }
";

#[test]
fn an_enforced_contract_binds_the_body() {
    let text = format!("{BUMP}void harness(void) {{ int *p, *q; size_t n; bump(p, q, n); }}");
    for change in [
        ("= {1}", "= {2}"),
        ("return 7", "return 6"),
        ("p[0] < 100", "1"),
        ("1 <= n", "0 <= n"),
        ("if (n > 1) *q", "*q"),
        ("calls = 1", "other = 1"),
        ("*q = 0", "p[1] = 0"),
        ("*q = 0", "free(q)"),
    ] {
        twins(&text, change, "--enforce-contract bump");
    }
}

#[test]
fn a_replaced_call_is_its_contract_and_no_more() {
    let text = format!(
        "{BUMP}void harness(void) {{ int a[2] = {{5, 6}}, b = 3; int r = bump(a, &b, 2); __CPROVER_assert(a[0] == 6 && a[1] == 6 && r == 7 && !other, \"\"); }}"
    );
    for change in [
        ("{5, 6}", "{500, 6}"),
        ("&b, 2", "&b, 3"),
        ("&b, 2", "a + 1, 2"),
        ("!other", "b == 3"),
        ("!other", "calls == 1"),
    ] {
        twins(&text, change, "--replace-call-with-contract bump");
    }
}

#[test]
fn a_contract_that_cannot_be_used_is_refused() {
    let with = |clauses| {
        Sandbox::with(format!("void f(int *p) {clauses} {{}}\nvoid harness(void) {{ f(0); }}\n"))
    };
    with("")
        .quod("check a.c --harness harness --enforce-contract f")
        .refuses("`f` has no contract");
    with("__CPROVER_ensures(__CPROVER_was_freed(p))")
        .quod("check a.c --harness harness --enforce-contract f")
        .refuses("does not know `__CPROVER_was_freed`");
}

#[test]
fn loop_contracts_are_not_trusted() {
    let text = "void harness(void) { int i = 0; while (i < 9) __CPROVER_assigns(i) __CPROVER_loop_invariant(i == 0) __CPROVER_decreases(9 - i) i++; __CPROVER_assert(i == 9, \"\"); }";
    twins(text, ("i == 9", "i == 0"), "");
}

#[test]
fn a_predicate_is_made_true_only_where_its_clause_needs_it() {
    let with = |clause| {
        let text = format!(
            "#define R __CPROVER_return_value\nint g(void) __CPROVER_ensures(R == 1);\nint *make(void) __CPROVER_ensures({clause});\nvoid harness(void) {{ *make() = 1; }}"
        );
        Sandbox::with(text)
            .quod("check a.c --harness harness --replace-call-with-contract make,g --timeout 1")
    };
    with("__CPROVER_is_fresh(R, 4) || R == 0").exits(3).prints("may hold without it");
    with("g() && __CPROVER_is_fresh(R, 4)").exits(3).prints("within a clause of another");
    twins(
        "int *make(void) __CPROVER_ensures(1 ==> __CPROVER_is_fresh(__CPROVER_return_value, 4));\nvoid harness(void) { *make() = 1; }",
        (", 4)", ", 3)"),
        "--replace-call-with-contract make",
    );
}

#[test]
fn a_contract_is_enforced_in_every_state_and_as_cbmc_reads_it() {
    let text = "const int g = 0; int f(int a) __CPROVER_ensures(a ? __CPROVER_return_value == 0 : 0 ==> 1) { return g; }\nvoid harness(void) { f(1); }";
    twins(text, ("const int g", "int g"), "--enforce-contract f");
    twins(text, ("return g", "return 1"), "--enforce-contract f");
}

#[test]
fn a_contract_is_that_of_one_function() {
    let sandbox = Sandbox::with("int f(void) __CPROVER_ensures(__CPROVER_return_value == 1);\nint b(void);\nvoid harness(void) { __CPROVER_assert(f() == b(), \"\"); }")
        .and("b.c", "static int f(void) { return 2; }\nint b(void) { return f(); }")
        .and("other.c", "int f(void) __CPROVER_ensures(__CPROVER_return_value == 2);")
        .and("idle.c", "int f(void) __CPROVER_ensures(0) { return 0; }\nvoid harness(void) {}");
    sandbox.quod("check a.c b.c --harness harness --replace-call-with-contract f").exits(1);
    sandbox
        .quod("check a.c other.c --harness harness --replace-call-with-contract f")
        .refuses("another contract too");
    sandbox.quod("check idle.c --harness harness --enforce-contract f").refuses("never calls `f`");
}

#[test]
fn loop_contracts_are_checked_where_they_are_applied() {
    let text = "void harness(void) {
        unsigned n, done = 0, i; __CPROVER_assume(n < 1000000);
        for (unsigned left = n; left > 0; left--)
            __CPROVER_assigns(left, done)
            __CPROVER_loop_invariant(left + done == __CPROVER_loop_entry(left))
            __CPROVER_decreases(left)
            done++;
        i = 0;
        do __CPROVER_loop_invariant(i < 3) __CPROVER_decreases(1, 3 - i) { i++; } while (i < 3);
        while (i > 0) __CPROVER_loop_invariant(i > 1 ==> done == n) i--;
    }";
    for change in [
        ("done++", "done += 2"),
        ("decreases(left)", "decreases(done)"),
        ("(i < 3) __", "(i < 2) __"),
        ("3 - i", "i"),
        ("done == n)", "done != n)"),
    ] {
        twins(text, change, "--apply-loop-contracts");
    }
    Sandbox::with(text.replace("done++", "done += 2")).quod("check a.c --harness harness").exits(0);
}

#[test]
fn a_quantifier_covers_its_range_whatever_the_types() {
    for (condition, holds) in [
        ("__CPROVER_forall { unsigned char i; i <= 255 ==> i < 255 }", false),
        ("__CPROVER_forall { unsigned char i; i <= 255 ==> i < 256 }", true),
        ("__CPROVER_forall { int i; -1 < i && i < sizeof(int) ==> i == 1 }", false),
        ("__CPROVER_forall { int i; -1 < i && i < sizeof(int) ==> i < 4 }", true),
        ("__CPROVER_forall { unsigned char i; -1 < i && i < 10 ==> i == 3 }", false),
        ("__CPROVER_forall { unsigned i; -1L < i && i < 10 ==> i == 3 }", false),
        ("__CPROVER_exists { signed char i; 300u <= i && i < 5 && i == -7 }", true),
        ("__CPROVER_exists { signed char i; 300 <= i && i < 400 }", false),
        ("__CPROVER_forall { int i; p && 0 <= i && i < *p ==> 0 }", true),
    ] {
        let text =
            format!("void harness(void) {{ int *p = 0; __CPROVER_assert({condition}, \"\"); }}");
        Sandbox::with(text).quod("check a.c --harness harness").exits(i32::from(!holds));
    }
}

#[test]
fn an_invariant_that_is_not_checked_is_not_assumed() {
    let text = "int main(void) { int i = 0; while (i < 3) __CPROVER_loop_invariant(i < 2) { i++; } return 1 / (i - 3); }";
    Sandbox::with(text).quod("check a.c --apply-loop-contracts --checks -assert").exits(1);
}

#[test]
fn quantifiers_range_between_their_bounds() {
    let text = "void harness(void) {
        int a[6];
        __CPROVER_assume(__CPROVER_forall { int i; (0 <= i && i < 6) ==> a[i] > 0 });
        a[5] = 0;
        __CPROVER_assert(__CPROVER_forall { unsigned j; j <= 4 ==> a[j] != 0 }, \"\");
        __CPROVER_assert(__CPROVER_exists { int k; k > 2 && 6 > k && a[k] == 0 }, \"\");
    }";
    for change in [("0 <= i", "0 < i"), ("j <= 4", "j <= 5"), ("6 > k", "5 > k")] {
        twins(text, change, "");
    }
    for (old, new) in [("0 <= i && i < 6", "0 <= i || i < 6"), ("6 > k && ", "")] {
        Sandbox::with(text.replace(old, new))
            .quod("check a.c --harness harness")
            .refuses("between two bounds");
    }
    Sandbox::with(text.replace("unsigned j", "int j"))
        .quod("check a.c --harness harness")
        .refuses("no lower bound");
}

#[test]
fn a_contract_says_what_may_be_freed() {
    let text = "void drop(char *p, char *q)
        __CPROVER_requires(__CPROVER_is_fresh(p, 1) && __CPROVER_is_fresh(q, 1)) __CPROVER_frees(p) { free(p); }
        void harness(void) { char *p = malloc(1), *q = malloc(1); if (p && q) { drop(p, q); /**/ } }";
    twins(text, ("free(p)", "free(q)"), "--enforce-contract drop");
    twins(text, ("free(p)", "*p = 0"), "--enforce-contract drop");
    twins(
        &text.replace("/**/", "*q = 0;"),
        ("*q = 0", "*p = 0"),
        "--replace-call-with-contract drop",
    );
}
