//! Machine words as integers.
//!
//! A word is any integer that is congruent to its bits, so sums and products never wrap. It is
//! brought into a type's range only where its sign matters. That takes a case split or a remainder,
//! which makes array formulas hard; so Quod first hopes that it is in range, and adds that as a
//! goal. Where the goal fails, the conditions are made again with the exact conversion.

use num_bigint::BigInt;
use num_traits::{One, Signed};
use quod_solver::quantified::{Expr, Sort};
use rustc_hash::FxHashSet;

use super::state::State;
use super::{Conclusion, Generator, Origin, Purpose};
use crate::wp::theory::{Theory, machine_range};

/// The bounds hold on the paths where the word is used.
#[derive(Clone, PartialEq, Eq)]
pub struct Word {
    pub value: Expr,
    pub low: BigInt,
    pub high: BigInt,
}

/// One conversion, named alike each time the conditions are made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Conversion {
    step: u32,
    operand: usize,
    is_signed: bool,
}

/// The conversions that are exact.
#[derive(Clone)]
pub enum Wrapping {
    Only(FxHashSet<Conversion>),
    Everywhere,
}

impl Default for Wrapping {
    fn default() -> Self {
        Self::Only(FxHashSet::default())
    }
}

impl Wrapping {
    pub fn make_exact(&mut self, conversion: Conversion) {
        if let Self::Only(exact) = self {
            exact.insert(conversion);
        }
    }
}

impl Word {
    pub fn of_type(value: Expr, width: u32, is_signed: bool) -> Word {
        let (low, high) = machine_range(width, is_signed);
        Word { value, low, high }
    }

    /// The exact conversion.
    pub fn wrapped(&self, theory: &Theory, width: u32, is_signed: bool) -> Word {
        let pool = &theory.pool;
        let ((low, high), count) = (machine_range(width, is_signed), BigInt::one() << width);
        let value = if self.is_within(width, is_signed) {
            return self.clone();
        } else if self.is_within(width, !is_signed) {
            theory.reinterpret(self.value, width, is_signed)
        } else if &low - &count <= self.low && self.high <= &high + &count {
            let is_under =
                pool.and([(self.low < low).into(), pool.lt(self.value, pool.number(low))]);
            let is_over =
                pool.and([(self.high > high).into(), pool.lt(pool.number(high), self.value)]);
            let not_under = pool.ite(is_over, pool.plus(self.value, -&count), self.value);
            pool.ite(is_under, pool.plus(self.value, count), not_under)
        } else {
            theory.wrap(self.value, width, is_signed)
        };
        pool.value(value).map_or_else(
            || Word::of_type(value, width, is_signed),
            |it| Word { value, low: it.clone(), high: it },
        )
    }

    pub fn is_within(&self, width: u32, is_signed: bool) -> bool {
        let (low, high) = machine_range(width, is_signed);
        low <= self.low && self.high <= high
    }
}

impl Generator<'_> {
    pub(super) fn any_word(&self, width: u32, is_signed: bool) -> Word {
        let value = self.theory.constant(Sort::Int);
        self.theory.define(value, self.theory.fits(value, width, is_signed));
        Word::of_type(value, width, is_signed)
    }

    pub(super) fn exactly(&self, value: BigInt) -> Word {
        Word { value: self.theory.pool.number(value.clone()), low: value.clone(), high: value }
    }

    /// The number that the word's bits stand for. `operand` tells a step's conversions apart.
    pub(super) fn number(
        &mut self,
        state: &mut State,
        word: &Word,
        width: u32,
        is_signed: bool,
        operand: usize,
    ) -> Word {
        let (pool, (low, high)) = (&self.theory.pool, machine_range(width, is_signed));
        let conversion = Conversion { step: self.steps, operand, is_signed };
        let fits = self.theory.fits(word.value, width, is_signed);
        let is_hopeful = self.may_hope
            && word.low <= high
            && low <= word.high
            && matches!(&self.settings.wrapping, Wrapping::Only(exact) if !exact.contains(&conversion));
        if !word.is_within(width, is_signed) && !state.fitting.contains(&fits) {
            if !is_hopeful || pool.value(word.value).is_some() {
                return self.wrapped(word, width, is_signed);
            }
            let origin = Origin::NoWrap(self.conditions.goals.len());
            self.add_goal(state, Purpose::NoWrap(conversion), Conclusion::Plain(fits));
            self.add_fact(state, fits, origin, None);
            state.fitting.insert(fits);
        }
        Word {
            value: word.value,
            low: low.max(word.low.clone()),
            high: high.min(word.high.clone()),
        }
    }

    pub(super) fn wrapped(&self, word: &Word, width: u32, is_signed: bool) -> Word {
        word.wrapped(self.theory, width, is_signed)
    }

    pub(super) fn sum(&self, a: &Word, b: &Word) -> Word {
        Word {
            value: self.theory.pool.add(a.value, b.value),
            low: &a.low + &b.low,
            high: &a.high + &b.high,
        }
    }

    pub(super) fn negation(&self, a: &Word) -> Word {
        Word { value: self.theory.pool.times(a.value, -1), low: -&a.high, high: -&a.low }
    }

    pub(super) fn product(&self, a: &Word, b: &Word) -> Word {
        let mut ends = [&a.low * &b.low, &a.low * &b.high, &a.high * &b.low, &a.high * &b.high];
        ends.sort();
        let [low, _, _, high] = ends;
        Word { value: self.theory.pool.mul(a.value, b.value), low, high }
    }

    /// Over a power of two, rounded down.
    pub(super) fn shifted_right(&self, a: &Word, count: u32) -> Word {
        let value = self.theory.pool.div(a.value, self.theory.pool.number(BigInt::one() << count));
        Word { value, low: &a.low >> count, high: &a.high >> count }
    }

    /// Of two numbers, as in C. For a divisor of zero it is as SMT-LIB has it for bit-vectors.
    pub(super) fn quotient(&self, a: &Word, b: &Word, is_remainder: bool) -> Word {
        let (theory, pool) = (self.theory, &self.theory.pool);
        let euclid =
            |it| if is_remainder { pool.modulo(it, b.value) } else { pool.div(it, b.value) };
        let value =
            if a.low.is_negative() { theory.truncating(a.value, euclid) } else { euclid(a.value) };
        let most = |word: &Word| word.low.abs().max(word.high.abs());
        let (is_natural, may_be_zero) =
            (!a.low.is_negative(), !b.low.is_positive() && !b.high.is_negative());
        let zero = pool.number(0);
        let (by_zero, low, high) = if is_remainder {
            let most = if may_be_zero { most(a) } else { most(a).min(most(b) - 1) };
            (
                a.value,
                a.low.clone().max(-&most).min(0.into()),
                a.high.clone().min(most).max(0.into()),
            )
        } else if b.low.is_positive() {
            (zero, (&a.low / &b.low).min(0.into()), (&a.high / &b.low).max(0.into()))
        } else {
            let by_zero = pool.ite(pool.non_negative(a.value), pool.number(-1), pool.number(1));
            let low = if is_natural && !b.low.is_negative() { (-1).into() } else { -most(a) - 1 };
            (by_zero, low, most(a).max(1.into()))
        };
        let is_zero = pool.and([may_be_zero.into(), pool.eq(b.value, zero)]);
        Word { value: pool.ite(is_zero, by_zero, value), low, high }
    }
}
