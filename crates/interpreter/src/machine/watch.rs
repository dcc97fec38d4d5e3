//! Executions that report where they go, for engines that guess from concrete states.

use quod_ir::{BlockId, Exit, ProcedureId, VariableId};

use super::{Ending, Machine};
use crate::Oracle;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    /// The parameters have their values. The event for the first block follows.
    Call(ProcedureId),
    /// The block is about to run.
    Block(BlockId),
    /// The present call is about to return this.
    Return(Option<u128>),
}

impl Machine<'_> {
    /// Goes on until the execution ends, or has entered so many [statements](Self::statements).
    ///
    /// If `observe` answers a call with a value, the call returns that and does nothing else. The
    /// execution is then a real one only if the call would have done the same.
    pub fn watch(
        &mut self,
        oracle: &mut dyn Oracle,
        statements: u64,
        observe: &mut dyn FnMut(&Self, Event) -> Option<u128>,
    ) -> Option<Ending> {
        while self.statements < statements {
            let (mut entered, depth) = (self.statements, self.frames.len());
            if let Some(ending) = self.step(oracle) {
                return Some(ending);
            }
            if self.frames.len() > depth
                && let Some(result) = observe(self, Event::Call(self.place().procedure))
            {
                self.return_at_once(result);
                entered = self.statements;
            }
            // A block that is only a test is compiled into those that jump to it, and not counted.
            let place = self.place();
            if self.statements > entered || place.index == 0 {
                observe(self, Event::Block(place.block));
            }
            if place.action(self.program).is_none()
                && let Exit::Return(result) = place.exit(self.program)
            {
                observe(self, Event::Return(result.map(|term| self.value(term))));
            }
        }
        None
    }

    /// The value of a global, or of a live local of the present call.
    pub fn read(&self, variable: VariableId) -> u128 {
        self.variable(variable)
    }

    fn return_at_once(&mut self, result: u128) {
        let Some(frame) = self.frames.pop() else { return };
        let site = &self.code.calls[frame.site as usize];
        let saved = self.saved.drain(self.saved.len() - site.saved.len()..);
        site.saved.iter().zip(saved).for_each(|(&to, value)| self.registers[to as usize] = value);
        site.target.into_iter().for_each(|target| target.write(&mut self.registers, result));
        self.at = site.at as usize + 1;
    }
}
