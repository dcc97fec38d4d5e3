//! The choices about memory that an execution made.

use std::collections::{BTreeMap, BTreeSet};

use quod_ir::{Action, Property, Representation, Site, SiteId, Storage};
use quod_ledger::{MemoryChoices, ObjectChoices, ObjectSource, ShownValue};
use quod_logic::Sort;
use rustc_hash::FxHashMap;

use crate::Machine;
use crate::memory::{Load, Maker, Pointer};

impl Machine<'_> {
    pub(super) fn memory_choices(&mut self) -> MemoryChoices {
        let log = self.memory.log.take().unwrap_or_default();
        let bases: BTreeMap<_, _> = self.memory.bases().collect();
        let mut numbers: BTreeSet<_> = log.extents.keys().chain(bases.keys()).copied().collect();
        numbers.extend(log.bytes.iter().map(|(origin, _)| origin.object));
        for clobber in &log.clobbers {
            let pointers = clobber.pointers.iter().chain(clobber.links.iter().map(|link| &link.2));
            numbers.extend(pointers.map(|&pointer| Pointer::from(pointer).object));
        }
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
            let choices = ObjectChoices {
                source,
                size: log.extents.get(&number).copied().unwrap_or(object.size),
                address: bases.get(&number).copied(),
                bytes: BTreeMap::new(),
                pointers: BTreeMap::new(),
                is_released: !object.is_alive,
                is_exact: false,
                is_read_only: false,
                start: 0,
                pointer_offsets: BTreeMap::new(),
            };
            objects.insert(number, choices);
        }
        for (origin, byte) in log.bytes {
            if let Some(object) = objects.get_mut(&origin.object) {
                object.bytes.insert((origin.epoch, origin.offset), byte);
            }
        }
        let shown = log.loads.iter().map(|load| self.shown(load)).collect();
        MemoryChoices {
            shown,
            objects,
            clobbers: log.clobbers,
            dangling: self.dangling_site(),
            ..MemoryChoices::default()
        }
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
        let (object, offset) = (self.object_name(origin.object), origin.offset);
        ShownValue {
            name: format!("{object}, at byte {offset}"),
            value: representation.display(sort, value),
            object: origin.object,
            offset,
            width,
            bits: value,
        }
    }

    /// The variable that an object is, or for the caller's, the pointer to it.
    pub(super) fn object_name(&self, number: u32) -> String {
        match (self.memory.object(number).maker, self.memory.source(number, |_| 0)) {
            (Maker::Static(id), _) => self.program.statics[id].name.clone(),
            (Maker::Site(site), _) => self.program.sites[site].name.clone(),
            (Maker::Input(input), _) => self.program.inputs[input].name.clone(),
            (_, Some(ObjectSource::Reached(parent, 0))) => format!("*{}", self.object_name(parent)),
            (_, Some(ObjectSource::Reached(parent, offset))) => {
                format!("*({} + {offset} bytes)", self.object_name(parent))
            }
            _ => "NULL".into(),
        }
    }
}
