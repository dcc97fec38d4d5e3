//! Places, and what their subscripts must satisfy.

use quod_c_syntax::tree::{BinaryOp, ExprId, ExprKind, Storage, SymbolId};
use quod_c_syntax::types::{ArrayLength, BitField, TypeId, TypeKind};
use quod_ir::{CheckKind, VariableId};
use quod_logic::Term;

use super::Lowerer;
use super::locals::Local;
use super::order::Effects;
use crate::shape::Shape;

#[derive(Clone, Copy)]
pub(super) enum Place {
    Variable { variable: VariableId, written: Option<VariableId> },
    Memory(Memory),
}

#[derive(Clone, Copy)]
pub(super) struct Memory {
    pub pointer: Term,
    pub bits: Option<BitField>,
    /// Each subscript of an array of known length is within it.
    pub in_rows: Term,
    /// No other subscript is so large that its offset wraps around.
    pub no_wrap: Term,
    /// Whether `in_rows` implies that the place is within a live object.
    pub is_named: bool,
    pub is_read_only: bool,
    /// Whether a subscript is not a constant, so that even a safe access counts as a check.
    pub is_computed: bool,
    /// The pointer that was followed to it, and the alignment that its type asks for.
    pub through: Option<(Term, u64)>,
}

impl Memory {
    pub fn at(pointer: Term) -> Self {
        Self {
            pointer,
            bits: None,
            in_rows: Term::TRUE,
            no_wrap: Term::TRUE,
            is_named: false,
            is_read_only: false,
            is_computed: false,
            through: None,
        }
    }

    /// A whole object that is alive.
    pub fn named(pointer: Term, is_read_only: bool) -> Self {
        Self { is_named: true, is_read_only, ..Self::at(pointer) }
    }
}

