//! The integers of annotations. One is signed bits, as wide as it takes never to wrap, or else an `Int`.

use quod_logic::IntegerOp;

use crate::smt::{Expr, Exprs, Op, Sort};
use crate::terms::on_integers;

const MAX_WIDTH: u32 = 128;
/// Parts are shared, so a walk may take time that is exponential in its depth.
const MAX_CUT_DEPTH: u32 = 8;

pub struct Integers<'a> {
    pub exprs: &'a Exprs,
    pub may_wrap: bool,
}

impl Integers<'_> {
    pub fn constant(value: i128) -> Expr {
        let unused = if value < 0 { value.leading_ones() } else { value.leading_zeros() };
        Expr::bits(MAX_WIDTH + 1 - unused, value as u128)
    }

    pub fn of_bits(&self, bits: Expr, is_signed: bool) -> Expr {
        match bits.width() {
            _ if is_signed => bits,
            MAX_WIDTH => self.exprs.apply(Op::ToNatural, &[bits]),
            width => self.exprs.resize(bits, width + 1, false),
        }
    }

    pub fn unbounded(&self, number: Expr) -> Expr {
        let (exprs, width) = (self.exprs, number.width());
        if let Some(value) = number.signed_value() {
            return Expr::int(value);
        } else if width == 0 {
            return number;
        }
        let natural = |bits| exprs.apply(Op::ToNatural, &[bits]);
        let negative = exprs.sub(Expr::int(-1), natural(exprs.not(number)));
        exprs.ite(exprs.less(number, number.like(0)), negative, natural(number))
    }

    /// Both in one sort, of at least `width` bits.
    pub fn alike(&self, a: Expr, b: Expr, width: u32) -> [Expr; 2] {
        let width = width.max(a.width()).max(b.width());
        let width = if self.may_wrap { width.min(MAX_WIDTH) } else { width };
        let is_bounded = a.sort != Sort::Int && b.sort != Sort::Int && width <= MAX_WIDTH;
        [a, b].map(
            |it| if is_bounded { self.exprs.resize(it, width, true) } else { self.unbounded(it) },
        )
    }

    pub fn exact(&self, op: Op, a: Expr, b: Expr) -> Expr {
        let width = match op {
            Op::Add | Op::Sub | Op::SDiv => a.width().max(b.width()) + 1,
            Op::Mul => a.width() + b.width(),
            _ => 0,
        };
        let [a, b] = self.alike(a, b, width);
        let result = match (op, a.sort) {
            (Op::SDiv, Sort::Int) => on_integers(self.exprs, IntegerOp::Div, a, b),
            (Op::SRem, Sort::Int) => on_integers(self.exprs, IntegerOp::Rem, a, b),
            _ => self
                .exprs
                .checked(op, &[a, b])
                .unwrap_or_else(|| self.exprs.function(&format!("{op:?}"), &[a, b], Sort::Int)),
        };
        result.signed_value().filter(|_| result.sort != Sort::Bool).map_or(result, Self::constant)
    }

    /// Where numbers may wrap, a product is cut to the word that holds it.
    pub fn equal(&self, a: Expr, b: Expr) -> Expr {
        let word = [a, b].into_iter().map(Expr::width).min().filter(|it| [32, 64].contains(it));
        let has_product = self.exprs.has(a).product || self.exprs.has(b).product;
        let [a, b] = match word {
            Some(width) if self.may_wrap && has_product => {
                [a, b].map(|it| self.low_bits(it, width))
            }
            _ if a.sort == b.sort => [a, b],
            _ => self.alike(a, b, 0),
        };
        self.exprs.eq(a, b)
    }

    pub fn at_most(&self, a: Expr, b: Expr) -> Expr {
        self.exprs.not(self.exact(Op::Less, b, a))
    }

    /// A sum or a product is cut in its parts, which is how the program computes it.
    pub fn low_bits(&self, number: Expr, width: u32) -> Expr {
        self.cut(number, width, MAX_CUT_DEPTH)
    }

    fn cut(&self, number: Expr, width: u32, depth: u32) -> Expr {
        let exprs = self.exprs;
        let inner =
            exprs.node(number).filter(|it| matches!(it.op, Op::Extend { is_signed: true, .. }));
        let number = inner.map_or(number, |it| it.operands[0]);
        match exprs.node(number) {
            _ if number.sort == Sort::Int => exprs.apply(Op::ToBits(width), &[number]),
            Some(node)
                if depth > 0
                    && number.width() > width
                    && matches!(node.op, Op::Add | Op::Sub | Op::Mul) =>
            {
                exprs
                    .apply(node.op, &[0, 1].map(|at| self.cut(node.operands[at], width, depth - 1)))
            }
            _ => exprs.resize(number, width, true),
        }
    }

    /// Whether signed bits of this width can hold it.
    pub fn fits(&self, number: Expr, width: u32) -> Expr {
        if (1..=width).contains(&number.width()) {
            return Expr::TRUE;
        }
        let least = -1 << (width - 1);
        self.exprs.and(
            self.at_most(Self::constant(least), number),
            self.at_most(number, Self::constant(!least)),
        )
    }
}
