//! How deductions add up to a status.

mod fixture;
mod model;

use fixture::*;
use quod_ir::CheckKind::*;
use quod_ir::{CheckId, EntryId, SpanId, World};
use quod_ledger::{Assumption, Cause, Diagnosis, Goal, Ledger, Obstacle, Premise, Status, Support};

const LEMMAS: Goal = Goal { entry: EntryId(1), world: World::Separate };
const OUTRIGHT: [[Assumption; 0]; 1] = [[]];

fn obstacles(ledger: &Ledger, check: u32) -> Vec<Obstacle> {
    let Status::Open { obstacles, .. } = status(ledger, check) else { panic!("not open") };
    obstacles
}

fn diagnosis() -> Diagnosis {
    let (premise, cause) = (Premise::Preserved, Cause::DoesNotFollow);
    Diagnosis { premise, conjuncts: Vec::new(), state: Vec::new(), cause }
}

#[test]
fn a_chain_is_conditional_on_its_end_and_stays_wanted() {
    let ledger = Ledger::new(&program(&[Ensures, Invariant, Invariant]));
    deduce(&ledger, 0, &[1]);
    deduce(&ledger, 1, &[1, 2]);
    assert_eq!(assuming(&ledger, 0), [[claim(2)]]);
    assert_eq!(ledger.wanted(ANY).len(), 3);
    deduce(&ledger, 2, &[1, 2]);
    assert!(matches!(status(&ledger, 0), Status::Proved { engine: Some("wp") }));
    assert_eq!(ledger.wanted(ANY), []);
}

#[test]
fn what_a_premise_assumes_carries_over() {
    let ledger = Ledger::new(&program(&[Ensures, Invariant]));
    deduce(&ledger, 0, &[1]);
    ledger.prove(ANY, [CheckId(1)], "bmc", Some(Assumption::OwnBound(9)));
    assert_eq!(assuming(&ledger, 0), [[claim(1)]]);
    ledger.prove(ANY, [CheckId(1)], "bmc", Some(Assumption::UserBound(3)));
    assert_eq!(assuming(&ledger, 0), [[Assumption::UserBound(3)]]);
    ledger.prove(SEPARATE, [CheckId(1)], "bmc", None);
    assert_eq!(assuming(&ledger, 0), [[Assumption::Entry(MAIN)]]);
    assert_eq!((ledger.wanted(SEPARATE).len(), ledger.wanted(ANY).len()), (0, 2));
}

#[test]
fn an_unmodelled_construct_before_a_premise_carries_over() {
    let ledger = Ledger::new(&program(&[Ensures, Unmodelled, Invariant]));
    deduce(&ledger, 0, &[2]);
    deduce(&ledger, 2, &[]);
    assert_eq!(obstacles(&ledger, 0), [Obstacle::Unmodelled(CheckId(1))]);
    deduce(&ledger, 1, &[]);
    assert_eq!(assuming(&ledger, 0), OUTRIGHT);
}

#[test]
fn a_premise_that_the_entry_does_not_reach_is_void_unless_it_is_a_lemma() {
    let mut program = program(&[Ensures, Ensures, Lemma]);
    let elsewhere = program.checks.push(program.checks[CheckId(0)].clone());
    program.procedures.values_mut().last().unwrap().blocks[quod_ir::BlockId::START]
        .statements
        .clear();
    let ledger = Ledger::new(&program);
    deduce(&ledger, 0, &[elsewhere.0]);
    deduce(&ledger, 1, &[2]);
    assert_eq!(assuming(&ledger, 0), OUTRIGHT);
    assert_eq!(assuming(&ledger, 1), [[claim(2)]]);
    assert!(matches!(status(&ledger, 2), Status::Open { .. }));
}

#[test]
fn termination_is_open_while_undefined_behaviour_may_end_the_loop() {
    let ledger = Ledger::new(&program(&[Termination, Variant, Overflow]));
    deduce(&ledger, 0, &[1, 2]);
    deduce(&ledger, 1, &[]);
    ledger.prove(ANY, [CheckId(0)], "bmc", None);
    assert_eq!(obstacles(&ledger, 0), [Obstacle::MayEndByFailure(CheckId(2))]);
    ledger.prove(ANY, [CheckId(2)], "bmc", None);
    assert_eq!(assuming(&ledger, 0), OUTRIGHT);
}

