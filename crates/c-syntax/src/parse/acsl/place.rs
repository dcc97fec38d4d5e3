//! Places and pointers: `*`, `&`, `[]` and `.`.

use super::{Parser, Result, Value};
use crate::acsl::*;
use crate::types::{Field, TypeId, TypeKind};
use crate::{Name, Span};

impl Parser<'_> {
    pub(super) fn place(&mut self, kind: TermKind, ty: TypeId, span: Span) -> TermId {
        self.node(kind, Type::C(self.program.types.unqualified(ty)), span)
    }

    pub(super) fn place_type(&self, place: TermId) -> TypeId {
        self.c_type(place).expect("a place has a type of C")
    }

    /// The place that `place` is, or is a member of.
    pub(super) fn root(&self, mut place: TermId) -> &TermKind {
        while let TermKind::Member { base, .. } = self.program[place].kind {
            place = base;
        }
        &self.program[place].kind
    }

    pub(super) fn address(&mut self, place: TermId, pointee: TypeId, span: Span) -> TermId {
        let ty = Type::C(self.program.types.pointer_to(pointee));
        match *self.root(place) {
            TermKind::Parameter(_) => return self.gap("the address of a parameter", ty, span),
            TermKind::Symbol(symbol) => self.program.symbols[symbol.index()].address_taken = true,
            _ => {}
        }
        match self.program[place].kind {
            TermKind::Deref(pointer)
                if self.pointee_of(pointer).is_some_and(|it| self.is_same_type(it, pointee)) =>
            {
                self.node(self.program[pointer].kind.clone(), self.program[pointer].ty, span)
            }
            _ => self.node(TermKind::AddressOf(place), ty, span),
        }
    }

    pub(super) fn address_of_value(&mut self, value: Value, span: Span) -> Result<Value> {
        match value {
            Value::Place(place, _) => match self.program[place].kind {
                TermKind::Member { bits: Some(_), .. } => {
                    Err(self.error(span, "a bit-field has no address"))
                }
                _ => Ok(Value::Term(self.address(place, self.place_type(place), span))),
            },
            Value::Term(term) if self.gap_among(&[term]).is_some() => Ok(value),
            _ => Err(self.error(span, "only an lvalue or a function has an address")),
        }
    }

    /// An array is read in its own state, as in `\old(a)[i]`; a pointer's target in the current one.
    fn state_of_target(&self, value: &Value) -> State {
        match *value {
            Value::Place(place, state) if self.program.types.is_array(self.place_type(place)) => {
                state
            }
            _ => self.current_state(),
        }
    }

    pub(super) fn target(&mut self, pointer: Value, span: Span) -> Result<Value> {
        let state = self.state_of_target(&pointer);
        let pointer = self.rvalue(pointer)?;
        self.target_at(pointer, state, span)
    }

    pub(super) fn target_at(&mut self, pointer: TermId, state: State, span: Span) -> Result<Value> {
        if let Some(what) = self.gap_among(&[pointer]) {
            return Ok(self.untyped_gap(what, span));
        }
        let pointee = self.pointee_of(pointer).ok_or_else(|| self.unfit(pointer, "a pointer"))?;
        Ok(Value::Place(self.place(TermKind::Deref(pointer), pointee, span), state))
    }

    /// The size of what a pointer points to; `None` for an array of variable length.
    pub(super) fn stride(&self, pointee: TypeId, span: Span) -> Result<Option<u64>> {
        let size = self.program.types.size_of(pointee);
        if size.is_none() && !self.program.types.is_array(pointee) {
            self.require_complete(pointee, span)?;
        }
        Ok(size)
    }

    pub(super) fn advanced(
        &mut self,
        pointer: TermId,
        index: TermId,
        span: Span,
    ) -> Result<TermId> {
        let pointee = self.pointee_of(pointer);
        let pointee = pointee.ok_or_else(|| self.unfit(pointer, "an array or a pointer"))?;
        let index = self.coerce(index, Type::Integer)?;
        let kind = match self.stride(pointee, span)? {
            Some(stride) => TermKind::Advance { pointer, index, stride },
            None => TermKind::Unmodelled("a pointer to an array of variable length".into()),
        };
        Ok(self.node(kind, self.program[pointer].ty, span))
    }

    pub(super) fn element(&mut self, base: Value, index: Value, span: Span) -> Result<Value> {
        let state = self.state_of_target(&base);
        let (mut pointer, mut index) = (self.rvalue(base)?, self.rvalue(index)?);
        if let Some(what) = self.gap_among(&[pointer]) {
            return Ok(self.untyped_gap(what, span));
        }
        if self.pointee_of(index).is_some() && self.is_integral(self.program[pointer].ty) {
            (pointer, index) = (index, pointer);
        }
        let pointer = self.advanced(pointer, index, span)?;
        self.target_at(pointer, state, span)
    }

    /// The length of an array place.
    pub(super) fn length_of(&self, value: &Value) -> Option<u64> {
        let &Value::Place(place, _) = value else { return None };
        match self.program.types.kind(self.place_type(place)) {
            TypeKind::Array(_, crate::types::ArrayLength::Fixed(length)) => Some(length),
            _ => None,
        }
    }

    pub(super) fn named_member(
        &mut self,
        mut base: Value,
        (name, name_span): (Name, Span),
        span: Span,
    ) -> Result<Value> {
        let (Value::Term(term) | Value::Place(term, _)) = base else {
            unreachable!("sets are lifted")
        };
        if let Some(what) = self.gap_among(&[term]) {
            return Ok(self.untyped_gap(what, span));
        }
        let record = self.c_type(term).ok_or_else(|| self.unfit(term, "a structure or union"))?;
        let path = match self.member_path(record, name, name_span) {
            Err(_) if self.logic.ghosts.fields.contains(&name) => {
                return Ok(self.untyped_gap("a ghost or model field", span));
            }
            path => path?,
        };
        for (index, field) in path {
            base = self.field(base, index, field, span);
        }
        Ok(base)
    }

    pub(super) fn field(&mut self, base: Value, field: u32, of: Field, span: Span) -> Value {
        let Field { ty, offset, bits, .. } = of;
        let base = match base {
            Value::Term(term) => match self.program[term].kind {
                TermKind::Read(place, state) => Value::Place(place, state),
                _ => base,
            },
            _ => base,
        };
        match (base, self.logic_type_of(ty)) {
            (Value::Place(base, state), _) => Value::Place(
                self.place(TermKind::Member { base, field, offset, bits }, ty, span),
                state,
            ),
            (_, ty @ Type::Unmodelled(what)) => Value::Term(self.gap(what, ty, span)),
            (Value::Term(base), ty) => {
                Value::Term(self.node(TermKind::Field { base, field, offset, bits }, ty, span))
            }
            (Value::Set(..), _) => unreachable!("sets are lifted"),
        }
    }
}
