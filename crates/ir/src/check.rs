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
    PointerArithmetic,
    Alignment,
    UnsignedWrap,
    Conversion,
    Nan,
    FloatOverflow,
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

    /// The run-time checks that are made only when asked for.
    pub const OPTIONAL: [Self; 6] = {
        use CheckKind::*;
        [PointerArithmetic, Alignment, UnsignedWrap, Conversion, Nan, FloatOverflow]
    };

    /// Every kind that users can name.
    pub fn named() -> impl Iterator<Item = Self> + Clone {
        Self::ALL.into_iter().chain(Self::ANNOTATIONS).chain(Self::OPTIONAL)
    }

    pub fn is_run_time(self) -> bool {
        Self::ALL.contains(&self) || Self::OPTIONAL.contains(&self)
    }

    pub fn is_undefined_behaviour(self) -> bool {
        Self::ALL.contains(&self) && !matches!(self, Self::Assert | Self::Leak)
            || matches!(self, Self::PointerArithmetic | Self::Alignment)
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
            Self::PointerArithmetic => "pointer-arithmetic",
            Self::Alignment => "alignment",
            Self::UnsignedWrap => "unsigned-wrap",
            Self::Conversion => "conversion",
            Self::Nan => "nan",
            Self::FloatOverflow => "float-overflow",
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
