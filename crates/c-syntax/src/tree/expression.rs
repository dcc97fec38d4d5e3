//! Typed expressions.
//!
//! An expression is a *place* (an lvalue or a function designator) or a *value*; its kind says
//! which. Places occur only where a kind asks for one: under `Load`, `Decay`, `AddressOf`, `Member`,
//! as the target of `Assign` and `Update`, and as operands of `asm` and `Unsupported`.
//! A value's type is unqualified, and is never an array or a function.
//! A *condition* is any scalar value, and holds when it is not zero.

use super::{Binding, Block, Initializer, LabelId, SymbolId};
use crate::Span;
use crate::ids::id;
use crate::types::{BitField, TypeId};

id! { ExprId }
id! {
    /// A string literal; see [`Program::string`](crate::Program::string).
    StringId
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: TypeId,
    /// Without enclosing parentheses. An implicit conversion has the span of its operand.
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    /// Place: a variable or a function.
    Symbol(SymbolId),
    /// Place: a read-only array with static storage. `__func__` is one too.
    String(StringId),
    /// Place: `*pointer`.
    Deref(ExprId),
    /// Place: `pointer[index]`, in this order however it was written. `index` has any promoted
    /// integer type. If `pointer` is a `Decay`, its operand is the array, with the row's type.
    Index {
        pointer: ExprId,
        index: ExprId,
    },
    /// Place: the member at `offset` bytes into the place `base`. `p->m` has a `Deref` as its base.
    /// A member of an anonymous member is two nodes. A bit-field has its declared type.
    Member {
        base: ExprId,
        field: u32,
        offset: u64,
        bits: Option<BitField>,
    },
    /// Place: an unnamed local, initialised each time this is evaluated. It is among the `locals` of
    /// the enclosing block. Outside functions, a compound literal is a static `Symbol` instead.
    CompoundLiteral {
        symbol: SymbolId,
        initializer: Box<Initializer>,
    },
    /// Place: a fresh object that holds a structure or union value, as in `f().m`.
    Temporary(ExprId),

    /// An integer, as the two's-complement bits of its type's width, zero-extended.
    /// Character constants, enumerators, `offsetof` and fixed `sizeof`s are these too.
    Int(u128),
    /// The bits of a floating-point number, in the format of its type.
    Float(u128),
    /// A null pointer constant, of any pointer type.
    Null,
    /// The value in a place.
    Load(ExprId),
    /// A pointer to the first element of an array place, or to a function.
    Decay(ExprId),
    /// `&place`. The place is not accessed: `&*p` and `&a[n]` are kept as written.
    AddressOf(ExprId),
    /// A conversion to this node's type; `explicit` if it is a cast in the source.
    Convert {
        conversion: Conversion,
        operand: ExprId,
        explicit: bool,
    },
    Unary(UnaryOp, ExprId),
    Binary(BinaryOp, ExprId, ExprId),
    /// `&&` on two conditions; an `int`.
    And(ExprId, ExprId),
    /// `||` on two conditions; an `int`.
    Or(ExprId, ExprId),
    /// Both branches have this node's type, which may be `void`.
    Conditional {
        condition: ExprId,
        then: ExprId,
        otherwise: ExprId,
    },
    /// `first ?: second`. Both have this node's type, and `first` is evaluated once.
    OrElse {
        first: ExprId,
        second: ExprId,
    },
    Comma(ExprId, ExprId),
    /// `value` has the target's unqualified type. The result is what the target then holds, which
    /// for a bit-field is truncated to its width.
    Assign {
        target: ExprId,
        value: ExprId,
    },
    /// `target op= value`, and `++` and `--` with a `value` of one. The old value is converted to
    /// `computation`, combined with `value` as by `Binary`, converted back and stored; see
    /// [`Types::conversion`](crate::types::Types::conversion). A `postfix` one yields the old value.
    Update {
        op: BinaryOp,
        target: ExprId,
        value: ExprId,
        computation: TypeId,
        postfix: bool,
    },
    /// `callee` is a pointer to a function; see [`Program::callee`](crate::Program::callee).
    /// Arguments are converted to the prototype's types, or else promoted; without a prototype
    /// they may differ from the definition's parameters in number and type.
    Call {
        callee: ExprId,
        arguments: Vec<ExprId>,
    },
    Builtin(Builtin, Vec<ExprId>),
    /// The size in bytes of a variable-length array type, from the lengths bound earlier.
    SizeOf(TypeId),
    /// Makes the bindings in order, then gives `value`: for array lengths in a type name.
    Bind {
        bindings: Vec<Binding>,
        value: ExprId,
    },
    /// `({ ... })`: runs the block, then evaluates `value` before the block's locals end.
    Statements {
        block: Box<Block>,
        value: Option<ExprId>,
    },
    /// `&&label`.
    LabelAddress(LabelId),
    /// A well-typed operation that the tree does not describe: mostly complex and vector ones.
    /// It is a value, though `__real__ z` and `v[i]` are a `Deref` of one.
    Unsupported {
        what: &'static str,
        operands: Vec<ExprId>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conversion {
    /// Integer to integer, other than to `_Bool`: truncate, or extend by the operand's sign.
    Integer,
    /// Any scalar to `_Bool`: whether it is not zero.
    ToBool,
    IntToFloat,
    FloatToInt,
    Float,
    /// From an integer of any width, extended by its own sign.
    IntToPointer,
    /// To an integer of any width. gcc sign-extends a pointer.
    PointerToInt,
    Pointer,
    /// Evaluates the operand, which may be of any type, and drops it.
    ToVoid,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    /// The operand has this node's type.
    Negate,
    /// `~`; the operand has this node's type.
    Complement,
    /// `!` on a condition; an `int`.
    Not,
}

/// Unless said otherwise, both operands have the arithmetic type of the result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    BitAnd,
    BitOr,
    BitXor,
    /// The right operand of a shift has its own promoted type.
    Shl,
    Shr,
    /// Comparisons give an `int`. The operands have one arithmetic type, or are both pointers.
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    /// A pointer (always on the left) plus elements, counted in any promoted integer type.
    PointerAdd,
    /// A pointer minus elements.
    PointerSub,
    /// The elements between two pointers; a `ptrdiff_t`.
    PointerDiff,
}

/// The builtins that no prototype can describe. The others, such as `__builtin_memcpy` and
/// `__builtin_popcount`, are calls of a function with that name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Builtin {
    /// `(state)`. In all four, `state` is the address of the `va_list`'s storage, which is at
    /// least as large as a pointer on every target.
    VaStart,
    /// `(state)`; the node's type is the argument's.
    VaArg,
    /// `(state)`
    VaEnd,
    /// `(destination state, source state)`
    VaCopy,
    /// `(a, b, result)`, with `Add`, `Sub` or `Mul`: computes exactly on integers of any types,
    /// stores the wrapped result through the pointer, and gives whether it did not fit, as `_Bool`.
    Overflow(BinaryOp),
    /// `(a, b, c)`: whether the exact result does not fit the type of `c`.
    WouldOverflow(BinaryOp),
    /// `(x)`. These take any floating type and give an `int`, 0 or 1.
    IsNan,
    IsInf,
    IsFinite,
    IsNormal,
    SignBit,
    /// `(x)`: 1 for positive infinity, -1 for negative, else 0.
    IsInfSign,
    /// `(nan, infinite, normal, subnormal, zero, x)`: the `int` that stands for the class of `x`.
    FpClassify,
    /// `(x, y)`, of one floating type. `isless` and its like are plain comparisons.
    IsUnordered,
    IsLessGreater,
}

