//! `quod mark`: a solution passes only by proving the exercise that was set.

use crate::sandbox::Sandbox;

/// Marks the template after each edit, and holds its row to a result and a part of a reason.
fn marks(name: &str, template: &str, cases: &[(&[(&str, &str)], &str)]) {
    let mut sandbox = Sandbox::with("").and(name, template);
    for (index, (edits, _)) in cases.iter().enumerate() {
        let text =
            edits.iter().fold(template.to_owned(), |text, (from, to)| text.replacen(from, to, 1));
        sandbox = sandbox.and(&format!("in/{index:02}/{name}"), text);
    }
    let table = sandbox.quod(&format!("mark {name} in")).exits(1).stdout;
    assert_eq!(table.lines().count(), 1 + cases.len(), "{table}");
    for (row, (_, expected)) in table.lines().skip(1).zip(cases) {
        assert!(expected.split('…').all(|part| row.contains(part)), "no {expected} in {row}");
    }
}

#[test]
fn while_solutions_may_add_only_what_is_checked() {
    let template = "ensures i = max(n, 0);\ni := 0;\nwhile i < n do i := i + 1;\nassert i >= 0\n";
    let right = (" do", " invariant 0 <= i <= max(n, 0) do");
    marks(
        "e.while",
        template,
        &[
            (&[right], ",passed,"),
            (
                &[
                    right,
                    ("i := i + 1", "{ assert i < n;\r\n i := i+1 }"),
                    ("ensures", "\u{feff}function two() = 2; ensures"),
                ],
                ",passed,",
            ),
            (
                &[(" do", " invariant 0 <= i do")],
                ",open,…line 1: ensures…does not follow from the invariant",
            ),
            (&[(" do", " invariant i = 0 do")], ",refuted,…line 3: invariant `i = 0` is false"),
            (
                &[right, ("max(n, 0);", "i;")],
                ",changed,…where the template has `ensures i = max ( n , 0 )`",
            ),
            (&[right, ("i + 1", "n")], ",changed,…line 3"),
            (&[right, (";\nassert i >= 0", "")], ",changed,…assert"),
            (&[("i := 0", "assume false; i := 0")], ",changed,…assume"),
            (&[("ensures", "axiom false; ensures")], ",changed,…axiom"),
            (&[("i := 0", "(| false |) i := 0")], ",changed,"),
            (&[("ensures", "function max(a, b) = i; ensures")], ",changed,…function max"),
            (&[("i := 0", "assert verified {} false; i := 0")], ",changed,…verified"),
            (&[("i := 0", "i :=")], ",unreadable,…line 2"),
            (&[("ensures", "\0")], ",unreadable,"),
        ],
    );
}

#[test]
fn c_solutions_may_add_only_what_is_checked() {
    let template = "#include <assert.h>\n/*@ predicate same(integer a, integer b) = a == b; */
        /*@ requires n >= 0; ensures same(\\result, n); */
        int count(int n) {\nint i = 0;\n/*@ loop assigns i; */ while (i < n) i++;\nassert(i >= 0);\nreturn i; }\n";
    let right = ("loop assigns", "loop invariant 0 <= i <= n;\n\nloop assigns");
    marks(
        "e.c",
        template,
        &[
            (
                &[
                    right,
                    ("int i = 0;", "int i = 0; //@ assert \\forall integer k; k > i ==> k > 0;"),
                ],
                ",passed,",
            ),
            (&[], ",open,"),
            (&[right, ("n >= 0;", "n >= 0; requires \\false;")], ",changed,…requires"),
            (&[("int i = 0;", "int i = 0; //@ admit \\false;")], ",changed,"),
            (&[("int i = 0;", "int i = 0; //@ ghost int g = n;")], ",changed,"),
            (&[("a == b;", "a == b; predicate same(int a, int b) = \\true;")], ",changed,"),
            (&[right, ("#include", "#define NDEBUG\n#include")], ",changed,"),
        ],
    );
}

#[test]
fn saved_proofs_are_replayed_and_names_stay_text() {
    let proof = include_str!("../../../hoare/tests/kernel/format-1.proof");
    let sandbox = Sandbox::with("")
        .and("count.key", include_str!("../../../../examples/count.key"))
        .and("in/=1+1, \"a\".proof", proof)
        .and("in/b.proof", proof.replace("i <= n & n = m", "i <= n"))
        .and("in/c.proof", proof.replace("n >= 0 &", "false &"))
        .and("in/d.pdf", "");
    let ran =
        sandbox.quod("mark count.key in").exits(1).prints("\"'=1+1, \"\"a\"\".proof\",passed,\n");
    ran.prints("b.proof,rejected,step 7").prints("c.proof,changed,").prints("d.pdf,unreadable,");
    sandbox.quod("explain proof in/b.proof").refuses("step 7 is rejected");
    sandbox.quod("explain proof in/c.proof").exits(0);
    sandbox.quod("mark count.key nowhere").refuses("cannot read nowhere");
}

#[test]
fn a_pragma_cannot_change_the_exercise() {
    let (start, f) =
        ("int one(void) { return 1; }\nint two(void);\n", "int f(void) { return 1 / two(); }\n");
    let sandbox = Sandbox::with(format!("{start}{f}"))
        .and("in/a.c", format!("#pragma weak two = one\n{start}{f}"))
        .and("in/b.c", format!("{start}#include \".a.h\"\n"))
        .and("in/.a.h", "#pragma GCC system_header\n#include \".b.h\"\n")
        .and("in/.b.h", f);
    sandbox.quod("mark a.c in").exits(1).prints("a.c,changed,").prints("b.c,changed,");
}

#[test]
fn a_saved_proof_passes_only_for_the_whole_exercise() {
    let (exit, close) =
        (serde_json::json!({ "rule": "exit" }), serde_json::json!({ "rule": "close" }));
    let by_invariant = serde_json::json!([{ "rule": "invariant", "invariant": "true" }, close, exit, close, exit, close]);
    for (source, steps, kind) in [
        (
            "procedure p() ensures false; { skip } skip",
            serde_json::json!([exit, close]),
            "procedures",
        ),
        ("lemma l : false; skip", serde_json::json!([exit, close]), "lemmas"),
        ("skip; (| false |) skip", serde_json::json!([exit, close]), "midconditions"),
        ("while x > 0 do skip", by_invariant, "termination"),
    ] {
        let proof = serde_json::json!({ "format": 1, "name": "e.while", "source": source, "closed": true, "steps": steps });
        let sandbox = Sandbox::with("").and("e.while", source).and("in/a.proof", proof.to_string());
        sandbox
            .quod("mark e.while in --checks +termination")
            .exits(1)
            .prints(&format!("open,the proof says nothing of the template's {kind}"));
    }
}
