//! Arithmetic on words of every width and sign, against exact arithmetic.

use fastrand::Rng;
use num_bigint::BigInt;
use num_traits::ToPrimitive;
use quod_ir::Operator::{self, *};
use quod_logic::{Evaluator, Model, Sort, Symbol, Term, Terms, integer, mask, signed};

use super::{Arithmetic, Number};
use crate::translate::Truth;

const OPERATORS: [Operator; 10] = [Add, Sub, Mul, Div, Rem, BitAnd, BitOr, BitXor, Shl, Shr];

/// `None` where it is not specified, or is too large to try.
fn exact(op: Operator, a: &BigInt, b: &BigInt) -> Option<BigInt> {
    Some(match op {
        Add => a + b,
        Sub => a - b,
        Mul => a * b,
        Div => a.checked_div(b)?,
        Rem => a - a.checked_div(b)? * b,
        BitAnd => a & b,
        BitOr => a | b,
        BitXor => a ^ b,
        Shl => a << b.to_u32().filter(|&count| count <= 1 << 16)?,
        _ => a >> b.min(&BigInt::from(1 << 20)).to_u32()?,
    })
}

/// Symbols and constants, with their values.
fn leaves(arithmetic: Arithmetic<'_>, rng: &mut Rng, model: &mut Model) -> Vec<(Number, BigInt)> {
    let leaf = |index| {
        let (width, is_signed) = ([1, 3, 8, 32, 32, 64, 65, 128][rng.usize(..8)], rng.bool());
        let near = [0, 0, 1 << (width - 1), 1 << rng.u32(..width), rng.u128(..)][rng.usize(..5)];
        let bits = near.wrapping_add(rng.i128(-2..=2) as u128) & mask(width);
        let value = if is_signed { BigInt::from(signed(bits, width)) } else { bits.into() };
        if index % 3 == 2 {
            return (Number::constant(value.clone()), value);
        }
        model.symbols.insert(Symbol(index), bits);
        let symbol = arithmetic.terms.symbol(Symbol(index), Sort::bits(width));
        (arithmetic.word(symbol, is_signed, arithmetic.terms.bounds(symbol)), value)
    };
    (0..5).map(leaf).collect()
}

#[test]
fn a_number_that_is_known_is_right_and_within_its_interval() {
    let (mut known, mut tried) = (0, 0);
    for seed in 0..2500 {
        let (terms, mut rng, mut model) = (Terms::new(), Rng::with_seed(seed), Model::default());
        let arithmetic = Arithmetic { terms: &terms, prefers_integers: false };
        let mut pool = leaves(arithmetic, &mut rng, &mut model);
        let mut evaluator = Evaluator::new(model);
        let mut value = |term: Term| evaluator.value(&terms.table(), term);
        for _ in 0..12 {
            let [(a, x), (b, y)] = [(); 2].map(|()| pool[rng.usize(..pool.len())].clone());
            for (op, expected) in [(Eq, x == y), (Lt, x < y), (Le, x <= y)] {
                let (holds, known) = arithmetic.compare(op, &a, &b);
                assert!(
                    value(known) == 0 || value(holds) == expected.into(),
                    "seed {seed}: {op:?}"
                );
            }
            let (number, expected) = match rng.usize(..OPERATORS.len() + 3) {
                0 => {
                    let (width, is_signed) = ([8, 32, 64][rng.usize(..3)], rng.bool());
                    let bits = (&x & BigInt::from(mask(width))).to_u128().unwrap();
                    let wrapped = if is_signed { signed(bits, width).into() } else { bits.into() };
                    (arithmetic.wrap(a, width, is_signed), Some(wrapped))
                }
                1 => {
                    let (less, known) = arithmetic.compare(Lt, &a, &b);
                    (arithmetic.choice(Truth::partial(&terms, less, known), a, b), Some(x.min(y)))
                }
                2 => (arithmetic.of_measure(arithmetic.to_measure(&a)), Some(x)),
                index => {
                    let op = OPERATORS[index - 3];
                    (arithmetic.binary(op, a, b), exact(op, &x, &y))
                }
            };
            tried += 1;
            if value(number.known) != 0 {
                known += 1;
                let found = integer::decode(value(arithmetic.unbounded(&number)));
                assert_eq!(Some(&found), expected.as_ref(), "seed {seed}");
                let interval = number.interval().unwrap();
                assert!(interval.low <= found && found <= interval.high, "seed {seed}");
            }
            pool.extend(expected.filter(|it| it.bits() < 1000).map(|it| (number, it)));
        }
    }
    assert!(2 * known > tried, "only {known} of {tried} were known");
}

#[test]
fn a_plain_comparison_keeps_the_width_of_its_operands() {
    let terms = Terms::new();
    let arithmetic = Arithmetic { terms: &terms, prefers_integers: false };
    let (symbol, limit) = (terms.symbol(Symbol(0), Sort::Bits(32)), terms.bits(32, 100));
    for (is_signed, expected) in
        [(true, terms.sle(symbol, limit)), (false, terms.ule(symbol, limit))]
    {
        let number = arithmetic.word(symbol, is_signed, terms.bounds(symbol));
        assert_eq!(arithmetic.compare(Le, &number, &Number::constant(100)), (expected, Term::TRUE));
    }
}
