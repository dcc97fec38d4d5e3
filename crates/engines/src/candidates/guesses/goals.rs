//! The tips of Hähnle and Bubel's course on KeY-Hoare: weaken the postcondition, carry over the
//! precondition, and relate the partial result to the final one.

use quod_ir::{Operator, Quantifier, Type};

use super::schemas::Parts;
use super::{Breadth, Guesses};
use crate::candidates::expr::{Expr, Name, Op};
use crate::candidates::reading::note;

const MAX_HOLES: usize = 2;

impl Guesses<'_> {
    /// The parts of the contract, and then of the callees' contracts, each with its cost.
    pub(super) fn goals(&self) -> Vec<(Expr, u32)> {
        let (site, mut parts) = (self.site, Vec::new());
        let hints = site.reading.hints.iter().filter(|_| self.breadth == Breadth::Wide);
        for (goal, cost) in
            site.reading.goals.iter().map(|it| (it, 2)).chain(hints.map(|it| (it, 5)))
        {
            let goal = site.scope.localise(goal);
            let holes = site.scope.strangers(&goal).into_iter().filter_map(|it| match *it.op() {
                Op::Variable(id, _, Type::Integer | Type::Machine { .. }) => {
                    Some((it, Name::hole(id.0 as usize)))
                }
                _ => None,
            });
            let goal = holes
                .fold(goal, |goal, (stranger, hole)| goal.replace(&stranger, &Expr::name(hole)));
            self.split(&goal, cost, &mut parts);
        }
        parts.sort_by_key(|it| it.1);
        parts
    }

    fn split(&self, goal: &Expr, cost: u32, parts: &mut Vec<(Expr, u32)>) {
        let is_of_memory = |it: &Expr| {
            matches!(it.op(), Op::Unchanged(..) | Op::Separated | Op::Bytes(..) | Op::Unknown)
        };
        match (goal.op(), goal.operands()) {
            _ if cost > 9 || parts.iter().any(|it| it.0 == *goal && it.1 <= cost) => return,
            (Op::Bool(_), _) => return,
            (Op::Binary(Operator::And), both) => {
                return both.iter().for_each(|it| self.split(it, cost, parts));
            }
            (Op::Binary(Operator::Implies), [premise, rest]) => {
                self.split(rest, cost, parts);
                self.either_way(premise, cost + 1, parts);
                // Only a premise on the result may tell the states of a loop apart.
                if !premise.is_plain()
                    || premise.free_names().is_empty() && !self.site.scope.may_change(premise)
                {
                    return;
                }
            }
            (Op::Binary(Operator::Or), _)
                if !goal.is_plain()
                    && goal.free_names().is_empty()
                    && !self.site.scope.may_change(goal) =>
            {
                return self.either_way(goal, cost + 1, parts);
            }
            (Op::Binary(Operator::Eq | Operator::Or) | Op::Ite, operands) => {
                operands.iter().for_each(|it| self.either_way(it, cost + 1, parts));
            }
            (Op::Not, [inner]) if *inner.op() == Op::Binary(Operator::And) && !inner.is_plain() => {
                return self.either_way(inner, cost + 1, parts);
            }
            (Op::Not, [inner]) => {
                let body = self.site.simulator.theory.unfold(inner);
                body.into_iter()
                    .filter(|it| matches!(it.op(), Op::Apply(..)))
                    .for_each(|it| self.split(&it.not(), cost + 1, parts));
            }
            (Op::Apply(..), _) => {
                let body =
                    self.site.simulator.theory.unfold(goal).map(|it| self.site.scope.localise(&it));
                body.into_iter().for_each(|it| self.split(&it, cost + 1, parts));
            }
            (Op::Quantified(quantifier, names), _) => {
                for nth in (0..names.len())
                    .filter(|_| names.len() > 1 && !goal.free_names().contains(&pin()))
                {
                    self.split(
                        &pinned(*quantifier, names, nth, &goal.operands()[0]),
                        cost + 2,
                        parts,
                    );
                }
            }
            _ => {}
        }
        if !goal.any(&is_of_memory) {
            note(parts, (goal.clone(), cost));
        }
    }

    fn either_way(&self, formula: &Expr, cost: u32, parts: &mut Vec<(Expr, u32)>) {
        match *formula.op() {
            Op::Not | Op::Binary(Operator::And | Operator::Or) => {
                formula.operands().iter().for_each(|it| self.either_way(it, cost, parts));
            }
            Op::Apply(function, _)
                if self.site.simulator.theory.result_type(function) != Type::Bool => {}
            Op::Apply(..) | Op::Quantified(..) => {
                [formula.not(), formula.clone()].iter().for_each(|it| self.split(it, cost, parts));
            }
            _ => {}
        }
    }

    /// `formula` with variables of the loop for the result and for others that mean nothing here.
    pub(super) fn filled(&self, formula: &Expr, kept: &[Name]) -> Vec<(Expr, u32)> {
        let site = self.site;
        let holes: Vec<_> =
            formula.free_names().into_iter().filter(|it| !kept.contains(it)).collect();
        let mut all = vec![(formula.clone(), 0)];
        for &hole in &holes {
            let own = Expr::name(hole);
            let is_pointer = formula.any(&|it| {
                let takes_pointer = matches!(
                    it.op(),
                    Op::Offset | Op::Base | Op::Load(..) | Op::Binary(Operator::Advance)
                );
                let is_address = |it: &Expr| {
                    matches!(
                        it.op(),
                        Op::Null
                            | Op::Binary(Operator::Advance)
                            | Op::Variable(_, _, Type::Pointer { .. })
                    )
                };
                (takes_pointer && it.operands()[0] == own)
                    || (*it.op() == Op::Binary(Operator::Eq)
                        && it.operands().contains(&own)
                        && it.operands().iter().any(is_address))
            });
            let assigned = site
                .scalars
                .iter()
                .filter(|it| it.is_changing || site.scope.is_assigned(&it.term.expr));
            let mut values: Vec<_> =
                assigned.map(|it| (it.term.expr.clone(), u32::from(!it.is_changing))).collect();
            if is_pointer {
                values = site.scope.walkers.iter().map(|it| (it.indexed(), 0)).collect();
            } else if hole == pin() {
                let near =
                    site.ends.iter().filter(|it| it.cost <= 1 && site.scope.may_change(&it.expr));
                values = near.map(|it| (it.expr.clone(), it.cost)).collect();
            } else if self.breadth == Breadth::Wide && holes.len() == 1 {
                let near =
                    site.ends.iter().filter(|it| it.cost == 1 && site.scope.may_change(&it.expr));
                values.extend(near.map(|it| (it.expr.clone(), 2)));
            }
            values.truncate(if holes.len() > MAX_HOLES { 0 } else { 12 / holes.len() });
            let fill = |(formula, cost): &(Expr, u32)| {
                values
                    .iter()
                    .map(|it| (formula.replace(&own, &it.0), cost + it.1))
                    .collect::<Vec<_>>()
            };
            all = all.iter().flat_map(fill).collect();
        }
        all
    }

    pub(super) fn weakened_goals(&mut self, parts: Parts) {
        let (mut tried, end) = (Vec::new(), self.limit);
        for (goal, cost) in self.goals() {
            for (formula, extra) in self.filled(&goal, &[]) {
                if self.site.simulator.has_time(end) && !tried.contains(&formula) {
                    self.share(end).vary(&formula, cost + extra, parts, &|it| it.clone());
                    tried.push(formula);
                }
            }
        }
    }

    pub(super) fn partial_results(&mut self, parts: Parts) {
        let (site, mut results) = (self.site, Vec::new());
        for (goal, _) in self.goals() {
            let is_function = |it: &Expr| matches!(*it.op(), Op::Apply(function, _) if matches!(site.simulator.theory.result_type(function), Type::Integer | Type::Machine { .. }));
            let mut found = goal.find(&is_function);
            if let (Op::Binary(Operator::Eq), [a, b]) = (goal.op(), goal.operands()) {
                let is_arithmetic = |it: &&Expr| {
                    matches!(
                        it.op(),
                        Op::Sum(..) | Op::Binary(Operator::Mul | Operator::Div | Operator::Rem)
                    )
                };
                found.extend(
                    [a, b]
                        .into_iter()
                        .filter(is_arithmetic)
                        .filter(|it| it.constant().is_none())
                        .cloned(),
                );
            }
            found
                .into_iter()
                .filter(|it| site.scope.admits(it))
                .for_each(|it| note(&mut results, it));
        }
        let last = site.data.iter().filter(|it| it.expr.is_read() && it.cost <= 1);
        let partials: Vec<_> =
            site.changing().map(|it| &it.term).chain(last).map(|it| &it.expr).collect();
        for result in &results {
            self.vary(result, 4, parts, &|rest| rest.equals(result));
            for partial in &partials {
                self.vary(result, 3, parts, &|part| partial.equals(part));
                for operator in [Operator::Add, Operator::Mul] {
                    self.vary(result, 5, parts, &|rest| {
                        partial.with(operator, rest).equals(result)
                    });
                }
            }
        }
    }
}

fn pin() -> Name {
    Name::hole(1 << 29)
}

/// The quantifier with one of its variables as a hole.
fn pinned(quantifier: Quantifier, names: &[(Name, Type)], nth: usize, body: &Expr) -> Expr {
    let mut others = names.to_vec();
    let (name, _) = others.remove(nth);
    let kept = |guard: &Expr| {
        let is_bound =
            |it: &Expr| it.free_names().iter().any(|name| others.iter().any(|it| it.0 == *name));
        Expr::all(guard.conjuncts().into_iter().filter(is_bound))
    };
    let body = match (quantifier, body.op(), body.operands()) {
        (Quantifier::Forall, Op::Binary(Operator::Implies), [guard, rest]) => {
            kept(guard).implies(rest)
        }
        (Quantifier::Exists, ..) => kept(body),
        _ => body.clone(),
    };
    Expr::quantified(quantifier, others.clone(), body.substitute(&[(name, Expr::name(pin()))]))
}
