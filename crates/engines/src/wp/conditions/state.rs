//! The state on a set of paths, and the facts and goals that are added on them.

use std::collections::BTreeMap;
use std::sync::Arc;

use quod_ir::{SnapshotId, SpanId, VariableId};
use quod_ledger::Premise;
use quod_logic::Sort as BitSort;
use quod_solver::quantified::{Expr, Sort};
use rustc_hash::FxHashSet;

use super::words::Word;
use super::{Conclusion, Fact, Generator, Goal, Origin, Point, Purpose, Shown};
use crate::wp::reliance::Reliance;
use crate::wp::theory::{ARRAY, Memory};

#[derive(Clone, PartialEq, Eq)]
pub enum Datum {
    /// A Boolean, an unbounded integer or an array.
    Plain(Expr),
    Word(Word),
    Pointer {
        object: Expr,
        offset: Word,
    },
}

#[derive(Clone)]
pub struct State {
    pub point: Point,
    /// Those that are left out are zero, or dead.
    pub variables: BTreeMap<VariableId, Datum>,
    pub memory: Memory,
    pub snapshots: BTreeMap<SnapshotId, Memory>,
    /// The conditions of the conversions that are known not to wrap here.
    pub fitting: FxHashSet<Expr>,
    /// The last loop that was cut: its place if it has one, and the state at its head.
    pub last_loop: Option<Arc<(Option<SpanId>, Shown)>>,
}

