//! A task and its system, for the tests of the engines that work on one.

use std::sync::Arc;

use quod_ir::{CheckKind, World};
use quod_ledger::{Goal, Ledger};

use super::System;
use crate::{Options, Subject, Task};

const PRELUDE: &str = "unsigned any(void); void reach_error(void);";

#[derive(Debug, PartialEq, Eq)]
pub enum Verdict {
    Proved,
    Refuted,
    Open,
}

/// Runs `engine` on the `main` of a C program, in which only assertions are checked.
pub fn run(source: &str, engine: impl FnOnce(&Task<'_>, &System)) -> Verdict {
    let options = quod_c::Options { checks: [CheckKind::Assert].into(), ..Default::default() };
    let compiled = quod_c::compile_source("test.c", &format!("{PRELUDE}{source}"), &options);
    let program = &*Box::leak(Box::new(compiled.unwrap().program));
    let entry = program.entries.iter().find(|(_, entry)| entry.function == "main").unwrap().0;
    let task = Task {
        engine: "cegar",
        subject: &Subject::new(program),
        goal: Goal { entry, world: World::Separate },
        ledger: &Ledger::new(program),
        options: Options::default(),
        keep_going: Arc::new(|| true),
    };
    engine(&task, &System::of(&task).unwrap());
    match program.checks.ids().any(|check| task.ledger.is_refuted(check)) {
        true => Verdict::Refuted,
        false if task.wanted().is_empty() => Verdict::Proved,
        false => Verdict::Open,
    }
}
