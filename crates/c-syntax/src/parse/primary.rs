//! Primary expressions: names, literals and `_Generic`.

use super::{Parser, Result};
use crate::Span;
use crate::constant::float;
use crate::lex::Tok;
use crate::lex::literal::{self, Number};
use crate::tree::*;
use crate::types::*;
use crate::typing::Meaning;

impl Parser<'_> {
    pub(super) fn primary(&mut self) -> Result<ExprId> {
        match self.peek() {
            Tok::Identifier if self.at_quantifier() => self.nested(Self::quantifier),
            Tok::Identifier => self.name(),
            Tok::Number => self.number(),
            Tok::Character => self.character(),
            Tok::String => {
                let start = self.at;
                let (element, units) = self.adjacent_strings()?;
                Ok(self.add_string(element, &units, self.span_from(start)))
            }
            Tok::FunctionName => Ok(self.function_name()),
            Tok::Generic => self.nested(Self::generic_selection),
            Tok::LParen if self.peek_at(1) == Tok::LBrace => {
                self.nested(Self::statement_expression)
            }
            Tok::LParen => self.nested(|parser| parser.parenthesized(Self::expression)),
            _ => Err(self.expected("an expression")),
        }
    }

    fn name(&mut self) -> Result<ExprId> {
        let meaning = self.scopes.lookup(self.token().name);
        let is_called = self.peek_at(1) == Tok::LParen;
        if is_called
            && meaning.is_none()
            && let Some(builtin) = self.nested(Self::builtin)?
        {
            return Ok(builtin);
        }
        let (name, span) = (self.token().name, self.here());
        let symbol = match meaning {
            Some(Meaning::Symbol(symbol)) => symbol,
            Some(Meaning::Parameter(ty, declared_at)) => self.add_parameter(name, ty, declared_at),
            Some(Meaning::Enumerator(value, ty)) => {
                self.bump();
                return Ok(self.integer(value, ty, span));
            }
            Some(Meaning::Typedef(_)) => return Err(self.expected("an expression")),
            None => self.declare_implicitly(name, span, is_called)?,
        };
        self.check_ghost_use(symbol, span)?;
        self.bump();
        self.program.symbols[symbol.index()].is_used |= !self.context.is_unevaluated;
        Ok(self.add(ExprKind::Symbol(symbol), self.program[symbol].ty, span))
    }

    fn number(&mut self) -> Result<ExprId> {
        let span = self.here();
        let (number, is_imaginary) =
            literal::number(self.spelling()).map_err(|cause| self.error(span, cause))?;
        let (kind, ty) = match number {
            Number::Float { digits, kind } => {
                let bits = float::parse(self.program.target().float_format(kind), digits);
                let bits = bits.ok_or_else(|| self.error(span, "this is not a valid number"))?;
                (ExprKind::Float(bits), TypeId::float(kind))
            }
            Number::Integer { value, is_decimal, is_unsigned, longs } => (
                ExprKind::Int(value.into()),
                self.literal_type(value, is_decimal, is_unsigned, longs),
            ),
        };
        self.bump();
        let real = self.add(kind, ty, span);
        if !is_imaginary {
            return Ok(real);
        }
        let complex = self.program.types.intern(TypeKind::Complex(ty));
        Ok(self.unsupported(vec![real], complex, span))
    }

    /// C17 6.4.4.1.
    fn literal_type(&self, value: u64, is_decimal: bool, is_unsigned: bool, longs: u8) -> TypeId {
        use IntKind::*;
        let target = self.program.target();
        let is_allowed = |kind| match target.is_signed(kind) {
            true => !is_unsigned,
            false => is_unsigned || !is_decimal || kind == ULong && !self.dialect.c99,
        };
        let fitting = [Int, UInt, Long, ULong, LongLong, ULongLong][usize::from(longs) * 2..]
            .iter()
            .find(|&&kind| is_allowed(kind) && self.holds(TypeId::int(kind), value.into()));
        TypeId::int(*fitting.unwrap_or(if target.has_int128 { &Int128 } else { &LongLong }))
    }

    fn element_type(&self, prefix: &[u8]) -> IntKind {
        match prefix {
            b"L" => self.program.target().wchar_type,
            b"u" => IntKind::UShort,
            b"U" if self.program.target().int_bits() < 32 => IntKind::ULong,
            b"U" => IntKind::UInt,
            _ => IntKind::Char,
        }
    }

    fn code_units(&self, token: u32, element: IntKind) -> Result<Vec<u32>> {
        let inside = literal::split(self.program.sources.spelling(token)).1;
        literal::decode(inside, self.program.target().int_layout(element).size)
            .map_err(|cause| self.error(Span::token(token), cause))
    }

    fn character(&mut self) -> Result<ExprId> {
        let element = self.element_type(literal::split(self.spelling()).0);
        let units = self.code_units(self.at, element)?;
        let span = self.bump();
        let (value, ty) = match (element, &units[..]) {
            (_, []) => return Err(self.error(span, "this character constant is empty")),
            (IntKind::Char, &[unit]) if self.program.target().char_is_signed => {
                ((unit as i8).into(), IntKind::Int)
            }
            (IntKind::Char, _) => {
                (units.iter().fold(0, |value, unit| value << 8 | unit).into(), IntKind::Int)
            }
            (_, &[.., last]) => (last.into(), element),
        };
        Ok(self.integer(value, TypeId::int(ty), span))
    }

    fn adjacent_strings(&mut self) -> Result<(IntKind, Vec<u32>)> {
        let start = self.at;
        let mut element = IntKind::Char;
        while self.peek() == Tok::String {
            match self.element_type(literal::split(self.spelling()).0) {
                IntKind::Char => {}
                wide if element == IntKind::Char || element == wide => element = wide,
                _ => {
                    return Err(
                        self.error(self.here(), "strings of different encodings cannot be joined")
                    );
                }
            }
            self.bump();
        }
        let mut units = Vec::new();
        for token in start..self.at {
            units.append(&mut self.code_units(token, element)?);
        }
        Ok((element, units))
    }

    /// Reads a string that is no expression, such as the message of a static assertion.
    pub(super) fn text(&mut self) -> Result<String> {
        if self.peek() != Tok::String {
            return Err(self.expected("a string"));
        }
        let bytes: Vec<u8> = self.adjacent_strings()?.1.iter().map(|&unit| unit as u8).collect();
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    fn function_name(&mut self) -> ExprId {
        let span = self.bump();
        if let Some(earlier) = self.function.as_ref().and_then(|function| function.name_string) {
            let Expr { kind, ty, .. } = self.program[earlier].clone();
            return self.add(kind, ty, span);
        }
        let name = self.function.as_ref().map_or("", |function| &self.program[function.name]);
        let units: Vec<u32> = name.bytes().map(u32::from).collect();
        let string = self.add_string(IntKind::Char, &units, span);
        let ty = self.program.types.qualified(self.program[string].ty, Qualifiers::CONST);
        self.program.exprs[string.index()].ty = ty;
        if let Some(function) = &mut self.function {
            function.name_string = Some(string);
        }
        string
    }

    fn generic_selection(&mut self) -> Result<ExprId> {
        let span = self.bump();
        self.expect(Tok::LParen)?;
        let control = self.unevaluated(Self::assignment_value)?;
        let control = self.program[control].ty;
        let (mut chosen, mut default) = (None, None);
        while self.eat(Tok::Comma) {
            let association = self.here();
            let ty =
                if self.eat(Tok::Default) { None } else { Some(self.unevaluated_type_name()?) };
            self.expect(Tok::Colon)?;
            let is_repeated = match ty {
                None if chosen.is_none() => default.replace(self.assignment()?).is_some(),
                Some(ty) if self.program.types.compatible(ty, control) => {
                    chosen.replace(self.assignment()?).is_some()
                }
                _ => self.unevaluated(Self::assignment).and(Ok(false))?,
            };
            if is_repeated {
                return Err(
                    self.error(association, "`_Generic` already has a choice for this type")
                );
            }
        }
        self.expect(Tok::RParen)?;
        chosen.or(default).ok_or_else(|| {
            self.error(span, format!("`_Generic` has no choice for {}", self.quoted(control)))
        })
    }
}
