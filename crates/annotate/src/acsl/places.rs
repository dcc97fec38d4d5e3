//! From a pointer and a number of bytes back to elements and members.

use quod_c_syntax::types::{ArrayLength, TypeId, TypeKind};
use quod_ir::{Formula, Node, Operator, Region, Time, VariableId, Word};

use super::scope::Scope;
use crate::printer::Printer;
use crate::sum::Sum;
use crate::text::{Level, Text};

/// A region of this many bytes stands for all the rest of its object.
const ENDLESS: u64 = i32::MAX as u64;

/// Part of an object, and how many bytes into it a pointer is.
pub struct Place {
    form: Form,
    pub ty: TypeId,
    rest: Sum,
}

enum Form {
    Named(Text),
    /// Of an array, or else behind a pointer.
    Element {
        sequence: Text,
        is_array: bool,
        index: Sum,
    },
}

impl Place {
    /// As an lvalue.
    pub fn text(&self) -> Text {
        match &self.form {
            Form::Named(text) => text.clone(),
            Form::Element { sequence, is_array: false, index } if index.is_zero() => {
                Text::new(format!("*{}", sequence.within(Level::Prefix)), Level::Prefix)
            }
            Form::Element { sequence, index, .. } => {
                Text::atom(format!("{}[{}]", sequence.within(Level::Postfix), index.text()))
            }
        }
    }

    pub fn address(&self) -> Text {
        match &self.form {
            Form::Element { sequence, is_array: false, index } => {
                Sum::of(sequence.clone()).plus(1, index).text()
            }
            _ => Text::new(format!("&{}", self.text()), Level::Prefix),
        }
    }

    fn member(&self, name: &str) -> Text {
        Text::atom(match &self.form {
            Form::Element { sequence, is_array: false, index } if index.is_zero() => {
                format!("{}->{name}", sequence.within(Level::Postfix))
            }
            _ => format!("{}.{name}", self.text()),
        })
    }
}

impl Printer<'_, Scope<'_>> {
    /// The outermost place that starts at `pointer` and is `wanted`.
    pub fn place(&mut self, pointer: &Formula, wanted: impl Fn(&Place) -> bool) -> Option<Place> {
        let mut place = self.whole(pointer)?;
        while !(place.rest.is_zero() && wanted(&place)) {
            place = self.part(place)?;
        }
        Some(place)
    }

    /// The scalar of this many bits at `pointer`.
    pub fn scalar(&mut self, pointer: &Formula, width: u8) -> Option<Place> {
        let types = &self.dialect.compiled.syntax.types;
        let bytes = u64::from(width / 8);
        self.place(pointer, |it| types.is_scalar(it.ty) && types.size_of(it.ty) == Some(bytes))
    }

    /// The locations of `size` bytes from `pointer`, or else their addresses.
    pub fn locations(
        &mut self,
        pointer: &Formula,
        size: &Formula,
        as_addresses: bool,
    ) -> Option<Text> {
        let (types, size) = (&self.dialect.compiled.syntax.types, self.sum(size)?);
        let count = |place: &Place| {
            let (count, rest) = size.divided(types.size_of(place.ty).filter(|&it| it > 0)?);
            let is_one = count.as_number() == Some(&1.into());
            let fits = is_one || matches!(place.form, Form::Element { .. });
            (rest.is_zero() && fits && !types.is_array(place.ty)).then_some((count, is_one))
        };
        let place = self.place(pointer, |place| count(place).is_some())?;
        match (count(&place)?, &place.form) {
            ((count, false), Form::Element { sequence, is_array, index }) => {
                let last = index.clone().plus(1, &count).plus(-1, &Sum::number(1));
                let (sequence, range) = (
                    sequence.within(Level::Postfix),
                    format!("{} .. {}", index.text(), last.text()),
                );
                Some(match (as_addresses, is_array) {
                    (false, _) => Text::atom(format!("{sequence}[{range}]")),
                    (true, true) => Text::new(format!("&{sequence}[{range}]"), Level::Prefix),
                    (true, false) => Text::new(format!("{sequence} + ({range})"), Level::Sum),
                })
            }
            _ => Some(if as_addresses { place.address() } else { place.text() }),
        }
    }

