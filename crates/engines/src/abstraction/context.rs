//! What all the states of one analysis share: the program, and names for ghosts and objects.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use quod_domains::numbers::{Progression, Range, Reading};
use quod_ir::*;
use quod_ledger::Goal;
use quod_logic::{Kind, Sort, Symbol, Term, Terms, pointer_parts};
use rustc_hash::FxHashMap;

use super::callers::Supplied;
use super::memory::{Contents, Life, Location, Object, ObjectId, Targets, Value};
use super::places::{Place, Role};
use super::stock::Stock;
use crate::Subject;
use crate::translate::Scope;

/// How many terms one statement may visit. Past that, they are unknown.
const FUEL: u32 = 2000;
const MAX_THRESHOLDS: usize = 30;

/// A chain of calls that are analysed in place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Path {
    /// The summarised procedure that it starts in; `None` from the entry.
    pub root: Option<ProcedureId>,
    pub calls: u32,
}

/// The objects of one site on one path: the latest, or all the earlier ones (Balakrishnan and
/// Reps's recency abstraction, 2006).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Allocation {
    pub site: SiteId,
    pub path: Path,
    pub is_latest: bool,
}

/// What an object that is not a static stands for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Class {
    Allocated(Allocation),
    Supplied(Supplied),
}

/// What a term reads, and how large it is.
#[derive(Clone, Copy, Default)]
pub struct Footprint {
    /// Has the [`bit`] of each of its symbols.
    pub symbols: u64,
    /// As a tree; never 0.
    pub size: u32,
}

pub fn bit(symbol: Symbol) -> u64 {
    1 << (symbol.0 % 64)
}

pub struct Context<'a> {
    pub program: &'a Program,
    /// The program's terms, and more over ghosts.
    pub terms: Terms,
    pub scope: &'a Scope,
    pub globals: &'a [VariableId],
    /// Whether states keep linear relations.
    pub is_relational: Cell<bool>,
    /// Whether a summary is being worked out. Its joins may hide the rounds of a recursion.
    pub is_summarising: Cell<bool>,
    /// Whether every join looks for orders among the numbers that differ in it.
    pub is_thorough: Cell<bool>,
    /// Whether the caller's pointers are as in [`World::Separate`].
    pub is_separate: bool,
    fuel: Cell<u32>,
    places: RefCell<Vec<Place>>,
    ghosts: RefCell<FxHashMap<(Role, Sort), Symbol>>,
    classes: RefCell<Vec<Class>>,
    objects: RefCell<FxHashMap<Class, ObjectId>>,
    /// Each of the caller's objects, as it is at the entry.
    supplied: Object,
    statics: Table<StaticId, OnceCell<Object>>,
    has_initial_statics: bool,
    footprints: RefCell<Vec<Footprint>>,
    /// Those for all of memory are under `None`.
    thresholds: RefCell<FxHashMap<Option<Symbol>, Vec<i128>>>,
}

impl<'a> Context<'a> {
    pub fn new(subject: &'a Subject<'_>, Goal { entry, world }: Goal) -> Self {
        let (program, stock) = (subject.program, Stock::take(subject));
        let sizes = Range::constant(program.pointer_width, program.max_size().into());
        Context {
            program,
            terms: stock.terms.into(),
            scope: &subject.layout().scope,
            globals: &subject.layout().globals,
            is_relational: Cell::new(false),
            is_summarising: Cell::new(false),
            is_thorough: Cell::new(false),
            is_separate: world == World::Separate,
            fuel: Cell::new(FUEL),
            places: RefCell::new(stock.places),
            ghosts: RefCell::default(),
            classes: RefCell::default(),
            supplied: Object {
                life: Life::Alive,
                sizes,
                contents: Rc::new(Contents::new(Fill::Caller)),
            },
            objects: RefCell::default(),
            statics: program.statics.map(|_| OnceCell::new()),
            has_initial_statics: program.entries[entry].initial_statics,
            footprints: RefCell::new(stock.footprints),
            thresholds: RefCell::default(),
        }
    }

