//! Each word as an integer that is congruent to it, and is brought into range only where that matters.

use num_bigint::BigInt;
use num_integer::Integer;
use quod_logic::{
    ArrayId, BinaryOp, Evaluator, Kind, Model, Sort, Symbol, Term, TermTable, Terms, UnaryOp,
    integer, signed,
};
use rustc_hash::{FxHashMap, FxHashSet};

const MAX_TERMS: usize = 20_000;
/// A number with a wider range is reduced at once, so that ranges stay cheap.
const MAX_BITS: u64 = 512;
/// Narrower words are fields of wider ones, and seldom in range as they stand.
const USUAL_WIDTH: u32 = 16;
/// The program's symbols are even and fresh ones odd. Arrays have this bit, and the last few are for shifts.
const ARRAY: u32 = 1 << 31;

/// An integer term with a range that it is always in.
#[derive(Clone)]
pub struct Number {
    pub term: Term,
    pub low: BigInt,
    pub high: BigInt,
}

pub struct Encoding<'a> {
    pub table: &'a TermTable,
    pub integers: &'a Terms,
    /// The query, and what defines its symbols.
    pub conditions: Vec<Term>,
    pub numbers: FxHashMap<Term, Number>,
    pub truths: FxHashMap<Term, Term>,
    fitted: FxHashMap<(Term, u32, bool), Number>,
    /// How symbols are read. Either way is exact; the one that most operators use needs fewer cases.
    pub is_signed: bool,
    fresh: u32,
}

pub fn range(width: u32, is_signed: bool) -> (BigInt, BigInt) {
    let low = if is_signed { -(BigInt::from(1) << (width - 1)) } else { BigInt::ZERO };
    let high = &low + (BigInt::from(1) << width) - 1;
    (low, high)
}

impl Number {
    pub fn is_within(&self, (low, high): &(BigInt, BigInt)) -> bool {
        *low <= self.low && self.high <= *high
    }
}

impl<'a> Encoding<'a> {
    /// `None` if the condition is too large, or has unbounded integers already.
    pub fn of(table: &'a TermTable, integers: &'a Terms, root: Term) -> Option<Self> {
        let (mut order, mut signedness) = (Vec::new(), 0);
        let done = |seen: &FxHashSet<Term>, term| seen.len() > MAX_TERMS || seen.contains(&term);
        table.post_order(root, &mut FxHashSet::default(), done, |seen, term| {
            seen.insert(term);
            order.push(term);
            signedness += match table.kind(term) {
                Kind::Binary(BinaryOp::Slt, a, _) if table.sort(a).width().is_power_of_two() => 1,
                Kind::Unary(UnaryOp::SignExtend, _) => 1,
                Kind::Binary(BinaryOp::Ult, ..) | Kind::Unary(UnaryOp::ZeroExtend, _) => -1,
                _ => 0,
            };
        });
        if order.len() > MAX_TERMS || order.iter().any(|&term| table.sort(term).is_unbounded()) {
            return None;
        }
        let mut encoding = Encoding {
            table,
            integers,
            conditions: Vec::new(),
            numbers: FxHashMap::default(),
            truths: FxHashMap::default(),
            fitted: FxHashMap::default(),
            is_signed: signedness >= 0,
            fresh: 0,
        };
        order.into_iter().for_each(|term| encoding.encode(term));
        encoding.conditions.push(encoding.truths[&root]);
        Some(encoding)
    }

    fn encode(&mut self, term: Term) {
        let (kind, integers) = (self.table.kind(term), self.integers);
        let is_plain = kind.operands().all(|operand| !self.table.sort(operand).is_pointer());
        let width = match self.table.sort(term) {
            Sort::Bits(width) => u32::from(width),
            Sort::Bool => {
                let truth = match kind {
                    Kind::Symbol(Symbol(id)) => Some(integers.symbol(Symbol(2 * id), Sort::Bool)),
                    _ => is_plain.then(|| self.truth(kind)).flatten(),
                };
                let truth = truth.unwrap_or_else(|| integers.is_zero(self.fresh()));
                self.truths.insert(term, truth);
                return;
            }
            _ => return,
        };
        let full = range(width, self.is_signed);
        let number = match kind {
            Kind::Const(bits) => Some(self.constant(signed(bits, width).into())),
            Kind::Symbol(Symbol(id)) => {
                Some(self.ranged(integers.symbol(Symbol(2 * id), Sort::Int), full.clone()))
            }
            Kind::Select(ArrayId(id), index) if is_plain => {
                let array = integers.symbol(Symbol(ARRAY | id), Sort::Array);
                let element = integers.read(array, self.exact(index, false).term);
                Some(self.ranged(element, full.clone()))
            }
            _ => is_plain.then(|| self.operation(kind, width)).flatten(),
        };
        let mut number = number.unwrap_or_else(|| {
            let (any, bounds) = (self.fresh(), self.table.bounds(term));
            self.ranged(
                any,
                if width <= 64 { (bounds.low.into(), bounds.high.into()) } else { full },
            )
        });
        if number.low.bits().max(number.high.bits()) > MAX_BITS {
            number = self.fit(&number, width, self.is_signed);
        }
        self.numbers.insert(term, number);
    }

