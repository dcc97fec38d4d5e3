//! The operators of terms, on ranges. Each result covers the operator's value on all members.

use quod_logic::{BinaryOp, Sort, UnaryOp, apply_binary, apply_unary};

use super::Reading::{Signed, Unsigned};
use super::{Progression, Range, Reading, gcd};

impl Range {
    /// `op` is not one that takes a pointer.
    pub fn unary(self, op: UnaryOp, from: Sort, to: Sort) -> Range {
        let width = to.width();
        if let Some(value) = self.value() {
            return Range::constant(width, apply_unary(op, from, to, value));
        }
        match op {
            _ if self.is_wide() => Range::any(width),
            UnaryOp::Not => self.map(Signed, width, |p| p.negated().shift(-1)),
            UnaryOp::Neg => self.map(Signed, width, Progression::negated),
            UnaryOp::ZeroExtend => self.resized(Unsigned, width),
            UnaryOp::SignExtend | UnaryOp::Extract(0) => self.resized(Signed, width),
            UnaryOp::Extract(low) => self.map(Signed, width, |p| p.floor_divided(1 << low)),
            _ => Range::any(width),
        }
    }

    pub fn resized(self, reading: Reading, width: u32) -> Range {
        self.map(reading, width, |part| part)
    }

    /// The operands are not pointers, and nor is the result, which has `width` bits.
    pub fn binary(self, op: BinaryOp, right: Range, width: u32) -> Range {
        use BinaryOp::*;
        match op {
            Integer(op) => return self.integer_operation(op, right),
            Read => return Range::any(width),
            _ => {}
        }
        if let (Some(a), Some(b)) = (self.value(), right.value()) {
            return Range::constant(width, apply_binary(op, right.width(), a, b));
        }
        if self.is_wide() || right.is_wide() || width > Range::MAX_WIDTH {
            return Range::any(width);
        }
        let each = |reading, part: &dyn Fn(Progression, Progression) -> Progression| {
            let parts = self.pairs(right, reading).map(|(a, b)| Range::wrapping(width, part(a, b)));
            parts.fold(Range::empty(width), Range::join)
        };
        let reading = if matches!(op, SDiv | SRem | Slt) { Signed } else { Unsigned };
        match op {
            Add | Sub | Mul => each(Signed, &|a, b| exact(op, a, b)),
            And | Or | Xor => each(Unsigned, &|a, b| bitwise(op, a, b)),
            UDiv | SDiv | URem | SRem if right.contains(0) => {
                let by_zero = match op {
                    URem | SRem => self,
                    _ => Range::between(width, Signed, -1, 1),
                };
                by_zero.join(self.binary(op, right.without(0), width))
            }
            UDiv | SDiv => each(reading, &quotient),
            URem | SRem => each(reading, &remainder),
            Shl | LShr | AShr => self.shifted(op, right),
            Concat => each(Unsigned, &|a, b| a.times(power(right.width())).plus(b)),
            Eq => Range::truth(self.meet(right).is_empty().then_some(false)),
            Ult | Slt => {
                let ((a, b), (c, d)) = (self.bounds(reading), right.bounds(reading));
                Range::truth((b < c || a >= d).then_some(b < c))
            }
            AddOverflows | SubOverflows | MulOverflows => {
                let (least, most) = Signed.limits(self.width());
                let op = op.overflowing().unwrap_or(Mul);
                let mut results = self.pairs(right, Signed).map(|(a, b)| exact(op, a, b));
                Range::truth(results.all(|p| least <= p.low && p.high <= most).then_some(false))
            }
            UnsignedMulOverflows => {
                let product = self.bounds(Unsigned).1.saturating_mul(right.bounds(Unsigned).1);
                Range::truth((product <= Unsigned.limits(self.width()).1).then_some(false))
            }
            Pointer | Float(..) | Integer(_) | Read => Range::any(width),
        }
    }

