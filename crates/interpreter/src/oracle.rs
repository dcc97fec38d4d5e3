//! Where an execution's choices come from.

use quod_ir::{InputId, StaticId};
use quod_logic::Sort;

/// An object of one execution, named so that an engine can tell which it is.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum ObjectName {
    Static(StaticId),
    /// Made by the nth statement, from 0, that is an `Allocate` or the `Havoc` of a pointer
    /// (which counts even when it gives null).
    Allocated(u32),
    /// What the caller's pointer at this offset of that object points to.
    Reached(Box<ObjectName>, u64),
}

pub trait Oracle {
    /// The value of the next `Havoc`; bits that `sort` does not have are ignored. For a pointer,
    /// zero means null and anything else a fresh object.
    fn input(&mut self, input: InputId, sort: Sort) -> u128;

    /// An unknown byte, at the place where it first was: a copy of unknown bytes asks for the
    /// source's. `epoch` is 0 for the object's first fill, and n after the execution's nth `Clobber`.
    /// The same question always gets the same answer.
    fn byte(&mut self, object: &ObjectName, epoch: u32, offset: u64) -> u8;

    /// The base address of an object. The interpreter picks one itself if there is none, or if this
    /// one is not allowed.
    fn address(&mut self, object: &ObjectName) -> Option<u64>;
}
