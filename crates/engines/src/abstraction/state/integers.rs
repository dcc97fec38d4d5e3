//! Unbounded integers: conditions on them, and their linear forms, in which nothing wraps.

use quod_domains::numbers::Reading::Signed;
use quod_domains::numbers::{Range, gcd};
use quod_logic::{BinaryOp, IntegerOp, Kind, Symbol, Term};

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
        if op != BinaryOp::Eq {
            let (below, above) = if holds { (a, b) } else { (b, a) };
            let gap = i128::from(holds);
            let most = self.number(above).ends().1.map(|high| high - gap);
            self.refine(below, Range::integers_between(None, most))?;
            let least = self.number(below).ends().0.map(|low| low + gap);
            self.refine(above, Range::integers_between(least, None))?;
            if let Some(difference) = self.integer_difference(below, above) {
                self.assume_at_most(&difference, -gap)?;
            }
        } else {
            self.refine_equality(a, b, holds)?;
            if let Some(difference) = self.integer_difference(a, b) {
                self.assume_zero(&difference, holds)?;
            }
        }
        if self.truth(condition).is_none() {
            self.remember(Claim::Is(holds), condition);
        }
        Some(())
    }

    fn integer_difference(&self, a: Term, b: Term) -> Option<Envelope> {
        self.is_relational().then(|| self.integer_form(a)?.minus(&self.integer_form(b)?))?
    }

    fn integer_constant(&self, term: Term) -> Option<i128> {
        self.number(term).hull(Signed).value()
    }

    pub(super) fn integer_form(&self, term: Term) -> Option<Envelope> {
        self.linear_integer(term).or_else(|| {
            let (low, high) = self.number(term).ends();
            low.zip(high).map(Envelope::between)
        })
    }

    fn linear_integer(&self, term: Term) -> Option<Envelope> {
        let constant = |term| self.integer_constant(term);
        let (op, a, b) = match self.context.visit(term)? {
            // A symbol that is set once, to a constant, would only crowd the relations.
            Kind::Symbol(symbol)
                if self.context.place(symbol).is_alias && constant(term).is_some() =>
            {
                return None;
            }
            Kind::Symbol(symbol) => return Some(self.relations.form(symbol).into()),
            Kind::Ite(condition, a, b) => {
                return self.linear_integer(if self.truth(condition)? { a } else { b });
            }
            Kind::Binary(BinaryOp::Integer(op), a, b) => (op, a, b),
            _ => return None,
        };
        match op {
            IntegerOp::Add => self.integer_form(a)?.plus(&self.integer_form(b)?),
            IntegerOp::Sub => self.integer_form(a)?.minus(&self.integer_form(b)?),
            IntegerOp::Mul => match constant(b) {
                Some(k) => self.integer_form(a)?.times(k),
                None => self.integer_form(b)?.times(constant(a)?),
            },
            IntegerOp::Div => {
                let (k, dividend) = (constant(b).filter(|&k| k > 0)?, self.integer_form(a)?);
                let numbers = self.number(a).hull(Signed);
                let most = if gcd(numbers.low, numbers.stride) % k == 0 { 0 } else { k - 1 };
                let is_natural = numbers.low >= 0 || self.is_at_most(&dividend.negated(), 0);
                dividend.divided(k, (if is_natural { 0 } else { -most }, most))
            }
            IntegerOp::Rem if constant(b).is_none() => {
                let is_at_least = |term, least| self.number(term).bounds(Signed).0 >= least;
                let limit =
                    self.integer_form(b).filter(|_| is_at_least(a, 0) && is_at_least(b, 1))?;
                Some(Envelope { low: Linear::constant(0), ..limit.offset(-1) })
            }
            IntegerOp::Rem | IntegerOp::Lt => None,
        }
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
