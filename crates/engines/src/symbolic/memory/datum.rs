//! A few bytes of memory, which may be a number or a pointer.

use quod_ir::{Access, object, reversed_bytes};
use quod_logic::{Sort, Term, mask};

use super::{Heap, Memory};

/// In place of an object: the bytes are a number that was written, or one that was not.
const NUMBER: u32 = u32::MAX >> 1;
const UNWRITTEN: u32 = NUMBER - 1;

/// A pointer has zero `bits`, and a number has a zero `offset`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Datum {
    /// Whole bytes, up to 16.
    pub bits: Term,
    pub object: Term,
    pub offset: Term,
    /// A Boolean for all of the bits, or a mask.
    pub written: Term,
}

impl Memory<'_> {
    pub(super) fn bytes(&self, datum: Datum) -> u64 {
        (self.terms.width(datum.bits) / 8).into()
    }

    /// Zero counts as the null pointer, so that a choice between pointers stays one.
    pub(super) fn datum(&self, value: Term) -> Datum {
        let (terms, written) = (self.terms, Term::TRUE);
        if terms.sort(value).is_pointer() {
            let (object, offset) = (terms.object_of(value), terms.offset_of(value));
            return Datum { bits: self.offset(0), object, offset, written };
        }
        let object = if terms.value(value) == Some(0) { object::NULL } else { NUMBER };
        Datum { bits: value, object: self.number(object), offset: self.offset(0), written }
    }

    pub(super) fn unwritten(&self, bits: Term) -> Datum {
        let written = Term::from(!self.tracks_written);
        Datum { object: self.number(UNWRITTEN), written, ..self.datum(bits) }
    }

    /// Whether it may be a pointer to some object.
    pub(super) fn may_point(&mut self, datum: Datum) -> bool {
        self.object_cases(datum.object).iter().any(|case| is_real(case.0))
    }

    pub(super) fn choose(&self, condition: Term, a: Datum, b: Datum) -> Datum {
        let terms = self.terms;
        if a == b || terms.value(condition).is_some() {
            return if condition == Term::FALSE { b } else { a };
        }
        let is_zero =
            |d: Datum| d.object == self.number(object::NULL) && terms.value(d.offset) == Some(0);
        let object = match self.number(NUMBER) {
            number if (a.object == number && is_zero(b)) || (b.object == number && is_zero(a)) => {
                number
            }
            _ => terms.ite(condition, a.object, b.object),
        };
        let written = match terms.sort(a.written) == terms.sort(b.written) {
            true => terms.ite(condition, a.written, b.written),
            false => terms.ite(condition, self.written_mask(a), self.written_mask(b)),
        };
        let (bits, offset) =
            (terms.ite(condition, a.bits, b.bits), terms.ite(condition, a.offset, b.offset));
        Datum { bits, object, offset, written }
    }

    pub(super) fn written_mask(&self, datum: Datum) -> Term {
        let (terms, width) = (self.terms, self.terms.width(datum.bits));
        match terms.sort(datum.written) {
            Sort::Bool => terms.ite(datum.written, terms.ones(width), terms.bits(width, 0)),
            _ => datum.written,
        }
    }

    /// The bytes as a number. This takes the address of what they point to.
    pub(super) fn as_number(&mut self, datum: Datum) -> Term {
        if self.bytes(datum) != self.pointer_bytes
            || self.terms.value(datum.object) == Some(NUMBER.into())
        {
            return datum.bits;
        }
        let objects = self.object_cases(datum.object);
        self.scattered.extend(objects.iter().map(|case| case.0).filter(|&number| is_real(number)));
        let address = self.address(datum.object, datum.offset, true);
        self.terms.add(self.in_memory_order(address), datum.bits)
    }

    fn in_memory_order(&self, address: Term) -> Term {
        if self.program.is_big_endian { reversed_bytes(self.terms, address) } else { address }
    }

    pub(super) fn as_pointer(&mut self, heap: &Heap, datum: Datum) -> Term {
        let terms = self.terms;
        let is_number = self.is_object(datum.object, NUMBER);
        if is_number == Term::FALSE && self.is_object(datum.object, UNWRITTEN) == Term::FALSE {
            return terms.pointer(datum.object, datum.offset);
        }
        let mut object = self.number(object::NULL);
        for &(number, condition) in self.object_cases(datum.object).iter() {
            let own = match number {
                NUMBER => continue,
                UNWRITTEN => self.wild_object(datum.bits),
                _ => self.number(number),
            };
            object = terms.ite(condition, own, object);
        }
        let stored = terms.pointer(object, datum.offset);
        if is_number == Term::FALSE {
            return stored;
        }
        terms.ite(is_number, self.pointer_at(heap, self.in_memory_order(datum.bits)), stored)
    }

    fn wild_object(&self, bits: Term) -> Term {
        self.terms.ite(
            self.terms.is_zero(bits),
            self.number(object::NULL),
            self.number(object::WILD),
        )
    }

    /// A number that was written unless `is_unwritten`.
    fn number_datum(&self, bits: Term, is_unwritten: Term, written: Term) -> Datum {
        let plain = self.datum(bits);
        Datum {
            object: self.terms.ite(is_unwritten, self.number(UNWRITTEN), plain.object),
            written,
            ..plain
        }
    }

    pub(super) fn slice(&mut self, datum: Datum, from: u64, bytes: u64) -> Datum {
        if bytes == self.bytes(datum) {
            return datum;
        }
        let terms = self.terms;
        let part = |whole| terms.extract(whole, 8 * from as u32, 8 * bytes as u32);
        let written = if terms.sort(datum.written) == Sort::Bool {
            datum.written
        } else {
            part(datum.written)
        };
        let (bits, is_unwritten) =
            (part(self.as_number(datum)), self.is_object(datum.object, UNWRITTEN));
        self.number_datum(bits, is_unwritten, written)
    }

    /// `low`, and `high` after it.
    pub(super) fn append(&mut self, low: Option<Datum>, high: Datum) -> Datum {
        let (terms, Some(low)) = (self.terms, low) else { return high };
        let bits = terms.concat(self.as_number(high), self.as_number(low));
        let written = match terms.sort(low.written) == Sort::Bool && low.written == high.written {
            true => low.written,
            false => terms.concat(self.written_mask(high), self.written_mask(low)),
        };
        let is_unwritten =
            terms.or(self.is_object(low.object, UNWRITTEN), self.is_object(high.object, UNWRITTEN));
        self.number_datum(bits, is_unwritten, written)
    }

    /// `old` with the bits of a bit-field replaced by `value`.
    pub(super) fn splice(&mut self, old: Datum, value: Term, access: Access) -> Datum {
        let (terms, width) = (self.terms, self.terms.width(old.bits));
        let (start, end) = (u32::from(access.shift), u32::from(access.shift + access.width));
        let (whole, mut bits) = (self.as_number(old), value);
        if start > 0 {
            bits = terms.concat(bits, terms.extract(whole, 0, start));
        }
        if end < width {
            bits = terms.concat(terms.extract(whole, end, width - end), bits);
        }
        let field = terms.bits(width, mask(access.width.into()) << start);
        let written = if old.written == Term::TRUE {
            old.written
        } else {
            terms.or(self.written_mask(old), field)
        };
        Datum { written, ..self.datum(bits) }
    }
}

/// Whether a datum's object is an object.
pub fn is_real(number: u32) -> bool {
    (object::FIRST_STATIC..UNWRITTEN).contains(&number)
}
