//! Values, and memory as cells that hold whole values. Copies share all that they have not changed.

use std::ops::Range;
use std::rc::Rc;

use quod_ir::Type;
use quod_logic::{mask, signed};
use rustc_hash::FxHashMap;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Unknown,
    /// A Boolean is 0 or 1. In a variable or a cell, a machine integer is its bits.
    Int(i128),
    Pointer(u32, i64),
    Array(Rc<Object>),
}

/// An object of C, whose places are byte offsets, or an array of While.
#[derive(Clone, Debug, PartialEq)]
pub struct Object {
    /// Each with its size in bytes.
    pub cells: FxHashMap<i64, (u8, Value)>,
    /// Under the cells: the ranges that hold one byte throughout, the latest last.
    pub runs: Vec<(Range<i64>, u8)>,
    /// Under the runs: the world's contents for this seed.
    pub seed: u64,
    pub is_written: bool,
    /// `None` for a caller's object. One that has ended has size 0.
    pub size: Option<i64>,
}

/// A caller's object is here only once it has been written.
pub type Memory = FxHashMap<u32, Rc<Object>>;

impl Value {
    pub fn int(&self) -> Option<i128> {
        if let Value::Int(number) = *self { Some(number) } else { None }
    }

    pub fn truth(&self) -> Option<bool> {
        self.int().map(|it| it != 0)
    }

    /// The number that its bits stand for in this type.
    pub fn read_as(self, ty: Type) -> Value {
        match (&self, ty) {
            (&Value::Int(number), Type::Machine { bits, is_signed: true }) => {
                Value::Int(signed(number as u128, bits.into()))
            }
            (&Value::Int(number), Type::Machine { bits, .. }) => {
                Value::Int((number as u128 & mask(bits.into())) as i128)
            }
            _ => self,
        }
    }
}

impl From<Option<i128>> for Value {
    fn from(number: Option<i128>) -> Value {
        number.map_or(Value::Unknown, Value::Int)
    }
}

impl From<Option<bool>> for Value {
    fn from(truth: Option<bool>) -> Value {
        truth.map(i128::from).into()
    }
}

impl Object {
    pub fn new(seed: u64, size: Option<i64>, is_written: bool) -> Object {
        Object { cells: FxHashMap::default(), runs: Vec::new(), seed, is_written, size }
    }

    pub fn filled(size: i64) -> Object {
        Object { runs: vec![(0..size, 0)], ..Object::new(0, Some(size), true) }
    }

    pub fn run_at(&self, offset: i64) -> Option<u8> {
        self.runs.iter().rfind(|it| it.0.contains(&offset)).map(|it| it.1)
    }

    pub fn has_written(&self, offset: i64) -> bool {
        self.is_written || self.cells.contains_key(&offset) || self.run_at(offset).is_some()
    }
}

/// The size of a cell of this type. The elements of a While array take one place each.
pub fn bytes_of(ty: Type, pointer_width: u32) -> i64 {
    match ty {
        Type::Machine { bits, .. } => i64::from(bits).max(8) / 8,
        Type::Pointer { .. } => i64::from(pointer_width) / 8,
        _ => 1,
    }
}