impl Lowerer<'_> {
    pub fn place(&mut self, id: ExprId) -> Place {
        let tree = self.tree;
        Place::Memory(match &tree[id].kind {
            &ExprKind::Symbol(symbol) => {
                return match tree[symbol].storage {
                    Storage::Automatic | Storage::Parameter => self.local_place(symbol),
                    Storage::Static | Storage::Function => self.global_place(symbol),
                };
            }
            &ExprKind::String(string) => {
                let align = tree.types.align_of(tree[id].ty);
                Memory::named(self.literal(tree.string(string), align), true)
            }
            &ExprKind::Deref(pointer) => match tree[pointer].kind {
                ExprKind::Binary(
                    op @ (BinaryOp::PointerAdd | BinaryOp::PointerSub),
                    base,
                    index,
                ) => self.element(base, index, op == BinaryOp::PointerSub),
                _ => self.pointee(pointer),
            },
            &ExprKind::Index { pointer, index } => self.element(pointer, index, false),
            &ExprKind::Member { base, offset, bits, .. } => {
                let base = self.memory(base);
                Memory {
                    pointer: self.terms.advance(base.pointer, self.size(offset)),
                    bits,
                    ..base
                }
            }
            ExprKind::CompoundLiteral { symbol, initializer } => {
                self.initialize(*symbol, initializer);
                return self.local_place(*symbol);
            }
            &ExprKind::Temporary(value) => Memory::named(self.value(value), false),
            _ => Memory::named(self.value(id), false),
        })
    }

    fn pointee(&mut self, pointer: ExprId) -> Memory {
        let (value, types) = (self.value(pointer), &self.tree.types);
        let ty =
            types.pointee(self.tree[pointer].ty).filter(|_| self.asks_for(CheckKind::Alignment));
        Memory { through: ty.map(|ty| (value, types.align_of(ty))), ..Memory::at(value) }
    }

    pub fn local_place(&mut self, symbol: SymbolId) -> Place {
        match self.local(symbol) {
            Local::Variable { variable, written } => Place::Variable { variable, written },
            Local::Object { pointer, .. } => {
                Place::Memory(Memory::named(self.read(pointer), false))
            }
        }
    }

    /// A place whose address is taken, or that has parts.
    pub fn memory(&mut self, id: ExprId) -> Memory {
        match self.place(id) {
            Place::Memory(memory) => memory,
            Place::Variable { .. } => {
                let span = self.tree[id].span;
                self.unmodelled(span, "the address of a variable, in the length of an array");
                Memory::at(self.indeterminate(Shape::Pointer, span))
            }
        }
    }

    pub fn keep_place(&mut self, place: Place, effects: Effects) -> Place {
        match place {
            Place::Memory(memory) => Place::Memory(self.keep_memory(memory, effects)),
            variable => variable,
        }
    }

    fn keep_memory(&mut self, memory: Memory, effects: Effects) -> Memory {
        let [pointer, in_rows, no_wrap] = [memory.pointer, memory.in_rows, memory.no_wrap]
            .map(|term| self.keep(term, Shape::Pointer, effects));
        let through = memory
            .through
            .map(|(pointer, align)| (self.keep(pointer, Shape::Pointer, effects), align));
        Memory { pointer, in_rows, no_wrap, through, ..memory }
    }

    /// `pointer[index]`, or `pointer[-index]`.
    fn element(&mut self, pointer: ExprId, index: ExprId, is_backward: bool) -> Memory {
        let (tree, terms) = (self.tree, self.terms);
        let (base, array) = match tree[pointer].kind {
            ExprKind::Decay(array) if !is_backward => (self.memory(array), Some(array)),
            _ => (self.pointee(pointer), None),
        };
        let effects = self.effects(index);
        let mut memory = self.keep_memory(base, effects);
        let (count, is_signed) = (self.value(index), self.shape_of(index).is_signed());
        let step = self.step_of(tree[pointer].ty);
        let start = memory.pointer;
        memory.pointer = self.displace(memory.pointer, (count, is_signed), step, is_backward);
        memory.is_computed |= terms.value(count).is_none();

        match array.and_then(|array| self.row_condition(array, count, is_signed)) {
            Some(in_row) => memory.in_rows = terms.and(memory.in_rows, in_row),
            None => {
                memory.is_named = false;
                // A model's indices count up from zero, so they leave an object before they wrap.
                if self.frame.model.is_none() {
                    let mut fits = self.offset_fits(count, is_signed, step);
                    // `\valid` speaks of the exact address, so a contract can promise no more than this.
                    if fits != Term::TRUE && !is_backward && !self.user.acsl.is_empty() {
                        fits =
                            terms.or(fits, self.address_is_exact(start, (count, is_signed), step));
                    }
                    memory.no_wrap = terms.and(memory.no_wrap, fits);
                }
            }
        }
        memory
    }

    /// What it takes for `index` to be within `array`, if its own length bounds its subscripts.
    fn row_condition(&mut self, array: ExprId, index: Term, is_signed: bool) -> Option<Term> {
        let (tree, terms) = (self.tree, self.terms);
        let TypeKind::Array(element, length) = tree.types.kind(tree[array].ty) else { return None };
        if matches!(length, ArrayLength::Fixed(0 | 1)) && self.is_last_member(array) {
            return None;
        }
        let length = self.array_length(length)?;
        let index_width = terms.width(index);
        let in_row = match terms.value(length) {
            // At the index's own width, where a negative index is a large unsigned one.
            Some(length) if length >> (index_width - 1) == 0 => {
                terms.ult(index, terms.bits(index_width, length))
            }
            _ => {
                let width = index_width.max(self.width);
                terms.ult(terms.resize(index, width, is_signed), terms.resize(length, width, false))
            }
        };
        let is_whole_object = matches!(tree[array].kind, ExprKind::Symbol(_) | ExprKind::String(_))
            && !tree.types.is_array(element);
        let by_rows = self.options.property.is_none();
        (by_rows || is_whole_object || in_row == Term::TRUE).then_some(in_row)
    }

    /// Whether `place` is a member that nothing follows, and so may stand for a flexible array.
    fn is_last_member(&self, place: ExprId) -> bool {
        let ExprKind::Member { base, field, .. } = self.tree[place].kind else { return false };
        let record = self.tree.types.as_record(self.tree[base].ty);
        record.is_some_and(|record| record.is_union || field as usize + 1 == record.fields.len())
            || self.tree.types.size_of(self.tree[place].ty) == Some(0)
    }

    /// Whether `count` steps, either way, are no more bytes than the largest object has.
    pub fn offset_fits(&self, count: Term, is_signed: bool, step: Term) -> Term {
        let (terms, width) = (self.terms, self.terms.width(count));
        let Some(step) = terms.value(step) else {
            let narrow = terms.resize(count, self.width, is_signed);
            let wraps = terms.binary(quod_logic::BinaryOp::MulOverflows, narrow, step);
            return terms.and(self.offset_fits(count, is_signed, self.size(1)), terms.not(wraps));
        };
        let most = u128::from(self.program.max_size()) / step.max(1);
        if most >= quod_logic::mask(width - u32::from(is_signed)) {
            return Term::TRUE;
        }
        let most = terms.bits(width, most);
        match is_signed {
            true => terms.and(terms.sle(terms.neg(most), count), terms.sle(count, most)),
            false => terms.ule(count, most),
        }
    }

    /// Whether the offset that is `count` steps on from `start` is a signed offset, with no wrap.
    fn address_is_exact(&self, start: Term, (count, is_signed): (Term, bool), step: Term) -> Term {
        const WIDE: u32 = 128;
        let terms = self.terms;
        if terms.width(count) > self.width || terms.value(step).is_none_or(|step| step >> 32 != 0) {
            return Term::FALSE;
        }
        let bytes =
            terms.mul(terms.resize(count, WIDE, is_signed), terms.resize(step, WIDE, false));
        let offset = terms.add(terms.resize(terms.offset_of(start), WIDE, true), bytes);
        let most = terms.bits(WIDE, self.program.max_size().into());
        terms.and(terms.sle(terms.neg(most), offset), terms.sle(offset, most))
    }

    /// The bytes that a pointer of this type moves by in one step.
    pub fn step_of(&mut self, pointer: TypeId) -> Term {
        self.size_of(self.tree.types.pointee(pointer).unwrap_or(TypeId::CHAR))
    }
}