    pub fn into_stock(self) -> Stock {
        let (places, footprints) = (self.places.into_inner(), self.footprints.into_inner());
        Stock { terms: self.terms.into_table(), places, footprints }
    }

    pub fn refuel(&self) {
        self.fuel.set(FUEL);
    }

    /// The shape of a term, while there is fuel to look at it.
    pub fn visit(&self, term: Term) -> Option<Kind> {
        self.fuel.set(self.fuel.get().checked_sub(1)?);
        Some(self.terms.kind(term))
    }

    pub fn place(&self, symbol: Symbol) -> Place {
        self.places.borrow()[symbol.0 as usize]
    }

    pub fn term(&self, symbol: Symbol) -> Term {
        self.terms.symbol(symbol, self.place(symbol).sort)
    }

    pub fn ghost(&self, role: Role, sort: Sort, reading: Reading) -> Symbol {
        *self.ghosts.borrow_mut().entry((role, sort)).or_insert_with(|| {
            let is_alias = matches!(role, Role::Size(_) | Role::Terminator(_) | Role::Passed(_));
            let mut places = self.places.borrow_mut();
            places.push(Place { role, sort, reading, is_alias });
            Symbol(places.len() as u32 - 1)
        })
    }

    /// Only while no state has relations.
    pub fn read_as_unsigned(&self, ghost: Symbol) {
        self.places.borrow_mut()[ghost.0 as usize].reading = Reading::Unsigned;
    }

    /// A ghost that counts bytes.
    pub fn measure(&self, role: Role) -> Symbol {
        self.ghost(role, Sort::bits(self.program.pointer_width), Reading::Signed)
    }

    /// The ghosts that describe an object.
    pub fn measures(&self, object: ObjectId) -> [Symbol; 3] {
        [Role::Size, Role::Prefix, Role::Terminator].map(|role| self.measure(role(object)))
    }

    pub fn first_allocated(&self) -> u32 {
        object::FIRST_STATIC + self.program.statics.len() as u32
    }

    fn id_of(&self, class: Class) -> ObjectId {
        *self.objects.borrow_mut().entry(class).or_insert_with(|| {
            let mut classes = self.classes.borrow_mut();
            classes.push(class);
            ObjectId(self.first_allocated() + classes.len() as u32 - 1)
        })
    }

    fn class(&self, object: ObjectId) -> Option<Class> {
        let index = object.0.checked_sub(self.first_allocated())?;
        self.classes.borrow().get(index as usize).copied()
    }

    pub fn object(&self, allocation: Allocation) -> ObjectId {
        self.id_of(Class::Allocated(allocation))
    }

    pub fn callers_object(&self, supplied: Supplied) -> ObjectId {
        self.id_of(Class::Supplied(supplied))
    }

    pub fn allocation(&self, object: ObjectId) -> Option<Allocation> {
        if let Class::Allocated(allocation) = self.class(object)? { Some(allocation) } else { None }
    }

    pub fn supplied(&self, object: ObjectId) -> Option<Supplied> {
        if let Class::Supplied(supplied) = self.class(object)? { Some(supplied) } else { None }
    }

    /// What a change to any object at all must reach, beside the statics and those that a state lists.
    pub fn unlisted(&self) -> Option<ObjectId> {
        self.is_separate.then(|| self.callers_object(Supplied::Unlisted))
    }

    pub fn storage(&self, object: ObjectId) -> Option<Storage> {
        self.allocation(object).map(|allocation| self.program.sites[allocation.site].storage)
    }

    /// Whether it stands for at most one object.
    pub fn is_unique(&self, object: ObjectId) -> bool {
        match self.class(object) {
            Some(Class::Allocated(allocation)) => allocation.is_latest,
            Some(Class::Supplied(supplied)) => supplied.is_unique(),
            None => object.is_real(),
        }
    }

