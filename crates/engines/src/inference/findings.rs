//! What inference reports: the annotations that the proofs need, and for an open check what is
//! known and what is missing.

use std::collections::BTreeSet;

use quod_ledger::{Finding, Standing};
use quod_solver::Unknown;

use super::NAME;
use super::argument::{Argument, Target};
use super::fixpoint::{Fixpoint, Zeal};
use super::guesses::{GuessId, Kind};
use super::obligations::{Claim, Obligation};
use super::search::{BRIEF, Search};

/// How many invariants of the loop before an open check are examined only to be shown.
const MAX_SHOWN: usize = 8;

#[derive(Default)]
pub struct Findings {
    needed: BTreeSet<GuessId>,
    holding: BTreeSet<GuessId>,
    missing: Vec<Finding>,
    /// The checks that a loop keeps open.
    open: BTreeSet<quod_ir::CheckId>,
}

impl Search<'_> {
    pub(super) fn note_needed(&mut self, guesses: BTreeSet<GuessId>) {
        self.findings.needed.extend(guesses);
        let deduced: Vec<_> = self.deduced.iter().filter_map(Target::as_check).collect();
        let is_answered =
            |it: &Finding| matches!(it.standing, Standing::Missing(it) if deduced.contains(&it));
        self.findings.missing.retain(|it| !is_answered(it));
        self.findings.open.retain(|it| !deduced.contains(it));
        self.set_findings();
    }

    fn set_findings(&self) {
        let Findings { needed, holding, missing, open } = &self.findings;
        let holding = holding.difference(needed).filter(|_| !open.is_empty());
        let mut all: Vec<_> = needed.iter().map(|&it| (it, Standing::Needed)).collect();
        all.extend(holding.map(|&it| (it, Standing::Holds)));
        all.sort_by_key(|&(id, _)| (self.guesses[id].place(), self.guesses[id].kind, id));
        let finding = |(id, standing): (GuessId, _)| Finding {
            annotation: self.guesses[id].annotation.clone(),
            standing,
        };
        let findings = all.into_iter().map(finding).chain(missing.iter().cloned()).collect();
        self.session.task.ledger.set_findings(self.session.task.goal.entry, NAME, findings);
    }

    /// For each open check: a guess that would give it, and the simplest that hold at its loop.
    pub(super) fn report_gaps(&mut self) -> Result<(), Unknown> {
        let Some(mut argument) = self.argument.clone() else { return Ok(()) };
        let (mut missing, mut places, mut open) = (Vec::new(), BTreeSet::new(), BTreeSet::new());
        for target in self.wanted().into_iter().filter(|it| !self.deduced.contains(it)) {
            let Some(check) = target.as_check() else { continue };
            let goals = argument.obligations.units.checks[&check].iter();
            let goals = goals.map(|&(unit, it)| Obligation { unit, claim: Claim::Goal(it) });
            let mut failed = goals.filter(|it| matches!(argument.proofs.get(it), Some(None)));
            let site = failed.find_map(|it| argument.obligations.sites_before(it).last());
            let Some(place) = site.map(|(_, it)| (it.procedure, it.head)) else { continue };
            places.insert(place);
            open.insert(check);
            let lost =
                self.disappointments.get(&check).filter(|it| !argument.standing.contains(it));
            let annotation = lost.map(|&it| self.guesses[it].annotation.clone());
            let annotation =
                annotation.or_else(|| super::sources::condition(self.session.task, check, place));
            missing.extend(
                annotation
                    .map(|annotation| Finding { annotation, standing: Standing::Missing(check) }),
            );
        }
        let mut shown = Vec::new();
        for (&place, kind) in
            places.iter().flat_map(|it| [(it, Kind::Ground), (it, Kind::Quantified)])
        {
            let is_there = |it: &&GuessId| {
                self.guesses[**it].place() == place && self.guesses[**it].kind == kind
            };
            shown.extend(
                argument
                    .standing
                    .iter()
                    .filter(is_there)
                    .take(MAX_SHOWN / 2)
                    .map(|&it| Target::Guess(it)),
            );
        }
        (self.findings.missing, self.findings.open) = (missing, open);
        self.set_findings();
        // While more guesses may yet decide the check, the time is better spent on them.
        if self.zeal.is_thorough {
            self.fixpoint(&shown, BRIEF).reach(&mut argument)?;
            let proofs = shown.iter().filter_map(|it| argument.proof(&self.guesses, [it]));
            let outright = proofs.filter(|it| self.is_outright(&it.checks));
            self.findings.holding = outright.flat_map(|it| it.guesses).collect();
            self.set_findings();
        }
        Ok(())
    }

    fn is_outright(&self, premises: &BTreeSet<quod_ir::CheckId>) -> bool {
        let task = self.session.task;
        !task.wanted().iter().any(|it| premises.contains(it))
            && !premises.iter().any(|&it| task.ledger.is_refuted(it))
    }

    /// Where annotations are wanted: adds a frame for each loop, and drops each guess that the
    /// proofs can do without, the least simple first.
    pub fn conclude(&mut self) -> Result<(), Unknown> {
        if !self.session.task.options.wants_annotations {
            return Ok(());
        }
        if self.argument.is_none() && super::loops(self.session.task).next().is_some() {
            self.try_next_tier()?;
        }
        let Some(mut argument) = self.argument.clone() else { return Ok(()) };
        let frames =
            self.guesses.ids().map(|it| &self.guesses[it]).filter(|it| it.kind == Kind::Frame);
        let places = frames.map(|it| it.place()).filter(|&it| argument.obligations.has_site(it));
        let frames: BTreeSet<_> = places.map(Target::Frame).collect();
        let mut targets: Vec<_> = self.deduced.iter().cloned().chain(frames).collect();
        self.fixpoint(&targets, self.zeal).reach(&mut argument)?;
        let (proved, lost): (Vec<_>, Vec<_>) =
            targets.into_iter().partition(|it| argument.proof(&self.guesses, [it]).is_some());
        targets = proved;
        let mut needed = argument.cone(&self.guesses, &targets).reliance.guesses;
        if lost.iter().any(|it| it.as_check().is_some()) {
            // Some proof was not found again, so nothing that it used may go.
            self.note_needed(needed);
            return Ok(());
        }
        let mut kept = BTreeSet::new();
        loop {
            self.findings.needed = needed.clone();
            self.set_findings();
            let is_invariant = |it: &&GuessId| self.guesses[**it].kind <= Kind::Quantified;
            let Some(&last) = needed.difference(&kept).filter(is_invariant).last() else {
                return Ok(());
            };
            // Simpler guesses may take its place, but not those that have had their turn.
            let later = self.guesses.ids().filter(|it| *it > last && !kept.contains(it));
            argument.withdraw(&later.filter(|it| is_invariant(&it)).collect());
            match self.without(&argument, last, &targets)? {
                Some((smaller, used)) => (argument, needed) = (smaller, used),
                None => _ = kept.insert(last),
            }
        }
    }

    /// An argument for all the targets that does without the guess, and the guesses that it uses.
    fn without(
        &self,
        argument: &Argument,
        guess: GuessId,
        targets: &[Target],
    ) -> Result<Option<(Argument, BTreeSet<GuessId>)>, Unknown> {
        let mut trial = argument.clone();
        trial.withdraw(&BTreeSet::from([guess]));
        let before = argument.cone(&self.guesses, targets).reliance;
        // It may not lean on anything unproved that the argument did without.
        let doubtful = self.session.doubtful_lemmas().into_iter().chain(self.session.task.wanted());
        trial.avoided = doubtful.filter(|it| !before.checks.contains(it)).collect();
        let fixpoint = Fixpoint {
            needs_all: true,
            ..self.fixpoint(targets, Zeal { effort: BRIEF.effort, ..self.zeal })
        };
        fixpoint.reach(&mut trial)?;
        let used = trial.proof(&self.guesses, targets).map(|it| it.guesses);
        // Nor may it settle for a wider frame.
        let frames = |all: &BTreeSet<GuessId>| {
            Vec::from_iter(all.iter().copied().filter(|&it| self.guesses[it].kind == Kind::Frame))
        };
        Ok(used.filter(|it| frames(it) == frames(&before.guesses)).map(|used| (trial, used)))
    }
}
