//! The lattice laws, and each operator against its definition.

use fastrand::Rng;
use num_bigint::BigInt;
use quod_logic::{
    BinaryOp, IntegerOp, Sort, UnaryOp, apply_binary, apply_unary, integer, mask, signed,
};

use super::Range;
use super::Reading::{Signed, Unsigned};

const WIDTHS: [u32; 9] = [1, 2, 3, 4, 5, 8, 32, 64, 128];

fn abstraction(width: u32, members: &[u128]) -> Range {
    members.iter().map(|&bits| Range::constant(width, bits)).fold(Range::empty(width), Range::join)
}

/// A range with some of its members: at small widths, all of them.
fn sample(random: &mut Rng, width: u32) -> (Range, Vec<u128>) {
    let count = random.usize(1..4);
    let mut member = || {
        let near = [0, 1 << (width - 1), 1 << random.u32(..width), random.u128(..)];
        near[random.usize(..4)].wrapping_add(random.i128(-4..=4) as u128) & mask(width)
    };
    let members: Vec<_> = (0..count).map(|_| member()).collect();
    let range = abstraction(width, &members);
    assert!(members.iter().all(|&bits| range.contains(bits)));
    let others: Vec<_> = match width {
        ..=5 => (0..=mask(width)).collect(),
        _ => (0..8).map(|_| member()).chain(members).collect(),
    };
    (range, others.into_iter().filter(|&bits| range.contains(bits)).collect())
}

fn for_all(rounds: u64, mut test: impl FnMut(&mut Rng, u32)) {
    for (seed, width) in (0..rounds).flat_map(|seed| WIDTHS.map(|width| (seed, width))) {
        test(&mut Rng::with_seed(seed), width);
    }
}

#[test]
fn joins_form_a_semilattice_and_meets_keep_common_members() {
    for_all(2000, |random, width| {
        let [(a, members), (b, _), (c, _)] = [(); 3].map(|()| sample(random, width));
        assert_eq!(a.join(a), a);
        assert_eq!(a.join(b), b.join(a));
        assert_eq!(a.join(b).join(c), a.join(b.join(c)));
        assert_eq!(a.meet(a.join(b)), a);
        assert_eq!(a.join(a.meet(b)), a);
        assert_eq!(a.join(Range::any(width)), Range::any(width));
        assert_eq!(a.join(Range::empty(width)), a);
        for &bits in &members {
            assert!(a.join(b).contains(bits));
            assert!(a.meet(b).contains(bits) || !b.contains(bits));
            assert!(members.iter().all(|&other| other == bits || a.without(bits).contains(other)));
        }
    });
}

#[test]
fn widening_covers_both_sides_and_ends() {
    for_all(200, |random, width| {
        let (mut range, mut steps) = (sample(random, width).0, 0);
        for _ in 0..300 {
            let next = range.binary(BinaryOp::Add, sample(random, width).0, width);
            let widened = range.widen(next, &[-7, 3, 100]);
            assert_eq!(widened.join(range).join(next), widened);
            steps += u32::from(std::mem::replace(&mut range, widened) != widened);
        }
        assert!(steps < 24);
    });
}

#[test]
fn bounds_hold_in_both_readings() {
    for_all(500, |random, width| {
        let (range, members) = sample(random, width);
        for bits in members.into_iter().filter(|_| !range.is_wide()) {
            for (reading, number) in [(Signed, signed(bits, width)), (Unsigned, bits as i128)] {
                let (low, high) = range.bounds(reading);
                assert!(low <= number && number <= high);
                assert!(Range::between(width, reading, low, high).contains(bits));
            }
        }
    });
}

#[test]
fn unary_operators_cover_their_results() {
    for_all(2000, |random, width| {
        let (range, members) = sample(random, width);
        let (wider, low) = (random.u32(width..=(2 * width).min(128)), random.u32(..width));
        for (op, to) in [
            (UnaryOp::Not, width),
            (UnaryOp::Neg, width),
            (UnaryOp::ZeroExtend, wider),
            (UnaryOp::SignExtend, wider),
            (UnaryOp::Extract(low as u8), random.u32(1..=width - low)),
        ] {
            let (from, to) = (Sort::bits(width), Sort::bits(to));
            let result = range.unary(op, from, to);
            for &bits in &members {
                assert!(
                    result.contains(apply_unary(op, from, to, bits)),
                    "{op:?} {range:?} {bits}"
                );
            }
        }
    });
}

