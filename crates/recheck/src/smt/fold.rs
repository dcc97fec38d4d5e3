//! The few rewrites without which a bounded program would not unroll.

use quod_logic::{BinaryOp, apply_binary};

use super::{Expr, Exprs, Op, Sort};

impl Exprs {
    /// An equal expression that is simpler, if a rule applies.
    pub(super) fn fold(&self, op: Op, operands: &[Expr], sort: Sort) -> Option<Expr> {
        match (op, operands) {
            (Op::Forall, &[_, body]) => body.value().map(|_| body),
            (Op::Ite, &[condition, a, b]) => self.fold_choice(condition, a, b),
            (_, &[a]) => self.fold_unary(op, a, sort),
            (_, &[a, b]) if a.value().and(b.value()).is_some() => on_constants(op, a, b),
            (_, &[a, b]) => self.fold_binary(op, a, b),
            _ => None,
        }
    }

    fn fold_choice(&self, condition: Expr, a: Expr, b: Expr) -> Option<Expr> {
        match (condition, a, b) {
            _ if a == b => Some(a),
            (Expr::TRUE, chosen, _) | (Expr::FALSE, _, chosen) => Some(chosen),
            (_, Expr::TRUE, _) => Some(self.or(condition, b)),
            (_, Expr::FALSE, _) => Some(self.and(self.not(condition), b)),
            (_, _, Expr::TRUE) => Some(self.or(self.not(condition), a)),
            (_, _, Expr::FALSE) => Some(self.and(condition, a)),
            // A counter becomes a sum, whose parts a solver can put in order.
            _ if a.width() > 0 => {
                let ((first, more), (second, less)) = (self.offset(a), self.offset(b));
                (first == second).then(|| self.add(first, self.ite(condition, more, less)))
            }
            _ => None,
        }
    }

    fn fold_unary(&self, op: Op, a: Expr, sort: Sort) -> Option<Expr> {
        if let Some((value, signed)) = a.value().zip(a.signed_value()) {
            return match (op, sort) {
                (Op::Not, Sort::Bool) => Some(Expr::truth(value == 0)),
                (Op::Not, Sort::Bits(width)) => Some(Expr::bits(width, !value)),
                (Op::Extract { low, width }, _) => Some(Expr::bits(width, value >> low)),
                (Op::Extend { is_signed: true, .. }, Sort::Bits(width)) => {
                    Some(Expr::bits(width, signed as u128))
                }
                (Op::Extend { .. } | Op::ToBits(_), Sort::Bits(width)) => {
                    Some(Expr::bits(width, value))
                }
                (Op::ToNatural, _) => value.try_into().ok().map(Expr::int),
                _ => None,
            };
        }
        let node = self.node(a)?;
        match (op, node.op, &node.operands[..]) {
            (Op::Extract { .. } | Op::Extend { .. }, ..) if sort == a.sort => Some(a),
            (Op::Not, Op::Not, &[inner]) => Some(inner),
            (
                Op::Extend { by, is_signed },
                Op::Extend { by: first, is_signed: was_signed },
                &[inner],
            ) if is_signed || !was_signed => {
                Some(self.apply(Op::Extend { by: by + first, is_signed: was_signed }, &[inner]))
            }
            (Op::Extract { low, width }, Op::Extract { low: first, .. }, &[inner]) => {
                Some(self.extract(inner, first + low, width))
            }
            (Op::Extract { low: 0, width }, Op::Extend { is_signed, .. }, &[inner]) => {
                Some(self.resize(inner, width, is_signed))
            }
            (Op::Extract { low, width }, Op::Concat, &[high, rest]) => {
                match low.checked_sub(rest.width()) {
                    Some(low) => Some(self.extract(high, low, width)),
                    None => (low + width <= rest.width()).then(|| self.extract(rest, low, width)),
                }
            }
            (Op::Extract { .. } | Op::Extend { .. }, Op::Ite, _) => {
                self.on_each(a, |it| self.apply(op, &[it]))
            }
            _ => None,
        }
    }

    /// For a choice between two constants.
    fn on_each(&self, choice: Expr, work: impl Fn(Expr) -> Expr) -> Option<Expr> {
        let [condition, a, b] = self.parts(choice, Op::Ite)?;
        a.value().and(b.value()).map(|_| self.ite(condition, work(a), work(b)))
    }

