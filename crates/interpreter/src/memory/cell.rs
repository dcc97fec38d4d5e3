//! One byte of memory, with all that is known of it, in 64 bits.

use quod_ir::Fill;

/// Either data or one byte of a pointer.
///
/// Data has, from bit 0: the value, the mask of unwritten bits, the mask of unknown bits that the
/// oracle has not yet been asked for, a flag for a byte that is wholly from an unknown fill, and
/// where that fill is from. A pointer's byte has: its index, the object, and the packed offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Cell(pub u64);

/// Object numbers must fit in a cell.
pub(super) const MAX_OBJECTS: usize = 1 << 24;
/// An offset from here up is packed as this plus its index in a table.
pub(super) const FAR_OFFSET: u64 = 1 << 35;

const POINTER: u64 = 1 << 63;
const UNKNOWN: u64 = 0xff << 16;
const UNWRITTEN: u64 = 0xff << 8;
const FROM_FILL: u64 = 1 << 24;
const SOURCE_SHIFT: u32 = 25;

impl Cell {
    #[inline(always)]
    pub fn known(value: u8) -> Cell {
        Cell(value.into())
    }

    /// A byte of a fill. With `source` 0 it is still in its first place.
    pub fn filled(fill: Fill, source: u64) -> Cell {
        let unknown = UNKNOWN | FROM_FILL | source << SOURCE_SHIFT;
        match fill {
            Fill::Zero => Cell(0),
            Fill::Unwritten => Cell(unknown | UNWRITTEN),
            Fill::Any | Fill::Caller => Cell(unknown),
        }
    }

    /// The first byte of a pointer.
    #[inline(always)]
    pub fn pointer(object: u32, packed_offset: u64) -> Cell {
        Cell(POINTER | packed_offset << 27 | u64::from(object) << 3)
    }

    /// A later byte of the pointer that starts with this one.
    #[inline(always)]
    pub fn later(self, index: usize) -> Cell {
        Cell(self.0 + index as u64)
    }

    #[inline(always)]
    pub fn is_pointer(self) -> bool {
        self.0 & POINTER != 0
    }

    #[inline(always)]
    pub fn starts_pointer(self) -> bool {
        self.0 & (POINTER | 7) == POINTER
    }

    /// The object, the packed offset, and which byte this is.
    #[inline(always)]
    pub fn pointer_parts(self) -> (u32, u64, u32) {
        ((self.0 >> 3) as u32 % MAX_OBJECTS as u32, (self.0 & !POINTER) >> 27, self.0 as u32 & 7)
    }

    /// Whether [`value`](Self::value) is all there is to read. It also works on a union of cells.
    #[inline(always)]
    pub fn is_ready(self) -> bool {
        self.0 & (POINTER | UNKNOWN) == 0
    }

    #[inline(always)]
    pub fn value(self) -> u8 {
        self.0 as u8
    }

    #[inline(always)]
    pub fn unwritten(self) -> u8 {
        if self.is_pointer() { 0 } else { (self.0 >> 8) as u8 }
    }

    pub fn unknown(self) -> u8 {
        if self.is_pointer() { 0 } else { (self.0 >> 16) as u8 }
    }

    pub fn is_from_fill(self) -> bool {
        self.0 & (POINTER | FROM_FILL) == FROM_FILL
    }

    pub fn source(self) -> u64 {
        self.0 >> SOURCE_SHIFT
    }

    /// Whether it would lose track of its fill if it were moved.
    #[inline(always)]
    pub fn needs_source(self) -> bool {
        self.source() == 0 && self.0 & (UNKNOWN | FROM_FILL) != 0
    }

    pub fn with_source(self, source: u64) -> Cell {
        Cell(self.0 | source << SOURCE_SHIFT)
    }

    /// Data, with its unknown bits taken from `answer`.
    pub fn answered(self, answer: u8) -> Cell {
        Cell(self.0 & !UNKNOWN | u64::from(answer & self.unknown()))
    }

    /// Data, after a store to the bits in `mask`.
    pub fn stored(self, mask: u8, value: u8) -> Cell {
        Cell(self.0 & !(FROM_FILL | (u64::from(mask) * 0x01_01_01)) | u64::from(value & mask))
    }
}

/// The object and the packed offset, if the cells are one whole pointer.
#[inline(always)]
pub(super) fn intact(cells: &[Cell]) -> Option<(u32, u64)> {
    let first = cells[0];
    let differences =
        cells.iter().enumerate().fold(0, |all, (i, cell)| all | (cell.0 ^ first.later(i).0));
    let (object, offset, _) = first.pointer_parts();
    (first.starts_pointer() && differences == 0).then_some((object, offset))
}
