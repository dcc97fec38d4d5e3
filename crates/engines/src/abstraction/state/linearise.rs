//! The bridge between terms, which wrap around, and relations, which do not (after Miné, 2006).

use std::rc::Rc;

use quod_domains::numbers::Reading::{Signed, Unsigned};
use quod_domains::numbers::{Range, Reading, gcd};
use quod_logic::{BinaryOp, Kind, Sort, Symbol, Term, UnaryOp, signed};

use super::State;
use crate::abstraction::places::Role;
use crate::abstraction::relations::{Envelope, INFINITE, Linear};

impl State<'_> {
    /// The number that the term, of at most 64 bits, stands for in this reading.
    pub(super) fn exactly(&self, term: Term, reading: Reading) -> Envelope {
        let width = self.context.terms.width(term);
        let ((least, most), size) = (reading.limits(width), 1_i128 << width);
        let form = self.is_relational().then(|| self.linearised(term)).flatten();
        let fits = |form: &Envelope| {
            self.is_at_most(form, most) && self.is_at_most(&form.negated(), -least)
        };
        let forms = form.filter(Envelope::has_symbols).into_iter();
        forms
            .flat_map(|form| [0, size, -size].into_iter().map(move |shift| form.offset(shift)))
            .find(fits)
            .unwrap_or_else(|| Envelope::between(self.number(term).bounds(reading)))
    }

    /// `a - b`, without wrapping, if relations may know more of it than ranges do.
    pub(super) fn difference(&self, a: Term, b: Term, reading: Reading) -> Option<Envelope> {
        self.is_relational().then(|| self.exactly(a, reading).minus(&self.exactly(b, reading)))?
    }

    /// The reading in which the term is likeliest to be linear.
    pub(super) fn reading_of(&self, term: Term) -> Reading {
        match self.context.visit(term) {
            Some(Kind::Symbol(symbol)) => self.context.place(symbol).reading,
            Some(Kind::Binary(_, a, _)) => self.reading_of(a),
            _ => Signed,
        }
    }

    /// Some number whose low bits are the term's.
    fn congruent(&self, term: Term) -> Envelope {
        self.linearised(term).unwrap_or_else(|| {
            let range = self.number(term);
            let (a, b) = (range.bounds(Signed), range.bounds(Unsigned));
            Envelope::between(if a.1 - a.0 <= b.1 - b.0 { a } else { b })
        })
    }

    fn linearised(&self, term: Term) -> Option<Envelope> {
        use BinaryOp::*;
        let (terms, kind) = (&self.context.terms, self.context.visit(term)?);
        if kind.operands().any(|operand| terms.width(operand) > Range::MAX_WIDTH) {
            return None;
        }
        let constant = |term| Some(signed(self.number(term).value()?, terms.width(term)));
        let is_at_least = |term, least| self.number(term).bounds(Signed).0 >= least;
        match kind {
            // A symbol that is set once, to a constant, would only crowd the relations.
            Kind::Symbol(symbol)
                if self.context.place(symbol).is_alias && constant(term).is_some() =>
            {
                None
            }
            Kind::Symbol(symbol) => Some(self.relations.form(symbol).into()),
            Kind::Unary(UnaryOp::OffsetOf | UnaryOp::Extract(0), a)
            | Kind::Binary(Pointer, _, a) => self.linearised(a),
            Kind::Ite(condition, a, b) => {
                let is_sure = |&holds: &bool| self.given(condition, !holds).is_none();
                let holds =
                    self.truth(condition).or_else(|| [true, false].into_iter().find(is_sure))?;
                self.linearised(if holds { a } else { b })
            }
            Kind::Unary(UnaryOp::Neg, a) => Some(self.congruent(a).negated()),
            Kind::Unary(UnaryOp::Not, a) => Some(self.congruent(a).negated().offset(-1)),
            Kind::Unary(UnaryOp::ZeroExtend, a) => Some(self.exactly(a, Unsigned)),
            Kind::Unary(UnaryOp::SignExtend, a) => Some(self.exactly(a, Signed)),
            Kind::Unary(UnaryOp::Extract(low), a) => {
                self.exactly(a, self.reading_of(a)).divided(1 << low, (0, (1 << low) - 1))
            }
            Kind::Binary(Add, a, b) => self.congruent(a).plus(&self.congruent(b)),
            Kind::Binary(Sub, a, b) => self.congruent(a).minus(&self.congruent(b)),
            Kind::Binary(Mul, a, b) => match constant(b) {
                Some(k) => self.congruent(a).times(k),
                None => self.congruent(b).times(constant(a)?),
            },
            Kind::Binary(op @ (UDiv | SDiv), a, b) => {
                let (k, reading) =
                    (constant(b).filter(|&k| k > 0)?, if op == SDiv { Signed } else { Unsigned });
                let dividend = self.exactly(a, reading);
                let numbers = self.number(a).hull(reading);
                let most = if gcd(numbers.low, numbers.stride) % k == 0 { 0 } else { k - 1 };
                let is_natural = numbers.low >= 0 || self.is_at_most(&dividend.negated(), 0);
                dividend.divided(k, (if is_natural { 0 } else { -most }, most))
            }
            Kind::Binary(URem, _, b) if constant(b).is_none() && !self.number(b).contains(0) => {
                Some(natural_up_to(self.exactly(b, Unsigned).offset(-1)))
            }
            Kind::Binary(SRem, a, b)
                if constant(b).is_none() && is_at_least(a, 0) && is_at_least(b, 1) =>
            {
                Some(natural_up_to(self.exactly(b, Signed).offset(-1)))
            }
            // A mask such as `size - 1`.
            Kind::Binary(And, a, b) if constant(b).is_none() => {
                let mask = [a, b].into_iter().find(|&side| terms.split_constant(side).1 != 0);
                Some(natural_up_to(self.exactly(mask.unwrap_or(b), Unsigned)))
            }
            _ => None,
        }
    }

    pub(super) fn maximum(&self, number: &Envelope, enough: i128) -> i128 {
        let enough = enough.saturating_mul(number.scale).saturating_add(number.scale - 1);
        let most = self.relations.maximum(&number.high, enough, &|symbol| self.bounds(symbol));
        if number.scale == 1 || most == INFINITE { most } else { most.div_euclid(number.scale) }
    }

    pub(super) fn is_at_most(&self, number: &Envelope, limit: i128) -> bool {
        self.maximum(number, limit) <= limit
    }

    /// Whether `a <= b`.
    pub(super) fn precedes(&self, a: &Envelope, b: &Envelope) -> bool {
        a.minus(b).is_some_and(|difference| self.is_at_most(&difference, 0))
    }

    pub(super) fn assume_at_most(&mut self, number: &Envelope, limit: i128) -> Option<()> {
        let fact = self.aligned(number.offset(-limit).low);
        if self.is_at_most(&fact.negated().into(), -1) {
            return None;
        }
        if fact.arity() > 1 {
            Rc::make_mut(&mut self.relations).add(fact);
        }
        self.tighten(&fact)
    }

    /// A form that is at most zero, raised to the next value that the strides allow.
    fn aligned(&self, fact: Linear) -> Linear {
        let (mut member, mut stride) = (fact.constant, 0);
        for (symbol, factor) in fact.terms() {
            let Some(range) = self.numbers.get(symbol.0) else { return fact };
            let numbers = range.hull(self.context.place(symbol).reading);
            member += factor * numbers.low;
            stride = gcd(stride, factor * numbers.stride);
        }
        if stride > 1 { fact.offset((-member).rem_euclid(stride)) } else { fact }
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

fn natural_up_to(limit: Envelope) -> Envelope {
    Envelope { low: Linear::constant(0), ..limit }
}
