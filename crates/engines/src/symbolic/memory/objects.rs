//! Objects: what they are, and when they begin and end.

use std::rc::Rc;

use quod_ir::{CheckId, Fill, SiteId, StaticId, Storage, object};
use quod_logic::{Sort, Term};

use super::contents::Contents;
use super::spot::Spot;
use super::{Change, Heap, Memory};
use crate::symbolic::names::{Name, Part};
use crate::symbolic::state::State;
use crate::symbolic::trie::Trie;

pub struct Object {
    pub kind: ObjectKind,
    pub size: Term,
    pub align: u64,
    pub initial: Contents,
    /// Its rank among the objects made so far; 0 for a static.
    pub birth: u32,
    /// On which executions it was allocated, and what was alive then.
    pub allocated: Term,
    pub contemporaries: Trie<Term>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ObjectKind {
    Static { read_only: bool },
    Stack,
    Heap { leak: Option<CheckId> },
    Caller,
}

/// As `malloc` aligns.
const CALLER_ALIGNMENT: u64 = 16;

impl Memory<'_> {
    pub(super) fn object(&mut self, number: u32) -> Rc<Object> {
        if let Some(object) = self.objects.get(&number) {
            return object.clone();
        }
        let object = Rc::new(self.static_object(StaticId(number - object::FIRST_STATIC)));
        self.objects.insert(number, object.clone());
        object
    }

    fn static_object(&mut self, id: StaticId) -> Object {
        let (program, number) = (self.program, id.object());
        let declared = &program.statics[id];
        let name = self.names.under(Name::default(), Part::Object(number));
        self.census.names.insert(number, name);
        let is_initial = declared.read_only || program.entries[self.goal.entry].initial_statics;
        let mut initial =
            self.filled(if is_initial { declared.fill } else { Fill::Caller }, name, number);
        for item in declared.contents.iter().filter(|_| is_initial) {
            let value =
                self.terms.raw(program.terms.kind(item.value), program.terms.sort(item.value));
            self.write_value(
                &mut initial,
                Spot::at(self.offset(item.offset), item.offset),
                value,
                item.access,
            );
        }
        Object {
            kind: ObjectKind::Static { read_only: declared.read_only },
            size: self.offset(declared.size),
            align: declared.align,
            initial,
            birth: 0,
            allocated: Term::TRUE,
            contemporaries: Trie::default(),
        }
    }

    fn create(
        &mut self,
        name: Name,
        fill: Fill,
        build: impl FnOnce(Contents, u32) -> Object,
    ) -> u32 {
        let first = object::FIRST_STATIC + self.program.statics.len() as u32;
        let number = first + self.names.object_index(name);
        self.births += 1;
        let object = build(self.filled(fill, name, number), self.births);
        self.objects.insert(number, Rc::new(object));
        self.census.names.insert(number, name);
        number
    }

    pub fn allocate(&mut self, state: &mut State, name: Name, size: Term, site: SiteId) -> u32 {
        let site = &self.program.sites[site];
        let allocated = self.terms.and(state.guard.term(), state.survived);
        let number = self.create(name, site.fill, |initial, birth| Object {
            kind: match site.storage {
                Storage::Stack => ObjectKind::Stack,
                Storage::Heap => ObjectKind::Heap { leak: site.leak },
            },
            size,
            align: site.align,
            initial,
            birth,
            allocated,
            contemporaries: state.heap.alive.clone(),
        });
        state.heap.alive.insert(number, Term::TRUE);
        self.record(number, Change::Allocated(site.leak));
        number
    }

    /// A fresh caller's object, and the pointer that is to it if `is_valid`, or else null.
    pub fn caller_pointer(&mut self, name: Name, is_valid: Term) -> (u32, Term) {
        let number = self.caller_object(name);
        let object =
            self.terms.ite(is_valid, self.number(number), self.number(object::CALLER_NULL));
        (number, self.terms.pointer(object, self.offset(0)))
    }

