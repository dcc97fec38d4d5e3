//! Abstract interpretation of the program's variables over a reduced product of numeric domains.
//!
//! It follows `abstraction`, which knows memory but few relations. Each run covers every execution
//! of the entry in both worlds, so a check that it never doubts holds, and so do its facts.

mod analysis;
mod cases;
mod control;
mod frame;
mod invariants;
mod outline;
mod packs;
mod settings;
#[cfg(test)]
mod tests;

use std::time::Duration;

pub use analysis::Effort;
use analysis::Finding;
pub use cases::Cases;
use quod_domains::fixpoint::Step;
use quod_domains::numeric::Space;
use quod_ir::analysis::{checks_of, reachable_procedures};
use quod_ir::{BlockId, CheckId, CheckKind, EntryId, ProcedureId, Program, World};
use quod_ledger::Invariants;
pub use settings::Settings;

use crate::abstraction::places;
use crate::{Engine, Subject, Task};

pub struct Numeric;

/// Every call in its own context; failing that, only the calls of small procedures.
const EFFORTS: [Effort; 2] = [
    Effort { steps: 60_000, inlines_all: true, keeps_paths: false },
    Effort { steps: 60_000, inlines_all: false, keeps_paths: false },
];

/// One analysis to run.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub subject: &'a Subject<'static>,
    pub entry: EntryId,
    pub settings: Settings,
    pub effort: Effort,
    pub keep_going: &'a dyn Fn() -> bool,
}

/// Told of each new state of a block.
pub type Observer<'r, 'a> = &'r mut dyn FnMut(ProcedureId, BlockId, Step<'_, Cases<'a>>);

/// What holds on every execution of the entry.
pub struct Outcome {
    pub proved: Vec<CheckId>,
    pub invariants: Invariants,
}

impl Engine for Numeric {
    fn name(&self) -> &'static str {
        "abstract"
    }

    fn worlds(&self) -> &'static [World] {
        &[World::Any]
    }

    fn share(&self) -> u32 {
        1
    }

    fn delay(&self, _: &Program) -> Duration {
        Duration::from_millis(25)
    }

    fn run(&self, task: &Task<'_>) {
        let finish = |settings| EFFORTS.into_iter().find(|&effort| attempt(task, settings, effort));
        if let Some(chosen) = task.options.domains {
            finish(chosen);
        } else if !task.options.asks_for_bounded_search()
            && has_loops(task)
            && let Some(effort) = finish(Settings::default())
        {
            attempt(task, Settings::default(), Effort { keeps_paths: true, ..effort });
        }
    }
}

fn has_loops(task: &Task<'_>) -> bool {
    let program = task.subject.program;
    let procedures = reachable_procedures(program, program.entries[task.goal.entry].harness);
    procedures.into_iter().any(|procedure| task.subject.shape(procedure).order.has_loops())
}

/// Gives whether the analysis finished, and then publishes what it found.
fn attempt(task: &Task<'_>, settings: Settings, effort: Effort) -> bool {
    let (subject, entry) = (task.subject, task.goal.entry);
    // The facts also serve the checks that only a deduction can prove, such as termination.
    let is_wanted = || !task.ledger.wanted_by_deduction(entry).is_empty();
    let request = Request { subject, entry, settings, effort, keep_going: &*task.keep_going };
    let Some(outcome) =
        is_wanted().then(|| analyse(&request, &space_of(&request), &mut |_, _, _| {})).flatten()
    else {
        return false;
    };
    let mut invariants = Some(outcome.invariants).filter(|it| !it.at.is_empty());
    // The run may end with the last proof.
    invariants
        .take_if(|_| task.options.keeps_invariants)
        .into_iter()
        .for_each(|it| task.ledger.add_invariants(entry, it));
    // Refuted checks count too, so that a wrong proof shows up as a contradiction.
    task.prove(outcome.proved);
    invariants
        .filter(|_| is_wanted())
        .into_iter()
        .for_each(|it| task.ledger.add_invariants(entry, it));
    true
}

/// The symbols of the states of an analysis.
pub fn space_of(request: &Request<'_>) -> Space {
    let program = request.subject.program;
    let harness = program.entries[request.entry].harness;
    let numbers = places::of_variables(program).into_iter().map(places::Place::number);
    let packs = packs::of(request.subject, &reachable_procedures(program, harness));
    // Each variable has a second symbol, for its value when a loop was entered.
    let symbols: Vec<_> = numbers.zip(packs).collect();
    Space::new(program.terms.clone().into(), symbols.repeat(2), request.settings.set_size)
}

/// `None` if it was told to stop, or ran out of steps.
pub fn analyse<'a>(
    request: &'a Request<'a>,
    space: &'a Space,
    observer: Observer<'_, 'a>,
) -> Option<Outcome> {
    let program = request.subject.program;
    let harness = program.entries[request.entry].harness;
    let findings = analysis::findings(request, space, observer).ok()?;

    // No statement tests these two kinds, so nothing here would doubt them.
    let mut is_doubted =
        program.checks.map(|it| matches!(it.kind, CheckKind::Leak | CheckKind::Termination));
    for finding in &findings {
        if let Finding::Doubt(check) = *finding {
            is_doubted[check] = true;
        }
    }
    let proved = checks_of(program, harness).into_iter().filter(|&it| !is_doubted[it]).collect();
    Some(Outcome { proved, invariants: invariants::collect(request, space, findings)? })
}
