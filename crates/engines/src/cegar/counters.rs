//! Relations between counters. A weakest precondition shifts with each round of a loop, so lemmas
//! made of its literals alone would unroll the loop. A sum of two literals in which the strides
//! cancel does not shift, and neither does a counter's remainder by its stride.

use num_integer::Integer;
use quod_logic::{BinaryOp, Evaluator, IntegerOp, Kind, Model, Sort, Term, Terms};
use rustc_hash::FxHashMap;

use super::projection::Region;
use crate::transitions::{Linear, LocationId, Queries, System, is_connective};

const MAX_RELATIONS: usize = 12;
const MAX_FACTOR: i128 = 64;
/// A sum with small factors fits in this many more bits than its parts.
const HEADROOM: u32 = 10;

/// What one round of a loop adds to each of its counters.
#[derive(Default)]
pub struct Counters {
    strides: FxHashMap<Term, i128>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Sign {
    Zero,
    NotZero,
    NotPositive,
}

/// A literal, as the sign of a sum.
#[derive(Clone)]
struct Constraint {
    sum: Linear,
    sign: Sign,
    sort: Sort,
    stride: i128,
}

impl Counters {
    /// From one sample of an edge back to the head.
    pub fn of(queries: &mut Queries<'_>, head: LocationId) -> Option<Counters> {
        let (system, terms) = (queries.system, &queries.system.terms);
        let mut counters = Counters::default();
        for (_, edge) in system.edges_into(head).filter(|it| system.is_within(it.1.from, head)) {
            let Some(mut model) = queries.ask(edge.from, &[system.enabled(edge)])?.model() else {
                continue;
            };
            for &(symbol, mut value) in &edge.updates {
                let counter = system.term(symbol);
                while let Kind::Ite(condition, a, b) = terms.kind(value) {
                    value = if system.holds(&mut model, condition) { a } else { b };
                }
                let sum = Linear::of(terms, value);
                if sum.parts == [(counter, 1)] && (1..=MAX_FACTOR).contains(&sum.constant.abs()) {
                    counters.strides.insert(counter, sum.constant);
                }
            }
        }
        Some(counters)
    }

    pub fn region(
        &self,
        system: &System,
        model: &mut Evaluator<Model>,
        mut cube: Vec<Term>,
    ) -> Region {
        let terms = &system.terms;
        let counters_in = |literals: &[Term]| -> Vec<Term> {
            let symbols = system.symbols_of(literals.iter().copied()).into_iter();
            symbols.map(|it| system.term(it)).filter(|it| self.strides.contains_key(it)).collect()
        };
        let constraints: Vec<_> =
            cube.iter().filter_map(|&it| self.constraint(terms, it)).collect();
        let moving: Vec<_> = constraints.iter().filter(|it| it.stride != 0).collect();
        let mut relations = Vec::new();
        for constraint in moving.iter().filter(|it| it.sign != Sign::NotPositive) {
            relations.extend(constraint.halves().iter().filter_map(|it| it.literal(system)));
        }
        for counter in counters_in(&cube) {
            relations.extend(self.remainder(system, model, counter));
        }
        for (at, a) in moving.iter().enumerate().take(MAX_RELATIONS) {
            for b in moving[..at].iter().filter(|b| b.sort == a.sort) {
                relations.extend(a.sums_with(b, system, model));
            }
        }
        let mut seen = cube.clone();
        relations.retain(|&it| {
            let is_new = terms.value(it).is_none() && !seen.contains(&it);
            seen.push(it);
            is_new && system.holds(model, it)
        });
        relations.drain(..relations.len().saturating_sub(MAX_RELATIONS));
        cube.sort_by_cached_key(|&literal| {
            let is_steady = self.constraint(terms, literal).is_some_and(|it| it.stride == 0);
            is_steady || counters_in(&[literal]).is_empty()
        });
        Region { cube, relations }
    }

    fn constraint(&self, terms: &Terms, literal: Term) -> Option<Constraint> {
        let holds = !is_connective(terms, literal);
        let Kind::Binary(op, a, b) = terms.kind(if holds { literal } else { terms.not(literal) })
        else {
            return None;
        };
        let (sign, direction, slack) = match op {
            BinaryOp::Eq => (if holds { Sign::Zero } else { Sign::NotZero }, 1, 0),
            BinaryOp::Slt | BinaryOp::Ult | BinaryOp::Integer(IntegerOp::Lt) => {
                if holds {
                    (Sign::NotPositive, 1, 1)
                } else {
                    (Sign::NotPositive, -1, 0)
                }
            }
            _ => return None,
        };
        let mut sum = Linear::sum(terms, &[(a, direction), (b, -direction)]);
        sum.constant += slack;
        let stride =
            |&(part, factor): &(Term, i128)| self.strides.get(&part).map_or(0, |it| it * factor);
        let is_modest = sum.parts.iter().all(|part| part.1.abs() <= MAX_FACTOR);
        let (stride, sort) = (sum.parts.iter().map(stride).sum(), terms.sort(a));
        (is_modest && matches!(sort, Sort::Int | Sort::Bits(..=64))).then_some(Constraint {
            sum,
            sign,
            sort,
            stride,
        })
    }

