//! Certificates of each kind of proof pass the checker, and no spoiled one does.

use std::fs;

use serde_json::{Value, json};

use crate::sandbox::{Ran, Sandbox, repository};

const HEAD: &str = "#include <stdlib.h>\nvoid assert(int); int input(void);\n";
const COUNTERS: &str = "int main(void) { int n = input(), x = n, y = 0; if (n < 0) return 0;
    while (x > 0) x--, y++;
    assert(y == n); }";

fn certified(sandbox: Sandbox, options: &str) -> Sandbox {
    let report = sandbox
        .quod(&format!("check {options} --certify --timeout 60 --format json"))
        .exits(0)
        .json();
    assert_eq!(report["certificate"]["uncertified"], json!([]), "{options}");
    assert_ne!(report["certificate"]["certified"], json!([]));
    sandbox.quod("recheck --timeout 120").exits(0).prints("accepted");
    sandbox
}

fn spoiled(
    sandbox: &Sandbox,
    (file, options): (&str, &str),
    change: impl FnOnce(&str) -> String,
) -> Ran {
    let (path, text) = (
        format!("quod-out/certificate/{file}"),
        sandbox.read(&format!("quod-out/certificate/{file}")),
    );
    assert_ne!(
        fs::write(sandbox.path().join(&path), change(&text)).map(|()| sandbox.read(&path)).unwrap(),
        text
    );
    let ran = sandbox.quod(&format!("recheck {options}"));
    fs::write(sandbox.path().join(&path), text).unwrap();
    ran
}

fn edited(sandbox: &Sandbox, change: impl FnOnce(&mut Value)) -> Ran {
    spoiled(sandbox, ("certificate.json", ""), |text| {
        let mut certificate = serde_json::from_str(text).unwrap();
        change(&mut certificate);
        certificate.to_string()
    })
}

#[test]
fn no_certificate_serves_for_the_broken_twin_of_its_program() {
    for (body, options, (old, new)) in [
        (COUNTERS, "", ("y++", "y += 2")),
        (
            "int main(void) { int n = input() & 7, s = 0; for (int i = 0; i < n; i++) s += 2; assert(s < 15); }",
            "--engine bmc",
            ("& 7", "& 15"),
        ),
        (
            "int main(void) { unsigned s = 1; for (int i = 0; i < 9000; i++) s *= 3; assert(s % 2); }",
            "--engine run",
            ("*= 3", "*= 6"),
        ),
        (
            "int main(void) { int n = input(), s = 0, i = 0; if (n < 0 || n > 40000) return 0; while (i < n) s += 2 * i + 1, i++; assert(s == n * n); }",
            "",
            ("+ 1,", "+ 3,"),
        ),
        (
            "int f(int n) { return n <= 0 ? 0 : f(n - 1) + 1; } int main(void) { int n = input(); assert(n < 0 || f(n) == n); }",
            "",
            ("? 0", "? -1"),
        ),
        (
            "int main(void) { int a = input(), b = input(); while (a > 0) if (b > 0) b--; else a--, b = input(); }",
            "--checks termination",
            ("a--", "a -= b == 5"),
        ),
        (
            "int main(void) { int n = input(), k = input(); if (k < 0 || n <= k || n > 900000) return 0; int a[n]; for (int i = 0; i < n; i++) a[i] = i + 1; assert(a[k] == k + 1); }",
            "--checks assert",
            ("i + 1;", "i + 2;"),
        ),
        (
            "int main(void) { int n = input(), k = input(); if (k < 0 || n <= k || n > 900000) return 0; int a[n]; for (int i = 0; i < n; i++) a[i] = 7; assert(a[k] == 7); }",
            "--checks assert --engine abstract",
            ("= 7;", "= 7 + (i == 99);"),
        ),
        (
            "int main(void) { unsigned a = input(), b = input(), was = a; if (a > 60 || b > 60) return 0; while (b) { int t = a % b; a = b, b = t; } assert(!a || was % a == 0); }",
            "--checks assert",
            ("a % b;", "a % b / 2;"),
        ),
        (
            "int main(void) { int p = input(), q = input(); if (q) goto end; if (p) { if (!p) goto end; } else if (p) goto end; return 0; end: assert(q); }",
            "--checks assert",
            ("(!p)", "(p)"),
        ),
        (
            "int main(void) { int **p = malloc(8); if (!p) return 0; *p = malloc(4); if (input() > 3) free(*p), *p = 0; free(*p); free(p); }",
            "",
            ("free(*p), *p = 0", "free(0), *p = 0"),
        ),
        (
            "/*@ requires \\valid(p) && *p < 9; ensures *p == \\old(*p) + 1; */ void f(int *p) { *p += 1; }",
            "",
            ("+= 1", "+= 2"),
        ),
        (
            "/*@ requires \\valid(p + (0..1)) && \\forall boolean b; p[b ? 1 : 0] > 0; */ void f(int *p) { /*@ assert \\forall boolean b; p[b ? 1 : 0] >= 0; */ }",
            "",
            (">= 0", "> 1"),
        ),
    ] {
        let sandbox =
            certified(Sandbox::with(format!("{HEAD}{body}")), format!("a.c {options}").trim());
        let twin = Sandbox::with(format!("{HEAD}{}", body.replace(old, new)))
            .quod(&format!("check a.c {options} --dump ir"));
        // A solver may find no model of a quantifier, however long it has.
        let ran = spoiled(&sandbox, ("program.ir", "--timeout 2"), |_| twin.stdout);
        assert!(matches!(ran.code, Some(1 | 3)), "{body}: {ran:?}");
    }
}

