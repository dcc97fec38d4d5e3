//! The properties of pointers that checks ask about.

use quod_ir::{Access, is_null, object};
use quod_logic::{Sort, Term};

use super::Memory;
use super::objects::ObjectKind;
use crate::symbolic::state::State;

pub struct Judgement {
    /// The executions that go on.
    pub passes: Term,
    /// Those among them for which the property is not known to hold.
    pub is_unknown: Term,
    /// Those among the others that break only the entry's assumption.
    pub is_left_out: Term,
}

impl Judgement {
    pub fn plain(passes: Term) -> Judgement {
        Judgement { passes, is_unknown: Term::FALSE, is_left_out: Term::FALSE }
    }
}

impl Memory<'_> {
    pub fn accessible(
        &mut self,
        state: &State,
        pointer: Term,
        bytes: Term,
        write: bool,
    ) -> Judgement {
        let (terms, offset) = (self.terms, self.terms.offset_of(pointer));
        let mut judgement = Judgement::plain(Term::FALSE);
        for (number, condition) in self.possible_objects(state, pointer) {
            match number {
                object::FIXED => judgement.is_unknown = condition,
                object::CALLER_NULL if !self.has_precondition => {
                    judgement.is_left_out = terms.or(judgement.is_left_out, condition)
                }
                ..object::FIRST_STATIC => {}
                _ => {
                    let object = self.object(number);
                    if write && object.kind == (ObjectKind::Static { read_only: true }) {
                        continue;
                    }
                    let alive = state.facts.settle(terms, self.is_alive(&state.heap, number));
                    let is_here = terms.and(condition, alive);
                    let fits = match terms.value(bytes) {
                        Some(1) => terms.ult(offset, object.size),
                        _ => terms.and(
                            terms.ule(bytes, object.size),
                            terms.ule(offset, terms.sub(object.size, bytes)),
                        ),
                    };
                    judgement.passes = terms.or(judgement.passes, terms.and(is_here, fits));
                    if object.kind == ObjectKind::Caller && !self.has_precondition {
                        judgement.is_left_out = terms.or(judgement.is_left_out, is_here);
                    }
                }
            }
        }
        Judgement { passes: terms.or(judgement.passes, judgement.is_unknown), ..judgement }
    }

    pub fn written(&mut self, state: &State, pointer: Term, access: Access) -> Judgement {
        let terms = self.terms;
        let (datum, is_fixed) = self.load_datum(state, pointer, access.bytes().into(), false);
        let is_written = match datum.map(|datum| datum.written) {
            None => Term::TRUE,
            Some(all) if terms.sort(all) == Sort::Bool => all,
            Some(mask) => terms.is_zero(terms.not(terms.extract(
                mask,
                access.shift.into(),
                access.width.into(),
            ))),
        };
        Judgement { is_unknown: is_fixed, ..Judgement::plain(terms.or(is_written, is_fixed)) }
    }

    pub fn freeable(&mut self, state: &State, pointer: Term) -> Judgement {
        let terms = self.terms;
        let (mut is_block, mut is_unknown) = (Term::FALSE, Term::FALSE);
        for (number, condition) in self.possible_objects(state, pointer) {
            if number == object::FIXED {
                is_unknown = condition;
            } else if number >= object::FIRST_STATIC
                && matches!(self.object(number).kind, ObjectKind::Heap { .. } | ObjectKind::Caller)
            {
                is_block =
                    terms.or(is_block, terms.and(condition, self.is_alive(&state.heap, number)));
            }
        }
        let is_start = terms.and(is_block, terms.is_zero(terms.offset_of(pointer)));
        let passes = terms.any([is_null(terms, pointer), is_start, is_unknown]);
        Judgement { is_unknown, ..Judgement::plain(passes) }
    }
}
