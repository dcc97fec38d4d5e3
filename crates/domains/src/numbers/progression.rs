//! Strided intervals of mathematical integers.

use num_integer::Integer;

/// No meet gives a longer stride than this or its operands, and no endless progression has one.
pub(super) const MAX_STRIDE: i128 = 1 << 32;

/// `low`, `low + stride`, and so on up to `high`. The stride is 0 exactly if `low == high`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progression {
    pub low: i128,
    pub high: i128,
    pub stride: i128,
}

/// Most strides are tiny, where Euclid's method takes far fewer steps than the library's binary one.
pub fn gcd(a: i128, b: i128) -> i128 {
    let (mut a, mut b) = (a.abs(), b.abs());
    if a == 1 {
        return 1;
    }
    while b > 1 {
        (a, b) = (b, a % b);
    }
    if b == 1 { 1 } else { a }
}

impl Progression {
    pub fn single(value: i128) -> Self {
        Self { low: value, high: value, stride: 0 }
    }

    /// `low` is at most `high`.
    pub fn between(low: i128, high: i128) -> Self {
        Self::strided(low, high, 1)
    }

    fn strided(low: i128, high: i128, stride: i128) -> Self {
        Self { low, high, stride: if low == high { 0 } else { stride } }
    }

    /// The numbers from `low` to `high` that differ from `member` by a multiple of `stride`.
    pub fn congruent(low: i128, high: i128, member: i128, stride: i128) -> Option<Self> {
        let (low, high) = match stride {
            0 => (low.max(member), high.min(member)),
            1 => (low, high),
            _ => {
                (low + (member - low).rem_euclid(stride), high - (high - member).rem_euclid(stride))
            }
        };
        (low <= high).then(|| Self::strided(low, high, stride))
    }

    pub fn value(self) -> Option<i128> {
        (self.stride == 0).then_some(self.low)
    }

    pub fn count(self) -> i128 {
        (self.high - self.low) / self.stride.max(1) + 1
    }

    pub fn clip(self, low: i128, high: i128) -> Option<Self> {
        if low <= self.low && self.high <= high {
            return Some(self);
        }
        Self::congruent(low.max(self.low), high.min(self.high), self.low, self.stride)
    }

    pub fn join(self, other: Self) -> Self {
        let stride = gcd(gcd(self.stride, other.stride), self.low - other.low);
        Self::strided(self.low.min(other.low), self.high.max(other.high), stride)
    }

    /// Covers the common members, and is within `self`.
    pub fn meet(self, other: Self) -> Option<Self> {
        let common = gcd(self.stride, other.stride);
        if common > 1 && (self.low - other.low) % common != 0 {
            return None;
        }
        if common != self.stride
            && common != other.stride
            && let Some(both) = self.both_strides(other)
        {
            let (low, high) = (self.low.max(other.low), self.high.min(other.high));
            return Self::congruent(low, high, both.0, both.1);
        }
        match common == self.stride {
            true => other.clip(self.low, self.high),
            false => self.clip(other.low, other.high),
        }
    }

    /// The member and stride that agree with both, by the Chinese remainder theorem, unless that
    /// stride is very long.
    fn both_strides(self, other: Self) -> Option<(i128, i128)> {
        let bezout = self.stride.extended_gcd(&other.stride);
        let stride =
            (self.stride / bezout.gcd).checked_mul(other.stride).filter(|&it| it <= MAX_STRIDE)?;
        let steps = (other.low - self.low) / bezout.gcd % stride * bezout.x;
        Some((self.low + steps % stride * self.stride, stride))
    }

    pub fn shift(self, by: i128) -> Self {
        Self { low: self.low + by, high: self.high + by, ..self }
    }

    pub fn negated(self) -> Self {
        Self { low: -self.high, high: -self.low, ..self }
    }

    pub fn plus(self, other: Self) -> Self {
        let stride = gcd(self.stride, other.stride);
        Self::strided(self.low + other.low, self.high + other.high, stride)
    }

    /// The products must fit, as those of signed 64-bit numbers do.
    pub fn times(self, other: Self) -> Self {
        let stride = match (self.value(), other.value()) {
            (Some(k), _) => k.abs() * other.stride,
            (_, Some(k)) => k.abs() * self.stride,
            _ => gcd(self.stride, self.low) * gcd(other.stride, other.low),
        };
        let corners = self.corners(other, |a, b| a * b);
        Self::strided(corners.low, corners.high, stride)
    }

    /// The image under a function that is monotonic in each operand.
    pub fn corners(self, other: Self, function: impl Fn(i128, i128) -> i128) -> Self {
        let [a, b] = [other.low, other.high].map(|right| function(self.low, right));
        let [c, d] = [other.low, other.high].map(|right| function(self.high, right));
        Self::between(a.min(b).min(c).min(d), a.max(b).max(c).max(d))
    }

    /// The quotients by a positive number, rounded down.
    pub fn floor_divided(self, divisor: i128) -> Self {
        let stride = if self.stride % divisor == 0 { self.stride / divisor } else { 1 };
        Self::strided(self.low.div_euclid(divisor), self.high.div_euclid(divisor), stride)
    }

    /// The remainders, none negative, by a positive number.
    pub fn modulo(self, divisor: i128) -> Self {
        let base = self.low - self.low.rem_euclid(divisor);
        if self.high - base < divisor {
            return self.shift(-base);
        }
        let stride = gcd(self.stride, divisor);
        let low = self.low.rem_euclid(stride);
        Self::strided(low, low + divisor - stride, stride)
    }
}
