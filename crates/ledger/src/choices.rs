//! All the choices of an execution, in a form that can be changed, stored and run again.

use std::collections::BTreeMap;

use quod_ir::{Program, StaticId, object};
use quod_logic::{Sort, pointer_parts};

use crate::Counterexample;

/// An object of one execution, named so that an engine can tell which it is.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum ObjectName {
    Static(StaticId),
    /// Made by the nth statement, from 0, that is an `Allocate` or the `Havoc` of a pointer
    /// (which counts even when it gives null).
    Allocated(u32),
    /// What the caller's pointer at this offset of that object points to.
    Reached(Box<ObjectName>, u64),
}

/// Where a caller's pointer points. Offsets, sizes and distances are in bytes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Placement {
    Null,
    /// Into a new object, which has `size` bytes or as many more as the precondition demands.
    Fresh {
        offset: i64,
        size: u64,
    },
    /// This far past the earlier caller's pointer with this name, or past the start of a static.
    /// If there is no such pointer, or it is null, this one is fresh.
    Beside {
        other: ObjectName,
        distance: i64,
    },
}

/// What is left out is zero, but a caller's pointer among the inputs leads to a fresh object.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Choices {
    /// The values of the inputs of each name, in order. Names outlive changes to the program.
    pub inputs: BTreeMap<String, Vec<u128>>,
    pub memory: Answers,
}

/// The choices that are no input.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Answers {
    /// Unknown bytes, by object and epoch, and then by offset.
    pub bytes: BTreeMap<(ObjectName, u32), BTreeMap<u64, u8>>,
    pub placements: BTreeMap<ObjectName, Placement>,
    pub addresses: BTreeMap<ObjectName, u64>,
    /// By the array's number and the index.
    pub elements: BTreeMap<(u32, u128), u128>,
}

impl Answers {
    /// The epoch under which the bytes of the nth `Overwrite` are kept.
    pub fn epoch_of_overwrite(nth: u32) -> u32 {
        u32::MAX - nth
    }

    pub fn byte(&self, object: &ObjectName, epoch: u32, offset: u64) -> u8 {
        let bytes = self.bytes.get(&(object.clone(), epoch));
        bytes.and_then(|bytes| bytes.get(&offset)).copied().unwrap_or(0)
    }

    pub fn set_byte(&mut self, object: &ObjectName, epoch: u32, offset: u64, byte: u8) {
        let key = (object.clone(), epoch);
        if byte != 0 {
            self.bytes.entry(key).or_default().insert(offset, byte);
        } else if let Some(bytes) = self.bytes.get_mut(&key) {
            bytes.remove(&offset);
        }
    }
}

impl Choices {
    pub fn of(program: &Program, execution: &Counterexample) -> Choices {
        let mut inputs: BTreeMap<&str, Vec<u128>> = BTreeMap::new();
        for chosen in execution.inputs.iter().filter(|it| it.sort != Sort::Array) {
            let value = match chosen.sort.is_pointer() {
                true => (pointer_parts(chosen.value).0 > object::CALLER_NULL).into(),
                false => chosen.value,
            };
            inputs.entry(&program.inputs[chosen.input].name).or_default().push(value);
        }
        let inputs = inputs.into_iter().map(|(name, values)| (name.to_owned(), values)).collect();
        Choices { inputs, memory: execution.memory.answers.clone() }
    }

    /// How many values it holds.
    pub fn size(&self) -> usize {
        let Answers { bytes, placements, addresses, elements } = &self.memory;
        let (inputs, bytes) =
            (self.inputs.values().map(Vec::len), bytes.values().map(BTreeMap::len));
        inputs.chain(bytes).sum::<usize>() + placements.len() + addresses.len() + elements.len()
    }
}
