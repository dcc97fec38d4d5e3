//! The values that a term may have.

use quod_domains::numbers::{Range, Reading};
use quod_logic::{BinaryOp, IntegerOp, Kind, OBJECT_BITS, Sort, Term, UnaryOp};

use super::State;
use super::notes::Claim;
use crate::abstraction::memory::{Life, ObjectId, Targets, Value};

impl State<'_> {
    pub fn value(&self, term: Term) -> Value {
        let is_pointer = self.context.terms.sort(term).is_pointer();
        Value { number: self.number(term), targets: is_pointer.then(|| self.targets_of(term)) }
    }

    /// Whether a condition plainly holds, or plainly does not.
    pub fn truth(&self, condition: Term) -> Option<bool> {
        self.number(condition).value().map(|bit| bit != 0)
    }

    /// For a pointer, its offset.
    pub(super) fn number(&self, term: Term) -> Range {
        let terms = &self.context.terms;
        let sort = terms.sort(term);
        match self.context.visit(term) {
            None | Some(Kind::Select(..) | Kind::Store(..)) => Range::any(Range::width_of(sort)),
            Some(Kind::Const(bits)) => Range::of_constant(sort, bits),
            Some(Kind::Symbol(symbol)) if sort == Sort::Int => self.range(symbol).stretched(),
            Some(Kind::Symbol(symbol)) => self.range(symbol),
            Some(Kind::Unary(UnaryOp::OffsetOf, a) | Kind::Binary(BinaryOp::Pointer, _, a)) => {
                self.number(a)
            }
            Some(Kind::Unary(UnaryOp::ObjectOf, pointer)) => {
                let targets = self.targets_of(pointer);
                let numbers = targets.known().into_iter().flatten().map(|&o| self.numbers_of(o));
                numbers.reduce(Range::join).unwrap_or(Range::any(OBJECT_BITS))
            }
            Some(Kind::Unary(op, a)) => self.number(a).unary(op, terms.sort(a), sort),
            Some(Kind::Binary(op, a, b)) => self.binary(term, op, a, b),
            Some(Kind::Ite(condition, a, b)) => match self.truth(condition) {
                Some(holds) => self.number(if holds { a } else { b }),
                None => {
                    let arm = |arm, holds| match terms.value(arm) {
                        Some(_) => Some(self.number(arm)),
                        None => self.given(condition, holds).map(|state| state.number(arm)),
                    };
                    let arms = arm(a, true).into_iter().chain(arm(b, false));
                    arms.reduce(Range::join).unwrap_or(Range::any(Range::width_of(sort)))
                }
            },
        }
    }

    fn binary(&self, term: Term, op: BinaryOp, a: Term, b: Term) -> Range {
        let terms = &self.context.terms;
        if terms.sort(a).is_pointer() {
            return Range::truth(None);
        }
        let (left, right) = (self.number(a), self.number(b));
        let result = left.binary(op, right, Range::width_of(terms.sort(term)));
        if result.value().is_some() {
            return result;
        }
        for note in self.notes.iter() {
            let Claim::Is(holds) = note.claim else { continue };
            if note.term == term {
                return Range::truth(Some(holds));
            }
            if let Kind::Binary(test, c, d) = terms.kind(note.term)
                && (test.overflowing(), c, d, holds) == (Some(op), a, b, false)
            {
                let mut exact = left.without_overflow(op, right);
                if op == BinaryOp::Mul && a == b {
                    exact = exact.meet(Range::between(left.width(), Reading::Signed, 0, i128::MAX));
                }
                return if exact.is_empty() { result } else { exact };
            }
        }
        match (op, terms.kind(a), terms.kind(b)) {
            (
                BinaryOp::Eq,
                Kind::Unary(UnaryOp::ObjectOf, p),
                Kind::Unary(UnaryOp::ObjectOf, q),
            ) => Range::truth(self.share_object(p, q)),
            (BinaryOp::Integer(IntegerOp::Mul), ..) if a == b => {
                result.meet(Range::integers_between(Some(0), None))
            }
            _ => result,
        }
    }

    /// Whether two pointers are in one object. With false, `Relation::Equal` is false of them too.
    pub(super) fn share_object(&self, p: Term, q: Term) -> Option<bool> {
        if self.only_object(p).is_some_and(|object| self.only_object(q) == Some(object)) {
            return Some(true);
        }
        let is_alive = |id| self.object(id).is_some_and(|object| object.life == Life::Alive);
        let differ = |x: ObjectId, y: ObjectId| {
            x.is_null() != y.is_null() || x != y && is_alive(x) && is_alive(y)
        };
        let (left, right) = (self.targets_of(p), self.targets_of(q));
        left.all(|x| right.all(|y| differ(x, y))).then_some(false)
    }

    /// The object numbers that executions may give to it.
    pub(super) fn numbers_of(&self, object: ObjectId) -> Range {
        let first_allocated = self.context.first_allocated();
        let (low, high) = match object {
            _ if object.is_null() => (0, 1),
            ObjectId::INVALID => (object.0, u32::MAX),
            _ if object.0 >= first_allocated => (first_allocated, u32::MAX),
            _ => (object.0, object.0),
        };
        Range::between(OBJECT_BITS, Reading::Unsigned, low.into(), high.into())
    }

    /// The objects of a pointer, or of an object number.
    pub(super) fn targets_of(&self, term: Term) -> Targets {
        let is_pointer = self.context.terms.sort(term).is_pointer();
        match self.context.visit(term) {
            Some(Kind::Const(_)) if is_pointer => {
                self.context.constant(term).targets.unwrap_or(Targets::Any)
            }
            Some(Kind::Const(number)) => Targets::only(ObjectId::of(number as u32)),
            Some(Kind::Symbol(symbol)) if is_pointer => self.pointees(symbol),
            Some(Kind::Unary(UnaryOp::ObjectOf, pointer)) => self.targets_of(pointer),
            Some(Kind::Binary(BinaryOp::Pointer, object, offset)) => {
                let null = || match self.number(offset).value() {
                    Some(0) => ObjectId::NULL,
                    _ => ObjectId::NEAR_NULL,
                };
                self.targets_of(object)
                    .map(|o| Some(if o <= ObjectId::NEAR_NULL { null() } else { o }))
            }
            Some(Kind::Ite(condition, a, b)) => match self.truth(condition) {
                Some(holds) => self.targets_of(if holds { a } else { b }),
                None => self.targets_of(a).join(&self.targets_of(b)),
            },
            _ => Targets::Any,
        }
    }

    /// The one concrete object that the pointer is in.
    pub(super) fn only_object(&self, pointer: Term) -> Option<ObjectId> {
        self.targets_of(pointer).single().filter(|&object| self.context.is_unique(object))
    }
}
