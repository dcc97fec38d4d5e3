//! Assignments, simple and compound.

use quod_c_syntax::tree::{Conversion, ExprId, ExprKind};
use quod_c_syntax::types::Qualifiers;
use quod_ir::CheckKind;
use quod_logic::Term;

use super::Lowerer;
use super::order::Effects;
use super::place::Place;
use crate::shape::Shape;

impl Lowerer<'_> {
    /// Notes the name that an input gets, if `value` turns out to be one.
    pub fn expect_input(&mut self, mut value: ExprId, name: impl FnOnce(&Self) -> String) {
        while let ExprKind::Convert { operand, .. } = self.tree[value].kind {
            value = operand;
        }
        if matches!(self.tree[value].kind, ExprKind::Call { .. }) && self.frame.model.is_none() {
            self.destination = Some((value, name(self).into()));
        }
    }

    pub fn assignment(&mut self, target: ExprId, source: ExprId) -> Term {
        let (tree, shape) = (self.tree, self.shape_of(target));
        self.expect_input(source, |this| this.text(tree[target].span));
        let mut inner = source;
        while let ExprKind::Convert { conversion: Conversion::Pointer, operand, .. } =
            tree[inner].kind
        {
            inner = operand;
        }
        let (value, place) = if matches!(tree[inner].kind, ExprKind::Call { .. }) {
            // gcc finds the place after the arguments and before the call, which may move or free it.
            let effects = self.effects(target);
            let (callee, call) = self.prepare_call(inner, true, effects);
            let place = self.place(target);
            let place = self.keep_place(place, Effects::Shared);
            let value = self.make_call(callee, &call);
            self.assume_aligned(value, inner, tree[target].ty);
            (value, place)
        } else {
            (self.value_before(source, target), self.place(target))
        };
        self.check_access(&place, target, true);
        self.write(&place, value, shape)
    }

    /// Lowers the assignment of a character from memory to memory, if this is one. It is how C
    /// copies any object, so it uses no value and keeps the bytes of pointers intact.
    pub fn copy_character(&mut self, target: ExprId, mut value: ExprId) -> bool {
        let tree = self.tree;
        let is_character = |id: ExprId| {
            matches!(Shape::of(tree, tree[id].ty), Shape::Int(integer) if integer.bits == 8)
                && !matches!(tree[id].kind, ExprKind::Member { bits: Some(_), .. })
                && !tree.types.qualifiers(tree[id].ty).contains(Qualifiers::VOLATILE)
        };
        while let ExprKind::Convert { conversion: Conversion::Integer, operand, .. } =
            tree[value].kind
        {
            value = operand;
        }
        let ExprKind::Load(source) = tree[value].kind else { return false };
        let is_copied = |id| is_character(id) && !matches!(tree[id].kind, ExprKind::Symbol(_));
        let matters = self.options.is_on(CheckKind::Uninit) || self.tracks_leaks;
        if !matters || !self.options.devices.is_empty() || !is_copied(source) || !is_copied(target)
        {
            return false;
        }
        let to = self.place(target);
        let effects = self.effects(source);
        let (to, from) = (self.keep_place(to, effects), self.place(source));
        self.check_access(&from, source, false);
        self.check_access(&to, target, true);
        if let (Place::Memory(to), Place::Memory(from)) = (to, from) {
            self.copy(to.pointer, from.pointer, 1);
        }
        true
    }

    pub fn update(&mut self, id: ExprId, is_used: bool) -> Term {
        let (tree, span) = (self.tree, self.tree[id].span);
        let ExprKind::Update { op, target, value, computation, postfix } = tree[id].kind else {
            unreachable!("callers match on the kind")
        };
        let (stored, computed) = (self.shape_of(target), self.shape(computation));
        let (operand, place) = (self.value_before(value, target), self.place(target));
        self.check_access(&place, target, true);
        let mut old = self.fetch(&place, target);
        let widened = self.convert(old, stored, computed, span);
        self.expect_no_wrap(id, op, [widened, operand], computation);
        let new = self.operate(op, (widened, computation), (operand, tree[value].ty), span);
        self.expect_same_number((id, false), new, computed, tree[target].ty);
        let new = self.convert(new, computed, stored, span);
        if postfix && is_used {
            old = self.snapshot(old);
        }
        let new = self.write(&place, new, stored);
        if postfix { old } else { new }
    }
}
