//! The normal form: sums are collected, constants folded, and negations pushed into comparisons.

use quod_ir::Operator::*;

use super::{Expr, Op};

impl Expr {
    pub fn new(op: Op, operands: Vec<Expr>) -> Expr {
        let simpler = match (&op, &operands[..]) {
            (Op::Sum(factors, constant), _) => {
                return Expr::sum(operands.into_iter().zip(factors.iter().copied()), *constant);
            }
            (Op::Quantified(quantifier, names), [body, ..]) => {
                return Expr::quantified(*quantifier, names.clone(), body.clone());
            }
            (Op::Binary(operator), [a, b]) => binary(*operator, a, b),
            (Op::Not, [a]) => negation(a),
            (Op::Ite, [condition, a, b]) => match condition.op() {
                Op::Bool(value) => Some(if *value { a } else { b }.clone()),
                _ => None,
            },
            (Op::Offset, [pointer]) => match (pointer.op(), pointer.operands()) {
                (Op::Binary(Advance), [start, bytes]) => {
                    Some(Expr::new(Op::Offset, vec![start.clone()]).with(Add, bytes))
                }
                (Op::Static(_), _) => Some(Expr::integer(0)),
                _ => None,
            },
            _ => None,
        };
        simpler.unwrap_or_else(|| Expr::raw(op, operands))
    }

    pub fn sum(terms: impl IntoIterator<Item = (Expr, i128)>, constant: i128) -> Expr {
        collect(terms, constant).unwrap_or_else(Expr::unknown)
    }

    /// The terms with their factors, and the constant.
    pub fn linear(&self) -> (Vec<(Expr, i128)>, i128) {
        match self.op() {
            Op::Sum(factors, constant) => {
                (self.operands().iter().cloned().zip(factors.iter().copied()).collect(), *constant)
            }
            _ => (vec![(self.clone(), 1)], 0),
        }
    }

    pub fn factor_of(&self, term: &Expr) -> i128 {
        self.linear().0.iter().find(|it| it.0 == *term).map_or(0, |it| it.1)
    }

    /// The quotient, if `divisor` divides each factor and the constant.
    pub fn divided(&self, divisor: i128) -> Option<Expr> {
        let (terms, constant) = self.linear();
        let exact = |number: i128| (number.checked_rem(divisor)? == 0).then(|| number / divisor);
        let terms: Option<Vec<_>> =
            terms.into_iter().map(|(term, factor)| Some((term, exact(factor)?))).collect();
        Some(Expr::sum(terms?, exact(constant)?))
    }

    /// A pointer as a start and the bytes past it.
    pub fn split_pointer(&self) -> (Expr, Expr) {
        match (self.op(), self.operands()) {
            (Op::Binary(Advance), [start, bytes]) => (start.clone(), bytes.clone()),
            _ => (self.clone(), Expr::integer(0)),
        }
    }
}

fn collect(terms: impl IntoIterator<Item = (Expr, i128)>, mut constant: i128) -> Option<Expr> {
    let mut all: Vec<(Expr, i128)> = Vec::new();
    for (term, outer) in terms {
        let (parts, own) = term.linear();
        constant = constant.checked_add(own.checked_mul(outer)?)?;
        for (part, inner) in parts {
            let factor = inner.checked_mul(outer).filter(|_| !part.is_unknown())?;
            match all.iter_mut().find(|it| it.0 == part) {
                Some(known) => known.1 = known.1.checked_add(factor)?,
                None => all.push((part, factor)),
            }
        }
    }
    all.retain(|it| it.1 != 0);
    all.sort_by_key(|(term, _)| match term.op() {
        Op::Variable(variable, time, _) => (0, u64::from(variable.0) << 2 | *time as u64),
        _ => (1, term.0.hash),
    });
    // Far from the limit, so that no later negation or step overflows.
    let is_small = |number: i128| number.unsigned_abs() < 1 << 100;
    if let ([(term, 1)], 0) = (&all[..], constant) {
        return Some(term.clone());
    }
    let (operands, factors): (Vec<_>, Vec<_>) = all.into_iter().unzip();
    (is_small(constant) && factors.iter().all(|&it| is_small(it)))
        .then(|| Expr::raw(Op::Sum(factors, constant), operands))
}

fn negation(formula: &Expr) -> Option<Expr> {
    Some(match (formula.op(), formula.operands()) {
        (Op::Bool(value), _) => Expr::truth(!value),
        (Op::Not, [a]) => a.clone(),
        (Op::Binary(Lt), [a, b]) => b.with(Le, a),
        (Op::Binary(Le), [a, b]) => b.with(Lt, a),
        (Op::Binary(Or), [a, b]) => a.not().with(And, &b.not()),
        _ => return None,
    })
}

fn binary(operator: quod_ir::Operator, a: &Expr, b: &Expr) -> Option<Expr> {
    Some(match (operator, a.op(), b.op()) {
        (Add, ..) => Expr::sum([(a.clone(), 1), (b.clone(), 1)], 0),
        (Sub, ..) => a.minus(b),
        (Mul, ..) => match (a.constant(), b.constant()) {
            (Some(factor), _) => b.times(factor),
            (_, Some(factor)) => a.times(factor),
            _ => {
                let [(a, left), (b, right)] = [a, b].map(|it| match it.linear() {
                    (terms, 0) if terms.len() == 1 => terms[0].clone(),
                    _ => (it.clone(), 1),
                });
                let factor = left.checked_mul(right).filter(|&it| it != 1)?;
                a.with(Mul, &b).times(factor)
            }
        },
        (Div, ..) => a.divided(b.constant()?)?,
        (And | Implies, Op::Bool(true), _) | (Or, Op::Bool(false), _) => b.clone(),
        (And, _, Op::Bool(true)) | (Or, _, Op::Bool(false)) => a.clone(),
        (And, Op::Bool(false), _) | (And, _, Op::Bool(false)) => Expr::truth(false),
        (Implies, Op::Bool(false), _) | (Or, Op::Bool(true), _) => Expr::truth(true),
        (Or | Implies, _, Op::Bool(true)) => Expr::truth(true),
        (Implies, _, Op::Bool(false)) => a.not(),
        (Eq, Op::Bool(value), _) => {
            if *value {
                b.clone()
            } else {
                b.not()
            }
        }
        (Eq, _, Op::Bool(value)) => {
            if *value {
                a.clone()
            } else {
                a.not()
            }
        }
        // C turns a condition into a number, and tests that.
        (Eq, Op::Ite, Op::Sum(..))
            if a.operands()[1..].iter().all(|it| it.constant().is_some()) =>
        {
            let ([condition, then, otherwise], wanted) = (a.operands(), b.constant()?) else {
                return None;
            };
            match (then.constant() == Some(wanted), otherwise.constant() == Some(wanted)) {
                (true, false) => condition.clone(),
                (false, true) => condition.not(),
                (both, _) => Expr::truth(both),
            }
        }
        (Eq, ..) => Expr::truth(a.minus(b).constant()? == 0),
        (Lt, ..) => Expr::truth(a.minus(b).constant()? < 0),
        (Le, ..) => Expr::truth(a.minus(b).constant()? <= 0),
        (Advance, ..) if b.constant() == Some(0) => a.clone(),
        (Advance, Op::Binary(Advance), _) => {
            let (start, bytes) = a.split_pointer();
            start.with(Advance, &bytes.with(Add, b))
        }
        _ => return None,
    })
}
