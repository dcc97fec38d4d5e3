//! Contracts, loop annotations and assertions.

use super::{Region, TermId, Unmodelled};
use crate::ids::id;
use crate::{Name, Span};

id! { ContractId }

/// A predicate that is required, ensured, asserted or kept invariant.
#[derive(Clone, Debug)]
pub struct Clause {
    /// As in `requires valid: ...`.
    pub names: Vec<Name>,
    pub usage: Usage,
    /// From `for a, b:`. The clause applies only if the `assumes` of one of these behaviours held
    /// at the start of the nearest statement contract that has it, or else of the function.
    pub behaviors: Vec<Name>,
    pub predicate: TermId,
    /// From the keyword to the end of the predicate.
    pub span: Span,
    /// From `assumed P as a`, which is among the assertions, and is neither proved nor used.
    pub assumed_as: Option<(Name, Span)>,
    /// From `verified {a, b}, {c}`: the sets of assumptions under which it is said to hold.
    pub verified: Vec<Vec<(Name, Span)>>,
}

impl Clause {
    pub(crate) fn plain(usage: Usage, predicate: TermId, span: Span) -> Self {
        let (names, behaviors, verified) = Default::default();
        Clause { names, usage, behaviors, predicate, span, assumed_as: None, verified }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Usage {
    /// Proved, then used.
    Assert,
    /// Proved, and not used.
    Check,
    /// Used, and not proved.
    Admit,
}

/// All the `assigns` clauses of a behaviour or a loop, joined. `\result` and `\from` are dropped.
#[derive(Clone, Debug)]
pub struct Assigns {
    pub names: Vec<Name>,
    /// As in [`Clause`].
    pub behaviors: Vec<Name>,
    /// Empty for `\nothing`. They are read at `Pre` for a function, at `Old` for a statement and at
    /// `Here` for a loop, unless they say otherwise.
    pub regions: Vec<Region>,
    /// Of the first clause.
    pub span: Span,
}

/// `decreases` or `loop variant`: `Integer`s, in lexicographic order.
#[derive(Clone, Debug)]
pub struct Measure {
    pub names: Vec<Name>,
    pub terms: Vec<TermId>,
    pub span: Span,
}

/// Of a function or a statement.
#[derive(Clone, Debug)]
pub struct Contract {
    /// The first has no name and no `assumes`: it holds the clauses outside any behaviour. So may
    /// later ones, from other declarations of the function.
    pub behaviors: Vec<Behavior>,
    pub terminates: Option<Clause>,
    pub decreases: Option<Measure>,
    pub complete: Vec<BehaviorSet>,
    pub disjoint: Vec<BehaviorSet>,
    /// As in [`Clause`], for a statement contract.
    pub for_behaviors: Vec<Name>,
    /// Such as `allocates` and `breaks`.
    pub unmodelled: Vec<Unmodelled>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Behavior {
    pub name: Option<Name>,
    /// Their `Here` is the state before the call or statement.
    pub assumes: Vec<Clause>,
    pub requires: Vec<Clause>,
    pub ensures: Vec<Clause>,
    pub exits: Vec<Clause>,
    pub assigns: Option<Assigns>,
    pub span: Span,
}

/// `complete behaviors` or `disjoint behaviors`.
#[derive(Clone, Debug)]
pub struct BehaviorSet {
    /// Indices into [`Contract::behaviors`]; all the named ones if the clause lists none.
    pub behaviors: Vec<usize>,
    pub span: Span,
}

#[derive(Clone, Debug, Default)]
pub struct LoopAnnotation {
    pub invariants: Vec<Clause>,
    /// One for each different `for` list, so usually at most one.
    pub assigns: Vec<Assigns>,
    pub variant: Option<Measure>,
    /// Such as `loop allocates`.
    pub unmodelled: Vec<Unmodelled>,
}
