//! The caller's objects in an induction, where the rounds that were skipped may have met more.
//!
//! They are made as they are first reached, as in an exact unrolling, and a fresh one stands in for
//! any that only a skipped round reached. That is sound while such objects are only read. Once one
//! may be changed or told from another, the unrolling is void, and is redone with `FIXED` for every
//! pointer in the caller's memory.

use super::Memory;
use super::objects::ObjectKind;
use crate::symbolic::names::Name;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Callers {
    /// Each is itself.
    Exact,
    /// Those made after so many births may be each other.
    StoodInFor(u32),
    Void,
    /// Only the entry's own arguments are objects.
    Outside,
}

impl Memory<'_> {
    pub fn is_callers(&self, number: u32) -> bool {
        self.objects.get(&number).is_some_and(|object| object.kind == ObjectKind::Caller)
    }

    /// An object for any of the caller's that has not been reached so far.
    pub fn stand_in(&mut self, name: Name) -> u32 {
        if self.callers == Callers::Exact {
            self.callers = Callers::StoodInFor(self.births);
        }
        self.caller_object(name)
    }

    /// Notes that it matters which object this one is.
    pub(super) fn identify(&mut self, number: u32) {
        if let Callers::StoodInFor(births) = self.callers
            && self.is_callers(number)
            && !self.is_among_first(number, births)
        {
            self.callers = Callers::Void;
        }
    }

    /// Notes a change to what may be a caller's object that the state does not have.
    pub fn change_unlisted(&mut self) {
        self.has_changed_unlisted = true;
        let has_callers =
            self.has_precondition || self.program.entries[self.goal.entry].assumption.is_some();
        if self.generalises && has_callers && self.callers != Callers::Outside {
            self.callers = Callers::Void;
        }
    }
}
