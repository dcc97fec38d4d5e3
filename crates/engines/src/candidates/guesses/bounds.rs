//! Bounds on variables, and comparisons of single elements.

use quod_ir::Operator::{self, Le, Lt, Mul, Rem};

use super::Guesses;
use super::equalities::{Solutions, solve};
use crate::candidates::expr::{Expr, Op};
use crate::candidates::reading::note;
use crate::candidates::site::{Site, Term, gap};

/// `low <= high + slack`, as people write it.
fn at_most(low: &Expr, high: &Expr, slack: i128) -> Expr {
    match (low.constant(), high.constant(), slack) {
        (Some(low), ..) => Expr::integer(low - slack).with(Le, high),
        (_, None, -1) => low.with(Lt, high),
        _ => low.with(Le, &high.plus(slack)),
    }
}

/// The bounds that are worth stating whether or not a proof is seen to need them: each counter's
/// tightest ones, but for those that follow from two others. Without samples, all that its guards suggest.
pub fn simple_bounds(site: &Site<'_>) -> Vec<Expr> {
    let base = |it: &Expr| Expr::new(Op::Base, vec![it.clone()]);
    let walkers = site.scope.walkers.iter().filter(|it| site.scope.may_change(&it.pointer));
    let mut bounds: Vec<_> = walkers.map(|it| base(&it.pointer).equals(&base(&it.start))).collect();
    if site.samples.rounds.is_empty() {
        for (own, start) in
            site.changing().filter_map(|it| Some((&it.term.expr, it.start.as_ref()?)))
        {
            bounds.extend([at_most(start, own, 0), at_most(own, start, 0)]);
        }
        for guard in site.guards().filter(|it| it.is_plain() && gap(it).is_some()) {
            bounds.extend(
                [0, 1].map(|slack| at_most(&guard.operands()[0], &guard.operands()[1], slack)),
            );
        }
        bounds.retain(|it| site.always(it));
        return bounds;
    }
    let equalities = solve(site).equalities;
    let mut nodes: Vec<&Term> = site.ends.iter().filter(|it| it.cost == 0).collect();
    let guards: Vec<_> = site.guards().collect();
    let is_side = |it: &&Term| {
        guards.iter().any(|guard| {
            guard
                .find(&|part| gap(part).is_some())
                .iter()
                .any(|part| part.operands().contains(&it.expr))
        })
    };
    let is_new = |it: &&Term| {
        nodes.iter().all(|node| node.expr.minus(&it.expr).constant().is_none_or(|it| it.abs() > 1))
    };
    nodes.extend(
        site.ends
            .iter()
            .filter(|it| it.cost == 1)
            .filter(is_side)
            .filter(is_new)
            .collect::<Vec<_>>(),
    );
    let mut edges = Vec::new();
    for (from, low) in nodes.iter().enumerate() {
        for (to, high) in nodes.iter().enumerate().filter(|it| it.0 != from) {
            let most = low
                .values
                .iter()
                .zip(&high.values)
                .filter_map(|(a, b)| (*a)?.checked_sub((*b)?))
                .max();
            let slacks = most.map_or(0..0, |it| it.max(-1)..2);
            let is_moving = |it: &Term| site.scope.may_change(&it.expr);
            let is_limit = |it: &Term| !is_moving(it) && it.expr.constant().is_none_or(|it| it > 2);
            let is_relevant = [(low, high), (high, low)].iter().any(|(own, other)| {
                is_moving(own) && (is_limit(other) || own.cost + other.cost == 0)
            });
            let is_equal = equalities
                .iter()
                .any(|it| it.contains(&low.expr) && it.contains(&high.expr) && it.size() <= 4);
            let slack = slacks
                .filter(|_| is_relevant && !is_equal)
                .find(|&it| site.always(&at_most(&low.expr, &high.expr, it)));
            edges.extend(slack.map(|it| (from, to, it)));
        }
    }
    for index in (0..edges.len()).rev() {
        let (from, to, slack) = edges[index];
        let leg = |from, to| edges.iter().find(|it| (it.0, it.1) == (from, to)).map(|it| it.2);
        if (0..nodes.len())
            .any(|via| leg(from, via).zip(leg(via, to)).is_some_and(|(a, b)| a + b <= slack))
        {
            edges.remove(index);
        }
    }
    bounds.extend(
        edges
            .into_iter()
            .map(|(from, to, slack)| at_most(&nodes[from].expr, &nodes[to].expr, slack)),
    );
    bounds.extend(equalities.into_iter().filter(|it| !it.any(&|it| *it.op() == Op::Binary(Mul))));
    let mut distinct = Vec::new();
    bounds.into_iter().for_each(|it| note(&mut distinct, it));
    distinct
}

