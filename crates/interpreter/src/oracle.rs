//! Where an execution's choices come from.

use quod_ir::InputId;
pub use quod_ledger::{ObjectName, Placement};
use quod_logic::Sort;

use crate::Question;

/// A pointer that an entry's caller supplies.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CallersPointer {
    /// The name that its object has if it is fresh.
    pub name: ObjectName,
    /// Its offset is rounded down to a multiple of this.
    pub align: u32,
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

    /// Tells which input the nth `Havoc` of an array, from 0, is.
    fn new_array(&mut self, _array: u32, _input: InputId) {}

    /// An element of the array that the nth `Havoc` of an array, from 0, gave. The index and the
    /// element are codes of unbounded integers. The same question always gets the same answer.
    fn element(&mut self, _array: u32, _index: u128) -> u128 {
        0
    }

    /// Where a caller's pointer points, at an entry with a precondition and at the lemma entry.
    /// `earlier` are those that were placed before it and are not null. A `Havoc` asks only if
    /// [`input`](Self::input) was not zero. With `None`, the pointer is null if its bits are zero,
    /// and otherwise the start of a fresh object. The same question always gets the same answer.
    fn placement(
        &mut self,
        _pointer: &CallersPointer,
        _earlier: &[CallersPointer],
    ) -> Option<Placement> {
        None
    }

    /// A byte that the execution's nth `Overwrite`, from 0, writes. The same question always gets
    /// the same answer.
    fn overwritten(&mut self, _nth: u32, _object: &ObjectName, _offset: u64) -> u8 {
        0
    }

    /// The answer to the question, if it is known. Only a replay asks, a few times for each check.
    fn judge(&mut self, _question: &Question) -> Option<bool> {
        None
    }
}
