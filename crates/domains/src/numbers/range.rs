//! The lattice of sets of bit-vectors.

use quod_logic::{mask, signed};

use super::{Progression, gcd};

/// Which number a bit-vector stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reading {
    Signed,
    Unsigned,
}

impl Reading {
    /// The least and greatest number of `width` bits, at most 64.
    pub fn limits(self, width: u32) -> (i128, i128) {
        match self {
            Self::Signed => (-1 << (width - 1), (1 << (width - 1)) - 1),
            Self::Unsigned => (0, (1 << width) - 1),
        }
    }
}

/// A progression of negative numbers and one of the others. Within each, the signed and unsigned
/// orders agree, so the pair serves both. A Boolean has width 1. Past 64 bits nothing is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    halves: [Half; 2],
    width: u8,
}

/// A [`Progression`] in half the space.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Half(i64, i64, i64);

impl Half {
    const EMPTY: Half = Half(0, -1, 0);

    fn of(numbers: Option<Progression>) -> Half {
        numbers.map_or(Half::EMPTY, |p| Half(p.low as i64, p.high as i64, p.stride as i64))
    }

    fn get(self) -> Option<Progression> {
        let Half(low, high, stride) = self;
        (low <= high).then(|| Progression {
            low: low.into(),
            high: high.into(),
            stride: stride.into(),
        })
    }
}

impl Range {
    pub const MAX_WIDTH: u32 = 64;

    pub fn empty(width: u32) -> Range {
        Range { halves: [Half::EMPTY; 2], width: width as u8 }
    }

    pub fn any(width: u32) -> Range {
        let (low, high) = Reading::Signed.limits(width.min(Self::MAX_WIDTH));
        let halves = [Progression::between(low, -1), Progression::between(0, high)];
        Range { halves: halves.map(|half| Half::of(Some(half))), width: width as u8 }
    }

    pub fn constant(width: u32, bits: u128) -> Range {
        if width > Self::MAX_WIDTH {
            return Range::any(width);
        }
        let (mut range, value) = (Range::empty(width), signed(bits, width) as i64);
        range.halves[usize::from(value >= 0)] = Half(value, value, 0);
        range
    }

    pub fn truth(value: Option<bool>) -> Range {
        value.map_or(Range::any(1), |value| Range::constant(1, value.into()))
    }

    /// The numbers from `low` to `high` that this reading has.
    pub fn between(width: u32, reading: Reading, low: i128, high: i128) -> Range {
        if width > Self::MAX_WIDTH {
            return Range::any(width);
        }
        let (least, most) = reading.limits(width);
        match (low.max(least), high.min(most)) {
            (low, high) if low > high => Range::empty(width),
            (low, high) => Range::wrapping(width, Progression::between(low, high)),
        }
    }

    /// The low `width` bits of these numbers.
    pub fn wrapping(width: u32, numbers: Progression) -> Range {
        if width > Self::MAX_WIDTH {
            return Range::any(width);
        }
        let ((least, most), size) = (Reading::Signed.limits(width), 1_i128 << width);
        let split = |numbers: Option<Progression>| {
            let half = |low, high| Half::of(numbers.and_then(|p| p.clip(low, high)));
            Range { halves: [half(least, -1), half(0, most)], width: width as u8 }
        };
        if numbers.high.saturating_sub(numbers.low) >= size {
            let (member, stride) = (numbers.low & (size - 1), gcd(numbers.stride, size));
            return split(Progression::congruent(least, most, member, stride));
        }
        let numbers = numbers.shift(signed(numbers.low as u128, width) - numbers.low);
        match numbers.high <= most {
            true => split(Some(numbers)),
            false => split(Some(numbers)).join(split(Some(numbers.shift(-size)))),
        }
    }

    pub fn width(self) -> u32 {
        self.width.into()
    }

    pub fn is_wide(self) -> bool {
        self.width() > Self::MAX_WIDTH
    }

    pub fn is_empty(self) -> bool {
        self.halves == [Half::EMPTY; 2]
    }

    /// The bits of its only member.
    pub fn value(self) -> Option<u128> {
        match self.halves {
            [Half::EMPTY, Half(a, b, _)] | [Half(a, b, _), Half::EMPTY] if a == b => {
                Some(a as u128 & mask(self.width()))
            }
            _ => None,
        }
    }

    pub fn contains(self, bits: u128) -> bool {
        !self.meet(Range::constant(self.width(), bits)).is_empty()
    }

    /// Its members, in at most two parts. It must not be wide.
    pub fn parts(self, reading: Reading) -> impl Iterator<Item = Progression> + Clone {
        let shift = if reading == Reading::Unsigned { 1 << self.width.min(64) } else { 0 };
        [self.halves[0].get().map(|p| p.shift(shift)), self.halves[1].get()].into_iter().flatten()
    }

    /// One progression that covers its members. Any covers an empty range.
    pub fn hull(self, reading: Reading) -> Progression {
        self.parts(reading).reduce(Progression::join).unwrap_or(Progression::single(0))
    }

    pub fn bounds(self, reading: Reading) -> (i128, i128) {
        let ends = self.parts(reading).map(|part| (part.low, part.high));
        ends.reduce(|(a, b), (c, d)| (a.min(c), b.max(d))).unwrap_or((0, 0))
    }

    fn combine(
        self,
        other: Range,
        half: impl Fn(Option<Progression>, Option<Progression>) -> Option<Progression>,
    ) -> Range {
        let halves = [0, 1].map(|i| match self.halves[i] == other.halves[i] {
            true => self.halves[i],
            false => Half::of(half(self.halves[i].get(), other.halves[i].get())),
        });
        Range { halves, ..self }
    }

    pub fn join(self, other: Range) -> Range {
        self.combine(other, |a, b| a.zip(b).map(|(a, b)| a.join(b)).or(a).or(b))
    }

    /// Covers the common members, and is within `self`.
    pub fn meet(self, other: Range) -> Range {
        self.combine(other, |a, b| a?.meet(b?))
    }

    /// Each bound that `other` passes moves on to a threshold (a signed number), or as far as the
    /// sign allows.
    pub fn widen(self, other: Range, thresholds: &[i128]) -> Range {
        self.combine(self.join(other), |old, new| {
            let (Some(old), Some(new)) = (old, new) else { return new };
            let (least, most) = Reading::Signed.limits(self.width());
            let (least, most) = if new.low < 0 { (least, -1) } else { (0, most) };
            let below = thresholds.iter().copied().filter(|&k| k <= new.low).fold(least, i128::max);
            let above = thresholds.iter().copied().filter(|&k| k >= new.high).fold(most, i128::min);
            let low = if new.low < old.low { below } else { old.low };
            let high = if new.high > old.high { above } else { old.high };
            Progression::congruent(low, high, new.low, new.stride)
        })
    }

    /// Without this member, if it is at an end of a part.
    pub fn without(self, bits: u128) -> Range {
        let value = signed(bits, self.width());
        let trim = |part: Progression| {
            part.clip(
                part.low + i128::from(part.low == value),
                part.high - i128::from(part.high == value),
            )
        };
        match self.is_wide() {
            true => self,
            false => {
                Range { halves: self.halves.map(|h| Half::of(h.get().and_then(trim))), ..self }
            }
        }
    }
}
