//! What a domain knows, and the terms that say it.

use quod_logic::{Sort, Symbol, Term, Terms};

use super::{Number, Row};
use crate::numbers::Range;
use crate::numbers::Reading::{Signed, Unsigned};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fact {
    Within(Symbol, Range),
    /// The symbol has one of these values.
    Among(Symbol, Vec<u128>),
    /// The form is at most zero.
    AtMost(Row),
    Zero(Row),
    /// This many low bits of the form are zero.
    WrapsToZero(Row, u32),
}

impl Fact {
    pub fn symbols(&self) -> Vec<Symbol> {
        match self {
            Fact::Within(symbol, _) | Fact::Among(symbol, _) => vec![*symbol],
            Fact::AtMost(form) | Fact::Zero(form) | Fact::WrapsToZero(form, _) => {
                form.terms().map(|term| term.0).collect()
            }
        }
    }

    /// Conditions that follow from it. They leave out what would be costly for a solver, such as
    /// a stride of bit-vectors that is no power of two.
    pub fn terms(&self, terms: &Terms, numbers: &dyn Fn(Symbol) -> Number) -> Vec<Term> {
        let writer = Writer { terms, numbers };
        match *self {
            Fact::Within(symbol, range) => writer.range(writer.number(symbol), range),
            Fact::Among(symbol, ref values) => {
                let (number, sort) = (writer.number(symbol), numbers(symbol).sort);
                vec![terms.any(values.iter().map(|&it| terms.eq(number, terms.constant(sort, it))))]
            }
            Fact::AtMost(form) => Vec::from_iter(writer.relation(form, false, None)),
            Fact::Zero(form) => Vec::from_iter(writer.relation(form, true, None)),
            Fact::WrapsToZero(form, bits) => {
                Vec::from_iter(writer.relation(form, true, Some(bits)))
            }
        }
    }
}

struct Writer<'a> {
    terms: &'a Terms,
    numbers: &'a dyn Fn(Symbol) -> Number,
}

impl Writer<'_> {
    /// For a pointer, its offset.
    fn number(&self, symbol: Symbol) -> Term {
        let sort = (self.numbers)(symbol).sort;
        let term = self.terms.symbol(symbol, sort);
        if sort.is_pointer() { self.terms.offset_of(term) } else { term }
    }

    fn range(&self, number: Term, range: Range) -> Vec<Term> {
        let (terms, width) = (self.terms, range.width());
        if terms.sort(number) == Sort::Int {
            return self.integers(number, range);
        } else if let Some(bits) = range.value() {
            return vec![terms.eq(number, terms.constant(terms.sort(number), bits))];
        } else if range.is_wide() || terms.sort(number) == Sort::Bool {
            return Vec::new();
        }
        let (numbers, int) = (range.hull(Signed), |value| terms.int(width, value));
        let mut facts =
            vec![terms.sle(int(numbers.low), number), terms.sle(number, int(numbers.high))];
        if range.parts(Signed).count() == 2 {
            let (low, high) = range.bounds(Unsigned);
            facts.extend([terms.ule(int(low), number), terms.ule(number, int(high))]);
        }
        let fixed = numbers.stride.trailing_zeros();
        if (1..width).contains(&fixed) {
            facts.push(terms.eq(terms.extract(number, 0, fixed), terms.int(fixed, numbers.low)));
        }
        facts
    }

    fn integers(&self, number: Term, range: Range) -> Vec<Term> {
        let (terms, numbers, (low, high)) = (self.terms, range.hull(Signed), range.ends());
        if let Some(value) = low.filter(|_| low == high) {
            return vec![terms.eq(number, terms.integer(value))];
        }
        let mut facts = Vec::from_iter(low.map(|low| terms.int_le(terms.integer(low), number)));
        facts.extend(high.map(|high| terms.int_le(number, terms.integer(high))));
        if numbers.stride > 1 {
            let aligned =
                terms.int_sub(number, terms.integer(numbers.low.rem_euclid(numbers.stride)));
            facts.push(terms.is_zero(terms.int_rem(aligned, terms.integer(numbers.stride))));
        } else if numbers.low < 0 && numbers.high > 0 && !range.contains(0) {
            facts.push(terms.not(terms.is_zero(number)));
        }
        facts
    }

    /// That `form` is at most zero, or is zero: in these low bits, or else where nothing wraps.
    fn relation(&self, form: Row, is_equation: bool, bits: Option<u32>) -> Option<Term> {
        let (terms, sort) = (self.terms, |symbol| (self.numbers)(symbol).sort);
        let (first, leading) = form.terms().next()?;
        let form = if is_equation && leading < 0 { form.negated() } else { form };
        let is_unbounded = sort(first) == Sort::Int;
        let is_alike = |it: Sort| it != Sort::Bool && (it == Sort::Int) == is_unbounded;
        form.terms().all(|(symbol, _)| is_alike(sort(symbol))).then_some(())?;
        if is_unbounded {
            let mut sides = [form.constant, -form.constant].map(|k| terms.integer(k.max(0)));
            for (symbol, factor) in form.terms() {
                let side = &mut sides[usize::from(factor < 0)];
                let multiple = terms.int_mul(self.number(symbol), terms.integer(factor.abs()));
                *side = terms.int_add(*side, multiple);
            }
            let [left, right] = sides;
            return Some(if is_equation {
                terms.eq(left, right)
            } else {
                terms.int_le(left, right)
            });
        }
        let sizes = form.terms().map(|(symbol, factor)| factor.abs() << sort(symbol).width());
        let width = bits.unwrap_or((sizes.sum::<i128>() + form.constant.abs()).ilog2() + 2);
        let mut sides = [form.constant, -form.constant].map(|k| terms.int(width, k.max(0)));
        for (symbol, factor) in form.terms() {
            let is_signed = (self.numbers)(symbol).reading == Signed;
            let number = terms.resize(self.number(symbol), width, is_signed);
            let side = &mut sides[usize::from(factor < 0)];
            *side = terms.add(*side, terms.mul(number, terms.int(width, factor.abs())));
        }
        Some(if is_equation { terms.eq(sides[0], sides[1]) } else { terms.sle(sides[0], sides[1]) })
    }
}
