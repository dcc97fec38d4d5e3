//! Symbols, function definitions, initialisers and translation units.

use super::{ExprId, LabelId, StmtId};
use crate::ids::id;
use crate::types::TypeId;
use crate::{FileId, Name, Span};

id! {
    /// A variable or function. All its declarations in one translation unit share one id.
    SymbolId
}
id! { UnitId }

#[derive(Clone, Debug)]
pub struct Symbol {
    /// Objects that the source does not name have a description, such as `(compound literal)`.
    pub name: Name,
    /// The composite of all declarations, with qualifiers.
    pub ty: TypeId,
    /// The name in the definition, or else in the first declaration.
    pub span: Span,
    pub unit: UnitId,
    pub storage: Storage,
    pub linkage: Linkage,
    pub definition: Definition,
    /// Whether an expression names it, outside the operand of `sizeof` and its like.
    pub is_used: bool,
    /// Whether `&`, or the decay of an array, is applied to it or to a part of it. For a function:
    /// whether it is used other than by a direct call.
    pub address_taken: bool,
    /// Whether `span` is in a system header.
    pub is_system: bool,
    /// A function that is used and never declared: its type is from the prelude, or is `int ()`.
    pub is_implicit: bool,
    /// Bytes past the size of `ty` that a static initialiser gives to a flexible array member.
    pub extra_size: u64,
    pub attributes: SymbolAttributes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    Automatic,
    Parameter,
    /// Globals, `static` locals and thread-local objects.
    Static,
    Function,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linkage {
    None,
    Internal,
    External,
}

#[derive(Clone, Debug)]
pub enum Definition {
    /// Only declared in this unit. Automatic variables and parameters have this too.
    None,
    /// A static object with no initialiser: all zero. At file scope, a tentative definition.
    Zero,
    /// A static object. The values are constant expressions, perhaps with addresses.
    Initialized(Initializer),
    Function(Box<Function>),
}

#[derive(Clone, Debug, Default)]
pub struct SymbolAttributes {
    pub noreturn: bool,
    pub returns_twice: bool,
    pub weak: bool,
    pub thread_local: bool,
    /// From `aligned` or `_Alignas`; it replaces the type's alignment.
    pub align: Option<u64>,
    /// The function to call with this variable's address when its block is left.
    pub cleanup: Option<SymbolId>,
    /// The priority, 65535 if none is given. Lower runs first.
    pub constructor: Option<u32>,
    /// The priority, 65535 if none is given. Lower runs last.
    pub destructor: Option<u32>,
    /// From `alias` or `weakref`: this is another name for that symbol of the same unit.
    pub alias: Option<Name>,
    /// From `asm("name")`: the name that the linker sees.
    pub asm_label: Option<Name>,
}

#[derive(Clone, Debug)]
pub struct Function {
    /// With their declared types. In an old-style definition, arguments arrive promoted and must be
    /// converted to these.
    pub parameters: Vec<SymbolId>,
    /// A `Block`. It starts by binding the array lengths in the parameters' types.
    pub body: StmtId,
    /// Every label in the body.
    pub labels: Vec<LabelId>,
    /// An inline definition that gives the linker no symbol: it yields to any other definition.
    pub inline_only: bool,
    pub span: Span,
}

/// Evaluates `value` once into the hidden automatic variable `symbol`, which has the value's type.
/// For an array length that is `size_t`.
#[derive(Clone, Copy, Debug)]
pub struct Binding {
    pub symbol: SymbolId,
    pub value: ExprId,
}

#[derive(Clone, Debug)]
pub enum Initializer {
    /// One value of the object's own type: a scalar, or a whole structure or union.
    Value(ExprId),
    /// Make the bindings, zero the whole object, then store the items in order.
    Parts {
        /// Values that a range designator repeats; empty in a static initialiser.
        bindings: Vec<Binding>,
        /// They never overlap: overridden ones are gone. A string is an item for each character.
        items: Vec<InitItem>,
    },
}

#[derive(Clone, Copy, Debug)]
pub struct InitItem {
    /// From the start of the object; a multiple of 8 unless it is a bit-field.
    pub bit_offset: u64,
    /// For a bit-field, the number of low bits of `value` to store.
    pub bit_width: Option<u32>,
    /// It has the type of the part: a scalar, or a whole structure or union.
    pub value: ExprId,
}

impl Initializer {
    pub fn for_each_value(&self, mut visit: impl FnMut(ExprId)) {
        match self {
            Self::Value(value) => visit(*value),
            Self::Parts { bindings, items } => {
                bindings.iter().for_each(|binding| visit(binding.value));
                items.iter().for_each(|item| visit(item.value));
            }
        }
    }
}

/// One translation unit.
#[derive(Clone, Debug)]
pub struct Unit {
    pub file: FileId,
    /// Its functions and static objects, `static` locals included, in order of first declaration.
    pub symbols: Vec<SymbolId>,
    /// Each `asm(...)` outside a function.
    pub assembly: Vec<Span>,
    pub annotations: Vec<Annotation>,
}

/// A `/*@ ... */` or `//@ ...` comment.
#[derive(Clone, Debug)]
pub struct Annotation {
    /// What follows the `@`, without the closing `*/`.
    pub text: String,
    pub location: crate::Location,
    /// The token that follows it: the start of the declaration or statement that it precedes.
    pub before: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ContractUse {
    /// The body is checked against it.
    Enforce,
    /// It stands for the body.
    Replace,
}

/// A function that was made from a CBMC contract, to be called in the place of `function`.
#[derive(Clone, Copy, Debug)]
pub struct Wrapper {
    pub function: Name,
    pub purpose: ContractUse,
    pub wrapper: SymbolId,
    /// What it calls for the body. It is only declared.
    pub original: SymbolId,
}
