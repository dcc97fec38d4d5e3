//! Abstract interpretation (Cousot and Cousot, 1977): proofs with no solver, and invariants.
//!
//! A first run keeps ranges and points-to sets. If checks are left, a second adds linear relations.
//! Each covers every execution of the entry in both worlds, so a check that it never doubts holds.

mod analysis;
pub(crate) mod annotations;
mod context;
mod frame;
mod invariants;
mod memory;
pub(crate) mod places;
pub(crate) mod plan;
mod relations;
mod state;
mod summaries;

use analysis::{Effort, Finding, analyse};
use context::Context;
use quod_ir::World;

use crate::{Engine, Task};

pub struct Abstraction;

/// Every call in its own context; failing that, only the calls of small procedures.
const EFFORTS: [Effort; 2] = [
    Effort { steps: 1_000_000, inlines_all: true },
    Effort { steps: 5_000_000, inlines_all: false },
];
/// How much dearer a step is with relations.
const RELATIONAL_COST: u64 = 5;

impl Engine for Abstraction {
    fn name(&self) -> &'static str {
        "abstract"
    }

    fn worlds(&self) -> &'static [World] {
        &[World::Any]
    }

    fn share(&self) -> u32 {
        4
    }

    fn run(&self, task: &Task<'_>) {
        // The user wants to see what other domains prove.
        if task.options.domains.is_some() {
            return;
        }
        let context = Context::new(task.subject.program, task.goal.entry);
        let Some(effort) = EFFORTS.into_iter().find(|&effort| attempt(task, &context, effort))
        else {
            return;
        };
        context.is_relational.set(true);
        attempt(task, &context, Effort { steps: effort.steps / RELATIONAL_COST, ..effort });
    }
}

/// Gives whether the analysis finished, and then publishes what it found.
fn attempt<'a>(task: &'a Task<'a>, context: &'a Context<'a>, effort: Effort) -> bool {
    // The invariants also fill gaps in the user's, for checks that only a deduction can prove.
    let fills_gaps = context.scope.has_annotations;
    let wanted =
        if fills_gaps { task.ledger.wanted_by_deduction(task.goal.entry) } else { task.wanted() };
    if wanted.is_empty() || !(task.keep_going)() {
        return false;
    }
    let Ok(findings) = analyse(task, context, effort) else { return false };
    let mut is_doubted = context.program.checks.map(|_| false);
    for finding in &findings {
        if let Finding::Doubt(check) = *finding {
            is_doubted[check] = true;
        }
    }
    // Refuted checks count too, so that a wrong proof shows up as a contradiction.
    task.prove(is_doubted.ids().filter(|&check| !is_doubted[check]));
    if (fills_gaps || wanted.iter().any(|&check| is_doubted[check]))
        && let Some(invariants) = invariants::collect(task, context, &findings)
        && !invariants.at.is_empty()
    {
        task.ledger.add_invariants(task.goal.entry, invariants);
    }
    true
}
