//! Integer terms, kept as sums of multiples so that equal ones look alike.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed, Zero};

use super::{Expr, Pool, Shape, Sort};

/// A product of sums is multiplied out if that gives no more parts than this.
const MAX_EXPANSION: usize = 32;
const MAX_DEGREE: usize = 8;
/// Squaring again and again would double the size of a number at each step.
const MAX_FACTOR_BITS: u64 = 1 << 16;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sum {
    /// Sorted by term. No term is a sum, and no factor is zero.
    pub parts: Vec<(Expr, BigInt)>,
    pub constant: BigInt,
}

impl Sum {
    pub fn factor(&self, part: Expr) -> Option<&BigInt> {
        self.parts.iter().find(|(other, _)| *other == part).map(|(_, factor)| factor)
    }

    /// The greatest number that divides all factors; 0 if there is none.
    fn common_factor(&self) -> BigInt {
        self.parts.iter().fold(BigInt::zero(), |common, (_, factor)| common.gcd(factor))
    }

    /// The greatest number that is sure to divide the value; 0 if that is 0.
    pub fn divisor(&self) -> BigInt {
        self.common_factor().gcd(&self.constant)
    }

    fn add(&mut self, other: &Sum, times: &BigInt) {
        self.constant += &other.constant * times;
        for (part, factor) in &other.parts {
            match self.parts.binary_search_by_key(part, |(part, _)| *part) {
                Ok(at) => self.parts[at].1 += factor * times,
                Err(at) => self.parts.insert(at, (*part, factor * times)),
            }
        }
        self.parts.retain(|(_, factor)| !factor.is_zero());
    }

    /// The parts that `divisor` divides, divided; and the rest, with a constant below `divisor`.
    fn divide(self, divisor: &BigInt) -> (Sum, Sum) {
        let (whole, rest): (Vec<_>, _) =
            self.parts.into_iter().partition(|(_, factor)| factor.is_multiple_of(divisor));
        let (quotient, remainder) = self.constant.div_mod_floor(divisor);
        let parts = whole.into_iter().map(|(part, factor)| (part, factor / divisor)).collect();
        (Sum { parts, constant: quotient }, Sum { parts: rest, constant: remainder })
    }
}

impl Pool {
    pub fn number(&self, value: impl Into<BigInt>) -> Expr {
        self.total(Sum { parts: Vec::new(), constant: value.into() })
    }

    pub fn value(&self, expr: Expr) -> Option<BigInt> {
        match &*self.shape(expr) {
            Shape::Sum(sum) if sum.parts.is_empty() => Some(sum.constant.clone()),
            _ => None,
        }
    }

    pub fn as_sum(&self, expr: Expr) -> Sum {
        match &*self.shape(expr) {
            Shape::Sum(sum) => sum.clone(),
            _ => Sum { parts: vec![(expr, BigInt::one())], constant: BigInt::zero() },
        }
    }

    fn total(&self, sum: Sum) -> Expr {
        match &sum.parts[..] {
            [(part, factor)] if factor.is_one() && sum.constant.is_zero() => *part,
            _ => self.intern(Shape::Sum(sum), Sort::Int),
        }
    }

    /// `constant` plus each term times its factor.
    pub fn combine(&self, parts: &[(Expr, BigInt)], constant: impl Into<BigInt>) -> Expr {
        let mut sum = Sum { parts: Vec::new(), constant: constant.into() };
        parts.iter().for_each(|(part, factor)| sum.add(&self.as_sum(*part), factor));
        self.total(sum)
    }

    pub fn add(&self, left: Expr, right: Expr) -> Expr {
        self.combine(&[(left, 1.into()), (right, 1.into())], 0)
    }

    pub fn sub(&self, left: Expr, right: Expr) -> Expr {
        self.combine(&[(left, 1.into()), (right, (-1).into())], 0)
    }

    pub fn plus(&self, expr: Expr, constant: impl Into<BigInt>) -> Expr {
        self.combine(&[(expr, 1.into())], constant)
    }

    pub fn times(&self, expr: Expr, factor: impl Into<BigInt>) -> Expr {
        self.combine(&[(expr, factor.into())], 0)
    }

