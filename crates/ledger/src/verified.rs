//! The verification results of all checks, added up over runs of the engines.
//!
//! A result holds at every entry: on an execution that has kept its assumptions, the check holds.

use std::collections::{BTreeMap, BTreeSet};

use quod_ir::{AssumptionId, CheckId, Program};

use crate::record::{Proof, add_proof};
use crate::{Assumption, Assumptions, Status};

/// How many sets of assumptions are kept for one check.
const MAX_RESULTS: usize = 8;

#[derive(Clone, Debug, Default)]
pub struct Verified {
    results: BTreeMap<CheckId, Vec<Proof>>,
}

impl Verified {
    /// The engine of a result that the source states.
    pub const GIVEN: &str = "given";
    /// The engine of a check that is assumed to hold, or that no entry reaches.
    pub const ASSUMED: &str = "assumed";

    /// The results that the source states, and those of the checks that are themselves assumed.
    pub fn stated_by(program: &Program, is_made: impl Fn(AssumptionId) -> bool) -> Verified {
        let mut verified = Verified::default();
        for (check, assumptions) in &program.given_results {
            let assuming = assumptions.iter().map(|&id| Assumption::Named(id)).collect();
            verified.add(*check, Proof { engine: Self::GIVEN, assuming });
        }
        for (id, assumption) in program.assumptions.iter().filter(|&(id, _)| is_made(id)) {
            if let Some(check) = assumption.check() {
                let assuming = [Assumption::Named(id)].into();
                verified.add(check, Proof { engine: Self::ASSUMED, assuming });
            }
        }
        verified
    }

    /// Those with the fewest assumptions come first.
    pub fn of(&self, check: CheckId) -> &[Proof] {
        self.results.get(&check).map_or(&[], Vec::as_slice)
    }

    pub fn iter(&self) -> impl Iterator<Item = (CheckId, &Proof)> {
        self.results.iter().flat_map(|(&check, all)| all.iter().map(move |proof| (check, proof)))
    }

    pub fn add(&mut self, check: CheckId, proof: Proof) {
        let proofs = self.results.entry(check).or_default();
        add_proof(proofs, proof);
        proofs.sort_by_key(|proof| (proof.own_bound().is_some(), proof.assuming.len()));
        proofs.truncate(MAX_RESULTS);
    }

    /// Adds what `status` says, of the executions that keep `kept`.
    pub fn add_status(&mut self, check: CheckId, status: &Status, kept: &BTreeSet<AssumptionId>) {
        let kept: Assumptions = kept.iter().map(|&id| Assumption::Named(id)).collect();
        match *status {
            Status::Proved { engine } => {
                self.add(check, Proof { engine: engine.unwrap_or(Self::ASSUMED), assuming: kept })
            }
            Status::Conditional { engine, ref assuming } => assuming
                .iter()
                .for_each(|it| self.add(check, Proof { engine, assuming: it | &kept })),
            Status::Open { bound: Some(rounds), .. } if kept.is_empty() => {
                let assuming = [Assumption::OwnBound(rounds)].into();
                self.add(check, Proof { engine: "bmc", assuming })
            }
            Status::Open { .. } | Status::Refuted { .. } => {}
        }
    }

    pub fn merge(&mut self, other: &Verified) {
        other.iter().for_each(|(check, proof)| self.add(check, proof.clone()));
    }

    pub fn remove(&mut self, check: CheckId) {
        self.results.remove(&check);
    }

    /// A proof that `check` holds on all executions that keep `kept`.
    pub fn under(&self, check: CheckId, kept: &BTreeSet<AssumptionId>) -> Option<&Proof> {
        let is_kept = |it: &Assumption| matches!(it, Assumption::Named(id) if kept.contains(id));
        self.of(check).iter().find(|proof| proof.assuming.iter().all(is_kept))
    }

    pub fn is_proved(&self, check: CheckId) -> bool {
        self.under(check, &BTreeSet::new()).is_some()
    }

    /// The most rounds that a search which found nothing has covered.
    pub fn searched(&self, check: CheckId) -> Option<u32> {
        self.of(check).iter().filter_map(Proof::own_bound).max()
    }

    /// `None` if the check is open.
    pub fn status(&self, check: CheckId) -> Option<Status> {
        let usable = self.of(check).iter().filter(|proof| proof.own_bound().is_none());
        let Proof { engine, assuming } = usable.clone().next()?;
        Some(match assuming.is_empty() {
            true => Status::Proved { engine: Some(*engine).filter(|&it| it != Self::ASSUMED) },
            false => Status::Conditional {
                engine,
                assuming: usable.map(|proof| proof.assuming.clone()).collect(),
            },
        })
    }

    /// Drops assumptions that no execution breaks. Termination keeps them: a loop may be within its
    /// bound only because undefined behaviour ends the execution.
    pub fn discharge(&mut self, program: &Program, true_ones: &BTreeSet<AssumptionId>) {
        let is_needed =
            |it: &Assumption| !matches!(it, Assumption::Named(id) if true_ones.contains(id));
        for (check, Proof { engine, assuming }) in self.clone().iter() {
            if program.checks[check].kind != quod_ir::CheckKind::Termination {
                let assuming = assuming.iter().copied().filter(is_needed).collect();
                self.add(check, Proof { engine, assuming });
            }
        }
    }

    /// Where a result assumes a check that has a result itself, it may assume what that one does
    /// instead. Only results that assume no check are put in, so no two prove each other.
    pub fn close(&mut self, program: &Program) {
        let check_of = |assumption: Assumption| match assumption {
            Assumption::Claim(check) => Some(check),
            Assumption::Named(id) => program.assumptions[id].check(),
            _ => None,
        };
        let is_ground = |proof: &&Proof| {
            !proof
                .assuming
                .iter()
                .any(|it| matches!(it, Assumption::Claim(_) | Assumption::OwnBound(_)))
        };
        // Each pass removes an assumption for good, so there are few.
        for _ in 0..=self.results.len() {
            let before = self.clone();
            for (check, Proof { engine, assuming }) in before.iter() {
                let replaced = assuming.iter().flat_map(|&assumption| {
                    let own =
                        check_of(assumption).and_then(|it| before.of(it).iter().find(is_ground));
                    let is_claim = matches!(assumption, Assumption::Claim(_));
                    match own.filter(|own| is_claim || own.assuming.is_empty()) {
                        Some(own) => own.assuming.clone(),
                        None => [assumption].into(),
                    }
                });
                let replaced: Assumptions = replaced.collect();
                if replaced != *assuming {
                    self.results.entry(check).or_default().retain(|it| it.assuming != *assuming);
                    self.add(check, Proof { engine, assuming: replaced });
                }
            }
            if self.results == before.results {
                return;
            }
        }
    }
}
