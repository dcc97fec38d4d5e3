//! What is written as a person would comes back as it was; anything else comes back tidier.

use super::*;

const DECLARATIONS: &str = r"
    struct item { char tag; int key; short parts[4]; struct item *next; };
    int table[8][3], total;
    /*@ predicate Sorted(int *a, integer n) = \forall integer k; 0 < k < n ==> a[k - 1] <= a[k];
        predicate Same{K, L}(int *a, integer n) = \forall integer k; 0 <= k < n ==> \at(a[k], K) == \at(a[k], L);
        logic integer twice(integer x) = 2 * x; */";

fn in_c(clauses: &[impl AsRef<str>], earlier: Time) -> Vec<String> {
    let clauses: String = clauses.iter().map(|it| format!("{};\n", it.as_ref())).collect();
    let compiled = c(&format!(
        "{DECLARATIONS}
         void f(int *a, int *p, struct item *s, int i, int n, unsigned u) {{
             int local[4] = {{0}}, cell = 0, *alias = &cell, half = n / 2;
             /*@ {clauses} */
             while (i < n) {{ a[i++] = *alias + local[0] + half; p++; u--; total++; }}
         }}"
    ));
    spelled(&Source::c(&compiled), &written(&compiled.program, earlier))
}

fn invariants(formulas: &[&str]) -> Vec<String> {
    formulas.iter().map(|it| format!("loop invariant {it}")).collect()
}

#[test]
fn acsl_comes_back_as_it_was_written() {
    let clauses = invariants(&[
        r"0 <= i <= n",
        r"i - (n - u) * u == n / (2 * i) - u % 3",
        r"(i == 0 && u != 1) || n < 0 ==> !Sorted(a + i, n - i)",
        r"(i < 0 ==> u == 0) ==> n == 1",
        r"i < n <==> u == 0",
        r"\forall integer j, k; 0 <= j < k < i ==> a[j] <= a[k]",
        r"i == 0 || (\exists integer k; 0 <= k < i && a[k] == *p)",
        r"\forall integer k; i <= k < n ==> a[k] == \at(a[n - k - 1], Pre)",
        r"\at(a[\at(i, Here)], Pre) + \at(u, Pre) == twice(u)",
        r"Same{Pre, Here}(a, i) && Sorted{Pre}(p, n)",
        r"s->key + s[i].parts[u] == s->next->next->tag",
        r"table[i][u + 1] + local[i] + cell == total - \at(total, Pre)",
        r"Sorted(&local[0], 4) && Sorted(&table[i][0], 3)",
        r"a <= p <= a + n && p - a == i",
        r"p != \null && \valid(a + (i .. n - 1)) && \valid_read(s)",
        r"\separated(a + (0 .. n - 1), &cell)",
        r"total == \sum(0, i - 1, \lambda integer k; a[k] * u)",
        r"(unsigned char)(u + 1) == (i < 0 ? -i : i)",
        r"((u & 3) << 1) == i",
    ]);
    assert_eq!(in_c(&clauses, Time::Pre), clauses);
}

#[test]
fn frames_come_back_as_they_were_written() {
    for regions in
        [r"\nothing", "a[0 .. n - 1], *p", "s->key, s[i].parts[1 .. u], cell", "local[0 .. 3], *s"]
    {
        let clauses = [format!("loop assigns {regions}")];
        assert_eq!(in_c(&clauses, Time::LoopEntry), clauses);
    }
}

#[test]
fn a_frame_that_is_as_large_as_its_object_names_all_of_it() {
    let clauses = ["loop assigns a[i .. i + 9999999999], table[0][0 .. 9999999999]"];
    assert_eq!(in_c(&clauses, Time::LoopEntry), ["loop assigns a[i ..], table[0 .. 7][0 .. 2]"]);
}

#[test]
fn acsl_is_tidied() {
    let (clumsy, tidy): (Vec<_>, Vec<_>) = [
        (r"0 - i + (n - 1) + 1 >= 0 * u", r"0 <= n - i"),
        (r"i <= n && u < 5 && 0 <= i", r"0 <= i <= n && u < 5"),
        (r"i <= 0 && 0 <= n", r"i <= 0 && 0 <= n"),
        (r"!(i < n) && !(u == 1)", r"n <= i && u != 1"),
        (r"\let d = n - i; d * 2 > d + u", r"n - i + u < 2 * n - 2 * i"),
        (
            r"\at(n, LoopEntry) + \at(half, LoopEntry) == \at(i, LoopEntry)",
            r"n + half == \at(i, LoopEntry)",
        ),
        (
            r"\forall integer i; a[i] < \at(a[i + half], LoopEntry)",
            r"\forall integer k; a[k] < \at(a[k + half], LoopEntry)",
        ),
        (r"*(a + 1 + i) == *(p + 0)", r"a[i + 1] == *p"),
    ]
    .into_iter()
    .unzip();
    assert_eq!(in_c(&invariants(&clumsy), Time::LoopEntry), invariants(&tidy));
}

#[test]
fn a_hidden_variable_is_never_named() {
    let compiled = c("void f(int x, int n) {
                          /*@ loop invariant x <= n; */ while (x < n) x++;
                          { int x = n; while (x > 0) x--; }
                      }");
    let mut annotations = written(&compiled.program, Time::Pre);
    let order = analysis::Order::of(&compiled.program.procedures[annotations[0].procedure]);
    let head = order.blocks.iter().copied().rfind(|&block| order.loops[block].is_some());
    annotations.push(Inferred { head, ..annotations[0].clone() });
    assert_eq!(spelled(&Source::c(&compiled), &annotations), ["loop invariant x <= n", "nothing"]);
}

#[test]
fn while_comes_back_as_it_was_written() {
    let clauses = [
        "0 <= i <= n",
        "y * (n - i)! = n! && x != old(x)",
        "forall k : i <= k < n -> a[k] = old(a)[k] + f(k, a)",
        "i = 0 || (exists j, k : j < k && a[j] / 2 = k)",
        "x = (if i < 0 then 1 - i else i) <-> !g(i)",
    ];
    let clauses = clauses.map(|it| format!("invariant {it}"));
    let program = small(&format!(
        "function f(v, b[]) = b[v] + n; function g(v) = v > 0;
         while i < n {} do {{ a[i] := y; i := i + 1; x := i }}",
        clauses.join(" ")
    ));
    assert_eq!(spelled(&Source::small(&program), &written(&program, Time::Pre)), clauses);
}
