//! Quantifiers: a fresh symbol where the aim allows one (Skolem), and otherwise instances.

use num_traits::ToPrimitive;
use quod_ir::{BinderId, Formula, Node, Operator, Quantifier, Type};
use quod_logic::{Bounds, Sort, Term};

use super::number::{Interval, Number};
use super::value::Value;
use super::{Aim, Translator, Truth};

/// A variable that has at most this many times the usual instances gets all that it may need.
const COMPLETE_FACTOR: u32 = 8;
/// How many comparisons a bound may lie away, as `n` does from `i` in `i < j < k < n`.
const MAX_CHAIN: u32 = 3;

/// What is known of the values for which the body of a universal quantifier can be false.
#[derive(Default)]
pub struct Guards<'f> {
    conjuncts: Vec<&'f Formula>,
    /// The variables of the quantifiers that were looked into.
    inner: Vec<BinderId>,
}

impl<'f> Guards<'f> {
    /// Adds what follows from `formula` having this value.
    pub fn learn(&mut self, formula: &'f Formula, holds: bool) {
        match (&*formula.node, holds) {
            (Node::Not(a), _) => self.learn(a, !holds),
            (Node::Binary(Operator::And, a, b), true)
            | (Node::Binary(Operator::Or, a, b), false) => {
                self.learn(a, holds);
                self.learn(b, holds);
            }
            (Node::Binary(Operator::Implies, a, b), false) => {
                self.learn(a, true);
                self.learn(b, false);
            }
            (Node::Quantified(Quantifier::Forall, binders, body), false)
            | (Node::Quantified(Quantifier::Exists, binders, body), true) => {
                self.inner.extend(binders);
                self.learn(body, holds);
            }
            (_, true) => self.conjuncts.push(formula),
            (_, false) => {}
        }
    }

    /// A formula without the `free` variables that is at least (or at most) `binder` plus a gap.
    fn bound(
        &self,
        binder: BinderId,
        is_upper: bool,
        free: &[BinderId],
        chain: u32,
    ) -> Option<(&'f Formula, i32)> {
        let is_free = |other: &BinderId| free.contains(other) || self.inner.contains(other);
        let neighbours = self.conjuncts.iter().flat_map(|conjunct| {
            let sides = match &*conjunct.node {
                Node::Binary(Operator::Eq, a, b) => [Some((a, b, 0)), Some((b, a, 0))],
                Node::Binary(Operator::Le, a, b) => [Some((a, b, 0)), None],
                Node::Binary(Operator::Lt, a, b) => [Some((a, b, 1)), None],
                _ => [None, None],
            };
            sides.into_iter().flatten().filter_map(|(below, above, gap)| {
                let (own, other) = if is_upper { (below, above) } else { (above, below) };
                matches!(*own.node, Node::Variable(it) if it == binder).then_some((other, gap))
            })
        });
        { neighbours }.find_map(|(other, gap)| match *other.node {
            Node::Variable(next) if is_free(&next) => {
                let (bound, more) = self.bound(next, is_upper, free, chain.checked_sub(1)?)?;
                Some((bound, gap + more))
            }
            _ => {
                let mut is_closed = true;
                other.walk(&mut |part| {
                    is_closed &= !matches!(&*part.node, Node::Variable(it) if is_free(it))
                });
                is_closed.then_some((other, gap))
            }
        })
    }
}

type Body<'b, 'a> = &'b dyn Fn(&mut Translator<'a>) -> Truth;

impl<'a> Translator<'a> {
    pub(super) fn quantified(
        &mut self,
        quantifier: Quantifier,
        binders: &[BinderId],
        body: &Formula,
        aim: Aim,
    ) -> Truth {
        let (terms, mut guards) = (self.terms, Guards::default());
        guards.learn(body, quantifier == Quantifier::Exists);
        match quantifier {
            Quantifier::Forall => {
                self.for_all(binders, &guards, aim, &|this| this.translate(body, aim).truth())
            }
            Quantifier::Exists => {
                let fails = |this: &mut Self| this.translate(body, aim).truth().not(terms);
                self.for_all(binders, &guards, aim.negated(), &fails).not(terms)
            }
        }
    }

