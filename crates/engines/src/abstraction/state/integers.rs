//! Unbounded integers: conditions on them, and their bounds.

use quod_domains::linear::{Compare, Linearise};
use quod_domains::numbers::Range;
use quod_logic::{Kind, Symbol, Term};

use super::State;
use super::notes::Claim;
use crate::abstraction::relations::{Envelope, Linear, finite};

impl State<'_> {
    /// `condition` is `a == b` or `a < b`.
    pub(super) fn assume_of_integers(&mut self, condition: Term, holds: bool) -> Option<()> {
        let Kind::Binary(op, a, b) = self.context.terms.kind(condition) else { return Some(()) };
        self.learn_integer_threshold(a, b);
        self.learn_integer_threshold(b, a);
        if self.truth(condition) == Some(!holds) {
            return None;
        }
        self.compare_integers(op, a, b, holds)?;
        if self.truth(condition).is_none() {
            self.remember(Claim::Is(holds), condition);
        }
        Some(())
    }

    /// The integers that the relations leave to a form.
    pub(super) fn integers_of(&self, form: &Envelope) -> Range {
        let [low, high] = [form.negated(), *form].map(|it| finite(self.maximum(&it, i128::MIN)));
        Range::integers_between(low.map(|low| -low), high)
    }

    /// As [`tighten`](Self::tighten), where a symbol may have no bound of its own.
    pub(super) fn tighten_integers(&mut self, fact: &Linear) -> Option<()> {
        for (symbol, factor) in fact.terms() {
            let rest = fact.combine(1, &Linear::symbol(symbol), -factor);
            let room = rest.and_then(|rest| finite(rest.negated().maximum(|s| self.bounds(s))));
            let Some(most) = room.map(|room| room.div_euclid(factor.abs())) else { continue };
            let (low, high) = if factor > 0 { (None, Some(most)) } else { (Some(-most), None) };
            self.narrow_integer(symbol, Range::integers_between(low, high))?;
        }
        Some(())
    }

    fn narrow_integer(&mut self, symbol: Symbol, wanted: Range) -> Option<()> {
        let old = self.range(symbol);
        if old.meet(wanted).ends() == old.ends() && !old.meet(wanted).is_empty() {
            return Some(());
        }
        self.narrow(symbol, wanted)
    }

    fn learn_integer_threshold(&self, mut term: Term, bound: Term) {
        let Some(constant) = self.integer_constant(bound) else { return };
        while let Some(Kind::Symbol(symbol)) = self.context.visit(term) {
            self.context.add_threshold(symbol, constant);
            let Some(value) = self.definition(symbol) else { return };
            term = value;
        }
    }
}