    /// The results of a signed `Add`, `Sub` or `Mul` that do not overflow.
    pub fn without_overflow(self, op: BinaryOp, right: Range) -> Range {
        let width = self.width();
        if self.is_wide() {
            return self;
        }
        let (least, most) = Signed.limits(width);
        let parts =
            self.pairs(right, Signed).filter_map(|(a, b)| exact(op, a, b).clip(least, most));
        parts.map(|part| Range::wrapping(width, part)).fold(Range::empty(width), Range::join)
    }

    /// The low `width` bits of the image of each part.
    pub fn map(
        self,
        reading: Reading,
        width: u32,
        part: impl Fn(Progression) -> Progression,
    ) -> Range {
        let parts = self.parts(reading).map(|p| Range::wrapping(width, part(p)));
        parts.fold(Range::empty(width), Range::join)
    }

    pub(super) fn pairs(
        self,
        right: Range,
        reading: Reading,
    ) -> impl Iterator<Item = (Progression, Progression)> {
        self.parts(reading).flat_map(move |a| right.parts(reading).map(move |b| (a, b)))
    }

    fn shifted(self, op: BinaryOp, counts: Range) -> Range {
        let width = self.width();
        let (least, most) = counts.bounds(Unsigned);
        let counts = Progression::between(least.min(width.into()), most.min(width.into()));
        match op {
            BinaryOp::Shl if counts.high >= 63 => Range::any(width),
            BinaryOp::Shl => {
                let factors = Progression::between(1, 1 << (counts.high - counts.low));
                self.map(Signed, width, |p| p.times(factors.times(power(counts.low as u32))))
            }
            BinaryOp::LShr => self.map(Unsigned, width, |p| p.corners(counts, |a, b| a >> b)),
            _ => self.map(Signed, width, |p| p.corners(counts, |a, b| a >> b)),
        }
    }
}

fn power(exponent: u32) -> Progression {
    Progression::single(1 << exponent)
}

fn exact(op: BinaryOp, a: Progression, b: Progression) -> Progression {
    match op {
        BinaryOp::Add => a.plus(b),
        BinaryOp::Sub => a.plus(b.negated()),
        _ => a.times(b),
    }
}

/// Rounded towards zero. Each operand has one sign, and the divisor is not zero.
pub(super) fn quotient(a: Progression, b: Progression) -> Progression {
    match b.value() {
        Some(k) if k > 0 && (a.low >= 0 || gcd(a.low, a.stride) % k == 0) => a.floor_divided(k),
        _ => a.corners(b, |a, b| a / b),
    }
}

/// With the sign of the dividend. Each operand has one sign, and the divisor is not zero.
pub(super) fn remainder(a: Progression, b: Progression) -> Progression {
    match b.value() {
        _ if a.low < 0 => remainder(a.negated(), b).negated(),
        _ if b.low < 0 => remainder(a, b.negated()),
        Some(k) => a.modulo(k),
        None if a.high < b.low => a,
        None => Progression::between(0, a.high.min(b.high - 1)),
    }
}

/// The bits that are set in all members, and those that are set in some. No member is negative.
fn known_bits(numbers: Progression) -> (i128, i128) {
    let varying = (1 << (128 - (numbers.low ^ numbers.high).leading_zeros())) - 1;
    let varying = varying & !((numbers.stride & -numbers.stride) - 1);
    (numbers.low & !varying, numbers.low | varying)
}

fn bitwise(op: BinaryOp, a: Progression, b: Progression) -> Progression {
    let ((a_all, a_some), (b_all, b_some)) = (known_bits(a), known_bits(b));
    let (all, some, low, high) = match op {
        BinaryOp::And => (a_all & b_all, a_some & b_some, 0, a.high.min(b.high)),
        BinaryOp::Or => (a_all | b_all, a_some | b_some, a.low.max(b.low), a.high + b.high),
        _ => {
            let all = a_all & !b_some | b_all & !a_some;
            (all, (a_some | b_some) & !(a_all & b_all), 0, a.high + b.high)
        }
    };
    let varying = all ^ some;
    Progression::congruent(all.max(low), some.min(high), all, varying & -varying)
        .unwrap_or(Progression::between(all, some))
}