#[test]
fn binary_operators_cover_their_results() {
    use BinaryOp::*;
    let arithmetic = [And, Or, Xor, Add, Sub, Mul, UDiv, SDiv, URem, SRem, Shl, LShr, AShr, Concat];
    let tests = [Eq, Ult, Slt, AddOverflows, SubOverflows, MulOverflows, UnsignedMulOverflows];
    for_all(500, |random, width| {
        let [(a, lefts), (b, rights)] = [(); 2].map(|()| sample(random, width));
        for op in arithmetic.into_iter().chain(tests) {
            let Some(sort) = op.result(Sort::bits(width), Sort::bits(width)) else { continue };
            let result = a.binary(op, b, sort.width());
            for (&x, &y) in lefts.iter().flat_map(|x| rights.iter().map(move |y| (x, y))) {
                let bits = apply_binary(op, width, x, y);
                assert!(result.contains(bits), "{op:?} {a:?} {b:?} {x} {y}");
                if let Some(exact) = op.overflowing().filter(|_| bits == 0) {
                    assert!(
                        a.without_overflow(exact, b).contains(apply_binary(exact, width, x, y))
                    );
                }
            }
        }
    });
}

#[test]
fn a_range_serves_both_orders_and_keeps_parity() {
    let odd = abstraction(32, &[1, 3, 0xffff_ffff]);
    assert_eq!((odd.bounds(Signed), odd.bounds(Unsigned)), ((-1, 3), (1, 0xffff_ffff)));
    let stepped = odd.widen(odd.binary(BinaryOp::Add, Range::constant(32, 2), 32), &[]);
    assert!(stepped.contains(1001) && !stepped.contains(1000));
}

/// A set of unbounded integers, with some of its members.
fn integers(random: &mut Rng) -> (Range, Vec<BigInt>) {
    let mut member = || {
        let power = [0, 0, 0, 3, 31, 55, 56, 57, 62, 63, 64, 130][random.usize(..12)];
        (BigInt::from(random.i8(-1..=1)) << power) + random.i8(-6..=6)
    };
    let (start, stride) = (member(), [1, 1, 2, 3, -1, -4, 1 << 40][random.usize(..7)]);
    let of = |member: &BigInt| Range::of_constant(Sort::Int, integer::encode(member));
    let mut members: Vec<_> = (0..random.i64(1..4)).map(|step| &start + step * stride).collect();
    let mut range = members.iter().map(of).fold(Range::empty(64), Range::join);
    // Past zero, widening goes on for ever.
    let next: BigInt = &start + 3_i64 * stride;
    if random.bool() && next.sign() == BigInt::from(stride).sign() {
        range = range.join(of(&next)).widen(of(&(&next + stride)), &[]);
        members.extend([20, 70, 140].map(|power| &next + (BigInt::from(stride) << power)));
    }
    (range.stretched(), members)
}

fn has_integer(range: Range, member: &BigInt) -> bool {
    range.stretched().parts(Signed).any(|part| {
        let (low, high) = Range::integers(part).ends();
        low.is_none_or(|low| *member >= low.into())
            && high.is_none_or(|high| *member <= high.into())
            && (member - part.low) % part.stride.max(1) == BigInt::ZERO
    })
}

#[test]
fn operators_on_unbounded_integers_cover_their_exact_results() {
    use IntegerOp::*;
    for seed in 0..3000 {
        let random = &mut Rng::with_seed(seed);
        let [(a, left), (b, right)] = [(); 2].map(|()| integers(random));
        let results = [Add, Sub, Mul, Div, Rem].map(|op| (op, a.integer_operation(op, b)));
        for (x, y) in left.iter().flat_map(|x| right.iter().map(move |y| (x, y))) {
            assert!(has_integer(a, x) && has_integer(a.join(b), y), "seed {seed}");
            assert!(has_integer(a.meet(b), x) || !has_integer(b, x), "seed {seed}");
            assert!(a.integer_operation(Lt, b).contains((x < y).into()), "seed {seed}");
            for (op, result) in results {
                let exact = op.exact(x.clone(), y.clone());
                assert!(has_integer(result, &exact), "seed {seed}: {op:?} of {x} and {y}");
            }
        }
    }
}
