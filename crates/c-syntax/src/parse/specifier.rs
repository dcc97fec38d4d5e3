//! Declaration specifiers: the storage class, qualifiers and type that a declaration starts with.

use super::{Attributes, Parser, Result};
use crate::lex::Tok;
use crate::types::*;
use crate::typing::Meaning;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum StorageClass {
    Typedef,
    Extern,
    Static,
    /// `auto` or `register`.
    Automatic,
}

pub(crate) struct Specifiers {
    /// `int` if none is given.
    pub ty: TypeId,
    pub storage: Option<StorageClass>,
    pub is_inline: bool,
    /// `__auto_type`: `ty` has only the qualifiers.
    pub is_inferred: bool,
    /// Whether `ty` is a structure or union without a tag, defined here.
    pub is_anonymous_record: bool,
    pub attributes: Attributes,
}

/// The keywords that make up a type.
#[derive(Default)]
struct TypeWords {
    base: Option<TypeId>,
    /// Whether `base` is a typedef or a tagged type, which takes no other word.
    is_named: bool,
    is_signed: Option<bool>,
    shorts: u32,
    longs: u32,
    is_complex: bool,
    is_contradictory: bool,
}

impl TypeWords {
    fn is_empty(&self) -> bool {
        self.base.is_none()
            && self.is_signed.is_none()
            && self.shorts + self.longs == 0
            && !self.is_complex
    }

    fn set(&mut self, base: TypeId) {
        self.is_contradictory |= self.base.replace(base).is_some();
    }

    fn set_named(&mut self, base: TypeId) {
        self.set(base);
        self.is_named = true;
    }

    fn resolve(&self, types: &mut Types) -> Option<TypeId> {
        use IntKind::*;
        let int = |signed, unsigned| {
            TypeId::int(if self.is_signed == Some(false) { unsigned } else { signed })
        };
        let real = match (self.base, self.shorts, self.longs, self.is_signed) {
            _ if self.is_contradictory => return None,
            (Some(base), 0, 0, None) => base,
            _ if self.is_named => return None,
            (None, 0, 0, None) if self.is_complex => TypeId::DOUBLE,
            (Some(TypeId::DOUBLE), 0, 1, None) => TypeId::float(FloatKind::LongDouble),
            (Some(TypeId::CHAR), 0, 0, _) => int(SChar, UChar),
            (Some(base), 0, 0, _) if base == TypeId::int(Int128) => int(Int128, UInt128),
            (None | Some(TypeId::INT), 0, 0, _) => int(Int, UInt),
            (None | Some(TypeId::INT), 1, 0, _) => int(Short, UShort),
            (None | Some(TypeId::INT), 0, 1, _) => int(Long, ULong),
            (None | Some(TypeId::INT), 0, 2, _) => int(LongLong, ULongLong),
            _ => return None,
        };
        match self.is_complex {
            true => (!self.is_named && types.is_arithmetic(real))
                .then(|| types.intern(TypeKind::Complex(real))),
            false => Some(real),
        }
    }
}

pub(super) fn qualifier(token: Tok) -> Option<Qualifiers> {
    Some(match token {
        Tok::Const => Qualifiers::CONST,
        Tok::Volatile => Qualifiers::VOLATILE,
        Tok::Restrict => Qualifiers::RESTRICT,
        Tok::Atomic => Qualifiers::ATOMIC,
        Tok::Ghost => Qualifiers::GHOST,
        _ => return None,
    })
}

fn base_type(token: Tok) -> Option<TypeId> {
    Some(match token {
        Tok::Void => TypeId::VOID,
        Tok::Bool => TypeId::BOOL,
        Tok::Char => TypeId::CHAR,
        Tok::Int => TypeId::INT,
        Tok::Int128 => TypeId::int(IntKind::Int128),
        Tok::Float => TypeId::float(FloatKind::Float),
        Tok::Double => TypeId::DOUBLE,
        Tok::Float16 => TypeId::float(FloatKind::Float16),
        Tok::Float32 => TypeId::float(FloatKind::Float32),
        Tok::Float32x => TypeId::float(FloatKind::Float32x),
        Tok::Float64 => TypeId::float(FloatKind::Float64),
        Tok::Float64x => TypeId::float(FloatKind::Float64x),
        Tok::Float80 => TypeId::float(FloatKind::LongDouble),
        Tok::Float128 => TypeId::float(FloatKind::Float128),
        _ => return None,
    })
}

