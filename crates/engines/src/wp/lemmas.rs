//! The proof of the program's lemmas, each from the axioms and the lemmas before it.

use std::collections::BTreeSet;
use std::sync::Arc;

use quod_ir::CheckId;
use quod_ledger::{Premise, Support};
use quod_solver::Unknown;

use super::Session;
use super::proof::{Context, Failure, Outcome, Proof, Worker, lock};

/// How far one lemma has come.
#[derive(Clone, Default)]
pub struct Standing {
    pub outcome: Option<Outcome>,
    effort: u32,
}

impl Session<'_> {
    /// Each lemma's place among the facts, and its check.
    fn lemmas(&self) -> Vec<(usize, CheckId)> {
        let facts = self.program().specification.logic.facts.iter().enumerate();
        facts.filter_map(|(index, fact)| Some((index, fact.check?))).collect()
    }

    pub fn standing(&self, lemma: CheckId) -> Standing {
        lock(&self.memo.lemmas).get(&lemma).cloned().unwrap_or_default()
    }

    /// Proves the lemmas that need no more than unfolding, so that other proofs can leave them out.
    pub fn prove_easy_lemmas(&self, effort: u32) {
        let mut lemmas = self.lemmas();
        lemmas.retain(|&(_, check)| !lock(&self.memo.lemmas).contains_key(&check));
        self.team.each(&lemmas, effort, |worker, &(index, check)| {
            let lemma = worker.knowledge().lemma(index);
            let goal = lemma.goal(&worker.knowledge().theory);
            let Ok(proof) = worker.proves(&Context::default(), goal) else { return };
            if proof.is_some() {
                worker.knowledge().note_easy(index);
            }
            lock(&self.memo.lemmas).entry(check).or_default();
            proof.into_iter().for_each(|proof| self.record_lemma(check, proof));
        });
    }

    /// The lemmas that might be proved with this effort, among those that are `needed` or that
    /// their proofs use; or among all, if all are checks.
    pub fn pending_lemmas(
        &self,
        mut needed: BTreeSet<CheckId>,
        effort: u32,
    ) -> Vec<(usize, CheckId)> {
        let mut pending = Vec::new();
        for (index, check) in self.lemmas().into_iter().rev() {
            let Standing { outcome, effort: had } = self.standing(check);
            match outcome {
                _ if self.program().specification.lemmas_on_demand && !needed.contains(&check) => {}
                _ if self.task.ledger.is_refuted(check) => {}
                Some(Ok(proof)) => needed.extend(proof.reliance.checks),
                Some(Err(Failure::Unproved { may_yield, .. })) if !may_yield || had >= effort => {}
                _ => pending.push((index, check)),
            }
        }
        pending.reverse();
        pending
    }

    /// Gives this effort to the lemmas among `needed`, and to those that their proofs use.
    pub fn prove_lemmas(&self, needed: &BTreeSet<CheckId>, effort: u32) -> Result<(), Unknown> {
        let mut tried = BTreeSet::new();
        loop {
            let mut pending = self.pending_lemmas(needed.clone(), effort);
            pending.retain(|&it| tried.insert(it));
            if pending.is_empty() {
                return self.keep_going();
            }
            self.team.each(&pending, effort, |worker, &(index, check)| {
                self.prove_lemma(worker, index, check)
            });
            self.team.alone(effort, |worker| self.free_lemmas(worker));
        }
    }

    pub fn prove_lemma(&self, worker: &mut Worker<'_>, index: usize, check: CheckId) {
        let context = Context { lemmas: index, ..Context::default() };
        let goal = worker.knowledge().lemma(index);
        match worker.prove(&context, &goal) {
            Ok(proof) => self.record_lemma(check, proof),
            Err(failure) => {
                self.diagnose(
                    worker,
                    check,
                    &context,
                    &failure,
                    Premise::Consequence,
                    &Default::default(),
                );
                lock(&self.memo.lemmas)
                    .insert(check, Standing { outcome: Some(Err(failure)), effort: worker.effort });
            }
        }
    }

    /// The lemmas that have been tried and not proved, and those whose proofs rest on one.
    pub fn doubtful_lemmas(&self) -> BTreeSet<CheckId> {
        let mut doubtful = BTreeSet::new();
        for (_, check) in self.lemmas() {
            if !matches!(self.standing(check).outcome, Some(Ok(proof)) if proof.reliance.checks.is_disjoint(&doubtful))
            {
                doubtful.insert(check);
            }
        }
        doubtful
    }

    /// Looks for other proofs of the lemmas that rest on doubtful ones.
    pub fn free_lemmas(&self, worker: &mut Worker<'_>) {
        for (index, check) in self.lemmas() {
            let doubtful = self.doubtful_lemmas();
            if doubtful.contains(&check) && matches!(self.standing(check).outcome, Some(Ok(_))) {
                let context = Context {
                    lemmas: index,
                    avoided: Arc::from_iter(doubtful),
                    ..Context::default()
                };
                let goal = worker.knowledge().lemma(index);
                worker
                    .prove(&context, &goal)
                    .into_iter()
                    .for_each(|proof| self.record_lemma(check, proof));
            }
        }
    }

    fn record_lemma(&self, check: CheckId, proof: Proof) {
        let (checks, trusted) = (
            Vec::from_iter(proof.reliance.checks.clone()),
            Vec::from_iter(proof.reliance.trusted.clone()),
        );
        let support = Support { checks, trusted, strengthened: Vec::new() };
        self.task.ledger.deduce(self.task.goal.entry, check, self.task.engine, support);
        lock(&self.memo.lemmas).insert(check, Standing { outcome: Some(Ok(proof)), effort: 0 });
    }
}
