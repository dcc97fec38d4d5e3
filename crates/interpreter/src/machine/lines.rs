//! Values that are linear in the number of a loop's round, for as long as nothing wraps and no
//! comparison changes its outcome.

use quod_logic::{
    BinaryOp, IntegerOp, Kind, Sort, Symbol, Term, TermTable, UnaryOp, apply_binary, apply_unary,
    integer, mask, signed,
};
use rustc_hash::FxHashMap;

/// With numbers below this, and fewer than 2^32 rounds, nothing here overflows.
const LARGEST: u128 = 1 << 80;

/// `value + round * slope`, where this round is number 0. Bits are read as unsigned.
#[derive(Clone, Copy)]
pub(super) struct Line {
    pub value: u128,
    pub slope: i128,
}

/// The last round up to which all lines so far are right.
pub(super) struct Horizon(pub u64);

/// `None` for a value that no line follows.
pub(super) fn number(sort: Sort, value: u128) -> Option<i128> {
    let number = match sort {
        Sort::Bits(..=64) => value as i128,
        Sort::Int => integer::small(value)?,
        _ => return None,
    };
    (number.unsigned_abs() < LARGEST).then_some(number)
}

impl Horizon {
    pub fn line(
        &mut self,
        table: &TermTable,
        root: Term,
        of: impl Fn(Symbol) -> Line,
    ) -> Option<Line> {
        let mut lines: FxHashMap<Term, Option<Line>> = FxHashMap::default();
        let done = |lines: &FxHashMap<_, _>, term| lines.contains_key(&term);
        table.post_order(root, &mut lines, done, |lines, term| {
            let line = match table.kind(term) {
                _ if table.sort(term) == Sort::Array => None,
                Kind::Const(value) => Some(Line { value, slope: 0 }),
                Kind::Symbol(symbol) => Some(of(symbol)),
                Kind::Ite(condition, a, b) => {
                    lines[&condition].and_then(|it| lines[if it.value != 0 { &a } else { &b }])
                }
                Kind::Unary(op, a) => {
                    lines[&a].and_then(|it| self.unary(op, table.sort(a), table.sort(term), it))
                }
                Kind::Binary(op, a, b) => (lines[&a].zip(lines[&b]))
                    .and_then(|(x, y)| self.binary(op, table.sort(b), table.sort(term), x, y)),
                Kind::Select(..) | Kind::Store(..) => None,
            };
            lines.insert(term, line);
        });
        lines[&root]
    }

    fn unary(&mut self, op: UnaryOp, from: Sort, to: Sort, a: Line) -> Option<Line> {
        let value = apply_unary(op, from, to, a.value);
        let slope = match op {
            _ if a.slope == 0 => 0,
            UnaryOp::Neg | UnaryOp::Not => -a.slope,
            UnaryOp::ZeroExtend | UnaryOp::Extract(0) => a.slope,
            UnaryOp::SignExtend => self.signed(from, a).1,
            _ => return None,
        };
        self.unwrapped(to, value, slope)
    }

    fn binary(&mut self, op: BinaryOp, from: Sort, to: Sort, a: Line, b: Line) -> Option<Line> {
        use {BinaryOp::*, IntegerOp as Int};
        let value = apply_binary(op, from.width(), a.value, b.value);
        if a.slope == 0 && b.slope == 0 {
            let is_exact = !matches!(op, Integer(_)) || value != integer::TOO_LARGE;
            return is_exact.then_some(Line { value, slope: 0 });
        }
        let (x, y) = (number(from, a.value)?, number(from, b.value)?);
        let divides_slope = |k: i128| b.slope == 0 && k > 0 && a.slope % k == 0;
        let slope = match op {
            Add | Integer(Int::Add) => a.slope + b.slope,
            Sub | Integer(Int::Sub) => a.slope - b.slope,
            Mul | Integer(Int::Mul) if b.slope == 0 => a.slope.checked_mul(y)?,
            Mul | Integer(Int::Mul) if a.slope == 0 => b.slope.checked_mul(x)?,
            And if y & (y + 1) == 0 && divides_slope(y + 1) => 0,
            URem if divides_slope(y) => 0,
            Integer(Int::Rem) if divides_slope(y) => self.keep_sign(x, a.slope),
            SRem if divides_slope(signed(b.value, from.width())) => {
                let (x, slope) = self.signed(from, a);
                self.keep_sign(x, slope)
            }
            Eq | Ult | Integer(Int::Lt) => self.keep_sign(x - y, a.slope - b.slope),
            Slt | AddOverflows | SubOverflows => {
                let ((x, p), (y, q)) = (self.signed(from, a), self.signed(from, b));
                let end = 1 << (from.width() - 1);
                match op {
                    Slt => _ = self.keep_sign(x - y, p - q),
                    AddOverflows => self.keep_within(x + y, p + q, -end, end - 1),
                    _ => self.keep_within(x - y, p - q, -end, end - 1),
                }
                0
            }
            _ => return None,
        };
        self.unwrapped(to, value, slope)
    }

    /// The slope is right modulo the width, so the line is right until it leaves the range.
    pub fn unwrapped(&mut self, sort: Sort, value: u128, slope: i128) -> Option<Line> {
        let slope = if sort == Sort::Int { slope } else { signed(slope as u128, sort.width()) };
        if slope != 0 {
            let number = number(sort, value).filter(|_| slope.unsigned_abs() < LARGEST)?;
            match sort {
                Sort::Int => {
                    self.keep_within(number, slope, 1 - LARGEST as i128, LARGEST as i128 - 1)
                }
                _ => self.keep_within(number, slope, 0, mask(sort.width()) as i128),
            }
        }
        Some(Line { value, slope })
    }

    fn signed(&mut self, sort: Sort, line: Line) -> (i128, i128) {
        let (number, end) = (signed(line.value, sort.width()), 1 << (sort.width() - 1));
        self.keep_within(number, line.slope, -end, end - 1);
        (number, line.slope)
    }

    /// Gives the slope of what depends on the sign alone.
    fn keep_sign(&mut self, number: i128, slope: i128) -> i128 {
        const FAR: i128 = 1 << 120;
        match number {
            ..0 => self.keep_within(number, slope, -FAR, -1),
            0 => self.keep_within(number, slope, 0, 0),
            _ => self.keep_within(number, slope, 1, FAR),
        }
        0
    }

    fn keep_within(&mut self, number: i128, slope: i128, low: i128, high: i128) {
        let rounds = match slope {
            _ if !(low..=high).contains(&number) => 0,
            0 => return,
            ..0 => (number - low) / -slope,
            _ => (high - number) / slope,
        };
        self.0 = rounds.min(self.0.into()) as u64;
    }
}