#[test]
fn only_deduction_proves_a_lemma_and_only_from_earlier_ones() {
    let ledger = Ledger::new(&program(&[Lemma, Lemma]));
    ledger.prove(LEMMAS, [CheckId(0)], "bmc", None);
    assert_eq!(ledger.wanted(LEMMAS), [CheckId(1)]);
    deduce(&ledger, 1, &[0]);
    deduce(&ledger, 0, &[1]);
    deduce(&ledger, 0, &[0]);
    assert_eq!(assuming(&ledger, 1), [[claim(0)]]);
    assert_eq!(ledger.wanted_by_deduction(LEMMAS.entry).len(), 2);
    deduce(&ledger, 0, &[]);
    assert_eq!(assuming(&ledger, 1), OUTRIGHT);
}

#[test]
fn a_lemma_on_demand_is_a_check_once_a_proof_uses_it() {
    let mut program = program(&[Lemma, Lemma, Lemma, Ensures]);
    program.specification.lemmas_on_demand = true;
    let ledger = Ledger::new(&program);
    deduce(&ledger, 1, &[0]);
    refute(&ledger, LEMMAS.entry, 2);
    assert!(ledger.statuses().len() == 1 && ledger.wanted(LEMMAS).is_empty());
    deduce(&ledger, 3, &[1]);
    assert_eq!(ledger.wanted(LEMMAS), [CheckId(0), CheckId(1)]);
    assert!(ledger.statuses().len() == 3 && !ledger.has_refutation());
}

#[test]
fn separate_pointers_prove_nothing_under_a_precondition() {
    let mut program = program(&[Pointer, Lemma]);
    program.specification.entries_with_precondition.push(MAIN);
    let ledger = Ledger::new(&program);
    ledger.prove(SEPARATE, [CheckId(0)], "bmc", None);
    assert!(matches!(status(&ledger, 0), Status::Open { .. }));
    assert_eq!((ledger.wanted(SEPARATE).len(), ledger.wanted(ANY).len()), (0, 1));
    assert_eq!(ledger.wanted_by_runs(SEPARATE), [CheckId(0)]);
    refute(&ledger, MAIN, 0);
    assert!(ledger.contradiction().is_none());
}

#[test]
fn a_refutation_casts_doubt_on_what_is_trusted_or_else_contradicts() {
    let ledger = Ledger::new(&program(&[Ensures, Invariant, Lemma]));
    deduce(&ledger, 0, &[1]);
    deduce(&ledger, 1, &[1, 2]);
    refute(&ledger, MAIN, 0);
    assert!(ledger.contradiction().is_none() && ledger.remarks().is_empty());
    ledger.deduce(MAIN, CheckId(2), "wp", Support { trusted: vec![SpanId(7)], ..support(&[]) });
    assert!(ledger.contradiction().is_none());
    assert_eq!(ledger.remarks()[&CheckId(0)].in_doubt, [SpanId(7)]);
    deduce(&ledger, 2, &[]);
    assert_eq!(ledger.contradiction().unwrap().proved_by, "wp");
}

#[test]
fn a_reserved_entry_holds_other_proofs_back() {
    let ledger = Ledger::new(&program(&[Ensures, Ensures]));
    ledger.reserve(MAIN);
    ledger.prove(ANY, [CheckId(0), CheckId(1)], "run", None);
    assert_eq!(ledger.wanted_by_deduction(MAIN).len(), 2);
    deduce(&ledger, 0, &[]);
    ledger.open_to_all(MAIN);
    assert!(matches!(status(&ledger, 0), Status::Proved { engine: Some("wp") }));
    assert!(matches!(status(&ledger, 1), Status::Proved { engine: Some("run") }));
}

#[test]
fn as_written_another_proof_shows_only_that_the_program_is_right() {
    let ledger = Ledger::as_written(&program(&[Invariant]));
    ledger.diagnose(MAIN, CheckId(0), diagnosis());
    ledger.prove(SEPARATE, [CheckId(0)], "bmc", None);
    assert!(!ledger.remarks()[&CheckId(0)].is_true && ledger.wanted(ANY).is_empty());
    ledger.prove(ANY, [CheckId(0)], "bmc", None);
    assert!(ledger.remarks()[&CheckId(0)].is_true);
    assert!(matches!(status(&ledger, 0), Status::Open { .. }));
}

#[test]
fn only_a_deduction_as_written_answers_a_diagnosis() {
    let ledger = Ledger::new(&program(&[Invariant]));
    ledger.diagnose(MAIN, CheckId(0), diagnosis());
    let strengthened = Support { strengthened: vec![SpanId(3)], ..support(&[0]) };
    ledger.deduce(MAIN, CheckId(0), "wp", strengthened);
    let remarks = &ledger.remarks()[&CheckId(0)];
    assert!(remarks.diagnosis.is_some() && remarks.strengthened == [SpanId(3)]);
    deduce(&ledger, 0, &[0]);
    assert!(ledger.remarks().is_empty());
}
