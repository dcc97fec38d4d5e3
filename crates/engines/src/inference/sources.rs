//! The guesses that come from no trace: the other engines' results, and the plainest bounds.

use std::sync::Arc;

use quod_ir::analysis::reachable_procedures;
use quod_ir::*;
use quod_ledger::Invariants;
use quod_logic::{BinaryOp, IntegerOp, Kind, Sort, UnaryOp};

use super::guesses::Place;
use super::lifting::Lifter;
use crate::Task;

const MAX_BOUNDS: usize = 48;

/// Each loop that the entry reaches, with its blocks, the head first.
pub fn loops<'t>(task: &'t Task<'_>) -> impl Iterator<Item = (ProcedureId, &'t [BlockId])> {
    let program = task.subject.program;
    reachable_procedures(program, program.entries[task.goal.entry].harness).into_iter().flat_map(
        |id| {
            let order = &task.subject.shape(id).order;
            order
                .loops
                .values()
                .flatten()
                .map(move |it| (id, &order.blocks[it.start as usize..it.end as usize]))
        },
    )
}

pub fn variants(task: &Task<'_>) -> Vec<Inferred> {
    let all = task.ledger.findings().into_iter().map(|it| it.annotation);
    all.filter(|it| matches!(it.clause, Clause::Variant(_))).collect()
}

/// The shortest come first.
pub fn invariants(task: &Task<'_>, known: &[Arc<Invariants>]) -> Vec<Inferred> {
    let (mut lifter, mut all) = (Lifter::new(task.subject.program), Vec::new());
    for invariants in known {
        for (&(procedure, head), terms) in &invariants.at {
            for formula in terms.iter().filter_map(|&it| lifter.lift(&invariants.terms, it)) {
                all.extend(
                    formula.conjuncts().into_iter().map(|it| ((procedure, Some(head)), it.clone())),
                );
            }
        }
    }
    all.sort_by_cached_key(|(place, formula)| {
        let mut size = 0;
        formula.walk(&mut |_| size += 1);
        (size, *place)
    });
    all.into_iter().for_each(|(place, formula)| lifter.guess(place, formula));
    lifter.finish()
}

/// What users leave out of invariants: that a variable does not pass the end in the loop's
/// condition, and that it only grows or only shrinks. They serve where no trace reaches a loop.
pub fn bounds(task: &Task<'_>) -> Vec<Inferred> {
    let (program, mut lifter) = (task.subject.program, Lifter::new(task.subject.program));
    for (procedure, members) in loops(task) {
        let blocks = || members.iter().map(|&it| &program.procedures[procedure].blocks[it]);
        let exits = blocks()
            .map(|it| it.exit)
            .filter(|it| it.successors().any(|it| !members.contains(&it)));
        let mut bounds = Vec::new();
        let mut tests: Vec<_> = exits.filter_map(Exit::term).collect();
        while let Some(test) = tests.pop().filter(|_| bounds.len() < MAX_BOUNDS) {
            match program.terms.kind(test) {
                kind @ (Kind::Unary(UnaryOp::Not, _)
                | Kind::Binary(BinaryOp::And | BinaryOp::Or, ..)) => tests.extend(kind.operands()),
                Kind::Binary(
                    BinaryOp::Slt | BinaryOp::Ult | BinaryOp::Eq | BinaryOp::Integer(IntegerOp::Lt),
                    a,
                    b,
                ) => {
                    let sides = [a, b].map(|it| lifter.lift(&program.terms, it));
                    if let ([Some(left), Some(right)], Sort::Bits(_) | Sort::Int) =
                        (sides, program.terms.sort(a))
                    {
                        for (low, high) in [(&left, &right), (&right, &left)] {
                            let past =
                                Formula::binary(Operator::Add, high.clone(), Formula::integer(1));
                            bounds.extend(
                                [high.clone(), past]
                                    .map(|it| Formula::binary(Operator::Le, low.clone(), it)),
                            );
                        }
                    }
                }
                _ => {}
            }
        }
        let mut written: Vec<_> =
            blocks().flat_map(|it| &it.statements).filter_map(|it| it.action.target()).collect();
        written.sort();
        written.dedup();
        for id in written {
            let (Some(now), Some(start)) =
                (lifter.variable(id, Time::Here), lifter.variable(id, Time::LoopEntry))
            else {
                continue;
            };
            let [now, start] = match program.variables[id].sort {
                Sort::Pointer(_) => {
                    let [a, b] = [&now, &start].map(|it| Node::Base(it.clone()).into());
                    bounds.push(Formula::binary(Operator::Eq, a, b));
                    [now, start].map(|it| Node::Offset(it).into())
                }
                Sort::Bits(_) => [now, start],
                // While has no name for the state before a loop.
                Sort::Int if !task.options.wants_annotations => [now, start],
                _ => continue,
            };
            bounds.extend(
                [(&start, &now), (&now, &start)]
                    .map(|(a, b)| Formula::binary(Operator::Le, a.clone(), b.clone())),
            );
        }
        bounds
            .into_iter()
            .take(MAX_BOUNDS)
            .for_each(|it| lifter.guess((procedure, Some(members[0])), it));
    }
    lifter.finish()
}

/// The check's own condition, if it is an assertion over variables that the source names.
pub fn condition(task: &Task<'_>, check: CheckId, place: Place) -> Option<Inferred> {
    let (program, mut lifter) = (task.subject.program, Lifter::new(task.subject.program));
    let mut statements = program.procedures[place.0].blocks.values().flat_map(|it| &it.statements);
    let formula = match &statements.find(|it| it.action.check() == Some(check))?.action {
        Action::Assert { property: Property::Holds(term), .. } => {
            lifter.lift(&program.terms, *term)?
        }
        Action::Annotation(Annotation::Judge { formula, .. })
            if formula.moments.iter().all(|it| *it == Moment::Now) =>
        {
            let function = &program.specification.logic.functions[formula.function];
            let Meaning::Defined(body) = &function.meaning else { return None };
            let values = formula.arguments.iter().map(|&it| lifter.lift(&program.terms, it));
            let values: Vec<_> = function
                .parameters
                .iter()
                .zip(values)
                .map(|(&id, it)| Some((id, it?)))
                .collect::<Option<_>>()?;
            body.instantiated(&values, &|_| Time::Here.label())
        }
        _ => return None,
    };
    if matches!(*formula.node, Node::Bool(_)) {
        return None;
    }
    lifter.guess(place, formula);
    lifter.finish().pop()
}
