//! Finds the conditions under which a guess about a loop may hold, and reads comparisons.

use quod_ir::{Operator, Time, Type};

use super::Site;
use crate::candidates::expr::{Expr, Op};
use crate::candidates::reading::variable;
use crate::candidates::simulation::Value;

const MAX_CONDITIONS: usize = 14;

impl Site<'_> {
    pub(super) fn find_conditions(&mut self) {
        let mut conditions = Vec::new();
        for scalar in self.changing() {
            let (Some(start), own) = (&scalar.start, &scalar.term.expr) else { continue };
            let same = own.equals(start);
            let moved = [start.with(Operator::Lt, own), own.with(Operator::Lt, start), same.not()];
            let is_exact = |it: &Expr| self.always(&it.equals(&same.not()));
            let is_discrete =
                scalar.is_index || scalar.term.values.iter().flatten().all(|it| it.abs() <= 1);
            conditions.extend(moved.into_iter().find(is_exact).filter(|_| is_discrete));
            if is_discrete
                && self
                    .screen()
                    .iter()
                    .any(|it| it.round() > 0 && it.satisfies(self.simulator, &same))
            {
                conditions.push(same);
            }
        }
        conditions.extend(self.guards().filter(Expr::is_plain));
        for &id in
            self.scope.variables.iter().filter(|it| self.scope.effects.variables.contains(it))
        {
            let flag = variable(self.simulator.program, id, Time::Here);
            if matches!(flag.op(), Op::Variable(_, _, Type::Bool)) {
                conditions.extend([flag.not(), flag]);
            }
        }
        // What an inner loop keeps for the outer one may be conditional too.
        for scalar in self
            .scalars
            .iter()
            .filter(|it| it.is_index && !it.is_changing && self.scope.is_assigned(&it.term.expr))
        {
            let least = scalar.term.values.iter().flatten().min().filter(|it| it.abs() < 2);
            conditions
                .extend(least.map(|&it| Expr::integer(it).with(Operator::Lt, &scalar.term.expr)));
        }
        // So may all of it, on the case that the precondition leaves open.
        for scalar in
            self.scalars.iter().filter(|it| it.is_index && !self.scope.is_assigned(&it.term.expr))
        {
            conditions.push(Expr::integer(0).with(Operator::Lt, &scalar.term.expr));
        }
        let mut seen = Vec::new();
        for condition in conditions.into_iter().map(simplified) {
            let truths: Vec<_> = self
                .samples
                .states
                .iter()
                .map(|it| it.value(self.simulator, &condition) != Value::Int(0))
                .collect();
            let is_telling = truths.iter().take(super::SCREEN).filter(|it| **it).count() >= 4
                && truths.contains(&false);
            if is_telling && !seen.contains(&truths) && self.conditions.len() < MAX_CONDITIONS {
                seen.push(truths);
                self.conditions.push(condition);
            }
        }
    }
}

/// The difference of a comparison's sides, in elements if they are offsets of pointers.
pub fn gap(comparison: &Expr) -> Option<Expr> {
    let (Op::Binary(Operator::Eq | Operator::Lt | Operator::Le), [a, b]) =
        (comparison.op(), comparison.operands())
    else {
        return None;
    };
    let is_pointer = |it: &Expr| {
        matches!(
            it.op(),
            Op::Null
                | Op::Binary(Operator::Advance)
                | Op::Variable(_, _, Type::Pointer { .. } | Type::Bool)
        )
    };
    let gap = Some(b.minus(a)).filter(|_| !is_pointer(a) && !is_pointer(b))?;
    let size = gap.linear().0.iter().fold(0, |all, it| num_integer::gcd(all, it.1));
    let has_offsets = a
        .linear()
        .0
        .iter()
        .any(|it| *it.0.op() == Op::Offset || matches!(it.0.op(), Op::Distance(_)));
    Some(gap.divided(size).filter(|_| has_offsets).unwrap_or(gap))
}

/// A comparison of offsets as one of indices.
fn simplified(comparison: Expr) -> Expr {
    if *comparison.op() == Op::Not {
        return simplified(comparison.operands()[0].clone()).not();
    }
    let has_offsets = |it: &Expr| it.linear().0.iter().any(|it| *it.0.op() == Op::Offset);
    let Some(gap) = gap(&comparison).filter(|_| comparison.operands().iter().any(has_offsets))
    else {
        return comparison;
    };
    let left = Expr::sum(gap.linear().0.into_iter().filter(|it| it.1 < 0), 0).times(-1);
    Expr::new(comparison.op().clone(), vec![left.clone(), gap.with(Operator::Add, &left)])
}

pub(super) fn sides(guard: &Expr) -> Vec<Expr> {
    match simplified(guard.clone()) {
        negation if *negation.op() == Op::Not => sides(&negation.operands()[0]),
        either if *either.op() == Op::Binary(Operator::Or) => {
            either.operands().iter().flat_map(sides).collect()
        }
        comparison if gap(&comparison).is_some() => comparison.operands().to_vec(),
        _ => Vec::new(),
    }
}
