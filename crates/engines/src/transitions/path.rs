//! The paths from a location to one point of the program, merged.

use quod_logic::{Symbol, Term, Terms};
use rustc_hash::FxHashMap;

#[derive(Clone, Default)]
pub struct Paths {
    pub guard: Conjunction,
    pub defined: Conjunction,
    /// A symbol that is left out is zero, or dead.
    pub values: FxHashMap<Symbol, Term>,
}

/// Each conjunct, with the conjunction up to it.
#[derive(Clone, Default)]
pub struct Conjunction(Vec<(Term, Term)>);

impl Conjunction {
    pub fn term(&self) -> Term {
        self.0.last().map_or(Term::TRUE, |last| last.1)
    }

    pub fn push(&mut self, terms: &Terms, conjunct: Term) {
        let all = terms.and(self.term(), conjunct);
        if all != self.term() {
            self.0.push((conjunct, all));
        }
    }

    /// Keeps what both begin with, and gives the rest of each.
    fn split_off(&mut self, terms: &Terms, other: &Conjunction) -> (Term, Term) {
        let shared = self.0.iter().zip(&other.0).take_while(|(a, b)| a == b).count();
        let rest = |it: &Conjunction| terms.all(it.0[shared..].iter().map(|part| part.0));
        let rests = (rest(self), rest(other));
        self.0.truncate(shared);
        rests
    }
}

impl Paths {
    /// Gives whether some execution may go on.
    pub fn restrict(&mut self, terms: &Terms, condition: Term) -> bool {
        self.guard.push(terms, condition);
        self.guard.term() != Term::FALSE
    }

    /// The two parted at a branch, so their guards exclude each other.
    pub fn merge(&mut self, terms: &Terms, other: Paths) {
        let (ours, theirs) = self.guard.split_off(terms, &other.guard);
        self.guard.push(terms, terms.or(ours, theirs));
        let (ours_defined, theirs_defined) = self.defined.split_off(terms, &other.defined);
        self.defined.push(terms, terms.ite(ours, ours_defined, theirs_defined));
        let zero = |like: Term| terms.constant(terms.sort(like), 0);
        for (symbol, value) in &mut self.values {
            let other = other.values.get(symbol).copied().unwrap_or_else(|| zero(*value));
            *value = terms.ite(ours, *value, other);
        }
        for (symbol, value) in other.values {
            self.values.entry(symbol).or_insert_with(|| terms.ite(ours, zero(value), value));
        }
    }
}

pub fn merge_into(terms: &Terms, merged: &mut Option<Paths>, paths: Paths) {
    match merged {
        Some(merged) => merged.merge(terms, paths),
        None => *merged = Some(paths),
    }
}
