//! Disjunctive normal form.

use quod_logic::{BinaryOp, Kind, Sort, Term, Terms, UnaryOp};
use rustc_hash::{FxHashMap, FxHashSet};

use super::substitution::fold;

/// Terms visited, for each cube that the limit allows.
const WORK_PER_CUBE: usize = 2_000;

/// Cubes that exclude each other and together are the formula. A literal is an atom with no choice
/// in it, or its negation. `None` if there are more than `limit`. A cube may be unsatisfiable.
pub fn cubes(terms: &Terms, formula: Term, limit: usize) -> Option<Vec<Vec<Term>>> {
    let (mut found, mut pending) = (Vec::new(), vec![(Vec::new(), formula)]);
    let mut budget = limit.saturating_mul(WORK_PER_CUBE);
    while let Some((cube, rest)) = pending.pop() {
        match rest {
            Term::FALSE => {}
            Term::TRUE if found.len() == limit => return None,
            Term::TRUE => found.push(cube),
            _ => {
                let atom = first_atom(terms, rest);
                for value in [Term::FALSE, Term::TRUE] {
                    let mut results = FxHashMap::from_iter([(atom, value)]);
                    fold(terms, rest, &mut results, |term, results| {
                        terms.rebuild(terms.kind(term), terms.sort(term), |it| results[&it])
                    });
                    budget = budget.checked_sub(results.len())?;
                    let literal = if value == Term::TRUE { atom } else { terms.not(atom) };
                    pending.push(([&cube[..], &[literal]].concat(), results[&rest]));
                }
            }
        }
    }
    Some(found)
}

/// Whether it is a Boolean operator on Booleans.
pub fn is_connective(terms: &Terms, term: Term) -> bool {
    terms.sort(term) == Sort::Bool
        && matches!(
            terms.kind(term),
            Kind::Unary(UnaryOp::Not, _)
                | Kind::Binary(BinaryOp::And | BinaryOp::Or | BinaryOp::Xor, ..)
                | Kind::Ite(..)
        )
}

/// An atom of a formula that is no constant, with no other atom in it.
fn first_atom(terms: &Terms, formula: Term) -> Term {
    let (mut atom, mut pending, mut seen) = (formula, vec![formula], FxHashSet::default());
    while let Some(term) = pending.pop() {
        if terms.value(term).is_some() || !seen.insert(term) {
            continue;
        }
        if terms.sort(term) == Sort::Bool {
            atom = term;
            pending.clear();
        }
        pending.extend(terms.kind(term).operands().rev());
    }
    atom
}
