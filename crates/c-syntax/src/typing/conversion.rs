//! Implicit conversions and casts (C17 6.3, 6.5.4, 6.5.16.1).

use crate::Span;
use crate::parse::{Parser, Result};
use crate::tree::*;
use crate::types::*;

impl Parser<'_> {
    /// Makes a value of an expression that may be a place.
    pub fn value(&mut self, expr: ExprId) -> Result<ExprId> {
        let Expr { ref kind, ty, span } = self.program[expr];
        if !kind.is_place() {
            return Ok(expr);
        }
        let pointee = match (self.program.types.kind(ty), kind) {
            (TypeKind::Array(element, _), _) => element,
            (TypeKind::Function(_), _) => ty,
            (TypeKind::Void, &ExprKind::Deref(pointer)) => {
                return Ok(self.convert(pointer, TypeId::VOID));
            }
            _ => {
                self.require_complete(ty, span)?;
                if self.context.in_static_initializer
                    && let Some(known) = self.constant_in(expr)
                {
                    return Ok(known);
                }
                return Ok(self.add(
                    ExprKind::Load(expr),
                    self.program.types.unqualified(ty),
                    span,
                ));
            }
        };
        self.mark_address_taken(expr);
        let pointer = self.program.types.pointer_to(pointee);
        Ok(self.add(ExprKind::Decay(expr), pointer, span))
    }

    pub fn mark_address_taken(&mut self, mut place: ExprId) {
        while let ExprKind::Member { base, .. } = self.program[place].kind {
            place = base;
        }
        if let ExprKind::Symbol(symbol) | ExprKind::CompoundLiteral { symbol, .. } =
            self.program[place].kind
        {
            self.program.symbols[symbol.index()].address_taken |= !self.context.is_unevaluated;
        }
    }

    pub fn condition(&mut self, expr: ExprId) -> Result<ExprId> {
        let value = self.value(expr)?;
        match self.program.types.kind(self.program[value].ty) {
            TypeKind::Complex(_) => Ok(self.convert(value, TypeId::BOOL)),
            _ if self.program.types.is_scalar(self.program[value].ty) => Ok(value),
            _ => Err(self.mistyped(value, "a number or a pointer")),
        }
    }

    /// The promoted value of an expression that must be an integer.
    pub fn integer_operand(&mut self, expr: ExprId) -> Result<ExprId> {
        let value = self.value(expr)?;
        if !self.program.types.is_integer(self.program[value].ty) {
            return Err(self.mistyped(value, "an integer"));
        }
        Ok(self.promote(value))
    }

    pub fn promote(&mut self, value: ExprId) -> ExprId {
        let ty = self.promoted_type(value);
        self.convert(value, ty)
    }

    /// The type of `expr` after the integer promotions, which go by the width of a bit-field.
    pub fn promoted_type(&mut self, expr: ExprId) -> TypeId {
        let ty = self.program.types.unqualified(self.program[expr].ty);
        let int_bits = self.program.target().int_bits();
        match (self.bit_field_width(expr), self.program.types.integer(ty)) {
            (Some(bits), Some(Integer { signed, .. })) if bits <= int_bits => {
                if signed || bits < int_bits { TypeId::INT } else { TypeId::int(IntKind::UInt) }
            }
            (Some(bits), Some(declared)) if bits < declared.bits => {
                self.program.types.intern(TypeKind::BitInt(Integer { bits, ..declared }))
            }
            _ => self.program.types.promoted(ty),
        }
    }

    fn bit_field_width(&self, mut expr: ExprId) -> Option<u32> {
        loop {
            expr = match self.program[expr].kind {
                ExprKind::Member { bits, .. } => return bits.map(|bits| bits.width),
                ExprKind::Load(inner)
                | ExprKind::Comma(_, inner)
                | ExprKind::Assign { target: inner, .. }
                | ExprKind::Update { target: inner, .. }
                | ExprKind::Statements { value: Some(inner), .. } => inner,
                _ => return None,
            }
        }
    }

    /// The default argument promotions.
    pub fn promote_argument(&mut self, value: ExprId) -> Result<ExprId> {
        if self.program.types.is_void(self.program[value].ty) {
            return Err(self.mistyped(value, "an argument"));
        }
        let ty = self.promoted_type(value);
        Ok(self.convert(value, self.program.types.promoted_argument(self.object_type(ty))))
    }

    /// The usual arithmetic conversions, on promoted types.
    pub fn common_type(&mut self, a: TypeId, b: TypeId) -> TypeId {
        let types = &self.program.types;
        match (types.kind(a), types.kind(b)) {
            _ if a == b => a,
            (TypeKind::Complex(_), _) | (_, TypeKind::Complex(_)) => {
                let real =
                    |ty| if let TypeKind::Complex(part) = types.kind(ty) { part } else { ty };
                let part = self.common_type(real(a), real(b));
                self.program.types.intern(TypeKind::Complex(part))
            }
            (TypeKind::Float(x), TypeKind::Float(y)) => TypeId::float(x.max(y)),
            (TypeKind::Float(_), _) => a,
            (_, TypeKind::Float(_)) => b,
            (x, y) => {
                let (Some(p), Some(q)) = (types.integer(a), types.integer(b)) else { return a };
                match (x, y) {
                    _ if p.bits != q.bits => {
                        if p.bits > q.bits {
                            a
                        } else {
                            b
                        }
                    }
                    // The higher rank wins, and is unsigned if either is. Each unsigned kind follows its signed one.
                    (TypeKind::Int(x), TypeKind::Int(y)) => {
                        let higher = x.max(y);
                        let needs_unsigned =
                            types.target().is_signed(higher) && !(p.signed && q.signed);
                        TypeId::int(IntKind::ALL[higher as usize + usize::from(needs_unsigned)])
                    }
                    _ => {
                        if p.signed {
                            b
                        } else {
                            a
                        }
                    }
                }
            }
        }
    }

    pub fn is_null_constant(&self, value: ExprId) -> bool {
        let Expr { ref kind, ty, .. } = self.program[value];
        match self.program.types.pointee(ty) {
            Some(pointee) => pointee == TypeId::VOID && matches!(kind, ExprKind::Null),
            None => self.program.integer_constant(value) == Some(0),
        }
    }

    /// Converts a value to the unqualified type `to`, which the caller knows to be possible.
    pub fn convert(&mut self, value: ExprId, to: TypeId) -> ExprId {
        let Expr { ty, span, .. } = self.program[value];
        if ty == to { value } else { self.conversion_node(value, to, false, span) }
    }

    fn conversion_node(
        &mut self,
        operand: ExprId,
        to: TypeId,
        explicit: bool,
        span: Span,
    ) -> ExprId {
        if self.program.types.is_pointer(to) && self.is_null_constant(operand) {
            return self.add(ExprKind::Null, to, span);
        }
        match self.program.types.conversion(self.program[operand].ty, to) {
            Some(conversion) => {
                self.add(ExprKind::Convert { conversion, operand, explicit }, to, span)
            }
            None => self.unsupported(vec![operand], to, span),
        }
    }

    fn can_convert(&self, from: TypeId, to: TypeId) -> bool {
        let types = &self.program.types;
        match (types.kind(from), types.kind(to)) {
            (TypeKind::Vector(_, m), TypeKind::Vector(_, n)) => m == n,
            _ => {
                types.is_arithmetic(from) && types.is_arithmetic(to)
                    || types.conversion(from, to).is_some()
            }
        }
    }

    /// Converts as assignment does. Mixing pointers and integers, which gcc only warns of, is allowed.
    pub fn assignable(&mut self, expr: ExprId, to: TypeId) -> Result<ExprId> {
        let value = self.value(expr)?;
        let (from, to) = (self.program[value].ty, self.program.types.unqualified(to));
        self.check_ghost_pointer(value, to)?;
        let is_intrinsic_result = self.is_complex_or_vector(to)
            && matches!(self.program[value].kind, ExprKind::Unsupported { .. });
        if to != TypeId::VOID && (from == to || self.can_convert(from, to) || is_intrinsic_result) {
            return Ok(self.convert(value, to));
        }
        Err(self.mistyped(value, &self.quoted(to)))
    }

    pub fn cast(&mut self, operand: ExprId, to: TypeId, span: Span) -> Result<ExprId> {
        let value = self.value(operand)?;
        self.check_ghost_pointer(value, to)?;
        let types = &self.program.types;
        let (from, to) = (self.program[value].ty, types.unqualified(to));
        let is_vector = |ty| matches!(types.kind(ty), TypeKind::Vector(..));
        let is_bits = |ty| is_vector(ty) || types.is_integer(ty);
        if from == to && (types.as_record(to).is_some() || self.is_complex_or_vector(to)) {
            return Ok(value);
        }
        if self.can_convert(from, to) || is_bits(from) && is_bits(to) {
            self.require_size(to, span)?;
            return Ok(self.conversion_node(value, to, true, span));
        }
        let members =
            types.as_record(to).filter(|record| record.is_union).map_or(&[][..], |r| &r.fields);
        match members.iter().find(|field| types.compatible(types.unqualified(field.ty), from)) {
            Some(&field) => self.union_holding(to, field, value),
            None => Err(self
                .error(span, format!("cannot cast {} to {}", self.quoted(from), self.quoted(to)))),
        }
    }

    /// A value of the type `union` whose member `field` is `value`.
    pub fn union_holding(&mut self, union: TypeId, field: Field, value: ExprId) -> Result<ExprId> {
        let span = self.program[value].span;
        let value = self.assignable(value, field.ty)?;
        let items =
            vec![InitItem { bit_offset: 0, bit_width: field.bits.map(|bits| bits.width), value }];
        let initializer = Box::new(Initializer::Parts { bindings: Vec::new(), items });
        let symbol = self.add_unnamed("(union value)", union, Storage::Automatic, span);
        let literal = self.add(ExprKind::CompoundLiteral { symbol, initializer }, union, span);
        self.value(literal)
    }
}
