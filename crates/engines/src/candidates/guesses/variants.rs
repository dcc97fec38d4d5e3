//! Integers that fall in each round of a loop, or at each recursive call.

use quod_ir::{Operator, ProcedureId, Time, Type};

use crate::candidates::expr::{Expr, Op};
use crate::candidates::reading::{note, variable};
use crate::candidates::simulation::{Machine, Simulator};
use crate::candidates::site::{Site, gap};

const MAX_VARIANTS: usize = 3;
const MAX_MEASURES: usize = 12;

/// Whether the terms fall lexicographically, in one that was not negative. `None` if that is unknown.
pub fn falls(
    simulator: &Simulator<'_>,
    terms: &[Expr],
    [before, after]: [&Machine; 2],
) -> Option<bool> {
    for term in terms {
        let (old, new) =
            (before.value(simulator, term).int()?, after.value(simulator, term).int()?);
        if old != new {
            return Some(0 <= old && new < old);
        }
    }
    Some(false)
}

/// The likeliest first.
pub fn variants(site: &Site<'_>) -> Vec<Vec<Expr>> {
    let mut terms = Vec::new();
    for guard in site.guards() {
        let comparisons = guard.find(&|it| gap(it).is_some());
        for (comparison, gap) in comparisons.iter().filter_map(|it| Some((it, gap(it)?))) {
            note(&mut terms, gap.clone());
            if *comparison.op() == Op::Binary(Operator::Eq) || *comparison != guard {
                note(&mut terms, gap.times(-1));
            }
        }
    }
    // A constant that is taken off changes nothing of the fall.
    let plain = |it: &Expr| if it.linear().1 < 0 { it.plus(-it.linear().1) } else { it.clone() };
    terms = terms.iter().flat_map(|it| [plain(it), it.clone()]).collect();
    let of_guards = terms.clone();
    for scalar in site.changing() {
        note(&mut terms, scalar.term.expr.clone());
        let ends = site
            .ends
            .iter()
            .filter(|it| it.cost <= 1 && it.expr.constant().is_none_or(|it| it > 1));
        ends.for_each(|end| note(&mut terms, end.expr.minus(&scalar.term.expr)));
        note(&mut terms, scalar.term.expr.plus(1));
    }
    terms.retain(|it| {
        site.scope.may_change(it) && !it.linear().0.iter().any(|it| *it.0.op() == Op::Offset)
    });
    let holds = |terms: &Vec<Expr>| {
        site.samples
            .rounds
            .iter()
            .all(|[before, after]| falls(site.simulator, terms, [before, after]) == Some(true))
    };
    let never_rises = |term: &&Expr| {
        let value = |state: &Machine| state.value(site.simulator, term).int();
        site.samples.rounds.iter().all(|[before, after]| value(after) <= value(before))
    };
    // A smaller term is harder to keep from being negative.
    let is_no_better = |new: &[Expr], old: &[Expr]| {
        new.iter().zip(old).all(|(new, old)| new.minus(old).constant().is_some_and(|it| it <= 0))
    };
    let mut found: Vec<Vec<Expr>> = Vec::new();
    let mut take = |all: &mut dyn Iterator<Item = Vec<Expr>>| {
        for variant in all.take_while(|_| site.simulator.has_time(u64::MAX)) {
            if found.len() < MAX_VARIANTS
                && !found.iter().any(|it| is_no_better(&variant, it))
                && holds(&variant)
            {
                found.push(variant);
            }
        }
        found.is_empty()
    };
    if take(&mut terms.iter().map(|it| vec![it.clone()])) {
        let mut steady: Vec<_> = terms.iter().filter(never_rises).take(12).collect();
        steady.sort_by_key(|it| !of_guards.contains(it));
        let mut sums = steady
            .iter()
            .enumerate()
            .flat_map(|(nth, a)| steady[..nth].iter().map(|b| vec![b.with(Operator::Add, a)]));
        // ACSL has no lexicographic variant.
        if take(&mut sums) && site.scope.is_while {
            take(
                &mut steady
                    .iter()
                    .flat_map(|&a| terms.iter().map(move |b| vec![a.clone(), b.clone()])),
            );
        }
    }
    found
}

/// For a recursive procedure: its integer parameters, their differences, and in While their pairs.
pub fn measures(simulator: &Simulator<'_>, procedure: ProcedureId) -> Vec<Vec<Expr>> {
    let program = simulator.program;
    let parameters = program.procedures[procedure]
        .parameters
        .iter()
        .map(|&it| variable(program, it, Time::Here));
    let is_number =
        |it: &Expr| matches!(it.op(), Op::Variable(_, _, Type::Integer | Type::Machine { .. }));
    let numbers: Vec<_> = parameters.filter(is_number).take(MAX_MEASURES).collect();
    let pairs = || {
        numbers.iter().flat_map(|a| numbers.iter().filter(move |b| a != *b).map(move |b| (a, b)))
    };
    let singles =
        numbers.iter().map(|it| vec![it.clone()]).chain(pairs().map(|(a, b)| vec![b.minus(a)]));
    let in_while = pairs().filter(|it| matches!(it.0.op(), Op::Variable(_, _, Type::Integer)));
    singles.chain(in_while.map(|(a, b)| vec![a.clone(), b.clone()])).take(MAX_MEASURES).collect()
}
