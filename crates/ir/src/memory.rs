//! Objects. A pointer is an object number and an offset in bytes.
//!
//! An object has a size, is alive or not, and holds bits, each of which is written or not. An
//! intact stored pointer keeps its object. Read as an integer, it is its address, as by
//! [`Action::AddressOf`](crate::Action::AddressOf); other bits read as a pointer go through
//! [`Action::FromAddress`](crate::Action::FromAddress), except as [`Fill`] says.

use quod_logic::{OBJECT_BITS, Term, Terms};

use crate::{CheckId, SpanId, StaticId};

/// The object numbers that stand for no object. With them, an offset is the address itself.
pub mod object {
    /// The null pointer has this object, and offset 0.
    pub const NULL: u32 = 0;
    /// A null pointer that an entry's caller supplied. An access through it breaks the entry's
    /// assumption, so that execution is left out.
    pub const CALLER_NULL: u32 = 1;
    /// A fixed address, outside every known object. Whether an access is valid is unknown: it is
    /// neither proved nor refuted. A load gives any value, and a store changes no known object, unless
    /// its address was taken and the store lies within it.
    pub const FIXED: u32 = 2;
    /// A pointer that was never written. No access through it is valid.
    pub const WILD: u32 = 3;
    /// Static objects are numbered from here, and allocated ones after them.
    pub const FIRST_STATIC: u32 = 4;
}

/// Whether `pointer` is null.
pub fn is_null(terms: &Terms, pointer: Term) -> Term {
    let no_object =
        terms.ult(terms.object_of(pointer), terms.bits(OBJECT_BITS, object::FIXED.into()));
    terms.and(no_object, terms.is_zero(terms.offset_of(pointer)))
}

/// The pointer that unwritten `bits` stand for.
pub fn wild_pointer(terms: &Terms, bits: Term) -> Term {
    let number = |object: u32| terms.bits(OBJECT_BITS, object.into());
    terms.pointer(terms.ite(terms.is_zero(bits), number(object::NULL), number(object::WILD)), bits)
}

/// A number of whole bytes, with those in the other order.
pub fn reversed_bytes(terms: &Terms, value: Term) -> Term {
    let bytes = (0..terms.width(value)).step_by(8).map(|low| terms.extract(value, low, 8));
    bytes.reduce(|high, low| terms.concat(high, low)).unwrap_or(value)
}

impl StaticId {
    pub fn object(self) -> u32 {
        object::FIRST_STATIC + self.0
    }
}

/// What an object holds before anything is stored in it. Unknown bits keep their value once read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fill {
    Zero,
    /// Unknown and not written. Read as a pointer, they give a [`wild_pointer`].
    Unwritten,
    /// Unknown, and written.
    Any,
    /// Unknown and written, by an entry's caller. Read as a pointer, they give a caller's pointer
    /// (see [`World`](crate::World)): null if they are zero, and the same one at each reading.
    Caller,
}

/// The bits of a load or store: `width` of them, from `shift` (0 to 7) bits into the first byte,
/// least significant first. A pointer has no shift, and the width of its offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub shift: u8,
    pub width: u8,
}

impl Access {
    pub fn whole(width: u32) -> Access {
        Access { shift: 0, width: width as u8 }
    }

    /// How many bytes it touches; at most 16.
    pub fn bytes(self) -> u32 {
        (u32::from(self.shift) + u32::from(self.width)).div_ceil(8)
    }
}

/// An object that is alive from start to end: a global, a literal, or a function (of size 0).
#[derive(Clone, Debug)]
pub struct Static {
    pub name: String,
    pub span: Option<SpanId>,
    pub size: u64,
    pub align: u64,
    pub read_only: bool,
    /// `Zero`, or `Any` for an object that is declared and never defined.
    pub fill: Fill,
    /// Stored over the fill. They do not overlap.
    pub contents: Vec<Initial>,
}

#[derive(Clone, Copy, Debug)]
pub struct Initial {
    pub offset: u64,
    pub access: Access,
    /// A constant.
    pub value: Term,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Storage {
    /// It ends when it is released, or at the latest when the procedure that allocated it returns.
    Stack,
    /// It ends when it is released.
    Heap,
}

/// A place that allocates objects.
#[derive(Clone, Debug)]
pub struct Site {
    /// A variable's name, or the allocating function's.
    pub name: String,
    pub span: Option<SpanId>,
    pub storage: Storage,
    /// `Zero`, `Unwritten`, `Any` or `Caller`.
    pub fill: Fill,
    pub align: u64,
    /// The check that fails when an object from here leaks; see [`LeakRule`].
    pub leak: Option<CheckId>,
}

/// When a live heap object has leaked. A lost object stays lost, so it is enough to look when an
/// execution ends, be it at a failed check or assumption, or at any point of one that never does.
/// A loss on an execution that then fails a check is neither proved absent nor refuted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum LeakRule {
    /// No chain of intact stored pointers, at any offset and through live objects, leads to it from
    /// a root. The roots are the statics, the live stack objects, the caller's objects, and in each
    /// active procedure and among the globals, the variables that are named or still live.
    /// An object whose address was taken as an integer may be reached through that integer, so if
    /// no such chain leads to it or what it reaches, their checks are neither proved nor refuted.
    #[default]
    Unreachable,
    /// It is alive when the execution stops.
    Unfreed,
}
