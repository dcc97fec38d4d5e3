//! Rules for sums, products and quotients.

use crate::{BinaryOp, Kind, Term, Terms, UnaryOp, mask, signed};

/// How many operators of a sum are searched for terms that merge or cancel.
const SEARCHED_OPERATORS: u32 = 12;

/// A sum of multiples of terms, modulo 2^128.
#[derive(Default)]
pub(super) struct Linear {
    pub parts: Vec<(Term, u128)>,
    pub constant: u128,
    /// Whether some term occurred twice.
    pub merged: bool,
}

impl Terms {
    pub(super) fn arithmetic(&self, op: BinaryOp, left: Term, right: Term) -> Option<Term> {
        use BinaryOp::*;
        let width = self.width(left);
        let constant = |value: u128| self.bits(width, value);
        let Some(k) = self.value(right) else {
            return match op {
                Add | Sub => self.sum(op, left, right),
                _ => None,
            };
        };
        let (base, offset) = self.split_constant(left);
        Some(match (op, self.kind(left)) {
            (Add | Sub, _) if k == 0 => left,
            (Sub, _) => self.add(left, constant(k.wrapping_neg())),
            (Add, _) if offset != 0 => self.add(base, constant(offset.wrapping_add(k))),
            (Mul, _) if k == 0 => right,
            (Mul | UDiv, _) if k == 1 => left,
            (Mul | SDiv, _) if k == mask(width) => self.neg(left),
            (SDiv, _) if k == 1 => left,
            (Mul, _) if offset != 0 => {
                self.add(self.mul(base, right), constant(offset.wrapping_mul(k)))
            }
            (Mul, Kind::Binary(Mul, a, b)) if self.value(b).is_some() => {
                self.mul(a, self.mul(b, right))
            }
            (UDiv, _) if k.is_power_of_two() => self.lshr(left, constant(k.ilog2().into())),
            (URem, _) if k.is_power_of_two() => self.and(left, constant(k - 1)),
            (SDiv, _) if self.is_natural(left) && signed(k, width) > 0 => self.udiv(left, right),
            (SRem, _) if self.is_natural(left) && signed(k, width) > 0 => self.urem(left, right),
            // An exact division, as in the difference of two pointers.
            (SDiv, _)
                if signed(k, width) > 0
                    && k.is_power_of_two()
                    && k.ilog2() <= self.bounds(left).trailing_zeros.into() =>
            {
                self.ashr(left, constant(k.ilog2().into()))
            }
            (URem, _) if self.is_natural(left) && (self.bounds(left).high as u128) < k => left,
            _ => return None,
        })
    }

    /// `term` as a term plus a constant.
    pub fn split_constant(&self, term: Term) -> (Term, u128) {
        match self.kind(term) {
            Kind::Binary(BinaryOp::Add, base, k) => self.value(k).map_or((term, 0), |k| (base, k)),
            _ => (term, 0),
        }
    }

    fn sum(&self, op: BinaryOp, left: Term, right: Term) -> Option<Term> {
        let width = self.width(left);
        let sign = if op == BinaryOp::Add { 1 } else { u128::MAX };
        let linear = self.linear(left, right, sign);
        if linear.merged {
            return Some(self.build_linear(&linear, width));
        }
        let (b, b_offset) = self.split_constant(right);
        let (base, a_offset) = match (self.value(left), self.split_constant(left)) {
            (Some(k), _) => (self.neg(b), k),
            (None, (_, 0)) if b_offset == 0 => return None,
            (None, (a, a_offset)) => (self.binary(op, a, b), a_offset),
        };
        Some(self.add(base, self.bits(width, a_offset.wrapping_add(b_offset.wrapping_mul(sign)))))
    }

    /// `left + factor * right`.
    pub(super) fn linear(&self, left: Term, right: Term, factor: u128) -> Linear {
        let mut linear = Linear::default();
        self.collect(left, 1, &mut SEARCHED_OPERATORS.clone(), &mut linear);
        self.collect(right, factor, &mut SEARCHED_OPERATORS.clone(), &mut linear);
        let used = mask(self.width(left));
        linear.parts.retain(|&(_, factor)| factor & used != 0);
        linear
    }

    fn collect(&self, term: Term, factor: u128, budget: &mut u32, linear: &mut Linear) {
        let kind = self.kind(term);
        let parts = match kind {
            Kind::Const(k) => {
                return linear.constant = linear.constant.wrapping_add(k.wrapping_mul(factor));
            }
            _ if *budget == 0 => None,
            Kind::Binary(BinaryOp::Add, a, b) => Some([Some((b, 1)), Some((a, 1))]),
            Kind::Binary(BinaryOp::Sub, a, b) => Some([Some((b, u128::MAX)), Some((a, 1))]),
            Kind::Binary(BinaryOp::Mul, a, b) => self.value(b).map(|k| [Some((a, k)), None]),
            Kind::Unary(UnaryOp::Neg, a) => Some([Some((a, u128::MAX)), None]),
            _ => None,
        };
        if let Some(parts) = parts {
            *budget -= 1;
            for (part, k) in parts.into_iter().flatten() {
                self.collect(part, factor.wrapping_mul(k), budget, linear);
            }
        } else if let Some((_, sum)) = linear.parts.iter_mut().find(|(other, _)| *other == term) {
            *sum = sum.wrapping_add(factor);
            linear.merged = true;
        } else {
            linear.parts.push((term, factor));
        }
    }

    /// Builds the sum as it stands: searching it again could go on for ever.
    pub(super) fn build_linear(&self, linear: &Linear, width: u32) -> Term {
        let mut parts = linear.parts.clone();
        parts.sort_by_key(|&(term, factor)| (signed(factor, width) < 0, term));
        let scaled = |term, factor| self.mul(term, self.bits(width, factor));
        let sum = parts.into_iter().fold(None, |sum, (term, factor)| {
            let Some(sum) = sum else { return Some(scaled(term, factor)) };
            let kind = match signed(factor, width) < 0 {
                true => Kind::Binary(BinaryOp::Sub, sum, scaled(term, factor.wrapping_neg())),
                false => {
                    let next = scaled(term, factor);
                    Kind::Binary(BinaryOp::Add, sum.min(next), sum.max(next))
                }
            };
            Some(self.settle(kind, self.sort(sum)))
        });
        let constant = self.bits(width, linear.constant);
        sum.map_or(constant, |sum| self.add(sum, constant))
    }
}
