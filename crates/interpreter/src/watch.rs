//! One execution on the user's inputs, a statement at a time.

use std::cell::OnceCell;

use quod_ir::{BlockId, EntryId, ProcedureId, VariableId};
use quod_logic::{Sort, integer};

use crate::given::Given;
use crate::machine::Halt;
use crate::{Ending, Interpreter, Machine};

const MAX_ELEMENTS: usize = 12;

/// A statement, or with an index past the last one, the exit of its block.
pub type Place = (ProcedureId, BlockId, usize);

impl Interpreter<'_> {
    /// As [`run`](Self::run), with no output. `observe` is told of each statement that has been run,
    /// and gives whether to go on. The error is that of an input.
    pub fn watch(
        &self,
        entry: EntryId,
        inputs: &[String],
        observe: &mut dyn FnMut(Place, &Machine<'_>) -> bool,
    ) -> Result<Option<Ending>, String> {
        let (mut machine, error) = (self.machine(), OnceCell::new());
        let mut oracle = Given::new(self.program, inputs, &error)?;
        (machine.halt, machine.is_lenient) = (Halt::Always, true);
        machine.start(entry);
        loop {
            let (place, ending) = (machine.place(), machine.step(&mut oracle));
            if let Some(error) = error.get() {
                return Err(error.clone());
            }
            let goes_on = observe((place.procedure, place.block, place.index as usize), &machine);
            if ending.is_some() || !goes_on {
                return Ok(ending);
            }
        }
    }
}

impl Machine<'_> {
    /// The value of a named variable. An array gives the elements that were read or written.
    pub fn display(&self, id: VariableId) -> Option<String> {
        let (variable, value) = (&self.program.variables[id], self.variable(id));
        if variable.sort != Sort::Array {
            return Some(variable.shown?.display(variable.sort, value));
        }
        let indices = self.arrays.support(value).0;
        let element = |&index: &u128| {
            let element = self.arrays.known(value, index).unwrap_or(0);
            format!("{}: {}", integer::decode(index), integer::decode(element))
        };
        let rest = (indices.len() > MAX_ELEMENTS).then(|| "…".into());
        let elements: Vec<_> = indices.iter().take(MAX_ELEMENTS).map(element).chain(rest).collect();
        Some(format!("{{{}}}", elements.join(", ")))
    }
}
