//! The operators that have an arithmetic meaning. Each gives `None` for one that has not.

use num_bigint::BigInt;
use num_traits::Signed;
use quod_logic::{BinaryOp, Kind, Sort, Term, UnaryOp};

use super::encoding::{Encoding, Number, range};

impl Encoding<'_> {
    pub fn truth(&mut self, kind: Kind) -> Option<Term> {
        use BinaryOp::*;
        let (integers, table) = (self.integers, self.table);
        if kind.operands().all(|operand| table.sort(operand) == Sort::Bool) {
            return Some(integers.rebuild(kind, Sort::Bool, |operand| self.truths[&operand]));
        }
        let Kind::Binary(op, left, right) = kind else { return None };
        let width = table.sort(left).width();
        let is_signed = match op {
            Eq => self.common_reading(left, right),
            Ult | UnsignedMulOverflows => false,
            Slt | AddOverflows | SubOverflows | MulOverflows => true,
            _ => return None,
        };
        let (a, b) = (self.exact(left, is_signed), self.exact(right, is_signed));
        Some(match op {
            Eq => integers.eq(a.term, b.term),
            Ult | Slt => integers.int_lt(a.term, b.term),
            _ => {
                let result = self.ring(op.overflowing().unwrap_or(Mul), &a, &b);
                integers.not(self.is_between(result.term, &range(width, is_signed)))
            }
        })
    }

    /// The reading in which two words are compared with the fewest cases.
    fn common_reading(&self, left: Term, right: Term) -> bool {
        let fits = |is_signed| {
            let range = range(self.table.sort(left).width(), is_signed);
            let unknown = [left, right].into_iter().filter(|&it| self.table.value(it).is_none());
            unknown.filter(|word| self.numbers[word].is_within(&range)).count()
        };
        if fits(!self.is_signed) > fits(self.is_signed) { !self.is_signed } else { self.is_signed }
    }

    pub fn operation(&mut self, kind: Kind, width: u32) -> Option<Number> {
        Some(match kind {
            Kind::Ite(condition, a, b) => {
                let (a, b) = (&self.numbers[&a], &self.numbers[&b]);
                self.either(self.truths[&condition], a, b)
            }
            Kind::Unary(op, word) => {
                let number = self.numbers[&word].clone();
                match op {
                    UnaryOp::Neg => self.ring(BinaryOp::Sub, &self.constant(0.into()), &number),
                    UnaryOp::Not => self.ring(BinaryOp::Sub, &self.constant((-1).into()), &number),
                    UnaryOp::ZeroExtend => self.exact(word, false),
                    UnaryOp::SignExtend => self.exact(word, true),
                    UnaryOp::Extract(low) => self.shifted_down(&number, low.into()),
                    _ => return None,
                }
            }
            Kind::Binary(op, left, right) => self.binary(op, left, right, width)?,
            _ => return None,
        })
    }

    fn binary(&mut self, op: BinaryOp, left: Term, right: Term, width: u32) -> Option<Number> {
        use BinaryOp::*;
        let (a, b) = (self.numbers[&left].clone(), self.numbers[&right].clone());
        let bits = self.table.value(right);
        let count = || bits.filter(|&count| count < width.into()).map(|count| count as u32);
        Some(match op {
            Add | Sub | Mul => self.ring(op, &a, &b),
            UDiv | URem | SDiv | SRem => self.division(op, left, right),
            Shl => self.shifted_up(&a, count()?),
            LShr if bits.is_none() => self.some_shift(left, right, width)?,
            LShr | AShr => {
                let (count, exact) = (count()?, self.exact(left, op == AShr));
                self.shifted_down(&exact, count)
            }
            Concat => {
                let low = self.exact(right, false);
                self.ring(Add, &self.shifted_up(&a, self.table.sort(right).width()), &low)
            }
            And => {
                let mask = bits.filter(|&mask| mask != 0)?;
                let (low, length) = (mask.trailing_zeros(), mask.count_ones());
                ((mask >> low).trailing_ones() == length).then_some(())?;
                let upper = self.shifted_down(&a, low);
                let field = self.fit(&upper, length, false);
                self.shifted_up(&field, low)
            }
            _ => return None,
        })
    }

    /// `Add`, `Sub` or `Mul`, exactly.
    fn ring(&self, op: BinaryOp, a: &Number, b: &Number) -> Number {
        let integers = self.integers;
        let (term, low, high) = match op {
            BinaryOp::Add => (integers.int_add(a.term, b.term), &a.low + &b.low, &a.high + &b.high),
            BinaryOp::Sub => (integers.int_sub(a.term, b.term), &a.low - &b.high, &a.high - &b.low),
            _ => {
                let mut ends =
                    [&a.low * &b.low, &a.low * &b.high, &a.high * &b.low, &a.high * &b.high];
                ends.sort();
                let [low, _, _, high] = ends;
                (integers.int_mul(a.term, b.term), low, high)
            }
        };
        Number { term, low, high }
    }

    fn either(&self, condition: Term, a: &Number, b: &Number) -> Number {
        let (low, high) = ((&a.low).min(&b.low).clone(), (&a.high).max(&b.high).clone());
        Number { term: self.integers.ite(condition, a.term, b.term), low, high }
    }

    fn shifted_up(&self, number: &Number, count: u32) -> Number {
        self.ring(BinaryOp::Mul, number, &self.constant(BigInt::from(1) << count))
    }

    /// Rounded down.
    fn shifted_down(&mut self, number: &Number, count: u32) -> Number {
        if count == 0 {
            return number.clone();
        }
        let (low, high) = (&number.low >> count, &number.high >> count);
        let quotient = Number { term: self.fresh(), low, high };
        let lost = self.ring(BinaryOp::Sub, number, &self.shifted_up(&quotient, count));
        self.ranged(lost.term, range(count, false));
        quotient
    }

    fn division(&mut self, op: BinaryOp, left: Term, right: Term) -> Number {
        let (integers, is_signed) = (self.integers, matches!(op, BinaryOp::SDiv | BinaryOp::SRem));
        let (a, b) = (self.exact(left, is_signed), self.exact(right, is_signed));
        if matches!(op, BinaryOp::URem | BinaryOp::SRem) {
            let (low, high) = (a.low.min(BigInt::ZERO), a.high.max(BigInt::ZERO));
            return Number { term: integers.int_rem(a.term, b.term), low, high };
        }
        let term = integers.int_div(a.term, b.term);
        if b.low.is_positive() {
            return Number { term, low: a.low.min(BigInt::ZERO), high: a.high.max(BigInt::ZERO) };
        }
        let most = a.low.abs().max(a.high.abs());
        let quotient = Number { term, low: -&most, high: most };
        let [one, minus_one] = [1, -1].map(|value| self.constant(value.into()));
        let by_zero = self.either(integers.int_lt(a.term, integers.integer(0)), &one, &minus_one);
        self.either(integers.is_zero(b.term), &by_zero, &quotient)
    }
}
