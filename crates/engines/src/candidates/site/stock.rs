//! Finds a loop's scalars, arrays, ends of ranges and data.

use quod_ir::{Operator, Time, Type};

use super::conditions::sides;
use super::{Array, Scalar, Site, Term};
use crate::candidates::expr::{Expr, Op};
use crate::candidates::reading::{note, variable};

const MAX_SCALARS: usize = 20;
const MAX_ARRAYS: usize = 10;
const MAX_ENDS: usize = 80;
const MAX_DATA: usize = 32;
/// An end is never this far from zero in most samples.
const FAR: i128 = 64;

impl Site<'_> {
    pub(super) fn take_stock(&mut self) {
        let reading = self.reading.clone();
        let goals = reading.goals.iter().chain(&reading.hints).map(|it| self.unfolded(it));
        let texts: Vec<_> =
            goals.chain(reading.code().cloned()).map(|it| self.scope.localise(&it)).collect();
        let reads: Vec<_> = texts.iter().flat_map(|it| it.find(&Expr::is_read)).collect();
        let mut indices = Vec::new();
        for (array, index) in reads.iter().filter_map(Array::of) {
            let start = array.start.rewrite(&|it| match *it.op() {
                Op::Variable(id, _, Type::Array) => {
                    Some(Expr::leaf(Op::Variable(id, Time::Here, Type::Array)))
                }
                _ => None,
            });
            if self.scope.admits(&start) && self.arrays.len() < MAX_ARRAYS {
                note(&mut self.arrays, Array { start, ..array });
            }
            note(&mut indices, index);
        }
        let guards =
            reading.guards.iter().map(|it| self.scope.localise(&it.1)).filter(Expr::is_scalar);
        guards.flat_map(|it| sides(&it)).for_each(|it| note(&mut indices, it));
        let originals: Vec<_> = reading.goals.iter().map(|it| self.scope.localise(it)).collect();
        for text in texts.iter().chain(&originals) {
            for part in text.find(&|it| matches!(it.op(), Op::Quantified(..) | Op::Apply(..))) {
                let (skipped, ty) = match *part.op() {
                    Op::Apply(function, _) => (0, Some(function)),
                    _ => (1, None),
                };
                let is_integer = |nth| {
                    ty.is_none_or(|it| {
                        self.simulator.theory.parameter_type(it, nth) == Type::Integer
                    })
                };
                let operands = part.operands().iter().enumerate().skip(skipped);
                operands
                    .filter(|it| is_integer(it.0) && it.1.is_scalar())
                    .for_each(|it| note(&mut indices, it.1.clone()));
            }
        }
        self.find_scalars(&reads, &indices);
        self.find_ends(&indices);
        self.find_starts();
        self.find_data(&texts);
        self.find_conditions();
    }

    /// With the user's definitions in place of their names, a few levels deep.
    pub fn unfolded(&self, formula: &Expr) -> Expr {
        self.simulator.spend(2000);
        (0..5).fold(formula.clone(), |formula, _| {
            formula.rewrite(&|it| self.simulator.theory.unfold(it))
        })
    }

    fn find_scalars(&mut self, reads: &[Expr], indices: &[Expr]) {
        let (program, scope) = (self.simulator.program, &self.scope);
        let is_number = |it: &Expr| matches!(it.op(), Op::Variable(_, _, ty) | Op::Load(_, ty) if matches!(ty, Type::Integer | Type::Machine { .. }));
        let is_cell = |it: &&Expr| {
            scope.admits(it)
                && !it.operands().iter().any(|it| scope.may_change(it) && it.is_plain())
                && (Array::of(it).is_none() || indices.iter().any(|index| index.contains(it)))
                && (scope.may_change(it)
                    || indices.iter().any(|index| index.contains(it))
                    || self.is_written(it))
        };
        let mut all: Vec<_> =
            scope.variables.iter().map(|&it| variable(program, it, Time::Here)).collect();
        all.extend(scope.overwritten.iter().map(|&it| variable(program, it, Time::Pre)));
        reads.iter().filter(is_cell).for_each(|it| note(&mut all, it.clone()));
        all.retain(is_number);
        all.extend(scope.walkers.iter().map(|it| it.index()));
        all.sort_by_key(|it| !scope.may_change(it));
        all.truncate(MAX_SCALARS);
        let flows = |it: &Expr| {
            let own = self
                .reading
                .arrivals
                .iter()
                .filter(|arrival| matches!(it.op(), Op::Variable(id, ..) if *id == arrival.0));
            own.map(|it| it.1.clone()).collect::<Vec<_>>()
        };
        for expr in all {
            let present = if let Op::Variable(id, ..) = *expr.op() {
                variable(program, id, Time::Here)
            } else {
                expr.clone()
            };
            let is_used = indices.iter().any(|it| it.contains(&present) || it.contains(&expr));
            let is_step = |flow: &Expr| {
                let is_known =
                    |it: &Expr| *it == present || indices.iter().any(|index| index.contains(it));
                flow.is_plain()
                    && flow.find(&|it| matches!(it.op(), Op::Variable(..))).iter().all(is_known)
            };
            let is_counted = scope.is_assigned(&present)
                && flows(&present).iter().all(is_step)
                && !expr.is_read();
            let is_flag = is_counted && flows(&present).iter().all(|it| it.constant().is_some());
            let is_index =
                is_used || (is_counted && !is_flag) || matches!(expr.op(), Op::Distance(_));
            let term = self.term(expr, 0);
            let is_changing =
                scope.may_change(&term.expr) && (!term.expr.is_read() || self.moves(&term.expr));
            let is_early = matches!(term.expr.op(), Op::Variable(_, Time::Pre, _));
            let is_known = |it: &Scalar| {
                !it.is_changing && it.term.values == term.values && !term.values.is_empty()
            };
            // In While the first value of a variable that is only written is some zero.
            let is_idle =
                term.values.len() > 1 && term.values.iter().all(|it| *it == term.values[0]);
            let is_read_first = self.reading.goals.iter().any(|it| it.contains(&term.expr))
                || !self.reading.arrivals.iter().any(|it| {
                    matches!(present.op(), Op::Variable(id, ..) if *id == it.0)
                        && !it.1.contains(&present)
                });
            if !(is_early
                && (is_idle
                    || (scope.is_while && !is_read_first)
                    || self.scalars.iter().any(is_known)))
            {
                self.scalars.push(Scalar { term, is_changing, is_index, start: None });
            }
        }
    }

    fn is_written(&self, cell: &Expr) -> bool {
        self.reading.writes.iter().any(|it| it.cell == *cell)
    }

    /// Whether some round has changed it.
    pub fn moves(&self, expr: &Expr) -> bool {
        let mut rounds = self.samples.rounds.iter();
        rounds.any(|[before, after]| {
            before.value(self.simulator, expr) != after.value(self.simulator, expr)
        })
    }

    fn find_ends(&mut self, indices: &[Expr]) {
        let counters: Vec<_> =
            self.scalars.iter().filter(|it| it.is_index).map(|it| it.term.expr.clone()).collect();
        let is_usable = |it: &&Expr| {
            self.scope.admits(it)
                && !it.any(&|it| {
                    *it.op() == Op::Offset
                        || matches!(it.op(), Op::Distance(_)) && !counters.contains(it)
                })
        };
        let is_counter = |id| counters.contains(&variable(self.simulator.program, id, Time::Here));
        let starts = self.reading.arrivals.iter().filter(|it| is_counter(it.0));
        // The start of a row is its subscript before the inner loop has counted.
        let zeroed = |index: &Expr| {
            let strangers = self.scope.strangers(index);
            strangers.iter().fold(index.clone(), |index, it| index.replace(it, &Expr::integer(0)))
        };
        let indices: Vec<_> = indices.iter().map(zeroed).collect();
        let starts: Vec<_> = starts
            .map(|it| self.scope.localise(&it.1))
            .filter(|it| it.is_plain() && !self.scope.may_change(it))
            .collect();
        let written: Vec<_> = indices
            .iter()
            .chain(&starts)
            .filter(|it| counters.contains(it) || is_usable(it))
            .cloned()
            .collect();
        let mut ends = vec![(Expr::integer(0), 0)];
        ends.extend(counters.iter().map(|it| (it.clone(), 0)));
        ends.extend(
            written
                .iter()
                .map(|it| (it.clone(), u32::from(it.constant().is_none_or(|it| it < 32)))),
        );
        for (end, cost) in ends.clone() {
            ends.extend([(end.plus(1), cost + 1), (end.plus(-1), cost + 1)]);
        }
        let mut sizes = counters.clone();
        sizes.extend(written.iter().filter(|it| it.constant().is_some_and(|it| it > 2)).cloned());
        for moving in counters.iter().filter(|it| self.scope.is_assigned(it)) {
            for other in sizes.iter().filter(|it| *it != moving) {
                let extra = u32::from(self.scope.may_change(other))
                    + u32::from(!self.scope.may_change(moving));
                let (rest, sum) = (other.minus(moving), other.with(Operator::Add, moving));
                ends.extend(
                    [(0, 3), (1, 4), (-1, 4), (2, 5)]
                        .map(|(step, cost)| (rest.plus(step), cost + extra)),
                );
                ends.extend([(0, 4), (-1, 4)].map(|(step, cost)| (sum.plus(step), cost + extra)));
            }
        }
        ends.sort_by_key(|it| (it.1, self.scope.may_change(&it.0)));
        for (expr, cost) in ends.into_iter().take(8 * MAX_ENDS) {
            let term = self.term(expr, cost);
            let near = term.values.iter().flatten().filter(|it| it.abs() < FAR).count();
            let is_twin = |it: &Term| {
                it.expr == term.expr
                    || (cost > 0
                        && near > 0
                        && it.values == term.values
                        && self.scope.may_change(&it.expr) == self.scope.may_change(&term.expr))
            };
            if self.ends.len() < MAX_ENDS
                && 2 * near >= term.values.len()
                && !self.ends.iter().any(is_twin)
            {
                self.ends.push(term);
            }
        }
    }

    fn find_starts(&mut self) {
        for index in 0..self.scalars.len() {
            let Scalar { term, is_changing: true, is_index, .. } = &self.scalars[index] else {
                continue;
            };
            let (is_index, screen) = (*is_index, self.screen());
            let entry =
                term.expr.relabel(&|_| Time::LoopEntry.label()).rewrite(&|it| match *it.op() {
                    Op::Variable(id, Time::Here, ty)
                        if self.scope.effects.variables.contains(&id) =>
                    {
                        Some(Expr::leaf(Op::Variable(id, Time::LoopEntry, ty)))
                    }
                    _ => None,
                });
            let entry = self.term(entry, 2);
            let own = self
                .reading
                .arrivals
                .iter()
                .filter(|it| matches!(term.expr.op(), Op::Variable(id, ..) if *id == it.0));
            let assigned =
                own.map(|it| self.scope.localise(&it.1)).filter(|it| self.scope.admits(it));
            let constant = entry
                .values
                .first()
                .copied()
                .flatten()
                .filter(|it| it.abs() < 2)
                .map(Expr::integer);
            let known =
                self.scalars.iter().map(|it| &it.term).chain(&self.ends).map(|it| it.expr.clone());
            let start =
                (assigned.chain(constant).chain(known).filter(|it| !self.scope.may_change(it)))
                    .find(|it| {
                        screen
                            .iter()
                            .zip(&entry.values)
                            .all(|(state, value)| state.value(self.simulator, it).int() == *value)
                    });
            self.scalars[index].start = start.clone();
            if start.is_none() && !self.scope.is_while {
                self.scalars[index].start = Some(entry.expr.clone());
                if is_index {
                    self.ends.insert(self.ends.partition_point(|it| it.cost <= 2), entry.clone());
                }
                self.scalars.push(Scalar {
                    term: entry,
                    is_changing: false,
                    is_index,
                    start: None,
                });
            }
        }
    }

    fn find_data(&mut self, texts: &[Expr]) {
        let mut data: Vec<_> = self
            .scalars
            .iter()
            .filter(|it| !it.is_index)
            .map(|it| (it.term.expr.clone(), 0))
            .collect();
        let is_comparison =
            |it: &Expr| matches!(it.op(), Op::Binary(Operator::Eq | Operator::Lt | Operator::Le));
        let compared = texts
            .iter()
            .flat_map(|it| it.find(&is_comparison))
            .filter(|it| it.operands().iter().any(Expr::is_read));
        let mut others: Vec<_> = compared.flat_map(|it| it.operands().to_vec()).collect();
        others.extend(self.reading.writes.iter().map(|it| self.scope.localise(&it.value)));
        data.extend(others.into_iter().filter(|it| self.scope.admits(it)).map(|it| (it, 1)));
        for array in &self.arrays {
            data.extend(
                self.ends
                    .iter()
                    .filter(|it| it.cost <= 1)
                    .map(|it| (array.element(&it.expr), 2 + it.cost)),
            );
            let hard = self
                .ends
                .iter()
                .filter(|it| (2..=4).contains(&it.cost) && self.scope.is_assigned(&it.expr));
            data.extend(hard.take(8).map(|it| (array.element(&it.expr), 2 + it.cost)));
        }
        data.push((Expr::integer(0), 2));
        data.sort_by_key(|it| it.1);
        for (expr, cost) in data {
            if self.data.len() < MAX_DATA && self.data.iter().all(|it| it.expr != expr) {
                let term = self.term(expr, cost);
                if 3 * term.values.iter().flatten().count() >= term.values.len() {
                    self.data.push(term);
                }
            }
        }
    }
}
