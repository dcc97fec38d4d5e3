//! Memory as the history of its writes, which a load follows backwards.
//!
//! A cell whose address is the same in all rounds of a cycle becomes one of its changing values.

use quod_ir::{Access, Fill, SiteId, StaticId, object};
use quod_logic::{Kind, Sort, Term};

use super::ranges::{Range, Ranges};
use super::state::{State, Value};
use super::symbols::Function;
use super::walk::Walk;

/// Allocated objects are numbered from here, in the order in which the walk meets them.
pub const FIRST_ALLOCATED: u32 = 1 << 31;
/// A static with more initial values is not followed at an unknown offset.
const MAX_CONTENTS: usize = 256;
/// How many objects a pointer is followed to, and how many terminators a load is held against.
const MAX_TARGETS: usize = 8;
const MAX_STOPS: usize = 3;

#[derive(Clone)]
pub enum Node {
    Start,
    Store {
        older: usize,
        cell: Cell,
        value: Loaded,
    },
    /// The object, or with `None` each one, has new contents.
    Forget {
        older: usize,
        object: Option<Term>,
        is_zero: bool,
    },
    Join {
        selector: Term,
        ours: usize,
        theirs: usize,
    },
    /// After any number of rounds of this cycle: at the start of another, or after a call.
    Rounds {
        older: usize,
        cycle: usize,
        is_head: bool,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Cell {
    pub object: Term,
    pub offset: Term,
    pub access: Access,
    pub is_pointer: bool,
}

/// A value, with the range that its term has wherever it is loaded.
pub type Loaded = (Value, Range);

/// What a write is noted under, so that it means the same in each execution of the entry.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Owner {
    Static(StaticId),
    Site(SiteId),
}

impl<'a> Walk<'a> {
    pub fn add_node(&mut self, node: Node) -> usize {
        self.nodes.push((node, self.symbols.epoch()));
        self.nodes.len() - 1
    }

    /// The objects that `object` may be, if they are few and known. The nulls are left out.
    pub fn targets(&self, object: Term) -> Option<Vec<u32>> {
        let (mut pending, mut found, mut steps) = (vec![object], Vec::new(), 0);
        while let Some(term) = pending.pop() {
            steps += 1;
            match self.terms.kind(term) {
                Kind::Const(number) if number == object::FIXED.into() => return None,
                Kind::Const(number) => {
                    found.extend(Some(number as u32).filter(|&it| it >= object::FIRST_STATIC))
                }
                Kind::Ite(_, a, b) if steps < 2 * MAX_TARGETS => pending.extend([a, b]),
                _ => return None,
            }
        }
        Some(found)
    }

    pub fn owner(&self, object: u32) -> Option<Owner> {
        let allocated =
            object.checked_sub(FIRST_ALLOCATED).and_then(|it| self.objects.get(it as usize));
        allocated
            .map(|&site| Owner::Site(site))
            .or(self.program.static_of(object).map(Owner::Static))
    }

    /// A store at a fixed address may change any object.
    pub fn may_be_fixed(&self, object: Term) -> Term {
        let is_fixed = self.terms.eq(object, self.terms.integer(object::FIXED));
        self.terms.and(self.targets(object).is_none().into(), is_fixed)
    }

    pub fn store(&mut self, state: &mut State<'a>, cell: Cell, value: Value) {
        let value = normal(&mut state.ranges, value, cell.access.width.into());
        self.note_write(Some(cell.object));
        if self.terms.value(value.0.term).is_some() {
            self.constant_stores.push(cell);
        }
        state.memory = self.add_node(Node::Store { older: state.memory, cell, value });
    }

    pub fn forget(&mut self, state: &mut State<'a>, object: Option<Term>) {
        self.note_write(object);
        state.memory = self.add_node(Node::Forget { older: state.memory, object, is_zero: false });
    }

    pub fn load(&mut self, state: &mut State<'a>, cell: Cell, sort: Sort) -> Value {
        let (value, range) = self.read(state.memory, cell);
        state.ranges.learn(value.term, Some(range));
        self.note_stops(cell);
        match self.may_be_fixed(cell.object) {
            Term::FALSE => value,
            is_fixed => Value::choice(self.terms, is_fixed, state.any(sort, true), value),
        }
    }

    /// A loop that loads from an object may stop at a constant in it, or at its end.
    fn note_stops(&mut self, cell: Cell) {
        let stores = self.constant_stores.iter().rev().filter(|it| it.object == cell.object);
        let mut stops: Vec<_> = stores.take(MAX_STOPS).map(|it| it.offset).collect();
        for number in self.targets(cell.object).into_iter().flatten() {
            let size = self.program.static_of(number).map(|id| self.program.statics[id].size);
            stops.extend(
                size.map(|size| {
                    self.terms.integer(size.saturating_sub(cell.access.bytes().into()))
                }),
            );
        }
        for &cycle in &self.active {
            self.cycles[cycle].stops.extend(stops.iter().map(|&stop| (cell.offset, stop)));
        }
    }

