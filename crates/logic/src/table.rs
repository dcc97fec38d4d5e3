//! The store of hash-consed terms.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use num_bigint::BigInt;
use rustc_hash::FxBuildHasher;

use crate::{BinaryOp, Bounds, Sort, UnaryOp, integer};

/// A term of one [`TermTable`]. Equal terms have equal ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Term(u32);

/// A free variable. Whoever builds the terms numbers them, and keeps each to one sort.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Symbol(pub u32);

/// A free array, which is only read: an uninterpreted function of one bit-vector.
/// Whoever builds the terms keeps each to one sort of index and one of element.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ArrayId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Const(u128),
    Symbol(Symbol),
    Unary(UnaryOp, Term),
    Binary(BinaryOp, Term, Term),
    Ite(Term, Term, Term),
    Select(ArrayId, Term),
    /// An array, an index, and the value that it now has there.
    Store(Term, Term, Term),
}

/// [`Kind`] without the alignment of `u128`, which would double the size of a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Packed {
    Const([u8; 16]),
    Symbol(Symbol),
    Unary(UnaryOp, Term),
    Binary(BinaryOp, Term, Term),
    Ite(Term, Term, Term),
    Select(ArrayId, Term),
    Store(Term, Term, Term),
}

#[derive(Clone, Debug)]
struct Node {
    packed: Packed,
    sort: Sort,
    bounds: Bounds,
}

/// Terms to read. [`Terms`](crate::Terms) builds them.
#[derive(Clone, Debug)]
pub struct TermTable {
    nodes: Vec<Node>,
    index: HashTable<Term>,
    has_unbounded: bool,
}

impl Term {
    pub const FALSE: Term = Term(0);
    pub const TRUE: Term = Term(1);

    /// Ids are dense, so a vector can serve as a map from terms.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl From<bool> for Term {
    fn from(value: bool) -> Term {
        Term(value.into())
    }
}

impl Kind {
    pub fn operands(self) -> impl DoubleEndedIterator<Item = Term> {
        let (operands, count) = match self {
            Kind::Const(_) | Kind::Symbol(_) => ([Term::FALSE; 3], 0),
            Kind::Unary(_, a) | Kind::Select(_, a) => ([a; 3], 1),
            Kind::Binary(_, a, b) => ([a, b, b], 2),
            Kind::Ite(a, b, c) | Kind::Store(a, b, c) => ([a, b, c], 3),
        };
        operands.into_iter().take(count)
    }
}

impl Default for TermTable {
    fn default() -> Self {
        let mut table = Self { nodes: Vec::new(), index: HashTable::new(), has_unbounded: false };
        table.intern(Kind::Const(0), Sort::Bool);
        table.intern(Kind::Const(1), Sort::Bool);
        table
    }
}

impl TermTable {
    #[inline]
    pub fn kind(&self, term: Term) -> Kind {
        match self.nodes[term.index()].packed {
            Packed::Const(bytes) => Kind::Const(u128::from_ne_bytes(bytes)),
            Packed::Symbol(symbol) => Kind::Symbol(symbol),
            Packed::Unary(op, a) => Kind::Unary(op, a),
            Packed::Binary(op, a, b) => Kind::Binary(op, a, b),
            Packed::Ite(a, b, c) => Kind::Ite(a, b, c),
            Packed::Select(array, index) => Kind::Select(array, index),
            Packed::Store(a, b, c) => Kind::Store(a, b, c),
        }
    }

    #[inline]
    pub fn sort(&self, term: Term) -> Sort {
        self.nodes[term.index()].sort
    }

    #[inline]
    pub fn value(&self, term: Term) -> Option<u128> {
        match self.nodes[term.index()].packed {
            Packed::Const(bytes) => Some(u128::from_ne_bytes(bytes)),
            _ => None,
        }
    }

