//! States of memory, and reading and changing their contents.

use quod_ir::{Access, object};
use quod_solver::quantified::{Cost, Expr, Sort};

use super::cells::BYTES;
use super::{BuiltIn, Cells, FIRST_FREE_SORT, Pointer, Theory, Value, machine_range};

/// A term for each part: which objects are alive, which bytes are written, and each view's cells.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Memory(pub Vec<Expr>);

/// The bits of one object from `low` up to, but not including, `high`.
#[derive(Clone, Copy)]
pub struct Range {
    pub object: Expr,
    pub low: Expr,
    pub high: Expr,
}

impl Memory {
    pub const ALIVE: usize = 0;
    pub const WRITTEN: usize = 1;
    pub const FIRST_VIEW: usize = 2;

    fn view(&self, view: usize) -> Expr {
        self.0[Self::FIRST_VIEW + view]
    }
}

/// One cell of one view, for any object and index.
pub struct AnyCell {
    pub view: usize,
    pub object: Expr,
    pub index: Expr,
    pub bits: Range,
}

impl Theory {
    pub fn part_sort(&self, part: usize) -> Sort {
        Sort::Opaque(FIRST_FREE_SORT + 2 * part as u32 + 1)
    }

    /// A memory whose parts are what `part` gives.
    pub fn memory(&self, part: impl Fn(Sort) -> Expr) -> Memory {
        let parts = 0..Memory::FIRST_VIEW + self.cells.len();
        Memory(parts.map(|index| part(self.part_sort(index))).collect())
    }

    pub fn range(&self, start: Pointer, bytes: Expr) -> Range {
        let pool = &self.pool;
        let (low, high) =
            (pool.times(start.offset, 8), pool.times(pool.add(start.offset, bytes), 8));
        Range { object: start.object, low, high }
    }

    fn bits_of(&self, start: Pointer, access: Access) -> Range {
        let low = self.pool.combine(&[(start.offset, 8.into())], access.shift);
        Range { object: start.object, low, high: self.pool.plus(low, access.width) }
    }

    pub fn overlap(&self, a: Range, b: Range) -> Expr {
        let pool = &self.pool;
        let below = [(a.low, a.high), (b.low, b.high), (a.low, b.high), (b.low, a.high)];
        pool.and([pool.eq(a.object, b.object)].into_iter().chain(below.map(|(x, y)| pool.lt(x, y))))
    }

    pub fn contains(&self, outer: Range, inner: Range) -> Expr {
        let pool = &self.pool;
        let same = pool.eq(outer.object, inner.object);
        pool.and([same, pool.le(outer.low, inner.low), pool.le(inner.high, outer.high)])
    }

    pub fn view_of(&self, access: Access, is_pointer: bool) -> usize {
        Cells::index_of(&self.cells, access, is_pointer).expect("every access has a view")
    }

    pub fn any_cell(&self, view: usize) -> AnyCell {
        let (object, index) = (self.pool.variable(Sort::Int), self.pool.variable(Sort::Int));
        let Cells { grain, access, .. } = self.cells[view];
        let bits = self.bits_of(Pointer { object, offset: self.pool.times(index, grain) }, access);
        AnyCell { view, object, index, bits }
    }

    /// The parts of a value of this view, each given by a function of these arguments.
    fn cell_value(
        &self,
        view: usize,
        which: fn(usize, usize) -> BuiltIn,
        arguments: [Expr; 3],
    ) -> Value {
        let (pool, cells) = (&self.pool, self.cells[view]);
        let part = |part| {
            self.built_in(which(view, part), &arguments, Sort::Int, |variables, value| {
                let typed = match (cells.is_pointer, part) {
                    (true, 0) => self.is_object(value),
                    _ => self.fits(
                        value,
                        cells.access.width.into(),
                        cells.is_pointer || cells.is_signed,
                    ),
                };
                vec![pool.rule(variables, typed, &[value], Cost::Free)]
            })
        };
        match cells.is_pointer {
            true => Value::Pointer(Pointer { object: part(0), offset: part(1) }),
            false => Value::Scalar(part(0)),
        }
    }

    pub fn cell(&self, memory: &Memory, view: usize, object: Expr, index: Expr) -> Value {
        self.cell_value(view, BuiltIn::Read, [memory.view(view), object, index])
    }

    /// The index of the cell at `offset`, and whether one starts there.
    fn locate(&self, view: usize, offset: Expr) -> (Expr, Expr) {
        let (pool, grain) = (&self.pool, self.pool.number(self.cells[view].grain));
        (pool.div(offset, grain), pool.eq(pool.modulo(offset, grain), pool.number(0)))
    }

    pub fn is_aligned(&self, view: usize, pointer: Pointer) -> Expr {
        self.locate(view, pointer.offset).1
    }

    /// A number comes with the sign of its view.
    pub fn load(&self, memory: &Memory, view: usize, pointer: Pointer) -> Value {
        let (index, is_aligned) = self.locate(view, pointer.offset);
        let cell = self.cell(memory, view, pointer.object, index);
        if is_aligned == Expr::TRUE {
            return cell;
        }
        let arguments = [memory.view(view), pointer.object, pointer.offset];
        self.choose(is_aligned, cell, self.cell_value(view, BuiltIn::MisalignedRead, arguments))
    }

