//! Test-Comp's properties, and its format.

use std::collections::BTreeSet;

use crate::sandbox::Sandbox;

const PROGRAM: &str =
    "int __VERIFIER_nondet_int(void); unsigned char __VERIFIER_nondet_uchar(void);
void reach_error(void) { __builtin_abort(); }
int main(void) {
    int x = __VERIFIER_nondet_int();
    if (x > 100) return 1;
    if (x == -7 && __VERIFIER_nondet_uchar() == 200) reach_error();
    return 0;
}
";

fn inputs(testcase: &str) -> Vec<i64> {
    let inputs = testcase.split("<input>").skip(1);
    inputs.map(|rest| rest.split_once("</input>").unwrap().0.parse().unwrap()).collect()
}

#[test]
fn the_error_call_is_covered() {
    let sandbox = Sandbox::with("").and("a&b.c", PROGRAM).and_property("coverage-error-call");
    let sandbox =
        sandbox.and("all.prp", include_str!("../../../../tests/properties/coverage-branches.prp"));
    sandbox.quod("test a&b.c --property all.prp --out out").exits(1);
    sandbox.quod("test a&b.c --property p.prp --data-model ILP32 --out out").exits(1);
    assert!(!sandbox.path().join("out/testcase-2.xml").exists());
    let (testcase, metadata) =
        (sandbox.read("out/testcase-1.xml"), sandbox.read("out/metadata.xml"));
    assert!(testcase.lines().nth(1).unwrap().starts_with("<!DOCTYPE testcase PUBLIC"));
    assert!(testcase.contains("<testcase coversError=\"true\">"));
    assert_eq!(inputs(&testcase), [-7, 200]);
    let hash = sandbox.shell("sha256sum <'a&b.c'").stdout[..64].to_owned();
    let mut rest = metadata.as_str();
    for part in [
        ">C<",
        "Quod",
        "@CALL(reach_error)",
        "a&amp;b.c",
        &hash,
        ">main<",
        "32bit",
        "<creationtime>",
    ] {
        rest = rest.split_once(part).unwrap_or_else(|| panic!("no {part} in {metadata}")).1;
    }
}

#[test]
fn every_branch_is_covered_even_where_nothing_can_fail() {
    let sandbox = Sandbox::with(PROGRAM.replace("reach_error();", "return 2;"))
        .and_property("coverage-branches");
    let report = sandbox.quod("test a.c --property p.prp --out out --format json").exits(0).json();
    let branches = &report["suite"]["branches"];
    assert_eq!(branches["covered"], branches["total"]);
    let way = |test: &serde_json::Value| match inputs(
        &sandbox.read(test["testcase"].as_str().unwrap()),
    )[..]
    {
        [101..=i64::MAX] => "large",
        [-7, 200] => "both",
        [-7, _] => "first",
        _ => "neither",
    };
    assert_eq!(BTreeSet::from_iter(report["tests"].as_array().unwrap().iter().map(way)).len(), 4);
}

#[test]
fn other_coverage_is_refused() {
    let sandbox = Sandbox::with(PROGRAM).and_property("coverage-branches");
    sandbox.quod("check a.c --property p.prp").refuses("`quod test` takes");
    let sandbox = sandbox.and("p.prp", "COVER( init(main()), FQL(COVER EDGES(@BASICBLOCKENTRY)) )");
    sandbox.quod("test a.c --property p.prp").refuses("does not know this coverage property");
}
