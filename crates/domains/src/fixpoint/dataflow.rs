//! Classical data flow (Kildall, 1973): one function for each node, and no infinite chains.

use super::{Edges, Iteration, Node, Strategy, System, Unfinished, solve};
use crate::Domain;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Forward,
    /// Against the edges.
    Backward,
}

/// The least solution on a graph of `size` nodes, which are best numbered along its edges.
///
/// `transfer` takes a node's state to its other side, and its last call for a node has the
/// solution there. It is not called for a node that no state reaches.
pub fn dataflow<D: Domain>(
    direction: Direction,
    size: Node,
    edges: impl IntoIterator<Item = (Node, Node)>,
    starts: impl IntoIterator<Item = (Node, D)>,
    transfer: &mut dyn FnMut(Node, D) -> D,
) {
    let mut flow = Flow { direction, size, edges: Vec::new(), transfer };
    let along = |(from, to)| match direction {
        Direction::Forward => (from, to),
        Direction::Backward => (flow.turned(to), flow.turned(from)),
    };
    flow.edges = edges.into_iter().map(along).collect();
    flow.edges.sort_unstable();
    let starts: Vec<_> = starts.into_iter().map(|(at, state)| (flow.turned(at), state)).collect();
    let _never_unfinished = solve(&mut flow, starts, Strategy::exact(Iteration::RoundRobin));
}

struct Flow<'a, D> {
    direction: Direction,
    size: Node,
    /// In the direction of the flow, and sorted.
    edges: Vec<(Node, Node)>,
    transfer: &'a mut dyn FnMut(Node, D) -> D,
}

impl<D> Flow<'_, D> {
    /// From the graph's numbering to the flow's, or back.
    fn turned(&self, node: Node) -> Node {
        if self.direction == Direction::Forward { node } else { self.size - 1 - node }
    }
}

impl<D: Domain> System for Flow<'_, D> {
    type State = D;

    fn size(&self) -> Node {
        self.size
    }

    fn run(&mut self, node: Node, state: D, edges: &mut Edges<D>) -> Result<(), Unfinished> {
        let original = self.turned(node);
        let state = (self.transfer)(original, state);
        let [start, end] = [node, node + 1].map(|n| self.edges.partition_point(|edge| edge.0 < n));
        if let Some((last, others)) = self.edges[start..end].split_last() {
            others.iter().for_each(|edge| edges.send(edge.1, state.clone()));
            edges.send(last.1, state);
        }
        Ok(())
    }
}