impl BinaryOp {
    pub fn is_comparison(self) -> bool {
        matches!(self, Self::Eq | Self::Ne | Self::Lt | Self::Le | Self::Gt | Self::Ge)
    }
}

impl ExprKind {
    pub fn is_place(&self) -> bool {
        matches!(
            self,
            Self::Symbol(_)
                | Self::String(_)
                | Self::Deref(_)
                | Self::Index { .. }
                | Self::Member { .. }
                | Self::CompoundLiteral { .. }
                | Self::Temporary(_)
        )
    }

    /// Visits the direct operands. The statements of a `Statements` are not among them.
    pub fn for_each_operand(&self, mut visit: impl FnMut(ExprId)) {
        match self {
            Self::Symbol(_)
            | Self::String(_)
            | Self::Int(_)
            | Self::Float(_)
            | Self::Null
            | Self::SizeOf(_)
            | Self::LabelAddress(_) => {}
            Self::Deref(a)
            | Self::Member { base: a, .. }
            | Self::Temporary(a)
            | Self::Load(a)
            | Self::Decay(a)
            | Self::AddressOf(a)
            | Self::Convert { operand: a, .. }
            | Self::Unary(_, a) => visit(*a),
            Self::Index { pointer: a, index: b }
            | Self::Binary(_, a, b)
            | Self::And(a, b)
            | Self::Or(a, b)
            | Self::OrElse { first: a, second: b }
            | Self::Comma(a, b)
            | Self::Assign { target: a, value: b }
            | Self::Update { target: a, value: b, .. } => [*a, *b].into_iter().for_each(visit),
            Self::Conditional { condition, then, otherwise } => {
                [*condition, *then, *otherwise].into_iter().for_each(visit)
            }
            Self::Call { callee, arguments } => {
                visit(*callee);
                arguments.iter().copied().for_each(visit);
            }
            Self::Builtin(_, operands) | Self::Unsupported { operands, .. } => {
                operands.iter().copied().for_each(visit)
            }
            Self::Bind { bindings, value } => {
                bindings.iter().for_each(|binding| visit(binding.value));
                visit(*value);
            }
            Self::Statements { value, .. } => value.iter().copied().for_each(visit),
            Self::CompoundLiteral { initializer, .. } => initializer.for_each_value(visit),
        }
    }
}
