//! Terms and formulas, and substitution.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use num_bigint::BigInt;
pub use quod_while::syntax::{Operator, Quantifier, Relation};

use crate::{Result, refusal};

/// No one can read a larger formula, and all that walks one recurses.
const MAX_SIZE: u32 = 20_000;
const MAX_DEPTH: u32 = 300;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sort {
    Bool,
    Integer,
    Array,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Variable {
    pub name: Arc<str>,
    /// `old(x)` is a constant of its own, which nothing assigns.
    pub is_old: bool,
    pub sort: Sort,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Op {
    Not,
    And,
    Or,
    Implies,
    Iff,
    Compare(Relation),
    Arithmetic(Operator),
    Negate,
    Factorial,
    Min,
    Max,
    Abs,
    Element,
    /// An array, an index, and the value that it now has there.
    Store,
    Conditional,
    Function(Arc<Head>),
}

#[derive(Debug, PartialEq, Eq)]
pub struct Head {
    pub name: String,
    /// The declared ones, and then the globals that it reads.
    pub parameters: Vec<Variable>,
    pub declared: usize,
    pub result: Sort,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Shape {
    Bool(bool),
    Integer(BigInt),
    Variable(Variable),
    Apply(Op, Vec<Expr>),
    Quantified(Quantifier, Vec<Variable>, Expr),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Expr {
    size: u32,
    depth: u32,
    shape: Arc<Shape>,
}

pub type Substitution = BTreeMap<Variable, Expr>;

impl Variable {
    pub fn new(name: &str, sort: Sort) -> Self {
        Self { name: name.into(), is_old: false, sort }
    }

    pub fn old(&self) -> Self {
        Self { is_old: true, ..self.clone() }
    }

    pub fn term(&self) -> Expr {
        Shape::Variable(self.clone()).into()
    }

    /// The first of `x`, `x_1`, `x_2`, ... whose name none of `taken` has.
    pub fn fresh(&self, taken: &BTreeSet<Variable>) -> Self {
        let numbered = (1..).map(|number| format!("{}_{number}", self.name));
        let mut names = [self.name.to_string()].into_iter().chain(numbered);
        let name = names.find(|name| taken.iter().all(|it| *it.name != **name));
        Self::new(&name.expect("the names never run out"), self.sort)
    }
}

impl From<Shape> for Expr {
    fn from(shape: Shape) -> Self {
        let operands = match &shape {
            Shape::Apply(_, operands) => &operands[..],
            Shape::Quantified(_, _, body) => std::slice::from_ref(body),
            _ => &[],
        };
        let size = operands.iter().fold(1_u32, |sum, it| sum.saturating_add(it.size));
        let depth = 1 + operands.iter().map(|it| it.depth).max().unwrap_or(0);
        Self { size, depth, shape: shape.into() }
    }
}

impl Expr {
    pub fn truth(value: bool) -> Expr {
        Shape::Bool(value).into()
    }

    pub(crate) fn integer(value: impl Into<BigInt>) -> Expr {
        Shape::Integer(value.into()).into()
    }

    pub(crate) fn apply(op: Op, operands: impl Into<Vec<Expr>>) -> Expr {
        Shape::Apply(op, operands.into()).into()
    }

    pub(crate) fn compare(&self, relation: Relation, other: &Expr) -> Expr {
        Expr::apply(Op::Compare(relation), [self.clone(), other.clone()])
    }

    pub(crate) fn negated(&self) -> Expr {
        match self.shape() {
            Shape::Bool(value) => Expr::truth(!value),
            Shape::Apply(Op::Not, operands) => operands[0].clone(),
            _ => Expr::apply(Op::Not, [self.clone()]),
        }
    }

    pub fn all(conjuncts: impl IntoIterator<Item = Expr>) -> Expr {
        let conjuncts: Vec<_> = conjuncts.into_iter().flat_map(|it| it.conjuncts()).collect();
        match &conjuncts[..] {
            [] => Expr::truth(true),
            [only] => only.clone(),
            _ => Expr::apply(Op::And, conjuncts),
        }
    }

    pub(crate) fn any(disjuncts: Vec<Expr>) -> Expr {
        match &disjuncts[..] {
            [] => Expr::truth(false),
            [only] => only.clone(),
            _ => Expr::apply(Op::Or, disjuncts),
        }
    }

    pub(crate) fn implies(&self, conclusion: &Expr) -> Expr {
        match [self.shape(), conclusion.shape()].contains(&&Shape::Bool(true)) {
            true => conclusion.clone(),
            false => Expr::apply(Op::Implies, [self.clone(), conclusion.clone()]),
        }
    }

    pub(crate) fn shape(&self) -> &Shape {
        &self.shape
    }

    pub(crate) fn operands(&self) -> &[Expr] {
        match self.shape() {
            Shape::Apply(_, operands) => operands,
            Shape::Quantified(_, _, body) => std::slice::from_ref(body),
            _ => &[],
        }
    }

    pub(crate) fn sort(&self) -> Sort {
        use Op::*;
        match self.shape() {
            Shape::Variable(variable) => variable.sort,
            Shape::Apply(Function(head), _) => head.result,
            Shape::Apply(Conditional, operands) => operands[1].sort(),
            Shape::Apply(Store, _) => Sort::Array,
            Shape::Bool(_)
            | Shape::Quantified(..)
            | Shape::Apply(Not | And | Or | Implies | Iff | Compare(_), _) => Sort::Bool,
            _ => Sort::Integer,
        }
    }

    /// `true` has none.
    pub fn conjuncts(&self) -> Vec<Expr> {
        match self.shape() {
            Shape::Bool(true) => Vec::new(),
            Shape::Apply(Op::And, operands) => operands.iter().flat_map(Expr::conjuncts).collect(),
            _ => vec![self.clone()],
        }
    }

    pub(crate) fn within_limits(self) -> Result<Expr> {
        if self.size <= MAX_SIZE && self.depth <= MAX_DEPTH {
            return Ok(self);
        }
        let message = format!(
            "a formula has more than {MAX_SIZE} parts, or nests more than {MAX_DEPTH} deep"
        );
        Err(refusal(message, "use an invariant, or `quod check`"))
    }

    pub(crate) fn contains(&self, test: &impl Fn(&Shape) -> bool) -> bool {
        test(self.shape()) || self.operands().iter().any(|it| it.contains(test))
    }

    pub(crate) fn free(&self) -> BTreeSet<Variable> {
        let mut free: BTreeSet<_> = self.operands().iter().flat_map(Expr::free).collect();
        match self.shape() {
            Shape::Variable(variable) => _ = free.insert(variable.clone()),
            Shape::Quantified(_, bound, _) => free.retain(|it| !bound.contains(it)),
            _ => {}
        }
        free
    }

    /// All at once. A bound variable is renamed where it would capture one.
    pub(crate) fn substitute(&self, values: &Substitution) -> Expr {
        match self.shape() {
            Shape::Variable(variable) => values.get(variable).unwrap_or(self).clone(),
            Shape::Apply(op, operands) => Expr::apply(
                op.clone(),
                Vec::from_iter(operands.iter().map(|it| it.substitute(values))),
            ),
            Shape::Quantified(quantifier, bound, body) => {
                let free = self.free();
                let mut inner = values.clone();
                inner.retain(|variable, _| free.contains(variable));
                let arriving: BTreeSet<_> = inner.values().flat_map(Expr::free).collect();
                let mut taken: BTreeSet<_> =
                    arriving.iter().chain(&free).chain(bound).cloned().collect();
                let mut rename = |variable: &Variable| {
                    // By name, so that the printed formula means the same.
                    if arriving.iter().all(|it| it.name != variable.name) {
                        return variable.clone();
                    }
                    let new = variable.fresh(&taken);
                    taken.insert(new.clone());
                    inner.insert(variable.clone(), new.term());
                    new
                };
                let bound = bound.iter().map(&mut rename).collect();
                Shape::Quantified(*quantifier, bound, body.substitute(&inner)).into()
            }
            _ => self.clone(),
        }
    }

    /// Puts `to` for each `from`, but not where a variable of either is bound.
    pub(crate) fn replace(&self, from: &Expr, to: &Expr) -> Expr {
        let mentions = |variable| from.free().contains(variable) || to.free().contains(variable);
        match self.shape() {
            _ if self == from => to.clone(),
            Shape::Apply(op, operands) => Expr::apply(
                op.clone(),
                Vec::from_iter(operands.iter().map(|it| it.replace(from, to))),
            ),
            Shape::Quantified(quantifier, bound, body) if !bound.iter().any(mentions) => {
                Shape::Quantified(*quantifier, bound.clone(), body.replace(from, to)).into()
            }
            _ => self.clone(),
        }
    }
}
