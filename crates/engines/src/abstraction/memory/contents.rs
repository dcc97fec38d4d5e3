//! What one abstract object holds.
//!
//! A bit in a cell is part of that cell's value. Any other bit was last written by a store that a
//! scatter describes, or else has the fill. Positions count bits.

use quod_domains::numbers::{Progression, Range};
use quod_ir::{Access, Fill};
use quod_logic::{Sort, UnaryOp};

use super::spans::Spans;
use super::{ObjectId, Targets, Value};

const MAX_CELLS: usize = 128;
const MAX_SCATTERS: usize = 16;
/// Past every position in an object.
pub const END: i128 = 1 << 67;

/// Where an access may start, and its width.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location {
    pub starts: Progression,
    pub width: u32,
}

impl Location {
    pub fn new(offsets: Progression, access: Access) -> Location {
        let starts = offsets.times(Progression::single(8)).shift(access.shift.into());
        Location { starts, width: access.width.into() }
    }

    /// Any one of the bytes from `start` up to `end`, which is greater.
    pub fn bytes(start: i128, end: i128) -> Location {
        Location::new(Progression::between(start, end - 1), Access::whole(8))
    }

    fn end(self) -> i128 {
        self.starts.high + i128::from(self.width)
    }

    /// The distances between the starts at which two accesses share a bit.
    fn collisions(self, other: Location) -> Option<Progression> {
        let distances = self.starts.plus(other.starts.negated());
        distances.clip(1 - i128::from(self.width), i128::from(other.width) - 1)
    }

    pub fn overlaps(self, other: Location) -> bool {
        self.collisions(other).is_some()
    }

