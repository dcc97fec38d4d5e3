//! The ranges that integer terms have on one path. They tell where nothing wraps.
//!
//! A bit-vector is modelled by any integer that is congruent to it, and is brought into the range
//! of a type only where an operator reads it as signed or as unsigned.

use num_bigint::BigInt;
use num_integer::Integer;
use quod_logic::{Kind, Sort, Term, Terms};
use rustc_hash::FxHashMap;

use super::symbols::Symbols;
use crate::transitions::Linear;

/// How deep in a term choices are looked into.
const MAX_DEPTH: u32 = 4;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Range {
    pub low: BigInt,
    pub high: BigInt,
}

impl Range {
    pub fn new(low: impl Into<BigInt>, high: impl Into<BigInt>) -> Range {
        Range { low: low.into(), high: high.into() }
    }

    pub fn of_type(width: u32, is_signed: bool) -> Range {
        let count = BigInt::from(1) << width;
        let low = if is_signed { -(&count >> 1_u32) } else { BigInt::ZERO };
        Range { high: &low + count - 1, low }
    }

    pub fn contains(&self, terms: &Terms, term: Term) -> Term {
        let [low, high] = [&self.low, &self.high].map(|end| terms.integer(end.clone()));
        terms.and(terms.int_le(low, term), terms.int_le(term, high))
    }

    pub fn is_within(&self, other: &Range) -> bool {
        other.low <= self.low && self.high <= other.high
    }

    pub fn hull(&self, other: &Range) -> Range {
        Range::new((&self.low).min(&other.low).clone(), (&self.high).max(&other.high).clone())
    }

    fn meet(&self, other: &Range) -> Range {
        Range::new((&self.low).max(&other.low).clone(), (&self.high).min(&other.high).clone())
    }

    pub fn times(&self, other: &Range) -> Range {
        let scaled = |by: &BigInt| {
            let (a, b) = (&self.low * by, &self.high * by);
            if a <= b { Range::new(a, b) } else { Range::new(b, a) }
        };
        scaled(&other.low).hull(&scaled(&other.high))
    }

    fn plus(&self, other: &Range) -> Range {
        Range::new(&self.low + &other.low, &self.high + &other.high)
    }

    fn exactly(value: i128) -> Range {
        Range::new(value, value)
    }
}

#[derive(Clone)]
pub struct Ranges<'a> {
    pub symbols: &'a Symbols,
    /// By a sum with no constant and no common factor, whose first factor is positive.
    learnt: FxHashMap<Term, Range>,
}

impl<'a> Ranges<'a> {
    pub fn new(symbols: &'a Symbols) -> Self {
        Self { symbols, learnt: FxHashMap::default() }
    }

    pub fn size(&self) -> usize {
        self.learnt.len()
    }

    pub fn of(&self, term: Term) -> Option<Range> {
        self.at_depth(term, 0)
    }

    pub fn fits(&self, term: Term, width: u32, is_signed: bool) -> bool {
        self.of(term).is_some_and(|range| range.is_within(&Range::of_type(width, is_signed)))
    }

    fn at_depth(&self, term: Term, depth: u32) -> Option<Range> {
        let linear = Linear::of(&self.symbols.terms, term);
        let constant = Range::exactly(linear.constant);
        let by_parts = linear.parts.iter().try_fold(constant.clone(), |sum, &(part, factor)| {
            Some(sum.plus(&self.of_part(part, depth)?.times(&Range::exactly(factor))))
        });
        let as_whole = self.key(&linear).and_then(|(key, factor)| {
            Some(self.learnt.get(&key)?.times(&Range::exactly(factor)).plus(&constant))
        });
        tighter(by_parts, as_whole)
    }

    fn of_part(&self, part: Term, depth: u32) -> Option<Range> {
        let terms = &self.symbols.terms;
        let learnt = self.learnt.get(&part).cloned();
        let own = match terms.kind(part) {
            Kind::Const(_) => terms.integer_value(part).map(|it| Range::new(it.clone(), it)),
            Kind::Symbol(symbol) => self.symbols.range(symbol),
            Kind::Ite(_, a, b) if depth < MAX_DEPTH && learnt.is_none() => self
                .at_depth(a, depth + 1)
                .and_then(|a| Some(a.hull(&self.at_depth(b, depth + 1)?))),
            _ => None,
        };
        tighter(own, learnt)
    }

