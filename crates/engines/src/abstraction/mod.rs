//! Abstract interpretation (Cousot and Cousot, 1977): proofs with no solver, and invariants.
//!
//! A first run keeps ranges and points-to sets. If checks are left, a second adds linear relations,
//! and a third looks for more of them. Each covers every execution of its goal, so a check that it
//! never doubts holds.

mod analysis;
pub(crate) mod annotations;
mod callers;
mod context;
mod frame;
mod invariants;
mod memory;
pub(crate) mod places;
pub(crate) mod plan;
mod relations;
mod state;
mod stock;
mod summaries;

use analysis::{Effort, Finding, analyse};
use context::Context;
use quod_ir::World;
use quod_ir::analysis::checks_of;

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
        &[World::Any, World::Separate]
    }

    fn share(&self) -> u32 {
        4
    }

    fn run(&self, task: &Task<'_>) {
        let with_precondition = &task.subject.program.specification.entries_with_precondition;
        let is_separate = task.goal.world == World::Separate;
        // With domains, the user wants to see what those prove.
        if task.options.domains.is_some()
            || is_separate && with_precondition.contains(&task.goal.entry)
        {
            return;
        }
        let context = Context::new(task.subject, task.goal);
        attempt_each(task, &context);
        context.into_stock().give_back(task.subject);
    }
}

fn attempt_each<'a>(task: &'a Task<'a>, context: &'a Context<'a>) {
    let Some(effort) = EFFORTS.into_iter().find(|&effort| attempt(task, context, effort)) else {
        return;
    };
    context.is_relational.set(true);
    let effort = Effort { steps: effort.steps / RELATIONAL_COST, ..effort };
    if attempt(task, context, effort) {
        context.is_thorough.set(true);
        attempt(task, context, effort);
    }
}

/// Gives whether the analysis finished, and then publishes what it found.
fn attempt<'a>(task: &'a Task<'a>, context: &'a Context<'a>, effort: Effort) -> bool {
    // The invariants also fill gaps in the user's, for checks that only a deduction can prove.
    let fills_gaps = context.scope.has_annotations && !context.is_separate;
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
    let publish = || {
        let invariants =
            invariants::collect(task, context, &findings).filter(|it| !it.at.is_empty());
        invariants.into_iter().for_each(|it| task.ledger.add_invariants(task.goal.entry, it));
    };
    // The run may end with the last proof.
    if task.options.keeps_invariants && !context.is_separate {
        publish();
    }
    // Refuted checks count too, so that a wrong proof shows up as a contradiction.
    let checks = checks_of(context.program, context.program.entries[task.goal.entry].harness);
    task.prove(checks.into_iter().filter(|&check| !is_doubted[check]));
    // Other engines take invariants to hold in both worlds, and pay for each.
    let is_skipped =
        task.options.keeps_invariants || context.is_separate || context.is_thorough.get();
    if !is_skipped && (fills_gaps || wanted.iter().any(|&check| is_doubted[check])) {
        publish();
    }
    true
}
