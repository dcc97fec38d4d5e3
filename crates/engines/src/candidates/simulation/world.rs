//! The inputs of one execution: a few small numbers, in an order that preconditions often ask for.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use fastrand::Rng;
use quod_ir::{Type, object};
use rustc_hash::FxHashMap;

use super::memory::{Memory, Object, Value, bytes_of};
use crate::run::mix;

/// The objects that callers supply are numbered from here.
pub const FIRST_CALLERS: u32 = 1 << 31;

pub struct World {
    pub seed: u64,
    /// How many elements of each array are in `order`.
    pub length: i64,
    order: Order,
    lowest: i128,
    variety: u64,
    /// Whether the caller's pointers may share an object.
    pub has_aliases: bool,
    /// What the program's large sizes shrink to.
    pub small_size: i128,
    pointer_width: u32,
    /// The bytes of the caller's objects that the precondition has called valid.
    extents: RefCell<FxHashMap<u32, Range<i64>>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Order {
    Random,
    Ascending,
    Descending,
    /// A string: no zero before the end.
    Terminated,
    /// All arrays start alike.
    Twins,
}

impl World {
    pub fn random(rng: &mut Rng, constants: &[i128], pointer_width: u32) -> World {
        use Order::*;
        let order = [Random, Random, Random, Random, Ascending, Descending, Terminated, Twins];
        let variety = [2, 2, 3, 3, 5, 9, 9, 24][rng.usize(..8)];
        let near_constant =
            rng.choice(constants).map_or(0, |it| it - i128::from(rng.u64(..variety)));
        let around_zero = -i128::from(variety / 2);
        World {
            seed: rng.u64(..),
            length: [0, 1, 2, 3, 4, 4, 5, 5, 6, 6, 7, 8][rng.usize(..12)],
            order: order[rng.usize(..8)],
            lowest: [0, 0, 0, 1, -1, -6, 5, near_constant, around_zero, around_zero]
                [rng.usize(..10)],
            variety,
            has_aliases: rng.u32(..3) == 0,
            small_size: rng.i128(4..=7),
            pointer_width,
            extents: RefCell::default(),
        }
    }

    /// A number like those in the arrays.
    pub fn datum(&self, random: u64) -> i128 {
        self.lowest + i128::from(random % self.variety)
    }

    pub fn callers_object(&self, number: u32) -> Object {
        Object::new(mix(self.seed, number.into()), None, true)
    }

    pub fn demand(&self, object: u32, bytes: Range<i64>) {
        let mut extents = self.extents.borrow_mut();
        let known = extents.entry(object).or_insert(0..0);
        if known.is_empty() {
            *known = bytes;
        } else if !bytes.is_empty() {
            *known = known.start.min(bytes.start)..known.end.max(bytes.end);
        }
    }

    pub fn is_valid(&self, memory: &Memory, object: u32, bytes: Range<i64>) -> bool {
        let is_within = |valid: &Range<i64>| valid.start <= bytes.start && bytes.end <= valid.end;
        match memory.get(&object).and_then(|it| it.size) {
            Some(size) => is_within(&(0..size)),
            None => {
                object >= object::FIRST_STATIC
                    && self.extents.borrow().get(&object).is_none_or(is_within)
            }
        }
    }

    /// The bits of a cell, valid or not.
    pub fn load(&self, memory: &Memory, object: u32, offset: i64, ty: Type) -> Value {
        match memory.get(&object) {
            Some(object) => self.read(object, offset, ty),
            None => self.initial(mix(self.seed, object.into()), offset, ty),
        }
    }

    pub fn read(&self, object: &Object, offset: i64, ty: Type) -> Value {
        let size = bytes_of(ty, self.pointer_width);
        match (object.cells.get(&offset), ty) {
            (Some((own, value)), _) if i64::from(*own) == size => value.clone(),
            (Some(_), _) => Value::Unknown,
            (None, _) => match (object.run_at(offset), ty) {
                (Some(_), Type::Pointer { .. }) => Value::Pointer(object::NULL, 0),
                (Some(byte), _) => Value::Int(i128::from_le_bytes([byte; 16])),
                (None, _) => self.initial(object.seed, offset, ty),
            },
        }
    }

    /// The cells that differ, of the objects that are alive in both states.
    pub fn changes(&self, before: &Memory, after: &Memory) -> Vec<(u32, i64)> {
        let mut changes = Vec::new();
        for (&number, object) in after {
            let is_there = match before.get(&number) {
                Some(earlier) => !Rc::ptr_eq(earlier, object),
                None => object.size.is_none(),
            };
            for (&offset, (size, value)) in object.cells.iter().filter(|_| is_there) {
                let ty = match value {
                    Value::Pointer(..) => Type::Pointer { align: 1 },
                    _ => Type::Machine { bits: size.saturating_mul(8), is_signed: true },
                };
                if self.load(before, number, offset, ty).read_as(ty) != value.clone().read_as(ty) {
                    changes.push((number, offset));
                }
            }
        }
        changes
    }

    fn initial(&self, seed: u64, offset: i64, ty: Type) -> Value {
        let index = offset.div_euclid(bytes_of(ty, self.pointer_width));
        let random = mix(seed, index as u64);
        if let Type::Pointer { .. } = ty {
            let fresh = FIRST_CALLERS | (random >> 32) as u32;
            return Value::Pointer(if random.is_multiple_of(4) { object::NULL } else { fresh }, 0);
        }
        let is_ordered = (0..self.length).contains(&index);
        let steps = |count: i64| {
            let per_step = if self.variety < 5 { 1 } else { 3 };
            self.lowest + i128::from((seed & ((1 << (per_step * count)) - 1)).count_ones())
        };
        Value::Int(match self.order {
            Order::Ascending if is_ordered => steps(index + 1),
            Order::Descending if is_ordered => steps(self.length - index),
            Order::Terminated if is_ordered => self.datum(random).abs().max(1),
            Order::Terminated if index == self.length => 0,
            Order::Twins if is_ordered => self.datum(mix(self.seed, index as u64)),
            _ => self.datum(random),
        })
    }
}