    /// The sum without its constant is the key times the factor.
    fn key(&self, linear: &Linear) -> Option<(Term, i128)> {
        let common = linear.parts.iter().fold(0, |common, part| part.1.gcd(&common));
        let factor = common * linear.parts.first()?.1.signum();
        let parts = linear.parts.iter().map(|&(part, own)| (part, own / factor)).collect();
        Some((Linear { parts, constant: 0 }.term(&self.symbols.terms, Sort::Int), factor))
    }

    /// Notes that `term` is in `range` on each execution that takes this path. Gives it back.
    pub fn learn(&mut self, term: Term, range: Option<Range>) -> Term {
        let linear = Linear::of(&self.symbols.terms, term);
        if let (Some((key, factor)), Some(range)) = (self.key(&linear), range) {
            let shifted = range.plus(&Range::exactly(-linear.constant));
            let (scaled, by) =
                (shifted.times(&Range::exactly(factor.signum())), factor.abs().into());
            let range = Range::new(scaled.low.div_ceil(&by), scaled.high.div_floor(&by));
            self.learnt.entry(key).and_modify(|old| *old = old.meet(&range)).or_insert(range);
        }
        term
    }

    /// Keeps what holds on both paths.
    pub fn join(&mut self, other: &Ranges<'_>) {
        self.learnt.retain(|key, range| {
            other.learnt.get(key).map(|theirs| *range = range.hull(theirs)).is_some()
        });
    }

    /// The number of this type that is congruent to `term`.
    pub fn read(&mut self, term: Term, width: u32, is_signed: bool) -> Term {
        let (terms, target) = (&self.symbols.terms, Range::of_type(width, is_signed));
        let count = BigInt::from(1) << width;
        let [low, high, modulus] =
            [&target.low, &target.high, &count].map(|it| terms.integer(it.clone()));
        let near = Range::new(&target.low - &count, &target.high + &count);
        let wrapped = match self.of(term) {
            Some(range) if range.is_within(&target) => return term,
            Some(range) if range.is_within(&near) => {
                let is_above =
                    terms.and((range.high > target.high).into(), terms.int_lt(high, term));
                let is_below = terms.and((range.low < target.low).into(), terms.int_lt(term, low));
                let raised = terms.ite(is_below, terms.int_add(term, modulus), term);
                terms.ite(is_above, terms.int_sub(term, modulus), raised)
            }
            _ => {
                let turns = self.shifted_right(terms.int_sub(term, low), width);
                terms.int_sub(term, terms.int_mul(turns, modulus))
            }
        };
        self.learn(wrapped, Some(target))
    }

    /// The result of arithmetic. In a cycle, one that fits its type only for what has been learnt
    /// on the path, as from a check, is any value of the type where it does not fit after all.
    pub fn overflowing(&mut self, exact: Term, width: u32) -> Term {
        let is_doubtful = self.symbols.is_in_cycle.get()
            && self.fits(exact, width, true)
            && !Ranges::new(self.symbols).fits(exact, width, true);
        if !is_doubtful {
            return exact;
        }
        let result = self.symbols.terms.int_add(exact, self.symbols.excess(exact, width));
        self.learn(result, self.of(exact))
    }

    /// `term` over a power of two, rounded down.
    pub fn shifted_right(&mut self, term: Term, bits: u32) -> Term {
        let (terms, range) = (&self.symbols.terms, self.of(term));
        let divisor = terms.integer(BigInt::from(1) << bits);
        let may_be_negative = range.as_ref().is_none_or(|range| range.low < BigInt::ZERO);
        let is_negative = terms.and(may_be_negative.into(), terms.int_lt(term, terms.integer(0)));
        let lowered = terms.int_add(terms.int_sub(term, divisor), terms.integer(1));
        let [exact, rounded] = [term, lowered].map(|it| terms.int_div(it, divisor));
        let range = range.map(|range| Range::new(range.low >> bits, range.high >> bits));
        self.learn(terms.ite(is_negative, rounded, exact), range)
    }
}

fn tighter(a: Option<Range>, b: Option<Range>) -> Option<Range> {
    match (a, b) {
        (Some(a), Some(b)) => Some(a.meet(&b)),
        (a, b) => a.or(b),
    }
}
