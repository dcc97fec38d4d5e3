//! Where the variables of a quantifier must lie for its body to have a given truth value. They are
//! bound to linear forms, and each inequality that the value needs narrows their intervals.

use quod_ir::{BinderId, Formula, Meaning, Node, Operator, Quantifier, Type};

use super::linear::{Interval, Linear};
use super::{Evaluation, MAX_NESTING, Outcome, Value};
use crate::memory::When;

/// So few values are tried sooner than narrowed further.
const FEW: u64 = 12;

/// The intervals of the open variables. The first `wanted` are those that were asked about.
#[derive(Clone)]
struct Bounds {
    intervals: Vec<Interval>,
    wanted: usize,
}

impl Bounds {
    fn are_enough(&self) -> bool {
        self.intervals[..self.wanted].iter().any(|interval| interval.count() <= FEW)
    }
}

impl<'p> Evaluation<'_, 'p> {
    /// An interval for each binder, outside which `body` is not `truth`; `None` if it never is.
    pub(super) fn bounds(
        &mut self,
        binders: &[BinderId],
        body: &'p Formula,
        truth: bool,
        states: &[When],
    ) -> Outcome<Option<Vec<Interval>>> {
        let mut bounds = Bounds { intervals: Vec::new(), wanted: binders.len() };
        let was_bounding = std::mem::replace(&mut self.is_bounding, true);
        let is_possible = self.open(binders, body, truth, states, &mut bounds);
        self.is_bounding = was_bounding;
        Ok(is_possible?.then_some(bounds.intervals))
    }

    /// Adds intervals for `binders`, and narrows all of them.
    fn open(
        &mut self,
        binders: &[BinderId],
        body: &'p Formula,
        truth: bool,
        states: &[When],
        bounds: &mut Bounds,
    ) -> Outcome<bool> {
        self.scoped(|this| {
            for &binder in binders {
                let ty = this.program.specification.logic.binders[binder].ty;
                let is_integer = matches!(ty, Type::Integer | Type::Machine { .. });
                let number = bounds.intervals.len();
                this.bind(
                    binder,
                    if is_integer { Linear::variable(number) } else { Value::Unknown },
                );
                bounds.intervals.push(Interval::of(ty));
            }
            // A bound moves along a chain by at least one variable in each pass.
            for _ in 0..bounds.intervals.len() {
                let before = bounds.intervals.clone();
                if !this.narrow(body, truth, states, bounds)? {
                    return Ok(false);
                } else if bounds.intervals == before {
                    break;
                }
            }
            Ok(true)
        })
    }

    /// Gives false if `formula` cannot be `truth`.
    fn narrow(
        &mut self,
        formula: &'p Formula,
        truth: bool,
        states: &[When],
        bounds: &mut Bounds,
    ) -> Outcome<bool> {
        self.spend(3)?;
        if bounds.are_enough() || self.nesting >= MAX_NESTING {
            return Ok(true);
        }
        self.nesting += 2;
        let is_possible = self.narrow_by_node(formula, truth, states, bounds);
        self.nesting -= 2;
        is_possible
    }

    fn narrow_by_node(
        &mut self,
        formula: &'p Formula,
        truth: bool,
        states: &[When],
        bounds: &mut Bounds,
    ) -> Outcome<bool> {
        use Operator::*;
        match &*formula.node {
            Node::Not(inner) => self.narrow(inner, !truth, states, bounds),
            Node::Binary(operator @ (And | Or | Implies), a, b) => {
                let first = truth != (*operator == Implies);
                match truth == (*operator == And) {
                    true => self.narrow_by_all(&[(a, first), (b, truth)], states, bounds),
                    false => self.narrow_by_either(&[(a, first)], &[(b, truth)], states, bounds),
                }
            }
            Node::Ite(condition, then, otherwise) => {
                let (then, otherwise) = ((then, truth), (otherwise, truth));
                let (holds, fails) = ((condition, true), (condition, false));
                self.narrow_by_either(&[holds, then], &[fails, otherwise], states, bounds)
            }
            Node::Binary(operator @ (Eq | Lt | Le), a, b) => {
                let (a, b) = (self.value(a, states)?, self.value(b, states)?);
                let forms = Linear::of(&a).zip(Linear::of(&b));
                let Some((a, b)) = forms else {
                    return Ok(self.binary(*operator, &a, &b)?.truth() != Some(!truth));
                };
                let mut at_most = |a: &Linear, b: &Linear, most| {
                    let difference = a.clone().plus(b, -1);
                    difference.is_none_or(|it| it.restrict(most, &mut bounds.intervals))
                };
                Ok(match (operator, truth) {
                    (Eq, true) => at_most(&a, &b, 0) && at_most(&b, &a, 0),
                    (Eq, false) => a != b,
                    (_, true) => at_most(&a, &b, if *operator == Lt { -1 } else { 0 }),
                    (_, false) => at_most(&b, &a, if *operator == Lt { 0 } else { -1 }),
                })
            }
            Node::Let(binder, value, body) => {
                let value = self.value(value, states)?;
                self.scoped(|this| {
                    this.bind(*binder, value);
                    this.narrow(body, truth, states, bounds)
                })
            }
            Node::Quantified(quantifier, binders, body) => {
                if truth != (*quantifier == Quantifier::Exists) {
                    return Ok(true);
                }
                let count = bounds.intervals.len();
                let is_possible = self.open(binders, body, truth, states, bounds);
                bounds.intervals.truncate(count);
                is_possible
            }
            Node::Apply { function, labels, arguments } => {
                match &self.program.specification.logic.functions[*function].meaning {
                    Meaning::Defined(body) if !self.theory.is_recursive[*function] => {
                        let call = self.call_of(*function, labels, arguments, states)?;
                        self.inside(&call, |this| this.narrow(body, truth, &call.states, bounds))
                    }
                    _ => Ok(true),
                }
            }
            Node::Bool(value) => Ok(*value == truth),
            _ => Ok(true),
        }
    }

    fn narrow_by_all(
        &mut self,
        parts: &[(&'p Formula, bool)],
        states: &[When],
        bounds: &mut Bounds,
    ) -> Outcome<bool> {
        for &(formula, truth) in parts {
            if !self.narrow(formula, truth, states, bounds)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn narrow_by_either(
        &mut self,
        these: &[(&'p Formula, bool)],
        those: &[(&'p Formula, bool)],
        states: &[When],
        bounds: &mut Bounds,
    ) -> Outcome<bool> {
        let mut first = bounds.clone();
        let is_first_possible = self.narrow_by_all(these, states, &mut first)?;
        if is_first_possible && first.intervals == bounds.intervals {
            return Ok(true);
        } else if !self.narrow_by_all(those, states, bounds)? {
            *bounds = first;
            return Ok(is_first_possible);
        } else if is_first_possible {
            bounds.intervals.iter_mut().zip(first.intervals).for_each(|(a, b)| *a = a.hull(b));
        }
        Ok(true)
    }
}
