//! Conversions, implicit and by cast. An implicit one never changes a number.

use super::{Parser, Result, Value};
use crate::Span;
use crate::acsl::*;
use crate::types::{TypeId, TypeKind};

pub(super) const REAL: &str = "real or floating-point numbers";

impl Parser<'_> {
    /// The type that the values of a C type have in the logic.
    pub(super) fn logic_type_of(&self, ty: TypeId) -> Type {
        match self.program.types.kind(ty) {
            TypeKind::Float(_) | TypeKind::Complex(_) => Type::Unmodelled(REAL),
            TypeKind::Array(..) => Type::Unmodelled("arrays as values"),
            TypeKind::Vector(..) => Type::Unmodelled("vectors"),
            _ => Type::C(self.program.types.unqualified(ty)),
        }
    }

    /// Reads a place, or lets it decay.
    pub(super) fn rvalue(&mut self, value: Value) -> Result<TermId> {
        let (place, state) = match value {
            Value::Term(term) => return Ok(term),
            Value::Place(place, state) => (place, state),
            Value::Set(_, span) => {
                return Err(self.error(span, "expected a single value, found a set"));
            }
        };
        let (ty, span) = (self.place_type(place), self.program[place].span);
        Ok(match (self.program.types.kind(ty), self.logic_type_of(ty)) {
            (TypeKind::Array(element, _), _) => self.address(place, element, span),
            (TypeKind::Function(_), _) => self.address(place, ty, span),
            (TypeKind::Void, _) => return Err(self.error(span, "`void` has no value")),
            (_, ty @ Type::Unmodelled(what)) => self.gap(what, ty, span),
            (_, logic_type) => {
                self.require_complete(ty, span)?;
                self.node(TermKind::Read(place, state), logic_type, span)
            }
        })
    }

    pub(super) fn converted(&mut self, value: Value, to: Type) -> Result<TermId> {
        let term = self.rvalue(value)?;
        self.coerce(term, to)
    }

    /// What an implicit conversion costs in choosing an overload; `None` if there is none.
    pub(super) fn conversion_cost(&self, term: TermId, to: Type) -> Option<u32> {
        let (from, types) = (self.program[term].ty, &self.program.types);
        let pointee = self.pointee_of(term);
        match (from, to) {
            _ if from == to => Some(0),
            (Type::Unmodelled(_), _) | (_, Type::Unmodelled(_)) => Some(8),
            (_, Type::Integer) => self.is_integral(from).then_some(2),
            (_, Type::Boolean) => (self.is_integral(from) || pointee.is_some()).then_some(4),
            (_, Type::C(to)) if types.is_integer(to) => {
                let (low, high) = self.bounds(term, 0)?;
                let (least, most) = self.bounds_of_type(to)?;
                (least <= low && high <= most).then_some(if from == Type::Integer { 3 } else { 1 })
            }
            (_, Type::C(to)) => match (pointee, types.pointee(to)) {
                (_, Some(_))
                    if matches!(self.program[term].kind, TermKind::Null | TermKind::Int(0)) =>
                {
                    Some(3)
                }
                (Some(from), Some(to)) if self.is_same_type(from, to) => Some(0),
                (Some(_), Some(to)) if types.is_void(to) => Some(2),
                _ => self.c_type(term).filter(|&from| self.is_same_type(from, to)).and(Some(0)),
            },
            _ => None,
        }
    }

    /// Qualifiers mean nothing in the logic, at any depth.
    pub(super) fn is_same_type(&self, mut a: TypeId, mut b: TypeId) -> bool {
        let types = &self.program.types;
        while let (Some(inner_a), Some(inner_b)) = (types.pointee(a), types.pointee(b)) {
            (a, b) = (inner_a, inner_b);
        }
        types.compatible_across_units(types.unqualified(a), types.unqualified(b))
    }

    fn bounds_of_type(&self, ty: TypeId) -> Option<(i128, i128)> {
        let integer = self.program.types.integer(ty)?;
        let most =
            (u128::MAX >> (128 - integer.bits + u32::from(integer.signed))).min(i128::MAX as u128);
        let most = if self.program.types.is_bool(ty) { 1 } else { most as i128 };
        Some((if integer.signed { -most - 1 } else { 0 }, most))
    }

    /// The least and the most that an integer term can be, if that is plain.
    fn bounds(&self, term: TermId, depth: u32) -> Option<(i128, i128)> {
        let inner = |term| self.bounds(term, depth + 1).filter(|_| depth < 16);
        match self.program[term].kind {
            _ if depth > 16 => None,
            TermKind::Int(value) => Some((value, value)),
            TermKind::Convert(Conversion::Widen, operand) => inner(operand),
            TermKind::Conditional(_, a, b) if self.program[term].ty == Type::Integer => {
                let (a, b) = (inner(a)?, inner(b)?);
                Some((a.0.min(b.0), a.1.max(b.1)))
            }
            TermKind::Binary(op, a, b) => {
                let constant = |term| inner(term).filter(|(low, high)| low == high).map(|it| it.0);
                let (a, b) = (constant(a)?, constant(b)?);
                let value = match op {
                    Operator::Add => a.checked_add(b)?,
                    Operator::Sub => a.checked_sub(b)?,
                    Operator::Mul => a.checked_mul(b)?,
                    Operator::Div => a.checked_div(b)?,
                    Operator::Shl => a.checked_mul(2i128.checked_pow(b.try_into().ok()?)?)?,
                    _ => return None,
                };
                Some((value, value))
            }
            _ => {
                let ty = self.c_type(term)?;
                // An `unsigned __int128` is past what these bounds can say.
                let is_told =
                    self.program.types.integer(ty).is_some_and(|it| it.signed || it.bits < 128);
                self.bounds_of_type(ty).filter(|_| is_told)
            }
        }
    }

    pub(super) fn coerce(&mut self, term: TermId, to: Type) -> Result<TermId> {
        let Term { ty: from, span, .. } = self.program[term];
        if self.conversion_cost(term, to).is_none() {
            let wanted = match to {
                Type::Boolean => "a predicate".into(),
                Type::Integer => "an integer".into(),
                _ => self.described(to),
            };
            let mut error = self.unfit(term, &wanted);
            if self.is_integral(to) && (self.is_integral(from) || from == Type::Boolean) {
                let cast = self.described(to).replace('`', "");
                error.help = Some(format!("this conversion needs a cast: `({cast})`"));
            }
            return Err(error);
        }
        if from == to {
            return Ok(term);
        }
        if let Some(what) = self.gap_among(&[term]) {
            return Ok(self.gap(what, to, span));
        }
        let is_null = matches!(self.program[term].kind, TermKind::Null | TermKind::Int(0));
        let conversion = match to {
            Type::Unmodelled(what) => return Ok(self.gap(what, to, span)),
            Type::Boolean => {
                let (term, zero) = match self.is_integral(from) {
                    true => (self.coerce(term, Type::Integer)?, self.int(0, span)),
                    false => (term, self.node(TermKind::Null, from, span)),
                };
                return Ok(self.logic_binary(Operator::Ne, term, zero, span));
            }
            Type::C(ty) if self.program.types.is_pointer(ty) && is_null => {
                return Ok(self.node(TermKind::Null, to, span));
            }
            Type::C(ty) if self.program.types.is_pointer(ty) => Conversion::Pointer,
            Type::C(TypeId::BOOL) => return self.logic_cast(term, to, span),
            _ if from == Type::Integer => Conversion::Wrap,
            _ if self.is_integral(from) => Conversion::Widen,
            _ => return Ok(term),
        };
        Ok(self.node(TermKind::Convert(conversion, term), to, span))
    }

    pub(super) fn logic_cast(&mut self, term: TermId, to: Type, span: Span) -> Result<TermId> {
        let from = self.program[term].ty;
        let is_pointer = |ty| matches!(ty, Type::C(ty) if self.program.types.is_pointer(ty));
        let (from_pointer, to_pointer) = (is_pointer(from), is_pointer(to));
        let is_null = matches!(self.program[term].kind, TermKind::Null | TermKind::Int(0));
        let kind = if let Some(what) = self.gap_among(&[term]) {
            TermKind::Unmodelled(what)
        } else if to == Type::C(TypeId::BOOL) || from == Type::Boolean && to == Type::Integer {
            TermKind::Convert(Conversion::FromBoolean, self.coerce(term, Type::Boolean)?)
        } else if from == Type::Boolean && self.is_integral(to) {
            TermKind::Convert(Conversion::Wrap, self.logic_cast(term, Type::Integer, span)?)
        } else if self.conversion_cost(term, to).is_some() {
            let converted = self.coerce(term, to)?;
            self.program[converted].kind.clone()
        } else if self.is_integral(from) && self.is_integral(to) {
            TermKind::Convert(Conversion::Wrap, self.coerce(term, Type::Integer)?)
        } else if from_pointer && to_pointer {
            TermKind::Convert(Conversion::Pointer, term)
        } else if from_pointer && is_null && self.is_integral(to) {
            let zero = self.int(0, span);
            return self.logic_cast(zero, to, span);
        } else if from_pointer && self.is_integral(to) || to_pointer && self.is_integral(from) {
            TermKind::Unmodelled("a cast between a pointer and an integer".into())
        } else {
            let message = format!("cannot cast {} to {}", self.described(from), self.described(to));
            return Err(self.error(span, message));
        };
        Ok(self.node(kind, to, span))
    }

    /// Converts both to one type, for a comparison or the branches of a conditional.
    pub(super) fn unified(&mut self, a: TermId, b: TermId, span: Span) -> Result<(TermId, TermId)> {
        let (left, right) = (self.program[a].ty, self.program[b].ty);
        let ty = match (left, right) {
            _ if left == right => left,
            (ty @ Type::Unmodelled(_), _) | (_, ty @ Type::Unmodelled(_)) => ty,
            _ if self.is_integral(left) && self.is_integral(right) => Type::Integer,
            _ if self.conversion_cost(b, left).is_some() => left,
            _ if self.conversion_cost(a, right).is_some() => right,
            _ => {
                let (left, right) = (self.described(left), self.described(right));
                return Err(self.error(span, format!("the types {left} and {right} do not match")));
            }
        };
        Ok((self.coerce(a, ty)?, self.coerce(b, ty)?))
    }
}
