//! The comparisons and the constants that the program itself has.

use std::collections::BTreeSet;

use quod_ir::analysis::reachable_procedures;
use quod_ir::{Action, ProcedureId, Program, VariableId};
use quod_logic::{BinaryOp, IntegerOp, Kind, Sort, Term, Terms, integer, signed};
use rustc_hash::{FxHashMap, FxHashSet};

use super::samples::Samples;
use crate::Task;
use crate::symbolic::{Site, Word, is_product};

const MAX_CONSTANTS: usize = 60;
const MAX_ATOMS: usize = 20;

/// Visits the terms of the procedure, but for its tests for overflow.
pub fn for_each_term(program: &Program, procedure: ProcedureId, mut visit: impl FnMut(Term)) {
    for block in program.procedures[procedure].blocks.values() {
        let actions = block.statements.iter().map(|statement| &statement.action);
        let plain = actions.filter(|action| !is_about_undefined_behaviour(program, action));
        plain.for_each(|action| action.for_each_term(&mut visit));
        block.exit.term().into_iter().for_each(&mut visit);
    }
}

/// In order.
pub fn constants(task: &Task<'_>) -> Vec<i128> {
    let (program, table) = (task.subject.program, &task.subject.program.terms);
    let (mut seen, mut found) = (FxHashSet::default(), BTreeSet::from([0]));
    for procedure in reachable_procedures(program, program.entries[task.goal.entry].harness) {
        for_each_term(program, procedure, |root| {
            let done = |seen: &FxHashSet<Term>, term| seen.contains(&term);
            table.post_order(root, &mut seen, done, |seen, term| {
                seen.insert(term);
                let number = table.value(term).and_then(|value| match table.sort(term) {
                    Sort::Bits(width @ 8..=64) => Some(signed(value, width.into())),
                    Sort::Int => integer::small(value).filter(|it| it.unsigned_abs() < 1 << 64),
                    _ => None,
                });
                found.extend(number.filter(|_| found.len() < MAX_CONSTANTS));
            });
        });
    }
    found.into_iter().collect()
}

/// The comparisons of the site's procedure that can be said of its columns. Each is read as it
/// stands, and as the assignments of its block make it.
pub fn comparisons(program: &Program, terms: &Terms, samples: &Samples) -> Vec<Term> {
    let (Site::Head(procedure, _) | Site::Call(procedure) | Site::Return(procedure)) = samples.site;
    let word = if matches!(samples.site, Site::Return(_)) { Word::Earlier } else { Word::Now };
    let column = |id: VariableId| {
        let column = samples.columns.iter().find(|column| column.word == word(id))?;
        Some(terms.symbol(column.symbol, column.sort))
    };
    let mut found = Vec::new();
    for block in program.procedures[procedure].blocks.values() {
        for pushes_back in [false, true] {
            let mut values: FxHashMap<VariableId, Option<Term>> = FxHashMap::default();
            let mut read = |values: &FxHashMap<_, _>, root| {
                let value = |id| values.get(&id).copied().unwrap_or_else(|| column(id));
                translate(program, terms, root, value, &mut found)
            };
            for action in block.statements.iter().map(|statement| &statement.action) {
                let mut value = None;
                if !is_about_undefined_behaviour(program, action) {
                    action.for_each_term(|term| value = read(&values, term));
                }
                if let Some(target) =
                    action.target().filter(|&it| pushes_back || column(it).is_none())
                {
                    values
                        .insert(target, value.filter(|_| matches!(action, Action::Assign { .. })));
                }
            }
            block.exit.term().map(|term| read(&values, term));
        }
    }
    found.truncate(MAX_ATOMS);
    found
}

fn is_about_undefined_behaviour(program: &Program, action: &Action) -> bool {
    matches!(action, Action::Assume { reason: quod_ir::Assumed::SwitchedOff, .. })
        || action.check().is_some_and(|it| program.checks[it].kind == quod_ir::CheckKind::Overflow)
}

/// The term with values for its variables, if all have one. Its comparisons go to `found`.
fn translate(
    program: &Program,
    terms: &Terms,
    root: Term,
    value: impl Fn(VariableId) -> Option<Term>,
    found: &mut Vec<Term>,
) -> Option<Term> {
    let (table, mut images) = (&program.terms, FxHashMap::default());
    let done = |images: &FxHashMap<Term, Option<Term>>, term| images.contains_key(&term);
    table.post_order(root, &mut images, done, |images, term| {
        let image = match table.kind(term) {
            Kind::Symbol(symbol) => value(symbol.into()),
            kind => kind.operands().all(|it| images[&it].is_some()).then(|| {
                terms.rebuild(kind, table.sort(term), |it| images[&it].unwrap_or(Term::FALSE))
            }),
        };
        let is_new = |it: &Term| operands(terms, *it).is_some() && !found.contains(it);
        let atom = image.filter(|&it| terms.sort(it) == Sort::Bool);
        let atom = atom.and_then(|it| [it, terms.not(it)].into_iter().find(is_new));
        found.extend(atom.filter(|_| found.len() < MAX_ATOMS));
        images.insert(term, image);
    });
    images[&root]
}

fn operands(terms: &Terms, atom: Term) -> Option<(BinaryOp, Term, Term)> {
    use BinaryOp::{Eq, Integer, Slt, Ult};
    let Kind::Binary(op @ (Eq | Slt | Ult | Integer(IntegerOp::Lt)), a, b) = terms.kind(atom)
    else {
        return None;
    };
    matches!(terms.sort(a), Sort::Bits(_) | Sort::Int).then_some((op, a, b))
}

/// The atom, and the other comparisons of its operands: a guard holds at its loop's head only once
/// it is weakened.
pub fn variations(terms: &Terms, atom: Term) -> Vec<Term> {
    let Some((op, a, b)) = operands(terms, atom) else { return vec![atom] };
    let less = match op {
        BinaryOp::Eq if terms.sort(a) == Sort::Int => BinaryOp::Integer(IntegerOp::Lt),
        BinaryOp::Eq => BinaryOp::Slt,
        ordering => ordering,
    };
    let mut variations = vec![atom];
    if !has_product(terms, atom) {
        variations.extend([terms.binary(less, a, b), terms.binary(less, b, a)]);
    }
    variations.retain(|&it| terms.value(it).is_none());
    variations.dedup();
    variations
}

pub fn has_product(terms: &Terms, root: Term) -> bool {
    let (table, mut found) = (terms.table(), false);
    let done = |seen: &FxHashSet<Term>, term| seen.contains(&term);
    table.post_order(root, &mut FxHashSet::default(), done, |seen, term| {
        seen.insert(term);
        found |= is_product(&table, term);
    });
    found
}
