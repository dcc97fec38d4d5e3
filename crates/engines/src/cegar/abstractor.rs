//! The trivectors that can be reached, breadth first.

use quod_ir::{CheckId, Program};
use quod_ledger::Invariants;
use quod_logic::Term;

use super::Predicates;
use super::blocking::Blocker;
use super::cache::{Cache, Premises};
use super::trivector::{Trivector, Truth};
use crate::transitions::{Failure, LocationId, System};
use crate::watch::{AbstractState, Abstraction};

const MAX_NODES: usize = 2_000;

pub struct Node {
    pub location: LocationId,
    pub vector: Trivector,
    /// The concretisation of `vector`.
    pub literals: Vec<Term>,
    pub parent: Option<Link>,
}

#[derive(Clone, Copy)]
pub struct Link {
    pub node: usize,
    pub edge: usize,
}

pub struct Graph<'a> {
    pub nodes: Vec<Node>,
    /// A node, and a failure that it allows. With none, each successor is within some node.
    pub failure: Option<(usize, &'a Failure)>,
}

#[derive(Default)]
pub struct Abstractor {
    cache: Cache,
}

impl Abstractor {
    /// It stops at the first node that allows one of `checks` to fail.
    pub fn explore<'a>(
        &mut self,
        blocker: &mut Blocker<'a>,
        predicates: &Predicates,
        checks: &[CheckId],
    ) -> Option<Graph<'a>> {
        let system = blocker.queries.system;
        let (vector, literals) = Default::default();
        let mut nodes = vec![Node { location: LocationId::START, vector, literals, parent: None }];
        let mut next = 0;
        while let Some(node) = nodes.get(next) {
            (next < MAX_NODES && (blocker.queries.task.keep_going)()).then_some(())?;
            let at = node.location;
            let known = [&blocker.assumed[at][..], &node.literals].concat();
            let premises = Premises::new(&blocker.queries, at, known);
            let failures = system.failures_at(at, checks);
            let fails = system.any_failure(&failures);
            if let Some(model) =
                self.cache.witness(&mut blocker.queries, &premises, fails, Term::TRUE)?
            {
                return Some(Graph {
                    nodes,
                    failure: Some((next, system.failure_in(model, &failures)?)),
                });
            }
            for (index, edge) in system.edges_from(at) {
                let predicates = &predicates[edge.to];
                let Some(vector) = self.step(blocker, &premises, index, predicates)? else {
                    continue;
                };
                if !nodes.iter().any(|old| old.location == edge.to && vector.is_within(&old.vector))
                {
                    let literals = vector.literals(&system.terms, predicates);
                    let parent = Some(Link { node: next, edge: index });
                    nodes.push(Node { location: edge.to, vector, literals, parent });
                }
            }
            next += 1;
        }
        Some(Graph { nodes, failure: None })
    }

    /// The abstraction of the states that an edge leads to, unless there are none. It takes two
    /// queries for each predicate: whether it can fail afterwards, and whether it can hold.
    pub fn step(
        &mut self,
        blocker: &mut Blocker<'_>,
        premises: &Premises,
        edge: usize,
        predicates: &[Term],
    ) -> Option<Option<Trivector>> {
        let system = blocker.queries.system;
        let enabled = system.enabled(&system.edges[edge]);
        let mut can_be = |goal: Term| {
            let goal = blocker.after(edge, goal);
            Some(self.cache.witness(&mut blocker.queries, premises, enabled, goal)?.is_some())
        };
        if !can_be(Term::TRUE)? {
            return Some(None);
        }
        let truths = predicates.iter().map(|&predicate| {
            Some(match (can_be(system.terms.not(predicate))?, can_be(predicate)?) {
                (false, _) => Truth::True,
                (_, false) => Truth::False,
                (true, true) => Truth::Top,
            })
        });
        Some(Some(Trivector(truths.collect::<Option<_>>()?)))
    }
}

impl<'a> Graph<'a> {
    /// The nodes from the start to the failure.
    pub fn counterexample(&self) -> Option<(Vec<&Node>, &'a Failure)> {
        let (last, failure) = self.failure?;
        let parent = |node: &&Node| node.parent.map(|link| &self.nodes[link.node]);
        let mut path: Vec<_> = std::iter::successors(Some(&self.nodes[last]), parent).collect();
        path.reverse();
        Some((path, failure))
    }

    pub fn record(&self, system: &System, predicates: &Predicates) -> Abstraction {
        let truth = |&truth: &Truth| (truth != Truth::Top).then_some(truth == Truth::True);
        let state = |node: &Node| AbstractState {
            location: node.location.0 as usize,
            truths: node.vector.0.iter().map(truth).collect(),
            parent: node.parent.map(|link| link.node),
        };
        Abstraction {
            terms: system.terms.table().clone(),
            locations: system
                .locations
                .iter()
                .map(|(id, it)| (it.head, predicates[id].clone()))
                .collect(),
            states: self.nodes.iter().map(state).collect(),
            failure: self.failure.map(|(node, failure)| (node, failure.check)),
        }
    }

    /// At each location, the literals that all nodes have, and the disjunction of the rest.
    pub fn invariants(
        &self,
        program: &Program,
        system: &System,
        predicates: &Predicates,
    ) -> Invariants {
        let (terms, mut facts) = (&system.terms, Vec::new());
        for at in system.locations.ids() {
            let nodes: Vec<_> = self.nodes.iter().filter(|node| node.location == at).collect();
            let shared: Vec<_> = (predicates[at].iter().flat_map(|&it| [it, terms.not(it)]))
                .filter(|literal| nodes.iter().all(|node| node.literals.contains(literal)))
                .collect();
            let is_kept = |it: &Term| !shared.contains(it) && system.can_state(program, at, *it);
            let cases =
                nodes.iter().map(|node| terms.all(node.literals.iter().copied().filter(is_kept)));
            facts.push((at, terms.any(cases)));
            facts.extend(shared.iter().map(|&literal| (at, literal)));
        }
        system.invariants(program, facts)
    }
}
