//! The objects of one execution.
//!
//! An object is cut into pages, which exist only once they are touched. All pages live in one
//! arena, so that starting the next execution frees nothing.

mod access;
mod addresses;
mod bulk;
mod callers;
mod cell;
mod facts;
mod inspect;
mod pages;
mod reach;
mod snapshots;
mod unknown;

use std::collections::{BTreeMap, BTreeSet};

use quod_ir::{EntryId, Fill, InputId, Program, SiteId, StaticId, Storage, object};
use quod_ledger::{Clobber, ObjectSource, Overwrite};
use quod_logic::{pointer_parts, pointer_value};
use rustc_hash::FxHashMap;

use crate::{Doubt, ObjectName};
pub(crate) use access::Load;
use addresses::Addresses;
use callers::Callers;
pub(crate) use callers::{Regime, Use};
use cell::{Cell, MAX_OBJECTS};
pub use facts::ObjectFacts;
use pages::{PAGE, Sparse};
pub use reach::Leak;
use snapshots::Snapshot;
pub(crate) use snapshots::When;
pub(crate) use unknown::Origin;

/// The bytes that the memory of one execution may take.
const MAX_FOOTPRINT: usize = 400 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Pointer {
    pub object: u32,
    pub offset: u64,
}

/// Why a property of a pointer does not hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Refusal {
    Violated,
    /// The entry's assumption is broken.
    CallerAtFault,
    Doubt(Doubt),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Maker {
    /// One of the numbers that stand for no object.
    Nothing,
    Static(StaticId),
    Site(SiteId),
    Input(InputId),
    /// Indexes [`Memory::reached`].
    Reached(u32),
}

pub(crate) struct Object {
    pub size: u64,
    /// The page that was used last: its offset, its place in the arena, and its length, which is 0
    /// if there is none. A small object has no other page.
    window_offset: u64,
    window_start: u32,
    window_length: u16,
    pub is_alive: bool,
    pub is_read_only: bool,
    /// A static whose initial contents have not been stored yet.
    is_dormant: bool,
    pub fill: Fill,
    epoch: u32,
    pub maker: Maker,
    /// As in [`ObjectName::Allocated`].
    ordinal: u32,
    /// How many objects there were when it ended.
    ended_at: u32,
    sparse: Option<Box<Sparse>>,
}

struct Reached {
    parent: u32,
    offset: u64,
    depth: u32,
    name: ObjectName,
}

/// What a counterexample needs to know of an execution's memory.
#[derive(Default)]
pub(crate) struct Log {
    pub bytes: Vec<(Origin, u8)>,
    /// The first few.
    pub loads: Vec<Load>,
    pub clobbers: Vec<Clobber>,
    /// How far each of the caller's objects was touched.
    pub extents: BTreeMap<u32, u64>,
    pub overwrites: Vec<Overwrite>,
    /// The objects that were found to be read-only.
    pub protected: BTreeSet<u32>,
}

pub(crate) struct Memory<'p> {
    program: &'p Program,
    pub objects: Vec<Object>,
    cells: Vec<Cell>,
    /// Unused places in the arena, by the logarithm of their length.
    spare: [Vec<u32>; PAGE.ilog2() as usize + 1],
    /// The stack objects that may be alive, oldest first.
    stack: Vec<u32>,
    sources: Vec<Origin>,
    reached: Vec<Reached>,
    reached_at: FxHashMap<(u32, u64), u32>,
    far_offsets: Vec<u64>,
    far_indices: FxHashMap<u64, u64>,
    addresses: Addresses,
    buffer: Vec<Cell>,
    pub callers: Callers,
    /// That of a caller's pointer whose type is not known.
    least_alignment: u32,
    /// Oldest first.
    snapshots: Vec<Snapshot>,
    snapshots_taken: u64,
    /// The unknown bytes that formulas have read, by object, epoch and offset.
    recalled: FxHashMap<(u32, u32, u64), u8>,
    ordinals: u32,
    epoch: u32,
    /// Bytes held outside the arena and the tables that [`Self::check_footprint`] measures.
    overhead: usize,
    /// What operations cost beyond their one step, in steps.
    pub effort: u64,
    /// Whether the oracle has chosen a byte or an address.
    pub has_chosen: bool,
    pub log: Option<Log>,
}

