//! The fixed point of predicate abstraction (Weiß, 2007): from a state in which the guesses hold,
//! execute the body, merge its paths, keep the guesses that hold again, and repeat.
//!
//! It is driven by the targets. A guess is examined only once some proof has assumed it, so the
//! many that are true and useless cost nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};

use quod_ir::CheckId;
use quod_solver::Unknown;

use super::argument::{Argument, Target};
use super::guesses::{GuessId, Guesses, Kind};
use super::obligations::{Claim, Obligation};
use crate::checker::houdini;
use crate::watch::Note;
use crate::wp::Session;
use crate::wp::conditions::Purpose;
use crate::wp::proof::{Context, Failure, Worker, lock};
use crate::wp::reliance::Reliance;
use crate::wp::unit::EFFORT_FOR_HOPES;

/// How hard each obligation is tried.
#[derive(Clone, Copy)]
pub struct Zeal {
    pub effort: u32,
    /// Whether with every tactic, or with the few that fail quickly.
    pub is_thorough: bool,
}

pub struct Fixpoint<'a> {
    pub session: &'a Session<'a>,
    pub guesses: &'a Guesses,
    pub targets: &'a [Target],
    pub zeal: Zeal,
    /// Whether to stop as soon as one target fails.
    pub needs_all: bool,
}

/// For each check, the first guess that gave it and then failed.
pub type Disappointments = BTreeMap<CheckId, GuessId>;

