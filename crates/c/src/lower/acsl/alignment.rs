//! What is promised of the alignment of pointers, in a program with annotations.
//!
//! With it, two `int *` are equal or do not overlap, so that a proof can treat memory as arrays of
//! elements. C gives a misaligned pointer no meaning, and executions that make one are left out.

use quod_c_syntax::Program;
use quod_c_syntax::acsl::{Conversion, TermKind};
use quod_c_syntax::tree::{ExprId, ExprKind};
use quod_c_syntax::types::{TypeId, TypeKind};
use quod_ir::{Assumed, Property, VariableId};
use quod_logic::{BinaryOp, Kind, Term};
use rustc_hash::FxHashSet;

use super::types::c_type;
use crate::lower::{Lowerer, models};
use crate::shape::{holds_pointer, leads_to};

/// The largest alignment that accesses of all sizes have; 0 if the program has no annotation.
pub fn alignment_cap(tree: &Program) -> u32 {
    if tree.acsl.is_empty() {
        return 0;
    }
    // No target aligns a wider scalar to less than a pointer.
    let cap = u64::from(tree.target().pointer_bits() / 8);
    let types = &tree.types;
    let is_loose = |ty| types.align_of(ty) < natural(tree, ty).min(cap);
    let has_loose_part = |kind| match kind {
        TypeKind::Pointer(inner) | TypeKind::Array(inner, _) => is_loose(inner),
        TypeKind::Record(id) => types.record(id).fields.iter().any(|field| {
            let wanted = match field.bits {
                Some(bits) if bits.shift != 0 || !bits.width.is_power_of_two() => 1,
                Some(bits) => u64::from(bits.width).div_ceil(8),
                None => natural(tree, field.ty).max(types.align_of(field.ty)),
            };
            let whole = types.record(id).layout.map_or(cap, |layout| layout.align);
            field.offset % wanted.min(cap) != 0 || whole < wanted.min(cap)
        }),
        _ => false,
    };
    let used: FxHashSet<_> = (tree.expressions().map(|(_, expression)| expression.ty))
        .chain(tree.symbols().filter(|(_, symbol)| !symbol.is_system).map(|(_, symbol)| symbol.ty))
        .chain(tree.acsl.terms.iter().filter_map(|term| c_type(term.ty)))
        .collect();
    // A formula cannot leave out the pointers that a cast would misalign.
    let of_pointer =
        |ty| c_type(ty).and_then(|ty| types.pointee(ty)).map_or(1, |ty| of_object(tree, ty));
    let casts_up = tree.acsl.terms.iter().any(|term| match term.kind {
        TermKind::Convert(Conversion::Pointer, operand) => {
            !matches!(tree[operand].kind, TermKind::Null)
                && of_pointer(term.ty).min(cap) > of_pointer(tree[operand].ty)
        }
        _ => false,
    });
    // Nor is a pointer aligned if it is a sentinel such as `(int *)-1`, or another member's bits.
    let has_sentinel = tree.expressions().any(|(_, expression)| match expression.kind {
        ExprKind::Convert { operand, .. } => {
            types.is_integer(tree[operand].ty)
                && !matches!(tree[operand].kind, ExprKind::Int(0))
                && types.pointee(expression.ty).is_some_and(|to| of_object(tree, to) > 1)
        }
        _ => false,
    });
    let is_punned = |&ty: &TypeId| {
        types.as_record(ty).is_some_and(|record| record.is_union) && holds_pointer(tree, ty)
    };
    let is_forged = has_sentinel || used.iter().any(is_punned);
    let is_packed = used.into_iter().any(|ty| is_loose(ty) || leads_to(tree, ty, has_loose_part));
    if casts_up || is_forged || is_packed { 1 } else { cap as u32 }
}

/// The size of a scalar, rounded up to a power of two; 1 for any other type.
fn natural(tree: &Program, ty: TypeId) -> u64 {
    let size = tree.types.size_of(ty).filter(|_| tree.types.is_scalar(ty));
    size.map_or(1, u64::next_power_of_two)
}

/// The alignment of each element of an array of this type.
fn of_object(tree: &Program, ty: TypeId) -> u64 {
    let types = &tree.types;
    match (types.kind(ty), types.size_of(ty)) {
        (TypeKind::Array(element, _), _) => of_object(tree, element),
        (TypeKind::Void | TypeKind::Function(_), _) | (_, None | Some(0)) => 1,
        (_, Some(size)) => types.align_of(ty).min(1 << size.trailing_zeros()),
    }
}

impl Lowerer<'_> {
    /// `ty` is in the user's tree, as for the next.
    pub(super) fn object_alignment(&self, ty: TypeId) -> u32 {
        of_object(self.user, ty).min(self.annotations.alignment.max(1).into()) as u32
    }

    pub(super) fn pointer_alignment(&self, ty: TypeId) -> u32 {
        self.user.types.pointee(ty).map_or(1, |pointee| self.object_alignment(pointee))
    }

    pub fn promises_alignment(&self) -> bool {
        self.annotations.alignment > 1
    }

    /// Notes that a variable points to an object of a type of the current tree.
    pub fn note_object(&mut self, pointer: Term, ty: TypeId) {
        let align = if self.promises_alignment() { of_object(self.tree, ty) } else { 1 };
        if let (Kind::Symbol(symbol), 2..) = (self.terms.kind(pointer), align) {
            let align = align.min(self.annotations.alignment.into()) as u32;
            self.program.specification.pointer_alignment.insert(symbol.into(), align);
        }
    }

    /// Notes that a variable only ever holds values of a type of the current tree.
    pub fn note_value(&mut self, value: Term, ty: TypeId) {
        match self.tree.types.kind(ty) {
            TypeKind::Pointer(pointee) => self.note_object(value, pointee),
            TypeKind::Record(_) => self.note_object(value, ty),
            _ => {}
        }
    }

    pub(super) fn align_like(&mut self, copy: VariableId, original: VariableId) {
        let known = &mut self.program.specification.pointer_alignment;
        if let Some(&align) = known.get(&original) {
            known.insert(copy, align);
        }
    }

    /// `pointer` is `operand`, converted to `ty`.
    pub fn assume_aligned(&mut self, pointer: Term, operand: ExprId, ty: TypeId) {
        let (tree, terms) = (self.tree, self.terms);
        let Some(pointee) = tree.types.pointee(ty).filter(|_| self.promises_alignment()) else {
            return;
        };
        // Through the new pointer, any bits can be put where a pointer is kept.
        if tree
            .types
            .pointee(tree[operand].ty)
            .is_some_and(|from| holds_pointer(tree, from) && !holds_pointer(tree, pointee))
        {
            self.trust("switched-off", "alignment".to_owned(), None);
        }
        let wanted = of_object(tree, pointee).min(self.annotations.alignment.into());
        let known = tree.types.pointee(tree[operand].ty).map_or(1, |from| of_object(tree, from));
        let is_fresh = matches!(tree[operand].kind, ExprKind::Call { callee, .. }
            if tree.callee(callee).is_some_and(|it| models::allocates(models::plain_name(&tree[tree[it].name]))));
        let excess = terms.binary(BinaryOp::And, terms.offset_of(pointer), self.size(wanted - 1));
        let is_aligned = terms.is_zero(excess);
        if wanted > known && !is_fresh && is_aligned != Term::TRUE && !self.frame.is_unchecked {
            self.assume(Property::Holds(is_aligned), Assumed::SwitchedOff);
            self.trust("switched-off", "alignment".to_owned(), None);
        }
    }
}
