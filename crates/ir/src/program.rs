//! A whole program, with its entries.

use quod_logic::{FloatFormat, Sort, TermTable, pointer_parts, signed};

use crate::*;

#[derive(Clone, Debug, Default)]
pub struct Program {
    /// The target's name, for reports.
    pub target: String,
    pub pointer_width: u32,
    /// Loads and stores are little-endian all the same, and the front end reverses numbers. This
    /// says that the bytes of a stored pointer are those of its address, reversed.
    pub is_big_endian: bool,
    pub terms: TermTable,
    pub variables: Table<VariableId, Variable>,
    pub procedures: Table<ProcedureId, Procedure>,
    pub statics: Table<StaticId, Static>,
    pub sites: Table<SiteId, Site>,
    pub inputs: Table<InputId, Input>,
    pub checks: Table<CheckId, Check>,
    pub entries: Table<EntryId, Entry>,
    pub specification: Specification,
    pub cycles: Cycles,
    pub assumptions: Table<AssumptionId, NamedAssumption>,
    /// The verification results that the source states, on the user's word.
    pub given_results: Vec<(CheckId, Vec<AssumptionId>)>,
    pub leak_rule: LeakRule,
    pub trusted: Vec<Trusted>,
    /// The user's functions that no entry reaches.
    pub unreached: Vec<String>,
    pub sources: Sources,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub sort: Sort,
    /// `None` for a global. Every variable starts at zero.
    pub owner: Option<ProcedureId>,
    /// How to show it, if the source names it. A temporary has `None`.
    pub shown: Option<Representation>,
}

/// What the bits of a value stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Representation {
    Signed,
    Unsigned,
    Float(FloatFormat),
    Pointer,
}

/// A place where an execution makes a choice.
#[derive(Clone, Debug)]
pub struct Input {
    /// What the user calls it: the variable that it goes to, or else the call's text.
    pub name: String,
    pub origin: Origin,
    pub shown: Representation,
    pub span: Option<SpanId>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    /// The result, or the writes, of a call of this function, which has no body.
    Call(String),
    /// A parameter of the entry.
    Parameter,
    /// A global at an entry other than `main`, or one that is never defined.
    Global,
    /// A variable that has not been written.
    Unwritten,
    /// A Boolean that is true when this allocating function fails.
    AllocationFails(String),
    Volatile,
    /// A choice of the front end's own, which says nothing to users.
    Internal,
}

#[derive(Clone, Debug)]
pub struct Entry {
    /// The source function.
    pub function: String,
    /// It takes nothing, sets up the globals and arguments, calls the function, and stops.
    pub harness: ProcedureId,
    /// Whether statics start with their initial contents. If not, those that are not read-only have
    /// the fill `Caller`.
    pub initial_statics: bool,
    /// Present if an execution may meet a caller's pointer: what [`World::Separate`] assumes.
    pub assumption: Option<String>,
    pub span: Option<SpanId>,
}

/// What a pointer that an entry's caller supplies may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum World {
    /// `CALLER_NULL`, or the start of a fresh object of the greatest size, with the fill `Caller`.
    /// Failures here are real; proofs rest on the entry's assumption.
    Separate,
    /// Null, `FIXED`, or anywhere in any static object. Proofs here need no assumption; failures
    /// mean nothing.
    Any,
}

impl Program {
    pub fn pointer_sort(&self) -> Sort {
        Sort::pointer(self.pointer_width)
    }

    /// The size of the largest object.
    pub fn max_size(&self) -> u64 {
        u64::MAX >> (65 - self.pointer_width)
    }

    /// Between a number of whole bytes and the bits that a load of it gives, either way.
    pub fn in_memory_order(&self, value: u128, width: u32) -> u128 {
        let is_reversed = self.is_big_endian && width.is_multiple_of(8);
        if is_reversed { value.swap_bytes() >> (128 - width) } else { value }
    }

    /// The static that has this object number.
    pub fn static_of(&self, object: u32) -> Option<StaticId> {
        let id = StaticId(object.checked_sub(object::FIRST_STATIC)?);
        self.statics.get(id).map(|_| id)
    }
}

impl Representation {
    /// A value as users read it. A pointer is only told from null.
    pub fn display(self, sort: Sort, value: u128) -> String {
        match self {
            _ if sort == Sort::Int => quod_logic::integer::decode(value).to_string(),
            Self::Signed if sort != Sort::Bool => signed(value, sort.width()).to_string(),
            Self::Signed | Self::Unsigned => value.to_string(),
            Self::Float(format) => format.decimal(value),
            Self::Pointer => match pointer_parts(value) {
                (object::NULL | object::CALLER_NULL, 0) => "NULL".into(),
                (object::NULL | object::FIXED | object::WILD, address) => format!("{address:#x}"),
                _ => "not NULL".into(),
            },
        }
    }
}
