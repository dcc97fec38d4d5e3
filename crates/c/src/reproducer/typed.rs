//! The inputs of an entry as declarations in the user's own types: `int a_data[] = {2, 0, 1};`.

use std::collections::BTreeMap;

use quod_c_syntax::FileId;
use quod_c_syntax::tree::{Linkage, SymbolId};
use quod_c_syntax::types::{ArrayLength, BitField, Qualifiers, TypeId, TypeKind};
use quod_ir::{Fill, Origin, object};
use quod_ledger::{ObjectChoices, ObjectSource};
use quod_logic::{mask, pointer_parts, signed};

use super::objects::contents;
use super::{Writer, text};
use crate::plain::TypeNames;
use crate::shape::Shape;

/// A larger object does not go on the stack, and a longer array lists only what is not zero.
const MAX_BYTES: u64 = 1 << 16;
const MAX_LISTED: u64 = 32;
const MAX_ZEROS: usize = 8;
const MAX_OBJECTS: usize = 64;

/// An object that has been given a variable.
struct Declared {
    name: String,
    element: TypeId,
    /// Whether the variable is an array, and how many elements before the object's start it has.
    array: Option<i64>,
}

pub(super) struct Setup<'w, 'a> {
    writer: &'w Writer<'a>,
    names: &'w TypeNames<'a>,
    unit: FileId,
    declared: BTreeMap<u32, Declared>,
    declarations: Vec<String>,
    /// They come after all declarations, since pointers may go round.
    assignments: Vec<String>,
}

impl<'w, 'a> Setup<'w, 'a> {
    /// Sets the globals, and declares each parameter under its own name.
    pub fn lines(
        writer: &'w Writer<'a>,
        names: &'w TypeNames<'a>,
        unit: FileId,
        parameters: &[SymbolId],
    ) -> Option<Vec<String>> {
        let (declared, declarations, assignments) = Default::default();
        let mut setup = Setup { writer, names, unit, declared, declarations, assignments };
        // A parameter would hide a global, so those are set first.
        setup.globals()?;
        let others = std::mem::take(&mut setup.assignments);
        let arguments: Vec<_> =
            parameters.iter().map(|&id| setup.parameter(id)).collect::<Option<_>>()?;
        let own = setup.assignments;
        Some([setup.declarations, others, arguments, own].concat())
    }

    fn parameter(&mut self, id: SymbolId) -> Option<String> {
        let (writer, tree) = (self.writer, self.writer.tree);
        let (name, ty) = (writer.name(id), tree.types.unqualified(tree[id].ty));
        (!self.may_be_macro(name)).then_some(())?;
        let value = match Shape::of(tree, ty) {
            Shape::Aggregate { .. } => {
                let found = writer.found.memory.objects.values().find(|object| {
                    matches!(object.source, ObjectSource::Site(site, _)
                        if writer.program.sites[site].fill == Fill::Caller && writer.origins.sites[site].symbol == Some(id))
                });
                found.map_or(Some("{0}".into()), |object| self.filled(name, ty, object))?
            }
            _ => self.scalar(name, ty, writer.argument(id).map_or(0, |input| input.value))?,
        };
        Some(format!("{} = {value};", self.names.declaration(ty, name)?))
    }

