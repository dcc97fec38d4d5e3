//! What reports say of the inputs that are more than one value: arrays, and the caller's objects.

use std::collections::BTreeMap;

use quod_ir::object;
use quod_ledger::{ArrayChoices, InputValue, ObjectChoices, ObjectSource, ShownValue};
use quod_logic::integer::decode;

use super::detail::bytes;
use crate::Machine;
use crate::memory::{Pointer, Regime};

/// The most that is said of the elements of one array, and of all pointers.
const MAX_REMARKS: usize = 32;

fn remark(name: String, value: String) -> ShownValue {
    ShownValue { name, value, object: object::NULL, offset: 0, width: 0, bits: 0 }
}

impl Machine<'_> {
    pub(super) fn array_choices(&self) -> Vec<ArrayChoices> {
        let choices = self.arrays.chosen.iter().enumerate().map(|(nth, array)| {
            let mut elements: Vec<_> = array.read.iter().map(|(&at, &value)| (at, value)).collect();
            elements.sort_by_cached_key(|&(index, _)| decode(index));
            let others = self.findings.doubts.completion.get(nth).copied();
            ArrayChoices { input: array.input, elements, others }
        });
        choices.collect()
    }

    pub(super) fn remarks_on_arrays(&self, arrays: &[ArrayChoices]) -> Vec<ShownValue> {
        let mut remarks = Vec::new();
        for array in arrays.iter().take(MAX_REMARKS) {
            let name = &self.program.inputs[array.input].name;
            for &(index, value) in array.elements.iter().take(MAX_REMARKS) {
                remarks
                    .push(remark(format!("{name}[{}]", decode(index)), decode(value).to_string()));
            }
            if let Some(value) = array.others.filter(|_| array.elements.len() <= MAX_REMARKS) {
                remarks.push(remark(format!("the rest of {name}"), decode(value).to_string()));
            }
        }
        remarks
    }

    /// Which of the caller's pointers alias, and how large their objects are.
    pub(super) fn remarks_on_pointers(
        &self,
        inputs: &[InputValue],
        objects: &BTreeMap<u32, ObjectChoices>,
    ) -> Vec<ShownValue> {
        if self.memory.callers.regime == Regime::Separate {
            return Vec::new();
        }
        let given = inputs.iter().filter(|input| input.sort.is_pointer());
        let given = given.map(|input| (ObjectSource::Input(input.input), input.value.into()));
        let stored: BTreeMap<_, _> = self.memory.callers.stored.iter().collect();
        let stored =
            stored.into_iter().map(|(&(at, offset), &to)| (ObjectSource::Reached(at, offset), to));
        let describe = |(source, to): (ObjectSource, Pointer)| {
            let (object, name) = (objects.get(&to.object)?, self.source_name(source));
            if object.source == source {
                let mut value = bytes(object.size);
                if object.start != 0 {
                    value += &format!(", with {name} at offset {}", object.start);
                }
                return object
                    .is_exact
                    .then(|| remark(format!("the size of {name}'s block"), value));
            }
            let host = match object.source {
                ObjectSource::Static(_) => format!("&{}", self.object_name(to.object)),
                _ => self.object_name(to.object),
            };
            Some(remark(
                name,
                match self.memory.offset_of(to) - object.start {
                    0 => host,
                    distance @ ..0 => format!("{host} - {}", bytes(distance.unsigned_abs())),
                    distance => format!("{host} + {}", bytes(distance.unsigned_abs())),
                },
            ))
        };
        given.chain(stored).filter_map(describe).take(MAX_REMARKS).collect()
    }
}
