//! What all the states of one analysis share: the terms, and what each symbol stands for.

use std::cell::Cell;

use quod_logic::{Kind, Sort, Symbol, Term, Terms};

use crate::linear::{INFINITE, finite};
use crate::numbers::{Range, Reading};

/// How many terms one operation may visit. Past that, they are unknown.
const FUEL: u32 = 2000;

/// How the values of a symbol are read as mathematical integers. For a pointer, its offsets are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Number {
    pub sort: Sort,
    /// Signed for an unbounded integer. For bit-vectors, either is sound.
    pub reading: Reading,
}

pub struct Space {
    pub terms: Terms,
    /// By symbol.
    numbers: Vec<Number>,
    /// By symbol. Octagons and equalities relate only the symbols of one pack.
    packs: Vec<u32>,
    /// The most members of a bounded set.
    pub(super) set_size: usize,
    fuel: Cell<u32>,
}

impl Space {
    /// `symbols` gives the number and the pack of each, in order.
    pub fn new(
        terms: Terms,
        symbols: impl IntoIterator<Item = (Number, u32)>,
        set_size: usize,
    ) -> Space {
        let (numbers, packs) = symbols.into_iter().unzip();
        Space { terms, numbers, packs, set_size, fuel: Cell::new(FUEL) }
    }

    pub fn number(&self, symbol: Symbol) -> Number {
        self.numbers[symbol.0 as usize]
    }

    pub(super) fn pack(&self, symbol: Symbol) -> u32 {
        self.packs[symbol.0 as usize]
    }

    pub(super) fn refuel(&self) {
        self.fuel.set(FUEL);
    }

    /// The shape of a term, while there is fuel to look at it.
    pub(super) fn visit(&self, term: Term) -> Option<Kind> {
        self.fuel.set(self.fuel.get().checked_sub(1)?);
        Some(self.terms.kind(term))
    }
}

impl Number {
    /// Whether it can be in a linear form.
    pub fn is_linear(self) -> bool {
        (2..=Range::MAX_WIDTH).contains(&Range::width_of(self.sort))
    }

    pub(super) fn any(self) -> Range {
        Range::any(Range::width_of(self.sort))
    }

    pub(super) fn limits(self) -> (i128, i128) {
        match self.sort {
            Sort::Int => (-INFINITE, INFINITE),
            sort => self.reading.limits(sort.width().min(Range::MAX_WIDTH)),
        }
    }

    pub(super) fn bounds(self, range: Range) -> (i128, i128) {
        if self.sort != Sort::Int {
            return range.bounds(self.reading);
        }
        let (low, high) = range.ends();
        (low.unwrap_or(-INFINITE), high.unwrap_or(INFINITE))
    }

    pub(super) fn between(self, low: i128, high: i128) -> Range {
        match self.sort {
            Sort::Int => Range::integers_between(finite(low), finite(high)),
            sort => Range::between(sort.width(), self.reading, low, high),
        }
    }

    /// The same values. An unbounded integer has each missing end as far out as it can be.
    pub(super) fn normal(self, range: Range) -> Range {
        if self.sort == Sort::Int { range.stretched() } else { range }
    }

    /// Covers the common members, if there may be any.
    pub(super) fn meet(self, a: Range, b: Range) -> Option<Range> {
        let common = Some(a.meet(b)).filter(|common| !common.is_empty())?;
        Some(if common == a { a } else { self.normal(common) })
    }
}
