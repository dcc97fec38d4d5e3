//! Linear forms over mathematical integers, in a fixed small space.

mod compare;
mod envelope;
mod linearise;

pub use compare::Compare;
pub use envelope::Envelope;
pub use linearise::Linearise;
use quod_logic::Symbol;

use crate::numbers::{Progression, gcd};

/// With these limits, a form's value over numbers of up to 80 bits fits an `i128`.
const MAX_FACTOR: i128 = i32::MAX as i128;
const MAX_CONSTANT: i128 = 1 << 110;
/// As a bound, it or its negation stands for none. It is beyond every value of a form.
pub const INFINITE: i128 = 1 << 120;

pub fn finite(bound: i128) -> Option<i128> {
    (bound.abs() < INFINITE).then_some(bound)
}

pub type Linear = Form<4>;

/// A constant plus multiples of at most `N` symbols. Operations give `None` where the result is too large.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Form<const N: usize> {
    /// Sorted by symbol. The unused ones, at the end, have the factor 0.
    terms: [(Symbol, i32); N],
    pub constant: i128,
}

impl<const N: usize> Form<N> {
    pub fn constant(constant: i128) -> Self {
        Self { terms: [(Symbol(0), 0); N], constant }
    }

    pub fn symbol(symbol: Symbol) -> Self {
        let mut form = Self::constant(0);
        form.terms[0] = (symbol, 1);
        form
    }

    pub fn terms(&self) -> impl Iterator<Item = (Symbol, i128)> {
        self.terms.iter().take_while(|term| term.1 != 0).map(|&(symbol, k)| (symbol, k.into()))
    }

    pub fn arity(&self) -> usize {
        self.terms().count()
    }

    pub fn factor(&self, symbol: Symbol) -> i128 {
        self.terms.iter().find(|term| term.0 == symbol).map_or(0, |term| term.1.into())
    }

    /// Whether they differ at most in the constant.
    pub fn is_parallel(&self, other: &Self) -> bool {
        self.terms == other.terms
    }

    pub fn offset(self, by: i128) -> Self {
        Self { constant: self.constant + by, ..self }
    }

    pub fn negated(self) -> Self {
        Self { terms: self.terms.map(|(symbol, k)| (symbol, -k)), constant: -self.constant }
    }

    pub fn minus(&self, other: &Self) -> Option<Self> {
        self.combine(1, other, -1)
    }

    pub fn scaled(&self, factor: i128) -> Option<Self> {
        self.combine(factor, &Self::constant(0), 0)
    }

    /// `j * self + k * other`.
    pub fn combine(&self, j: i128, other: &Self, k: i128) -> Option<Self> {
        let (j, k) = (i128::from(i64::try_from(j).ok()?), i128::from(i64::try_from(k).ok()?));
        let constant = self.constant.checked_mul(j)?.checked_add(other.constant.checked_mul(k)?)?;
        let mut sum = Self::constant(constant);
        let (mut left, mut right) = (self.terms().peekable(), other.terms().peekable());
        let mut count = 0;
        while let Some(symbol) = left.peek().into_iter().chain(right.peek()).map(|t| t.0).min() {
            let a = left.next_if(|term| term.0 == symbol).map_or(0, |term| term.1);
            let b = right.next_if(|term| term.0 == symbol).map_or(0, |term| term.1);
            match j * a + k * b {
                0 => {}
                factor if factor.abs() > MAX_FACTOR => return None,
                factor => {
                    *sum.terms.get_mut(count)? = (symbol, factor as i32);
                    count += 1;
                }
            }
        }
        (-MAX_CONSTANT..=MAX_CONSTANT).contains(&constant).then_some(sum)
    }

    /// A positive multiple of `self`, plus the multiple of `other` that cancels `symbol`.
    /// Gives the first multiple too.
    pub fn eliminate(&self, symbol: Symbol, other: &Self) -> Option<(Self, i128)> {
        let (a, b) = (self.factor(symbol), other.factor(symbol));
        let (a, b) = match gcd(a, b) {
            1 => (a, b),
            common => (a / common, b / common),
        };
        Some((self.combine(b.abs(), other, -a * b.signum())?, b.abs()))
    }

    /// The smallest form that is at most zero for just the same integers.
    pub fn reduced(self) -> Self {
        match self.terms().fold(0, |common, (_, k)| gcd(common, k)) {
            0 | 1 => self,
            common => Self {
                terms: self.terms.map(|(symbol, k)| (symbol, k / common as i32)),
                constant: -(-self.constant).div_euclid(common),
            },
        }
    }

    /// A form that is at most zero, raised to the next value that the strides of its symbols allow.
    pub fn aligned(self, values: impl Fn(Symbol) -> Option<Progression>) -> Self {
        let (mut member, mut stride) = (self.constant, 0);
        for (symbol, factor) in self.terms() {
            let Some(numbers) = values(symbol) else { return self };
            member += factor * numbers.low;
            stride = gcd(stride, factor * numbers.stride);
        }
        if stride > 1 { self.offset((-member).rem_euclid(stride)) } else { self }
    }

    /// The same form, with room for more symbols.
    pub fn widened<const M: usize>(&self) -> Form<M> {
        let mut form = Form::constant(self.constant);
        form.terms[..N].copy_from_slice(&self.terms);
        form
    }

    /// Its greatest value when each symbol ranges freely within its bounds, or `INFINITE`.
    pub fn maximum(&self, bounds: impl Fn(Symbol) -> (i128, i128)) -> i128 {
        let most = self.terms().try_fold(self.constant, |sum, (symbol, k)| {
            Some(sum + k * finite(if k > 0 { bounds(symbol).1 } else { bounds(symbol).0 })?)
        });
        most.unwrap_or(INFINITE)
    }
}
