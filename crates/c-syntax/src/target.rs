//! The machine that a program is compiled for, as data.

use crate::types::{FloatKind, IntKind};

/// Size and alignment, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    pub size: u64,
    pub align: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ByteOrder {
    Little,
    Big,
}

/// The encoding of a floating-point value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum FloatFormat {
    Half,
    Single,
    Double,
    /// 80 bits, with an explicit integer bit; padded in memory.
    X87,
    Quad,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    pub triple: &'static str,
    /// What makes the compiler preprocess for this target.
    pub cc_flags: &'static [&'static str],
    pub byte_order: ByteOrder,
    pub char_is_signed: bool,
    pub short: Layout,
    pub int: Layout,
    pub long: Layout,
    pub long_long: Layout,
    pub has_int128: bool,
    pub pointer: Layout,
    pub double: Layout,
    pub long_double: Layout,
    pub long_double_format: FloatFormat,
    /// What a bare `aligned` attribute means.
    pub max_align: u64,
    pub size_type: IntKind,
    pub ptrdiff_type: IntKind,
    pub wchar_type: IntKind,
    /// Whether `va_list` is the x86-64 array of one structure, rather than a `char *`.
    pub va_list_is_array: bool,
}

const fn layout(size: u64, align: u64) -> Layout {
    Layout { size, align }
}

impl Target {
    /// x86-64 Linux.
    pub const LP64: Self = Self {
        triple: "x86_64-linux-gnu",
        cc_flags: &[],
        byte_order: ByteOrder::Little,
        char_is_signed: true,
        short: layout(2, 2),
        int: layout(4, 4),
        long: layout(8, 8),
        long_long: layout(8, 8),
        has_int128: true,
        pointer: layout(8, 8),
        double: layout(8, 8),
        long_double: layout(16, 16),
        long_double_format: FloatFormat::X87,
        max_align: 16,
        size_type: IntKind::ULong,
        ptrdiff_type: IntKind::Long,
        wchar_type: IntKind::Int,
        va_list_is_array: true,
    };

    /// i386 Linux.
    pub const ILP32: Self = Self {
        triple: "i386-linux-gnu",
        cc_flags: &["-m32"],
        long: layout(4, 4),
        long_long: layout(8, 4),
        has_int128: false,
        pointer: layout(4, 4),
        double: layout(8, 4),
        long_double: layout(12, 4),
        size_type: IntKind::UInt,
        ptrdiff_type: IntKind::Int,
        wchar_type: IntKind::Long,
        va_list_is_array: false,
        ..Self::LP64
    };

    pub fn pointer_bits(&self) -> u32 {
        self.pointer.size as u32 * 8
    }

    pub fn int_layout(&self, kind: IntKind) -> Layout {
        use IntKind::*;
        match kind {
            Bool | Char | SChar | UChar => layout(1, 1),
            Short | UShort => self.short,
            Int | UInt => self.int,
            Long | ULong => self.long,
            LongLong | ULongLong => self.long_long,
            Int128 | UInt128 => layout(16, 16),
        }
    }

    pub fn is_signed(&self, kind: IntKind) -> bool {
        use IntKind::*;
        match kind {
            Char => self.char_is_signed,
            SChar | Short | Int | Long | LongLong | Int128 => true,
            Bool | UChar | UShort | UInt | ULong | ULongLong | UInt128 => false,
        }
    }

    pub fn float_format(&self, kind: FloatKind) -> FloatFormat {
        use FloatKind::*;
        match kind {
            Float16 => FloatFormat::Half,
            Float | Float32 => FloatFormat::Single,
            Double | Float64 | Float32x => FloatFormat::Double,
            LongDouble | Float64x => self.long_double_format,
            Float128 => FloatFormat::Quad,
        }
    }

    pub fn float_layout(&self, kind: FloatKind) -> Layout {
        match self.float_format(kind) {
            FloatFormat::Half => layout(2, 2),
            FloatFormat::Single => layout(4, 4),
            FloatFormat::Double => self.double,
            FloatFormat::X87 => self.long_double,
            FloatFormat::Quad => layout(16, 16),
        }
    }
}
