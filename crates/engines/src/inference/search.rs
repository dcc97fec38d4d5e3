//! The passes of inference at one entry: more guesses first, and then more effort.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::take;
use std::ops::Range;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use quod_ir::{CheckId, EntryId, Inferred};
use quod_solver::Unknown;
use quod_solver::time;

use super::argument::{Argument, Target};
use super::findings::Findings;
use super::fixpoint::{Disappointments, Fixpoint, Zeal};
use super::guesses::{GuessId, Guesses};
use super::obligations::Obligations;
use super::{NAME, sources};
use crate::candidates;
use crate::wp::conditions::Settings;
use crate::wp::proof::lock;
use crate::wp::publish::Units;
use crate::wp::{EFFORTS, Session};

pub(super) const BRIEF: Zeal = Zeal { effort: EFFORTS[0], is_thorough: false };
/// The other engines wait no longer than this for inference.
const TIME_ALONE: Duration = Duration::from_secs(1);
/// How long they get to find invariants, once the guesses have failed.
const PATIENCE: Duration = Duration::from_secs(2);
/// How many of wp's efforts are spent on guesses.
const THOROUGH_PASSES: usize = 3;

pub struct Search<'a> {
    pub(super) session: &'a Session<'a>,
    tiers: Box<dyn Iterator<Item = Vec<Inferred>> + 'a>,
    pub(super) guesses: Guesses,
    /// Absent before the first pass.
    pub(super) argument: Option<Argument>,
    /// The checks that have been deduced here.
    pub(super) deduced: BTreeSet<Target>,
    pub(super) disappointments: Disappointments,
    pub(super) findings: Findings,
    pub(super) zeal: Zeal,
    thorough_passes: usize,
    /// The numbers of the plain bounds, once they have been offered.
    bounds: Option<Range<GuessId>>,
    /// How many contributions of the other engines have been taken up.
    borrowed: usize,
    settings: Settings,
    start: Instant,
}

/// What is kept of each entry's search until its next turn.
#[derive(Default)]
struct Memo(Mutex<BTreeMap<EntryId, Kept>>);

type Kept = (Guesses, BTreeSet<Target>, Findings);

impl Drop for Search<'_> {
    fn drop(&mut self) {
        let kept = (take(&mut self.guesses), take(&mut self.deduced), take(&mut self.findings));
        let task = self.session.task;
        lock(&task.subject.memo::<Memo>().0).insert(task.goal.entry, kept);
    }
}

impl<'a> Search<'a> {
    pub fn new(session: &'a Session<'a>) -> Self {
        let kept = lock(&session.task.subject.memo::<Memo>().0).remove(&session.task.goal.entry);
        let (guesses, deduced, findings) = kept.unwrap_or_default();
        let lazily = std::iter::once(session.task).flat_map(candidates::tiers);
        Self {
            session,
            tiers: Box::new(lazily.fuse()),
            guesses,
            argument: None,
            deduced,
            disappointments: Disappointments::new(),
            findings,
            zeal: BRIEF,
            thorough_passes: 0,
            bounds: None,
            borrowed: 0,
            settings: Settings { has_sites: true, ..Settings::default() },
            start: time::now(),
        }
    }

    pub fn units(&self) -> Option<&Units> {
        self.argument.as_ref().map(|it| &it.obligations.units)
    }

    /// The cheap passes: one for each tier of guesses.
    pub fn try_each_tier(&mut self) -> Result<(), Unknown> {
        while !self.is_done() && self.try_next_tier()? {}
        Ok(())
    }

    pub fn try_everything(&mut self) -> Result<(), Unknown> {
        while self.step()? {}
        let (task, mut waiting) = (self.session.task, time::now());
        task.ledger.open_to_all(task.goal.entry);
        // Unless annotations are wanted, those who find more can use it themselves.
        while !self.is_done()
            && (self.borrowed == 0 || task.options.wants_annotations)
            && time::since(waiting) < PATIENCE
        {
            std::thread::sleep(Duration::from_millis(1));
            self.session.keep_going()?;
            if self.try_borrowing()? {
                waiting = time::now();
            }
        }
        Ok(())
    }

