//! Predicate abstraction, refined by counterexamples (Clarke et al., 2000), with a set of
//! predicates for each location (Henzinger et al., "Abstractions from proofs", 2004).
//!
//! Nothing here is trusted: what is reached goes to the checker as a guess, and a path that seems
//! feasible goes to the interpreter.

mod abstractor;
mod blocking;
mod cache;
mod counters;
mod pdr;
mod projection;
mod refiner;
#[cfg(test)]
mod tests;
mod trivector;

use std::collections::BTreeMap;
use std::time::Duration;

use quod_ir::{CheckId, Table};
use quod_logic::Term;

use self::abstractor::{Abstractor, Graph, Node};
use self::blocking::Blocker;
pub use self::pdr::PDR;
use crate::transitions::{Execution, Failure, LocationId, Queries, Step, System, SystemSearch};
use crate::watch::{Note, PathVerdict};
use crate::{Task, checker};

const MAX_QUERIES: u32 = 30_000;
/// A check that has had this many refinements is left, so that the others can be proved.
const MAX_REFINEMENTS: u32 = 120;
/// A spurious path that passes one location more often is unrolling a loop.
const MAX_VISITS: usize = 24;

pub type Predicates = Table<LocationId, Vec<Term>>;

pub const CEGAR: SystemSearch = SystemSearch {
    name: "cegar",
    share: 1,
    delay: Duration::from_millis(300),
    search: |task, system| {
        verify(task, system, |graph, predicates| {
            task.note(|| Note::Abstraction(graph.record(system, predicates).into()))
        });
    },
};

/// `observe` sees each abstraction that is explored.
fn verify(
    task: &Task<'_>,
    system: &System,
    mut observe: impl FnMut(&Graph<'_>, &Predicates),
) -> Option<()> {
    let mut blocker = Blocker::new(Queries::new(task, system, MAX_QUERIES));
    let mut abstractor = Abstractor::default();
    let mut predicates: Predicates = system.locations.map(|_| Vec::new());
    let mut refinements = BTreeMap::<CheckId, u32>::new();
    loop {
        let mut checks = task.wanted();
        checks.retain(|check| refinements.get(check).is_none_or(|&it| it < MAX_REFINEMENTS));
        if checks.is_empty() {
            return Some(());
        }
        blocker.refresh();
        let graph = abstractor.explore(&mut blocker, &predicates, &checks)?;
        observe(&graph, &predicates);
        let Some((path, failure)) = graph.counterexample() else {
            checker::submit(task, graph.invariants(task.subject.program, system, &predicates));
            return Some(());
        };
        let stages = blocker.queries.unroll(steps(system, &path, failure))?;
        let is_refined = blocker.queries.execute(&stages) == Some(Execution::Spurious)
            && !is_unrolling(&path)
            && refiner::refine(&mut blocker, &path, &stages, failure, &mut predicates).is_some();
        task.note(|| {
            Note::Analysed(match is_refined {
                true => PathVerdict::Refined,
                false if task.ledger.has_refutation() => PathVerdict::Real,
                false => PathVerdict::GivenUp,
            })
        });
        if is_refined {
            *refinements.entry(failure.check).or_default() += 1;
        } else {
            refinements.insert(failure.check, MAX_REFINEMENTS);
        }
    }
}

fn steps<'a>(system: &'a System, path: &[&Node], failure: &'a Failure) -> Vec<Step<'a>> {
    let edges = path.iter().filter_map(|node| node.parent).map(|it| &system.edges[it.edge]);
    edges.chain([&failure.edge]).map(Step::from).collect()
}

fn is_unrolling(path: &[&Node]) -> bool {
    let visits = |at| path.iter().filter(|node| node.location == at).count();
    path.iter().any(|node| visits(node.location) > MAX_VISITS)
}
