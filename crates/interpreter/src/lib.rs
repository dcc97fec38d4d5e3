//! The IR's concrete semantics, and the judge of every counterexample.
//!
//! Invariants:
//! - It knows no solver. An [`Oracle`] makes every choice, and any answers of its give a real
//!   execution or one that is left out.

mod execute;
mod oracle;

pub use execute::Outcome;
pub use oracle::{ObjectName, Oracle};

use quod_ir::{CheckId, EntryId, Program};
use quod_ledger::Counterexample;

/// A program compiled for execution.
pub struct Interpreter<'p> {
    _program: &'p Program,
}

/// What a replay showed.
pub struct Replay {
    /// One for each check that was broken. Only leaks come several at a time.
    pub counterexamples: Vec<Counterexample>,
}

impl<'p> Interpreter<'p> {
    pub fn new(program: &'p Program) -> Self {
        Self { _program: program }
    }

    /// Runs `entry` in the separate world for at most `steps` statements, or until `keep_going`
    /// gives false. If the steps run out, it looks for lost blocks there.
    /// Only the checks that are `wanted` get a counterexample.
    pub fn replay(
        &self,
        entry: EntryId,
        oracle: &mut dyn Oracle,
        steps: u64,
        wanted: &dyn Fn(CheckId) -> bool,
        keep_going: &dyn Fn() -> bool,
    ) -> Replay {
        let _ = (entry, oracle, steps, wanted, keep_going);
        unimplemented!()
    }
}
