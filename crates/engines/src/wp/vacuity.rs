//! Warnings of proofs that say nothing, because what they assume cannot hold.
//!
//! Code is reported dead only where the user's word leaves no execution at all, so a branch that a
//! sound precondition rules out gets no warning.

use std::collections::BTreeMap;
use std::sync::Mutex;

use quod_ir::SpanId;
use quod_ledger::{Contradictory, Vacuity};
use quod_solver::quantified::{Expr, Search};

use super::Session;
use super::conditions::Probe;
use super::proof::{Context, Lemmas, Proof, Strategy, Worker, lock};
use super::publish::Units;

const EFFORT: u32 = 30;

fn contradiction(worker: &mut Worker<'_>, context: &Context, search: Search) -> Option<Proof> {
    worker.attempt(context, Expr::FALSE, Strategy::new(Lemmas::None, search)).ok()?.ok()
}

impl Session<'_> {
    pub fn warn_of_vacuity(&self, units: &Units) {
        if let Some(spans) = self.contradictory_axioms() {
            return self.task.ledger.warn(Vacuity {
                source: Contradictory::Axioms,
                spans,
                dead_code: None,
            });
        }
        let probes: Vec<_> = units
            .all
            .iter()
            .flat_map(|(root, unit)| unit.conditions.probes.iter().map(move |it| (*root, unit, it)))
            .collect();
        // An assumption in a helper is at fault only if it is so at every call.
        let found = Mutex::new(BTreeMap::new());
        self.team.each(&probes, EFFORT, |worker, &(root, unit, probe)| {
            let [before, after] =
                [&probe.before, &probe.after].map(|it| unit.context(self.program(), it, false));
            let own = probe.after.facts[probe.before.facts.len()..]
                .iter()
                .filter_map(|&it| unit.conditions.facts[it].span);
            // If a later point on the same paths can be reached, so can this one.
            let follows = |it: &&Probe| {
                it.after.guard == probe.after.guard
                    && it.after.facts.starts_with(&probe.after.facts)
            };
            let last = unit.conditions.probes.iter().rfind(follows).unwrap_or(probe);
            let proof = contradiction(
                worker,
                &unit.context(self.program(), &last.after, false),
                Search::Shallow,
            )
            .and_then(|_| contradiction(worker, &after, Search::Shallow))
            .or_else(|| {
                (probe.source == Contradictory::Precondition)
                    .then(|| contradiction(worker, &after, Search::ModelBased))?
            });
            let warning = match proof {
                None => None,
                // The code is dead already.
                Some(_) if contradiction(worker, &before, Search::Shallow).is_some() => return,
                Some(proof) => {
                    let used: Vec<_> = own.filter(|span| proof.spans.contains(span)).collect();
                    let spans =
                        if used.is_empty() { probe.place[0].into_iter().collect() } else { used };
                    Some(Vacuity { source: probe.source, spans, dead_code: probe.next_statement })
                }
            };
            let mut found = lock(&found);
            let verdict = found
                .entry((probe.place, probe.place[0].is_none().then_some(root)))
                .or_insert(warning.clone());
            *verdict = verdict.take().and(warning);
        });
        lock(&found).values().flatten().for_each(|warning| self.task.ledger.warn(warning.clone()));
    }

    fn contradictory_axioms(&self) -> Option<Vec<SpanId>> {
        let hypotheses: Vec<_> = (self.team.knowledge().library.facts.iter())
            .filter(|fact| fact.source.check.is_none())
            .map(|fact| fact.hypothesis.clone())
            .collect();
        let context = Some(Context { hypotheses, ..Context::default() })
            .filter(|it| !it.hypotheses.is_empty())?;
        let mut proof = self.team.alone(4 * EFFORT, |worker| {
            [Search::Shallow, Search::ModelBased]
                .into_iter()
                .find_map(|it| contradiction(worker, &context, it))
        })?;
        proof.spans.sort();
        proof.spans.dedup();
        Some(proof.spans)
    }
}
