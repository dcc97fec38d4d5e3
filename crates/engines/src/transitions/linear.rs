//! Sums of multiples of terms.

use std::collections::BTreeMap;

use quod_logic::{BinaryOp, IntegerOp, Kind, Sort, Term, Terms, UnaryOp, integer, signed};

/// Past this many operators, what is left of a term is taken as it is.
const MAX_OPERATORS: u32 = 200;

/// For bit-vectors it holds modulo their width, and its numbers are read as signed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Linear {
    /// In ascending order of term, with no factor of 0. A part is whatever is not linear.
    pub parts: Vec<(Term, i128)>,
    pub constant: i128,
}

impl Linear {
    pub fn of(terms: &Terms, term: Term) -> Linear {
        Self::sum(terms, &[(term, 1)])
    }

    /// The terms have one sort.
    pub fn sum(terms: &Terms, multiples: &[(Term, i128)]) -> Linear {
        use {BinaryOp::*, IntegerOp as Int};
        let (mut parts, mut constant) = (BTreeMap::<Term, i128>::new(), 0_i128);
        let (mut pending, mut budget) = (multiples.to_vec(), MAX_OPERATORS);
        // Factors stay below 2^40 and constants below 2^64, so that no sum overflows.
        let scaled = |factor: i128, by: Term| {
            number(terms, by)?.checked_mul(factor).filter(|it| it.unsigned_abs() < 1 << 40)
        };
        while let Some((term, factor)) = pending.pop() {
            budget = budget.saturating_sub(1);
            match (terms.kind(term), number(terms, term)) {
                (_, Some(number)) => constant += number * factor,
                _ if budget == 0 => *parts.entry(term).or_default() += factor,
                (Kind::Binary(Add | Integer(Int::Add), a, b), _) => {
                    pending.extend([(a, factor), (b, factor)])
                }
                (Kind::Binary(Sub | Integer(Int::Sub), a, b), _) => {
                    pending.extend([(a, factor), (b, -factor)])
                }
                (Kind::Binary(Mul | Integer(Int::Mul), a, b), _) if scaled(factor, b).is_some() => {
                    pending.extend(scaled(factor, b).map(|factor| (a, factor)))
                }
                (Kind::Unary(UnaryOp::Neg, a), _) => pending.push((a, -factor)),
                _ => *parts.entry(term).or_default() += factor,
            }
        }
        let wrap = |number: i128| match multiples.first().map(|it| terms.sort(it.0)) {
            Some(Sort::Bits(width)) => signed(number as u128, width.into()),
            _ => number,
        };
        let parts = parts.into_iter().map(|(part, factor)| (part, wrap(factor)));
        Linear { parts: parts.filter(|part| part.1 != 0).collect(), constant: wrap(constant) }
    }

    pub fn factor(&self, part: Term) -> i128 {
        self.parts.iter().find(|it| it.0 == part).map_or(0, |it| it.1)
    }

    pub fn term(&self, terms: &Terms, sort: Sort) -> Term {
        let (add, multiply) = match sort {
            Sort::Int => (BinaryOp::Integer(IntegerOp::Add), BinaryOp::Integer(IntegerOp::Mul)),
            _ => (BinaryOp::Add, BinaryOp::Mul),
        };
        let constant = |number: i128| match sort {
            Sort::Int => terms.integer(number),
            _ => terms.constant(sort, number as u128),
        };
        let parts = self.parts.iter().map(|&(part, k)| terms.binary(multiply, part, constant(k)));
        let sum = parts.fold(constant(0), |sum, part| terms.binary(add, sum, part));
        terms.binary(add, sum, constant(self.constant))
    }
}

fn number(terms: &Terms, term: Term) -> Option<i128> {
    let number = match terms.sort(term) {
        Sort::Int => integer::small(terms.value(term)?)?,
        sort => signed(terms.value(term)?, sort.width()),
    };
    (number.unsigned_abs() <= 1 << 64).then_some(number)
}