    /// A whole array or variable, or all that lies from a pointer on, if that is what the region is.
    fn everything(&mut self, region: &Region) -> Option<Text> {
        let (types, size) = (&self.dialect.compiled.syntax.types, self.sum(&region.size)?);
        let (size, place) = (size.as_number()?, self.place(&region.start, |_| true)?);
        let (mut text, mut ty) = match &place.form {
            Form::Element { sequence, index, .. } if *size >= ENDLESS.into() => {
                (format!("{}[{} ..]", sequence.within(Level::Postfix), index.text()), place.ty)
            }
            Form::Named(name) if *size >= types.size_of(place.ty).unwrap_or(ENDLESS).into() => {
                (name.to_string(), place.ty)
            }
            _ => return None,
        };
        while let TypeKind::Array(element, length) = types.kind(ty) {
            match length {
                ArrayLength::Fixed(length @ 1..) => text += &format!("[0 .. {}]", length - 1),
                _ => text += "[0 ..]",
            }
            ty = element;
        }
        Some(Text::atom(text))
    }

    /// What the loop declares itself is no part of its frame.
    pub fn frame(&mut self, variables: &[VariableId], regions: &[Region]) -> Option<Text> {
        let scope = &self.dialect;
        let symbols = variables.iter().filter_map(|&it| scope.symbol(it)).filter(|it| !it.1);
        let mut parts: Vec<_> =
            symbols.filter_map(|it| scope.name_of(it.0)).map(Text::atom).collect();
        for region in regions {
            let (variables, (location, guard)) = self.binding(&region.binders, |this| {
                Some((
                    this.everything(region)
                        .or_else(|| this.locations(&region.start, &region.size, false))?,
                    this.text(&region.guard)?,
                ))
            })?;
            parts.push(match super::formulas::declarations(&variables)?.as_str() {
                "" => matches!(*region.guard.node, Node::Bool(true)).then_some(location)?,
                declared => Text::atom(format!("{{ {location} | {declared}; {guard} }}")),
            });
        }
        Some(if parts.is_empty() { Text::atom("\\nothing") } else { Text::list(parts) })
    }

    /// The variable, or the element behind a pointer, that `pointer` is in.
    fn whole(&mut self, mut pointer: &Formula) -> Option<Place> {
        let (compiled, mut rest) = (self.dialect.compiled, Sum::default());
        while let Node::Binary(Operator::Advance, base, bytes) = &*pointer.node {
            (pointer, rest) = (base, self.sum(bytes)?.plus(1, &rest));
        }
        let tree = &compiled.syntax;
        let (symbol, is_in_memory) = match *pointer.node {
            Node::Static(id) => (compiled.origins.statics[id]?, true),
            Node::Variable(binder) => match self.annotation.vocabulary.word(binder) {
                Word::Value(variable, _) => self.dialect.symbol(variable)?,
                Word::Bound => return None,
            },
            Node::Load { label, pointer: ref holder, access, .. } => {
                let ty = self.scalar(holder, access.width)?.ty;
                let sequence = self.in_state(Time::of(label), |this| {
                    Some(this.scalar(holder, access.width)?.text())
                })?;
                return self.element(sequence, false, tree.types.pointee(ty)?, &rest);
            }
            _ => return None,
        };
        if is_in_memory {
            let form = Form::Named(Text::atom(self.dialect.name_of(symbol)?));
            return Some(Place { form, ty: tree[symbol].ty, rest });
        }
        let sequence = self.text(pointer)?;
        self.element(sequence, false, tree.types.pointee(tree[symbol].ty)?, &rest)
    }

    fn element(&self, sequence: Text, is_array: bool, ty: TypeId, bytes: &Sum) -> Option<Place> {
        let (index, rest) = match self.dialect.compiled.syntax.types.size_of(ty) {
            Some(size @ 1..) => bytes.divided(size),
            _ => (bytes.is_zero().then(Sum::default)?, Sum::default()),
        };
        Some(Place { form: Form::Element { sequence, is_array, index }, ty, rest })
    }

    /// The element or member of `place` that its pointer is in.
    fn part(&self, place: Place) -> Option<Place> {
        let tree = &self.dialect.compiled.syntax;
        if let TypeKind::Array(element, _) = tree.types.kind(place.ty) {
            return self.element(place.text(), true, element, &place.rest);
        }
        let record = tree.types.as_record(place.ty).filter(|record| !record.is_union)?;
        let field =
            record.fields.iter().rfind(|field| place.rest.constant >= field.offset.into())?;
        let form = Form::Named(place.member(&tree[field.name.filter(|_| field.bits.is_none())?]));
        Some(Place { form, ty: field.ty, rest: place.rest.plus(-1, &Sum::number(field.offset)) })
    }
}
