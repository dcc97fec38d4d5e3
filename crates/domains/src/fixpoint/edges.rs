//! The states that are on their way to nodes.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::ops::Range;

use super::Node;
use crate::{Domain, accumulate};

/// A recursive iteration joins the states that reach a node only if they have the same case, or
/// the node is a loop head.
pub type Case = u8;

/// Where the states that leave the system wait.
const OUTSIDE: Node = Node::MAX;

#[derive(Clone)]
pub struct Edges<D> {
    waiting: BTreeMap<(Node, Case), D>,
}

impl<D> Default for Edges<D> {
    fn default() -> Self {
        Edges { waiting: BTreeMap::new() }
    }
}

impl<D: Domain> Edges<D> {
    pub fn send(&mut self, target: Node, state: D) {
        self.send_apart(target, 0, state);
    }

    pub fn send_apart(&mut self, target: Node, case: Case, state: D) {
        match self.waiting.entry((target, case)) {
            Entry::Occupied(mut entry) => entry.get_mut().join(state),
            Entry::Vacant(entry) => drop(entry.insert(state)),
        }
    }

    /// The state leaves the system, as at a return.
    pub fn leave(&mut self, case: Case, state: D) {
        self.send_apart(OUTSIDE, case, state);
    }

    /// The first of these nodes that a state waits at.
    pub(super) fn first_in(&self, nodes: Range<Node>) -> Option<Node> {
        self.first_key(nodes).map(|(node, _)| node)
    }

    fn first_key(&self, nodes: Range<Node>) -> Option<(Node, Case)> {
        self.waiting.range((nodes.start, 0)..(nodes.end, 0)).next().map(|(&key, _)| key)
    }

    pub(super) fn take_case(&mut self, node: Node) -> Option<D> {
        self.waiting.remove(&self.first_key(node..node + 1)?)
    }

    /// The join of all cases.
    pub(super) fn take(&mut self, node: Node) -> Option<D> {
        let mut all = None;
        while let Some(state) = self.take_case(node) {
            accumulate(&mut all, state);
        }
        all
    }

    pub(super) fn take_all(&mut self, nodes: Range<Node>) -> Edges<D> {
        let mut taken = Edges::default();
        while let Some(key) = self.first_key(nodes.clone()) {
            taken.waiting.extend(self.waiting.remove_entry(&key));
        }
        taken
    }

    pub(super) fn absorb(&mut self, other: Edges<D>) {
        for ((node, case), state) in other.waiting {
            self.send_apart(node, case, state);
        }
    }

    /// Nothing may wait at a node.
    pub(super) fn into_departures(self) -> Vec<D> {
        self.waiting.into_values().collect()
    }
}
