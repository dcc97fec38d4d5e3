//! Logic functions, predicates, axioms and lemmas.

use super::{BinderId, Region, TermId, Type};
use crate::ids::id;
use crate::{Name, Span};

id! { FunctionId }
id! {
    /// An index into [`Specification::abstract_types`](super::Specification::abstract_types).
    AbstractId
}

/// A function, a constant or a predicate. Overloads share a name.
#[derive(Clone, Debug)]
pub struct LogicFunction {
    pub name: Name,
    /// Of the name.
    pub span: Span,
    /// How many states it takes. One that names no label and depends on a state takes one.
    pub labels: u32,
    pub parameters: Vec<BinderId>,
    pub result: Type,
    pub meaning: Meaning,
}

#[derive(Clone, Debug)]
pub enum Meaning {
    /// It has the result's type, and may be recursive, alone or with others.
    Defined(TermId),
    Inductive(Vec<Case>),
    /// `None` without a `reads` clause. A region is read in the state beside it.
    Declared {
        reads: Option<Vec<(super::State, Region)>>,
    },
}

#[derive(Clone, Debug)]
pub struct Case {
    pub name: Name,
    pub span: Span,
    pub labels: u32,
    pub predicate: TermId,
}

#[derive(Clone, Debug)]
pub struct Fact {
    pub name: Name,
    /// Of the name.
    pub span: Span,
    pub kind: FactKind,
    pub labels: u32,
    pub predicate: TermId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FactKind {
    /// Also `admit lemma`.
    Axiom,
    Lemma,
    /// `check lemma`: to be proved, and never used.
    CheckLemma,
}
