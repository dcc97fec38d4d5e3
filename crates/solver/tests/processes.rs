//! Z3 and cvc5 against the evaluator. Z3 must be installed; cvc5 is tested if it is.

mod common;

use common::{agrees_on_random_terms, is_sat, raw_equal, start};
use fastrand::Rng;
use quod_logic::{
    ArrayId, BinaryOp, Evaluator, FloatBinary, FloatFormat, FloatUnary, Kind, Model, Rounding,
    Sort, Symbol, Term, Terms, UnaryOp, mask,
};
use quod_solver::{Answer, Backend, Tool, Unknown};

fn backends() -> Vec<Backend> {
    let cvc5 = Tool::Cvc5.locate().is_ok().then_some(Backend::Cvc5);
    [Backend::Z3].into_iter().chain(cvc5).collect()
}

fn float_value(rng: &mut Rng, format: FloatFormat, near_power: u32) -> u128 {
    let power = 2_f64.powi(near_power as i32 - rng.i32(0..=1));
    let magnitude = match rng.u8(..10) {
        0 => [0, 1, format.infinity(), format.nan() | 1, format.smallest_normal()][rng.usize(..5)],
        1 => format.infinity() - 1,
        2 => format.smallest_normal() - 1,
        3 | 4 => format.encode(f64::from(rng.u8(..12)) / 4.0),
        5..=7 => format.encode(power + f64::from(rng.i8(-2..=2)) / 2.0),
        8 => format.encode(power) - 1,
        _ => rng.u128(..) & mask(format.width()),
    };
    magnitude ^ if rng.bool() { format.sign_bit() } else { 0 }
}

/// A random floating operator on symbols, and values for them.
fn float_case(terms: &Terms, rng: &mut Rng, format: FloatFormat) -> (Term, Model) {
    use {FloatBinary::*, FloatUnary::*, Rounding::*};
    let width = [1, 8, 16, 32, 64, 128][rng.usize(..6)];
    let (float, integer) = (format.sort(), Sort::bits(width));
    let mut model = Model::default();
    let mut operand = |rng: &mut Rng, is_float: bool| {
        let sort = if is_float { float } else { integer };
        let symbol = Symbol(sort.width() * 2 + model.symbols.len() as u32);
        let value = if is_float {
            float_value(rng, format, width)
        } else {
            common::support::value(rng, sort)
        };
        model.symbols.insert(symbol, value);
        let (term, sign) = (terms.symbol(symbol, sort), format.sign_bit());
        match rng.u8(..8) {
            0 if is_float => terms.xor(term, terms.constant(float, sign)),
            1 if is_float => terms.and(term, terms.constant(float, sign - 1)),
            _ => term,
        }
    };
    let rounding = [NearestEven, NearestAway, Up, Down, TowardZero][rng.usize(..5)];
    let target = FloatFormat::ALL[rng.usize(..5)];
    let (op, to) = match rng.u8(..12) {
        0 => (RoundToIntegral(rounding), float),
        1 => (FromSigned, float),
        2 => (FromUnsigned, float),
        3 | 4 => (ToSigned, integer),
        5 => (ToUnsigned, integer),
        6 => (Convert(target), target.sort()),
        7 if format == FloatFormat::Single => (Sqrt, float),
        _ => {
            // Wide products and quotients take seconds to blast.
            let ops = [Add, Sub, Eq, Lt, Le, Mul, Div];
            let op = ops[rng.usize(..if format.width() <= 32 { 7 } else { 5 })];
            let term =
                terms.binary(BinaryOp::Float(op, format), operand(rng, true), operand(rng, true));
            return (term, model);
        }
    };
    let a = operand(rng, !matches!(op, FromSigned | FromUnsigned));
    (terms.unary(UnaryOp::Float(op, format), a, to), model)
}

#[test]
fn bit_vector_terms_have_the_values_of_the_evaluator() {
    backends().into_iter().for_each(|backend| agrees_on_random_terms(backend, 0..20, 70));
}

