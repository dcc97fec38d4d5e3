//! The properties of memory, and loads.

use quod_domains::linear::{Compare, Linearise};
use quod_domains::numbers::Reading::{Signed, Unsigned};
use quod_domains::numbers::{Progression, Range, Reading};
use quod_ir::{Access, Property, Storage};
use quod_logic::{Sort, Symbol, Term};

use super::State;
use super::notes::Claim;
use crate::abstraction::memory::{Life, Location, Object, ObjectId, Value};
use crate::abstraction::places::Role;
use crate::abstraction::relations::Envelope;

/// The bytes that an action touches, in whichever object.
pub(super) struct Extent {
    pub offsets: Range,
    /// The least and greatest number of bytes.
    pub lengths: (i128, i128),
    pub start: Envelope,
    /// One past the last byte.
    pub end: Envelope,
}

impl Extent {
    /// The offsets at which it fits in the object.
    pub fn offsets_in(&self, object: &Object) -> Option<Progression> {
        let last = object.sizes.bounds(Signed).1 - self.lengths.0;
        let parts = self.offsets.parts(Signed).filter_map(|part| part.clip(0, last));
        parts.reduce(Progression::join).filter(|_| object.life != Life::Ended)
    }
}

impl State<'_> {
    pub(super) fn extent(&self, pointer: Term, size: Term) -> Extent {
        let (offsets, lengths) = (self.number(pointer), self.number(size).bounds(Unsigned));
        let (start, (low, high)) = (self.exactly(pointer, Signed), offsets.bounds(Signed));
        let end = start.plus(&self.exactly(size, Unsigned));
        let end = end.unwrap_or(Envelope::between((low + lengths.0, high + lengths.1)));
        Extent { offsets, lengths, start, end }
    }

    pub(super) fn extent_of(&self, pointer: Term, access: Access) -> Extent {
        let width = self.context.program.pointer_width;
        self.extent(pointer, self.context.terms.bits(width, access.bytes().into()))
    }

    pub fn satisfies(&self, property: Property) -> bool {
        match property {
            Property::Holds(condition) => self.proves(condition),
            Property::Accessible { pointer, size, write } => {
                self.is_accessible(pointer, size, write, |_| false)
            }
            Property::Written { pointer, access } => {
                let extent = self.extent_of(pointer, access);
                self.all_objects(pointer, |id, object| {
                    extent.offsets_in(object).is_none_or(|offsets| {
                        object.contents.is_written(Location::new(offsets, access))
                            || self.is_in_prefix(&extent, id)
                    })
                })
            }
            Property::Freeable(pointer) => {
                let is_alive = |id| self.object(id).is_none_or(|object| object.life == Life::Alive);
                self.number(pointer).value() == Some(0)
                    && self.targets_of(pointer).all(|id| {
                        let is_block = self.context.storage(id) == Some(Storage::Heap)
                            || self.context.supplied(id).is_some();
                        id.is_null() || is_block && is_alive(id)
                    })
            }
        }
    }

    /// Whether the property fails only on executions that break the entry's assumption.
    pub fn excuses(&self, property: Property) -> bool {
        let is_callers = |id| match self.context.supplied(id) {
            Some(_) => self.object(id).is_some_and(|object| object.life == Life::Alive),
            None => id == ObjectId::CALLER_NULL,
        };
        self.context.is_separate
            && matches!(property, Property::Accessible { pointer, size, write }
                if self.is_accessible(pointer, size, write, is_callers))
    }

    fn is_accessible(
        &self,
        pointer: Term,
        size: Term,
        write: bool,
        is_excused: impl Fn(ObjectId) -> bool,
    ) -> bool {
        let extent = self.extent(pointer, size);
        let is_natural =
            extent.offsets.bounds(Signed).0 >= 0 || self.is_at_most(&extent.start.negated(), 0);
        let holds = |id, object: &Object| {
            object.life == Life::Alive
                && !(write && self.context.is_read_only(id))
                && self.ends_within(&extent, id, object)
        };
        self.targets_of(pointer).all(|id| {
            is_excused(id)
                || is_natural && id.is_real() && self.object(id).is_none_or(|o| holds(id, o))
        })
    }

    /// Whether the pointer is surely in a real object that passes the test.
    fn all_objects(&self, pointer: Term, test: impl Fn(ObjectId, &Object) -> bool) -> bool {
        self.targets_of(pointer)
            .all(|id| id.is_real() && self.object(id).is_none_or(|o| test(id, o)))
    }

    fn ends_within(&self, extent: &Extent, id: ObjectId, object: &Object) -> bool {
        let least = object.sizes.bounds(Signed).0;
        extent.offsets.bounds(Signed).1 + extent.lengths.1 <= least
            || self.size_form(id).is_some_and(|size| self.precedes(&extent.end, &size))
            || self.is_at_most(&extent.end, least)
    }

    pub(super) fn is_in_prefix(&self, extent: &Extent, id: ObjectId) -> bool {
        self.measured(Role::Prefix(id)).is_some_and(|prefix| self.precedes(&extent.end, &prefix))
    }

    /// A prefix or terminator, if the object has one.
    pub(super) fn measured(&self, role: Role) -> Option<Envelope> {
        let symbol = self.is_relational().then(|| self.context.measure(role))?;
        self.numbers.get(symbol.0).map(|_| self.relations.form(symbol).into())
    }

    /// Keeps the executions that get past an assertion or assumption of the property.
    pub fn pass(&mut self, property: Property) -> Option<()> {
        match property {
            Property::Holds(condition) => self.assume(condition, true),
            Property::Accessible { pointer, size, .. } if !self.number(size).contains(0) => {
                let before = self.numbers.clone();
                self.pass_access(pointer, size)?;
                self.reduce(&before)
            }
            _ => Some(()),
        }
    }

    fn pass_access(&mut self, pointer: Term, size: Term) -> Option<()> {
        let is_usable =
            |id| id == ObjectId::FIXED || self.object(id).is_some_and(|o| o.life != Life::Ended);
        let usable = self.targets_of(pointer).map(|id| is_usable(id).then_some(id));
        self.refine_targets(pointer, &usable)?;
        // An execution goes on after an access at a fixed address, whatever its offset.
        let Some(objects) = usable.known().filter(|_| !usable.may_be(ObjectId::FIXED)) else {
            return Some(());
        };
        let sizes =
            objects.iter().filter_map(|&id| self.object(id)).map(|o| o.sizes.bounds(Signed).1);
        let (most, width) = (sizes.max()?, self.context.program.pointer_width);
        self.refine(size, Range::between(width, Unsigned, 0, most))?;
        let last = most - self.number(size).bounds(Unsigned).0;
        self.refine(pointer, Range::between(width, Signed, 0, last))?;
        if let Some(id) = self.only_object(pointer) {
            let object = Object { life: Life::Alive, ..self.object(id)?.clone() };
            if self.object(id) != Some(&object) {
                self.objects.set(id.0, Some(object));
            }
            if let Some(excess) =
                self.size_form(id).and_then(|all| self.extent(pointer, size).end.minus(&all))
            {
                self.assume_at_most(&excess, 0)?;
            }
        }
        Some(())
    }

    pub fn load(&mut self, target: Symbol, pointer: Term, access: Access) -> Option<()> {
        let (place, targets) = (self.context.place(target), self.targets_of(pointer));
        let Some(objects) = targets.known().filter(|_| !targets.may_be(ObjectId::FIXED)) else {
            self.forget(target);
            return Some(());
        };
        let extent = self.extent_of(pointer, access);
        let values = objects.iter().filter_map(|&id| {
            let object = self.object(id)?;
            let offsets = extent.offsets_in(object)?;
            let supplied = || {
                (self.context.is_separate && place.sort.is_pointer()).then(|| Value {
                    targets: Some(self.context.supplied_in(id, offsets)),
                    ..Value::zero(place.sort)
                })
            };
            let (at, is_stored) = (Location::new(offsets, access), self.is_in_prefix(&extent, id));
            Some(object.contents.load_over(at, place.sort, is_stored, supplied))
        });
        let value = values.reduce(|all, value| all.join(&value))?;
        let Some(ghost) = self.ghost_at(pointer, access, place.sort, place.reading) else {
            self.set(target, value);
            return Some(());
        };
        // The store that made the ghost may not have shown how the program reads it.
        if !self.is_relational() && place.reading == Unsigned {
            self.context.read_as_unsigned(ghost);
        }
        if self.targets.get(ghost.0).is_none() {
            self.put(ghost, Value { number: self.range(ghost), targets: value.targets });
        }
        self.narrow(ghost, value.number)?;
        self.assign(target, self.context.term(ghost))
    }

    /// The ghost for what the pointer, which is in known objects, points to. One that is new
    /// has no value yet.
    pub(super) fn ghost_at(
        &mut self,
        pointer: Term,
        access: Access,
        sort: Sort,
        reading: Reading,
    ) -> Option<Symbol> {
        let context = self.context;
        let key = match (self.only_object(pointer), self.number(pointer).value()) {
            (Some(id), Some(offset)) => {
                context.terms.constant_pointer(context.program.pointer_width, id.0, offset as u64)
            }
            _ => self.expanded(pointer),
        };
        let is_same = |&(ghost, at, how): &(Symbol, Term, Access)| {
            (at, how) == (key, access) && context.place(ghost).sort == sort
        };
        if let Some((ghost, ..)) = self.contents().find(is_same) {
            return Some(ghost);
        }
        let ghost = context.ghost(Role::Content(key, access), sort, reading);
        self.forget(ghost);
        self.remember(Claim::PointsTo(ghost, access), key).then_some(ghost)
    }
}
