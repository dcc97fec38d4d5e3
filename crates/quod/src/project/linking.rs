//! Chooses the files that one file needs, as a linker chooses the members of a library.

use std::collections::{BTreeMap, BTreeSet};

use super::Unit;

/// A file that could be read.
pub struct Member {
    pub unit: Unit,
    /// Its `contents` are a hash of them.
    pub inventory: quod_c::Inventory,
}

pub struct Library<'a> {
    members: &'a [Member],
    definers: BTreeMap<&'a str, Vec<usize>>,
}

impl<'a> Library<'a> {
    pub fn new(members: &'a [Member]) -> Self {
        let mut definers: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (index, member) in members.iter().enumerate() {
            member
                .inventory
                .defines
                .iter()
                .for_each(|name| definers.entry(name.as_str()).or_default().push(index));
        }
        Self { members, definers }
    }

    /// The subject first. A name stays without a definition, and so is reported as trusted, if two files could supply it.
    pub fn closure(&self, subject: usize) -> Vec<&'a Member> {
        let (mut chosen, mut next) = (vec![&self.members[subject]], 0);
        let mut defined = BTreeSet::from_iter(&chosen[0].inventory.defines);
        while let Some(&member) = chosen.get(next) {
            for name in &member.inventory.needs {
                let definers = self
                    .definers
                    .get(name.as_str())
                    .into_iter()
                    .flatten()
                    .map(|&it| &self.members[it]);
                let fits = |it: &&Member| {
                    it.unit.is_32_bit == member.unit.is_32_bit
                        && it.inventory.defines.iter().all(|name| !defined.contains(name))
                };
                let mut candidates: Vec<_> = definers.filter(fits).collect();
                // Another program is a worse guess than a library.
                if candidates.iter().any(|it| !it.inventory.defines.contains("main")) {
                    candidates.retain(|it| !it.inventory.defines.contains("main"));
                }
                if let [only] = candidates[..] {
                    defined.extend(&only.inventory.defines);
                    chosen.push(only);
                }
            }
            next += 1;
        }
        chosen
    }
}
