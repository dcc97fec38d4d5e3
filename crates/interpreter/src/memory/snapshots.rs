//! Earlier states of memory. Taking one copies nothing: a write first saves what it replaces in the
//! newest snapshot, and a read of an old state looks through the snapshots since.

use quod_ir::{Fill, SnapshotId};
use rustc_hash::FxHashMap;

use super::{Cell, Memory, Origin, Pointer};
use crate::Doubt;

/// What a larger write replaces is not kept, and is unknown in earlier states.
const MAX_PRESERVED: u64 = 1 << 16;
const BYTES_PER_CELL: usize = 96;

/// A state of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum When {
    /// That of the snapshot with this serial number.
    At(u64),
    Now,
    Unspecified,
}

/// A byte as it was in some state, with the place that its unknown bits are from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Seen {
    pub cell: Cell,
    pub origin: Origin,
}

/// What a live object held outside the saved cells, before it ended or was overwritten as a whole.
#[derive(Clone, Copy)]
enum Former {
    Filled(Fill, u32),
    Lost,
}

pub(super) struct Snapshot {
    serial: u64,
    /// The depth of the call that took it, and its id. Without one, it lasts while it is pinned.
    owner: Option<(usize, SnapshotId)>,
    pins: u32,
    /// How many objects there were.
    objects: u32,
    /// What has been replaced between this snapshot and the next.
    cells: FxHashMap<(u32, u64), Seen>,
    former: FxHashMap<u32, Former>,
}

