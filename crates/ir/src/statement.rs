//! Statements, and what they mean.

use quod_logic::Term;

use crate::{Access, Annotation, CheckId, InputId, ProcedureId, Role, SiteId, SpanId, VariableId};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Statement {
    pub action: Action,
    /// The source that it came from; `None` inside harnesses and library models.
    pub span: Option<SpanId>,
}

/// Sizes, offsets and addresses are bit-vectors of the pointer width.
///
/// An action that reads or writes memory may rely on its range being accessible: the front end has
/// asserted or assumed that, unless it holds by construction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    Assign {
        target: VariableId,
        value: Term,
    },
    /// Any value. For a pointer variable, a caller's pointer; see [`World`](crate::World).
    Havoc {
        target: VariableId,
        input: InputId,
    },
    /// Executions in which the property fails are left out from here.
    Assume {
        property: Property,
        reason: Assumed,
    },
    /// An execution in which the property fails breaks the check, and ends.
    Assert {
        check: CheckId,
        property: Property,
    },
    /// The callee's variables start at zero, in a frame of their own.
    Call {
        target: Option<VariableId>,
        callee: ProcedureId,
        arguments: Vec<Term>,
    },
    /// A pointer to a fresh object. It never fails. `size` is not negative as a signed number.
    Allocate {
        target: VariableId,
        size: Term,
        site: SiteId,
    },
    /// Ends the allocated or caller's object that `pointer` is in. Otherwise it does nothing.
    Release {
        pointer: Term,
    },
    /// `target` is a pointer, or has the width of the access.
    Load {
        target: VariableId,
        pointer: Term,
        access: Access,
    },
    Store {
        pointer: Term,
        value: Term,
        access: Access,
    },
    /// Copies `size` bytes as they are, unwritten bits and pointers too, as if through a buffer.
    Copy {
        to: Term,
        from: Term,
        size: Term,
    },
    /// Stores `byte`, of 8 bits, `size` times.
    Fill {
        to: Term,
        byte: Term,
        size: Term,
    },
    /// Gives the fill `Any` to all of each live, writable object that the pointers reach, directly
    /// or through stored pointers, and takes their addresses. The pointers may be anything.
    Clobber {
        pointers: Vec<Term>,
        input: InputId,
    },
    /// The size of the object that `pointer` is in, or 0 if it is in none.
    SizeOf {
        target: VariableId,
        pointer: Term,
    },
    /// The object's base plus the offset. A base is aligned and not null, the object does not wrap
    /// around, and objects that are alive at the same time do not overlap.
    AddressOf {
        target: VariableId,
        pointer: Term,
    },
    /// Null for 0. Otherwise a pointer into the live object that holds `address`, among those whose
    /// address has been taken; failing that, just past one; failing that, into such an object that
    /// has ended, the latest first; failing that, `FIXED`.
    FromAddress {
        target: VariableId,
        address: Term,
    },
    Compare {
        target: VariableId,
        relation: Relation,
        left: Term,
        right: Term,
    },
    /// Formatted output as by C's `printf`, to file descriptor `stream`. It is only in programs that
    /// were lowered to be run. `target` gets the number of bytes.
    Print {
        target: Option<VariableId>,
        stream: u8,
        format: Term,
        arguments: Vec<Term>,
    },
    Annotation(Annotation),
}

/// How two pointers are compared. Within one object (the two nulls count as one) the offsets
/// decide, as signed numbers. Across objects the addresses do, but no address counts as taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    /// Gives a Boolean. Pointers into different objects are equal only if neither object is a null,
    /// one of them is `FIXED`, `WILD` or has ended, and the addresses are equal.
    Equal,
    /// Gives a Boolean.
    Less,
    /// Gives `left - right` in bytes.
    Distance,
}

/// Why executions are left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Assumed {
    /// The program or its harness says so.
    Stated,
    /// They have a kind of undefined behaviour that is switched off. Proofs seldom need this.
    SwitchedOff,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Property {
    Holds(Term),
    /// The `size` bytes at `pointer` are within a live object, which for a `write` is not read-only.
    /// With size 0 the pointer may be just past the end. If it fails only because a caller's
    /// pointer is null or out of bounds, the execution is left out.
    Accessible {
        pointer: Term,
        size: Term,
        write: bool,
    },
    /// All these bits, which are accessible, have been written.
    Written {
        pointer: Term,
        access: Access,
    },
    /// It is null, or the start of a live heap or caller's object. For `FIXED` it is unknown.
    Freeable(Term),
}

impl Property {
    pub fn for_each_term(&self, visit: impl FnMut(Term)) {
        match *self {
            Self::Holds(a) | Self::Written { pointer: a, .. } | Self::Freeable(a) => {
                [a].into_iter().for_each(visit)
            }
            Self::Accessible { pointer, size, .. } => [pointer, size].into_iter().for_each(visit),
        }
    }
}

impl Action {
    /// The variable that it writes.
    pub fn target(&self) -> Option<VariableId> {
        match *self {
            Self::Assign { target, .. }
            | Self::Havoc { target, .. }
            | Self::Allocate { target, .. }
            | Self::Load { target, .. }
            | Self::SizeOf { target, .. }
            | Self::AddressOf { target, .. }
            | Self::FromAddress { target, .. }
            | Self::Annotation(Annotation::Evaluate { target, .. })
            | Self::Compare { target, .. } => Some(target),
            Self::Call { target, .. } | Self::Print { target, .. } => target,
            _ => None,
        }
    }

    /// The check that it may break.
    pub fn check(&self) -> Option<CheckId> {
        match *self {
            Self::Assert { check, .. } => Some(check),
            Self::Annotation(Annotation::Judge { role, .. }) => role.check(),
            _ => None,
        }
    }

    /// What it does with a formula, if it judges one.
    pub fn role(&self) -> Option<Role> {
        match *self {
            Self::Annotation(Annotation::Judge { role, .. }) => Some(role),
            _ => None,
        }
    }

    pub fn is_invariant(&self) -> bool {
        matches!(self.role(), Some(Role::Invariant(_)))
    }

    /// Visits the terms that it reads.
    pub fn for_each_term(&self, mut visit: impl FnMut(Term)) {
        match self {
            Self::Havoc { .. } => {}
            Self::Annotation(annotation) => {
                annotation.applied().iter().flat_map(|it| &it.arguments).copied().for_each(visit)
            }
            Self::Assume { property, .. } | Self::Assert { property, .. } => {
                property.for_each_term(visit)
            }
            Self::Assign { value: a, .. }
            | Self::Allocate { size: a, .. }
            | Self::Release { pointer: a }
            | Self::Load { pointer: a, .. }
            | Self::SizeOf { pointer: a, .. }
            | Self::AddressOf { pointer: a, .. }
            | Self::FromAddress { address: a, .. } => visit(*a),
            Self::Store { pointer: a, value: b, .. } | Self::Compare { left: a, right: b, .. } => {
                [*a, *b].into_iter().for_each(visit)
            }
            Self::Copy { to, from: source, size } | Self::Fill { to, byte: source, size } => {
                [*to, *source, *size].into_iter().for_each(visit)
            }
            Self::Call { arguments, .. } | Self::Clobber { pointers: arguments, .. } => {
                arguments.iter().copied().for_each(visit)
            }
            Self::Print { format, arguments, .. } => {
                visit(*format);
                arguments.iter().copied().for_each(visit);
            }
        }
    }
}
