//! Names for symbols, arrays and objects, by the place in the unrolling where each arises.

use std::cell::RefCell;

use quod_ir::BlockId;
use quod_logic::{ArrayId, Sort, Symbol, Term, Terms};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Name(u32);

/// What tells a name from the others under the same one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Part {
    /// A statement, and so the call that it makes.
    Statement(BlockId, u32),
    Round(BlockId, u32),
    /// The nth thing that a statement asked for.
    Ordinal(u32),
    Object(u32),
    Pointee(Term),
    /// What stands for a product that is left free.
    Product(Term),
    /// The general call of a recursive procedure.
    AnyCall,
    Base,
    Size,
    Sort(Sort),
}

/// A place, in terms that do not depend on the names given out so far.
pub type Route = Vec<Part>;

#[derive(Default)]
pub struct Names {
    names: RefCell<FxHashMap<(Name, Part), Name>>,
    objects: RefCell<FxHashMap<Name, u32>>,
}

impl Names {
    pub fn under(&self, parent: Name, part: Part) -> Name {
        let mut names = self.names.borrow_mut();
        let next = Name(names.len() as u32 + 1);
        *names.entry((parent, part)).or_insert(next)
    }

    pub fn symbol(&self, terms: &Terms, name: Name, sort: Sort) -> Term {
        terms.symbol(Symbol(self.under(name, Part::Sort(sort)).0), sort)
    }

    pub fn array(&self, name: Name, ordinal: u32, element: Sort) -> ArrayId {
        ArrayId(self.under(self.under(name, Part::Ordinal(ordinal)), Part::Sort(element)).0)
    }

    /// Objects are counted apart, so that their numbers stay small.
    pub fn object_index(&self, name: Name) -> u32 {
        let mut objects = self.objects.borrow_mut();
        let next = objects.len() as u32;
        *objects.entry(name).or_insert(next)
    }
}

/// Where the executor is: its calls and rounds, then a statement. No place is reached twice in one
/// unrolling. Most places need no name, so names are made on demand.
#[derive(Default)]
pub struct Place {
    parts: Route,
    /// The names of the first so many parts.
    named: Vec<Name>,
    ordinal: u32,
}

impl Place {
    pub fn enter(&mut self, part: Part) {
        self.parts.push(part);
        self.ordinal = 0;
    }

    pub fn leave(&mut self) {
        self.parts.pop();
        self.named.truncate(self.parts.len());
    }

    pub fn route(&self) -> &Route {
        &self.parts
    }

    pub fn name(&mut self, names: &Names) -> Name {
        for &part in &self.parts[self.named.len()..] {
            self.named.push(names.under(self.named.last().copied().unwrap_or_default(), part));
        }
        self.named.last().copied().unwrap_or_default()
    }

    /// A name that nothing else has. It is for use between entering a place and the next one.
    pub fn fresh(&mut self, names: &Names) -> Name {
        self.ordinal += 1;
        names.under(self.name(names), Part::Ordinal(self.ordinal))
    }
}
