//! Strided intervals: the reduced product of intervals and congruences, once for each sign.

use crate::numbers::Range;
use crate::numeric::Number;
use crate::numeric::pointwise::{Entry, Values};
use crate::{Domain, Trie, Widening};

pub type Ranges = Trie<Strided>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Strided {
    number: Number,
    range: Range,
}

impl Domain for Strided {
    fn is_within(&self, other: &Self) -> bool {
        self.range.join(other.range) == other.range
    }

    fn join(&mut self, other: Self) {
        self.range = self.range.join(other.range);
    }

    fn widen(&mut self, other: &Self, how: Widening<'_>) -> bool {
        let widened = self.range.widen(other.range, how.thresholds);
        std::mem::replace(&mut self.range, widened) != widened
    }
}

impl Entry for Strided {
    fn is_any(&self) -> bool {
        self.range == self.number.any()
    }

    fn common(&self, other: &Self) -> Option<Self> {
        Some(Strided { range: self.number.meet(self.range, other.range)?, ..*self })
    }
}

impl Values for Strided {
    fn covering(number: Number, range: Range) -> Self {
        Strided { number, range }
    }

    fn to_range(&self) -> Range {
        self.number.normal(self.range)
    }
}
