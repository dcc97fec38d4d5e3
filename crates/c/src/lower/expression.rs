//! Expressions, for their values or only for their effects.

use quod_c_syntax::Span;
use quod_c_syntax::tree::{Block, Conversion, ExprId, ExprKind, UnaryOp};
use quod_c_syntax::types::TypeId;
use quod_ir::Action;
use quod_logic::Term;

use super::Lowerer;
use super::order::Effects;
use crate::shape::Shape;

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
            &ExprKind::Decay(place) | &ExprKind::AddressOf(place) => {
                let memory = self.memory(place);
                self.check_address(place, &memory);
                memory.pointer
            }
            ExprKind::Convert { conversion: Conversion::ToBool, .. }
            | ExprKind::Unary(UnaryOp::Not, _)
            | ExprKind::And(..)
            | ExprKind::Or(..) => self.test_value(id, shape),
            &ExprKind::Binary(op, ..) if op.is_comparison() => self.test_value(id, shape),
            &ExprKind::Convert { operand, explicit, .. } => {
                let value = self.value(operand);
                self.expect_same_number((id, explicit), value, self.shape_of(operand), expr.ty);
                let value = self.convert(value, self.shape_of(operand), shape, expr.span);
                self.assume_aligned(value, operand, expr.ty);
                value
            }
            &ExprKind::Unary(op, operand) => {
                let value = self.value(operand);
                if op == UnaryOp::Negate {
                    self.check_unsigned_negation(id, value);
                    self.negate(value, expr.ty, expr.span)
                } else {
                    terms.not(value)
                }
            }
            &ExprKind::Binary(op, left, right) => {
                let (a, b) = self.pair(op, left, right);
                self.expect_no_wrap(id, op, [a, b], expr.ty);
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
            ExprKind::Call { .. } => self.call_expression(id, true),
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
            ExprKind::Call { .. } => _ = self.call_expression(id, false),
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
