//! Checks, and what the user's word is taken for.

use crate::SpanId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum CheckKind {
    Assert,
    Overflow,
    Division,
    Shift,
    Pointer,
    Free,
    Leak,
    Uninit,
    /// Not shown to users. It fails where an execution meets a construct that is not modelled, and
    /// no check that control can reach from there is proved until this one is.
    Unmodelled,
}

impl CheckKind {
    /// The kinds that users can switch on and off.
    pub const ALL: [Self; 8] = {
        use CheckKind::*;
        [Assert, Overflow, Division, Shift, Pointer, Free, Leak, Uninit]
    };

    pub fn name(self) -> &'static str {
        match self {
            Self::Assert => "assert",
            Self::Overflow => "overflow",
            Self::Division => "division",
            Self::Shift => "shift",
            Self::Pointer => "pointer",
            Self::Free => "free",
            Self::Leak => "leak",
            Self::Uninit => "uninit",
            Self::Unmodelled => "unmodelled",
        }
    }
}

/// One question to answer. Any number of `Assert` statements, or allocation sites, may name it.
#[derive(Clone, Debug)]
pub struct Check {
    /// `function.kind.N`, counted from 1 in source order.
    pub name: String,
    pub kind: CheckKind,
    /// The source function that holds it.
    pub function: String,
    pub span: SpanId,
    /// The source text, such as `lo + hi`.
    pub text: String,
    /// What a failure is, such as "signed addition overflows `int`".
    /// For `Unmodelled`, the construct, such as "inline assembly".
    pub failure: String,
}

/// A boundary that the user drew. Proofs may rest on it, and every report lists it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trusted {
    /// `no-body`, `undefined-object`, `assume`, `switched-off`, `entry-state`, `fixed-address` or
    /// `volatile`.
    pub kind: String,
    pub text: String,
    pub span: Option<SpanId>,
}
