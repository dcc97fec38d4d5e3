//! Giving symbols new values, and dropping them.

use std::rc::Rc;

use quod_domains::Domain;
use quod_domains::linear::Linearise;
use quod_domains::numbers::Range;
use quod_logic::{BinaryOp, Kind, Sort, Symbol, Term, UnaryOp};

use super::State;
use super::notes::Claim;
use crate::abstraction::context::Context;
use crate::abstraction::memory::Value;
use crate::abstraction::places::Role;
use crate::abstraction::relations::Envelope;

impl State<'_> {
    pub fn assign(&mut self, symbol: Symbol, term: Term) -> Option<()> {
        let (context, place) = (self.context, self.context.place(symbol));
        let is_related =
            self.is_relational() && (2..=Range::MAX_WIDTH).contains(&Range::width_of(place.sort));
        if is_related
            && let Some(Kind::Ite(condition, a, b)) = context.visit(term)
            && context.terms.value(a).and(context.terms.value(b)).is_none()
        {
            let case = |arm, holds| {
                let mut state = self.given(condition, holds)?;
                state.assign(symbol, arm).map(|()| state)
            };
            let mut cases = case(a, true).into_iter().chain(case(b, false));
            *self = cases.next()?;
            cases.for_each(|other| self.join(other));
            return Some(());
        }
        let mut value = self.value(term);
        let number = match place.sort {
            _ if !is_related => None,
            Sort::Int => self.integer_form(term),
            _ => Some(self.exactly(term, place.reading)),
        };
        if let Some(number) = number.filter(|number| number.has_symbols() && !self.is_plain(term)) {
            let most = |number| self.maximum(number, i128::MIN);
            value.number = value.number.meet(match place.sort {
                Sort::Int => self.integers_of(&number),
                sort => Range::between(
                    sort.width(),
                    place.reading,
                    -most(&number.negated()),
                    most(&number),
                ),
            });
        }
        if value.number.is_empty() {
            return None;
        }
        let held = self.held_by(term);
        self.relate(symbol, number, value.number);
        self.put(symbol, value);
        self.drop_holder(symbol);
        if !held.is_empty() {
            Rc::make_mut(&mut self.holders).extend(held.into_iter().map(|object| (object, symbol)));
        }
        self.detach(symbol, || undo(context, symbol, term));
        if context.terms.value(term).is_none() {
            self.remember(Claim::Defines(symbol), term);
        }
        Some(())
    }

    /// Whether its range is as tight as relations would make it.
    fn is_plain(&self, term: Term) -> bool {
        let terms = &self.context.terms;
        matches!(terms.kind(terms.split_constant(term).0), Kind::Symbol(_))
    }

    /// Gives it a value that has nothing to do with any other.
    pub fn set(&mut self, symbol: Symbol, value: Value) {
        self.forget(symbol);
        self.put(symbol, value);
    }

    /// Gives a number of bytes to a ghost that describes an object.
    pub(super) fn set_measure(&mut self, symbol: Symbol, number: Envelope, range: Range) {
        self.relate(symbol, Some(number), range);
        self.put(symbol, range.into());
    }

    /// Updates the relations for a new value of the symbol, which is in `range`.
    fn relate(&mut self, symbol: Symbol, number: Option<Envelope>, range: Range) {
        let place = self.context.place(symbol);
        match number.filter(Envelope::has_symbols) {
            None => self.unrelate(symbol),
            Some(number) if number.low.factor(symbol) == 0 && number.high.factor(symbol) == 0 => {
                self.unrelate(symbol);
                Rc::make_mut(&mut self.relations).define(symbol, &number, place.is_alias);
            }
            Some(number) => {
                let sort =
                    if place.sort == Sort::Int { Sort::Int } else { Sort::bits(range.width()) };
                let scratch = self.context.ghost(Role::Scratch(place.reading), sort, place.reading);
                self.put(scratch, range.into());
                Rc::make_mut(&mut self.relations).define(scratch, &number, true);
                self.unrelate(symbol);
                Rc::make_mut(&mut self.relations).rename(scratch, symbol, false);
                self.numbers.set(scratch.0, None);
            }
        }
    }

    pub(super) fn unrelate(&mut self, symbol: Symbol) {
        if self.relations.mentions(symbol) {
            let mut relations = std::mem::take(Rc::make_mut(&mut self.relations));
            let implied = relations.forget(symbol, &|symbol| self.bounds(symbol));
            *Rc::make_mut(&mut self.relations) = relations;
            // If one shows the state to be empty, it is still sound to go on.
            implied.iter().for_each(|fact| _ = self.tighten(fact));
        }
    }

    /// Its value is now unknown.
    pub fn forget(&mut self, symbol: Symbol) {
        self.drop_holder(symbol);
        if self.contents().any(|(ghost, ..)| ghost == symbol) {
            let is_own = |claim| matches!(claim, Claim::PointsTo(ghost, _) if ghost == symbol);
            Rc::make_mut(&mut self.notes).retain(|note| !is_own(note.claim));
        }
        self.ignore(symbol);
    }

    /// It keeps its value, but nothing will read that.
    pub fn ignore(&mut self, symbol: Symbol) {
        self.unrelate(symbol);
        self.numbers.set(symbol.0, None);
        self.targets.set(symbol.0, None);
        self.detach(symbol, || None);
    }
}

/// After `symbol = term`, where that adds a constant, the symbol's old value.
fn undo(context: &Context<'_>, symbol: Symbol, term: Term) -> Option<Term> {
    let (terms, own) = (&context.terms, context.term(symbol));
    let is_pointer = terms.sort(term).is_pointer();
    let sum = match terms.kind(term) {
        Kind::Binary(BinaryOp::Pointer, object, offset) => {
            (terms.kind(object) == Kind::Unary(UnaryOp::ObjectOf, own)).then_some(offset)?
        }
        _ => term,
    };
    let (base, step) = terms.split_constant(sum);
    if step == 0 || base != if is_pointer { terms.offset_of(own) } else { own } {
        return None;
    }
    let back = terms.bits(terms.width(term), step.wrapping_neg());
    Some(if is_pointer { terms.advance(own, back) } else { terms.add(own, back) })
}
