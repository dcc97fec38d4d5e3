//! One execution on the user's own inputs, with its output.

use std::cell::OnceCell;
use std::io::Write;

use quod_ir::{EntryId, Input, InputId, Origin, Program, Representation, SpanId};
use quod_ledger::Counterexample;
use quod_logic::{FloatFormat, Sort, mask};

use crate::record::Tape;
use crate::{Ending, Interpreter, ObjectName, Oracle};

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
        let error = OnceCell::new();
        let mut oracle = Given { program: self.program, values: inputs.iter(), error: &error };
        let (mut tape, mut machine) = (Tape::new(&mut oracle), self.machine());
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

/// The user's values.
struct Given<'a> {
    program: &'a Program,
    values: std::slice::Iter<'a, String>,
    error: &'a OnceCell<String>,
}

impl Oracle for Given<'_> {
    fn input(&mut self, input: InputId, sort: Sort) -> u128 {
        let input = &self.program.inputs[input];
        let is_given =
            matches!(input.origin, Origin::Call(_) | Origin::Parameter | Origin::Volatile);
        let Some(text) = is_given.then(|| self.values.next()).flatten() else { return 0 };
        parse(text.trim(), input, sort).unwrap_or_else(|expected| {
            self.error.get_or_init(|| format!("`{}` takes {expected}, not `{text}`", input.name));
            0
        })
    }

    fn byte(&mut self, _: &ObjectName, _: u32, _: u64) -> u8 {
        0
    }

    fn address(&mut self, _: &ObjectName) -> Option<u64> {
        None
    }
}

/// The value, or what was expected in its place.
fn parse(text: &str, input: &Input, sort: Sort) -> Result<u128, String> {
    let (below, above) = match input.shown {
        Representation::Float(format) => {
            let value = match format {
                FloatFormat::Single => text.parse::<f32>().map(f64::from),
                _ => text.parse(),
            };
            return value.map(|value| format.encode(value)).map_err(|_| "a number".into());
        }
        Representation::Pointer if text == "NULL" => return Ok(0),
        Representation::Signed if sort != Sort::Bool => {
            (1 << (sort.width() - 1), mask(sort.width()) >> 1)
        }
        _ => (0, mask(sort.width())),
    };
    let (digits, is_negative) = text.strip_prefix('-').map_or((text, false), |rest| (rest, true));
    let size =
        digits.strip_prefix("0x").map_or(digits.parse(), |hex| u128::from_str_radix(hex, 16));
    match size {
        Ok(size) if is_negative && size <= below => Ok(size.wrapping_neg()),
        Ok(size) if !is_negative && size <= above => Ok(size),
        _ if below == 0 => Err(format!("an integer from 0 to {above}")),
        _ => Err(format!("an integer from -{below} to {above}")),
    }
}
