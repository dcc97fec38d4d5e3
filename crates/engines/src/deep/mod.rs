//! Engines for what lies too many rounds away to unroll.

mod acceleration;
mod explicit;
mod jumps;
mod observed;
#[cfg(test)]
mod tests;

use std::time::Duration;

use quod_ir::{Program, World};

use crate::bmc::sizes;
use crate::transitions::System;
use crate::{Engine, Task};

const DELAY: Duration = Duration::from_millis(50);

/// Finds faults behind counting loops, and in small arrays.
pub struct Deep;

/// Visits a program's states one by one, if they are few.
pub struct ExplicitValues;

impl Engine for Deep {
    fn name(&self) -> &'static str {
        "bmc"
    }

    fn worlds(&self) -> &'static [World] {
        &[World::Separate]
    }

    fn share(&self) -> u32 {
        1
    }

    fn applies(&self, program: &Program) -> bool {
        System::has_loops(program)
    }

    fn delay(&self, _: &Program) -> Duration {
        DELAY
    }

    fn run(&self, task: &Task<'_>) {
        if let Some(system) = System::to_search(task) {
            jumps::search(task, &system);
            let _halted = sizes::search(task);
        }
    }
}

impl Engine for ExplicitValues {
    fn name(&self) -> &'static str {
        "cegar"
    }

    fn worlds(&self) -> &'static [World] {
        &[World::Separate]
    }

    fn share(&self) -> u32 {
        1
    }

    fn applies(&self, program: &Program) -> bool {
        System::has_loops(program)
    }

    fn delay(&self, _: &Program) -> Duration {
        DELAY
    }

    fn run(&self, task: &Task<'_>) {
        if let Some(system) = System::to_search(task) {
            explicit::search(task, &system);
        }
    }
}
