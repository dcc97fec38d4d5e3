//! The bridge between terms, which wrap around, and relations, which do not (after Miné, 2006).

use quod_logic::{BinaryOp, IntegerOp, Kind, Symbol, Term, Terms, UnaryOp, signed};

use super::{Envelope, Form, INFINITE};
use crate::numbers::Reading::{Signed, Unsigned};
use crate::numbers::{Range, Reading, gcd};

/// A set of states in which terms can be read as linear forms. It supplies the first eight methods.
pub trait Linearise<const N: usize> {
    fn terms(&self) -> &Terms;

    /// The shape of a term, while there is fuel to look at it.
    fn visit(&self, term: Term) -> Option<Kind>;

    /// Whether linear forms are of any use to it.
    fn is_relational(&self) -> bool;

    /// Covers the values of a term; for a pointer, its offsets.
    fn values(&self, term: Term) -> Range;

    /// The value that a condition has in all the states, if that is known.
    fn decide(&self, condition: Term) -> Option<bool>;

    /// The number that the symbol stands for in forms.
    fn reading(&self, symbol: Symbol) -> Reading;

    /// A form that equals that number.
    fn form_of(&self, symbol: Symbol) -> Option<Form<N>>;

    /// The search for it may end at one that is `enough`.
    fn upper_bound(&self, form: &Form<N>, enough: i128) -> i128;

    fn maximum(&self, number: &Envelope<N>, enough: i128) -> i128 {
        let enough = enough.saturating_mul(number.scale).saturating_add(number.scale - 1);
        let most = self.upper_bound(&number.high, enough);
        if number.scale == 1 || most == INFINITE { most } else { most.div_euclid(number.scale) }
    }

    fn is_at_most(&self, number: &Envelope<N>, limit: i128) -> bool {
        self.maximum(number, limit) <= limit
    }

    /// The number that the term, of at most 64 bits, stands for in this reading.
    fn exactly(&self, term: Term, reading: Reading) -> Envelope<N> {
        let width = self.terms().width(term);
        let ((least, most), size) = (reading.limits(width), 1_i128 << width);
        let form = self.is_relational().then(|| self.linearised(term)).flatten();
        let fits = |form: &Envelope<N>| {
            self.is_at_most(form, most) && self.is_at_most(&form.negated(), -least)
        };
        let forms = form.filter(Envelope::has_symbols).into_iter();
        forms
            .flat_map(|form| [0, size, -size].into_iter().map(move |shift| form.offset(shift)))
            .find(fits)
            .unwrap_or_else(|| Envelope::between(self.values(term).bounds(reading)))
    }

    /// `a - b`, without wrapping, if relations may know more of it than ranges do.
    fn difference(&self, a: Term, b: Term, reading: Reading) -> Option<Envelope<N>> {
        self.is_relational().then(|| self.exactly(a, reading).minus(&self.exactly(b, reading)))?
    }

    /// The reading in which the term is likeliest to be linear.
    fn reading_of(&self, term: Term) -> Reading {
        match self.visit(term) {
            Some(Kind::Symbol(symbol)) => self.reading(symbol),
            Some(Kind::Binary(_, a, _)) => self.reading_of(a),
            _ => Signed,
        }
    }

    /// Some number whose low bits are the term's.
    fn congruent(&self, term: Term) -> Envelope<N> {
        self.linearised(term).unwrap_or_else(|| {
            let range = self.values(term);
            let (a, b) = (range.bounds(Signed), range.bounds(Unsigned));
            Envelope::between(if a.1 - a.0 <= b.1 - b.0 { a } else { b })
        })
    }

