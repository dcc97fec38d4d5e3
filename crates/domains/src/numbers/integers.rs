//! Sets of unbounded integers, kept as ranges of 64 bits in which an end past `FAR` is no end.
//!
//! So joins, meets and widening are those of bit-vectors. Each operation here reads such an end as
//! the last 64-bit member, where no finite operand can bring it back within `FAR`.

use quod_logic::{IntegerOp, Sort, integer};

use super::Reading::Signed;
use super::operations::{quotient, remainder};
use super::progression::MAX_STRIDE;
use super::{Progression, Range};

const WIDTH: u32 = 64;
const FAR: i128 = 1 << 56;
const END: i128 = i64::MAX as i128;

impl Range {
    /// The width of the ranges of a sort.
    pub fn width_of(sort: Sort) -> u32 {
        if sort == Sort::Int { WIDTH } else { sort.width() }
    }

    pub fn of_constant(sort: Sort, bits: u128) -> Range {
        match sort {
            Sort::Int => integer::small(bits).map_or(Range::any(WIDTH), |value| {
                let value = value.clamp(-END, END);
                Range::integers(Progression::single(value))
            }),
            _ => Range::constant(sort.width(), bits),
        }
    }

    /// Covers these numbers, and all beyond each end that is past `FAR`.
    pub fn integers(numbers: Progression) -> Range {
        let Progression { low, high, stride } = numbers;
        if -FAR <= low && high <= FAR {
            return Range::wrapping(WIDTH, numbers);
        }
        let stride = if (1..=MAX_STRIDE).contains(&stride) { stride } else { 1 };
        let member = low.rem_euclid(stride);
        let low = if low < -FAR { -END } else { low.min(FAR - stride) };
        let high = if high > FAR { END } else { high.max(stride - FAR) };
        let numbers = Progression::congruent(low, high, member, stride);
        numbers.map_or(Range::any(WIDTH), |numbers| Range::wrapping(WIDTH, numbers))
    }

    /// The integers between two ends, which may be missing.
    pub fn integers_between(low: Option<i128>, high: Option<i128>) -> Range {
        if low.zip(high).is_some_and(|(low, high)| low > high) {
            return Range::empty(WIDTH);
        }
        let [low, high] =
            [low.unwrap_or(-END), high.unwrap_or(END)].map(|end| end.clamp(-END, END));
        Range::integers(Progression::between(low, high))
    }

    /// The integers that leave this remainder, of either sign.
    pub fn integers_congruent(member: i128, modulus: i128) -> Range {
        Progression::congruent(-END, END, member, modulus)
            .map_or(Range::any(WIDTH), Range::integers)
    }

    /// The same integers, with each missing end as far out as it can be.
    pub fn stretched(self) -> Range {
        self.parts(Signed).map(Range::integers).fold(Range::empty(WIDTH), Range::join)
    }

    /// The least and the greatest integer, where there is one.
    pub fn ends(self) -> (Option<i128>, Option<i128>) {
        let (low, high) = self.bounds(Signed);
        ((low >= -FAR).then_some(low.min(FAR)), (high <= FAR).then_some(high.max(-FAR)))
    }

    pub fn integer_operation(self, op: IntegerOp, right: Range) -> Range {
        let (left, right) = (self.stretched(), right.stretched());
        let each = |right: Range, part: fn(Progression, Progression) -> Progression| {
            let parts = left.pairs(right, Signed).map(|(a, b)| Range::integers(part(a, b)));
            parts.fold(Range::empty(WIDTH), Range::join)
        };
        match op {
            IntegerOp::Add => each(right, Progression::plus),
            IntegerOp::Sub => each(right, |a, b| a.plus(b.negated())),
            IntegerOp::Mul => each(right, Progression::times),
            IntegerOp::Div | IntegerOp::Rem if right.contains(0) => {
                let by_zero = if op == IntegerOp::Rem { left } else { Range::constant(WIDTH, 0) };
                by_zero.join(left.integer_operation(op, right.without(0)))
            }
            IntegerOp::Div => each(right, endless_quotient),
            IntegerOp::Rem => each(right, remainder),
            IntegerOp::Lt => left.binary(quod_logic::BinaryOp::Slt, right, 1),
        }
    }
}

/// Each operand has one sign, and the divisor is not zero.
fn endless_quotient(a: Progression, b: Progression) -> Progression {
    let result = quotient(a, b);
    if -FAR <= a.low && a.high <= FAR {
        return result;
    }
    let (low, high) =
        if (a.low < 0) == (b.low < 0) { (result.low, END) } else { (-END, result.high) };
    Progression::congruent(low, high, result.low, result.stride.max(1)).unwrap_or(result)
}
