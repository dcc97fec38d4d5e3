//! One execution on the user's own inputs, with its output.

use std::cell::OnceCell;
use std::io::Write;

use quod_ir::{Action, EntryId, SpanId};
use quod_ledger::Counterexample;
use quod_logic::{Sort, integer};

use crate::given::Given;
use crate::machine::Halt;
use crate::record::Tape;
use crate::{Ending, Interpreter, Machine};

/// About how many operators one evaluation of a formula may apply: a second or so.
const FORMULA_WORK: u64 = 1 << 25;
/// How many elements of one array are shown.
const MAX_ELEMENTS: usize = 1000;

/// An execution on the user's inputs.
#[derive(Debug)]
pub struct Execution {
    pub outcome: Outcome,
    /// The annotations that could not be evaluated, and were taken to hold.
    pub unevaluated: Vec<SpanId>,
    /// If it exited, the names and final values of the globals, and of the variables of the entry's
    /// function, that are not in memory. An array gives the elements that were read or written.
    pub variables: Vec<(String, String)>,
}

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
        self.run(entry, inputs, stdout, stderr).outcome
    }

    /// As [`execute`](Self::execute). It ends at the first claim that is broken. An input may also
    /// be `name=value`, or `name[index]=value` for an array.
    pub fn run(
        &self,
        entry: EntryId,
        inputs: &[String],
        stdout: &mut dyn Write,
        stderr: &mut dyn Write,
    ) -> Execution {
        let mut machine = self.machine();
        (machine.halt, machine.is_lenient) = (Halt::Always, true);
        machine.limits.work = FORMULA_WORK;
        let outcome = self.outcome(&mut machine, entry, inputs, stdout, stderr);
        let has_exited = matches!(outcome, Outcome::Exited(_));
        let variables = if has_exited { machine.final_values(entry) } else { Vec::new() };
        Execution { outcome, unevaluated: machine.findings.unevaluated, variables }
    }

    fn outcome(
        &self,
        machine: &mut Machine<'_>,
        entry: EntryId,
        inputs: &[String],
        stdout: &mut dyn Write,
        stderr: &mut dyn Write,
    ) -> Outcome {
        let error = OnceCell::new();
        let mut oracle = match Given::new(self.program, inputs, &error) {
            Ok(oracle) => oracle,
            Err(error) => return Outcome::BadInput(error),
        };
        let mut tape = Tape::new(&mut oracle, &|_| false);
        machine.start(entry);
        machine.output = Some(Vec::new());
        let ending = loop {
            let ending = machine.advance(&mut tape, u64::MAX);
            if let Some(error) = error.get() {
                return Outcome::BadInput(error.clone());
            }
            for (stream, text) in machine.output.iter_mut().flat_map(|output| output.drain(..)) {
                let written = if stream == 2 {
                    stdout.flush().and_then(|()| stderr.write_all(&text))
                } else {
                    stdout.write_all(&text)
                };
                if let Err(error) = written {
                    let reason = format!("its output cannot be written: {error}");
                    return Outcome::Stuck { reason, span: None };
                }
            }
            if let Some(ending) = ending {
                break ending;
            }
        };
        machine.output = None;
        let span = machine.span();
        let failures = machine.counterexamples(entry, &mut tape, Some(ending), &|_| true, &|| true);
        let reason = match ending {
            _ if !failures.is_empty() => return Outcome::Failed(failures),
            Ending::Stopped(status) => return status.map_or(Outcome::Aborted, Outcome::Exited),
            Ending::LeftOut => "an assumption does not hold".into(),
            Ending::Inconclusive(doubt) => doubt.to_string(),
            Ending::Failed(check) => {
                format!(
                    "{} fails, after too many inputs to record",
                    self.program.checks[check].name
                )
            }
        };
        Outcome::Stuck { reason, span }
    }
}

impl Machine<'_> {
    fn final_values(&self, entry: EntryId) -> Vec<(String, String)> {
        let program = self.program;
        let harness = program.entries[entry].harness;
        let statements = program.procedures[harness].blocks.values().flat_map(|it| &it.statements);
        let mut callees = statements.filter_map(|statement| match statement.action {
            Action::Call { callee, .. } => Some(callee),
            _ => None,
        });
        let is_main = |&id: &_| {
            program.procedures[id].function.as_ref() == Some(&program.entries[entry].function)
        };
        let main = callees.rfind(is_main).filter(|_| !is_main(&harness)).unwrap_or(harness);
        let main =
            program.specification.contracts.get(&main).map_or(main, |contract| contract.body);
        let mut values = Vec::new();
        for (id, variable) in program.variables.iter() {
            let Some(shown) = variable.shown else { continue };
            let (name, value) = (&variable.name, self.variable(id));
            if variable.owner.is_some_and(|owner| owner != main) {
                continue;
            } else if variable.sort != Sort::Array {
                values.push((name.clone(), shown.display(variable.sort, value)));
                continue;
            }
            for index in self.arrays.support(value).0.into_iter().take(MAX_ELEMENTS) {
                let element = integer::decode(self.arrays.known(value, index).unwrap_or(0));
                values.push((format!("{name}[{}]", integer::decode(index)), element.to_string()));
            }
        }
        values
    }
}
