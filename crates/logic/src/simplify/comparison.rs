//! Rules for equalities, orderings and overflow tests.

use crate::{BinaryOp, Bounds, Kind, Term, Terms, UnaryOp, mask, signed};

impl Terms {
    pub(super) fn equality(&self, left: Term, right: Term) -> Option<Term> {
        if left == right {
            return Some(Term::TRUE);
        }
        if self.sort(left).is_pointer() {
            let same_object = self.eq(self.object_of(left), self.object_of(right));
            return Some(
                self.and(same_object, self.eq(self.offset_of(left), self.offset_of(right))),
            );
        }
        let (a, b) = (self.bounds(left), self.bounds(right));
        if a.high < b.low || b.high < a.low {
            return Some(Term::FALSE);
        }
        if let Some(difference) = self.constant_difference(left, right) {
            return Some((difference == 0).into());
        }
        if let Some(k) = self.value(right) {
            return self.equals_constant(left, k);
        }
        match (self.kind(left), self.kind(right)) {
            (
                Kind::Unary(p @ (UnaryOp::ZeroExtend | UnaryOp::SignExtend), a),
                Kind::Unary(q, b),
            ) if p == q && self.sort(a) == self.sort(b) => {
                return Some(self.eq(a, b));
            }
            (Kind::Ite(c, a, b), _) if self.is_choice(left, 2) && self.is_choice(right, 16) => {
                return Some(self.ite(c, self.eq(a, right), self.eq(b, right)));
            }
            _ => {}
        }
        let ((a, a_offset), (b, b_offset)) =
            (self.split_constant(left), self.split_constant(right));
        let zeros = self.bounds(a).trailing_zeros.min(self.bounds(b).trailing_zeros);
        if (a_offset ^ b_offset).trailing_zeros() < zeros.into() {
            return Some(Term::FALSE);
        }
        (a_offset != 0 && a_offset == b_offset).then(|| self.eq(a, b))
    }

    fn equals_constant(&self, term: Term, k: u128) -> Option<Term> {
        let width = self.width(term);
        let constant = self.bits(width, k);
        if k.trailing_zeros() < self.bounds(term).trailing_zeros.into() {
            return Some(Term::FALSE);
        }
        Some(match self.kind(term) {
            Kind::Binary(BinaryOp::Add, a, b) if self.value(b).is_some() => {
                self.eq(a, self.sub(constant, b))
            }
            Kind::Binary(BinaryOp::Xor, a, b) if self.value(b).is_some() => {
                self.eq(a, self.xor(constant, b))
            }
            Kind::Binary(BinaryOp::Sub | BinaryOp::Xor, a, b) if k == 0 => self.eq(a, b),
            Kind::Unary(op @ (UnaryOp::Not | UnaryOp::Neg), a) => {
                self.eq(a, self.unary(op, constant, self.sort(a)))
            }
            Kind::Unary(op @ (UnaryOp::ZeroExtend | UnaryOp::SignExtend), a) => {
                let narrow = self.extract(constant, 0, self.width(a));
                let fits = self.unary(op, narrow, self.sort(term)) == constant;
                if fits { self.eq(a, narrow) } else { Term::FALSE }
            }
            // One arm is decided, and the other is no choice, so this goes no deeper.
            Kind::Ite(c, a, b)
                if [(a, b), (b, a)].into_iter().any(|(decided, other)| {
                    self.value(decided).is_some() && !matches!(self.kind(other), Kind::Ite(..))
                }) =>
            {
                let raw = |arm: Term| match self.value(arm) {
                    Some(value) => Term::from(value == k),
                    None => self.raw(Kind::Binary(BinaryOp::Eq, arm, constant), crate::Sort::Bool),
                };
                self.ite(c, raw(a), raw(b))
            }
            _ => return None,
        })
    }

    pub(super) fn ordering(&self, op: BinaryOp, left: Term, right: Term) -> Option<Term> {
        let width = self.width(left);
        if left == right || (op == BinaryOp::Ult && self.value(right) == Some(0)) {
            return Some(Term::FALSE);
        }
        if width > 64 {
            return None;
        }
        let range = |term| match op {
            BinaryOp::Slt => self.bounds(term).range(),
            _ => self.bounds(term).unsigned_range(width),
        };
        let ((a, b), (c, d)) = (range(left), range(right));
        if b < c || a >= d {
            return Some((b < c).into());
        }
        if b == c && (a == b || c == d) {
            return Some(self.ne(left, right));
        }
        match (self.kind(left), self.kind(right)) {
            (Kind::Unary(UnaryOp::SignExtend, a), Kind::Unary(UnaryOp::SignExtend, b))
                if self.sort(a) == self.sort(b) =>
            {
                Some(self.binary(op, a, b))
            }
            (Kind::Unary(UnaryOp::ZeroExtend, a), Kind::Unary(UnaryOp::ZeroExtend, b))
                if self.sort(a) == self.sort(b) =>
            {
                Some(self.ult(a, b))
            }
            _ => None,
        }
    }

    pub(super) fn overflow(&self, op: BinaryOp, left: Term, right: Term) -> Option<Term> {
        use BinaryOp::*;
        let width = self.width(left);
        if self.value(right) == Some(0) || (op == SubOverflows && left == right) {
            return Some(Term::FALSE);
        }
        if width > 64 {
            return None;
        }
        let (a, b) = (self.bounds(left), self.bounds(right));
        if op == UnsignedMulOverflows {
            let most = a.unsigned_range(width).1 as u128 * b.unsigned_range(width).1 as u128;
            if most <= mask(width) {
                return Some(Term::FALSE);
            }
            return self.value(right).map(|k| self.ult(self.bits(width, mask(width) / k), left));
        }
        let (min, max) = Bounds::any(width).range();
        let (low, high) = Bounds::exact(op.overflowing()?, a, b);
        if min <= low && high <= max {
            return Some(Term::FALSE);
        }
        // Against a constant, overflow is a comparison, which bounds the other operand.
        let k = signed(self.value(right)?, width);
        let (least, most) = match op {
            AddOverflows => (min - k, max - k),
            SubOverflows => (min + k, max + k),
            _ if k > 0 => (min / k, max / k),
            _ => (max / k, min / k),
        };
        let below = self.slt(left, self.int(width, least.max(min)));
        Some(self.or(below, self.slt(self.int(width, most.min(max)), left)))
    }
}

impl BinaryOp {
    /// For a signed overflow test, the operator that it tests.
    pub fn overflowing(self) -> Option<BinaryOp> {
        match self {
            Self::AddOverflows => Some(Self::Add),
            Self::SubOverflows => Some(Self::Sub),
            Self::MulOverflows => Some(Self::Mul),
            _ => None,
        }
    }
}
