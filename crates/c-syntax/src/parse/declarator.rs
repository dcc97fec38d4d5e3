//! Declarators, parameter lists and type names.

use super::specifier::qualifier;
use super::{Attributes, Context, Parser, Result, Specifiers, StorageClass};
use crate::lex::Tok;
use crate::tree::{Binding, SymbolId};
use crate::types::*;
use crate::typing::{Declared, Meaning};
use crate::{MAX_NESTING, Name, Span};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Naming {
    Named,
    Abstract,
    Either,
}

pub(super) struct Declarator {
    pub name: Option<Name>,
    /// The name, or where it would be.
    pub span: Span,
    pub ty: TypeId,
    /// With those of the specifiers.
    pub attributes: Attributes,
    /// The parameter list next to the name, if it is declared as a function.
    pub parameters: Option<Box<Parameters>>,
    /// The qualifiers in the brackets next to the name, for a parameter declared as an array.
    array_qualifiers: Qualifiers,
}

#[derive(Default)]
pub(super) struct Parameters {
    pub list: Vec<Parameter>,
    /// How many of the last ones are in a ghost list of their own.
    pub ghosts: usize,
    pub variadic: bool,
    pub has_prototype: bool,
    /// The array lengths in their types.
    pub bindings: Vec<Binding>,
    /// All that the list declares, which is in scope in the body of a definition.
    pub scope: Vec<Declared>,
}

pub(super) struct Parameter {
    pub name: Option<Name>,
    pub span: Span,
    /// Adjusted, with qualifiers.
    pub ty: TypeId,
}

enum Derivation {
    Pointer(Qualifiers),
    Array(ArrayLength, Qualifiers),
    Function(Box<Parameters>),
}

