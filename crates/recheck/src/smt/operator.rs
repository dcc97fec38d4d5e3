//! The operators, with their sorts and their names.

use super::{Expr, Sort};

/// Those of logic also work on each bit, and those of arithmetic on bits and on integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Not,
    And,
    Or,
    Xor,
    Eq,
    Ite,
    Add,
    Sub,
    Mul,
    /// Signed, on bits.
    Less,
    Ult,
    UDiv,
    SDiv,
    URem,
    SRem,
    Shl,
    LShr,
    AShr,
    Concat,
    Extract {
        low: u32,
        width: u32,
    },
    Extend {
        by: u32,
        is_signed: bool,
    },
    /// Of integers, so that the remainder is not negative.
    Div,
    ToNatural,
    ToBits(u32),
    Select,
    Store,
    /// The array with one value everywhere.
    Constant,
    /// A variable, and a condition.
    Forall,
    /// The variable of the quantifier that is within this many others.
    Bound(u32),
    Function(u32),
}

/// Each with its name on bits, and on anything else.
pub(super) const NAMES: [(Op, &str, &str); 23] = [
    (Op::Not, "bvnot", "not"),
    (Op::And, "bvand", "and"),
    (Op::Or, "bvor", "or"),
    (Op::Xor, "bvxor", "xor"),
    (Op::Eq, "=", "="),
    (Op::Ite, "ite", "ite"),
    (Op::Add, "bvadd", "+"),
    (Op::Sub, "bvsub", "-"),
    (Op::Mul, "bvmul", "*"),
    (Op::Less, "bvslt", "<"),
    (Op::Ult, "bvult", ""),
    (Op::UDiv, "bvudiv", ""),
    (Op::SDiv, "bvsdiv", ""),
    (Op::URem, "bvurem", ""),
    (Op::SRem, "bvsrem", ""),
    (Op::Shl, "bvshl", ""),
    (Op::LShr, "bvlshr", ""),
    (Op::AShr, "bvashr", ""),
    (Op::Concat, "concat", ""),
    (Op::Div, "", "div"),
    (Op::ToNatural, "bv2nat", ""),
    (Op::Select, "", "select"),
    (Op::Store, "", "store"),
];

impl Op {
    pub(super) fn result(self, operands: &[Expr]) -> Option<Sort> {
        use {Op::*, Sort::*};
        let sort = |at: usize| operands.get(at).map(|it| it.sort);
        let bits = |width: u32| (1..=128).contains(&width).then_some(Bits(width));
        match (self, sort(0)?, sort(1), sort(2), operands.len()) {
            (Not, a @ (Bool | Bits(_)), .., 1) => Some(a),
            (Extract { low, width }, Bits(a), .., 1) if low < a && width <= a - low => bits(width),
            (Extend { by, .. }, Bits(a), .., 1) => bits(a.checked_add(by)?),
            (ToNatural, Bits(_), .., 1) => Some(Int),
            (ToBits(width), Int, .., 1) => bits(width),
            (Constant, Int, .., 1) | (Store, Array, Some(Int), Some(Int), 3) => Some(Array),
            (Select, Array, Some(Int), _, 2) => Some(Int),
            (Concat, Bits(a), Some(Bits(b)), _, 2) => bits(a + b),
            (Forall, _, Some(Bool), _, 2) => Some(Bool),
            (Ite, Bool, Some(a), Some(b), 3) if a == b => Some(a),
            (_, a, Some(b), _, 2) if a == b => match (self, a) {
                (Eq, _) | (Less, Bits(_) | Int) | (Ult, Bits(_)) => Some(Bool),
                (And | Or | Xor, Bool | Bits(_))
                | (Add | Sub | Mul, Bits(_) | Int)
                | (Div, Int) => Some(a),
                (UDiv | SDiv | URem | SRem | Shl | LShr | AShr, Bits(_)) => Some(a),
                _ => None,
            },
            _ => None,
        }
    }
}
