//! Terms and formulas.

use num_bigint::BigInt;
pub use quod_ir::Quantifier;

use super::{Name, Span};

#[derive(Clone, Debug)]
pub struct Expression {
    pub kind: ExpressionKind,
    /// With any parentheses around it.
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExpressionKind {
    Bool(bool),
    Integer(BigInt),
    Variable(Name),
    /// An array, and an index.
    Element(Box<Expression>, Box<Expression>),
    /// A function of the file, or else `min`, `max` or `abs`.
    Apply(Name, Vec<Expression>),
    Old(Box<Expression>),
    Not(Box<Expression>),
    Negate(Box<Expression>),
    Factorial(Box<Expression>),
    /// Two or more operands. Implication groups to the right.
    Logical(Connective, Vec<Expression>),
    /// `a < b <= c` is `a < b && b <= c`.
    Comparison(Box<Expression>, Vec<(Relation, Expression)>),
    /// Operators of one precedence, which group to the left.
    Arithmetic(Box<Expression>, Vec<(Operator, Expression)>),
    /// The condition, and the two values.
    Conditional(Box<[Expression; 3]>),
    Quantified(Quantifier, Vec<Name>, Box<Expression>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Connective {
    And,
    Or,
    Implies,
    Iff,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
}

impl Expression {
    pub fn operands(&self) -> Vec<&Expression> {
        use ExpressionKind::*;
        match &self.kind {
            Bool(_) | Integer(_) | Variable(_) => Vec::new(),
            Old(a) | Not(a) | Negate(a) | Factorial(a) | Quantified(_, _, a) => vec![a],
            Element(array, index) => vec![array, index],
            Apply(_, operands) | Logical(_, operands) => operands.iter().collect(),
            Comparison(first, rest) => chain(first, rest),
            Arithmetic(first, rest) => chain(first, rest),
            Conditional(operands) => operands.iter().collect(),
        }
    }

    /// Whether `test` holds of it, or of anything within it.
    pub fn contains(&self, test: &impl Fn(&ExpressionKind) -> bool) -> bool {
        test(&self.kind) || self.operands().into_iter().any(|operand| operand.contains(test))
    }

    pub fn divides(&self) -> bool {
        self.contains(&|kind| {
            matches!(kind, ExpressionKind::Arithmetic(_, rest) if rest.iter().any(|it| it.0.divides()))
        })
    }
}

fn chain<'e, T>(first: &'e Expression, rest: &'e [(T, Expression)]) -> Vec<&'e Expression> {
    std::iter::once(first).chain(rest.iter().map(|(_, operand)| operand)).collect()
}

impl Operator {
    pub fn divides(self) -> bool {
        matches!(self, Self::Div | Self::Rem)
    }
}
