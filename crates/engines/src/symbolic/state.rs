//! The state of a set of executions at one place.

use std::collections::BTreeMap;
use std::rc::Rc;

use quod_ir::SnapshotId;
use quod_logic::{Term, Terms};

use super::facts::Facts;
use super::guard::Guard;
use super::memory::Heap;
use super::trie::Trie;

#[derive(Clone)]
pub struct State {
    pub guard: Guard,
    /// That no earlier check failed and no switched-off behaviour occurred. It is kept out of the
    /// guard because most queries are settled without it.
    pub survived: Term,
    /// That no earlier `requires` check failed.
    pub conforms: Term,
    pub facts: Facts,
    /// By slot; a variable that is not there is zero.
    pub globals: Trie<Term>,
    pub locals: Trie<Term>,
    pub heap: Heap,
    /// Those of the present call. One that is not here is unknown.
    pub snapshots: Rc<BTreeMap<SnapshotId, Heap>>,
}

impl Default for State {
    fn default() -> Self {
        Self {
            guard: Guard::default(),
            survived: Term::TRUE,
            conforms: Term::TRUE,
            facts: Facts::default(),
            globals: Trie::default(),
            locals: Trie::default(),
            heap: Heap::default(),
            snapshots: Rc::default(),
        }
    }
}

impl State {
    pub fn has_same_memory(&self, other: &State) -> bool {
        let mut pairs = self.snapshots.iter().zip(other.snapshots.iter());
        self.heap.is_same_as(&other.heap)
            && self.snapshots.len() == other.snapshots.len()
            && pairs.all(|(a, b)| a.0 == b.0 && a.1.is_same_as(b.1))
    }

    /// Keeps the executions in which `condition` holds. Gives whether there may be any.
    #[must_use]
    pub fn restrict(&mut self, terms: &Terms, condition: Term) -> bool {
        self.guard = self.guard.and(terms, condition);
        self.guard.term() != Term::FALSE && self.facts.learn(terms, condition)
    }

    /// As [`restrict`](Self::restrict), for a condition that the others failed.
    #[must_use]
    pub fn survive(&mut self, terms: &Terms, condition: Term) -> bool {
        self.survived = terms.and(self.survived, condition);
        self.survived != Term::FALSE && self.facts.learn(terms, condition)
    }
}

/// Makes each variable of `ours` that `matters` a choice between it and `theirs`.
/// Gives how many there were.
pub fn join_variables(
    terms: &Terms,
    selector: Term,
    ours: &mut Trie<Term>,
    theirs: &Trie<Term>,
    matters: impl Fn(u32) -> bool,
) -> u64 {
    let mut joined = 0;
    for (slot, a, b) in ours.differences(theirs) {
        if let Some(either) = a.or(b).filter(|_| matters(slot)) {
            let zero = || terms.constant(terms.sort(either), 0);
            ours.insert(slot, terms.ite(selector, a.unwrap_or_else(zero), b.unwrap_or_else(zero)));
            joined += 1;
        }
    }
    joined
}
