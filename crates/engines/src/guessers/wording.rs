//! Sums over a site's columns, as terms.

use quod_logic::{Sort, Term, Terms};

use super::equalities::Polynomial;
use super::samples::Column;

const MAX_WIDTH: u32 = 128;

#[derive(Clone, Copy)]
pub struct Wording<'a> {
    pub terms: &'a Terms,
    pub columns: &'a [Column],
}

impl Wording<'_> {
    /// That it is zero, with nothing wrapping.
    pub fn is_zero(self, sum: &Polynomial) -> Option<Term> {
        let [left, right] = self.sides(sum, self.exact_sort(sum)?);
        Some(self.terms.eq(left, right))
    }

    /// That it is zero modulo the size of its widest word, and of its narrowest.
    pub fn wraps_to_zero(self, sum: &Polynomial) -> Vec<Term> {
        let sorts = columns_of(sum).map(|at| self.columns[at].sort);
        let is_bounded = sorts.clone().all(|sort| !sort.is_unbounded());
        let widths = sorts.filter(|_| is_bounded).map(|sort| sort.width().max(32));
        let widths = [widths.clone().max(), widths.min()];
        let equations =
            widths.into_iter().flatten().map(|width| self.sides(sum, Sort::bits(width)));
        let mut equations: Vec<_> =
            equations.map(|[left, right]| self.terms.eq(left, right)).collect();
        equations.dedup();
        if equations.is_empty() { Vec::from_iter(self.is_zero(sum)) } else { equations }
    }

    pub fn is_at_most_zero(self, sum: &Polynomial) -> Option<Term> {
        let sort = self.exact_sort(sum)?;
        let [left, right] = self.sides(sum, sort);
        Some(if sort == Sort::Int {
            self.terms.int_le(left, right)
        } else {
            self.terms.sle(left, right)
        })
    }

    pub fn is_multiple(self, sum: &Polynomial, of: i128) -> Option<Term> {
        let (terms, sort) = (self.terms, self.exact_sort(sum)?);
        let [left, right] = self.sides(sum, sort);
        let bits = of.ilog2();
        Some(match sort {
            Sort::Int => {
                terms.is_zero(terms.int_rem(terms.int_sub(left, right), terms.integer(of)))
            }
            _ if bits + 2 > sort.width() => return None,
            _ if of == 1 << bits => {
                terms.eq(terms.extract(left, 0, bits), terms.extract(right, 0, bits))
            }
            _ => {
                let [left, right] = [left, right].map(|it| {
                    terms.resize(it, sort.width().saturating_add(1).min(MAX_WIDTH), true)
                });
                terms.is_zero(terms.srem(terms.sub(left, right), terms.int(terms.width(left), of)))
            }
        })
    }

    /// The sort in which neither side wraps, read as signed.
    fn exact_sort(self, sum: &Polynomial) -> Option<Sort> {
        let sorts = Vec::from_iter(columns_of(sum).map(|at| self.columns[at].sort));
        if sorts.contains(&Sort::Int) {
            return sorts
                .iter()
                .all(|it| matches!(it, Sort::Int | Sort::Bool))
                .then_some(Sort::Int);
        }
        let magnitude =
            |at: &usize| self.columns[*at].sort.width() - u32::from(self.columns[*at].is_signed);
        let side = |sign: i128| {
            let mut parts = sum.iter().filter(|part| part.0.signum() == sign).peekable();
            let is_plain = parts.peek().is_some_and(|it| it.0 == sign && it.1.len() == 1)
                && parts.clone().count() == 1;
            let most = parts.try_fold(0_u128, |most, (coefficient, factors)| {
                let size = 1_u128.checked_shl(factors.iter().map(magnitude).sum())?;
                most.checked_add(size.checked_mul(coefficient.unsigned_abs())?)
            })?;
            Some(most.checked_ilog2().unwrap_or(0) + if is_plain { 1 } else { 2 })
        };
        Some(side(1)?.max(side(-1)?)).filter(|&width| width <= MAX_WIDTH).map(Sort::bits)
    }

    /// The parts that are added, and those that are taken away.
    fn sides(self, sum: &Polynomial, sort: Sort) -> [Term; 2] {
        let (terms, is_integer) = (self.terms, sort == Sort::Int);
        let constant = |value: i128| match is_integer {
            true => terms.integer(value),
            false => terms.constant(sort, value as u128),
        };
        let number = |at: usize| {
            let Column { symbol, sort: own, is_signed, .. } = self.columns[at];
            let word = terms.symbol(symbol, own);
            match own {
                Sort::Bool => terms.ite(word, constant(1), constant(0)),
                Sort::Pointer(_) => terms.resize(terms.offset_of(word), sort.width(), true),
                Sort::Bits(_) => terms.resize(word, sort.width(), is_signed),
                _ => word,
            }
        };
        let times = |a, b| if is_integer { terms.int_mul(a, b) } else { terms.mul(a, b) };
        let mut sides = [constant(0); 2];
        for (coefficient, factors) in sum {
            let product =
                factors.iter().fold(constant(1), |product, &at| times(product, number(at)));
            let (part, side) = (
                times(product, constant(coefficient.abs())),
                &mut sides[usize::from(*coefficient < 0)],
            );
            *side = if is_integer { terms.int_add(*side, part) } else { terms.add(*side, part) };
        }
        sides
    }
}

pub fn columns_of(sum: &Polynomial) -> impl Iterator<Item = usize> + Clone {
    sum.iter().flat_map(|part| &part.1).copied()
}
