//! Linear forms of terms, and what an inequality between them says of ranges.

use std::rc::Rc;

use quod_domains::linear::{Compare, Linearise};
use quod_domains::numbers::{Range, Reading};
use quod_logic::{Kind, Sort, Symbol, Term, Terms};

use super::State;
use crate::abstraction::places::Role;
use crate::abstraction::relations::{Envelope, Linear};

impl Linearise<4> for State<'_> {
    fn terms(&self) -> &Terms {
        &self.context.terms
    }

    fn visit(&self, term: Term) -> Option<Kind> {
        self.context.visit(term)
    }

    fn is_relational(&self) -> bool {
        self.context.is_relational.get()
    }

    fn values(&self, term: Term) -> Range {
        self.number(term)
    }

    fn decide(&self, condition: Term) -> Option<bool> {
        let is_sure = |&holds: &bool| self.given(condition, !holds).is_none();
        self.truth(condition).or_else(|| [true, false].into_iter().find(is_sure))
    }

    fn reading(&self, symbol: Symbol) -> Reading {
        self.context.place(symbol).reading
    }

    fn form_of(&self, symbol: Symbol) -> Option<Linear> {
        // A symbol that is set once, to a constant, would only crowd the relations.
        let is_fixed = self.context.place(symbol).is_alias && self.range(symbol).value().is_some();
        (!is_fixed).then(|| self.relations.form(symbol))
    }

    fn upper_bound(&self, form: &Linear, enough: i128) -> i128 {
        self.relations.maximum(form, enough, &|symbol| self.bounds(symbol))
    }
}

impl Compare<4> for State<'_> {
    fn confine(&mut self, term: Term, wanted: Range) -> Option<()> {
        self.refine(term, wanted)
    }

    fn assume_at_most(&mut self, number: &Envelope, limit: i128) -> Option<()> {
        let fact = number
            .offset(-limit)
            .low
            .aligned(|symbol| Some(self.numbers.get(symbol.0)?.hull(self.reading(symbol))));
        if self.is_at_most(&fact.negated().into(), -1) {
            return None;
        }
        if fact.arity() > 1 {
            Rc::make_mut(&mut self.relations).add(fact);
        }
        self.tighten(&fact)
    }
}

impl State<'_> {
    /// Whether `a <= b`.
    pub(super) fn precedes(&self, a: &Envelope, b: &Envelope) -> bool {
        a.minus(b).is_some_and(|difference| self.is_at_most(&difference, 0))
    }

    /// Narrows the ranges of the symbols of a form that is at most zero.
    pub(super) fn tighten(&mut self, fact: &Linear) -> Option<()> {
        let slack = fact.negated().maximum(|symbol| self.bounds(symbol));
        if slack < 0 {
            return None;
        }
        if fact.terms().any(|(symbol, _)| self.context.place(symbol).sort == Sort::Int) {
            return self.tighten_integers(fact);
        }
        for (symbol, factor) in fact.terms() {
            let ((low, high), place) = (self.bounds(symbol), self.context.place(symbol));
            let is_measure =
                matches!(place.role, Role::Size(_) | Role::Prefix(_) | Role::Terminator(_));
            if slack >= (high - low) * factor.abs()
                || is_measure && self.numbers.get(symbol.0).is_none()
            {
                continue;
            }
            let room = slack / factor.abs();
            let (low, high) = if factor > 0 { (low, low + room) } else { (high - room, high) };
            self.narrow(symbol, Range::between(place.sort.width(), place.reading, low, high))?;
        }
        Some(())
    }

    /// Narrows the ranges of the symbols that are related to the `changed` ones.
    pub(super) fn propagate(&mut self, changed: &[Symbol]) -> Option<()> {
        let relations = self.relations.clone();
        let is_touched = |form: &Linear| form.terms().any(|term| changed.contains(&term.0));
        for fact in relations.facts().iter().filter(|fact| is_touched(fact)) {
            self.tighten(fact)?;
        }
        for (symbol, form) in relations.aliases() {
            if let Some(zero) = form.minus(&Linear::symbol(*symbol)).filter(is_touched) {
                self.tighten(&zero)?;
                self.tighten(&zero.negated())?;
            }
        }
        Some(())
    }
}
