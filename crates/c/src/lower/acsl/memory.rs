//! Places in formulas: their addresses and values, and sets of them.

use std::iter::successors;

use quod_c_syntax::Program;
use quod_c_syntax::acsl::{self, MemoryPredicate, TermId, TermKind};
use quod_c_syntax::tree::{Storage, SymbolId};
use quod_c_syntax::types::{Qualifiers, TypeId, TypeKind};
use quod_ir::*;
use quod_logic::Term;

use super::build::*;
use super::padding::has_padding;
use super::state::When;
use super::translator::{Capture, Translator, lost};
use super::types::{Leaf, c_type};
use crate::lower::Lowerer;
use crate::lower::globals::Global;
use crate::lower::locals::Local;
use crate::shape::Shape;

const ANY_POINTER: Type = Type::Pointer { align: 1 };

/// The structure or array that a place is a member or an element of, if it is named.
pub fn container(tree: &Program, place: TermId) -> Option<TermId> {
    match tree[place].kind {
        TermKind::Member { base, .. } | TermKind::Field { base, .. } => Some(base),
        TermKind::Deref(mut pointer) => {
            while let TermKind::Advance { pointer: inner, .. } = tree[pointer].kind {
                pointer = inner;
            }
            let TermKind::AddressOf(whole) = tree[pointer].kind else { return None };
            Some(whole)
        }
        _ => None,
    }
}

/// The variable, parameter or pointee that a place is a member or an element of.
pub fn root(tree: &Program, mut place: TermId) -> &TermKind {
    while let Some(whole) = container(tree, place) {
        place = whole;
    }
    &tree[place].kind
}

/// Whether a place is in a volatile global, or a volatile member of a global.
fn is_volatile(tree: &Program, place: TermId) -> bool {
    let types = &tree.types;
    let declared_type = |place: TermId| match tree[place].kind {
        TermKind::Symbol(symbol) => Some(tree[symbol].ty),
        TermKind::Member { base, field, .. } => {
            Some(types.as_record(c_type(tree[base].ty)?)?.fields[field as usize].ty)
        }
        _ => None,
    };
    let element = |&ty: &TypeId| match types.kind(ty) {
        TypeKind::Array(element, _) => Some(element),
        _ => None,
    };
    matches!(*root(tree, place), TermKind::Symbol(it) if tree[it].storage == Storage::Static)
        && successors(Some(place), |&part| container(tree, part))
            .flat_map(|part| successors(declared_type(part), element))
            .any(|ty| types.qualifiers(ty).contains(Qualifiers::VOLATILE))
}

impl Lowerer<'_> {
    /// The IR variable that holds a C variable's value, unless it is in memory.
    pub(super) fn variable_of(&mut self, symbol: SymbolId) -> Option<VariableId> {
        match self.user[symbol].storage {
            Storage::Automatic | Storage::Parameter => match self.local(symbol) {
                Local::Variable { variable, .. } => Some(variable),
                Local::Object { .. } => None,
            },
            Storage::Static | Storage::Function => match self.global(self.links.resolve(symbol)) {
                Global::Variable(variable) => Some(variable),
                Global::Object(_) => None,
            },
        }
    }
}

impl Translator<'_, '_> {
    pub fn address(&mut self, place: TermId) -> Formula {
        let (tree, term) = (self.tree, &self.tree[place]);
        match &term.kind {
            &TermKind::Symbol(symbol) => self.symbol_address(symbol),
            &TermKind::Parameter(index) => match self.view.parameters.get(index as usize) {
                Some(&(pointer, Shape::Aggregate { .. })) => self.object(pointer, place),
                _ => unmodelled("the address of a parameter, in a contract", ANY_POINTER),
            },
            &TermKind::String(string) => {
                let align = c_type(term.ty).map_or(1, |ty| tree.types.align_of(ty));
                Node::Static(self.lowerer.literal_object(tree.string(string), align)).into()
            }
            &TermKind::Deref(pointer) => self.term(pointer),
            &TermKind::Member { base, offset, .. } => {
                advance(self.address(base), Formula::integer(offset))
            }
            TermKind::Unmodelled(what) => unmodelled(what, ANY_POINTER),
            _ => match self.stored(place) {
                Some((pointer, _)) => pointer,
                None => unmodelled("an array in a structure that is not in memory", ANY_POINTER),
            },
        }
    }

    fn symbol_address(&mut self, symbol: SymbolId) -> Formula {
        let (tree, lowerer) = (self.tree, &mut *self.lowerer);
        if matches!(tree[symbol].storage, Storage::Static | Storage::Function) {
            if let Global::Object(object) = lowerer.global(lowerer.links.resolve(symbol)) {
                return Node::Static(object).into();
            }
        } else if let Local::Object { pointer, .. } = lowerer.local(symbol) {
            let ty = Type::Pointer { align: lowerer.object_alignment(tree[symbol].ty) };
            let value = Capture::Value(lowerer.read(pointer));
            return self.capture(value, &format!("&{}", &tree[tree[symbol].name]), ty);
        }
        unmodelled("the address of this variable", ANY_POINTER)
    }

