//! How names and enumerations are spelled.

use quod_logic::FloatFormat;
use rustc_hash::FxHashMap;

use crate::{
    Assumed, ByteState, CheckKind, Fill, LeakRule, Operator, Quantifier, Relation, Representation,
    Storage,
};

/// Words that would be taken for syntax where a name may stand.
const RESERVED: &[&str] = &[
    "true",
    "false",
    "null",
    "at",
    "havoc",
    "call",
    "allocate",
    "load",
    "size-of",
    "address-of",
    "from-address",
    "compare",
    "print",
    "written",
    "freeable",
    "readable",
    "writable",
    "evaluate",
    "in",
    "shift",
];

/// An enumeration with one word for each value.
pub(super) trait Keyword: Copy {
    fn all() -> Vec<Self>;
    fn keyword(self) -> String;
}

macro_rules! keywords {
    ($($type:ident { $($variant:ident $word:literal),* })*) => {$(
        impl Keyword for $type {
            fn all() -> Vec<Self> {
                vec![$(Self::$variant),*]
            }

            fn keyword(self) -> String {
                match self { $(Self::$variant => $word.into()),* }
            }
        }
    )*};
}

keywords! {
    Assumed { Stated "assume", SwitchedOff "assume-switched-off" }
    ByteState { Readable "readable", Writable "writable", Written "written" }
    Operator {
        And "and", Or "or", Implies "implies", Eq "eq", Lt "lt", Le "le", Add "add", Sub "sub",
        Mul "mul", Div "div", Rem "rem", BitAnd "bit-and", BitOr "bit-or", BitXor "bit-xor",
        Shl "shl", Shr "shr", Advance "advance", Element "element"
    }
    Quantifier { Forall "forall", Exists "exists" }
    Fill { Zero "zero", Unwritten "unwritten", Any "any", Caller "caller" }
    LeakRule { Unreachable "unreachable", Unfreed "unfreed" }
    Relation { Equal "equal", Less "less", Distance "distance" }
    Storage { Stack "stack", Heap "heap" }
}

impl Keyword for CheckKind {
    fn all() -> Vec<Self> {
        Self::named().chain([Self::Unmodelled]).collect()
    }

    fn keyword(self) -> String {
        self.name().into()
    }
}

impl Keyword for Representation {
    fn all() -> Vec<Self> {
        let floats = FloatFormat::ALL.map(Self::Float);
        [Self::Signed, Self::Unsigned, Self::Pointer].into_iter().chain(floats).collect()
    }

    fn keyword(self) -> String {
        match self {
            Self::Float(format) => format!("{format:?}").to_lowercase(),
            _ => format!("{self:?}").to_lowercase(),
        }
    }
}

pub(super) fn quoted(text: &str) -> String {
    format!(
        "\"{}\"",
        text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n").replace('\r', "\\r")
    )
}

/// The name that a label stands for: `x#2` is a second `x`.
pub(super) fn name_of(label: &str) -> &str {
    match label.rsplit_once('#') {
        Some((name, count)) if count.parse::<u32>().is_ok() => name,
        _ => label,
    }
}

/// Gives distinct labels to names that may repeat.
#[derive(Clone, Default)]
pub(super) struct Labeller<'a>(FxHashMap<&'a str, u32>);

impl<'a> Labeller<'a> {
    pub fn label(&mut self, name: &'a str) -> String {
        spelled(name, *self.0.entry(name).and_modify(|count| *count += 1).or_insert(1))
    }
}

/// The label of the `count`th thing with this name.
pub(super) fn spelled(name: &str, count: u32) -> String {
    let is_bare = count == 1 && !name.is_empty() && name_of(name) == name;
    let label = if is_bare { name.into() } else { format!("{name}#{count}") };
    let is_plain = label.starts_with(|c: char| c.is_alphabetic() || "_.%#".contains(c))
        && label.chars().all(|c| c.is_alphanumeric() || "_.%#-$".contains(c));
    if is_plain && !RESERVED.contains(&&*label) { label } else { quoted(&label) }
}

pub(super) fn machine(bits: u8, is_signed: bool) -> String {
    format!("{}{bits}", if is_signed { 'i' } else { 'u' })
}
