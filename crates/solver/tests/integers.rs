//! Unbounded integers and their arrays against the evaluator. Z3 must be installed.

#[expect(dead_code, reason = "the other tests use the rest")]
mod common;

use common::support::{Drawn, Generator};
use common::{is_sat, raw_equal, start};
use quod_logic::{BinaryOp, Evaluator, Kind, Sort, Symbol, Term, Terms};
use quod_solver::{Answer, Backend, Tool, Unknown};

fn backends() -> Vec<Backend> {
    let cvc5 = Tool::Cvc5.locate().is_ok().then_some(Backend::Cvc5);
    [Backend::Automatic].into_iter().chain(cvc5).collect()
}

/// A random term's equation with its value, and those of the symbols and cells that it may read.
fn case(terms: &Terms, generator: &mut Generator<'_>, draw: u64) -> (Term, Term) {
    let root = generator.term(if draw.is_multiple_of(2) { Sort::Bool } else { Sort::Int }, 3);
    let mut evaluator = Evaluator::new(Drawn(draw));
    let mut has_its_value = |term| {
        let value = evaluator.value(&terms.table(), term);
        raw_equal(terms, term, terms.constant(terms.sort(term), value))
    };
    let symbols =
        generator.made.iter().copied().filter(|&it| matches!(terms.kind(it), Kind::Symbol(_)));
    let (arrays, mut leaves): (Vec<_>, Vec<_>) =
        symbols.partition(|&it| terms.sort(it) == Sort::Array);
    for &term in &generator.made {
        if let Kind::Binary(BinaryOp::Read, _, index) = terms.kind(term) {
            leaves.extend(arrays.iter().map(|&array| terms.read(array, index)));
        }
    }
    (terms.all(leaves.into_iter().map(&mut has_its_value)), has_its_value(root))
}

fn for_each_case(
    backend: Backend,
    seeds: u64,
    mut test: impl FnMut(&mut dyn quod_solver::Solver, &Terms, (Term, Term)),
) {
    for seed in 0..seeds {
        let (terms, mut solver) = (Terms::new(), start(backend));
        let mut generator = Generator::new(&terms, seed, 8);
        generator.is_unbounded = true;
        for round in 0..4 {
            test(&mut *solver, &terms, case(&terms, &mut generator, seed * 4 + round));
        }
    }
}

#[test]
fn random_terms_have_the_values_of_the_evaluator() {
    for backend in backends() {
        for_each_case(backend, 25, |solver, terms, (fixed, right)| {
            let shown = terms.table().display(right, &|symbol| format!("x{}", symbol.0));
            assert!(is_sat(solver, terms, &[fixed, right]), "{backend:?}: {shown}");
            assert!(!is_sat(solver, terms, &[fixed, terms.not(right)]), "{backend:?}: {shown}");
        });
    }
}

#[test]
fn with_no_process_small_models_are_found_and_their_absence_proves_nothing() {
    let mut found = 0;
    for_each_case(Backend::Embedded, 200, |solver, terms, (fixed, right)| {
        match solver.check(terms, &[fixed, right], None) {
            Answer::Sat(model) => {
                let both = terms.and(fixed, right);
                assert!(Evaluator::new(model).holds(&terms.table(), both));
                found += 1;
            }
            Answer::Unknown(why) => {
                assert_eq!(why, Unknown::Failed("unbounded integers need Z3 or cvc5".into()))
            }
            Answer::Unsat => panic!("a query with a model has none"),
        }
    });
    assert!(found > 100, "only {found} models");
}

#[test]
fn a_model_has_large_numbers_and_the_elements_of_arrays() {
    for backend in backends() {
        let (terms, mut solver) = (Terms::new(), start(backend));
        let (x, a) = (terms.symbol(Symbol(0), Sort::Int), terms.symbol(Symbol(1), Sort::Array));
        let huge = terms.integer(num_bigint::BigInt::from(-3).pow(501));
        solver.assert(&terms, terms.int_lt(x, huge));
        let stored = terms.store(a, terms.integer(0), terms.integer(1));
        let is_negated = terms.eq(terms.read(stored, x), terms.int_neg(x));
        assert!(is_sat(&mut *solver, &terms, &[is_negated]));
        assert!(!is_sat(&mut *solver, &terms, &[is_negated, terms.int_lt(terms.read(a, x), x)]));
    }
}
