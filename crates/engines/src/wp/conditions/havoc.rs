//! Forgetting what a loop or a call may change, and what is known of memory all the same.

use quod_ir::Fill;
use quod_solver::quantified::Expr;

use super::Generator;
use super::effects::{Effects, Ends, Target};
use super::state::{Datum, State};
use crate::wp::theory::{Cells, Pointer, Value};

/// The initial contents of a larger static are left unknown.
const MAX_INITIAL_CELLS: usize = 512;

impl Generator<'_> {
    /// Forgets whatever `effects` may change.
    pub(super) fn havoc(&mut self, state: &mut State, effects: &Effects) {
        let (theory, pool, old) = (self.theory, &self.theory.pool, state.memory.clone());
        let is_stored_to = |object: Expr| {
            let is_target = effects.stores.iter().map(|target| match *target {
                Target::Object(number) => pool.eq(object, theory.object(number)),
                Target::PointedTo(variable) => match self.read(state, variable) {
                    Datum::Pointer { object: it, .. } => {
                        pool.or([pool.eq(object, it), self.is_fixed(it)])
                    }
                    _ => Expr::TRUE,
                },
                Target::Any => Expr::TRUE,
            });
            let is_new =
                pool.and([effects.allocates.into(), pool.not(theory.is_alive(&old, object))]);
            pool.or(is_target.chain([is_new]))
        };
        let mut new = old.clone();
        if !effects.stores.is_empty() || effects.allocates {
            new = theory.with_written(
                &theory.overwritten(&old, |cell| is_stored_to(cell.object)),
                |byte| {
                    let may_be_lost = pool.and([effects.copies.into(), is_stored_to(byte.object)]);
                    let was_there =
                        pool.or([(!effects.allocates).into(), theory.is_alive(&old, byte.object)]);
                    pool.and([theory.is_written(&old, byte), was_there, pool.not(may_be_lost)])
                },
            );
        }
        if !effects.keeps_objects() {
            new = theory.with_lives(&new, |object, was, is| {
                let may_end = match effects.ends {
                    Ends::None => Expr::FALSE,
                    Ends::Freeable => theory.is_freeable(object),
                    Ends::Any => theory.is_allocated(object),
                };
                let stays = pool.implies(was, pool.or([is, may_end]));
                pool.and([stays, pool.or([effects.allocates.into(), pool.implies(is, was)])])
            });
        }
        state.memory = new;
        state.snapshots.retain(|id, _| !effects.snapshots.contains(id));
        for &variable in &effects.variables {
            let mut value = self.arbitrary(variable);
            if !effects.lowered.contains(&variable) {
                value = Datum::Plain(pool.or([self.read(state, variable).plain(), value.plain()]));
            }
            state.variables.insert(variable, value);
        }
        if !effects.stores.is_empty() {
            self.assume_statics(state, false);
        }
    }

    /// That the read-only statics, or all, have their initial contents.
    pub(super) fn assume_statics(&mut self, state: &mut State, are_initial: bool) {
        let (theory, pool, program) = (self.theory, &self.theory.pool, self.theory.program);
        for (id, declared) in program.statics.iter() {
            if !(declared.read_only || are_initial) || declared.contents.len() > MAX_INITIAL_CELLS {
                continue;
            }
            let at = |offset: u64| Pointer {
                object: theory.object(id.object()),
                offset: pool.number(offset),
            };
            let mut facts = Vec::new();
            for initial in &declared.contents {
                let sort = program.terms.sort(initial.value);
                let Some(view) = Cells::index_of(&theory.cells, initial.access, sort.is_pointer())
                else {
                    continue;
                };
                let value = match self.evaluate(state, initial.value) {
                    Datum::Pointer { object, offset } => {
                        Value::Pointer(Pointer { object, offset: offset.value })
                    }
                    bits => Value::Scalar(
                        self.wrapped(
                            bits.word(),
                            initial.access.width.into(),
                            theory.cells[view].is_signed,
                        )
                        .value,
                    ),
                };
                facts.push(
                    theory.equal(theory.load(&state.memory, view, at(initial.offset)), value),
                );
            }
            let end = declared
                .contents
                .iter()
                .map(|it| it.offset + u64::from(it.access.bytes()))
                .max()
                .unwrap_or(0);
            if declared.fill == Fill::Zero && end < declared.size {
                let rest = theory.range(at(end), pool.number(declared.size - end));
                facts.push(theory.is_filled(&state.memory, rest, pool.number(0)));
            }
            self.assume(state, pool.and(facts));
        }
    }
}
