//! The assumptions of compromises that need no knowledge of the source. Front ends mark the others:
//! the rounds of loop statements, unsigned arithmetic and aliasing.

use std::collections::BTreeSet;

use quod_logic::{Sort, Terms};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{Order, recursions};
use crate::*;

/// It adds no block, and comes after every other pass. It names all assumptions of compromises.
pub fn mark_compromises(program: &mut Program, compromises: &Compromises) {
    for &compromise in compromises {
        match compromise {
            Compromise::UnboundedInts => assume_checks(program, compromise, CheckKind::Overflow),
            Compromise::Frames => assume_checks(program, compromise, CheckKind::Assigns),
            Compromise::NoAliasing => {}
            Compromise::Unroll(rounds) => {
                let sort = if counts_in_integers(program) { Sort::Int } else { Sort::bits(32) };
                let terms = Terms::from(std::mem::take(&mut program.terms));
                bound_jumps(program, &terms, sort, rounds);
                bound_recursions(program, &terms, sort, rounds);
                program.terms = terms.into_table();
            }
        }
    }
    name_assumptions(program);
}

fn counts_in_integers(program: &Program) -> bool {
    program.variables.values().any(|it| it.sort == Sort::Int && it.shown.is_some())
}

fn assume_checks(program: &mut Program, compromise: Compromise, kind: CheckKind) {
    for (id, check) in program.checks.iter() {
        if check.kind != kind || program.cycles.hidden.contains(&id) {
            continue;
        }
        let text = match (kind, check.failure.split('`').nth(1)) {
            (CheckKind::Assigns, _) => format!("nothing else changes: {}", check.text),
            (_, ty) => format!("{} fits in {}", check.text, ty.unwrap_or("its integer type")),
        };
        program.assumptions.push(NamedAssumption {
            name: String::new(),
            compromise: Some(compromise),
            function: check.function.clone(),
            span: check.span,
            text,
            condition: Condition::Holds(id),
        });
    }
}

fn new_counter(program: &mut Program, sort: Sort, owner: Option<ProcedureId>) -> VariableId {
    let name = format!("rounds.{}", program.assumptions.len() + 1);
    program.variables.push(Variable { name, sort, owner, shown: None })
}

/// Bounds the cycles that are no loop statement.
fn bound_jumps(program: &mut Program, terms: &Terms, sort: Sort, rounds: u32) {
    let compromise = Compromise::Unroll(rounds);
    for id in program.procedures.ids() {
        let Procedure { function: Some(function), span: Some(whole), .. } = &program.procedures[id]
        else {
            continue;
        };
        let (function, whole) = (function.clone(), *whole);
        let order = Order::of(&program.procedures[id]);
        for &head in order.blocks.iter().filter(|&&block| order.loops[block].is_some()) {
            if !has_unmarked_cycle(program, id, head, compromise) {
                continue;
            }
            let block = &program.procedures[id].blocks[head];
            let first = block.statements.iter().find_map(|statement| statement.span);
            let place = (&*function, first.or(block.span).unwrap_or(whole));
            let text = format!("control comes back here at most {rounds} times in a call");
            let counter = new_counter(program, sort, Some(id));
            let (_, marker) =
                program.add_marked_assumption(Ok(compromise), place, text, Some(counter));
            let statements = &mut program.procedures[id].blocks[head].statements;
            let at = statements.iter().take_while(|it| it.action.is_invariant()).count();
            let counting = count_round(terms, marker, (counter, sort), rounds + 1);
            statements.splice(at..at, counting.map(|action| Statement { action, span: None }));
        }
    }
}

fn has_unmarked_cycle(
    program: &Program,
    procedure: ProcedureId,
    head: BlockId,
    compromise: Compromise,
) -> bool {
    let own = program.assumptions.values().filter(|it| it.compromise == Some(compromise));
    let markers: FxHashSet<_> = own.filter_map(NamedAssumption::marker).collect();
    let (mut seen, mut pending) = (FxHashSet::default(), vec![head]);
    while let Some(block) = pending.pop() {
        let block = &program.procedures[procedure].blocks[block];
        let mut targets = block.statements.iter().filter_map(|it| it.action.target());
        if !targets.any(|target| markers.contains(&target)) {
            pending.extend(block.exit.successors().filter(|&next| seen.insert(next)));
        }
    }
    seen.contains(&head)
}

fn bound_recursions(program: &mut Program, terms: &Terms, sort: Sort, rounds: u32) {
    let harnesses = program.entries.values().map(|entry| entry.harness);
    let groups: BTreeSet<_> = harnesses.flat_map(|it| recursions(program, it)).collect();
    for members in groups {
        let mut procedures = members.iter().map(|&id| &program.procedures[id]);
        let Some((function, span)) = procedures.find_map(|it| it.function.clone().zip(it.span))
        else {
            continue;
        };
        let text = format!("the recursive calls of {function} nest at most {rounds} deep");
        let depth = new_counter(program, sort, None);
        let origin = Ok(Compromise::Unroll(rounds));
        let (_, marker) =
            program.add_marked_assumption(origin, (&function, span), text, Some(depth));
        let [mark, _] = count_round(terms, marker, (depth, sort), rounds);
        let moved = |by: i128| {
            let count = terms.symbol(depth.into(), sort);
            let value = match sort {
                Sort::Int => terms.int_add(count, terms.integer(by)),
                _ => terms.add(count, terms.int(sort.width(), by)),
            };
            Action::Assign { target: depth, value }
        };
        let silent = |action| Statement { action, span: None };
        for &id in &members {
            for block in program.procedures[id].blocks.values_mut() {
                let surround = |call: Statement| match call.action {
                    Action::Call { callee, .. }
                        if call.span.is_some() && members.contains(&callee) =>
                    {
                        vec![silent(mark.clone()), silent(moved(1)), call, silent(moved(-1))]
                    }
                    _ => vec![call],
                };
                block.statements = block.statements.drain(..).flat_map(surround).collect();
            }
        }
    }
}

fn name_assumptions(program: &mut Program) {
    let Program { assumptions, sources, .. } = program;
    let mut order: Vec<_> = assumptions.ids().collect();
    order.sort_by_key(|&id| sources.spans[assumptions[id].span]);
    let mut counts: FxHashMap<String, u32> = FxHashMap::default();
    for id in order {
        let assumption = &mut assumptions[id];
        let Some(compromise) = assumption.compromise else { continue };
        let stem = format!("{}.{compromise}", assumption.function);
        let count = counts.entry(stem.clone()).and_modify(|count| *count += 1).or_insert(1);
        assumption.name = format!("{stem}.{count}");
    }
}
