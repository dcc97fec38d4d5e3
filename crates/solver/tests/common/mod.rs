//! What the tests of every back end share.

#[path = "../../../logic/tests/support/mod.rs"]
pub mod support;

use std::ops::Range;
use std::sync::Arc;

use quod_logic::{BinaryOp, Evaluator, Kind, Sort, Term, Terms};
use quod_solver::{Answer, Backend, Solver};
use support::{Drawn, Generator};

pub fn start(backend: Backend) -> Box<dyn Solver> {
    quod_solver::start(backend, Arc::new(|| true))
}

/// An equality that the simplifier has not looked at.
pub fn raw_equal(terms: &Terms, a: Term, b: Term) -> Term {
    terms.raw(Kind::Binary(BinaryOp::Eq, a, b), Sort::Bool)
}

/// The verdict, which must be one, with its model checked.
#[track_caller]
pub fn is_sat(solver: &mut dyn Solver, terms: &Terms, assumptions: &[Term]) -> bool {
    match solver.check(terms, assumptions, None) {
        Answer::Sat(model) => {
            let mut evaluator = Evaluator::new(model);
            assert!(assumptions.iter().all(|&term| evaluator.holds(&terms.table(), term)));
            true
        }
        Answer::Unsat => false,
        Answer::Unknown(why) => panic!("no verdict: {why:?}"),
    }
}

/// With its symbols and selects fixed, each term can have its value and no other.
pub fn agrees_on_random_terms(backend: Backend, seeds: Range<u64>, max_width: u32) {
    for seed in seeds {
        let (terms, mut solver) = (Terms::new(), start(backend));
        let mut generator = Generator::new(&terms, seed, max_width);
        for round in 0..6 {
            let sort = if round % 2 == 0 { Sort::Bool } else { Sort::bits(generator.width) };
            let root = generator.term(sort, 3);
            let mut evaluator = Evaluator::new(Drawn(seed * 8 + round));
            let mut has_its_value = |term| {
                let value = evaluator.value(&terms.table(), term);
                raw_equal(&terms, term, terms.constant(terms.sort(term), value))
            };
            let is_leaf =
                |term: &Term| matches!(terms.kind(*term), Kind::Symbol(_) | Kind::Select(..));
            let fixed =
                terms.all(generator.made.iter().copied().filter(is_leaf).map(&mut has_its_value));
            let right = has_its_value(root);
            let shown = terms.table().display(right, &|symbol| format!("x{}", symbol.0));
            assert!(is_sat(&mut *solver, &terms, &[fixed, right]), "seed {seed}: {shown}");
            assert!(
                !is_sat(&mut *solver, &terms, &[fixed, terms.not(right)]),
                "seed {seed}: {shown}"
            );
            if max_width <= 12 {
                assert!(is_sat(&mut *solver, &terms, &[right]), "seed {seed}: {shown}");
            }
        }
    }
}
