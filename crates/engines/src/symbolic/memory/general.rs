//! Forgetting memory, and the journal that says what a loop has changed.

use std::collections::{BTreeMap, BTreeSet};

use quod_ir::{CheckId, object};
use quod_logic::{Sort, Term};

use super::contents::{Contents, Layer, Range, Source, with_outside};
use super::spot::Spot;
use super::{Heap, Memory};
use crate::symbolic::names::{Name, Part};

/// With more ranges than this, a footprint is the whole object.
const MAX_RANGES: usize = 8;

#[derive(Clone, Copy)]
pub enum Change {
    /// With the object's leak check.
    Allocated(Option<CheckId>),
    /// A copy may make written bits unwritten.
    Wrote {
        start: u64,
        end: u64,
        may_unwrite: bool,
    },
    Released,
}

/// All that may change in one object.
#[derive(Default)]
pub struct Footprint {
    ranges: Vec<(u64, u64)>,
    may_unwrite: bool,
    may_release: bool,
}

/// What statements leave in [`Memory`] rather than in a state. Those of one round bear on the next.
#[derive(Default)]
pub struct Marks {
    exposed: BTreeSet<u32>,
    scattered: BTreeSet<u32>,
    has_changed_unlisted: bool,
}

impl Marks {
    fn count(&self) -> usize {
        self.exposed.len() + self.scattered.len() + usize::from(self.has_changed_unlisted)
    }
}

impl Footprint {
    /// Gives whether it grew.
    pub fn add(&mut self, change: Change) -> bool {
        match change {
            Change::Allocated(_) => false,
            Change::Released => !std::mem::replace(&mut self.may_release, true),
            Change::Wrote { start, end, may_unwrite } => {
                let is_new = !self.ranges.iter().any(|&(low, high)| low <= start && end <= high);
                if is_new {
                    self.ranges.retain(|&(low, high)| low < start || end < high);
                    self.ranges.push((start, end));
                }
                if self.ranges.len() > MAX_RANGES {
                    self.ranges = vec![(0, u64::MAX)];
                }
                (may_unwrite && !std::mem::replace(&mut self.may_unwrite, true)) || is_new
            }
        }
    }
}

impl Memory<'_> {
    pub(super) fn record(&mut self, object: u32, change: Change) {
        if self.generalises {
            self.identify(object);
            self.journal.push((object, change));
        }
    }

    pub fn journal(&self) -> &[(u32, Change)] {
        &self.journal
    }

    pub fn births(&self) -> u32 {
        self.births
    }

    /// Whether `number` stood for the same thing when there had been only so many `births`.
    pub fn is_among_first(&self, number: u32, births: u32) -> bool {
        self.objects.get(&number).is_none_or(|object| object.birth <= births)
    }

    /// Whether this unrolling has the object.
    pub fn exists(&self, number: u32) -> bool {
        number < object::FIRST_STATIC + self.program.statics.len() as u32
            || self.objects.contains_key(&number)
    }

    /// Adds the marks so far, but for objects made after so many `births`. Gives whether they grew.
    pub fn collect_marks(&self, marks: &mut Marks, births: u32) -> bool {
        let (before, is_old) = (marks.count(), |it: &&u32| self.is_among_first(**it, births));
        marks.exposed.extend(self.exposed.iter().filter(is_old));
        marks.scattered.extend(self.scattered.iter().filter(is_old));
        marks.has_changed_unlisted |= self.has_changed_unlisted;
        marks.count() > before
    }

    /// As if the statements that left these marks had been executed.
    pub fn apply_marks(&mut self, marks: &Marks) {
        let [exposed, scattered] = [&marks.exposed, &marks.scattered]
            .map(|set| Vec::from_iter(set.iter().copied().filter(|&it| self.exists(it))));
        self.exposed.extend(exposed);
        self.scattered.extend(scattered);
        self.has_changed_unlisted |= marks.has_changed_unlisted;
    }

    /// Any pointer. `FIXED` stands for those to constants and ended objects too.
    pub(super) fn any_pointer(&mut self, heap: &Heap) -> Term {
        let (selector, offset) = (self.unknown(Sort::OBJECT), self.unknown(Sort::bits(self.width)));
        self.terms.pointer(self.one_of(selector, &with_outside(self.listed_objects(heap))), offset)
    }

    /// Any pointer that an entry's caller could supply.
    pub fn any_static_pointer(&mut self) -> Term {
        self.any_pointer(&Heap::default())
    }

    pub(super) fn general_contents(
        &self,
        heap: &Heap,
        name: Name,
        earlier: Option<Contents>,
    ) -> Contents {
        Layer::General { name, objects: with_outside(self.listed_objects(heap)), earlier }.into()
    }

    /// Forgets what is in the footprints.
    pub fn generalise(
        &mut self,
        heap: &mut Heap,
        footprints: &BTreeMap<u32, Footprint>,
        name: Name,
    ) {
        let before = heap.clone();
        for (&number, footprint) in footprints {
            let (name, alive) =
                (self.names.under(name, Part::Object(number)), self.is_alive(heap, number));
            let mut contents = self.contents(heap, number);
            let earlier = (!footprint.may_unwrite).then(|| contents.clone());
            let general = self.general_contents(&before, name, earlier);
            let size = self.object(number).size;
            let size = self.terms.bounds(size).high.max(0) as u64;
            for &(start, end) in footprint.ranges.iter().filter(|range| range.0 < size) {
                self.record(
                    number,
                    Change::Wrote { start, end, may_unwrite: footprint.may_unwrite },
                );
                if start == 0 && end >= size {
                    contents = general.clone();
                    continue;
                }
                let at = |offset| Spot::at(self.offset(offset), offset);
                let range = Range { start: at(start), size: at(end.min(size) - start) };
                let source = Source::Copy { contents: general.clone(), from: range.start };
                self.push_layer(&mut contents, |below| Layer::Range { range, source, below });
            }
            heap.contents.insert(number, contents);
            if footprint.may_release {
                let stays = self.names.symbol(self.terms, name, Sort::Bool);
                self.set_alive(heap, number, self.terms.and(alive, stays));
            }
        }
    }

    /// Forgets the contents of every object that can be written.
    pub(super) fn generalise_all(&mut self, heap: &mut Heap, name: Name) {
        self.generalise_objects(heap, self.listed_objects(heap), name);
    }

    pub(super) fn generalise_objects(&mut self, heap: &mut Heap, objects: Vec<u32>, name: Name) {
        let everything = || Footprint { ranges: vec![(0, u64::MAX)], ..Footprint::default() };
        let footprints = objects.into_iter().map(|number| (number, everything()));
        self.generalise(heap, &footprints.collect(), name);
    }
}
