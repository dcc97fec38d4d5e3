//! Executions that are followed one statement at a time, as concolic testing does.

use quod_ir::{BlockId, ProcedureId};
use quod_logic::Term;

use super::{Ending, Machine};
use crate::{ObjectFacts, ObjectName, Oracle};

impl Machine<'_> {
    /// Runs this statement of the present call, or with an index past the last, the block's exit.
    /// The caller goes through the IR in order; what was compiled to nothing is passed over.
    pub fn pass(
        &mut self,
        (procedure, block, index): (ProcedureId, BlockId, usize),
        oracle: &mut dyn Oracle,
    ) -> Option<Ending> {
        let place = self.place();
        let is_next =
            (place.procedure, place.block, place.index as usize) == (procedure, block, index);
        is_next.then(|| self.step(oracle)).flatten()
    }

    /// The present value of a term over live variables.
    pub fn value_of(&self, term: Term) -> u128 {
        self.value(term)
    }

    /// How often a block has been entered. One that is only a test may not be counted.
    pub fn visits_of(&self, procedure: ProcedureId, block: BlockId) -> u32 {
        self.visits[(self.code.first_block[procedure] + block.0) as usize]
    }

    /// `None` for a number that stands for no object.
    pub fn object(&self, number: u32) -> Option<ObjectFacts> {
        self.memory.facts(number)
    }

    pub fn name_of(&self, object: u32) -> ObjectName {
        self.memory.name_of(object)
    }

    /// The name of the object that the next allocation, or pointer input, makes.
    pub fn next_name(&self) -> ObjectName {
        self.memory.next_name()
    }

    /// The caller's pointer that was at this place at the start, if it has been read.
    pub fn callers_pointer_at(&self, object: u32, offset: u64) -> Option<u128> {
        self.memory.callers_pointer_at(object, offset).map(u128::from)
    }

    /// At an entry whose pointers are separate, the names of those that were read from memory.
    pub fn followed_pointers(&self) -> Vec<ObjectName> {
        let name = |&(object, offset): &_| ObjectName::Reached(self.name_of(object).into(), offset);
        self.memory.callers.followed.iter().map(name).collect()
    }
}