impl Pointer {
    pub const NULL: Pointer = Pointer { object: object::NULL, offset: 0 };

    pub fn plus(self, bytes: u64) -> Pointer {
        Pointer { offset: self.offset.wrapping_add(bytes), ..self }
    }

    pub fn is_null(self) -> bool {
        self.object < object::FIXED && self.offset == 0
    }
}

impl From<u128> for Pointer {
    #[inline(always)]
    fn from(value: u128) -> Pointer {
        let (object, offset) = pointer_parts(value);
        Pointer { object, offset }
    }
}

impl From<Pointer> for u128 {
    #[inline(always)]
    fn from(pointer: Pointer) -> u128 {
        pointer_value(pointer.object, pointer.offset)
    }
}

impl From<Doubt> for Refusal {
    fn from(doubt: Doubt) -> Refusal {
        Refusal::Doubt(doubt)
    }
}

impl Object {
    fn new(maker: Maker, size: u64, fill: Fill) -> Object {
        Object {
            size,
            window_offset: 0,
            window_start: 0,
            window_length: 0,
            is_alive: maker != Maker::Nothing,
            is_read_only: false,
            is_dormant: false,
            fill,
            epoch: 0,
            maker,
            ordinal: 0,
            ended_at: u32::MAX,
            sparse: None,
        }
    }

    pub fn is_callers(&self) -> bool {
        matches!(self.maker, Maker::Input(_) | Maker::Reached(_))
    }

    #[inline(always)]
    pub fn holds(&self, offset: u64, size: u64) -> bool {
        offset <= self.size && size <= self.size - offset
    }
}

impl<'p> Memory<'p> {
    pub fn new(program: &'p Program, least_alignment: u32) -> Self {
        Memory {
            program,
            objects: Vec::new(),
            cells: Vec::new(),
            spare: Default::default(),
            stack: Vec::new(),
            sources: Vec::new(),
            reached: Vec::new(),
            reached_at: FxHashMap::default(),
            far_offsets: Vec::new(),
            far_indices: FxHashMap::default(),
            addresses: Addresses::default(),
            buffer: Vec::new(),
            callers: Callers::default(),
            least_alignment,
            snapshots: Vec::new(),
            snapshots_taken: 0,
            recalled: FxHashMap::default(),
            ordinals: 0,
            epoch: 0,
            overhead: 0,
            effort: 0,
            has_chosen: false,
            log: None,
        }
    }

    pub fn restart(&mut self, entry: EntryId) {
        let initial_statics = self.program.entries[entry].initial_statics;
        let mut old = std::mem::replace(self, Memory::new(self.program, self.least_alignment));
        self.callers.regime = Regime::of(self.program, entry);
        old.objects.clear();
        old.cells.clear();
        old.stack.clear();
        old.spare.iter_mut().for_each(Vec::clear);
        (self.objects, self.cells, self.stack) = (old.objects, old.cells, old.stack);
        (self.spare, self.buffer) = (old.spare, old.buffer);
        let nothing = |_| Object::new(Maker::Nothing, 0, Fill::Zero);
        self.objects.extend((0..object::FIRST_STATIC).map(nothing));
        self.objects.extend(self.program.statics.iter().map(|(id, declared)| {
            let is_initial = initial_statics || declared.read_only;
            let fill = if is_initial { declared.fill } else { Fill::Caller };
            Object {
                is_read_only: declared.read_only,
                is_dormant: is_initial && !declared.contents.is_empty(),
                ..Object::new(Maker::Static(id), declared.size, fill)
            }
        }));
        self.effort = self.objects.len() as u64;
    }

    #[inline(always)]
    pub fn object(&self, number: u32) -> &Object {
        &self.objects[number as usize]
    }

    pub fn allocate(&mut self, site: SiteId, size: u64) -> Result<Pointer, Doubt> {
        let declared = &self.program.sites[site];
        let pointer = self.add(Object::new(Maker::Site(site), size, declared.fill))?;
        self.ordinals += 1;
        if declared.storage == Storage::Stack {
            self.stack.push(pointer.object);
        }
        Ok(pointer)
    }

    fn add(&mut self, object: Object) -> Result<Pointer, Doubt> {
        const EFFORT: u64 = 8;
        self.check_footprint()?;
        self.effort += EFFORT;
        self.objects.push(Object { ordinal: self.ordinals, ..object });
        Ok(Pointer { object: self.objects.len() as u32 - 1, offset: 0 })
    }

