//! Intervals (Cousot and Cousot, 1976). The limits of a bit-vector play the part of infinity.

use crate::numbers::Range;
use crate::numeric::Number;
use crate::numeric::pointwise::{Entry, Values};
use crate::{Domain, Trie, Widening};

pub type Intervals = Trie<Interval>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Interval {
    number: Number,
    low: i128,
    high: i128,
}

impl Domain for Interval {
    fn is_within(&self, other: &Self) -> bool {
        other.low <= self.low && self.high <= other.high
    }

    fn join(&mut self, other: Self) {
        (self.low, self.high) = (self.low.min(other.low), self.high.max(other.high));
    }

    fn widen(&mut self, other: &Self, how: Widening<'_>) -> bool {
        let (old, (least, most)) = (*self, self.number.limits());
        if other.low < old.low {
            self.low = how.below(other.low).unwrap_or(least).max(least);
        }
        if other.high > old.high {
            self.high = how.above(other.high).unwrap_or(most).min(most);
        }
        *self != old
    }

    /// Only bounds that were given up come back, so narrowing ends.
    fn narrow(&mut self, other: Self) -> bool {
        let (old, (least, most)) = (*self, self.number.limits());
        self.low = if old.low == least { other.low } else { old.low };
        self.high = if old.high == most { other.high } else { old.high };
        *self != old
    }
}

impl Entry for Interval {
    fn is_any(&self) -> bool {
        (self.low, self.high) == self.number.limits()
    }

    fn common(&self, other: &Self) -> Option<Self> {
        let (low, high) = (self.low.max(other.low), self.high.min(other.high));
        (low <= high).then_some(Interval { low, high, ..*self })
    }
}

impl Values for Interval {
    fn covering(number: Number, range: Range) -> Self {
        let (low, high) = number.bounds(range);
        Interval { number, low, high }
    }

    fn to_range(&self) -> Range {
        self.number.between(self.low, self.high)
    }
}
