//! Rewriting as terms are built. Each rule looks a bounded distance into its operands.
//!
//! Normal forms: a constant operand of a commutative operator is on the right; a sum has its
//! constant outermost; a pointer is a constant, a symbol or a pair, never a choice.

mod arithmetic;
mod bitwise;
mod boolean;
mod comparison;
mod integers;
mod polynomial;

pub(crate) use polynomial::Polynomials;

use crate::{BinaryOp, Kind, Sort, Term, Terms, UnaryOp, apply_binary, apply_unary};

/// Operators are pushed into a choice between at most this many constants, where they fold away.
const LIFTED_LEAVES: u8 = 16;
const LIFTED_LEAVES_IN_PREDICATES: u8 = 64;

impl Terms {
    /// `op` on `operand`, giving a term of sort `to`.
    pub fn unary(&self, op: UnaryOp, operand: Term, to: Sort) -> Term {
        let from = self.sort(operand);
        debug_assert!(op.accepts(from, to), "{op:?} from {from} to {to}");
        let kind = self.kind(operand);
        let simpler = match (op, kind) {
            (_, Kind::Const(value)) => Some(self.constant(to, apply_unary(op, from, to, value))),
            (UnaryOp::Not | UnaryOp::Neg, Kind::Unary(inner, a)) if inner == op => Some(a),
            (UnaryOp::ZeroExtend | UnaryOp::SignExtend | UnaryOp::Extract(_), _) if from == to => {
                Some(operand)
            }
            (_, Kind::Ite(condition, a, b)) if self.is_choice(operand, LIFTED_LEAVES) => {
                Some(self.ite(condition, self.unary(op, a, to), self.unary(op, b, to)))
            }
            (UnaryOp::ObjectOf, Kind::Binary(BinaryOp::Pointer, object, _)) => Some(object),
            (UnaryOp::OffsetOf, Kind::Binary(BinaryOp::Pointer, _, offset)) => Some(offset),
            (UnaryOp::ZeroExtend | UnaryOp::SignExtend, _) => self.extension(op, operand, to),
            (UnaryOp::Extract(low), _) => self.extraction(operand, low.into(), to.width()),
            _ => None,
        };
        simpler.unwrap_or_else(|| self.settle(Kind::Unary(op, operand), to))
    }

    pub fn binary(&self, op: BinaryOp, mut left: Term, mut right: Term) -> Term {
        use BinaryOp::*;
        let (left_sort, right_sort) = (self.sort(left), self.sort(right));
        let Some(sort) = op.result(left_sort, right_sort) else {
            unreachable!("{op:?} on {left_sort} and {right_sort}")
        };
        if right_sort == Sort::Int {
            return self.on_integers(op, left, right);
        }
        let (a, b) = (self.value(left), self.value(right));
        if let (Some(a), Some(b)) = (a, b) {
            return self.constant(sort, apply_binary(op, right_sort.width(), a, b));
        }
        if op.is_commutative() && (a.is_some() || (b.is_none() && left > right)) {
            (left, right) = (right, left);
        }
        let simpler = match op {
            _ if left_sort == Sort::Bool => self.connective(op, left, right),
            Pointer => self.pair(left, right),
            _ => self.lift(op, left, right).or_else(|| match op {
                Add | Sub | Mul | UDiv | SDiv | URem | SRem => self.arithmetic(op, left, right),
                And | Or | Xor | Shl | LShr | AShr | Concat => self.bitwise(op, left, right),
                Eq => self.equality(left, right),
                Ult | Slt => self.ordering(op, left, right),
                Pointer | Float(..) => None,
                _ => self.overflow(op, left, right),
            }),
        };
        simpler.unwrap_or_else(|| self.settle(Kind::Binary(op, left, right), sort))
    }

    /// Whether `term` is a constant, or a tree of choices between at most `limit` constants.
    fn is_choice(&self, term: Term, limit: u8) -> bool {
        (1..=limit).contains(&self.bounds(term).leaves)
    }

    /// Pushes `op` into a choice between constants, when its other operand is a constant.
    fn lift(&self, op: BinaryOp, left: Term, right: Term) -> Option<Term> {
        let limit = if op.is_predicate() { LIFTED_LEAVES_IN_PREDICATES } else { LIFTED_LEAVES };
        match (self.kind(left), self.kind(right)) {
            (Kind::Ite(c, a, b), Kind::Const(_)) if self.is_choice(left, limit) => {
                Some(self.ite(c, self.binary(op, a, right), self.binary(op, b, right)))
            }
            (Kind::Const(_), Kind::Ite(c, a, b)) if self.is_choice(right, limit) => {
                Some(self.ite(c, self.binary(op, left, a), self.binary(op, left, b)))
            }
            _ => None,
        }
    }

    /// A pointer made of another's two halves is that pointer.
    fn pair(&self, object: Term, offset: Term) -> Option<Term> {
        match (self.kind(object), self.kind(offset)) {
            (Kind::Unary(UnaryOp::ObjectOf, p), Kind::Unary(UnaryOp::OffsetOf, q)) if p == q => {
                Some(p)
            }
            _ => None,
        }
    }

    /// The term of this shape, or the one value that its bounds leave it.
    fn settle(&self, kind: Kind, sort: Sort) -> Term {
        let term = self.raw(kind, sort);
        let (bounds, Sort::Bits(width)) = (self.bounds(term), sort) else { return term };
        if bounds.trailing_zeros == width {
            self.constant(sort, 0)
        } else if bounds.low == bounds.high {
            self.constant(sort, bounds.low as u128)
        } else {
            term
        }
    }

    /// Whether the sign bit is known to be clear.
    fn is_natural(&self, term: Term) -> bool {
        self.bounds(term).low >= 0
    }
}