    fn fold_binary(&self, op: Op, a: Expr, b: Expr) -> Option<Expr> {
        let is_negation = |a, b| self.parts(a, Op::Not) == Some([b]);
        match (op, b.value()) {
            (Op::And | Op::Or | Op::Eq | Op::Add | Op::Mul, _) if a.value().is_some() => {
                Some(self.apply(op, &[b, a]))
            }
            (Op::And | Op::Or, _) if a == b => Some(a),
            (Op::Eq | Op::Less | Op::Ult, _) if a == b => Some(Expr::truth(op == Op::Eq)),
            (Op::And | Op::Or, None) if a.sort == Sort::Bool => {
                (is_negation(a, b) || is_negation(b, a)).then_some(Expr::truth(op == Op::Or))
            }
            (Op::And | Op::Or, Some(value)) if a.sort == Sort::Bool => {
                Some(if (value == 1) == (op == Op::And) { a } else { b })
            }
            (Op::And | Op::Mul, Some(0)) => Some(b),
            (Op::Or | Op::Add | Op::Shl | Op::LShr, Some(0)) | (Op::Mul, Some(1)) => Some(a),
            (Op::Ult, Some(0)) => Some(Expr::FALSE),
            (Op::Eq | Op::Less | Op::Ult, Some(_)) => {
                self.on_each(a, |it| self.apply(op, &[it, b]))
            }
            (Op::Add, Some(_)) => {
                let (base, offset) = self.offset(a);
                (base != a).then(|| Some(self.add(base, on_constants(op, offset, b)?)))?
            }
            (Op::Sub, Some(_)) => Some(self.add(a, on_constants(op, b.like(0), b)?)),
            (Op::Sub, None) => {
                let ((first, more), (second, less)) = (self.offset(a), self.offset(b));
                (first == second).then(|| on_constants(op, more, less))?
            }
            (Op::Concat, None) => self.rejoin(a, b),
            _ => None,
        }
    }

    /// As a sum whose second part is a constant.
    pub(super) fn offset(&self, sum: Expr) -> (Expr, Expr) {
        match self.parts(sum, Op::Add) {
            Some([base, offset]) if offset.value().is_some() => (base, offset),
            _ => (sum, sum.like(0)),
        }
    }

    fn rejoin(&self, high: Expr, rest: Expr) -> Option<Expr> {
        let (high, rest) = (self.node(high)?, self.node(rest)?);
        let (Op::Extract { low: middle, width: more }, Op::Extract { low, width }) =
            (high.op, rest.op)
        else {
            return None;
        };
        (high.operands == rest.operands && low + width == middle)
            .then(|| self.extract(rest.operands[0], low, width + more))
    }
}

fn on_constants(op: Op, a: Expr, b: Expr) -> Option<Expr> {
    let (x, y) = (a.value()?, b.value()?);
    match (op, a.sort) {
        (Op::Eq, _) => Some(Expr::truth(x == y)),
        (Op::Ult, _) => Some(Expr::truth(x < y)),
        (Op::Less, _) => Some(Expr::truth(a.signed_value() < b.signed_value())),
        (Op::Concat, _) => Some(Expr::bits(a.width() + b.width(), x << b.width() | y)),
        (Op::And, Sort::Bool) => Some(Expr::truth(x & y == 1)),
        (Op::Or, Sort::Bool) => Some(Expr::truth(x | y == 1)),
        (Op::Xor, Sort::Bool) => Some(Expr::truth(x != y)),
        (Op::Add, Sort::Int) => (x as i128).checked_add(y as i128).map(Expr::int),
        (Op::Sub, Sort::Int) => (x as i128).checked_sub(y as i128).map(Expr::int),
        (Op::Mul, Sort::Int) => (x as i128).checked_mul(y as i128).map(Expr::int),
        (Op::Div, Sort::Int) => (x as i128).checked_div_euclid(y as i128).map(Expr::int),
        (_, Sort::Bits(width)) => {
            let op = ON_BITS.iter().find(|it| it.1 == op)?.0;
            Some(Expr::bits(width, apply_binary(op, width, x, y)))
        }
        _ => None,
    }
}

/// The IR's operators that are SMT-LIB's own.
pub(crate) const ON_BITS: [(BinaryOp, Op); 17] = [
    (BinaryOp::Add, Op::Add),
    (BinaryOp::Sub, Op::Sub),
    (BinaryOp::Mul, Op::Mul),
    (BinaryOp::Eq, Op::Eq),
    (BinaryOp::Slt, Op::Less),
    (BinaryOp::Ult, Op::Ult),
    (BinaryOp::And, Op::And),
    (BinaryOp::Or, Op::Or),
    (BinaryOp::Xor, Op::Xor),
    (BinaryOp::UDiv, Op::UDiv),
    (BinaryOp::SDiv, Op::SDiv),
    (BinaryOp::URem, Op::URem),
    (BinaryOp::SRem, Op::SRem),
    (BinaryOp::Shl, Op::Shl),
    (BinaryOp::LShr, Op::LShr),
    (BinaryOp::AShr, Op::AShr),
    (BinaryOp::Concat, Op::Concat),
];
