//! Counterexamples. An execution that failed is run a second time: at full speed with its choices
//! logged, and then one statement at a time for its last stretch.

mod choices;
mod detail;
mod slice;
mod trace;

use quod_ir::{CheckId, EntryId, InputId};
use quod_ledger::Counterexample;
use quod_logic::Sort;
use rustc_hash::FxHashMap;

use crate::{Ending, Machine, ObjectName, Oracle};
use trace::Executed;

/// How many of the last statements are traced.
const WINDOW: u64 = 4096;
/// The most inputs that a counterexample holds.
const MAX_INPUTS: usize = 1 << 23;

/// Passes an oracle's answers on, and after a rewind gives the same ones again.
pub(crate) struct Tape<'o> {
    oracle: &'o mut dyn Oracle,
    inputs: Vec<u128>,
    position: usize,
    addresses: FxHashMap<ObjectName, Option<u64>>,
}

impl<'o> Tape<'o> {
    pub fn new(oracle: &'o mut dyn Oracle) -> Self {
        Self { oracle, inputs: Vec::new(), position: 0, addresses: FxHashMap::default() }
    }

    pub fn is_complete(&self) -> bool {
        self.position <= MAX_INPUTS
    }
}

impl Oracle for Tape<'_> {
    fn input(&mut self, input: InputId, sort: Sort) -> u128 {
        self.position += 1;
        self.inputs.get(self.position - 1).copied().unwrap_or_else(|| {
            let value = self.oracle.input(input, sort);
            if self.is_complete() {
                self.inputs.push(value);
            }
            value
        })
    }

    fn byte(&mut self, object: &ObjectName, epoch: u32, offset: u64) -> u8 {
        self.oracle.byte(object, epoch, offset)
    }

    fn address(&mut self, object: &ObjectName) -> Option<u64> {
        *self.addresses.entry(object.clone()).or_insert_with(|| self.oracle.address(object))
    }
}

impl Machine<'_> {
    /// The counterexamples of the execution that the machine has just run from `tape`, up to
    /// `ending` or to a pause.
    pub(crate) fn counterexamples(
        &mut self,
        entry: EntryId,
        tape: &mut Tape<'_>,
        ending: Option<Ending>,
        wanted: &dyn Fn(CheckId) -> bool,
        keep_going: &dyn Fn() -> bool,
    ) -> Vec<Counterexample> {
        let mut failures: Vec<_> = match ending {
            Some(Ending::Failed(check)) => vec![(check, None)],
            Some(Ending::Inconclusive(_)) => Vec::new(),
            Some(Ending::Stopped(_) | Ending::LeftOut) | None => {
                let leaks = self.leaks(matches!(ending, Some(Ending::Stopped(_)))).into_iter();
                leaks
                    .filter(|leak| leak.is_certain)
                    .map(|leak| (leak.check, Some(leak.object)))
                    .collect()
            }
        };
        failures.retain(|&(check, _)| wanted(check));
        if failures.is_empty() || !tape.is_complete() {
            return Vec::new();
        }
        // The machine pauses only between blocks.
        let longest = self.code.blocks.iter().map(|block| block.steps).max().unwrap_or(0);
        let (steps, fast) =
            (self.steps(), self.steps().saturating_sub(WINDOW + u64::from(longest)));
        tape.position = 0;
        self.start_recording(entry);
        let mut again = None;
        while again.is_none() && self.steps() < fast {
            if !keep_going() {
                return Vec::new();
            }
            again = self.advance(tape, fast);
        }
        let (skipped, mut executed) = (self.steps_shown_so_far(), Vec::new());
        while again.is_none() && (ending.is_some() || self.steps() < steps) {
            let mut statement = Executed::before(self);
            again = self.step(tape);
            if again.is_none() {
                statement.after(self);
            }
            executed.push(statement);
            // Steps are counted on entering a block, so returns from deep calls take none.
            if executed.len() > 8 * WINDOW as usize {
                executed.drain(..4 * WINDOW as usize);
                if !keep_going() {
                    return Vec::new();
                }
            }
        }
        assert_eq!(again, ending, "the same choices give the same execution");
        let inputs = self.history.as_mut().map(|history| std::mem::take(&mut history.inputs));
        let memory = self.memory_choices();
        let shared = std::iter::repeat_n((inputs.unwrap_or_default(), memory), failures.len());
        let counterexample = |((check, leaked), (inputs, memory))| {
            let (trace, omitted) = self.trace(&executed, check, leaked);
            Counterexample {
                entry,
                check,
                detail: self.detail(check, leaked),
                inputs,
                trace,
                omitted_steps: skipped + omitted,
                calls: self.calls().filter_map(|call| call.span(self.program)).collect(),
                memory,
            }
        };
        failures.into_iter().zip(shared).map(counterexample).collect()
    }
}
