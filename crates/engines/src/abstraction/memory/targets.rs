//! Abstract objects, sets of them, and values.

use std::rc::Rc;

use quod_domains::numbers::Range;
use quod_ir::object;
use quod_logic::Sort;

/// A static has its number in the IR. Those of allocated objects follow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ObjectId(pub u32);

impl ObjectId {
    /// Either null object, at offset 0.
    pub const NULL: ObjectId = ObjectId(0);
    /// Either null object, at any offset.
    pub const NEAR_NULL: ObjectId = ObjectId(1);
    pub const FIXED: ObjectId = ObjectId(object::FIXED);
    /// The wild object, or one that has ended.
    pub const INVALID: ObjectId = ObjectId(object::WILD);

    /// The caller's null object, at any offset. The other two nulls cover it.
    pub const CALLER_NULL: ObjectId = ObjectId(u32::MAX);

    /// For an object number in a constant.
    pub fn of(number: u32) -> ObjectId {
        ObjectId(number).max(Self::NEAR_NULL)
    }

    pub fn is_null(self) -> bool {
        self <= Self::NEAR_NULL || self == Self::CALLER_NULL
    }

    pub fn is_real(self) -> bool {
        self.0 >= object::FIRST_STATIC && self != Self::CALLER_NULL
    }
}

/// The objects that a pointer may be in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Targets {
    Any,
    /// Sorted.
    Among(Rc<[ObjectId]>),
}

const MAX_TARGETS: usize = 256;

impl FromIterator<ObjectId> for Targets {
    fn from_iter<I: IntoIterator<Item = ObjectId>>(objects: I) -> Targets {
        let mut objects: Vec<_> = objects.into_iter().collect();
        objects.sort();
        objects.dedup();
        if objects.len() > MAX_TARGETS { Targets::Any } else { Targets::Among(objects.into()) }
    }
}

impl Targets {
    pub fn none() -> Targets {
        Targets::Among(Rc::new([]))
    }

    pub fn only(object: ObjectId) -> Targets {
        Targets::Among(Rc::new([object]))
    }

    pub fn known(&self) -> Option<&[ObjectId]> {
        match self {
            Self::Any => None,
            Self::Among(objects) => Some(objects),
        }
    }

    pub fn single(&self) -> Option<ObjectId> {
        self.known().filter(|objects| objects.len() == 1).map(|objects| objects[0])
    }

    pub fn all(&self, test: impl Fn(ObjectId) -> bool) -> bool {
        self.known().is_some_and(|objects| objects.iter().copied().all(test))
    }

    pub fn is_empty(&self) -> bool {
        self.all(|_| false)
    }

    pub fn may_be(&self, object: ObjectId) -> bool {
        self.known().is_none_or(|objects| objects.binary_search(&object).is_ok())
    }

    pub fn lists(&self, object: ObjectId) -> bool {
        *self != Self::Any && self.may_be(object)
    }

    pub fn overlaps(&self, other: &Targets) -> bool {
        !self.all(|object| !other.may_be(object))
    }

    pub fn join(&self, other: &Targets) -> Targets {
        match (self.known(), other.known()) {
            _ if other.all(|object| self.may_be(object)) => self.clone(),
            (Some(a), Some(b)) => a.iter().chain(b).copied().collect(),
            _ => Self::Any,
        }
    }

    /// Replaces or drops each listed object.
    pub fn map(&self, new: impl Fn(ObjectId) -> Option<ObjectId>) -> Targets {
        match self.known() {
            Some(objects) if !self.all(|object| new(object) == Some(object)) => {
                objects.iter().copied().filter_map(new).collect()
            }
            _ => self.clone(),
        }
    }

    pub fn renamed(&self, old: ObjectId, new: ObjectId) -> Targets {
        self.map(|object| Some(if object == old { new } else { object }))
    }
}

/// A bit-vector, or a pointer with its offset.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Value {
    pub number: Range,
    pub targets: Option<Targets>,
}

impl From<Range> for Value {
    fn from(number: Range) -> Value {
        Value { number, targets: None }
    }
}

impl Value {
    pub fn any(sort: Sort) -> Value {
        Value {
            number: Range::any(Range::width_of(sort)),
            targets: sort.is_pointer().then_some(Targets::Any),
        }
    }

    pub fn zero(sort: Sort) -> Value {
        let targets = sort.is_pointer().then(|| Targets::only(ObjectId::NULL));
        Value { number: Range::of_constant(sort, 0), targets }
    }

    pub fn start_of(object: ObjectId, width: u32) -> Value {
        Value { number: Range::constant(width, 0), targets: Some(Targets::only(object)) }
    }

    pub fn is_zero(&self) -> bool {
        self.number.value() == Some(0)
            && self.targets.as_ref().is_none_or(|targets| targets.all(ObjectId::is_null))
    }

    /// What is read, with this sort of the same width, from memory that holds this value.
    pub fn read_as(&self, sort: Sort) -> Value {
        match self.targets.is_some() == sort.is_pointer() {
            true => self.clone(),
            false if self.is_zero() => Value::zero(sort),
            false => Value::any(sort),
        }
    }

    /// Both are pointers, or neither is.
    pub fn join(&self, other: &Value) -> Value {
        let targets = self.targets.as_ref().zip(other.targets.as_ref()).map(|(a, b)| a.join(b));
        Value { number: self.number.join(other.number), targets }
    }
}
