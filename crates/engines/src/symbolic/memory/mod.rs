//! Symbolic memory. Each object has its own contents, which are never expanded: a load becomes a
//! choice between the stores that may have reached it.
//!
//! The object of a pointer is always a choice between constants, so its targets can be listed.

mod access;
mod addresses;
mod callers;
mod contents;
mod datum;
mod frames;
mod general;
mod judge;
mod objects;
mod reachability;
mod read;
mod spot;
mod targets;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use quod_ir::{Program, World};
use quod_ledger::Goal;
use quod_logic::{Sort, Term, Terms};
use rustc_hash::FxHashMap;

pub use callers::Callers;
pub use general::{Change, Footprint, Marks};
pub use judge::Judgement;

use self::contents::Contents;
use self::objects::Object;
use self::targets::Cases;
use super::executor::Workspace;
use super::names::{Name, Names, Part};
use super::trie::Trie;

/// Unknown contents are arrays of words of this size, so that an `int` is one element.
pub const WORD_BYTES: u64 = 4;
pub const WORD: Sort = Sort::Bits(8 * WORD_BYTES as u8);

/// Chains of layers, choices and pointers are walked by recursion; this keeps within an engine's stack.
const MAX_DEPTH: u32 = 20_000;

/// The memory of one state, by object number. An object that is not here is as it began: alive with
/// its first contents if the execution did not allocate it, and otherwise not alive.
#[derive(Clone, Default)]
pub struct Heap {
    alive: Trie<Term>,
    contents: Trie<Contents>,
}

/// What all states of one unrolling share.
pub struct Memory<'a> {
    program: &'a Program,
    terms: &'a Terms,
    names: &'a Names,
    goal: Goal,
    /// The width of an offset, and the bytes of a pointer.
    width: u32,
    pointer_bytes: u64,
    /// Whether states may have more than real executions, with `FIXED` for any object not in them.
    generalises: bool,
    /// Whether that has made a difference.
    pub is_loose: bool,
    /// Whether an overwrite has forgotten more than it may write.
    pub is_vague: bool,
    /// Whether an object that the states do not list may have been changed.
    has_changed_unlisted: bool,
    /// Whether the entry's precondition, and no assumption, says what its caller's pointers are.
    has_precondition: bool,
    tracks_written: bool,
    objects: FxHashMap<u32, Rc<Object>>,
    /// The objects that an entry's caller supplied.
    caller_objects: Vec<u32>,
    pub callers: Callers,
    births: u32,
    cases: FxHashMap<Term, Cases<u32>>,
    offset_cases: FxHashMap<Term, Option<Cases<Term>>>,
    /// The objects with a base address, and those among them whose address the program took.
    placed: Vec<u32>,
    exposed: BTreeSet<u32>,
    /// The objects of the stored pointers that were read as numbers, and may live on as such.
    scattered: BTreeSet<u32>,
    layout: Term,
    journal: Vec<(u32, Change)>,
    census: Census,
    depth: u32,
    /// Whether a chain has passed `MAX_DEPTH`. Nothing that was built since then may be used.
    pub is_too_deep: bool,
    unknowns: u32,
    stored: usize,
    /// In units of about one term built.
    pub work: u64,
}

/// What it takes to read an execution's choices about objects out of a model.
#[derive(Default)]
pub struct Census {
    pub names: FxHashMap<u32, Name>,
    pub bases: FxHashMap<u32, Term>,
    /// Those of the caller's objects that have sizes of their own.
    pub sizes: BTreeMap<u32, Term>,
    /// For each object, the offsets at which a caller's pointer was read, and what it points to.
    pub pointees: FxHashMap<u32, Vec<(Term, u32)>>,
    /// Whether any object's address was taken.
    pub has_exposed: bool,
}

impl Heap {
    pub fn is_same_as(&self, other: &Heap) -> bool {
        self.alive.differences(&other.alive).is_empty()
            && self.contents.differences(&other.contents).is_empty()
    }
}

impl<'a> Memory<'a> {
    pub fn new(
        program: &'a Program,
        workspace: &'a Workspace,
        goal: Goal,
        generalises: bool,
    ) -> Self {
        let specification = &program.specification;
        Memory {
            program,
            terms: &workspace.terms,
            names: &workspace.names,
            goal,
            width: program.pointer_width,
            pointer_bytes: u64::from(program.pointer_width / 8),
            generalises: generalises || goal.world == World::Any,
            is_loose: goal.world == World::Any,
            is_vague: false,
            has_changed_unlisted: false,
            has_precondition: specification.entries_with_precondition.contains(&goal.entry)
                || specification.lemma_entry == Some(goal.entry),
            tracks_written: workspace.layout.tracks_written,
            objects: FxHashMap::default(),
            caller_objects: Vec::new(),
            callers: if goal.world == World::Any { Callers::Outside } else { Callers::Exact },
            births: 0,
            cases: FxHashMap::default(),
            offset_cases: FxHashMap::default(),
            placed: Vec::new(),
            exposed: BTreeSet::new(),
            scattered: BTreeSet::new(),
            layout: Term::TRUE,
            journal: Vec::new(),
            census: Census::default(),
            depth: 0,
            is_too_deep: false,
            unknowns: 0,
            stored: 0,
            work: 0,
        }
    }

    pub fn into_census(self) -> Census {
        Census { has_exposed: !self.exposed.is_empty(), ..self.census }
    }

    /// The room that it takes, in units of about one term.
    pub fn footprint(&self) -> usize {
        8 * self.objects.len() + self.stored + self.journal.len() / 2
    }

    /// Makes `ours` the heap that is itself where `selector` holds, and `theirs` elsewhere.
    pub fn join(&mut self, selector: Term, ours: &mut Heap, theirs: &Heap) {
        for (object, ..) in ours.contents.differences(&theirs.contents) {
            let joined = match (self.is_alive(ours, object), self.is_alive(theirs, object)) {
                (_, Term::FALSE) => continue,
                (Term::FALSE, _) => self.contents(theirs, object),
                _ => {
                    let (a, b) = (self.contents(ours, object), self.contents(theirs, object));
                    self.join_contents(selector, a, &b)
                }
            };
            ours.contents.insert(object, joined);
        }
        for (object, ..) in ours.alive.differences(&theirs.alive) {
            let (a, b) = (self.is_alive(ours, object), self.is_alive(theirs, object));
            ours.alive.insert(object, self.terms.ite(selector, a, b));
            self.work += 1;
        }
    }

    /// One level of a recursion, unless that is too deep.
    fn descend<T>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.is_too_deep |= self.depth >= MAX_DEPTH;
        self.depth += 1;
        let result = (!self.is_too_deep).then(|| walk(self));
        self.depth -= 1;
        result
    }

    /// A value that the interpreter has no choice for.
    fn unknown(&mut self, sort: Sort) -> Term {
        self.unknowns += 1;
        let name = self.names.under(Name::default(), Part::Ordinal(self.unknowns));
        self.names.symbol(self.terms, name, sort)
    }

    fn offset(&self, bytes: u64) -> Term {
        self.terms.bits(self.width, bytes.into())
    }

    fn number(&self, object: u32) -> Term {
        self.terms.constant(Sort::OBJECT, object.into())
    }
}