impl Guesses<'_> {
    pub(super) fn linear(&mut self, solutions: &Solutions) {
        let site = self.site;
        for equality in &solutions.equalities {
            // Two bounds are easier on a solver than the product that says the same.
            let products = equality.find(&|it| *it.op() == Op::Binary(Mul)).len() as u32;
            self.offer(equality.clone(), 1 + 2 * products);
        }
        for scalar in site.changing() {
            let (own, reach) = (&scalar.term, self.reach());
            let others = site.scalars.iter().filter(|it| !it.is_index).map(|it| &it.term);
            for other in site.ends.iter().filter(|it| it.cost <= reach).chain(others) {
                let is_short = other.expr.linear().1 == 0 || other.expr.constant().is_some();
                if is_short || other.cost > 1 {
                    self.compare(own, other, if scalar.is_index { 1 } else { 4 } + other.cost);
                }
            }
            // It is at a sentinel, or within bounds.
            for &constant in &site.simulator.constants {
                self.compare(own, &site.term(Expr::integer(constant), 0), 6);
                let counters = site.changing().filter(|it| it.is_index && it.term.expr != own.expr);
                for counter in counters.filter(|_| constant.abs() > 1) {
                    let most = counter.term.expr.times(constant);
                    self.offer(
                        if constant > 0 {
                            own.expr.with(Le, &most)
                        } else {
                            most.with(Le, &own.expr)
                        },
                        7,
                    );
                    self.offer(own.expr.with(Le, &most.plus(constant)), 8);
                }
            }
            for modulus in [2, 3, 4, 5].map(Expr::integer) {
                let start = scalar.start.clone().unwrap_or_else(|| Expr::integer(0));
                self.offer(own.expr.minus(&start).with(Rem, &modulus).equals(&Expr::integer(0)), 4);
            }
            for other in site.changing().filter(|it| it.is_index && it.term.expr != own.expr) {
                for step in 0..3 {
                    self.compare(own, &site.term(other.term.expr.times(2).plus(step), 0), 5);
                }
                for size in site.scalars.iter().filter(|it| it.term.expr != own.expr) {
                    self.offer(own.expr.with(Le, &other.term.expr.with(Mul, &size.term.expr)), 10);
                }
            }
        }
        for (index, datum) in site.data.iter().enumerate() {
            site.data[..index]
                .iter()
                .for_each(|it| self.compare(datum, it, 5 + datum.cost + it.cost));
        }
        for test in site.reading.tests.iter().map(|it| site.scope.localise(it)) {
            self.offer(test.not(), 7);
            self.offer(test, 7);
        }
    }

    fn compare(&mut self, a: &Term, b: &Term, cost: u32) {
        let site = self.site;
        let relations = [(Operator::Eq, a, b), (Lt, a, b), (Lt, b, a), (Le, a, b), (Le, b, a)];
        site.simulator.spend(100);
        for (operator, left, right) in relations {
            let holds = |sample: usize| {
                left.values[sample].zip(right.values[sample]).is_some_and(|(left, right)| {
                    match operator {
                        Le => left <= right,
                        Lt => left < right,
                        _ => left == right,
                    }
                })
            };
            let conditions = site.surviving(0..a.values.len(), site.all_conditions(), holds);
            if conditions != 0 && !a.values.is_empty() {
                self.add(left.expr.with(operator, &right.expr), conditions, cost);
            }
        }
    }
}
