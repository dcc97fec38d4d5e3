//! Guesses that come with the program, as those of a model's samples do. They are trusted no more than any other.

use quod_ir::World;
use quod_ledger::Invariants;

use crate::{Engine, Task, checker};

pub struct Hinted(pub Invariants);

impl Engine for Hinted {
    fn name(&self) -> &'static str {
        "infer"
    }

    fn worlds(&self) -> &'static [World] {
        &[World::Any]
    }

    /// It is short, and the others gain from what it publishes.
    fn share(&self) -> u32 {
        96
    }

    fn run(&self, task: &Task<'_>) {
        checker::submit(task, self.0.clone());
    }
}
