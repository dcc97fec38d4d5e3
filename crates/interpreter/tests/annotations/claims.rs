//! What each role does when its formula is false or unknown.

use crate::support::{NONE, Script, c, while_program};

#[test]
fn an_execution_goes_on_from_a_broken_claim() {
    let program = while_program(
        "ensures i = 0;
         i := 0; while i < 5 invariant 0 <= i && i < 3 invariant i > 0 do i := i + 1",
    );
    let found = Script::default().replay(&program, "main");
    let details: Vec<_> = found.iter().map(|it| it.detail.as_deref().unwrap()).collect();
    assert!(details[0].starts_with("on entry to the loop, `i > 0` is false"), "{details:?}");
    assert!(details[1].starts_with("after round 3 of the loop, `i < 3` is false"), "{details:?}");
    assert!(details[2].starts_with("`i = 0` is false"), "{details:?}");
    assert!(found.windows(2).all(|pair| pair[0].trace.len() < pair[1].trace.len()));
}

#[test]
fn rounds_are_counted_from_the_latest_entry() {
    let program = while_program(
        "i := 0; while i < 4 do { j := 0; while j < 2 invariant i + j < 4 do j := j + 1; i := i + 1 }",
    );
    let found = Script::default().replay(&program, "main");
    assert!(found[0].detail.as_ref().unwrap().starts_with("after round 2 of"));
}

#[test]
fn a_detail_gives_the_witness() {
    let program = while_program("assert forall i : 0 <= i < 3 -> a[i] < 5");
    let found = Script { words: vec![1, 8], ..Script::default() }.replay(&program, "main");
    let detail = found[0].detail.as_ref().unwrap();
    assert!(detail.contains("for i = 1") && detail.contains("8 and 5"), "{detail}");
    assert!(found[0].memory.shown.iter().any(|it| (&*it.name, &*it.value) == ("a[1]", "8")));
}

#[test]
fn a_wrong_call_breaks_no_promise_of_the_callee() {
    let program = c(r"/*@ requires x > 0; ensures \result > 0; */ int f(int x) { return x; }
        int input(void); int main(void) { return 1 / f(input()); }");
    assert_eq!(Script::default().refuted(&program, "main"), ["requires", "division"]);
}

const OPAQUE: &str = "function f(n);";

#[test]
fn nothing_is_refuted_after_an_unknown_assumption() {
    let program = while_program(&format!("{OPAQUE} requires f(1) > 0; ensures false; y := 1 / x"));
    assert_eq!(Script::default().refuted(&program, "main"), NONE);
    assert_eq!(Script::with(&[("x", 1)]).refuted(&program, "main"), NONE);
}

#[test]
fn an_unknown_claim_does_not_stand_in_the_way() {
    let program = while_program(&format!("{OPAQUE} ensures f(1) > 0; ensures false; skip"));
    assert_eq!(Script::default().refuted(&program, "main"), ["ensures"]);
}

#[test]
fn the_oracle_may_judge_what_is_unknown() {
    let program = while_program(&format!("{OPAQUE} requires f(x) > 0; ensures f(x) > 1; skip"));
    for (verdict, count) in [(Some(true), 1), (Some(false), 0), (None, 0)] {
        let mut script = Script { verdict, ..Script::default() };
        assert_eq!(script.refuted(&program, "main").len(), count);
        let [question] = &script.questions[..] else { panic!("{:?}", script.questions) };
        assert!(question.claim.is_some() && question.assumptions.len() == 1);
    }
}

#[test]
fn an_assumption_on_all_of_an_array_holds_if_one_value_suits_the_rest() {
    let program = while_program("requires forall i : a[i] > 0; ensures x > 9; x := a[1]");
    let replay =
        |element| Script { words: vec![0, element], ..Script::default() }.replay(&program, "main");
    let found = replay(4);
    assert!(found[0].memory.arrays[0].others.is_some_and(|value| value as i128 > 0));
    assert!(replay(-4).is_empty());
    let impossible =
        while_program("requires forall i : a[i] < a[i + 1] && a[i] > 0; ensures false; skip");
    assert_eq!(Script::default().refuted(&impossible, "main"), NONE);
}
