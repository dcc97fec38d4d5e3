//! A replayed execution that breaks a check.

use std::collections::BTreeMap;

use quod_ir::{CheckId, EntryId, InputId, SiteId, SpanId, StaticId, VariableId};
use quod_logic::Sort;

#[derive(Clone, Debug)]
pub struct Counterexample {
    pub entry: EntryId,
    pub check: CheckId,
    /// What went wrong on this execution, such as "`block` was freed at line 12", if there is more
    /// to say than the check's own words.
    pub detail: Option<String>,
    /// The values of the `Havoc` statements, in order.
    pub inputs: Vec<InputValue>,
    /// The last steps, in order, ending with the one that fails.
    pub trace: Vec<Step>,
    /// How many earlier steps the trace leaves out.
    pub omitted_steps: u64,
    /// The calls that are active at the failure, outermost first.
    pub calls: Vec<SpanId>,
    pub memory: MemoryChoices,
    /// For an execution that never ends. The inputs and the trace are its stem and first period.
    pub recurrence: Option<Recurrence>,
}

/// A stretch of an execution that can be repeated for ever, on the same inputs.
#[derive(Clone, Debug)]
pub struct Recurrence {
    /// The function in which each period begins: at the head of a loop, or at its own start.
    pub function: String,
    /// The rounds, or the nested calls, of one period.
    pub rounds: u64,
    pub is_recursion: bool,
    /// How many inputs, and how many steps of the trace, come before the period.
    pub stem_inputs: usize,
    pub stem_steps: usize,
    /// The recurrent set: facts that hold at the start of each period, and force the next one.
    pub facts: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InputValue {
    pub input: InputId,
    pub sort: Sort,
    pub value: u128,
}

/// The execution of one piece of source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    pub span: SpanId,
    pub event: Event,
    /// Whether the failure depends on it, by data or by control.
    pub matters: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    /// A named variable got this value.
    Assigned(VariableId, u128),
    Branched(bool),
    Called,
    Returned,
    Stored,
    Allocated,
    Released,
    Failed,
}

/// The choices of an execution that are not inputs. Objects go by their numbers, as in pointers.
#[derive(Clone, Debug, Default)]
pub struct MemoryChoices {
    /// The first values that were loaded from unknown bytes, for reports to list after the inputs.
    pub shown: Vec<ShownValue>,
    /// The caller's objects, and each other object that a choice is about.
    pub objects: BTreeMap<u32, ObjectChoices>,
    /// The `Clobber` statements, in order. The nth, from 1, starts epoch n.
    pub clobbers: Vec<Clobber>,
    /// Where the object is from, if the failure is an access to one that has ended.
    pub dangling: Option<SiteId>,
    /// The arrays that `Havoc` statements gave, in order. The value of such an input indexes this.
    pub arrays: Vec<ArrayChoices>,
    /// The `Overwrite` statements, in order.
    pub overwrites: Vec<Overwrite>,
    /// The same choices as they were given, to run the execution again.
    pub answers: crate::Answers,
}

/// Indices and elements are codes of unbounded integers.
#[derive(Clone, Debug)]
pub struct ArrayChoices {
    pub input: InputId,
    /// Each index that was read, with its element, in ascending order.
    pub elements: Vec<(u128, u128)>,
    /// What all other elements are, if an assumption or the failure depends on that.
    pub others: Option<u128>,
}

#[derive(Clone, Debug)]
pub struct Overwrite {
    pub input: InputId,
    /// How many inputs came before it.
    pub inputs_before: usize,
    /// The values of the frame's arguments that are pointers.
    pub pointers: Vec<u128>,
    /// Each a pointer, and the bytes that were written from there on.
    pub writes: Vec<(u128, Vec<u8>)>,
}

/// A value that was loaded from unknown bytes. A front end, which knows types, may word it better.
/// One whose object is null is a remark on the inputs: an array's element, a size or an alias.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ShownValue {
    pub name: String,
    pub value: String,
    pub object: u32,
    pub offset: u64,
    pub width: u32,
    pub bits: u128,
}

#[derive(Clone, Debug)]
pub struct ObjectChoices {
    pub source: ObjectSource,
    /// For a caller's object that is not exact, as far as the execution touched it.
    pub size: u64,
    pub address: Option<u64>,
    /// The unknown bytes that were read, by epoch and offset.
    pub bytes: BTreeMap<(u32, u64), u8>,
    /// The objects that the caller's pointers in it lead to, by offset.
    pub pointers: BTreeMap<u64, u32>,
    pub is_released: bool,
    /// A caller's object that has just `size` bytes, which may be 0. Several of the caller's
    /// pointers, among the inputs and in `pointers`, may lead into it, or into a static.
    pub is_exact: bool,
    /// A caller's object that cannot be written, where the execution depends on that.
    pub is_read_only: bool,
    /// The offset that the caller's pointer of `source` points to. It may be negative.
    pub start: i64,
    /// The offsets that `pointers` point to, where they are not 0. They may be negative.
    pub pointer_offsets: BTreeMap<u64, i64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ObjectSource {
    Static(StaticId),
    /// The nth object, from 0, that this site allocated. On the heap, sites with one name count
    /// together.
    Site(SiteId, u32),
    /// The caller's, given by the `Havoc` of a pointer.
    Input(InputId),
    /// The caller's, through the pointer at this offset of that object.
    Reached(u32, u64),
}

#[derive(Clone, Debug)]
pub struct Clobber {
    pub input: InputId,
    /// How many inputs came before it.
    pub inputs_before: usize,
    pub pointers: Vec<u128>,
    /// The pointers that led it to further objects: the object and offset of each, and its value.
    pub links: Vec<(u32, u64, u128)>,
}
