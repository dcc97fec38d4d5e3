//! Conditions on bits as conditions on integers, on which sums and comparisons are far easier.
//!
//! Bits become some integer that has them as its lowest. It is wrapped into range where it is
//! compared, unless its bounds show that it is in range already.

use rustc_hash::FxHashMap;

use super::{Expr, Exprs, Node, Op, Sort};

#[derive(Clone, Copy)]
struct Number {
    value: Expr,
    /// Both inclusive; `None` if they are not known.
    bounds: Option<(i128, i128)>,
}

struct Encoder<'a> {
    exprs: &'a Exprs,
    done: FxHashMap<Expr, Number>,
    /// That each unknown is in the range of its bits.
    ranges: Vec<Expr>,
    is_exact: bool,
}

pub struct OnIntegers {
    /// Each can hold, beside `ranges`, if its original can.
    pub conditions: Vec<Expr>,
    pub ranges: Expr,
    /// Whether the converse is true too.
    pub is_exact: bool,
}

impl Exprs {
    /// `None` if they have a quantifier, or numbers too wide.
    pub fn on_integers(&self, conditions: &[Expr]) -> Option<OnIntegers> {
        let mut encoder =
            Encoder { exprs: self, done: FxHashMap::default(), ranges: Vec::new(), is_exact: true };
        for (expr, node) in self.cone(conditions, |_| true) {
            let number = encoder.encode(expr, &node)?;
            encoder.done.insert(expr, number);
        }
        let conditions = conditions.iter().map(|&it| encoder.get(it).value).collect();
        Some(OnIntegers {
            conditions,
            ranges: self.all(encoder.ranges),
            is_exact: encoder.is_exact,
        })
    }
}

fn range(width: u32, is_signed: bool) -> Option<(i128, i128)> {
    let least = -1i128 << (width - 1);
    if is_signed { Some((least, !least)) } else { Some((0, (!least).checked_sub(least)?)) }
}

fn power(exponent: u128) -> Option<i128> {
    (exponent < 127).then(|| 1 << exponent)
}

