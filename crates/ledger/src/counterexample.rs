//! A replayed execution that breaks a check.

use quod_ir::{CheckId, EntryId, InputId, SpanId, VariableId};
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
