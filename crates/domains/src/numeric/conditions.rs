//! Keeping the states in which a condition has a given value.

use quod_logic::{BinaryOp, Kind, Sort, Term, UnaryOp};

use super::{Product, Test};
use crate::Domain;
use crate::linear::{Compare, Linearise};
use crate::numbers::Range;
use crate::numbers::Reading::{Signed, Unsigned};

impl Product<'_> {
    pub fn assume(&mut self, condition: Term, holds: bool) -> Option<()> {
        self.space.refuel();
        if let Some(truth) = self.values(condition).value() {
            return (truth == holds.into()).then_some(());
        }
        self.assume_term(condition, holds)?;
        self.reduce_after(condition)
    }

    pub fn proves(&self, condition: Term) -> bool {
        self.clone().assume(condition, false).is_none()
    }

    pub(super) fn assume_term(&mut self, condition: Term, holds: bool) -> Option<()> {
        use BinaryOp::*;
        let Some(kind) = self.visit(condition) else { return Some(()) };
        match kind {
            Kind::Unary(UnaryOp::Not, a) => self.assume_term(a, !holds),
            Kind::Binary(op @ (And | Or), a, b) if (op == And) == holds => {
                self.assume_term(a, holds)?;
                self.assume_term(b, holds)
            }
            Kind::Binary(And | Or, a, b) => {
                self.split(
                    a,
                    |state, first| {
                        if first == holds { Some(()) } else { state.assume_term(b, holds) }
                    },
                )
            }
            Kind::Binary(op @ (Xor | Eq), a, b) if self.terms().sort(a) == Sort::Bool => {
                self.split(a, |state, first| state.assume_term(b, first ^ holds ^ (op == Eq)))
            }
            Kind::Ite(a, b, c) => {
                self.split(a, |state, first| state.assume_term(if first { b } else { c }, holds))
            }
            Kind::Symbol(_) => self.confine(condition, Range::truth(Some(holds))),
            _ if self.values(condition).value() == Some((!holds).into()) => None,
            Kind::Binary(op, a, b) => {
                self.impose(&Test::Atom(condition, holds))?;
                self.assume_comparison(op, a, b, holds)
            }
            _ => Some(()),
        }
    }

    fn assume_comparison(&mut self, op: BinaryOp, a: Term, b: Term, holds: bool) -> Option<()> {
        use BinaryOp::*;
        let (below, above) = if holds { (a, b) } else { (b, a) };
        match (self.terms().sort(a), op) {
            (Sort::Int, _) => self.compare_integers(op, a, b, holds),
            (Sort::Bits(..=64), Slt) => self.assume_order(below, above, holds.into(), Signed),
            (Sort::Bits(..=64), Ult) => self.assume_order(below, above, holds.into(), Unsigned),
            (Sort::Bits(..=64), AddOverflows | SubOverflows | MulOverflows) => {
                self.assume_overflow(op, a, b, holds)
            }
            (Sort::Bits(width @ ..=64), Eq) => {
                self.assume_equality(a, b, holds)?;
                match self.congruent(a).minus(&self.congruent(b)).and_then(|it| it.exact()) {
                    Some(form) => {
                        self.impose(&Test::WrapsToZero { form, width: width.into(), holds })
                    }
                    None => Some(()),
                }
            }
            _ => Some(()),
        }
    }

    /// Goes on from each value of the condition, and joins the results.
    pub(super) fn split(
        &mut self,
        condition: Term,
        then: impl Fn(&mut Self, bool) -> Option<()>,
    ) -> Option<()> {
        let [first, second] = [true, false].map(|holds| {
            let mut state = self.clone();
            state.assume_term(condition, holds)?;
            then(&mut state, holds).map(|()| state)
        });
        let mut cases = first.into_iter().chain(second);
        *self = cases.next()?;
        cases.for_each(|other| self.join(other));
        Some(())
    }
}