    /// The test includes the source, and so has its macros.
    fn may_be_macro(&self, name: &str) -> bool {
        let mut lines =
            self.writer.program.sources.files.values().flat_map(|file| file.text.lines());
        lines.any(|line| {
            let mut words =
                line.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|it| !it.is_empty());
            words.next() == Some("define") && words.next() == Some(name)
        })
    }

    fn scalar(&mut self, name: &str, ty: TypeId, value: u128) -> Option<String> {
        let (shape, (number, offset)) = (Shape::of(self.writer.tree, ty), pointer_parts(value));
        match shape {
            Shape::Pointer => {
                let offset = signed(offset.into(), self.writer.program.pointer_width) as i64;
                self.pointer(&format!("{name}_data"), ty, number, offset)
            }
            _ => Some(text::literal(shape, value)),
        }
    }

    fn global(&self, id: SymbolId) -> Option<&'a str> {
        let (tree, symbol) = (self.writer.tree, &self.writer.tree[id]);
        let is_visible =
            symbol.linkage != Linkage::None && tree.sources.unit_of(symbol.span) == self.unit;
        is_visible.then(|| self.writer.name(id))
    }

    fn globals(&mut self) -> Option<()> {
        let Writer { tree, program, origins, found, .. } = *self.writer;
        for input in
            found.inputs.iter().filter(|it| program.inputs[it.input].origin == Origin::Global)
        {
            let id = origins.inputs[input.input].symbol?;
            let name = self.global(id)?;
            let value = self.scalar(name, tree[id].ty, input.value)?;
            self.assignments.push(format!("{name} = {value};"));
        }
        for object in found.memory.objects.values().filter(|it| !contents(it, 0).is_empty()) {
            if let ObjectSource::Static(id) = object.source {
                let id = origins.statics[id]?;
                self.assign(self.global(id)?, (tree[id].ty, None), (object, 0), true)?;
            }
        }
        Some(())
    }

    /// `hint` is the name for the object, if this is the first pointer to it.
    fn pointer(&mut self, hint: &str, ty: TypeId, number: u32, offset: i64) -> Option<String> {
        let (writer, types) = (self.writer, &self.writer.tree.types);
        if number <= object::CALLER_NULL {
            return Some("0".into());
        }
        let pointee = types.unqualified(types.pointee(ty)?);
        if let Some(id) = writer.program.static_of(number) {
            let name = self.global(writer.origins.statics[id]?)?;
            return Some(if offset == 0 {
                format!("(void *)&{name}")
            } else {
                format!("(void *)((char *)&{name} + {offset})")
            });
        } else if !self.declared.contains_key(&number) {
            self.declare(hint, pointee, number)?;
        }
        let Declared { name, element, array } = &self.declared[&number];
        let step = types.size_of(*element)? as i64;
        let cast = if *element == pointee { "" } else { "(void *)" };
        match (array.map(|before| before + offset / step), offset % step) {
            (None, 0) if offset == 0 => Some(format!("{cast}&{name}")),
            (Some(0), 0) => Some(format!("{cast}{name}")),
            (Some(index @ 1..), 0) => Some(format!("{cast}&{name}[{index}]")),
            _ => None,
        }
    }

    fn declare(&mut self, hint: &str, element: TypeId, number: u32) -> Option<()> {
        let (tree, object) = (self.writer.tree, self.writer.found.memory.objects.get(&number)?);
        let step = tree.types.size_of(element).filter(|&size| {
            size > 0 && !tree.types.is_void(element) && !tree.types.is_function(element)
        })?;
        let is_plain = !object.is_released && !object.is_read_only && object.size <= MAX_BYTES;
        if !is_plain
            || object.is_exact && object.size % step != 0
            || self.declared.len() == MAX_OBJECTS
        {
            return None;
        }
        let is_free = |name: &String| {
            tree.names.find(name).is_none()
                && !self.may_be_macro(name)
                && self.declared.values().all(|it| it.name != *name)
        };
        let numbered = (1..).map(|number| format!("{hint}_{number}"));
        let name = hint
            .ends_with("_data")
            .then(|| hint.to_owned())
            .into_iter()
            .chain(numbered)
            .find(is_free)?;
        let count =
            if object.is_exact { object.size / step } else { object.size.div_ceil(step).max(1) };
        let is_single = count == 1
            && object.start == 0
            && (tree.types.as_record(element).is_some() || tree.types.is_pointer(element));
        let array = (!is_single).then_some((count == 0).into());
        self.declared.insert(number, Declared { name: name.clone(), element, array });
        let line = match count {
            0 => format!(
                "{}; /* No element of it may be touched. */",
                self.names.declaration(element, &format!("{name}[1]"))?
            ),
            _ if is_single => format!(
                "{} = {};",
                self.names.declaration(element, &name)?,
                self.filled(&name, element, object)?
            ),
            _ => {
                for index in 0..count {
                    self.assign(
                        &format!("{name}[{index}]"),
                        (element, None),
                        (object, index * step),
                        false,
                    )?;
                }
                let list = self.list(element, count, (object, 0))?;
                format!(
                    "{} = {list};",
                    self.names.declaration(element, &format!("{name}[{count}]"))?
                )
            }
        };
        self.declarations.push(line);
        Some(())
    }

    /// The initialiser of the variable `name`, whose pointers are assigned afterwards.
    fn filled(&mut self, name: &str, ty: TypeId, object: &ObjectChoices) -> Option<String> {
        self.assign(name, (ty, None), (object, 0), false)?;
        self.initializer((ty, None), (object, 0))
    }

    fn initializer(&self, (ty, bits): Part, at @ (object, offset): Place) -> Option<String> {
        let tree = self.writer.tree;
        match tree.types.kind(ty) {
            TypeKind::Array(element, ArrayLength::Fixed(count)) => self.list(element, count, at),
            TypeKind::Record(_) => {
                let record = tree.types.as_record(ty)?;
                let mut items = Vec::new();
                for field in &record.fields {
                    let (part, at) = ((field.ty, field.bits), (object, offset + field.offset));
                    if self.is_known(part, at) && !tree.types.is_pointer(field.ty) {
                        let name = field.name.filter(|_| !record.is_union)?;
                        items.push(format!(".{} = {}", &tree[name], self.initializer(part, at)?));
                    }
                }
                Some(if items.is_empty() {
                    "{0}".into()
                } else {
                    format!("{{{}}}", items.join(", "))
                })
            }
            TypeKind::Pointer(_) => Some("0".into()),
            _ => self.number((ty, bits), at),
        }
    }

    fn list(&self, element: TypeId, count: u64, (object, offset): Place) -> Option<String> {
        let (step, mut items) = (self.writer.tree.types.size_of(element)?, Vec::new());
        for index in 0..count.min(MAX_BYTES) {
            match self.initializer((element, None), (object, offset + index * step))? {
                item if count <= MAX_LISTED => items.push(item),
                item if item != "0" && item != "{0}" => items.push(format!("[{index}] = {item}")),
                _ => {}
            }
        }
        // A few zeros show how long a short array is.
        while items.len() > MAX_ZEROS && items.pop_if(|it| it == "0" || it == "{0}").is_some() {}
        while items.len() > 1 && items.pop_if(|it| it == "{0}").is_some() {}
        Some(if items.is_empty() { "{0}".into() } else { format!("{{{}}}", items.join(", ")) })
    }

    fn number(&self, (ty, bits): Part, (object, offset): Place) -> Option<String> {
        let (shape, size) = (Shape::of(self.writer.tree, ty), self.size((ty, bits)));
        let has_pointer = object
            .pointers
            .range(offset.saturating_sub(size.max(1) - 1)..offset + size)
            .next()
            .is_some();
        let byte = |at| u128::from(object.bytes.get(&(0, at)).copied().unwrap_or(0));
        let mut value = (offset..offset + size).rev().fold(0, |word, at| word << 8 | byte(at));
        if let Some(BitField { shift, width }) = bits {
            value = value >> shift & mask(width);
            value = if shape.is_signed() { signed(value, width) as u128 } else { value };
        }
        let is_value = shape.is_scalar() && !has_pointer && (shape != Shape::Bool || value <= 1);
        is_value.then(|| text::literal(shape, value))
    }

    fn size(&self, (ty, bits): Part) -> u64 {
        let whole = self.writer.tree.types.size_of(ty).unwrap_or(0);
        bits.map_or(whole, |it| u64::from(it.shift + it.width).div_ceil(8))
    }

    /// Whether the execution depends on any of it.
    fn is_known(&self, part: Part, (object, offset): Place) -> bool {
        let end = offset + self.size(part);
        object.bytes.range((0, offset)..(0, end)).next().is_some()
            || object.pointers.range(offset..end).next().is_some()
    }

    /// Assigns the pointers within `place`, and with `is_all` the numbers too.
    fn assign(
        &mut self,
        place: &str,
        part @ (ty, _): Part,
        at @ (object, offset): Place,
        is_all: bool,
    ) -> Option<()> {
        let (tree, types) = (self.writer.tree, &self.writer.tree.types);
        let value = match types.kind(ty) {
            _ if !self.is_known(part, at) => return Some(()),
            TypeKind::Array(element, ArrayLength::Fixed(count @ ..=MAX_BYTES)) => {
                let step = types.size_of(element)?;
                return (0..count).try_for_each(|index| {
                    self.assign(
                        &format!("{place}[{index}]"),
                        (element, None),
                        (object, offset + index * step),
                        is_all,
                    )
                });
            }
            TypeKind::Record(_) => {
                let record = types.as_record(ty).filter(|record| !record.is_union)?;
                return record.fields.iter().try_for_each(|field| {
                    let place =
                        field.name.map_or(place.into(), |name| format!("{place}.{}", &tree[name]));
                    self.assign(
                        &place,
                        (field.ty, field.bits),
                        (object, offset + field.offset),
                        is_all,
                    )
                });
            }
            TypeKind::Pointer(pointee) => match object.pointers.get(&offset) {
                Some(&number) => {
                    let tag = types.as_record(pointee).and_then(|record| record.tag);
                    let distance = object.pointer_offsets.get(&offset).copied().unwrap_or(0);
                    self.pointer(tag.map_or("data", |tag| &tree[tag]), ty, number, distance)?
                }
                None if is_all => "0".into(),
                None => return Some(()),
            },
            _ if is_all => self.number(part, at)?,
            _ => return Some(()),
        };
        self.assignments.push(format!("{place} = {value};"));
        (!types.qualifiers(ty).contains(Qualifiers::CONST)).then_some(())
    }
}

/// A type, and for a bit-field its bits.
type Part = (TypeId, Option<BitField>);
/// An object, and an offset in it.
type Place<'o> = (&'o ObjectChoices, u64);