impl Generator<'_> {
    /// Any value that the variable may have.
    pub(super) fn arbitrary(&self, variable: VariableId) -> Datum {
        let (theory, pool) = (self.theory, &self.theory.pool);
        match theory.program.variables[variable].sort {
            BitSort::Bool => Datum::Plain(theory.constant(Sort::Bool)),
            BitSort::Int => Datum::Plain(theory.constant(Sort::Int)),
            BitSort::Array => Datum::Plain(theory.constant(ARRAY)),
            BitSort::Bits(width) => Datum::Word(
                self.any_word(width.into(), self.survey.signs[variable].unwrap_or(true)),
            ),
            BitSort::Pointer(width) => {
                let (object, index) = (theory.constant(Sort::Int), theory.constant(Sort::Int));
                let offset = pool.times(index, self.alignment_of(variable));
                theory.define(object, theory.is_object(object));
                theory.define(index, theory.fits(offset, width.into(), true));
                Datum::Pointer { object, offset: Word::of_type(offset, width.into(), true) }
            }
        }
    }

    pub(super) fn alignment_of(&self, variable: VariableId) -> u32 {
        self.theory.alignment_of(variable)
    }

    pub(super) fn read(&self, state: &State, variable: VariableId) -> Datum {
        let zero = || self.constant(self.theory.program.variables[variable].sort, 0);
        state.variables.get(&variable).cloned().unwrap_or_else(zero)
    }

    /// A named variable holds the number that its bits stand for.
    pub(super) fn write(&mut self, state: &mut State, variable: VariableId, mut datum: Datum) {
        let (pool, declared) = (&self.theory.pool, &self.theory.program.variables[variable]);
        match (&mut datum, self.survey.signs[variable]) {
            (Datum::Word(word), Some(is_signed)) if declared.shown.is_some() => {
                *word =
                    self.number(state, word, declared.sort.width(), is_signed, variable.0 as usize);
            }
            (Datum::Pointer { offset, .. }, _) if self.alignment_of(variable) > 1 => {
                let align = pool.number(self.alignment_of(variable));
                let aligned = pool.mul(pool.div(offset.value, align), align);
                self.assume(state, pool.eq(aligned, offset.value));
                offset.value = aligned;
            }
            _ => {}
        }
        state.variables.insert(variable, datum);
    }

    /// For what the code itself makes true.
    pub(super) fn assume(&mut self, state: &mut State, fact: Expr) {
        self.add_fact(state, fact, Origin::Relying(Reliance::default()), None);
    }

    pub(super) fn add_fact(
        &mut self,
        state: &mut State,
        fact: Expr,
        origin: Origin,
        span: Option<SpanId>,
    ) {
        let holds = self.theory.pool.implies(state.point.guard, fact);
        if holds != Expr::TRUE {
            state.point.facts.push(self.conditions.facts.len());
            self.conditions.facts.push(Fact { holds, origin, span });
        }
    }

    /// A goal that is not about the invariant of a loop.
    pub(super) fn add_goal(&mut self, state: &State, purpose: Purpose, conclusion: Conclusion) {
        let premise = state
            .last_loop
            .as_ref()
            .map_or(Premise::Consequence, |it| Premise::UseCase { of_loop: it.0 });
        let mut shown = self.shown(state);
        state.last_loop.iter().for_each(|it| shown.recall(&it.1));
        self.conditions.goals.push(Goal {
            purpose,
            point: state.point.clone(),
            conclusion,
            premise,
            shown,
        });
    }

    /// The paths of `state` on which `condition` holds, if there may be any.
    pub(super) fn restrict(&self, mut state: State, condition: Expr) -> Option<State> {
        let guard = self.theory.pool.and([state.point.guard, condition]);
        state.point.guard = self.theory.abbreviate(guard);
        // A path that is ruled out by a hope stays, so that its checks record what the hope rests on.
        let is_hope =
            |&fact: &usize| matches!(self.conditions.facts[fact].origin, Origin::NoWrap(_));
        (guard != Expr::FALSE || state.point.facts.iter().any(is_hope)).then_some(state)
    }

    /// No path is in two of the states.
    pub(super) fn merge_all(&self, states: Vec<State>) -> Option<State> {
        states.into_iter().reduce(|first, second| self.merge(first, second))
    }

    fn merge(&self, mut first: State, second: State) -> State {
        let (theory, condition) = (self.theory, first.point.guard);
        let variables: Vec<_> =
            first.variables.keys().chain(second.variables.keys()).copied().collect();
        first.variables = (variables.into_iter())
            .map(|it| (it, self.either(condition, self.read(&first, it), self.read(&second, it))))
            .collect();
        let either = |a: &Memory, b: &Memory| {
            let parts = a.0.iter().zip(&b.0);
            Memory(
                parts.map(|(&a, &b)| theory.abbreviate(theory.pool.ite(condition, a, b))).collect(),
            )
        };
        first.memory = either(&first.memory, &second.memory);
        let taken = |state: &State, id| {
            state.snapshots.get(id).cloned().unwrap_or_else(|| self.unknown_memory())
        };
        let ids = first.snapshots.keys().chain(second.snapshots.keys());
        first.snapshots =
            ids.map(|id| (*id, either(&taken(&first, id), &taken(&second, id)))).collect();
        first.fitting.retain(|fact| second.fitting.contains(fact));
        first.last_loop = first.last_loop.or(second.last_loop);
        first.point.guard = theory.abbreviate(theory.pool.or([condition, second.point.guard]));
        first.point.facts.extend(second.point.facts);
        first.point.facts.sort_unstable();
        first.point.facts.dedup();
        first
    }

    pub(super) fn unknown_memory(&self) -> Memory {
        self.theory.memory(|sort| self.theory.constant(sort))
    }

    pub(super) fn either(&self, condition: Expr, then: Datum, otherwise: Datum) -> Datum {
        let pool = &self.theory.pool;
        let word = |a: Word, b: Word| Word {
            value: pool.ite(condition, a.value, b.value),
            low: a.low.min(b.low),
            high: a.high.max(b.high),
        };
        match (then, otherwise) {
            (Datum::Plain(a), Datum::Plain(b)) => Datum::Plain(pool.ite(condition, a, b)),
            (Datum::Word(a), Datum::Word(b)) => Datum::Word(word(a, b)),
            (Datum::Pointer { object: p, offset: a }, Datum::Pointer { object: q, offset: b }) => {
                Datum::Pointer { object: pool.ite(condition, p, q), offset: word(a, b) }
            }
            _ => unreachable!("both have one sort"),
        }
    }
}
