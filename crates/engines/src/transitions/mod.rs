//! An entry as a transition system with large blocks (Beyer et al., "Software model checking via
//! large-block encoding", 2009).
//!
//! The locations are the start and the loop heads, with calls inlined. All the paths between two
//! locations are one edge. The system has every execution of the entry, in either world, and may
//! have more: what it does not follow, such as most of memory, is an unknown input.

mod build;
mod engine;
mod exchange;
mod execution;
#[cfg(test)]
pub mod fixture;
mod integers;
mod linear;
mod memory;
mod path;
mod queries;
mod slice;
mod statements;
mod substitution;
mod symbols;
#[cfg(test)]
mod tests;
mod walk;
mod words;

use quod_ir::{BlockId, CheckId, Id, ProcedureId, Table};
use quod_logic::{Evaluator, Model, Symbol, Term, Terms};

pub use self::engine::SystemSearch;
pub use self::execution::{Execution, Script, Stage, Step};
pub use self::linear::Linear;
pub use self::queries::{Queries, Reply};
pub use self::substitution::{Substitution, fold, import, is_connective};
use self::symbols::Symbols;

pub struct System {
    /// A symbol with the number of a program's variable stands for that variable.
    pub terms: Terms,
    pub locations: Table<LocationId, Location>,
    /// At most one for each pair of locations.
    pub edges: Vec<Edge>,
    /// For the checks that were wanted when the system was built.
    pub failures: Vec<Failure>,
    /// Whether a recursive call was replaced by any effect. What happens within it is not covered.
    pub has_recursion: bool,
    symbols: Symbols,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct LocationId(pub u32);

/// The start, or a loop's head in one context of calls.
#[derive(Clone, Debug, Default)]
pub struct Location {
    pub head: Option<(ProcedureId, BlockId)>,
    /// The loop around this one, in its own procedure or in a caller.
    pub outer: Option<LocationId>,
    /// The variables and cells that may matter from here on, in ascending order.
    pub state: Vec<Symbol>,
    /// Equalities for those that have one value here, and so are not in `state`.
    pub known: Vec<Term>,
}

/// Its terms are over the state of `from` and the inputs. It is taken if `guard` and `defined` hold.
#[derive(Clone, Debug)]
pub struct Edge {
    pub from: LocationId,
    pub to: LocationId,
    /// The branches, and what the program assumes and asserts.
    pub guard: Term,
    /// That nothing undefined happens on the way, be its check on or off.
    pub defined: Term,
    /// One for each symbol of the state of `to`, in order. They happen at once.
    pub updates: Vec<(Symbol, Term)>,
    /// They have new values each time that the edge is taken.
    pub inputs: Vec<Symbol>,
    pub choices: Vec<Choice>,
    /// Whether each input is a real choice of the program's.
    pub is_exact: bool,
}

/// A `Havoc`, which happens if `guard` holds.
#[derive(Clone, Copy, Debug)]
pub struct Choice {
    pub guard: Term,
    pub value: Term,
}

/// A way to break a check. Its edge stays at its location, and has no updates.
#[derive(Clone, Debug)]
pub struct Failure {
    pub check: CheckId,
    pub edge: Edge,
}

impl LocationId {
    /// It has no state, and no edge leads to it.
    pub const START: LocationId = LocationId(0);
}

impl Id for LocationId {
    fn new(index: usize) -> Self {
        Self(index as u32)
    }

    fn index(self) -> usize {
        self.0 as usize
    }
}

impl Edge {
    fn terms(&self) -> impl Iterator<Item = Term> {
        [self.guard, self.defined].into_iter().chain(self.updates.iter().map(|update| update.1))
    }
}

impl System {
    /// Whether `location` is `head`, or a loop within it.
    pub fn is_within(&self, location: LocationId, head: LocationId) -> bool {
        std::iter::successors(Some(location), |&at| self.locations[at].outer).any(|at| at == head)
    }

    /// The edges into a location, with their positions.
    pub fn edges_into(&self, to: LocationId) -> impl Iterator<Item = (usize, &Edge)> {
        self.edges.iter().enumerate().filter(move |(_, edge)| edge.to == to)
    }

    pub fn edges_from(&self, from: LocationId) -> impl Iterator<Item = (usize, &Edge)> {
        self.edges.iter().enumerate().filter(move |(_, edge)| edge.from == from)
    }

    /// The ways to break one of `checks` between a location and the next.
    pub fn failures_at(&self, at: LocationId, checks: &[CheckId]) -> Vec<&Failure> {
        self.failures.iter().filter(|it| it.edge.from == at && checks.contains(&it.check)).collect()
    }

    /// The condition under which one of them happens.
    pub fn any_failure(&self, failures: &[&Failure]) -> Term {
        self.terms.any(failures.iter().map(|failure| self.enabled(&failure.edge)))
    }

    /// The one of them that happens in `model`.
    pub fn failure_in<'a>(
        &self,
        model: &mut Evaluator<Model>,
        failures: &[&'a Failure],
    ) -> Option<&'a Failure> {
        failures.iter().copied().find(|failure| self.holds(model, self.enabled(&failure.edge)))
    }

    pub fn holds(&self, model: &mut Evaluator<Model>, condition: Term) -> bool {
        model.holds(&self.terms.table(), condition)
    }

    /// The constant that `term` is in `model`.
    pub fn value_in(&self, model: &mut Evaluator<Model>, term: Term) -> Term {
        let value = model.value(&self.terms.table(), term);
        self.terms.constant(self.terms.sort(term), value)
    }

    /// The condition under which the edge is taken.
    pub fn enabled(&self, edge: &Edge) -> Term {
        self.terms.and(edge.guard, edge.defined)
    }
}
