//! Normal forms against all values of three narrow words.

use fastrand::Rng;
use quod_logic::{BinaryOp, Evaluator, Model, Sort, Symbol, Term, Terms};

use super::Algebra;
use crate::checker::tests::task;

const NARROW: u32 = 3;
const WIDE: u32 = 5;

fn word(terms: &Terms, rng: &mut Rng, width: u32, depth: u32) -> Term {
    use BinaryOp::*;
    let inner = depth.saturating_sub(1);
    match rng.u8(if depth == 0 { 0..3 } else { 0..12 }) {
        0 => terms.int(width, rng.i128(-2..5)),
        1 | 2 => {
            let symbol = terms.symbol(Symbol(rng.u32(..3)), Sort::bits(NARROW));
            terms.resize(symbol, width, rng.bool())
        }
        3 => terms.resize(word(terms, rng, NARROW + WIDE - width, inner), width, rng.bool()),
        4 => {
            let [a, b] = [(); 2].map(|()| word(terms, rng, width, inner));
            terms.ite(comparison(terms, rng, 0), a, b)
        }
        _ => {
            let operators = [Add, Add, Sub, Mul, Mul, Mul, SDiv, URem, Shl, LShr, And];
            let [a, b] = [(); 2].map(|()| word(terms, rng, width, inner));
            terms.binary(operators[rng.usize(..operators.len())], a, b)
        }
    }
}

fn comparison(terms: &Terms, rng: &mut Rng, depth: u32) -> Term {
    use BinaryOp::*;
    let width = if rng.bool() { NARROW } else { WIDE };
    let [a, b] = [(); 2].map(|()| word(terms, rng, width, depth));
    let atom = terms.binary([Eq, Eq, Slt, Ult, MulOverflows][rng.usize(..5)], a, b);
    if rng.u8(..3) == 0 { terms.not(atom) } else { atom }
}

fn can_hold(terms: &Terms, condition: Term) -> bool {
    (0..1_u128 << (3 * NARROW)).any(|bits| {
        let symbols = (0..3).map(|nth| (Symbol(nth), bits >> (nth * NARROW))).collect();
        Evaluator::new(Model { symbols, ..Model::default() }).holds(&terms.table(), condition)
    })
}

#[test]
fn only_impossible_conditions_are_ruled_out() {
    let (task, mut ruled_out) = (task("procedure main() function \"main\"\n  stop"), 0);
    for seed in 0..1_500 {
        let (terms, rng) = (&Terms::new(), &mut Rng::with_seed(seed));
        let [from, to] = [(); 2].map(|()| if rng.bool() { NARROW } else { WIDE });
        let [a, b] = [(); 2].map(|()| word(terms, rng, from, 2));
        let [j, k] = [(); 2].map(|()| word(terms, rng, from, 1));
        let factor = word(terms, rng, to, 1);
        // The goal is a multiple of the hypothesis, or the other way round, or nearly so.
        let scaled = [terms.mul(a, j), terms.mul(b, if rng.u8(..4) == 0 { k } else { j })];
        let pairs = if rng.u8(..4) == 0 { [scaled, [a, b]] } else { [[a, b], scaled] };
        let [[a, b], goal] = pairs;
        let [c, d] = goal.map(|it| terms.add(terms.resize(it, to, rng.u8(..4) > 0), factor));
        let either = terms.or(comparison(terms, rng, 1), comparison(terms, rng, 1));
        let context = terms.all([terms.eq(a, b), comparison(terms, rng, 1), either]);
        let fails = terms.ne(c, d);
        if Algebra::new(&task, terms).rules_out(context, fails).unwrap() {
            assert!(!can_hold(terms, terms.and(context, fails)), "seed {seed}");
            ruled_out += 1;
        }
    }
    assert!(ruled_out > 500, "{ruled_out}");
}
