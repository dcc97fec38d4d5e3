//! C types, interned in one table for all translation units.

mod compatible;
mod display;
mod kinds;
mod layout;
mod query;

use rustc_hash::FxHashMap;

pub use kinds::*;
pub(crate) use layout::{Member, RecordShape};

use crate::Target;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Variant {
    kind: TypeKind,
    qualifiers: Qualifiers,
    /// From an `aligned` attribute on a typedef.
    align: Option<u32>,
}

/// The table of types. Equal ids are the same type; see also [`Types::compatible`].
#[derive(Debug)]
pub struct Types {
    target: Target,
    /// Each type, and the same without qualifiers or alignment.
    variants: Vec<(Variant, TypeId)>,
    index: FxHashMap<Variant, TypeId>,
    signatures: Vec<Signature>,
    signature_index: FxHashMap<Signature, SignatureId>,
    pub(crate) records: Vec<Record>,
    pub(crate) enums: Vec<Enum>,
}

impl TypeId {
    pub const VOID: Self = Self(0);
    pub const BOOL: Self = Self::int(IntKind::Bool);
    pub const CHAR: Self = Self::int(IntKind::Char);
    pub const INT: Self = Self::int(IntKind::Int);
    pub const DOUBLE: Self = Self::float(FloatKind::Double);

    pub const fn int(kind: IntKind) -> Self {
        Self(1 + kind as u32)
    }

    pub const fn float(kind: FloatKind) -> Self {
        Self(1 + IntKind::ALL.len() as u32 + kind as u32)
    }
}

impl Types {
    pub(crate) fn new(target: Target) -> Self {
        let mut types = Self {
            target,
            variants: Vec::new(),
            index: FxHashMap::default(),
            signatures: Vec::new(),
            signature_index: FxHashMap::default(),
            records: Vec::new(),
            enums: Vec::new(),
        };
        // In the order that the constants of `TypeId` assume.
        types.intern(TypeKind::Void);
        for kind in IntKind::ALL {
            types.intern(TypeKind::Int(kind));
        }
        for kind in FloatKind::ALL {
            types.intern(TypeKind::Float(kind));
        }
        types
    }

    pub fn target(&self) -> &Target {
        &self.target
    }

    pub fn kind(&self, ty: TypeId) -> TypeKind {
        self.variant(ty).kind
    }

    /// The qualifiers of an array are those of its elements.
    pub fn qualifiers(&self, mut ty: TypeId) -> Qualifiers {
        while let TypeKind::Array(element, _) = self.kind(ty) {
            ty = element;
        }
        self.variant(ty).qualifiers
    }

    /// Without qualifiers at the top. An array keeps those of its elements.
    pub fn unqualified(&self, ty: TypeId) -> TypeId {
        self.variants[ty.index()].1
    }

    pub fn records(&self) -> impl Iterator<Item = &Record> {
        self.records.iter()
    }

    pub fn record(&self, id: RecordId) -> &Record {
        &self.records[id.index()]
    }

    pub fn enumeration(&self, id: EnumId) -> &Enum {
        &self.enums[id.index()]
    }

    /// The signature of a function type, or of the function that a pointer points to.
    pub fn signature(&self, ty: TypeId) -> Option<&Signature> {
        match self.kind(self.pointee(ty).unwrap_or(ty)) {
            TypeKind::Function(id) => Some(&self.signatures[id.index()]),
            _ => None,
        }
    }

    fn variant(&self, ty: TypeId) -> Variant {
        self.variants[ty.index()].0
    }

    fn intern_variant(&mut self, variant: Variant) -> TypeId {
        if let Some(&ty) = self.index.get(&variant) {
            return ty;
        }
        let plain = if variant.qualifiers == Qualifiers::NONE && variant.align.is_none() {
            TypeId(self.variants.len() as u32)
        } else {
            self.intern(variant.kind)
        };
        let ty = TypeId::push(&mut self.variants, (variant, plain));
        self.index.insert(variant, ty);
        ty
    }

    pub(crate) fn intern(&mut self, kind: TypeKind) -> TypeId {
        self.intern_variant(Variant { kind, qualifiers: Qualifiers::NONE, align: None })
    }

    pub(crate) fn pointer_to(&mut self, ty: TypeId) -> TypeId {
        self.intern(TypeKind::Pointer(ty))
    }

    pub(crate) fn function(&mut self, signature: Signature) -> TypeId {
        let id = *self
            .signature_index
            .entry(signature)
            .or_insert_with_key(|key| SignatureId::push(&mut self.signatures, key.clone()));
        self.intern(TypeKind::Function(id))
    }

    /// `ty` with `qualifiers` added.
    pub(crate) fn qualified(&mut self, ty: TypeId, qualifiers: Qualifiers) -> TypeId {
        if qualifiers == Qualifiers::NONE {
            return ty;
        }
        let mut variant = self.variant(ty);
        match variant.kind {
            TypeKind::Array(element, length) => {
                variant.kind = TypeKind::Array(self.qualified(element, qualifiers), length)
            }
            TypeKind::Function(_) => {}
            _ => variant.qualifiers = variant.qualifiers | qualifiers,
        }
        self.intern_variant(variant)
    }

    pub(crate) fn aligned(&mut self, ty: TypeId, align: u64) -> TypeId {
        self.intern_variant(Variant { align: Some(align as u32), ..self.variant(ty) })
    }
}