    pub fn read(&mut self, node: usize, cell: Cell) -> Loaded {
        if let Some(known) = self.loads.get(&(node, cell)) {
            return known.clone();
        }
        let terms = self.terms;
        self.nesting += 1;
        let loaded = match self.nodes[node].0.clone() {
            _ if self.work(1).is_none() => self.unknown(node, cell),
            Node::Start => self.initial(cell),
            Node::Store { older, cell: stored, value } => {
                self.past_store(node, cell, (stored, value), |this| this.read(older, cell))
            }
            Node::Forget { older, object, is_zero } => {
                let is_it =
                    |object| terms.or(terms.eq(object, cell.object), self.may_be_fixed(object));
                let is_hit = object.map_or(Term::TRUE, is_it);
                let new = |this: &mut Self| {
                    if is_zero { this.zero(cell) } else { this.unknown(node, cell) }
                };
                self.either(is_hit, new, |this| this.read(older, cell))
            }
            Node::Join { selector, ours, theirs } => {
                self.either(selector, |this| this.read(ours, cell), |this| this.read(theirs, cell))
            }
            Node::Rounds { older, cycle, .. } if !self.may_write(cycle, cell.object) => {
                self.read(older, cell)
            }
            Node::Rounds { older, cycle, is_head: true } if self.is_fixed_in(cycle, cell) => {
                let first = self.read(older, cell);
                self.changing_cell(cycle, cell, first)
            }
            Node::Rounds { .. } => self.unknown(node, cell),
        };
        self.nesting -= 1;
        self.loads.insert((node, cell), loaded.clone());
        loaded
    }

    fn is_fixed_in(&self, cycle: usize, cell: Cell) -> bool {
        [cell.object, cell.offset]
            .iter()
            .all(|&it| self.symbols.epoch_of(it) < self.cycles[cycle].epoch)
    }

    fn past_store(
        &mut self,
        node: usize,
        cell: Cell,
        (stored, value): (Cell, Loaded),
        older: impl FnOnce(&mut Self) -> Loaded,
    ) -> Loaded {
        let terms = self.terms;
        let is_before = |a: Cell, b: Cell| {
            terms.int_le(terms.int_add(a.offset, terms.integer(a.access.bytes())), b.offset)
        };
        let (is_object, is_start) =
            (terms.eq(cell.object, stored.object), terms.eq(cell.offset, stored.offset));
        let is_alike = (cell.access, cell.is_pointer) == (stored.access, stored.is_pointer);
        let is_same = terms.all([is_alike.into(), is_object, is_start]);
        let is_apart = terms.or(is_before(cell, stored), is_before(stored, cell));
        let may_overlap = !is_alike || cell.access.bytes() > 1;
        let overlaps = terms.all([may_overlap.into(), is_object, terms.not(is_apart)]);
        let is_spoilt = terms.or(overlaps, self.may_be_fixed(stored.object));
        self.either(
            is_same,
            |_| value,
            |this| this.either(is_spoilt, |this| this.unknown(node, cell), older),
        )
    }

    fn either(
        &mut self,
        condition: Term,
        then: impl FnOnce(&mut Self) -> Loaded,
        otherwise: impl FnOnce(&mut Self) -> Loaded,
    ) -> Loaded {
        match condition {
            Term::TRUE => then(self),
            Term::FALSE => otherwise(self),
            _ => {
                let (a, b) = (then(self), otherwise(self));
                (Value::choice(self.terms, condition, a.0, b.0), a.1.hull(&b.1))
            }
        }
    }

    fn initial(&mut self, cell: Cell) -> Loaded {
        let (program, terms) = (self.program, self.terms);
        let number = terms.value(cell.object).and_then(|number| program.static_of(number as u32));
        let has_initial = program.entries[self.task.goal.entry].initial_statics;
        let known = number.map(|id| &program.statics[id]).filter(|it| has_initial || it.read_only);
        let is_followed = |count| count <= MAX_CONTENTS || terms.value(cell.offset).is_some();
        let Some(object) = known.filter(|it| is_followed(it.contents.len())) else {
            return self.unknown(0, cell);
        };
        let mut loaded =
            if object.fill == Fill::Zero { self.zero(cell) } else { self.unknown(0, cell) };
        let mut nowhere = self.start();
        for initial in &object.contents {
            let value = nowhere.evaluate(&program.terms, initial.value);
            let (offset, access) = (terms.integer(initial.offset), initial.access);
            let stored = Cell { offset, access, is_pointer: value.object.is_some(), ..cell };
            let value = normal(&mut nowhere.ranges, value, access.width.into());
            loaded = self.past_store(0, cell, (stored, value), |_| loaded);
        }
        _ = self.work(object.contents.len());
        loaded
    }

    fn zero(&self, cell: Cell) -> Loaded {
        let sort = if cell.is_pointer { self.program.pointer_sort() } else { Sort::Int };
        (Value::zero(self.terms, sort), Range::new(0, 0))
    }

    fn unknown(&self, node: usize, cell: Cell) -> Loaded {
        let part = |part: u8, range: Range| {
            let function = Function::Contents { node, access: cell.access, part };
            let symbol = self.symbols.apply(
                function,
                &[cell.object, cell.offset],
                Sort::Int,
                self.nodes[node].1,
            );
            self.symbols.confine(symbol, range)
        };
        let range = Range::of_type(cell.access.width.into(), true);
        let object = cell.is_pointer.then(|| part(2, Range::of_type(Sort::OBJECT.width(), false)));
        (Value { term: part(cell.is_pointer.into(), range.clone()), object }, range)
    }
}

/// The value as a signed number, unless it is plainly an unsigned one.
fn normal(ranges: &mut Ranges<'_>, value: Value, width: u32) -> Loaded {
    let is_signed = value.object.is_some()
        || ranges.fits(value.term, width, true)
        || !ranges.fits(value.term, width, false);
    let term = ranges.read(value.term, width, is_signed);
    (Value { term, ..value }, ranges.of(term).unwrap_or_else(|| Range::of_type(width, is_signed)))
}
