//! The choices of the execution that a model describes, for the interpreter to replay.

use quod_interpreter::{ObjectName, Oracle};
use quod_ir::InputId;
use quod_logic::{Evaluator, Model, Sort, Valuation};

use super::executor::Workspace;
use super::memory::{WORD, WORD_BYTES};
use super::names::{Name, Part};
use super::unrolling::{Choice, Unrolling};

pub struct Witness<'a> {
    workspace: &'a Workspace,
    unrolling: &'a Unrolling,
    model: &'a mut Evaluator<Model>,
    inputs: std::vec::IntoIter<u128>,
    allocated: Vec<u32>,
    clobbers: Vec<Name>,
}

impl<'a> Witness<'a> {
    pub fn new(
        workspace: &'a Workspace,
        unrolling: &'a Unrolling,
        model: &'a mut Evaluator<Model>,
    ) -> Self {
        let table = workspace.terms.table();
        let (mut inputs, mut allocated, mut clobbers) = (Vec::new(), Vec::new(), Vec::new());
        for &(guard, choice) in &unrolling.choices {
            match choice {
                _ if !model.holds(&table, guard) => {}
                Choice::Input(value) => inputs.push(model.value(&table, value)),
                Choice::Object(number) => allocated.push(number),
                Choice::Clobber(name) => clobbers.push(name),
            }
        }
        Witness { workspace, unrolling, model, inputs: inputs.into_iter(), allocated, clobbers }
    }

    fn number(&mut self, object: &ObjectName) -> Option<u32> {
        match object {
            ObjectName::Static(id) => Some(id.object()),
            ObjectName::Allocated(index) => self.allocated.get(*index as usize).copied(),
            ObjectName::Reached(owner, offset) => {
                let pointees = self.unrolling.census.pointees.get(&self.number(owner)?)?;
                let table = self.workspace.terms.table();
                let found = pointees
                    .iter()
                    .find(|(at, _)| self.model.value(&table, *at) == (*offset).into());
                found.map(|&(_, number)| number)
            }
        }
    }

    fn word(&mut self, object: &ObjectName, epoch: u32, index: u64) -> Option<u128> {
        let (names, number) = (&self.workspace.names, self.number(object)?);
        let name = match epoch.checked_sub(1) {
            None => *self.unrolling.census.names.get(&number)?,
            Some(clobber) => {
                names.under(*self.clobbers.get(clobber as usize)?, Part::Object(number))
            }
        };
        Some(self.model.valuation().element(names.array(name, 0, WORD), index.into()))
    }
}

/// What the model leaves open is zero.
impl Oracle for Witness<'_> {
    fn input(&mut self, _: InputId, _: Sort) -> u128 {
        self.inputs.next().unwrap_or(0)
    }

    fn byte(&mut self, object: &ObjectName, epoch: u32, offset: u64) -> u8 {
        (self.word(object, epoch, offset / WORD_BYTES).unwrap_or(0) >> (8 * (offset % WORD_BYTES)))
            as u8
    }

    fn address(&mut self, object: &ObjectName) -> Option<u64> {
        let base = *self.unrolling.census.bases.get(&self.number(object)?)?;
        Some(self.model.value(&self.workspace.terms.table(), base) as u64)
    }
}
