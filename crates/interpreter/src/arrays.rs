//! Arrays over all integers, as values. Indices and elements are codes of unbounded integers.
//!
//! The versions that a line of stores gives share one table, in which each index has its history
//! (the fat nodes of Driscoll et al., 1989). A store to an older version starts a new table.

use std::collections::BTreeMap;

use quod_ir::InputId;
use quod_logic::integer;
use rustc_hash::FxHashMap;

use crate::{Doubt, Oracle};

/// The bytes that the arrays of one execution may take, and about what each part does.
const MAX_FOOTPRINT: usize = 400 << 20;
const BYTES_PER_STORE: usize = 48;
const BYTES_PER_INDEX: usize = 128;

/// The number of a table, from 1, above how many of its stores count. 0 is the array of zeros.
pub(crate) type Array = u128;

/// What an array holds where nothing was stored.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Base {
    Constant(u128),
    /// Indexes [`Arrays::chosen`].
    Chosen(u32),
}

struct Table {
    base: Base,
    stores: u64,
    /// For each index, the values that were stored, each after so many earlier stores.
    histories: FxHashMap<u128, Vec<(u64, u128)>>,
}

/// The array of one `Havoc`.
pub(crate) struct Chosen {
    pub input: InputId,
    pub read: FxHashMap<u128, u128>,
    /// While this is set, it is every element that has not been read, and the oracle is not asked.
    pub others: Option<u128>,
}

#[derive(Default)]
pub(crate) struct Arrays {
    tables: Vec<Table>,
    pub chosen: Vec<Chosen>,
    footprint: usize,
}

impl Arrays {
    pub fn clear(&mut self) {
        self.tables.clear();
        self.chosen.clear();
        self.footprint = 0;
    }

    pub fn havoc(&mut self, input: InputId) -> Result<Array, Doubt> {
        self.chosen.push(Chosen { input, read: FxHashMap::default(), others: None });
        self.add(Base::Chosen(self.chosen.len() as u32 - 1))
    }

    pub fn add(&mut self, base: Base) -> Result<Array, Doubt> {
        self.grow(2 * BYTES_PER_INDEX)?;
        self.tables.push(Table { base, stores: 0, histories: FxHashMap::default() });
        Ok((self.tables.len() as u128) << 64)
    }

    pub fn base(&self, array: Array) -> Base {
        self.table(array).map_or(Base::Constant(0), |table| table.base)
    }

    pub fn read(
        &mut self,
        array: Array,
        index: u128,
        oracle: &mut dyn Oracle,
    ) -> Result<u128, Doubt> {
        let (known, base) = (self.known(array, index), self.base(array));
        let (None, Base::Chosen(nth)) = (known, base) else { return Ok(known.unwrap_or(0)) };
        self.grow(BYTES_PER_STORE)?;
        let element = oracle.element(nth, index);
        self.chosen[nth as usize].read.insert(index, element);
        if integer::is_exact(element) { Ok(element) } else { Err(Doubt::TooLarge) }
    }

    /// The element, unless the oracle has still to choose it.
    pub fn known(&self, array: Array, index: u128) -> Option<u128> {
        let history = self.table(array).and_then(|table| table.histories.get(&index));
        history.and_then(|history| latest(history, array)).or_else(|| match self.base(array) {
            Base::Constant(value) => Some(value),
            Base::Chosen(nth) => {
                let chosen = &self.chosen[nth as usize];
                chosen.read.get(&index).copied().or(chosen.others)
            }
        })
    }

    /// Also gives the effort that it took.
    pub fn store(
        &mut self,
        mut array: Array,
        index: u128,
        value: u128,
    ) -> Result<(Array, u64), Doubt> {
        let mut effort = 4;
        if self.table(array).is_none_or(|table| table.stores != array as u64) {
            let stores = self.stores(array);
            effort += 16 * stores.len() as u64;
            array = self.add(self.base(array))?;
            for (index, value) in stores {
                array = self.store(array, index, value)?.0;
            }
        }
        let table = &mut self.tables[(array >> 64) as usize - 1];
        let history = table.histories.entry(index).or_insert_with(|| Vec::with_capacity(1));
        history.push((table.stores, value));
        table.stores += 1;
        let bytes = if history.len() == 1 { BYTES_PER_INDEX } else { BYTES_PER_STORE };
        self.grow(bytes)?;
        Ok((array + 1, effort))
    }

    /// What has been stored over its base, by index.
    pub fn stores(&self, array: Array) -> BTreeMap<u128, u128> {
        let histories = self.table(array).into_iter().flat_map(|table| &table.histories);
        histories.filter_map(|(&index, history)| Some((index, latest(history, array)?))).collect()
    }

    /// The indices whose elements are known, and what all others hold, if that is one value.
    pub fn support(&self, array: Array) -> (Vec<u128>, Option<u128>) {
        let mut indices: Vec<_> = self.stores(array).into_keys().collect();
        let others = match self.base(array) {
            Base::Constant(value) => Some(value),
            Base::Chosen(nth) => {
                indices.extend(self.chosen[nth as usize].read.keys());
                self.chosen[nth as usize].others
            }
        };
        indices.sort_unstable_by_key(|&index| index as i128);
        indices.dedup();
        (indices, others)
    }

    fn table(&self, array: Array) -> Option<&Table> {
        ((array >> 64) as usize).checked_sub(1).map(|index| &self.tables[index])
    }

    fn grow(&mut self, bytes: usize) -> Result<(), Doubt> {
        self.footprint += bytes;
        if self.footprint <= MAX_FOOTPRINT { Ok(()) } else { Err(Doubt::OutOfMemory) }
    }
}

fn latest(history: &[(u64, u128)], array: Array) -> Option<u128> {
    let count = history.partition_point(|&(earlier, _)| earlier < array as u64);
    history[..count].last().map(|&(_, value)| value)
}
