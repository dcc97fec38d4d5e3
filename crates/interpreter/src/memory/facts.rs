//! What an onlooker may know of memory. Asking changes nothing, and makes no choice.

use quod_ir::{Fill, object};

use super::{Memory, Pointer, Regime};
use crate::ObjectName;

#[derive(Clone, Copy, Debug)]
pub struct ObjectFacts {
    pub size: u64,
    pub is_alive: bool,
    pub is_read_only: bool,
    pub fill: Fill,
    /// Under which its unknown bytes are asked for.
    pub epoch: u32,
    /// Whether it is the caller's, and as large as the precondition will demand.
    pub is_growing: bool,
}

impl Memory<'_> {
    pub fn facts(&self, number: u32) -> Option<ObjectFacts> {
        let found = self.objects.get(number as usize).filter(|_| number >= object::FIRST_STATIC)?;
        let super::Object { size, is_alive, is_read_only, fill, epoch, .. } = *found;
        let is_growing = self.is_growing(number);
        Some(ObjectFacts { size, is_alive, is_read_only, fill, epoch, is_growing })
    }

    pub fn name_of(&self, number: u32) -> ObjectName {
        self.name(number).into_owned()
    }

    /// The name of the object that the next allocation, or pointer input, makes.
    pub fn next_name(&self) -> ObjectName {
        ObjectName::Allocated(self.ordinals)
    }

    /// The caller's pointer that was at this place at the start, if it has been read.
    pub fn callers_pointer_at(&self, number: u32, offset: u64) -> Option<Pointer> {
        let key = (number, offset);
        if self.callers.regime != Regime::Separate {
            return self.callers.stored.get(&key).copied();
        }
        let null = self.callers.followed.contains(&key).then_some(object::CALLER_NULL);
        self.reached_at.get(&key).copied().or(null).map(|object| Pointer { object, offset: 0 })
    }
}
