//! Reading any state of memory for a formula. It leaves no trace that the program could see, and
//! gives `None` for a value that is not specified.

use quod_ir::{Access, Fill, object};
use quod_logic::mask;

use super::cell::intact;
use super::snapshots::Seen;
use super::{Cell, Memory, Origin, Pointer, Regime, When};
use crate::{ObjectState, Oracle, State};

/// How much of a state a question holds.
const MAX_DESCRIBED_OBJECTS: usize = 256;
const MAX_DESCRIBED_BYTES: u64 = 256;

impl Memory<'_> {
    /// The bytes must be within an object that was alive then.
    pub fn inspect(
        &mut self,
        when: When,
        at: Pointer,
        access: Access,
        oracle: &mut dyn Oracle,
    ) -> Option<u128> {
        let (bits, mut value, mut asked) = (mask(access.width.into()) << access.shift, 0, None);
        for index in 0..access.bytes() {
            let wanted = (bits >> (8 * index)) as u8;
            let Seen { mut cell, origin } = self.see(when, at.plus(index.into()))?;
            if cell.is_pointer() || cell.unwritten() & wanted != 0 {
                return None;
            } else if cell.unknown() & wanted != 0 {
                asked = asked.or(Some(origin));
                cell = cell.answered(self.recall(origin, oracle));
            }
            value |= u128::from(cell.value() & wanted) << (8 * index);
        }
        self.note_extent(at.plus(access.bytes().into()));
        self.log_load(asked, access.width.into(), value >> access.shift, false);
        Some(value >> access.shift)
    }

    pub fn inspect_pointer(
        &mut self,
        when: When,
        at: Pointer,
        oracle: &mut dyn Oracle,
    ) -> Option<Pointer> {
        let (first, count) = (self.see(when, at)?, self.pointer_bytes());
        let (mut cells, mut is_callers) = ([Cell::known(0); 8], first.origin.fill == Fill::Caller);
        for (index, slot) in (0..).zip(&mut cells[..count]) {
            let Seen { cell, origin } = self.see(when, at.plus(index))?;
            is_callers &= cell.is_from_fill() && origin == first.origin.plus(index);
            *slot = cell;
        }
        if let Some(packed) = intact(&cells[..count]) {
            return Some(self.unpack(packed));
        }
        self.note_extent(at.plus(count as u64));
        if is_callers && self.callers.regime != Regime::Separate {
            return self.placed_pointer(first.origin, oracle).ok();
        }
        let bits =
            self.inspect(when, at, Access::whole(self.program.pointer_width), oracle)? as u64;
        match is_callers {
            true => self.reached_pointer(first.origin, bits).ok(),
            // What any other address leads to depends on when it is asked.
            false => (bits == 0).then_some(Pointer::NULL),
        }
    }

    pub fn was_written(&mut self, when: When, at: Pointer) -> Option<bool> {
        Some(self.see(when, at)?.cell.unwritten() == 0)
    }

    /// Whether a byte is the same in two states.
    pub fn is_same(
        &mut self,
        states: [When; 2],
        at: Pointer,
        oracle: &mut dyn Oracle,
    ) -> Option<bool> {
        let (a, b) = (self.see(states[0], at)?, self.see(states[1], at)?);
        if a == b || (a.cell.is_from_fill() && b.cell.is_from_fill() && a.origin == b.origin) {
            return Some(true);
        } else if a.cell.unwritten() != b.cell.unwritten() {
            // What was not written may have held anything else.
            return Some(false);
        }
        let Some(cell) = [a.cell, b.cell].into_iter().find(|cell| cell.is_pointer()) else {
            let [a, b] = states.map(|when| self.inspect(when, at, Access::whole(8), oracle));
            return Some(a? == b?);
        };
        // Two pointers differ in some byte, but nothing says in which: the first stands for all.
        let index: u64 = cell.pointer_parts().2 as u64;
        let start = Pointer { offset: at.offset.checked_sub(index)?, ..at };
        if !self.object(at.object).holds(start.offset, self.pointer_bytes() as u64) {
            return None;
        }
        let [a, b] = states.map(|when| self.inspect_pointer(when, start, oracle));
        let (a, b) = (a?, b?);
        let is_plain = |pointer: Pointer| pointer.is_null() || self.object(pointer.object).is_alive;
        match a == b || (a.is_null() && b.is_null()) {
            true => Some(true),
            false => (index == 0 && is_plain(a) && is_plain(b)).then_some(false),
        }
    }

    /// An unknown byte, for which the oracle is asked only once.
    fn recall(&mut self, origin: Origin, oracle: &mut dyn Oracle) -> u8 {
        let key = (origin.object, origin.epoch, origin.offset);
        if let Some(&byte) = self.recalled.get(&key) {
            return byte;
        }
        let byte = self.ask(origin, oracle);
        self.recalled.insert(key, byte);
        self.overhead += 4 * size_of::<u64>();
        byte
    }

    pub fn describe(&mut self, when: When, oracle: &mut dyn Oracle) -> State {
        let numbers = object::FIRST_STATIC..self.objects.len() as u32;
        let is_alive = |&number: &u32| when != When::Unspecified && self.was_alive(when, number);
        let alive: Vec<_> = numbers.filter(is_alive).take(MAX_DESCRIBED_OBJECTS).collect();
        alive
            .into_iter()
            .map(|number| (number, self.describe_object(when, number, oracle)))
            .collect()
    }

    fn describe_object(&mut self, when: When, number: u32, oracle: &mut dyn Oracle) -> ObjectState {
        let object = self.object(number);
        let size = (!object.is_callers() || self.is_exact(number)).then_some(object.size);
        let mut state =
            ObjectState { size, is_read_only: object.is_read_only, ..Default::default() };
        let end = object.size.min(MAX_DESCRIBED_BYTES);
        for offset in 0..end {
            let at = Pointer { object: number, offset };
            let Some(Seen { cell, origin }) = self.see(when, at) else { break };
            let is_callers = cell.is_from_fill() && origin.fill == Fill::Caller;
            let key = (origin.object, origin.offset);
            let starts_pointer = cell.starts_pointer()
                || (is_callers
                    && (self.callers.stored.contains_key(&key)
                        || self.reached_at.contains_key(&key)));
            if starts_pointer && offset + self.pointer_bytes() as u64 <= end {
                let pointer = self.inspect_pointer(when, at, oracle).map(|to| match to.object {
                    object::CALLER_NULL => (object::NULL, self.offset_of(to).into()),
                    object => (object, self.offset_of(to).into()),
                });
                state.pointers.extend(pointer.map(|pointer| (offset, pointer)));
            }
            let last = state.pointers.last_key_value();
            let is_data =
                last.is_none_or(|(start, _)| start + self.pointer_bytes() as u64 <= offset);
            if is_data && !cell.is_pointer() && cell.unwritten() == 0 {
                let answer = if cell.unknown() == 0 { 0 } else { self.ask_plainly(origin, oracle) };
                state.bytes.insert(offset, cell.answered(answer).value());
                self.note_extent(at.plus(1));
            }
        }
        state
    }
}
