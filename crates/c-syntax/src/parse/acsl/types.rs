//! The types of the logic, and the variables that are declared with them.

use super::convert::REAL;
use super::{Parser, Result};
use crate::acsl::*;
use crate::lex::Tok;
use crate::parse::Specifiers;
use crate::parse::declarator::Naming;
use crate::types::TypeId;

/// What a list of variables starts with.
enum Base {
    C(Box<Specifiers>),
    Logic(Type),
}

impl Parser<'_> {
    /// The type of the logic alone that the word that far ahead names. A name of C hides it.
    pub(super) fn named_type(&self, ahead: u32) -> Option<Type> {
        let word = self.word_at(ahead);
        let name = self.program.names.find(word).filter(|_| !word.is_empty())?;
        let is_declaring = matches!(self.peek_at(ahead + 1), Tok::Identifier);
        if self.at_type_name(ahead) || !is_declaring && self.scopes.lookup(name).is_some() {
            return None;
        }
        match word {
            "integer" => Some(Type::Integer),
            "boolean" => Some(Type::Boolean),
            "real" => Some(Type::Unmodelled(REAL)),
            "\\list" => Some(Type::Unmodelled("lists")),
            "set" | "\\set" if self.peek_at(ahead + 1) == Tok::Lt => {
                Some(Type::Unmodelled("sets as values"))
            }
            _ => self.logic.types.get(&name).copied(),
        }
    }

    pub(super) fn at_logic_type(&self, ahead: u32) -> bool {
        let (word, site) = (self.word_at(ahead), &self.logic.site);
        let parameters = site.function.iter().flat_map(|it| &it.1).filter_map(|it| it.0);
        let mut variables = site.bound.iter().map(|bound| bound.0).chain(parameters);
        (self.at_type_name(ahead) || self.named_type(ahead).is_some())
            && !variables.any(|name| &self.program[name] == word)
    }

    /// Skips `<A, B>`, and says whether it was there.
    pub(super) fn skip_type_arguments(&mut self) -> Result<bool> {
        let mut depth = 0;
        while depth > 0 || self.peek() == Tok::Lt {
            depth += match self.peek() {
                Tok::Lt => 1,
                Tok::Gt => -1,
                Tok::Shr => -2,
                Tok::Semicolon | Tok::AnnotationClose | Tok::End => {
                    return Err(self.expected("`>`"));
                }
                _ => 0,
            };
            self.bump();
            if depth <= 0 {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn base_type(&mut self) -> Result<Base> {
        if let Some(ty) = self.named_type(0) {
            self.bump();
            if matches!(ty, Type::Unmodelled(_)) {
                self.skip_type_arguments()?;
            }
            return Ok(Base::Logic(ty));
        }
        match self.peek() {
            _ if self.at_type_name(0) => Ok(Base::C(Box::new(self.specifiers()?))),
            Tok::Identifier => {
                let mut error = self.unknown_type();
                let known = ["integer", "boolean"].into_iter();
                error.help = super::name::suggestion(self.word(), known).or(error.help);
                Err(error)
            }
            _ => Err(self.expected("a type")),
        }
    }

    pub(super) fn cast_type(&mut self) -> Result<Type> {
        if self.named_type(0).is_some() {
            return self.result_type();
        }
        let ty = self.unevaluated_type_name()?;
        Ok(self.logic_type_of(ty))
    }

    /// Reads a type with nothing after its stars, as before the name of a logic function.
    pub(super) fn result_type(&mut self) -> Result<Type> {
        let start = self.at;
        let mut ty = match self.base_type()? {
            Base::Logic(ty) => return self.maybe_array(ty),
            Base::C(specifiers) => specifiers.ty,
        };
        while self.eat(Tok::Star) {
            ty = self.program.types.pointer_to(ty);
            while self.eat(Tok::Const) || self.eat(Tok::Volatile) || self.eat(Tok::Ghost) {}
        }
        let ty = self.value_type(ty, self.span_from(start))?;
        self.maybe_array(ty)
    }

    fn maybe_array(&mut self, mut ty: Type) -> Result<Type> {
        while self.peek() == Tok::LBracket {
            self.skip_group()?;
            ty = Type::Unmodelled("arrays as values");
        }
        Ok(ty)
    }

    fn value_type(&self, ty: TypeId, span: crate::Span) -> Result<Type> {
        if !self.program.types.is_array(ty) {
            self.require_complete(ty, span)?;
        }
        Ok(self.logic_type_of(ty))
    }

    /// Reads `int *a, b, integer c`.
    pub(super) fn binders(&mut self) -> Result<Vec<BinderId>> {
        let mut base = self.base_type()?;
        let mut binders: Vec<BinderId> = Vec::new();
        loop {
            let (name, span, ty) = match &base {
                Base::C(specifiers) => {
                    let found = self.unevaluated(|it| it.declarator(specifiers, Naming::Named))?;
                    let name = found.name.expect("the declarator is named");
                    (name, found.span, self.value_type(found.ty, found.span)?)
                }
                &Base::Logic(ty) => {
                    let (name, span) = self.identifier()?;
                    (name, span, self.maybe_array(ty)?)
                }
            };
            if binders.iter().any(|&other| self.program[other].name == name) {
                return Err(
                    self.error(span, format!("`{}` is declared twice", &self.program[name]))
                );
            }
            if binders.len() >= crate::MAX_NESTING as usize {
                return Err(self.too_deep());
            }
            binders.push(self.binder(name, ty, span));
            if !self.eat(Tok::Comma) {
                return Ok(binders);
            }
            let is_name_alone = self.peek() == Tok::Identifier
                && matches!(
                    self.peek_at(1),
                    Tok::Comma | Tok::Semicolon | Tok::RBrace | Tok::RParen
                );
            if !is_name_alone && (self.at_logic_type(0) || self.at_unknown_type()) {
                base = self.base_type()?;
            }
        }
    }
}
