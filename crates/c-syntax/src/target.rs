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
    /// Whether an enumeration has the narrowest type that holds its values.
    pub has_short_enums: bool,
    pub bit_fields: BitFieldRule,
}

/// How the declared type of a bit-field affects the layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BitFieldRule {
    /// It stays within a unit of its type, and if it has a name it aligns the record.
    SystemV,
    /// Likewise, but it aligns the record even with no name.
    Arm,
    /// Its type is of no account.
    Dense,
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
        has_short_enums: false,
        bit_fields: BitFieldRule::SystemV,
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

    const MIPS: Self = Self {
        triple: "mips-linux-gnu",
        cc_flags: &[],
        byte_order: ByteOrder::Big,
        long_long: layout(8, 8),
        double: layout(8, 8),
        long_double: layout(8, 8),
        long_double_format: FloatFormat::Double,
        max_align: 8,
        wchar_type: IntKind::Int,
        ..Self::ILP32
    };

    const ARM_LINUX: Self = Self {
        triple: "arm-linux-gnueabihf",
        byte_order: ByteOrder::Little,
        char_is_signed: false,
        wchar_type: IntKind::UInt,
        bit_fields: BitFieldRule::Arm,
        ..Self::MIPS
    };

    const ARM: Self = Self { triple: "arm-none-eabi", has_short_enums: true, ..Self::ARM_LINUX };

    const RISCV32: Self = Self {
        triple: "riscv32-unknown-elf",
        byte_order: ByteOrder::Little,
        char_is_signed: false,
        long_double: layout(16, 16),
        long_double_format: FloatFormat::Quad,
        max_align: 16,
        ..Self::MIPS
    };

    const MSP430: Self = Self {
        triple: "msp430-elf",
        byte_order: ByteOrder::Little,
        int: layout(2, 2),
        long: layout(4, 2),
        long_long: layout(8, 2),
        pointer: layout(2, 2),
        double: layout(8, 2),
        long_double: layout(8, 2),
        max_align: 2,
        ..Self::MIPS
    };

    const AVR: Self = Self {
        triple: "avr",
        // Without it, avr-libc's `assert` is a plain call of `abort`.
        cc_flags: &["-D__ASSERT_USE_STDERR"],
        short: layout(2, 1),
        int: layout(2, 1),
        long: layout(4, 1),
        long_long: layout(8, 1),
        pointer: layout(2, 1),
        double: layout(4, 1),
        long_double: layout(4, 1),
        long_double_format: FloatFormat::Single,
        max_align: 1,
        bit_fields: BitFieldRule::Dense,
        ..Self::MSP430
    };

    pub const ALL: [Self; 10] = [
        Self::LP64,
        Self::ILP32,
        Self::ARM,
        Self { triple: "armeb-none-eabi", byte_order: ByteOrder::Big, ..Self::ARM },
        Self::ARM_LINUX,
        Self::MIPS,
        Self { triple: "mipsel-linux-gnu", byte_order: ByteOrder::Little, ..Self::MIPS },
        Self::RISCV32,
        Self::MSP430,
        Self::AVR,
    ];

    /// Other systems and ABIs on these processors lay types out differently.
    pub fn named(triple: &str) -> Option<Self> {
        let is_telling = |part: &&str| !["pc", "unknown", "none", "elf"].contains(part);
        let parts: Vec<_> = triple.split('-').filter(is_telling).collect();
        let (&processor, system) = parts.split_first()?;
        let is_linux = matches!(system, ["linux"] | ["linux", "gnu" | "musl"]);
        let version = ["arm", "thumb"].into_iter().find_map(|it| processor.strip_prefix(it));
        let is_arm =
            version.is_some_and(|it| it.is_empty() || it.starts_with('v') && !it.ends_with("eb"));
        let canonical = match (processor, system) {
            ("x86_64" | "amd64", _) if is_linux => "x86_64-linux-gnu",
            ("i386" | "i486" | "i586" | "i686", _) if is_linux => "i386-linux-gnu",
            (_, ["eabi" | "eabihf"]) if is_arm => "arm-none-eabi",
            ("armeb" | "thumbeb", ["eabi" | "eabihf"]) => "armeb-none-eabi",
            (_, ["linux", "gnueabi" | "gnueabihf" | "musleabi" | "musleabihf"]) if is_arm => {
                "arm-linux-gnueabihf"
            }
            ("mips", _) if is_linux || system.is_empty() => "mips-linux-gnu",
            ("mipsel", _) if is_linux || system.is_empty() => "mipsel-linux-gnu",
            ("riscv32", _) if is_linux || system.is_empty() => "riscv32-unknown-elf",
            ("msp430", []) => "msp430-elf",
            ("avr", []) => "avr",
            _ => return None,
        };
        Self::ALL.into_iter().find(|it| it.triple == canonical)
    }

    /// What a compiler's flag makes of it; `None` if the flag may change what Quod does not model.
    pub fn with_flag(self, flag: &str) -> Option<Self> {
        let is_arm = self.bit_fields == BitFieldRule::Arm;
        // These choose macros and instructions, and leave the types alone.
        let processors = ["-mcpu=", "-mmcu=", "-march=", "-mtune=", "-mfpu=", "-mfloat-abi="];
        Some(match flag {
            "-funsigned-char" | "-fno-signed-char" => Self { char_is_signed: false, ..self },
            "-fsigned-char" | "-fno-unsigned-char" => Self { char_is_signed: true, ..self },
            "-fshort-enums" => Self { has_short_enums: true, ..self },
            "-fno-short-enums" => Self { has_short_enums: false, ..self },
            "-mbig-endian" if is_arm => Self { byte_order: ByteOrder::Big, ..self },
            "-mlittle-endian" if is_arm => Self { byte_order: ByteOrder::Little, ..self },
            "-mthumb" | "-marm" | "-mthumb-interwork" | "-mabi=aapcs" if is_arm => self,
            "-mabi=ilp32" | "-mabi=ilp32f" | "-mabi=ilp32d"
                if self.triple == Self::RISCV32.triple =>
            {
                self
            }
            _ if !self.is_x86() && processors.iter().any(|it| flag.starts_with(it)) => self,
            _ => return None,
        })
    }

    /// Whether the programs that Quod writes for a native run can be built for it.
    pub fn is_x86(&self) -> bool {
        self.long_double_format == FloatFormat::X87
    }

    pub fn int_bits(&self) -> u32 {
        self.int.size as u32 * 8
    }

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
            Double if self.double.size == 4 => FloatFormat::Single,
            Double | Float64 | Float32x => FloatFormat::Double,
            LongDouble | Float64x => self.long_double_format,
            Float128 => FloatFormat::Quad,
        }
    }

    pub fn float_layout(&self, kind: FloatKind) -> Layout {
        match self.float_format(kind) {
            FloatFormat::Half => self.short,
            FloatFormat::Single => layout(4, self.max_align.min(4)),
            FloatFormat::Double => layout(8, self.double.align),
            FloatFormat::X87 => self.long_double,
            FloatFormat::Quad => layout(16, 16),
        }
    }
}
