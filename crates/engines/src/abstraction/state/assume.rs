//! Keeping the executions in which a condition has a given value.

use quod_domains::Domain;
use quod_domains::Trie;
use quod_domains::linear::{Compare, Linearise};
use quod_domains::numbers::Range;
use quod_domains::numbers::Reading::{Signed, Unsigned};
use quod_logic::{BinaryOp, Kind, Sort, Symbol, Term, UnaryOp, signed};

use super::State;
use super::notes::Claim;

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