/// `QUOD_TEST_FLOAT_CASES` asks for a longer run, as when trying a new version of a solver.
#[test]
fn floating_operators_have_the_values_of_the_evaluator() {
    let cases = std::env::var("QUOD_TEST_FLOAT_CASES").map_or(50, |cases| cases.parse().unwrap());
    let mut faults = Vec::new();
    for backend in backends() {
        for seed in 0..cases {
            let (terms, mut solver) = (Terms::new(), start(backend));
            let (term, model) =
                float_case(&terms, &mut Rng::with_seed(seed), FloatFormat::ALL[seed as usize % 5]);
            // Two inequalities, so that the solver blasts the operator and does not fold it.
            for (&symbol, &value) in &model.symbols {
                let sort = Sort::bits(symbol.0 / 2);
                let (x, k) = (terms.symbol(symbol, sort), terms.constant(sort, value));
                for (a, b) in [(x, k), (k, x)] {
                    solver.assert(
                        &terms,
                        terms.not(terms.raw(Kind::Binary(BinaryOp::Ult, a, b), Sort::Bool)),
                    );
                }
            }
            let value = Evaluator::new(model.clone()).value(&terms.table(), term);
            let right = raw_equal(&terms, term, terms.constant(terms.sort(term), value));
            match [right, terms.not(right)].map(|query| solver.check(&terms, &[query], None)) {
                [Answer::Sat(_), Answer::Unsat] => {}
                answers => {
                    let shown = terms
                        .table()
                        .display(term, &|symbol| format!("{:#x}", model.symbols[&symbol]));
                    faults.push(format!("{backend:?} {seed}: {shown} is {value:#x}: {answers:?}"));
                }
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn floats_mix_with_selects_choices_and_later_facts() {
    for backend in backends().into_iter().chain([Backend::Automatic]) {
        let (terms, mut solver) = (Terms::new(), start(backend));
        let format = FloatFormat::Single;
        let apply = |op, a, b| terms.binary(BinaryOp::Float(op, format), a, b);
        let constant = |value| terms.constant(format.sort(), format.encode(value));
        let [i, j] = [0, 1].map(|number| terms.symbol(Symbol(number), Sort::bits(8)));
        let [x, y] = [i, j].map(|index| terms.select(ArrayId(0), index, format.sort()));
        let sum =
            apply(FloatBinary::Add, terms.ite(terms.is_zero(i), constant(0.5), x), constant(1.0));
        solver.assert(&terms, apply(FloatBinary::Eq, sum, constant(3.5)));
        let below = apply(FloatBinary::Lt, y, constant(2.0));
        assert!(is_sat(&mut *solver, &terms, &[below]), "{backend:?}");
        assert!(!is_sat(&mut *solver, &terms, &[terms.is_zero(i)]), "{backend:?}");
        solver.assert(&terms, terms.eq(i, j));
        assert!(!is_sat(&mut *solver, &terms, &[below]), "{backend:?}");
    }
}

#[test]
fn the_embedded_solver_decides_only_what_floats_do_not_affect() {
    let (terms, mut solver) = (Terms::new(), start(Backend::Embedded));
    let [x, y] = [0, 1].map(|number| terms.symbol(Symbol(number), Sort::bits(32)));
    let less = |a, b| terms.binary(BinaryOp::Float(FloatBinary::Lt, FloatFormat::Single), a, b);
    assert!(!is_sat(&mut *solver, &terms, &[less(x, y), terms.not(less(y, x)), terms.eq(x, y)]));
    let answer = solver.check(&terms, &[less(x, y), less(y, x)], None);
    assert!(matches!(answer, Answer::Unknown(Unknown::Failed(why)) if why.contains("Z3")));
}

#[test]
fn discovery_gives_a_version() {
    assert!(Tool::Z3.discover().unwrap().version.starts_with(['4', '5']));
}
