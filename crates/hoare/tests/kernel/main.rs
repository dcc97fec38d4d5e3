//! The kernel proves the lectures' triples, and no invalid one.

mod generated;

use std::sync::Arc;

use quod_hoare::{Goal, Problem, Proof, Prover, Rule, Saved, finish};
use quod_while::Language;

const COUNT: &str = include_str!("../../../../examples/count.key");

fn prover() -> Prover {
    Prover::new(Arc::new(|| true))
}

fn start(text: &str) -> Proof {
    let language = if text.contains("\\hoare") { Language::Key } else { Language::While };
    Proof::new(Problem::read(language, text).unwrap_or_else(|it| panic!("{it}\n{text}")).into())
}

fn finished(mut proof: Proof) -> Proof {
    finish(&mut proof, 0, &Default::default(), &mut prover());
    proof
}

fn with_invariant(text: &str, invariant: &str, variant: &str) -> Proof {
    let mut proof = start(text);
    proof
        .apply(
            0,
            Rule::Invariant { invariant: invariant.into(), variant: variant.into() },
            &mut prover(),
        )
        .unwrap();
    finished(proof)
}

fn open_goals(proof: &Proof) -> Vec<String> {
    proof.open_goals(0).map(|it| proof.problem().dialect().goal(&proof.nodes()[it].goal)).collect()
}

#[test]
fn updates_become_parallel_as_in_the_lecture() {
    let proof = finished(start(include_str!("../../../../examples/swap.key")));
    let goal = |index: usize| proof.problem().dialect().goal(&proof.nodes()[index].goal);
    assert_eq!(goal(3), "{x = x0 & y = y0} [d := x || x := y || y := x] {x = y0 & y = x0}");
    assert_eq!(goal(4), "x = x0, y = y0 ⊢ y = y0 & x = x0");
    assert!(proof.is_closed());
}

#[test]
fn the_invariant_rule_forgets_the_precondition() {
    let weak = with_invariant(COUNT, "i <= n", "");
    assert_eq!(open_goals(&weak), ["i <= n, !(i < n) ⊢ i = m"]);
    let Goal::Formula { hypotheses, conclusion } = &*weak.nodes().last().unwrap().goal else {
        panic!()
    };
    let doubt = prover().doubt(weak.problem(), hypotheses, conclusion).unwrap();
    assert!(doubt.is_certain && doubt.state[0].1 != doubt.state[1].1, "{doubt:?}");
    assert!(with_invariant(COUNT, "i <= n & n = m", "").is_closed());
}

#[test]
fn total_correctness_needs_a_variant_that_falls_and_is_bounded() {
    let total = COUNT.replace("\\hoare", "\\hoareTotal");
    let rule = Rule::Invariant { invariant: "true".into(), variant: String::new() };
    assert!(start(&total).apply(0, rule, &mut prover()).is_err());
    for (variant, is_right) in
        [("n - i", true), ("0, n - i", true), ("-i", false), ("n", false), ("i, n - i", false)]
    {
        assert_eq!(
            with_invariant(&total, "i <= n & n = m", variant).is_closed(),
            is_right,
            "{variant}"
        );
    }
}

#[test]
fn each_valid_triple_is_proved_and_its_twin_is_not() {
    let fact = "function f(n) = if n <= 0 then 1 else n * f(n - 1);";
    let key = "\\programVariables { int x, y; boolean b; int[] a; } \\hoare { { x = 1 & y = 2 }";
    for (text, valid, invalid) in [
        ("ensures forall x : x > y -> x > $; y := x".into(), "y", "y + 1"),
        ("ensures exists k : k = x + $ && k = y; x := k; y := k".into(), "0", "1"),
        ("requires i != j; ensures a[i] = $; a[i] := 1; a[j] := 2".into(), "1", "2"),
        ("ensures a[i] = 1; a[i] := 1; a[$] := 2".into(), "i + 1", "j"),
        ("requires $; x := 1 / y".into(), "y > 0", "y >= 0"),
        ("if y $ && 1 / y = 1 then skip".into(), "!= 0", "!= 1"),
        ("ensures x = $; x := -7 / 2 * 10 + -7 % 2".into(), "-31", "-39"),
        ("ensures y = $; y := x; havoc x".into(), "old(x)", "x"),
        ("ensures x > $; choose { x := 1 } or { x := 2 }".into(), "0", "1"),
        ("function g() = x; ensures g() = $; x := x + 1".into(), "old(x) + 1", "old(g())"),
        ("modifies $; x := x + 1".into(), "x", "y"),
        ("ensures x = old(x); while y > 0 invariant x = old(x) do { y := y - 1; x := x + $ }".into(), "0", "1"),
        (format!("{fact} ensures f(5) = $; skip"), "120", "24"),
        ("function f(n) = if n <= 0 then 0 else f(n $) + 1; requires x > 0; ensures f(x) = f(x $) + 1; skip".into(), "- 1", "+ 0"),
        ("lemma wrong : false; ensures $; skip".into(), "true", "false"),
        (format!("{key} [x := y $ y := x] \\[{{ }}\\] {{ y = 1 }} }}"), "||", ","),
        (format!("{key} \\[{{ b = x < y; if (!b) x = 0; a[x] += 1; }}\\] {{ b = $ & x = 1 }} }}"), "TRUE", "FALSE"),
    ] as [(String, _, _); 17]
    {
        assert_eq!(open_goals(&finished(start(&text.replace('$', valid)))), [""; 0], "{text}");
        assert!(!finished(start(&text.replace('$', invalid))).is_closed(), "{text}");
    }
}

