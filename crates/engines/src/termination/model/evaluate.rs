//! The program's terms as terms over the integers, and the ranges that its conditions give.

use num_bigint::BigInt;
use quod_logic::{BinaryOp, Kind, Sort, Term, TermTable, UnaryOp, pointer_parts, signed};
use rustc_hash::FxHashMap;

use super::ranges::Range;
use super::state::{State, Value};

impl State<'_> {
    /// The symbols of `table` are variables.
    pub fn evaluate(&mut self, table: &TermTable, root: Term) -> Value {
        let mut values = FxHashMap::default();
        let visit = |values: &mut FxHashMap<Term, Value>, term| {
            let mut value = self.operate(table, term, |operand| values[&operand]);
            if let Kind::Unary(UnaryOp::Neg, _)
            | Kind::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul, ..) = table.kind(term)
            {
                value.term = self.ranges.overflowing(value.term, table.sort(term).width());
            }
            values.insert(term, value);
        };
        table.post_order(root, &mut values, |values, term| values.contains_key(&term), visit);
        values[&root]
    }

    /// A bit-vector, or the offset of a pointer, as a number.
    pub fn number(&mut self, table: &TermTable, term: Term, is_signed: bool) -> Term {
        let value = self.evaluate(table, term).term;
        self.ranges.read(value, table.sort(term).width(), is_signed)
    }

    fn operate(&mut self, table: &TermTable, term: Term, of: impl Fn(Term) -> Value) -> Value {
        let (terms, sort) = (self.terms(), table.sort(term));
        match table.kind(term) {
            Kind::Symbol(symbol) => self.get(symbol.into(), sort),
            Kind::Const(bits) => match sort {
                Sort::Bits(width) => terms.integer(signed(bits, width.into())).into(),
                Sort::Pointer(width) => {
                    let (object, offset) = pointer_parts(bits);
                    let offset = signed(offset.into(), width.into());
                    Value::pointer(terms.integer(object), terms.integer(offset))
                }
                _ => terms.constant(sort, bits).into(),
            },
            Kind::Ite(condition, a, b) => Value::choice(terms, of(condition).term, of(a), of(b)),
            Kind::Store(array, at, value) => {
                terms.store(of(array).term, of(at).term, of(value).term).into()
            }
            Kind::Select(..) => self.any(sort, true),
            Kind::Unary(UnaryOp::ObjectOf, a) => of(a).object(terms).into(),
            Kind::Unary(op, a) => self.ranges.unary(op, of(a).term, table.sort(a), sort).into(),
            Kind::Binary(BinaryOp::Pointer, object, offset) => {
                let object = self.ranges.read(of(object).term, Sort::OBJECT.width(), false);
                Value::pointer(object, of(offset).term)
            }
            Kind::Binary(op, a, b) => {
                let result =
                    self.ranges.binary(op, of(a).term, of(b).term, [a, b].map(|it| table.sort(it)));
                match of(a).object.zip(of(b).object) {
                    Some((ours, theirs)) => terms.and(terms.eq(ours, theirs), result).into(),
                    None => result.into(),
                }
            }
        }
    }

    /// A new value of `sort`.
    pub fn any(&self, sort: Sort, is_signed: bool) -> Value {
        let symbols = self.ranges.symbols;
        let bits = |sort: Sort, is_signed| symbols.within(Range::of_type(sort.width(), is_signed));
        match sort {
            Sort::Bits(_) => bits(sort, is_signed).into(),
            Sort::Pointer(_) => Value::pointer(bits(Sort::OBJECT, false), bits(sort, true)),
            _ => symbols.fresh(sort).into(),
        }
    }

    /// Learns the ranges that follow where `condition` has this `truth`.
    pub fn learn(&mut self, table: &TermTable, condition: Term, truth: bool) {
        use BinaryOp::*;
        match table.kind(condition) {
            Kind::Unary(UnaryOp::Not, a) => self.learn(table, a, !truth),
            Kind::Binary(op @ (And | Or), a, b) if (op == And) == truth => {
                self.learn(table, a, truth);
                self.learn(table, b, truth);
            }
            Kind::Binary(op @ (AddOverflows | SubOverflows | MulOverflows), a, b) if !truth => {
                let (x, y) = (self.number(table, a, true), self.number(table, b, true));
                let exact = self.ranges.exact(op, x, y);
                self.ranges.learn(exact, Some(Range::of_type(table.sort(a).width(), true)));
            }
            Kind::Binary(op @ (Slt | Ult), a, b) if truth => self.learn_order(table, op, [a, b], 1),
            Kind::Binary(op @ (Slt | Ult), a, b) => self.learn_order(table, op, [b, a], 0),
            Kind::Binary(Eq, a, b) if !truth && matches!(table.sort(a), Sort::Bits(_)) => {
                self.learn_difference(table, a, b)
            }
            _ => {}
        }
    }

    /// `a + gap <= b`.
    fn learn_order(&mut self, table: &TermTable, op: BinaryOp, [a, b]: [Term; 2], gap: u32) {
        let (width, is_signed) = (table.sort(a).width(), op == BinaryOp::Slt);
        let (x, y) = (self.number(table, a, is_signed), self.number(table, b, is_signed));
        let Some((of_x, of_y)) = self.ranges.of(x).zip(self.ranges.of(y)) else { return };
        let below = Range::new(of_x.low.clone(), of_y.high.clone() - gap);
        self.ranges.learn(y, Some(Range::new(of_x.low + gap, of_y.high)));
        // A small unsigned number is the same when it is read as signed.
        if !is_signed && below.is_within(&Range::of_type(width, true)) {
            let same = self.number(table, a, true);
            self.ranges.learn(same, Some(below.clone()));
        }
        self.ranges.learn(x, Some(below));
    }

    /// `a != b`, which tells something if `b` is a constant at an end of the range of `a`.
    fn learn_difference(&mut self, table: &TermTable, a: Term, b: Term) {
        let (value, count) =
            (self.evaluate(table, a).term, BigInt::from(1) << table.sort(a).width());
        let Some((bits, range)) = table.value(b).zip(self.ranges.of(value)) else { return };
        let step = |end: &BigInt| u32::from((end - bits) % &count == BigInt::ZERO);
        let range = Range::new(&range.low + step(&range.low), &range.high - step(&range.high));
        self.ranges.learn(value, Some(range));
    }
}