    /// One pass, if any is left that might prove something.
    pub fn step(&mut self) -> Result<bool, Unknown> {
        if self.is_done() {
            return Ok(false);
        } else if self.try_next_tier()? {
            return Ok(true);
        }
        self.session.task.ledger.open_to_all(self.session.task.goal.entry);
        // On a plain program the time is better left to the other engines.
        let is_plain = self.session.task.engine == NAME;
        let most = if is_plain { THOROUGH_PASSES - 1 } else { THOROUGH_PASSES };
        // What others know is in bits, which is noise to a proof that can do without it.
        if self.thorough_passes > 0 && self.try_borrowing()? {
            return Ok(true);
        } else if self.thorough_passes == most {
            return Ok(false);
        }
        self.zeal = Zeal { effort: EFFORTS[self.thorough_passes], is_thorough: true };
        self.thorough_passes += 1;
        self.pass(false).map(|()| true)
    }

    pub(super) fn try_next_tier(&mut self) -> Result<bool, Unknown> {
        let (is_first, count) = (self.argument.is_none(), self.guesses.ids().end);
        match self.tiers.next() {
            Some(tier) => _ = self.guesses.offer(self.session, tier),
            None if self.bounds.is_some() => return Ok(false),
            None => {
                self.guesses.offer(self.session, sources::bounds(self.session.task));
                self.bounds = Some(count..self.guesses.ids().end);
            }
        }
        if is_first || self.guesses.ids().end > count {
            // A conversion that was made exact may now be shown not to wrap.
            self.pass(self.argument.as_ref().is_some_and(|it| it.obligations.is_revised()))?;
        }
        // The first guesses are few and likely right, so one that fails may only be hard.
        if is_first && self.bounds.is_none() && !self.disappointments.is_empty() && !self.is_done()
        {
            self.zeal.is_thorough = true;
            self.pass(false)?;
            self.zeal.is_thorough = self.is_done();
        }
        if time::since(self.start) > TIME_ALONE && !self.is_done() {
            self.session.task.ledger.open_to_all(self.session.task.goal.entry);
        }
        Ok(true)
    }

    /// A pass with what the other engines have found since the last, if anything. Where annotations
    /// are wanted it has to be written down, and so is a guess like any other.
    fn try_borrowing(&mut self) -> Result<bool, Unknown> {
        let task = self.session.task;
        let invariants = task.ledger.invariants(task.goal.entry);
        let has_grown = invariants.len() > self.borrowed;
        self.borrowed = invariants.len();
        let mut is_new = self.guesses.offer(self.session, sources::variants(task));
        if has_grown && task.options.wants_annotations {
            is_new |= self.guesses.offer(self.session, sources::invariants(task, &invariants));
        } else if has_grown {
            (self.settings.invariants, is_new) = (invariants, true);
        }
        if is_new {
            self.pass(true)?;
        }
        Ok(is_new)
    }

    pub(super) fn wanted(&self) -> Vec<Target> {
        let (session, units) = (self.session, self.units());
        let wanted = units.map_or_else(|| session.task.wanted(), |it| session.wanted_of(it));
        wanted.into_iter().filter_map(|check| Target::check(session, check)).collect()
    }

    fn is_done(&self) -> bool {
        self.wanted().iter().all(|it| self.deduced.contains(it))
    }

    pub(super) fn fixpoint<'s>(&'s self, targets: &'s [Target], zeal: Zeal) -> Fixpoint<'s> {
        Fixpoint { session: self.session, guesses: &self.guesses, targets, zeal, needs_all: false }
    }

