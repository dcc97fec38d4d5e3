//! Array types, completeness, `sizeof` and `_Alignof`.

use crate::Span;
use crate::parse::{Parser, Result};
use crate::tree::*;
use crate::types::*;

impl Parser<'_> {
    /// Whether `ty` is the type of an object whose size is known, if only at run time.
    pub fn is_complete(&self, ty: TypeId) -> bool {
        match self.program.types.kind(ty) {
            TypeKind::Void | TypeKind::Function(_) | TypeKind::Array(_, ArrayLength::Unknown) => {
                false
            }
            TypeKind::Array(..) => true,
            _ => self.program.types.size_of(ty).is_some(),
        }
    }

    pub fn require_complete(&self, ty: TypeId, span: Span) -> Result<()> {
        match self.is_complete(ty) {
            true => Ok(()),
            false => Err(self.error(span, format!("the type {} is incomplete", self.quoted(ty)))),
        }
    }

    /// As `require_complete`, but `void` and functions have gcc's size of 1.
    pub fn require_size(&self, ty: TypeId, span: Span) -> Result<()> {
        if self.program.types.size_of(ty).is_some() {
            Ok(())
        } else {
            self.require_complete(ty, span)
        }
    }

    pub fn array_length(&mut self, length: ExprId) -> Result<ArrayLength> {
        let length = self.integer_operand(length)?;
        let span = self.program[length].span;
        match self.program.integer_constant(length).map(u64::try_from) {
            Some(Ok(length)) => Ok(ArrayLength::Fixed(length)),
            Some(Err(_)) => {
                Err(self.error(span, "the length of this array is negative or too large"))
            }
            None if self.in_function()
                || self.context.in_parameters
                || self.context.is_unevaluated =>
            {
                let length = self.convert(length, self.program.types.size_type());
                let binding = self.bind("(array length)", length);
                self.bindings.push(binding);
                Ok(ArrayLength::Variable(binding.symbol))
            }
            None => {
                Err(self
                    .error(span, "outside a function, the length of an array must be a constant"))
            }
        }
    }

    pub fn array_of(&mut self, element: TypeId, length: ArrayLength, span: Span) -> Result<TypeId> {
        if !self.is_complete(element) {
            return Err(self.error(
                span,
                format!("an array cannot hold the incomplete type {}", self.quoted(element)),
            ));
        }
        let types = &mut self.program.types;
        if let ArrayLength::Fixed(length) = length
            && length.saturating_mul(types.size_of(element).unwrap_or(0).max(1)) > types.max_size()
        {
            return Err(self.error(span, "this array is too large"));
        }
        Ok(types.intern(TypeKind::Array(element, length)))
    }

    /// The type of a parameter as callers see it: unqualified, with no variable in its lengths.
    pub fn prototype_type(&mut self, ty: TypeId) -> TypeId {
        let ty = self.without_variables(ty);
        self.program.types.unqualified(ty)
    }

    fn without_variables(&mut self, ty: TypeId) -> TypeId {
        let old = self.program.types.kind(ty);
        let new = match old {
            TypeKind::Pointer(pointee) => TypeKind::Pointer(self.without_variables(pointee)),
            TypeKind::Array(element, length) => {
                let is_variable = matches!(length, ArrayLength::Variable(_));
                TypeKind::Array(
                    self.without_variables(element),
                    if is_variable { ArrayLength::Unspecified } else { length },
                )
            }
            _ => old,
        };
        if new == old {
            return ty;
        }
        let types = &mut self.program.types;
        let plain = types.intern(new);
        types.qualified(plain, types.qualifiers(ty))
    }

    /// The type of an object that holds a value of type `ty`.
    pub fn object_type(&self, ty: TypeId) -> TypeId {
        match (self.program.types.kind(ty), self.program.types.int_kind(ty)) {
            (TypeKind::BitInt(_), Some(kind)) => TypeId::int(kind),
            _ => ty,
        }
    }

    pub fn size_of(&mut self, ty: TypeId, span: Span) -> Result<ExprId> {
        self.require_size(ty, span)?;
        let size_type = self.program.types.size_type();
        Ok(match self.program.types.size_of(ty) {
            Some(size) => self.integer(size.into(), size_type, span),
            None => self.add(ExprKind::SizeOf(ty), size_type, span),
        })
    }

    pub fn size_of_operand(&mut self, operand: ExprId, span: Span) -> Result<ExprId> {
        if let ExprKind::Member { bits: Some(_), .. } = self.program[operand].kind {
            return Err(self.error(span, "a bit-field has no size in bytes"));
        }
        let ty = self.program[operand].ty;
        let size = self.size_of(ty, span)?;
        if self.program.types.is_variable_length(ty)
            && let Some(effects) = self.effects_of_variable_type(operand)?
        {
            return Ok(self.add(ExprKind::Comma(effects, size), self.program[size].ty, span));
        }
        Ok(size)
    }

    /// What `sizeof` and `typeof` evaluate: an operand with effects, whose type has a variable length.
    pub fn effects_of_variable_type(&mut self, operand: ExprId) -> Result<Option<ExprId>> {
        let types = &self.program.types;
        let mut levels =
            std::iter::successors(Some(self.program[operand].ty), |&ty| types.pointee(ty));
        if !levels.any(|ty| types.is_variable_length(ty)) || !self.has_effects(operand) {
            return Ok(None);
        }
        if !self.context.is_unevaluated {
            self.mark_evaluated(operand);
        }
        self.value(operand).map(Some)
    }

    /// Notes the uses in an operand that turned out to be evaluated.
    fn mark_evaluated(&mut self, expr: ExprId) {
        let kind = self.program[expr].kind.clone();
        match kind {
            ExprKind::Symbol(symbol) => self.program.symbols[symbol.index()].is_used = true,
            ExprKind::Decay(place) | ExprKind::AddressOf(place) => self.mark_address_taken(place),
            _ => {}
        }
        kind.for_each_operand(|operand| self.mark_evaluated(operand));
    }

    pub fn alignment_of_type(
        &mut self,
        ty: TypeId,
        is_preferred: bool,
        span: Span,
    ) -> Result<ExprId> {
        let types = &self.program.types;
        if !types.is_array(ty) {
            self.require_size(ty, span)?;
        }
        let align = if is_preferred { types.preferred_align(ty) } else { types.align_of(ty) };
        Ok(self.integer(align.into(), types.size_type(), span))
    }

    pub fn alignment_of_operand(&mut self, operand: ExprId, span: Span) -> Result<ExprId> {
        let declared = match self.program[operand].kind {
            ExprKind::Symbol(symbol) => self.program[symbol].attributes.align,
            ExprKind::Member { base, field, .. } => self
                .program
                .types
                .as_record(self.program[base].ty)
                .map(|r| r.fields[field as usize].align),
            _ => None,
        };
        match declared {
            Some(align) => Ok(self.integer(align.into(), self.program.types.size_type(), span)),
            None => self.alignment_of_type(self.program[operand].ty, true, span),
        }
    }
}
