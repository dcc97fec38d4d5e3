//! Initialisers: braces, designators and elided braces (C17 6.7.9).

use super::{Parser, Result};
use crate::Span;
use crate::lex::Tok;
use crate::tree::*;
use crate::types::*;
use crate::typing::{Parts, Slot};

/// An aggregate being initialised, and the index of its current element or member.
#[derive(Clone, Copy)]
struct Cursor {
    aggregate: Slot,
    index: u64,
}

/// A range designator: the `extra` elements before the current one, `stride` bits apart.
struct Repeat {
    extra: u64,
    stride: u64,
}

impl Parser<'_> {
    /// Reads the initialiser of `symbol`, and completes its type.
    pub(super) fn initializer(&mut self, symbol: SymbolId) -> Result<Initializer> {
        let (ty, span) = (self.program[symbol].ty, self.program[symbol].span);
        let kind = self.program.types.kind(ty);
        if self.program.types.is_variable_length(ty) {
            return Err(self.error(span, "an array of variable length cannot have an initialiser"));
        }
        if !matches!(kind, TypeKind::Array(_, ArrayLength::Unknown)) {
            self.require_complete(ty, span)?;
        }
        let whole = Slot { ty, bit_offset: 0, bit_width: None };
        let mut parts = Parts::default();
        if self.peek() == Tok::LBrace {
            self.braced_list(whole, &mut parts)?;
        } else {
            let value = self.assignment()?;
            if self.is_string_for(value, ty) {
                self.store_string(value, whole, &mut parts)?;
            } else if self.program.types.is_array(ty) {
                if self.context.in_static_initializer
                    && let Some(copied) = self.copy_of_array_literal(symbol, value)
                {
                    return Ok(copied);
                }
                return Err(self.error(
                    self.program[value].span,
                    "an array needs a list in braces, or a string of its type",
                ));
            } else {
                self.store(value, whole, &mut parts)?;
            }
        }
        self.finish_initializer(symbol, parts)
    }

    /// gcc lets a compound literal initialise a static array.
    fn copy_of_array_literal(&mut self, array: SymbolId, value: ExprId) -> Option<Initializer> {
        let ExprKind::Symbol(literal) = self.program[value].kind else { return None };
        let Symbol { name, ty, definition: Definition::Initialized(initializer), .. } =
            self.program[literal].clone()
        else {
            return None;
        };
        if !self.program[name].starts_with('(')
            || !self.program.types.compatible(ty, self.program[array].ty)
        {
            return None;
        }
        self.program.symbols[array.index()].ty = ty;
        Some(initializer)
    }

    fn braced_list(&mut self, slot: Slot, parts: &mut Parts) -> Result<()> {
        self.bump();
        parts.clear(self.bit_range(slot));
        let mut path = vec![Cursor { aggregate: slot, index: 0 }];
        while self.peek() != Tok::RBrace {
            self.nested(|parser| parser.list_item(&mut path, parts))?;
            if !self.eat(Tok::Comma) {
                break;
            }
        }
        self.expect(Tok::RBrace)
    }

    /// `path` leads from the object of the enclosing braces to the part that comes next.
    fn list_item(&mut self, path: &mut Vec<Cursor>, parts: &mut Parts) -> Result<()> {
        let span = self.here();
        let (is_designated, repeats) = self.designation(path, parts)?;
        let slot = loop {
            match self.current(path[path.len() - 1]) {
                None if path.len() > 1 => {
                    path.pop();
                    self.advance(path);
                }
                slot => break slot,
            }
        };
        let Some(mut slot) = slot else { return self.excess_item() };
        if self.peek() == Tok::LBrace {
            self.enter(path, parts, span)?;
            self.braced_list(slot, parts)?;
        } else {
            let value = self.assignment()?;
            let whole = path[0].aggregate;
            if !is_designated
                && path.len() == 1
                && path[0].index == 0
                && self.is_string_for(value, whole.ty)
            {
                path[0].index = u64::MAX;
                return self.store_string(value, whole, parts);
            }
            loop {
                self.enter(path, parts, span)?;
                if self.is_string_for(value, slot.ty) {
                    break self.store_string(value, slot, parts)?;
                }
                if self.initializes_whole(value, slot.ty) {
                    break self.store(value, slot, parts)?;
                }
                let inner = Cursor { aggregate: slot, index: 0 };
                // gcc drops a value that is meant for an aggregate with no parts.
                let Some(first) = self.current(inner) else { break };
                path.push(inner);
                slot = first;
            }
        }
        let mut range = self.bit_range(slot);
        for repeat in repeats.iter().rev() {
            self.repeat_backwards(range.clone(), repeat.extra, repeat.stride, parts, span)?;
            range.start -= repeat.extra * repeat.stride;
        }
        self.advance(path);
        Ok(())
    }

    /// Reads an item that the object has no room for. gcc drops it with a warning.
    fn excess_item(&mut self) -> Result<()> {
        match self.peek() {
            Tok::LBrace => self.skip_brackets(),
            _ => self.unevaluated(Self::assignment).map(drop),
        }
    }

    fn initializes_whole(&self, value: ExprId, ty: TypeId) -> bool {
        let types = &self.program.types;
        match types.kind(ty) {
            TypeKind::Array(..) => false,
            TypeKind::Record(_) | TypeKind::Vector(..) => {
                types.unqualified(self.program[value].ty) == types.unqualified(ty)
            }
            _ => true,
        }
    }

    /// The part at a cursor. A scalar in braces is its own only part.
    fn current(&self, Cursor { aggregate, index }: Cursor) -> Option<Slot> {
        let types = &self.program.types;
        let size = |ty| types.size_of(ty).unwrap_or(0);
        let element = |ty, length: u64| (index < length).then(|| (ty, index * size(ty) * 8, None));
        let (ty, offset, bit_width) = match types.kind(aggregate.ty) {
            TypeKind::Array(ty, ArrayLength::Fixed(length)) => element(ty, length)?,
            TypeKind::Array(ty, _) => element(ty, self.most_elements(ty))?,
            TypeKind::Vector(ty, bytes) => element(ty, u64::from(bytes) / size(ty))?,
            TypeKind::Record(id) => {
                let field = types.record(id).fields.get(usize::try_from(index).ok()?)?;
                (field.ty, field.bit_offset(), field.bits.map(|bits| bits.width))
            }
            _ => return (index == 0).then_some(aggregate),
        };
        Some(Slot {
            ty,
            bit_offset: aggregate.bit_offset.checked_add(offset).filter(|&sum| sum < 1 << 63)?,
            bit_width,
        })
    }

    fn most_elements(&self, element: TypeId) -> u64 {
        self.program.types.max_size() / self.program.types.size_of(element).unwrap_or(1).max(1)
    }

    fn advance(&self, path: &mut [Cursor]) {
        let cursor = &mut path[path.len() - 1];
        let is_union =
            self.program.types.as_record(cursor.aggregate.ty).is_some_and(|r| r.is_union);
        cursor.index = if is_union { u64::MAX } else { cursor.index + 1 };
    }

    /// Notes that the part at the end of `path` is being initialised.
    fn enter(&self, path: &[Cursor], parts: &mut Parts, span: Span) -> Result<()> {
        let Cursor { aggregate, index } = path[path.len() - 1];
        match self.program.types.kind(aggregate.ty) {
            TypeKind::Array(_, ArrayLength::Unknown) => {
                parts.extend_open_array(aggregate, index + 1)
            }
            TypeKind::Record(id) if self.program.types.record(id).is_union => {
                parts.select_member(id, self.bit_range(aggregate), index)
            }
            _ => {}
        }
        let is_flexible = |slot: Slot| {
            matches!(self.program.types.kind(slot.ty), TypeKind::Array(_, ArrayLength::Unknown))
        };
        if !self.context.in_static_initializer && aggregate.bit_offset > 0 && is_flexible(aggregate)
        {
            return Err(
                self.error(span, "only a static object can initialise a flexible array member")
            );
        }
        Ok(())
    }

    /// Reads the designators of an item, if it has any, and moves `path` to what they name.
    fn designation(
        &mut self,
        path: &mut Vec<Cursor>,
        parts: &mut Parts,
    ) -> Result<(bool, Vec<Repeat>)> {
        let is_old_style = self.peek() == Tok::Identifier && self.peek_at(1) == Tok::Colon;
        let mut repeats = Vec::new();
        if !is_old_style && !matches!(self.peek(), Tok::Dot | Tok::LBracket) {
            return Ok((false, repeats));
        }
        let mut aggregate = path[0].aggregate;
        path.clear();
        loop {
            let span = self.here();
            let indices = if self.eat(Tok::LBracket) {
                vec![self.index_designator(aggregate.ty, &mut repeats)?]
            } else {
                self.eat(Tok::Dot);
                let (name, span) = self.identifier()?;
                self.member_path(aggregate.ty, name, span)?
                    .iter()
                    .map(|step| step.0.into())
                    .collect()
            };
            for index in indices {
                path.push(Cursor { aggregate, index });
                let part = self.current(Cursor { aggregate, index });
                aggregate =
                    part.ok_or_else(|| self.error(span, "this designator is out of range"))?;
                self.enter(path, parts, span)?;
            }
            if !matches!(self.peek(), Tok::Dot | Tok::LBracket) {
                self.eat(if is_old_style { Tok::Colon } else { Tok::Assign });
                return Ok((true, repeats));
            }
        }
    }

    /// Reads `index]` or `first ... last]`, and gives the last index.
    fn index_designator(&mut self, array: TypeId, repeats: &mut Vec<Repeat>) -> Result<u64> {
        let start = self.at;
        let first = self.constant_expression("a designator")?;
        let last =
            if self.eat(Tok::Ellipsis) { self.constant_expression("a designator")? } else { first };
        let span = self.span_from(start);
        self.expect(Tok::RBracket)?;
        let TypeKind::Array(element, _) = self.program.types.kind(array) else {
            return Err(self.error(span, format!("{} is not an array", self.quoted(array))));
        };
        if first < 0 || first > last || last > u64::MAX.into() {
            return Err(self.error(span, "this designator is out of range"));
        }
        if first < last {
            let stride = self.program.types.size_of(element).unwrap_or(0) * 8;
            repeats.push(Repeat { extra: (last - first) as u64, stride });
        }
        Ok(last as u64)
    }
}
