//! The guesses about one loop that its first samples do not refute.

mod bounds;
mod elements;
mod equalities;
mod frames;
mod goals;
mod ranges;
mod schemas;
mod variants;

use rustc_hash::FxHashMap;

use super::expr::Expr;
use super::site::{Conditions, Site};
pub use bounds::simple_bounds;
pub use frames::frames;
use schemas::Parts;
pub use variants::{falls, measures, variants};

/// The work for each way of guessing at one loop.
const WORK: u64 = 6_000_000;
/// What a condition adds to a guess's cost.
pub const CONDITIONAL: u32 = 4;

pub struct Guess {
    pub formula: Expr,
    /// Those under which no sample has refuted it.
    pub conditions: Conditions,
    /// How far-fetched it is.
    pub cost: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Breadth {
    /// What most loops need, which is quick to try.
    Narrow,
    Wide,
}

struct Guesses<'a> {
    site: &'a Site<'a>,
    breadth: Breadth,
    found: Vec<Guess>,
    positions: FxHashMap<Expr, usize>,
    limit: u64,
}

/// Simplest first.
pub fn guesses(site: &Site<'_>, breadth: Breadth) -> Vec<Guess> {
    let mut all =
        Guesses { site, breadth, found: Vec::new(), positions: FxHashMap::default(), limit: 0 };
    let solutions = equalities::solve(site);
    all.begin().linear(&solutions);
    for parts in [Parts::Variables, Parts::Spots] {
        all.begin().weakened_goals(parts);
        all.begin().partial_results(parts);
    }
    all.begin().quantified(&solutions);
    all.found.sort_by_key(|it| {
        (it.cost + if it.conditions & 1 == 0 { CONDITIONAL } else { 0 }, it.formula.size())
    });
    all.found
}

/// Those that no sample can tell of, since they apply a function that has no definition, or the loop
/// was never reached.
pub fn blind_guesses(site: &Site<'_>) -> Vec<Expr> {
    const MAX_BLIND: usize = 16;
    let theory = &site.simulator.theory;
    if !site.screen().is_empty() && !site.reading.goals.iter().any(|it| theory.is_opaque(it)) {
        return Vec::new();
    }
    let mut all = guesses(site, Breadth::Narrow);
    all.retain(|it| site.screen().is_empty() || theory.is_opaque(&it.formula));
    all.into_iter().map(|it| it.formula).take(MAX_BLIND).collect()
}

impl Guesses<'_> {
    fn begin(&mut self) -> &mut Self {
        self.limit = self.site.simulator.work()
            + if self.breadth == Breadth::Wide { WORK } else { WORK / 4 };
        self
    }

    /// Gives the next formula a third of the work that is left until `end`, so that none takes it all.
    fn share(&mut self, end: u64) -> &mut Self {
        let now = self.site.simulator.work();
        self.limit = now + end.saturating_sub(now) / 3;
        self
    }

    fn has_time(&self) -> bool {
        self.site.simulator.has_time(self.limit)
    }

    /// The greatest cost of an end that is tried.
    fn reach(&self) -> u32 {
        if self.breadth == Breadth::Wide { u32::MAX } else { 2 }
    }

    fn offer(&mut self, formula: Expr, cost: u32) {
        let (site, screen) = (self.site, self.site.screen());
        let holds = |sample: usize| screen[sample].satisfies(site.simulator, &formula);
        let conditions = site.surviving(0..screen.len(), site.all_conditions(), holds);
        self.add(formula, conditions, cost);
    }

    fn add(&mut self, formula: Expr, conditions: Conditions, cost: u32) {
        let scope = &self.site.scope;
        if conditions == 0 || !scope.may_change(&formula) || !scope.admits(&formula) {
            return;
        }
        self.site.simulator.spend(20 * u64::from(formula.size()));
        let position = *self.positions.entry(formula.clone()).or_insert(self.found.len());
        match self.found.get_mut(position) {
            Some(known) => known.cost = known.cost.min(cost),
            None => self.found.push(Guess { formula, conditions, cost }),
        }
    }
}
