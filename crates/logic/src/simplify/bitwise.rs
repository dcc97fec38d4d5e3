//! Rules for bitwise operators, shifts, and taking words apart and together.

use crate::{BinaryOp, Kind, Sort, Term, Terms, UnaryOp, mask};

impl Terms {
    pub(super) fn bitwise(&self, op: BinaryOp, left: Term, right: Term) -> Option<Term> {
        use BinaryOp::*;
        if op == Concat {
            return self.concatenation(left, right);
        }
        let width = self.width(left);
        let Some(k) = self.value(right) else {
            return match op {
                And | Or if left == right => Some(left),
                Xor if left == right => Some(self.bits(width, 0)),
                Xor => self.cancel_xor(left, right).or_else(|| self.cancel_xor(right, left)),
                Shl | LShr | AShr if self.value(left) == Some(0) => Some(left),
                And | Or if self.is_choice(left, 2) && self.is_choice(right, 2) => {
                    let Kind::Ite(condition, a, b) = self.kind(left) else { return None };
                    Some(self.ite(condition, self.binary(op, a, right), self.binary(op, b, right)))
                }
                _ => None,
            };
        };
        let covers = |k: u128| {
            let high = self.bounds(left).high as u128;
            self.is_natural(left) && ((high + 1).next_power_of_two() - 1) & !k == 0
        };
        Some(match (op, self.kind(left)) {
            (And, _) if k == 0 => right,
            (_, _) if k == 0 => left,
            (And, _) if k == mask(width) || covers(k) => left,
            (And, _) if 128 - k.leading_zeros() <= self.bounds(left).trailing_zeros.into() => {
                self.bits(width, 0)
            }
            (Or, _) if k == mask(width) => right,
            (Xor, _) if k == mask(width) => self.not(left),
            (And | Or | Xor, Kind::Binary(inner, a, b))
                if inner == op && self.value(b).is_some() =>
            {
                self.binary(op, a, self.binary(op, b, right))
            }
            (Shl | LShr, _) if k >= width.into() => self.bits(width, 0),
            (Shl, _) => self.mul(left, self.bits(width, 1 << k)),
            (LShr | AShr, _) if k < width.into() => {
                let kept = self.extract(left, k as u32, width - k as u32);
                self.resize(kept, width, op == AShr)
            }
            _ => return None,
        })
    }

    fn cancel_xor(&self, outer: Term, other: Term) -> Option<Term> {
        match self.kind(outer) {
            Kind::Binary(BinaryOp::Xor, a, b) if a == other => Some(b),
            Kind::Binary(BinaryOp::Xor, a, b) if b == other => Some(a),
            _ => None,
        }
    }

    fn concatenation(&self, high: Term, low: Term) -> Option<Term> {
        let width = self.width(high) + self.width(low);
        match (self.kind(high), self.kind(low)) {
            (Kind::Const(0), _) => Some(self.resize(low, width, false)),
            (Kind::Unary(UnaryOp::Extract(from), whole), _) => {
                let start = u32::from(from).checked_sub(self.width(low))?;
                let adjoins = self.extract(whole, start, self.width(low)) == low;
                adjoins.then(|| self.extract(whole, start, width))
            }
            _ => None,
        }
    }

    pub(super) fn extension(&self, op: UnaryOp, operand: Term, to: Sort) -> Option<Term> {
        match self.kind(operand) {
            Kind::Unary(inner, a) if inner == op || inner == UnaryOp::ZeroExtend => {
                Some(self.unary(inner, a, to))
            }
            // The truncation lost nothing.
            Kind::Unary(UnaryOp::Extract(0), whole) if self.width(whole) <= 64 => {
                let (low, high) = self.bounds(whole).range();
                let width = self.width(operand);
                let fits = match op {
                    UnaryOp::ZeroExtend => low >= 0 && high < 1 << width,
                    _ => low >= -(1 << (width - 1)) && high < 1 << (width - 1),
                };
                fits.then(|| self.resize(whole, to.width(), true))
            }
            _ if op == UnaryOp::SignExtend && self.is_natural(operand) => {
                Some(self.unary(UnaryOp::ZeroExtend, operand, to))
            }
            _ => None,
        }
    }

    pub(super) fn extraction(&self, operand: Term, low: u32, width: u32) -> Option<Term> {
        Some(match self.kind(operand) {
            Kind::Unary(UnaryOp::Extract(from), whole) => {
                self.extract(whole, u32::from(from) + low, width)
            }
            Kind::Unary(op @ (UnaryOp::ZeroExtend | UnaryOp::SignExtend), inner) => {
                let (inner_width, is_signed) = (self.width(inner), op == UnaryOp::SignExtend);
                if low >= inner_width && !is_signed {
                    return Some(self.bits(width, 0));
                }
                let low = low.min(inner_width - 1);
                let kept = self.extract(inner, low, width.min(inner_width - low));
                self.resize(kept, width, is_signed)
            }
            Kind::Binary(BinaryOp::Concat, upper, lower) => {
                let boundary = self.width(lower);
                if low >= boundary {
                    self.extract(upper, low - boundary, width)
                } else if low + width <= boundary {
                    self.extract(lower, low, width)
                } else {
                    // Not through `concat`, whose rule would call this one again.
                    let upper = self.extract(upper, 0, low + width - boundary);
                    let lower = self.extract(lower, low, boundary - low);
                    match (self.value(upper), self.value(lower)) {
                        (Some(_), Some(_)) | (Some(0), _) => self.concat(upper, lower),
                        _ => self.settle(
                            Kind::Binary(BinaryOp::Concat, upper, lower),
                            Sort::bits(width),
                        ),
                    }
                }
            }
            // The low bits of a sum with a constant depend on the low bits alone.
            Kind::Binary(op @ (BinaryOp::Add | BinaryOp::And), a, b)
                if low == 0 && self.value(b).is_some() && self.is_extension(a) =>
            {
                self.binary(op, self.extract(a, 0, width), self.extract(b, 0, width))
            }
            _ => return None,
        })
    }

    fn is_extension(&self, term: Term) -> bool {
        matches!(self.kind(term), Kind::Unary(UnaryOp::ZeroExtend | UnaryOp::SignExtend, _))
    }
}
