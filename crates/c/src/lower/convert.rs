//! Conversions between scalars.

use quod_c_syntax::Span;
use quod_c_syntax::types::Integer;
use quod_ir::{Action, Assumed, CheckKind, Property, object};
use quod_logic::{
    BinaryOp, FloatBinary, FloatFormat, FloatUnary, Sort, Term, UnaryOp, pointer_parts,
};

use super::Lowerer;
use crate::shape::Shape;

impl Lowerer<'_> {
    pub fn convert(&mut self, value: Term, from: Shape, to: Shape, span: Span) -> Term {
        let (terms, sort) = (self.terms, self.sort(to));
        let float = |op, format| terms.unary(UnaryOp::Float(op, format), value, sort);
        match (from, to) {
            _ if from == to => value,
            (_, Shape::Void) => Term::FALSE,
            (_, Shape::Aggregate { .. }) => value,
            (_, Shape::Bool) => terms.bool_to_bits(self.truth(value, from), 8),
            (Shape::Float(from), Shape::Float(to)) => {
                let result = float(FloatUnary::Convert(to), from);
                if to.width() < from.width() {
                    self.check_float((result, to), &[(value, from)], span);
                }
                result
            }
            (Shape::Float(format), Shape::Int(integer)) => {
                self.require_in_range(value, format, integer, span);
                float(
                    if integer.signed { FloatUnary::ToSigned } else { FloatUnary::ToUnsigned },
                    format,
                )
            }
            (_, Shape::Float(format)) if from.is_signed() => float(FloatUnary::FromSigned, format),
            (_, Shape::Float(format)) => float(FloatUnary::FromUnsigned, format),
            (Shape::Pointer, _) => terms.resize(self.address_of(value), sort.width(), true),
            (_, Shape::Pointer) => {
                self.pointer_at(terms.resize(value, self.width, from.is_signed()))
            }
            _ => terms.resize(value, sort.width(), from.is_signed()),
        }
    }

    /// Converts what is passed or returned where the caller and the callee disagree on its type.
    pub fn pass(&mut self, value: Term, from: Shape, to: Shape, span: Span) -> Term {
        if from.passes_for(to) {
            return self.convert(value, from, to, span);
        }
        self.unmodelled(span, "a call whose types do not match the function's");
        self.indeterminate(to, span)
    }

    pub fn address_of(&mut self, pointer: Term) -> Term {
        match self.terms.value(self.terms.object_of(pointer)) {
            Some(number) if number < object::FIRST_STATIC.into() => self.terms.offset_of(pointer),
            _ => {
                let sort = Sort::bits(self.width);
                let address = self.compute(sort, |target| Action::AddressOf { target, pointer });
                self.keep_out_of_devices(pointer, address);
                address
            }
        }
    }

    pub fn pointer_at(&mut self, address: Term) -> Term {
        match self.terms.value(address).map(|bits| pointer_parts(bits).1) {
            Some(0) => self.null(),
            // No object's address has been taken before the program starts.
            Some(address) if self.frame.is_unchecked => {
                self.terms.constant_pointer(self.width, object::FIXED, address)
            }
            _ => self.pointer_at_run_time(address),
        }
    }

    /// The whole part of a float must fit the integer type that it is converted to.
    fn require_in_range(&mut self, value: Term, format: FloatFormat, integer: Integer, span: Span) {
        let terms = self.terms;
        let constant = |number: f64| terms.bits(format.width(), format.encode(number));
        let apply = |op, a, b| terms.binary(BinaryOp::Float(op, format), a, b);
        let limit = 2f64.powi((integer.bits - u32::from(integer.signed)) as i32);
        let least = constant(if integer.signed { -limit } else { 0.0 });
        // One less than the least value, which rounds to that value if the format is too coarse.
        let below = apply(FloatBinary::Sub, least, constant(1.0));
        let is_coarse =
            below == least && terms.value(least) != Some(format.encode(f64::NEG_INFINITY));
        let is_above =
            apply(if is_coarse { FloatBinary::Le } else { FloatBinary::Lt }, below, value);
        let fits = terms.and(is_above, apply(FloatBinary::Lt, value, constant(limit)));
        // SV-COMP's property is about integer arithmetic alone.
        if self.options.property == Some(crate::Property::NoOverflow) && !self.frame.is_unchecked {
            return self.assume(Property::Holds(fits), Assumed::SwitchedOff);
        }
        self.require_of(&[value], CheckKind::Overflow, span, fits, || {
            let sign = if integer.signed { "a signed" } else { "an unsigned" };
            format!("the floating-point value does not fit {sign} integer of {} bits", integer.bits)
        });
    }
}
