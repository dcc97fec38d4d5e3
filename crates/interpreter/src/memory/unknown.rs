//! Unknown bytes: where each came from, and asking the oracle for it.

use std::borrow::Cow;

use quod_ir::{Fill, object};

use super::{Cell, Maker, Memory, PAGE, Pointer, Reached, Regime};
use crate::{Doubt, ObjectName, Oracle};

/// The longest chain of the caller's pointers. Names grow with it.
const MAX_REACH: u32 = 256;
const MAX_FOLLOWED: usize = 128;

/// The place where an unknown byte first was.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Origin {
    pub object: u32,
    pub epoch: u32,
    pub offset: u64,
    pub fill: Fill,
}

impl Origin {
    pub(super) fn plus(self, bytes: u64) -> Origin {
        Origin { offset: self.offset + bytes, ..self }
    }
}

impl Memory<'_> {
    pub(super) fn own_origin(&self, at: Pointer) -> Origin {
        let object = self.object(at.object);
        Origin { object: at.object, epoch: object.epoch, offset: at.offset, fill: object.fill }
    }

    /// The origin of `cell`, which is at `at`.
    pub(super) fn origin(&self, at: Pointer, cell: Cell) -> Origin {
        match cell.source().checked_sub(PAGE) {
            Some(source) => self.sources[(source / PAGE) as usize].plus(source % PAGE),
            None => self.own_origin(at),
        }
    }

    /// The source that stands for `origin`. Those that follow stand for the next bytes, up to a page.
    pub(super) fn add_source(&mut self, origin: Origin) -> u64 {
        if self.sources.last() != Some(&origin) {
            self.sources.push(origin);
        }
        self.sources.len() as u64 * PAGE
    }

    pub(super) fn ask(&mut self, origin: Origin, oracle: &mut dyn Oracle) -> u8 {
        if self.callers.regime != Regime::Separate {
            self.note_data(origin);
        }
        self.ask_plainly(origin, oracle)
    }

    /// Asks for a byte that may yet be read as part of a pointer.
    pub(super) fn ask_plainly(&mut self, origin: Origin, oracle: &mut dyn Oracle) -> u8 {
        const EFFORT: u64 = 4;
        let byte = oracle.byte(&self.name(origin.object), origin.epoch, origin.offset);
        self.has_chosen = true;
        self.effort += EFFORT;
        if let Some(log) = &mut self.log {
            log.bytes.push((origin, byte));
        }
        byte
    }

    pub(super) fn name(&self, number: u32) -> Cow<'_, ObjectName> {
        let object = self.object(number);
        match object.maker {
            Maker::Static(id) => Cow::Owned(ObjectName::Static(id)),
            Maker::Reached(index) => Cow::Borrowed(&self.reached[index as usize].name),
            _ => Cow::Owned(ObjectName::Allocated(object.ordinal)),
        }
    }

    /// The caller's pointer whose `bits` start at `origin`.
    pub(super) fn reached_pointer(&mut self, origin: Origin, bits: u64) -> Result<Pointer, Doubt> {
        let Origin { object: parent, offset, .. } = origin;
        let followed = &mut self.callers.followed;
        if followed.len() < MAX_FOLLOWED && !followed.contains(&(parent, offset)) {
            followed.push((parent, offset));
        }
        if bits == 0 {
            return Ok(Pointer { object: object::CALLER_NULL, offset: 0 });
        } else if let Some(&object) = self.reached_at.get(&(parent, offset)) {
            return Ok(Pointer { object, offset: 0 });
        }
        let reached = self.reach(origin)?;
        let pointer = self.add_callers(Maker::Reached(self.reached.len() as u32))?;
        self.reached.push(reached);
        self.reached_at.insert((parent, offset), pointer.object);
        Ok(pointer)
    }

    /// What makes the object of the caller's pointer at `origin`.
    pub(super) fn reach(&mut self, origin: Origin) -> Result<Reached, Doubt> {
        let Origin { object: parent, offset, .. } = origin;
        let depth = match self.object(parent).maker {
            Maker::Reached(index) => self.reached[index as usize].depth + 1,
            _ => 1,
        };
        if depth > MAX_REACH {
            return Err(Doubt::OutOfMemory);
        }
        let name = ObjectName::Reached(Box::new(self.name(parent).into_owned()), offset);
        self.overhead += (depth as usize + 2) * 2 * size_of::<ObjectName>();
        self.effort += 16 * u64::from(depth);
        Ok(Reached { parent, offset, depth, name })
    }
}
