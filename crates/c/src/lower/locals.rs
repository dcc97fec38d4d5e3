//! Automatic variables: where they live, and their declarations and initialisers.

use quod_c_syntax::Span;
use quod_c_syntax::tree::{Binding, InitItem, Initializer, SymbolId};
use quod_c_syntax::types::{ArrayLength, TypeId, TypeKind};
use quod_ir::{Access, Action, Assumed, CheckKind, Fill, Origin, Property, SiteId, VariableId};
use quod_logic::{BinaryOp, Sort, Term};

use super::Lowerer;
use super::scope::Owned;
use crate::Source;
use crate::shape::Shape;

#[derive(Clone, Copy)]
pub(super) enum Local {
    /// `written` is a Boolean that says whether it has a value, if that can be in doubt.
    Variable { variable: VariableId, written: Option<VariableId> },
    /// `pointer` holds its address.
    Object { pointer: VariableId, site: SiteId },
}

impl Lowerer<'_> {
    pub fn local(&mut self, id: SymbolId) -> Local {
        if let Some(&local) = self.frame.locals.get(&id) {
            return local;
        }
        let tree = self.tree;
        let (symbol, name) = (&tree[id], &tree[tree[id].name]);
        let shape = self.shape(symbol.ty);
        let is_addressed = symbol.address_taken
            || self.frame.model.is_none() && self.mentions.in_memory.contains(&id);
        let local = if !shape.is_scalar() || is_addressed || symbol.attributes.cleanup.is_some() {
            let align = symbol.attributes.align.unwrap_or(tree.types.align_of(symbol.ty));
            let site =
                self.stack_site(name, Fill::Unwritten, align, self.source_of(id, symbol.span));
            let pointer = self.variable(&format!("&{name}"), self.sort(Shape::Pointer), None);
            self.note_object(self.read(pointer), symbol.ty);
            Local::Object { pointer, site }
        } else {
            let survey = &self.frame.survey;
            let is_in_doubt = self.options.is_on(CheckKind::Uninit)
                && (survey.uninitialised.contains(&id) || survey.bypassed.contains(&id));
            // Hidden variables have a description in parentheses for a name.
            let shown = (!name.starts_with('(')).then_some(shape.representation());
            let variable = self.variable(name, self.sort(shape), shown);
            self.note_value(self.read(variable), symbol.ty);
            let written =
                is_in_doubt.then(|| self.variable(&format!("{name}.written"), Sort::Bool, None));
            Local::Variable { variable, written }
        };
        if self.frame.model.is_none() {
            let (Local::Variable { variable, .. } | Local::Object { pointer: variable, .. }) =
                local;
            let is_in_memory = matches!(local, Local::Object { .. });
            self.origins.locals.insert(variable, crate::Local { symbol: id, is_in_memory });
        }
        self.frame.locals.insert(id, local);
        local
    }

    fn source_of(&self, symbol: SymbolId, span: Span) -> Source {
        Source {
            symbol: self.frame.model.is_none().then_some(symbol),
            span: Some(self.blame(span)),
        }
    }

    /// Its block is entered, at the top or by a jump.
    pub fn begin_local(&mut self, id: SymbolId) {
        let symbol = &self.tree[id];
        match (self.local(id), self.tree.types.size_of(symbol.ty)) {
            (Local::Object { pointer, site }, Some(size)) => {
                self.emit(Action::Allocate { target: pointer, size: self.size(size), site })
            }
            (Local::Variable { .. }, _) if self.frame.survey.bypassed.contains(&id) => {
                self.forget(id, symbol.span)
            }
            _ => {}
        }
    }

    pub fn end_local(&mut self, id: SymbolId) {
        let ty = self.tree[id].ty;
        match self.local(id) {
            Local::Object { pointer, .. } if self.tree.types.size_of(ty).is_some() => {
                self.emit(Action::Release { pointer: self.read(pointer) })
            }
            // Named variables are roots, and one that is out of scope must keep nothing reachable.
            Local::Variable { variable, .. }
                if self.tracks_leaks && self.tree.types.is_pointer(ty) =>
            {
                self.assign(variable, self.null())
            }
            _ => {}
        }
    }

    /// Makes a variable unwritten.
    fn forget(&mut self, id: SymbolId, span: Span) {
        let symbol = &self.tree[id];
        let Local::Variable { variable, written } = self.local(id) else { return };
        if let Some(written) = written {
            self.silently(|this| this.assign(written, Term::FALSE));
        }
        // An annotation may read it unwritten, and must not find a known value.
        let is_mentioned = self.frame.model.is_none() && self.mentions.all.contains(&id);
        if is_mentioned || written.is_none() && symbol.is_used {
            let (shape, source) = (self.shape(symbol.ty), self.source_of(id, span));
            let input = self.input(&self.tree[symbol.name], Origin::Unwritten, shape, source);
            self.havoc(variable, shape, input);
        }
    }

    pub fn declare(&mut self, id: SymbolId, initializer: Option<&Initializer>, span: Span) {
        let symbol = &self.tree[id];
        self.mark_declaration(id);
        if let Local::Object { pointer, site } = self.local(id) {
            self.origins.sites[site] = self.source_of(id, span);
            if self.tree.types.is_variable_length(symbol.ty) {
                let fits = self.size_fits(symbol.ty);
                self.require_stack_space(
                    fits,
                    span,
                    "the array's length is not positive, or is too large",
                );
                let size = self.size_of(symbol.ty);
                self.emit(Action::Allocate { target: pointer, size, site });
                self.open_scope(Owned::Array(self.read(pointer)));
            }
        }
        match initializer {
            Some(initializer) => self.full_expression(|this| this.initialize(id, initializer)),
            None => self.forget(id, span),
        }
        if symbol.attributes.cleanup.is_some() {
            self.open_scope(Owned::Cleanup(id));
        }
    }

    /// SV-COMP takes the stack to be as large as a program needs.
    pub fn require_stack_space(&mut self, fits: Term, span: Span, failure: &str) {
        match self.options.property {
            Some(_) => self.assume(Property::Holds(fits), Assumed::Stated),
            None => {
                self.require(CheckKind::Pointer, span, Property::Holds(fits), || failure.into())
            }
        }
    }

    pub fn bind(&mut self, binding: Binding) {
        self.initialize(binding.symbol, &Initializer::Value(binding.value));
    }

    pub fn initialize(&mut self, id: SymbolId, initializer: &Initializer) {
        let (tree, terms) = (self.tree, self.terms);
        let shape = self.shape(tree[id].ty);
        let (bindings, items) = match initializer {
            &Initializer::Value(value) => {
                self.expect_input(value, |_| tree[tree[id].name].to_owned());
                let value = self.value(value);
                let place = self.local_place(id);
                self.write(&place, value, shape);
                return;
            }
            Initializer::Parts { bindings, items } => (bindings, items),
        };
        bindings.iter().for_each(|&binding| self.bind(binding));
        let Local::Object { pointer, .. } = self.local(id) else {
            let value = items.first().map_or(self.zero(shape), |item| self.value(item.value));
            let place = self.local_place(id);
            self.write(&place, value, shape);
            return;
        };
        let (object, size) = (self.read(pointer), self.size_of(tree[id].ty));
        let covered: u128 = items.iter().map(|item| u128::from(self.item_bits(item))).sum();
        let is_zeroed = terms.value(size).is_none_or(|size| covered < size * 8);
        if is_zeroed {
            self.emit(Action::Fill { to: object, byte: terms.bits(8, 0), size });
        }
        for item in items {
            let value = self.value(item.value);
            if !is_zeroed || terms.value(value) != Some(0) {
                self.store_item(object, item, value);
            }
        }
    }

    fn item_bits(&self, item: &InitItem) -> u64 {
        match self.shape_of(item.value) {
            Shape::Aggregate { size, .. } => size * 8,
            shape => item.bit_width.unwrap_or(self.sort(shape).width()).into(),
        }
    }

    /// The access that stores a scalar item, and the bits that it stores.
    pub fn item_access(&self, item: &InitItem, value: Term) -> (Access, Term) {
        match item.bit_width {
            Some(width) => (
                Access { shift: (item.bit_offset % 8) as u8, width: width as u8 },
                self.terms.resize(value, width, false),
            ),
            None => (Access::whole(self.terms.width(value)), value),
        }
    }

    pub fn store_item(&mut self, object: Term, item: &InitItem, value: Term) {
        let pointer = self.terms.advance(object, self.size(item.bit_offset / 8));
        if let Shape::Aggregate { size, .. } = self.shape_of(item.value) {
            return self.copy(pointer, value, size);
        }
        let (access, value) = self.item_access(item, value);
        self.store(pointer, access, value);
    }

    pub fn array_length(&mut self, length: ArrayLength) -> Option<Term> {
        match length {
            ArrayLength::Fixed(length) => Some(self.size(length)),
            ArrayLength::Variable(symbol) => match self.local(symbol) {
                Local::Variable { variable, .. } => Some(self.read(variable)),
                Local::Object { .. } => None,
            },
            ArrayLength::Unknown | ArrayLength::Unspecified => None,
        }
    }

    /// In bytes; 0 for an incomplete type.
    pub fn size_of(&mut self, ty: TypeId) -> Term {
        match (self.tree.types.size_of(ty), self.tree.types.kind(ty)) {
            (None, TypeKind::Array(element, length)) => {
                let length = self.array_length(length).unwrap_or(self.size(0));
                self.terms.mul(length, self.size_of(element))
            }
            (size, _) => self.size(size.unwrap_or(0)),
        }
    }

    /// Whether the exact size of a type is that of a possible object.
    fn size_fits(&mut self, ty: TypeId) -> Term {
        let (terms, types) = (self.terms, &self.tree.types);
        let (None, TypeKind::Array(element, length)) = (types.size_of(ty), types.kind(ty)) else {
            return Term::TRUE;
        };
        let length = self.array_length(length).unwrap_or(self.size(0));
        let (inner, step) = (self.size_fits(element), self.size_of(element));
        let is_not_negative = terms.ule(length, self.size(self.program.max_size()));
        // SV-COMP's programs count on gcc's arrays of no length.
        let may_be_empty = self.options.property.is_some()
            || matches!(types.kind(ty), TypeKind::Array(_, ArrayLength::Fixed(_)));
        let has_length = if may_be_empty { Term::TRUE } else { terms.not(terms.is_zero(length)) };
        terms.all([inner, self.product_fits(length, step), is_not_negative, has_length])
    }

    /// Whether the exact product of two sizes is that of a possible object.
    pub fn product_fits(&self, a: Term, b: Term) -> Term {
        let (terms, most) = (self.terms, self.program.max_size());
        match (terms.value(a), terms.value(b)) {
            (Some(0), _) | (_, Some(0)) => Term::TRUE,
            (_, Some(step)) => terms.ule(a, self.size(most / step as u64)),
            (Some(step), _) => terms.ule(b, self.size(most / step as u64)),
            _ => terms.and(
                terms.not(terms.binary(BinaryOp::UnsignedMulOverflows, a, b)),
                terms.ule(terms.mul(a, b), self.size(most)),
            ),
        }
    }
}
