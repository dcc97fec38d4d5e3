//! Adds up the records of each check, over all entries.

use std::collections::BTreeMap;

use quod_ir::{CheckId, CheckKind};

use crate::record::{Grade, Node, Proof, add_proof, both};
use crate::resolution::{Argument, Resolution, View};
use crate::state::State;
use crate::{Contradiction, Obstacle, Remarks, Status};

impl State {
    pub fn statuses(&self) -> Vec<(CheckId, Status)> {
        let resolution = self.resolution();
        self.shown().map(|check| (check, self.status(&resolution, check))).collect()
    }

    pub fn remarks(&self) -> BTreeMap<CheckId, Remarks> {
        let resolution = self.resolution();
        let mut all: BTreeMap<_, _> =
            self.shown().map(|check| (check, self.remarks_on(&resolution, check))).collect();
        let unrefuted = Resolution::new(self, View::Unrefuted, self.disputed.iter().copied());
        for &node in &self.disputed {
            if let (Grade::Outright | Grade::Entry, Argument::Deduced(by)) = unrefuted.best(node) {
                all.entry(node.1).and_modify(|it| it.in_doubt = unrefuted.trusted(node, by));
            }
        }
        all.retain(|_, remarks| *remarks != Remarks::default());
        all
    }

    /// A refuted check that was deduced from nothing doubtful.
    pub fn refuted_deduction(&self) -> Option<Contradiction> {
        let untrusting = Resolution::new(self, View::Untrusting, self.disputed.iter().copied());
        self.disputed.iter().find_map(|&node @ (_, check)| match untrusting.best(node) {
            (Grade::Outright | Grade::Entry, Argument::Deduced(by)) => {
                let (refuted_by, _) = self.checks[check].refutation.as_ref()?;
                Some(Contradiction { check, proved_by: by.engine, refuted_by })
            }
            _ => None,
        })
    }

    fn shown(&self) -> impl Iterator<Item = CheckId> {
        self.checks.ids().filter(|&check| self.checks[check].is_shown)
    }

    fn nodes(&self, check: CheckId) -> impl Iterator<Item = Node> {
        self.checks[check].reached_from.iter().map(move |&entry| (entry, check))
    }

    fn resolution(&self) -> Resolution<'_> {
        Resolution::new(self, View::Actual, self.checks.ids().flat_map(|check| self.nodes(check)))
    }

    fn status<'s>(&'s self, resolution: &Resolution<'s>, check: CheckId) -> Status {
        if let Some((engine, counterexample)) = self.checks[check].refutation.clone() {
            return Status::Refuted { engine, counterexample };
        }
        // A lemma is not true for want of an entry.
        let mut proofs = (self.checks[check].kind == CheckKind::Lemma
            && self.checks[check].reached_from.is_empty())
        .then(Vec::new);
        let mut obstacles = Vec::new();
        for node in self.nodes(check) {
            let record = self.record(node);
            proofs = Some(both(proofs, &self.alternatives(resolution, node, &mut obstacles)));
            obstacles.extend(record.obstacles.iter().cloned());
            for &construct in &record.after {
                let unreachable =
                    self.alternatives(resolution, (node.0, construct), &mut Vec::new());
                proofs = Some(both(proofs, &unreachable));
                let obstacle = Obstacle::Unmodelled(construct);
                if unreachable.iter().all(|proof| proof.own_bound().is_some())
                    && (record.deductions.is_empty() || !obstacles.contains(&obstacle))
                {
                    obstacles.push(obstacle);
                }
            }
        }
        let Some(proofs) = proofs else { return Status::Proved { engine: None } };
        let usable: Vec<_> = proofs.iter().filter(|proof| proof.own_bound().is_none()).collect();
        obstacles.dedup();
        match usable.first() {
            Some(proof) if proof.assuming.is_empty() => {
                Status::Proved { engine: Some(proof.engine) }
            }
            Some(proof) => Status::Conditional {
                engine: proof.engine,
                assuming: usable.iter().map(|proof| proof.assuming.clone()).collect(),
            },
            None => {
                Status::Open { obstacles, bound: proofs.iter().filter_map(Proof::own_bound).max() }
            }
        }
    }

    /// The deductions of `node` as proofs under assumptions, and its other proofs.
    fn alternatives<'s>(
        &'s self,
        resolution: &Resolution<'s>,
        node: Node,
        obstacles: &mut Vec<Obstacle>,
    ) -> Vec<Proof> {
        let (record, mut proofs) = (self.record(node), Vec::new());
        let is_refuted = self.refuted_at(node.1) == Some(node.0);
        for deduction in record.deductions.iter().filter(|_| !is_refuted) {
            match resolution.assumptions(node, deduction) {
                Ok(assuming) => {
                    add_proof(&mut proofs, Proof { engine: deduction.engine, assuming })
                }
                Err(found) => obstacles.extend(found),
            }
        }
        record.proofs.iter().for_each(|proof| add_proof(&mut proofs, proof.clone()));
        proofs
    }

    fn remarks_on(&self, resolution: &Resolution<'_>, check: CheckId) -> Remarks {
        let mut remarks = Remarks::default();
        if self.checks[check].refutation.is_some() {
            return remarks;
        }
        let mut diagnoses = Vec::new();
        for node in self.nodes(check) {
            let (record, (grade, argument)) = (self.record(node), resolution.best(node));
            if let Argument::Deduced(deduction) = argument {
                remarks.strengthened.extend(&deduction.support.strengthened);
            }
            // A deduction from the annotations as they are written answers an earlier diagnosis.
            if record.deductions.iter().all(|it| !it.support.strengthened.is_empty()) {
                diagnoses.extend(record.diagnosis.as_ref().map(|diagnosis| (grade, diagnosis)));
            }
        }
        remarks.diagnosis = diagnoses.iter().rev().max_by_key(|it| it.0).map(|it| it.1.clone());
        let mut records = self.nodes(check).map(|node| (node, self.record(node)));
        remarks.is_true = remarks.diagnosis.is_some()
            && records.all(|(node, record)| {
                record.after.is_empty()
                    && (record.is_true || resolution.grade(node) == Grade::Outright)
            });
        remarks.strengthened.sort();
        remarks.strengthened.dedup();
        remarks
    }
}
