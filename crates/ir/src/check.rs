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
    Requires,
    Ensures,
    Assigns,
    Exits,
    Behaviors,
    Invariant,
    Variant,
    Lemma,
    Termination,
    /// Not shown to users. It fails where an execution meets a construct that is not modelled, and
    /// no check that control can reach from there is proved until this one is.
    Unmodelled,
}

impl CheckKind {
    /// The run-time checks: a failure ends the execution.
    pub const ALL: [Self; 8] = {
        use CheckKind::*;
        [Assert, Overflow, Division, Shift, Pointer, Free, Leak, Uninit]
    };

    /// The kinds that only annotations have. Like those in `ALL`, users can switch them off.
    pub const ANNOTATIONS: [Self; 9] = {
        use CheckKind::*;
        [Requires, Ensures, Assigns, Exits, Behaviors, Invariant, Variant, Lemma, Termination]
    };

    pub fn is_undefined_behaviour(self) -> bool {
        Self::ALL.contains(&self) && !matches!(self, Self::Assert | Self::Leak)
    }

    /// Whether it is promised only of calls that meet their preconditions.
    pub fn needs_precondition(self) -> bool {
        Self::ANNOTATIONS.contains(&self) && !matches!(self, Self::Requires | Self::Lemma)
    }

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
            Self::Requires => "requires",
            Self::Ensures => "ensures",
            Self::Assigns => "assigns",
            Self::Exits => "exits",
            Self::Behaviors => "behaviors",
            Self::Invariant => "invariant",
            Self::Variant => "variant",
            Self::Lemma => "lemma",
            Self::Termination => "termination",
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
    /// `no-body`, `undefined-object`, `assume`, `switched-off`, `entry-state`, `fixed-address`,
    /// `volatile`, `axiom`, `contract` or `verified`.
    pub kind: String,
    pub text: String,
    pub span: Option<SpanId>,
}
