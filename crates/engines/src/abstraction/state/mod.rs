//! The abstract state: a reduced product of ranges, points-to sets, notes, relations and objects.
//!
//! Operations that may find the state empty give `None` then, and leave it of no further use.

mod access;
mod assign;
mod assume;
mod evaluate;
mod integers;
mod join;
mod lifetime;
mod linearise;
mod notes;
mod pointers;
mod project;
mod refine;
mod strings;
#[cfg(test)]
mod tests;
mod write;

use std::rc::Rc;

use notes::Note;
use quod_domains::Trie;
use quod_domains::numbers::Range;
use quod_logic::{Sort, Symbol};

use super::context::Context;
use super::memory::{Object, ObjectId, Targets, Value};
use super::places::Role;
use super::relations::{INFINITE, Relations};

/// Copies share nearly everything. Of a symbol that it does not list, nothing is known.
#[derive(Clone)]
pub struct State<'a> {
    context: &'a Context<'a>,
    /// By symbol. For a pointer, its offset.
    numbers: Trie<Range>,
    targets: Trie<Targets>,
    notes: Rc<Vec<Note>>,
    relations: Rc<Relations>,
    /// A static that is not listed is as it was at the entry. An allocated one does not exist.
    objects: Trie<Object>,
    /// If this heap object is alive, this symbol points into it.
    holders: Rc<Vec<(ObjectId, Symbol)>>,
}

/// Beyond any value that the size of an object that does not exist is given.
const UNBOUNDED: i128 = 1 << 80;

impl<'a> State<'a> {
    fn unknown(context: &'a Context<'a>) -> Self {
        State {
            context,
            numbers: Trie::default(),
            targets: Trie::default(),
            notes: Rc::default(),
            relations: Rc::default(),
            objects: Trie::default(),
            holders: Rc::default(),
        }
    }

    /// Where every execution starts.
    pub fn initial(context: &'a Context<'a>) -> Self {
        let mut state = State::unknown(context);
        for &id in context.globals {
            state.put(id.into(), Value::zero(context.program.variables[id].sort));
        }
        state.find_initial_terminators();
        state
    }

    pub fn range(&self, symbol: Symbol) -> Range {
        let any = || Range::any(Range::width_of(self.context.place(symbol).sort));
        self.numbers.get(symbol.0).copied().unwrap_or_else(any)
    }

    pub fn pointees(&self, symbol: Symbol) -> Targets {
        self.targets.get(symbol.0).cloned().unwrap_or(Targets::Any)
    }

    pub fn is_zero(&self, symbol: Symbol) -> bool {
        self.range(symbol).value() == Some(0)
            && (!self.context.place(symbol).sort.is_pointer()
                || self.pointees(symbol).all(ObjectId::is_null))
    }

    pub fn relations(&self) -> &Relations {
        &self.relations
    }

    /// The bounds of the number that the symbol stands for in relations.
    pub fn bounds(&self, symbol: Symbol) -> (i128, i128) {
        let place = self.context.place(symbol);
        if place.sort == Sort::Int {
            let (low, high) = self.range(symbol).ends();
            return (low.unwrap_or(-INFINITE), high.unwrap_or(INFINITE));
        }
        match (self.numbers.get(symbol.0), place.role) {
            (Some(range), _) => range.bounds(place.reading),
            (None, Role::Size(_) | Role::Prefix(_) | Role::Terminator(_)) => {
                (-UNBOUNDED, UNBOUNDED)
            }
            (None, _) => place.reading.limits(place.sort.width().min(Range::MAX_WIDTH)),
        }
    }

    fn object(&self, id: ObjectId) -> Option<&Object> {
        let unlisted =
            || self.objects.get(self.context.supplied(id).and(self.context.unlisted())?.0);
        self.objects.get(id.0).or_else(unlisted).or_else(|| self.context.initial(id))
    }

    fn put(&mut self, symbol: Symbol, value: Value) {
        self.numbers.set(symbol.0, Some(value.number));
        self.targets.set(symbol.0, value.targets.filter(|targets| *targets != Targets::Any));
    }
}
