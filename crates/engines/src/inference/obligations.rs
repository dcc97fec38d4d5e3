//! What must be proved of checks and guesses, and from which hypotheses.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use quod_ir::{Formula, ProcedureId};
use quod_solver::Unknown;
use quod_solver::quantified::Expr;
use rustc_hash::FxHashMap;

use super::guesses::{Guess, GuessId, Guesses, Kind, Place};
use crate::wp::Session;
use crate::wp::conditions::{Conversion, Origin, Point, Purpose, Settings, Site, Wrapping};
use crate::wp::proof::{Context, Hypothesis, Part, lock};
use crate::wp::publish::Units;
use crate::wp::reliance::Reliance;
use crate::wp::theory::{Theory, Use};
use crate::wp::unit::{MAX_REVISIONS, Unit};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Obligation {
    pub claim: Claim,
    pub unit: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Claim {
    /// One of the goals of the conditions.
    Goal(usize),
    /// That a guess holds, or has fallen, at one arrival at one site.
    Guess { arrival: usize, site: usize, guess: GuessId },
}

/// The conditions of all that an entry reaches, with room for guesses.
pub struct Obligations {
    pub units: Units,
    details: Vec<Arc<Details>>,
    /// Each place's sites, by unit.
    sites: FxHashMap<Place, Vec<(usize, usize)>>,
}

/// How one unit was made.
struct Details {
    settings: Settings,
    revision: usize,
    /// What each guess says at each site.
    readings: Mutex<FxHashMap<(usize, GuessId), Expr>>,
}

impl Obligations {
    pub fn new(session: &Session<'_>, settings: &Settings) -> Result<Self, Unknown> {
        let all = session.reach(|root| Ok(Arc::new(Unit::unproved(session, root, settings))))?;
        let details = all.iter().map(|_| Details::new(settings.clone(), 0)).collect();
        Ok(Self::of(session, all, details))
    }

    fn of(
        session: &Session<'_>,
        all: Vec<(ProcedureId, Arc<Unit>)>,
        details: Vec<Arc<Details>>,
    ) -> Self {
        let mut sites: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (unit, (_, it)) in all.iter().enumerate() {
            for (index, site) in it.conditions.sites.iter().enumerate() {
                sites.entry((site.procedure, site.head)).or_default().push((unit, index));
            }
        }
        let units = Units::new(session, all, |check| !session.is_midcondition(check));
        Self { units, details, sites }
    }

    /// With these conversions of these units exact. Other units are the same, if they keep their places.
    pub fn revised(
        &self,
        session: &Session<'_>,
        exact: &[(usize, Conversion)],
    ) -> Result<Self, Unknown> {
        let details = Mutex::new(Vec::new());
        let all = session.reach(|root| {
            let known = self.units.all.iter().position(|it| it.0 == root);
            let mut own = exact.iter().filter(|it| Some(it.0) == known).peekable();
            if let (Some(unit), None) = (known, own.peek()) {
                lock(&details).push(self.details[unit].clone());
                return Ok(self.units.all[unit].1.clone());
            }
            let Details { settings, revision, .. } = &*self.details[known.unwrap_or(0)];
            let mut settings = settings.clone();
            own.for_each(|it| settings.wrapping.make_exact(it.1));
            if *revision >= MAX_REVISIONS {
                settings.wrapping = Wrapping::Everywhere;
            }
            let unit = Unit::unproved(session, root, &settings);
            lock(&details).push(Details::new(settings, revision + 1));
            Ok(Arc::new(unit))
        })?;
        Ok(Self::of(session, all, std::mem::take(&mut lock(&details))))
    }

    pub fn is_revised(&self) -> bool {
        self.details.iter().any(|it| it.revision > 0)
    }

    pub fn is_complete(&self) -> bool {
        self.units.all.iter().all(|(_, unit)| !unit.conditions.is_incomplete)
    }

    pub fn unit(&self, index: usize) -> &Unit {
        &self.units.all[index].1
    }

    pub fn has_site(&self, place: Place) -> bool {
        self.sites.contains_key(&place)
    }

    /// A variant has nothing to show on entry.
    pub fn of_guess(&self, id: GuessId, guess: &Guess) -> impl Iterator<Item = Obligation> {
        let first = usize::from(guess.kind == Kind::Variant);
        self.sites.get(&guess.place()).into_iter().flatten().flat_map(move |&(unit, site)| {
            let arrivals = first..self.unit(unit).conditions.sites[site].arrivals.len();
            arrivals.map(move |arrival| Obligation {
                unit,
                claim: Claim::Guess { arrival, site, guess: id },
            })
        })
    }

    pub fn purpose(&self, obligation: Obligation) -> Option<Purpose> {
        let Claim::Goal(index) = obligation.claim else { return None };
        Some(self.unit(obligation.unit).conditions.goals[index].purpose)
    }

    fn point(&self, obligation: Obligation) -> &Point {
        let conditions = &self.unit(obligation.unit).conditions;
        match obligation.claim {
            Claim::Goal(index) => &conditions.goals[index].point,
            Claim::Guess { arrival, site, .. } => &conditions.sites[site].arrivals[arrival].point,
        }
    }

    fn origins(&self, obligation: Obligation) -> impl Iterator<Item = &Origin> {
        let facts = &self.unit(obligation.unit).conditions.facts;
        self.point(obligation).facts.iter().map(|&it| &facts[it].origin)
    }

    /// That the conversions before it do not wrap, which its terms take for granted.
    pub fn hopes(&self, obligation: Obligation) -> impl Iterator<Item = Obligation> {
        self.origins(obligation).filter_map(move |origin| match *origin {
            Origin::NoWrap(goal) => Some(Obligation { claim: Claim::Goal(goal), ..obligation }),
            _ => None,
        })
    }

    /// The sites that come before it, in order.
    pub fn sites_before(&self, obligation: Obligation) -> impl Iterator<Item = (usize, &Site)> {
        let sites = &self.unit(obligation.unit).conditions.sites;
        self.origins(obligation).filter_map(move |origin| match *origin {
            Origin::Guesses(site) => Some((site, &sites[site])),
            _ => None,
        })
    }

    pub fn conclusion(&self, theory: &Theory, guesses: &Guesses, obligation: Obligation) -> Part {
        let conditions = &self.unit(obligation.unit).conditions;
        let (site, arrival, guess) = match obligation.claim {
            Claim::Goal(index) => return Part::of(theory, &conditions.goals[index].conclusion),
            Claim::Guess { arrival, site, guess } => {
                (&conditions.sites[site], arrival, &guesses[guess])
            }
        };
        let scope = |here| site.scope(theory, &guess.annotation.vocabulary, &guess.words, here);
        let new = scope(&site.arrivals[arrival].values);
        if guess.kind != Kind::Variant {
            return Part::written(theory, guess.formulas[0].clone(), new);
        }
        let (pool, old) = (&theory.pool, scope(&site.round));
        let falls = |later, measure: &Formula| {
            let [old, new] = [&old, &new].map(|scope| theory.condition(measure, scope));
            let here = pool.and([pool.non_negative(old), pool.lt(new, old)]);
            pool.or([here, pool.and([pool.eq(new, old), later])])
        };
        Part::plain(guess.formulas.iter().rev().fold(Expr::FALSE, falls))
    }

    /// The facts before the obligation, and the `assumed` guesses at each site before it.
    pub fn context(
        &self,
        session: &Session<'_>,
        theory: &Theory,
        guesses: &Guesses,
        assumed: &[GuessId],
        obligation: Obligation,
    ) -> Context {
        let (program, unit) = (session.program(), self.unit(obligation.unit));
        let is_about_writes = match obligation.claim {
            Claim::Goal(index) => unit.is_about_writes(session, index),
            Claim::Guess { guess, .. } => guesses[guess].speaks_of_writes,
        };
        let mut context = unit.context(program, self.point(obligation), is_about_writes);
        let mut readings = lock(&self.details[obligation.unit].readings);
        for (index, site) in self.sites_before(obligation) {
            let span = super::span_of(program, (site.procedure, site.head));
            for (id, guess) in assumed.iter().map(|&id| (id, &guesses[id])) {
                if guess.place() != (site.procedure, site.head)
                    || guess.speaks_of_writes && !is_about_writes
                {
                    continue;
                }
                let holds =
                    *readings.entry((index, id)).or_insert_with(|| reading(theory, site, guess));
                let (strengthened, guesses) = (BTreeSet::from_iter(span), BTreeSet::from([id]));
                let reliance = Reliance { strengthened, guesses, ..Reliance::default() };
                context.hypotheses.push(Hypothesis { holds, reliance, span: None });
            }
        }
        context
    }
}

/// That the guess holds at the start of a round, on the paths that get there.
fn reading(theory: &Theory, site: &Site, guess: &Guess) -> Expr {
    let scope = site.scope(theory, &guess.annotation.vocabulary, &guess.words, &site.round);
    let purpose = if guess.kind == Kind::Frame { site.assumed_as } else { Use::Exact };
    theory.pool.implies(site.guard, theory.formula(&guess.formulas[0], &scope, purpose).scalar())
}

impl Details {
    fn new(settings: Settings, revision: usize) -> Arc<Self> {
        Arc::new(Self { settings, revision, readings: Mutex::default() })
    }
}
