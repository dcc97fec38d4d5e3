//! A model as a tester sees it. Steps that are no action are silent, so after a sequence of actions
//! the model is in one of a set of states; each such set is a node here.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use indexmap::IndexSet;

use super::{Call, MAX_STATES};
use crate::graph::Graph;
use crate::{ActionId, Model};

/// The members of all the sets together.
const MAX_MEMBERS: usize = 4_000_000;

pub(super) struct Observed {
    /// The edges of each node. It starts at the first, and they are in breadth-first order.
    pub nodes: Vec<Range<usize>>,
    pub edges: Vec<Edge>,
    pub is_whole: bool,
}

pub(super) struct Edge {
    pub source: usize,
    pub target: usize,
    pub has_outputs: bool,
    action: ActionId,
    /// The inputs, and then the outputs.
    values: Vec<i64>,
}

impl Observed {
    pub fn of(model: &Model, graph: &Graph, keep_going: &dyn Fn() -> bool) -> Self {
        let mut observed = Self { nodes: Vec::new(), edges: Vec::new(), is_whole: true };
        let mut sets = IndexSet::from([closure(graph, (0..graph.initial).collect())]);
        let mut members = 0;
        while let Some(set) = sets.get_index(observed.nodes.len()) {
            // With any member unexplored, not all the outputs that the model allows are known.
            let is_known = set.iter().all(|&it| it < graph.edges.len())
                && sets.len() <= MAX_STATES
                && members <= MAX_MEMBERS
                && keep_going();
            observed.is_whole &= is_known;
            let mut targets: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
            for edge in set.iter().filter(|_| is_known).flat_map(|&it| &graph.edges[it]) {
                if let (Some(action), Some(target)) = (&edge.action, edge.target) {
                    targets.entry(action).or_default().insert(target);
                }
            }
            let (source, first) = (observed.nodes.len(), observed.edges.len());
            for ((action, values), states) in targets {
                let states = closure(graph, states);
                members += states.len();
                observed.edges.push(Edge {
                    source,
                    target: sets.insert_full(states).0,
                    has_outputs: !model.actions[*action].outputs.is_empty(),
                    action: *action,
                    values: values.clone(),
                });
            }
            observed.nodes.push(first..observed.edges.len());
        }
        observed
    }

    pub fn call(&self, model: &Model, edge: usize) -> Call {
        let Edge { source, action, values, .. } = &self.edges[edge];
        let (inputs, outputs) = values.split_at(model.actions[*action].inputs.len());
        // The edges of a node are sorted, so those with the same inputs are together.
        let is_rival = |it: &&Edge| {
            it.source == *source && it.action == *action && it.values.starts_with(inputs)
        };
        let rivals = self.edges[..edge]
            .iter()
            .rev()
            .take_while(is_rival)
            .chain(self.edges[edge + 1..].iter().take_while(is_rival));
        let others = rivals.map(|it| it.values[inputs.len()..].to_vec()).collect();
        Call { action: *action, inputs: inputs.into(), outputs: outputs.into(), others }
    }
}

/// With all that silent steps lead to.
fn closure(graph: &Graph, mut states: BTreeSet<usize>) -> Vec<usize> {
    let mut pending: Vec<_> = states.iter().copied().collect();
    while let Some(state) = pending.pop() {
        let silent = graph.edges.get(state).into_iter().flatten().filter(|it| it.action.is_none());
        pending.extend(silent.filter_map(|it| it.target).filter(|&it| states.insert(it)));
    }
    states.into_iter().collect()
}
