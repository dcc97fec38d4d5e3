//! The IR's terms as integers.

use num_bigint::BigInt;
use num_traits::{One, Signed, ToPrimitive};
use quod_logic::{
    BinaryOp, IntegerOp, Kind, Sort, Term, TermTable, UnaryOp, integer, pointer_parts, signed,
};
use quod_solver::quantified::{Expr, Sort as Logical};
use rustc_hash::FxHashMap;

use super::Generator;
use super::state::{Datum, State};
use super::words::Word;
use crate::wp::theory::Pointer;

/// A word whose bounds grow past this many bits is brought back into its range.
const MAX_BITS: u64 = 512;

impl Datum {
    pub fn plain(&self) -> Expr {
        match self {
            Self::Plain(expr) => *expr,
            _ => unreachable!("the IR is well typed"),
        }
    }

    pub fn object(&self) -> Option<Expr> {
        match self {
            Self::Pointer { object, .. } => Some(*object),
            _ => None,
        }
    }

    pub fn word(&self) -> &Word {
        match self {
            Self::Word(word) | Self::Pointer { offset: word, .. } => word,
            Self::Plain(_) => unreachable!("the IR is well typed"),
        }
    }
}

/// One operation, with the values of its operands.
struct Operation<'a> {
    table: &'a TermTable,
    values: &'a FxHashMap<Term, Datum>,
    sort: Sort,
}

