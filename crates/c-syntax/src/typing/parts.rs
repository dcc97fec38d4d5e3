//! The flat list of stores that an initialiser comes to.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::Span;
use crate::constant::Base;
use crate::parse::{Parser, Result};
use crate::tree::*;
use crate::types::*;

/// The most items that range designators may bring one initialiser to.
const MAX_ITEMS: u64 = 1 << 22;

/// A part of the object being initialised.
#[derive(Clone, Copy)]
pub(crate) struct Slot {
    pub ty: TypeId,
    pub bit_offset: u64,
    pub bit_width: Option<u32>,
}

#[derive(Default)]
pub(crate) struct Parts {
    bindings: Vec<Binding>,
    /// By offset, each item and the bit after it.
    items: BTreeMap<u64, (InitItem, u64)>,
    /// The member that is initialised of each union, by the union's offset and type.
    members: BTreeMap<(u64, RecordId), u64>,
    /// The array of unknown length, and how many elements it has been given.
    open_array: Option<(Slot, u64)>,
}

impl Parts {
    /// Drops the items that overlap `bits`.
    pub fn clear(&mut self, bits: Range<u64>) {
        while let Some((&start, &(_, end))) = self.items.range(..bits.end).next_back()
            && end > bits.start
            && !bits.is_empty()
        {
            self.items.remove(&start);
        }
    }

    fn insert(&mut self, item: InitItem, end: u64) {
        self.clear(item.bit_offset..end);
        if end > item.bit_offset {
            self.items.insert(item.bit_offset, (item, end));
        }
    }

    /// A union keeps only the member that was initialised last.
    pub fn select_member(&mut self, union: RecordId, bits: Range<u64>, member: u64) {
        if self.members.insert((bits.start, union), member).is_some_and(|earlier| earlier != member)
        {
            self.clear(bits);
        }
    }

    pub fn extend_open_array(&mut self, array: Slot, length: u64) {
        self.open_array = Some((array, self.open_array.map_or(0, |open| open.1).max(length)));
    }
}

