//! Reading and writing places, with the checks that guard it.

use quod_c_syntax::tree::ExprId;
use quod_c_syntax::types::{BitField, Qualifiers};
use quod_ir::{Access, Action, CheckKind, Property};
use quod_logic::Term;

use super::Lowerer;
use super::place::{Memory, Place};
use crate::Purpose;
use crate::shape::Shape;

fn unwritten() -> String {
    "the value is used before it is written".into()
}

impl Lowerer<'_> {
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
        let bytes = self.bytes_accessed(memory, self.shape_of(id));
        let property = Property::Accessible { pointer, size: self.size(bytes), write };
        self.when(terms.not(self.is_in_device(memory, bytes)), |this| {
            this.require(CheckKind::Pointer, span, property, failure)
        });
        self.check_alignment(memory, span);
    }

    fn bytes_accessed(&self, memory: &Memory, shape: Shape) -> u64 {
        match shape {
            Shape::Aggregate { size, .. } => size,
            _ => self.access(memory, shape).bytes().into(),
        }
    }

    pub fn load(&mut self, id: ExprId) -> Term {
        let place = self.place(id);
        self.check_access(&place, id, false);
        self.fetch(&place, id)
    }

    /// The value in a place whose access has been checked.
    pub fn fetch(&mut self, place: &Place, id: ExprId) -> Term {
        let (shape, span) = (self.shape_of(id), self.tree[id].span);
        match *place {
            Place::Memory(memory) => self.choose(
                self.is_in_device(&memory, self.bytes_accessed(&memory, shape)).into(),
                |this| this.volatile_value(shape, memory.bits, span, None),
                |this| this.fetch_stored(memory, id),
            ),
            Place::Variable { variable, written } => {
                if let Some(written) = written {
                    self.require(
                        CheckKind::Uninit,
                        span,
                        Property::Holds(self.read(written)),
                        unwritten,
                    );
                }
                self.read(variable)
            }
        }
    }

    fn fetch_stored(&mut self, memory: Memory, id: ExprId) -> Term {
        let (shape, span) = (self.shape_of(id), self.tree[id].span);
        let mut value = memory.pointer;
        if shape.is_scalar() {
            let access = self.access(&memory, shape);
            for (offset, access) in self.pieces(access).into_iter().filter(|_| !memory.is_read_only)
            {
                let pointer = self.terms.advance(memory.pointer, self.size(offset));
                self.require(
                    CheckKind::Uninit,
                    span,
                    Property::Written { pointer, access },
                    unwritten,
                );
            }
            value = self.load_bits(memory.pointer, access, shape);
            self.note_value(value, self.tree[id].ty);
        }
        let qualifiers = self.tree.types.qualifiers(self.tree[id].ty);
        if qualifiers.contains(Qualifiers::VOLATILE) && self.options.purpose == Purpose::Check {
            value = self.volatile_read(memory.pointer, value, id, memory.bits);
        }
        value
    }

    pub fn load_bits(&mut self, pointer: Term, access: Access, shape: Shape) -> Term {
        if shape == Shape::Pointer {
            return self.compute(self.sort(shape), |target| Action::Load {
                target,
                pointer,
                access,
            });
        }
        let bits = self.load_number(pointer, access);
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
                this.volatile_value(shape, bits, span, Some(symbol))
            };
            value = self.choose(is_inside.into(), any, |_| value);
        }
        value
    }

    pub fn wrap_to_field(&self, value: Term, bits: BitField, shape: Shape) -> Term {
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
            (Place::Memory(memory), _) => {
                let is_stored =
                    self.terms.not(self.is_in_device(&memory, self.bytes_accessed(&memory, shape)));
                if let Shape::Aggregate { size, .. } = shape {
                    self.when(is_stored, |this| this.copy(memory.pointer, value, size));
                    return self.terms.ite(is_stored, memory.pointer, value);
                }
                let stored =
                    memory.bits.map_or(value, |bits| self.terms.resize(value, bits.width, false));
                self.when(is_stored, |this| {
                    this.store(memory.pointer, this.access(&memory, shape), stored)
                });
                memory.bits.map_or(value, |bits| self.wrap_to_field(value, bits, shape))
            }
        }
    }

    pub fn copy(&mut self, to: Term, from: Term, size: u64) {
        if size > 0 {
            self.emit(Action::Copy { to, from, size: self.size(size) });
        }
    }
}