impl Parser<'_> {
    fn typedef_at(&self, ahead: u32) -> Option<TypeId> {
        let token = self.program.sources.tokens.get((self.at + ahead) as usize)?;
        match (token.kind == Tok::Identifier).then(|| self.scopes.lookup(token.name))?? {
            Meaning::Typedef(ty) => Some(ty),
            _ => None,
        }
    }

    /// Whether the token that far ahead can start a type name or a declaration.
    pub(super) fn at_type_name(&self, ahead: u32) -> bool {
        self.peek_at(ahead).is_specifier() || self.typedef_at(ahead).is_some()
    }

    /// Whether the next tokens look like `name name` or `name *name`, with an undeclared first name.
    pub(super) fn at_unknown_type(&self) -> bool {
        self.peek() == Tok::Identifier
            && matches!(self.peek_at(1), Tok::Identifier | Tok::Star)
            && self.scopes.lookup(self.token().name).is_none()
    }

    pub(super) fn specifiers(&mut self) -> Result<Specifiers> {
        self.nested(Self::specifier_list)
    }

    fn specifier_list(&mut self) -> Result<Specifiers> {
        let start = self.at;
        let mut words = TypeWords::default();
        let mut qualifiers = Qualifiers::NONE;
        let mut found = Specifiers {
            ty: TypeId::INT,
            storage: None,
            is_inline: false,
            is_inferred: false,
            is_anonymous_record: false,
            attributes: Attributes::default(),
        };
        loop {
            match self.peek() {
                Tok::Alignas => self.alignas(&mut found.attributes)?,
                Tok::Attribute | Tok::LBracket if self.at_attribute() => {
                    self.attributes(&mut found.attributes)?
                }
                Tok::Enum => words.set_named(self.enum_specifier()?),
                Tok::Typeof => words.set_named(self.typeof_specifier()?),
                Tok::Struct | Tok::Union => {
                    let ty = self.record_specifier()?;
                    found.is_anonymous_record =
                        self.program.types.as_record(ty).is_some_and(|r| r.tag.is_none());
                    words.set_named(ty);
                }
                Tok::Atomic if self.peek_at(1) == Tok::LParen => {
                    self.bump();
                    words.set_named(self.parenthesized(Self::type_name)?);
                    qualifiers = qualifiers | Qualifiers::ATOMIC;
                }
                token => {
                    if let Some(qualifier) = qualifier(token) {
                        qualifiers = qualifiers | qualifier;
                    } else if !self.specifier_word(&mut found, &mut words)? {
                        break;
                    }
                    self.bump();
                }
            }
        }
        let Some(ty) = words.resolve(&mut self.program.types) else {
            return Err(self.error(self.span_from(start), "these words do not make one type"));
        };
        found.ty = self.program.types.qualified(ty, qualifiers);
        Ok(found)
    }

    /// Notes the next token if it is a specifier by itself.
    fn specifier_word(&mut self, found: &mut Specifiers, words: &mut TypeWords) -> Result<bool> {
        let mut storage = None;
        match self.peek() {
            Tok::Typedef => storage = Some(StorageClass::Typedef),
            Tok::Extern => storage = Some(StorageClass::Extern),
            Tok::Static => storage = Some(StorageClass::Static),
            Tok::Auto | Tok::Register => storage = Some(StorageClass::Automatic),
            Tok::ThreadLocal => found.attributes.symbol.thread_local = true,
            Tok::Noreturn => found.attributes.symbol.noreturn = true,
            Tok::Inline => found.is_inline = true,
            Tok::Extension => {}
            Tok::Short => words.shorts += 1,
            Tok::Long => words.longs += 1,
            Tok::Complex => words.is_complex = true,
            sign @ (Tok::Signed | Tok::Unsigned) => {
                words.is_contradictory |= words.is_signed.replace(sign == Tok::Signed).is_some()
            }
            Tok::AutoType => {
                found.is_inferred = true;
                words.set_named(TypeId::INT);
            }
            Tok::VaList => words.set_named(self.va_list_type()),
            Tok::Int128 if !self.program.target().has_int128 => {
                return Err(self.error(self.here(), "this target has no `__int128`"));
            }
            Tok::Identifier if words.is_empty() => match self.typedef_at(0) {
                Some(ty) => words.set_named(ty),
                None if self.at_unknown_type() => return Err(self.unknown_type()),
                None => return Ok(false),
            },
            // Headers that were preprocessed for another compiler define these names themselves.
            Tok::Float32 | Tok::Float32x | Tok::Float64 | Tok::Float64x | Tok::Float128
                if found.storage == Some(StorageClass::Typedef) && words.base.is_some() => {}
            token => match base_type(token) {
                Some(base) => words.set(base),
                None => return Ok(false),
            },
        }
        if storage.is_some() && std::mem::replace(&mut found.storage, storage).is_some() {
            return Err(self.error(self.here(), "a declaration has at most one storage class"));
        }
        Ok(true)
    }

    pub(super) fn unknown_type(&self) -> Box<crate::Error> {
        let name = &self.program[self.token().name];
        let help = match name {
            _ if self.scopes.lookup_tag(self.token().name).is_some() => {
                "write `struct`, `union` or `enum` before it"
            }
            "bool" => "add `#include <stdbool.h>`",
            "size_t" | "ptrdiff_t" | "wchar_t" => "add `#include <stddef.h>`",
            _ if name.contains("int") && name.ends_with("_t") => "add `#include <stdint.h>`",
            _ => "declare it with `typedef`, or include the header that does",
        };
        Box::new(self.error(self.here(), format!("unknown type name `{name}`")).with_help(help))
    }

    fn typeof_specifier(&mut self) -> Result<TypeId> {
        self.bump();
        self.parenthesized(|parser| {
            if parser.at_type_name(0) {
                return parser.type_name();
            }
            let operand = parser.unevaluated(Self::expression)?;
            let ty = parser.object_type(parser.program[operand].ty);
            // An operand whose type has a variable length is evaluated.
            if let Some(value) = parser.effects_of_variable_type(operand)? {
                let binding = parser.bind("(typeof operand)", value);
                parser.bindings.push(binding);
            }
            Ok(ty)
        })
    }

    pub(super) fn va_list_type(&mut self) -> TypeId {
        let (types, names) = (&mut self.program.types, &mut self.program.names);
        *self.va_list.get_or_insert_with(|| {
            if !types.target().va_list_is_array {
                return types.pointer_to(TypeId::CHAR);
            }
            let (offset, area) = (TypeId::int(IntKind::UInt), types.pointer_to(TypeId::VOID));
            let members = [
                ("gp_offset", offset),
                ("fp_offset", offset),
                ("overflow_arg_area", area),
                ("reg_save_area", area),
            ]
            .map(|(name, ty)| {
                let name = Some(names.intern(name.as_bytes()));
                Member { name, ty, width: None, is_packed: false, align: None }
            });
            let shape =
                RecordShape { is_union: false, is_packed: false, align: None, align_limit: None };
            let (fields, layout) = types.lay_out(&members, &shape).expect("four members fit");
            let tag = Some(names.intern(b"__va_list_tag"));
            let record = Record {
                tag,
                is_union: false,
                fields,
                layout: Some(layout),
                is_transparent: false,
            };
            let record = RecordId::push(&mut types.records, record);
            let element = types.intern(TypeKind::Record(record));
            types.intern(TypeKind::Array(element, ArrayLength::Fixed(1)))
        })
    }
}
