//! Typed terms. A predicate is a term of type `Boolean`.

use super::{AbstractId, FunctionId};
use crate::ids::id;
use crate::tree::{LabelId, StringId, SymbolId};
use crate::types::{BitField, TypeId};
use crate::{Name, Span};

id! {
    /// A term may be the operand of several others, as `b` is in `a < b < c`.
    TermId
}
id! { BinderId }

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Boolean,
    Integer,
    /// An integer, pointer, structure or union type, unqualified. Only a place is an array.
    C(TypeId),
    Abstract(AbstractId),
    /// Such as `real`. A term with such an operand is `Unmodelled`, so these have no operators.
    Unmodelled(&'static str),
}

/// A parameter of a logic function, or a variable of a quantifier, `\let`, `\lambda` or region.
#[derive(Clone, Debug)]
pub struct Binder {
    pub name: Name,
    pub ty: Type,
    pub span: Span,
}

/// A state of the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum State {
    /// Where the clause is judged: before the call for `requires`, `assumes`, `terminates` and
    /// `decreases`, after it for `ensures` and `exits`, at the head for a loop's clauses.
    Here,
    /// The start of the function. A function's contract says this for `Old` too.
    Pre,
    /// The start of the statement whose contract this is.
    Old,
    /// The end of the function or statement, in `assigns` only.
    Post,
    /// Of the loop that the clause is on, or else of the innermost one around it.
    LoopEntry,
    LoopCurrent,
    /// Before `main`, with the static objects initialised.
    Init,
    /// The last time that control passed this label of the same function.
    Label(LabelId),
    /// The nth label of the enclosing logic function, fact or case.
    Formal(u32),
}

#[derive(Clone, Debug)]
pub struct Term {
    pub kind: TermKind,
    pub ty: Type,
    /// Without enclosing parentheses. An implicit node has the span of what it comes from.
    pub span: Span,
}

/// Places occur only under `Read`, `AddressOf` and `Member`, and in a [`Region`].
#[derive(Clone, Debug)]
pub enum TermKind {
    /// Place: a global or local variable; in a function's body, a parameter too.
    Symbol(SymbolId),
    /// Place: the nth parameter, in a function's contract. It is always read at `Pre` or, in a
    /// clause that is judged before the call, `Here`: either way it is the argument.
    Parameter(u32),
    /// Place: a string literal.
    String(StringId),
    /// Place: `*pointer`. `p[i]` is a `Deref` of an `Advance`.
    Deref(TermId),
    /// Place: as [`ExprKind::Member`](crate::tree::ExprKind::Member).
    Member {
        base: TermId,
        field: u32,
        offset: u64,
        bits: Option<BitField>,
    },

