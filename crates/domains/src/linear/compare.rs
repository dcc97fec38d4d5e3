//! Comparisons of terms, as ranges of their operands and linear inequalities.

use quod_logic::{BinaryOp, Term};

use super::{Envelope, Linearise};
use crate::numbers::Reading::Signed;
use crate::numbers::{Range, Reading};

/// A set of states that can be cut down by comparisons. It supplies the first two methods.
///
/// Each gives `None` if no state is left. Operands have at most 64 bits, or are unbounded.
pub trait Compare<const N: usize>: Linearise<N> {
    /// Keeps the states in which the term is in `wanted`.
    fn confine(&mut self, term: Term, wanted: Range) -> Option<()>;

    fn assume_at_most(&mut self, number: &Envelope<N>, limit: i128) -> Option<()>;

    /// `op` is equality or the order of unbounded integers.
    fn compare_integers(&mut self, op: BinaryOp, a: Term, b: Term, holds: bool) -> Option<()> {
        if op != BinaryOp::Eq {
            let (below, above) = if holds { (a, b) } else { (b, a) };
            let gap = i128::from(holds);
            let most = self.values(above).ends().1.map(|high| high - gap);
            self.confine(below, Range::integers_between(None, most))?;
            let least = self.values(below).ends().0.map(|low| low + gap);
            self.confine(above, Range::integers_between(least, None))?;
            if let Some(difference) = self.integer_difference(below, above) {
                self.assume_at_most(&difference, -gap)?;
            }
        } else {
            self.refine_equality(a, b, holds)?;
            if let Some(difference) = self.integer_difference(a, b) {
                self.assume_zero(&difference, holds)?;
            }
        }
        Some(())
    }

    /// `below + gap <= above`.
    fn assume_order(
        &mut self,
        below: Term,
        above: Term,
        gap: i128,
        reading: Reading,
    ) -> Option<()> {
        let width = self.terms().width(below);
        let most = self.values(above).bounds(reading).1 - gap;
        self.confine(below, Range::between(width, reading, i128::MIN, most))?;
        let least = self.values(below).bounds(reading).0 + gap;
        self.confine(above, Range::between(width, reading, least, i128::MAX))?;
        match self.difference(below, above, reading) {
            Some(difference) => self.assume_at_most(&difference, -gap),
            None => Some(()),
        }
    }

    fn assume_equality(&mut self, a: Term, b: Term, holds: bool) -> Option<()> {
        self.refine_equality(a, b, holds)?;
        let Some(difference) = self.difference(a, b, self.reading_of(a)) else { return Some(()) };
        self.assume_zero(&difference, holds)
    }

    fn refine_equality(&mut self, a: Term, b: Term, holds: bool) -> Option<()> {
        for (term, other) in [(a, b), (b, a)] {
            match self.values(other) {
                other if holds => self.confine(term, other)?,
                other => {
                    let Some(excluded) = other.value() else { continue };
                    self.confine(term, self.values(term).without(excluded))?
                }
            }
        }
        Some(())
    }

    fn assume_zero(&mut self, number: &Envelope<N>, holds: bool) -> Option<()> {
        if !holds {
            return self.assume_nonzero(number);
        }
        self.assume_at_most(number, 0)?;
        self.assume_at_most(&number.negated(), 0)
    }

    fn assume_nonzero(&mut self, number: &Envelope<N>) -> Option<()> {
        match [*number, number.negated()].iter().find(|side| self.is_at_most(side, 0)) {
            Some(side) => self.assume_at_most(side, -1),
            None => Some(()),
        }
    }

    fn assume_overflow(&mut self, test: BinaryOp, a: Term, b: Term, holds: bool) -> Option<()> {
        let width = self.terms().width(a);
        let (least, most) = Signed.limits(width);
        let result = self.is_relational().then(|| match test {
            BinaryOp::AddOverflows => self.exactly(a, Signed).plus(&self.exactly(b, Signed)),
            BinaryOp::SubOverflows => self.difference(a, b, Signed),
            _ => None,
        });
        if let Some(result) = result.flatten() {
            if holds {
                let fits =
                    self.is_at_most(&result, most) && self.is_at_most(&result.negated(), -least);
                return (!fits).then_some(());
            }
            self.assume_at_most(&result, most)?;
            self.assume_at_most(&result.negated(), -least)?;
        }
        if holds {
            return Some(());
        }
        for (term, other, is_left) in [(a, b, true), (b, a, false)] {
            let (low, high) = self.values(other).bounds(Signed);
            let (low, high) = match test {
                BinaryOp::AddOverflows => (least - high, most - low),
                BinaryOp::SubOverflows if is_left => (least + low, most + high),
                BinaryOp::SubOverflows => (low - most, high - least),
                _ if a == b => (-most.isqrt(), most.isqrt()),
                _ if low > 0 => (least / low, most / low),
                _ => continue,
            };
            self.confine(term, Range::between(width, Signed, low, high))?;
        }
        Some(())
    }
}
