//! Witnesses say what is true of the program. `integrations/benchexec` reads them as YAML.

use crate::sandbox::Sandbox;

const HEAD: &str = "void reach_error(void);\nint __VERIFIER_nondet_int(void);\nunsigned __VERIFIER_nondet_uint(void);\n";

fn witness(body: &str, property: &str, code: i32) -> String {
    let sandbox = Sandbox::with(format!("{HEAD}{body}")).and_property(property);
    sandbox.quod("check a.c --property p.prp --witness w.yml").exits(code);
    sandbox.read("w.yml")
}

fn values(witness: &str) -> Vec<String> {
    witness
        .lines()
        .filter_map(|it| serde_json::from_str(it.trim().strip_prefix("value: ")?).ok())
        .collect()
}

#[test]
fn invariants_hold_and_do_not_overflow() {
    for body in [
        "int main(void) { int n = __VERIFIER_nondet_int(), x = n, y = 0; if (n < 0) return 0;
            while (HERE x > 0) x--, y++; if (y != n) reach_error(); }",
        "int main(void) { unsigned n = __VERIFIER_nondet_uint(), i, twice = 0; int minus = -5;
            for (i = 0; HERE i < n; i++) twice += 2; if (twice != 2 * n || minus > 0) reach_error(); }",
    ] {
        let [invariant] = &values(&witness(&body.replace("HERE", ""), "unreach-call", 0))[..] else { panic!("{body}") };
        let checked = |claim: &str| Sandbox::with(format!("{HEAD}{}", body.replace("HERE", &format!("assert({claim}),")))).quod("check a.c");
        checked(invariant).exits(0);
        checked(&format!("!({invariant})")).exits(1);
    }
}

#[test]
fn the_results_of_a_violation_lead_to_its_target() {
    let body = "int main(void) {
  int a = __VERIFIER_nondet_int(), b = __VERIFIER_nondet_int();
  if (a < -5 && b > 0 && (a - b) / 2) return 1;
}";
    let found = witness(body, "no-overflow", 1);
    assert!(found.ends_with("line: 6\n              column: 7\n"), "{found}");
    let inputs = values(&found).join(",").replace("\\result == ", "");
    Sandbox::with(format!("{HEAD}{body}")).quod(&format!("run a.c --input={inputs}")).exits(134);
}

#[test]
fn a_witness_needs_a_property_and_a_place_of_its_own() {
    let sandbox = Sandbox::with("int main(void) {}").and_property("unreach-call");
    sandbox.quod("check a.c --witness w.yml").refuses("--property");
    sandbox.quod("check a.c --property p.prp --witness a.c").refuses("is an input");
    sandbox.quod("check a.c --property p.prp --witness absent/w.yml").refuses("cannot write");
}
