//! What the interpreter could not evaluate, put so that a solver can judge it.

use std::collections::BTreeMap;

use num_bigint::BigInt;
use quod_ir::{CheckId, FunctionId};

/// Can every assumption be true while the claim is false? If so, the execution refutes `check`.
///
/// The judge may choose what the execution has left open: the meaning of declared functions, as
/// far as the axioms allow, and the elements that arrays had at the start and that nothing has
/// read. It may not choose a value that is not specified, nor what a [`State`] leaves out.
#[derive(Clone, Debug)]
pub struct Question {
    pub check: CheckId,
    /// `None` if the check has plainly failed, and only the assumptions are in doubt.
    pub claim: Option<Instance>,
    /// What the execution has passed without knowing it to be true, in order.
    pub assumptions: Vec<Instance>,
    /// For each array `Havoc` so far, the elements that have been read.
    pub arrays: Vec<BTreeMap<BigInt, BigInt>>,
}

/// A predicate, applied to values.
#[derive(Clone, Debug)]
pub struct Instance {
    pub function: FunctionId,
    pub arguments: Vec<Argument>,
    /// One for each of its labels.
    pub states: Vec<State>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Argument {
    Bool(bool),
    Integer(BigInt),
    /// An object's number, and an offset.
    Pointer(u32, i128),
    /// The array of this `Havoc`, or with `None` one of zeros, after these stores.
    Array {
        initial: Option<u32>,
        stores: BTreeMap<BigInt, BigInt>,
    },
}

/// The live objects of one state of memory, by number.
pub type State = BTreeMap<u32, ObjectState>;

#[derive(Clone, Debug, Default)]
pub struct ObjectState {
    /// `None` for a caller's object that is as large as need be.
    pub size: Option<u64>,
    pub is_read_only: bool,
    /// The written bytes that are data, by offset. Of a large object, only the first are given.
    pub bytes: BTreeMap<u64, u8>,
    /// The stored pointers, by offset: each an object's number, and an offset.
    pub pointers: BTreeMap<u64, (u32, i128)>,
}
