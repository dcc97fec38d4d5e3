//! Scalars in memory. The IR's accesses are little-endian, so for a big-endian target the bytes of
//! a number are reversed, and a bit-field fills each byte from its top.

use quod_ir::{Access, Action, Initial, reversed_bytes};
use quod_logic::{Sort, Term};

use super::Lowerer;

impl Lowerer<'_> {
    /// The IR's accesses that make up one of the source, each with its offset. The one with the
    /// most significant bits is first.
    pub fn pieces(&self, access: Access) -> Vec<(u64, Access)> {
        if !self.program.is_big_endian || access.shift == 0 && access.width.is_multiple_of(8) {
            return vec![(0, access)];
        }
        let (start, end) =
            (u32::from(access.shift), u32::from(access.shift) + u32::from(access.width));
        let piece = |byte: u32| {
            let (first, last) = (start.max(8 * byte), end.min(8 * byte + 8));
            (
                byte.into(),
                Access { shift: (8 * byte + 8 - last) as u8, width: (last - first) as u8 },
            )
        };
        (0..access.bytes()).map(piece).collect()
    }

    fn in_memory_order(&self, value: Term) -> Term {
        let is_number =
            matches!(self.terms.sort(value), Sort::Bits(width) if width.is_multiple_of(8));
        if self.program.is_big_endian && is_number {
            reversed_bytes(self.terms, value)
        } else {
            value
        }
    }

    /// What puts `value`, which has the width of the access, at `offset`.
    pub fn stored_form(&self, offset: u64, access: Access, value: Term) -> Vec<Initial> {
        let mut left = u32::from(access.width);
        let stored = |(byte, piece): (u64, Access)| {
            left -= u32::from(piece.width);
            let bits = if piece == access {
                value
            } else {
                self.terms.extract(value, left, piece.width.into())
            };
            Initial { offset: offset + byte, access: piece, value: self.in_memory_order(bits) }
        };
        self.pieces(access).into_iter().map(stored).collect()
    }

    pub fn store(&mut self, pointer: Term, access: Access, value: Term) {
        for Initial { offset, access, value } in self.stored_form(0, access, value) {
            let pointer = self.terms.advance(pointer, self.size(offset));
            self.emit(Action::Store { pointer, value, access });
        }
    }

    pub fn store_whole(&mut self, pointer: Term, value: Term) {
        self.store(pointer, Access::whole(self.terms.width(value)), value);
    }

    pub fn load_number(&mut self, start: Term, access: Access) -> Term {
        let terms = self.terms;
        let pieces = self.pieces(access).into_iter().map(|(offset, access)| {
            let pointer = terms.advance(start, self.size(offset));
            let bits = self.compute(Sort::Bits(access.width), |target| Action::Load {
                target,
                pointer,
                access,
            });
            self.in_memory_order(bits)
        });
        pieces.reduce(|high, low| terms.concat(high, low)).expect("an access has a bit")
    }
}
