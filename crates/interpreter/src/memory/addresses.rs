//! Addresses. An object gets one only when the execution depends on it.

use std::collections::BTreeMap;
use std::ops::Range;

use quod_ir::{Relation, object};
use quod_logic::{mask, signed};
use rustc_hash::FxHashMap;

use super::{Maker, Memory, Pointer};
use crate::{Doubt, Oracle};

/// Where the interpreter's own addresses start, and the room that it leaves between objects.
const FIRST_ADDRESS: u64 = 0x1_0000;
const GAP: u64 = 16;
/// Past this many placed objects, the oracle is no longer asked: its answer takes a search.
const MAX_CHOSEN: usize = 4096;

#[derive(Default)]
pub(super) struct Addresses {
    placed: FxHashMap<u32, Placed>,
    /// The live objects whose address has been taken, by base.
    live: BTreeMap<u64, u32>,
    /// Likewise those that have ended.
    ended: Vec<u32>,
    /// The end of the highest object.
    top: u64,
}

struct Placed {
    range: Range<u64>,
    is_taken: bool,
}

impl Addresses {
    #[inline]
    pub fn note_ended(&mut self, number: u32) {
        if let Some(placed) = self.placed.get(&number).filter(|placed| placed.is_taken) {
            self.live.remove(&placed.range.start);
            self.ended.push(number);
        }
    }

    pub fn taken_and_alive(&self) -> impl Iterator<Item = u32> {
        self.live.values().copied()
    }
}