    Bool(bool),
    /// An `Integer`. Larger constants are sums and products of these.
    Int(i128),
    /// Of any pointer type.
    Null,
    Variable(BinderId),
    /// `\result`
    Result,
    /// `\exit_status`, an `int`.
    ExitStatus,
    /// The value in a place: an integer, a pointer, or a whole structure or union.
    Read(TermId, State),
    /// Also the decay of an array, when the type is a pointer to its element.
    AddressOf(TermId),
    /// A member of a structure value that is not a `Read`, such as `\result.first`.
    Field {
        base: TermId,
        field: u32,
        offset: u64,
        bits: Option<BitField>,
    },
    /// To this node's type.
    Convert(Conversion, TermId),
    Not(TermId),
    /// `-x` is `0 - x`, and `~x` is `-1 - x`.
    Binary(Operator, TermId, TermId),
    /// A pointer, moved by an `Integer` number of elements of `stride` bytes.
    Advance {
        pointer: TermId,
        index: TermId,
        stride: u64,
    },
    /// The `Integer` number of elements of `stride` bytes from `right` up to `left`.
    Difference {
        left: TermId,
        right: TermId,
        stride: u64,
    },
    /// The branches have this node's type. `\min`, `\max` and `\abs` are these too.
    Conditional(TermId, TermId, TermId),
    /// The binder's value, and the term in its scope.
    Let(BinderId, TermId, TermId),
    Quantified(Quantifier, Vec<BinderId>, TermId),
    /// `\sum(low, high, \lambda integer binder; body)` and its like, with both bounds included.
    /// All are `Integer`s. `\numof` is a sum of ones and zeros.
    Fold {
        fold: Fold,
        low: TermId,
        high: TermId,
        binder: BinderId,
        body: TermId,
    },
    /// One state for each label of the function. Arguments have the parameters' types, except that
    /// pointers may differ in qualifiers.
    Apply {
        function: FunctionId,
        states: Vec<State>,
        arguments: Vec<TermId>,
    },
    /// `\valid` and its like, of all the regions.
    Memory(MemoryPredicate, State, Vec<Region>),
    /// No region of one operand overlaps a region of another.
    Separated(Vec<Vec<Region>>),
    /// `\base_addr`, a `char *`.
    BaseAddress(TermId),
    /// `\offset`, an `Integer` number of bytes.
    Offset(TermId),
    /// `\block_length`, an `Integer` number of bytes.
    BlockLength(State, TermId),
    Freeable(State, TermId),
    /// Valid ACSL that is not modelled, by name. It may be a place.
    Unmodelled(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conversion {
    /// The same number: from a C integer type to `Integer`, or to a C type that holds all of it.
    Widen,
    /// From `Integer` to the congruent value of a C integer type other than `_Bool`.
    Wrap,
    /// From `Boolean` to 0 or 1, as an `Integer` or a `_Bool`. The other way is a comparison.
    FromBoolean,
    /// Between pointer types.
    Pointer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    /// These three are on `Boolean`s. A chain of comparisons is an `And` of its links.
    And,
    Or,
    Implies,
    /// On two `Boolean`s (`<==>` and `^^`), `Integer`s, pointers or values of one abstract type.
    /// Structures are compared member by member before they get here.
    Eq,
    Ne,
    /// On two `Integer`s, or two pointers.
    Lt,
    Le,
    Gt,
    Ge,
    /// The rest are on `Integer`s. `Div` and `Rem` truncate.
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    BitAnd,
    BitOr,
    BitXor,
    Shl,
    Shr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantifier {
    Forall,
    Exists,
}

/// Over an empty range a sum is 0, a product is 1, and the others are not specified.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fold {
    Sum,
    Product,
    Min,
    Max,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemoryPredicate {
    Valid,
    ValidRead,
    Initialized,
}

/// `count` consecutive objects like `place`, starting with it, for each value of the binders that
/// meets `guard`. `a[i..j]` has no binder; `a[i..j].f` has one.
#[derive(Clone, Debug)]
pub struct Region {
    pub binders: Vec<BinderId>,
    pub guard: Option<TermId>,
    /// It may be a whole array or structure.
    pub place: TermId,
    /// The size of `place`, in bytes.
    pub stride: u64,
    /// An `Integer`; `None` is one. The region is empty where it is not positive.
    pub count: Option<TermId>,
    pub span: Span,
}

impl Region {
    pub fn terms(&self) -> impl Iterator<Item = TermId> + use<> {
        [self.guard, Some(self.place), self.count].into_iter().flatten()
    }
}

impl TermKind {
    pub fn operands(&self) -> Vec<TermId> {
        match self {
            Self::Symbol(_) | Self::Parameter(_) | Self::String(_) | Self::Unmodelled(_) => vec![],
            Self::Bool(_) | Self::Int(_) | Self::Null | Self::Variable(_) => vec![],
            Self::Result | Self::ExitStatus => vec![],
            Self::Deref(a)
            | Self::Member { base: a, .. }
            | Self::Read(a, _)
            | Self::AddressOf(a)
            | Self::Field { base: a, .. }
            | Self::Convert(_, a)
            | Self::Not(a)
            | Self::Quantified(_, _, a)
            | Self::BaseAddress(a)
            | Self::Offset(a)
            | Self::BlockLength(_, a)
            | Self::Freeable(_, a) => vec![*a],
            Self::Binary(_, a, b)
            | Self::Advance { pointer: a, index: b, .. }
            | Self::Difference { left: a, right: b, .. }
            | Self::Let(_, a, b) => vec![*a, *b],
            Self::Conditional(a, b, c) | Self::Fold { low: a, high: b, body: c, .. } => {
                vec![*a, *b, *c]
            }
            Self::Apply { arguments, .. } => arguments.clone(),
            Self::Memory(_, _, regions) => regions.iter().flat_map(Region::terms).collect(),
            Self::Separated(sets) => sets.iter().flatten().flat_map(Region::terms).collect(),
        }
    }

    /// The states that this node itself depends on.
    pub fn states(&self) -> &[State] {
        match self {
            Self::Read(_, state)
            | Self::Memory(_, state, _)
            | Self::BlockLength(state, _)
            | Self::Freeable(state, _) => std::slice::from_ref(state),
            Self::Apply { states, .. } => states,
            _ => &[],
        }
    }
}
