//! The numbers of objects, and the pointers whose object is not known.
//!
//! An object that an execution has met has a small number. Any other is *outside*: a caller's, or one
//! from an earlier round of a loop. Those have numbers with the top bit set.

use std::cell::{self, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;

use quod_ir::{Program, object};
use quod_logic::OBJECT_BITS;
use rustc_hash::FxHashMap;

use super::contents::{Cell, Shape};
use crate::run::Limits;
use crate::smt::{Expr, Exprs, Op, Sort};
use crate::terms::Value;

const OUTSIDE: u32 = 1 << 31;

pub struct Space<'a> {
    pub program: &'a Program,
    pub exprs: &'a Exprs,
    /// The number of the next object.
    pub next: cell::Cell<u32>,
    limits: Limits<'a>,
    work: cell::Cell<u64>,
    targets: RefCell<FxHashMap<Expr, Rc<Targets>>>,
}

/// The objects that a pointer may be in.
#[derive(Default)]
pub struct Targets {
    pub numbers: BTreeSet<u32>,
    /// Also all those below this number, and those outside. 0 for neither.
    pub all_below: u32,
}

impl Targets {
    pub fn has(&self, number: u32) -> bool {
        self.numbers.contains(&number) || (object::FIRST_STATIC..self.all_below).contains(&number)
    }
}

impl<'a> Space<'a> {
    pub fn new(program: &'a Program, exprs: &'a Exprs, limits: Limits<'a>) -> Self {
        let next = object::FIRST_STATIC + program.statics.len() as u32;
        Self {
            program,
            exprs,
            next: next.into(),
            limits,
            work: 0.into(),
            targets: RefCell::default(),
        }
    }

    pub fn spend(&self, work: u64) {
        let (before, after) = (self.work.get(), self.work.get().saturating_add(work));
        let is_late = before >> 12 != after >> 12 && !(self.limits.keep_going)();
        self.work.set(if is_late { u64::MAX } else { after });
    }

    pub fn is_exhausted(&self) -> bool {
        self.work.get() > self.limits.steps || self.exprs.count() > self.limits.expressions
    }

    pub fn bytes_of(&self, shape: Shape) -> u32 {
        if let Shape::Bytes(count) = shape { count } else { self.program.pointer_width / 8 }
    }

    pub fn offset(&self, value: u64) -> Expr {
        Expr::bits(self.program.pointer_width, value.into())
    }

    pub fn is_outside(&self, object: Expr) -> Expr {
        self.exprs.ule(Value::object_number(OUTSIDE), object)
    }

    /// Any object that exists by now, or none, as `choice` says.
    pub fn any_object(&self, choice: Expr) -> Expr {
        let is_known = self.exprs.ult(choice, Value::object_number(self.next.get()));
        let targets = Targets { numbers: [object::FIXED].into(), all_below: self.next.get() };
        self.known_or_outside(is_known, choice, targets)
    }

    /// Null, a static or one outside.
    pub fn callers_object(&self, choice: Expr) -> Expr {
        let (exprs, count) = (self.exprs, self.program.statics.len() as u32);
        let is_static = exprs.ult(
            exprs.sub(choice, Value::object_number(object::FIRST_STATIC)),
            Value::object_number(count),
        );
        let targets = Targets { all_below: object::FIRST_STATIC + count, ..Targets::default() };
        self.known_or_outside(exprs.or(self.is_null_object(choice), is_static), choice, targets)
    }

    fn known_or_outside(&self, is_known: Expr, choice: Expr, targets: Targets) -> Expr {
        let object =
            self.exprs.ite(is_known, choice, self.exprs.or(choice, Value::object_number(OUTSIDE)));
        self.targets.borrow_mut().insert(object, Rc::new(targets));
        object
    }

    pub fn unknown_object(&self) -> Expr {
        self.any_object(self.exprs.unknown("object", Sort::Bits(OBJECT_BITS)))
    }

    pub fn unknown_value(&self, name: &str, sort: quod_logic::Sort) -> Value {
        let object = sort.is_pointer().then(|| self.unknown_object());
        Value { object, plain: self.exprs.unknown(name, Value::sort_for(sort)) }
    }

    pub fn targets(&self, object: Expr) -> Rc<Targets> {
        if let Some(known) = self.targets.borrow().get(&object) {
            return known.clone();
        }
        let targets = Rc::new(match (object.value(), self.exprs.parts(object, Op::Ite)) {
            (Some(number), _) => Targets { numbers: [number as u32].into(), all_below: 0 },
            (_, Some([_, a, b])) => {
                let (a, b) = (self.targets(a), self.targets(b));
                Targets {
                    numbers: &a.numbers | &b.numbers,
                    all_below: a.all_below.max(b.all_below),
                }
            }
            _ => Targets { numbers: [object::FIXED].into(), all_below: u32::MAX },
        });
        self.targets.borrow_mut().insert(object, targets.clone());
        targets
    }

    pub fn is_null_object(&self, object: Expr) -> Expr {
        self.exprs.ult(object, Value::object_number(object::FIXED))
    }

    pub fn is_null(&self, pointer: Value) -> Expr {
        self.exprs.and(self.is_null_object(pointer.object()), self.exprs.is_zero(pointer.plain))
    }

    pub fn address_of(&self, pointer: Value) -> Expr {
        let (exprs, object) = (self.exprs, pointer.object());
        let base = exprs.function("base", &[object], pointer.plain.sort);
        let is_in_none = exprs.ult(object, Value::object_number(object::FIRST_STATIC));
        exprs.ite(is_in_none, pointer.plain, exprs.add(base, pointer.plain))
    }

    pub fn pointer_at(&self, address: Expr) -> Value {
        let sort = self.program.pointer_sort();
        Value::choose(
            self.exprs,
            self.exprs.is_zero(address),
            Value::zero(self.exprs, sort),
            self.unknown_value("offset", sort),
        )
    }

    /// True if `condition` is, and otherwise unknown.
    pub fn at_least(&self, condition: Expr) -> Expr {
        if condition == Expr::TRUE {
            condition
        } else {
            self.exprs.or(condition, self.exprs.unknown("written", Sort::Bool))
        }
    }

    pub fn any_cell(&self, shape: Shape) -> Cell {
        let sort = match shape {
            Shape::Bytes(count) => quod_logic::Sort::bits(8 * count),
            Shape::Pointer => self.program.pointer_sort(),
        };
        Cell {
            value: self.unknown_value("bytes", sort),
            written: self.exprs.unknown("written", Sort::Bool),
        }
    }

    pub fn choose(&self, condition: Expr, a: Cell, b: Cell) -> Cell {
        let value = Value::choose(self.exprs, condition, a.value, b.value);
        Cell { value, written: self.exprs.ite(condition, a.written, b.written) }
    }

    /// The same bytes, as a pointer or as a number.
    pub fn reshaped(&self, cell: Cell, shape: Shape) -> Cell {
        let (exprs, plain) = (self.exprs, cell.value.plain);
        let value = match (cell.shape(), shape) {
            (Shape::Bytes(_), Shape::Pointer) => self.pointer_at(plain),
            (Shape::Pointer, Shape::Bytes(_)) => exprs
                .ite(self.is_null(cell.value), plain.like(0), exprs.unknown("address", plain.sort))
                .into(),
            _ => cell.value,
        };
        Cell { value, ..cell }
    }
}
