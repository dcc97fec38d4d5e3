//! The contents of one object: cells at known offsets, over layers that hold all else.

use std::rc::Rc;

use quod_ir::{Access, Fill, World};
use quod_logic::{ArrayId, Term};

use super::datum::Datum;
use super::spot::Spot;
use super::{Callers, MAX_DEPTH, Memory, WORD};
use crate::symbolic::names::Name;
use crate::symbolic::trie::Trie;

pub const MAX_CELL_BYTES: u64 = 16;
/// Stores past this offset go into layers, since cells have 32-bit keys.
pub const MAX_CELL_OFFSET: u64 = u32::MAX as u64 - MAX_CELL_BYTES;

#[derive(Clone)]
pub struct Contents {
    /// By their first byte. They do not overlap.
    pub cells: Trie<Datum>,
    pub base: Rc<Layer>,
    /// The longest chain of layers below.
    depth: u32,
}

pub enum Layer {
    Zero,
    Unknown {
        words: ArrayId,
        is_written: bool,
    },
    /// Unknown bytes that, read as a pointer, lead to fresh caller's objects.
    Caller {
        words: ArrayId,
        owner: u32,
    },
    /// Any bytes, and any pointers into `objects`. A bit is written if it is in `earlier`.
    General {
        name: Name,
        objects: Rc<[u32]>,
        earlier: Option<Contents>,
    },
    Store {
        spot: Spot,
        datum: Datum,
        below: Contents,
    },
    Range {
        range: Range,
        source: Source,
        below: Contents,
    },
    Choice {
        condition: Term,
        then: Contents,
        otherwise: Contents,
    },
}

#[derive(Clone, Copy)]
pub struct Range {
    pub start: Spot,
    pub size: Spot,
}

#[derive(Clone)]
pub enum Source {
    Byte(Term),
    Copy { contents: Contents, from: Spot },
}

impl PartialEq for Contents {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.base, &other.base) && self.cells.is_copy_of(&other.cells)
    }
}

impl From<Layer> for Contents {
    fn from(layer: Layer) -> Self {
        let below = match &layer {
            Layer::Zero | Layer::Unknown { .. } | Layer::Caller { .. } => 0,
            Layer::General { earlier, .. } => earlier.as_ref().map_or(0, |earlier| earlier.depth),
            Layer::Range { source: Source::Copy { contents: a, .. }, below: b, .. }
            | Layer::Choice { then: a, otherwise: b, .. } => a.depth.max(b.depth),
            Layer::Store { below, .. } | Layer::Range { below, .. } => below.depth,
        };
        Contents { cells: Trie::default(), base: Rc::new(layer), depth: below + 1 }
    }
}

impl Layer {
    /// Whether it is cheap to read, and gives the same bytes however it is read.
    pub fn is_plain(&self) -> bool {
        matches!(self, Layer::Zero | Layer::Unknown { .. })
    }
}

