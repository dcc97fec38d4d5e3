//! The builtins that have a syntax of their own, or whose operands are not all evaluated.

use super::{Parser, Result};
use crate::lex::Tok;
use crate::tree::*;
use crate::types::{ArrayLength, TypeId, TypeKind};

impl Parser<'_> {
    /// Reads a call of a builtin that no prototype describes, if the next name is one.
    pub(super) fn builtin(&mut self) -> Result<Option<ExprId>> {
        let (start, name) = (self.at, self.token().name);
        let parse: fn(&mut Self) -> Result<ExprId> = match &self.program[name] {
            "__builtin_offsetof" => Self::offset_of,
            "__builtin_types_compatible_p" => Self::types_compatible,
            "__builtin_choose_expr" => Self::choose_expression,
            "__builtin_constant_p" => Self::is_known_constant,
            "__builtin_classify_type" => Self::classify_type,
            "__builtin_object_size" | "__builtin_dynamic_object_size" => Self::object_size,
            "__builtin_va_start" => Self::va_start,
            "__builtin_va_arg" => Self::va_arg,
            "__builtin_va_end" => |parser| parser.va_operation(Builtin::VaEnd, 1),
            "__builtin_va_copy" => |parser| parser.va_operation(Builtin::VaCopy, 2),
            "__builtin_convertvector" => Self::convert_vector,
            spelling => {
                let Some(generic) = crate::typing::Generic::named(spelling) else {
                    return Ok(None);
                };
                self.bump();
                let arguments = self.arguments()?;
                return self.generic_builtin(generic, arguments, self.span_from(start)).map(Some);
            }
        };
        self.bump();
        let expr = self.parenthesized(parse)?;
        self.program.exprs[expr.index()].span = self.span_from(start);
        Ok(Some(expr))
    }

    fn offset_of(&mut self) -> Result<ExprId> {
        let ty = self.unevaluated_type_name()?;
        self.expect(Tok::Comma)?;
        let (span, size_type) = (self.here(), self.program.types.size_type());
        let (mut fixed, mut ty) = self.member_offset(ty)?;
        let mut variable = Vec::new();
        loop {
            if self.eat(Tok::Dot) {
                let (offset, member) = self.member_offset(ty)?;
                (fixed, ty) = (fixed.wrapping_add(offset), member);
            } else if let (TypeKind::Array(element, _), Tok::LBracket) =
                (self.program.types.kind(ty), self.peek())
            {
                self.bump();
                let index = self.expression()?;
                let index = self.integer_operand(index)?;
                self.expect(Tok::RBracket)?;
                let step = i128::from(self.program.types.size_of(element).unwrap_or(0));
                match self.program.integer_constant(index) {
                    Some(index) => fixed = fixed.wrapping_add(index.wrapping_mul(step)),
                    None => variable.push((self.convert(index, size_type), step)),
                }
                ty = element;
            } else {
                break;
            }
        }
        let mut offset = self.integer(fixed, size_type, span);
        for (index, step) in variable {
            let step = self.integer(step, size_type, span);
            let bytes = self.binary(BinaryOp::Mul, index, step, span)?;
            offset = self.binary(BinaryOp::Add, offset, bytes, span)?;
        }
        Ok(offset)
    }

    fn member_offset(&mut self, record: TypeId) -> Result<(i128, TypeId)> {
        let (name, span) = self.identifier()?;
        let (mut offset, mut ty) = (0, record);
        for (_, field) in self.member_path(record, name, span)? {
            if field.bits.is_some() {
                return Err(self.error(span, "a bit-field has no offset in bytes"));
            }
            (offset, ty) = (offset + i128::from(field.offset), field.ty);
        }
        Ok((offset, ty))
    }

    fn types_compatible(&mut self) -> Result<ExprId> {
        let first = self.unevaluated_type_name()?;
        self.expect(Tok::Comma)?;
        let second = self.unevaluated_type_name()?;
        let (first, second) = (self.without_qualifiers(first), self.without_qualifiers(second));
        Ok(self.integer(
            self.program.types.compatible(first, second).into(),
            TypeId::INT,
            self.here(),
        ))
    }

    /// Also without those of an array's elements.
    fn without_qualifiers(&mut self, ty: TypeId) -> TypeId {
        match self.program.types.kind(ty) {
            TypeKind::Array(element, length) => {
                let element = self.without_qualifiers(element);
                self.program.types.intern(TypeKind::Array(element, length))
            }
            _ => self.program.types.unqualified(ty),
        }
    }

    fn choose_expression(&mut self) -> Result<ExprId> {
        let is_first = self.constant_expression("`__builtin_choose_expr`")? != 0;
        let mut operand = |is_chosen| {
            self.expect(Tok::Comma)?;
            if is_chosen { self.assignment() } else { self.unevaluated(Self::assignment) }
        };
        let (first, second) = (operand(is_first)?, operand(!is_first)?);
        Ok(if is_first { first } else { second })
    }

    /// As gcc answers without optimisation.
    fn is_known_constant(&mut self) -> Result<ExprId> {
        use crate::constant::Base;
        let operand = self.unevaluated(Self::assignment_value)?;
        let value = self.program.constant(operand);
        let is_known =
            value.is_some_and(|value| matches!(value.base, None | Some(Base::String(_))));
        Ok(self.integer(is_known.into(), TypeId::INT, self.here()))
    }

    fn classify_type(&mut self) -> Result<ExprId> {
        let operand = self.unevaluated(Self::assignment_value)?;
        let types = &self.program.types;
        let class = match types.kind(self.program[operand].ty) {
            TypeKind::Void => 0,
            TypeKind::Int(_) | TypeKind::Enum(_) | TypeKind::BitInt(_) => 1,
            TypeKind::Pointer(_) => 5,
            TypeKind::Float(_) => 8,
            TypeKind::Complex(_) => 9,
            TypeKind::Record(id) => 12 + i128::from(types.record(id).is_union),
            _ => -1,
        };
        Ok(self.integer(class, TypeId::INT, self.here()))
    }

    /// Gives "unknown", which is always an allowed answer.
    fn object_size(&mut self) -> Result<ExprId> {
        self.unevaluated(Self::assignment)?;
        self.expect(Tok::Comma)?;
        let wants_least = self.constant_expression("`__builtin_object_size`")? & 2 != 0;
        Ok(self.integer(
            if wants_least { 0 } else { -1 },
            self.program.types.size_type(),
            self.here(),
        ))
    }

    fn convert_vector(&mut self) -> Result<ExprId> {
        let operand = self.assignment_value()?;
        self.expect(Tok::Comma)?;
        let ty = self.unevaluated_type_name()?;
        self.cast(operand, ty, self.here())
    }

    /// Reads a `va_list`, and gives the address of its storage.
    fn va_state(&mut self) -> Result<ExprId> {
        let list = self.assignment()?;
        let (span, va_list) = (self.program[list].span, self.va_list_type());
        let (state, storage) = match self.program.types.kind(va_list) {
            TypeKind::Array(element, ArrayLength::Fixed(_)) => (self.value(list)?, element),
            _ => (self.address_of(list, span)?, va_list),
        };
        let types = &self.program.types;
        match types
            .pointee(self.program[state].ty)
            .is_some_and(|ty| types.unqualified(ty) == storage)
        {
            true => Ok(state),
            false => Err(self.error(span, "expected a `va_list`")),
        }
    }

    fn va_operation(&mut self, builtin: Builtin, lists: usize) -> Result<ExprId> {
        let mut states = vec![self.va_state()?];
        while states.len() < lists {
            self.expect(Tok::Comma)?;
            states.push(self.va_state()?);
        }
        Ok(self.add(ExprKind::Builtin(builtin, states), TypeId::VOID, self.here()))
    }

    fn va_start(&mut self) -> Result<ExprId> {
        if !self.function.as_ref().is_some_and(|function| function.is_variadic) {
            return Err(self.error(self.here(), "`va_start` is used in a function without `...`"));
        }
        let start = self.va_operation(Builtin::VaStart, 1)?;
        self.expect(Tok::Comma)?;
        self.unevaluated(Self::assignment)?;
        Ok(start)
    }

    fn va_arg(&mut self) -> Result<ExprId> {
        let state = self.va_state()?;
        self.expect(Tok::Comma)?;
        let span = self.here();
        let (ty, bindings) = self.bound_type_name()?;
        self.require_complete(ty, span)?;
        if self.program.types.is_array(ty) {
            return Err(self.error(span, "an argument cannot be an array"));
        }
        let ty = self.program.types.unqualified(ty);
        let argument = self.add(ExprKind::Builtin(Builtin::VaArg, vec![state]), ty, span);
        Ok(self.after_bindings(bindings, argument))
    }
}
