//! The bytes of an object, as layers of writes over a fill. A load works out which of them it meets.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use quod_ir::{Fill, object};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Memory, Space};
use crate::smt::{Expr, Op, Sort};
use crate::terms::Value;

/// No access is longer.
const MAX_BYTES: u64 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Shape {
    Bytes(u32),
    Pointer,
}

#[derive(Clone, Copy)]
pub struct Cell {
    pub value: Value,
    /// Whether all its bits are.
    pub written: Expr,
}

pub enum Source {
    Cell(Cell),
    Byte(Expr),
    Copy(Memory, Value),
}

/// Of an address, only the objects that are outside have an `object`.
pub struct Write {
    pub condition: Expr,
    pub at: Value,
    pub size: Expr,
    pub source: Rc<Source>,
}

#[derive(Clone)]
pub struct Contents(Rc<Layer>);

enum Layer {
    /// They do not overlap. Only this kind is changed in place, and only if it is not shared.
    Cells(BTreeMap<u64, Cell>, Contents),
    Fixed(Box<Kind>, RefCell<FxHashMap<Load, Cell>>),
}

/// With the variables of the quantifiers around it, on which its unknowns depend.
type Load = (Value, Shape, Vec<Expr>);

enum Kind {
    Fill(Fill, String),
    /// Anything. What is written in the earlier contents, if there are any, is still written.
    Forgotten(String, Option<Contents>),
    Choice(Expr, Contents, Contents),
    Write(Write, Contents),
}

impl Cell {
    pub fn shape(self) -> Shape {
        if self.value.object.is_some() {
            Shape::Pointer
        } else {
            Shape::Bytes(self.value.plain.width() / 8)
        }
    }

    fn bytes(self) -> u64 {
        u64::from(self.value.plain.width() / 8)
    }
}

impl From<Kind> for Contents {
    fn from(kind: Kind) -> Self {
        Self(Rc::new(Layer::Fixed(Box::new(kind), RefCell::default())))
    }
}

impl Contents {
    pub fn filled(space: &Space<'_>, fill: Fill) -> Self {
        Kind::Fill(fill, space.exprs.new_name("memory")).into()
    }

    pub fn forget(&mut self, space: &Space<'_>, stays_written: bool) {
        *self =
            Kind::Forgotten(space.exprs.new_name("memory"), stays_written.then(|| self.clone()))
                .into();
    }

    pub fn is(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }

    pub fn choose(condition: Expr, a: &Self, b: &Self) -> Self {
        if a.is(b) { a.clone() } else { Kind::Choice(condition, a.clone(), b.clone()).into() }
    }

    pub fn write(&mut self, write: Write) {
        let offset = write.at.plain.value().and_then(|it| u32::try_from(it).ok()).map(u64::from);
        // So small an offset cannot wrap around.
        let offset = offset.filter(|it| (it + MAX_BYTES) >> (write.size.width() - 1) == 0);
        let (Expr::TRUE, None, Some(offset), &Source::Cell(cell)) =
            (write.condition, write.at.object, offset, &*write.source)
        else {
            *self = Kind::Write(write, self.clone()).into();
            return;
        };
        if let Some(Layer::Cells(cells, _)) = Rc::get_mut(&mut self.0)
            && overlapping(cells, offset, cell.bytes())
                .all(|(at, old)| at == offset && old.bytes() == cell.bytes())
        {
            cells.insert(offset, cell);
        } else {
            *self = Self(Rc::new(Layer::Cells([(offset, cell)].into(), self.clone())));
        }
    }

    /// The only cells in which it may differ from `earlier`, if that is known.
    pub fn cells_since(&self, earlier: &Self) -> Option<BTreeSet<(u64, Shape)>> {
        let (mut found, mut seen, mut pending) =
            (BTreeSet::new(), FxHashSet::default(), vec![self]);
        while let Some(next) = pending.pop() {
            match &*next.0 {
                _ if next.is(earlier) || !seen.insert(Rc::as_ptr(&next.0)) => {}
                Layer::Cells(cells, below) => {
                    found.extend(cells.iter().map(|(&at, cell)| (at, cell.shape())));
                    pending.push(below);
                }
                Layer::Fixed(kind, _) => match &**kind {
                    Kind::Choice(_, a, b) => pending.extend([a, b]),
                    _ => return None,
                },
            }
        }
        Some(found)
    }

