//! Counterexamples. An execution that failed is run a second time: at full speed with its choices
//! logged, and then one statement at a time for its last stretch.

mod choices;
mod claims;
mod detail;
mod playback;
mod remarks;
mod slice;
mod trace;

use quod_ir::{Action, Annotation, CheckId, EntryId, InputId};
use quod_ledger::{Answers, Counterexample};
use quod_logic::Sort;
use rustc_hash::FxHashMap;

use crate::machine::Halt;
use crate::{CallersPointer, Doubt, Ending, Machine, ObjectName, Oracle, Placement, Question};
pub use playback::{Over, Playback};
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
    /// Only questions about these checks are passed on.
    wanted: &'o dyn Fn(CheckId) -> bool,
    verdicts: Vec<Option<bool>>,
    questions: usize,
    /// What has been said of memory, while the execution is recorded.
    answers: Option<Answers>,
}

impl<'o> Tape<'o> {
    pub fn new(oracle: &'o mut dyn Oracle, wanted: &'o dyn Fn(CheckId) -> bool) -> Self {
        let (inputs, addresses, verdicts) = Default::default();
        Self {
            oracle,
            inputs,
            position: 0,
            addresses,
            wanted,
            verdicts,
            questions: 0,
            answers: None,
        }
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
        let byte = self.oracle.byte(object, epoch, offset);
        if let Some(answers) = self.answers.as_mut().filter(|_| byte != 0) {
            answers.set_byte(object, epoch, offset, byte);
        }
        byte
    }

    fn address(&mut self, object: &ObjectName) -> Option<u64> {
        *self.addresses.entry(object.clone()).or_insert_with(|| self.oracle.address(object))
    }

    fn new_array(&mut self, array: u32, input: InputId) {
        self.oracle.new_array(array, input)
    }

    fn element(&mut self, array: u32, index: u128) -> u128 {
        let element = self.oracle.element(array, index);
        self.answers.iter_mut().for_each(|it| _ = it.elements.insert((array, index), element));
        element
    }

    fn placement(
        &mut self,
        pointer: &CallersPointer,
        earlier: &[CallersPointer],
    ) -> Option<Placement> {
        let placement = self.oracle.placement(pointer, earlier)?;
        if let Some(answers) = &mut self.answers {
            answers.placements.insert(pointer.name.clone(), placement.clone());
        }
        Some(placement)
    }

    fn overwritten(&mut self, nth: u32, object: &ObjectName, offset: u64) -> u8 {
        let (byte, epoch) =
            (self.oracle.overwritten(nth, object, offset), Answers::epoch_of_overwrite(nth));
        self.answers.iter_mut().for_each(|it| it.set_byte(object, epoch, offset, byte));
        byte
    }

    fn judge(&mut self, question: &Question) -> Option<bool> {
        if self.questions == self.verdicts.len() {
            let is_wanted = (self.wanted)(question.check);
            self.verdicts.push(is_wanted.then(|| self.oracle.judge(question)).flatten());
        }
        self.questions += 1;
        self.verdicts[self.questions - 1]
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
        let claims =
            self.findings.broken.iter().copied().zip(self.findings.broken_at.iter().copied());
        let claims: Vec<_> = claims.filter(|&(check, _)| wanted(check)).collect();
        failures.retain(|&(check, _)| wanted(check) && !self.findings.broken.contains(&check));
        if !tape.is_complete() {
            return Vec::new();
        }
        let (steps, halt, mut found) = (self.steps(), self.halt, Vec::new());
        for (check, steps) in claims {
            self.halt = Halt::At(check);
            let end = (Some(Ending::Failed(check)), steps);
            found.extend(self.record(entry, tape, end, vec![(check, None)], keep_going));
        }
        self.halt = halt;
        if !failures.is_empty() {
            found.extend(self.record(entry, tape, (ending, steps), failures, keep_going));
        }
        found
    }

    /// Runs the execution again, to an ending or a pause after so many steps, where each check of
    /// `failures` fails, perhaps by the leak of an object.
    pub(crate) fn record(
        &mut self,
        entry: EntryId,
        tape: &mut Tape<'_>,
        (ending, steps): (Option<Ending>, u64),
        failures: Vec<(CheckId, Option<u32>)>,
        keep_going: &dyn Fn() -> bool,
    ) -> Vec<Counterexample> {
        // The machine pauses only between blocks.
        let longest = self.code.blocks.iter().map(|block| block.steps).max().unwrap_or(0);
        let fast = steps.saturating_sub(WINDOW + u64::from(longest));
        (tape.position, tape.questions, tape.answers) = (0, 0, Some(Answers::default()));
        self.start_recording(entry);
        let mut again = None;
        while again.is_none() && self.steps() < fast {
            if !keep_going() {
                return Vec::new();
            }
            again = self.hasten(tape, fast);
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
        // Large integers share one store, which may have filled up in the meantime.
        if matches!(again, Some(Ending::Inconclusive(Doubt::Interrupted | Doubt::TooLarge))) {
            return Vec::new();
        }
        assert_eq!(again, ending, "the same choices give the same execution");
        let claim = match (ending, self.place().action(self.program)) {
            (
                Some(Ending::Failed(check)),
                Some(Action::Annotation(Annotation::Judge { formula, role })),
            ) => self.claim_detail(check, (formula, *role), tape),
            _ => None,
        };
        let inputs = self.history.as_mut().map(|history| std::mem::take(&mut history.inputs));
        let mut memory = self.memory_choices(inputs.as_deref().unwrap_or_default());
        memory.answers = tape.answers.take().unwrap_or_default();
        let addresses = tape.addresses.iter().filter_map(|(name, at)| Some((name.clone(), (*at)?)));
        memory.answers.addresses = addresses.collect();
        let shared = std::iter::repeat_n((inputs.unwrap_or_default(), memory), failures.len());
        let counterexample = |((check, leaked), (inputs, memory))| {
            let (trace, omitted) = self.trace(&executed, check, leaked);
            Counterexample {
                entry,
                check,
                detail: claim.clone().or_else(|| self.detail(check, leaked)),
                inputs,
                trace,
                omitted_steps: skipped + omitted,
                calls: self.calls().filter_map(|call| call.span(self.program)).collect(),
                memory,
                recurrence: None,
            }
        };
        failures.into_iter().zip(shared).map(counterexample).collect()
    }
}
