//! Rules for unbounded integers and their arrays. Constants take part only while nothing overflows.

use num_bigint::BigInt;

use crate::integer::{self, IntegerOp, TOO_LARGE};
use crate::{BinaryOp, Kind, Sort, Term, Terms};

/// How many operators of a sum are searched for terms that merge or cancel.
const SEARCHED_OPERATORS: u32 = 12;
/// How many stores a read looks past.
const SEARCHED_STORES: u32 = 1024;

/// A sum of multiples of terms.
#[derive(Default)]
struct Sum {
    parts: Vec<(Term, i128)>,
    constant: i128,
    /// Whether some term occurred twice.
    merged: bool,
}

impl Terms {
    /// A constant. One that has no code is built from two halves.
    pub fn integer(&self, value: impl Into<BigInt>) -> Term {
        let value = value.into();
        let code = integer::encode(&value);
        if code != TOO_LARGE {
            return self.constant(Sort::Int, code);
        }
        let half = value.bits() / 2;
        let high = &value >> half;
        let low = value - (&high << half);
        let scaled = self.int_mul(self.integer(high), self.integer(BigInt::from(1) << half));
        self.int_add(scaled, self.integer(low))
    }

    pub fn int_neg(&self, term: Term) -> Term {
        self.int_mul(term, self.integer(-1))
    }

    pub fn int_le(&self, left: Term, right: Term) -> Term {
        self.not(self.int_lt(right, left))
    }

    /// `array` with `value` at `index`.
    pub fn store(&self, array: Term, index: Term, value: Term) -> Term {
        debug_assert!(
            [array, index, value].map(|t| self.sort(t)) == [Sort::Array, Sort::Int, Sort::Int]
        );
        match self.kind(array) {
            _ if self.kind(value) == Kind::Binary(BinaryOp::Read, array, index) => array,
            Kind::Store(older, at, _) if at == index => {
                self.raw(Kind::Store(older, index, value), Sort::Array)
            }
            _ => self.raw(Kind::Store(array, index, value), Sort::Array),
        }
    }

    /// Every operator whose right operand is an unbounded integer.
    pub(super) fn on_integers(&self, op: BinaryOp, mut left: Term, mut right: Term) -> Term {
        let (a, b) = (self.value(left), self.value(right));
        if op.is_commutative() && b.is_none() && (a.is_some() || left > right) {
            (left, right) = (right, left);
        }
        let sort = if op.is_predicate() { Sort::Bool } else { Sort::Int };
        let simpler = match (op, a.zip(b)) {
            (BinaryOp::Read, _) => return self.element(left, right),
            (BinaryOp::Integer(op), Some((a, b))) => op.apply(a, b).map(|k| self.constant(sort, k)),
            (_, Some((a, b))) => Some((a == b).into()),
            _ => self.lift(op, left, right).or_else(|| match op {
                BinaryOp::Integer(IntegerOp::Add) => self.integer_sum(left, right, 1),
                BinaryOp::Integer(IntegerOp::Sub) => self.integer_sum(left, right, -1),
                BinaryOp::Integer(IntegerOp::Lt) | BinaryOp::Eq => self.compare(op, left, right),
                BinaryOp::Integer(op) => self.scale(op, left, right),
                _ => None,
            }),
        };
        simpler.unwrap_or_else(|| {
            let term = self.raw(Kind::Binary(op, left, right), sort);
            match self.bounds(term).integer_range() {
                (Some(low), Some(high)) if low == high => self.integer(low),
                _ => term,
            }
        })
    }

    fn element(&self, mut array: Term, index: Term) -> Term {
        for _ in 0..SEARCHED_STORES {
            match self.kind(array) {
                Kind::Const(value) => return self.constant(Sort::Int, value),
                Kind::Store(_, at, value) if at == index => return value,
                Kind::Store(older, at, _) if self.plainly_differ(at, index) => array = older,
                _ => break,
            }
        }
        self.raw(Kind::Binary(BinaryOp::Read, array, index), Sort::Int)
    }

    fn plainly_differ(&self, a: Term, b: Term) -> bool {
        let ((a, a_offset), (b, b_offset)) = (self.split_integer(a), self.split_integer(b));
        a == b && a_offset != b_offset
    }

    /// A constant so small that sums and products of two of them fit in an `i128`.
    fn modest(&self, term: Term) -> Option<i128> {
        i64::try_from(integer::small(self.value(term)?)?).ok().map(i128::from)
    }

    /// `term` as a term, if it is no constant, plus a constant.
    fn split_integer(&self, term: Term) -> (Option<Term>, i128) {
        let split = match self.kind(term) {
            Kind::Binary(BinaryOp::Integer(IntegerOp::Add), base, k) => {
                self.modest(k).map(|k| (Some(base), k))
            }
            _ => self.modest(term).map(|k| (None, k)),
        };
        split.unwrap_or((Some(term), 0))
    }

    /// `left + sign * right`, with its constant outermost.
    fn integer_sum(&self, left: Term, right: Term, sign: i128) -> Option<Term> {
        if let Some(sum) = self.gather(left, right, sign).filter(|sum| sum.merged) {
            return Some(self.build_sum(sum));
        }
        let ((a, a_offset), (b, b_offset)) = (self.split_integer(left), self.split_integer(right));
        let base = match (a, b) {
            (Some(_), Some(_)) if a_offset == 0 && b_offset == 0 => return None,
            (Some(a), Some(b)) if sign > 0 => self.int_add(a, b),
            (Some(a), Some(b)) => self.int_sub(a, b),
            (None, Some(b)) => self.int_mul(b, self.integer(sign)),
            (a, None) => a?,
        };
        Some(self.plus(base, a_offset + sign * b_offset))
    }

