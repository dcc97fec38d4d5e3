//! What a translation asks of the engine that it is for.

use quod_ir::{Access, Moment};
use quod_logic::{Bounds, Sort, Term, Terms};

use super::Truth;

/// Each answer has a default that says nothing. A pair is a value, and where it is exact.
pub trait Host {
    fn bounds(&self, terms: &Terms, term: Term) -> Bounds {
        terms.bounds(term)
    }

    /// The condition, or its value if that is known.
    fn settle(&self, condition: Term) -> Term {
        condition
    }

    /// A symbol that occurs nowhere else.
    fn fresh(&mut self, _sort: Sort) -> Option<Term> {
        None
    }

    /// A number that tells the pointer's object from all others. A null pointer is in none.
    fn object(&mut self, _pointer: Term) -> Option<(Term, Term)> {
        None
    }

    fn size_of(&mut self, _at: Moment, _pointer: Term) -> Option<(Term, Term)> {
        None
    }

    fn load(&mut self, _at: Moment, _pointer: Term, _: Access, _: Sort) -> Option<(Term, Term)> {
        None
    }

    /// It matters only where `size` is positive.
    fn is_accessible(&mut self, _at: Moment, _pointer: Term, _size: Term, _write: bool) -> Truth {
        Truth::UNKNOWN
    }

    /// It matters only where the bits are accessible.
    fn is_written(&mut self, _at: Moment, _pointer: Term, _: Access) -> Truth {
        Truth::UNKNOWN
    }

    fn is_freeable(&mut self, _at: Moment, _pointer: Term) -> Truth {
        Truth::UNKNOWN
    }

    /// For each object that may have changed, a pointer into it with a fresh offset, and whether
    /// the byte there has changed.
    fn changes(&mut self, _since: Moment, _until: Moment) -> Option<Vec<(Term, Term)>> {
        None
    }
}

/// For a translation that holds in every state.
pub struct NoMemory;

impl Host for NoMemory {}
