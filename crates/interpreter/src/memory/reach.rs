//! What stored pointers lead to: clobbering, and the search for lost blocks.

use quod_ir::{CheckId, Fill, InputId, LeakRule};
use quod_ledger::Clobber;
use rustc_hash::FxHashSet;

use super::cell::intact;
use super::{Memory, Pointer};
use crate::{Doubt, Oracle};

/// A live heap object that is lost.
#[derive(Clone, Copy, Debug)]
pub struct Leak {
    pub check: CheckId,
    /// False if an address held as an integer may still lead to it.
    pub is_certain: bool,
    pub(crate) object: u32,
}

impl Memory<'_> {
    pub fn clobber(
        &mut self,
        input: InputId,
        pointers: &[u128],
        inputs_before: usize,
        oracle: &mut dyn Oracle,
    ) -> Result<(), Doubt> {
        self.epoch = self.epoch.checked_add(1).ok_or(Doubt::OutOfMemory)?;
        let (mut seen, mut reached, mut links) = (FxHashSet::default(), Vec::new(), Vec::new());
        let mut is_new =
            |memory: &Self, number| memory.object(number).is_alive && seen.insert(number);
        let numbers = pointers.iter().map(|&pointer| Pointer::from(pointer).object);
        reached.extend(numbers.filter(|&number| is_new(self, number)));
        let mut next = 0;
        while let Some(&number) = reached.get(next) {
            next += 1;
            self.wake(number)?;
            for (offset, pointer) in self.stored_pointers(number) {
                if is_new(self, pointer.object) {
                    reached.push(pointer.object);
                    links.push((number, offset, pointer.into()));
                }
            }
        }
        for number in reached {
            if !self.object(number).is_read_only {
                self.take_address(Pointer { object: number, offset: 0 }, oracle)?;
                self.preserve_object(number);
                self.drop_pages(number);
                let object = &mut self.objects[number as usize];
                (object.fill, object.epoch) = (Fill::Any, self.epoch);
            }
        }
        self.effort += 32;
        if let Some(log) = &mut self.log {
            log.clobbers.push(Clobber { input, inputs_before, pointers: pointers.to_vec(), links });
        }
        Ok(())
    }

    /// The leaks, at most one for each check: a certain one if there is any.
    /// `roots` gives the objects that variables point to.
    pub fn leaks(&mut self, has_stopped: bool, roots: impl FnOnce() -> Vec<u32>) -> Vec<Leak> {
        let leak_at = |(object, number): (_, u32)| {
            let check = self.program.sites[self.heap_site(object)?].leak?;
            object.is_alive.then_some(Leak { check, is_certain: true, object: number })
        };
        if self.program.sites.values().all(|site| site.leak.is_none()) {
            return Vec::new();
        }
        let mut leaks: Vec<_> = self.objects.iter().zip(0..).filter_map(leak_at).collect();
        match self.program.leak_rule {
            _ if leaks.is_empty() => {}
            LeakRule::Unfreed if has_stopped => {}
            LeakRule::Unfreed => leaks.clear(),
            LeakRule::Unreachable => {
                let mut roots = roots();
                let numbers = 0..self.objects.len() as u32;
                roots.extend(numbers.filter(|&n| self.heap_site(self.object(n)).is_none()));
                let mut is_reached = vec![false; self.objects.len()];
                self.mark(roots, &mut is_reached);
                leaks.retain(|leak| !is_reached[leak.object as usize]);
                self.mark(self.addresses.taken_and_alive().collect(), &mut is_reached);
                leaks
                    .iter_mut()
                    .for_each(|leak| leak.is_certain = !is_reached[leak.object as usize]);
            }
        }
        leaks.sort_by_key(|leak| (leak.check, !leak.is_certain));
        leaks.dedup_by_key(|leak| leak.check);
        leaks
    }

    /// A dormant static is passed over: it can point only to statics, which are all roots.
    fn mark(&mut self, mut pending: Vec<u32>, is_reached: &mut [bool]) {
        while let Some(number) = pending.pop() {
            if self.object(number).is_alive
                && !std::mem::replace(&mut is_reached[number as usize], true)
            {
                pending.extend(self.stored_pointers(number).iter().map(|(_, to)| to.object));
            }
        }
    }

    /// The intact pointers in an object, with their offsets.
    fn stored_pointers(&mut self, number: u32) -> Vec<(u64, Pointer)> {
        let (pages, bytes, mut found) = (self.pages_of(number), self.pointer_bytes(), Vec::new());
        for (index, (offset, places)) in pages.iter().enumerate() {
            let cells = &self.cells[places.clone()];
            let next =
                pages.get(index + 1).filter(|(next, _)| *next == offset + cells.len() as u64);
            let next = next.map_or(&[][..], |(_, places)| &self.cells[places.clone()]);
            for at in (0..cells.len()).filter(|&at| cells[at].starts_pointer()) {
                let packed = match cells.get(at..at + bytes) {
                    Some(whole) => intact(whole),
                    None => [&cells[at..], next].concat().get(..bytes).and_then(intact),
                };
                found.extend(packed.map(|packed| (offset + at as u64, self.unpack(packed))));
            }
            self.effort += 8 + cells.len() as u64 / 4;
        }
        found
    }
}
