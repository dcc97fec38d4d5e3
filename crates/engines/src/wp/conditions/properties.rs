//! Run-time checks, and the assumptions that stand for them when they are switched off.

use num_bigint::BigInt;
use num_traits::One;
use quod_ir::{Access, CheckId, Property};
use quod_solver::quantified::Expr;

use super::state::{Datum, State};
use super::{Conclusion, Generator, Origin, Purpose};
use crate::wp::reliance::Reliance;
use crate::wp::theory::Pointer;

impl Generator<'_> {
    /// Adds a goal for `check`, if there is one, and goes on with the executions that pass.
    pub(super) fn require(
        &mut self,
        state: &mut State,
        property: Property,
        check: Option<CheckId>,
    ) {
        let (theory, pool, width) =
            (self.theory, &self.theory.pool, self.theory.program.pointer_width);
        let (holds, is_excused) = match property {
            Property::Holds(condition) => (self.evaluate(state, condition).plain(), Expr::FALSE),
            Property::Written { .. } if !self.survey.has_unwritten_memory => return,
            Property::Written { pointer, access } => {
                let pointer = self.evaluate_pointer(state, pointer);
                let written =
                    theory.are_written(&state.memory, pointer, pool.number(access.bytes()));
                // A bit-field may pass with other bits of its bytes unwritten.
                let is_partial = access != Access::whole(8 * access.bytes());
                (written, pool.or([is_partial.into(), self.is_fixed(pointer.object)]))
            }
            Property::Freeable(pointer) => {
                let pointer = self.evaluate_pointer(state, pointer);
                let holds = pool.or([
                    theory.is_null(pointer),
                    theory.is_start_of_block(&state.memory, pointer),
                ]);
                (holds, self.is_fixed(pointer.object))
            }
            Property::Accessible { pointer: term, size, write } => {
                let Datum::Pointer { object, offset } = self.evaluate(state, term) else { return };
                // Such an offset is negative if it wraps, and so is in no object either way.
                let is_safe = offset.low >= -(BigInt::one() << (width - 1))
                    && offset.high.bits() <= width.into();
                let offset = match is_safe && !self.survey.has_fixed_addresses {
                    true => offset.value,
                    false => self.number(state, &offset, width, true, term.index()).value,
                };
                let size = self.evaluate_number(state, size, false);
                state.fitting.insert(theory.fits(offset, width, true));
                let holds =
                    theory.is_accessible(&state.memory, Pointer { object, offset }, size, write);
                (holds, self.is_fixed(object))
            }
        };
        if let Some(check) = check.filter(|_| self.is_proving()) {
            self.add_goal(state, Purpose::Check(check), Conclusion::Plain(holds));
        }
        let origin = match property {
            Property::Written { .. } => Origin::Writes(Reliance::default()),
            _ => Origin::Relying(Reliance::default()),
        };
        self.add_fact(state, pool.or([holds, is_excused]), origin, None);
        state.fitting.insert(holds);
    }
}
