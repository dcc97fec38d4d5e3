//! Operators over the integers. One that is not linear gives a symbol, with some linear facts.

use num_bigint::BigInt;
use quod_logic::{BinaryOp, IntegerOp, Sort, Term, UnaryOp};

use super::ranges::{Range, Ranges};
use super::state::modelled;
use super::symbols::Function;

impl Ranges<'_> {
    pub fn unary(&mut self, op: UnaryOp, a: Term, from: Sort, to: Sort) -> Term {
        let terms = &self.symbols.terms;
        match op {
            UnaryOp::Not if from == Sort::Bool => terms.not(a),
            UnaryOp::Not => terms.int_sub(terms.integer(-1), a),
            UnaryOp::Neg => terms.int_neg(a),
            UnaryOp::ZeroExtend => self.read(a, from.width(), false),
            UnaryOp::SignExtend => self.read(a, from.width(), true),
            UnaryOp::Extract(0) | UnaryOp::OffsetOf => a,
            UnaryOp::Extract(low) => self.shifted_right(a, low.into()),
            _ => self.unknown(Function::Unary(op, from.width(), to), &[a], to),
        }
    }

    pub fn binary(&mut self, op: BinaryOp, a: Term, b: Term, [left, right]: [Sort; 2]) -> Term {
        use BinaryOp::*;
        let (terms, width) = (&self.symbols.terms, left.width());
        let mask = low_mask(terms.integer_value(b)).unwrap_or(0);
        let is_signed = match op {
            Integer(IntegerOp::Mul) => return self.product(a, b),
            Integer(IntegerOp::Div) => return self.division(a, b)[0],
            Integer(IntegerOp::Rem) => return self.division(a, b)[1],
            _ if modelled(left) == left => return terms.binary(op, a, b),
            Add => return terms.int_add(a, b),
            Sub => return terms.int_sub(a, b),
            Mul if terms.value(a).or(terms.value(b)).is_some() => return self.product(a, b),
            Concat => {
                let high = terms.int_mul(a, terms.integer(BigInt::from(1) << right.width()));
                return terms.int_add(high, self.read(b, right.width(), false));
            }
            And if mask > 0 => return self.read(a, mask, false),
            Eq | Mul => {
                let fit = |sign| {
                    [a, b].iter().all(|&it| terms.value(it).is_some() || self.fits(it, width, sign))
                };
                fit(true) || !fit(false)
            }
            _ => {
                matches!(op, Slt | SDiv | SRem | AShr | AddOverflows | SubOverflows | MulOverflows)
            }
        };
        let (a, b) = (self.read(a, width, is_signed), self.read(b, width, is_signed));
        match op {
            Eq => terms.eq(a, b),
            Ult | Slt => terms.int_lt(a, b),
            Mul => self.product(a, b),
            UDiv | SDiv | URem | SRem if terms.value(b) != Some(0) => {
                self.division_of_bits(op, a, b, Range::of_type(width, is_signed))
            }
            AddOverflows | SubOverflows | MulOverflows | UnsignedMulOverflows => {
                terms.not(Range::of_type(width, is_signed).contains(terms, self.exact(op, a, b)))
            }
            And | Or | Xor | LShr => self.bitwise(op, a, b, width),
            _ => {
                let sort = if op.is_predicate() { Sort::Bool } else { left };
                self.unknown(Function::Binary(op, width), &[a, b], sort)
            }
        }
    }

    /// The result whose overflow `op` is about.
    pub fn exact(&mut self, op: BinaryOp, a: Term, b: Term) -> Term {
        match op {
            BinaryOp::AddOverflows => self.symbols.terms.int_add(a, b),
            BinaryOp::SubOverflows => self.symbols.terms.int_sub(a, b),
            _ => self.product(a, b),
        }
    }

    pub fn unknown(&mut self, function: Function, arguments: &[Term], sort: Sort) -> Term {
        let result = self.symbols.apply(function, arguments, modelled(sort), 0);
        match sort {
            Sort::Bits(width) => self.symbols.confine(result, Range::of_type(width.into(), true)),
            _ => result,
        }
    }

    pub fn product(&mut self, a: Term, b: Term) -> Term {
        let (symbols, terms) = (self.symbols, &self.symbols.terms);
        let range = self.of(a).zip(self.of(b)).map(|(a, b)| a.times(&b));
        if terms.value(a).or(terms.value(b)).is_some() {
            return terms.int_mul(a, b);
        }
        let product = symbols.apply(Function::Product, &[a.min(b), a.max(b)], Sort::Int, 0);
        let (number, mut facts) = (|value: i32| terms.integer(value), Vec::new());
        for (s, t) in [(1, 1), (1, -1), (-1, 1), (-1, -1)] {
            let [x, y, p] = [(a, s), (b, t), (product, s * t)]
                .map(|(it, sign)| terms.int_mul(it, number(sign)));
            // From (x - i) * (y - j) >= 0.
            for (i, j) in [(0, 0), (1, 0), (0, 1), (1, 1), (2, 0), (0, 2)] {
                let is_beyond = terms.and(terms.int_le(number(i), x), terms.int_le(number(j), y));
                let plane = terms.int_add(terms.int_mul(x, number(j)), terms.int_mul(y, number(i)));
                facts.push(
                    terms.implies(is_beyond, terms.int_le(plane, terms.int_add(p, number(i * j)))),
                );
            }
        }
        for (x, y, k) in [(a, b, 0), (b, a, 0), (a, b, 1), (b, a, 1), (a, b, -1), (b, a, -1)] {
            let is_multiple = terms.eq(product, terms.int_mul(y, number(k)));
            facts.push(terms.implies(terms.eq(x, number(k)), is_multiple));
        }
        symbols.set_fact(product, terms.all(facts));
        self.learn(product, range)
    }

    /// The quotient, truncated, and the remainder. Where `b` is 0 they are 0 and `a`.
    pub fn division(&mut self, a: Term, b: Term) -> [Term; 2] {
        let (symbols, terms) = (self.symbols, &self.symbols.terms);
        if terms.value(b).is_some() {
            return [terms.int_div(a, b), terms.int_rem(a, b)];
        }
        let [quotient, remainder] = [Function::Quotient, Function::Remainder]
            .map(|function| symbols.apply(function, &[a, b], Sort::Int, 0));
        let (number, le) = (|value: i32| terms.integer(value), |x, y| terms.int_le(x, y));
        let (mut of_quotient, mut of_remainder) = (Vec::new(), Vec::new());
        for (s, t) in [(1, 1), (1, -1), (-1, 1), (-1, -1)] {
            let [x, y, q, r] = [(a, s), (b, t), (quotient, s * t), (remainder, s)]
                .map(|(it, sign)| terms.int_mul(it, number(sign)));
            let (applies, is_small) =
                (terms.and(le(number(0), x), le(number(1), y)), terms.int_lt(x, y));
            let most =
                terms.ite(le(number(2), y), le(terms.int_mul(q, number(2)), x), terms.eq(q, x));
            let least = terms.ite(is_small, terms.eq(q, number(0)), le(number(1), q));
            of_quotient.push(terms.implies(applies, terms.and(least, most)));
            let left = terms.ite(is_small, terms.eq(r, x), le(r, terms.int_sub(x, y)));
            of_remainder.push(
                terms.implies(applies, terms.all([le(number(0), r), terms.int_lt(r, y), left])),
            );
        }
        symbols.set_fact(quotient, terms.all(of_quotient));
        symbols.set_fact(remainder, terms.all(of_remainder));
        [quotient, remainder]
    }

    fn division_of_bits(&mut self, op: BinaryOp, a: Term, b: Term, whole: Range) -> Term {
        let terms = &self.symbols.terms;
        let [quotient, remainder] = self.division(a, b);
        let dividend = self.of(a).unwrap_or(whole).hull(&Range::new(0, 0));
        let divisor = self.of(b).filter(|range| range.low > BigInt::ZERO);
        let is_quotient = matches!(op, BinaryOp::UDiv | BinaryOp::SDiv);
        let range = match divisor {
            Some(by) if is_quotient => Range::new(dividend.low / &by.low, dividend.high / &by.low),
            Some(by) => Range::new(dividend.low.max(1 - &by.high), dividend.high.min(by.high - 1)),
            None if op == BinaryOp::SDiv => dividend.times(&Range::new(-1, 1)),
            None => dividend,
        };
        let result = self.learn(if is_quotient { quotient } else { remainder }, Some(range));
        let may_be_zero = self.of(b).is_none_or(|range| Range::new(0, 0).is_within(&range));
        if !is_quotient || !may_be_zero {
            return result;
        }
        // A division of bits by zero has the value that SMT-LIB gives it.
        let is_negative = terms.int_lt(a, terms.integer(0));
        let by_zero = terms.ite(is_negative, terms.integer(1), terms.integer(-1));
        terms.ite(terms.eq(b, terms.integer(0)), by_zero, result)
    }

    fn bitwise(&mut self, op: BinaryOp, a: Term, b: Term, width: u32) -> Term {
        let (symbols, terms, range) =
            (self.symbols, &self.symbols.terms, Range::of_type(width, false));
        let result = symbols.apply(Function::Binary(op, width), &[a, b], Sort::Int, 0);
        let (le, sum) = (|x, y| terms.int_le(x, y), terms.int_add(a, b));
        let fact = match op {
            BinaryOp::And => terms.and(le(result, a), le(result, b)),
            BinaryOp::Or => terms.all([le(a, result), le(b, result), le(result, sum)]),
            BinaryOp::Xor => {
                terms.and(le(result, sum), terms.eq(terms.eq(a, b), le(result, terms.integer(0))))
            }
            _ => {
                let halves = le(terms.int_mul(result, terms.integer(2)), a);
                terms.ite(le(terms.integer(1), b), halves, terms.eq(result, a))
            }
        };
        let applies = terms.and(range.contains(terms, a), range.contains(terms, b));
        symbols.set_fact(
            result,
            terms.and(range.contains(terms, result), terms.implies(applies, fact)),
        );
        let range = match (op, self.of(b)) {
            (BinaryOp::And, Some(mask)) => Range::new(0, mask.high),
            _ => range,
        };
        self.learn(result, Some(range))
    }
}

/// How many bits a mask of the lowest ones has.
fn low_mask(value: Option<BigInt>) -> Option<u32> {
    let next = u128::try_from(value? + 1).ok()?;
    (next > 1 && next.is_power_of_two()).then(|| next.trailing_zeros())
}
