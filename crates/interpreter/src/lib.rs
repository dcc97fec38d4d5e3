//! The IR's concrete semantics, and the judge of every counterexample.
//!
//! Procedures are compiled to a register bytecode, which a [`Machine`] runs.
//!
//! Invariants:
//! - It knows no solver. An [`Oracle`] makes every choice, and any answers of its give a real
//!   execution or one that is left out.
//! - The same answers give the same execution, so nothing is recorded until one has failed.
//! - An execution that it cannot follow, or that passes a limit, ends as inconclusive.
//! - A formula is true, false or unknown, and nothing is refuted on the strength of an unknown one.

mod arrays;
mod code;
mod compile;
mod execute;
mod formula;
mod given;
mod machine;
mod memory;
mod oracle;
mod player;
mod print;
mod question;
mod record;
mod watch;

pub use execute::{Execution, Outcome};
pub use machine::{Doubt, Ending, Event, Machine};
pub use memory::{Leak, ObjectFacts};
pub use oracle::{CallersPointer, ObjectName, Oracle, Placement};
pub use player::Player;
pub use question::{Argument, Instance, ObjectState, Question, State};
pub use record::{Over, Playback};

use std::sync::OnceLock;

use quod_ir::analysis::Liveness;
use quod_ir::{CheckId, EntryId, ProcedureId, Program, Table};
use quod_ledger::Counterexample;

/// A program compiled for execution.
pub struct Interpreter<'p> {
    program: &'p Program,
    code: code::Code,
    theory: formula::Theory,
    liveness: Table<ProcedureId, OnceLock<Liveness>>,
}

/// What a replay showed.
pub struct Replay {
    /// One for each check that was broken. Leaks and claims come several at a time.
    pub counterexamples: Vec<Counterexample>,
}

impl<'p> Interpreter<'p> {
    pub fn new(program: &'p Program) -> Self {
        let liveness = program.procedures.map(|_| OnceLock::new());
        let theory = formula::Theory::of(&program.specification.logic);
        Self { program, code: compile::compile(program), theory, liveness }
    }

    /// A machine can run any number of executions, one after another.
    pub fn machine(&self) -> Machine<'_> {
        Machine::new(self)
    }

    /// Runs `entry` in the separate world for `steps` [statements](Machine::statements), or
    /// until `keep_going` gives false. If the steps run out, it looks for lost blocks there.
    /// The more steps it may take, the more work each formula may.
    /// Only the checks that are `wanted` get a counterexample.
    pub fn replay(
        &self,
        entry: EntryId,
        oracle: &mut dyn Oracle,
        steps: u64,
        wanted: &dyn Fn(CheckId) -> bool,
        keep_going: &dyn Fn() -> bool,
    ) -> Replay {
        let mut tape = record::Tape::new(oracle, wanted);
        let played = self.play(entry, &mut tape, steps, keep_going);
        let counterexamples = played.map_or(Vec::new(), |(mut machine, ending)| {
            machine.counterexamples(entry, &mut tape, ending, wanted, keep_going)
        });
        Replay { counterexamples }
    }

    /// As [`replay`](Self::replay), but it gives the record of the execution however that ends, as
    /// if it had broken `check`. It is for a test that passes.
    pub fn record(
        &self,
        (entry, check): (EntryId, CheckId),
        oracle: &mut dyn Oracle,
        steps: u64,
        keep_going: &dyn Fn() -> bool,
    ) -> Option<Counterexample> {
        let mut tape = record::Tape::new(oracle, &|_| false);
        let (mut machine, ending) = self.play(entry, &mut tape, steps, keep_going)?;
        let end = tape.is_complete().then(|| (ending, machine.steps()))?;
        let found = machine.record(entry, &mut tape, end, vec![(check, None)], keep_going).pop()?;
        Some(Counterexample { detail: None, ..found })
    }

    fn play<'a>(
        &'a self,
        entry: EntryId,
        tape: &mut record::Tape<'_>,
        steps: u64,
        keep_going: &'a dyn Fn() -> bool,
    ) -> Option<(Machine<'a>, Option<Ending>)> {
        let mut machine = self.machine();
        machine.limits.keep_going = keep_going;
        machine.limits.work = steps.saturating_mul(64).clamp(1 << 17, machine.limits.work);
        machine.asks = true;
        machine.start(entry);
        let mut ending = None;
        while ending.is_none() && machine.statements() <= steps {
            // A statement is at least one step, so this does not go too far.
            let until = machine.steps().saturating_add(steps - machine.statements());
            ending = machine.hasten(tape, until);
            if ending.is_none() && !keep_going() {
                return None;
            } else if ending.is_none() && !tape.is_complete() {
                ending = Some(Ending::Inconclusive(Doubt::OutOfMemory));
            }
        }
        Some((machine, ending))
    }
}
