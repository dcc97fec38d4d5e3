//! The choices of the execution that a model describes, for the interpreter to replay.

use quod_interpreter::{CallersPointer, ObjectName, Oracle, Placement};
use quod_ir::InputId;
use quod_logic::{Evaluator, Model, Sort, Symbol, Valuation};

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
    overwrites: Vec<Name>,
    arrays: Vec<Symbol>,
}

impl<'a> Witness<'a> {
    pub fn new(
        workspace: &'a Workspace,
        unrolling: &'a Unrolling,
        model: &'a mut Evaluator<Model>,
    ) -> Self {
        let table = workspace.terms.table();
        let (mut inputs, mut allocated, mut clobbers) = (Vec::new(), Vec::new(), Vec::new());
        let (mut overwrites, mut arrays) = (Vec::new(), Vec::new());
        for &(guard, choice) in &unrolling.choices {
            match choice {
                _ if !model.holds(&table, guard) => {}
                Choice::Input(value) => inputs.push(model.value(&table, value)),
                Choice::Object(number) => allocated.push(number),
                Choice::Clobber(name) => clobbers.push(name),
                Choice::Overwrite(name) => overwrites.push(name),
                Choice::Array(array) => arrays.push(array),
            }
        }
        let inputs = inputs.into_iter();
        Witness { workspace, unrolling, model, inputs, allocated, clobbers, overwrites, arrays }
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

    /// A byte of the object's first contents, or of those that the statement with this name gave it.
    fn unknown_byte(
        &mut self,
        object: &ObjectName,
        writer: Option<Name>,
        offset: u64,
    ) -> Option<u8> {
        let (names, number) = (&self.workspace.names, self.number(object)?);
        let name = match writer {
            None => *self.unrolling.census.names.get(&number)?,
            Some(writer) => names.under(writer, Part::Object(number)),
        };
        let words = names.array(name, 0, WORD);
        let word = self.model.valuation().element(words, (offset / WORD_BYTES).into());
        Some((word >> (8 * (offset % WORD_BYTES))) as u8)
    }
}

/// What the model leaves open is zero.
impl Oracle for Witness<'_> {
    fn input(&mut self, _: InputId, _: Sort) -> u128 {
        self.inputs.next().unwrap_or(0)
    }

    fn byte(&mut self, object: &ObjectName, epoch: u32, offset: u64) -> u8 {
        let writer =
            epoch.checked_sub(1).map(|clobber| self.clobbers.get(clobber as usize).copied());
        match writer {
            Some(None) => 0,
            _ => self.unknown_byte(object, writer.flatten(), offset).unwrap_or(0),
        }
    }

    fn overwritten(&mut self, nth: u32, object: &ObjectName, offset: u64) -> u8 {
        let writer = self.overwrites.get(nth as usize).copied();
        writer.and_then(|writer| self.unknown_byte(object, Some(writer), offset)).unwrap_or(0)
    }

    fn element(&mut self, array: u32, index: u128) -> u128 {
        self.arrays
            .get(array as usize)
            .map_or(0, |&array| self.model.valuation().cell(array, index))
    }

    fn placement(&mut self, pointer: &CallersPointer, _: &[CallersPointer]) -> Option<Placement> {
        let size = *self.unrolling.census.sizes.get(&self.number(&pointer.name)?)?;
        if let ObjectName::Reached(owner, offset) = &pointer.name {
            let bytes = u64::from(self.workspace.terms.width(size) / 8);
            if (0..bytes).all(|index| self.byte(owner, 0, offset + index) == 0) {
                return Some(Placement::Null);
            }
        }
        let size = self.model.value(&self.workspace.terms.table(), size) as u64;
        Some(Placement::Fresh { offset: 0, size })
    }

    fn address(&mut self, object: &ObjectName) -> Option<u64> {
        let base = *self.unrolling.census.bases.get(&self.number(object)?)?;
        Some(self.model.value(&self.workspace.terms.table(), base) as u64)
    }
}
