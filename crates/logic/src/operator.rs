//! The operators, and the sorts that they take and give.

use crate::{FloatBinary, FloatFormat, FloatUnary, IntegerOp, Sort};

/// The sort of the term gives the width of an extension, an extract or a conversion.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    /// On a Boolean, or on each bit.
    Not,
    Neg,
    ZeroExtend,
    SignExtend,
    /// The bits from this one up.
    Extract(u8),
    ObjectOf,
    OffsetOf,
    /// The format is the operand's, or the result's when the operand is an integer.
    Float(FloatUnary, FloatFormat),
}

/// Both operands have one sort, except in `Concat`, `Pointer` and `Read`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    /// `And`, `Or` and `Xor` work on Booleans, or on each bit.
    And,
    Or,
    Xor,
    Add,
    Sub,
    Mul,
    UDiv,
    SDiv,
    URem,
    SRem,
    Shl,
    LShr,
    AShr,
    /// On any sort but `Array`.
    Eq,
    Ult,
    Slt,
    /// Whether the exact signed result does not fit.
    AddOverflows,
    SubOverflows,
    MulOverflows,
    UnsignedMulOverflows,
    /// The high part, then the low part.
    Concat,
    /// An object, then an offset.
    Pointer,
    Float(FloatBinary, FloatFormat),
    Integer(IntegerOp),
    /// An array, then an index.
    Read,
}

impl UnaryOp {
    /// Whether the operator takes `from` to `to`.
    pub fn accepts(self, from: Sort, to: Sort) -> bool {
        match (self, from, to) {
            (Self::Not, Sort::Bool, Sort::Bool) => true,
            (Self::Not | Self::Neg, Sort::Bits(a), Sort::Bits(b)) => a == b,
            (Self::ZeroExtend | Self::SignExtend, Sort::Bits(a), Sort::Bits(b)) => a <= b,
            (Self::Extract(low), Sort::Bits(a), Sort::Bits(b)) => low < a && b <= a - low,
            (Self::ObjectOf, Sort::Pointer(_), _) => to == Sort::OBJECT,
            (Self::OffsetOf, Sort::Pointer(a), Sort::Bits(b)) => a == b,
            (Self::Float(op, format), Sort::Bits(_), _) => op.accepts(format, from, to),
            _ => false,
        }
    }
}

impl BinaryOp {
    /// The sort of the result, if the operator takes these operands.
    pub fn result(self, left: Sort, right: Sort) -> Option<Sort> {
        use BinaryOp::*;
        match (self, left, right) {
            (Concat, Sort::Bits(a), Sort::Bits(b)) => {
                a.checked_add(b).filter(|&width| width <= 128).map(Sort::Bits)
            }
            (Pointer, Sort::OBJECT, Sort::Bits(width @ ..=64)) => Some(Sort::Pointer(width)),
            (Read, Sort::Array, Sort::Int) => Some(Sort::Int),
            (Concat | Pointer | Read, ..) | (_, Sort::Array, _) => None,
            _ if left != right => None,
            (Eq, ..) | (And | Or | Xor, Sort::Bool, _) => Some(Sort::Bool),
            (Integer(IntegerOp::Lt), Sort::Int, _) => Some(Sort::Bool),
            (Integer(_), Sort::Int, _) => Some(Sort::Int),
            (Integer(_), ..) | (_, Sort::Bool | Sort::Pointer(_) | Sort::Int, _) => None,
            (Float(_, format), ..) if left != format.sort() => None,
            _ => Some(if self.is_predicate() { Sort::Bool } else { left }),
        }
    }

    pub fn is_predicate(self) -> bool {
        use BinaryOp::*;
        matches!(
            self,
            Eq | Ult
                | Slt
                | Integer(IntegerOp::Lt)
                | AddOverflows
                | SubOverflows
                | MulOverflows
                | UnsignedMulOverflows
                | Float(FloatBinary::Eq | FloatBinary::Lt | FloatBinary::Le, _)
        )
    }

    pub fn is_commutative(self) -> bool {
        use BinaryOp::*;
        matches!(
            self,
            And | Or
                | Xor
                | Add
                | Mul
                | Eq
                | AddOverflows
                | MulOverflows
                | UnsignedMulOverflows
                | Integer(IntegerOp::Add | IntegerOp::Mul)
        )
    }
}
