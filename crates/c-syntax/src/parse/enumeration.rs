//! Enumerations.

use super::{Attributes, Parser, Result};
use crate::Name;
use crate::lex::Tok;
use crate::types::{IntKind, Integer, TypeId, TypeKind};
use crate::typing::Meaning;

impl Parser<'_> {
    pub(super) fn enum_specifier(&mut self) -> Result<TypeId> {
        let start = self.at;
        let mut attributes = Attributes::default();
        let ty = self.tagged_type(&mut attributes)?;
        let (TypeKind::Enum(id), true) = (self.program.types.kind(ty), self.eat(Tok::LBrace))
        else {
            return Ok(ty);
        };
        let enumerators = self.enumerators()?;
        self.attributes(&mut attributes)?;

        let values = || enumerators.iter().map(|&(_, value)| value);
        let signed = values().any(|value| value < 0);
        let target = self.program.target();
        let is_short = attributes.packed || target.has_short_enums;
        let least_bits =
            attributes.mode_bits().unwrap_or(if is_short { 8 } else { target.int_bits() });
        let underlying = [8, 16, 32, 64]
            .map(|bits| Integer { bits, signed })
            .into_iter()
            .find(|integer| {
                integer.bits >= least_bits && values().all(|value| integer.holds(value))
            })
            .and_then(|integer| self.program.types.smallest_int(integer))
            .ok_or_else(|| {
                self.error(self.span_from(start), "no integer type holds these values")
            })?;
        for &(name, value) in &enumerators {
            if !self.holds(TypeId::INT, value) {
                self.scopes.redefine(name, Meaning::Enumerator(value, ty));
            }
        }
        let definition = &mut self.program.types.enums[id.index()];
        (definition.underlying, definition.is_complete) = (underlying, true);
        definition.enumerators = enumerators;
        Ok(ty)
    }

    fn enumerators(&mut self) -> Result<Vec<(Name, i128)>> {
        let mut enumerators = Vec::new();
        let (mut value, mut ty) = (-1i128, TypeId::int(IntKind::Int));
        loop {
            let (name, span) = self.identifier()?;
            self.ignored_attributes()?;
            if self.eat(Tok::Assign) {
                let given = self.conditional()?;
                let given = self.value(given)?;
                (value, ty) =
                    (self.required_constant(given, "an enumerator")?, self.program[given].ty);
            } else {
                value = (value.checked_add(1).filter(|&next| self.holds(ty, next)))
                    .ok_or_else(|| self.error(span, "the value of this enumerator overflows"))?;
            }
            if self.holds(TypeId::INT, value) {
                ty = TypeId::INT;
            }
            self.declare_new(name, span, Meaning::Enumerator(value, ty))?;
            enumerators.push((name, value));
            if !self.eat(Tok::Comma) || self.peek() == Tok::RBrace {
                return self.expect(Tok::RBrace).map(|()| enumerators);
            }
        }
    }
}