impl Parser<'_> {
    pub fn bit_range(&self, slot: Slot) -> Range<u64> {
        let whole = || self.program.types.size_of(slot.ty).map_or(u64::MAX, |size| size * 8);
        slot.bit_offset
            ..slot.bit_offset.saturating_add(slot.bit_width.map_or_else(whole, u64::from))
    }

    pub fn store(&mut self, expr: ExprId, slot: Slot, parts: &mut Parts) -> Result<()> {
        let value = self.assignable(expr, slot.ty)?;
        let Slot { bit_offset, bit_width, .. } = slot;
        if self.context.in_static_initializer
            && self.program.types.as_record(slot.ty).is_some()
            && let ExprKind::Load(place) = self.program[value].kind
            && let Some(items) = self.constant_items(place)
        {
            parts.clear(self.bit_range(slot));
            for item in items {
                self.insert_item(
                    InitItem { bit_offset: bit_offset + item.bit_offset, ..item },
                    parts,
                );
            }
        } else {
            self.insert_item(InitItem { bit_offset, bit_width, value }, parts);
        }
        Ok(())
    }

    fn insert_item(&self, item: InitItem, parts: &mut Parts) {
        let InitItem { bit_offset, bit_width, value } = item;
        parts.insert(
            item,
            self.bit_range(Slot { ty: self.program[value].ty, bit_offset, bit_width }).end,
        );
    }

    /// Whether `expr` is a string literal that can initialise an array of type `ty`.
    pub fn is_string_for(&self, expr: ExprId, ty: TypeId) -> bool {
        let (types, string) = (&self.program.types, &self.program[expr]);
        match (&string.kind, types.kind(string.ty), types.kind(ty)) {
            (ExprKind::String(_), TypeKind::Array(unit, _), TypeKind::Array(element, _)) => {
                types.is_integer(element)
                    && !types.is_bool(element)
                    && types.size_of(element) == types.size_of(unit)
            }
            _ => false,
        }
    }

    pub fn store_string(&mut self, expr: ExprId, array: Slot, parts: &mut Parts) -> Result<()> {
        let Expr { ref kind, span, .. } = self.program[expr];
        let (&ExprKind::String(string), TypeKind::Array(element, length)) =
            (kind, self.program.types.kind(array.ty))
        else {
            return Err(self.mistyped(expr, "a string"));
        };
        let element = self.program.types.unqualified(element);
        let width = self.program.types.size_of(element).unwrap_or(1);
        let mut count = self.program.string(string).len() as u64 / width;
        match length {
            ArrayLength::Fixed(length) => count = count.min(length),
            _ => parts.extend_open_array(array, count),
        }
        parts.clear(self.bit_range(array));
        for offset in (0..count).map(|index| index * width) {
            let value =
                self.integer(self.code_unit(string, element, offset).unwrap_or(0), element, span);
            self.insert_item(
                InitItem { bit_offset: array.bit_offset + offset * 8, bit_width: None, value },
                parts,
            );
        }
        Ok(())
    }

    /// Copies the items within `bits` to `count` places before them, `stride` bits apart.
    pub fn repeat_backwards(
        &mut self,
        bits: Range<u64>,
        count: u64,
        stride: u64,
        parts: &mut Parts,
        span: Span,
    ) -> Result<()> {
        let mut items: Vec<_> =
            parts.items.range(bits.clone()).map(|(_, &(item, _))| item).collect();
        if count.saturating_mul(items.len().max(1) as u64).saturating_add(parts.items.len() as u64)
            > MAX_ITEMS
        {
            return Err(
                self.error(span, format!("this initialiser has more than {MAX_ITEMS} parts"))
            );
        }
        for item in &mut items {
            if !self.context.in_static_initializer && !self.program.is_constant(item.value) {
                let (Expr { ty, span, .. }, binding) =
                    (self.program[item.value].clone(), self.bind("(repeated value)", item.value));
                parts.bindings.push(binding);
                let place = self.add(ExprKind::Symbol(binding.symbol), ty, span);
                item.value = self.value(place)?;
            }
        }
        for back in (0..=count).map(|step| step * stride) {
            if bits.end - bits.start <= stride {
                parts.clear(bits.start - back..bits.end - back);
            }
            for &item in &items {
                self.insert_item(InitItem { bit_offset: item.bit_offset - back, ..item }, parts);
            }
        }
        Ok(())
    }

    /// Gives `symbol` the size that its initialiser implies.
    pub fn finish_initializer(&mut self, symbol: SymbolId, parts: Parts) -> Result<Initializer> {
        let Symbol { ty, span, storage, .. } = self.program[symbol];
        if let TypeKind::Array(element, ArrayLength::Unknown) = self.program.types.kind(ty) {
            let length = ArrayLength::Fixed(parts.open_array.map_or(0, |open| open.1));
            self.program.symbols[symbol.index()].ty = self.array_of(element, length, span)?;
        } else if let Some((array, length)) = parts.open_array
            && let TypeKind::Array(element, _) = self.program.types.kind(array.ty)
        {
            if storage != Storage::Static {
                return Err(
                    self.error(span, "only a static object can initialise a flexible array member")
                );
            }
            let size = |ty| self.program.types.size_of(ty).unwrap_or(0);
            let end = array.bit_offset / 8 + length * size(element);
            self.program.symbols[symbol.index()].extra_size = end.saturating_sub(size(ty));
        }
        let items: Vec<_> = parts.items.into_values().map(|(item, _)| item).collect();
        Ok(match items[..] {
            [InitItem { value, .. }]
                if self.program[value].ty == self.program.types.unqualified(ty) =>
            {
                Initializer::Value(value)
            }
            _ => Initializer::Parts { bindings: parts.bindings, items },
        })
    }

    pub fn remember_if_const(&mut self, symbol: SymbolId, value: ExprId) {
        if self.is_read_only(self.program[symbol].ty) {
            self.const_values.insert(symbol, value);
        }
    }

    fn is_read_only(&self, ty: TypeId) -> bool {
        let qualifiers = self.program.types.qualifiers(ty);
        qualifiers.contains(Qualifiers::CONST) && !qualifiers.contains(Qualifiers::VOLATILE)
    }

    /// The constant in a scalar place that never changes. gcc lets a static initialiser read one.
    pub fn constant_in(&mut self, place: ExprId) -> Option<ExprId> {
        let Expr { ref kind, ty, span } = self.program[place];
        let ty = self.program.types.unqualified(ty);
        if !self.program.types.is_scalar(ty)
            || matches!(kind, ExprKind::Member { bits: Some(_), .. })
        {
            return None;
        }
        if let ExprKind::Symbol(symbol) = kind
            && let Some(&value) = self.const_values.get(symbol)
        {
            return self.program.is_constant(value).then_some(value);
        }
        if let Some(address) = self.program.constant_address(place)
            && let (Some(Base::String(string)), true) =
                (address.base, self.program.types.is_integer(ty))
        {
            let unit = self.code_unit(string, ty, address.bits as u64)?;
            return Some(self.integer(unit, ty, span));
        }
        match self.constant_items(place)?[..] {
            [InitItem { value, bit_width: None, .. }] if self.program[value].ty == ty => {
                Some(value)
            }
            _ => None,
        }
    }

    /// The items that initialise a place which is constant, or which is a compound literal.
    fn constant_items(&self, place: ExprId) -> Option<Vec<InitItem>> {
        let (initializer, offset) = match &self.program[place].kind {
            ExprKind::CompoundLiteral { initializer, .. } => (&**initializer, 0),
            _ => {
                let address = self.program.constant_address(place)?;
                let Base::Symbol(symbol) = address.base? else { return None };
                let symbol = &self.program[symbol];
                let is_literal = self.program[symbol.name].starts_with('(');
                match &symbol.definition {
                    Definition::Initialized(initializer)
                        if is_literal || self.is_read_only(symbol.ty) =>
                    {
                        (initializer, (address.bits as u64).checked_mul(8)?)
                    }
                    _ => return None,
                }
            }
        };
        let bits = self.bit_range(Slot {
            ty: self.program[place].ty,
            bit_offset: offset,
            bit_width: None,
        });
        let items = match initializer {
            &Initializer::Value(value) => &[InitItem { bit_offset: 0, bit_width: None, value }][..],
            Initializer::Parts { items, .. } => items,
        };
        let within = items.iter().filter(|item| bits.contains(&item.bit_offset));
        Some(
            within.map(|&item| InitItem { bit_offset: item.bit_offset - offset, ..item }).collect(),
        )
    }
}
