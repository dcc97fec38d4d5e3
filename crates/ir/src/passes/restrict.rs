//! The program whose executions are those that keep some assumptions.
//!
//! What any engine proves of it is a result under those assumptions, and each of its executions is
//! one of the whole program. So no engine knows of assumptions. All ids but those of blocks stay.

use std::collections::{BTreeMap, BTreeSet};

use quod_logic::Term;
use rustc_hash::FxHashMap;

use super::unroll::unroll;
use crate::*;

pub struct Restricted {
    pub program: Program,
    /// The check that stands for each assumption that is in question.
    pub questions: BTreeMap<AssumptionId, CheckId>,
}

#[derive(Clone, Copy)]
enum Treatment {
    Ignore,
    Assume,
    Assert(CheckId),
}

/// An execution that breaks one of `kept` is left out. One that breaks one of `questioned`, which
/// are marked, fails a new check.
pub fn restrict(
    whole: &Program,
    kept: &BTreeSet<AssumptionId>,
    questioned: &BTreeSet<AssumptionId>,
) -> Restricted {
    let mut program = whole.clone();
    let (mut markers, mut questions) = (FxHashMap::default(), BTreeMap::new());
    let (mut assumed_checks, mut counters) = (BTreeSet::new(), BTreeSet::new());
    for (id, assumption) in whole.assumptions.iter() {
        let treatment = if questioned.contains(&id) {
            Treatment::Assert(*questions.entry(id).or_insert(program.checks.push(Check {
                name: assumption.name.clone(),
                kind: CheckKind::Assert,
                function: assumption.function.clone(),
                span: assumption.span,
                text: assumption.text.clone(),
                failure: "the assumption is false".into(),
            })))
        } else if kept.contains(&id) {
            Treatment::Assume
        } else {
            Treatment::Ignore
        };
        markers.extend(assumption.marker().map(|marker| (marker, treatment)));
        match treatment {
            Treatment::Ignore => markers.extend(assumption.counter().map(|it| (it, treatment))),
            _ => {
                assumed_checks.extend(assumption.check());
                counters.extend(assumption.counter());
            }
        }
    }
    for id in program.procedures.ids() {
        for block in program.procedures[id].blocks.values_mut() {
            let statements = std::mem::take(&mut block.statements).into_iter();
            let statements = statements.filter_map(|it| treat_marker(it, &markers));
            block.statements = assume_checks(statements.collect(), &assumed_checks);
        }
        // A `termination` check is of a loop, which must stay one.
        if !program.cycles.are_checked {
            let own = counters.iter().filter(|&&it| program.variables[it].owner == Some(id));
            let own = own.copied().collect();
            unroll(&mut program, id, own);
        }
    }
    Restricted { program, questions }
}

fn treat_marker(
    Statement { action, span }: Statement,
    markers: &FxHashMap<VariableId, Treatment>,
) -> Option<Statement> {
    let Some(&treatment) = action.target().and_then(|target| markers.get(&target)) else {
        return Some(Statement { action, span });
    };
    let judge = |formula, role| Action::Annotation(Annotation::Judge { formula, role });
    let action = match (action, treatment) {
        (_, Treatment::Ignore) => return None,
        (Action::Assign { value: Term::TRUE, .. }, _) => return None,
        (Action::Assign { value, .. }, Treatment::Assume) => {
            Action::Assume { property: Property::Holds(value), reason: Assumed::Stated }
        }
        (Action::Assign { value, .. }, Treatment::Assert(check)) => {
            Action::Assert { check, property: Property::Holds(value) }
        }
        (Action::Annotation(Annotation::Evaluate { formula, .. }), Treatment::Assume) => {
            judge(formula, Role::Assume)
        }
        (Action::Annotation(Annotation::Evaluate { formula, .. }), Treatment::Assert(check)) => {
            judge(formula, Role::Assert(check))
        }
        _ => unreachable!("a marker gets a term or a formula"),
    };
    Some(Statement { action, span })
}

/// A claim stays beside its assumption, because proofs by contract make the most of claims.
fn assume_checks(statements: Vec<Statement>, checks: &BTreeSet<CheckId>) -> Vec<Statement> {
    let invariants = statements.iter().take_while(|it| it.action.is_invariant()).count();
    let (mut block, mut after_invariants) = (Vec::new(), Vec::new());
    for (index, Statement { action, span }) in statements.into_iter().enumerate() {
        let is_assumed = action.check().is_some_and(|check| checks.contains(&check));
        let action = match action {
            Action::Assert { property, .. } if is_assumed => {
                Action::Assume { property, reason: Assumed::Stated }
            }
            Action::Annotation(Annotation::Judge { ref formula, .. }) if is_assumed => {
                let assume = Annotation::Judge { formula: formula.clone(), role: Role::Assume };
                let list = if index < invariants { &mut after_invariants } else { &mut block };
                list.push(Statement { action: Action::Annotation(assume), span });
                action
            }
            _ => action,
        };
        block.push(Statement { action, span });
    }
    block.splice(invariants..invariants, after_invariants);
    block
}
