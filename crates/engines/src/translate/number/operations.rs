//! The operators of formulas on numbers. The interval of a result says how wide it must be.

use num_bigint::BigInt;
use num_traits::{One, Signed, ToPrimitive};
use quod_ir::Operator::{self, *};
use quod_logic::{BinaryOp, IntegerOp, Term, integer};

use super::{Arithmetic, Form, Interval, Number};
use crate::translate::Truth;

/// Operands whose result would pass 128 bits are known only where they fit in this many.
const SAFE_WIDTH: u32 = 64;
/// A shift to the left is known up to this count, unless both operands are constants.
const MAX_SHIFT: u32 = 64;

fn integer_operator(op: Operator) -> Option<IntegerOp> {
    Some(match op {
        Add => IntegerOp::Add,
        Sub => IntegerOp::Sub,
        Mul => IntegerOp::Mul,
        Div => IntegerOp::Div,
        Rem => IntegerOp::Rem,
        _ => return None,
    })
}

fn folded(op: Operator, a: &BigInt, b: &BigInt) -> Option<BigInt> {
    let count = || b.to_u64().filter(|&count| count <= integer::MAX_BITS);
    let result = match op {
        BitAnd => a & b,
        BitOr => a | b,
        BitXor => a ^ b,
        Shl => a << count()?,
        Shr => a >> count()?,
        _ => integer_operator(op)?.exact(a.clone(), b.clone()),
    };
    (result.bits() <= integer::MAX_BITS).then_some(result)
}

/// The values of the result. A count is not negative, and for `Shl` at most `MAX_SHIFT`.
fn interval(op: Operator, a: &Interval, b: &Interval) -> Option<Interval> {
    let corners = |f: &dyn Fn(&BigInt, &BigInt) -> BigInt| {
        Interval::around([&a.low, &a.high].into_iter().flat_map(|x| [f(x, &b.low), f(x, &b.high)]))
    };
    let count =
        |count: &BigInt, most: u32| count.max(&BigInt::ZERO).to_u32().map_or(most, |k| k.min(most));
    let with_zero = Interval::around([a.low.clone(), a.high.clone(), BigInt::ZERO]);
    let (a_is_natural, b_is_natural) = (!a.low.is_negative(), !b.low.is_negative());
    Some(match op {
        Add => corners(&|x, y| x + y),
        Sub => corners(&|x, y| x - y),
        Mul => corners(&|x, y| x * y),
        Div if b.low.is_positive() => corners(&|x, y| x / y),
        Div if b_is_natural => with_zero,
        Div => with_zero.join(&Interval { low: -&with_zero.high, high: -&with_zero.low }),
        Rem => {
            let most = (b.low.abs().max(b.high.abs()) - BigInt::one()).max(BigInt::ZERO);
            Interval { low: with_zero.low.max(-&most), high: with_zero.high.min(most) }
        }
        BitAnd if a_is_natural => with_zero,
        BitAnd if b_is_natural => Interval { low: BigInt::ZERO, high: b.high.clone() },
        BitOr | BitXor if a_is_natural && b_is_natural => {
            Interval::of_type(a.join(b).signed_width() - 1, false)
        }
        BitAnd | BitOr | BitXor => Interval::of_type(a.join(b).signed_width(), true),
        Shl => corners(&|x, y| x << count(y, MAX_SHIFT)),
        Shr => corners(&|x, y| x >> count(y, a.signed_width())),
        _ => return None,
    })
}

