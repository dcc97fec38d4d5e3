//! `__attribute__((...))`, `[[...]]`, `_Alignas` and `asm` labels.

use super::{Parser, Result};
use crate::Span;
use crate::lex::Tok;
use crate::tree::SymbolAttributes;
use crate::types::{FloatKind, Integer, TypeId, TypeKind};
use crate::typing::Meaning;

const MAX_ALIGN: u64 = 1 << 28;
const DEFAULT_PRIORITY: u32 = 65535;

/// The attributes that change what a program means. All others are read and dropped.
#[derive(Clone, Default)]
pub(crate) struct Attributes {
    pub symbol: SymbolAttributes,
    pub packed: bool,
    pub transparent_union: bool,
    pub gnu_inline: bool,
    mode: Option<Mode>,
    vector_size: Option<u64>,
}

#[derive(Clone, Copy)]
enum Mode {
    Integer { bits: u32 },
    Float(FloatKind),
    Complex(FloatKind),
}

impl Attributes {
    fn align_to(&mut self, align: u64) {
        self.symbol.align = self.symbol.align.max((align != 0).then_some(align));
    }

    /// The width that `mode` gives to an integer.
    pub(super) fn mode_bits(&self) -> Option<u32> {
        match self.mode? {
            Mode::Integer { bits } => Some(bits),
            _ => None,
        }
    }
}

