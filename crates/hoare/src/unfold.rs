//! Instances of recursive definitions. Given the definitions themselves, Z3 would unfold them for ever.

use std::collections::{BTreeSet, VecDeque};

use crate::Problem;
use crate::expr::{Expr, Op, Operator, Quantifier, Relation, Shape, Sort, Variable};

/// How often a call is unfolded, unless its arguments are numbers.
const FUEL: u32 = 2;
const MAX_INSTANCES: usize = 120;

pub fn is_recursive(op: &Op, body: &Expr) -> bool {
    body.contains(&|it| matches!(it, Shape::Apply(own, _) if own == op))
}

/// Equations that hold by the `defined` functions' definitions, for the calls in `terms`.
pub fn unfoldings<'e>(
    problem: &Problem,
    defined: &BTreeSet<String>,
    terms: impl Iterator<Item = &'e Expr>,
) -> Vec<Expr> {
    let mut pending: VecDeque<_> = terms.map(|it| (it.clone(), FUEL, false)).collect();
    let (mut seen, mut equations) = (Vec::new(), Vec::new());
    while let Some((term, fuel, is_quantified)) =
        pending.pop_front().filter(|_| seen.len() < MAX_INSTANCES)
    {
        let is_inside = is_quantified || matches!(term.shape(), Shape::Quantified(..));
        pending.extend(term.operands().iter().map(|it| (it.clone(), fuel, is_inside)));
        let Shape::Apply(op, arguments) = term.shape() else { continue };
        let Some((parameters, body)) = definition(problem, defined, op).filter(|_| fuel > 0) else {
            continue;
        };
        // Its arguments may be bound, so the whole definition is needed.
        let is_general = is_quantified && is_recursive(op, &body) && !parameters.is_empty();
        let arguments = if is_general {
            parameters.iter().map(Variable::term).collect()
        } else {
            arguments.clone()
        };
        let call = Expr::apply(op.clone(), arguments.clone());
        let instance =
            body.substitute(&parameters.iter().cloned().zip(arguments.iter().cloned()).collect());
        let Some(instance) = instance.within_limits().ok().filter(|_| !seen.contains(&call)) else {
            continue;
        };
        let instance = taken_arm(instance.simplified());
        seen.push(call.clone());
        if !is_recursive(op, &body) {
            pending.push_back((instance, fuel, is_quantified));
            continue;
        }
        let equation = call.compare(Relation::Eq, &instance);
        equations.push(if is_general {
            Shape::Quantified(Quantifier::Forall, parameters, equation).into()
        } else {
            equation
        });
        let is_ground = arguments.iter().all(|it| it.number().is_some());
        pending.push_back((instance, fuel - u32::from(!is_ground), is_quantified));
    }
    equations
}

fn taken_arm(term: Expr) -> Expr {
    let Shape::Apply(Op::Conditional, parts) = term.shape() else { return term };
    parts[0]
        .decided()
        .map_or(term.clone(), |holds| taken_arm(parts[if holds { 1 } else { 2 }].clone()))
}

fn definition(
    problem: &Problem,
    defined: &BTreeSet<String>,
    op: &Op,
) -> Option<(Vec<Variable>, Expr)> {
    match op {
        Op::Function(head) if defined.contains(&head.name) => Some((
            head.parameters.clone(),
            problem.functions.iter().find(|it| it.head == *head)?.body.clone()?,
        )),
        Op::Factorial => {
            let (n, one) = (Variable::new("n", Sort::Integer), Expr::integer(1));
            let before = Expr::apply(
                Op::Factorial,
                [Expr::apply(Op::Arithmetic(Operator::Sub), [n.term(), one.clone()])],
            );
            let product = Expr::apply(Op::Arithmetic(Operator::Mul), [n.term(), before]);
            let body = Expr::apply(
                Op::Conditional,
                [n.term().compare(Relation::Le, &Expr::integer(0)), one, product],
            );
            Some((vec![n], body))
        }
        _ => None,
    }
}
