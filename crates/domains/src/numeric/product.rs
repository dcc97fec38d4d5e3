//! The reduced product of some domains: its lattice, assignments, and what it knows.

use quod_logic::{Kind, Sort, Symbol, Term};

use super::catalogue::Part;
use super::{DomainName, Fact, Row, Space, Test, Value};
use crate::linear::{Envelope, Linearise};
use crate::numbers::Range;
use crate::{Domain, Widening};

/// After this many rounds, widening no longer stops at thresholds.
const THRESHOLD_ROUNDS: u32 = 14;

/// A set of states. Operations that find it empty give `None`, and leave it of no further use.
#[derive(Clone)]
pub struct Product<'a> {
    pub(super) space: &'a Space,
    pub(super) parts: Vec<Part>,
}

impl<'a> Product<'a> {
    /// Covers all states.
    pub fn any(space: &'a Space, domains: &[DomainName]) -> Self {
        Product { space, parts: domains.iter().copied().map(Part::any).collect() }
    }

    /// Covers the symbol's values, by all the domains. It may be empty.
    pub fn range(&self, symbol: Symbol) -> Range {
        let number = self.space.number(symbol);
        let ranges = self.parts.iter().filter_map(|part| part.range(self.space, symbol));
        ranges.reduce(Range::meet).map_or(number.any(), |range| number.normal(range))
    }

    /// The symbol may now have any value.
    pub fn forget(&mut self, symbol: Symbol) {
        self.parts.iter_mut().for_each(|part| part.forget(self.space, symbol));
    }

    pub fn assign(&mut self, symbol: Symbol, term: Term) -> Option<()> {
        self.space.refuel();
        self.assign_term(symbol, term)
    }

    fn assign_term(&mut self, symbol: Symbol, term: Term) -> Option<()> {
        let (space, number) = (self.space, self.space.number(symbol));
        if let Some(Kind::Ite(condition, a, b)) = space.visit(term) {
            return self.split(condition, |state, holds| {
                state.assign_term(symbol, if holds { a } else { b })
            });
        }
        let mut value = Value { term, range: self.values(term), exact: None, modular: None };
        if number.is_linear() && space.terms.value(term).is_none() {
            let (exact, modular) = match number.sort {
                Sort::Int => (self.integer_form(term), self.linear_integer(term)),
                _ => (Some(self.exactly(term, number.reading)), self.linearised(term)),
            };
            value.exact = exact.filter(Envelope::has_symbols);
            value.modular = modular.and_then(|form| form.exact());
        }
        if let Some(exact) = value.exact {
            let [low, high] = [exact.negated(), exact].map(|it| self.maximum(&it, i128::MIN));
            value.range = number.meet(value.range, number.between(-low, high))?;
        }
        (!value.range.is_empty()).then_some(())?;
        let forms = value.exact.iter().flat_map(|exact| [&exact.low, &exact.high]);
        let bounds = self.bounds_of(forms.flat_map(|form| form.terms()));
        self.parts.iter_mut().for_each(|part| part.assign(space, symbol, &value, &bounds));
        Some(())
    }

    /// Keeps the states that `other` covers too.
    pub fn meet(&mut self, other: &Self) -> Option<()> {
        self.parts.iter_mut().zip(&other.parts).try_for_each(|(own, other)| own.meet(other))
    }

    /// Each holds in all its states. Many follow from others.
    pub fn facts(&self) -> Vec<Fact> {
        let mut facts = Vec::new();
        self.parts.iter().for_each(|part| part.facts(self.space, &mut facts));
        facts
    }

    /// Forgets the symbols that fail the test. Where equations allow, the inequalities that have
    /// them are first written without them.
    pub fn retain(&mut self, test: impl Fn(Symbol) -> bool) {
        let facts = self.facts();
        let mut hidden: Vec<_> =
            facts.iter().flat_map(Fact::symbols).filter(|&it| !test(it)).collect();
        hidden.sort();
        hidden.dedup();
        let inequalities = facts.iter().flat_map(|fact| self.inequalities(fact));
        let implied: Vec<_> =
            inequalities.filter_map(|form| self.rewritten_over(&form, &test)).collect();
        hidden.into_iter().for_each(|symbol| self.forget(symbol));
        for form in implied {
            // If it shows the state to be empty, it is still sound to go on.
            let before = self.clone();
            if self.row_maximum(&form, 0) > 0 && self.impose(&Test::AtMostZero(form)).is_none() {
                *self = before;
            }
        }
    }

    fn inequalities(&self, fact: &Fact) -> Vec<Row> {
        match *fact {
            Fact::AtMost(form) => vec![form],
            Fact::Within(symbol, range) => {
                let (number, own) = (self.space.number(symbol), Row::symbol(symbol));
                let ((least, most), (low, high)) = (number.limits(), number.bounds(range));
                let above = (high < most).then(|| own.offset(-high));
                above.into_iter().chain((low > least).then(|| own.negated().offset(low))).collect()
            }
            _ => Vec::new(),
        }
    }
}

/// The domains are not reduced here: that could undo a widening, and the iteration might not end.
impl Domain for Product<'_> {
    fn is_within(&self, other: &Self) -> bool {
        self.parts.iter().zip(&other.parts).all(|(own, other)| own.is_within(other))
    }

    fn join(&mut self, other: Self) {
        self.parts.iter_mut().zip(other.parts).for_each(|(own, other)| own.join(other));
    }

    fn widen(&mut self, other: &Self, mut how: Widening<'_>) -> bool {
        if how.round < how.delay {
            return self.cover(other.clone());
        } else if how.round >= THRESHOLD_ROUNDS {
            how.thresholds = &[];
        }
        let parts = self.parts.iter_mut().zip(&other.parts);
        parts.fold(false, |has_grown, (own, other)| own.widen(other, how) | has_grown)
    }

    fn narrow(&mut self, other: Self) -> bool {
        let mut common = self.clone();
        common.meet(&other).is_some() && {
            let parts = self.parts.iter_mut().zip(common.parts);
            parts.fold(false, |has_shrunk, (own, common)| own.narrow(common) | has_shrunk)
        }
    }
}
