//! Chooses the files that one file needs, as a linker chooses the members of a library.

use std::collections::BTreeMap;

use super::Unit;

/// A file that could be read.
pub struct Member {
    pub unit: Unit,
    /// Without its `contents`.
    pub inventory: quod_c::Inventory,
    /// Of those contents, and of how they are read.
    pub fingerprint: String,
}

pub struct Library<'a> {
    members: &'a [Member],
    definers: BTreeMap<&'a str, Vec<&'a Member>>,
}

impl Member {
    fn is_program(&self) -> bool {
        self.inventory.defines.contains("main")
    }

    fn can_join(&self, chosen: &[&Member]) -> bool {
        chosen.iter().all(|it| {
            it.unit.path != self.unit.path
                && it.unit.target == self.unit.target
                && it.inventory.defines.is_disjoint(&self.inventory.defines)
        })
    }
}

impl<'a> Library<'a> {
    pub fn new(members: &'a [Member]) -> Self {
        let mut definers: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for member in members {
            let names = member.inventory.defines.union(&member.inventory.offers);
            names.for_each(|name| definers.entry(name.as_str()).or_default().push(member));
        }
        Self { members, definers }
    }

    /// The subject first. A name stays without a definition, and so is reported as trusted, if two files could supply it.
    pub fn closure(&self, subject: usize) -> Vec<&'a Member> {
        let (mut chosen, mut next) = (vec![&self.members[subject]], 0);
        for member in self
            .members
            .iter()
            .filter(|it| it.inventory.runs_uncalled && self.members[subject].is_program())
        {
            chosen.extend(member.can_join(&chosen).then_some(member));
        }
        while let Some(&member) = chosen.get(next) {
            for name in &member.inventory.needs {
                chosen.extend(self.supplier(name, &chosen));
            }
            next += 1;
        }
        chosen
    }

    fn supplier(&self, name: &str, chosen: &[&Member]) -> Option<&'a Member> {
        let mut candidates = Vec::from_iter(
            self.definers.get(name)?.iter().copied().filter(|it| it.can_join(chosen)),
        );
        let is_defined = chosen
            .iter()
            .any(|it| it.inventory.defines.contains(name) || it.inventory.offers.contains(name));
        candidates.retain(|it| !is_defined || it.inventory.defines.contains(name));
        // Another program is a worse guess than a library, and a weak definition than a strong one.
        let rank = |it: &Member| (it.is_program(), !it.inventory.defines.contains(name));
        let best = candidates.iter().map(|it| rank(it)).min()?;
        candidates.retain(|it| rank(it) == best);
        candidates.pop().filter(|_| candidates.is_empty())
    }
}