impl Generator<'_> {
    pub(super) fn constant(&self, sort: Sort, value: u128) -> Datum {
        let (theory, pool) = (self.theory, &self.theory.pool);
        let unbounded = || {
            integer::try_decode(value)
                .map_or_else(|| theory.constant(Logical::Int), |it| pool.number(it))
        };
        match sort {
            Sort::Bool => Datum::Plain((value != 0).into()),
            Sort::Int => Datum::Plain(unbounded()),
            Sort::Array => Datum::Plain(theory.array(None, |_| unbounded())),
            Sort::Bits(1) => Datum::Word(self.exactly(value.into())),
            Sort::Bits(width) => Datum::Word(self.exactly(signed(value, width.into()).into())),
            Sort::Pointer(width) => {
                let (object, offset) = pointer_parts(value);
                let offset = self.exactly(signed(offset.into(), width.into()).into());
                Datum::Pointer { object: theory.object(object), offset }
            }
        }
    }

    pub(super) fn evaluate(&mut self, state: &mut State, term: Term) -> Datum {
        self.evaluate_in(&self.theory.program.terms, state, term)
    }

    pub(super) fn evaluate_in(
        &mut self,
        table: &TermTable,
        state: &mut State,
        root: Term,
    ) -> Datum {
        let mut values = FxHashMap::default();
        let done = |values: &FxHashMap<Term, Datum>, term| values.contains_key(&term);
        table.post_order(root, &mut values, done, |values, term| {
            let sort = table.sort(term);
            let operation = Operation { table, values, sort };
            let value = match table.kind(term) {
                Kind::Const(value) => self.constant(sort, value),
                Kind::Symbol(symbol) => self.read(state, symbol.into()),
                Kind::Ite(c, a, b) => {
                    self.either(values[&c].plain(), values[&a].clone(), values[&b].clone())
                }
                Kind::Store(array, index, value) => {
                    let [array, index, value] = [array, index, value].map(|it| values[&it].plain());
                    Datum::Plain(self.theory.with_element(array, index, value))
                }
                Kind::Unary(op, a) => self.unary(state, &operation, op, a),
                Kind::Binary(op, a, b) => self.binary(state, &operation, op, a, b),
                Kind::Select(..) => unreachable!("programs read memory by statements"),
            };
            values.insert(
                term,
                match value {
                    Datum::Word(word) if word.low.bits().max(word.high.bits()) > MAX_BITS => {
                        Datum::Word(self.wrapped(&word, sort.width(), false))
                    }
                    value => value,
                },
            );
        });
        values[&root].clone()
    }

    /// The number that a term of bits stands for.
    pub(super) fn evaluate_number(
        &mut self,
        state: &mut State,
        term: Term,
        is_signed: bool,
    ) -> Expr {
        let (datum, width) =
            (self.evaluate(state, term), self.theory.program.terms.sort(term).width());
        self.number(state, datum.word(), width, is_signed, term.index()).value
    }

    pub(super) fn evaluate_pointer(&mut self, state: &mut State, term: Term) -> Pointer {
        let Datum::Pointer { object, offset } = self.evaluate(state, term) else {
            unreachable!("the IR is well typed")
        };
        let width = self.theory.program.pointer_width;
        Pointer { object, offset: self.number(state, &offset, width, true, term.index()).value }
    }

    fn operand(
        &mut self,
        state: &mut State,
        operation: &Operation<'_>,
        term: Term,
        is_signed: bool,
    ) -> Word {
        let width = operation.table.sort(term).width();
        self.number(state, operation.values[&term].word(), width, is_signed, term.index())
    }

    /// Where either sign will do: the one that needs no conversion, if there is one.
    fn any_number(&mut self, state: &mut State, operation: &Operation<'_>, term: Term) -> Word {
        let is_signed =
            operation.values[&term].word().is_within(operation.table.sort(term).width(), true);
        self.operand(state, operation, term, is_signed)
    }

    fn unary(
        &mut self,
        state: &mut State,
        operation: &Operation<'_>,
        op: UnaryOp,
        a: Term,
    ) -> Datum {
        Datum::Word(match (op, &operation.values[&a]) {
            (UnaryOp::Not, Datum::Plain(condition)) => {
                return Datum::Plain(self.theory.pool.not(*condition));
            }
            (UnaryOp::Not, it) => self.sum(&self.negation(it.word()), &self.exactly((-1).into())),
            (UnaryOp::Neg, it) => self.negation(it.word()),
            (UnaryOp::ZeroExtend, _) => self.operand(state, operation, a, false),
            (UnaryOp::SignExtend, _) => self.operand(state, operation, a, true),
            (UnaryOp::Extract(0) | UnaryOp::OffsetOf, it) => it.word().clone(),
            (UnaryOp::Extract(low), _) => {
                let number = self.any_number(state, operation, a);
                self.shifted_right(&number, low.into())
            }
            (UnaryOp::ObjectOf, Datum::Pointer { object, .. }) => {
                Word::of_type(*object, quod_logic::OBJECT_BITS, false)
            }
            (UnaryOp::ObjectOf, _) => unreachable!("the IR is well typed"),
            (UnaryOp::Float(..), _) => return self.float(operation, format!("{op:?}"), &[a]),
        })
    }

    fn float(&self, operation: &Operation<'_>, name: String, operands: &[Term]) -> Datum {
        let (theory, sort) = (self.theory, operation.sort);
        let name = format!("{name} from {} to {sort}", operation.table.sort(operands[0]));
        let bits = |term| {
            self.wrapped(operation.values[term].word(), operation.table.sort(*term).width(), false)
        };
        let operands: Vec<_> = operands.iter().map(|term| bits(term).value).collect();
        if sort == Sort::Bool {
            return Datum::Plain(theory.float(name, &operands, Logical::Bool));
        }
        let value = theory.wrap(theory.float(name, &operands, Logical::Int), sort.width(), false);
        Datum::Word(Word::of_type(value, sort.width(), false))
    }

    fn binary(
        &mut self,
        state: &mut State,
        operation: &Operation<'_>,
        op: BinaryOp,
        a: Term,
        b: Term,
    ) -> Datum {
        use BinaryOp::*;
        let (theory, pool) = (self.theory, &self.theory.pool);
        let (left, right) = (&operation.values[&a], &operation.values[&b]);
        if let (Datum::Plain(left), Datum::Plain(right)) = (left, right) {
            return Datum::Plain(self.unbounded(op, *left, *right));
        }
        let width = operation.table.sort(a).width();
        let is_signed = !matches!(op, UDiv | URem | Ult | UnsignedMulOverflows | LShr);
        let mut numbers =
            |this: &mut Self| [a, b].map(|it| this.operand(state, operation, it, is_signed));
        Datum::Word(match op {
            Add => self.sum(left.word(), right.word()),
            Sub => self.sum(left.word(), &self.negation(right.word())),
            Mul => self.product(left.word(), right.word()),
            UDiv | SDiv | URem | SRem => {
                let [x, y] = numbers(self);
                self.quotient(&x, &y, matches!(op, URem | SRem))
            }
            Ult | Slt => {
                let [x, y] = numbers(self);
                return Datum::Plain(pool.lt(x.value, y.value));
            }
            AddOverflows | SubOverflows | MulOverflows | UnsignedMulOverflows => {
                let [x, y] = numbers(self).map(|word| word.value);
                let exact = match op {
                    AddOverflows => pool.add(x, y),
                    SubOverflows => pool.sub(x, y),
                    _ => pool.mul(x, y),
                };
                return Datum::Plain(pool.not(theory.fits(exact, width, is_signed)));
            }
            Eq => return Datum::Plain(self.equality(state, operation, a, b)),
            And | Or | Xor => self.bitwise(state, operation, op, a, b),
            Shl | LShr | AShr => self.shift(state, operation, op, a, b),
            Concat => {
                let scale = self.exactly(BigInt::one() << operation.table.sort(b).width());
                let low = self.wrapped(right.word(), operation.table.sort(b).width(), false);
                self.sum(&self.product(left.word(), &scale), &low)
            }
            Pointer => {
                let number = self.operand(state, operation, a, false).value;
                let known = pool.value(number).and_then(|it| it.to_u32());
                let object = known.map_or(number, |it| theory.object(it));
                return Datum::Pointer { object, offset: right.word().clone() };
            }
            Float(..) => return self.float(operation, format!("{op:?}"), &[a, b]),
            Integer(_) | Read => unreachable!("their operands are plain"),
        })
    }

    fn unbounded(&self, op: BinaryOp, a: Expr, b: Expr) -> Expr {
        let (theory, pool) = (self.theory, &self.theory.pool);
        let by_zero = |value, otherwise| pool.ite(pool.eq(b, pool.number(0)), value, otherwise);
        match op {
            BinaryOp::And => pool.and([a, b]),
            BinaryOp::Or => pool.or([a, b]),
            BinaryOp::Xor => pool.not(pool.eq(a, b)),
            BinaryOp::Eq => pool.eq(a, b),
            BinaryOp::Read => theory.element(a, b),
            BinaryOp::Integer(IntegerOp::Add) => pool.add(a, b),
            BinaryOp::Integer(IntegerOp::Sub) => pool.sub(a, b),
            BinaryOp::Integer(IntegerOp::Mul) => pool.mul(a, b),
            BinaryOp::Integer(IntegerOp::Lt) => pool.lt(a, b),
            BinaryOp::Integer(IntegerOp::Div) => {
                by_zero(pool.number(0), theory.truncating(a, |a| pool.div(a, b)))
            }
            BinaryOp::Integer(IntegerOp::Rem) => {
                by_zero(a, theory.truncating(a, |a| pool.modulo(a, b)))
            }
            _ => unreachable!("the IR is well typed"),
        }
    }

    fn equality(&mut self, state: &mut State, operation: &Operation<'_>, a: Term, b: Term) -> Expr {
        let (pool, width) = (&self.theory.pool, operation.table.sort(a).width());
        let (left, right) = (&operation.values[&a], &operation.values[&b]);
        let difference = self.sum(left.word(), &self.negation(right.word()));
        let (mut x, mut y) = (left.word().value, right.word().value);
        // Congruent numbers that are less than the modulus apart are equal.
        if difference.low.bits().max(difference.high.bits()) > width.into() {
            let mut varying =
                [left, right].into_iter().map(Datum::word).filter(|it| it.low != it.high);
            let is_signed = varying.clone().any(|it| it.is_within(width, true))
                || !varying.any(|it| {
                    it.is_within(width, false)
                        || it.high.bits() >= width.into() && it.low.bits() < u64::from(width) - 1
                });
            [x, y] = [a, b].map(|it| self.operand(state, operation, it, is_signed).value);
        }
        match (left, right) {
            (Datum::Pointer { object: p, .. }, Datum::Pointer { object: q, .. }) => {
                pool.and([pool.eq(*p, *q), pool.eq(x, y)])
            }
            _ => pool.eq(x, y),
        }
    }

    /// Congruent operands give congruent results.
    fn bitwise(
        &mut self,
        state: &mut State,
        operation: &Operation<'_>,
        op: BinaryOp,
        a: Term,
        b: Term,
    ) -> Word {
        let (theory, width) = (self.theory, operation.sort.width());
        let is_mask = |it: &Word| it.low == it.high && !it.low.is_negative();
        let [mut x, mut y] = [a, b].map(|it| operation.values[&it].word().clone());
        if op != BinaryOp::And || !is_mask(&x) && !is_mask(&y) {
            [x, y] = [a, b].map(|it| self.any_number(state, operation, it));
        }
        let is_below = |low: &Word, high: &Word| {
            let zeros = theory.pool.as_sum(high.value).divisor().trailing_zeros();
            !low.low.is_negative() && zeros.is_none_or(|zeros| low.high.bits() <= zeros)
        };
        if is_below(&x, &y) || is_below(&y, &x) {
            return if op == BinaryOp::And { self.exactly(0.into()) } else { self.sum(&x, &y) };
        }
        let naturals =
            [&x, &y].into_iter().filter(|it| !it.low.is_negative()).map(|it| it.high.clone());
        let (value, high) = match op {
            BinaryOp::And => (theory.bit_and(x.value, y.value), naturals.min()),
            _ => {
                let value = theory.bit_or(x.value, y.value, op == BinaryOp::Xor);
                let bits = x.high.bits().max(y.high.bits());
                (value, (naturals.count() == 2).then(|| (BigInt::one() << bits) - 1))
            }
        };
        let word = match high {
            Some(high) => Word { value, low: 0.into(), high },
            None => Word::of_type(
                value,
                width + u32::from(!x.is_within(width, true) || !y.is_within(width, true)),
                true,
            ),
        };
        self.assume(state, theory.pool.within(value, &word.low, &word.high));
        word
    }

    fn shift(
        &mut self,
        state: &mut State,
        operation: &Operation<'_>,
        op: BinaryOp,
        a: Term,
        b: Term,
    ) -> Word {
        let (pool, width) = (&self.theory.pool, operation.sort.width());
        // A count of the width or more shifts out every bit, as the width does.
        let (count, most) = (self.operand(state, operation, b, false).value, pool.number(width));
        let power = self.theory.power_of_two(pool.ite(pool.lt(count, most), count, most));
        if op == BinaryOp::Shl {
            let power = Word { value: power, low: 1.into(), high: BigInt::one() << width };
            return self.product(operation.values[&a].word(), &power);
        }
        let number = self.operand(state, operation, a, op == BinaryOp::AShr);
        Word {
            value: pool.div(number.value, power),
            low: number.low.min(0.into()),
            high: number.high.max(0.into()),
        }
    }
}
