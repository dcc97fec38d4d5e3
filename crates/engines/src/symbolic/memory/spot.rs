//! Where in an object an access may be.

use num_integer::gcd;
use quod_logic::{BinaryOp, Bounds, Kind, Term, Terms};

use crate::symbolic::facts::Facts;

const STRIDE_DEPTH: u32 = 6;

/// An offset that is `low` plus a multiple of `stride`, up to `high`, on the executions that use it.
/// A known offset is a constant, with stride 0.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Spot {
    pub offset: Term,
    pub low: u64,
    pub high: u64,
    pub stride: u64,
}

/// The numbers that are `residue` plus a multiple of `modulus`, which may be 0.
#[derive(Clone, Copy)]
pub struct Congruence {
    pub modulus: u64,
    pub residue: i128,
}

impl Congruence {
    /// Its least and greatest member in a range.
    pub fn within(self, low: i128, high: i128) -> Option<(i128, i128)> {
        let (first, last) = match i128::from(self.modulus) {
            0 => (low.max(self.residue), high.min(self.residue)),
            m => (
                low + (self.residue - low).rem_euclid(m),
                high - (high - self.residue).rem_euclid(m),
            ),
        };
        (first <= last).then_some((first, last))
    }

    pub fn members(self, low: i128, high: i128) -> impl Iterator<Item = i128> {
        let (first, last) = self.within(low, high).unwrap_or((1, 0));
        (first..=last).step_by(self.modulus.max(1) as usize)
    }

    /// Of the signed value of `term`.
    fn of(terms: &Terms, facts: &Facts, term: Term, depth: u32) -> Congruence {
        let (bounds, width) = (terms.bounds(term), terms.width(term));
        let by_zeros = Congruence { modulus: 1 << bounds.trailing_zeros.min(32), residue: 0 };
        let of = |operand| Congruence::of(terms, facts, operand, depth - 1);
        let (op, a, b) = match terms.kind(term) {
            Kind::Const(_) => return Congruence { modulus: 0, residue: bounds.low.into() },
            _ if depth == 0 => return by_zeros,
            Kind::Ite(_, a, b) => {
                let (a, b) = (of(a), of(b));
                let apart = a.residue.abs_diff(b.residue) as u64;
                return Congruence { modulus: gcd(gcd(a.modulus, b.modulus), apart), ..a };
            }
            Kind::Binary(BinaryOp::Concat, _, low) if terms.width(low) <= 32 => {
                let Some(residue) = terms.value(low) else { return by_zeros };
                return Congruence { modulus: 1 << terms.width(low), residue: residue as i128 };
            }
            Kind::Binary(op @ (BinaryOp::Add | BinaryOp::Mul), a, b) => (op, a, b),
            _ => return by_zeros,
        };
        let (left, right) = (of(a), of(b));
        let exact = match (op, u64::try_from(right.residue.abs())) {
            (BinaryOp::Add, _) => Congruence {
                modulus: gcd(left.modulus, right.modulus),
                residue: left.residue + right.residue,
            },
            (_, Ok(k @ 1..=0xffff_ffff)) if right.modulus == 0 && left.modulus >> 30 == 0 => {
                Congruence { modulus: left.modulus * k, residue: left.residue * right.residue }
            }
            _ => return by_zeros,
        };
        let (low, high) = Bounds::exact(op, facts.bounds(terms, a), facts.bounds(terms, b));
        let (least, most) = Bounds::any(width).range();
        // Wrapping around keeps only the powers of two.
        let wraps = low < least || high > most;
        let kept = 1 << exact.modulus.trailing_zeros().min(width - 1);
        let modulus = if wraps { kept } else { exact.modulus };
        let residue = exact.residue.checked_rem_euclid(modulus.into()).unwrap_or(exact.residue);
        Congruence { modulus, residue }
    }
}

impl Spot {
    pub fn at(offset: Term, value: u64) -> Spot {
        Spot { offset, low: value, high: value, stride: 0 }
    }

    /// The values of `offset` from 0 to `last`, if it can have any.
    pub fn of(terms: &Terms, facts: &Facts, offset: Term, last: i128) -> Option<Spot> {
        let (low, high) = facts.bounds(terms, offset).range();
        let congruence = Congruence::of(terms, facts, offset, STRIDE_DEPTH);
        Spot::new(terms, offset, congruence, low, high.min(last))
    }

    pub fn new(
        terms: &Terms,
        offset: Term,
        congruence: Congruence,
        low: i128,
        high: i128,
    ) -> Option<Spot> {
        let (low, high) = congruence.within(low.max(0), high.min(i64::MAX.into()))?;
        Some(if low == high {
            Spot::at(terms.int(terms.width(offset), low), low as u64)
        } else {
            Spot { offset, low: low as u64, high: high as u64, stride: congruence.modulus }
        })
    }

    pub fn is_known(self) -> bool {
        self.stride == 0
    }

    pub fn congruence(self) -> Congruence {
        Congruence { modulus: self.stride, residue: self.low.into() }
    }

    pub fn count(self) -> u64 {
        (self.high - self.low) / self.stride.max(1) + 1
    }

    pub fn plus(self, terms: &Terms, bytes: u64) -> Spot {
        let offset = terms.add(self.offset, terms.bits(terms.width(self.offset), bytes.into()));
        Spot { offset, low: self.low + bytes, high: self.high + bytes, ..self }
    }

    /// What is known of `self - other`: its congruence, and its range.
    pub fn minus(self, terms: &Terms, other: Spot) -> (Congruence, i128, i128) {
        let width = terms.width(self.offset);
        let congruence = match terms.constant_difference(self.offset, other.offset) {
            Some(known) => Congruence { modulus: 0, residue: quod_logic::signed(known, width) },
            None => Congruence {
                modulus: gcd(self.stride, other.stride),
                residue: i128::from(self.low) - i128::from(other.low),
            },
        };
        let low = i128::from(self.low) - i128::from(other.high);
        (congruence, low, i128::from(self.high) - i128::from(other.low))
    }
}
