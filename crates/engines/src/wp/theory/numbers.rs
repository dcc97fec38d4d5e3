//! C's arithmetic, and While's arrays, in terms of the solver's integers.

use num_bigint::BigInt;
use num_traits::{One, Signed, ToPrimitive, Zero};
use quod_solver::quantified::{Cost, Expr, Sort};

use super::{ARRAY, BuiltIn, Theory};

/// Powers of two are tabulated up to here, and a shift by more is not written out.
const MAX_SHIFT: u32 = 128;

/// The least and the greatest value.
pub fn machine_range(bits: u32, is_signed: bool) -> (BigInt, BigInt) {
    let count = BigInt::one() << bits;
    let low = if is_signed { -(&count >> 1_u32) } else { BigInt::zero() };
    let high = &low + count - 1;
    (low, high)
}

impl Theory {
    pub fn fits(&self, value: Expr, bits: u32, is_signed: bool) -> Expr {
        let (low, high) = machine_range(bits, is_signed);
        self.pool.within(value, &low, &high)
    }

    /// The value of this machine type that is congruent to `value`.
    pub fn wrap(&self, value: Expr, bits: u32, is_signed: bool) -> Expr {
        let (pool, (low, _)) = (&self.pool, machine_range(bits, is_signed));
        let rest = pool.modulo(pool.plus(value, -&low), pool.number(BigInt::one() << bits));
        pool.ite(self.fits(value, bits, is_signed), value, pool.plus(rest, low))
    }

    /// `Pool::div` or `Pool::modulo`, rounding towards zero.
    pub fn truncating(&self, dividend: Expr, euclid: impl Fn(Expr) -> Expr) -> Expr {
        let pool = &self.pool;
        let mirrored = pool.times(euclid(pool.times(dividend, -1)), -1);
        pool.ite(pool.non_negative(dividend), euclid(dividend), mirrored)
    }

    pub fn power_of_two(&self, exponent: Expr) -> Expr {
        let pool = &self.pool;
        if let Some(count) = pool.value(exponent).and_then(|it| it.to_u32())
            && count <= MAX_SHIFT
        {
            return pool.number(BigInt::one() << count);
        }
        self.built_in(BuiltIn::PowerOfTwo, &[exponent], Sort::Int, |variables, power| {
            let k = variables[0];
            let table = (0..=MAX_SHIFT).map(|count| {
                let (at, value) = (pool.number(count), pool.number(BigInt::one() << count));
                let from = pool.implies(pool.le(at, k), pool.le(value, power));
                let within = pool.and([pool.non_negative(k), pool.le(k, at)]);
                pool.and([from, pool.implies(within, pool.le(power, value))])
            });
            vec![pool.rule(variables, pool.and(table), &[power], Cost::Free)]
        })
    }

    /// Exact if an operand is a constant. Otherwise only its bounds are known.
    pub fn bit_and(&self, left: Expr, right: Expr) -> Expr {
        let pool = &self.pool;
        match (pool.value(left), pool.value(right)) {
            (Some(mask), _) => return self.masked(right, &mask),
            (_, Some(mask)) => return self.masked(left, &mask),
            _ if left == right => return left,
            _ => {}
        }
        self.built_in(BuiltIn::BitAnd, &[left, right], Sort::Int, |variables, both| {
            let (zero, [x, y]) = (pool.number(0), [variables[0], variables[1]]);
            let below = |it| {
                let between = pool.and([pool.non_negative(both), pool.le(both, it)]);
                pool.implies(pool.non_negative(it), between)
            };
            let negative = pool.and([pool.lt(x, zero), pool.lt(y, zero)]);
            let lower =
                pool.and([pool.le(both, x), pool.le(both, y), pool.lt(pool.add(x, y), both)]);
            let swapped = pool.apply(self.name_in(both), [y, x]);
            let same = pool.implies(pool.eq(x, y), pool.eq(both, x));
            let laws =
                [below(x), below(y), pool.implies(negative, lower), pool.eq(both, swapped), same];
            vec![pool.rule(variables, pool.and(laws), &[both], Cost::Free)]
        })
    }

    fn masked(&self, value: Expr, mask: &BigInt) -> Expr {
        let pool = &self.pool;
        if mask.is_negative() {
            return pool.sub(value, self.masked(value, &!mask));
        }
        // A run of ones keeps the low bits up to its top, less those below it.
        let edges =
            (0..=mask.bits()).filter(|&bit| mask.bit(bit) != (bit > 0 && mask.bit(bit - 1)));
        let parts = edges.map(|bit| {
            let sign = if mask.bit(bit) { -1 } else { 1 };
            (pool.modulo(value, pool.number(BigInt::one() << bit)), sign.into())
        });
        pool.combine(&parts.collect::<Vec<_>>(), 0)
    }

    /// `left | right` counts the common bits once, and `left ^ right` not at all.
    pub fn bit_or(&self, left: Expr, right: Expr, is_exclusive: bool) -> Expr {
        let pool = &self.pool;
        let sum = |x, y| {
            pool.sub(pool.add(x, y), pool.times(self.bit_and(x, y), 1 + u8::from(is_exclusive)))
        };
        if !is_exclusive || [left, right].iter().any(|&it| pool.value(it).is_some()) {
            return sum(left, right);
        }
        self.built_in(BuiltIn::BitXor, &[left, right], Sort::Int, |variables, either| {
            let (xor, [x, y]) =
                (|a, b| pool.apply(self.name_in(either), [a, b]), [variables[0], variables[1]]);
            let differ = pool.eq(pool.eq(either, pool.number(0)), pool.eq(x, y));
            let laws = pool.and([pool.eq(either, sum(x, y)), pool.eq(either, xor(y, x)), differ]);
            let twice = xor(either, y);
            vec![
                pool.rule(variables, laws, &[either], Cost::Free),
                pool.rule(variables, pool.eq(twice, x), &[twice], Cost::Free),
            ]
        })
    }

    /// An operation on floats, of which only that it is a function is known.
    pub fn float(&self, operation: String, operands: &[Expr], result: Sort) -> Expr {
        let value = self.built_in(BuiltIn::Float(operation), operands, result, |_, _| Vec::new());
        self.doubt(value, quod_ledger::Cause::Unmodelled("floating point".into()));
        value
    }

    pub fn element(&self, array: Expr, index: Expr) -> Expr {
        self.built_in(BuiltIn::Element, &[array, index], Sort::Int, |_, _| Vec::new())
    }

    /// The array that has `at(i)` at each index `i`, and borrows from `source`.
    pub fn array(&self, source: Option<Expr>, at: impl FnOnce(Expr) -> Expr) -> Expr {
        let (pool, array) = (&self.pool, self.constant(ARRAY));
        let index = pool.variable(Sort::Int);
        let patterns: Vec<_> =
            source.into_iter().chain([array]).map(|it| self.element(it, index)).collect();
        let meaning = pool.eq(self.element(array, index), at(index));
        self.define(array, pool.rule(&[index], meaning, &patterns, Cost::Free));
        array
    }

    pub fn with_element(&self, array: Expr, index: Expr, value: Expr) -> Expr {
        let pool = &self.pool;
        let new =
            self.array(Some(array), |i| pool.ite(pool.eq(i, index), value, self.element(array, i)));
        self.define(new, pool.eq(self.element(new, index), value));
        new
    }
}
