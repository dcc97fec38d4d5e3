//! The pointers that an entry's caller supplies, and how large their objects are.
//!
//! Under a precondition the objects start with the greatest size, and note what is demanded of
//! them. Sealing cuts each down to that.

use quod_ir::{EntryId, Fill, InputId, Program, object};
use quod_logic::{mask, signed};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Maker, Memory, Object, Origin, Pointer};
use crate::{CallersPointer, Doubt, ObjectName, Oracle, Placement};

/// The oracle is offered no more pointers than this to put another beside.
const MAX_EARLIER: usize = 64;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Regime {
    /// As [`World::Separate`](quod_ir::World::Separate).
    #[default]
    Separate,
    /// Pointers may alias, and objects keep the greatest size.
    Boundless,
    /// The preconditions are still being read.
    Growing,
    Sealed,
}

#[derive(Default)]
pub(crate) struct Callers {
    pub regime: Regime,
    placed: Vec<CallersPointer>,
    targets: Vec<Pointer>,
    demands: FxHashMap<u32, Demand>,
    /// The caller's pointers in memory, by object and offset.
    pub stored: FxHashMap<(u32, u64), Pointer>,
    /// Where pointers are separate, the first places at which one was read, in order.
    pub followed: Vec<(u32, u64)>,
    /// The caller's bytes that were read as data.
    data: FxHashSet<(u32, u64)>,
    /// Whether some bytes were read both as data and as a pointer, which no real caller can match.
    pub is_punned: bool,
}

#[derive(Default)]
struct Demand {
    start: i64,
    lowest: Option<i64>,
    size: u64,
    is_read: bool,
    is_written: bool,
    is_shared: bool,
}

/// What a precondition asks of some bytes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Use {
    /// A formula loads them, which says nothing of whether they can be written.
    Mention,
    Read,
    Write,
}

impl Regime {
    pub fn of(program: &Program, entry: EntryId) -> Regime {
        match &program.specification {
            it if it.lemma_entry == Some(entry) => Regime::Boundless,
            it if it.entries_with_precondition.contains(&entry) => Regime::Growing,
            _ => Regime::Separate,
        }
    }
}

