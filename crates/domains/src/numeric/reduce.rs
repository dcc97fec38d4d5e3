//! The reduction of a product: each domain learns the ranges that the others know, and equations
//! turn one inequality into others that an octagon or a range can hold.

use quod_logic::{Symbol, Term};

use super::{Fact, Product, Row, Test};
use crate::linear::{INFINITE, finite};
use crate::numbers::Range;
use crate::numbers::Reading::Signed;

/// How many forms one inequality or question is rewritten to.
const MAX_REWRITINGS: usize = 10;
const MAX_SCALE: i128 = 1 << 20;
/// How many symbols are reduced after one condition.
const MAX_REDUCED: usize = 48;

impl<'a> Product<'a> {
    fn bounds(&self, symbol: Symbol) -> (i128, i128) {
        self.space.number(symbol).bounds(self.range(symbol))
    }

    /// The present bounds of these symbols, and the limits of all others.
    pub(super) fn bounds_of<I: Iterator<Item = (Symbol, i128)>>(
        &self,
        symbols: I,
    ) -> impl Fn(Symbol) -> (i128, i128) + use<'a, I> {
        let known: Vec<_> = symbols.map(|(symbol, _)| (symbol, self.bounds(symbol))).collect();
        let space = self.space;
        move |symbol| {
            let found = known.iter().find(|known| known.0 == symbol);
            found.map_or_else(|| space.number(symbol).limits(), |known| known.1)
        }
    }

    fn equations(&self, symbol: Symbol) -> Vec<Row> {
        let mut found = Vec::new();
        self.parts.iter().for_each(|part| part.equations(self.space, symbol, &mut found));
        found
    }

    /// Forms that equal a positive multiple of `form`, with those multiples. It is the first.
    fn rewritings(&self, form: &Row) -> Vec<(Row, i128)> {
        let (mut found, mut next) = (vec![(*form, 1)], 0);
        while let Some(&(form, scale)) = found.get(next).filter(|_| found.len() < MAX_REWRITINGS) {
            next += 1;
            for (symbol, _) in form.terms() {
                for zero in self.equations(symbol) {
                    let Some((new, times)) = form.eliminate(symbol, &zero) else { continue };
                    let is_known = |(old, _): &(Row, i128)| old.reduced() == new.reduced();
                    if scale * times <= MAX_SCALE && !found.iter().any(is_known) {
                        found.push((new, scale * times));
                    }
                }
            }
        }
        found.sort_by_key(|(other, _)| (other != form, other.arity()));
        found.truncate(MAX_REWRITINGS);
        found
    }

    /// The inequality over symbols that pass the test, if it has others and equations remove them.
    pub(super) fn rewritten_over(&self, form: &Row, test: impl Fn(Symbol) -> bool) -> Option<Row> {
        let passes = |form: &Row| form.terms().all(|(symbol, _)| test(symbol));
        let forms = (!passes(form)).then(|| self.rewritings(form))?;
        forms.into_iter().map(|(form, _)| form.reduced()).find(|it| it.arity() > 1 && passes(it))
    }

    /// An upper bound of the form. The search ends early at one that is `enough`.
    pub(super) fn row_maximum(&self, form: &Row, enough: i128) -> i128 {
        let plain = form.maximum(|symbol| self.bounds(symbol));
        if plain <= enough {
            return plain;
        }
        let mut best = INFINITE;
        for (form, scale) in self.rewritings(form) {
            let bounds = self.bounds_of(form.terms());
            let maxima = self.parts.iter().map(|part| part.maximum(self.space, &form, &bounds));
            let most = finite(maxima.fold(form.maximum(&bounds), i128::min));
            best = most.map_or(best, |most| best.min(most.div_euclid(scale)));
            if best <= enough {
                break;
            }
        }
        best
    }

    pub(super) fn restrict(&mut self, symbol: Symbol, range: Range) -> Option<()> {
        (!range.is_empty()).then_some(())?;
        self.parts.iter_mut().try_for_each(|part| part.restrict(self.space, symbol, range))
    }

    pub(super) fn impose(&mut self, test: &Test) -> Option<()> {
        let form = if let Test::AtMostZero(form) = test { *form } else { Row::constant(0) };
        let bounds = self.bounds_of(form.terms());
        self.parts.iter_mut().try_for_each(|part| part.assume(self.space, test, &bounds))
    }

    /// Keeps the states in which the form is at most zero.
    pub(super) fn impose_inequality(&mut self, form: &Row) -> Option<()> {
        for (rewritten, _) in self.rewritings(form) {
            self.tighten(&rewritten)?;
            if rewritten.arity() == 2 || rewritten == *form {
                self.impose(&Test::AtMostZero(rewritten.reduced()))?;
            }
        }
        Some(())
    }

    /// Narrows the ranges of the symbols of a form that is at most zero.
    fn tighten(&mut self, form: &Row) -> Option<()> {
        let bounds = self.bounds_of(form.terms());
        (form.negated().maximum(&bounds) >= 0).then_some(())?;
        for (symbol, factor) in form.terms() {
            let rest = Row::symbol(symbol).combine(factor, form, -1);
            let Some(room) = rest.and_then(|rest| finite(rest.maximum(&bounds))) else { continue };
            let (old, most) = (bounds(symbol), room.div_euclid(factor.abs()));
            let new = if factor > 0 { (old.0, old.1.min(most)) } else { (old.0.max(-most), old.1) };
            if new != old {
                self.restrict(symbol, self.space.number(symbol).between(new.0, new.1))?;
            }
        }
        Some(())
    }

    /// Passes on what a condition has taught any domain.
    pub(super) fn reduce_after(&mut self, condition: Term) -> Option<()> {
        let mut symbols = Vec::new();
        self.space.terms.table().for_each_symbol(condition, |symbol| symbols.push(symbol));
        symbols.truncate(MAX_REDUCED);
        for symbol in symbols.clone() {
            self.parts.iter().for_each(|part| part.neighbours(self.space, symbol, &mut symbols));
        }
        symbols.sort();
        symbols.dedup();
        symbols.truncate(MAX_REDUCED);
        let mut used = Vec::new();
        for zero in symbols.iter().flat_map(|&it| self.equations(it)).collect::<Vec<_>>() {
            if !used.contains(&zero) {
                used.push(zero);
                for form in [zero, zero.negated()] {
                    self.tighten(&form)?;
                }
            }
        }
        symbols.into_iter().try_for_each(|symbol| self.restrict(symbol, self.range(symbol)))
    }

    /// Keeps the states in which the fact holds, as far as it can say that. Gives whether
    /// that seems to be news.
    pub fn learn(&mut self, fact: &Fact) -> bool {
        let is_known = |form: &Row| self.row_maximum(form, 0) <= 0;
        match *fact {
            Fact::Within(symbol, range) if self.range(symbol).join(range) == range => return false,
            Fact::AtMost(form) if is_known(&form) => return false,
            Fact::Zero(form) if is_known(&form) && is_known(&form.negated()) => return false,
            Fact::Among(symbol, ref values) => {
                let count: i128 = self.range(symbol).parts(Signed).map(|part| part.count()).sum();
                return count > values.len() as i128 || self.range(symbol).is_wide();
            }
            Fact::WrapsToZero(..) => return true,
            Fact::Within(symbol, range) => self.restrict(symbol, range),
            Fact::AtMost(form) => self.impose_inequality(&form),
            Fact::Zero(form) => self.impose(&Test::Zero(form)),
        };
        true
    }
}
