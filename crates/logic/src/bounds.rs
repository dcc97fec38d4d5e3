//! What the shape of a term says about its value.

use crate::{BinaryOp, IntegerOp, Kind, Sort, UnaryOp, integer, signed};

/// Facts about a number that hold for any values of its symbols.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    /// The signed range. It says nothing of a bit-vector wider than 64 bits. For an unbounded
    /// integer, see [`Bounds::integer_range`].
    pub low: i64,
    pub high: i64,
    /// This many low bits are zero.
    pub trailing_zeros: u8,
    /// For a constant, or a tree of choices between constants, its leaves up to 255. Otherwise 0.
    pub(crate) leaves: u8,
}

impl Bounds {
    /// Nothing is known of a value of this width.
    pub fn any(width: u32) -> Bounds {
        let high = i64::MAX >> (64 - width.min(64));
        Bounds { low: !high, high, trailing_zeros: 0, leaves: 0 }
    }

    pub fn range(self) -> (i128, i128) {
        (self.low.into(), self.high.into())
    }

    /// The ends of an unbounded integer's range. The extremes of `i64` stand for no end.
    pub fn integer_range(self) -> (Option<i64>, Option<i64>) {
        let end = |end: i64| (end != i64::MIN && end != i64::MAX).then_some(end);
        (end(self.low), end(self.high))
    }

    fn of_integer(kind: Kind, operand: impl Fn(crate::Term) -> Bounds) -> Bounds {
        let mut leaves = 0;
        let ends = |term| {
            let (low, high) = operand(term).integer_range();
            (low.map(i128::from), high.map(i128::from))
        };
        let (low, high) = match kind {
            Kind::Const(code) => {
                leaves = 1;
                (integer::small(code), integer::small(code))
            }
            Kind::Ite(_, a, b) => {
                if operand(a).leaves > 0 && operand(b).leaves > 0 {
                    leaves = operand(a).leaves.saturating_add(operand(b).leaves);
                }
                let ((a, b), (c, d)) = (ends(a), ends(b));
                (a.zip(c).map(|(a, c)| a.min(c)), b.zip(d).map(|(b, d)| b.max(d)))
            }
            Kind::Binary(BinaryOp::Integer(IntegerOp::Mul), a, b) if a == b => (Some(0), None),
            Kind::Binary(BinaryOp::Integer(op), a, b) => integer_range(op, ends(a), ends(b)),
            _ => (None, None),
        };
        let end = |end: Option<i128>| {
            end.and_then(|end| i64::try_from(end).ok())
                .filter(|&end| i64::MIN < end && end < i64::MAX)
        };
        let (low, high) = (end(low).unwrap_or(i64::MIN), end(high).unwrap_or(i64::MAX));
        Bounds { low, high, trailing_zeros: 0, leaves }
    }

    /// The range of the same `width` bits, at most 64, read as unsigned.
    pub fn unsigned_range(self, width: u32) -> (i128, i128) {
        let (low, high) = self.range();
        match (low < 0, high < 0) {
            (false, _) => (low, high),
            (true, true) => (low + (1 << width), high + (1 << width)),
            (true, false) => (0, (1 << width) - 1),
        }
    }

    /// The range of the exact result of signed `Add`, `Sub` or `Mul`.
    pub fn exact(op: BinaryOp, left: Bounds, right: Bounds) -> (i128, i128) {
        let ((a, b), (c, d)) = (left.range(), right.range());
        match op {
            BinaryOp::Add => (a + c, b + d),
            BinaryOp::Sub => (a - d, b - c),
            _ => hull([a * c, a * d, b * c, b * d]),
        }
    }

    /// The bounds of a term, from the bounds and sorts of its operands.
    pub fn of(kind: Kind, sort: Sort, operand: impl Fn(crate::Term) -> (Bounds, Sort)) -> Bounds {
        if sort == Sort::Int {
            return Bounds::of_integer(kind, |term| operand(term).0);
        }
        let width = sort.width();
        let mut bounds = Bounds::any(width);
        if !matches!(sort, Sort::Bits(_)) {
            return bounds;
        }
        let narrow = width <= 64 && kind.operands().all(|term| operand(term).1.width() <= 64);
        let (range, zeros) = match kind {
            Kind::Const(value) => {
                bounds.leaves = 1;
                (Some((signed(value, width), signed(value, width))), value.trailing_zeros())
            }
            Kind::Ite(_, a, b) => {
                let (a, b) = (operand(a).0, operand(b).0);
                if a.leaves > 0 && b.leaves > 0 {
                    bounds.leaves = a.leaves.saturating_add(b.leaves);
                }
                let range = (a.low.min(b.low).into(), a.high.max(b.high).into());
                (Some(range), a.trailing_zeros.min(b.trailing_zeros).into())
            }
            Kind::Unary(op, a) => {
                let (a, from) = operand(a);
                (narrow.then(|| unary_range(op, a, from.width())).flatten(), unary_zeros(op, a))
            }
            Kind::Binary(op, a, b) => {
                let (a, (b, right)) = (operand(a).0, operand(b));
                let range = narrow.then(|| binary_range(op, a, b, right.width())).flatten();
                (range, binary_zeros(op, a, b, right.width()))
            }
            Kind::Symbol(_) | Kind::Select(..) | Kind::Store(..) => (None, 0),
        };
        bounds.trailing_zeros = zeros.min(width) as u8;
        // A range that leaves the type has wrapped, and says nothing.
        if let Some((low, high)) = range
            && narrow
            && low >= bounds.low.into()
            && high <= bounds.high.into()
        {
            (bounds.low, bounds.high) = (low as i64, high as i64);
        }
        bounds
    }