impl Fixpoint<'_> {
    pub fn reach(&self, argument: &mut Argument) -> Result<Disappointments, Unknown> {
        let mut disappointments = Disappointments::new();
        let standing = argument.standing.clone();
        // What is left may have guesses that were never examined. No proof of a target uses those.
        let round = |standing: &[GuessId]| {
            let failed = self.round(argument)?;
            for (&obligation, used) in BTreeMap::from_iter(&argument.proofs) {
                let lost = used.iter().flat_map(|it| it.guesses.intersection(&failed)).next();
                if let (Some(Purpose::Check(check)), Some(&lost)) =
                    (argument.obligations.purpose(obligation), lost)
                {
                    disappointments.entry(check).or_insert(lost);
                }
            }
            argument.withdraw(&failed);
            Ok((0..standing.len()).filter(|&it| failed.contains(&standing[it])).collect())
        };
        let observe = |standing: &[GuessId], dropped: &[usize]| {
            let annotations = standing.iter().map(|&it| self.guesses[it].annotation.clone());
            let note =
                || Note::Guesses { standing: annotations.collect(), dropped: dropped.into() };
            if !self.needs_all {
                self.session.task.note(note);
            }
        };
        if houdini(standing, round, observe)?.is_empty() {
            self.round(argument)?;
        }
        Ok(disappointments)
    }

    /// Proves what the targets rest on, until all of it is tried or some guesses fail.
    fn round(&self, argument: &mut Argument) -> Result<BTreeSet<GuessId>, Unknown> {
        loop {
            let mut cone = argument.cone(self.guesses, self.targets);
            if cone.open.is_empty() || cone.has_failed && self.needs_all {
                return Ok(BTreeSet::new());
            }
            // A hope that fails changes the conditions, so nothing is built on one before its turn.
            let conversion = |it: Obligation| match argument.obligations.purpose(it) {
                Some(Purpose::NoWrap(conversion)) => Some((it.unit, conversion)),
                _ => None,
            };
            if cone.open.iter().any(|&it| conversion(it).is_some()) {
                cone.open.retain(|&it| conversion(it).is_some());
            }
            cone.open.sort();
            let (outcomes, failed) = self.try_all(argument, &cone.open, &cone.reliance.guesses)?;
            let unproved = outcomes.iter().filter(|it| it.1.is_none());
            let wrapping: Vec<_> = unproved.filter_map(|it| conversion(it.0)).collect();
            argument.proofs.extend(outcomes);
            if !wrapping.is_empty() {
                argument.move_to(argument.obligations.revised(self.session, &wrapping)?);
            }
            if !failed.is_empty() {
                return Ok(failed);
            }
        }
    }

    /// Gives the outcomes of those that were tried, and the guesses that failed.
    fn try_all(
        &self,
        argument: &Argument,
        open: &[Obligation],
        in_use: &BTreeSet<GuessId>,
    ) -> Result<(Outcomes, BTreeSet<GuessId>), Unknown> {
        let (outcomes, failed) = (Mutex::new(Vec::new()), Mutex::new(BTreeSet::new()));
        self.session.team.each(open, self.zeal.effort, |worker, &obligation| {
            let own = match obligation.claim {
                Claim::Guess { guess, .. } => Some(guess),
                Claim::Goal(_) => None,
            };
            let assumed = {
                let failed = lock(&failed);
                if own.is_some_and(|it| failed.contains(&it)) {
                    return;
                }
                self.assumed(argument, &failed)
            };
            let is_near = |it| own == Some(it) || in_use.contains(&it);
            let outcome = self.prove(worker, argument, obligation, &assumed, is_near);
            lock(&failed).extend(own.filter(|_| matches!(outcome, Ok(None))));
            lock(&outcomes).push(outcome.map(|it| (obligation, it.map(Arc::new))));
        });
        self.session.keep_going()?;
        let outcomes = lock(&outcomes).drain(..).collect::<Result<_, _>>()?;
        Ok((outcomes, std::mem::take(&mut lock(&failed))))
    }

    /// The invariants that stand, and the first frame that does at each loop.
    fn assumed(&self, argument: &Argument, failed: &BTreeSet<GuessId>) -> Vec<GuessId> {
        let mut framed = BTreeSet::new();
        let standing = argument.standing.iter().copied().filter(|it| !failed.contains(it));
        let is_assumed = |&id: &GuessId| match self.guesses[id].kind {
            Kind::Ground | Kind::Quantified => true,
            Kind::Frame => framed.insert(self.guesses[id].place()),
            Kind::Variant => false,
        };
        standing.filter(is_assumed).collect()
    }

    /// A solver uses whatever it is given, so it first gets few of the costly guesses: none for a
    /// ground goal, and else those that are `near`.
    fn prove(
        &self,
        worker: &mut Worker<'_>,
        argument: &Argument,
        obligation: Obligation,
        assumed: &[GuessId],
        is_near: impl Fn(GuessId) -> bool,
    ) -> Result<Option<Reliance>, Unknown> {
        let (obligations, guesses) = (&argument.obligations, self.guesses);
        let (part, goal, narrow, wide) = {
            let theory = &worker.knowledge().theory;
            let part = obligations.conclusion(theory, guesses, obligation);
            let goal = part.goal(theory);
            let is_ground = !theory.pool.has_quantifier(goal)
                && theory.pool.applications(goal).iter().all(|it| !theory.pool.is_users(it.0));
            let is_first = |&id: &GuessId| match guesses[id].kind {
                Kind::Ground => true,
                kind => !is_ground && (kind == Kind::Frame || is_near(id)),
            };
            let [narrow, wide] =
                [&Vec::from_iter(assumed.iter().copied().filter(is_first))[..], assumed].map(
                    |it| {
                        let context =
                            obligations.context(self.session, theory, guesses, it, obligation);
                        Context { avoided: argument.avoided.clone(), ..context }
                    },
                );
            (part, goal, narrow, wide)
        };
        let is_hope = matches!(obligations.purpose(obligation), Some(Purpose::NoWrap(_)));
        worker.effort = if is_hope { EFFORT_FOR_HOPES } else { self.zeal.effort };
        let mut proof = worker.proves(&narrow, goal)?;
        if proof.is_none() {
            proof = match () {
                _ if is_hope => worker.proves(&wide, goal)?,
                _ if !self.zeal.is_thorough => worker.prove_briefly(&wide, &part)?,
                _ => match worker.prove(&wide, &part) {
                    Err(Failure::Halted(halt)) => return Err(halt),
                    outcome => outcome.ok(),
                },
            };
        }
        Ok(proof.map(|it| it.reliance))
    }
}

type Outcomes = Vec<(Obligation, Option<Arc<Reliance>>)>;
