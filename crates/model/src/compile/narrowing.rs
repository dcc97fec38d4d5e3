//! `havoc x; assume 0 <= x <= 3` has four outcomes, and is made to try only those.

use crate::{Expr, Model, Operation, Operator, Place, Shape, VariableId};

type Interval = (i64, i64);
const ALL: Interval = (i64::MIN, i64::MAX);
/// How far ahead an assumption is looked for.
const MAX_AHEAD: usize = 256;

/// `operations` run with no interruption.
pub(super) fn havoc_within_assumptions(operations: &mut [Operation]) {
    for at in 0..operations.len() {
        if let (Operation::Havoc(Place { variable, index: None }, range @ None), later) =
            operations[at..].split_first_mut().expect("it is in range")
        {
            *range = assumed_range(*variable, later);
        }
    }
}

/// Likewise for the variables that start with any value.
pub(super) fn start_within_assumptions(model: &mut Model) {
    let free =
        model.variables.iter().filter(|(_, it)| it.start.is_none() && it.shape == Shape::Scalar);
    let havocs = free.filter_map(|(id, _)| {
        Some(Operation::Havoc(Place::scalar(id), Some(assumed_range(id, &model.setup)?)))
    });
    let havocs: Vec<_> = havocs.collect();
    model.setup.splice(0..0, havocs);
}

/// It looks only as far as a value outside the range could have no effect.
fn assumed_range(variable: VariableId, operations: &[Operation]) -> Option<Interval> {
    let is_harmless = |operation: &&Operation| {
        matches!(operation, Operation::Assume(_) | Operation::Assign(..) | Operation::Havoc(..))
            && operation.target().is_none_or(|it| it.variable != variable)
            && !operation.expressions().iter().any(|it| it.may_fail())
    };
    let assumed =
        operations.iter().take(MAX_AHEAD).take_while(is_harmless).filter_map(|it| match it {
            Operation::Assume(formula) => Some(interval(variable, formula)),
            _ => None,
        });
    let (low, high) = assumed.fold(ALL, meet);
    // If no value is left, the assumption itself drops the one that is tried.
    (low > ALL.0 && high < ALL.1).then_some((low, high.max(low)))
}

fn meet(a: Interval, b: Interval) -> Interval {
    (a.0.max(b.0), a.1.min(b.1))
}

/// It has every value of `variable` for which `formula` can hold. An end of `ALL` is no bound.
fn interval(variable: VariableId, formula: &Expr) -> Interval {
    let of = |operand| interval(variable, operand);
    let (operator, bound, is_left) = match formula {
        Expr::All(operands) => return operands.iter().map(of).fold(ALL, meet),
        Expr::Any(operands) => {
            return operands
                .iter()
                .map(of)
                .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
                .unwrap_or(ALL);
        }
        Expr::Binary(operator, operands) => match &**operands {
            [it, Expr::Constant(bound)] if *it == Expr::variable(variable) => {
                (operator, *bound, true)
            }
            [Expr::Constant(bound), it] if *it == Expr::variable(variable) => {
                (operator, *bound, false)
            }
            _ => return ALL,
        },
        _ => return ALL,
    };
    match (operator, is_left) {
        (Operator::Eq, _) => (bound, bound),
        (Operator::Le, true) | (Operator::Ge, false) => (ALL.0, bound),
        (Operator::Lt, true) | (Operator::Gt, false) => (ALL.0, bound.saturating_sub(1)),
        (Operator::Ge, true) | (Operator::Le, false) => (bound, ALL.1),
        (Operator::Gt, true) | (Operator::Lt, false) => (bound.saturating_add(1), ALL.1),
        _ => ALL,
    }
}
