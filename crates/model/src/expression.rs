//! Terms and formulas over one state. A formula is 0 or 1. The constructors fold constants.

use crate::{CheckId, LabelId, Model, ProcessId, VariableId};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expr {
    Constant(i64),
    Read(Place),
    At(ProcessId, LabelId),
    Not(Box<Expr>),
    Binary(Operator, Box<[Expr; 2]>),
    /// From the left, until one is false.
    All(Vec<Expr>),
    /// From the left, until one is true.
    Any(Vec<Expr>),
    Conditional(Box<[Expr; 3]>),
    /// The value, if it meets the demand. Otherwise the check fails.
    Checked(Box<Expr>, Demand, CheckId),
}

/// An index is checked by its own expression, so it is within the array.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub variable: VariableId,
    pub index: Option<Box<Expr>>,
}

/// A variable, and which element, if that is known.
pub type Footprint = (VariableId, Option<i64>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Demand {
    Within(i64, i64),
    NotZero,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Min,
    Max,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

impl Operator {
    /// `None` if the result has more than 64 bits, or the divisor is zero.
    #[inline]
    pub fn apply(self, a: i64, b: i64) -> Option<i64> {
        Some(match self {
            Self::Add => a.checked_add(b)?,
            Self::Sub => a.checked_sub(b)?,
            Self::Mul => a.checked_mul(b)?,
            Self::Div => a.checked_div(b)?,
            Self::Rem => a.checked_rem(b)?,
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            Self::Eq => (a == b).into(),
            Self::Ne => (a != b).into(),
            Self::Lt => (a < b).into(),
            Self::Le => (a <= b).into(),
            Self::Gt => (a > b).into(),
            Self::Ge => (a >= b).into(),
        })
    }

    /// Of its results on operands within these bounds.
    fn bounds(self, a: Option<(i64, i64)>, b: Option<(i64, i64)>) -> Option<(i64, i64)> {
        match self {
            Self::Eq | Self::Ne | Self::Lt | Self::Le | Self::Gt | Self::Ge => Some((0, 1)),
            Self::Rem => {
                let most = b?.0.checked_abs()?.max(b?.1.checked_abs()?).max(1) - 1;
                Some((if a.is_some_and(|it| it.0 >= 0) { 0 } else { -most }, most))
            }
            Self::Div if b?.0 <= 0 => None,
            // These are monotone in each operand, so the extremes are at the corners.
            _ => {
                let (a, b) = (a?, b?);
                let corners = [(a.0, b.0), (a.0, b.1), (a.1, b.0), (a.1, b.1)];
                corners.into_iter().try_fold((i64::MAX, i64::MIN), |(low, high), (a, b)| {
                    self.apply(a, b).map(|it| (low.min(it), high.max(it)))
                })
            }
        }
    }
}

impl Demand {
    #[inline]
    pub fn is_met_by(self, value: i64) -> bool {
        match self {
            Self::Within(low, high) => low <= value && value <= high,
            Self::NotZero => value != 0,
        }
    }

    pub fn formula(self, value: Expr) -> Expr {
        let compare =
            |operator, bound| Expr::binary(operator, value.clone(), Expr::Constant(bound));
        match self {
            Self::Within(low, high) => {
                Expr::all([compare(Operator::Ge, low), compare(Operator::Le, high)])
            }
            Self::NotZero => compare(Operator::Ne, 0),
        }
    }
}

impl Place {
    pub fn scalar(variable: VariableId) -> Self {
        Self { variable, index: None }
    }

    pub fn element(variable: VariableId, index: Expr) -> Self {
        Self { variable, index: Some(index.into()) }
    }

    pub fn footprint(&self) -> Footprint {
        (self.variable, self.index.as_ref().map_or(Some(0), |index| index.constant()))
    }
}

pub fn overlap(a: Footprint, b: Footprint) -> bool {
    a.0 == b.0 && a.1.zip(b.1).is_none_or(|(a, b)| a == b)
}

impl Expr {
    pub const FALSE: Self = Self::Constant(0);
    pub const TRUE: Self = Self::Constant(1);

    pub fn variable(variable: VariableId) -> Self {
        Self::Read(Place::scalar(variable))
    }

    pub fn constant(&self) -> Option<i64> {
        if let Self::Constant(value) = self { Some(*value) } else { None }
    }

    pub fn binary(operator: Operator, a: Self, b: Self) -> Self {
        let folded = a.constant().zip(b.constant()).and_then(|(a, b)| operator.apply(a, b));
        match (folded, operator, a.constant(), b.constant()) {
            (Some(value), ..) => Self::Constant(value),
            (_, Operator::Add, Some(0), _) => b,
            (_, Operator::Add, _, Some(0)) | (_, Operator::Mul, _, Some(1)) => a,
            _ => Self::Binary(operator, [a, b].into()),
        }
    }

    pub fn negated(self) -> Self {
        match self {
            Self::Constant(value) => Self::Constant((value == 0).into()),
            Self::Not(inner) => *inner,
            _ => Self::Not(self.into()),
        }
    }

    pub fn all(operands: impl IntoIterator<Item = Self>) -> Self {
        Self::junction(operands, 0, Self::All)
    }

    pub fn any(operands: impl IntoIterator<Item = Self>) -> Self {
        Self::junction(operands, 1, Self::Any)
    }

    fn junction(
        operands: impl IntoIterator<Item = Self>,
        decisive: i64,
        make: fn(Vec<Self>) -> Self,
    ) -> Self {
        let mut kept = Vec::new();
        for operand in operands {
            match operand.constant() {
                None => kept.push(operand),
                Some(value) if value != decisive => {}
                Some(_) if !kept.iter().any(Self::may_fail) => return operand,
                Some(_) => {
                    kept.push(operand);
                    break;
                }
            }
        }
        if kept.len() > 1 { make(kept) } else { kept.pop().unwrap_or(Self::Constant(1 - decisive)) }
    }

    pub fn conditional(condition: Self, then: Self, otherwise: Self) -> Self {
        match condition.constant() {
            Some(0) => otherwise,
            Some(_) => then,
            None => Self::Conditional([condition, then, otherwise].into()),
        }
    }

    pub fn operands(&self) -> &[Self] {
        match self {
            Self::Constant(_) | Self::At(..) | Self::Read(Place { index: None, .. }) => &[],
            Self::Read(Place { index: Some(only), .. })
            | Self::Not(only)
            | Self::Checked(only, ..) => std::slice::from_ref(only),
            Self::Binary(_, operands) => &operands[..],
            Self::Conditional(operands) => &operands[..],
            Self::All(operands) | Self::Any(operands) => operands,
        }
    }

    /// Itself, and all that is within it.
    pub fn visit(&self, visit: &mut impl FnMut(&Self)) {
        visit(self);
        self.operands().iter().for_each(|operand| operand.visit(visit));
    }

    pub fn size(&self) -> usize {
        1 + self.operands().iter().map(Self::size).sum::<usize>()
    }

    pub fn may_fail(&self) -> bool {
        matches!(self, Self::Checked(..)) || self.operands().iter().any(Self::may_fail)
    }

    pub fn reads(&self, visit: &mut impl FnMut(Footprint)) {
        self.visit(&mut |inner| {
            if let Self::Read(place) = inner {
                visit(place.footprint());
            }
        });
    }

    /// With each operand replaced.
    fn map(&self, map: &impl Fn(&Self) -> Self) -> Self {
        match self {
            Self::Constant(_) | Self::At(..) | Self::Read(Place { index: None, .. }) => {
                self.clone()
            }
            Self::Read(Place { variable, index: Some(index) }) => {
                Self::Read(Place::element(*variable, map(index)))
            }
            Self::Not(inner) => map(inner).negated(),
            Self::Binary(operator, it) => Self::binary(*operator, map(&it[0]), map(&it[1])),
            Self::All(operands) => Self::all(operands.iter().map(map)),
            Self::Any(operands) => Self::any(operands.iter().map(map)),
            Self::Conditional(it) => Self::conditional(map(&it[0]), map(&it[1]), map(&it[2])),
            Self::Checked(inner, demand, check) => match map(inner) {
                Self::Constant(value) if demand.is_met_by(value) => Self::Constant(value),
                inner => Self::Checked(inner.into(), *demand, *check),
            },
        }
    }

    pub fn substitute(&self, scalar: VariableId, value: &Self) -> Self {
        match self {
            Self::Read(place) if place.variable == scalar => value.clone(),
            _ => self.map(&|operand| operand.substitute(scalar, value)),
        }
    }

    /// The same value where [`is_defined`](Self::is_defined) holds.
    pub fn unchecked(&self) -> Self {
        match self {
            Self::Checked(inner, ..) => inner.unchecked(),
            _ => self.map(&Self::unchecked),
        }
    }

    /// Holds exactly where it fails no check. It fails none itself.
    pub fn is_defined(&self) -> Self {
        if !self.may_fail() {
            return Self::TRUE;
        }
        match self {
            Self::Checked(inner, demand, _) => {
                Self::all([inner.is_defined(), demand.formula(inner.unchecked())])
            }
            Self::Conditional(it) => {
                let later =
                    Self::conditional(it[0].unchecked(), it[1].is_defined(), it[2].is_defined());
                Self::all([it[0].is_defined(), later])
            }
            Self::All(operands) | Self::Any(operands) => {
                operands.iter().rev().fold(Self::TRUE, |later, operand| {
                    let value = operand.unchecked();
                    let decides =
                        if matches!(self, Self::All(_)) { value.negated() } else { value };
                    Self::all([operand.is_defined(), Self::any([decides, later])])
                })
            }
            _ => Self::all(self.operands().iter().map(Self::is_defined)),
        }
    }

    /// The least and the greatest value that it may have, by the types of its variables.
    pub fn bounds(&self, model: &Model) -> Option<(i64, i64)> {
        match self {
            Self::Constant(value) => Some((*value, *value)),
            Self::Read(place) => model.variables[place.variable].domain.range,
            Self::At(..) | Self::Not(_) | Self::All(_) | Self::Any(_) => Some((0, 1)),
            Self::Binary(operator, it) => operator.bounds(it[0].bounds(model), it[1].bounds(model)),
            Self::Conditional(it) => {
                let (then, otherwise) = (it[1].bounds(model)?, it[2].bounds(model)?);
                Some((then.0.min(otherwise.0), then.1.max(otherwise.1)))
            }
            Self::Checked(_, Demand::Within(low, high), _) => Some((*low, *high)),
            Self::Checked(inner, Demand::NotZero, _) => inner.bounds(model),
        }
    }
}
