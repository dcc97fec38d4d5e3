//! Places and calls: `&`, `*`, `[]`, `.` and `()`.

use crate::parse::{Parser, Result};
use crate::tree::*;
use crate::types::*;
use crate::{Name, Span};

impl Parser<'_> {
    pub fn is_lvalue(&self, mut expr: ExprId) -> bool {
        while let ExprKind::Member { base, .. } = self.program[expr].kind {
            expr = base;
        }
        let kind = &self.program[expr].kind;
        kind.is_place() && !matches!(kind, ExprKind::Temporary(_))
    }

    pub fn address_of(&mut self, place: ExprId, span: Span) -> Result<ExprId> {
        if !self.is_lvalue(place) {
            return Err(self.error(span, "only an lvalue or a function has an address"));
        }
        if let ExprKind::Member { bits: Some(_), .. } = self.program[place].kind {
            return Err(self.error(span, "a bit-field has no address"));
        }
        self.mark_address_taken(place);
        let ty = self.program.types.pointer_to(self.program[place].ty);
        Ok(self.add(ExprKind::AddressOf(place), ty, span))
    }

    pub fn dereference(&mut self, pointer: ExprId, span: Span) -> Result<ExprId> {
        let pointer = self.value(pointer)?;
        match self.program.types.pointee(self.program[pointer].ty) {
            Some(pointee) => Ok(self.add(ExprKind::Deref(pointer), pointee, span)),
            None => Err(self.mistyped(pointer, "a pointer")),
        }
    }

    pub fn subscript(&mut self, base: ExprId, index: ExprId, span: Span) -> Result<ExprId> {
        if let TypeKind::Vector(element, _) = self.program.types.kind(self.program[base].ty) {
            let operands = vec![base, self.integer_operand(index)?];
            return Ok(self.unsupported_part(operands, element, span));
        }
        let (mut pointer, mut index) = (self.value(base)?, self.value(index)?);
        if self.program.types.is_pointer(self.program[index].ty)
            && self.program.types.is_integer(self.program[pointer].ty)
        {
            (pointer, index) = (index, pointer);
        }
        let Some(element) = self.program.types.pointee(self.program[pointer].ty) else {
            return Err(self.mistyped(pointer, "an array or a pointer"));
        };
        let index = self.integer_operand(index)?;
        if self.program.types.is_void(element) {
            let address = self.binary(BinaryOp::Add, pointer, index, span)?;
            return self.dereference(address, span);
        }
        self.require_complete(element, span)?;
        Ok(self.add(ExprKind::Index { pointer, index }, element, span))
    }

    /// `__real__` or `__imag__`.
    pub fn complex_part(&mut self, operand: ExprId, is_real: bool, span: Span) -> Result<ExprId> {
        let ty = self.program[operand].ty;
        match self.program.types.kind(ty) {
            TypeKind::Complex(part) => Ok(self.unsupported_part(vec![operand], part, span)),
            _ if !self.program.types.is_arithmetic(ty) => Err(self.mistyped(operand, "a number")),
            _ if is_real => Ok(operand),
            _ => {
                let (value, zero) = (self.value(operand)?, self.integer(0, TypeId::INT, span));
                let ty = self.program[value].ty;
                let zero = self.convert(zero, ty);
                Ok(self.add(ExprKind::Comma(value, zero), ty, span))
            }
        }
    }

    fn unsupported_part(&mut self, operands: Vec<ExprId>, part: TypeId, span: Span) -> ExprId {
        self.mark_address_taken(operands[0]);
        let pointer = self.program.types.pointer_to(part);
        let address = self.unsupported(operands, pointer, span);
        self.add(ExprKind::Deref(address), part, span)
    }

    pub fn member(
        &mut self,
        mut base: ExprId,
        name: Name,
        name_span: Span,
        span: Span,
    ) -> Result<ExprId> {
        let ty = self.program[base].ty;
        let path = self.member_path(ty, name, name_span)?;
        if !self.program[base].kind.is_place() {
            base = self.add(ExprKind::Temporary(base), ty, self.program[base].span);
        }
        for (field, Field { ty, offset, bits, .. }) in path {
            let inherited = self.program.types.qualifiers(self.program[base].ty);
            let ty = self.program.types.qualified(ty, inherited);
            base = self.add(ExprKind::Member { base, field, offset, bits }, ty, span);
        }
        Ok(base)
    }

    /// The fields, with their indices, that lead through anonymous members to `name`.
    pub fn member_path(&self, record: TypeId, name: Name, span: Span) -> Result<Vec<(u32, Field)>> {
        let mut path = Vec::new();
        if self.find_member(record, name, &mut path) {
            return Ok(path);
        }
        let types = &self.program.types;
        if types.as_record(record).is_some() {
            self.require_complete(record, span)?;
        }
        let mut error = self.error(
            span,
            format!("{} has no member `{}`", self.quoted(record), &self.program[name]),
        );
        if types.pointee(record).is_some_and(|pointee| types.as_record(pointee).is_some()) {
            error.help = Some("it is a pointer: use `->`".into());
        }
        Err(error)
    }

    fn find_member(&self, record: TypeId, name: Name, path: &mut Vec<(u32, Field)>) -> bool {
        let fields = self.program.types.as_record(record).map_or(&[][..], |record| &record.fields);
        for (index, field) in
            (0..).zip(fields).filter(|(_, field)| field.name.is_none_or(|own| own == name))
        {
            path.push((index, *field));
            if field.name.is_some() || self.find_member(field.ty, name, path) {
                return true;
            }
            path.pop();
        }
        false
    }

    /// `arguments` are values.
    pub fn call(
        &mut self,
        callee: ExprId,
        mut arguments: Vec<ExprId>,
        span: Span,
    ) -> Result<ExprId> {
        self.drop_unfitting_prototype(callee, arguments.len());
        let Expr { ref kind, ty, span: callee_span } = self.program[callee];
        let callee = if matches!(kind, ExprKind::Symbol(_)) && self.program.types.is_function(ty) {
            let pointer = self.program.types.pointer_to(ty);
            self.add(ExprKind::Decay(callee), pointer, callee_span)
        } else {
            self.value(callee)?
        };
        let Some(signature) = self.program.types.signature(self.program[callee].ty).cloned() else {
            return Err(self.mistyped(callee, "a function"));
        };
        let (wanted, given) = (signature.parameters.len(), arguments.len());
        if signature.has_prototype && (given < wanted || given > wanted && !signature.variadic) {
            let least = if signature.variadic { "at least " } else { "" };
            let plural = if wanted == 1 { "" } else { "s" };
            return Err(self.error(
                span,
                format!("this function takes {least}{wanted} argument{plural}, not {given}"),
            ));
        }
        for (index, argument) in arguments.iter_mut().enumerate() {
            *argument = match signature.parameters.get(index) {
                Some(&parameter) => self.passed_as(*argument, parameter)?,
                None => self.promote_argument(*argument)?,
            };
        }
        self.require_size(signature.result, span)?;
        Ok(self.add(ExprKind::Call { callee, arguments }, signature.result, span))
    }

    /// A program that calls an undeclared function with other arguments than the prelude's means
    /// a function of its own.
    fn drop_unfitting_prototype(&mut self, callee: ExprId, arguments: usize) {
        let ExprKind::Symbol(id) = self.program[callee].kind else { return };
        let symbol = &self.program[id];
        if symbol.is_implicit
            && !self.program[symbol.name].starts_with("__builtin_")
            && let Some(signature) = self.program.types.signature(symbol.ty)
            && signature.parameters.len() != arguments
            && !signature.variadic
        {
            self.program.exprs[callee.index()].ty = self.unprototyped_function(signature.result);
        }
    }

    fn passed_as(&mut self, argument: ExprId, parameter: TypeId) -> Result<ExprId> {
        let (types, ty) = (&self.program.types, self.program[argument].ty);
        let union =
            types.as_record(parameter).filter(|record| record.is_transparent && ty != parameter);
        let member = union.and_then(|union| {
            let exact =
                union.fields.iter().find(|field| types.compatible(types.unqualified(field.ty), ty));
            exact.or(union.fields.first())
        });
        match member {
            Some(&field) => self.union_holding(parameter, field, argument),
            None => self.assignable(argument, parameter),
        }
    }
}
