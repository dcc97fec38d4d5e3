//! Reproducers evaluate the annotation that was refuted. In the programs, `// fails` marks a clause
//! that its reproducer must find false, and `// faults` an access that a sanitizer must see.

use crate::native::reproduce;
use crate::sandbox::Sandbox;

fn assert_reproduced(source: &str) {
    let sandbox = Sandbox::with(source);
    let report =
        sandbox.quod("check a.c --checks=-overflow --timeout 20 --format json").exits(1).json();
    let checks = report["checks"].as_array().unwrap();
    let marked = (1..)
        .zip(source.lines())
        .filter_map(|(number, line)| Some((number, line.rsplit_once("// fa")?.1 == "ils")));
    for (line, is_clause) in marked {
        let check = checks.iter().find(|it| it["line"] == line && it["status"] == "refuted");
        let check = check.unwrap_or_else(|| panic!("nothing is refuted at line {line}"));
        let said = reproduce(&check["counterexample"], sandbox.path()).unwrap();
        let is_seen = match is_clause {
            true => {
                said.starts_with(&format!("a.c:{line}: "))
                    && said.trim_end().ends_with(check["text"].as_str().unwrap())
            }
            false => said.contains("AddressSanitizer") && said.contains(&format!("a.c:{line}")),
        };
        assert!(is_seen, "line {line}: {said}");
    }
}

#[test]
fn a_contract_fails_natively() {
    let source = include_str!("annotated/contracts.c");
    assert_reproduced(source);
}

#[test]
fn an_annotation_in_code_fails_natively() {
    let source = include_str!("annotated/code.c");
    assert_reproduced(source);
}

#[test]
fn trusted_contracts_are_replayed_and_lemmas_are_evaluated() {
    let source = include_str!("annotated/trusted.c");
    assert_reproduced(source);
}

#[test]
fn a_clause_fails_only_once_it_is_false() {
    let source = "#include <stdio.h>
        void fill(int *a) {
            //@ loop invariant \\forall integer k; 0 <= k < i ==> a[k] == \\at(a[k], Pre) + 1;
            for (int i = 0; i < 9; i++) { a[i] += i != 6; fprintf(stderr, \"%d\", i); }
        }
        int main(void) { int a[9] = {0}; fill(a); }";
    let sandbox = Sandbox::with(source);
    let report = sandbox.quod("check a.c --format json").exits(1).json();
    let found = &crate::sandbox::first(&report, "refuted")["counterexample"];
    let said = reproduce(found, sandbox.path()).unwrap();
    assert!(said.starts_with("0123456a.c:3: the invariant is false"), "{said}");
}

#[test]
fn what_a_run_cannot_evaluate_is_said() {
    let sandbox = Sandbox::with("void f(void) { int x; /*@ assert \\initialized(&x); */ }");
    let report = sandbox.quod("check a.c --format json").exits(1).json();
    let found = &crate::sandbox::first(&report, "refuted")["counterexample"];
    assert!(found["note"].as_str().unwrap().contains("`\\initialized`"));
    let said = reproduce(found, sandbox.path()).unwrap();
    assert!(said.contains("cannot tell whether the check holds"), "{said}");
}