impl Memory<'_> {
    pub fn take_address(
        &mut self,
        pointer: Pointer,
        oracle: &mut dyn Oracle,
    ) -> Result<u64, Doubt> {
        let address = self.address(pointer, oracle)?;
        let (is_alive, addresses) = (self.object(pointer.object).is_alive, &mut self.addresses);
        if let Some(placed) = addresses.placed.get_mut(&pointer.object)
            && !std::mem::replace(&mut placed.is_taken, true)
        {
            match is_alive {
                true => drop(addresses.live.insert(placed.range.start, pointer.object)),
                false => addresses.ended.push(pointer.object),
            }
        }
        Ok(address)
    }

    /// As `FromAddress`.
    pub fn pointer_to(&mut self, address: u64) -> Pointer {
        if address == 0 {
            return Pointer::NULL;
        }
        let within = |number: u32, past: u64| {
            let offset = address.checked_sub(self.addresses.placed[&number].range.start)?;
            (offset < self.reserved(number) + past).then_some(Pointer { object: number, offset })
        };
        // Live objects are disjoint, so only the nearest below can hold it or end at it.
        let nearest = self.addresses.live.range(..=address).next_back();
        if let Some(pointer) = nearest.and_then(|(_, &number)| within(number, 1)) {
            return pointer;
        }
        let ended = |past| {
            let holders = self.addresses.ended.iter().filter_map(|&number| within(number, past));
            holders.max_by_key(|pointer| pointer.object)
        };
        let found = ended(0).or_else(|| ended(1));
        self.effort += 4 * self.addresses.ended.len() as u64;
        found.unwrap_or(Pointer { object: object::FIXED, offset: address })
    }

    #[inline]
    pub fn compare(
        &mut self,
        relation: Relation,
        left: Pointer,
        right: Pointer,
        oracle: &mut dyn Oracle,
    ) -> Result<u64, Doubt> {
        let (width, is_null) = (self.program.pointer_width, |p: Pointer| p.object < object::FIXED);
        let is_within = left.object == right.object || (is_null(left) && is_null(right));
        let (a, b) = if is_within {
            (left.offset, right.offset)
        } else {
            let is_alive = |pointer: Pointer| self.object(pointer.object).is_alive;
            let differ = is_null(left) || is_null(right) || (is_alive(left) && is_alive(right));
            if relation == Relation::Equal && differ {
                return Ok(0);
            }
            (self.address(left, oracle)?, self.address(right, oracle)?)
        };
        Ok(match relation {
            Relation::Equal => (a == b).into(),
            Relation::Less if is_within => {
                (signed(a.into(), width) < signed(b.into(), width)).into()
            }
            Relation::Less => (a < b).into(),
            Relation::Distance => a.wrapping_sub(b) & mask(width) as u64,
        })
    }

    pub fn bases(&self) -> impl Iterator<Item = (u32, u64)> {
        self.addresses.placed.iter().map(|(&number, placed)| (number, placed.range.start))
    }

    fn address(&mut self, pointer: Pointer, oracle: &mut dyn Oracle) -> Result<u64, Doubt> {
        let base = match self.addresses.placed.get(&pointer.object) {
            Some(placed) => placed.range.start,
            None if pointer.object < object::FIRST_STATIC => 0,
            None => self.place(pointer.object, oracle)?,
        };
        Ok(base.wrapping_add(pointer.offset) & mask(self.program.pointer_width) as u64)
    }

    #[inline(never)]
    fn place(&mut self, number: u32, oracle: &mut dyn Oracle) -> Result<u64, Doubt> {
        self.check_footprint()?;
        let (program, count) = (self.program, self.addresses.placed.len());
        let align = match self.object(number).maker {
            Maker::Static(id) => program.statics[id].align.max(1),
            Maker::Site(site) => program.sites[site].align.max(1),
            _ => GAP,
        };
        // Even an empty object has an address of its own, and the one past the end does not wrap.
        let size = self.reserved(number).max(1);
        let range_at = |base: u64| {
            let end = base
                .checked_add(size)
                .filter(|&end| u128::from(end) <= mask(program.pointer_width))?;
            (base != 0 && base.is_multiple_of(align)).then_some(base..end)
        };
        let above =
            |end: u64| range_at(end.checked_add(GAP)?.checked_next_multiple_of(align.max(GAP))?);
        let neighbours = || {
            let others = self.addresses.placed.iter();
            others.filter(|(other, _)| self.coexist(number, **other)).map(|(_, other)| &other.range)
        };
        let is_free = |range: &Range<u64>| {
            neighbours().all(|other| other.end <= range.start || range.end <= other.start)
        };
        let first_fit = || {
            let mut taken: Vec<_> = neighbours().collect();
            taken.sort_unstable_by_key(|range| range.start);
            taken.into_iter().try_fold(above(0)?, |range, other| {
                let is_clear = other.end <= range.start || range.end <= other.start;
                if is_clear { Some(range) } else { above(other.end) }
            })
        };
        let chosen = (count < MAX_CHOSEN).then(|| oracle.address(&self.name(number))).flatten();
        let on_top = above(self.addresses.top.max(FIRST_ADDRESS));
        let searches = chosen.is_some() || on_top.is_none();
        let range = chosen.and_then(range_at).filter(is_free).or(on_top).or_else(first_fit);
        let range = range.ok_or(Doubt::OutOfAddresses)?;
        self.effort += 16 + if searches { count as u64 } else { 0 };
        self.overhead += 4 * size_of::<Placed>();
        self.has_chosen = true;
        self.addresses.top = self.addresses.top.max(range.end);
        self.addresses.placed.insert(number, Placed { range: range.clone(), is_taken: false });
        Ok(range.start)
    }

    /// The addresses that an object takes. Those of the caller have the greatest size, which would
    /// leave no room for others.
    fn reserved(&self, number: u32) -> u64 {
        let object = self.object(number);
        if object.is_callers() && !self.is_exact(number) { object.size >> 8 } else { object.size }
    }

    /// Whether two objects are ever alive together. The caller's were there from the start.
    fn coexist(&self, a: u32, b: u32) -> bool {
        let starts_before_end = |this: u32, other: u32| {
            self.object(this).is_callers() || this < self.object(other).ended_at
        };
        starts_before_end(a, b) && starts_before_end(b, a)
    }
}