impl Parser<'_> {
    /// The lengths of its variable-length arrays are added to `self.bindings`.
    pub(super) fn type_name(&mut self) -> Result<TypeId> {
        if !self.at_type_name(0) {
            return Err(if self.peek() == Tok::Identifier {
                self.unknown_type()
            } else {
                self.expected("a type")
            });
        }
        let start = self.at;
        let specifiers = self.specifiers()?;
        if specifiers.storage.is_some() || specifiers.is_inferred {
            return Err(self.error(self.span_from(start), "expected a type alone"));
        }
        let Declarator { ty, attributes, .. } = self.declarator(&specifiers, Naming::Abstract)?;
        Ok(attributes.symbol.align.map_or(ty, |align| self.program.types.aligned(ty, align)))
    }

    /// A type name, and the array lengths that it evaluates.
    pub(super) fn bound_type_name(&mut self) -> Result<(TypeId, Vec<Binding>)> {
        let outer = self.bindings.len();
        Ok((self.type_name()?, self.bindings.split_off(outer)))
    }

    pub(super) fn unevaluated_type_name(&mut self) -> Result<TypeId> {
        Ok(self.unevaluated(Self::bound_type_name)?.0)
    }

    /// Reads a declarator and the `asm` label and attributes after it.
    pub(super) fn declarator(
        &mut self,
        specifiers: &Specifiers,
        naming: Naming,
    ) -> Result<Declarator> {
        let mut declarator = Declarator {
            name: None,
            span: self.here(),
            ty: specifiers.ty,
            attributes: specifiers.attributes.clone(),
            parameters: None,
            array_qualifiers: Qualifiers::NONE,
        };
        let mut derivations = Vec::new();
        self.derivations(naming, &mut declarator, &mut derivations)?;
        if naming == Naming::Named {
            self.asm_label(&mut declarator.attributes)?;
        }
        self.attributes(&mut declarator.attributes)?;
        let span = declarator.span;
        let mut ty = self.with_mode(specifiers.ty, &declarator.attributes, span)?;
        for derivation in derivations.into_iter().rev() {
            (declarator.parameters, declarator.array_qualifiers) = (None, Qualifiers::NONE);
            ty = match derivation {
                Derivation::Pointer(qualifiers) => {
                    let pointer = self.program.types.pointer_to(ty);
                    self.program.types.qualified(pointer, qualifiers)
                }
                Derivation::Array(length, qualifiers) => {
                    declarator.array_qualifiers = qualifiers;
                    self.array_of(ty, length, span)?
                }
                Derivation::Function(parameters) => {
                    let function = self.function_returning(ty, &parameters, span)?;
                    declarator.parameters = Some(parameters);
                    function
                }
            };
        }
        Ok(Declarator { ty, ..declarator })
    }

    /// Adds to `found` what the declarator makes of its type, from the name outwards.
    fn derivations(
        &mut self,
        naming: Naming,
        declarator: &mut Declarator,
        found: &mut Vec<Derivation>,
    ) -> Result<()> {
        self.attributes(&mut declarator.attributes)?;
        if self.eat(Tok::Star) {
            let qualifiers = self.qualifier_list(&mut declarator.attributes)?;
            self.nested(|parser| parser.derivations(naming, declarator, found))?;
            found.push(Derivation::Pointer(qualifiers));
            return Ok(());
        }
        if self.peek() == Tok::Identifier && naming != Naming::Abstract {
            (declarator.name, declarator.span) = (Some(self.token().name), self.bump());
        } else if self.peek() == Tok::LParen
            && (naming == Naming::Named || !self.at_parameters()?)
        {
            self.nested(|parser| {
                parser.parenthesized(|inner| inner.derivations(naming, declarator, found))
            })?;
        } else if naming == Naming::Named {
            return Err(self.expected("a name"));
        }
        while found.len() < MAX_NESTING as usize {
            found.push(match self.peek() {
                Tok::LBracket if !self.at_attribute() => self.nested(Self::array_suffix)?,
                Tok::LParen => Derivation::Function(self.nested(Self::parameter_list)?),
                _ => return Ok(()),
            });
        }
        Err(self.too_deep())
    }

    /// Whether the next `(` opens parameters rather than a nested declarator.
    fn at_parameters(&mut self) -> Result<bool> {
        let start = self.at;
        self.bump();
        while self.eat(Tok::Attribute) {
            self.skip_brackets()?;
        }
        let found = self.peek() == Tok::RParen || self.at_type_name(0);
        self.at = start;
        Ok(found)
    }

    fn qualifier_list(&mut self, attributes: &mut Attributes) -> Result<Qualifiers> {
        let mut qualifiers = Qualifiers::NONE;
        loop {
            self.attributes(attributes)?;
            let Some(next) = qualifier(self.peek()) else { return Ok(qualifiers) };
            qualifiers = qualifiers | next;
            self.bump();
        }
    }

    fn array_suffix(&mut self) -> Result<Derivation> {
        self.bump();
        self.eat(Tok::Static);
        let qualifiers = self.qualifier_list(&mut Attributes::default())?;
        self.eat(Tok::Static);
        let length = match (self.peek(), self.peek_at(1)) {
            (Tok::RBracket, _) => ArrayLength::Unknown,
            (Tok::Star, Tok::RBracket) if self.context.in_parameters => {
                self.bump();
                ArrayLength::Unspecified
            }
            _ => {
                let length = self.assignment()?;
                self.array_length(length)?
            }
        };
        self.expect(Tok::RBracket)?;
        Ok(Derivation::Array(length, qualifiers))
    }

    fn parameter_list(&mut self) -> Result<Box<Parameters>> {
        self.bump();
        let mut parameters = Box::<Parameters>::default();
        let (outer_bindings, outer_locals) = (self.bindings.len(), self.locals.len());
        self.scopes.open();
        let is_name_list = self.peek() == Tok::Identifier
            && !self.at_type_name(0)
            && matches!(self.peek_at(1), Tok::Comma | Tok::RParen);
        parameters.has_prototype = !is_name_list && self.peek() != Tok::RParen;
        let mut has_more = self.peek() != Tok::RParen;
        while has_more {
            if is_name_list {
                let (name, span) = self.identifier()?;
                parameters.list.push(Parameter { name: Some(name), span, ty: TypeId::INT });
            } else if !parameters.list.is_empty() && self.eat(Tok::Ellipsis) {
                parameters.variadic = true;
            } else if self.at_type_name(0) || self.at_attribute() || self.at_unknown_type() {
                let specifiers = self.parameter_specifiers()?;
                parameters.list.push(self.parameter(&specifiers, Naming::Either)?);
            } else if self.peek() == Tok::Identifier {
                return Err(self.unknown_type());
            } else {
                return Err(self.expected("a parameter"));
            }
            has_more = !parameters.variadic && self.eat(Tok::Comma);
        }
        self.expect(Tok::RParen)?;
        if let Some(void) = parameters.list.iter().find(|p| self.program.types.is_void(p.ty)) {
            if void.name.is_some() || parameters.list.len() > 1 || parameters.variadic {
                return Err(
                    self.error(void.span, "`void` must be the only parameter, with no name")
                );
            }
            parameters.list.clear();
        }
        self.ghost_parameters(&mut parameters)?;
        parameters.scope = self.scopes.close_keeping();
        parameters.bindings = self.bindings.split_off(outer_bindings);
        self.locals.truncate(outer_locals);
        Ok(parameters)
    }

    pub(super) fn parameter_specifiers(&mut self) -> Result<Specifiers> {
        let start = self.at;
        let specifiers =
            self.within(Context { in_parameters: true, ..self.context }, Self::specifiers)?;
        if specifiers.storage.is_some_and(|class| class != StorageClass::Automatic) {
            return Err(
                self.error(self.span_from(start), "a parameter cannot have this storage class")
            );
        }
        Ok(specifiers)
    }

    pub(super) fn parameter(
        &mut self,
        specifiers: &Specifiers,
        naming: Naming,
    ) -> Result<Parameter> {
        let context = Context { in_parameters: true, ..self.context };
        let Declarator { name, span, ty, array_qualifiers, .. } =
            self.within(context, |parser| parser.declarator(specifiers, naming))?;
        let ty = match self.program.types.kind(ty) {
            TypeKind::Array(element, length) => {
                if let ArrayLength::Variable(symbol) = length {
                    self.drop_unneeded_length(symbol);
                }
                let pointer = self.program.types.pointer_to(element);
                self.program.types.qualified(pointer, array_qualifiers)
            }
            TypeKind::Function(_) => self.program.types.pointer_to(ty),
            _ => ty,
        };
        let ty = self.ghost_if_due(ty);
        if let Some(name) = name {
            self.declare_new(name, span, Meaning::Parameter(ty, span))?;
        }
        Ok(Parameter { name, span, ty })
    }

    /// The `n` of a parameter `int a[n]` is in no type, so only its side effects matter.
    fn drop_unneeded_length(&mut self, symbol: SymbolId) {
        let is_unneeded =
            |binding: &Binding| binding.symbol == symbol && !self.has_effects(binding.value);
        if let Some(index) = self.bindings.iter().rposition(is_unneeded) {
            self.bindings.remove(index);
        }
    }

    fn function_returning(
        &mut self,
        result: TypeId,
        parameters: &Parameters,
        span: Span,
    ) -> Result<TypeId> {
        if self.program.types.is_array(result) || self.program.types.is_function(result) {
            return Err(self.error(span, "a function cannot return an array or a function"));
        }
        let listed = parameters.list.iter().filter(|_| parameters.has_prototype);
        let signature = Signature {
            result: self.program.types.unqualified(result),
            parameters: listed.map(|parameter| self.prototype_type(parameter.ty)).collect(),
            variadic: parameters.variadic,
            has_prototype: parameters.has_prototype,
        };
        Ok(self.program.types.function(signature))
    }
}
