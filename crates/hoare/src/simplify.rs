//! Simplification of terms: sums are collected, and elements are read through stores. Formulas keep
//! their shape, so that a student knows them again.

use num_bigint::BigInt;
use num_traits::{One, Signed, Zero};

use crate::expr::{Expr, Op, Operator, Relation, Shape, Sort};

/// Constants past this stay products, so that squaring in a loop cannot fill the memory.
const MAX_BITS: u64 = 4096;

/// Multiples of terms, in the order in which they first came, and a constant.
#[derive(Default)]
pub struct Sum {
    pub terms: Vec<(Expr, BigInt)>,
    pub constant: BigInt,
}

impl Sum {
    pub fn difference(left: &Expr, right: &Expr) -> Sum {
        let mut sum = Sum::default();
        sum.add(left, &1.into());
        sum.add(right, &(-1).into());
        sum
    }

    fn add(&mut self, term: &Expr, factor: &BigInt) {
        let small =
            |it: &Expr| it.number().filter(|it| it.bits() + factor.bits() <= MAX_BITS).cloned();
        match (term.shape(), term.operands()) {
            (Shape::Integer(value), _) => self.constant += factor * value,
            (Shape::Apply(Op::Negate, _), [a]) => self.add(a, &-factor),
            (Shape::Apply(Op::Arithmetic(sign @ (Operator::Add | Operator::Sub)), _), [a, b]) => {
                self.add(a, factor);
                self.add(b, &if *sign == Operator::Add { factor.clone() } else { -factor });
            }
            (Shape::Apply(Op::Arithmetic(Operator::Mul), _), [a, b]) => {
                match (small(a), small(b)) {
                    (Some(value), _) => self.add(b, &(factor * value)),
                    (_, Some(value)) => self.add(a, &(factor * value)),
                    _ => self.add_whole(term, factor),
                }
            }
            _ => self.add_whole(term, factor),
        }
    }

    fn add_whole(&mut self, term: &Expr, factor: &BigInt) {
        match self.terms.iter_mut().find(|it| it.0 == *term) {
            Some(known) => known.1 += factor,
            None => self.terms.push((term.clone(), factor.clone())),
        }
        self.terms.retain(|it| !it.1.is_zero());
    }

    fn term(mut self) -> Expr {
        let multiple = |term: Expr, factor: BigInt| match term.number() {
            Some(one) => Expr::integer(one * factor),
            None if factor.is_one() => term,
            None if (-&factor).is_one() => Expr::apply(Op::Negate, [term]),
            None => Expr::apply(Op::Arithmetic(Operator::Mul), [Expr::integer(factor), term]),
        };
        self.terms
            .extend((!self.constant.is_zero()).then(|| (Expr::integer(1), self.constant.clone())));
        // `5 - x` reads better than `-x + 5`.
        if let Some(first) = self.terms.iter().position(|it| it.1.is_positive()) {
            self.terms[..=first].rotate_right(1);
        }
        let mut parts = self.terms.into_iter();
        let first = parts.next().map_or(Expr::integer(0), |(term, factor)| multiple(term, factor));
        parts.fold(first, |sum, (term, factor)| {
            let sign = if factor.is_negative() { Operator::Sub } else { Operator::Add };
            Expr::apply(Op::Arithmetic(sign), [sum, multiple(term, factor.abs())])
        })
    }
}

impl Expr {
    pub(crate) fn number(&self) -> Option<&BigInt> {
        if let Shape::Integer(value) = self.shape() { Some(value) } else { None }
    }

    pub(crate) fn simplified(&self) -> Expr {
        self.rebuilt(true)
    }

    /// With no more done than to read the elements, which While could not print otherwise.
    pub(crate) fn without_stores(&self) -> Expr {
        self.rebuilt(false)
    }

    fn rebuilt(&self, collects: bool) -> Expr {
        let operands: Vec<_> = self.operands().iter().map(|it| it.rebuilt(collects)).collect();
        let op = match self.shape() {
            Shape::Apply(op, _) => op,
            Shape::Quantified(quantifier, bound, _) => {
                return Shape::Quantified(*quantifier, bound.clone(), operands[0].clone()).into();
            }
            _ => return self.clone(),
        };
        match (op, &operands[..]) {
            (Op::Element, [array, index]) => element(array, index),
            (Op::Compare(Relation::Ne), [flag, zero])
                if zero.number().is_some_and(Zero::is_zero) =>
            {
                // A Boolean of KeY's, after an assignment.
                match (flag.shape(), flag.operands()) {
                    (Shape::Apply(Op::Conditional, _), [condition, a, b])
                        if [a, b] == [&Expr::integer(1), zero] =>
                    {
                        condition.clone()
                    }
                    _ => Expr::apply(op.clone(), operands),
                }
            }
            (Op::Arithmetic(_) | Op::Negate, _) if collects => {
                Sum::difference(&Expr::apply(op.clone(), operands), &Expr::integer(0)).term()
            }
            _ => Expr::apply(op.clone(), operands),
        }
    }

    /// The value of a formula whose comparisons all come down to constants.
    pub(crate) fn decided(&self) -> Option<bool> {
        let value = |index: usize| self.operands()[index].decided();
        let each = || self.operands().iter().map(Expr::decided).collect::<Option<Vec<_>>>();
        Some(match self.shape() {
            Shape::Bool(value) => *value,
            Shape::Apply(Op::Not, _) => !value(0)?,
            Shape::Apply(Op::And, _) => !each()?.contains(&false),
            Shape::Apply(Op::Or, _) => each()?.contains(&true),
            Shape::Apply(Op::Implies, _) => !value(0)? || value(1)?,
            Shape::Apply(Op::Iff, _) => value(0)? == value(1)?,
            Shape::Apply(Op::Compare(relation), sides) if sides[0].sort() == Sort::Integer => {
                let difference =
                    Some(Sum::difference(&sides[0], &sides[1])).filter(|it| it.terms.is_empty())?;
                let order = difference.constant.cmp(&BigInt::ZERO);
                match relation {
                    Relation::Eq => order.is_eq(),
                    Relation::Ne => order.is_ne(),
                    Relation::Lt => order.is_lt(),
                    Relation::Le => order.is_le(),
                    Relation::Gt => order.is_gt(),
                    Relation::Ge => order.is_ge(),
                }
            }
            _ => return None,
        })
    }
}

fn element(array: &Expr, index: &Expr) -> Expr {
    let (Shape::Apply(Op::Store, _), [earlier, place, value]) = (array.shape(), array.operands())
    else {
        return Expr::apply(Op::Element, [array.clone(), index.clone()]);
    };
    let is_there = index.compare(Relation::Eq, place);
    match is_there.decided() {
        Some(true) => value.clone(),
        Some(false) => element(earlier, index),
        None => Expr::apply(Op::Conditional, [is_there, value.clone(), element(earlier, index)]),
    }
}