    pub(super) fn caller_object(&mut self, name: Name) -> u32 {
        let size = match self.has_precondition {
            true => {
                let size = self.names.symbol(
                    self.terms,
                    self.names.under(name, Part::Size),
                    Sort::bits(self.width - 1),
                );
                self.terms.resize(size, self.width, false)
            }
            false => self.offset(self.program.max_size()),
        };
        let number = self.create(name, Fill::Caller, |initial, birth| Object {
            kind: ObjectKind::Caller,
            size,
            align: CALLER_ALIGNMENT,
            initial,
            birth,
            allocated: Term::TRUE,
            contemporaries: Trie::default(),
        });
        self.caller_objects.push(number);
        self.census.sizes.extend(self.has_precondition.then_some((number, size)));
        number
    }

    fn was_allocated(&self, number: u32) -> bool {
        let kind = self.objects.get(&number).map(|object| object.kind);
        matches!(kind, Some(ObjectKind::Stack | ObjectKind::Heap { .. }))
    }

    pub(super) fn is_alive(&self, heap: &Heap, number: u32) -> Term {
        self.is_among(&heap.alive, number)
    }

    pub(super) fn is_among(&self, alive: &Trie<Term>, number: u32) -> Term {
        alive.get(number).copied().unwrap_or_else(|| (!self.was_allocated(number)).into())
    }

    pub(super) fn contents(&mut self, heap: &Heap, number: u32) -> Contents {
        heap.contents.get(number).cloned().unwrap_or_else(|| self.object(number).initial.clone())
    }

    /// The objects that `FIXED` must not stand for: those that may be alive and can be written, and
    /// functions and labels, which the program's terms tell apart by number.
    pub(super) fn listed_objects(&self, heap: &Heap) -> Vec<u32> {
        let allocated = heap.alive.entries().into_iter().map(|(number, _)| number);
        let allocated = allocated.filter(|&number| self.was_allocated(number));
        let callers = self.caller_objects.iter().copied();
        self.listed_statics().into_iter().chain(callers).chain(allocated).collect()
    }

    pub(super) fn listed_statics(&self) -> Vec<u32> {
        let statics = self.program.statics.iter();
        statics
            .filter(|(_, declared)| !declared.read_only || declared.size == 0)
            .map(|(id, _)| id.object())
            .collect()
    }

    pub fn release(&mut self, state: &mut State, pointer: Term) {
        for (number, condition) in self.possible_objects(state, pointer) {
            if number == object::FIXED {
                self.change_unlisted();
            } else if number >= object::FIRST_STATIC && self.program.static_of(number).is_none() {
                let stays =
                    self.terms.and(self.is_alive(&state.heap, number), self.terms.not(condition));
                self.set_alive(&mut state.heap, number, state.facts.settle(self.terms, stays));
            }
        }
    }

    pub fn end(&mut self, heap: &mut Heap, number: u32) {
        self.set_alive(heap, number, Term::FALSE);
    }

    pub(super) fn set_alive(&mut self, heap: &mut Heap, number: u32, alive: Term) {
        self.record(number, Change::Released);
        if alive == Term::FALSE {
            heap.contents.remove(number);
        }
        if alive == Term::FALSE && self.was_allocated(number) {
            heap.alive.remove(number);
        } else {
            heap.alive.insert(number, alive);
        }
    }

    pub fn size_of(&mut self, pointer: Term) -> Term {
        let mut size = self.offset(0);
        for &(number, condition) in self.objects_of(pointer).iter() {
            let own = match number {
                object::FIXED if self.generalises || self.is_vague => {
                    self.is_loose = true;
                    self.unknown(Sort::bits(self.width))
                }
                ..object::FIRST_STATIC => continue,
                _ => self.object(number).size,
            };
            size = self.terms.ite(condition, own, size);
        }
        size
    }
}
