//! The padding of structures. No clause can list it, yet a copy of a whole structure writes it.
//!
//! As in C, where a store to a member leaves the padding unspecified, a frame that lists a member
//! allows changes to the padding of the structure that it is in.

use std::ops::Range;

use quod_c_syntax::Program;
use quod_c_syntax::acsl::{self, Assigns, TermId, TermKind};
use quod_c_syntax::tree::ExprKind;
use quod_c_syntax::types::{TypeId, TypeKind};
use quod_ir::{Formula, Region};
use rustc_hash::FxHashSet;

use super::build::advance;
use super::memory::{container, root};
use super::translator::Translator;
use super::types::c_type;
use crate::lower::{Lowerer, models};

/// Whether some bits of an object belong to none of its scalars.
pub fn has_padding(tree: &Program, ty: TypeId) -> bool {
    let types = &tree.types;
    match types.kind(ty) {
        TypeKind::Array(element, _) => has_padding(tree, element),
        TypeKind::Record(id) => {
            let (fields, size) = (&types.record(id).fields, |ty| types.size_of(ty).unwrap_or(0));
            fields.iter().any(|field| field.bits.is_some() || has_padding(tree, field.ty))
                || fields.iter().map(|field| size(field.ty)).sum::<u64>() != size(ty)
        }
        _ => types.float(ty) == Some(quod_c_syntax::FloatFormat::X87),
    }
}

/// Whether the program may write a structure other than by its members. If not, frames stay tight.
fn writes_padding(tree: &Program) -> bool {
    let behaviors = tree.acsl.contracts.iter().flat_map(|contract| &contract.behaviors);
    let mut listed = behaviors.flat_map(|it| &it.assigns).flat_map(|assigns| &assigns.regions);
    listed.any(|it| c_type(tree[it.place].ty).is_some_and(|ty| has_padding(tree, ty)))
        || tree.expressions().any(|(_, expression)| match expression.kind {
            ExprKind::Assign { target, .. } => has_padding(tree, tree[target].ty),
            ExprKind::Call { callee, .. } => tree.callee(callee).is_some_and(|it| {
                let name = models::plain_name(&tree[tree[it].name]);
                name.starts_with("mem") || name == "bzero"
            }),
            _ => false,
        })
}

impl Lowerer<'_> {
    /// The bytes of a structure that belong to no member, at any depth short of an array.
    fn gaps(&self, ty: TypeId) -> Vec<Range<u64>> {
        let (types, mut end, mut gaps) = (&self.user.types, 0, Vec::new());
        for leaf in self.leaves(acsl::Type::C(ty)) {
            let size = match leaf.bits {
                Some(bits) => Some((u64::from(bits.shift) + u64::from(bits.width)).div_ceil(8)),
                None => c_type(leaf.ty).and_then(|ty| types.size_of(ty)),
            };
            gaps.push(end..leaf.offset);
            // A flexible array takes all that is left.
            end = size.map_or(u64::MAX, |size| end.max(leaf.offset + size));
        }
        gaps.push(end..types.size_of(ty).unwrap_or(0));
        gaps.retain(|gap| !gap.is_empty());
        gaps
    }
}

impl Translator<'_, '_> {
    /// The padding of the structures whose members the clause lists.
    pub fn padding_regions(&mut self, assigns: &Assigns) -> Vec<Region> {
        let (tree, mut regions, mut seen) = (self.tree, Vec::new(), FxHashSet::default());
        if !*self.lowerer.annotations.writes_padding.get_or_insert_with(|| writes_padding(tree)) {
            return regions;
        }
        for listed in &assigns.regions {
            if matches!(root(tree, listed.place), TermKind::Parameter(_) | TermKind::Result) {
                continue;
            }
            let wholes = |&place: &TermId| container(tree, place);
            for whole in std::iter::successors(wholes(&listed.place), wholes) {
                let gaps = c_type(tree[whole].ty).map(|ty| self.lowerer.gaps(ty));
                for gap in gaps.into_iter().flatten() {
                    let (binders, guard) = self.members(listed);
                    let start = advance(self.address(whole), Formula::integer(gap.start));
                    let size = Formula::integer(gap.end - gap.start);
                    let region = Region { binders, guard, start, size };
                    // Several members of one structure would each add the same.
                    if seen.insert(format!("{region:?}")) {
                        regions.push(region);
                    }
                }
            }
        }
        regions
    }
}