    /// Gives whether the object ended here.
    pub fn release(&mut self, number: u32) -> bool {
        let count = self.objects.len() as u32;
        let object = self.object(number);
        if !object.is_alive || matches!(object.maker, Maker::Static(_)) {
            return false;
        } else if !self.snapshots.is_empty() {
            self.preserve_object(number);
        }
        let object = &mut self.objects[number as usize];
        (object.is_alive, object.ended_at) = (false, count);
        self.drop_pages(number);
        self.addresses.note_ended(number);
        while self.stack.last().is_some_and(|&top| !self.object(top).is_alive) {
            self.stack.pop();
        }
        true
    }

    /// The newest stack object, if its number is at least `first`. It is alive.
    #[inline(always)]
    pub fn newest_stack_object(&self, first: u32) -> Option<u32> {
        self.stack.last().copied().filter(|&top| top >= first)
    }

    #[inline(always)]
    pub fn accessible(&self, at: Pointer, size: u64, write: bool) -> Result<(), Refusal> {
        let object = self.object(at.object);
        if object.is_alive && object.holds(at.offset, size) && !(write && object.is_read_only) {
            return Ok(());
        }
        Err(match at.object {
            object::FIXED => Doubt::FixedAddress.into(),
            object::CALLER_NULL => Refusal::CallerAtFault,
            _ if object.is_alive && object.is_callers() && !self.is_exact(at.object) => {
                Refusal::CallerAtFault
            }
            _ => Refusal::Violated,
        })
    }

    pub fn freeable(&self, at: Pointer) -> Result<(), Refusal> {
        let object = self.object(at.object);
        let is_block = object.is_callers() || self.heap_site(object).is_some();
        match at.object {
            _ if at.is_null() || (is_block && object.is_alive && at.offset == 0) => Ok(()),
            object::FIXED => Err(Doubt::FixedAddress.into()),
            _ => Err(Refusal::Violated),
        }
    }

    pub fn heap_site(&self, object: &Object) -> Option<SiteId> {
        match object.maker {
            Maker::Site(site) if self.program.sites[site].storage == Storage::Heap => Some(site),
            _ => None,
        }
    }

    /// `nth` counts the earlier objects of a site.
    pub fn source(&self, number: u32, nth: impl FnOnce(SiteId) -> u32) -> Option<ObjectSource> {
        Some(match self.object(number).maker {
            Maker::Nothing => return None,
            Maker::Static(id) => ObjectSource::Static(id),
            Maker::Site(site) => ObjectSource::Site(site, nth(site)),
            Maker::Input(input) => ObjectSource::Input(input),
            Maker::Reached(index) => {
                let Reached { parent, offset, .. } = self.reached[index as usize];
                ObjectSource::Reached(parent, offset)
            }
        })
    }

    /// An action relies on its range; if the front end did not check it, nothing is known.
    fn rely_on(&self, at: Pointer, size: u64) -> Result<(), Doubt> {
        self.accessible(at, size, false).map_err(|refusal| match refusal {
            Refusal::Doubt(doubt) => doubt,
            _ => Doubt::UncheckedAccess,
        })
    }

    pub fn note_protected(&mut self, number: u32) {
        if let Some(log) = &mut self.log {
            log.protected.insert(number);
        }
    }

    pub fn note_extent(&mut self, end: Pointer) {
        if let Some(log) = &mut self.log
            && self.objects[end.object as usize].is_callers()
        {
            let extent = log.extents.entry(end.object).or_default();
            *extent = end.offset.max(*extent);
        }
    }

    fn check_footprint(&self) -> Result<(), Doubt> {
        const { assert!(MAX_FOOTPRINT / size_of::<Object>() < MAX_OBJECTS) };
        let tables = size_of_val(&self.objects[..]) + size_of_val(&self.sources[..]);
        let fits = size_of_val(&self.cells[..]) + tables + self.overhead <= MAX_FOOTPRINT;
        if fits { Ok(()) } else { Err(Doubt::OutOfMemory) }
    }

    fn pointer_bytes(&self) -> usize {
        self.program.pointer_width as usize / 8
    }
}
