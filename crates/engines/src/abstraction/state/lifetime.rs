//! Allocation, release, and leaks.

use std::rc::Rc;

use quod_domains::linear::Linearise;
use quod_domains::numbers::Range;
use quod_domains::numbers::Reading::Signed;
use quod_ir::{CheckId, Fill, LeakRule, ProcedureId, SiteId, Storage};
use quod_logic::{Symbol, Term, pointer_parts};

use super::State;
use crate::abstraction::context::{Allocation, Path};
use crate::abstraction::memory::{Contents, END, Life, Location, Object, ObjectId, Targets, Value};
use crate::abstraction::places::Role;
use crate::abstraction::relations::Envelope;

/// How many heap objects a chain from a root may pass through.
const MAX_CHAIN: u32 = 3;
const MAX_HOLDERS: usize = 128;

impl State<'_> {
    /// The site's latest object on this path has been retired.
    pub fn allocate(&mut self, target: Symbol, size: Term, id: ObjectId) -> Option<()> {
        let program = self.context.program;
        let (site, width) =
            (&program.sites[self.context.allocation(id)?.site], program.pointer_width);
        let naturals = Range::between(width, Signed, 0, i128::MAX);
        self.discard(id);
        self.refine(size, naturals)?;
        let sizes = Some(self.number(size).meet(naturals)).filter(|sizes| !sizes.is_empty())?;
        let contents = Rc::new(Contents::new(site.fill));
        self.objects.set(id.0, Some(Object { life: Life::Alive, sizes, contents }));
        if self.is_relational() {
            let [size_ghost, prefix, _] = self.context.measures(id);
            self.set_measure(size_ghost, self.exactly(size, Signed), sizes);
            if site.fill == Fill::Zero {
                self.terminate_at_end(id);
            } else {
                self.set_measure(prefix, Envelope::between((0, 0)), Range::constant(width, 0));
            }
        }
        self.set(target, Value::start_of(id, width));
        if site.storage == Storage::Heap && self.holders.len() < MAX_HOLDERS {
            Rc::make_mut(&mut self.holders).push((id, target));
        }
        Some(())
    }

    /// Moves a latest object among the earlier ones. Gives its leak check if it may be alive:
    /// from now on nothing is known to hold it.
    pub fn retire(&mut self, id: ObjectId) -> Option<CheckId> {
        let (allocation, mut object) = (self.context.allocation(id)?, self.object(id)?.clone());
        if object.life == Life::Ended {
            self.replace(id, ObjectId::INVALID);
            return None;
        }
        let size = self.size_form(id).unwrap_or(Envelope::between(object.sizes.bounds(Signed)));
        if self.measured(Role::Prefix(id)).is_some_and(|prefix| self.precedes(&size, &prefix)) {
            Rc::make_mut(&mut object.contents).mark_stored(0, END);
        }
        Rc::make_mut(&mut object.contents).is_supplied = false;
        let earlier = self.context.object(Allocation { is_latest: false, ..allocation });
        let all = self.object(earlier).map_or(object.clone(), |old| old.join(&object, None));
        self.objects.set(earlier.0, Some(all));
        self.replace(id, earlier);
        self.context.program.sites[allocation.site].leak
    }

    /// Drops an object, and redirects the pointers into it.
    fn replace(&mut self, old: ObjectId, new: ObjectId) {
        self.discard(old);
        for key in self.targets.keys_where(|_, targets| targets.lists(old)) {
            self.targets.set(key, Some(self.pointees(Symbol(key)).renamed(old, new)));
        }
        for key in self.objects.keys_where(|_, object| object.contents.may_list(old)) {
            self.edit(ObjectId(key), |contents| contents.rename(old, new));
        }
    }

    fn discard(&mut self, id: ObjectId) {
        let ghosts = self.ghosts_in(&Targets::only(id), Location::bytes(0, END / 8));
        ghosts.into_iter().for_each(|ghost| self.forget(ghost));
        if self.is_relational() {
            self.context.measures(id).into_iter().rev().for_each(|ghost| self.forget(ghost));
        }
        self.retain_holders(|object, _| object != id);
        self.objects.set(id.0, None);
    }

    /// The object is not alive.
    pub(super) fn rule_out(&mut self, id: ObjectId) {
        match self.object(id).map(|object| object.life) {
            // It would be alive if it existed. Its ghosts are left, as callers may be using them.
            Some(Life::Alive) => {
                self.retain_holders(|object, _| object != id);
                self.objects.set(id.0, None);
            }
            _ => self.set_life(id, Life::Ended),
        }
    }

    fn set_life(&mut self, id: ObjectId, life: Life) {
        if let Some(object) = self.object(id).filter(|object| object.life != Life::Ended) {
            self.objects.set(id.0, Some(Object { life, ..object.clone() }));
        }
    }

    /// `root` is that of the current path.
    pub fn release(&mut self, pointer: Term, root: Option<ProcedureId>) {
        let mut surely = self.held_by(pointer);
        surely.extend(self.only_object(pointer));
        let targets = self.targets_of(pointer);
        let is_hit = |id| id >= self.context.first_allocated() && targets.may_be(ObjectId(id));
        let hit = match targets.known() {
            Some(objects) => objects.iter().map(|id| id.0).filter(|&id| is_hit(id)).collect(),
            None => self.allocated_and_supplied(),
        };
        for id in hit.into_iter().map(ObjectId) {
            match self.context.allocation(id) {
                _ if !surely.contains(&id) => self.set_life(id, Life::Either),
                Some(own) if own.path.root == root => self.replace(id, ObjectId::INVALID),
                // Frames that a summarised call has put aside may point into it.
                _ => self.set_life(id, Life::Ended),
            }
        }
    }

    /// All that may exist, but the statics.
    pub(super) fn allocated_and_supplied(&self) -> Vec<u32> {
        let unlisted = self.context.unlisted().map(|id| id.0);
        let mut all = self
            .objects
            .keys_where(|id, _| id >= self.context.first_allocated() && Some(id) != unlisted);
        all.extend(unlisted);
        all
    }

    /// Ends the stack objects of a procedure that returns.
    pub fn leave_frame(&mut self, procedure: ProcedureId, sites: &[SiteId], path: Path) {
        for (&site, is_latest) in sites.iter().flat_map(|site| [(site, true), (site, false)]) {
            match self.context.object(Allocation { site, path, is_latest }) {
                id if self.object(id).is_none() => {}
                id if is_latest || path.root.is_none() => self.replace(id, ObjectId::INVALID),
                // Some may belong to the frames of a recursion.
                id => self.set_life(id, Life::Either),
            }
        }
        let context = self.context;
        self.retain_holders(|_, holder| context.place(holder).role != Role::Local(procedure));
    }

    /// The objects that the pointer is in if they are alive.
    pub(super) fn held_by(&self, pointer: Term) -> Vec<ObjectId> {
        let base = if self.holders.is_empty() { None } else { self.base_of(pointer) };
        self.holders.iter().filter(|pair| Some(pair.1) == base).map(|pair| pair.0).collect()
    }

    pub(super) fn drop_holder(&mut self, symbol: Symbol) {
        self.retain_holders(|_, holder| holder != symbol);
    }

    pub(super) fn retain_holders(&mut self, keep: impl Fn(ObjectId, Symbol) -> bool) {
        if !self.holders.iter().all(|&(object, holder)| keep(object, holder)) {
            Rc::make_mut(&mut self.holders).retain(|&(object, holder)| keep(object, holder));
        }
    }

    /// The leak checks that may be broken by now. Those of retired objects are already given up.
    pub fn possible_leaks(&self, has_stopped: bool) -> Vec<CheckId> {
        let (program, mut checks) = (self.context.program, Vec::new());
        let must_be_freed = program.leak_rule == LeakRule::Unfreed;
        self.objects.for_each(&mut |id, object| {
            if let Some(allocation) = self.context.allocation(ObjectId(id))
                && let Some(check) = program.sites[allocation.site].leak
                && object.life != Life::Ended
                && if must_be_freed { has_stopped } else { !self.is_rooted(ObjectId(id), 0) }
            {
                checks.push(check);
            }
        });
        checks
    }

    /// Whether a root reaches the object if it is alive.
    fn is_rooted(&self, id: ObjectId, depth: u32) -> bool {
        let is_root = |container: ObjectId| {
            self.object(container).is_some_and(|object| object.life == Life::Alive)
                && (self.context.storage(container) != Some(Storage::Heap)
                    || depth < MAX_CHAIN && self.is_rooted(container, depth + 1))
        };
        self.holders.iter().filter(|pair| pair.0 == id).any(|&(_, holder)| {
            let pointers = self.contents().filter(|&(ghost, ..)| ghost == holder);
            let mut addresses =
                pointers.filter_map(|(_, pointer, _)| self.context.terms.value(pointer));
            self.is_named(holder) || addresses.any(|bits| is_root(ObjectId(pointer_parts(bits).0)))
        })
    }

    pub(super) fn is_named(&self, symbol: Symbol) -> bool {
        match self.context.program.variables.get(symbol.into()) {
            Some(variable) => variable.shown.is_some(),
            None => self.context.place(symbol).role == Role::Hidden,
        }
    }
}