impl Encoder<'_> {
    fn get(&self, expr: Expr) -> Number {
        match expr.signed_value().filter(|_| expr.width() > 0) {
            Some(value) => Number { value: Expr::int(value), bounds: Some((value, value)) },
            None => self.done.get(&expr).copied().unwrap_or(Number { value: expr, bounds: None }),
        }
    }

    /// The number that the bits are. Anything else stays as it is.
    fn exact(&self, expr: Expr, is_signed: bool) -> Option<Number> {
        let (exprs, number) = (self.exprs, self.get(expr));
        let Sort::Bits(width) = expr.sort else { return Some(number) };
        let ((least, most), value) = (range(width, is_signed)?, number.value);
        if number.bounds.is_some_and(|(low, high)| least <= low && high <= most) {
            return Some(number);
        }
        let span = power(width.into())?;
        let wrapped = |it: Expr| {
            exprs.sub(
                it,
                exprs.mul(
                    exprs.apply(Op::Div, &[exprs.sub(it, Expr::int(least)), Expr::int(span)]),
                    Expr::int(span),
                ),
            )
        };
        let (is_below, is_above) =
            (exprs.less(value, Expr::int(least)), exprs.less(Expr::int(most), value));
        let value = match number.bounds {
            Some((low, high)) if low >= least - span && high - span <= most => {
                let lowered = if high > most {
                    exprs.ite(is_above, exprs.sub(value, Expr::int(span)), value)
                } else {
                    value
                };
                if low < least {
                    exprs.ite(is_below, exprs.add(value, Expr::int(span)), lowered)
                } else {
                    lowered
                }
            }
            _ => exprs.ite(exprs.or(is_below, is_above), wrapped(value), value),
        };
        Some(Number {
            value,
            bounds: Some(value.signed_value().map_or((least, most), |it| (it, it))),
        })
    }

    fn arithmetic(&self, op: Op, a: Number, b: Number) -> Number {
        let apply = match op {
            Op::Add => i128::checked_add,
            Op::Sub => i128::checked_sub,
            Op::Mul => i128::checked_mul,
            _ => i128::checked_div_euclid,
        };
        let bounds = a.bounds.zip(b.bounds).and_then(|(a, b)| {
            let corners = [apply(a.0, b.0)?, apply(a.0, b.1)?, apply(a.1, b.0)?, apply(a.1, b.1)?];
            corners.into_iter().min().zip(corners.into_iter().max())
        });
        Number { value: self.exprs.apply(op, &[a.value, b.value]), bounds }
    }

    /// `op` is `Mul`, or `Div` to round down.
    fn scaled(&self, op: Op, a: Number, exponent: u128) -> Option<Number> {
        Some(self.arithmetic(op, a, self.get(Expr::bits(128, power(exponent)? as u128))))
    }

    fn encode(&mut self, expr: Expr, node: &Node) -> Option<Number> {
        let (exprs, op) = (self.exprs, node.op);
        let plain = |value| Some(Number { value, bounds: None });
        let is_signed = !matches!(op, Op::Ult | Op::UDiv | Op::URem | Op::LShr | Op::ToNatural);
        let is_of_bits = node.operands.last().is_some_and(|it| it.width() > 0);
        let count = node.operands.last().and_then(|it| it.value());
        match (op, &node.operands[..]) {
            (Op::Forall | Op::Bound(_), _) => None,
            (Op::Function(_), _) => self.function(expr, node),
            (Op::ToBits(_), &[a]) => plain(self.get(a).value),
            (_, operands) if !is_of_bits => plain(
                exprs.apply(op, &Vec::from_iter(operands.iter().map(|&it| self.get(it).value))),
            ),
            (Op::Eq | Op::Less | Op::Ult, &[a, b]) => {
                let op = if op == Op::Eq { op } else { Op::Less };
                plain(
                    exprs.apply(
                        op,
                        &[self.exact(a, is_signed)?.value, self.exact(b, is_signed)?.value],
                    ),
                )
            }
            (Op::Ite, &[condition, a, b]) => {
                let (a, b) = (self.exact(a, true)?, self.exact(b, true)?);
                let bounds = a.bounds.zip(b.bounds).map(|(a, b)| (a.0.min(b.0), a.1.max(b.1)));
                Some(Number {
                    value: exprs.ite(self.get(condition).value, a.value, b.value),
                    bounds,
                })
            }
            (Op::Add | Op::Sub | Op::Mul, &[a, b]) => {
                Some(self.arithmetic(op, self.get(a), self.get(b)))
            }
            (Op::Not, &[a]) => Some(self.arithmetic(Op::Sub, self.get(a.like(-1)), self.get(a))),
            (Op::Extend { is_signed, .. }, &[a]) => self.exact(a, is_signed),
            (Op::ToNatural, &[a]) => self.exact(a, false),
            (Op::Extract { low: 0, .. }, &[a]) => Some(self.get(a)),
            (Op::Extract { low, .. }, &[a]) => self.scaled(Op::Div, self.get(a), low.into()),
            (Op::Concat, &[high, low]) => Some(self.arithmetic(
                Op::Add,
                self.scaled(Op::Mul, self.get(high), low.width().into())?,
                self.exact(low, false)?,
            )),
            (Op::Shl, &[a, _]) if count.is_some() => {
                self.scaled(Op::Mul, self.get(a), count?.min(a.width().into()))
            }
            (Op::LShr | Op::AShr, &[a, _]) if count.is_some() => {
                self.scaled(Op::Div, self.exact(a, is_signed)?, count?.min(a.width().into()))
            }
            (Op::And, &[a, _])
                if count.is_some_and(|it| it & it.wrapping_add(1) == 0 && it < u128::MAX >> 2) =>
            {
                let rest = self.scaled(Op::Div, self.get(a), count?.count_ones().into())?;
                let value = self
                    .arithmetic(
                        Op::Sub,
                        self.get(a),
                        self.scaled(Op::Mul, rest, count?.count_ones().into())?,
                    )
                    .value;
                Some(Number { value, bounds: Some((0, count? as i128)) })
            }
            (Op::UDiv | Op::SDiv | Op::URem | Op::SRem, &[a, b]) => {
                let (a, b, zero) =
                    (self.exact(a, is_signed)?, self.exact(b, is_signed)?.value, Expr::int(0));
                let most = a.bounds.and_then(|it| Some(it.0.checked_abs()?.max(it.1).max(1)));
                let value = match op {
                    Op::URem | Op::SRem => {
                        crate::terms::on_integers(exprs, quod_logic::IntegerOp::Rem, a.value, b)
                    }
                    _ => {
                        let by_zero =
                            exprs.ite(exprs.less(a.value, zero), Expr::int(1), Expr::int(-1));
                        exprs.ite(
                            exprs.is_zero(b),
                            by_zero,
                            crate::terms::on_integers(
                                exprs,
                                quod_logic::IntegerOp::Div,
                                a.value,
                                b,
                            ),
                        )
                    }
                };
                let is_natural = !is_signed && b.value().is_some_and(|it| it != 0);
                Some(Number {
                    value,
                    bounds: most.map(|it| (if is_natural { 0 } else { -it }, it)),
                })
            }
            _ => {
                self.is_exact = false;
                self.function(expr, node)
            }
        }
    }

    fn function(&mut self, expr: Expr, node: &Node) -> Option<Number> {
        let exprs = self.exprs;
        let arguments = node
            .operands
            .iter()
            .map(|&it| Some(self.exact(it, true)?.value))
            .collect::<Option<Vec<_>>>()?;
        let sorts = Vec::from_iter(node.operands.iter().map(|it| it.sort));
        let name = format!("{:?} of {sorts:?} to {:?}", node.op, expr.sort);
        let Sort::Bits(width) = expr.sort else {
            return Some(Number {
                value: exprs.function(&name, &arguments, expr.sort),
                bounds: None,
            });
        };
        let (value, (least, most)) =
            (exprs.function(&name, &arguments, Sort::Int), range(width, true)?);
        self.ranges.push(exprs.not(
            exprs.or(exprs.less(value, Expr::int(least)), exprs.less(Expr::int(most), value)),
        ));
        Some(Number { value, bounds: Some((least, most)) })
    }
}