    fn plus(&self, term: Term, constant: i128) -> Term {
        let (base, offset) = self.split_integer(term);
        let total = BigInt::from(constant) + offset;
        match base {
            None => self.integer(total),
            Some(base) if total == BigInt::ZERO => base,
            Some(base) => self.unsimplified(IntegerOp::Add, base, self.integer(total)),
        }
    }

    fn unsimplified(&self, op: IntegerOp, left: Term, right: Term) -> Term {
        self.raw(Kind::Binary(BinaryOp::Integer(op), left, right), Sort::Int)
    }

    /// `Mul`, `Div` and `Rem` by a constant.
    fn scale(&self, op: IntegerOp, left: Term, right: Term) -> Option<Term> {
        use IntegerOp::*;
        let k = self.modest(right)?;
        Some(match (op, k, self.kind(left)) {
            (Mul | Div, 0, _) | (Rem, 1 | -1, _) => self.integer(0),
            (Mul | Div, 1, _) | (Rem, 0, _) => left,
            (Div, -1, _) => self.int_neg(left),
            (_, _, Kind::Binary(BinaryOp::Integer(inner), a, b)) => {
                match (op, inner, self.modest(b)?) {
                    (Mul, Add, j) => self.plus(self.int_mul(a, right), j * k),
                    (Mul, Mul, j) => self.int_mul(a, self.integer(j * k)),
                    (Div, Mul, j) if j % k == 0 => self.int_mul(a, self.integer(j / k)),
                    (Rem, Mul, j) if j % k == 0 => self.integer(0),
                    _ => return None,
                }
            }
            _ => return None,
        })
    }

    /// `Eq` and `Lt`.
    fn compare(&self, op: BinaryOp, left: Term, right: Term) -> Option<Term> {
        let is_eq = op == BinaryOp::Eq;
        let (a, b) = self.bounds(left).integer_range();
        let (c, d) = self.bounds(right).integer_range();
        if b.zip(c).is_some_and(|(b, c)| b < c) {
            return Some((!is_eq).into());
        }
        if a.zip(d).is_some_and(|(a, d)| a > d || (a == d && !is_eq)) {
            return Some(Term::FALSE);
        }
        if let Some(sum) = self.gather(left, right, -1).filter(|sum| sum.parts.is_empty()) {
            return Some((if is_eq { sum.constant == 0 } else { sum.constant < 0 }).into());
        }
        match (self.split_integer(left), self.split_integer(right)) {
            ((Some(a), j), (None, k)) if j != 0 => Some(self.binary(op, a, self.integer(k - j))),
            ((None, j), (Some(b), k)) if k != 0 => Some(self.binary(op, self.integer(j - k), b)),
            ((Some(a), j), (Some(b), k)) if j == k && j != 0 => Some(self.binary(op, a, b)),
            _ => None,
        }
    }

    /// `left + sign * right`, unless a coefficient overflows.
    fn gather(&self, left: Term, right: Term, sign: i128) -> Option<Sum> {
        let mut sum = Sum::default();
        self.gather_into(left, 1, &mut SEARCHED_OPERATORS.clone(), &mut sum)?;
        self.gather_into(right, sign, &mut SEARCHED_OPERATORS.clone(), &mut sum)?;
        sum.parts.retain(|&(_, factor)| factor != 0);
        Some(sum)
    }

    fn gather_into(&self, term: Term, factor: i128, budget: &mut u32, sum: &mut Sum) -> Option<()> {
        if let Some(k) = self.modest(term) {
            sum.constant = sum.constant.checked_add(k.checked_mul(factor)?)?;
            return Some(());
        }
        let parts = match self.kind(term) {
            Kind::Binary(BinaryOp::Integer(op), a, b) if *budget > 0 => match op {
                IntegerOp::Add => Some([Some((b, 1)), Some((a, 1))]),
                IntegerOp::Sub => Some([Some((b, -1)), Some((a, 1))]),
                IntegerOp::Mul => self.modest(b).map(|k| [Some((a, k)), None]),
                _ => None,
            },
            _ => None,
        };
        if let Some(parts) = parts {
            *budget -= 1;
            for (part, k) in parts.into_iter().flatten() {
                self.gather_into(part, factor.checked_mul(k)?, budget, sum)?;
            }
        } else if let Some((_, total)) = sum.parts.iter_mut().find(|(other, _)| *other == term) {
            *total = total.checked_add(factor)?;
            sum.merged = true;
        } else {
            sum.parts.push((term, factor));
        }
        Some(())
    }

    /// Builds the sum as it stands: searching it again could go on for ever.
    fn build_sum(&self, mut sum: Sum) -> Term {
        sum.parts.sort_by_key(|&(term, factor)| (factor < 0, term));
        let total = sum.parts.into_iter().fold(None, |total, (term, factor)| {
            let Some(total) = total else { return Some(self.int_mul(term, self.integer(factor))) };
            let next = self.int_mul(term, self.integer(factor.unsigned_abs()));
            Some(match factor < 0 {
                true => self.unsimplified(IntegerOp::Sub, total, next),
                false => self.unsimplified(IntegerOp::Add, total.min(next), total.max(next)),
            })
        });
        total.map_or_else(|| self.integer(sum.constant), |total| self.plus(total, sum.constant))
    }
}