    pub fn mul(&self, left: Expr, right: Expr) -> Expr {
        let (a, b) = (self.as_sum(left), self.as_sum(right));
        let factors = |part: Expr| match &*self.shape(part) {
            Shape::Product(factors) => factors.clone(),
            _ => vec![part],
        };
        let is_small = |sum: &Sum| {
            sum.constant.bits() < MAX_FACTOR_BITS
                && sum.parts.iter().all(|(part, factor)| {
                    factor.bits() < MAX_FACTOR_BITS && factors(*part).len() <= MAX_DEGREE
                })
        };
        if a.parts.len() * b.parts.len() > MAX_EXPANSION || !is_small(&a) || !is_small(&b) {
            return self.intern(Shape::Product(vec![left, right]), Sort::Int);
        }
        let mut parts = vec![(left, b.constant.clone())];
        for (y, m) in &b.parts {
            parts.push((*y, &a.constant * m));
            for (x, k) in &a.parts {
                let mut all = [factors(*x), factors(*y)].concat();
                all.sort();
                parts.push((self.intern(Shape::Product(all), Sort::Int), k * m));
            }
        }
        self.combine(&parts, 0)
    }

    /// Rounded down, for a positive divisor.
    pub fn div(&self, dividend: Expr, divisor: Expr) -> Expr {
        let Some(by) = self.value(divisor).filter(BigInt::is_positive) else {
            return self.intern(Shape::Div(dividend, divisor), Sort::Int);
        };
        let (whole, rest) = self.as_sum(dividend).divide(&by);
        if rest.parts.is_empty() {
            return self.total(whole);
        }
        let rest = self.intern(Shape::Div(self.total(rest), divisor), Sort::Int);
        self.add(self.total(whole), rest)
    }

    /// Not negative, for a divisor that is not zero.
    pub fn modulo(&self, dividend: Expr, divisor: Expr) -> Expr {
        let Some(by) = self.value(divisor).filter(BigInt::is_positive) else {
            return self.intern(Shape::Mod(dividend, divisor), Sort::Int);
        };
        let (_, rest) = self.as_sum(dividend).divide(&by);
        match rest.parts.is_empty() {
            true => self.total(rest),
            false => self.intern(Shape::Mod(self.total(rest), divisor), Sort::Int),
        }
    }

    pub fn non_negative(&self, expr: Expr) -> Expr {
        let sum = self.as_sum(expr);
        if sum.parts.is_empty() {
            return (!sum.constant.is_negative()).into();
        }
        let common = sum.common_factor();
        self.intern(Shape::NonNegative(self.total(sum.divide(&common).0)), Sort::Bool)
    }

    pub fn le(&self, left: Expr, right: Expr) -> Expr {
        self.non_negative(self.sub(right, left))
    }

    pub fn lt(&self, left: Expr, right: Expr) -> Expr {
        self.le(self.plus(left, 1), right)
    }

    /// Both ends are included.
    pub fn within(&self, expr: Expr, low: &BigInt, high: &BigInt) -> Expr {
        self.and([
            self.le(self.number(low.clone()), expr),
            self.le(expr, self.number(high.clone())),
        ])
    }

    pub(super) fn equal_numbers(&self, left: Expr, right: Expr) -> Expr {
        let difference = self.as_sum(self.sub(left, right));
        if difference.parts.is_empty() {
            return difference.constant.is_zero().into();
        }
        if !difference.constant.is_multiple_of(&difference.common_factor()) {
            return Expr::FALSE;
        }
        let (left, right, _) = self.without_common_divisor(left, right);
        self.intern(Shape::Eq(left.min(right), left.max(right)), Sort::Bool)
    }

    /// For two different terms.
    pub(super) fn without_common_divisor(&self, left: Expr, right: Expr) -> (Expr, Expr, BigInt) {
        let (left, right) = (self.as_sum(left), self.as_sum(right));
        let common = left.divisor().gcd(&right.divisor());
        (self.total(left.divide(&common).0), self.total(right.divide(&common).0), common)
    }
}