    pub(super) fn for_all(
        &mut self,
        binders: &[BinderId],
        guards: &Guards<'_>,
        aim: Aim,
        body: Body<'_, 'a>,
    ) -> Truth {
        let Some((&binder, rest)) = binders.split_first() else { return body(self) };
        let (terms, ty) = (self.terms, self.program.specification.logic.binders[binder].ty);
        let instance = |this: &mut Self, value| {
            this.with(binder, value, |this| this.for_all(rest, guards, aim, body))
        };
        let limits = match ty {
            Type::Integer => None,
            Type::Machine { bits, is_signed } => Some(Interval::of_type(bits.into(), is_signed)),
            Type::Bool => {
                let [a, b] = [Truth::FALSE, Truth::TRUE].map(|it| instance(self, Value::Truth(it)));
                return a.and(terms, b);
            }
            _ => return instance(self, Value::Unknown),
        };
        let [low, high] = [false, true].map(|is_upper| {
            let stated = guards.bound(binder, is_upper, binders, MAX_CHAIN).map(|(bound, gap)| {
                let gap = Number::constant(if is_upper { -gap } else { gap });
                self.arithmetic.binary(Operator::Add, self.operand(bound).number(), gap)
            });
            let of_type = limits.clone().map(|it| if is_upper { it.high } else { it.low });
            let stated = stated.filter(|bound| bound.known != Term::FALSE);
            stated.or(of_type.map(Number::constant)).unwrap_or(Number::UNKNOWN)
        });
        let are_known = terms.and(low.known, high.known);
        let hull = (low.interval().zip(high.interval()).filter(|_| are_known != Term::FALSE))
            .map(|(low, high)| Interval { low: low.low, high: high.high });
        let most = self.unfolding.instances;
        let count = hull.as_ref().and_then(|it| (&it.high - &it.low + 1_u8).max(0.into()).to_u32());
        if aim == Aim::Prove
            && count.is_none_or(|count| count > most)
            && let Some((value, covers)) = self.skolem(ty, hull.as_ref(), are_known)
        {
            let truth = instance(self, value);
            return Truth { must: terms.and(covers, truth.must), ..truth };
        }
        let (first, count, covers) = match (hull, count) {
            (Some(hull), Some(count)) if count <= most * COMPLETE_FACTOR => {
                (Number::constant(hull.low), count, are_known)
            }
            _ if are_known == Term::FALSE => (Number::constant(0), most, Term::FALSE),
            _ => {
                let end =
                    self.arithmetic.binary(Operator::Add, low.clone(), Number::constant(most));
                (low, most, self.compare(Operator::Lt, &high, &end).must)
            }
        };
        let mut all = Truth { must: covers, may: Term::TRUE };
        for step in 0..count {
            if self.fuel == 0 {
                return Truth { must: Term::FALSE, ..all };
            }
            let value =
                self.arithmetic.binary(Operator::Add, first.clone(), Number::constant(step));
            let fits =
                limits.as_ref().map_or(Term::TRUE, |it| self.arithmetic.is_within(&value, it));
            let is_outside = Truth::partial(terms, terms.not(fits), value.known);
            all = all.and(terms, is_outside.or(terms, instance(self, Value::Number(value))));
        }
        all
    }

    /// A fresh value of the type, and where it can be each one that matters.
    fn skolem(&mut self, ty: Type, hull: Option<&Interval>, known: Term) -> Option<(Value, Term)> {
        let (sort, is_signed, covers) = match ty {
            Type::Machine { bits, is_signed } => (Sort::Bits(bits), is_signed, Term::TRUE),
            _ if self.arithmetic.prefers_integers => (Sort::Int, true, Term::TRUE),
            _ => {
                let width = Some(hull?.signed_width()).filter(|&width| width <= 128)?;
                (Sort::bits(width), true, known)
            }
        };
        let symbol = self.host.fresh(sort)?;
        self.fresh_symbols += 1;
        let number = match sort {
            Sort::Int => self.arithmetic.integer(symbol),
            _ => self.arithmetic.word(symbol, is_signed, Bounds::any(sort.width())),
        };
        Some((Value::Number(number), covers))
    }
}
