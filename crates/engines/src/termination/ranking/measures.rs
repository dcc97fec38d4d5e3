//! The terms that may be measures, alone or in sums.

use num_bigint::BigInt;
use quod_logic::{Sort, Term};

use super::rounds::Rounds;
use super::synthesis::Demand;
use crate::termination::atoms::{Atoms, distinct};
use crate::termination::model::{Cycle, Symbols};
use crate::termination::queries::Sample;
use crate::transitions::Linear;

/// The floor is below minus two to this power, and below this multiple of each fixed number.
const FLOOR_BITS: u32 = 72;
const FLOOR_FACTOR: i32 = 1024;
const MAX_SUMMANDS: usize = 16;

pub struct Measures {
    /// The likeliest and plainest first.
    singles: Vec<Term>,
    /// What sums are made of: values of the state, and functions of it with two pieces.
    pub linear: Vec<Term>,
    pub piecewise: Vec<Term>,
    /// Any fixed number will do for a floor, so no constant of a measure has to be found.
    pub floor: Term,
    pub floor_is_low: Term,
}

impl Measures {
    pub fn of(symbols: &Symbols, cycle: &Cycle, atoms: &Atoms) -> Measures {
        let terms = &symbols.terms;
        let [zero, one] = [0, 1].map(|it| terms.integer(it));
        let changes = |term: &Term| symbols.epoch_of(*term) >= cycle.epoch;
        let tested = atoms.gaps.iter().flat_map(|&gap| Linear::of(terms, gap).parts).map(|it| it.0);
        let state = cycle.state().filter_map(|it| match terms.sort(it.symbol) {
            Sort::Bool => Some(terms.ite(it.symbol, one, zero)),
            sort => (sort == Sort::Int).then_some(it.symbol),
        });
        let mut linear = distinct(tested.filter(changes).chain(state).collect());
        let both_ways = |term: &Term| [*term, terms.int_neg(*term)];
        let gaps: Vec<_> = atoms.gaps.iter().flat_map(both_ways).collect();
        let ramps = gaps.iter().map(|&gap| terms.ite(terms.int_lt(zero, gap), gap, zero));
        let steps: Vec<_> = atoms
            .tests
            .iter()
            .copied()
            .filter(changes)
            .map(|it| terms.ite(it, one, zero))
            .collect();
        let mut piecewise: Vec<_> = ramps.collect();
        let singles = gaps.iter().copied().chain(linear.iter().flat_map(both_ways));
        let singles =
            singles.chain(piecewise.iter().copied()).chain(steps.iter().flat_map(both_ways));
        let singles = distinct(singles.collect());
        // One ramp is the other and the gap.
        piecewise = piecewise.into_iter().step_by(2).chain(steps).take(MAX_SUMMANDS).collect();
        linear.truncate(MAX_SUMMANDS);

        let floor = symbols.fresh_in(0, Sort::Int, None);
        let firsts = cycle.state().map(|it| it.first).filter(|&it| terms.sort(it) == Sort::Int);
        let fixed = distinct(atoms.fixed.iter().copied().chain(firsts).collect());
        let bounds = fixed
            .iter()
            .flat_map(both_ways)
            .map(|it| terms.int_mul(it, terms.integer(FLOOR_FACTOR)));
        let bounds = bounds.chain([terms.integer(-(BigInt::from(1) << FLOOR_BITS))]);
        let floor_is_low = terms.all(bounds.map(|bound| terms.int_le(floor, bound)));
        Measures { singles, linear, piecewise, floor, floor_is_low }
    }

    /// The first single measure that no sample breaks, and that falls in one.
    pub fn promising(
        &self,
        rounds: &Rounds<'_>,
        demand: Demand,
        samples: &mut [Sample],
        tried: &[Term],
    ) -> Option<Term> {
        let terms = &rounds.symbols.terms;
        self.singles.iter().copied().filter(|it| !tried.contains(it)).find(|&measure| {
            let (is_broken, falls) =
                (demand.is_broken(rounds, measure, self.floor), rounds.falls(measure, self.floor));
            !samples.iter_mut().any(|it| it.holds(terms, is_broken))
                && samples.iter_mut().any(|it| it.holds(terms, falls))
        })
    }
}
