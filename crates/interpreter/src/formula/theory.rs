//! What is worked out once about a program's logic functions.

use quod_ir::{BinderId, Case, Formula, FunctionId, Label, Logic, Meaning, Node, Operator};
use quod_ir::{Quantifier, Table};

pub(crate) struct Theory {
    /// Whether it can come to apply itself.
    pub is_recursive: Table<FunctionId, bool>,
    /// For each case of an inductive predicate, its inversion, if it has one.
    pub inversions: Table<FunctionId, Vec<Option<Inversion>>>,
}

/// That a case gives its predicate of the parameters (Clark's completion, 1978).
pub(crate) struct Inversion {
    /// The predicate's label that each of the case's stands for.
    pub labels: Vec<Label>,
    pub formula: Formula,
}

impl Theory {
    pub fn of(logic: &Logic) -> Theory {
        let callees = logic.functions.map(|function| {
            let mut callees = Vec::new();
            for formula in function.meaning.formulas() {
                formula.walk(&mut |part| {
                    if let Node::Apply { function, .. } = *part.node {
                        callees.push(function);
                    }
                });
            }
            callees
        });
        // The search that last visited each function.
        let mut visited = logic.functions.map(|_| None);
        let mut is_recursive = |id: FunctionId| {
            // Nothing applies the formula of an annotation.
            let mut pending =
                if logic.functions[id].name.is_empty() { Vec::new() } else { callees[id].clone() };
            while let Some(next) = pending.pop() {
                if visited[next].replace(id) != Some(id) {
                    pending.extend(&callees[next]);
                }
            }
            visited[id] == Some(id)
        };
        let inversions = logic.functions.iter().map(|(id, function)| match &function.meaning {
            Meaning::Inductive(cases) => cases.iter().map(|case| invert(logic, id, case)).collect(),
            _ => Vec::new(),
        });
        Theory {
            is_recursive: logic.functions.ids().map(&mut is_recursive).collect(),
            inversions: inversions.collect(),
        }
    }
}

fn invert(logic: &Logic, predicate: FunctionId, case: &Case) -> Option<Inversion> {
    let (mut path, mut rest) = (Vec::new(), &case.formula);
    let (labels, arguments) = loop {
        let inner = match &*rest.node {
            Node::Quantified(Quantifier::Forall, _, inner)
            | Node::Binary(Operator::Implies, _, inner)
            | Node::Let(_, _, inner) => inner,
            Node::Apply { function, labels, arguments } if *function == predicate => {
                break (labels, arguments);
            }
            _ => return None,
        };
        path.push(&*rest.node);
        rest = inner;
    };
    // Each state of the case must be just one of the predicate's.
    let position = |label| labels.iter().position(|it| *it == Label(label));
    let own = (0..case.labels).map(|label| Some(Label(position(label)? as u32)));
    let own: Vec<_> =
        own.collect::<Option<_>>().filter(|_| labels.len() == case.labels as usize)?;
    let is_quantified = |binder| {
        path.iter().any(|node| matches!(node, Node::Quantified(_, all, _) if all.contains(&binder)))
    };
    // A variable that is itself an argument needs no search.
    let mut direct: Vec<(BinderId, Formula)> = Vec::new();
    let mut formula = Formula::truth(true);
    for (&parameter, argument) in logic.functions[predicate].parameters.iter().zip(arguments) {
        let value = Formula::from(Node::Variable(parameter));
        match *argument.node {
            Node::Variable(binder)
                if is_quantified(binder)
                    && logic.binders[binder].ty == logic.binders[parameter].ty
                    && direct.iter().all(|(other, _)| *other != binder) =>
            {
                direct.push((binder, value))
            }
            _ => {
                let equation = Formula::binary(Operator::Eq, value, argument.clone());
                formula = Formula::binary(Operator::And, formula, equation);
            }
        }
    }
    // The equations come before the innermost premises, so that no needless recursion starts.
    let innermost = path.iter().rev().take_while(|node| matches!(node, Node::Binary(..))).count();
    let (outer, premises) = path.split_at(path.len() - innermost);
    for node in premises {
        if let Node::Binary(_, premise, _) = node {
            formula = Formula::binary(Operator::And, formula, premise.clone());
        }
    }
    for node in outer.iter().rev() {
        formula = match node {
            Node::Quantified(_, binders, _) => {
                let is_open = |binder: &BinderId| direct.iter().all(|(other, _)| other != binder);
                let binders = binders.iter().copied().filter(is_open).collect();
                Node::Quantified(Quantifier::Exists, binders, formula).into()
            }
            Node::Binary(_, premise, _) => Formula::binary(Operator::And, premise.clone(), formula),
            Node::Let(binder, value, _) => Node::Let(*binder, value.clone(), formula).into(),
            _ => formula,
        };
    }
    let bind = |body, (binder, value)| Node::Let(binder, value, body).into();
    Some(Inversion { labels: own, formula: direct.into_iter().fold(formula, bind) })
}
