//! What a cycle's rounds test of the state at their start. Guesses are made of these.

use quod_logic::{BinaryOp, IntegerOp, Kind, Sort, Term};
use rustc_hash::FxHashSet;

use super::model::{Cycle, Symbols};
use crate::transitions::Linear;

const MAX_CONDITIONS: usize = 200;
const MAX_TESTS: usize = 16;

#[derive(Default)]
pub struct Atoms {
    /// Comparisons and Booleans over the changing and the fixed symbols, the first tested first.
    pub tests: Vec<Term>,
    /// For each comparison that may change, its right side less its left.
    pub gaps: Vec<Term>,
    /// The fixed numbers that any comparison has in it.
    pub fixed: Vec<Term>,
}

impl Atoms {
    pub fn of(symbols: &Symbols, cycle: &Cycle) -> Atoms {
        let (terms, mut atoms, mut seen) = (&symbols.terms, Atoms::default(), FxHashSet::default());
        let is_fixed = |term| symbols.epoch_of(term) < cycle.epoch;
        let tested = cycle.conditions.iter().take(MAX_CONDITIONS).rev();
        let mut pending: Vec<_> = tested.map(|&it| symbols.without_excess(it)).collect();
        while let Some(term) = pending.pop().filter(|_| atoms.tests.len() < MAX_TESTS) {
            match terms.kind(term) {
                _ if !seen.insert(term) => {}
                Kind::Binary(BinaryOp::Eq | BinaryOp::Integer(IntegerOp::Lt), a, b)
                    if terms.sort(a) == Sort::Int =>
                {
                    let gap = terms.int_sub(b, a);
                    let parts = Linear::of(terms, gap).parts.into_iter().map(|(part, _)| part);
                    atoms.fixed.extend(parts.filter(|&part| is_fixed(part)));
                    if is_of_state(symbols, cycle, term) {
                        atoms.tests.push(term);
                        atoms.gaps.extend(
                            Some(gap).filter(|&it| !is_fixed(it) && !atoms.gaps.contains(&it)),
                        );
                    }
                }
                Kind::Symbol(_) if is_of_state(symbols, cycle, term) => atoms.tests.push(term),
                kind => {
                    pending.extend(kind.operands().rev().filter(|&it| terms.sort(it) == Sort::Bool))
                }
            }
        }
        atoms
    }
}

/// Whether the state at the start of a round gives `term` its value.
pub fn is_of_state(symbols: &Symbols, cycle: &Cycle, term: Term) -> bool {
    symbols.symbols_of(&[term], false).into_iter().all(|symbol| {
        symbols.epoch_of(symbol) < cycle.epoch || cycle.state().any(|it| it.symbol == symbol)
    })
}

/// Without repetitions, in the order of first occurrence.
pub fn distinct(mut terms: Vec<Term>) -> Vec<Term> {
    let mut seen = FxHashSet::default();
    terms.retain(|&term| seen.insert(term));
    terms
}
