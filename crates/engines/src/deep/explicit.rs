//! Explicit values (Beyer and Löwe, "Explicit-state software model checking based on CEGAR and
//! interpolation", 2013): the states at the loop heads are visited one by one, breadth first.
//!
//! A variable that takes too many values is dropped, and the search starts again. If that lets in a
//! spurious failure, and no input has many values, the search is repeated with room for more.

use quod_ir::{CheckId, Table};
use quod_logic::{Kind, Symbol, Term};
use rustc_hash::{FxHashMap, FxHashSet};

use super::observed::Observed;
use crate::transitions::{Edge, Execution, LocationId, Queries, Step, Substitution, System};
use crate::{Task, checker};

/// How many values one term may have, in each search.
const VALUE_LIMITS: [usize; 2] = [40, 1_100];
/// How many values one term may have after one edge from one state.
const MAX_CHOICES: usize = 12;
const MAX_STATES: usize = 20_000;
const MAX_QUERIES: u32 = 40_000;

struct State {
    at: LocationId,
    /// A constant for each term that is observed there.
    values: Vec<Term>,
    /// The state before it, and the edge from there.
    parent: Option<(usize, usize)>,
}

enum Outcome {
    Exhausted,
    /// These terms have too many values: in one step, or in all.
    Unbounded(Vec<Term>),
    Overfull(Vec<Term>),
}

struct Search<'a, 'q> {
    queries: &'q mut Queries<'a>,
    observed: Table<LocationId, Vec<Term>>,
    states: Vec<State>,
    /// The checks that have not been seen to fail, and those that failed only spuriously.
    checks: Vec<CheckId>,
    spurious: Vec<CheckId>,
}

pub fn search(task: &Task<'_>, system: &System) -> Option<()> {
    let mut queries = Queries::new(task, system, MAX_QUERIES);
    let mut checks = system.open_checks(task);
    for limit in VALUE_LIMITS {
        let (mut observed, mut is_finite) = (Observed::new(system, &checks), true);
        let search = loop {
            let wanted = task.wanted();
            checks.retain(|check| wanted.contains(check));
            let mut search = Search {
                queries: &mut queries,
                observed: system.locations.ids().map(|at| observed.at(system, at)).collect(),
                states: vec![State { at: LocationId::START, values: Vec::new(), parent: None }],
                checks: checks.clone(),
                spurious: Vec::new(),
            };
            match search.explore(limit)? {
                Outcome::Exhausted => break search,
                Outcome::Overfull(terms) => observed.dropped.extend(terms),
                Outcome::Unbounded(terms) => {
                    is_finite = false;
                    observed.dropped.extend(terms);
                }
            }
        };
        if !search.checks.is_empty() {
            search.submit();
        }
        checks = search.spurious;
        if checks.is_empty() || !is_finite || observed.dropped.is_empty() {
            break;
        }
    }
    Some(())
}

impl Search<'_, '_> {
    fn explore(&mut self, limit: usize) -> Option<Outcome> {
        let (system, terms) = (self.queries.system, &self.queries.system.terms);
        let mut visited = FxHashSet::default();
        let mut ranges: FxHashMap<Term, FxHashSet<Term>> = FxHashMap::default();
        let mut next = 0;
        while next < self.states.len() && !self.checks.is_empty() {
            (self.states.len() <= MAX_STATES && (self.queries.task.keep_going)()).then_some(())?;
            let at = self.states[next].at;
            let mut before = Substitution::new(terms, self.pinned(&self.states[next]));
            let values = self.observed[at].iter().zip(&self.states[next].values);
            let known = terms.all(values.map(|(&it, &value)| before.apply(terms.eq(it, value))));
            self.try_failures(next, known, &mut before)?;
            for (index, edge) in system.edges_from(at) {
                let successors = match self.successors(edge, known, &mut before)? {
                    Ok(successors) => successors,
                    Err(terms) => return Some(Outcome::Unbounded(terms)),
                };
                for values in
                    successors.into_iter().filter(|it| visited.insert((edge.to, it.clone())))
                {
                    let overfull = too_varied(&mut ranges, &self.observed[edge.to], &values, limit);
                    if !overfull.is_empty() {
                        return Some(Outcome::Overfull(overfull));
                    }
                    self.states.push(State { at: edge.to, values, parent: Some((next, index)) });
                }
            }
            next += 1;
        }
        Some(Outcome::Exhausted)
    }

    fn pinned(&self, state: &State) -> Vec<(Symbol, Term)> {
        let pin = |(&term, &value)| match self.queries.system.terms.kind(term) {
            Kind::Symbol(symbol) => Some((symbol, value)),
            _ => None,
        };
        self.observed[state.at].iter().zip(&state.values).filter_map(pin).collect()
    }