    /// `word >> count`, known only to be the same wherever they are. That is how a byte is read at an unknown offset.
    pub fn some_shift(&mut self, word: Term, count: Term, width: u32) -> Option<Number> {
        let (integers, word, count) =
            (self.integers, self.exact(word, false), self.exact(count, false));
        // With that, each pair of operands has an index of its own.
        (count.high < width.into()).then_some(())?;
        let index =
            integers.int_add(integers.int_mul(word.term, integers.integer(width)), count.term);
        let results = integers.symbol(Symbol(u32::MAX - width), Sort::Array);
        Some(self.ranged(integers.read(results, index), (BigInt::ZERO, word.high)))
    }

    pub fn fresh(&mut self) -> Term {
        self.fresh += 1;
        self.integers.symbol(Symbol(2 * self.fresh - 1), Sort::Int)
    }

    pub fn constant(&self, value: BigInt) -> Number {
        Number { term: self.integers.integer(value.clone()), low: value.clone(), high: value }
    }

    pub fn is_between(&self, term: Term, (low, high): &(BigInt, BigInt)) -> Term {
        let integers = self.integers;
        let [low, high] = [low, high].map(|end| integers.integer(end.clone()));
        integers.and(integers.int_le(low, term), integers.int_le(term, high))
    }

    /// `term`, which from now on is in this range.
    pub fn ranged(&mut self, term: Term, range: (BigInt, BigInt)) -> Number {
        self.conditions.push(self.is_between(term, &range));
        Number { term, low: range.0, high: range.1 }
    }

    /// The number that a word stands for.
    pub fn exact(&mut self, word: Term, is_signed: bool) -> Number {
        self.fit(&self.numbers[&word].clone(), self.table.sort(word).width(), is_signed)
    }

    /// The number in the range of `width` bits that is congruent to this one.
    pub fn fit(&mut self, number: &Number, width: u32, is_signed: bool) -> Number {
        let (integers, wanted) = (self.integers, range(width, is_signed));
        let modulus = BigInt::from(1) << width;
        let [first, last] =
            [&number.low, &number.high].map(|it| (it - &wanted.0).div_floor(&modulus));
        let less =
            |turns: &BigInt| integers.int_sub(number.term, integers.integer(turns * &modulus));
        if first == last {
            let shift = &first * &modulus;
            return Number {
                term: less(&first),
                low: &number.low - &shift,
                high: &number.high - shift,
            };
        } else if let Some(known) = self.fitted.get(&(number.term, width, is_signed)) {
            return known.clone();
        }
        let term = if &last - &first <= 2.into() {
            let (mut term, mut turns) = (less(&first), first);
            while turns < last {
                turns += 1;
                let start = integers.integer(&wanted.0 + &turns * &modulus);
                term = integers.ite(integers.int_lt(number.term, start), term, less(&turns));
            }
            term
        } else {
            let turns = integers.int_mul(self.fresh(), integers.integer(modulus));
            let wrapped = self.ranged(integers.int_sub(number.term, turns), wanted.clone()).term;
            // The case in which nothing wraps is the one that proofs need, so it is spelled out.
            let is_usual = Term::from(width >= USUAL_WIDTH);
            let fits = integers.and(is_usual, self.is_between(number.term, &wanted));
            integers.ite(fits, number.term, wrapped)
        };
        let fitted = Number { term, low: wanted.0, high: wanted.1 };
        self.fitted.insert((number.term, width, is_signed), fitted.clone());
        fitted
    }

    /// The model of words that a model of integers stands for, if it satisfies `root`.
    pub fn model(&self, integers: &Model, root: Term) -> Option<Model> {
        let mut model = Model::default();
        for (&Symbol(id), &code) in integers.symbols.iter().filter(|it| it.0.0 % 2 == 0) {
            model.symbols.insert(Symbol(id / 2), integer::small(code)? as u128);
        }
        for (&(Symbol(id), index), &code) in &integers.cells {
            model.elements.insert((ArrayId(id & !ARRAY), index), integer::small(code)? as u128);
        }
        Evaluator::new(model.clone()).holds(self.table, root).then_some(model)
    }
}
