//! The operators backwards: what a result says of the operands. `None` says nothing.

use quod_logic::{BinaryOp, IntegerOp, Sort, UnaryOp, signed};

use super::Reading::{Signed, Unsigned};
use super::{Progression, Range, Reading};

impl Range {
    /// Covers the members of `operand`, which has this sort, that `op` takes into this range.
    pub fn before_unary(self, op: UnaryOp, operand: Range, sort: Sort) -> Option<Range> {
        match op {
            _ if operand.is_wide() || self.is_wide() => None,
            UnaryOp::Not | UnaryOp::Neg => Some(self.unary(op, sort, sort)),
            UnaryOp::ZeroExtend | UnaryOp::SignExtend => Some(self.resized(Signed, sort.width())),
            // If no high bit was lost, the result is a quotient.
            UnaryOp::Extract(low) => {
                let fits = |reading: &Reading| {
                    let (least, most) = reading.limits(self.width() + u32::from(low));
                    least <= operand.bounds(*reading).0 && operand.bounds(*reading).1 <= most
                };
                let reading = [Signed, Unsigned].into_iter().find(fits)?;
                let dropped = Progression::between(0, (1 << low) - 1);
                Some(self.map(reading, sort.width(), |part| {
                    part.times(Progression::single(1 << low)).plus(dropped)
                }))
            }
            _ => None,
        }
    }

    /// Covers the members of each operand with which `op` may give a member of this range, which
    /// is not wide and not Boolean.
    pub fn before_binary(self, op: BinaryOp, left: Range, right: Range) -> [Option<Range>; 2] {
        use BinaryOp::*;
        let width = self.width();
        let positive = right.value().map(|k| signed(k, right.width())).filter(|&k| k > 0);
        let reading = if matches!(op, UDiv | URem | And) { Unsigned } else { Signed };
        let (least, most) = reading.limits(width);
        let of_left = match (op, positive) {
            (Integer(op), _) => return self.before_integer_operation(op, left, right),
            (Add, _) => return [right, left].map(|other| Some(self.binary(Sub, other, width))),
            (Sub, _) => {
                return [self.binary(Add, right, width), left.binary(Sub, self, width)].map(Some);
            }
            (Mul, Some(_)) if left.binary(MulOverflows, right, 1).value() == Some(0) => {
                self.binary(SDiv, right, width)
            }
            (Mul, Some(_)) if left.binary(UnsignedMulOverflows, right, 1).value() == Some(0) => {
                self.binary(UDiv, right, width)
            }
            (SDiv | UDiv, Some(k)) => {
                let (low, high) = self.bounds(reading);
                let (low, high) = (low.saturating_mul(k), high.saturating_mul(k));
                let low = if low > 0 { low } else { low - (k - 1) };
                let high = if high < 0 { high } else { high.saturating_add(k - 1) };
                Range::between(width, reading, low, high)
            }
            (SRem | URem | And, Some(k))
                if self.value().is_some() && (op != And || k & (k + 1) == 0) =>
            {
                let (rest, modulus) = (self.bounds(reading).0, k + i128::from(op == And));
                Progression::congruent(least, most, rest, modulus)
                    .map_or(Range::empty(width), |numbers| Range::wrapping(width, numbers))
            }
            (And | Mul, _) if !self.contains(0) => {
                return [left, right].map(|operand| Some(operand.without(0)));
            }
            (Or, _) if self.value() == Some(0) => return [Some(self); 2],
            _ => return [None; 2],
        };
        [Some(of_left), None]
    }

    fn before_integer_operation(
        self,
        op: IntegerOp,
        left: Range,
        right: Range,
    ) -> [Option<Range>; 2] {
        use IntegerOp::*;
        let of_left = match (op, right.hull(Signed).value().filter(|&k| k != 0)) {
            (Add, _) => return [right, left].map(|other| Some(self.integer_operation(Sub, other))),
            (Sub, _) => {
                let (sum, difference) =
                    (self.integer_operation(Add, right), left.integer_operation(Sub, self));
                return [Some(sum), Some(difference)];
            }
            (Mul, Some(_)) => Some(self.integer_operation(Div, right)),
            (Mul, None) if !self.contains(0) => {
                return [left, right].map(|operand| Some(operand.without(0)));
            }
            (Div, Some(k)) => {
                let rest = Range::integers_between(Some(1 - k.abs()), Some(k.abs() - 1));
                Some(self.integer_operation(Mul, right).integer_operation(Add, rest))
            }
            (Rem, Some(k)) => {
                self.hull(Signed).value().map(|rest| Range::integers_congruent(rest, k.abs()))
            }
            _ => None,
        };
        [of_left, None]
    }
}
