//! Structures, unions and their tags.

use rustc_hash::FxHashSet;

use super::declarator::Naming;
use super::{Attributes, Parser, Result, Specifiers};
use crate::lex::Tok;
use crate::types::*;
use crate::{Name, Span};

impl Parser<'_> {
    /// Reads `struct`, `union` or `enum` and its tag, and gives the type, declaring it if it is new.
    pub(super) fn tagged_type(&mut self, attributes: &mut Attributes) -> Result<TypeId> {
        let keyword = self.peek();
        self.bump();
        self.attributes(attributes)?;
        if self.peek() == Tok::LBrace {
            return Ok(self.new_tagged_type(keyword, None));
        }
        let (tag, span) = self.identifier()?;
        let known = match self.peek() {
            Tok::LBrace | Tok::Semicolon => self.scopes.innermost_tag(tag),
            _ => self.scopes.lookup_tag(tag),
        };
        let Some(ty) = known else {
            let ty = self.new_tagged_type(keyword, Some(tag));
            self.scopes.declare_tag(tag, ty);
            return Ok(ty);
        };
        let (known_keyword, is_open) = match self.program.types.kind(ty) {
            TypeKind::Record(id) => {
                let is_union = self.program.types.record(id).is_union;
                (if is_union { Tok::Union } else { Tok::Struct }, self.open_records.contains(&id))
            }
            _ => (Tok::Enum, false),
        };
        if known_keyword != keyword {
            return Err(self.error(span, format!("this tag already names {}", self.quoted(ty))));
        }
        if self.peek() == Tok::LBrace && (is_open || self.is_complete(ty)) {
            return Err(self.error(span, format!("{} is defined twice", self.quoted(ty))));
        }
        Ok(ty)
    }

    fn new_tagged_type(&mut self, keyword: Tok, tag: Option<Name>) -> TypeId {
        let types = &mut self.program.types;
        let kind = if keyword == Tok::Enum {
            let new = Enum {
                tag,
                underlying: IntKind::UInt,
                is_complete: false,
                enumerators: Vec::new(),
            };
            TypeKind::Enum(EnumId::push(&mut types.enums, new))
        } else {
            let is_union = keyword == Tok::Union;
            let new =
                Record { tag, is_union, fields: Vec::new(), layout: None, is_transparent: false };
            TypeKind::Record(RecordId::push(&mut types.records, new))
        };
        types.intern(kind)
    }

    pub(super) fn record_specifier(&mut self) -> Result<TypeId> {
        let start = self.at;
        let mut attributes = Attributes::default();
        let ty = self.tagged_type(&mut attributes)?;
        let head = self.span_from(start);
        let (TypeKind::Record(id), true) = (self.program.types.kind(ty), self.eat(Tok::LBrace))
        else {
            return Ok(ty);
        };
        self.open_records.push(id);
        let (mut members, mut spans) = (Vec::new(), Vec::new());
        while !self.eat(Tok::RBrace) {
            if !self.skip_ghost_fields()? {
                self.member_declaration(&mut members, &mut spans)?;
            }
        }
        self.open_records.pop();
        let packing = &self.pragmas.packing;
        let in_force = packing.partition_point(|&(token, _)| self.first_token + token < self.at);
        let align_limit = packing[..in_force].last().and_then(|&(_, limit)| limit);
        self.attributes(&mut attributes)?;

        let is_union = self.program.types.record(id).is_union;
        self.check_members(&members, &spans, is_union)?;
        let shape = RecordShape {
            is_union,
            is_packed: attributes.packed,
            align: attributes.symbol.align,
            align_limit,
        };
        let Some((fields, layout)) = self.program.types.lay_out(&members, &shape) else {
            return Err(self.error(head, "this type is too large"));
        };
        let record = &mut self.program.types.records[id.index()];
        (record.fields, record.layout) = (fields, Some(layout));
        record.is_transparent = is_union && attributes.transparent_union;
        Ok(ty)
    }

    fn member_declaration(
        &mut self,
        members: &mut Vec<Member>,
        spans: &mut Vec<Span>,
    ) -> Result<()> {
        while self.eat(Tok::Extension) {}
        match self.peek() {
            Tok::Semicolon => return self.expect(Tok::Semicolon),
            Tok::StaticAssert => return self.static_assertion(),
            _ if self.at_type_name(0) || self.at_attribute() || self.at_unknown_type() => {}
            _ => return Err(self.expected("a member or `}`")),
        }
        let start = self.at;
        let specifiers = self.specifiers()?;
        if specifiers.storage.is_some() {
            return Err(self.error(self.span_from(start), "a member cannot have a storage class"));
        }
        if self.peek() != Tok::Semicolon {
            loop {
                let (member, span) = self.member_declarator(&specifiers)?;
                members.push(member);
                spans.push(span);
                if !self.eat(Tok::Comma) {
                    break;
                }
            }
        } else if specifiers.is_anonymous_record {
            let Specifiers { ty, attributes, .. } = specifiers;
            let (is_packed, align) = (attributes.packed, attributes.symbol.align);
            members.push(Member { name: None, ty, width: None, is_packed, align });
            spans.push(self.span_from(start));
        }
        if self.peek() == Tok::RBrace { Ok(()) } else { self.expect(Tok::Semicolon) }
    }

    fn member_declarator(&mut self, specifiers: &Specifiers) -> Result<(Member, Span)> {
        let naming = if self.peek() == Tok::Colon { Naming::Abstract } else { Naming::Named };
        let mut declarator = self.declarator(specifiers, naming)?;
        let (name, ty, span) = (declarator.name, declarator.ty, declarator.span);
        let mut width = None;
        if self.eat(Tok::Colon) {
            let bits = self.constant_expression("the width of a bit-field")?;
            self.attributes(&mut declarator.attributes)?;
            let Some(integer) = self.program.types.integer(ty) else {
                return Err(self.error(span, "a bit-field must have an integer type"));
            };
            let most = if self.program.types.is_bool(ty) { 1 } else { integer.bits };
            if !(i128::from(name.is_some())..=most.into()).contains(&bits) {
                return Err(
                    self.error(span, format!("this bit-field needs a width from 1 to {most}"))
                );
            }
            width = Some(bits as u32);
        }
        let (is_packed, align) = (declarator.attributes.packed, declarator.attributes.symbol.align);
        Ok((Member { name, ty, width, is_packed, align }, span))
    }

    fn check_members(&self, members: &[Member], spans: &[Span], is_union: bool) -> Result<()> {
        let types = &self.program.types;
        let mut names = FxHashSet::default();
        for (index, (member, &span)) in members.iter().zip(spans).enumerate() {
            let is_flexible =
                matches!(types.kind(member.ty), TypeKind::Array(_, ArrayLength::Unknown));
            let fault = if is_flexible && (is_union || index == 0 || index + 1 < members.len()) {
                "a flexible array must be the last member of a structure, and not its only one"
                    .into()
            } else if types.is_variable_length(member.ty) {
                "a member of variable length is not supported".into()
            } else if !is_flexible && !self.is_complete(member.ty) {
                format!("a member cannot have the incomplete type {}", self.quoted(member.ty))
            } else if let Some(name) = self.repeated_name(member.name, member.ty, &mut names) {
                format!("the member `{}` is declared twice", &self.program[name])
            } else {
                continue;
            };
            return Err(self.error(span, fault));
        }
        Ok(())
    }

    fn repeated_name(
        &self,
        name: Option<Name>,
        ty: TypeId,
        seen: &mut FxHashSet<Name>,
    ) -> Option<Name> {
        match name {
            Some(name) => (!seen.insert(name)).then_some(name),
            None => (self.program.types.as_record(ty)?.fields.iter())
                .find_map(|field| self.repeated_name(field.name, field.ty, seen)),
        }
    }
}
