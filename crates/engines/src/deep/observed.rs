//! Which terms an explicit search keeps the values of.

use std::collections::BTreeSet;

use quod_ir::{CheckId, Table};
use quod_logic::{BinaryOp, Kind, Sort, Symbol, Term};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::transitions::{Linear, LocationId, System, fold};

pub struct Observed {
    /// For each location, the variables that branches depend on.
    variables: Table<LocationId, Vec<Symbol>>,
    /// Pairs of variables that the program tests for equality, up to a constant.
    pairs: BTreeSet<(Term, Term)>,
    /// The terms that have had too many values.
    pub dropped: FxHashSet<Term>,
}

impl Observed {
    pub fn new(system: &System, checks: &[CheckId]) -> Self {
        let failures = system.failures.iter().filter(|it| checks.contains(&it.check));
        let edges = system.edges.iter().chain(failures.map(|failure| &failure.edge));
        let guards: Vec<_> = edges.map(|edge| (edge.from, edge.guard)).collect();
        let mut variables = system.locations.map(|_| Vec::new());
        for (at, symbol) in system.cone(guards.clone()) {
            if matches!(
                system.terms.sort(system.term(symbol)),
                Sort::Bool | Sort::Bits(_) | Sort::Int
            ) {
                variables[at].push(symbol);
            }
        }
        let (mut pairs, mut seen) = (BTreeSet::new(), FxHashMap::default());
        for (_, guard) in guards {
            fold(&system.terms, guard, &mut seen, |term, _| {
                if let Kind::Binary(BinaryOp::Eq, a, b) = system.terms.kind(term) {
                    let (left, right) = (bases(system, a), bases(system, b));
                    let both =
                        left.iter().flat_map(|&a| right.iter().map(move |&b| (a.min(b), a.max(b))));
                    pairs.extend(both.filter(|(a, b)| a != b));
                }
            });
        }
        Self { variables, pairs, dropped: FxHashSet::default() }
    }

    /// Two variables with many values may still have few differences.
    pub fn at(&self, system: &System, at: LocationId) -> Vec<Term> {
        let terms = &system.terms;
        let variables: Vec<_> = self.variables[at].iter().map(|&it| system.term(it)).collect();
        let is_lost = |it: &Term| variables.contains(it) && self.dropped.contains(it);
        let differences =
            (self.pairs.iter().filter(|(a, b)| is_lost(a) && is_lost(b))).map(|&(a, b)| {
                if terms.sort(a) == Sort::Int { terms.int_sub(a, b) } else { terms.sub(a, b) }
            });
        variables
            .iter()
            .copied()
            .chain(differences)
            .filter(|it| !self.dropped.contains(it))
            .collect()
    }
}

/// The variables that a term may be, up to a constant.
fn bases(system: &System, term: Term) -> Vec<Term> {
    const MAX_VISITS: usize = 64;
    let terms = &system.terms;
    let (mut found, mut pending, mut seen) = (Vec::new(), vec![term], FxHashSet::default());
    while let Some(term) = pending.pop().filter(|_| seen.len() < MAX_VISITS) {
        match terms.kind(term) {
            _ if !seen.insert(term) => {}
            Kind::Ite(_, a, b) => pending.extend([a, b]),
            Kind::Symbol(symbol) if !system.is_input(symbol) => found.push(term),
            _ => {
                if let [(part, 1)] = Linear::of(terms, term).parts[..] {
                    pending.push(part);
                }
            }
        }
    }
    found
}
