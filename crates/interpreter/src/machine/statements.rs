//! The statements that have no instruction of their own.

use std::ops::Range;

use quod_ir::{Action, Property};
use quod_ledger::InputValue;
use quod_logic::{Sort, integer};

use super::Machine;
use crate::memory::{Pointer, Refusal};
use crate::print::printf;
use crate::{Doubt, Oracle};

impl Machine<'_> {
    /// Runs the present statement, whose terms are at this range of the code's operands.
    pub(super) fn statement(
        &mut self,
        operands: Range<usize>,
        oracle: &mut dyn Oracle,
    ) -> Result<(), Refusal> {
        const EFFORT: u64 = 3;
        let action = self.place().action(self.program).expect("exits have instructions");
        let mut values = std::mem::take(&mut self.values);
        values.clear();
        values.extend(self.code.operands[operands].iter().map(|term| term.read(&self.registers)));
        let result = self.act(action, &values, oracle);
        self.values = values;
        let result = result?;
        if let Some(target) = action.target() {
            self.code.variables[target].write(&mut self.registers, result);
        }
        self.memory.effort += EFFORT;
        Ok(())
    }

    /// Gives the value for the action's target, if it has one.
    fn act(
        &mut self,
        action: &Action,
        values: &[u128],
        oracle: &mut dyn Oracle,
    ) -> Result<u128, Refusal> {
        let (program, memory) = (self.program, &mut self.memory);
        let (pointer, number) = (|i: usize| Pointer::from(values[i]), |i: usize| values[i] as u64);
        match *action {
            Action::Annotation(ref annotation) => {
                return self.annotation(annotation, values, oracle);
            }
            Action::Havoc { target, input } if program.variables[target].sort == Sort::Array => {
                let value = self.arrays.chosen.len() as u128;
                oracle.new_array(value as u32, input);
                if let Some(history) = &mut self.history {
                    history.inputs.push(InputValue { input, sort: Sort::Array, value });
                }
                return Ok(self.arrays.havoc(input)?);
            }
            Action::Havoc { target, input } => {
                let sort = program.variables[target].sort;
                let mut value = sort.truncate(oracle.input(input, sort));
                if sort.is_pointer() {
                    let align = program.specification.pointer_alignment.get(&target);
                    let align = align.copied().unwrap_or(self.code.least_alignment);
                    value = memory.callers_pointer(input, value == 0, align, oracle)?.into();
                } else if sort == Sort::Int && !integer::is_exact(value) {
                    return Err(Doubt::TooLarge.into());
                }
                if let Some(history) = &mut self.history {
                    history.inputs.push(InputValue { input, sort, value });
                }
                return Ok(value);
            }
            Action::Assume { property, .. } | Action::Assert { property, .. } => match property {
                Property::Written { access, .. } if memory.is_written(pointer(0), access)? => {}
                Property::Written { .. } => return Err(Refusal::Violated),
                Property::Freeable(_) => memory.freeable(pointer(0))?,
                _ => unreachable!("other properties have instructions"),
            },
            Action::Allocate { site, .. } => {
                let start = memory.allocate(site, number(0))?;
                self.note_life(start.object, 0);
                return Ok(start.into());
            }
            Action::Release { .. } => self.release(pointer(0).object),
            Action::Load { access, .. } => return Ok(memory.load(pointer(0), access, oracle)?),
            Action::Store { access, value, .. } => {
                memory.preserve(pointer(0), access.bytes().into())?;
                match program.terms.sort(value).is_pointer() {
                    true => memory.store_pointer(pointer(0), pointer(1))?,
                    false => memory.store(pointer(0), access, values[1], oracle)?,
                }
            }
            Action::Copy { .. } => {
                memory.preserve(pointer(0), number(2))?;
                memory.copy(pointer(0), pointer(1), number(2))?
            }
            Action::Fill { .. } => {
                memory.preserve(pointer(0), number(2))?;
                memory.fill(pointer(0), number(1) as u8, number(2))?
            }
            Action::Clobber { input, .. } => {
                let inputs = self.history.as_ref().map_or(0, |history| history.inputs.len());
                memory.clobber(input, values, inputs, oracle)?
            }
            Action::SizeOf { .. } => return Ok(memory.object(pointer(0).object).size.into()),
            Action::AddressOf { .. } => return Ok(memory.take_address(pointer(0), oracle)?.into()),
            Action::FromAddress { .. } => return Ok(memory.pointer_to(number(0)).into()),
            Action::Print { target, stream, ref arguments, .. } => {
                let sorts = arguments.iter().map(|&argument| program.terms.sort(argument));
                let text = printf(
                    memory,
                    oracle,
                    pointer(0),
                    &mut sorts.zip(values[1..].iter().copied()),
                )?;
                let length = text.len() as u128;
                memory.effort += 64 + length as u64;
                if let Some(output) = &mut self.output {
                    output.push((stream, text));
                }
                return Ok(
                    target.map_or(0, |target| program.variables[target].sort.truncate(length))
                );
            }
            Action::Assign { .. } | Action::Call { .. } | Action::Compare { .. } => {
                unreachable!("these have instructions")
            }
        }
        Ok(0)
    }

    pub(super) fn release(&mut self, object: u32) {
        if self.memory.release(object) {
            self.note_life(object, 1);
        }
    }

    /// Notes the present place as the start (0) or the end (1) of an object.
    fn note_life(&mut self, object: u32, which: usize) {
        let span = self.history.as_ref().and_then(|_| self.span());
        if let Some(history) = &mut self.history {
            history.lives.resize(self.memory.objects.len(), [None; 2]);
            history.lives[object as usize][which] = span;
        }
    }
}
