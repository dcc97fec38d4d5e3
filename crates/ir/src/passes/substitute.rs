//! Replacing the terms that a statement reads.

use quod_logic::{Kind, Term, Terms};
use rustc_hash::FxHashMap;

use crate::{Action, Property, VariableId};

/// `root`, simplified, with each variable that `replacement` knows replaced.
pub(super) fn substitute(
    terms: &Terms,
    root: Term,
    replacement: impl Fn(VariableId) -> Option<Term>,
) -> Term {
    let mut is_affected = false;
    terms.table().for_each_symbol(root, |s| is_affected |= replacement(s.into()).is_some());
    if !is_affected {
        return root;
    }
    let (mut seen, mut order) = (FxHashMap::default(), Vec::new());
    let done = |seen: &FxHashMap<Term, Term>, term| seen.contains_key(&term);
    terms.table().post_order(root, &mut seen, done, |seen, term| {
        seen.insert(term, term);
        order.push(term);
    });
    for term in order {
        let new = match terms.kind(term) {
            Kind::Symbol(symbol) => replacement(symbol.into()).unwrap_or(term),
            kind if kind.operands().all(|operand| seen[&operand] == operand) => term,
            kind => terms.rebuild(kind, terms.sort(term), |operand| seen[&operand]),
        };
        seen.insert(term, new);
    }
    seen[&root]
}

pub(super) fn map_terms(action: &mut Action, map: impl Fn(Term) -> Term) {
    let replace = |term: &mut Term| *term = map(*term);
    match action {
        Action::Havoc { .. } => {}
        Action::Annotation(annotation) => {
            annotation.applied_mut().into_iter().flat_map(|it| &mut it.arguments).for_each(replace)
        }
        Action::Assume { property, .. } | Action::Assert { property, .. } => match property {
            Property::Holds(a) | Property::Written { pointer: a, .. } | Property::Freeable(a) => {
                replace(a)
            }
            Property::Accessible { pointer, size, .. } => {
                [pointer, size].into_iter().for_each(replace)
            }
        },
        Action::Assign { value: a, .. }
        | Action::Allocate { size: a, .. }
        | Action::Release { pointer: a }
        | Action::Load { pointer: a, .. }
        | Action::SizeOf { pointer: a, .. }
        | Action::AddressOf { pointer: a, .. }
        | Action::FromAddress { address: a, .. } => replace(a),
        Action::Store { pointer: a, value: b, .. } | Action::Compare { left: a, right: b, .. } => {
            [a, b].into_iter().for_each(replace)
        }
        Action::Copy { to, from: source, size } | Action::Fill { to, byte: source, size } => {
            [to, source, size].into_iter().for_each(replace)
        }
        Action::Call { arguments, .. } | Action::Clobber { pointers: arguments, .. } => {
            arguments.iter_mut().for_each(replace)
        }
        Action::Print { format, arguments, .. } => {
            arguments.iter_mut().chain([format]).for_each(replace)
        }
    }
}