impl Memory<'_> {
    pub fn take_snapshot(&mut self, depth: usize, id: SnapshotId) {
        if let Some(index) = self.owned(depth, id) {
            self.disown(index);
        }
        self.push_snapshot(Some((depth, id)));
    }

    pub fn snapshot(&self, depth: usize, id: SnapshotId) -> When {
        self.owned(depth, id).map_or(When::Unspecified, |at| When::At(self.snapshots[at].serial))
    }

    /// Drops the snapshots of the call at `depth`, which returns.
    pub fn forget_snapshots(&mut self, depth: usize) {
        for index in (0..self.snapshots.len()).rev() {
            match self.snapshots[index].owner {
                Some((owner, _)) if owner < depth => break,
                Some(_) => self.disown(index),
                None => {}
            }
        }
    }

    /// The same state, kept until it is unpinned.
    pub fn pin(&mut self, when: When) -> When {
        let when = if when == When::Now { self.push_snapshot(None) } else { when };
        if let When::At(_) = when {
            let index = self.index_of(when);
            self.snapshots[index].pins += 1;
        }
        when
    }

    pub fn unpin(&mut self, when: When) {
        if let When::At(_) = when {
            let index = self.index_of(when);
            self.snapshots[index].pins -= 1;
            self.drop_if_unused(index);
        }
    }

    fn push_snapshot(&mut self, owner: Option<(usize, SnapshotId)>) -> When {
        self.snapshots_taken += 1;
        let (serial, objects) = (self.snapshots_taken, self.objects.len() as u32);
        let (cells, former) = Default::default();
        self.snapshots.push(Snapshot { serial, owner, pins: 0, objects, cells, former });
        When::At(serial)
    }

    fn owned(&self, depth: usize, id: SnapshotId) -> Option<usize> {
        let owners = self.snapshots.iter().enumerate().rev();
        let owners = owners.filter_map(|(index, snapshot)| Some((index, snapshot.owner?)));
        let mut own = owners.take_while(|(_, owner)| owner.0 >= depth);
        own.find(|(_, owner)| *owner == (depth, id)).map(|(index, _)| index)
    }

    fn disown(&mut self, index: usize) {
        self.snapshots[index].owner = None;
        self.drop_if_unused(index);
    }

    /// The snapshot before it takes over what it has saved.
    fn drop_if_unused(&mut self, index: usize) {
        if self.snapshots[index].owner.is_some() || self.snapshots[index].pins > 0 {
            return;
        }
        let dropped = self.snapshots.remove(index);
        self.overhead -= BYTES_PER_CELL * dropped.cells.len();
        self.effort += dropped.cells.len() as u64;
        let Some(older) = self.snapshots[..index].last_mut() else { return };
        let (before, count) = (older.cells.len(), older.objects);
        let existed = |number: u32| number < count || self.objects[number as usize].is_callers();
        for (key, seen) in dropped.cells {
            if existed(key.0) && !older.former.contains_key(&key.0) {
                older.cells.entry(key).or_insert(seen);
            }
        }
        for (number, former) in dropped.former.into_iter().filter(|&(number, _)| existed(number)) {
            older.former.entry(number).or_insert(former);
        }
        self.overhead += BYTES_PER_CELL * (older.cells.len() - before);
    }

    /// Where the snapshots since a state start.
    fn index_of(&self, when: When) -> usize {
        self.snapshots.partition_point(|snapshot| When::At(snapshot.serial) < when)
    }

    fn since(&self, when: When) -> &[Snapshot] {
        if when == When::Now { &[] } else { &self.snapshots[self.index_of(when)..] }
    }

    /// The caller's objects were there before anything looked at them.
    fn existed(&self, snapshot: &Snapshot, number: u32) -> bool {
        number < snapshot.objects || self.object(number).is_callers()
    }

    fn needs_saving(&self, number: u32) -> bool {
        self.snapshots.last().is_some_and(|newest| {
            self.object(number).is_alive
                && self.existed(newest, number)
                && !newest.former.contains_key(&number)
        })
    }

    /// Saves the bytes that a write is about to replace.
    pub fn preserve(&mut self, at: Pointer, size: u64) -> Result<(), Doubt> {
        if !self.needs_saving(at.object) {
            return Ok(());
        }
        let newest = self.snapshots.len() - 1;
        if size > MAX_PRESERVED {
            self.snapshots[newest].former.insert(at.object, Former::Lost);
            return Ok(());
        }
        for at in (0..size).map(|index| at.plus(index)) {
            if !self.snapshots[newest].cells.contains_key(&(at.object, at.offset)) {
                let seen = self.see_now(at)?;
                self.snapshots[newest].cells.insert((at.object, at.offset), seen);
                self.overhead += BYTES_PER_CELL;
            }
        }
        self.effort += 2 * size;
        self.check_footprint()
    }

    /// Saves an object that is about to end, or to be overwritten as a whole.
    pub(super) fn preserve_object(&mut self, number: u32) {
        if !self.needs_saving(number) {
            return;
        }
        let pages = self.pages_of(number);
        let is_kept = self.layers_of(number).count() == 1
            && pages.iter().map(|(_, places)| places.len() as u64).sum::<u64>() <= MAX_PRESERVED
            && pages.into_iter().all(|(offset, places)| {
                self.preserve(Pointer { object: number, offset }, places.len() as u64).is_ok()
            });
        let object = self.object(number);
        let former = if is_kept { Former::Filled(object.fill, object.epoch) } else { Former::Lost };
        if let Some(newest) = self.snapshots.last_mut() {
            newest.former.insert(number, former);
        }
    }

    pub fn was_alive(&self, when: When, number: u32) -> bool {
        let since = self.since(when);
        since.first().is_none_or(|snapshot| self.existed(snapshot, number))
            && (self.object(number).is_alive
                || since.iter().any(|snapshot| snapshot.former.contains_key(&number)))
    }

    /// A byte of an object that was alive then, unless it is lost.
    pub(super) fn see(&mut self, when: When, at: Pointer) -> Option<Seen> {
        for snapshot in self.since(when) {
            if let Some(&seen) = snapshot.cells.get(&(at.object, at.offset)) {
                return Some(seen);
            } else if let Some(&former) = snapshot.former.get(&at.object) {
                let Former::Filled(fill, epoch) = former else { return None };
                let origin = Origin { object: at.object, epoch, offset: at.offset, fill };
                return Some(Seen { cell: Cell::filled(fill, 0), origin });
            }
        }
        self.see_now(at).ok()
    }

    fn see_now(&mut self, at: Pointer) -> Result<Seen, Doubt> {
        let object = self.object(at.object);
        let cell = match self.is_growing(at.object) && object.sparse.is_none() {
            true => Cell::filled(object.fill, 0),
            false => *self.cell(at)?,
        };
        let origin = if cell.is_pointer() { self.own_origin(at) } else { self.origin(at, cell) };
        Ok(Seen { cell, origin })
    }

    /// The bytes that were written between two states, and the objects that ended or were
    /// overwritten as a whole, both in order.
    pub fn touched(&self, a: When, b: When) -> (Vec<(u32, u64)>, Vec<u32>) {
        let between = &self.snapshots[self.index_of(a.min(b))..self.index_of(a.max(b))];
        let mut bytes: Vec<_> = between.iter().flat_map(|it| it.cells.keys().copied()).collect();
        let mut objects: Vec<_> = between.iter().flat_map(|it| it.former.keys().copied()).collect();
        bytes.sort_unstable();
        bytes.dedup();
        objects.sort_unstable();
        objects.dedup();
        (bytes, objects)
    }
}