    pub fn is_read_only(&self, object: ObjectId) -> bool {
        self.program.static_of(object.0).is_some_and(|id| self.program.statics[id].read_only)
    }

    /// A static or an object of the caller's, as it is at the entry.
    pub fn initial(&self, object: ObjectId) -> Option<&Object> {
        if self.supplied(object).is_some() {
            return Some(&self.supplied);
        }
        let id = self.program.static_of(object.0)?;
        Some(self.statics[id].get_or_init(|| {
            let definition = &self.program.statics[id];
            let is_initial = self.has_initial_statics || definition.read_only;
            let mut contents =
                Contents::new(if is_initial { definition.fill } else { Fill::Caller });
            for initial in definition.contents.iter().filter(|_| is_initial) {
                let at = Location::new(Progression::single(initial.offset.into()), initial.access);
                contents.overwrite(at, self.constant(initial.value));
            }
            let sizes = Range::constant(self.program.pointer_width, definition.size.into());
            Object { life: Life::Alive, sizes, contents: Rc::new(contents) }
        }))
    }

    pub fn constant(&self, term: Term) -> Value {
        let sort = self.terms.sort(term);
        let Some(bits) = self.terms.value(term) else { return Value::any(sort) };
        let targets = sort.is_pointer().then(|| match pointer_parts(bits) {
            (object::NULL | object::CALLER_NULL, 0) => Targets::only(ObjectId::NULL),
            (object, _) => Targets::only(ObjectId::of(object)),
        });
        Value { number: Range::of_constant(sort, bits), targets }
    }

    pub fn footprint(&self, term: Term) -> Footprint {
        let (table, mut known) = (self.terms.table(), self.footprints.borrow_mut());
        known.resize(table.count(), Footprint::default());
        table.post_order(
            term,
            &mut *known,
            |known, term| known[term.index()].size > 0,
            |known, term| {
                let kind = table.kind(term);
                let symbols = if let Kind::Symbol(symbol) = kind { bit(symbol) } else { 0 };
                let parts = kind.operands().map(|operand| known[operand.index()]);
                known[term.index()] =
                    parts.fold(Footprint { symbols, size: 1 }, |all, part| Footprint {
                        symbols: all.symbols | part.symbols,
                        size: all.size.saturating_add(part.size),
                    });
            },
        );
        known[term.index()]
    }

    pub fn mentions(&self, term: Term, symbol: Symbol) -> bool {
        let mut found = false;
        self.terms.table().for_each_symbol(term, |other| found |= other == symbol);
        found
    }

    /// Widening will stop near a constant that the program compares the symbol with.
    pub fn add_threshold(&self, symbol: Symbol, constant: i128) {
        let key = (!matches!(self.place(symbol).role, Role::Content(..))).then_some(symbol);
        let mut thresholds = self.thresholds.borrow_mut();
        let known = thresholds.entry(key).or_default();
        if known.len() < MAX_THRESHOLDS && !known.chunks(3).any(|near| near[1] == constant) {
            known.extend([constant - 1, constant, constant + 1]);
        }
    }

    pub fn thresholds(&self, symbol: Symbol) -> Vec<i128> {
        let place = self.place(symbol);
        let key = match place.role {
            Role::Passed(parameter) => Some(parameter.into()),
            Role::Content(..) => None,
            _ => Some(symbol),
        };
        let mut thresholds = self.thresholds.borrow().get(&key).cloned().unwrap_or_default();
        // An offset that stops short of the limit can take a step without wrapping around.
        thresholds.extend(place.sort.is_pointer().then(|| 1 << (place.sort.width() - 2)));
        thresholds
    }

    pub fn memory_thresholds(&self) -> Vec<i128> {
        self.thresholds.borrow().get(&None).cloned().unwrap_or_default()
    }
}
