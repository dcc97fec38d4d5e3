//! Compatible and composite types (C17 6.2.7).

use rustc_hash::FxHashSet;

use super::*;

/// Pairs of records from different units that are taken to match while their members are compared.
type Assumed<'a> = Option<&'a mut Pending>;

#[derive(Default)]
struct Pending {
    seen: FxHashSet<(RecordId, RecordId)>,
    unchecked: Vec<(RecordId, RecordId)>,
}

impl Types {
    /// Whether two types of one translation unit are compatible.
    pub fn compatible(&self, a: TypeId, b: TypeId) -> bool {
        self.matches(a, b, &mut None)
    }

    /// Whether types from two translation units are compatible: records match by tag and members.
    pub fn compatible_across_units(&self, a: TypeId, b: TypeId) -> bool {
        let mut pending = Pending::default();
        let mut holds = self.matches(a, b, &mut Some(&mut pending));
        while holds && let Some((a, b)) = pending.unchecked.pop() {
            let (a, b) = (self.record(a), self.record(b));
            holds = a.tag == b.tag && a.is_union == b.is_union;
            if holds && a.layout.is_some() && b.layout.is_some() {
                holds = a.fields.len() == b.fields.len()
                    && a.fields.iter().zip(&b.fields).all(|(a, b)| {
                        (a.name, a.offset, a.bits) == (b.name, b.offset, b.bits)
                            && self.matches(a.ty, b.ty, &mut Some(&mut pending))
                    });
            }
        }
        holds
    }

    fn matches(&self, a: TypeId, b: TypeId, assumed: &mut Assumed) -> bool {
        use TypeKind::*;
        if a == b {
            return true;
        }
        if self.variant(a).qualifiers != self.variant(b).qualifiers {
            return false;
        }
        match (self.kind(a), self.kind(b)) {
            (a, b) if a == b => true,
            (Enum(_), Int(_)) | (Int(_), Enum(_)) => self.int_kind(a) == self.int_kind(b),
            (Enum(_), Enum(_)) => assumed.is_some() && self.int_kind(a) == self.int_kind(b),
            (Pointer(a), Pointer(b)) => self.matches(a, b, assumed),
            (Array(_, ArrayLength::Fixed(m)), Array(_, ArrayLength::Fixed(n))) if m != n => false,
            (Array(a, _), Array(b, _)) => self.matches(a, b, assumed),
            (Function(a), Function(b)) => {
                let (a, b) = (&self.signatures[a.index()], &self.signatures[b.index()]);
                self.matches(a.result, b.result, assumed) && self.parameters_match(a, b, assumed)
            }
            (Record(a), Record(b)) => assumed.as_mut().is_some_and(|pending| {
                if pending.seen.insert((a, b)) {
                    pending.unchecked.push((a, b));
                }
                true
            }),
            _ => false,
        }
    }

    fn parameters_match(&self, a: &Signature, b: &Signature, assumed: &mut Assumed) -> bool {
        if !a.has_prototype || !b.has_prototype {
            let mut parameters = a.parameters.iter().chain(&b.parameters);
            return !a.variadic
                && !b.variadic
                && parameters.all(|&ty| self.compatible(ty, self.promoted_argument(ty)));
        }
        a.variadic == b.variadic
            && a.parameters.len() == b.parameters.len()
            && a.parameters.iter().zip(&b.parameters).all(|(&a, &b)| {
                self.matches(a, b, assumed) || self.stands_for(a, b) || self.stands_for(b, a)
            })
    }

    /// Whether `union` is a transparent union with a member of type `member`.
    fn stands_for(&self, union: TypeId, member: TypeId) -> bool {
        self.as_record(union).is_some_and(|record| {
            record.is_transparent
                && record.fields.iter().any(|f| self.compatible(self.unqualified(f.ty), member))
        })
    }

    /// The integer promotion of a type; other types stay as they are.
    pub fn promoted(&self, ty: TypeId) -> TypeId {
        match (self.kind(ty), self.int_kind(ty)) {
            (TypeKind::BitInt(_), _) | (_, None) => ty,
            (_, Some(IntKind::UShort)) if self.target.short == self.target.int => {
                TypeId::int(IntKind::UInt)
            }
            (_, Some(kind)) => TypeId::int(kind.max(IntKind::Int)),
        }
    }

    /// The default argument promotion of a type.
    pub fn promoted_argument(&self, ty: TypeId) -> TypeId {
        match self.kind(ty) {
            TypeKind::Float(FloatKind::Float) => TypeId::DOUBLE,
            _ => self.promoted(ty),
        }
    }

    /// What two compatible types say together. Where both say something, `b` wins.
    pub(crate) fn composite(&mut self, a: TypeId, b: TypeId) -> TypeId {
        use TypeKind::*;
        let kind = match (self.kind(a), self.kind(b)) {
            _ if a == b => return a,
            (Pointer(a), Pointer(b)) => Pointer(self.composite(a, b)),
            (Array(a, m), Array(b, n)) => {
                let length = match (m, n) {
                    (ArrayLength::Fixed(_), _) | (_, ArrayLength::Unknown) => m,
                    _ => n,
                };
                Array(self.composite(a, b), length)
            }
            (Function(a), Function(b)) => {
                let a = self.signatures[a.index()].clone();
                let mut b = self.signatures[b.index()].clone();
                b.result = self.composite(a.result, b.result);
                if !b.has_prototype {
                    return self.function(Signature { result: b.result, ..a });
                }
                for (&a, b) in a.parameters.iter().zip(&mut b.parameters) {
                    *b = self.composite(a, *b);
                }
                return self.function(b);
            }
            _ => return b,
        };
        self.intern_variant(Variant { kind, ..self.variant(b) })
    }
}