    /// The value of a constant of sort `Int`.
    pub fn integer_value(&self, term: Term) -> Option<BigInt> {
        self.value(term).filter(|_| self.sort(term) == Sort::Int).and_then(integer::try_decode)
    }

    #[inline]
    pub fn bounds(&self, term: Term) -> Bounds {
        self.nodes[term.index()].bounds
    }

    /// How many terms there are; every [`Term::index`] is below it.
    pub fn count(&self) -> usize {
        self.nodes.len()
    }

    /// Whether any term is an unbounded integer or an array.
    pub fn has_unbounded(&self) -> bool {
        self.has_unbounded
    }

    /// Drops the terms that were added since it was cloned from `original`.
    pub fn rewind_to(&mut self, original: &TermTable) {
        for (index, node) in self.nodes.iter().enumerate().skip(original.count()) {
            let hash = FxBuildHasher.hash_one((node.packed, node.sort));
            if let Ok(entry) = self.index.find_entry(hash, |term| term.index() == index) {
                entry.remove();
            }
        }
        self.nodes.truncate(original.count());
        self.has_unbounded = original.has_unbounded;
    }

    /// The term with exactly this shape, unsimplified.
    pub(crate) fn intern(&mut self, kind: Kind, sort: Sort) -> Term {
        let packed = match kind {
            Kind::Const(value) => Packed::Const(value.to_ne_bytes()),
            Kind::Symbol(symbol) => Packed::Symbol(symbol),
            Kind::Unary(op, a) => Packed::Unary(op, a),
            Kind::Binary(op, a, b) => Packed::Binary(op, a, b),
            Kind::Ite(a, b, c) => Packed::Ite(a, b, c),
            Kind::Select(array, index) => Packed::Select(array, index),
            Kind::Store(a, b, c) => Packed::Store(a, b, c),
        };
        let key = |term: &Term| (self.nodes[term.index()].packed, self.nodes[term.index()].sort);
        let hash = FxBuildHasher.hash_one((packed, sort));
        if let Some(&term) = self.index.find(hash, |term| key(term) == (packed, sort)) {
            return term;
        }
        let term = Term(self.nodes.len() as u32);
        self.index.insert_unique(hash, term, |term| FxBuildHasher.hash_one(key(term)));
        let bounds = Bounds::of(kind, sort, |operand| (self.bounds(operand), self.sort(operand)));
        self.has_unbounded |= sort.is_unbounded();
        self.nodes.push(Node { packed, sort, bounds });
        term
    }

    /// Visits the terms under `root` that are not yet `done`, operands first.
    /// `visit` must leave its term done.
    pub fn post_order<S>(
        &self,
        root: Term,
        state: &mut S,
        done: impl Fn(&S, Term) -> bool,
        mut visit: impl FnMut(&mut S, Term),
    ) {
        if done(state, root) {
            return;
        }
        let mut stack = vec![(root, false)];
        while let Some((term, expanded)) = stack.pop() {
            if expanded {
                visit(state, term);
            } else if !done(state, term) {
                stack.push((term, true));
                stack.extend(self.kind(term).operands().rev().map(|operand| (operand, false)));
            }
        }
    }

    /// Visits each symbol of `root` at least once.
    pub fn for_each_symbol(&self, root: Term, mut visit: impl FnMut(Symbol)) {
        // Most terms are tiny, so sharing is tracked only once a walk has grown long.
        const UNTRACKED: usize = 32;
        let mut seen = rustc_hash::FxHashSet::default();
        let (mut next, mut pending, mut steps) = (Some(root), Vec::new(), 0);
        while let Some(term) = next.take().or_else(|| pending.pop()) {
            steps += 1;
            match self.kind(term) {
                Kind::Symbol(symbol) => visit(symbol),
                kind if steps <= UNTRACKED || seen.insert(term) => {
                    let mut operands = kind.operands();
                    next = operands.next();
                    pending.extend(operands.filter(|&operand| self.value(operand).is_none()));
                }
                _ => {}
            }
        }
    }
}
