//! The types of arithmetic, comparison, conditional and assignment operators.

use crate::Span;
use crate::parse::{Parser, Result};
use crate::tree::*;
use crate::types::*;

/// How a binary operator is carried out.
struct Operation {
    op: BinaryOp,
    /// What the operands are converted to.
    left: TypeId,
    right: TypeId,
    result: TypeId,
}

impl Parser<'_> {
    /// With no `op`, this is unary plus.
    pub fn arithmetic_unary(
        &mut self,
        op: Option<UnaryOp>,
        operand: ExprId,
        span: Span,
    ) -> Result<ExprId> {
        let value = self.value(operand)?;
        let ty = self.program[value].ty;
        if self.is_complex_or_vector(ty) {
            return Ok(self.unsupported(vec![value], ty, span));
        }
        let value = match op {
            Some(UnaryOp::Complement) => self.integer_operand(value)?,
            _ if self.program.types.is_arithmetic(ty) => self.promote(value),
            _ => return Err(self.mistyped(value, "a number")),
        };
        Ok(op
            .map_or(value, |op| self.add(ExprKind::Unary(op, value), self.program[value].ty, span)))
    }

    pub fn binary(
        &mut self,
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
        span: Span,
    ) -> Result<ExprId> {
        let (mut left, mut right) = (self.value(left)?, self.value(right)?);
        if op == BinaryOp::Add && self.program.types.is_pointer(self.program[right].ty) {
            (left, right) = (right, left);
        }
        let operation = self.operation(op, left, right, span)?;
        if self.is_complex_or_vector(operation.left) {
            return Ok(self.unsupported(vec![left, right], operation.result, span));
        }
        let (left, right) =
            (self.convert(left, operation.left), self.convert(right, operation.right));
        Ok(self.add(ExprKind::Binary(operation.op, left, right), operation.result, span))
    }

    fn operation(
        &mut self,
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
        span: Span,
    ) -> Result<Operation> {
        use BinaryOp::*;
        let (a, b) = (self.promoted_type(left), self.promoted_type(right));
        let types = &self.program.types;
        let integers = types.is_integer(a) && types.is_integer(b);
        let numbers = types.is_arithmetic(a) && types.is_arithmetic(b);
        let on = |op, left, right, result| Ok(Operation { op, left, right, result });
        match (op, types.kind(a), types.kind(b)) {
            (Shl | Shr, ..) if integers => on(op, a, b, a),
            _ if integers
                || numbers && (op.is_comparison() || matches!(op, Add | Sub | Mul | Div)) =>
            {
                let common = self.common_type(a, b);
                on(op, common, common, if op.is_comparison() { TypeId::INT } else { common })
            }
            (Add | Sub, TypeKind::Pointer(pointee), _) if types.is_integer(b) => {
                self.require_size(pointee, span)?;
                on(if op == Add { PointerAdd } else { PointerSub }, a, b, a)
            }
            (Sub, TypeKind::Pointer(p), TypeKind::Pointer(q)) if self.same_pointee(p, q) => {
                self.require_size(p, span)?;
                on(PointerDiff, a, b, TypeId::int(types.target().ptrdiff_type))
            }
            (_, TypeKind::Pointer(_), TypeKind::Pointer(_)) if op.is_comparison() => {
                on(op, a, b, TypeId::INT)
            }
            (_, TypeKind::Pointer(_), _) if op.is_comparison() && types.is_integer(b) => {
                on(op, a, a, TypeId::INT)
            }
            (_, _, TypeKind::Pointer(_)) if op.is_comparison() && types.is_integer(a) => {
                on(op, b, b, TypeId::INT)
            }
            (_, TypeKind::Vector(..), _) => on(op, a, a, a),
            (_, _, TypeKind::Vector(..)) => on(op, b, b, b),
            _ => {
                let (a, b) =
                    (self.quoted(self.program[left].ty), self.quoted(self.program[right].ty));
                Err(self.error(span, format!("this operator does not apply to {a} and {b}")))
            }
        }
    }

    /// Whether two types are compatible, but for their qualifiers.
    fn same_pointee(&self, a: TypeId, b: TypeId) -> bool {
        let types = &self.program.types;
        match (types.kind(a), types.kind(b)) {
            (
                TypeKind::Array(_, ArrayLength::Fixed(m)),
                TypeKind::Array(_, ArrayLength::Fixed(n)),
            ) if m != n => false,
            (TypeKind::Array(a, _), TypeKind::Array(b, _)) => self.same_pointee(a, b),
            _ => types.compatible(types.unqualified(a), types.unqualified(b)),
        }
    }

    /// `condition ? then : otherwise`, or `condition ?: otherwise`.
    pub fn choice(
        &mut self,
        condition: ExprId,
        then: Option<ExprId>,
        otherwise: ExprId,
        span: Span,
    ) -> Result<ExprId> {
        let condition = self.condition(condition)?;
        let (first, second) = (self.value(then.unwrap_or(condition))?, self.value(otherwise)?);
        let Some(ty) = self.branch_type(first, second) else {
            let (a, b) =
                (self.quoted(self.program[first].ty), self.quoted(self.program[second].ty));
            return Err(
                self.error(span, format!("the branches have the different types {a} and {b}"))
            );
        };
        if then.is_none() && ty == TypeId::VOID {
            let (then, otherwise) = (self.integer(0, TypeId::INT, span), second);
            return self.choice(condition, Some(then), otherwise, span);
        }
        let (first, second) = (self.convert(first, ty), self.convert(second, ty));
        let kind = match then {
            Some(_) => ExprKind::Conditional { condition, then: first, otherwise: second },
            None => ExprKind::OrElse { first, second },
        };
        Ok(self.add(kind, ty, span))
    }

    fn branch_type(&mut self, first: ExprId, second: ExprId) -> Option<TypeId> {
        let (a, b) = (self.promoted_type(first), self.promoted_type(second));
        let types = &self.program.types;
        Some(match (types.kind(a), types.kind(b)) {
            _ if a == b => a,
            (TypeKind::Void, _) | (_, TypeKind::Void) => TypeId::VOID,
            _ if types.is_arithmetic(a) && types.is_arithmetic(b) => self.common_type(a, b),
            (TypeKind::Pointer(_), _) if types.is_integer(b) || self.is_null_constant(second) => a,
            (_, TypeKind::Pointer(_)) if types.is_integer(a) || self.is_null_constant(first) => b,
            (TypeKind::Pointer(p), TypeKind::Pointer(q)) => {
                let qualifiers = types.qualifiers(p) | types.qualifiers(q);
                let is_same = self.same_pointee(p, q);
                let types = &mut self.program.types;
                let pointee = if is_same { types.composite(p, q) } else { TypeId::VOID };
                let pointee = types.qualified(pointee, qualifiers);
                types.pointer_to(pointee)
            }
            _ => return None,
        })
    }

    /// The type of the values that `target` holds, if it can be assigned to.
    fn modifiable(&self, target: ExprId) -> Result<TypeId> {
        let Expr { ty, span, .. } = self.program[target];
        let types = &self.program.types;
        let fault = if !self.is_lvalue(target) || types.is_function(ty) {
            "this is not an lvalue, so it cannot be changed"
        } else if types.is_array(ty) {
            "an array cannot be assigned to"
        } else if self.has_const_part(ty) {
            "this is `const`, so it cannot be changed"
        } else if self.context.is_ghost && !types.qualifiers(ty).contains(Qualifiers::GHOST) {
            "ghost code can change only ghost variables, and what `\\ghost` pointers point to"
        } else {
            return self.require_complete(ty, span).map(|()| types.unqualified(ty));
        };
        Err(self.error(span, fault))
    }

    fn has_const_part(&self, ty: TypeId) -> bool {
        let types = &self.program.types;
        let is_const = |ty| types.qualifiers(ty).contains(Qualifiers::CONST);
        is_const(ty)
            || types
                .as_record(ty)
                .is_some_and(|record| record.fields.iter().any(|f| is_const(f.ty)))
    }

    pub fn assign(&mut self, target: ExprId, value: ExprId, span: Span) -> Result<ExprId> {
        let ty = self.modifiable(target)?;
        let value = self.assignable(value, ty)?;
        Ok(self.add(ExprKind::Assign { target, value }, ty, span))
    }

    /// `++` or `--`.
    pub fn step(
        &mut self,
        op: BinaryOp,
        target: ExprId,
        postfix: bool,
        span: Span,
    ) -> Result<ExprId> {
        let one = self.integer(1, TypeId::INT, span);
        self.update(op, target, one, postfix, span)
    }

    pub fn update(
        &mut self,
        op: BinaryOp,
        target: ExprId,
        value: ExprId,
        postfix: bool,
        span: Span,
    ) -> Result<ExprId> {
        let ty = self.modifiable(target)?;
        let value = self.value(value)?;
        let Operation { op, left: computation, right, .. } =
            self.operation(op, target, value, span)?;
        if op == BinaryOp::PointerDiff {
            return Err(self.mistyped(value, "an integer"));
        }
        if self.is_complex_or_vector(computation) {
            return Ok(self.unsupported(vec![target, value], ty, span));
        }
        let value = self.convert(value, right);
        Ok(self.add(ExprKind::Update { op, target, value, computation, postfix }, ty, span))
    }
}
