//! The proofs that have been found so far, and what each of them rests on.

use std::collections::BTreeSet;
use std::sync::Arc;

use quod_ir::analysis::reachable_procedures;
use quod_ir::{Action, CheckId, ProcedureId, Program};
use rustc_hash::{FxHashMap, FxHashSet};

use super::guesses::{GuessId, Guesses, Kind, Place};
use super::obligations::{Claim, Obligation, Obligations};
use crate::wp::Session;
use crate::wp::conditions::Purpose;
use crate::wp::reliance::Reliance;

/// What inference is to show.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Target {
    /// With the places at which it needs a variant.
    Check(CheckId, Vec<Place>),
    /// Some frame of this loop.
    Frame(Place),
    Guess(GuessId),
}

#[derive(Clone)]
pub struct Argument {
    pub obligations: Arc<Obligations>,
    /// The guesses that may be assumed, in order.
    pub standing: Vec<GuessId>,
    /// `None` where the search for a proof has failed. A proof uses only standing guesses.
    pub proofs: FxHashMap<Obligation, Option<Arc<Reliance>>>,
    /// The claims and lemmas that no proof may use.
    pub avoided: Arc<[CheckId]>,
}

/// All that some obligations rest on, as far as it is known.
#[derive(Default)]
pub struct Cone {
    /// Its guesses include the variants and frames that were targets.
    pub reliance: Reliance,
    /// What has yet to be tried.
    pub open: Vec<Obligation>,
    pub has_failed: bool,
}

impl Target {
    pub fn as_check(&self) -> Option<CheckId> {
        if let Self::Check(check, _) = self { Some(*check) } else { None }
    }

    /// `None` if it needs a measure for procedures that call each other.
    pub fn check(session: &Session<'_>, check: CheckId) -> Option<Target> {
        let places = session.unguarded(check).into_iter().map(|cycle| {
            let is_measurable =
                cycle.head.is_some() || recurs_alone(session.program(), cycle.procedure);
            is_measurable.then_some((cycle.procedure, cycle.head))
        });
        Some(Target::Check(check, places.collect::<Option<_>>()?))
    }
}

/// Whether the procedure calls itself only directly, or through its own contract.
fn recurs_alone(program: &Program, procedure: ProcedureId) -> bool {
    let contracts = &program.specification.contracts;
    let is_itself =
        |it| it == procedure || contracts.get(&it).is_some_and(|it| it.body == procedure);
    let mut statements =
        program.procedures[procedure].blocks.values().flat_map(|it| &it.statements);
    statements.all(|statement| match statement.action {
        Action::Call { callee, .. } => {
            is_itself(callee) || !reachable_procedures(program, callee).contains(&procedure)
        }
        _ => true,
    })
}

impl Argument {
    /// Frames and variants are alternatives, of which only the first that stands counts.
    pub fn first(&self, guesses: &Guesses, kind: Kind, place: Place) -> Option<GuessId> {
        self.standing
            .iter()
            .copied()
            .find(|&it| guesses[it].kind == kind && guesses[it].place() == place)
    }

    /// The goals and the guesses that make up the target; `None` if one of them has failed.
    fn roots(&self, guesses: &Guesses, target: &Target) -> Option<(Vec<Obligation>, Vec<GuessId>)> {
        match target {
            Target::Guess(id) => self.standing.contains(id).then(|| (Vec::new(), vec![*id])),
            Target::Frame(place) => {
                Some((Vec::new(), vec![self.first(guesses, Kind::Frame, *place)?]))
            }
            Target::Check(_, cycles) if !cycles.is_empty() && !self.obligations.is_complete() => {
                None
            }
            Target::Check(check, cycles) => {
                let goals = self.obligations.units.checks.get(check)?.iter();
                let goals: Vec<_> =
                    goals.map(|&(unit, it)| Obligation { unit, claim: Claim::Goal(it) }).collect();
                // Of a cycle that the conditions do not reach, they say nothing.
                let variant = |&place| {
                    self.first(guesses, Kind::Variant, place)
                        .filter(|_| self.obligations.has_site(place))
                };
                let variants = cycles.iter().map(variant);
                let has_failed = goals.iter().any(|it| matches!(self.proofs.get(it), Some(None)));
                Some((goals, variants.collect::<Option<_>>()?)).filter(|_| !has_failed)
            }
        }
    }

    /// Follows each proof to the guesses that it assumed, and on to their proofs.
    pub fn cone<'t>(
        &self,
        guesses: &Guesses,
        targets: impl IntoIterator<Item = &'t Target>,
    ) -> Cone {
        let (obligations, mut cone) = (&*self.obligations, Cone::default());
        let (mut pending, mut seen) = (Vec::new(), FxHashSet::default());
        let of_guess = |&id: &GuessId| obligations.of_guess(id, &guesses[id]);
        for target in targets {
            let Some((goals, own)) = self.roots(guesses, target) else {
                cone.has_failed = true;
                continue;
            };
            pending.extend(goals.into_iter().chain(own.iter().flat_map(of_guess)));
            cone.reliance.guesses.extend(own);
        }
        while let Some(next) = pending.pop() {
            if !seen.insert(next) {
                continue;
            }
            pending.extend(obligations.hopes(next).filter(|it| !seen.contains(it)));
            match self.proofs.get(&next) {
                None => cone.open.push(next),
                Some(None) => cone.has_failed = true,
                Some(Some(used)) => {
                    pending
                        .extend(used.guesses.difference(&cone.reliance.guesses).flat_map(of_guess));
                    for &exposed in used.written.difference(&cone.reliance.written) {
                        cone.has_failed |= !obligations.is_complete();
                        for (unit, (_, it)) in obligations.units.all.iter().enumerate() {
                            let goals = it.goals(|it| it == Purpose::Written(exposed));
                            pending.extend(
                                goals.map(|it| Obligation { unit, claim: Claim::Goal(it) }),
                            );
                        }
                    }
                    cone.reliance.absorb(used);
                }
            }
        }
        cone
    }

    /// What the targets rest on, if they are all proved, with every guess that their proofs assumed.
    pub fn proof<'t>(
        &self,
        guesses: &Guesses,
        targets: impl IntoIterator<Item = &'t Target>,
    ) -> Option<Reliance> {
        let cone = self.cone(guesses, targets);
        (cone.open.is_empty() && !cone.has_failed).then_some(cone.reliance)
    }

    /// Gives up the guesses, and the proofs that assumed any of them.
    pub fn withdraw(&mut self, guesses: &BTreeSet<GuessId>) {
        self.standing.retain(|it| !guesses.contains(it));
        self.proofs
            .retain(|_, proof| proof.as_ref().is_none_or(|it| it.guesses.is_disjoint(guesses)));
    }

    /// Takes other conditions, and keeps the proofs of the units that they share with these.
    pub fn move_to(&mut self, new: Obligations) {
        let (old, all) = (&self.obligations.units.all, &new.units.all);
        self.proofs.retain(|it, _| {
            all.get(it.unit).is_some_and(|new| Arc::ptr_eq(&new.1, &old[it.unit].1))
        });
        self.obligations = Arc::new(new);
    }
}
