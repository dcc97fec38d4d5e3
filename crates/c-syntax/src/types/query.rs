//! Classes, sizes and conversions of types.

use super::*;
use crate::tree::Conversion;
use crate::{FloatFormat, Layout};

impl Types {
    /// The width and sign of any integer type, enumerations and `_Bool` included.
    pub fn integer(&self, ty: TypeId) -> Option<Integer> {
        let kind = match self.kind(ty) {
            TypeKind::BitInt(integer) => return Some(integer),
            _ => self.int_kind(ty)?,
        };
        let bits = self.target.int_layout(kind).size as u32 * 8;
        Some(Integer { bits, signed: self.target.is_signed(kind) })
    }

    /// The standard integer type that `ty` is, or is stored as.
    pub fn int_kind(&self, ty: TypeId) -> Option<IntKind> {
        match self.kind(ty) {
            TypeKind::Int(kind) => Some(kind),
            TypeKind::Enum(id) => Some(self.enumeration(id).underlying),
            TypeKind::BitInt(integer) => self.smallest_int(integer),
            _ => None,
        }
    }

    /// The first standard type with this sign and at least this width.
    pub(crate) fn smallest_int(&self, wanted: Integer) -> Option<IntKind> {
        // Where `int` is as wide as `short`, gcc takes `int`.
        let is_second = |kind| {
            matches!(kind, IntKind::Short | IntKind::UShort) && self.target.short == self.target.int
        };
        IntKind::ALL[IntKind::SChar as usize..]
            .iter()
            .copied()
            .filter(|&kind| !is_second(kind))
            .find(|&kind| {
                self.target.is_signed(kind) == wanted.signed
                    && self.target.int_layout(kind).size * 8 >= u64::from(wanted.bits)
            })
    }

    pub fn float(&self, ty: TypeId) -> Option<FloatFormat> {
        match self.kind(ty) {
            TypeKind::Float(kind) => Some(self.target.float_format(kind)),
            _ => None,
        }
    }

    pub fn pointee(&self, ty: TypeId) -> Option<TypeId> {
        match self.kind(ty) {
            TypeKind::Pointer(pointee) => Some(pointee),
            _ => None,
        }
    }

    pub fn as_record(&self, ty: TypeId) -> Option<&Record> {
        match self.kind(ty) {
            TypeKind::Record(id) => Some(self.record(id)),
            _ => None,
        }
    }

    pub fn is_void(&self, ty: TypeId) -> bool {
        self.kind(ty) == TypeKind::Void
    }

    pub fn is_bool(&self, ty: TypeId) -> bool {
        self.unqualified(ty) == TypeId::BOOL
    }

    pub fn is_integer(&self, ty: TypeId) -> bool {
        matches!(self.kind(ty), TypeKind::Int(_) | TypeKind::Enum(_) | TypeKind::BitInt(_))
    }

    pub fn is_arithmetic(&self, ty: TypeId) -> bool {
        self.is_integer(ty) || matches!(self.kind(ty), TypeKind::Float(_) | TypeKind::Complex(_))
    }

    pub fn is_pointer(&self, ty: TypeId) -> bool {
        matches!(self.kind(ty), TypeKind::Pointer(_))
    }

    pub fn is_scalar(&self, ty: TypeId) -> bool {
        self.is_arithmetic(ty) || self.is_pointer(ty)
    }

    pub fn is_array(&self, ty: TypeId) -> bool {
        matches!(self.kind(ty), TypeKind::Array(..))
    }

    pub fn is_function(&self, ty: TypeId) -> bool {
        matches!(self.kind(ty), TypeKind::Function(_))
    }

    /// Whether `ty` is an array whose size is known only at run time.
    pub fn is_variable_length(&self, ty: TypeId) -> bool {
        match self.kind(ty) {
            TypeKind::Array(_, ArrayLength::Variable(_) | ArrayLength::Unspecified) => true,
            TypeKind::Array(element, _) => self.is_variable_length(element),
            _ => false,
        }
    }

    /// The size in bytes; `None` if the type is incomplete or of variable length.
    /// As in gcc, `void` and functions have size 1, which is their step in pointer arithmetic.
    pub fn size_of(&self, ty: TypeId) -> Option<u64> {
        match self.kind(ty) {
            TypeKind::Array(element, ArrayLength::Fixed(length)) => {
                self.size_of(element)?.checked_mul(length)
            }
            _ => self.leaf_layout(ty).map(|layout| layout.size),
        }
    }

    /// The alignment in bytes, as `_Alignof` gives it; 1 if the type is incomplete.
    pub fn align_of(&self, ty: TypeId) -> u64 {
        let variant = self.variant(ty);
        match (variant.align, variant.kind, self.leaf_layout(ty)) {
            (Some(align), ..) => u64::from(align),
            (_, TypeKind::Array(element, _), _) => self.align_of(element),
            (.., Some(Layout { size: size @ (2 | 4 | 8 | 16), align }))
                if variant.qualifiers.contains(Qualifiers::ATOMIC) =>
            {
                size.max(align)
            }
            (.., layout) => layout.map_or(1, |layout| layout.align),
        }
    }

    fn leaf_layout(&self, ty: TypeId) -> Option<Layout> {
        match self.kind(ty) {
            TypeKind::Void | TypeKind::Function(_) => Some(Layout { size: 1, align: 1 }),
            TypeKind::Enum(id) if !self.enumeration(id).is_complete => None,
            TypeKind::Int(_) | TypeKind::Enum(_) | TypeKind::BitInt(_) => {
                Some(self.target.int_layout(self.int_kind(ty)?))
            }
            TypeKind::Float(kind) => Some(self.target.float_layout(kind)),
            TypeKind::Complex(part) => {
                self.leaf_layout(part).map(|part| Layout { size: part.size * 2, ..part })
            }
            TypeKind::Pointer(_) => Some(self.target.pointer),
            TypeKind::Record(id) => self.record(id).layout,
            TypeKind::Vector(_, size) => Some(Layout { size: size.into(), align: size.into() }),
            TypeKind::Array(..) => None,
        }
    }

    pub fn size_type(&self) -> TypeId {
        TypeId::int(self.target.size_type)
    }

    /// How a value of type `from` becomes one of type `to`. `None` unless `to` is `void`, or both
    /// are real or pointer types that C can convert between.
    pub fn conversion(&self, from: TypeId, to: TypeId) -> Option<Conversion> {
        use TypeKind::{BitInt, Enum, Float, Int, Pointer, Void};
        Some(match (self.kind(from), self.kind(to)) {
            (_, Void) => Conversion::ToVoid,
            (Int(_) | Enum(_) | BitInt(_) | Float(_) | Pointer(_), Int(IntKind::Bool)) => {
                Conversion::ToBool
            }
            (Int(_) | Enum(_) | BitInt(_), Int(_) | Enum(_) | BitInt(_)) => Conversion::Integer,
            (Int(_) | Enum(_) | BitInt(_), Float(_)) => Conversion::IntToFloat,
            (Int(_) | Enum(_) | BitInt(_), Pointer(_)) => Conversion::IntToPointer,
            (Float(_), Int(_) | Enum(_) | BitInt(_)) => Conversion::FloatToInt,
            (Float(_), Float(_)) => Conversion::Float,
            (Pointer(_), Int(_) | Enum(_) | BitInt(_)) => Conversion::PointerToInt,
            (Pointer(_), Pointer(_)) => Conversion::Pointer,
            _ => return None,
        })
    }
}
