//! The latest linear inequalities that were assumed, whatever their shape or packs.
//!
//! It infers nothing. It remembers that a sum has been checked for overflow, or that `2 * i < n`,
//! until the fact is needed.

use std::rc::Rc;

use quod_logic::Symbol;

use crate::linear::{INFINITE, finite};
use crate::numeric::{Bounds, Fact, Numeric, Row, Space, Test, Value};
use crate::{Domain, Widening};

const MAX_GUARDS: usize = 16;

/// Each is at most zero, and no two are parallel. The oldest make way.
#[derive(Clone, Default)]
pub struct Guards(Rc<Vec<Row>>);

impl Guards {
    fn parallel(&self, form: &Row) -> Option<&Row> {
        self.0.iter().find(|guard| guard.is_parallel(form))
    }

    fn implies(&self, form: &Row) -> bool {
        self.parallel(form).is_some_and(|guard| guard.constant >= form.constant)
    }

    fn add(&mut self, form: &Row) {
        if form.arity() > 1 && !self.implies(form) {
            let guards = Rc::make_mut(&mut self.0);
            guards.retain(|guard| !guard.is_parallel(form));
            guards.push(*form);
            guards.drain(..guards.len().saturating_sub(MAX_GUARDS));
        }
    }

    fn rewrite(&mut self, new: impl Fn(&Row) -> Option<Row>) {
        self.0 = Rc::new(self.0.iter().filter_map(new).collect());
    }

    /// Keeps the guards with the symbol only if `step` says by how much it has grown.
    fn shift(&mut self, symbol: Symbol, step: Option<i128>) {
        if self.0.iter().any(|guard| guard.factor(symbol) != 0) {
            self.rewrite(|guard| match guard.factor(symbol) {
                0 => Some(*guard),
                factor => guard.combine(1, &Row::constant(step?), -factor),
            });
        }
    }
}

impl Domain for Guards {
    fn is_within(&self, other: &Self) -> bool {
        other.0.iter().all(|guard| self.implies(guard))
    }

    fn join(&mut self, other: Self) {
        self.rewrite(|own| Some(own.offset((other.parallel(own)?.constant - own.constant).min(0))));
    }

    fn widen(&mut self, other: &Self, _: Widening<'_>) -> bool {
        let count = self.0.len();
        self.rewrite(|own| other.implies(own).then_some(*own));
        self.0.len() < count
    }
}

impl Numeric for Guards {
    fn meet(&mut self, other: &Self) -> Option<()> {
        other.0.iter().for_each(|guard| self.add(guard));
        Some(())
    }

    fn forget(&mut self, _: &Space, symbol: Symbol) {
        self.shift(symbol, None);
    }

    fn assign(&mut self, _: &Space, symbol: Symbol, value: &Value, _: Bounds<'_>) {
        let form = value.exact.and_then(|number| number.exact());
        let counting = form.filter(|form| form.is_parallel(&Row::symbol(symbol)));
        self.shift(symbol, counting.map(|form| form.constant));
    }

    fn facts(&self, _: &Space, facts: &mut Vec<Fact>) {
        facts.extend(self.0.iter().copied().map(Fact::AtMost));
    }

    fn assume(&mut self, _: &Space, test: &Test, _: Bounds<'_>) -> Option<()> {
        if let Test::AtMostZero(form) = test {
            self.add(form);
        }
        Some(())
    }

    fn maximum(&self, _: &Space, form: &Row, bounds: Bounds<'_>) -> i128 {
        let cancelled = self.0.iter().filter_map(|guard| {
            let (symbol, _) = guard.terms().find(|&(it, factor)| factor * form.factor(it) > 0)?;
            form.eliminate(symbol, guard).filter(|(rest, _)| rest.arity() < form.arity())
        });
        let bound = |(rest, scale): (Row, i128)| {
            finite(rest.maximum(bounds)).map(|it| it.div_euclid(scale))
        };
        cancelled.filter_map(bound).min().unwrap_or(INFINITE)
    }
}
