//! The shapes of types.

use crate::ids::id;
use crate::tree::SymbolId;
use crate::{Layout, Name};

id! {
    /// A type with its qualifiers. Typedefs are resolved.
    TypeId
}
id! { RecordId }
id! { EnumId }
id! {
    /// See [`Types::signature`](super::Types::signature).
    SignatureId
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    Void,
    /// [`Types::integer`](super::Types::integer) covers this and the next two.
    Int(IntKind),
    Enum(EnumId),
    /// The promoted value of a bit-field wider than `int`, which gcc computes with at its own
    /// width. No object has this type.
    BitInt(Integer),
    Float(FloatKind),
    Complex(TypeId),
    Pointer(TypeId),
    Array(TypeId, ArrayLength),
    Function(SignatureId),
    /// A structure or a union.
    Record(RecordId),
    /// An element type and a size in bytes. Every operation on one is `Unsupported`.
    Vector(TypeId, u32),
}

/// In order of rank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum IntKind {
    Bool,
    Char,
    SChar,
    UChar,
    Short,
    UShort,
    Int,
    UInt,
    Long,
    ULong,
    LongLong,
    ULongLong,
    Int128,
    UInt128,
}

/// In the order that the usual arithmetic conversions prefer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum FloatKind {
    Float16,
    Float,
    Float32,
    Float32x,
    Double,
    Float64,
    Float64x,
    LongDouble,
    Float128,
}

/// The width and sign of an integer type. `_Bool` is 8 unsigned bits that hold 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Integer {
    pub bits: u32,
    pub signed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ArrayLength {
    Fixed(u64),
    /// `[]`: an incomplete type, or a flexible array member.
    Unknown,
    /// The hidden `size_t` variable that a [`Binding`](crate::tree::Binding) sets.
    Variable(SymbolId),
    /// A variable length in a prototype, which is never evaluated.
    Unspecified,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Qualifiers(u8);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    pub result: TypeId,
    /// Unqualified, with arrays and functions adjusted to pointers. Empty without a prototype.
    pub parameters: Vec<TypeId>,
    pub variadic: bool,
    /// False for `f()` and for old-style definitions.
    pub has_prototype: bool,
}

#[derive(Clone, Debug)]
pub struct Record {
    pub tag: Option<Name>,
    pub is_union: bool,
    /// In order. Unnamed bit-fields are padding, and are not here.
    pub fields: Vec<Field>,
    /// `None` while the type is incomplete.
    pub layout: Option<Layout>,
    /// A `transparent_union`. A call converts its argument to the union itself.
    pub is_transparent: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Field {
    /// `None` for an anonymous structure or union.
    pub name: Option<Name>,
    pub ty: TypeId,
    /// In bytes. For a bit-field, the byte that holds its first bit.
    pub offset: u64,
    pub bits: Option<BitField>,
    pub align: u64,
}

/// `width` bits, starting `shift` (0 to 7) bits into the member's first byte. On a little-endian
/// target they count from the least significant bit. The sign is that of the member's type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BitField {
    pub shift: u32,
    pub width: u32,
}

#[derive(Clone, Debug)]
pub struct Enum {
    pub tag: Option<Name>,
    pub underlying: IntKind,
    pub is_complete: bool,
    pub enumerators: Vec<(Name, i128)>,
}

impl IntKind {
    pub(crate) const ALL: [Self; 14] = {
        use IntKind::*;
        [
            Bool, Char, SChar, UChar, Short, UShort, Int, UInt, Long, ULong, LongLong, ULongLong,
            Int128, UInt128,
        ]
    };
}

impl FloatKind {
    /// The type that a suffix names, in a constant and in the name of a builtin alike.
    pub(crate) fn of_suffix(suffix: &str) -> Option<Self> {
        Some(match suffix {
            "" => Self::Double,
            "f" => Self::Float,
            "l" => Self::LongDouble,
            "f16" => Self::Float16,
            "f32" => Self::Float32,
            "f32x" => Self::Float32x,
            "f64" => Self::Float64,
            "f64x" => Self::Float64x,
            "f128" | "q" => Self::Float128,
            _ => return None,
        })
    }

    pub(crate) const ALL: [Self; 9] = {
        use FloatKind::*;
        [Float16, Float, Float32, Float32x, Double, Float64, Float64x, LongDouble, Float128]
    };
}

impl Integer {
    /// The low bits of `value` that this type holds.
    pub fn truncate(self, value: u128) -> u128 {
        value & (u128::MAX >> (128 - self.bits))
    }

    /// The number that `bits` stand for. An `unsigned __int128` of 2^127 or more wraps.
    pub fn value(self, bits: u128) -> i128 {
        let unused = 128 - self.bits;
        if self.signed { (bits << unused) as i128 >> unused } else { self.truncate(bits) as i128 }
    }

    pub(crate) fn holds(self, value: i128) -> bool {
        self.value(value as u128) == value && (self.signed || value >= 0)
    }
}

impl Qualifiers {
    pub const NONE: Self = Self(0);
    pub const CONST: Self = Self(1);
    pub const VOLATILE: Self = Self(2);
    pub const RESTRICT: Self = Self(4);
    pub const ATOMIC: Self = Self(8);
    /// ACSL's `\ghost`, which every ghost variable has. It is never displayed.
    pub const GHOST: Self = Self(16);

    pub fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
}

impl std::ops::BitOr for Qualifiers {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Field {
    pub fn bit_offset(&self) -> u64 {
        self.offset * 8 + self.bits.map_or(0, |bits| u64::from(bits.shift))
    }
}
