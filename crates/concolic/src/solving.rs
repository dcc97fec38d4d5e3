//! Choices that follow a path and then meet a goal, with values as small as can be had.

use std::collections::BTreeSet;
use std::rc::Rc;

use quod_ir::Representation;
use quod_ledger::Choices;
use quod_logic::{BinaryOp, Kind, Model, Sort, Symbol, Term};
use quod_solver::{Answer, Backend, KeepGoing, Solver};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::symbols::Symbols;

/// Values are tried within each of these, on either side of zero, before any.
const SIZES: [u128; 6] = [3, 8, 32, 256, 4096, 1 << 17];
/// The conflicts that one query may take.
const EFFORT: u32 = 20_000;
const EFFORT_FOR_SIZE: u32 = 1_000;
/// An incremental solver slows down with all that it has been asked.
const QUERIES_OF_ONE_SOLVER: u32 = 64;
/// Where some values must be large, this many are tried one by one.
const MAX_SHRUNK: usize = 12;

pub struct Solving {
    backend: Backend,
    keep_going: KeepGoing,
    solver: Box<dyn Solver>,
    queries: u32,
    symbols_of: FxHashMap<Term, Rc<[Symbol]>>,
}

impl Solving {
    pub fn new(backend: Backend, keep_going: KeepGoing) -> Self {
        let solver = quod_solver::start(backend, keep_going.clone());
        Self { backend, keep_going, solver, queries: 0, symbols_of: FxHashMap::default() }
    }

    /// `old` meet `path`. Only what the goal depends on is changed.
    pub fn solve(
        &mut self,
        symbols: &Symbols,
        (path, goal): (&[Term], Term),
        old: &Choices,
    ) -> Option<Choices> {
        self.queries += 1;
        // A solver in another process takes long to start.
        if self.queries.is_multiple_of(QUERIES_OF_ONE_SOLVER)
            && !symbols.terms.table().has_unbounded()
        {
            self.solver = quod_solver::start(self.backend, self.keep_going.clone());
        }
        let (mut query, involved) = self.slice(symbols, path, goal);
        let mut model = self.ask(symbols, &query, EFFORT)?;
        let numbers = numbers(symbols, &query, &involved);
        let mut reached = None;
        for size in SIZES {
            let bounds = numbers.iter().map(|&number| is_within(symbols, number, size));
            let bound = symbols.terms.all(bounds);
            if let Some(smaller) = self.ask_with(symbols, &mut query, bound) {
                (model, reached) = (smaller, Some(size));
                break;
            }
        }
        if reached.is_none_or(|size| size > SIZES[1]) && numbers.len() > 1 {
            for &number in numbers.iter().take(MAX_SHRUNK) {
                let bound = is_within(symbols, number, SIZES[0]);
                model = self.ask_with(symbols, &mut query, bound).unwrap_or(model);
            }
        }
        let mut choices = old.clone();
        symbols.apply(&model, &involved, &mut choices);
        Some(choices)
    }

    fn ask(&mut self, symbols: &Symbols, query: &[Term], effort: u32) -> Option<Model> {
        match self.solver.check(&symbols.terms, query, Some(effort)) {
            Answer::Sat(model) => Some(model),
            Answer::Unsat | Answer::Unknown(_) => None,
        }
    }

    /// The condition stays in the query if it can be met.
    fn ask_with(&mut self, symbols: &Symbols, query: &mut Vec<Term>, more: Term) -> Option<Model> {
        query.push(more);
        let model = self.ask(symbols, query, EFFORT_FOR_SIZE);
        query.truncate(query.len() - usize::from(model.is_none()));
        model
    }

    /// The goal, the conditions that share symbols with it or with each other, and those symbols.
    fn slice(&mut self, symbols: &Symbols, path: &[Term], goal: Term) -> (Vec<Term>, Vec<Symbol>) {
        let mut involved: BTreeSet<_> = self.symbols_of(symbols, goal).iter().copied().collect();
        let (mut query, mut rest) = (vec![goal], path.iter().rev().copied().collect::<Vec<_>>());
        loop {
            let count = query.len();
            rest.retain(|&condition| {
                let own = self.symbols_of(symbols, condition);
                let is_related = own.iter().any(|symbol| involved.contains(symbol));
                if is_related {
                    involved.extend(own.iter());
                    query.push(condition);
                }
                !is_related
            });
            if query.len() == count {
                return (query, involved.into_iter().collect());
            }
        }
    }

    fn symbols_of(&mut self, symbols: &Symbols, term: Term) -> Rc<[Symbol]> {
        let find = || {
            let mut found = BTreeSet::new();
            symbols.terms.table().for_each_symbol(term, |symbol| _ = found.insert(symbol));
            found.into_iter().collect()
        };
        self.symbols_of.entry(term).or_insert_with(find).clone()
    }
}

/// The integers that a query leaves to be chosen, each with whether it is signed.
fn numbers(symbols: &Symbols, query: &[Term], involved: &[Symbol]) -> Vec<(Term, bool)> {
    let (terms, mut numbers, mut has_array) = (&symbols.terms, Vec::new(), false);
    for &symbol in involved {
        match symbols.kind(symbol) {
            (Sort::Array, _) => has_array = true,
            (Sort::Bool, _) | (_, Representation::Float(_)) => {}
            (sort, shown) => {
                numbers.push((terms.symbol(symbol, sort), shown == Representation::Signed))
            }
        }
    }
    let (table, mut seen) = (terms.table(), FxHashSet::default());
    for &root in query.iter().filter(|_| has_array) {
        table.post_order(
            root,
            &mut seen,
            |seen, term| seen.contains(&term),
            |seen, term| {
                seen.insert(term);
                numbers.extend(
                    matches!(table.kind(term), Kind::Binary(BinaryOp::Read, ..))
                        .then_some((term, true)),
                );
            },
        );
    }
    numbers
}

fn is_within(symbols: &Symbols, (number, is_signed): (Term, bool), size: u128) -> Term {
    let terms = &symbols.terms;
    match terms.sort(number) {
        Sort::Int => {
            let limit = size as i128 + 1;
            terms.and(
                terms.int_lt(terms.integer(-limit), number),
                terms.int_lt(number, terms.integer(limit)),
            )
        }
        sort if size >> (sort.width() - 1).min(127) != 0 => Term::TRUE,
        sort if is_signed => {
            terms.ule(terms.add(number, terms.constant(sort, size)), terms.constant(sort, 2 * size))
        }
        sort => terms.ule(number, terms.constant(sort, size)),
    }
}