    /// The value of a shift count that is a constant below `width`.
    fn count(self, width: u32) -> Option<u32> {
        (self.low == self.high && (0..width.into()).contains(&self.low)).then_some(self.low as u32)
    }
}

fn hull(values: [i128; 4]) -> (i128, i128) {
    values.into_iter().fold((i128::MAX, i128::MIN), |(low, high), v| (low.min(v), high.max(v)))
}

/// The least and greatest value, where there is one. Each fits in an `i64`.
type Ends = (Option<i128>, Option<i128>);

fn integer_range(op: IntegerOp, (a, b): Ends, (c, d): Ends) -> Ends {
    let both = |x: Option<i128>, y, f: fn(i128, i128) -> i128| x.zip(y).map(|(x, y)| f(x, y));
    let natural = |low: Option<i128>| low.is_some_and(|low| low >= 0);
    match (op, a.zip(b), c.zip(d)) {
        (IntegerOp::Add, ..) => (both(a, c, |x, y| x + y), both(b, d, |x, y| x + y)),
        (IntegerOp::Sub, ..) => (both(a, d, |x, y| x - y), both(b, c, |x, y| x - y)),
        (IntegerOp::Mul, Some((a, b)), Some((c, d))) => {
            let (low, high) = hull([a * c, a * d, b * c, b * d]);
            (Some(low), Some(high))
        }
        (IntegerOp::Mul, ..) if natural(a) && natural(c) => (both(a, c, |x, y| x * y), None),
        (IntegerOp::Div, ..) if natural(a) && natural(c) => (Some(0), b),
        (IntegerOp::Rem, _, Some((c, d))) if c > 0 => {
            (Some(if natural(a) { 0 } else { 1 - d }), Some(d - 1))
        }
        (IntegerOp::Rem, ..) if natural(a) => (Some(0), b),
        _ => (None, None),
    }
}

fn unary_range(op: UnaryOp, operand: Bounds, from: u32) -> Option<(i128, i128)> {
    let (low, high) = operand.range();
    match op {
        UnaryOp::Not => Some((!high, !low)),
        UnaryOp::Neg => Some((-high, -low)),
        UnaryOp::SignExtend => Some((low, high)),
        UnaryOp::ZeroExtend => Some(operand.unsigned_range(from)),
        UnaryOp::Extract(shift) => Some((low >> shift, high >> shift)),
        _ => None,
    }
}

fn binary_range(op: BinaryOp, left: Bounds, right: Bounds, width: u32) -> Option<(i128, i128)> {
    use BinaryOp::*;
    let ((a, b), (c, d)) = (left.range(), right.range());
    let unsigned = left.unsigned_range(width);
    Some(match op {
        Add | Sub | Mul => Bounds::exact(op, left, right),
        And if a >= 0 && c >= 0 => (0, b.min(d)),
        And if a >= 0 => (0, b),
        And if c >= 0 => (0, d),
        Or | Xor if a >= 0 && c >= 0 => {
            (0, (b.max(d) + 1).unsigned_abs().next_power_of_two() as i128 - 1)
        }
        SDiv if c > 0 || d < 0 => hull([a / c, a / d, b / c, b / d]),
        UDiv if c > 0 => (unsigned.0 / d, unsigned.1 / c),
        SRem if c > 0 => (a.min(0).max(1 - d), b.max(0).min(d - 1)),
        SRem => (a.min(0), b.max(0)),
        URem if c > 0 => (0, unsigned.1.min(d - 1)),
        URem if a >= 0 => (0, b),
        Shl => right.count(width).map(|count| (a << count, b << count))?,
        LShr if c >= 0 && d < width.into() => (unsigned.0 >> d, unsigned.1 >> c),
        AShr if c >= 0 && d < width.into() => hull([a >> c, a >> d, b >> c, b >> d]),
        Concat => {
            let (low, high) = right.unsigned_range(width);
            ((a << width) + low, (b << width) + high)
        }
        _ => return None,
    })
}

fn unary_zeros(op: UnaryOp, operand: Bounds) -> u32 {
    match op {
        UnaryOp::Neg | UnaryOp::SignExtend | UnaryOp::ZeroExtend => operand.trailing_zeros.into(),
        UnaryOp::Extract(low) => operand.trailing_zeros.saturating_sub(low).into(),
        _ => 0,
    }
}

fn binary_zeros(op: BinaryOp, left: Bounds, right: Bounds, width: u32) -> u32 {
    use BinaryOp::*;
    let (a, b) = (u32::from(left.trailing_zeros), u32::from(right.trailing_zeros));
    match op {
        Add | Sub | Or | Xor => a.min(b),
        And => a.max(b),
        Mul => a + b,
        Shl => a + right.count(width).unwrap_or(0),
        Concat if b == width => a + b,
        Concat => b,
        _ => 0,
    }
}
