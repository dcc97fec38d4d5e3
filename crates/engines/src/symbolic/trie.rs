//! A persistent map from small numbers. Copies are free, and two copies are compared in time
//! proportional to what has changed since they parted.

use std::ops::RangeInclusive;
use std::rc::Rc;

const BITS: u32 = 4;
const WIDTH: usize = 1 << BITS;

#[derive(Clone)]
pub struct Trie<V> {
    root: Node<V>,
    /// The levels of branches above the leaves.
    height: u32,
}

#[derive(Clone)]
enum Node<V> {
    Empty,
    Leaf(Rc<[Option<V>; WIDTH]>),
    Branch(Rc<[Node<V>; WIDTH]>),
}

/// A key, and its values in two tries.
pub type Difference<V> = (u32, Option<V>, Option<V>);

impl<V> Default for Trie<V> {
    fn default() -> Self {
        Self { root: Node::Empty, height: 0 }
    }
}

fn digit(key: u32, level: u32) -> usize {
    (key >> (level * BITS)) as usize % WIDTH
}

impl<V: Clone + PartialEq> Trie<V> {
    fn has_room_for(&self, key: u32) -> bool {
        u64::from(key) >> ((self.height + 1) * BITS) == 0
    }

    fn grow(&mut self) {
        if !matches!(self.root, Node::Empty) {
            let mut children = std::array::from_fn(|_| Node::Empty);
            children[0] = std::mem::replace(&mut self.root, Node::Empty);
            self.root = Node::Branch(Rc::new(children));
        }
        self.height += 1;
    }

    pub fn get(&self, key: u32) -> Option<&V> {
        if !self.has_room_for(key) {
            return None;
        }
        let (mut node, mut level) = (&self.root, self.height);
        loop {
            match node {
                Node::Empty => return None,
                Node::Leaf(values) => return values[digit(key, 0)].as_ref(),
                Node::Branch(children) => (node, level) = (&children[digit(key, level)], level - 1),
            }
        }
    }

    /// The place of `key`'s value, which no other copy shares.
    pub fn slot(&mut self, key: u32) -> &mut Option<V> {
        while !self.has_room_for(key) {
            self.grow();
        }
        let (mut node, mut level) = (&mut self.root, self.height);
        loop {
            match node {
                Node::Empty if level == 0 => *node = Node::Leaf(Rc::new([const { None }; WIDTH])),
                Node::Empty => *node = Node::Branch(Rc::new([const { Node::Empty }; WIDTH])),
                Node::Leaf(values) => return &mut Rc::make_mut(values)[digit(key, 0)],
                Node::Branch(children) => {
                    node = &mut Rc::make_mut(children)[digit(key, level)];
                    level -= 1;
                }
            }
        }
    }

    pub fn insert(&mut self, key: u32, value: V) {
        *self.slot(key) = Some(value);
    }

    pub fn remove(&mut self, key: u32) {
        if self.get(key).is_some() {
            *self.slot(key) = None;
        }
    }

    /// In order of key.
    pub fn entries_in(&self, keys: RangeInclusive<u32>) -> Vec<(u32, V)> {
        let mut entries = Vec::new();
        self.root.collect(0, self.height, &keys, &mut entries);
        entries
    }

    pub fn entries(&self) -> Vec<(u32, V)> {
        self.entries_in(0..=u32::MAX)
    }

    /// Whether they are copies of each other, with no change to either since.
    pub fn is_copy_of(&self, other: &Self) -> bool {
        self.root.is_shared_with(&other.root)
    }

    /// In order of key.
    pub fn differences(&self, other: &Self) -> Vec<Difference<V>> {
        let mut found = Vec::new();
        if !self.is_copy_of(other) {
            let (mut ours, mut theirs) = (self.clone(), other.clone());
            while ours.height != theirs.height {
                if ours.height < theirs.height { ours.grow() } else { theirs.grow() }
            }
            ours.root.compare(&theirs.root, 0, ours.height, &mut found);
        }
        found
    }
}

impl<V: Clone + PartialEq> Node<V> {
    fn is_shared_with(&self, other: &Self) -> bool {
        match (self, other) {
            (Node::Empty, Node::Empty) => true,
            (Node::Leaf(a), Node::Leaf(b)) => Rc::ptr_eq(a, b),
            (Node::Branch(a), Node::Branch(b)) => Rc::ptr_eq(a, b),
            _ => false,
        }
    }

    fn value(&self, index: usize) -> Option<&V> {
        if let Node::Leaf(values) = self { values[index].as_ref() } else { None }
    }

    fn child(&self, index: usize) -> &Self {
        if let Node::Branch(children) = self { &children[index] } else { self }
    }

    fn collect(&self, first: u32, level: u32, keys: &RangeInclusive<u32>, out: &mut Vec<(u32, V)>) {
        if matches!(self, Node::Empty) {
            return;
        }
        let shift = level * BITS;
        let from = (keys.start().saturating_sub(first) >> shift) as usize;
        let to = (keys.end().saturating_sub(first) >> shift) as usize;
        for index in from..=to.min(WIDTH - 1) {
            let key = first + ((index as u32) << shift);
            match level {
                0 => out.extend(self.value(index).map(|value| (key, value.clone()))),
                _ => self.child(index).collect(key, level - 1, keys, out),
            }
        }
    }

    fn compare(&self, other: &Self, first: u32, level: u32, found: &mut Vec<Difference<V>>) {
        for index in 0..WIDTH {
            let key = first + ((index as u32) << (level * BITS));
            if level == 0 {
                let (a, b) = (self.value(index), other.value(index));
                if a != b {
                    found.push((key, a.cloned(), b.cloned()));
                }
            } else if !self.child(index).is_shared_with(other.child(index)) {
                self.child(index).compare(other.child(index), key, level - 1, found);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet};

    use super::Trie;

    #[test]
    fn copies_behave_as_separate_ordered_maps() {
        let mut rng = fastrand::Rng::with_seed(7);
        let mut versions = vec![(Trie::default(), BTreeMap::new())];
        for _ in 0..2000 {
            let (mut trie, mut map) = versions[rng.usize(..versions.len())].clone();
            let mut key = || rng.u32(..) >> rng.u32(..32);
            let (added, removed, a, b) = (key(), key() % 8, key(), key());
            trie.insert(added, a % 3);
            map.insert(added, a % 3);
            trie.remove(removed);
            map.remove(&removed);
            assert_eq!(trie.get(b), map.get(&b));
            let range = a.min(b)..=a.max(b);
            let within: Vec<_> = map.range(range.clone()).map(|(&k, &v)| (k, v)).collect();
            assert_eq!(trie.entries_in(range), within);

            let (other_trie, other_map) = &versions[rng.usize(..versions.len())];
            let keys: BTreeSet<u32> = map.keys().chain(other_map.keys()).copied().collect();
            let pairs = keys.iter().map(|k| (*k, map.get(k).copied(), other_map.get(k).copied()));
            let differing: Vec<_> = pairs.filter(|(_, a, b)| a != b).collect();
            assert_eq!(trie.differences(other_trie), differing);
            versions.push((trie, map));
        }
    }
}
