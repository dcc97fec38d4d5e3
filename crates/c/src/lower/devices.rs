//! Device memory that the user declared: a read gives any value, and a write changes nothing.

use quod_c_syntax::Span;
use quod_c_syntax::tree::SymbolId;
use quod_c_syntax::types::BitField;
use quod_ir::{Action, Fill, Origin, object};
use quod_logic::{OBJECT_BITS, Sort, Term};

use super::Lowerer;
use super::place::Memory;
use crate::Source;
use crate::shape::Shape;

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
