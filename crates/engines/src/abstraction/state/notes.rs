//! Terms that a state remembers for as long as their symbols keep their values.

use std::mem::discriminant;
use std::rc::Rc;

use quod_ir::Access;
use quod_logic::{Kind, Symbol, Term};

use super::State;
use crate::abstraction::context::bit;

/// Of each kind. The oldest make way.
const MAX_NOTES: usize = 24;
const MAX_SIZE: u32 = 48;
const MAX_EXPANSIONS: u32 = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Note {
    pub claim: Claim,
    pub term: Term,
    /// The term's footprint.
    symbols: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Claim {
    /// The symbol equals the term.
    Defines(Symbol),
    /// The term has this truth value.
    Is(bool),
    /// A load through the term gives this ghost.
    PointsTo(Symbol, Access),
}

impl Claim {
    fn subject(self) -> Option<Symbol> {
        match self {
            Claim::Defines(symbol) | Claim::PointsTo(symbol, _) => Some(symbol),
            Claim::Is(_) => None,
        }
    }
}

impl State<'_> {
    pub(super) fn definition(&self, symbol: Symbol) -> Option<Term> {
        self.notes.iter().find(|note| note.claim == Claim::Defines(symbol)).map(|note| note.term)
    }

    /// Each ghost of memory, with its pointer.
    pub(super) fn contents(&self) -> impl Iterator<Item = (Symbol, Term, Access)> {
        self.notes.iter().filter_map(|note| match note.claim {
            Claim::PointsTo(ghost, access) => Some((ghost, note.term, access)),
            _ => None,
        })
    }

    fn noted(&self, claim: Claim, term: Term) -> Option<Note> {
        let footprint = self.context.footprint(term);
        let is_circular =
            |own| footprint.symbols & bit(own) != 0 && self.context.mentions(term, own);
        (footprint.size <= MAX_SIZE && !claim.subject().is_some_and(is_circular)).then_some(Note {
            claim,
            term,
            symbols: footprint.symbols,
        })
    }

    /// Gives whether it is remembered.
    pub(super) fn remember(&mut self, claim: Claim, term: Term) -> bool {
        let Some(note) = self.noted(claim, term) else { return false };
        if !self.notes.contains(&note) {
            let notes = Rc::make_mut(&mut self.notes);
            notes.push(note);
            let is_alike = |old: &Note| discriminant(&old.claim) == discriminant(&claim);
            if notes.iter().filter(|old| is_alike(old)).count() > MAX_NOTES
                && let Some(oldest) = notes.iter().position(is_alike)
                && let Claim::PointsTo(ghost, _) = notes.remove(oldest).claim
            {
                self.forget(ghost);
            }
        }
        self.notes.contains(&note)
    }

    /// Keeps the notes all of whose symbols pass the test.
    pub(super) fn retain_notes(&mut self, test: impl Fn(Symbol) -> bool) {
        let terms = self.context.terms.table();
        Rc::make_mut(&mut self.notes).retain(|note| {
            let mut passes = note.claim.subject().is_none_or(&test);
            terms.for_each_symbol(note.term, |symbol| passes &= test(symbol));
            passes
        });
    }

    /// `term`, with the symbols that have definitions replaced by them.
    pub(super) fn expanded(&self, mut term: Term) -> Term {
        for _ in 0..MAX_EXPANSIONS {
            if self.context.footprint(term).size > MAX_SIZE {
                break;
            }
            match self.substituted(term, &|symbol| self.definition(symbol)) {
                new if new == term => break,
                new => term = new,
            }
        }
        term
    }

    /// The term is small.
    fn substituted(&self, term: Term, new: &impl Fn(Symbol) -> Option<Term>) -> Term {
        let terms = &self.context.terms;
        match terms.kind(term) {
            Kind::Const(_) => term,
            Kind::Symbol(symbol) => new(symbol).unwrap_or(term),
            kind => {
                let mut operands = [(term, term); 3];
                for (slot, operand) in operands.iter_mut().zip(kind.operands()) {
                    *slot = (operand, self.substituted(operand, new));
                }
                if operands.iter().all(|(old, new)| old == new) {
                    return term;
                }
                let replaced =
                    |old| operands.iter().find(|pair| pair.0 == old).map_or(old, |p| p.1);
                terms.rebuild(kind, terms.sort(term), replaced)
            }
        }
    }

    /// The symbol has lost its value. Notes go on with another term for that value, such as the
    /// one that `otherwise` gives, or are dropped.
    pub(super) fn detach(&mut self, symbol: Symbol, otherwise: impl FnOnce() -> Option<Term>) {
        let context = self.context;
        let reads =
            |note: &Note| note.symbols & bit(symbol) != 0 && context.mentions(note.term, symbol);
        let old = self.definition(symbol);
        if old.is_some() {
            Rc::make_mut(&mut self.notes).retain(|note| note.claim != Claim::Defines(symbol));
        }
        if !self.notes.iter().any(reads) {
            return;
        }
        let copy = || {
            self.notes.iter().find_map(|note| match note.claim {
                Claim::Defines(copy) if context.terms.kind(note.term) == Kind::Symbol(symbol) => {
                    Some(context.term(copy))
                }
                _ => None,
            })
        };
        let old = old.or_else(otherwise).or_else(copy);
        let (mut kept, mut lost) = (Vec::with_capacity(self.notes.len()), Vec::new());
        for note in self.notes.iter() {
            let rewritten = |old| {
                let term = self.substituted(note.term, &|other| (other == symbol).then_some(old));
                self.noted(note.claim, term)
            };
            match (if reads(note) { old.and_then(rewritten) } else { Some(*note) }, note.claim) {
                (Some(note), _) => kept.push(note),
                (None, Claim::PointsTo(ghost, _)) => lost.push(ghost),
                (None, _) => {}
            }
        }
        self.notes = Rc::new(kept);
        lost.into_iter().for_each(|ghost| self.forget(ghost));
    }
}
