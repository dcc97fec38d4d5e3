//! C expressions, such as `p->next->key`, for the memory that a counterexample read.

use std::collections::BTreeSet;

use quod_c_syntax::types::{TypeId, TypeKind};
use quod_ledger::{Counterexample, MemoryChoices, ObjectSource, ShownValue};

use crate::Compiled;
use crate::shape::Shape;

/// An expression for part of an object.
struct Place {
    text: String,
    ty: TypeId,
    /// Whether the place is what `text` points to.
    is_pointee: bool,
}

/// Words each shown value by its C type, where that is known and fits the load.
pub fn name_memory(compiled: &Compiled, counterexample: &mut Counterexample) {
    let mut shown = std::mem::take(&mut counterexample.memory.shown);
    let mut widened = BTreeSet::new();
    for read in &mut shown {
        let memory = &counterexample.memory;
        if let Some(whole) = whole_number(compiled, memory, read) {
            *read = whole;
            widened.insert((read.object, read.offset));
        }
        let Some(place) = scalar_at(compiled, memory, read.object, read.offset) else { continue };
        let shape = Shape::of(&compiled.syntax, place.ty);
        let sort = shape.sort(compiled.program.pointer_width);
        if sort.width() == read.width {
            read.name = place.text;
            if !sort.is_pointer() {
                let bits = compiled.program.in_memory_order(sort.truncate(read.bits), read.width);
                read.value = shape.representation().display(sort, bits);
            }
        }
    }
    let mut seen = BTreeSet::new();
    shown.retain(|it| {
        !widened.contains(&(it.object, it.offset)) || seen.insert((it.object, it.name.clone()))
    });
    counterexample.memory.shown = shown;
}

/// The number that `read` is one byte of, as when a frame is compared. Bytes that the execution
/// never looked at are zero.
fn whole_number(
    compiled: &Compiled,
    memory: &MemoryChoices,
    read: &ShownValue,
) -> Option<ShownValue> {
    let bytes = &memory.objects.get(&read.object).filter(|_| read.width == 8)?.bytes;
    let (&(epoch, _), &(last_epoch, _)) = (bytes.keys().next()?, bytes.keys().next_back()?);
    let mut starts = (read.offset.saturating_sub(15)..=read.offset).rev();
    let (offset, place) =
        starts.find_map(|at| Some((at, scalar_at(compiled, memory, read.object, at)?)))?;
    let sort = Shape::of(&compiled.syntax, place.ty).sort(compiled.program.pointer_width);
    let size = compiled.syntax.types.size_of(place.ty)?;
    let is_part = size > 1 && read.offset < offset + size && sort.width() as u64 == 8 * size;
    if !is_part || sort.is_pointer() || epoch != last_epoch {
        return None;
    }
    let parts = (offset..offset + size).map(|at| bytes.get(&(epoch, at)).copied().unwrap_or(0));
    let bits = parts.rev().fold(0, |bits, byte| bits << 8 | u128::from(byte));
    Some(ShownValue { offset, width: sort.width(), bits, ..read.clone() })
}

/// The scalar that starts at `offset` of an object.
fn scalar_at(
    compiled: &Compiled,
    memory: &MemoryChoices,
    object: u32,
    mut offset: u64,
) -> Option<Place> {
    let (tree, types, origins) = (&compiled.syntax, &compiled.syntax.types, &compiled.origins);
    let variable = |id| {
        let symbol: &quod_c_syntax::tree::Symbol = &tree[id];
        Place { text: tree[symbol.name].to_owned(), ty: symbol.ty, is_pointee: false }
    };
    let pointee = |pointer: Place| {
        Some(Place { ty: types.pointee(pointer.ty)?, text: pointer.text, is_pointee: true })
    };
    let choices = memory.objects.get(&object)?;
    // The pointer that names the object may point past its start.
    offset = offset.checked_add_signed(choices.start.checked_neg()?)?;
    let mut place = match choices.source {
        ObjectSource::Static(id) => variable(origins.statics[id]?),
        ObjectSource::Site(site, _) => variable(origins.sites[site].symbol?),
        ObjectSource::Input(input) => pointee(variable(origins.inputs[input].symbol?))?,
        ObjectSource::Reached(parent, at) => pointee(scalar_at(compiled, memory, parent, at)?)?,
    };
    loop {
        let element = match types.kind(place.ty) {
            TypeKind::Record(_) if place.is_pointee && offset < types.size_of(place.ty)? => None,
            _ if place.is_pointee => Some(place.ty),
            TypeKind::Array(element, _) => Some(element),
            TypeKind::Record(_) => None,
            _ => return (offset == 0 && types.is_scalar(place.ty)).then_some(place),
        };
        if let Some(ty) = element {
            let size = types.size_of(ty).filter(|&size| size > 0)?;
            place =
                Place { text: format!("{}[{}]", place.text, offset / size), ty, is_pointee: false };
            offset %= size;
            continue;
        }
        let record = types.as_record(place.ty).filter(|record| !record.is_union)?;
        let field = record.fields.iter().rfind(|field| field.offset <= offset)?;
        let name = field.name.filter(|_| field.bits.is_none())?;
        let text =
            format!("{}{}{}", place.text, if place.is_pointee { "->" } else { "." }, &tree[name]);
        (place, offset) = (Place { text, ty: field.ty, is_pointee: false }, offset - field.offset);
    }
}

/// A number for the type of the elements of the object that is reached from `root` through the
/// pointers at these offsets.
pub fn type_reached(compiled: &Compiled, root: ObjectSource, offsets: &[u64]) -> Option<usize> {
    let (tree, types, origins) = (&compiled.syntax, &compiled.syntax.types, &compiled.origins);
    let element = |mut ty| {
        while let TypeKind::Array(element, _) = types.kind(ty) {
            ty = element;
        }
        types.unqualified(ty)
    };
    let mut ty = element(match root {
        ObjectSource::Static(id) => tree[origins.statics[id]?].ty,
        ObjectSource::Site(site, _) => tree[origins.sites[site].symbol?].ty,
        ObjectSource::Input(input) => types.pointee(tree[origins.inputs[input].symbol?].ty)?,
        ObjectSource::Reached(..) => return None,
    });
    for mut offset in offsets.iter().copied() {
        while let Some(record) = types.as_record(ty) {
            offset = offset.checked_rem(types.size_of(ty)?)?;
            let field = record.fields.iter().rfind(|field| field.offset <= offset)?;
            (ty, offset) = (element(field.ty), offset - field.offset);
        }
        ty = element(types.pointee(ty)?);
    }
    Some(ty.index())
}
