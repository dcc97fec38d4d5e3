//! The statements that act on memory.

use quod_ir::*;
use quod_logic::Term;
use quod_solver::quantified::{Expr, Sort};

use super::state::{Datum, State};
use super::words::Word;
use super::{Generator, Origin};
use crate::wp::reliance::Reliance;
use crate::wp::theory::{Memory, Pointer, Value};

impl Generator<'_> {
    /// Gives the value of the action's target.
    pub(super) fn act_on_memory(&mut self, state: &mut State, action: &Action) -> Option<Datum> {
        let (theory, pool, program) = (self.theory, &self.theory.pool, self.theory.program);
        let width = program.pointer_width;
        match *action {
            Action::Load { target, pointer, access } => {
                return Some(self.load(state, target, pointer, access));
            }
            Action::Store { pointer, value, access } => self.store(state, pointer, value, access),
            Action::Allocate { size, site, .. } => return Some(self.allocate(state, size, site)),
            Action::Release { pointer } => {
                let Datum::Pointer { object: ended, .. } = self.evaluate(state, pointer) else {
                    return None;
                };
                state.memory = theory.with_lives(&state.memory, |object, was, is| {
                    let ends = pool.and([pool.eq(object, ended), theory.is_allocated(object)]);
                    pool.eq(is, pool.and([was, pool.not(ends)]))
                });
            }
            Action::Copy { to, from, size } => {
                let [to, from] = [to, from].map(|it| self.evaluate_pointer(state, it));
                let (size, old) = (self.evaluate_number(state, size, false), state.memory.clone());
                let is_excused = pool.or(self.result_place.map(|it| pool.eq(it, from.object)));
                let is_empty = pool.le(size, pool.number(0));
                let exists = theory.is_accessible(&old, from, size, false);
                self.assume(
                    state,
                    pool.or([exists, is_empty, is_excused, self.is_fixed(from.object)]),
                );
                let new = theory.with_written(&theory.copied(&old, to, from, size), |byte| {
                    let source = Pointer {
                        offset: pool.add(byte.offset, pool.sub(from.offset, to.offset)),
                        ..from
                    };
                    let [copied, kept] = [source, byte].map(|it| theory.is_written(&old, it));
                    pool.ite(theory.is_within(byte, to, size), copied, kept)
                });
                self.commit(state, new, &[to, from]);
            }
            Action::Fill { to, byte, size } => {
                let to = self.evaluate_pointer(state, to);
                let [byte, size] = [byte, size].map(|it| self.evaluate_number(state, it, false));
                let range = theory.range(to, size);
                let new =
                    theory.overwritten(&state.memory, |cell| theory.overlap(cell.bits, range));
                self.assume(state, theory.is_filled(&new, range, byte));
                self.commit(state, self.having_written(&new, to, size), &[to]);
            }
            Action::Clobber { .. } => {
                state.memory = theory.overwritten(&state.memory, |_| Expr::TRUE)
            }
            Action::SizeOf { pointer, .. } => {
                let Datum::Pointer { object, .. } = self.evaluate(state, pointer) else {
                    return None;
                };
                let is_real = pool.le(pool.number(object::FIRST_STATIC), object);
                let size = pool.ite(is_real, theory.size(object), pool.number(0));
                return Some(Datum::Word(Word::of_type(size, width - 1, false)));
            }
            Action::AddressOf { pointer, .. } => {
                let Datum::Pointer { object, offset } = self.evaluate(state, pointer) else {
                    return None;
                };
                let base = Word::of_type(theory.address(object), width, false);
                return Some(Datum::Word(self.sum(&base, &offset)));
            }
            Action::Compare { relation, left, right, .. } => {
                return Some(self.compare(state, relation, left, right));
            }
            _ => return action.target().map(|target| self.arbitrary(target)),
        }
        None
    }

    /// Whether the pointer is a fixed address, of which nothing is known.
    pub(super) fn is_fixed(&self, object: Expr) -> Expr {
        let pool = &self.theory.pool;
        pool.and([
            self.survey.has_fixed_addresses.into(),
            pool.eq(object, pool.number(object::FIXED)),
        ])
    }

    /// Takes `new` as the memory after an access through `pointers`.
    fn commit(&self, state: &mut State, new: Memory, pointers: &[Pointer]) {
        let (theory, pool) = (self.theory, &self.theory.pool);
        let is_fixed = pool.or(pointers.iter().map(|pointer| self.is_fixed(pointer.object)));
        state.memory = new;
        if is_fixed != Expr::FALSE {
            state.memory = theory.overwritten(&state.memory, |_| is_fixed);
        }
    }

    fn having_written(&self, old: &Memory, start: Pointer, size: Expr) -> Memory {
        let theory = self.theory;
        theory.with_written(old, |it| {
            theory.pool.or([theory.is_within(it, start, size), theory.is_written(old, it)])
        })
    }

    /// The program promises that an access is aligned.
    fn aligned(&mut self, state: &mut State, view: usize, pointer: Term) -> Pointer {
        let (theory, pool) = (self.theory, &self.theory.pool);
        let (pointer, grain) =
            (self.evaluate_pointer(state, pointer), pool.number(theory.cells[view].grain));
        self.assume(
            state,
            pool.or([theory.is_aligned(view, pointer), self.is_fixed(pointer.object)]),
        );
        Pointer { offset: pool.mul(pool.div(pointer.offset, grain), grain), ..pointer }
    }

    fn load(
        &mut self,
        state: &mut State,
        target: VariableId,
        pointer: Term,
        access: Access,
    ) -> Datum {
        let (theory, width) = (self.theory, access.width.into());
        let view = theory.view_of(access, theory.program.variables[target].sort.is_pointer());
        let pointer = self.aligned(state, view, pointer);
        let loaded = match theory.load(&state.memory, view, pointer) {
            Value::Pointer(it) => {
                Datum::Pointer { object: it.object, offset: Word::of_type(it.offset, width, true) }
            }
            Value::Scalar(it) => {
                let kept = Word::of_type(it, width, theory.cells[view].is_signed);
                let sign = self.survey.signs[target];
                Datum::Word(
                    sign.map_or(kept.clone(), |is_signed| self.wrapped(&kept, width, is_signed)),
                )
            }
        };
        match self.is_fixed(pointer.object) {
            Expr::FALSE => loaded,
            is_fixed => self.either(is_fixed, self.arbitrary(target), loaded),
        }
    }

    fn store(&mut self, state: &mut State, pointer: Term, value: Term, access: Access) {
        let (theory, width) = (self.theory, u32::from(access.width));
        let view = theory.view_of(access, theory.program.terms.sort(value).is_pointer());
        let (pointer, cells) = (self.aligned(state, view, pointer), theory.cells[view]);
        let value = if cells.is_pointer {
            Value::Pointer(self.evaluate_pointer(state, value))
        } else {
            let word = self.evaluate(state, value).word().clone();
            Value::Scalar(match cells.is_mixed || word.is_within(width, !cells.is_signed) {
                true => self.wrapped(&word, width, cells.is_signed).value,
                false => self.number(state, &word, width, cells.is_signed, value.index()).value,
            })
        };
        // Only whole bytes are known to be written.
        let (first, end) =
            (u32::from(access.shift).div_ceil(8), (u32::from(access.shift) + width) / 8);
        let start = Pointer { offset: theory.pool.plus(pointer.offset, first), ..pointer };
        let new = theory.store(&state.memory, view, pointer, value);
        self.commit(
            state,
            self.having_written(&new, start, theory.pool.number(end.saturating_sub(first))),
            &[pointer],
        );
    }

    /// No execution has touched the new object yet, so its first contents can be stated of the
    /// memory as it is, which then stays the same term.
    fn allocate(&mut self, state: &mut State, size: Term, site: SiteId) -> Datum {
        let (theory, pool, site) =
            (self.theory, &self.theory.pool, &self.theory.program.sites[site]);
        let (size, object) = (self.evaluate_number(state, size, false), theory.constant(Sort::Int));
        let was_alive = self.frames.iter().map(|frame| &frame.memory).chain([&state.memory]);
        let is_new = pool.and(was_alive.map(|memory| pool.not(theory.is_alive(memory, object))));
        let facts = [
            is_new,
            pool.not(pool.or(self.given.iter().map(|&older| pool.eq(older, object)))),
            theory.is_object(object),
            theory.is_allocated(object),
            pool.eq(theory.size(object), size),
            pool.not(theory.is_read_only(object)),
            pool.eq(theory.is_freeable(object), (site.storage == Storage::Heap).into()),
        ];
        self.assume(state, pool.and(facts));
        state.memory = theory.with_lives(&state.memory, |it, was, is| {
            pool.eq(is, pool.or([was, pool.eq(it, object)]))
        });
        let start = Pointer { object, offset: pool.number(0) };
        if site.fill == Fill::Zero {
            self.assume(
                state,
                theory.is_filled(&state.memory, theory.range(start, size), pool.number(0)),
            );
        }
        if site.fill != Fill::Unwritten {
            let written = theory.are_written(&state.memory, start, size);
            self.add_fact(state, written, Origin::Writes(Reliance::default()), None);
        }
        Datum::Pointer { object, offset: self.exactly(0.into()) }
    }

    fn compare(&mut self, state: &mut State, relation: Relation, left: Term, right: Term) -> Datum {
        let (theory, pool, width) =
            (self.theory, &self.theory.pool, self.theory.program.pointer_width);
        let [p, q] = [left, right].map(|it| self.evaluate_pointer(state, it));
        let (same, unknown) = (pool.eq(p.object, q.object), theory.constant(Sort::Bool));
        match relation {
            Relation::Less => Datum::Plain(pool.ite(same, pool.lt(p.offset, q.offset), unknown)),
            Relation::Equal => {
                let is_null =
                    pool.or([p, q].map(|it| pool.eq(it.object, pool.number(object::NULL))));
                let are_alive =
                    pool.and([p, q].map(|it| theory.is_alive(&state.memory, it.object)));
                let across = pool.and([pool.not(is_null), pool.not(are_alive), unknown]);
                Datum::Plain(pool.ite(same, pool.eq(p.offset, q.offset), across))
            }
            Relation::Distance => {
                let within =
                    Datum::Word(Word::of_type(pool.sub(p.offset, q.offset), width + 1, true));
                self.either(same, within, Datum::Word(self.any_word(width, true)))
            }
        }
    }
}