impl Arithmetic<'_> {
    pub fn binary(self, op: Operator, a: Number, b: Number) -> Number {
        let terms = self.terms;
        let is_specified = match op {
            Div | Rem => self.is_nonzero(&b),
            Shl | Shr => self.compare(Le, &Number::constant(0), &b).0,
            _ => Term::TRUE,
        };
        let known = terms.all([a.known, b.known, is_specified]);
        let result = match (&a.form, &b.form) {
            _ if known == Term::FALSE => None,
            (Form::Constant(a), Form::Constant(b)) => folded(op, a, b).map(Number::constant),
            (Form::Unbounded(_), _) | (_, Form::Unbounded(_)) => integer_operator(op).map(|op| {
                let (a, b) = (self.unbounded(&a), self.unbounded(&b));
                self.integer(terms.binary(BinaryOp::Integer(op), a, b))
            }),
            _ => self.on_words(op, &a, &b).or_else(|| {
                let (a, b) = (self.narrowed(&a, SAFE_WIDTH), self.narrowed(&b, SAFE_WIDTH));
                Some(self.only_where(self.on_words(op, &a, &b)?, terms.and(a.known, b.known)))
            }),
        };
        result.map_or(Number::UNKNOWN, |result| self.only_where(result, known))
    }

    fn on_words(self, op: Operator, a: &Number, b: &Number) -> Option<Number> {
        let (left, right) = (a.interval()?, b.interval()?);
        let result = interval(op, &left, &right)?;
        // The low bits of most results depend only on the low bits of the operands.
        let held = match op {
            Div | Rem | Shr => result.join(&left).join(&right),
            Shl => result.join(&Interval::around([MAX_SHIFT.into()])),
            _ => result.clone(),
        };
        let (width, is_signed) = held.layout(self.width(a).max(self.width(b)))?;
        let by_sign = |signed, unsigned| if is_signed { signed } else { unsigned };
        let operator = match op {
            Add => BinaryOp::Add,
            Sub => BinaryOp::Sub,
            Mul => BinaryOp::Mul,
            Div => by_sign(BinaryOp::SDiv, BinaryOp::UDiv),
            Rem => by_sign(BinaryOp::SRem, BinaryOp::URem),
            BitAnd => BinaryOp::And,
            BitOr => BinaryOp::Or,
            BitXor => BinaryOp::Xor,
            Shl => BinaryOp::Shl,
            Shr => by_sign(BinaryOp::AShr, BinaryOp::LShr),
            _ => return None,
        };
        let term = self.terms.binary(operator, self.bits(a, width), self.bits(b, width));
        let known = match op {
            Shl => self.compare(Le, b, &Number::constant(MAX_SHIFT)).0,
            _ => Term::TRUE,
        };
        Some(self.only_where(self.within(term, is_signed, result), known))
    }

    /// `Eq`, `Lt` or `Le`, and where that is exact. Words are compared at their own width if they
    /// have one reading in common.
    pub fn compare(self, op: Operator, a: &Number, b: &Number) -> (Term, Term) {
        let (terms, known) = (self.terms, self.terms.and(a.known, b.known));
        if op == Le {
            let (greater, known) = self.compare(Lt, b, a);
            return (terms.not(greater), known);
        }
        let Some((left, right)) = a.interval().zip(b.interval()) else {
            let (a, b) = (self.unbounded(a), self.unbounded(b));
            return (if op == Eq { terms.eq(a, b) } else { terms.int_lt(a, b) }, known);
        };
        let is_same = left == right && left.low == left.high;
        if is_same || left.high < right.low || right.high < left.low {
            return ((if op == Eq { is_same } else { left.high < right.low }).into(), known);
        }
        if op == Lt && left.low >= right.high {
            return (Term::FALSE, known);
        }
        let usual = self.width(a).max(self.width(b));
        let Some((width, is_signed)) = left.join(&right).layout(usual) else {
            return self.compare(op, &self.narrowed(a, 128), &self.narrowed(b, 128));
        };
        let operator = match op {
            Eq => BinaryOp::Eq,
            _ if is_signed => BinaryOp::Slt,
            _ => BinaryOp::Ult,
        };
        (terms.binary(operator, self.bits(a, width), self.bits(b, width)), known)
    }

    pub fn wrap(self, number: Number, width: u32, is_signed: bool) -> Number {
        let (terms, limits) = (self.terms, Interval::of_type(width, is_signed));
        match number.interval() {
            Some(interval) if interval.fits(width, is_signed) => number,
            Some(_) => {
                let term = self.bits(&number, width);
                self.only_where(self.word(term, is_signed, terms.bounds(term)), number.known)
            }
            None => {
                let fits = self.is_within(&number, &limits);
                self.only_where(number, fits)
            }
        }
    }

    pub fn choice(self, condition: Truth, a: Number, b: Number) -> Number {
        let terms = self.terms;
        let known = condition.selects(terms, a.known, b.known);
        let chosen = match a.interval().zip(b.interval()) {
            _ if a.known == Term::FALSE => b,
            _ if b.known == Term::FALSE => a,
            Some((left, right)) if !self.prefers_integers => {
                let interval = left.join(&right);
                let Some((width, is_signed)) = interval.layout(self.width(&a).max(self.width(&b)))
                else {
                    return self.choice(condition, self.narrowed(&a, 128), self.narrowed(&b, 128));
                };
                let term = terms.ite(condition.must, self.bits(&a, width), self.bits(&b, width));
                self.within(term, is_signed, interval)
            }
            _ => self.integer(terms.ite(condition.must, self.unbounded(&a), self.unbounded(&b))),
        };
        self.only_where(Number { known: Term::TRUE, ..chosen }, known)
    }
}