    /// The pointer to the bytes of a structure that is passed or returned.
    fn object(&mut self, pointer: Term, id: TermId) -> Formula {
        let term = &self.tree[id];
        let align = c_type(term.ty).map_or(1, |ty| self.lowerer.object_alignment(ty));
        let name = format!("&{}", self.lowerer.text(term.span));
        self.capture(Capture::Value(pointer), &name, Type::Pointer { align })
    }

    /// Where a structure value is, if it is in memory.
    pub fn stored(&mut self, id: TermId) -> Option<(Formula, When)> {
        match self.tree[id].kind {
            TermKind::Result => match self.view.result? {
                (pointer, Shape::Aggregate { .. }) => Some((self.object(pointer, id), When::Now)),
                _ => None,
            },
            TermKind::Read(place, state) => {
                Some((self.address(place), self.when_read(place, self.when(state))))
            }
            TermKind::Field { base, offset, .. } => {
                let (pointer, when) = self.stored(base)?;
                Some((advance(pointer, Formula::integer(offset)), when))
            }
            _ => None,
        }
    }

    /// The callee has its own copy of a structure, so later writes to the caller's do not count.
    fn when_read(&self, place: TermId, when: When) -> When {
        match root(self.tree, place) {
            TermKind::Parameter(_) => self.view.pre,
            _ => when,
        }
    }

    pub fn result(&mut self, id: TermId, leaf: Leaf) -> Formula {
        match self.stored(id) {
            Some((pointer, when)) => self.load(pointer, when, leaf),
            None => self.passed(self.view.result, id),
        }
    }

    /// A scalar argument or result, if it has the type that the contract gives it.
    fn passed(&mut self, value: Option<(Term, Shape)>, id: TermId) -> Formula {
        let term = &self.tree[id];
        let expected = c_type(term.ty).map(|ty| Shape::of(self.tree, ty));
        match (value, self.lowerer.modelled_type(term.ty)) {
            (Some((value, shape)), Some(ty)) if Some(shape) == expected => {
                self.capture(Capture::Value(value), &self.lowerer.text(term.span), ty)
            }
            _ => unmodelled("this parameter or result here", self.lowerer.logic_type(term.ty)),
        }
    }

    /// One scalar of the value in a place.
    pub fn read(&mut self, place: TermId, when: When, mut leaf: Leaf) -> Formula {
        let tree = self.tree;
        if is_volatile(tree, place) {
            return unmodelled("a volatile variable", self.lowerer.logic_type(leaf.ty));
        }
        let is_scalar = c_type(tree[place].ty).is_some_and(|ty| tree.types.is_scalar(ty));
        match tree[place].kind {
            TermKind::Parameter(index) if is_scalar => {
                return self.passed(self.view.parameters.get(index as usize).copied(), place);
            }
            TermKind::Symbol(symbol) if is_scalar => {
                if let Some(value) = self.read_variable(symbol, when, leaf) {
                    return value;
                }
            }
            TermKind::Member { bits, .. } => leaf.bits = leaf.bits.or(bits),
            _ => {}
        }
        let pointer = self.address(place);
        self.load(pointer, self.when_read(place, when), leaf)
    }

    /// `None` if it must be loaded.
    fn read_variable(&mut self, symbol: SymbolId, when: When, leaf: Leaf) -> Option<Formula> {
        let ty = self.lowerer.modelled_type(leaf.ty)?;
        if self.lowerer.is_too_early(symbol, when) {
            return Some(unmodelled("a local variable before its declaration", ty));
        }
        let Some(variable) = self.lowerer.variable_of(symbol) else {
            return self.initial_value(symbol, when, ty);
        };
        Some(self.variable_at(variable, when, ty))
    }

    pub fn variable_at(&mut self, variable: VariableId, when: When, ty: Type) -> Formula {
        match self.lowerer.value_at(variable, when) {
            Some((value, name)) => self.capture(Capture::Value(value), &name, ty),
            None => lost(when, ty),
        }
    }

