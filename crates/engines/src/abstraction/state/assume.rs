//! Keeping the executions in which a condition has a given value.

use quod_domains::Domain;
use quod_domains::Trie;
use quod_domains::numbers::Reading::{Signed, Unsigned};
use quod_domains::numbers::{Range, Reading};
use quod_logic::{BinaryOp, Kind, Sort, Symbol, Term, UnaryOp, signed};

use super::State;
use super::notes::Claim;
use crate::abstraction::relations::Envelope;

impl State<'_> {
    pub fn assume(&mut self, condition: Term, holds: bool) -> Option<()> {
        let before = self.numbers.clone();
        self.assume_term(condition, holds)?;
        self.reduce(&before)
    }

    pub fn proves(&self, condition: Term) -> bool {
        self.truth(condition) == Some(true) || self.clone().assume(condition, false).is_none()
    }

    pub(super) fn given(&self, condition: Term, holds: bool) -> Option<Self> {
        let mut state = self.clone();
        state.assume_term(condition, holds).map(|()| state)
    }

    /// Passes on to other symbols what has been learnt since the ranges were `before`.
    pub(super) fn reduce(&mut self, before: &Trie<Range>) -> Option<()> {
        if !self.is_relational() {
            return Some(());
        }
        for note in self.notes.clone().iter().filter(|note| note.claim == Claim::Is(true)) {
            if let Kind::Binary(BinaryOp::Eq, a, b) = self.context.terms.kind(note.term) {
                self.refine(a, self.number(b))?;
                self.refine(b, self.number(a))?;
            }
        }
        self.propagate(&self.changed_since(before))?;
        self.update_terminators(&self.changed_since(before))?;
        self.propagate(&self.changed_since(before))
    }

    fn changed_since(&self, before: &Trie<Range>) -> Vec<Symbol> {
        let mut changed = Vec::new();
        before.differences(&self.numbers, &mut |key, _, _| changed.push(Symbol(key)));
        changed
    }

    pub(super) fn assume_term(&mut self, condition: Term, holds: bool) -> Option<()> {
        use BinaryOp::*;
        let terms = &self.context.terms;
        let Some(kind) = self.context.visit(condition) else { return Some(()) };
        match kind {
            Kind::Unary(UnaryOp::Not, a) => self.assume_term(a, !holds),
            Kind::Binary(op @ (And | Or), a, b) if (op == And) == holds => {
                self.assume_term(a, holds)?;
                self.assume_term(b, holds)
            }
            Kind::Binary(And | Or, a, b) => {
                let (settled, rest) = ((Term::TRUE, true), (b, holds));
                if holds { self.split(a, settled, rest) } else { self.split(a, rest, settled) }
            }
            Kind::Binary(Xor, a, b) => self.split(a, (b, !holds), (b, holds)),
            Kind::Ite(a, b, c) => self.split(a, (b, holds), (c, holds)),
            Kind::Binary(op, a, b) if matches!(terms.sort(a), Sort::Bits(..=64)) => {
                self.learn_threshold(a, b);
                self.learn_threshold(b, a);
                if self.truth(condition) == Some(!holds) {
                    return None;
                }
                match op {
                    Ult | Slt => {
                        let reading = if op == Slt { Signed } else { Unsigned };
                        let (below, above) = if holds { (a, b) } else { (b, a) };
                        return self.assume_order(below, above, holds.into(), reading);
                    }
                    Eq => self.assume_equality(a, b, holds)?,
                    AddOverflows | SubOverflows | MulOverflows => {
                        self.assume_overflow(op, a, b, holds)?
                    }
                    _ => {}
                }
                if self.truth(condition).is_none() {
                    self.remember(Claim::Is(holds), condition);
                }
                Some(())
            }
            Kind::Binary(_, a, _) if terms.sort(a) == Sort::Int => {
                self.assume_of_integers(condition, holds)
            }
            Kind::Symbol(_) => self.refine(condition, Range::truth(Some(holds))),
            _ => (self.truth(condition) != Some(!holds)).then_some(()),
        }
    }

    /// Assumes one thing where `condition` holds, and another where it does not.
    fn split(
        &mut self,
        condition: Term,
        then: (Term, bool),
        otherwise: (Term, bool),
    ) -> Option<()> {
        let case = |holds, (next, value)| {
            let mut state = self.given(condition, holds)?;
            state.assume_term(next, value).map(|()| state)
        };
        let mut cases = case(true, then).into_iter().chain(case(false, otherwise));
        *self = cases.next()?;
        cases.for_each(|other| self.join(other));
        Some(())
    }

    /// `below + gap <= above`.
    fn assume_order(
        &mut self,
        below: Term,
        above: Term,
        gap: i128,
        reading: Reading,
    ) -> Option<()> {
        let width = self.context.terms.width(below);
        let most = self.number(above).bounds(reading).1 - gap;
        self.refine(below, Range::between(width, reading, i128::MIN, most))?;
        let least = self.number(below).bounds(reading).0 + gap;
        self.refine(above, Range::between(width, reading, least, i128::MAX))?;
        match self.difference(below, above, reading) {
            Some(difference) => self.assume_at_most(&difference, -gap),
            None => Some(()),
        }
    }

    fn assume_equality(&mut self, a: Term, b: Term, holds: bool) -> Option<()> {
        self.refine_equality(a, b, holds)?;
        let Some(difference) = self.difference(a, b, self.reading_of(a)) else { return Some(()) };
        self.assume_zero(&difference, holds)
    }

    pub(super) fn refine_equality(&mut self, a: Term, b: Term, holds: bool) -> Option<()> {
        for (term, other) in [(a, b), (b, a)] {
            match self.number(other) {
                other if holds => self.refine(term, other)?,
                other => {
                    let Some(excluded) = other.value() else { continue };
                    self.refine(term, self.number(term).without(excluded))?
                }
            }
        }
        Some(())
    }

    pub(super) fn assume_zero(&mut self, number: &Envelope, holds: bool) -> Option<()> {
        if !holds {
            return self.assume_nonzero(number);
        }
        self.assume_at_most(number, 0)?;
        self.assume_at_most(&number.negated(), 0)
    }

    pub(super) fn assume_nonzero(&mut self, number: &Envelope) -> Option<()> {
        match [*number, number.negated()].iter().find(|side| self.is_at_most(side, 0)) {
            Some(side) => self.assume_at_most(side, -1),
            None => Some(()),
        }
    }

    fn assume_overflow(&mut self, test: BinaryOp, a: Term, b: Term, holds: bool) -> Option<()> {
        let width = self.context.terms.width(a);
        let (least, most) = Signed.limits(width);
        let result = self.is_relational().then(|| match test {
            BinaryOp::AddOverflows => self.exactly(a, Signed).plus(&self.exactly(b, Signed)),
            BinaryOp::SubOverflows => self.difference(a, b, Signed),
            _ => None,
        });
        if let Some(result) = result.flatten() {
            if holds {
                let fits =
                    self.is_at_most(&result, most) && self.is_at_most(&result.negated(), -least);
                return (!fits).then_some(());
            }
            self.assume_at_most(&result, most)?;
            self.assume_at_most(&result.negated(), -least)?;
        }
        if holds {
            return Some(());
        }
        for (term, other, is_left) in [(a, b, true), (b, a, false)] {
            let (low, high) = self.number(other).bounds(Signed);
            let (low, high) = match test {
                BinaryOp::AddOverflows => (least - high, most - low),
                BinaryOp::SubOverflows if is_left => (least + low, most + high),
                BinaryOp::SubOverflows => (low - most, high - least),
                _ if a == b => (-most.isqrt(), most.isqrt()),
                _ if low > 0 => (least / low, most / low),
                _ => continue,
            };
            self.refine(term, Range::between(width, Signed, low, high))?;
        }
        Some(())
    }

    fn learn_threshold(&self, mut term: Term, bound: Term) {
        let terms = &self.context.terms;
        let Some(bits) = terms.value(term).is_none().then(|| self.number(bound).value()).flatten()
        else {
            return;
        };
        let mut constant = signed(bits, terms.width(bound));
        while let Some(kind) = self.context.visit(term) {
            term = match kind {
                Kind::Unary(UnaryOp::ZeroExtend | UnaryOp::SignExtend | UnaryOp::OffsetOf, a) => a,
                Kind::Binary(BinaryOp::Add, a, b) => {
                    let Some(k) = terms.value(b) else { return };
                    constant -= signed(k, terms.width(b));
                    a
                }
                Kind::Symbol(symbol) => {
                    self.context.add_threshold(symbol, constant);
                    let Some(value) = self.definition(symbol) else { return };
                    value
                }
                _ => return,
            }
        }
    }
}
