//! What the symbols of a system stand for.

use std::cell::RefCell;

use quod_ir::{Program, Representation, VariableId};
use quod_logic::{Kind, Sort, Symbol, Term, Terms};
use rustc_hash::FxHashSet;

use super::System;
use crate::translate::Scope;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    Variable,
    /// A scalar in memory, or an object's size or life.
    Cell,
    Input,
    /// A value that the system does not follow.
    Unknown,
}

#[derive(Clone, Copy)]
pub struct Meaning {
    pub source: Source,
    pub sort: Sort,
    pub is_signed: bool,
}

#[derive(Clone)]
pub struct Symbols(RefCell<Vec<Meaning>>);

impl Symbols {
    pub fn of_variables(program: &Program, scope: &Scope) -> Self {
        let meanings = program.variables.iter().map(|(id, variable)| Meaning {
            source: Source::Variable,
            sort: scope.sort(id),
            is_signed: variable.shown != Some(Representation::Unsigned),
        });
        Self(RefCell::new(meanings.collect()))
    }

    pub fn add(&self, meaning: Meaning) -> Symbol {
        let mut meanings = self.0.borrow_mut();
        meanings.push(meaning);
        Symbol(meanings.len() as u32 - 1)
    }

    pub fn meaning(&self, symbol: Symbol) -> Meaning {
        self.0.borrow()[symbol.0 as usize]
    }

    pub fn with_sorts(&self, sort: impl Fn(Sort) -> Sort) -> Self {
        let changed = |&meaning: &Meaning| Meaning { sort: sort(meaning.sort), ..meaning };
        Self(RefCell::new(self.0.borrow().iter().map(changed).collect()))
    }
}

impl System {
    /// `None` for a cell of memory or an input.
    pub fn variable(&self, symbol: Symbol) -> Option<VariableId> {
        (self.symbols.meaning(symbol).source == Source::Variable).then(|| symbol.into())
    }

    pub fn term(&self, symbol: Symbol) -> Term {
        self.terms.symbol(symbol, self.symbols.meaning(symbol).sort)
    }

    /// How the source reads its bits. A temporary counts as signed.
    pub fn is_signed(&self, symbol: Symbol) -> bool {
        self.symbols.meaning(symbol).is_signed
    }

    pub fn is_input(&self, symbol: Symbol) -> bool {
        matches!(self.symbols.meaning(symbol).source, Source::Input | Source::Unknown)
    }

    /// A new symbol, which counts as an input.
    pub fn fresh(&self, sort: Sort) -> Term {
        self.term(self.symbols.add(Meaning { source: Source::Unknown, sort, is_signed: true }))
    }

    /// In ascending order.
    pub fn symbols_of(&self, roots: impl IntoIterator<Item = Term>) -> Vec<Symbol> {
        let mut found = Vec::new();
        visit_symbols(&self.terms, roots, &mut FxHashSet::default(), |symbol| found.push(symbol));
        found.sort();
        found
    }
}

/// Visits the symbols under `roots`, but not under the terms that have been `seen`.
pub fn visit_symbols(
    terms: &Terms,
    roots: impl IntoIterator<Item = Term>,
    seen: &mut FxHashSet<Term>,
    mut visit: impl FnMut(Symbol),
) {
    let mut pending: Vec<Term> = roots.into_iter().collect();
    while let Some(term) = pending.pop() {
        match terms.kind(term) {
            Kind::Const(_) => {}
            _ if !seen.insert(term) => {}
            Kind::Symbol(symbol) => visit(symbol),
            kind => pending.extend(kind.operands()),
        }
    }
}
