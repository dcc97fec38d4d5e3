//! The oracle that answers from a list of all choices.

use quod_ir::{InputId, Program};
use quod_ledger::{Answers, Choices};
use quod_logic::Sort;
use rustc_hash::FxHashMap;

use crate::{CallersPointer, ObjectName, Oracle, Placement};

pub struct Player<'a> {
    program: &'a Program,
    choices: &'a Choices,
    /// For each name, its values and how many have been asked for.
    streams: Vec<(&'a [u128], usize)>,
    stream_of_name: FxHashMap<&'a str, usize>,
    stream_of_input: FxHashMap<InputId, usize>,
    /// How many values of its name came before the latest input.
    pub position: usize,
    pub inputs_given: usize,
    /// The caller's pointers that have been placed, in order, each with those that it could alias.
    pub placed: Vec<(CallersPointer, Vec<CallersPointer>)>,
}

impl<'a> Player<'a> {
    pub fn new(program: &'a Program, choices: &'a Choices) -> Self {
        let (streams, stream_of_name, stream_of_input, placed) = Default::default();
        let (position, inputs_given) = (0, 0);
        Self {
            program,
            choices,
            streams,
            stream_of_name,
            stream_of_input,
            position,
            inputs_given,
            placed,
        }
    }
}

impl Oracle for Player<'_> {
    fn input(&mut self, input: InputId, sort: Sort) -> u128 {
        let stream = *self.stream_of_input.entry(input).or_insert_with(|| {
            let name = self.program.inputs[input].name.as_str();
            *self.stream_of_name.entry(name).or_insert_with(|| {
                self.streams.push((self.choices.inputs.get(name).map_or(&[], Vec::as_slice), 0));
                self.streams.len() - 1
            })
        });
        let (values, next) = &mut self.streams[stream];
        (self.position, self.inputs_given) = (*next, self.inputs_given + 1);
        *next += 1;
        values.get(self.position).copied().unwrap_or(sort.is_pointer().into())
    }

    /// Where pointers are not placed, the bytes of one say whether it is null.
    fn byte(&mut self, object: &ObjectName, epoch: u32, offset: u64) -> u8 {
        let memory = &self.choices.memory;
        let is_fresh = || {
            let pointer = ObjectName::Reached(Box::new(object.clone()), offset);
            matches!(memory.placements.get(&pointer), Some(Placement::Fresh { .. }))
        };
        match memory.byte(object, epoch, offset) {
            0 if epoch == 0 && !memory.placements.is_empty() => is_fresh().into(),
            byte => byte,
        }
    }

    fn address(&mut self, object: &ObjectName) -> Option<u64> {
        self.choices.memory.addresses.get(object).copied()
    }

    fn element(&mut self, array: u32, index: u128) -> u128 {
        self.choices.memory.elements.get(&(array, index)).copied().unwrap_or(0)
    }

    fn placement(
        &mut self,
        pointer: &CallersPointer,
        earlier: &[CallersPointer],
    ) -> Option<Placement> {
        self.placed.push((pointer.clone(), earlier.to_vec()));
        self.choices.memory.placements.get(&pointer.name).cloned()
    }

    fn overwritten(&mut self, nth: u32, object: &ObjectName, offset: u64) -> u8 {
        self.choices.memory.byte(object, Answers::epoch_of_overwrite(nth), offset)
    }
}