    pub fn load(&self, space: &Space<'_>, at: Value, shape: Shape) -> Cell {
        space.spend(1);
        let (kind, known) = match &*self.0 {
            Layer::Cells(cells, below) => return self.load_cells(space, (cells, below), at, shape),
            Layer::Fixed(kind, known) => (&**kind, known),
        };
        let (exprs, load) = (space.exprs, (at, shape, space.exprs.bound_variables()));
        if let Some(&cell) = known.borrow().get(&load) {
            return cell;
        }
        let cell = match kind {
            _ if space.is_exhausted() => space.any_cell(shape),
            Kind::Fill(fill, name) => filled_cell(space, Some(*fill), name, at, shape),
            Kind::Forgotten(name, earlier) => {
                let mut cell = filled_cell(space, None, name, at, shape);
                if let Some(earlier) = earlier {
                    cell.written = exprs.or(earlier.load(space, at, shape).written, cell.written);
                }
                cell
            }
            Kind::Choice(condition, a, b) => {
                space.choose(*condition, a.load(space, at, shape), b.load(space, at, shape))
            }
            Kind::Write(write, below) => {
                self.load_over(space, write, (at, shape), || below.load(space, at, shape))
            }
        };
        known.borrow_mut().insert(load, cell);
        cell
    }

    fn load_cells(
        &self,
        space: &Space<'_>,
        (cells, below): (&BTreeMap<u64, Cell>, &Self),
        at: Value,
        shape: Shape,
    ) -> Cell {
        let (bytes, number) =
            (u64::from(space.bytes_of(shape)), |it: u64| at.plain.like(it.into()));
        let met: Vec<_> = match at.plain.signed_value().and_then(|it| u64::try_from(it).ok()) {
            Some(offset) => overlapping(cells, offset, bytes).collect(),
            None => cells.iter().map(|(&at, &cell)| (at, cell)).collect(),
        };
        space.spend(met.len() as u64);
        let mut loaded = None;
        for (offset, cell) in met {
            let (start, size) = (number(offset).into(), number(cell.bytes()));
            let write = Write {
                condition: Expr::TRUE,
                at: start,
                size,
                source: Rc::new(Source::Cell(cell)),
            };
            loaded = Some(self.load_over(space, &write, (at, shape), || {
                loaded.unwrap_or_else(|| below.load(space, at, shape))
            }));
        }
        loaded.unwrap_or_else(|| below.load(space, at, shape))
    }

    /// A load that lies partly in the write is exact only if the distance is a constant.
    fn load_over(
        &self,
        space: &Space<'_>,
        write: &Write,
        (at, shape): (Value, Shape),
        below: impl FnOnce() -> Cell,
    ) -> Cell {
        let (exprs, bytes) = (space.exprs, space.bytes_of(shape));
        let (distance, length) = (exprs.sub(at.plain, write.at.plain), at.plain.like(bytes.into()));
        let applies = exprs.and(write.condition, exprs.eq(at.object(), write.at.object()));
        let is_within = match write.size == length {
            true => exprs.is_zero(distance),
            false => exprs.and(
                exprs.ule(length, write.size),
                exprs.ule(distance, exprs.sub(write.size, length)),
            ),
        };
        let starts_later = exprs.and(
            exprs.ult(exprs.sub(write.at.plain, at.plain), length),
            exprs.not(exprs.is_zero(write.size)),
        );
        let meets = if bytes == 1 {
            is_within
        } else {
            exprs.or(exprs.ult(distance, write.size), starts_later)
        };
        let inside = || match &*write.source {
            Source::Cell(cell) => space.part(*cell, distance, shape),
            Source::Copy(memory, from) => memory.load(space, from.moved(exprs, distance), shape),
            Source::Byte(byte) => {
                let repeated = (1..bytes).fold(*byte, |all, _| exprs.concat(*byte, all));
                space.reshaped(Cell { value: repeated.into(), written: Expr::TRUE }, shape)
            }
        };
        match (exprs.and(applies, meets), exprs.and(applies, is_within)) {
            (Expr::FALSE, _) => below(),
            (_, Expr::TRUE) => inside(),
            (_, Expr::FALSE) if distance.value().and(write.size.value()).is_some() => {
                self.load_bytewise(space, at, shape)
            }
            (meets, is_within) => {
                let mut other = below();
                if meets != is_within {
                    let written = exprs.or(other.written, exprs.unknown("written", Sort::Bool));
                    let written = if matches!(
                        *write.source,
                        Source::Cell(Cell { written: Expr::TRUE, .. }) | Source::Byte(_)
                    ) {
                        written
                    } else {
                        exprs.unknown("written", Sort::Bool)
                    };
                    other = space.choose(meets, Cell { written, ..space.any_cell(shape) }, other);
                }
                if is_within == Expr::FALSE {
                    other
                } else {
                    space.choose(is_within, inside(), other)
                }
            }
        }
    }