    /// A value of the one sign of `bits` bits, read with the other.
    pub fn reinterpret(&self, value: Expr, bits: u32, to_signed: bool) -> Expr {
        let (pool, (low, high)) = (&self.pool, machine_range(bits, to_signed));
        let count = &high - low + 1_u8;
        match to_signed {
            true => pool.ite(pool.le(value, pool.number(high)), value, pool.plus(value, -count)),
            false => pool.ite(pool.non_negative(value), value, pool.plus(value, count)),
        }
    }

    /// That the cells which are not `touched` are the same in both memories.
    pub fn agree(&self, old: &Memory, new: &Memory, cell: &AnyCell, touched: Expr) -> Expr {
        let [old, new] = [old, new].map(|it| self.cell(it, cell.view, cell.object, cell.index));
        let same = self.pool.or([touched, self.equal(old, new)]);
        let patterns = [new.parts(), old.parts()].concat();
        self.pool.rule(&[cell.object, cell.index], same, &patterns, Cost::Free)
    }

    /// Memory in which any bits may have changed, in the cells that are `touched`.
    pub fn overwritten(&self, old: &Memory, touched: impl Fn(&AnyCell) -> Expr) -> Memory {
        let mut new = old.clone();
        for view in 0..self.cells.len() {
            let contents = self.constant(self.part_sort(Memory::FIRST_VIEW + view));
            new.0[Memory::FIRST_VIEW + view] = contents;
            let cell = self.any_cell(view);
            self.define(contents, self.agree(old, &new, &cell, touched(&cell)));
        }
        new
    }

    /// `pointer` is aligned for the view, and a number has the view's sign.
    pub fn store(&self, old: &Memory, view: usize, pointer: Pointer, value: Value) -> Memory {
        let (pool, cells, (index, _)) =
            (&self.pool, self.cells[view], self.locate(view, pointer.offset));
        let start = Pointer { offset: pool.times(index, cells.grain), ..pointer };
        let bits = self.bits_of(start, cells.access);
        let new = self.overwritten(old, |cell| {
            match cell.view == view && cells.grain == cells.access.bytes() {
                true => {
                    pool.and([pool.eq(cell.object, pointer.object), pool.eq(cell.index, index)])
                }
                false => self.overlap(cell.bits, bits),
            }
        });
        // On a path that is not taken the value may be anything, which no cell can hold.
        let is_typed = match value {
            Value::Pointer(it) => pool.and([
                self.is_object(it.object),
                self.fits(it.offset, cells.access.width.into(), true),
            ]),
            Value::Scalar(it) => self.fits(it, cells.access.width.into(), cells.is_signed),
        };
        let holds = self.equal(self.cell(&new, view, pointer.object, index), value);
        self.define(new.view(view), pool.implies(is_typed, holds));
        new
    }

    /// That each cell within `range` has the value that `value` gives it, where it gives one.
    pub fn holds_throughout(
        &self,
        memory: &Memory,
        view: usize,
        range: Range,
        value: impl FnOnce(Expr) -> (Expr, Value),
    ) -> Expr {
        let (pool, cell) = (&self.pool, self.any_cell(view));
        let (held, (applies, value)) =
            (self.cell(memory, view, range.object, cell.index), value(cell.index));
        let inside = self.contains(range, Range { object: range.object, ..cell.bits });
        let fact = pool.implies(pool.and([inside, applies]), self.equal(held, value));
        pool.rule(&[cell.index], fact, &held.parts(), Cost::Plain)
    }

    pub fn copied(&self, old: &Memory, to: Pointer, from: Pointer, size: Expr) -> Memory {
        let (pool, range) = (&self.pool, self.range(to, size));
        let new = self.overwritten(old, |cell| self.overlap(cell.bits, range));
        for view in 0..self.cells.len() {
            let (shift, is_aligned) = self.locate(view, pool.sub(from.offset, to.offset));
            let source =
                |index| (is_aligned, self.cell(old, view, from.object, pool.add(index, shift)));
            self.define(new.view(view), self.holds_throughout(&new, view, range, source));
        }
        new
    }

    /// That every byte in `range` is `byte`, which is unsigned.
    pub fn is_filled(&self, memory: &Memory, range: Range, byte: Expr) -> Expr {
        let (pool, zero) = (&self.pool, self.pool.number(0));
        pool.and(self.cells.iter().enumerate().map(|(view, cells)| {
            let (width, is_zero) = (u32::from(cells.access.width), pool.eq(byte, zero));
            self.holds_throughout(memory, view, range, |_| {
                if cells.is_pointer {
                    let null = Pointer { object: pool.number(object::NULL), offset: zero };
                    return (is_zero, Value::Pointer(null));
                } else if cells.access.shift != 0 || width % 8 != 0 {
                    return (is_zero, Value::Scalar(zero));
                }
                let repeated = pool.times(byte, machine_range(width, false).1 / 255);
                let value = if cells.is_signed {
                    self.reinterpret(repeated, width, true)
                } else {
                    repeated
                };
                (Expr::TRUE, Value::Scalar(value))
            })
        }))
    }

    /// All views, or the one that says all about them.
    pub fn views(&self, only_bytes: bool) -> std::ops::Range<usize> {
        if only_bytes { BYTES..BYTES + 1 } else { 0..self.cells.len() }
    }
}
