//! The actions that write to memory.

use std::rc::Rc;

use quod_domains::linear::Linearise;
use quod_domains::numbers::Reading::{Signed, Unsigned};
use quod_domains::numbers::{Progression, Range};
use quod_ir::{Access, Fill, Id, StaticId};
use quod_logic::{Symbol, Term};

use super::State;
use super::access::Extent;
use crate::abstraction::memory::{Contents, END, Location, ObjectId, Targets};
use crate::abstraction::places::Role;

/// A fill of at most this many bytes is followed byte by byte.
const SHORT_FILL: i128 = 32;

impl State<'_> {
    pub fn store(&mut self, pointer: Term, term: Term, access: Access) -> Option<()> {
        let (targets, value) = (self.targets_of(pointer), self.value(term));
        let (extent, only) = (self.extent_of(pointer, access), self.only_object(pointer));
        let is_whole = access.shift == 0 && access.width.is_multiple_of(8);
        for (id, offsets) in self.victims(&targets, &extent) {
            let (at, value) = (Location::new(offsets, access), value.clone());
            self.track_write(id, &extent, only.is_some() && is_whole, is_whole && value.is_zero());
            match only.and(offsets.value()) {
                Some(_) => self.edit(id, |contents| contents.overwrite(at, value)),
                None => self.edit(id, |contents| contents.blend(at, value)),
            }
        }
        if access == Access::whole(8) && value.is_zero() {
            self.offer_terminator(pointer);
        }
        let mut stale =
            self.ghosts_in(&targets, Location::new(extent.offsets.hull(Signed), access));
        if targets.all(|id| id != ObjectId::FIXED)
            && let Some(ghost) =
                self.ghost_at(pointer, access, self.context.terms.sort(term), self.reading_of(term))
        {
            stale.retain(|&other| other != ghost);
            self.assign(ghost, term)?;
        }
        stale.into_iter().for_each(|ghost| self.forget(ghost));
        Some(())
    }

    pub fn fill(&mut self, to: Term, byte: Term, size: Term) {
        let (targets, byte) = (self.targets_of(to), self.value(byte));
        let (only, (shortest, longest)) =
            (self.only_object(to), self.number(size).bounds(Unsigned));
        if longest == 0 {
            return;
        }
        let extent = self.extent(to, size);
        for (id, offsets) in self.victims(&targets, &extent) {
            if only.is_some() && byte.is_zero() && self.covers_object(&extent, id) {
                self.edit(id, |contents| *contents = Contents::new(Fill::Zero));
                self.forget_measure(Role::Prefix(id));
                self.terminate_at_end(id);
                continue;
            }
            self.track_write(id, &extent, only.is_some(), byte.is_zero());
            self.edit(id, |contents| match only.and(offsets.value()) {
                Some(start) if shortest == longest && longest <= SHORT_FILL => {
                    for at in start..start + longest {
                        contents.overwrite(Location::bytes(at, at + 1), byte.clone());
                    }
                }
                _ => {
                    contents
                        .blend(Location::bytes(offsets.low, offsets.high + longest), byte.clone());
                    if only.is_some() {
                        contents.mark_stored(8 * offsets.high, 8 * (offsets.low + shortest));
                    }
                }
            });
        }
        self.forget_ghosts_in(&targets, &extent);
    }

    pub fn copy(&mut self, to: Term, from: Term, size: Term) {
        let (shortest, longest) = self.number(size).bounds(Unsigned);
        if longest == 0 {
            return;
        }
        let (targets, sources) = (self.targets_of(to), self.targets_of(from));
        let (only, read) = (self.only_object(to), self.extent(from, size));
        let (mut is_written, mut points_to) = (!sources.may_be(ObjectId::FIXED), Targets::none());
        let mut exact = None;
        for &id in sources.known().unwrap_or_default() {
            let Some((object, offsets)) =
                self.object(id).and_then(|o| Some((o, read.offsets_in(o)?)))
            else {
                continue;
            };
            let end =
                (offsets.high + longest).min(object.sizes.bounds(Signed).1).max(offsets.low + 1);
            is_written &= object.contents.is_written(Location::bytes(offsets.low, end))
                || self.is_in_prefix(&read, id);
            points_to = points_to.join(&object.contents.points_to);
            if sources.single().is_some() && shortest == longest {
                exact = offsets.value().map(|start| (object.contents.clone(), start));
            }
        }
        if sources.may_be(ObjectId::FIXED) {
            points_to = Targets::Any;
        }
        let extent = self.extent(to, size);
        let terminator = self.copied_terminator(from, &read, &extent);
        for (id, offsets) in self.victims(&targets, &extent) {
            let (start, end) = (offsets.low, offsets.high + longest);
            let pasted = exact.as_ref().filter(|(source, from)| {
                let at = Location::bytes(*from, from + longest);
                only.and(offsets.value()).is_some() && source.is_written(at) == is_written
            });
            let keeps_fill = pasted
                .is_some_and(|(source, from)| !source.is_stored(8 * from, 8 * (from + longest)));
            if keeps_fill || !is_written {
                self.forget_measure(Role::Prefix(id));
            }
            self.edit(id, |contents| match pasted {
                Some((source, from)) => contents.paste(8 * start, source, 8 * from, 8 * longest),
                None => {
                    contents.blend(Location::bytes(start, end), Range::any(8).into());
                    contents.points_to = contents.points_to.join(&points_to);
                    if !is_written {
                        contents.unwrite(8 * start, 8 * end);
                    } else if only.is_some() {
                        contents.mark_stored(8 * offsets.high, 8 * (offsets.low + shortest));
                    }
                }
            });
            self.track_write(id, &extent, only.is_some(), false);
        }
        if let Some((id, offset)) = only.zip(terminator) {
            self.adopt_terminator(id, offset);
        }
        self.forget_ghosts_in(&targets, &extent);
    }

    pub fn clobber(&mut self, pointers: &[Term]) {
        let mut reached =
            pointers.iter().fold(Targets::none(), |all, &p| all.join(&self.targets_of(p)));
        loop {
            let objects =
                reached.known().unwrap_or_default().iter().filter_map(|&id| self.object(id));
            let further = objects.fold(reached.clone(), |all, o| all.join(&o.contents.points_to));
            if std::mem::replace(&mut reached, further) == reached {
                break;
            }
        }
        let surely: Vec<_> =
            pointers.iter().filter_map(|&pointer| self.only_object(pointer)).collect();
        let everywhere = Location::bytes(0, END / 8);
        for id in self.writable(&reached) {
            self.forget_measure(Role::Terminator(id));
            if surely.contains(&id) {
                self.forget_measure(Role::Prefix(id));
                self.edit(id, |contents| *contents = Contents::new(Fill::Any));
            } else {
                self.edit(id, |contents| contents.blend(everywhere, Range::any(8).into()));
            }
        }
        self.ghosts_in(&reached, everywhere).into_iter().for_each(|ghost| self.forget(ghost));
    }

    /// Some bytes of the pointer's object, or of any object, get any values.
    pub fn overwrite(&mut self, pointer: Option<Term>) {
        let targets = pointer.map_or(Targets::Any, |pointer| self.targets_of(pointer));
        let everywhere = Location::bytes(0, END / 8);
        for id in self.writable(&targets) {
            self.forget_measure(Role::Terminator(id));
            self.edit(id, |contents| contents.blend(everywhere, Range::any(8).into()));
        }
        self.ghosts_in(&targets, everywhere).into_iter().for_each(|ghost| self.forget(ghost));
    }

    fn writable(&self, targets: &Targets) -> Vec<ObjectId> {
        let mut objects = targets.known().map(<[_]>::to_vec).unwrap_or_else(|| {
            let statics =
                (0..self.context.program.statics.len()).map(|id| StaticId::new(id).object());
            statics.chain(self.allocated_and_supplied()).map(ObjectId).collect()
        });
        objects.retain(|&id| id.is_real() && !self.context.is_read_only(id));
        objects
    }

    /// The objects that a write may change, with its offsets in each.
    fn victims(&self, targets: &Targets, extent: &Extent) -> Vec<(ObjectId, Progression)> {
        let objects = self.writable(targets).into_iter();
        objects.filter_map(|id| Some((id, extent.offsets_in(self.object(id)?)?))).collect()
    }

    pub(super) fn edit(&mut self, id: ObjectId, change: impl FnOnce(&mut Contents)) {
        if let Some(mut object) = self.object(id).cloned() {
            change(Rc::make_mut(&mut object.contents));
            self.objects.set(id.0, Some(object));
        }
    }

    fn covers_object(&self, extent: &Extent, id: ObjectId) -> bool {
        extent.offsets.value() == Some(0)
            && (self
                .object(id)
                .is_some_and(|object| extent.lengths.0 >= object.sizes.bounds(Signed).1)
                || self.size_form(id).is_some_and(|size| self.precedes(&size, &extent.end)))
    }

    /// The ghosts that a write may change.
    pub(super) fn ghosts_in(&self, targets: &Targets, at: Location) -> Vec<Symbol> {
        let is_hit = |&(_, pointer, access): &(Symbol, Term, Access)| {
            self.targets_of(pointer).overlaps(targets)
                && Location::new(self.number(pointer).hull(Signed), access).overlaps(at)
        };
        self.contents().filter(is_hit).map(|(ghost, ..)| ghost).collect()
    }

    fn forget_ghosts_in(&mut self, targets: &Targets, extent: &Extent) {
        let (low, high) = extent.offsets.bounds(Signed);
        let ghosts = self.ghosts_in(targets, Location::bytes(low, high + extent.lengths.1));
        ghosts.into_iter().for_each(|ghost| self.forget(ghost));
    }
}
