//! Tokens and their spellings.

use crate::Name;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub kind: Tok,
    /// Meaningful only for an identifier.
    pub name: Name,
    /// Byte offsets into the text that was lexed.
    pub start: u32,
    pub end: u32,
}

#[rustfmt::skip]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tok {
    End, Identifier, Number, Character, String,
    // These never reach the parser.
    Comment, Directive, Stray, OpenComment, OpenQuote,

    LParen, RParen, LBracket, RBracket, LBrace, RBrace, Dot, Arrow, Ellipsis, Comma, Semicolon,
    Colon, Question, PlusPlus, MinusMinus, Amp, Star, Plus, Minus, Tilde, Bang, Slash, Percent,
    Shl, Shr, Lt, Gt, Le, Ge, EqEq, Ne, Caret, Pipe, AmpAmp, PipePipe,
    Assign, StarAssign, SlashAssign, PercentAssign, PlusAssign, MinusAssign, ShlAssign, ShrAssign,
    AmpAssign, CaretAssign, PipeAssign,

    // These come only from annotations. A `Builtin` is a word that starts with a backslash.
    AnnotationOpen, AnnotationClose, GhostOpen, GhostClose,
    Builtin, DotDot, Implies, Iff, CaretCaret, BitImplies, BitIff, Repeat,

    Typedef, Extern, Static, Auto, Register, ThreadLocal, Inline, Noreturn,
    Const, Volatile, Restrict, Atomic, Ghost, Alignas, Attribute,
    Void, Bool, Char, Short, Int, Long, Signed, Unsigned, Int128, Float, Double, Complex,
    Float16, Float32, Float32x, Float64, Float64x, Float80, Float128,
    Struct, Union, Enum, Typeof, AutoType, VaList,

    If, Else, While, Do, For, Switch, Case, Default, Goto, Break, Continue, Return, Asm, Label,
    Sizeof, Alignof, GnuAlignof, Generic, StaticAssert, Extension, Real, Imag, FunctionName,
}

/// What `-std` changes about the language.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Dialect {
    pub gnu: bool,
    pub c99: bool,
}

impl Dialect {
    pub fn new(standard: Option<&str>) -> Self {
        let standard = standard.unwrap_or("gnu17");
        let is_old = ["89", "90", "199409"].iter().any(|year| standard.ends_with(year));
        Self { gnu: standard.starts_with("gnu"), c99: !is_old }
    }

    pub fn keyword(self, spelling: &[u8]) -> Option<Tok> {
        use Tok::*;
        Some(match spelling {
            b"typedef" => Typedef,
            b"extern" => Extern,
            b"static" => Static,
            b"auto" => Auto,
            b"register" => Register,
            b"_Thread_local" | b"__thread" => ThreadLocal,
            b"inline" if self.gnu || self.c99 => Inline,
            b"__inline" | b"__inline__" => Inline,
            b"_Noreturn" => Noreturn,
            b"const" | b"__const" | b"__const__" => Const,
            b"volatile" | b"__volatile" | b"__volatile__" => Volatile,
            b"restrict" if self.c99 => Restrict,
            b"__restrict" | b"__restrict__" => Restrict,
            b"_Atomic" => Atomic,
            b"_Alignas" => Alignas,
            b"__attribute" | b"__attribute__" => Attribute,
            b"void" => Void,
            b"_Bool" => Bool,
            b"char" => Char,
            b"short" => Short,
            b"int" => Int,
            b"long" => Long,
            b"signed" | b"__signed" | b"__signed__" => Signed,
            b"unsigned" => Unsigned,
            b"__int128" | b"__int128__" => Int128,
            b"float" => Float,
            b"double" => Double,
            b"_Complex" | b"__complex" | b"__complex__" => Complex,
            b"_Float16" => Float16,
            b"_Float32" => Float32,
            b"_Float32x" => Float32x,
            b"_Float64" => Float64,
            b"_Float64x" => Float64x,
            b"__float80" => Float80,
            b"_Float128" | b"__float128" => Float128,
            b"struct" => Struct,
            b"union" => Union,
            b"enum" => Enum,
            b"typeof" if self.gnu => Typeof,
            b"__typeof" | b"__typeof__" => Typeof,
            b"__auto_type" => AutoType,
            b"__builtin_va_list" => VaList,
            b"if" => If,
            b"else" => Else,
            b"while" => While,
            b"do" => Do,
            b"for" => For,
            b"switch" => Switch,
            b"case" => Case,
            b"default" => Default,
            b"goto" => Goto,
            b"break" => Break,
            b"continue" => Continue,
            b"return" => Return,
            b"asm" if self.gnu => Asm,
            b"__asm" | b"__asm__" => Asm,
            b"__label__" => Label,
            b"sizeof" => Sizeof,
            b"_Alignof" => Alignof,
            b"__alignof" | b"__alignof__" => GnuAlignof,
            b"_Generic" => Generic,
            b"_Static_assert" => StaticAssert,
            b"__extension__" => Extension,
            b"__real" | b"__real__" => Real,
            b"__imag" | b"__imag__" => Imag,
            b"__func__" | b"__FUNCTION__" | b"__PRETTY_FUNCTION__" => FunctionName,
            _ => return None,
        })
    }
}

impl Tok {
    /// Whether this keyword can be among declaration specifiers.
    pub fn is_specifier(self) -> bool {
        (Self::Typedef as u8..=Self::VaList as u8).contains(&(self as u8))
    }

    pub fn is_assignment(self) -> bool {
        (Self::Assign as u8..=Self::PipeAssign as u8).contains(&(self as u8))
            || matches!(self, Self::PlusPlus | Self::MinusMinus)
    }

    pub fn is_word(self) -> bool {
        self == Self::Identifier || self as u8 >= Self::Typedef as u8
    }

    /// How this token changes the depth of brackets.
    pub fn bracket(self) -> i32 {
        match self {
            Self::LParen | Self::LBracket | Self::LBrace => 1,
            Self::RParen | Self::RBracket | Self::RBrace => -1,
            Self::AnnotationOpen | Self::GhostOpen => 1,
            Self::AnnotationClose | Self::GhostClose => -1,
            _ => 0,
        }
    }

    /// How a message names a token that the grammar demands.
    pub fn describe(self) -> &'static str {
        match self {
            Self::LParen => "`(`",
            Self::RParen => "`)`",
            Self::LBracket => "`[`",
            Self::RBracket => "`]`",
            Self::LBrace => "`{`",
            Self::RBrace => "`}`",
            Self::Comma => "`,`",
            Self::Semicolon => "`;`",
            Self::Colon => "`:`",
            Self::Assign => "`=`",
            Self::AnnotationClose | Self::GhostClose => "the end of the annotation",
            Self::Gt => "`>`",
            Self::While => "`while`",
            Self::String => "a string",
            Self::Identifier => "a name",
            _ => "another token",
        }
    }
}
