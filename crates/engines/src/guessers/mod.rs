//! Guessers of invariants and summaries for plain programs. The cheap ones go first, and each
//! builds on what the checker has accepted. None of them is trusted, and none refutes.

mod atoms;
mod bounds;
mod cases;
mod cursors;
mod equalities;
mod field;
mod fitting;
mod horn;
mod inputs;
mod pool;
mod samples;
#[cfg(test)]
mod tests;
mod traces;
mod wording;

use std::time::Duration;

use quod_ir::analysis::Order;
use quod_ir::{Program, World};
use quod_logic::Terms;
use quod_solver::horn::Attempt;

use self::fitting::Fitter;
use self::pool::{Guesser, Observer, Pool};
use self::samples::Samples;
use crate::symbolic::{Halt, Recursions};
use crate::{Engine, Task, checker};

const DELAY: Duration = Duration::from_millis(15);
/// Each with its milliseconds, and whether it has global guidance.
const HORN_ATTEMPTS: [(u64, bool); 4] = [(600, true), (800, false), (4_000, true), (15_000, false)];

pub struct Guessers;

impl Engine for Guessers {
    fn name(&self) -> &'static str {
        "infer"
    }

    fn worlds(&self) -> &'static [World] {
        &[World::Any]
    }

    fn share(&self) -> u32 {
        3
    }

    fn applies(&self, program: &Program) -> bool {
        program.procedures.values().any(|procedure| Order::of(procedure).has_loops())
            || program.entries.values().any(|it| !Recursions::of(program, it.harness).0.is_empty())
    }

    fn delay(&self, _: &Program) -> Duration {
        DELAY
    }

    fn run(&self, task: &Task<'_>) {
        if !task.options.asks_for_bounded_search() {
            let _halted: Result<(), Halt> = infer(task, &mut |_| {});
        }
    }
}

fn infer(task: &Task<'_>, observe: Observer<'_>) -> Result<(), Halt> {
    let program = task.subject.program;
    let recursions = Recursions::of(program, program.entries[task.goal.entry].harness);
    let mut samples = Samples::for_all_sites(task, &recursions);
    if samples.is_empty() {
        return Ok(());
    }
    let (terms, constants) = (Terms::new(), atoms::constants(task));
    traces::collect(task, &recursions, &constants, &mut samples)?;
    let fitters =
        Vec::from_iter(samples.iter().map(|it| Fitter::new(task, &terms, it, &constants)));
    let mut pool = Pool::new(task, &terms, &fitters, observe);
    pool.offer(Guesser::Equalities, |fitter, _| fitter.likeliest())?;
    pool.offer(Guesser::Bounds, |fitter, _| fitter.bounds())?;
    pool.offer(Guesser::Cases, |fitter, has_failed| {
        [fitter.exact(has_failed), fitter.equalities_by_case()].concat()
    })?;
    pool.offer(Guesser::Table, |fitter, _| fitter.table())?;
    pool.offer(Guesser::Cases, |fitter, _| [fitter.bounds_by_case(), fitter.clauses()].concat())?;
    pool.offer(Guesser::Cursors, |fitter, _| fitter.cursors())?;
    for (nth, (milliseconds, has_global_guidance)) in (0..).zip(HORN_ATTEMPTS) {
        let attempt =
            Attempt { patience: Duration::from_millis(milliseconds), has_global_guidance };
        if !task.wanted().is_empty()
            && let Some(guesses) = horn::guess(task, attempt)?
        {
            pool.submit(Guesser::Horn, guesses, checker::EFFORT)?;
        }
        pool.insist(nth)?;
    }
    Ok(())
}
