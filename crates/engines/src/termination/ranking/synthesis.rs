//! Weighted sums that fit the sample rounds, as in Gonnord et al., "Synthesis of ranking functions
//! using extremal counterexamples" (2015). Small weights come first.

use quod_logic::{Sort, Term};

use super::measures::Measures;
use super::rounds::Rounds;
use crate::termination::model::Symbols;
use crate::termination::queries::{Reply, Sample};

/// The greatest weights of the linear and of the piecewise summands, in the order they are tried.
const LIMITS: [(i32, i32); 4] = [(1, 0), (4, 0), (128, 0), (3, 3)];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Demand {
    /// No round raises it, or lowers it from below the floor.
    Bounded,
    /// No round raises it.
    Phase,
}

impl Demand {
    pub fn is_broken(self, rounds: &Rounds<'_>, measure: Term, floor: Term) -> Term {
        self.is_broken_by(rounds.symbols, [measure, rounds.next(measure), floor])
    }

    fn is_broken_by(self, symbols: &Symbols, [now, next, floor]: [Term; 3]) -> Term {
        let terms = &symbols.terms;
        let sinks = terms.all([
            (self == Self::Bounded).into(),
            terms.int_lt(next, now),
            terms.int_lt(now, floor),
        ]);
        terms.or(terms.int_lt(now, next), sinks)
    }
}

pub struct Weights {
    /// Each summand, its unknown weight, and whether it is linear.
    summands: Vec<(Term, Term, bool)>,
    floor: Term,
    limits: &'static [(i32, i32)],
}

impl Weights {
    pub fn new(symbols: &Symbols, measures: &Measures, may_be_piecewise: bool) -> Weights {
        let linear = measures.linear.iter().map(|&it| (it, true));
        let summands = linear
            .chain(measures.piecewise.iter().filter(|_| may_be_piecewise).map(|&it| (it, false)));
        let summands =
            summands.map(|(summand, is_linear)| (summand, symbols.fresh(Sort::Int), is_linear));
        let limits = &LIMITS[..LIMITS.len() - usize::from(!may_be_piecewise)];
        Weights { summands: summands.collect(), floor: measures.floor, limits }
    }

    /// A sum that no sample breaks, and that falls in one. The outer `None` is an order to stop.
    pub fn propose(
        &mut self,
        rounds: &Rounds<'_>,
        demand: Demand,
        samples: &mut [Sample],
        ask: &mut dyn FnMut(&[Term]) -> Option<Reply>,
    ) -> Option<Option<Term>> {
        let terms = &rounds.symbols.terms;
        let sum = |products: Vec<Term>| {
            products.into_iter().fold(terms.integer(0), |a, b| terms.int_add(a, b))
        };
        let nexts: Vec<_> = self.summands.iter().map(|it| rounds.next(it.0)).collect();
        let (mut fits, mut falls) = (Term::TRUE, Term::FALSE);
        for sample in samples {
            let mut value = |term| terms.integer(sample.number(terms, term));
            let now =
                sum(self.summands.iter().map(|it| terms.int_mul(it.1, value(it.0))).collect());
            let next = sum(self
                .summands
                .iter()
                .zip(&nexts)
                .map(|(it, &next)| terms.int_mul(it.1, value(next)))
                .collect());
            let floor = value(self.floor);
            fits =
                terms.and(fits, terms.not(demand.is_broken_by(rounds.symbols, [now, next, floor])));
            falls = terms.or(falls, terms.and(terms.int_lt(next, now), terms.int_le(floor, now)));
        }
        while let Some((&(linear, piecewise), larger)) = self.limits.split_first() {
            let are_small = terms.all(self.summands.iter().flat_map(|&(_, weight, is_linear)| {
                let limit = terms.integer(if is_linear { linear } else { piecewise });
                [terms.int_le(weight, limit), terms.int_le(terms.int_neg(limit), weight)]
            }));
            if let Reply::Possible(mut chosen) = ask(&[are_small, fits, falls])? {
                let products = self
                    .summands
                    .iter()
                    .map(|it| terms.int_mul(it.0, terms.integer(chosen.number(terms, it.1))));
                return Some(Some(sum(products.collect())));
            }
            self.limits = larger;
        }
        Some(None)
    }
}
