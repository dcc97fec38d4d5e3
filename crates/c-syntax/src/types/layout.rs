//! Where gcc puts the members of a structure or union, under the targets' ABIs.

use super::*;
use crate::target::BitFieldRule;
use crate::{Layout, Name};

/// A member as it is declared.
pub(crate) struct Member {
    pub name: Option<Name>,
    pub ty: TypeId,
    pub width: Option<u32>,
    pub is_packed: bool,
    /// From `aligned` or `_Alignas`.
    pub align: Option<u64>,
}

/// What the declaration of a record says about its layout.
pub(crate) struct RecordShape {
    pub is_union: bool,
    pub is_packed: bool,
    pub align: Option<u64>,
    /// From `#pragma pack`.
    pub align_limit: Option<u64>,
}

impl Types {
    /// The size of the largest object, in bytes. Offsets in bits within it fit 64 bits.
    pub(crate) fn max_size(&self) -> u64 {
        (u64::MAX >> (65 - self.target.pointer_bits())).min(1 << 60)
    }

    /// `None` if the record is too large.
    pub(crate) fn lay_out(
        &self,
        members: &[Member],
        shape: &RecordShape,
    ) -> Option<(Vec<Field>, Layout)> {
        let limited = |align: u64| align.min(shape.align_limit.unwrap_or(u64::MAX));
        let mut fields = Vec::with_capacity(members.len());
        let mut record_align = shape.align.unwrap_or(1);
        let (mut end, rule) = (0u64, self.target.bit_fields);
        for member in members {
            let size = self.size_of(member.ty).unwrap_or(0);
            let natural = self.align_of(member.ty);
            let is_packed = member.is_packed || shape.is_packed;
            let asked = member.align.unwrap_or(1);
            let mut align = limited(asked.max(if is_packed { 1 } else { natural }));
            let mut start = if shape.is_union { 0 } else { end };
            match member.width.map(u64::from) {
                None => start = start.next_multiple_of(align * 8),
                Some(0) => {
                    align = natural.max(asked);
                    start = start.next_multiple_of(align * 8);
                }
                Some(width) => {
                    // With `aligned`, a bit-field that fills an integer is aligned to its size.
                    let is_whole = width.is_power_of_two() && width >= 8 && start % width == 0;
                    if member.align.is_some() && is_whole && !is_packed {
                        align = align.max(limited(width / 8));
                    }
                    if member.align.is_some() {
                        start = start.next_multiple_of(limited(asked) * 8);
                    }
                    let unit = natural * 8;
                    let straddles = (start % unit + width).div_ceil(unit) > size * 8 / unit;
                    if shape.align_limit.is_some() {
                        align = align.max(limited(natural));
                    } else if straddles && !is_packed && rule != BitFieldRule::Dense {
                        start = start.next_multiple_of(unit);
                    }
                }
            }
            end = end.max(start + member.width.map_or(size * 8, u64::from));
            if end / 8 > self.max_size() {
                return None;
            }
            let is_field = member.name.is_some() || member.width.is_none();
            if is_field || rule == BitFieldRule::Arm {
                record_align = record_align.max(align);
            }
            if is_field {
                let bits = member.width.map(|width| BitField { shift: (start % 8) as u32, width });
                fields.push(Field {
                    name: member.name,
                    ty: member.ty,
                    offset: start / 8,
                    bits,
                    align,
                });
            }
        }
        let size = end.div_ceil(8).next_multiple_of(record_align);
        // gcc treats a record that is one atomic 64-bit number as a plain `long long`.
        let is_aligned_by_hand = |member: &Member| {
            let least = if member.is_packed || member.width.is_some() {
                1
            } else {
                self.align_of(member.ty)
            };
            member.align >= Some(least) || self.variant(member.ty).align.is_some()
        };
        let is_atomic =
            |member: &Member| self.variant(member.ty).qualifiers.contains(Qualifiers::ATOMIC);
        if size == 8
            && shape.align.is_none()
            && members.iter().any(is_atomic)
            && !members.iter().any(is_aligned_by_hand)
        {
            record_align = record_align.min(self.target.long_long.align);
        }
        Some((fields, Layout { size, align: record_align }))
    }

    /// What `__alignof__` gives: on i386, more than a `double` or `long long` gets in a structure.
    pub(crate) fn preferred_align(&self, ty: TypeId) -> u64 {
        match self.kind(ty) {
            _ if self.variant(ty).align.is_some() => self.align_of(ty),
            TypeKind::Array(part, _) | TypeKind::Complex(part) => self.preferred_align(part),
            _ if self.target.is_x86() && self.is_arithmetic(ty) && self.size_of(ty) == Some(8) => 8,
            _ => self.align_of(ty),
        }
    }
}