#[test]
fn first_order_rules_work_by_hand() {
    let text = "function f(n); requires y = x && forall m : m > 0 -> f(m) = 2 * m;
        ensures (x > 0 -> f(y) = 2 * x) && exists k : k > x; skip";
    let (mut proof, prover) = (start(text), &mut prover());
    let instantiate =
        |hypothesis, terms: &str| Rule::Instantiate { hypothesis, terms: terms.into() };
    let rewrite = |hypothesis| Rule::Rewrite { hypothesis, backwards: false };
    let rules = [
        Rule::Exit,
        Rule::Split,
        Rule::Introduce,
        instantiate(Some(1), "x"),
        rewrite(0),
        Rule::Detach { hypothesis: 3 },
        Rule::Close,
        rewrite(4),
    ];
    for rule in rules {
        let next = proof.open_goals(0).next().unwrap();
        proof.apply(next, rule, prover).unwrap();
    }
    assert!(open_goals(&proof)[0].ends_with("⊢ 2 * x = 2 * x"), "{:?}", open_goals(&proof));
    let last = proof.open_goals(0).last().unwrap();
    assert!(proof.apply(last, instantiate(None, "nobody"), prover).is_err());
    proof.apply(last, instantiate(None, "x"), prover).unwrap();
    assert!(proof.apply(last + 1, Rule::Close, prover).is_err());
    proof.prune(last);
    assert!(finished(proof).is_closed());
}

#[test]
fn a_saved_proof_is_replayed_and_a_changed_one_rejected() {
    let load = |text: &str| Saved::parse(text).and_then(|it| it.replay(&mut prover()));
    // It is as the first release of the format wrote it, and must never be made again.
    let text = include_str!("format-1.proof");
    assert!(
        load(text).unwrap().is_closed()
            && load(&format!("\u{feff}{}", text.replace('\n', "\r\n"))).is_ok()
    );
    let again =
        Saved::of("count.key", COUNT, &with_invariant(COUNT, "i <= n & n = m", "")).to_text();
    assert_eq!(load(&again).unwrap().steps(), load(text).unwrap().steps());
    for (from, to, cause) in [
        ("i <= n & n = m", "i <= n", "step 7 is rejected"),
        ("{ i = m }", "{ i = m + 1 }", "step 7 is rejected"),
        ("\"assignment\"", "\"close\"", "step 3 is rejected"),
        ("{\"rule\": \"close\"}\n", "null\n", "claims to be closed"),
        ("{\"rule\": \"close\"}\n", "{\"rule\": \"close\"}, null\n", "8 steps for 7 goals"),
        ("\"exit\"", "\"trust\"", "damaged"),
        ("\"format\": 1", "\"format\": 2", "format 2"),
    ] {
        let fault =
            load(&text.replace(from, to)).err().unwrap_or_else(|| panic!("{to} was accepted"));
        assert!(fault.message.contains(cause), "{fault}");
    }
}

#[test]
fn a_formula_that_explodes_is_refused() {
    let mut proof = finished(start(&format!("ensures x >= 0; {}", "x := x * x;".repeat(40))));
    let last = proof.nodes().len() - 1;
    assert!(
        proof
            .apply(last, Rule::Assignment, &mut prover())
            .unwrap_err()
            .message
            .contains("more than")
    );
}
