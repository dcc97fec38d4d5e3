//! One execution on the user's own inputs, with its output.

use std::io::Write;

use quod_ir::{EntryId, SpanId};
use quod_ledger::Counterexample;

use crate::Interpreter;

/// How an execution on the user's inputs ended.
#[derive(Debug)]
pub enum Outcome {
    Exited(i32),
    Aborted,
    /// One for each check that was broken, which may be of kind `Unmodelled`.
    /// Only leaks come several at a time.
    Failed(Vec<Counterexample>),
    /// It cannot go on: an assumption is false, an access is at a fixed address, or a limit is hit.
    Stuck {
        reason: String,
        span: Option<SpanId>,
    },
    /// A value does not suit the input that it went to.
    BadInput(String),
}

impl Interpreter<'_> {
    /// Runs `entry` to its end. `inputs` go, in order, to the results of functions with no body,
    /// volatile reads and the entry's parameters; once they run out, and for every other choice,
    /// the value is zero. So allocation succeeds.
    pub fn execute(
        &self,
        entry: EntryId,
        inputs: &[String],
        stdout: &mut dyn Write,
        stderr: &mut dyn Write,
    ) -> Outcome {
        let _ = (entry, inputs, stdout, stderr);
        unimplemented!()
    }
}
