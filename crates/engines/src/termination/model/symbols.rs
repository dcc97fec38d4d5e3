//! The unknowns of a model: when each arose, and what is known of it.

use std::cell::{Cell, RefCell};

use quod_logic::{Kind, Sort, Symbol, Term, Terms};
use rustc_hash::{FxHashMap, FxHashSet};

use super::ranges::Range;
use crate::transitions::Substitution;

const ARITHMETIC_WIDTH: u32 = 32;

#[derive(Default)]
pub struct Symbols {
    pub terms: Terms,
    known: RefCell<Vec<Known>>,
    /// It grows at the head of each cycle.
    epoch: Cell<u32>,
    epochs: RefCell<FxHashMap<Term, u32>>,
    /// Whether a cycle is being executed, so that checks are not taken to pass.
    pub is_in_cycle: Cell<bool>,
    excesses: RefCell<FxHashSet<Term>>,
    applications: RefCell<FxHashMap<(Function, Vec<Term>), Term>>,
}

struct Known {
    epoch: u32,
    /// The values that it has in executions. The solver does not hear of it.
    range: Option<Range>,
    /// Whatever the older symbols are, some value of this one makes it true.
    fact: Term,
}

/// A function that the solver knows only by some facts.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Function {
    Product,
    Quotient,
    Remainder,
    /// An operator on so many bits, with a result of this sort.
    Unary(quod_logic::UnaryOp, u32, Sort),
    Binary(quod_logic::BinaryOp, u32),
    Base,
    Excess(u32),
    /// What a node of memory holds, where nothing is known to be stored.
    Contents {
        node: usize,
        access: quod_ir::Access,
        part: u8,
    },
}

impl Symbols {
    pub fn epoch(&self) -> u32 {
        self.epoch.get()
    }

    pub fn next_epoch(&self) -> u32 {
        self.epoch.set(self.epoch() + 1);
        self.epoch()
    }

    pub fn fresh(&self, sort: Sort) -> Term {
        self.fresh_in(self.epoch(), sort, None)
    }

    pub fn fresh_in(&self, epoch: u32, sort: Sort, range: Option<Range>) -> Term {
        let mut known = self.known.borrow_mut();
        known.push(Known { epoch, range, fact: Term::TRUE });
        self.terms.symbol(Symbol(known.len() as u32 - 1), sort)
    }

    /// An integer that the solver too knows to be in `range`.
    pub fn within(&self, range: Range) -> Term {
        self.confine(self.fresh(Sort::Int), range)
    }

    /// A number of this type that a cycle may change. The solver is told the range only of one that
    /// arithmetic gives directly: a narrower one may leave it after a failed check of an index.
    pub fn changing(&self, epoch: u32, width: u32, is_signed: bool) -> Term {
        let range = Range::of_type(width, is_signed);
        let symbol = self.fresh_in(epoch, Sort::Int, Some(range.clone()));
        if width >= ARITHMETIC_WIDTH { self.confine(symbol, range) } else { symbol }
    }

    pub fn confine(&self, symbol: Term, range: Range) -> Term {
        self.set_fact(symbol, range.contains(&self.terms, symbol));
        self.update(symbol, |known| known.range = Some(range));
        symbol
    }

    /// The one symbol for this application. It is as old as its arguments, but not before `epoch`.
    pub fn apply(&self, function: Function, arguments: &[Term], sort: Sort, epoch: u32) -> Term {
        let mut applications = self.applications.borrow_mut();
        *applications.entry((function, arguments.to_vec())).or_insert_with(|| {
            let epoch = arguments.iter().map(|&it| self.epoch_of(it)).fold(epoch, u32::max);
            self.fresh_in(epoch, sort, None)
        })
    }

    /// What takes `exact` to the result of an operation on this signed type: 0 if it fits, as it
    /// does in executions, and otherwise anything that gives a value of the type.
    pub fn excess(&self, exact: Term, width: u32) -> Term {
        let (terms, range) = (&self.terms, Range::of_type(width, true));
        let excess = self.apply(Function::Excess(width), &[exact], Sort::Int, 0);
        let (is_none, result) = (terms.eq(excess, terms.integer(0)), terms.int_add(exact, excess));
        self.set_fact(
            excess,
            terms.ite(range.contains(terms, exact), is_none, range.contains(terms, result)),
        );
        self.update(excess, |known| known.range = Some(Range::new(0, 0)));
        self.excesses.borrow_mut().insert(excess);
        excess
    }

    /// `term` where nothing overflows. Guesses are made from this.
    pub fn without_excess(&self, term: Term) -> Term {
        let mut own = self.symbols_of(&[term], false);
        own.retain(|symbol| self.excesses.borrow().contains(symbol));
        self.substitution(own.into_iter().map(|it| (it, self.terms.integer(0)))).apply(term)
    }

    pub fn set_fact(&self, symbol: Term, fact: Term) {
        self.update(symbol, |known| known.fact = fact);
    }

    fn update(&self, symbol: Term, change: impl FnOnce(&mut Known)) {
        if let Kind::Symbol(symbol) = self.terms.kind(symbol) {
            change(&mut self.known.borrow_mut()[symbol.0 as usize]);
        }
    }

    pub fn range(&self, symbol: Symbol) -> Option<Range> {
        self.known.borrow()[symbol.0 as usize].range.clone()
    }

    /// That of its newest symbol.
    pub fn epoch_of(&self, root: Term) -> u32 {
        let (table, known) = (self.terms.table(), self.known.borrow());
        let mut epochs = self.epochs.borrow_mut();
        let visit = |epochs: &mut FxHashMap<Term, u32>, term| {
            let epoch = match table.kind(term) {
                Kind::Symbol(symbol) => known[symbol.0 as usize].epoch,
                kind => kind.operands().map(|operand| epochs[&operand]).max().unwrap_or(0),
            };
            epochs.insert(term, epoch);
        };
        table.post_order(root, &mut *epochs, |epochs, term| epochs.contains_key(&term), visit);
        epochs[&root]
    }

    /// The symbols of `roots`, and with `through_facts` those of their facts in turn.
    pub fn symbols_of(&self, roots: &[Term], through_facts: bool) -> Vec<Term> {
        let (mut pending, mut seen, mut found) = (roots.to_vec(), FxHashSet::default(), Vec::new());
        while let Some(term) = pending.pop() {
            match self.terms.kind(term) {
                _ if !seen.insert(term) => {}
                Kind::Symbol(_) => {
                    found.push(term);
                    pending.extend(through_facts.then(|| self.fact(term)));
                }
                kind => pending.extend(kind.operands()),
            }
        }
        found.sort();
        found
    }

    fn fact(&self, symbol: Term) -> Term {
        match self.terms.kind(symbol) {
            Kind::Symbol(symbol) => self.known.borrow()[symbol.0 as usize].fact,
            _ => Term::TRUE,
        }
    }

    /// All that is known of the symbols of `roots`.
    pub fn facts(&self, roots: &[Term]) -> Term {
        self.terms.all(self.symbols_of(roots, true).into_iter().map(|symbol| self.fact(symbol)))
    }

    pub fn substitution(&self, pairs: impl IntoIterator<Item = (Term, Term)>) -> Substitution<'_> {
        let pairs = pairs.into_iter().filter_map(|(symbol, value)| match self.terms.kind(symbol) {
            Kind::Symbol(symbol) => Some((symbol, value)),
            _ => None,
        });
        Substitution::new(&self.terms, pairs)
    }
}
