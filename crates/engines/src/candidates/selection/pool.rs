//! One loop's guesses, and which of them best excludes a state.

use std::cell::{Cell, OnceCell};

use fastrand::Rng;
use rustc_hash::FxHashSet;

use super::mutation::Mutator;
use crate::candidates::expr::{Expr, Name};
use crate::candidates::guesses::Guess;
use crate::candidates::simulation::Machine;
use crate::candidates::site::{Conditions, Site};

/// How many mutants the strength of a guess is measured on.
const PROBES: usize = 128;
/// How many of the simplest guesses that exclude a state are compared.
const MAX_RIVALS: usize = 64;
/// A guess yields to a stronger one that costs at most this much more.
const SLACK: u32 = 4;
const IDLE: u32 = 1000;

pub struct Pool<'s> {
    site: &'s Site<'s>,
    entries: Vec<Entry>,
    probes: Vec<(Machine, Conditions)>,
    /// The formulas that are not inductive, even with all the others.
    pub banned: FxHashSet<Expr>,
}

struct Entry {
    guess: Guess,
    /// Those that all samples leave, once that has been asked.
    conditions: Cell<Option<Conditions>>,
    /// The probes in which it is not true.
    failures: OnceCell<u128>,
}

pub struct Exclusion {
    pub formula: Expr,
    pub cost: u32,
}

impl<'s> Pool<'s> {
    /// The probes all meet `basics`, so that strength is measured beyond those.
    pub fn new(
        site: &'s Site<'s>,
        guesses: Vec<Guess>,
        mutator: &Mutator<'_>,
        basics: &[Expr],
        rng: &mut Rng,
    ) -> Self {
        let mutants =
            (0..8 * PROBES).filter_map(|_| mutator.mutant(rng.choice(&site.samples.states)?, rng));
        let probes =
            mutants.filter(|it| basics.iter().all(|basic| it.satisfies(site.simulator, basic)));
        let entry = |guess| Entry { guess, conditions: Cell::new(None), failures: OnceCell::new() };
        Pool {
            site,
            entries: guesses.into_iter().map(entry).collect(),
            probes: probes
                .take(PROBES)
                .map(|it| (site.conditions_in(&it), it))
                .map(|it| (it.1, it.0))
                .collect(),
            banned: FxHashSet::default(),
        }
    }

    /// The simplest guess that is not true in `state`, unless one about as simple says more.
    pub fn excluding(&self, state: &Machine, max_cost: u32) -> Option<Exclusion> {
        let (site, simulator) = (self.site, self.site.simulator);
        let (present, mut rivals) = (site.conditions_in(state), Vec::new());
        for entry in &self.entries {
            let Guess { formula, conditions, cost } = &entry.guess;
            if rivals.len() == MAX_RIVALS || *cost > max_cost || !simulator.has_time(u64::MAX) {
                break;
            } else if entry.conditions.get().unwrap_or(*conditions) & present == 0
                || state.satisfies(simulator, formula)
            {
                continue;
            }
            let conditions = self.confirmed(entry) & present;
            let mut usable = (0..site.conditions.len()).filter(|nth| conditions >> nth & 1 == 1);
            // If it is not inductive outright, it is not under a condition either.
            let Some(nth) = usable.find(|&nth| {
                nth == 0
                    || conditions & 1 == 0
                        && !self.banned.contains(&site.conditions[nth].implies(formula))
            }) else {
                continue;
            };
            let guarded = site.conditions[nth].implies(formula);
            if !self.banned.contains(&guarded) {
                let applies = self.mask(|it| it.1 >> nth & 1 == 1);
                let failures = entry
                    .failures
                    .get_or_init(|| self.mask(|it| !it.0.satisfies(simulator, formula)));
                let extra = if nth == 0 { 0 } else { crate::candidates::guesses::CONDITIONAL };
                rivals.push((guarded, cost + extra, failures & applies));
            }
        }
        rivals.sort_by_key(|it| (it.2 == 0 && !it.0.is_plain(), it.1));
        let yields = |own: &(Expr, u32, u128)| {
            !own.0.is_plain()
                && rivals
                    .iter()
                    .any(|it| it.1 <= own.1 + SLACK && own.2 & !it.2 == 0 && own.2 != it.2)
        };
        let (formula, cost, failures) = rivals.iter().find(|it| !yields(it))?;
        // What the loop cannot make false is the business of the code before it.
        let is_idle = *failures == 0 && !formula.is_plain();
        Some(Exclusion { formula: formula.clone(), cost: cost + if is_idle { IDLE } else { 0 } })
    }

    /// What a quantifier of one index says over other ranges, where that is not contained in `own`.
    pub fn siblings(&self, own: &Expr) -> Vec<Expr> {
        let matrix = |formula: &Expr| match formula.matrix()? {
            (names, matrix) if names.len() == 1 => {
                Some(matrix.substitute(&[(names[0], Expr::name(Name::K))]))
            }
            _ => None,
        };
        let (simulator, Some(wanted)) = (self.site.simulator, matrix(own)) else {
            return Vec::new();
        };
        let failures = |formula: &Expr| self.mask(|it| !it.0.satisfies(simulator, formula));
        let (mut known, mut found) = (failures(own), Vec::new());
        let unconditional = self
            .entries
            .iter()
            .filter(|it| it.guess.conditions & 1 == 1)
            .map(|it| &it.guess.formula);
        for other in unconditional
            .filter(|it| it.op() == own.op() && matrix(it).as_ref() == Some(&wanted))
            .take(8)
        {
            let more = failures(other);
            if more & !known != 0 && !self.banned.contains(other) && self.site.always(other) {
                known |= more;
                found.push(other.clone());
            }
        }
        found
    }

    fn mask(&self, test: impl Fn(&(Machine, Conditions)) -> bool) -> u128 {
        self.probes.iter().enumerate().filter(|it| test(it.1)).map(|it| 1 << it.0).sum()
    }

    fn confirmed(&self, entry: &Entry) -> Conditions {
        let (site, states) = (self.site, &self.site.samples.states);
        let holds = |sample: usize| states[sample].satisfies(site.simulator, &entry.guess.formula);
        let conditions = entry.conditions.get().unwrap_or_else(|| {
            site.surviving(0..states.len().min(200), entry.guess.conditions, holds)
        });
        entry.conditions.set(Some(conditions));
        conditions
    }
}
