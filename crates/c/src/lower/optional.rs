//! The checks that are made only when asked for, and only in the user's own code.

use quod_c_syntax::Span;
use quod_c_syntax::tree::{ExprId, ExprKind};
use quod_ir::{Action, CheckKind, Origin, Property, is_null, object};
use quod_logic::{FloatFormat, OBJECT_BITS, Sort, Term};

use super::Lowerer;
use super::place::Memory;
use crate::Source;
use crate::shape::Shape;

impl Lowerer<'_> {
    pub fn asks_for(&self, kind: CheckKind) -> bool {
        self.options.is_on(kind)
            && self.frame.model.is_none()
            && !self.frame.is_unchecked
            && self.has_checks()
    }

    /// A check of defined behaviour. Later checks are judged on the executions that fail it too.
    pub fn check_and_go_on(
        &mut self,
        kind: CheckKind,
        span: Span,
        holds: Term,
        failure: impl FnOnce() -> String,
    ) {
        if !self.asks_for(kind) {
            return;
        }
        let check = self.check_id(kind, span, failure);
        self.when(self.terms.not(holds), |this| {
            let input = this.input("(goes on)", Origin::Internal, Shape::Bool, Source::default());
            let goes_on = this.compute(Sort::Bool, |target| Action::Havoc { target, input });
            this.emit(Action::Assert { check, property: Property::Holds(goes_on) });
        });
    }

    /// Checks that an operation makes no NaN or infinity of its own.
    pub fn check_float(
        &mut self,
        (result, format): (Term, FloatFormat),
        operands: &[(Term, FloatFormat)],
        span: Span,
    ) {
        let terms = self.terms;
        if terms.value(result).is_some()
            || !self.asks_for(CheckKind::Nan) && !self.asks_for(CheckKind::FloatOverflow)
        {
            return;
        }
        let is_finite = |(value, format): (Term, FloatFormat)| {
            let infinity = terms.bits(format.width(), format.infinity());
            terms.ult(self.magnitude(value, format), self.magnitude(infinity, format))
        };
        let is_nan = self.is_nan(result, format);
        let was_nan = terms.any(operands.iter().map(|&(value, format)| self.is_nan(value, format)));
        let was_finite = terms.all(operands.iter().copied().map(is_finite));
        let fits = terms.implies(was_finite, terms.or(is_finite((result, format)), is_nan));
        // A conversion keeps a NaN, and makes none.
        if operands.len() > 1 {
            self.check_and_go_on(CheckKind::Nan, span, terms.implies(is_nan, was_nan), || {
                "the result is NaN, and no operand is".into()
            });
        }
        self.check_and_go_on(CheckKind::FloatOverflow, span, fits, || {
            "the result is infinite, and no operand is".into()
        });
    }

    /// Checks that a pointer that arithmetic made is in its object, or just past it.
    pub fn check_formed(&mut self, pointer: Term, no_wrap: Term, span: Span) {
        if !self.asks_for(CheckKind::PointerArithmetic) {
            return;
        }
        let (terms, kind) = (self.terms, CheckKind::PointerArithmetic);
        let failure = || "the pointer leaves its object".to_owned();
        let offset = terms.ite(no_wrap, terms.offset_of(pointer), terms.ones(self.width));
        let pointer = terms.pointer(terms.object_of(pointer), offset);
        self.check_id(kind, span, failure);
        // Compilers define a null pointer plus zero.
        let is_excused =
            terms.or(is_null(terms, pointer), self.is_in_device(&Memory::at(pointer), 0));
        self.when(terms.not(is_excused), |this| {
            this.require(
                kind,
                span,
                Property::Accessible { pointer, size: this.size(0), write: false },
                failure,
            )
        });
    }

    pub fn check_unsigned_negation(&mut self, id: ExprId, value: Term) {
        let shape = self.shape_of(id);
        let can_wrap = matches!(shape, Shape::Int(_)) && !shape.is_signed();
        if can_wrap && self.asks_for(CheckKind::UnsignedWrap) && self.terms.value(value).is_none() {
            let (span, is_exact) = (self.tree[id].span, self.terms.is_zero(value));
            self.check_and_go_on(CheckKind::UnsignedWrap, span, is_exact, || {
                "the unsigned result wraps around".into()
            });
        }
    }

    /// Checks that the address of `place` is in its object, or just past it.
    pub fn check_address(&mut self, place: ExprId, memory: &Memory) {
        if matches!(self.tree[place].kind, ExprKind::Index { .. }) {
            self.check_formed(memory.pointer, memory.no_wrap, self.tree[place].span);
        }
    }

    /// For the operands of `-` and `<`.
    pub fn check_same_object(&mut self, [a, b]: [Term; 2], span: Span) {
        if self.asks_for(CheckKind::PointerArithmetic) {
            let terms = self.terms;
            let is_same = terms.or(
                terms.eq(terms.object_of(a), terms.object_of(b)),
                terms.and(is_null(terms, a), is_null(terms, b)),
            );
            let (kind, failure) =
                (CheckKind::PointerArithmetic, || "the pointers are in different objects".into());
            let mut is_excused = is_same;
            if self.meets_callers_objects {
                // A caller's pointers are apart only by assumption, and nothing decides a fixed address.
                let are_callers = [a, b].map(|pointer| {
                    let sort = Sort::bits(self.width);
                    let size = self.compute(sort, |target| Action::SizeOf { target, pointer });
                    let null = terms.bits(OBJECT_BITS, object::CALLER_NULL.into());
                    let is_null = terms.eq(terms.object_of(pointer), null);
                    terms.or(is_null, terms.eq(size, self.size(self.program.max_size())))
                });
                let is_unknown = terms.and(terms.not(is_same), terms.all(are_callers));
                let pointer = terms.constant_pointer(self.width, object::FIXED, 1);
                let unknown = Property::Accessible { pointer, size: self.size(1), write: false };
                self.when(is_unknown, |this| this.require(kind, span, unknown, failure));
                is_excused = terms.or(is_same, is_unknown);
            }
            self.require(kind, span, Property::Holds(is_excused), failure);
        }
    }

    /// Checks the pointer through which the place is reached. Its members are where its type puts them.
    pub fn check_alignment(&mut self, memory: &Memory, span: Span) {
        let Some((pointer, align)) =
            memory.through.filter(|it| it.1 > 1 && self.asks_for(CheckKind::Alignment))
        else {
            return;
        };
        let address = self.address_of(pointer);
        let is_aligned = self.terms.is_zero(self.terms.and(address, self.size(align - 1)));
        self.require(CheckKind::Alignment, span, Property::Holds(is_aligned), || {
            format!("the address is not a multiple of {align}")
        });
    }
}