    /// The value of a static integer that is in memory, if it must be the one that it starts with.
    fn initial_value(&mut self, symbol: SymbolId, when: When, ty: Type) -> Option<Formula> {
        let lowerer = &*self.lowerer;
        let (&Global::Object(id), Type::Machine { bits, is_signed }) =
            (lowerer.globals.of_user.get(&lowerer.links.resolve(symbol))?, ty)
        else {
            return None;
        };
        let object = &lowerer.program.statics[id];
        let is_initial = object.read_only || when == When::Init && !lowerer.globals.are_computed;
        let value = match object.contents[..] {
            _ if !is_initial || object.fill != Fill::Zero => return None,
            [] => 0,
            [Initial { offset: 0, access, value }] if access.width == bits => {
                lowerer.program.in_memory_order(lowerer.terms.value(value)?, bits.into())
            }
            _ => return None,
        };
        Some(match is_signed {
            true => Formula::integer(quod_logic::signed(value, bits.into())),
            false => Formula::integer(value),
        })
    }

    pub fn load(&mut self, object: Formula, when: When, leaf: Leaf) -> Formula {
        let is_big_endian = self.lowerer.program.is_big_endian;
        let (ty, access) = match (self.lowerer.modelled_type(leaf.ty), leaf.bits) {
            (Some(ty), Some(_)) if is_big_endian => {
                return unmodelled("a bit-field of a big-endian target", ty);
            }
            (Some(Type::Machine { is_signed, .. }), Some(field)) => {
                let (shift, width) = (field.shift as u8, field.width as u8);
                (Type::Machine { bits: width, is_signed }, Access { shift, width })
            }
            (Some(ty @ Type::Machine { bits, .. }), None) => (ty, Access::whole(bits.into())),
            (Some(ty @ Type::Pointer { .. }), _) => (ty, Access::whole(self.lowerer.width)),
            _ => {
                let ty = self.lowerer.logic_type(leaf.ty);
                return unmodelled("the value of a float, an array or a union", ty);
            }
        };
        let pointer = advance(object, Formula::integer(leaf.offset));
        let value = self.in_state(when, ty, |label| Node::Load { label, pointer, access, ty });
        if !self.lowerer.is_c_boolean(leaf.ty) {
            return if is_big_endian { reversed(value, ty) } else { value };
        }
        // As in code: unknown bytes may hold any bits, but a `_Bool` is 0 or 1.
        let [zero, one] = [0, 1].map(Formula::integer);
        Node::Ite(equal(value, zero.clone()), zero, one).into()
    }

    /// The binders of a region, and what their values must satisfy.
    pub fn members(&mut self, region: &acsl::Region) -> (Vec<BinderId>, Formula) {
        let (binders, in_range) = self.bind(&region.binders);
        let guard = region.guard.map(|guard| self.term(guard));
        (binders, all([in_range].into_iter().chain(guard)))
    }

    pub fn region(&mut self, region: &acsl::Region) -> Region {
        let (binders, guard) = self.members(region);
        let size = match (&self.tree[region.place].kind, region.count) {
            (TermKind::Member { bits: Some(_), .. }, _) => {
                unmodelled("a bit-field as a location", Type::Integer)
            }
            (TermKind::Unmodelled(what), _) => unmodelled(what, Type::Integer),
            (_, Some(count)) => times(self.term(count), region.stride),
            (_, None) => Formula::integer(region.stride),
        };
        Region { binders, guard, start: self.address(region.place), size }
    }

    pub fn memory_predicate(
        &mut self,
        predicate: MemoryPredicate,
        when: When,
        regions: &[acsl::Region],
    ) -> Formula {
        let state = match predicate {
            MemoryPredicate::Valid => ByteState::Writable,
            MemoryPredicate::ValidRead => ByteState::Readable,
            MemoryPredicate::Initialized => ByteState::Written,
        };
        all(regions.iter().map(|source| {
            let (tree, ty) = (self.tree, c_type(self.tree[source.place].ty));
            if state == ByteState::Written && ty.is_some_and(|ty| has_padding(tree, ty)) {
                return unmodelled("`\\initialized` of an object with padding", Type::Bool);
            }
            let Region { binders, guard, start: pointer, size } = self.region(source);
            let bytes = self.in_state(when, Type::Bool, |label| Node::Bytes {
                state,
                label,
                pointer,
                size,
            });
            self.spanned(
                quantified(Quantifier::Forall, binders, implies(guard, bytes)),
                source.span,
            )
        }))
    }

    pub fn separated(&mut self, sets: &[Vec<acsl::Region>]) -> Formula {
        let mut pairs = Vec::new();
        for (index, set) in sets.iter().enumerate() {
            for left in set {
                for right in sets[index + 1..].iter().flatten() {
                    let (a, b) = (self.region(left), self.region(right));
                    let apart = Node::Separated([a.start, a.size], [b.start, b.size]).into();
                    let body = implies(all([a.guard, b.guard]), apart);
                    let pair =
                        quantified(Quantifier::Forall, [a.binders, b.binders].concat(), body);
                    pairs.push(pair);
                }
            }
        }
        all(pairs)
    }
}
