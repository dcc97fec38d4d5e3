//! The set of states that have been seen, numbered in the order in which they came.

use std::collections::TryReserveError;

pub type StateId = u32;
pub const NO_STATE: StateId = u32::MAX;
/// So that the table's size stays within the bits of a tag.
pub const MAX_STATES: usize = 1 << 31;

pub struct Store {
    words: usize,
    states: Vec<u64>,
    /// The state that first led to each.
    parents: Vec<StateId>,
    /// Open addressing. A slot is 0, or a tag over a number plus one. The tag's high bits are its place,
    /// so the table grows in one pass that reads no state.
    table: Vec<u64>,
    shift: u32,
}

/// Part of a state's hash.
#[inline]
pub fn tag(state: &[u64]) -> u32 {
    let fold = |a: u64, b: u64| {
        let product = u128::from(a) * u128::from(b);
        product as u64 ^ (product >> 64) as u64
    };
    let hash = state
        .iter()
        .fold(0x243f_6a88_85a3_08d3, |hash, word| fold(hash ^ word, 0x9e37_79b9_7f4a_7c15));
    (hash.wrapping_mul(0xd1b5_4a32_d192_ed03) >> 32) as u32
}

impl Store {
    pub fn new(words: usize) -> Self {
        Self { words, states: Vec::new(), parents: Vec::new(), table: vec![0; 1 << 8], shift: 24 }
    }

    pub fn len(&self) -> usize {
        self.parents.len()
    }

    #[inline]
    pub fn state(&self, id: StateId) -> &[u64] {
        &self.states[id as usize * self.words..][..self.words]
    }

    /// From a first state to `last`.
    pub fn path_to(&self, last: StateId) -> Vec<StateId> {
        let back = std::iter::successors(Some(last), |&it| {
            Some(self.parents[it as usize]).filter(|&it| it != NO_STATE)
        });
        Vec::from_iter(back).into_iter().rev().collect()
    }

    fn slots_for(&self, more: usize) -> usize {
        ((self.len() + more) * 4 / 3).next_power_of_two().max(self.table.len())
    }

    /// The most that it holds on its way to having `more` states.
    pub fn bytes_with(&self, more: usize) -> usize {
        let (old, new) = (self.table.len(), self.slots_for(more));
        (self.len() + more) * (8 * self.words + 4) + 8 * if new > old { old + new } else { old }
    }

    pub fn reserve(&mut self, more: usize) -> Result<(), TryReserveError> {
        self.states.try_reserve(more * self.words)?;
        self.parents.try_reserve(more)?;
        let (slots, mut table) = (self.slots_for(more), Vec::new());
        if slots > self.table.len() {
            table.try_reserve_exact(slots)?;
            table.resize(slots, 0);
            self.shift = 32 - slots.ilog2();
            for &slot in self.table.iter().filter(|&&it| it != 0) {
                let mut at = (slot >> 32 >> self.shift) as usize;
                while table[at] != 0 {
                    at = (at + 1) & (slots - 1);
                }
                table[at] = slot;
            }
            self.table = table;
        }
        Ok(())
    }

    /// The first slot that a state with this tag may be in. Reading it brings it into the cache.
    #[inline]
    pub fn touch(&self, tag: u32) -> u64 {
        self.table[(tag >> self.shift) as usize]
    }

    /// Its number, or else the free slot where it belongs.
    #[inline]
    pub fn find(&self, state: &[u64], tag: u32) -> Result<StateId, usize> {
        let mut at = (tag >> self.shift) as usize;
        loop {
            let slot = self.table[at];
            if slot == 0 {
                return Err(at);
            } else if (slot >> 32) as u32 == tag
                && self.state(slot as u32 - 1).iter().zip(state).all(|(a, b)| a == b)
            {
                return Ok(slot as u32 - 1);
            }
            at = (at + 1) & (self.table.len() - 1);
        }
    }

    /// Room has been reserved.
    #[inline]
    pub fn insert(&mut self, state: &[u64], tag: u32, parent: StateId) -> StateId {
        self.find(state, tag).unwrap_or_else(|free| {
            self.states.extend(state.iter().copied());
            self.parents.push(parent);
            self.table[free] = u64::from(tag) << 32 | self.len() as u64;
            self.len() as StateId - 1
        })
    }
}
