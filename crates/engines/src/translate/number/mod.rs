//! Mathematical integers as terms: unbounded ones, or bit-vectors so wide that nothing wraps.

mod operations;
#[cfg(test)]
mod tests;

use num_bigint::BigInt;
use num_traits::{One, Signed, Zero};
use quod_logic::{Bounds, Kind, Sort, Term, Terms, UnaryOp, signed};

use super::Scope;

/// In a measure, the value that stands for an unknown one.
const UNKNOWN_MEASURE: u128 = 1 << 127;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Number {
    form: Form,
    /// Elsewhere the form says nothing, and its interval need not hold.
    pub known: Term,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Form {
    Constant(BigInt),
    Word { term: Term, is_signed: bool, interval: Interval },
    Unbounded(Term),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Interval {
    pub low: BigInt,
    pub high: BigInt,
}

#[derive(Clone, Copy)]
pub struct Arithmetic<'a> {
    pub terms: &'a Terms,
    /// Whether a choice between constants is an unbounded integer, or a bit-vector.
    pub prefers_integers: bool,
}

impl Interval {
    pub fn of_type(width: u32, is_signed: bool) -> Interval {
        let size = BigInt::one() << (width - u32::from(is_signed));
        Interval { low: if is_signed { -&size } else { BigInt::ZERO }, high: size - 1 }
    }

    fn around(values: impl IntoIterator<Item = BigInt>) -> Interval {
        let points = values.into_iter().map(|value| Interval { low: value.clone(), high: value });
        points.reduce(|a, b| a.join(&b)).unwrap_or_else(|| Interval::of_type(1, false))
    }

    pub fn join(&self, other: &Interval) -> Interval {
        let (low, high) = ((&self.low).min(&other.low), (&self.high).max(&other.high));
        Interval { low: low.clone(), high: high.clone() }
    }

    /// The fewest bits that hold it in two's complement.
    pub fn signed_width(&self) -> u32 {
        let bits = |end: &BigInt| if end.is_negative() { (!end).bits() } else { end.bits() };
        bits(&self.low).max(bits(&self.high)) as u32 + 1
    }

    fn fits(&self, width: u32, is_signed: bool) -> bool {
        match is_signed {
            true => self.signed_width() <= width,
            false => !self.low.is_negative() && self.high.bits() <= width.into(),
        }
    }

    /// A width and a sign that hold it: `usual` if that does, and otherwise those of C's types if
    /// they do, which the abstract domains understand.
    fn layout(&self, usual: u32) -> Option<(u32, bool)> {
        let widths = [usual, 32, 64, self.signed_width().min(128)].into_iter();
        let layouts = widths.filter(|&width| width > 0).flat_map(|w| [(w, true), (w, false)]);
        { layouts }.find(|&(width, is_signed)| self.fits(width, is_signed))
    }
}

impl Number {
    pub const UNKNOWN: Number = Number { form: Form::Constant(BigInt::ZERO), known: Term::FALSE };

    pub fn constant(value: impl Into<BigInt>) -> Number {
        Number { form: Form::Constant(value.into()), known: Term::TRUE }
    }

    pub fn value(&self) -> Option<&BigInt> {
        match &self.form {
            Form::Constant(value) if self.known != Term::FALSE => Some(value),
            _ => None,
        }
    }

    /// `None` for an unbounded integer.
    pub fn interval(&self) -> Option<Interval> {
        match &self.form {
            Form::Constant(value) => Some(Interval::around([value.clone()])),
            Form::Word { interval, .. } => Some(interval.clone()),
            Form::Unbounded(_) => None,
        }
    }
}

impl Arithmetic<'_> {
    pub fn integer(self, term: Term) -> Number {
        let form = self.terms.integer_value(term).map_or(Form::Unbounded(term), Form::Constant);
        Number { form, known: Term::TRUE }
    }

    pub fn word(self, term: Term, is_signed: bool, bounds: Bounds) -> Number {
        let width = self.terms.width(term);
        let (low, high) = match is_signed {
            _ if width > 64 => {
                return self.within(term, is_signed, Interval::of_type(width, is_signed));
            }
            true => bounds.range(),
            false => bounds.unsigned_range(width),
        };
        self.within(term, is_signed, Interval { low: low.into(), high: high.into() })
    }

    fn within(self, term: Term, is_signed: bool, interval: Interval) -> Number {
        match self.terms.value(term) {
            Some(bits) if is_signed => Number::constant(signed(bits, self.terms.width(term))),
            Some(bits) => Number::constant(bits),
            None if interval.low == interval.high => Number::constant(interval.low),
            None => Number { form: Form::Word { term, is_signed, interval }, known: Term::TRUE },
        }
    }

    pub fn only_where(self, number: Number, known: Term) -> Number {
        match self.terms.and(number.known, known) {
            Term::FALSE => Number::UNKNOWN,
            known => Number { known, ..number },
        }
    }

    /// The width of its bit-vector, or 0 if it has none.
    fn width(self, number: &Number) -> u32 {
        if let Form::Word { term, .. } = number.form { self.terms.width(term) } else { 0 }
    }

    /// The low bits of a number that has an interval.
    pub fn bits(self, number: &Number, width: u32) -> Term {
        match &number.form {
            Form::Constant(value) => {
                let low = value & BigInt::from(u128::MAX);
                self.terms.bits(width, low.try_into().unwrap_or_default())
            }
            &Form::Word { term, is_signed, .. } => self.terms.resize(term, width, is_signed),
            Form::Unbounded(_) => unreachable!("an unbounded integer has no bits"),
        }
    }

    /// The number as a term of sort `Int`.
    pub fn unbounded(self, number: &Number) -> Term {
        let terms = self.terms;
        match &number.form {
            Form::Constant(value) => terms.integer(value.clone()),
            &Form::Unbounded(term) => term,
            &Form::Word { term, is_signed, .. } => {
                let width = terms.width(term);
                (0..width).fold(terms.integer(0), |sum, bit| {
                    let sign = if is_signed && bit == width - 1 { -1 } else { 1 };
                    let weight = terms.integer(BigInt::from(sign) << bit);
                    let is_clear = terms.is_zero(terms.extract(term, bit, 1));
                    terms.int_add(sum, terms.ite(is_clear, terms.integer(0), weight))
                })
            }
        }
    }

    /// The number in at most `width` signed bits, and unknown where it does not fit in them.
    pub fn narrowed(self, number: &Number, width: u32) -> Number {
        let (terms, limits) = (self.terms, Interval::of_type(width, true));
        let Some(own) = number.interval() else { return Number::UNKNOWN };
        if own.fits(width, true) {
            return number.clone();
        }
        let interval = Interval { low: own.low.max(limits.low), high: own.high.min(limits.high) };
        if interval.low > interval.high {
            return Number::UNKNOWN;
        }
        let fits = self.is_within(number, &interval);
        let narrow = self.within(self.bits(number, width), true, interval);
        self.only_where(narrow, terms.and(number.known, fits))
    }

    /// It matters only where the number is known.
    pub fn is_within(self, number: &Number, interval: &Interval) -> Term {
        let [low, high] = [&interval.low, &interval.high].map(|end| Number::constant(end.clone()));
        let at_most = |a, b| self.compare(quod_ir::Operator::Le, a, b).0;
        self.terms.and(at_most(&low, number), at_most(number, &high))
    }

    pub fn to_measure(self, number: &Number) -> Term {
        let width = Scope::MEASURE.width();
        let number = self.narrowed(number, width - 1);
        let unknown = self.terms.bits(width, UNKNOWN_MEASURE);
        self.terms.ite(number.known, self.bits(&number, width), unknown)
    }

    pub fn of_measure(self, measure: Term) -> Number {
        let terms = self.terms;
        let (term, is_signed) = match terms.kind(measure) {
            Kind::Unary(UnaryOp::SignExtend, narrow) => (narrow, true),
            Kind::Unary(UnaryOp::ZeroExtend, narrow) => (narrow, false),
            _ => (measure, true),
        };
        let known = terms.ne(measure, terms.constant(Sort::Bits(128), UNKNOWN_MEASURE));
        self.only_where(self.word(term, is_signed, terms.bounds(term)), known)
    }

    fn is_nonzero(self, number: &Number) -> Term {
        self.terms
            .not(self.compare(quod_ir::Operator::Eq, number, &Number::constant(BigInt::zero())).0)
    }
}