    fn load_bytewise(&self, space: &Space<'_>, at: Value, shape: Shape) -> Cell {
        let exprs = space.exprs;
        let byte = |index: u32| {
            self.load(space, at.moved(exprs, at.plain.like(index.into())), Shape::Bytes(1))
        };
        let whole = (1..space.bytes_of(shape)).map(byte).fold(byte(0), |low, high| Cell {
            value: exprs.concat(high.value.plain, low.value.plain).into(),
            written: exprs.and(low.written, high.written),
        });
        space.reshaped(whole, shape)
    }
}

fn overlapping(
    cells: &BTreeMap<u64, Cell>,
    offset: u64,
    bytes: u64,
) -> impl Iterator<Item = (u64, Cell)> {
    let near = cells.range(offset.saturating_sub(MAX_BYTES)..offset + bytes);
    near.map(|(&at, &cell)| (at, cell)).filter(move |(at, cell)| at + cell.bytes() > offset)
}

/// Loads of different lengths are unrelated functions, which allows more than real bytes do.
fn filled_cell(space: &Space<'_>, fill: Option<Fill>, name: &str, at: Value, shape: Shape) -> Cell {
    let (exprs, bytes) = (space.exprs, space.bytes_of(shape));
    let read = |what: &str, sort| {
        exprs.function(
            &format!("{name} {what}"),
            &Vec::from_iter(at.object.into_iter().chain([at.plain])),
            sort,
        )
    };
    let sort = Sort::Bits(8 * bytes);
    let number = if fill == Some(Fill::Zero) { exprs.zero(sort) } else { read("number", sort) };
    let object = || read("object", Sort::Bits(quod_logic::OBJECT_BITS));
    let value = match (shape, fill) {
        (Shape::Bytes(_), _) => number.into(),
        (_, Some(Fill::Zero | Fill::Unwritten)) => {
            let [null, wild] = [object::NULL, object::WILD].map(Value::object_number);
            Value::pointer(exprs.ite(exprs.is_zero(number), null, wild), number)
        }
        (_, Some(Fill::Caller)) => {
            Value::pointer(space.callers_object(object()), read("offset", sort))
        }
        _ => Value::pointer(space.any_object(object()), read("offset", sort)),
    };
    let written = fill.map_or_else(
        || read(&format!("written {bytes}"), Sort::Bool),
        |it| Expr::truth(it != Fill::Unwritten),
    );
    Cell { value, written }
}

impl Space<'_> {
    /// What is `distance` bytes into a cell.
    fn part(&self, cell: Cell, distance: Expr, shape: Shape) -> Cell {
        let (exprs, bytes) = (self.exprs, self.bytes_of(shape));
        if u64::from(bytes) == cell.bytes() {
            return self.reshaped(cell, shape);
        }
        let bits = self.reshaped(cell, Shape::Bytes(cell.bytes() as u32)).value.plain;
        let value = match distance.value() {
            Some(distance) => exprs.extract(bits, 8 * distance as u32, 8 * bytes),
            None => {
                let shift = exprs.mul(exprs.resize(distance, bits.width(), false), bits.like(8));
                exprs.extract(exprs.apply(Op::LShr, &[bits, shift]), 0, 8 * bytes)
            }
        };
        self.reshaped(Cell { value: value.into(), written: self.at_least(cell.written) }, shape)
    }
}
