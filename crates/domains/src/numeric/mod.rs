//! Domains of numbers, and their reduced product.
//!
//! A [`Product`] turns terms into ranges and linear forms in which nothing wraps. A single domain
//! sees only those, so it is sound for machine integers without knowing their operators.

mod catalogue;
mod conditions;
mod domains;
mod evaluate;
mod facts;
mod pointwise;
mod product;
mod reduce;
mod space;

pub use catalogue::DomainName;
pub use facts::Fact;
pub use product::Product;
use quod_logic::{Symbol, Term};
pub use space::{Number, Space};

use crate::Domain;
use crate::linear::{Envelope, Form, INFINITE};
use crate::numbers::Range;

/// The most symbols in one form.
const ROOM: usize = 12;

pub type Row = Form<ROOM>;

/// The least and greatest value of each symbol, by all the domains of a product.
type Bounds<'a> = &'a dyn Fn(Symbol) -> (i128, i128);

/// A [`Domain`] whose states give a value to each symbol of a [`Space`]. The default covers all.
///
/// Doing nothing is sound for each method that has a default. `None` means that no state is left.
trait Numeric: Domain + Default {
    /// Keeps the states that `other` covers too.
    fn meet(&mut self, other: &Self) -> Option<()>;

    /// The symbol may now have any value.
    fn forget(&mut self, space: &Space, symbol: Symbol);

    fn assign(&mut self, space: &Space, symbol: Symbol, value: &Value, bounds: Bounds<'_>);

    /// Says what it knows.
    fn facts(&self, space: &Space, facts: &mut Vec<Fact>);

    /// Covers the symbol's values.
    fn range(&self, _: &Space, _: Symbol) -> Option<Range> {
        None
    }

    /// Keeps the states in which the symbol is in the range.
    fn restrict(&mut self, _: &Space, _: Symbol, _: Range) -> Option<()> {
        Some(())
    }

    /// Keeps the states that pass the test.
    fn assume(&mut self, _: &Space, _: &Test, _: Bounds<'_>) -> Option<()> {
        Some(())
    }

    /// An upper bound of the form.
    fn maximum(&self, _: &Space, _: &Row, _: Bounds<'_>) -> i128 {
        INFINITE
    }

    /// Forms that are zero and have the symbol and others in them.
    fn equations(&self, _: &Space, _: Symbol, _found: &mut Vec<Row>) {}

    /// The symbols whose ranges may shrink when this one's does.
    fn neighbours(&self, _: &Space, _: Symbol, _found: &mut Vec<Symbol>) {}
}

/// What is assigned, in each of the ways that a domain may want it.
struct Value {
    term: Term,
    range: Range,
    /// Bounds on the number that the target will stand for.
    exact: Option<Envelope<ROOM>>,
    /// A form whose low bits are those of the term.
    modular: Option<Row>,
}

enum Test {
    /// A comparison has this truth value.
    Atom(Term, bool),
    AtMostZero(Row),
    Zero(Row),
    /// Whether the low `width` bits of the form are zero.
    WrapsToZero {
        form: Row,
        width: u32,
        holds: bool,
    },
}