impl Parser<'_> {
    pub(super) fn at_attribute(&self) -> bool {
        self.peek() == Tok::Attribute
            || self.peek() == Tok::LBracket && self.peek_at(1) == Tok::LBracket
    }

    pub(super) fn attributes(&mut self, into: &mut Attributes) -> Result<()> {
        while self.at_attribute() {
            let is_gnu = self.eat(Tok::Attribute);
            let (open, close) =
                if is_gnu { (Tok::LParen, Tok::RParen) } else { (Tok::LBracket, Tok::RBracket) };
            self.expect(open)?;
            self.expect(open)?;
            loop {
                if self.peek().is_word()
                    && self.peek_at(1) == Tok::Colon
                    && self.peek_at(2) == Tok::Colon
                {
                    self.at += 3;
                }
                if self.peek().is_word() {
                    self.nested(|parser| parser.attribute(into))?;
                }
                if !self.eat(Tok::Comma) {
                    break;
                }
            }
            self.expect(close)?;
            self.expect(close)?;
        }
        Ok(())
    }

    pub(super) fn ignored_attributes(&mut self) -> Result<()> {
        self.attributes(&mut Attributes::default())
    }

    /// The next token, without the underscores of `__name__`.
    fn attribute_word(&self) -> &[u8] {
        match self.spelling() {
            [b'_', b'_', word @ .., b'_', b'_'] | word => word,
        }
    }

    fn attribute(&mut self, into: &mut Attributes) -> Result<()> {
        let has_arguments = self.peek_at(1) == Tok::LParen && self.peek_at(2) != Tok::RParen;
        match (self.attribute_word(), has_arguments) {
            (b"packed", _) => into.packed = true,
            (b"transparent_union", _) => into.transparent_union = true,
            (b"gnu_inline", _) => into.gnu_inline = true,
            (b"noreturn", _) => into.symbol.noreturn = true,
            (b"returns_twice", _) => into.symbol.returns_twice = true,
            (b"weak", _) | (b"weakref", false) => into.symbol.weak = true,
            (b"aligned", false) => into.align_to(self.program.target().max_align),
            (b"constructor", false) => into.symbol.constructor = Some(DEFAULT_PRIORITY),
            (b"destructor", false) => into.symbol.destructor = Some(DEFAULT_PRIORITY),
            (b"aligned", _) => {
                return self.argument(Self::alignment).map(|align| into.align_to(align));
            }
            (b"mode", _) => return self.argument(Self::mode).map(|mode| into.mode = Some(mode)),
            (b"vector_size", _) => {
                into.vector_size = Some(self.argument(Self::alignment)?);
                return Ok(());
            }
            (word @ (b"constructor" | b"destructor"), _) => {
                let symbol = &mut into.symbol;
                let slot =
                    if word[0] == b'c' { &mut symbol.constructor } else { &mut symbol.destructor };
                *slot =
                    Some(self.argument(|parser| parser.constant_expression("a priority"))? as u32);
                return Ok(());
            }
            (word @ (b"alias" | b"weakref"), _) => {
                into.symbol.weak |= word == b"weakref";
                let target = self.argument(Self::text)?;
                into.symbol.alias = Some(self.program.names.intern(target.as_bytes()));
                return Ok(());
            }
            (b"cleanup", _) => {
                let (name, span) = self.argument(Self::identifier)?;
                into.symbol.cleanup = match self.scopes.lookup(name) {
                    Some(Meaning::Symbol(id))
                        if self.program.types.is_function(self.program[id].ty) =>
                    {
                        self.program.symbols[id.index()].is_used = true;
                        Some(id)
                    }
                    _ => return Err(self.error(span, "`cleanup` needs the name of a function")),
                };
                return Ok(());
            }
            (b"ifunc" | b"ms_struct" | b"scalar_storage_order", _) => {
                return Err(self.error(self.here(), "this attribute is not supported"));
            }
            _ => {}
        }
        self.bump();
        if self.peek() == Tok::LParen { self.skip_brackets() } else { Ok(()) }
    }

    /// Skips the name of an attribute, and reads its argument.
    fn argument<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.bump();
        self.parenthesized(parse)
    }

    fn alignment(&mut self) -> Result<u64> {
        let start = self.at;
        let align = u64::try_from(self.constant_expression("an alignment")?).ok();
        align
            .filter(|&align| align == 0 || align.is_power_of_two() && align <= MAX_ALIGN)
            .ok_or_else(|| {
                self.error(
                    self.span_from(start),
                    format!("expected a power of two, at most {MAX_ALIGN}"),
                )
            })
    }

    fn mode(&mut self) -> Result<Mode> {
        let mode = match self.attribute_word() {
            b"QI" | b"byte" => Mode::Integer { bits: 8 },
            b"HI" => Mode::Integer { bits: 16 },
            b"SI" => Mode::Integer { bits: 32 },
            b"DI" => Mode::Integer { bits: 64 },
            b"TI" => Mode::Integer { bits: 128 },
            b"word" | b"pointer" | b"unwind_word" => {
                Mode::Integer { bits: self.program.target().pointer_bits() }
            }
            b"HF" => Mode::Float(FloatKind::Float16),
            b"SF" => Mode::Float(FloatKind::Float),
            b"DF" => Mode::Float(FloatKind::Double),
            b"XF" => Mode::Float(FloatKind::LongDouble),
            b"TF" => Mode::Float(FloatKind::Float128),
            b"HC" => Mode::Complex(FloatKind::Float16),
            b"SC" => Mode::Complex(FloatKind::Float),
            b"DC" => Mode::Complex(FloatKind::Double),
            b"XC" => Mode::Complex(FloatKind::LongDouble),
            b"TC" => Mode::Complex(FloatKind::Float128),
            _ => return Err(self.expected("a machine mode, such as `SI`")),
        };
        self.bump();
        Ok(mode)
    }

    pub(super) fn alignas(&mut self, into: &mut Attributes) -> Result<()> {
        let align = self.argument(|parser| match parser.at_type_name(0) {
            true => parser.unevaluated_type_name().map(|ty| parser.program.types.align_of(ty)),
            false => parser.alignment(),
        })?;
        into.align_to(align);
        Ok(())
    }

    pub(super) fn asm_label(&mut self, into: &mut Attributes) -> Result<()> {
        if self.peek() == Tok::Asm {
            let label = self.argument(Self::text)?;
            into.symbol.asm_label = Some(self.program.names.intern(label.as_bytes()));
        }
        Ok(())
    }

    /// Applies `mode` and `vector_size` to the type that a declaration starts from.
    pub(super) fn with_mode(
        &mut self,
        ty: TypeId,
        attributes: &Attributes,
        span: Span,
    ) -> Result<TypeId> {
        if attributes.mode.is_none() && attributes.vector_size.is_none() {
            return Ok(ty);
        }
        let types = &mut self.program.types;
        let element = match attributes.mode {
            None => Some(types.unqualified(ty)),
            Some(Mode::Integer { bits }) => (types.integer(ty))
                .and_then(|old| types.smallest_int(Integer { bits, ..old }))
                .map(TypeId::int),
            Some(Mode::Float(kind)) => Some(TypeId::float(kind)),
            Some(Mode::Complex(kind)) => Some(types.intern(TypeKind::Complex(TypeId::float(kind)))),
        };
        let changed = element.filter(|_| types.is_arithmetic(ty)).and_then(|element| {
            let Some(size) = attributes.vector_size else { return Some(element) };
            (size >= types.size_of(element)?)
                .then(|| types.intern(TypeKind::Vector(element, size as u32)))
        });
        match changed {
            Some(changed) => Ok(types.qualified(changed, types.qualifiers(ty))),
            None => Err(self.error(span, "this `mode` or `vector_size` does not fit the type")),
        }
    }
}
