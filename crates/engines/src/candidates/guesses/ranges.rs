//! The widest ranges of indices over which a fact holds in all samples.
//!
//! A range is a set of bits for each sample, so one evaluation of a fact at an index serves all ranges.

use super::{Breadth, Guesses};
use crate::candidates::expr::{Expr, Name};
use crate::candidates::simulation::Value;
use crate::candidates::site::{Array, Conditions, Site, Term};

/// The index of the first bit. The last bit stands for all indices that have none.
const FIRST: i128 = -2;
const BEYOND: u64 = 1 << 63;
/// A range is not worth having beside a wider one that costs at most this much more.
const SLACK: u32 = 2;
const MAX_INNER_RANGES: usize = 24;

pub struct Range<'a> {
    pub low: &'a Term,
    pub high: &'a Term,
    cost: u32,
    bits: Vec<u64>,
}

/// The longest first.
pub struct Ranges<'a>(Vec<Range<'a>>);

impl<'a> Ranges<'a> {
    pub fn of(site: &'a Site<'a>, reach: u32) -> Ranges<'a> {
        let (ends, mut ranges) = (|| site.ends.iter().filter(|it| it.cost <= reach), Vec::new());
        for (low, high) in ends().flat_map(|low| ends().map(move |high| (low, high))) {
            let cost = low.cost + high.cost;
            if cost > 7 || high.expr.minus(&low.expr).constant().is_some_and(|it| it < 3) {
                continue;
            }
            let bits =
                low.values.iter().zip(&high.values).map(|(low, high)| match low.zip(*high) {
                    Some((low, high)) if low >= high => 0,
                    Some((low, high)) if low >= FIRST && high < FIRST + 63 => {
                        (1 << (high - FIRST)) - (1 << (low - FIRST))
                    }
                    _ => BEYOND,
                });
            let bits: Vec<u64> = bits.collect();
            site.simulator.spend(40);
            if bits.iter().filter(|it| it.count_ones() >= 2).count() * 12 >= bits.len() {
                ranges.push(Range { low, high, cost, bits });
            }
        }
        ranges.sort_by_cached_key(|it| {
            (!it.bits.iter().map(|it| it.count_ones()).sum::<u32>(), it.cost)
        });
        Ranges(ranges)
    }
}

impl Guesses<'_> {
    /// Adds `fact`, of [`Name::K`], for the best of the `wanted` ranges.
    pub(super) fn over_ranges(
        &mut self,
        ranges: &Ranges<'_>,
        fact: &Expr,
        cost: u32,
        wanted: &dyn Fn(&Range<'_>) -> bool,
    ) {
        for (range, conditions) in self.best_ranges(ranges, (Name::K, fact), wanted) {
            let formula = Expr::for_each(Name::K, &range.low.expr, &range.high.expr, fact);
            self.add(formula, conditions, cost + range.cost);
        }
    }

    /// Adds `fact`, of [`Name::K`] and a greater [`Name::L`], within one range and across two.
    pub(super) fn over_pairs(&mut self, ranges: &Ranges<'_>, fact: &Expr, cost: u32) {
        let (site, k, l) = (self.site, Expr::name(Name::K), Expr::name(Name::L));
        let counters = site.changing().filter(|it| it.is_index && self.breadth == Breadth::Wide);
        let but: Vec<_> = counters
            .map(|it| (Expr::all([&k, &l].map(|index| index.equals(&it.term.expr).not())), 3))
            .collect();
        for (exception, extra) in [(Expr::truth(true), 0)].into_iter().chain(but) {
            let reach = self.reach().min(4 - extra);
            for low in site.ends.iter().filter(|it| it.cost <= reach) {
                let earlier = Expr::for_each(Name::K, &low.expr, &l, &exception.implies(fact));
                let best =
                    self.best_ranges(ranges, (Name::L, &earlier), &|it| it.low.expr == low.expr);
                for (range, conditions) in best {
                    let guard = Expr::all([
                        Expr::between(Name::K, &low.expr, &l),
                        l.below(&range.high.expr),
                    ]);
                    let body =
                        Expr::all(guard.conjuncts().into_iter().chain(exception.conjuncts()))
                            .implies(fact);
                    let names = [Name::K, Name::L].map(|it| (it, quod_ir::Type::Integer));
                    let formula = Expr::quantified(quod_ir::Quantifier::Forall, names.into(), body);
                    self.add(formula, conditions, cost + extra + range.cost);
                }
            }
        }
        let subscripts: Vec<_> = fact.find(&Expr::is_read).iter().filter_map(Array::of).collect();
        let is_order = matches!(&subscripts[..], [a, b] if a.0 == b.0 && a.1 != b.1);
        let mut inner: Vec<_> =
            ranges.0.iter().filter(|it| it.cost <= self.reach().min(4)).collect();
        inner.retain(|it| it.bits.iter().all(|bits| bits & (BEYOND | 3) == 0));
        inner.sort_by_key(|it| it.cost);
        for later in inner.into_iter().take(MAX_INNER_RANGES) {
            let across = Expr::for_each(Name::L, &later.low.expr, &later.high.expr, fact);
            let is_before =
                |it: &Range<'_>| it.high.values.iter().zip(&later.low.values).all(|(a, b)| a <= b);
            let is_simple =
                |it: &Range<'_>| it.cost <= 4 && it.low.cost <= 1 && (!is_order || is_before(it));
            self.over_ranges(ranges, &across, cost + 4 + later.cost, &is_simple);
        }
    }

    fn best_ranges<'r>(
        &self,
        ranges: &'r Ranges<'r>,
        (name, fact): (Name, &Expr),
        wanted: &dyn Fn(&Range<'_>) -> bool,
    ) -> Vec<(&'r Range<'r>, Conditions)> {
        let site = self.site;
        let alive = ranges.0.iter().filter(|it| wanted(it)).map(|it| (it, site.all_conditions()));
        let mut alive: Vec<_> = alive.filter(|_| !site.screen().is_empty()).collect();
        for (sample, state) in site.screen().iter().enumerate() {
            if alive.is_empty() || !self.has_time() {
                return Vec::new();
            }
            site.simulator.spend(alive.len() as u64 / 4);
            let (mut tried, mut failed) = (BEYOND, BEYOND);
            alive.retain_mut(|(range, conditions)| {
                let bits = range.bits[sample];
                while bits & failed == 0 && bits & !tried != 0 {
                    let bit = (bits & !tried).trailing_zeros();
                    let index = Value::Int(FIRST + i128::from(bit));
                    tried |= 1 << bit;
                    if state.value_with(site.simulator, fact, [(name, index)]) != Value::Int(1) {
                        failed |= 1 << bit;
                    }
                }
                if bits & failed != 0 {
                    *conditions = site.excluding(sample, *conditions);
                }
                *conditions != 0
            });
        }
        let mut best: Vec<(&Range<'_>, Conditions)> = Vec::new();
        for (range, mut conditions) in alive {
            site.simulator.spend(4 * best.len() as u64);
            for (wider, known) in best.iter().filter(|it| it.0.cost <= range.cost + SLACK) {
                if range
                    .bits
                    .iter()
                    .zip(&wider.bits)
                    .all(|(own, other)| own & !other == 0 || *own == BEYOND)
                {
                    conditions &= if known & 1 != 0 { 0 } else { !known };
                }
            }
            // A condition under which the range is always empty says nothing.
            let idle = site
                .surviving(0..range.bits.len(), conditions, |it| range.bits[it].count_ones() < 2);
            best.extend(Some((range, conditions & !idle)).filter(|it| it.1 != 0));
        }
        best
    }
}