    fn linearised(&self, term: Term) -> Option<Envelope<N>> {
        use BinaryOp::*;
        let (terms, kind) = (self.terms(), self.visit(term)?);
        if kind.operands().any(|operand| terms.width(operand) > Range::MAX_WIDTH) {
            return None;
        }
        let constant = |term| Some(signed(self.values(term).value()?, terms.width(term)));
        let is_at_least = |term, least| self.values(term).bounds(Signed).0 >= least;
        match kind {
            Kind::Symbol(symbol) => self.form_of(symbol).map(Envelope::from),
            Kind::Unary(UnaryOp::OffsetOf | UnaryOp::Extract(0), a)
            | Kind::Binary(Pointer, _, a) => self.linearised(a),
            Kind::Ite(condition, a, b) => {
                self.linearised(if self.decide(condition)? { a } else { b })
            }
            Kind::Unary(UnaryOp::Neg, a) => Some(self.congruent(a).negated()),
            Kind::Unary(UnaryOp::Not, a) => Some(self.congruent(a).negated().offset(-1)),
            Kind::Unary(UnaryOp::ZeroExtend, a) => Some(self.exactly(a, Unsigned)),
            Kind::Unary(UnaryOp::SignExtend, a) => Some(self.exactly(a, Signed)),
            Kind::Unary(UnaryOp::Extract(low), a) => {
                self.exactly(a, self.reading_of(a)).divided(1 << low, (0, (1 << low) - 1))
            }
            Kind::Binary(Add, a, b) => self.congruent(a).plus(&self.congruent(b)),
            Kind::Binary(Sub, a, b) => self.congruent(a).minus(&self.congruent(b)),
            Kind::Binary(Mul, a, b) => match constant(b) {
                Some(k) => self.congruent(a).times(k),
                None => self.congruent(b).times(constant(a)?),
            },
            Kind::Binary(op @ (UDiv | SDiv), a, b) => {
                let (k, reading) =
                    (constant(b).filter(|&k| k > 0)?, if op == SDiv { Signed } else { Unsigned });
                let dividend = self.exactly(a, reading);
                let numbers = self.values(a).hull(reading);
                let most = if gcd(numbers.low, numbers.stride) % k == 0 { 0 } else { k - 1 };
                let is_natural = numbers.low >= 0 || self.is_at_most(&dividend.negated(), 0);
                dividend.divided(k, (if is_natural { 0 } else { -most }, most))
            }
            Kind::Binary(URem, _, b) if constant(b).is_none() && !self.values(b).contains(0) => {
                Some(natural_up_to(self.exactly(b, Unsigned).offset(-1)))
            }
            Kind::Binary(SRem, a, b)
                if constant(b).is_none() && is_at_least(a, 0) && is_at_least(b, 1) =>
            {
                Some(natural_up_to(self.exactly(b, Signed).offset(-1)))
            }
            // A mask such as `size - 1`.
            Kind::Binary(And, a, b) if constant(b).is_none() => {
                let mask = [a, b].into_iter().find(|&side| terms.split_constant(side).1 != 0);
                Some(natural_up_to(self.exactly(mask.unwrap_or(b), Unsigned)))
            }
            _ => None,
        }
    }

    fn integer_difference(&self, a: Term, b: Term) -> Option<Envelope<N>> {
        self.is_relational().then(|| self.integer_form(a)?.minus(&self.integer_form(b)?))?
    }

    fn integer_constant(&self, term: Term) -> Option<i128> {
        self.values(term).hull(Signed).value()
    }

    fn integer_form(&self, term: Term) -> Option<Envelope<N>> {
        self.linear_integer(term).or_else(|| {
            let (low, high) = self.values(term).ends();
            low.zip(high).map(Envelope::between)
        })
    }

    fn linear_integer(&self, term: Term) -> Option<Envelope<N>> {
        let constant = |term| self.integer_constant(term);
        let (op, a, b) = match self.visit(term)? {
            Kind::Symbol(symbol) => return self.form_of(symbol).map(Envelope::from),
            Kind::Ite(condition, a, b) => {
                return self.linear_integer(if self.values(condition).value()? != 0 {
                    a
                } else {
                    b
                });
            }
            Kind::Binary(BinaryOp::Integer(op), a, b) => (op, a, b),
            _ => return None,
        };
        match op {
            IntegerOp::Add => self.integer_form(a)?.plus(&self.integer_form(b)?),
            IntegerOp::Sub => self.integer_form(a)?.minus(&self.integer_form(b)?),
            IntegerOp::Mul => match constant(b) {
                Some(k) => self.integer_form(a)?.times(k),
                None => self.integer_form(b)?.times(constant(a)?),
            },
            IntegerOp::Div => {
                let (k, dividend) = (constant(b).filter(|&k| k > 0)?, self.integer_form(a)?);
                let numbers = self.values(a).hull(Signed);
                let most = if gcd(numbers.low, numbers.stride) % k == 0 { 0 } else { k - 1 };
                let is_natural = numbers.low >= 0 || self.is_at_most(&dividend.negated(), 0);
                dividend.divided(k, (if is_natural { 0 } else { -most }, most))
            }
            IntegerOp::Rem if constant(b).is_none() => {
                let is_at_least = |term, least| self.values(term).bounds(Signed).0 >= least;
                let limit =
                    self.integer_form(b).filter(|_| is_at_least(a, 0) && is_at_least(b, 1))?;
                Some(Envelope { low: Form::constant(0), ..limit.offset(-1) })
            }
            IntegerOp::Rem | IntegerOp::Lt => None,
        }
    }
}

fn natural_up_to<const N: usize>(limit: Envelope<N>) -> Envelope<N> {
    Envelope { low: Form::constant(0), ..limit }
}
