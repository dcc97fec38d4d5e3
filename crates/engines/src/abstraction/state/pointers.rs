//! Narrowing and comparing pointers, and asking about their objects.

use quod_domains::linear::{Compare, Linearise};
use quod_domains::numbers::{Range, Reading};
use quod_ir::{Relation, is_null};
use quod_logic::{BinaryOp, Kind, Symbol, Term, UnaryOp};

use super::State;
use crate::abstraction::memory::{Life, ObjectId, Targets, Value};
use crate::abstraction::places::Role;
use crate::abstraction::relations::Envelope;

impl State<'_> {
    /// The symbol whose object the pointer is in.
    pub(super) fn base_of(&self, pointer: Term) -> Option<Symbol> {
        match self.context.visit(pointer)? {
            Kind::Symbol(symbol) if self.context.terms.sort(pointer).is_pointer() => Some(symbol),
            Kind::Binary(BinaryOp::Pointer, a, _) | Kind::Unary(UnaryOp::ObjectOf, a) => {
                self.base_of(a)
            }
            _ => None,
        }
    }

    /// Keeps the executions in which the pointer is in one of these objects, at any offset.
    pub(super) fn refine_targets(&mut self, pointer: Term, possible: &Targets) -> Option<()> {
        if possible.is_empty() {
            return None;
        }
        let Some(symbol) = self.base_of(pointer) else { return Some(()) };
        let may_be_null = !possible.all(|object| !object.is_null());
        let is_possible = |o: ObjectId| if o.is_null() { may_be_null } else { possible.may_be(o) };
        let old = self.pointees(symbol);
        let new = match old {
            Targets::Any => possible.renamed(ObjectId::NULL, ObjectId::NEAR_NULL),
            _ => old.map(|object| is_possible(object).then_some(object)),
        };
        if new == old {
            return Some(());
        }
        self.narrow_targets(symbol, new)?;
        self.definition(symbol).map_or(Some(()), |value| self.refine_targets(value, possible))
    }

    pub(super) fn narrow_targets(&mut self, symbol: Symbol, new: Targets) -> Option<()> {
        if new.is_empty() {
            return None;
        } else if !self.targets.set(symbol.0, Some(new.clone())) {
            return Some(());
        }
        for &(object, holder) in self.holders.clone().iter() {
            if holder == symbol && !new.may_be(object) {
                self.rule_out(object);
            }
        }
        match new.single() {
            Some(ObjectId::NULL) => {
                self.narrow(symbol, Range::constant(self.range(symbol).width(), 0))
            }
            // The object exists, so its size is one of those that it was allocated with.
            Some(object) => match (self.size_form(object), self.object(object)) {
                (Some(size), Some(object)) => {
                    let (least, most) = object.sizes.bounds(Reading::Signed);
                    self.assume_at_most(&size, most)?;
                    self.assume_at_most(&size.negated(), -least)
                }
                _ => Some(()),
            },
            None => Some(()),
        }
    }

    /// The size of an object, where relations may know more of it than its range.
    pub(super) fn size_form(&self, object: ObjectId) -> Option<Envelope> {
        let is_latest = self.context.allocation(object)?.is_latest;
        let varies = self.object(object)?.sizes.value().is_none();
        (self.is_relational() && is_latest && varies)
            .then(|| self.relations.form(self.context.measure(Role::Size(object))).into())
    }

    pub fn size_of(&mut self, target: Symbol, pointer: Term) -> Option<()> {
        let width = self.context.program.pointer_width;
        if let Some(object) = self.only_object(pointer).filter(|&o| self.size_form(o).is_some()) {
            let (size, sizes) = (self.size_form(object)?, self.object(object)?.sizes);
            if size.low.factor(target) == 0 {
                self.forget(target);
                self.set_measure(target, size, sizes);
                return Some(());
            }
        }
        let size = |&id: &ObjectId| match self.object(id) {
            Some(object) if object.life == Life::Alive => object.sizes,
            _ if id.is_null() => Range::constant(width, 0),
            _ => Range::any(width),
        };
        let sizes =
            self.targets_of(pointer).known().and_then(|o| o.iter().map(size).reduce(Range::join));
        self.set(target, sizes.unwrap_or(Range::any(width)).into());
        Some(())
    }

    pub fn compare(
        &mut self,
        target: Symbol,
        relation: Relation,
        left: Term,
        right: Term,
    ) -> Option<()> {
        let terms = &self.context.terms;
        let (a, b) = (self.value(left), self.value(right));
        let known = self.share_object(left, right);
        let share_object = known == Some(true)
            || [left, right].iter().all(|&side| self.targets_of(side).all(ObjectId::is_null))
            || terms.object_of(self.expanded(left)) == terms.object_of(self.expanded(right));
        let (from, to) = (terms.offset_of(left), terms.offset_of(right));
        let result = match relation {
            Relation::Equal if share_object => terms.eq(from, to),
            Relation::Less if share_object => terms.slt(from, to),
            Relation::Distance if share_object => terms.sub(from, to),
            Relation::Equal if b.is_zero() => is_null(terms, left),
            Relation::Equal if a.is_zero() => is_null(terms, right),
            Relation::Equal if known == Some(false) => Term::FALSE,
            _ => {
                self.forget(target);
                return Some(());
            }
        };
        self.assign(target, result)
    }

    /// Converts between a pointer and its address. Only null is followed.
    pub fn convert(&mut self, target: Symbol, source: Term) {
        let sort = self.context.place(target).sort;
        let is_zero = self.value(source).is_zero();
        self.set(target, if is_zero { Value::zero(sort) } else { Value::any(sort) });
    }
}