impl Memory<'_> {
    /// The first contents of object `owner`, which has this name.
    pub(super) fn filled(&self, fill: Fill, name: Name, owner: u32) -> Contents {
        let words = || self.names.array(name, 0, WORD);
        Contents::from(match fill {
            Fill::Zero => Layer::Zero,
            Fill::Unwritten | Fill::Any => {
                Layer::Unknown { words: words(), is_written: fill == Fill::Any }
            }
            Fill::Caller if self.callers != Callers::Outside => {
                Layer::Caller { words: words(), owner }
            }
            Fill::Caller => {
                let aliased =
                    if self.goal.world == World::Any { self.listed_statics() } else { Vec::new() };
                Layer::General {
                    name,
                    objects: with_outside(aliased),
                    earlier: Some(Layer::Zero.into()),
                }
            }
        })
    }

    pub(super) fn push_layer(
        &mut self,
        contents: &mut Contents,
        layer: impl FnOnce(Contents) -> Layer,
    ) {
        self.stored += 2;
        self.work += 1;
        *contents = layer(contents.clone()).into();
        self.is_too_deep |= contents.depth > MAX_DEPTH;
    }

    pub(super) fn write_value(
        &mut self,
        contents: &mut Contents,
        spot: Spot,
        value: Term,
        access: Access,
    ) {
        let datum = if access.shift == 0 && access.width.is_multiple_of(8) {
            self.datum(value)
        } else {
            let old = self.read(contents, spot, access.bytes().into(), false);
            self.splice(old, value, access)
        };
        self.write(contents, spot, datum);
    }

    pub(super) fn write(&mut self, contents: &mut Contents, spot: Spot, datum: Datum) {
        if !spot.is_known() || spot.low > MAX_CELL_OFFSET {
            return self.push_layer(contents, |below| Layer::Store { spot, datum, below });
        }
        let (key, bytes) = (spot.low as u32, self.bytes(datum));
        if contents.cells.get(key).is_none_or(|&old| self.bytes(old) != bytes) {
            self.clear_cells(contents, spot.low, spot.low + bytes);
            self.stored += 1;
        }
        contents.cells.insert(key, datum);
    }

    /// The cells that have a byte from `start` up to `end`.
    pub(super) fn cells_in(&self, contents: &Contents, start: u64, end: u64) -> Vec<(u64, Datum)> {
        let key = |offset: u64| offset.min(u32::MAX.into()) as u32;
        let near =
            contents.cells.entries_in(key(start.saturating_sub(MAX_CELL_BYTES - 1))..=key(end - 1));
        let cells = near.into_iter().map(|(at, datum)| (u64::from(at), datum));
        cells.filter(|&(at, datum)| at + self.bytes(datum) > start).collect()
    }

    fn clear_cells(&mut self, contents: &mut Contents, start: u64, end: u64) {
        for (at, datum) in self.cells_in(contents, start, end) {
            contents.cells.remove(at as u32);
            let after = at + self.bytes(datum);
            if at < start {
                contents.cells.insert(at as u32, self.slice(datum, 0, start - at));
            }
            if after > end {
                contents.cells.insert(end as u32, self.slice(datum, end - at, after - end));
            }
        }
    }

    /// `ours` where `condition` holds, and `theirs` elsewhere.
    pub(super) fn join_contents(
        &mut self,
        condition: Term,
        ours: Contents,
        theirs: &Contents,
    ) -> Contents {
        if condition == Term::TRUE || ours == *theirs {
            return ours;
        }
        let mut joined = ours.clone();
        if Rc::ptr_eq(&ours.base, &theirs.base) {
            let differences = ours.cells.differences(&theirs.cells);
            self.work += differences.len() as u64;
            let size = |cell: Option<Datum>| cell.map(|datum| self.bytes(datum));
            let shapes: Vec<_> =
                differences.iter().map(|&(at, a, b)| (at, size(a), size(b))).collect();
            if ours.base.is_plain() || shapes.iter().all(|(_, a, b)| a == b) {
                for (at, a, b) in shapes {
                    let spot = Spot::at(self.offset(at.into()), at.into());
                    // A smaller cell that starts here lies within the larger.
                    let bytes = a.max(b).unwrap_or(1);
                    let (a, b) = (
                        self.read(&ours, spot, bytes, false),
                        self.read(theirs, spot, bytes, false),
                    );
                    self.write(&mut joined, spot, self.choose(condition, a, b));
                }
                return joined;
            }
        }
        let otherwise = theirs.clone();
        self.push_layer(&mut joined, |then| Layer::Choice { condition, then, otherwise });
        joined
    }
}

/// `objects`, and what stands for a pointer to none of them.
pub fn with_outside(objects: Vec<u32>) -> Rc<[u32]> {
    [quod_ir::object::NULL, quod_ir::object::FIXED].into_iter().chain(objects).collect()
}
