//! The choices about memory that an execution made.

use std::collections::{BTreeMap, BTreeSet};

use quod_ir::{Action, Property, Representation, Site, SiteId, Storage};
use quod_ledger::{InputValue, MemoryChoices, ObjectChoices, ObjectSource, ShownValue};
use quod_logic::Sort;
use rustc_hash::FxHashMap;

use crate::Machine;
use crate::memory::{Load, Maker, Pointer, Regime};

impl Machine<'_> {
    pub(super) fn memory_choices(&mut self, inputs: &[InputValue]) -> MemoryChoices {
        let mut log = self.memory.log.take().unwrap_or_default();
        log.protected.extend(self.refused_write());
        let bases: BTreeMap<_, _> = self.memory.bases().collect();
        let mut numbers: BTreeSet<_> = log.extents.keys().chain(bases.keys()).copied().collect();
        numbers.extend(log.bytes.iter().map(|(origin, _)| origin.object));
        for clobber in &log.clobbers {
            let pointers = clobber.pointers.iter().chain(clobber.links.iter().map(|link| &link.2));
            numbers.extend(pointers.map(|&pointer| Pointer::from(pointer).object));
        }
        let written =
            log.overwrites.iter().flat_map(|it| &it.writes).map(|(to, _)| Pointer::from(*to));
        let given =
            inputs.iter().filter(|it| it.sort.is_pointer()).map(|it| Pointer::from(it.value));
        let stored = self.memory.callers.stored.values().copied();
        numbers.extend(written.chain(given).chain(stored).map(|pointer| pointer.object));
        let (mut objects, mut made) = (BTreeMap::new(), FxHashMap::default());
        for (object, number) in self.memory.objects.iter().zip(0..) {
            let source = self.memory.source(number, |site| {
                let Site { name, storage, .. } = &self.program.sites[site];
                let key = (name, (*storage == Storage::Stack).then_some(site));
                *made.entry(key).and_modify(|count| *count += 1).or_insert(0)
            });
            let Some(source) = source.filter(|_| numbers.contains(&number)) else { continue };
            if let ObjectSource::Reached(parent, offset) = source
                && let Some(ObjectChoices { pointers, .. }) = objects.get_mut(&parent)
            {
                pointers.insert(offset, number);
            }
            let (is_exact, start) = (self.memory.is_exact(number), self.memory.start_of(number));
            let touched = log.extents.get(&number).filter(|_| !is_exact);
            let choices = ObjectChoices {
                source,
                size: touched.map_or(object.size, |&size| size.max(start.max(0) as u64)),
                address: bases.get(&number).copied(),
                bytes: BTreeMap::new(),
                pointers: BTreeMap::new(),
                is_released: !object.is_alive,
                is_exact,
                is_read_only: is_exact && log.protected.contains(&number),
                start,
                pointer_offsets: BTreeMap::new(),
            };
            objects.insert(number, choices);
        }
        for (origin, byte) in log.bytes {
            if let Some(object) = objects.get_mut(&origin.object) {
                object.bytes.insert((origin.epoch, origin.offset), byte);
            }
        }
        for (&(parent, offset), &to) in &self.memory.callers.stored {
            if let Some(parent) = objects.get_mut(&parent).filter(|_| !to.is_null()) {
                parent.pointers.insert(offset, to.object);
                let at = self.memory.offset_of(to);
                parent.pointer_offsets.extend((at != 0).then_some((offset, at)));
            }
        }
        if self.memory.callers.regime != Regime::Separate {
            log.loads
                .sort_by_key(|load| (load.origin.epoch, load.origin.object, load.origin.offset));
        }
        let (arrays, mut shown) =
            (self.array_choices(), self.remarks_on_pointers(inputs, &objects));
        shown.extend(self.remarks_on_arrays(&arrays));
        shown.extend(log.loads.iter().map(|load| self.shown(load)));
        let (clobbers, overwrites, dangling) = (log.clobbers, log.overwrites, self.dangling_site());
        let answers = Default::default();
        MemoryChoices { shown, objects, clobbers, dangling, arrays, overwrites, answers }
    }

    /// The object, if the failure is a write that is within it.
    fn refused_write(&self) -> Option<u32> {
        let &Action::Assert {
            property: Property::Accessible { pointer, size, write: true }, ..
        } = self.place().action(self.program)?
        else {
            return None;
        };
        let (at, size) = (Pointer::from(self.value(pointer)), self.value(size) as u64);
        self.memory.accessible(at, size, false).is_ok().then_some(at.object)
    }

    fn dangling_site(&self) -> Option<SiteId> {
        let Action::Assert { property: Property::Accessible { pointer, .. }, .. } =
            self.place().action(self.program)?
        else {
            return None;
        };
        let object = self.memory.object(Pointer::from(self.value(*pointer)).object);
        match object.maker {
            Maker::Site(site) if !object.is_alive => Some(site),
            _ => None,
        }
    }

    fn shown(&self, &Load { origin, width, value, is_pointer }: &Load) -> ShownValue {
        let (representation, sort) = match is_pointer {
            true => (Representation::Pointer, self.program.pointer_sort()),
            false => (Representation::Signed, Sort::bits(width)),
        };
        let shown = if is_pointer { value } else { self.program.in_memory_order(value, width) };
        let (object, offset) = (self.object_name(origin.object), origin.offset);
        let byte = i128::from(offset) - i128::from(self.memory.start_of(origin.object));
        ShownValue {
            name: format!("{object}, at byte {byte}"),
            value: representation.display(sort, shown),
            object: origin.object,
            offset,
            width,
            bits: value,
        }
    }

    /// The variable that an object is, or for the caller's, the pointer to it.
    pub(super) fn object_name(&self, number: u32) -> String {
        let source = self.memory.source(number, |_| 0);
        source.map_or_else(|| "NULL".into(), |source| self.source_name(source))
    }

    pub(super) fn source_name(&self, source: ObjectSource) -> String {
        match source {
            ObjectSource::Static(id) => self.program.statics[id].name.clone(),
            ObjectSource::Site(site, _) => self.program.sites[site].name.clone(),
            ObjectSource::Input(input) => self.program.inputs[input].name.clone(),
            ObjectSource::Reached(parent, 0) => format!("*{}", self.object_name(parent)),
            ObjectSource::Reached(parent, offset) => {
                format!("*({} + {offset} bytes)", self.object_name(parent))
            }
        }
    }
}
