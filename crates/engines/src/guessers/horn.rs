//! Invariants from Horn solving, over the transition system read as integers.

use num_bigint::BigInt;
use quod_ir::{CheckId, CheckKind, Id, Table};
use quod_logic::{Sort, Symbol, Term};
use quod_solver::horn::{Application, Attempt, Clause, Problem, solve};
use quod_solver::{Backend, Unknown};

use crate::Task;
use crate::symbolic::{Guesses, Halt};
use crate::transitions::{Edge, LocationId, System};

/// How many sets of checks are tried, when some check does not hold of the integers.
const MAX_PROBLEMS: u32 = 8;

struct Clauses<'a> {
    words: &'a System,
    integers: &'a System,
    known: Table<LocationId, Term>,
}

/// Guesses from which some of the wanted checks follow, if nothing wraps.
pub fn guess(task: &Task<'_>, attempt: Attempt) -> Result<Option<Guesses>, Halt> {
    let may_use_z3 = matches!(task.options.backend, Backend::Automatic | Backend::Z3);
    let system = may_use_z3.then(|| System::of(task)).flatten();
    let Some(words) = system.filter(|it| it.locations.len() > 1) else { return Ok(None) };
    let (program, integers) = (task.subject.program, words.over_integers());
    let known = words.assumed(task).map(|&fact| words.to_integers(&integers, fact));
    let clauses = Clauses { words: &words, integers: &integers, known };
    let mut checks: Vec<CheckId> = words.failures.iter().map(|failure| failure.check).collect();
    checks.sort();
    checks.dedup();
    let (mut pending, mut facts) = (vec![&checks[..]], Vec::new());
    for _ in 0..MAX_PROBLEMS {
        let Some(checks) = pending.pop().filter(|it| !it.is_empty()) else { break };
        let needs_ranges = checks.iter().any(|&it| program.checks[it].kind == CheckKind::Overflow);
        let problem = clauses.problem(checks, needs_ranges);
        let mut answer = solve(&integers.terms, &problem, attempt, task.keep_going.clone());
        if !needs_ranges && matches!(answer, Ok(None)) {
            answer = solve(
                &integers.terms,
                &clauses.problem(checks, true),
                attempt,
                task.keep_going.clone(),
            );
        }
        match answer {
            Ok(Some(solution)) => {
                for (location, conjuncts) in words.locations.ids().zip(solution) {
                    let conjuncts =
                        conjuncts.into_iter().filter_map(|it| words.from_integers(&integers, it));
                    facts.extend(conjuncts.map(|fact| (location, fact)));
                }
            }
            Ok(None) if checks.len() > 1 => pending.extend(checks.chunks(checks.len().div_ceil(2))),
            Ok(None) => {}
            Err(Unknown::Interrupted) => return Err(Halt::Interrupted),
            Err(_) => break,
        }
    }
    Ok((!facts.is_empty()).then(|| words.invariants(program, facts).into()))
}

impl Clauses<'_> {
    /// The ranges of types are left out unless they are needed, since they lead the solver astray.
    fn problem(&self, checks: &[CheckId], has_ranges: bool) -> Problem {
        let (system, terms) = (self.integers, &self.integers.terms);
        let is_number = |&term: &Term| terms.sort(term) != Sort::Array;
        let state = |at: LocationId| -> Vec<Term> {
            system.locations[at].state.iter().map(|&it| system.term(it)).filter(is_number).collect()
        };
        let clause = |edge: &Edge, head| {
            let mut constraint = terms.and(self.known[edge.from], edge.guard);
            if has_ranges {
                let symbols = system.locations[edge.from].state.iter().chain(&edge.inputs);
                constraint =
                    terms.all(symbols.map(|&it| self.range(it)).chain([constraint, edge.defined]));
            }
            let source = Application { predicate: edge.from.index(), arguments: state(edge.from) };
            Clause {
                body: Vec::from_iter((edge.from != LocationId::START).then_some(source)),
                constraint,
                head,
            }
        };
        let steps = system.edges.iter().map(|edge| {
            let arguments = edge.updates.iter().map(|update| update.1).filter(is_number).collect();
            clause(edge, Some(Application { predicate: edge.to.index(), arguments }))
        });
        let failures = system.failures.iter().filter(|failure| checks.contains(&failure.check));
        let queries = failures.map(|failure| {
            let query = clause(&failure.edge, None);
            Clause { constraint: terms.and(query.constraint, failure.edge.defined), ..query }
        });
        Problem {
            predicates: system.locations.ids().map(state).collect(),
            clauses: steps.chain(queries).collect(),
        }
    }

    fn range(&self, symbol: Symbol) -> Term {
        let (terms, value) = (&self.integers.terms, self.integers.term(symbol));
        let is_shared =
            self.words.edges.iter().chain(self.words.failures.iter().map(|it| &it.edge)).any(
                |edge| {
                    edge.inputs.contains(&symbol)
                        || self.words.locations[edge.from].state.contains(&symbol)
                },
            );
        let Some(Sort::Bits(width)) =
            is_shared.then(|| self.words.terms.sort(self.words.term(symbol)))
        else {
            return Term::TRUE;
        };
        let is_signed = self.words.is_signed(symbol);
        let end = BigInt::from(1) << (u32::from(width) - u32::from(is_signed));
        let least = if is_signed { -&end } else { BigInt::ZERO };
        terms
            .and(terms.int_le(terms.integer(least), value), terms.int_lt(value, terms.integer(end)))
    }
}