    fn remainder(
        &self,
        system: &System,
        model: &mut Evaluator<Model>,
        counter: Term,
    ) -> Option<Term> {
        let (terms, stride) = (&system.terms, self.strides[&counter].abs());
        let remainder = match terms.sort(counter) {
            _ if stride == 1 => return None,
            Sort::Int => terms.int_rem(counter, terms.integer(stride)),
            sort => terms.urem(counter, terms.constant(sort, stride as u128)),
        };
        Some(terms.eq(remainder, system.value_in(model, remainder)))
    }
}

impl Constraint {
    fn scaled(&self, factor: i128) -> Constraint {
        let parts = self.sum.parts.iter().map(|&(part, k)| (part, k * factor)).collect();
        let sum = Linear { parts, constant: self.sum.constant * factor };
        Constraint { sum, stride: self.stride * factor, ..*self }
    }

    /// The inequalities that it implies, or one of which it does.
    fn halves(&self) -> Vec<Constraint> {
        let half = |direction| {
            let mut half = Constraint { sign: Sign::NotPositive, ..self.scaled(direction) };
            if self.sign == Sign::NotZero {
                half.sum.constant += 1;
            }
            half
        };
        if self.sign == Sign::NotPositive { vec![half(1)] } else { vec![half(1), half(-1)] }
    }

    /// The sums of the two in which the strides cancel.
    fn sums_with(
        &self,
        other: &Constraint,
        system: &System,
        model: &mut Evaluator<Model>,
    ) -> Vec<Term> {
        let divisor = self.stride.gcd(&other.stride);
        let cancel = |a: &Constraint, b: &Constraint, sign| {
            let factors = (b.stride.abs() / divisor, -b.stride.signum() * a.stride / divisor);
            let (mut total, b) = (a.scaled(factors.0), b.scaled(factors.1));
            for (part, factor) in b.sum.parts {
                match total.sum.parts.iter_mut().find(|it| it.0 == part) {
                    Some(it) => it.1 += factor,
                    None => total.sum.parts.push((part, factor)),
                }
            }
            total.sum.parts.retain(|part| part.1 != 0);
            total.sum.parts.sort();
            total.sum.constant += b.sum.constant;
            Constraint { sign, ..total }.literal(system)
        };
        let mut true_halves = |it: &Constraint| -> Vec<Constraint> {
            let holds =
                |half: &Constraint| half.literal(system).is_some_and(|it| system.holds(model, it));
            it.halves().into_iter().filter(holds).collect()
        };
        let (ours, theirs, mut sums) = (true_halves(self), true_halves(other), Vec::new());
        for a in &ours {
            let opposed = theirs.iter().filter(|b| a.stride.signum() != b.stride.signum());
            sums.extend(opposed.filter_map(|b| cancel(a, b, Sign::NotPositive)));
        }
        match (self.sign, other.sign) {
            (Sign::Zero, sign @ (Sign::Zero | Sign::NotZero))
            | (sign @ Sign::NotZero, Sign::Zero) => sums.extend(cancel(self, other, sign)),
            _ => {}
        }
        sums
    }

    /// An equality of bit-vectors may wrap, as its counters do. An inequality is widened.
    fn literal(&self, system: &System) -> Option<Term> {
        let terms = &system.terms;
        if self.sum.parts.iter().any(|part| part.1.abs() > MAX_FACTOR) {
            return None;
        }
        let is_widened = self.sign == Sign::NotPositive && self.sort != Sort::Int;
        let is_plain = self.sum.parts.len() == 1 && self.sum.parts[0].1.abs() == 1;
        let width = self.sort.width() + if is_plain { 2 } else { HEADROOM };
        let sort = if is_widened { Sort::bits(width) } else { self.sort };
        let widen = |part: Term| match terms.kind(part) {
            _ if !is_widened => part,
            Kind::Symbol(symbol) => terms.resize(part, width, system.is_signed(symbol)),
            _ => terms.resize(part, width, true),
        };
        let side = |direction: i128, constant| {
            let parts = self.sum.parts.iter().filter(|part| part.1.signum() == direction);
            let parts = parts.map(|&(part, factor)| (widen(part), factor.abs())).collect();
            Linear { parts, constant }.term(terms, sort)
        };
        let (left, right) = (side(1, 0), side(-1, -self.sum.constant));
        Some(match self.sign {
            Sign::Zero => terms.eq(left, right),
            Sign::NotZero => terms.ne(left, right),
            Sign::NotPositive if is_widened => terms.sle(left, right),
            Sign::NotPositive => terms.int_le(left, right),
        })
    }
}