    /// Gives every guess and every failed goal another chance. Proofs stay, if the conditions do.
    fn pass(&mut self, is_afresh: bool) -> Result<(), Unknown> {
        let mut argument = match self.argument.clone().filter(|_| !is_afresh) {
            Some(argument) => argument,
            None => Argument {
                obligations: Arc::new(Obligations::new(self.session, &self.settings)?),
                standing: Vec::new(),
                proofs: Default::default(),
                avoided: Arc::default(),
            },
        };
        // The bounds were never weeded, so one that has failed is false rather than hard.
        let bounds = self
            .bounds
            .clone()
            .filter(|_| self.thorough_passes > 0 && !is_afresh)
            .unwrap_or_default();
        let is_worth = |it: &GuessId| !bounds.contains(it) || argument.standing.contains(it);
        argument.standing = self.guesses.ids().filter(is_worth).collect();
        argument.proofs.retain(|_, proof| proof.is_some());
        self.argument = Some(argument.clone());
        let targets = self.wanted();
        let lost = self.fixpoint(&targets, self.zeal).reach(&mut argument)?;
        // A bound that fails is most likely false, and so is not the fact that is missing.
        let unweeded = self.bounds.clone().unwrap_or_default();
        self.disappointments
            .extend(lost.into_iter().filter(|(_, guess)| !unweeded.contains(guess)));
        self.argument = Some(argument.clone());
        self.publish(&argument, &targets)?;
        self.avoid_the_unproved(argument, targets)?;
        if !self.is_done() {
            self.report_gaps()?;
        }
        Ok(())
    }

    fn publish(&mut self, argument: &Argument, targets: &[Target]) -> Result<(), Unknown> {
        let (session, mut lemmas) = (self.session, BTreeSet::new());
        let proofs =
            targets.iter().filter_map(|it| Some((it, argument.proof(&self.guesses, [it])?)));
        let proofs: Vec<_> = proofs.take_while(|_| session.keep_going().is_ok()).collect();
        self.deduced.extend(proofs.iter().map(|it| it.0.clone()));
        // The run may end with the last deduction, so the findings go first.
        self.note_needed(proofs.iter().flat_map(|it| it.1.guesses.iter().copied()).collect());
        for (target, mut reliance) in proofs {
            let Target::Check(check, cycles) = target else { continue };
            reliance
                .strengthened
                .extend(cycles.iter().filter_map(|&it| super::span_of(session.program(), it)));
            let is_as_written = reliance.strengthened.is_empty() && reliance.guesses.is_empty();
            let engine = if is_as_written { session.task.engine } else { NAME };
            lemmas.extend(&reliance.checks);
            session.deduce(&argument.obligations.units, *check, reliance, engine);
        }
        let most = if self.is_done() { EFFORTS.len() } else { self.thorough_passes.max(1) };
        EFFORTS[..most].iter().try_for_each(|&effort| session.prove_lemmas(&lemmas, effort))
    }

    /// Where a proof rests on a claim or a lemma that has none, this looks for one that does not.
    fn avoid_the_unproved(
        &mut self,
        mut argument: Argument,
        mut targets: Vec<Target>,
    ) -> Result<(), Unknown> {
        let (session, mut unproved) = (self.session, self.session.doubtful_lemmas());
        let checks = argument.obligations.units.checks.keys();
        unproved.extend(checks.filter(|&&it| session.task.ledger.is_refuted(it)));
        let failed =
            targets.iter().filter(|it| self.zeal.is_thorough && !self.deduced.contains(it));
        unproved.extend(failed.filter_map(Target::as_check));
        let is_sound = |checks: &BTreeSet<CheckId>| checks.is_disjoint(&unproved);
        targets.retain(|it| {
            argument.proof(&self.guesses, [it]).is_some_and(|it| !is_sound(&it.checks))
        });
        if targets.is_empty() {
            return Ok(());
        }
        argument.proofs.retain(|_, proof| proof.as_ref().is_none_or(|it| is_sound(&it.checks)));
        argument.avoided = unproved.into_iter().collect();
        self.fixpoint(&targets, Zeal { is_thorough: false, ..self.zeal }).reach(&mut argument)?;
        self.publish(&argument, &targets)
    }
}
