//! The types of the logic. A structure is the list of its scalars.

use quod_c_syntax::acsl;
use quod_c_syntax::types::{BitField, TypeId};
use quod_ir::Type;

use crate::lower::Lowerer;

/// A part of a value that is not a structure. An array, a union or a float is one opaque part.
#[derive(Clone, Copy)]
pub struct Leaf {
    pub ty: acsl::Type,
    pub offset: u64,
    pub bits: Option<BitField>,
}

impl Lowerer<'_> {
    pub(super) fn leaves(&self, ty: acsl::Type) -> Vec<Leaf> {
        let mut leaves = Vec::new();
        self.collect_leaves(Leaf { ty, offset: 0, bits: None }, &mut leaves);
        leaves
    }

    fn collect_leaves(&self, whole: Leaf, leaves: &mut Vec<Leaf>) {
        let record = c_type(whole.ty).and_then(|ty| self.user.types.as_record(ty));
        match record.filter(|record| !record.is_union && !record.fields.is_empty()) {
            Some(record) => record.fields.iter().for_each(|field| {
                let (ty, offset) = (acsl::Type::C(field.ty), whole.offset + field.offset);
                self.collect_leaves(Leaf { ty, offset, bits: field.bits }, leaves)
            }),
            None => leaves.push(whole),
        }
    }

    /// `None` for a type whose values are not modelled, or are not scalars.
    pub(super) fn modelled_type(&self, ty: acsl::Type) -> Option<Type> {
        let types = &self.user.types;
        match ty {
            acsl::Type::Boolean => Some(Type::Bool),
            acsl::Type::Integer => Some(Type::Integer),
            acsl::Type::Abstract(id) => Some(Type::Abstract(id.index() as u32)),
            acsl::Type::Unmodelled(_) => None,
            acsl::Type::C(ty) if types.is_pointer(ty) => {
                Some(Type::Pointer { align: self.pointer_alignment(ty) })
            }
            acsl::Type::C(ty) => (types.integer(ty))
                .map(|it| Type::Machine { bits: it.bits as u8, is_signed: it.signed }),
        }
    }

    /// No operator looks into a value that is not modelled, so any type can stand for its own.
    pub(super) fn logic_type(&self, ty: acsl::Type) -> Type {
        self.modelled_type(ty).unwrap_or(Type::Integer)
    }

    pub(super) fn is_c_boolean(&self, ty: acsl::Type) -> bool {
        c_type(ty).is_some_and(|ty| self.user.types.is_bool(ty))
    }
}

pub fn c_type(ty: acsl::Type) -> Option<TypeId> {
    match ty {
        acsl::Type::C(ty) => Some(ty),
        _ => None,
    }
}
