//! One execution that can be watched and played again, for those who look for one that never ends.

use quod_ir::{BlockId, CheckId, EntryId, ProcedureId, VariableId};
use quod_ledger::{Counterexample, Recurrence, Step};
use quod_logic::Term;

use super::trace::Executed;
use super::{Tape, WINDOW};
use crate::{Ending, Interpreter, Machine, Oracle};

pub struct Playback<'a> {
    machine: Machine<'a>,
    tape: Tape<'a>,
    entry: EntryId,
    keep_going: &'a dyn Fn() -> bool,
    /// The steps of the longest block.
    longest: u64,
}

/// Why a playback does not go on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Over {
    Ended(Ending),
    /// It was told to stop, or has had more inputs than are kept.
    Abandoned,
}

impl Interpreter<'_> {
    pub fn playback<'a>(
        &'a self,
        entry: EntryId,
        oracle: &'a mut dyn Oracle,
        keep_going: &'a dyn Fn() -> bool,
    ) -> Playback<'a> {
        let mut machine = self.machine();
        machine.pace_by(keep_going);
        machine.start(entry);
        let longest = self.code.blocks.iter().map(|block| block.steps).max().unwrap_or(0).into();
        Playback { machine, tape: Tape::new(oracle, &|_| false), entry, keep_going, longest }
    }
}

impl Playback<'_> {
    pub fn rewind(&mut self) {
        (self.tape.position, self.tape.questions) = (0, 0);
        self.machine.start(self.entry);
    }

    /// It grows as each block is entered, and so names that moment.
    pub fn time(&self) -> u64 {
        self.machine.steps()
    }

    /// Runs to the start of the first block that is entered at `time` or later.
    pub fn run_until(&mut self, time: u64) -> Result<(), Over> {
        while self.time() < time {
            let early = time.saturating_sub(2 * self.longest);
            let is_far = early > self.time();
            let ending = self.machine.advance(&mut self.tape, early);
            ending.map_or(Ok(()), |ending| Err(Over::Ended(ending)))?;
            if !self.tape.is_complete() || is_far && !(self.keep_going)() {
                return Err(Over::Abandoned);
            }
        }
        Ok(())
    }

    /// Runs one statement or exit.
    pub fn step(&mut self) -> Result<(), Over> {
        self.machine.step(&mut self.tape).map_or(Ok(()), |ending| Err(Over::Ended(ending)))
    }

    /// What runs next. An index past the block's statements is its exit.
    pub fn place(&self) -> (ProcedureId, BlockId, usize) {
        let place = self.machine.place();
        (place.procedure, place.block, place.index as usize)
    }

    /// How many calls are active.
    pub fn depth(&self) -> usize {
        self.machine.frames.len()
    }

    /// The procedures whose calls are active, but for the innermost.
    pub fn callers(&self) -> impl Iterator<Item = ProcedureId> {
        self.machine.calls().map(|call| call.procedure)
    }

    pub fn variable(&self, variable: VariableId) -> u128 {
        self.machine.variable(variable)
    }

    pub fn value(&self, term: Term) -> u128 {
        self.machine.value(term)
    }

    pub fn broken_claims(&self) -> &[CheckId] {
        self.machine.broken_claims()
    }

    /// Whether any other execution could have come this far.
    pub fn has_chosen(&self) -> bool {
        self.tape.position > 0 || self.machine.has_memory_choices()
    }

    /// The execution up to the end of a `period` of time, which the caller has shown to recur.
    /// `None` if it may have broken a precondition or an assumption.
    pub fn endless(
        &mut self,
        check: CheckId,
        (from, to): (u64, u64),
        recurrence: Recurrence,
    ) -> Option<Counterexample> {
        self.rewind();
        self.run_until(from.saturating_sub(WINDOW)).ok()?;
        let omitted_steps = self.machine.steps_shown_so_far();
        let (mut trace, omitted) = self.steps_until(from, check)?;
        let (stem_inputs, stem_steps) = (self.tape.position, trace.len());
        let calls = self.machine.calls().filter_map(|call| call.span(self.machine.program));
        let calls = calls.collect();
        let (period, _) = self.steps_until(to.min(from + WINDOW), check)?;
        trace.extend(period.into_iter().map(|step| Step { matters: true, ..step }));
        self.run_until(to).ok()?;
        if !self.machine.is_beyond_doubt() || self.machine.findings.doubts.has_wrong_call {
            return None;
        }
        let Self { machine, tape, entry, keep_going, .. } = self;
        let found =
            machine.record(*entry, tape, (None, to), vec![(check, None)], keep_going).pop()?;
        Some(Counterexample {
            detail: None,
            trace,
            omitted_steps: omitted_steps + omitted,
            calls,
            recurrence: Some(Recurrence { stem_inputs, stem_steps, ..recurrence }),
            ..found
        })
    }

    /// The last steps that users see on the way, and how many came before them.
    fn steps_until(&mut self, time: u64, check: CheckId) -> Option<(Vec<Step>, u64)> {
        let mut executed = Vec::new();
        while self.time() < time {
            let mut statement = Executed::before(&self.machine);
            self.step().ok()?;
            statement.after(&self.machine);
            executed.push(statement);
        }
        let (mut steps, omitted) = self.machine.trace(&executed, check, None);
        // Nothing fails.
        steps.pop();
        Some((steps, omitted))
    }
}
