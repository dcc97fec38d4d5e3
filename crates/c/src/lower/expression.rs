//! Expressions, for their values or only for their effects.

use quod_c_syntax::Span;
use quod_c_syntax::tree::{Block, Conversion, ExprId, ExprKind, UnaryOp};
use quod_c_syntax::types::{Qualifiers, TypeId};
use quod_ir::{Action, CheckKind, Fill};
use quod_logic::{Kind, Term};

use super::Lowerer;
use super::place::Place;
use crate::shape::Shape;

/// What evaluating an expression may change.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Effects {
    None,
    /// Memory and globals.
    Shared,
    /// Locals too.
    Any,
}

impl<'a> Lowerer<'a> {
    pub fn shape(&self, ty: TypeId) -> Shape {
        Shape::of(self.tree, ty)
    }

    pub fn shape_of(&self, id: ExprId) -> Shape {
        self.shape(self.tree[id].ty)
    }

    /// Runs `lower`, then ends the temporary objects that it made.
    pub fn full_expression<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.frame.temporaries.len();
        let result = lower(self);
        self.release_temporaries(mark);
        result
    }

    pub fn release_temporaries(&mut self, mark: usize) {
        for pointer in self.frame.temporaries.split_off(mark) {
            self.silently(|this| this.emit(Action::Release { pointer }));
        }
    }

    pub fn value(&mut self, id: ExprId) -> Term {
        let (expr, terms) = (&self.tree[id], self.terms);
        let shape = self.shape(expr.ty);
        match &expr.kind {
            _ if shape == Shape::Void => {
                self.discard(id);
                Term::FALSE
            }
            &ExprKind::Int(bits) | &ExprKind::Float(bits) => terms.constant(self.sort(shape), bits),
            ExprKind::Null => self.null(),
            &ExprKind::Load(place) => self.load(place),
            &ExprKind::Decay(place) | &ExprKind::AddressOf(place) => self.memory(place).pointer,
            ExprKind::Convert { conversion: Conversion::ToBool, .. }
            | ExprKind::Unary(UnaryOp::Not, _)
            | ExprKind::And(..)
            | ExprKind::Or(..) => self.test_value(id, shape),
            &ExprKind::Binary(op, ..) if op.is_comparison() => self.test_value(id, shape),
            &ExprKind::Convert { operand, .. } => {
                let value = self.value(operand);
                self.convert(value, self.shape_of(operand), shape, expr.span)
            }
            &ExprKind::Unary(op, operand) => {
                let value = self.value(operand);
                if op == UnaryOp::Negate {
                    self.negate(value, expr.ty, expr.span)
                } else {
                    terms.not(value)
                }
            }
            &ExprKind::Binary(op, left, right) => {
                let (a, b) = self.pair(left, right);
                self.operate(op, (a, self.tree[left].ty), (b, self.tree[right].ty), expr.span)
            }
            &ExprKind::Conditional { condition, then, otherwise } => {
                let test = self.test(condition);
                self.choose(test, |this| this.value(then), |this| this.value(otherwise))
            }
            &ExprKind::OrElse { first, second } => {
                let first = self.value(first);
                self.choose(self.truth(first, shape).into(), |_| first, |this| this.value(second))
            }
            &ExprKind::Comma(first, second) => {
                self.discard(first);
                self.value(second)
            }
            &ExprKind::Assign { target, value } => self.assignment(target, value),
            ExprKind::Update { .. } => self.update(id, true),
            ExprKind::Call { callee, arguments } => {
                self.call_expression(id, *callee, arguments, true)
            }
            ExprKind::Builtin(builtin, operands) => {
                self.builtin(*builtin, operands, shape, expr.span)
            }
            &ExprKind::SizeOf(ty) => self.size_of(ty),
            ExprKind::Bind { bindings, value } => {
                bindings.iter().for_each(|&binding| self.bind(binding));
                self.value(*value)
            }
            ExprKind::Statements { block, value } => self.statement_expression(block, *value, true),
            &ExprKind::LabelAddress(label) => self.label_address(label),
            ExprKind::Unsupported { what, operands } => {
                self.unsupported(what, operands, shape, expr.span)
            }
            _ => self.load(id),
        }
    }

    fn test_value(&mut self, id: ExprId, shape: Shape) -> Term {
        let test = self.test(id);
        self.terms.bool_to_bits(self.settle(test), self.sort(shape).width())
    }

    /// Evaluates an expression or a place whose value is not used.
    pub fn discard(&mut self, id: ExprId) {
        let expr = &self.tree[id];
        match &expr.kind {
            kind if kind.is_place() => _ = self.place(id),
            &ExprKind::Load(source) => {
                let place = self.place(source);
                if self.shape_of(id) != Shape::Void {
                    self.check_access(&place, source, false);
                }
            }
            &ExprKind::Convert { conversion: Conversion::ToVoid, operand, .. } => {
                self.discard(operand)
            }
            &ExprKind::Comma(first, second) => {
                self.discard(first);
                self.discard(second);
            }
            &ExprKind::And(condition, then) => {
                let test = self.test(condition);
                self.discard_either(test, Some(then), None);
            }
            &ExprKind::Or(first, second) | &ExprKind::OrElse { first, second } => {
                let test = self.test(first);
                self.discard_either(test, None, Some(second));
            }
            &ExprKind::Conditional { condition, then, otherwise } => {
                let test = self.test(condition);
                self.discard_either(test, Some(then), Some(otherwise));
            }
            &ExprKind::Assign { target, value } => {
                if !self.copy_character(target, value) {
                    self.assignment(target, value);
                }
            }
            ExprKind::Update { .. } => _ = self.update(id, false),
            ExprKind::Call { callee, arguments } => {
                self.call_expression(id, *callee, arguments, false);
            }
            ExprKind::Builtin(builtin, operands) => {
                self.builtin(*builtin, operands, self.shape_of(id), expr.span);
            }
            ExprKind::Bind { bindings, value } => {
                bindings.iter().for_each(|&binding| self.bind(binding));
                self.discard(*value);
            }
            ExprKind::Statements { block, value } => {
                self.statement_expression(block, *value, false);
            }
            ExprKind::Unsupported { what, operands } => {
                self.unsupported(what, operands, Shape::Void, expr.span);
            }
            _ if self.shape_of(id) == Shape::Void => {}
            _ => _ = self.value(id),
        }
    }

    pub fn effects(&mut self, id: ExprId) -> Effects {
        let kind = &self.tree[id].kind;
        let mut effects = match kind {
            ExprKind::Int(_) | ExprKind::Symbol(_) => return Effects::None,
            &ExprKind::Load(place) => return self.effects(place),
            ExprKind::Assign { .. } | ExprKind::Update { .. } | ExprKind::Statements { .. } => {
                return Effects::Any;
            }
            ExprKind::Call { .. } | ExprKind::Builtin(..) => Effects::Shared,
            _ => Effects::None,
        };
        if let Some(&known) = self.frame.effects.get(&id) {
            return known;
        }
        kind.for_each_operand(|operand| effects = effects.max(self.effects(operand)));
        self.frame.effects.insert(id, effects);
        effects
    }

    /// A value that stays the same through later `effects`.
    pub fn keep(&mut self, value: Term, shape: Shape, effects: Effects) -> Term {
        match (effects, shape, self.terms.kind(value)) {
            (Effects::None, ..) => value,
            (_, Shape::Aggregate { size, align }, _)
                if !self.frame.temporaries.contains(&value) =>
            {
                let copy = self.temporary_object(size, align, Fill::Unwritten);
                self.copy(copy, value, size);
                copy
            }
            (Effects::Shared, _, Kind::Symbol(symbol))
                if self.program.variables[symbol.into()].owner.is_some() =>
            {
                value
            }
            _ => self.snapshot(value),
        }
    }

    /// The value of `id`, which is to be used after `later` has been evaluated.
    pub fn value_before(&mut self, id: ExprId, later: ExprId) -> Term {
        let (value, effects) = (self.value(id), self.effects(later));
        self.keep(value, self.shape_of(id), effects)
    }

    pub fn pair(&mut self, left: ExprId, right: ExprId) -> (Term, Term) {
        (self.value_before(left, right), self.value(right))
    }

    /// The values of all operands, evaluated from the last to the first, as gcc does.
    pub fn values(&mut self, operands: &[ExprId]) -> Vec<Term> {
        let mut later = vec![Effects::None];
        for &operand in operands.iter().take(operands.len().saturating_sub(1)) {
            later.push(self.effects(operand).max(later[later.len() - 1]));
        }
        let mut values = vec![Term::FALSE; operands.len()];
        for (index, &operand) in operands.iter().enumerate().rev() {
            let value = self.value(operand);
            values[index] = self.keep(value, self.shape_of(operand), later[index]);
        }
        values
    }

    /// Notes the name that an input gets, if `value` turns out to be one.
    pub fn expect_input(&mut self, mut value: ExprId, name: impl FnOnce(&Self) -> String) {
        while let ExprKind::Convert { operand, .. } = self.tree[value].kind {
            value = operand;
        }
        if matches!(self.tree[value].kind, ExprKind::Call { .. }) && self.frame.model.is_none() {
            self.destination = Some((value, name(self).into()));
        }
    }

    fn assignment(&mut self, target: ExprId, source: ExprId) -> Term {
        let (tree, shape) = (self.tree, self.shape_of(target));
        let is_call = matches!(tree[source].kind, ExprKind::Call { .. });
        let early = (is_call && self.effects(target) != Effects::None).then(|| {
            let place = self.place(target);
            self.keep_place(place, Effects::Any)
        });
        self.expect_input(source, |this| this.text(tree[target].span));
        let (value, place) = match early {
            Some(place) => (self.value(source), place),
            None => (self.value_before(source, target), self.place(target)),
        };
        self.check_access(&place, target, true);
        self.write(&place, value, shape)
    }

    /// Lowers the assignment of a character from memory to memory, if this is one. It is how C
    /// copies any object, so it uses no value and keeps the bytes of pointers intact.
    fn copy_character(&mut self, target: ExprId, mut value: ExprId) -> bool {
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
        if !matters || !is_copied(source) || !is_copied(target) {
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

    fn update(&mut self, id: ExprId, is_used: bool) -> Term {
        let (tree, span) = (self.tree, self.tree[id].span);
        let ExprKind::Update { op, target, value, computation, postfix } = tree[id].kind else {
            unreachable!("callers match on the kind")
        };
        let (stored, computed) = (self.shape_of(target), self.shape(computation));
        let (operand, place) = (self.value_before(value, target), self.place(target));
        self.check_access(&place, target, true);
        let mut old = self.fetch(&place, target);
        let widened = self.convert(old, stored, computed, span);
        let new = self.operate(op, (widened, computation), (operand, tree[value].ty), span);
        let new = self.convert(new, computed, stored, span);
        if postfix && is_used {
            old = self.snapshot(old);
        }
        let new = self.write(&place, new, stored);
        if postfix { old } else { new }
    }

    fn statement_expression(
        &mut self,
        block: &'a Block,
        value: Option<ExprId>,
        is_used: bool,
    ) -> Term {
        let span = self.frame.span;
        let outer = self.open_block(block);
        self.frame.span = span;
        let mut result = Term::FALSE;
        match value {
            Some(value) if is_used => {
                let effects = if block.locals.is_empty() { Effects::None } else { Effects::Any };
                result = self.value(value);
                result = self.keep(result, self.shape_of(value), effects);
            }
            _ => value.into_iter().for_each(|value| self.discard(value)),
        }
        self.close_scopes(outer);
        result
    }

    fn unsupported(&mut self, what: &str, operands: &[ExprId], shape: Shape, span: Span) -> Term {
        operands.iter().for_each(|&operand| self.discard(operand));
        self.unmodelled(span, what);
        self.indeterminate(shape, span)
    }
}
