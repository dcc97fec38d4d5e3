//! What lowering needs to know of a type. Unlike a type id, it means the same in every tree.

use quod_c_syntax::tree::{Definition, SymbolId};
use quod_c_syntax::types::{Integer, TypeId, TypeKind};
use quod_c_syntax::{self as syntax, Program};
use quod_ir::Representation;
use quod_logic::{FloatFormat, Sort};
use rustc_hash::FxHashSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    Void,
    /// Eight bits that hold 0 or 1.
    Bool,
    Int(Integer),
    Float(FloatFormat),
    Pointer,
    /// Anything that lives only in memory. Its value is a pointer to its bytes.
    Aggregate {
        size: u64,
        align: u64,
    },
}

impl Shape {
    pub const INT: Self = Self::Int(Integer { bits: 32, signed: true });
    pub const BYTE: Self = Self::Int(Integer { bits: 8, signed: false });

    pub fn of(tree: &Program, ty: TypeId) -> Self {
        let types = &tree.types;
        if let Some(integer) = types.integer(ty) {
            return if types.is_bool(ty) { Self::Bool } else { Self::Int(integer) };
        }
        match (types.kind(ty), types.float(ty)) {
            (TypeKind::Void, _) => Self::Void,
            (TypeKind::Pointer(_), _) => Self::Pointer,
            (_, Some(format)) => Self::Float(match format {
                syntax::FloatFormat::Half => FloatFormat::Half,
                syntax::FloatFormat::Single => FloatFormat::Single,
                syntax::FloatFormat::Double => FloatFormat::Double,
                syntax::FloatFormat::X87 => FloatFormat::X87,
                syntax::FloatFormat::Quad => FloatFormat::Quad,
            }),
            _ => {
                Self::Aggregate { size: types.size_of(ty).unwrap_or(0), align: types.align_of(ty) }
            }
        }
    }

    pub fn is_scalar(self) -> bool {
        !matches!(self, Self::Void | Self::Aggregate { .. })
    }

    pub fn is_aggregate(self) -> bool {
        matches!(self, Self::Aggregate { .. })
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Self::Int(Integer { signed: true, .. }))
    }

    pub fn sort(self, pointer_width: u32) -> Sort {
        match self {
            Self::Void => Sort::Bool,
            Self::Bool => Sort::bits(8),
            Self::Int(integer) => Sort::bits(integer.bits),
            Self::Float(format) => format.sort(),
            Self::Pointer | Self::Aggregate { .. } => Sort::pointer(pointer_width),
        }
    }

    pub fn representation(self) -> Representation {
        match self {
            Self::Float(format) => Representation::Float(format),
            Self::Pointer | Self::Aggregate { .. } => Representation::Pointer,
            _ if self.is_signed() => Representation::Signed,
            _ => Representation::Unsigned,
        }
    }

    /// Whether a value of this shape can be passed where `other` is expected, as calling
    /// conventions let mismatched declarations do.
    pub fn passes_for(self, other: Self) -> bool {
        use Shape::*;
        match (self, other) {
            (Bool | Int(_) | Pointer, Bool | Int(_) | Pointer) | (Float(_), Float(_)) => true,
            (Aggregate { size: a, .. }, Aggregate { size: b, .. }) => a == b,
            _ => self == other,
        }
    }
}

/// How a function is called.
pub(crate) struct Prototype {
    pub parameters: Vec<Shape>,
    pub result: Shape,
    pub variadic: bool,
}

impl Prototype {
    pub fn of(tree: &Program, function: SymbolId) -> Self {
        let signature = tree.types.signature(tree[function].ty).expect("it is a function");
        let shape = |ty| Shape::of(tree, ty);
        let parameters = match &tree[function].definition {
            Definition::Function(body) => {
                body.parameters.iter().map(|&p| shape(tree[p].ty)).collect()
            }
            _ => signature.parameters.iter().map(|&ty| shape(ty)).collect(),
        };
        Self { parameters, result: shape(signature.result), variadic: signature.variadic }
    }
}

/// Whether an object of this type has a pointer among its parts.
pub(crate) fn holds_pointer(tree: &Program, ty: TypeId) -> bool {
    leads_to(tree, ty, |kind| matches!(kind, TypeKind::Pointer(_)))
}

/// Whether a type that is `wanted` can be reached through members, elements and pointers.
pub(crate) fn leads_to(tree: &Program, ty: TypeId, wanted: impl Fn(TypeKind) -> bool) -> bool {
    let (mut pending, mut seen) = (vec![ty], FxHashSet::default());
    while let Some(ty) = pending.pop() {
        match tree.types.kind(ty) {
            kind if wanted(kind) => return true,
            TypeKind::Pointer(inner) | TypeKind::Array(inner, _) => pending.push(inner),
            TypeKind::Record(id) if seen.insert(id) => {
                pending.extend(tree.types.record(id).fields.iter().map(|field| field.ty))
            }
            _ => {}
        }
    }
    false
}
