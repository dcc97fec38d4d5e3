//! Formulas of linear temporal logic, and their truth on one execution.

use crate::Expr;

#[derive(Clone, Debug)]
pub enum Temporal {
    /// A formula over one state.
    Atom(Expr),
    Not(Box<Temporal>),
    And(Vec<Temporal>),
    Or(Vec<Temporal>),
    Next(Box<Temporal>),
    Always(Box<Temporal>),
    Eventually(Box<Temporal>),
    Until(Box<[Temporal; 2]>),
}

impl Temporal {
    pub fn operands(&self) -> &[Self] {
        match self {
            Self::Atom(_) => &[],
            Self::Not(it) | Self::Next(it) | Self::Always(it) | Self::Eventually(it) => {
                std::slice::from_ref(it)
            }
            Self::And(operands) | Self::Or(operands) => operands,
            Self::Until(operands) => &operands[..],
        }
    }

    pub fn negated(self) -> Self {
        match self {
            Self::Atom(formula) => Self::Atom(formula.negated()),
            _ => Self::Not(self.into()),
        }
    }

    pub fn atoms(&self) -> Vec<&Expr> {
        match self {
            Self::Atom(formula) => vec![formula],
            _ => self.operands().iter().flat_map(Self::atoms).collect(),
        }
    }

    pub fn size(&self) -> usize {
        match self {
            Self::Atom(formula) => formula.size(),
            _ => 1 + self.operands().iter().map(Self::size).sum::<usize>(),
        }
    }

    /// Whether it can tell an execution from one that repeats a state.
    pub fn has_next(&self) -> bool {
        matches!(self, Self::Next(_)) || self.operands().iter().any(Self::has_next)
    }

    /// What holds in every state, if that is all that it says.
    pub fn invariant(&self) -> Option<&Expr> {
        match self {
            Self::Always(inner) => {
                if let Self::Atom(it) = &**inner {
                    Some(it)
                } else {
                    None
                }
            }
            _ => None,
        }
    }

    /// Formulas that hold together exactly if it does, and are cheaper to check apart.
    pub fn conjuncts(&self) -> Vec<Self> {
        match self {
            Self::And(operands) => operands.iter().flat_map(Self::conjuncts).collect(),
            Self::Always(inner) => {
                inner.conjuncts().into_iter().map(|it| Self::Always(it.into())).collect()
            }
            _ => vec![self.clone()],
        }
    }

    /// Its truth at each of `length` states, of which the last is followed by the one at `cycle`.
    /// With no cycle, anything may follow, and `None` is for what these states do not settle.
    pub fn truth(
        &self,
        (length, cycle): (usize, Option<usize>),
        atom: &impl Fn(&Expr, usize) -> Option<bool>,
    ) -> Vec<Option<bool>> {
        let of = |inner: &Self| inner.truth((length, cycle), atom);
        let after = |values: &[Option<bool>], at: usize| match at + 1 < length {
            true => values[at + 1],
            false => values[cycle?],
        };
        let not =
            |values: Vec<Option<bool>>| Vec::from_iter(values.iter().map(|it| it.map(|it| !it)));
        // A least fixed point. The second pass carries it round the cycle.
        let until = |left: Vec<Option<bool>>, right: Vec<Option<bool>>| {
            let mut values = vec![Some(false); length];
            for at in (0..length).rev().chain((0..length).rev()) {
                values[at] = either(true, right[at], either(false, left[at], after(&values, at)));
            }
            values
        };
        let eventually = |values| until(vec![Some(true); length], values);
        match self {
            Self::Atom(formula) => (0..length).map(|at| atom(formula, at)).collect(),
            Self::Not(inner) => not(of(inner)),
            Self::And(operands) | Self::Or(operands) => {
                let decisive = matches!(self, Self::Or(_));
                operands.iter().map(of).fold(vec![Some(!decisive); length], |so_far, next| {
                    so_far.into_iter().zip(next).map(|(a, b)| either(decisive, a, b)).collect()
                })
            }
            Self::Next(inner) => {
                let values = of(inner);
                (0..length).map(|at| after(&values, at)).collect()
            }
            Self::Always(inner) => not(eventually(not(of(inner)))),
            Self::Eventually(inner) => eventually(of(inner)),
            Self::Until(operands) => until(of(&operands[0]), of(&operands[1])),
        }
    }
}

/// Kleene's `or` if `decisive` is true, and his `and` if it is false.
fn either(decisive: bool, a: Option<bool>, b: Option<bool>) -> Option<bool> {
    if a == Some(decisive) || b == Some(decisive) { Some(decisive) } else { a.and(b) }
}
