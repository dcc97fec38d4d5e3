use quod_ir::{Program, World};

use crate::{Engine, Task};

pub struct Guessers;

impl Engine for Guessers {
    fn name(&self) -> &'static str {
        "infer"
    }

    fn worlds(&self) -> &'static [World] {
        &[World::Any]
    }

    fn share(&self) -> u32 {
        1
    }

    fn applies(&self, _: &Program) -> bool {
        false
    }

    fn run(&self, _: &Task<'_>) {}
}
