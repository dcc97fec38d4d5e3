//! Congruences (Granger, 1989). A sum that may wrap keeps only the powers of two in its modulus.

use quod_logic::Sort;

use crate::numbers::{Progression, Range, gcd};
use crate::numeric::Number;
use crate::numeric::pointwise::{Entry, Values};
use crate::{Domain, Trie};

pub type Congruences = Trie<Congruence>;

/// The numbers that differ from `member` by a multiple of `modulus`. With 0, that is a constant.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Congruence {
    number: Number,
    member: i128,
    modulus: i128,
}

impl Congruence {
    fn new(number: Number, member: i128, modulus: i128) -> Self {
        Congruence { number, member: member.checked_rem_euclid(modulus).unwrap_or(member), modulus }
    }
}

/// A modulus only ever gives way to a divisor, so no chain is infinite.
impl Domain for Congruence {
    fn is_within(&self, other: &Self) -> bool {
        let mut both = *self;
        both.join(*other);
        both == *other
    }

    fn join(&mut self, other: Self) {
        let modulus = gcd(gcd(self.modulus, other.modulus), self.member - other.member);
        *self = Congruence::new(self.number, self.member, modulus);
    }
}

impl Entry for Congruence {
    fn is_any(&self) -> bool {
        self.modulus == 1
    }

    fn common(&self, other: &Self) -> Option<Self> {
        Some(Self::covering(self.number, self.number.meet(self.to_range(), other.to_range())?))
    }
}

impl Values for Congruence {
    fn covering(number: Number, range: Range) -> Self {
        let numbers = range.hull(number.reading);
        Congruence::new(number, numbers.low, numbers.stride)
    }

    fn to_range(&self) -> Range {
        let Congruence { number, member, modulus } = *self;
        if number.sort == Sort::Int {
            return Range::integers_congruent(member, modulus);
        }
        let (least, most) = number.limits();
        Progression::congruent(least, most, member, modulus)
            .map_or(number.any(), |numbers| Range::wrapping(number.sort.width(), numbers))
    }
}