    /// The values that the observed terms may have after the edge, or those that have too many.
    fn successors(
        &mut self,
        edge: &Edge,
        known: Term,
        before: &mut Substitution<'_>,
    ) -> Option<Result<Vec<Vec<Term>>, Vec<Term>>> {
        let (system, terms) = (self.queries.system, &self.queries.system.terms);
        let enabled = before.apply(system.enabled(edge));
        if enabled == Term::FALSE {
            return Some(Ok(Vec::new()));
        }
        let observed = &self.observed[edge.to];
        let mut updates = Substitution::new(terms, edge.updates.iter().copied());
        let after: Vec<_> = observed.iter().map(|&it| before.apply(updates.apply(it))).collect();
        if enabled == Term::TRUE && after.iter().all(|&it| terms.value(it).is_some()) {
            return Some(Ok(vec![after]));
        }
        let (mut found, mut conditions) = (Vec::new(), vec![known, enabled]);
        let mut ranges = FxHashMap::default();
        while let Some(mut model) = self.queries.ask(edge.from, &conditions)?.model() {
            let values: Vec<_> = after.iter().map(|&it| system.value_in(&mut model, it)).collect();
            let mut unbounded = too_varied(&mut ranges, observed, &values, MAX_CHOICES);
            // An input that nothing restricts need not be counted out.
            let is_free = |it: Term| {
                matches!(terms.kind(it), Kind::Symbol(symbol)
                if terms.width(it) > 1 && !system.symbols_of([enabled]).contains(&symbol))
            };
            if found.is_empty() {
                unbounded.extend(
                    observed.iter().zip(&after).filter(|it| is_free(*it.1)).map(|it| *it.0),
                );
            }
            if !unbounded.is_empty() {
                return Some(Err(unbounded));
            }
            conditions.push(
                terms.any(after.iter().zip(&values).map(|(&it, &value)| terms.ne(it, value))),
            );
            found.push(values);
        }
        Some(Ok(found))
    }

    fn try_failures(
        &mut self,
        state: usize,
        known: Term,
        before: &mut Substitution<'_>,
    ) -> Option<()> {
        let (system, at) = (self.queries.system, self.states[state].at);
        for failure in system.failures_at(at, &self.checks) {
            let fails = before.apply(system.enabled(&failure.edge));
            if !self.checks.contains(&failure.check)
                || self.queries.ask(at, &[known, fails])?.model().is_none()
            {
                continue;
            }
            let mut path =
                vec![Step { edge: &failure.edge, pinned: self.pinned(&self.states[state]) }];
            let mut link = self.states[state].parent;
            while let Some((parent, edge)) = link {
                path.push(Step {
                    edge: &system.edges[edge],
                    pinned: self.pinned(&self.states[parent]),
                });
                link = self.states[parent].parent;
            }
            let path = self.queries.unroll(path.into_iter().rev())?;
            if self.queries.execute(&path)? == Execution::Spurious {
                self.spurious.push(failure.check);
            }
            self.checks.retain(|&check| check != failure.check);
        }
        Some(())
    }

    fn submit(&self) {
        let Queries { task, system, .. } = *self.queries;
        let program = task.subject.program;
        let facts = system.locations.ids().map(|at| {
            let (observed, states) =
                (&self.observed[at], self.states.iter().filter(|it| it.at == at));
            let columns: Vec<_> = (0..observed.len())
                .filter(|&it| system.can_state(program, at, observed[it]))
                .collect();
            let equality = |state: &State, column: usize| {
                system.terms.eq(observed[column], state.values[column])
            };
            let mut rows: Vec<Vec<_>> = states
                .map(|state| columns.iter().map(|&it| equality(state, it)).collect())
                .collect();
            rows.sort();
            (at, disjunction(system, &rows, 0))
        });
        checker::submit(task, system.invariants(program, facts));
    }
}

/// Notes the values, and gives the terms that now have more than `limit`.
fn too_varied(
    ranges: &mut FxHashMap<Term, FxHashSet<Term>>,
    observed: &[Term],
    values: &[Term],
    limit: usize,
) -> Vec<Term> {
    let is_too_varied = |&(&term, &value): &(&Term, &Term)| {
        let range = ranges.entry(term).or_default();
        range.insert(value) && range.len() > limit
    };
    observed.iter().zip(values).filter(is_too_varied).map(|it| *it.0).collect()
}

/// Of the conjunctions of sorted rows, from a column on. Equal tails are one term, as in a BDD.
fn disjunction(system: &System, rows: &[Vec<Term>], column: usize) -> Term {
    if rows.first().is_some_and(|row| row.len() == column) {
        return Term::TRUE;
    }
    let groups = rows.chunk_by(|a, b| a[column] == b[column]);
    let cases =
        groups.map(|rows| system.terms.and(rows[0][column], disjunction(system, rows, column + 1)));
    system.terms.any(cases)
}
