//! Holds the ledger to a naive model, on seeded histories.

use std::collections::BTreeSet;

use quod_ir::{CheckId, CheckKind, SpanId};
use quod_ledger::{Assumption, Ledger, Status, Support};

use crate::fixture::*;

const CHECKS: u32 = 7;

#[derive(Default)]
struct Model {
    /// The check, its premises, and whether it trusts something.
    deductions: Vec<(u32, Vec<u32>, bool)>,
    proofs: Vec<(u32, Option<Assumption>)>,
    refuted: BTreeSet<u32>,
}

impl Model {
    /// The largest set of checks in which each is assumed, or proved, or deduced from the set.
    fn holding(&self, assumed: &[Assumption], refuted: &BTreeSet<u32>, trusts: bool) -> Vec<u32> {
        let mut holding: Vec<_> = (0..CHECKS).collect();
        for _ in 0..CHECKS {
            let before = holding.clone();
            holding.retain(|&check| {
                let is_proved = self.proofs.iter().any(|(proved, assuming)| {
                    *proved == check && assuming.is_none_or(|it| assumed.contains(&it))
                });
                let is_deduced = self.deductions.iter().any(|(deduced, from, is_trusting)| {
                    *deduced == check
                        && (trusts || !is_trusting)
                        && from.iter().all(|premise| before.contains(premise))
                });
                assumed.contains(&claim(check))
                    || (is_proved || is_deduced) && !refuted.contains(&check)
            });
        }
        holding
    }

    fn holds(&self, check: u32, assumed: &[Assumption]) -> bool {
        self.holding(assumed, &self.refuted, true).contains(&check)
    }

    fn has_argument(&self, check: u32) -> bool {
        let is_usable = |assuming| !matches!(assuming, Some(Assumption::OwnBound(_)));
        !self.refuted.contains(&check)
            && (self.deductions.iter().any(|deduction| deduction.0 == check)
                || self.proofs.iter().any(|proof| proof.0 == check && is_usable(proof.1)))
    }

    fn step(&mut self, ledger: &Ledger, random: &mut fastrand::Rng) {
        let check = random.u32(..CHECKS);
        let (goal, assuming) = match random.u8(..14) {
            0 => (ANY, None),
            1 => (SEPARATE, Some(Assumption::Entry(MAIN))),
            2 => (ANY, Some(Assumption::UserBound(2))),
            3 => (ANY, Some(Assumption::OwnBound(2))),
            4 => {
                self.refuted.insert(check);
                return refute(ledger, MAIN, check);
            }
            _ => {
                let from: Vec<_> = (0..random.u8(..4)).map(|_| random.u32(..CHECKS)).collect();
                let trusted = Vec::from_iter(random.bool().then_some(SpanId(0)));
                self.deductions.push((check, from.clone(), !trusted.is_empty()));
                let support = Support { trusted, ..support(&from) };
                return ledger.deduce(MAIN, CheckId(check), "wp", support);
            }
        };
        self.proofs.push((check, assuming));
        ledger.prove(goal, [CheckId(check)], "bmc", assuming.filter(|it| it.is_bound()));
    }

    fn compare(&self, ledger: &Ledger) {
        let entry = [Assumption::Entry(MAIN)];
        for check in 0..CHECKS {
            let is_refuted = self.refuted.contains(&check);
            let (status, sets) = (status(ledger, check), assuming(ledger, check));
            assert_eq!(matches!(status, Status::Refuted { .. }), is_refuted);
            assert_eq!(matches!(status, Status::Proved { .. }), self.holds(check, &[]));
            assert_eq!(!sets.is_empty(), self.has_argument(check));
            assert_eq!(
                sets.iter().any(|set| set.iter().all(|it| entry.contains(it))),
                self.holds(check, &entry)
            );
            for set in &sets {
                assert!(self.holds(check, set), "{check} does not follow from {set:?}");
                let mut claims = (0..CHECKS).filter(|&other| set.contains(&claim(other)));
                assert!(claims.all(|other| !self.has_argument(other)), "{set:?} is not the end");
            }
            // With one argument for each check, there is no choice, so no assumption is spare.
            let arguments =
                self.deductions.iter().map(|it| it.0).chain(self.proofs.iter().map(|it| it.0));
            if arguments.clone().collect::<BTreeSet<_>>().len() == arguments.count() {
                for (set, spare) in sets.iter().flat_map(|set| set.iter().map(move |it| (set, it)))
                {
                    let rest: Vec<_> = set.iter().copied().filter(|it| it != spare).collect();
                    assert!(!self.holds(check, &rest), "{check} does not need {spare:?}");
                }
            }
            for (goal, granted) in [(ANY, &[][..]), (SEPARATE, &entry)] {
                let is_wanted = ledger.wanted(goal).contains(&CheckId(check));
                let is_due = !is_refuted && !self.holds(check, granted);
                // What was settled before a premise was refuted does not come back.
                assert!(is_wanted == is_due || is_due && !self.refuted.is_empty());
            }
        }
        let certain = self.holding(&entry, &BTreeSet::new(), false);
        let is_contradictory = self.refuted.iter().any(|check| certain.contains(check));
        assert_eq!(ledger.contradiction().is_some(), is_contradictory);
    }
}

#[test]
fn resolution_agrees_with_a_naive_model() {
    let program = program(&[CheckKind::Invariant; CHECKS as usize]);
    for seed in 0..200 {
        println!("seed {seed}");
        let (ledger, mut model) = (Ledger::new(&program), Model::default());
        let (mut random, mut wanted) = (fastrand::Rng::with_seed(seed), ledger.wanted(ANY));
        for _ in 0..14 {
            model.step(&ledger, &mut random);
            model.compare(&ledger);
            let earlier = std::mem::replace(&mut wanted, ledger.wanted(ANY));
            assert!(wanted.iter().all(|check| earlier.contains(check)));
        }
    }
}
