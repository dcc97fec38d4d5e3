//! The engines that search the transition system of an entry with loops.

use std::time::Duration;

use quod_ir::{Program, World};

use super::System;
use crate::{Engine, Task};

pub struct SystemSearch {
    pub name: &'static str,
    pub share: u32,
    pub delay: Duration,
    pub search: fn(&Task<'_>, &System),
}

impl Engine for SystemSearch {
    fn name(&self) -> &'static str {
        self.name
    }

    fn worlds(&self) -> &'static [World] {
        &[World::Separate]
    }

    fn share(&self) -> u32 {
        self.share
    }

    fn applies(&self, program: &Program) -> bool {
        System::has_loops(program)
    }

    fn delay(&self, _: &Program) -> Duration {
        self.delay
    }

    fn run(&self, task: &Task<'_>) {
        if let Some(system) = System::to_search(task) {
            (self.search)(task, &system);
        }
    }
}
