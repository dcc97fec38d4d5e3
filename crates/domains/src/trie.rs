//! A persistent map from small numbers. Copies share structure, and comparing them skips it.

use std::rc::Rc;

const BITS: u32 = 3;

#[derive(Clone, Debug)]
pub struct Trie<T>(Option<Rc<Node<T>>>);

#[derive(Clone, Debug)]
enum Node<T> {
    Leaf(u32, T),
    Branch([Trie<T>; 1 << BITS]),
}

impl<T> Default for Trie<T> {
    fn default() -> Self {
        Self(None)
    }
}

fn digit(key: u32, depth: u32) -> usize {
    (key >> (depth * BITS)) as usize % (1 << BITS)
}

impl<T: Clone + PartialEq> Trie<T> {
    pub fn get(&self, key: u32) -> Option<&T> {
        let (mut trie, mut depth) = (self, 0);
        loop {
            match trie.0.as_deref()? {
                Node::Leaf(found, value) => return (*found == key).then_some(value),
                Node::Branch(children) => trie = &children[digit(key, depth)],
            }
            depth += 1;
        }
    }

    /// Sets or removes an entry, and gives whether that changed it.
    pub fn set(&mut self, key: u32, value: Option<T>) -> bool {
        let differs = self.get(key) != value.as_ref();
        if differs {
            self.write(key, value, 0);
        }
        differs
    }

    fn write(&mut self, key: u32, value: Option<T>, depth: u32) {
        match self.0.as_deref() {
            Some(Node::Branch(_)) => {}
            Some(&Node::Leaf(other, _)) if other != key => {
                let mut children: [Trie<T>; 1 << BITS] = Default::default();
                children[digit(other, depth)] = std::mem::take(self);
                self.0 = Some(Rc::new(Node::Branch(children)));
            }
            _ => return self.0 = value.map(|value| Rc::new(Node::Leaf(key, value))),
        }
        if let Some(Node::Branch(children)) = self.0.as_mut().map(Rc::make_mut) {
            children[digit(key, depth)].write(key, value, depth + 1);
            if children.iter().all(|child| child.0.is_none()) {
                self.0 = None;
            }
        }
    }

    /// The entry, which is made if there is none.
    pub fn entry(&mut self, key: u32) -> Option<&mut T>
    where
        T: Default,
    {
        if self.get(key).is_none() {
            self.write(key, Some(T::default()), 0);
        }
        let (mut trie, mut depth) = (self, 0);
        loop {
            match Rc::make_mut(trie.0.as_mut()?) {
                Node::Leaf(_, value) => return Some(value),
                Node::Branch(children) => trie = &mut children[digit(key, depth)],
            }
            depth += 1;
        }
    }

    pub fn for_each<'a>(&'a self, visit: &mut impl FnMut(u32, &'a T)) {
        match self.0.as_deref() {
            None => {}
            Some(Node::Leaf(key, value)) => visit(*key, value),
            Some(Node::Branch(children)) => children.iter().for_each(|c| c.for_each(visit)),
        }
    }

    /// The keys of the entries that pass a test.
    pub fn keys_where(&self, test: impl Fn(u32, &T) -> bool) -> Vec<u32> {
        let mut keys = Vec::new();
        self.for_each(&mut |key, value| keys.extend(test(key, value).then_some(key)));
        keys
    }

    /// Visits each key whose entries differ.
    pub fn differences(&self, other: &Self, visit: &mut impl FnMut(u32, Option<&T>, Option<&T>)) {
        match (self.0.as_deref(), other.0.as_deref()) {
            (Some(a), Some(b)) if std::ptr::eq(a, b) => {}
            (Some(Node::Branch(a)), Some(Node::Branch(b))) => {
                a.iter().zip(b).for_each(|(a, b)| a.differences(b, visit))
            }
            (Some(Node::Leaf(key, value)), _) => other.against(*key, value, visit),
            (_, Some(Node::Leaf(key, value))) => {
                self.against(*key, value, &mut |key, a, b| visit(key, b, a))
            }
            (None, _) => other.for_each(&mut |key, value| visit(key, None, Some(value))),
            (_, None) => self.for_each(&mut |key, value| visit(key, Some(value), None)),
        }
    }

    /// The differences between a single entry and this trie.
    fn against(&self, key: u32, value: &T, visit: &mut impl FnMut(u32, Option<&T>, Option<&T>)) {
        let mut found = None;
        self.for_each(&mut |other, entry| match other == key {
            true => found = Some(entry),
            false => visit(other, None, Some(entry)),
        });
        if found != Some(value) {
            visit(key, Some(value), found);
        }
    }

    /// Combines the entries that differ, drops those that `other` lacks, and gives whether
    /// anything changed.
    pub fn intersect(&mut self, other: &Self, combine: impl Fn(u32, &T, &T) -> T) -> bool {
        let mut changed = false;
        self.clone().differences(other, &mut |key, a, b| {
            changed |= self.set(key, a.zip(b).map(|(a, b)| combine(key, a, b)));
        });
        changed
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::Trie;

    #[test]
    fn it_behaves_as_a_map_and_finds_every_difference() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut versions = vec![(Trie::default(), BTreeMap::new())];
        for _ in 0..2000 {
            let (mut trie, mut map) = versions[random.usize(..versions.len())].clone();
            for _ in 0..8 {
                let key = random.u32(..40) << random.u32(..27);
                let value = random.bool().then(|| random.u8(..3));
                assert_eq!(trie.set(key, value), map.remove(&key) != value);
                map.extend(value.map(|value| (key, value)));
                assert_eq!(trie.get(key), map.get(&key));
            }
            let (other_trie, other_map) = &versions[random.usize(..versions.len())];
            let mut patched = map.clone();
            trie.differences(other_trie, &mut |key, a, b| {
                assert!(a != b && a == patched.get(&key));
                patched.remove(&key);
                patched.extend(b.map(|&value| (key, value)));
            });
            assert_eq!(&patched, other_map);
            versions.push((trie, map));
        }
    }
}
