//! Sorts, and how their values are laid out in a `u128`.

use std::fmt;

/// The width of a pointer's object number.
pub const OBJECT_BITS: u32 = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Sort {
    /// 0 or 1.
    Bool,
    /// From 1 to 128 bits. A float is the bits of its encoding.
    Bits(u8),
    /// An object number and an offset of this many bits, at most 64; see [`pointer_value`].
    Pointer(u8),
    /// Any integer; see [`integer`](crate::integer).
    Int,
    /// A map from all integers to integers. A constant has its value at every index.
    Array,
}

impl Sort {
    pub const OBJECT: Sort = Sort::Bits(OBJECT_BITS as u8);

    pub fn bits(width: u32) -> Sort {
        debug_assert!((1..=128).contains(&width));
        Sort::Bits(width as u8)
    }

    pub fn pointer(offset_width: u32) -> Sort {
        debug_assert!((1..=64).contains(&offset_width));
        Sort::Pointer(offset_width as u8)
    }

    /// For a pointer, the width of its offset, which is also what it takes in memory.
    /// For an unbounded sort, the width of a code, which is no bound on the value.
    pub fn width(self) -> u32 {
        match self {
            Sort::Bool => 1,
            Sort::Bits(width) | Sort::Pointer(width) => width.into(),
            Sort::Int | Sort::Array => 128,
        }
    }

    /// Whether it has infinitely many values.
    pub fn is_unbounded(self) -> bool {
        matches!(self, Sort::Int | Sort::Array)
    }

    pub fn is_pointer(self) -> bool {
        matches!(self, Sort::Pointer(_))
    }

    /// Clears the bits that no value of this sort has.
    pub fn truncate(self, value: u128) -> u128 {
        match self {
            Sort::Pointer(_) => value & (mask(OBJECT_BITS) << 64 | mask(self.width())),
            _ => value & mask(self.width()),
        }
    }
}

impl fmt::Display for Sort {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Sort::Bool => write!(f, "bool"),
            Sort::Bits(width) => write!(f, "b{width}"),
            Sort::Pointer(width) => write!(f, "p{width}"),
            Sort::Int => write!(f, "int"),
            Sort::Array => write!(f, "array"),
        }
    }
}

/// The low `width` bits, for a width from 1 to 128.
#[inline]
pub fn mask(width: u32) -> u128 {
    u128::MAX >> (128 - width)
}

/// The two's-complement number that `width` bits stand for.
#[inline]
pub fn signed(value: u128, width: u32) -> i128 {
    (value << (128 - width)) as i128 >> (128 - width)
}

#[inline]
pub fn pointer_value(object: u32, offset: u64) -> u128 {
    u128::from(object) << 64 | u128::from(offset)
}

/// The object and the offset.
#[inline]
pub fn pointer_parts(value: u128) -> (u32, u64) {
    ((value >> 64) as u32, value as u64)
}
