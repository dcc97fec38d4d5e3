//! The statements that speak of formulas, and the procedures that have contracts.

use std::collections::BTreeMap;

use quod_logic::Term;

use crate::{CheckId, EntryId, FunctionId, InputId, Logic, ProcedureId, SnapshotId, VariableId};

/// All that annotations add to a program, beside their statements.
#[derive(Clone, Debug, Default)]
pub struct Specification {
    pub logic: Logic,
    /// By the procedure that callers call.
    pub contracts: BTreeMap<ProcedureId, Contract>,
    /// The entries that have a precondition in place of an `entry` assumption. Their caller's
    /// pointers may be all that it allows, so only proofs in [`World::Any`](crate::World) count,
    /// and an access that is null or out of bounds fails its check.
    pub entries_with_precondition: Vec<EntryId>,
    /// Its harness claims one instance of a lemma, for each choice of its inputs.
    pub lemma_entry: Option<EntryId>,
    /// Whether a lemma is a check only if a proof used it.
    pub lemmas_on_demand: bool,
    /// An access of 2^n whole bytes is at an offset that is a multiple of 2^n or of this, whichever
    /// is less. 0 promises nothing, like 1.
    pub access_alignment: u32,
    /// Pointer variables whose offset is always a multiple of this.
    pub pointer_alignment: BTreeMap<VariableId, u32>,
}

/// A procedure with a contract is a wrapper without loops, which calls `body` once:
///
/// 1. it is [`Given`](Role::Given) the precondition, which each caller has claimed just before;
/// 2. it keeps old values in variables and snapshots, and calls the body;
/// 3. it claims the postconditions and the frame, and returns.
///
/// So a proof about a caller may run the wrapper with any effect that the body could have in place
/// of the call, and use its claims. A function with a contract and no body needs none of this: it
/// is a plain procedure that overwrites its frame and assumes its postconditions.
#[derive(Clone, Debug)]
pub struct Contract {
    pub body: ProcedureId,
    /// The claims of its precondition, at all calls.
    pub calls: Vec<CheckId>,
    /// Whether the user's word is taken for it. Then the postconditions are `Given` too.
    pub is_trusted: bool,
    /// Whether the first parameter is the place for the result: a new object that the procedure
    /// only writes, with no check, and that no other pointer leads to.
    pub has_result_place: bool,
    /// The check that it terminates. It holds if its own claims do, each cycle of blocks or of
    /// calls that the body reaches passes a [`Variant`](Role::Variant) claim that holds, and each
    /// contract that it calls terminates or is trusted.
    pub terminates: Option<CheckId>,
}

/// A logic function, applied to the program's state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Applied {
    pub function: FunctionId,
    /// One for each of its labels.
    pub moments: Vec<Moment>,
    /// Bits go to a parameter that is a machine integer of their width, which says their sign.
    pub arguments: Vec<Term>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Moment {
    Now,
    /// The latest with this id in this call of the procedure. With none, memory is not specified.
    Snapshot(SnapshotId),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Annotation {
    /// The function is a predicate.
    Judge { formula: Applied, role: Role },
    /// `target` is a Boolean or an unbounded integer.
    Evaluate { target: VariableId, formula: Applied },
    /// Remembers all of memory. Old values of variables are kept in other variables.
    Snapshot(SnapshotId),
    /// Writes any bytes to the regions, as far as they are writable. The body of the function is an
    /// [`Unchanged`](crate::Node::Unchanged), with all labels `Now`, whose exceptions they are.
    Overwrite { frame: Applied, input: InputId },
}

/// What is done with a formula.
///
/// `Observe`, `Claim`, `Invariant`, `Variant` and `Cut` are *claims*. An execution that breaks one
/// goes on, so a proof that uses a claim must record that it did. Once an execution has broken a
/// `requires` check, it neither refutes nor upholds the kinds that are
/// [promised only to right calls](crate::CheckKind::needs_precondition).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// As [`Action::Assert`](crate::Action::Assert): a failure ends the execution.
    Assert(CheckId),
    /// As [`Action::Assume`](crate::Action::Assume), on the user's word.
    Assume,
    /// An `Assume` in a harness. The caller's objects need be no larger than it demands.
    Precondition,
    /// It does nothing when run. A proof by contract may use it; see [`Contract`].
    Given,
    /// A claim that no proof uses.
    Observe(CheckId),
    Claim(CheckId),
    /// A claim at the head of a loop, before any other statement there.
    Invariant(CheckId),
    /// A claim that a well-founded measure has fallen: since the head of its loop, just before the
    /// edge back to it, or since the start of its procedure, just before a recursive call.
    Variant(CheckId),
    /// A claim that must follow from the `Cut` before it, or else the precondition, and the
    /// statements between them alone. That it is true is not enough.
    Cut(CheckId),
}

impl Role {
    pub fn check(self) -> Option<CheckId> {
        match self {
            Self::Assume | Self::Precondition | Self::Given => None,
            Self::Assert(check)
            | Self::Observe(check)
            | Self::Claim(check)
            | Self::Invariant(check)
            | Self::Variant(check)
            | Self::Cut(check) => Some(check),
        }
    }
}

impl Annotation {
    pub fn applied(&self) -> Option<&Applied> {
        match self {
            Self::Judge { formula, .. } | Self::Evaluate { formula, .. } => Some(formula),
            Self::Overwrite { frame, .. } => Some(frame),
            Self::Snapshot(_) => None,
        }
    }

    pub fn applied_mut(&mut self) -> Option<&mut Applied> {
        match self {
            Self::Judge { formula, .. } | Self::Evaluate { formula, .. } => Some(formula),
            Self::Overwrite { frame, .. } => Some(frame),
            Self::Snapshot(_) => None,
        }
    }
}

impl Specification {
    /// Whether the program has no annotation at all.
    pub fn is_empty(&self) -> bool {
        self.logic.functions.is_empty() && self.logic.facts.is_empty() && self.contracts.is_empty()
    }
}
