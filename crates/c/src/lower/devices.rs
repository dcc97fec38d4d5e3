//! Device memory that the user declared: a read gives any value, and a write changes nothing.

use quod_c_syntax::Span;
use quod_c_syntax::tree::SymbolId;
use quod_c_syntax::types::BitField;
use quod_ir::{Action, Assumed, Fill, Origin, Property, object};
use quod_logic::{OBJECT_BITS, Sort, Term};

use super::Lowerer;
use super::place::Memory;
use crate::shape::Shape;
use crate::{Device, Source};

impl Lowerer<'_> {
    /// Whether one device has all of `size` bytes from `address`.
    fn is_device_address(&self, address: Term, size: u64) -> Term {
        let terms = self.terms;
        terms.any(self.options.devices.iter().filter_map(|device| {
            let last = self.size(device.size.checked_sub(size)?);
            Some(terms.ule(terms.sub(address, self.size(device.address)), last))
        }))
    }

    pub fn is_in_device(&self, memory: &Memory, size: u64) -> Term {
        if memory.is_named || self.options.devices.is_empty() {
            return Term::FALSE;
        }
        let terms = self.terms;
        let fixed = terms.bits(OBJECT_BITS, object::FIXED.into());
        let is_fixed = terms.eq(terms.object_of(memory.pointer), fixed);
        terms.and(is_fixed, self.is_device_address(terms.offset_of(memory.pointer), size))
    }

    /// Leaves out the executions that put the object of `pointer` over a device.
    pub fn keep_out_of_devices(&mut self, pointer: Term, address: Term) {
        if self.options.devices.is_empty() {
            return;
        }
        let terms = self.terms;
        let size =
            self.compute(Sort::bits(self.width), |target| Action::SizeOf { target, pointer });
        let base = terms.sub(address, terms.offset_of(pointer));
        let covers = |it: &Device| terms.ule(terms.sub(self.size(it.address), base), size);
        let covers = terms.any(self.options.devices.iter().map(covers));
        let overlaps = terms.or(covers, self.is_device_address(base, 1));
        // What is in no object has no size, and a caller's object has no known one.
        let is_sized =
            terms.ult(terms.sub(size, self.size(1)), self.size(self.program.max_size() - 1));
        self.assume(Property::Holds(terms.not(terms.and(is_sized, overlaps))), Assumed::Stated);
    }

    /// No object of the program lies in a device.
    pub fn pointer_at_run_time(&mut self, address: Term) -> Term {
        let (terms, sort) = (self.terms, Sort::pointer(self.width));
        self.choose(
            self.is_device_address(address, 1).into(),
            |_| terms.pointer(terms.bits(OBJECT_BITS, object::FIXED.into()), address),
            |this| this.compute(sort, |target| Action::FromAddress { target, address }),
        )
    }

    /// A value that comes from outside, and is of `symbol` if that is known.
    pub fn volatile_value(
        &mut self,
        shape: Shape,
        bits: Option<BitField>,
        span: Span,
        symbol: Option<SymbolId>,
    ) -> Term {
        if let Shape::Aggregate { size, align } = shape {
            return self.temporary_object(size, align, Fill::Any);
        }
        let span = self.blame(span);
        let input = self.input(
            &self.text(span),
            Origin::Volatile,
            shape,
            Source { symbol, span: Some(span) },
        );
        let any = self.arbitrary(shape, input);
        bits.map_or(any, |bits| self.wrap_to_field(any, bits, shape))
    }
}
