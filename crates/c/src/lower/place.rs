//! Places, and the checks that guard reading and writing them.

use quod_c_syntax::tree::{BinaryOp, ExprId, ExprKind, Storage, SymbolId};
use quod_c_syntax::types::{ArrayLength, BitField, Qualifiers, TypeId, TypeKind};
use quod_ir::{Access, Action, CheckKind, Fill, Origin, Property, VariableId};
use quod_logic::{Sort, Term};

use super::Lowerer;
use super::expression::Effects;
use super::locals::Local;
use crate::shape::Shape;
use crate::{Purpose, Source};

#[derive(Clone, Copy)]
pub(super) enum Place {
    Variable { variable: VariableId, written: Option<VariableId> },
    Memory(Memory),
}

#[derive(Clone, Copy)]
pub(super) struct Memory {
    pub pointer: Term,
    bits: Option<BitField>,
    /// Each subscript of an array of known length is within it.
    in_rows: Term,
    /// No other subscript is so large that its offset wraps around.
    no_wrap: Term,
    /// Whether `in_rows` implies that the place is within a live object.
    is_named: bool,
    is_read_only: bool,
    /// Whether a subscript is not a constant, so that even a safe access counts as a check.
    is_computed: bool,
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
                _ => Memory::at(self.value(pointer)),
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
        Memory { pointer, in_rows, no_wrap, ..memory }
    }

    /// `pointer[index]`, or `pointer[-index]`.
    fn element(&mut self, pointer: ExprId, index: ExprId, is_backward: bool) -> Memory {
        let (tree, terms) = (self.tree, self.terms);
        let (base, array) = match tree[pointer].kind {
            ExprKind::Decay(array) if !is_backward => (self.memory(array), Some(array)),
            _ => (Memory::at(self.value(pointer)), None),
        };
        let effects = self.effects(index);
        let mut memory = self.keep_memory(base, effects);
        let (count, is_signed) = (self.value(index), self.shape_of(index).is_signed());
        let step = self.step_of(tree[pointer].ty);
        memory.pointer = self.displace(memory.pointer, (count, is_signed), step, is_backward);
        memory.is_computed |= terms.value(count).is_none();

        match array.and_then(|array| self.row_condition(array, count, is_signed)) {
            Some(in_row) => memory.in_rows = terms.and(memory.in_rows, in_row),
            None => {
                memory.is_named = false;
                // A model's indices count up from zero, so they leave an object before they wrap.
                if self.frame.model.is_none() {
                    let fits = self.offset_fits(count, is_signed, step);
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
    fn offset_fits(&self, count: Term, is_signed: bool, step: Term) -> Term {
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

    fn access(&self, memory: &Memory, shape: Shape) -> Access {
        match memory.bits {
            Some(BitField { shift, width }) => Access { shift: shift as u8, width: width as u8 },
            None => Access::whole(self.sort(shape).width()),
        }
    }

    /// The `pointer` check of one access to `place`, which the expression `id` designates.
    pub fn check_access(&mut self, place: &Place, id: ExprId, write: bool) {
        let Place::Memory(memory) = place else { return };
        let (terms, span) = (self.terms, self.tree[id].span);
        let is_safe_in_rows = memory.is_named && !(write && memory.is_read_only);
        let failure = || {
            String::from(match (is_safe_in_rows, write) {
                (true, _) => "the index is out of bounds",
                (_, true) => "the write is null, out of bounds, freed, out of scope or read-only",
                (_, false) => "the read is null, out of bounds, freed or out of scope",
            })
        };
        if memory.in_rows != Term::TRUE || is_safe_in_rows && memory.is_computed {
            self.require(CheckKind::Pointer, span, Property::Holds(memory.in_rows), failure);
        }
        if is_safe_in_rows {
            return;
        }
        let mut pointer = memory.pointer;
        if self.has_callers && memory.no_wrap != Term::TRUE {
            // A wrapped offset is out of bounds, which for a caller's pointer is not a failure.
            let offset =
                terms.ite(memory.no_wrap, terms.offset_of(pointer), terms.ones(self.width));
            pointer = terms.pointer(terms.object_of(pointer), offset);
        } else if memory.no_wrap != Term::TRUE {
            self.require(CheckKind::Pointer, span, Property::Holds(memory.no_wrap), failure);
        }
        let size = self.size(match self.shape_of(id) {
            Shape::Aggregate { size, .. } => size,
            shape => self.access(memory, shape).bytes().into(),
        });
        self.require(
            CheckKind::Pointer,
            span,
            Property::Accessible { pointer, size, write },
            failure,
        );
    }

    pub fn load(&mut self, id: ExprId) -> Term {
        let place = self.place(id);
        self.check_access(&place, id, false);
        self.fetch(&place, id)
    }

    /// The value in a place whose access has been checked.
    pub fn fetch(&mut self, place: &Place, id: ExprId) -> Term {
        let (shape, span) = (self.shape_of(id), self.tree[id].span);
        let failure = || "the value is used before it is written".to_owned();
        let memory = match *place {
            Place::Memory(memory) => memory,
            Place::Variable { variable, written } => {
                if let Some(written) = written {
                    self.require(
                        CheckKind::Uninit,
                        span,
                        Property::Holds(self.read(written)),
                        failure,
                    );
                }
                return self.read(variable);
            }
        };
        let mut value = memory.pointer;
        if shape.is_scalar() {
            let (pointer, access) = (memory.pointer, self.access(&memory, shape));
            if !memory.is_read_only {
                self.require(
                    CheckKind::Uninit,
                    span,
                    Property::Written { pointer, access },
                    failure,
                );
            }
            value = self.load_bits(pointer, access, shape);
        }
        let qualifiers = self.tree.types.qualifiers(self.tree[id].ty);
        if qualifiers.contains(Qualifiers::VOLATILE) && self.options.purpose == Purpose::Check {
            value = self.volatile_read(memory.pointer, value, id, memory.bits);
        }
        value
    }

    pub fn load_bits(&mut self, pointer: Term, access: Access, shape: Shape) -> Term {
        let sort =
            if shape == Shape::Pointer { self.sort(shape) } else { Sort::Bits(access.width) };
        let bits = self.compute(sort, |target| Action::Load { target, pointer, access });
        match shape {
            // Unknown bytes may hold any bits, but a `_Bool` is 0 or 1.
            Shape::Bool => self.terms.bool_to_bits(self.truth(bits, shape), 8),
            Shape::Int(integer) => self.terms.resize(bits, integer.bits, integer.signed),
            _ => bits,
        }
    }

    /// Any value, if `pointer` is in a volatile global; otherwise `stored`.
    fn volatile_read(
        &mut self,
        pointer: Term,
        stored: Term,
        id: ExprId,
        bits: Option<BitField>,
    ) -> Term {
        let (terms, shape, span) = (self.terms, self.shape_of(id), self.tree[id].span);
        let mut value = stored;
        for (symbol, object) in self.volatile_globals(id) {
            let is_inside = terms.eq(terms.object_of(pointer), terms.object_of(object));
            let name = &self.user[self.user[symbol].name];
            let any = |this: &mut Self| {
                this.trust("volatile", name.to_owned(), Some(this.user[symbol].span));
                if let Shape::Aggregate { size, align } = shape {
                    return this.temporary_object(size, align, Fill::Any);
                }
                let source = Source { symbol: Some(symbol), span: Some(span) };
                let input = this.input(&this.text(span), Origin::Volatile, shape, source);
                let any = this.arbitrary(shape, input);
                bits.map_or(any, |bits| this.wrap_to_field(any, bits, shape))
            };
            value = self.choose(is_inside.into(), any, |_| value);
        }
        value
    }

    fn wrap_to_field(&self, value: Term, bits: BitField, shape: Shape) -> Term {
        let field = self.terms.resize(value, bits.width, false);
        self.terms.resize(field, self.terms.width(value), shape.is_signed())
    }

    /// Stores to a place whose access has been checked, and gives what it then holds.
    pub fn write(&mut self, place: &Place, value: Term, shape: Shape) -> Term {
        match (*place, shape) {
            (Place::Variable { variable, written }, _) => {
                self.assign(variable, value);
                if let Some(written) = written {
                    self.silently(|this| this.assign(written, Term::TRUE));
                }
                if self.terms.value(value).is_some() { value } else { self.read(variable) }
            }
            (Place::Memory(memory), Shape::Aggregate { size, .. }) => {
                self.copy(memory.pointer, value, size);
                memory.pointer
            }
            (Place::Memory(memory), _) => {
                let (pointer, access) = (memory.pointer, self.access(&memory, shape));
                let stored =
                    memory.bits.map_or(value, |bits| self.terms.resize(value, bits.width, false));
                self.emit(Action::Store { pointer, value: stored, access });
                memory.bits.map_or(value, |bits| self.wrap_to_field(value, bits, shape))
            }
        }
    }

    pub fn copy(&mut self, to: Term, from: Term, size: u64) {
        if size > 0 {
            self.emit(Action::Copy { to, from, size: self.size(size) });
        }
    }

    /// The bytes that a pointer of this type moves by in one step.
    pub fn step_of(&mut self, pointer: TypeId) -> Term {
        self.size_of(self.tree.types.pointee(pointer).unwrap_or(TypeId::CHAR))
    }
}