    /// Whether two accesses that share a bit share all.
    fn lines_up(self, other: Location) -> bool {
        self.width == other.width && self.collisions(other).is_none_or(|d| d.value() == Some(0))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Piece {
    at: Location,
    value: Value,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Contents {
    /// Each has one start. They are sorted, and do not overlap.
    cells: Vec<Piece>,
    scatters: Vec<Piece>,
    /// `Unwritten` covers `Any`, which covers `Zero`.
    fill: Fill,
    /// Whether the bits that have the fill are those that an entry's caller put in this very place.
    pub is_supplied: bool,
    /// Bits that are written, and no longer have the fill.
    stored: Spans,
    /// The objects of all the pointers that it may hold.
    pub points_to: Targets,
}

impl Contents {
    pub fn new(fill: Fill) -> Contents {
        let is_supplied = fill == Fill::Caller;
        let (fill, points_to) = match fill {
            Fill::Caller => (Fill::Any, Targets::Any),
            _ => (fill, Targets::none()),
        };
        Contents {
            cells: Vec::new(),
            scatters: Vec::new(),
            fill,
            is_supplied,
            stored: Spans::default(),
            points_to,
        }
    }

    pub fn is_written(&self, at: Location) -> bool {
        self.fill != Fill::Unwritten
            || self.stored.covers(at.starts.low, at.end())
            || self.has_cells_at(at)
    }

    /// Whether no bit from `start` up to `end` has the fill.
    pub fn is_stored(&self, start: i128, end: i128) -> bool {
        self.stored.covers(start, end)
    }

    fn cells_near(&self, at: Location) -> std::ops::Range<usize> {
        let first = self.cells.partition_point(|cell| cell.at.end() <= at.starts.low);
        first..self.cells.partition_point(|cell| cell.at.starts.low < at.end())
    }

    fn has_cells_at(&self, at: Location) -> bool {
        let is_hit =
            |cell: &&Piece| cell.at.width == at.width && at.starts.meet(cell.at.starts).is_some();
        self.cells[self.cells_near(at)].iter().filter(is_hit).count() as i128 == at.starts.count()
    }

    /// With `is_stored`, the caller knows that no bit of it has the fill.
    pub fn load(&self, at: Location, sort: Sort, is_stored: bool) -> Value {
        self.load_over(at, sort, is_stored, || None)
    }

    /// `supplied` may give the value that the entry's caller put there.
    pub fn load_over(
        &self,
        at: Location,
        sort: Sort,
        is_stored: bool,
        supplied: impl FnOnce() -> Option<Value>,
    ) -> Value {
        let cells = &self.cells[self.cells_near(at)];
        if let Some(number) = at.starts.value().and_then(|start| assemble(cells, start, at.width)) {
            return Value::from(number).read_as(sort);
        }
        let is_covered = self.has_cells_at(at);
        let scatters = if is_covered { &[][..] } else { &self.scatters };
        let has_fill = !(is_covered || is_stored || self.stored.covers(at.starts.low, at.end()));
        let mut sources = cells.iter().chain(scatters).filter(|piece| piece.at.overlaps(at));
        let fill = match self.fill {
            _ if !has_fill => None,
            Fill::Zero => Some(Value::zero(sort)),
            _ => match self.is_supplied.then(supplied).flatten() {
                None => return Value::any(sort),
                value => value,
            },
        };
        if sources.clone().map(|piece| &piece.value).chain(&fill).all(Value::is_zero) {
            return Value::zero(sort);
        } else if !sources.clone().all(|piece| piece.at.lines_up(at)) {
            return Value::any(sort);
        }
        let values = sources.by_ref().map(|piece| piece.value.read_as(sort));
        let values = values.chain(fill);
        values.reduce(|all, value| all.join(&value)).unwrap_or(Value::any(sort))
    }

    /// A store that surely happens, at a single start.
    pub fn overwrite(&mut self, at: Location, value: Value) {
        self.note_pointers(&value);
        self.evict(at.starts.low, at.end());
        self.stored.insert(at.starts.low, at.end());
        if self.cells.len() >= MAX_CELLS {
            std::mem::take(&mut self.cells).into_iter().for_each(|cell| self.scatter(cell));
        }
        self.cells.insert(self.cells_near(at).start, Piece { at, value });
    }

    /// Takes away the cells in a run that is about to be overwritten.
    fn evict(&mut self, start: i128, end: i128) {
        let is_inside = |piece: &Piece| start <= piece.at.starts.low && piece.at.end() <= end;
        let is_hit = |cell: &mut Piece| start < cell.at.end() && cell.at.starts.low < end;
        let hit: Vec<_> = self.cells.extract_if(.., is_hit).collect();
        self.scatters.retain(|scatter| !is_inside(scatter));
        hit.into_iter().filter(|cell| !is_inside(cell)).for_each(|cell| self.scatter(cell));
    }

    /// A store that may happen, any number of times.
    pub fn blend(&mut self, at: Location, value: Value) {
        self.note_pointers(&value);
        let near = self.cells_near(at);
        for cell in self.cells[near].iter_mut().filter(|cell| cell.at.overlaps(at)) {
            cell.value = match cell.at.lines_up(at) {
                true => either(&cell.value, &value),
                false if cell.value.is_zero() && value.is_zero() => continue,
                false => Range::any(cell.at.width).into(),
            };
        }
        if !self.has_cells_at(at) {
            self.scatter(Piece { at, value });
        }
    }

    fn note_pointers(&mut self, value: &Value) {
        value.targets.iter().for_each(|targets| self.points_to = self.points_to.join(targets));
    }

    fn scatter(&mut self, piece: Piece) {
        let unknown = Piece { at: Location::bytes(0, END / 8), value: Range::any(8).into() };
        if self.scatters.first() == Some(&unknown) {
            return;
        }
        let merged = |old: &Piece| {
            let at = Location { starts: old.at.starts.join(piece.at.starts), ..piece.at };
            let is_alike = old.at.width == at.width
                && old.value.targets.is_some() == piece.value.targets.is_some()
                && at.lines_up(at);
            is_alike.then(|| Piece { at, value: old.value.join(&piece.value) })
        };
        // Fields stay apart while there is room. A scatter that may coincide takes the piece in.
        let is_crowded = self.scatters.len() >= MAX_SCATTERS / 2;
        let takes_in = |old: &Piece| old.at.starts.meet(piece.at.starts).is_some();
        let indexed = || self.scatters.iter().enumerate();
        let near = indexed().filter(|(_, old)| takes_in(old));
        let found = near
            .chain(indexed().filter(|_| is_crowded))
            .find_map(|(i, old)| Some((i, merged(old)?)));
        match found {
            Some((index, merged)) => self.scatters[index] = merged,
            None if self.scatters.len() < MAX_SCATTERS => self.scatters.push(piece),
            None => self.scatters = vec![unknown],
        }
    }

    /// The bits from `start` up to `end` may now be unwritten.
    pub fn unwrite(&mut self, start: i128, end: i128) {
        if self.fill != Fill::Unwritten {
            let value = if self.fill == Fill::Zero { Range::constant(8, 0) } else { Range::any(8) };
            self.scatter(Piece { at: Location::bytes(0, END / 8), value: value.into() });
            self.stored.insert(0, END);
            (self.fill, self.is_supplied) = (Fill::Unwritten, false);
        }
        self.evict(start, end);
        self.stored.remove(start, end);
    }

    /// The bits from `start` up to `end` have surely been stored to.
    pub fn mark_stored(&mut self, start: i128, end: i128) {
        self.stored.insert(start, end);
    }

    /// A copy that surely happens, of `length` bits from position `from` of `source` to `to`.
    pub fn paste(&mut self, to: i128, source: &Contents, from: i128, length: i128) {
        let (end, distance) = (from + length, to - from);
        self.points_to = self.points_to.join(&source.points_to);
        // Giving part of a stored word back to the fill would hide the mix of the two.
        let is_untouched = self.stored.within(to, to + length).next().is_none();
        self.evict(to, to + length);
        let mut cells = Vec::new();
        let pieces = source.cells.iter().map(|cell| (cell, true));
        for (piece, is_cell) in pieces.chain(source.scatters.iter().map(|piece| (piece, false))) {
            let width = i128::from(piece.at.width);
            let Some(starts) = piece.at.starts.clip(from - width + 1, end - 1) else { continue };
            let at = Location { starts: starts.shift(distance), ..piece.at };
            if starts.low < from || starts.high + width > end {
                let at = Location::bytes(to / 8, (to + length) / 8);
                self.scatter(Piece { at, value: Range::any(8).into() });
            } else if is_cell {
                cells.push(Piece { at, value: piece.value.clone() });
            } else {
                self.scatter(Piece { at, value: piece.value.clone() });
            }
        }
        if source.stored.covers(from, end) {
            self.stored.insert(to, to + length);
        } else if source.fill == Fill::Unwritten
            || (source.fill == self.fill && is_untouched && self.scatters.is_empty())
        {
            self.is_supplied = false;
            match source.fill {
                Fill::Unwritten => self.unwrite(to, to + length),
                _ => self.stored.remove(to, to + length),
            }
            let runs = source.stored.within(from, end);
            runs.for_each(|(start, end)| self.stored.insert(start + distance, end + distance));
        } else {
            let byte =
                if source.fill == Fill::Zero { Range::constant(8, 0) } else { Range::any(8) };
            self.scatter(Piece {
                at: Location::bytes(to / 8, (to + length) / 8),
                value: byte.into(),
            });
            self.stored.insert(to, to + length);
        }
        cells.into_iter().for_each(|cell| self.overwrite(cell.at, cell.value));
    }

    pub fn rename(&mut self, old: ObjectId, new: ObjectId) {
        let pieces = self.cells.iter_mut().chain(&mut self.scatters);
        let stored = pieces.filter_map(|piece| piece.value.targets.as_mut());
        stored
            .chain([&mut self.points_to])
            .for_each(|targets| *targets = targets.renamed(old, new));
    }

    pub fn may_list(&self, object: ObjectId) -> bool {
        self.points_to.may_be(object)
    }

    /// With thresholds for `widening`, what has grown goes on to one of them or to its limit.
    pub fn join(&self, other: &Contents, widening: Option<&[i128]>) -> Contents {
        let rank =
            |fill: &Fill| [Fill::Zero, Fill::Any].iter().position(|f| f == fill).unwrap_or(2);
        let mut joined = Contents {
            cells: Vec::new(),
            scatters: self.scatters.clone(),
            fill: std::cmp::max_by_key(self.fill, other.fill, rank),
            is_supplied: self.is_supplied && other.is_supplied,
            stored: self.stored.intersection(&other.stored),
            points_to: self.points_to.join(&other.points_to),
        };
        let grown = |old: &Value, mut new: Value| {
            if let Some(thresholds) = widening {
                new.number = old.number.widen(new.number, thresholds);
            }
            new
        };
        let sort = |cell: &Piece| match cell.value.targets {
            Some(_) => Sort::pointer(cell.at.width),
            None => Sort::bits(cell.at.width),
        };
        // A cell stays one where the other side has surely written its bits too. Only the fill
        // can stand for a pointer that the caller supplied.
        let has_value = |side: &Contents, cell: &Piece| match side.is_supplied
            && cell.value.targets.is_some()
        {
            true => side.has_cells_at(cell.at) || side.is_stored(cell.at.starts.low, cell.at.end()),
            false => side.is_written(cell.at),
        };
        for cell in &self.cells {
            if has_value(other, cell) {
                let value = cell.value.join(&other.load(cell.at, sort(cell), false));
                joined.cells.push(Piece { at: cell.at, value: grown(&cell.value, value) });
            } else {
                joined.scatter(cell.clone());
            }
        }
        for cell in &other.cells {
            let near = joined.cells_near(cell.at);
            if joined.has_cells_at(cell.at) {
                continue;
            } else if widening.is_none()
                && near.is_empty()
                && joined.cells.len() < MAX_CELLS
                && has_value(self, cell)
            {
                let value = cell.value.join(&self.load(cell.at, sort(cell), false));
                joined.cells.insert(near.start, Piece { at: cell.at, value });
            } else {
                joined.scatter(cell.clone());
            }
        }
        let new = other.scatters.iter().filter(|piece| !self.scatters.contains(piece));
        new.for_each(|piece| joined.scatter(piece.clone()));
        for (old, new) in
            self.scatters.iter().zip(&mut joined.scatters).filter(|_| widening.is_some())
        {
            if old.at.width == new.at.width && old != new {
                new.value = grown(&old.value, new.value.clone());
                let (was, is) = (old.at.starts, new.at.starts);
                let low = if is.low < was.low { is.low.min(0) } else { is.low };
                let high = if is.high > was.high { is.high.max(END) } else { is.high };
                new.at.starts = Progression::congruent(low, high, is.low, is.stride).unwrap_or(is);
            }
        }
        joined
    }
}

/// Covers two stored values of one width, of which one may be a pointer.
fn either(a: &Value, b: &Value) -> Value {
    let width = a.number.width();
    let sort = if a.targets.is_some() || b.targets.is_some() {
        Sort::pointer(width)
    } else {
        Sort::bits(width)
    };
    a.read_as(sort).join(&b.read_as(sort))
}

/// The bits from `start` on, if they lie within one cell of bits or across several constant ones.
fn assemble(cells: &[Piece], start: i128, width: u32) -> Option<Range> {
    let (first, last) = (cells.first()?, cells.last()?);
    let skipped = u32::try_from(start - first.at.starts.low).ok()?;
    let has_gap = cells.windows(2).any(|pair| pair[0].at.end() != pair[1].at.starts.low);
    let has_pointer = cells.iter().any(|cell| cell.value.targets.is_some());
    if has_gap || has_pointer || last.at.end() < start + i128::from(width) {
        return None;
    }
    if let [cell] = cells {
        let (from, to) = (Sort::bits(cell.at.width), Sort::bits(width));
        return Some(cell.value.number.unary(UnaryOp::Extract(skipped as u8), from, to));
    }
    let bits = cells.iter().try_fold(0, |bits, cell| {
        let (value, position) = (cell.value.number.value()?, cell.at.starts.low - start);
        Some(bits | if position < 0 { value >> -position } else { value << position })
    })?;
    Some(Range::constant(width, bits))
}