impl Memory<'_> {
    /// The value of a pointer's `Havoc`.
    pub fn callers_pointer(
        &mut self,
        input: InputId,
        is_null: bool,
        align: u32,
        oracle: &mut dyn Oracle,
    ) -> Result<Pointer, Doubt> {
        let pointer = match (self.callers.regime, is_null) {
            (Regime::Separate, true) => Pointer { object: object::CALLER_NULL, offset: 0 },
            (Regime::Separate, false) => self.add_callers(Maker::Input(input))?,
            (_, true) => Pointer::NULL,
            (_, false) => {
                let pointer = CallersPointer { name: ObjectName::Allocated(self.ordinals), align };
                let placement = oracle.placement(&pointer, &self.callers.placed);
                self.put_pointer(pointer, placement, |_| Maker::Input(input))?
            }
        };
        self.ordinals = self.ordinals.checked_add(1).ok_or(Doubt::OutOfMemory)?;
        Ok(pointer)
    }

    /// The caller's pointer that starts at `origin`, where pointers may alias.
    pub(super) fn placed_pointer(
        &mut self,
        origin: Origin,
        oracle: &mut dyn Oracle,
    ) -> Result<Pointer, Doubt> {
        let (key, bytes) = ((origin.object, origin.offset), self.pointer_bytes() as u64);
        if let Some(&pointer) = self.callers.stored.get(&key) {
            return Ok(pointer);
        }
        let is_used = |i: u64| {
            let at = origin.offset + i;
            self.callers.data.contains(&(origin.object, at))
                || self.is_in_pointer(origin.object, at)
        };
        self.callers.is_punned |= (0..bytes).any(is_used);
        let reached = self.reach(origin)?;
        let pointer = CallersPointer { name: reached.name.clone(), align: self.least_alignment };
        let placement = oracle.placement(&pointer, &self.callers.placed).or_else(|| {
            let is_zero = |i| oracle.byte(&self.name(origin.object), 0, origin.offset + i) == 0;
            (0..bytes).all(is_zero).then_some(Placement::Null)
        });
        let pointer = self.put_pointer(pointer, placement, |memory| {
            memory.reached.push(reached);
            Maker::Reached(memory.reached.len() as u32 - 1)
        })?;
        self.callers.stored.insert(key, pointer);
        if let Some(log) = &mut self.log {
            log.bytes.extend((0..bytes).map(|i| (origin.plus(i), 0)));
        }
        self.log_load(Some(origin), self.program.pointer_width, pointer.into(), true);
        Ok(pointer)
    }

    fn put_pointer(
        &mut self,
        pointer: CallersPointer,
        placement: Option<Placement>,
        maker: impl FnOnce(&mut Self) -> Maker,
    ) -> Result<Pointer, Doubt> {
        self.has_chosen = true;
        let (host, offset, size) = match placement {
            Some(Placement::Null) => return Ok(Pointer::NULL),
            Some(Placement::Fresh { offset, size }) => (None, offset, size),
            Some(Placement::Beside { other, distance }) => match self.target_of(&other) {
                Some(to) => (Some(to.object), self.offset_of(to).saturating_add(distance), 0),
                None => (None, 0, 0),
            },
            None => (None, 0, 0),
        };
        let most = (self.program.max_size() / 2) as i64;
        let offset = offset.clamp(-most, most);
        let offset = offset - offset.rem_euclid(pointer.align.max(1).into());
        let number = match host {
            Some(number) => number,
            None => {
                let maker = maker(self);
                self.add_callers(maker)?.object
            }
        };
        if self.object(number).is_callers() && (host.is_none() || self.is_growing(number)) {
            let demand = self.callers.demands.entry(number).or_default();
            // The object reaches each pointer into it, as C requires.
            demand.size = demand.size.max(size.min(most as u64)).max(offset.max(0) as u64);
            demand.is_shared |= host.is_some();
            if host.is_none() {
                demand.start = offset;
            }
            if self.callers.regime == Regime::Sealed {
                self.cut(number)?;
            }
        }
        let offset = offset as u64 & mask(self.program.pointer_width) as u64;
        let target = Pointer { object: number, offset };
        if self.callers.placed.len() < MAX_EARLIER {
            self.callers.placed.push(pointer);
            self.callers.targets.push(target);
        }
        Ok(target)
    }

    fn target_of(&self, name: &ObjectName) -> Option<Pointer> {
        if let ObjectName::Static(id) = *name {
            return self
                .program
                .statics
                .get(id)
                .map(|_| Pointer { object: id.object(), offset: 0 });
        }
        let index = self.callers.placed.iter().position(|earlier| earlier.name == *name)?;
        Some(self.callers.targets[index]).filter(|target| self.object(target.object).is_alive)
    }

    pub(super) fn add_callers(&mut self, maker: Maker) -> Result<Pointer, Doubt> {
        let pointer = self.add(Object::new(maker, self.program.max_size(), Fill::Caller))?;
        self.note_extent(pointer);
        Ok(pointer)
    }

    pub fn offset_of(&self, pointer: Pointer) -> i64 {
        signed(pointer.offset.into(), self.program.pointer_width) as i64
    }

    pub fn is_growing(&self, number: u32) -> bool {
        self.callers.regime == Regime::Growing && self.object(number).is_callers()
    }

    /// Whether the object is the caller's, and has the size that it really has.
    pub fn is_exact(&self, number: u32) -> bool {
        self.callers.regime == Regime::Sealed && self.object(number).is_callers()
    }

    /// What a growing object would have if it were sealed now.
    pub fn demanded_size(&self, number: u32) -> u64 {
        self.callers.demands.get(&number).map_or(0, |demand| demand.size)
    }

    /// The offset that the first of the caller's pointers into an object has.
    pub fn start_of(&self, number: u32) -> i64 {
        self.callers.demands.get(&number).map_or(0, |demand| demand.start)
    }

    /// Notes that the precondition needs these bytes of a growing object.
    pub fn demand(&mut self, number: u32, offset: i64, size: u64, purpose: Use) {
        let demand = self.callers.demands.entry(number).or_default();
        demand.lowest = Some(demand.lowest.map_or(offset, |lowest| lowest.min(offset)));
        let end = offset.saturating_add_unsigned(size).max(0) as u64;
        demand.size = demand.size.max(end.min(self.program.max_size()));
        demand.is_read |= purpose == Use::Read;
        demand.is_written |= purpose == Use::Write;
    }

    pub fn seal(&mut self) -> Result<(), Doubt> {
        self.callers.regime = Regime::Sealed;
        let numbers: Vec<_> = self.callers.demands.keys().copied().collect();
        numbers.into_iter().try_for_each(|number| self.cut(number))
    }

    fn cut(&mut self, number: u32) -> Result<(), Doubt> {
        let (object, demand) = (&mut self.objects[number as usize], &self.callers.demands[&number]);
        // Only formulas have looked at it so far, and they make no page.
        if object.sparse.is_some() {
            return Err(Doubt::UncheckedAccess);
        }
        (object.size, object.is_read_only) = (demand.size, demand.is_read && !demand.is_written);
        Ok(())
    }

    /// For each object that does not start where the precondition's demands do, the offset that its
    /// first pointer would need for that.
    pub fn better_offsets(&self) -> Vec<(ObjectName, i64)> {
        let better = |(&number, demand): (&u32, &Demand)| {
            let lowest = demand.lowest.filter(|&at| at < 0 || (at > 0 && !demand.is_shared))?;
            Some((self.name(number).into_owned(), demand.start.checked_sub(lowest)?))
        };
        let mut offsets: Vec<_> = self.callers.demands.iter().filter_map(better).collect();
        offsets.sort_unstable();
        offsets
    }

    pub(super) fn note_data(&mut self, origin: Origin) {
        if origin.fill == Fill::Caller {
            self.callers.data.insert((origin.object, origin.offset));
            self.callers.is_punned |= self.is_in_pointer(origin.object, origin.offset);
            self.overhead += 4 * size_of::<u64>();
        }
    }

    pub(super) fn is_in_pointer(&self, number: u32, offset: u64) -> bool {
        let stored = &self.callers.stored;
        let mut starts = (0..self.pointer_bytes() as u64).filter_map(|i| offset.checked_sub(i));
        !stored.is_empty() && starts.any(|start| stored.contains_key(&(number, start)))
    }
}
