//! The embedded solver against the evaluator.

mod common;

use std::sync::Arc;

use common::support::{PREDICATES, WORD_OPERATORS};
use common::{agrees_on_random_terms, is_sat, start};
use quod_logic::{ArrayId, Kind, Sort, Symbol, Term, Terms, apply_binary};
use quod_solver::{Answer, Backend, Unknown};

fn word(terms: &Terms, number: u32, width: u32) -> Term {
    terms.symbol(Symbol(number), Sort::bits(width))
}

#[test]
fn every_operator_is_exact_on_all_small_operands() {
    for (op, width) in WORD_OPERATORS
        .iter()
        .chain(&PREDICATES)
        .flat_map(|&op| (1..=4).map(move |width| (op, width)))
    {
        let (terms, mut solver) = (Terms::new(), start(Backend::Embedded));
        let (x, y) = (word(&terms, 0, width), word(&terms, 1, width));
        let sort = op.result(terms.sort(x), terms.sort(y)).unwrap();
        for (a, b) in (0..1 << width).flat_map(|a| (0..1 << width).map(move |b| (a, b))) {
            let expected = terms.constant(sort, apply_binary(op, width, a, b));
            let (a, b) = (terms.bits(width, a), terms.bits(width, b));
            for (left, right) in [(x, y), (a, y), (x, b)] {
                let result = terms.raw(Kind::Binary(op, left, right), sort);
                let right = common::raw_equal(&terms, result, expected);
                let query = |last| [terms.eq(x, a), terms.eq(y, b), last];
                assert!(is_sat(&mut *solver, &terms, &query(right)), "{op:?} {width}");
                assert!(!is_sat(&mut *solver, &terms, &query(terms.not(right))), "{op:?} {width}");
            }
        }
    }
}

#[test]
fn random_narrow_terms_have_the_values_of_the_evaluator() {
    agrees_on_random_terms(Backend::Embedded, 0..1500, 12);
}

#[test]
fn random_wide_terms_have_the_values_of_the_evaluator() {
    agrees_on_random_terms(Backend::Embedded, 2000..2080, 128);
}

#[test]
fn facts_last_and_assumptions_do_not() {
    let (terms, mut solver) = (Terms::new(), start(Backend::Embedded));
    let x = word(&terms, 0, 32);
    let below = |k| terms.ult(x, terms.bits(32, k));
    assert!(is_sat(&mut *solver, &terms, &[]));
    assert!(is_sat(&mut *solver, &terms, &[below(5)]));
    solver.assert(&terms, terms.not(below(7)));
    assert!(!is_sat(&mut *solver, &terms, &[below(5)]));
    assert!(is_sat(&mut *solver, &terms, &[below(8)]));
    solver.assert(&terms, Term::FALSE);
    assert!(!is_sat(&mut *solver, &terms, &[]));
}

#[test]
fn a_select_is_a_function_among_thousands() {
    let (terms, mut solver) = (Terms::new(), start(Backend::Embedded));
    let at = |index| terms.select(ArrayId(0), index, Sort::bits(16));
    for k in 0..3000 {
        solver.assert(&terms, terms.eq(at(terms.bits(32, k)), terms.bits(16, k)));
    }
    let i = word(&terms, 0, 32);
    let (small, is) = (terms.ult(i, terms.bits(32, 20)), |k| terms.eq(at(i), terms.bits(16, k)));
    assert!(is_sat(&mut *solver, &terms, &[small, is(19)]));
    assert!(!is_sat(&mut *solver, &terms, &[small, is(20)]));
}

#[test]
fn a_term_may_be_very_deep() {
    let (terms, mut solver) = (Terms::new(), start(Backend::Embedded));
    let flag = |number| terms.symbol(Symbol(number), Sort::Bool);
    let all = terms.all((0..200_000).map(flag));
    assert!(is_sat(&mut *solver, &terms, &[all]));
    assert!(!is_sat(&mut *solver, &terms, &[all, terms.not(flag(0))]));
}

#[test]
fn a_remainder_is_below_its_divisor_without_search() {
    let (terms, mut solver) = (Terms::new(), start(Backend::Embedded));
    let (x, y) = (word(&terms, 0, 64), word(&terms, 1, 64));
    let query = [terms.not(terms.is_zero(y)), terms.ule(y, terms.urem(x, y))];
    assert!(matches!(solver.check(&terms, &query, Some(2000)), Answer::Unsat));
}

#[test]
fn a_hard_query_stops_when_told_and_leaves_the_solver_usable() {
    let terms = Terms::new();
    let factor = |number| terms.resize(word(&terms, number, 40), 80, false);
    let prime = terms.bits(80, (1 << 61) - 1);
    let hard = [terms.eq(terms.mul(factor(0), factor(1)), prime)];
    let mut solver = start(Backend::Embedded);
    assert!(matches!(solver.check(&terms, &hard, Some(50)), Answer::Unknown(Unknown::OutOfEffort)));
    assert!(is_sat(&mut *solver, &terms, &[terms.is_zero(factor(0))]));
    let answer =
        quod_solver::start(Backend::Embedded, Arc::new(|| false)).check(&terms, &hard, None);
    assert!(matches!(answer, Answer::Unknown(Unknown::Interrupted)));
}

#[test]
fn a_query_past_the_memory_limit_leaves_the_solver_usable() {
    let (terms, mut solver) = (Terms::new(), start(Backend::Embedded));
    let x = word(&terms, 0, 128);
    solver.assert(&terms, terms.ult(terms.bits(128, 5), x));
    let hash = (0..10_000).fold(x, |hash, _| terms.xor(terms.add(hash, x), terms.shl(x, hash)));
    let answer = solver.check(&terms, &[terms.is_zero(hash)], None);
    assert!(matches!(answer, Answer::Unknown(Unknown::TooLarge)));
    assert!(is_sat(&mut *solver, &terms, &[terms.eq(x, terms.bits(128, 6))]));
    assert!(!is_sat(&mut *solver, &terms, &[terms.eq(x, terms.bits(128, 5))]));
}

/// A wrong lemma would lose a solution. Operands of 11 bits are the least that get lemmas.
#[test]
fn refinement_loses_no_solution() {
    let (terms, mut solver) = (Terms::new(), start(Backend::Embedded));
    let (sort, mut rng) = (Sort::bits(11), fastrand::Rng::with_seed(1));
    let (x, y) = (word(&terms, 0, 11), word(&terms, 1, 11));
    for _ in 0..4000 {
        let op = rng.choice([&WORD_OPERATORS[..], &PREDICATES].concat()).unwrap();
        let [a, b] = [(); 2].map(|()| common::support::value(&mut rng, sort));
        let result = terms.binary(op, x, y);
        let expected = terms.constant(terms.sort(result), apply_binary(op, 11, a, b));
        let operands = terms.and(terms.eq(x, terms.bits(11, a)), terms.eq(y, terms.bits(11, b)));
        assert!(is_sat(&mut *solver, &terms, &[operands, terms.eq(result, expected)]));
        assert!(!is_sat(&mut *solver, &terms, &[operands, terms.ne(result, expected)]));
    }
}