#[test]
fn while_programs_are_certified() {
    for name in ["division", "count_to_five", "procedure_call"] {
        let text = fs::read(repository().join(format!("examples/{name}.while"))).unwrap();
        certified(Sandbox::with("").and("a.while", text), "a.while");
    }
}

#[test]
fn a_weakened_fact_or_a_missing_obligation_is_rejected() {
    let sandbox = certified(Sandbox::with(format!("{HEAD}{COUNTERS}")), "a.c --checks assert");
    let facts = |facts: Value| {
        edited(&sandbox, |it| it["proofs"][0]["cycles"][0]["by"]["induction"]["invariants"] = facts)
            .exits(1)
    };
    facts(json!(["(bvslt (_ bv4294967295 32) |now y|)"])).prints("`main.assert.1` does not hold");
    for wrong in [
        "false",
        "(= |now y| (_ bv0 32))",
        "true)) (assert false",
        "(bvadd |now x| true)",
        "|now nothing|",
    ] {
        facts(json!([wrong])).prints("does not hold");
    }
    edited(&sandbox, |it| it["proofs"][0]["cycles"][0]["by"] = json!({ "bound": 9 }))
        .exits(1)
        .prints("`bounds`");
    edited(&sandbox, |it| drop(it["proofs"][0]["obligations"].as_array_mut().unwrap().pop()))
        .exits(1)
        .prints("is missing");
    edited(&sandbox, |it| it["proofs"] = json!([])).exits(1).prints("has no proof");
    edited(&sandbox, |it| it["format"] = json!(2)).refuses("format 2");
    spoiled(&sandbox, ("program.ir", ""), |text| text[..text.len() / 2].into())
        .refuses("program.ir");
    sandbox
        .shell("for file in quod-out/certificate/*.smt2; do cvc5 \"$file\"; done | sort -u")
        .prints("unsat");
    fs::remove_file(sandbox.path().join("quod-out/certificate/1-main.assert.1.smt2")).unwrap();
    sandbox.quod("recheck").exits(1).prints("`main.assert.1` is missing");
}

#[test]
fn an_induction_forgets_what_earlier_rounds_and_nested_calls_have_done() {
    let writable = [
        "(|now writable| |now p.object| |now p| (_ bv4 64))",
        "(not (= |now p.object| (_ bv2 32)))",
    ];
    for (text, check, head, invariants) in [
        (
            "int nd(void); int *f(void) { int *p = __builtin_alloca(4), *first = p; while (nd()) p = __builtin_alloca(4);
                if (p == first) return 0; return p; }
             int main() { int *p = f(); if (p) *p = 1; return 0; }",
            "main.pointer.1",
            1,
            &writable[..],
        ),
        (
            "#include <string.h>\nint g[1], sink; void f(int n) { if (n == 0) { int u[1]; memcpy(g, u, 4); return; }
                g[0] = 1; for (int i = 0; i < 2; i++) { sink = g[0]; f(0); } }
             int main() { f(1); return 0; }",
            "f.uninit.1",
            3,
            &[],
        ),
    ] {
        let by = |facts: &[&str]| json!({ "induction": { "depth": 0, "invariants": facts, "summary": [], "ranking": [] } });
        let mut cycles = vec![json!({ "procedure": "f", "head": head, "by": by(invariants) })];
        cycles.extend(invariants.is_empty().then(|| json!({ "procedure": "f", "head": null, "by": by(&[]) })));
        let (entry, round) = (format!("f.loop{head}.entry"), format!("f.loop{head}.round"));
        let obligations = ["bounds", "modelled", &entry, &round, "f.recursion.call", "f.recursion.return", check];
        let proof = json!({ "entry": 0, "checks": [check], "cycles": cycles, "obligations": obligations });
        let sandbox = obligations.iter().fold(Sandbox::with(text), |it, name| it.and(&format!("1-{name}.smt2"), ""));
        let program = sandbox.quod("check a.c --dump ir").stdout;
        let sandbox = sandbox.and("program.ir", program);
        let sandbox = sandbox.and("certificate.json", json!({ "format": 1, "checks": [check], "proofs": [proof] }).to_string());
        sandbox.quod("recheck .").exits(1).prints(&format!("`{check}` does not hold"));
    }
}

#[test]
fn a_solver_that_babbles_accepts_nothing() {
    let sandbox = certified(Sandbox::with(format!("{HEAD}{COUNTERS}")), "a.c --checks assert");
    sandbox.quod("recheck --solver cvc5").exits(0).prints("(by cvc5)");
    let sandbox = sandbox.and_script("cvc5", "echo unsat; echo '(error \"x\")'");
    let mut command = sandbox.command("recheck --solver cvc5");
    Ran::from(command.env("QUOD_CVC5", sandbox.path().join("cvc5")).output().unwrap())
        .exits(3)
        .prints("undecided");
}

#[test]
fn a_file_that_the_user_changed_is_kept() {
    let sandbox = certified(Sandbox::with(format!("{HEAD}{COUNTERS}")), "a.c --checks assert");
    let sandbox = certified(sandbox, "a.c").and("quod-out/certificate/certificate.json", "mine");
    sandbox.quod("check a.c --certify").refuses("will not be overwritten");
}

#[test]
fn the_first_format_is_still_accepted() {
    let sample = repository().join("crates/quod/tests/cli/certificate/format-1");
    Sandbox::with("").quod(&format!("recheck '{}'", sample.display())).exits(0).prints("accepted");
}
