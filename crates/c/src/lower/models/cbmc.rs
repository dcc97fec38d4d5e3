//! CBMC's builtins for memory.

use quod_ir::{Action, CheckKind, Fill, Property, is_null, object};
use quod_logic::{OBJECT_BITS, Sort, Term};

use super::{Call, Lowerer, ModelCall, NOTHING, Outcome, Shape};
use crate::compiled::Delivery;

impl<'a> Lowerer<'a> {
    pub(super) fn cbmc_model(
        &mut self,
        spelled: &str,
        model: ModelCall<'a>,
        call: &Call,
    ) -> Option<Outcome> {
        let (terms, pointer, size) = (self.terms, Shape::Pointer, self.size_shape());
        Some(match spelled.strip_prefix("__CPROVER_")? {
            name @ ("r_ok" | "w_ok" | "rw_ok") => {
                let [start, bytes] = self.arguments(call, [pointer, size])?;
                let is_accessible = self.is_accessible(start, bytes, name != "r_ok", call);
                self.truth_value(is_accessible)
            }
            "same_object" => {
                let [a, b] = self.arguments(call, [pointer; 2])?;
                self.truth_value(terms.or(
                    terms.eq(terms.object_of(a), terms.object_of(b)),
                    terms.and(is_null(terms, a), is_null(terms, b)),
                ))
            }
            "POINTER_OFFSET" => (terms.offset_of(self.arguments(call, [pointer])?[0]), size),
            "OBJECT_SIZE" => {
                let [pointer] = self.arguments(call, [pointer])?;
                (self.object_size(pointer), size)
            }
            "havoc_object" => {
                let [inside] = self.arguments(call, [pointer])?;
                let (offset, bytes) = (terms.offset_of(inside), self.object_size(inside));
                self.write_any(
                    terms.advance(inside, terms.neg(offset)),
                    (bytes, offset),
                    model,
                    call,
                )?
            }
            "havoc_slice" => {
                let [start, bytes] = self.arguments(call, [pointer, size])?;
                self.write_any(start, (bytes, self.size(0)), model, call)?
            }
            "cover" | "input" | "output" => NOTHING,
            _ => return None,
        })
    }

    pub(super) fn truth_value(&self, condition: Term) -> Outcome {
        (self.terms.bool_to_bits(condition, self.sort(Shape::Bool).width()), Shape::Bool)
    }

    pub(super) fn object_size(&mut self, pointer: Term) -> Term {
        self.compute(Sort::bits(self.width), |target| Action::SizeOf { target, pointer })
    }

    /// No term says whether an object has ended or is read-only. Where that would decide, it is not modelled.
    pub(super) fn is_accessible(
        &mut self,
        pointer: Term,
        size: Term,
        write: bool,
        call: &Call,
    ) -> Term {
        let (terms, whole) = (self.terms, self.object_size(pointer));
        let (offset, number) =
            (terms.offset_of(pointer), |it: u32| terms.bits(OBJECT_BITS, it.into()));
        let is_object = terms.ule(number(object::FIRST_STATIC), terms.object_of(pointer));
        let fits = terms.all([
            is_object,
            terms.ule(offset, whole),
            terms.ule(size, terms.sub(whole, offset)),
        ]);
        self.when(
            terms.or(fits, terms.eq(terms.object_of(pointer), number(object::FIXED))),
            |this| {
                let what = || {
                    "this test of memory that may be freed, read-only or at a fixed address".into()
                };
                let check = this.check_id(CheckKind::Unmodelled, call.span, what);
                this.emit(Action::Assert {
                    check,
                    property: Property::Accessible { pointer, size, write },
                });
            },
        );
        fits
    }

    /// The call's own pointer is `offset` bytes into the range.
    fn write_any(
        &mut self,
        to: Term,
        (size, offset): (Term, Term),
        model: ModelCall<'a>,
        call: &Call,
    ) -> Option<Outcome> {
        self.require_range(to, size, true, model.name, call.span);
        let from = self.scratch(size, Fill::Zero, model);
        self.clobber(
            model.symbol?,
            call,
            vec![(self.terms.advance(from, offset), Some(0))],
            Delivery::InPlace,
        );
        self.emit(Action::Copy { to, from, size });
        Some(NOTHING)
    }
}
