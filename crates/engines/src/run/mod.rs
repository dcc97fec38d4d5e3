//! Concrete runs. They find the bugs that lie too deep to unroll, and decide a program whose
//! executions are few enough to run them all.

mod annotated;
mod case;
mod enumerate;
mod feed;
mod fuzz;
mod layout;
mod referral;
mod runner;
mod shrink;
mod values;

use quod_ir::World;

use crate::{Engine, Task};
use enumerate::{Enumeration, Progress};
use feed::Alphabet;
use fuzz::Fuzzer;
pub(crate) use values::mix;

pub struct Run;

impl Engine for Run {
    fn name(&self) -> &'static str {
        "run"
    }

    fn worlds(&self) -> &'static [World] {
        &[World::Separate]
    }

    fn share(&self) -> u32 {
        1
    }

    fn run(&self, task: &Task<'_>) {
        if !task.options.asks_for_bounded_search() {
            search(task);
        }
    }
}

/// Enumeration and fuzzing take turns, for as long as enumeration has a chance.
fn search(task: &Task<'_>) -> Option<()> {
    let alphabet = Alphabet::of(task);
    let mut enumeration = Enumeration::new(task, &alphabet);
    let mut fuzzer = None;
    loop {
        match enumeration.advance()? {
            Progress::Exhausted { is_conclusive } => {
                return is_conclusive.then(|| task.prove(enumeration.unbroken()));
            }
            Progress::Hopeless => break,
            Progress::Going => {}
        }
        if let Some(prelude) = enumeration.prelude() {
            let fuzzer = fuzzer.get_or_insert_with(|| Fuzzer::new(task, &alphabet, prelude));
            while fuzzer.work() < enumeration.work() / 2 && !fuzzer.is_stale() {
                fuzzer.try_one()?;
            }
        }
    }
    let prelude = enumeration.prelude()?;
    drop(enumeration);
    let mut fuzzer = fuzzer.unwrap_or_else(|| Fuzzer::new(task, &alphabet, prelude));
    while !fuzzer.is_stale() {
        fuzzer.try_one()?;
    }
    Some(())
}
