//! Making terms, and asking simple things of them.

use super::{Bound, Parser, Result, Value};
use crate::acsl::*;
use crate::types::TypeId;
use crate::{Error, MAX_CHAIN, Name, Span};

/// The most nodes in a term, counting a shared operand each time, and in all terms together.
const MAX_SIZE: u32 = 2_000_000;

#[derive(Clone, Copy)]
pub(super) struct Extent {
    height: u32,
    size: u32,
}

impl Extent {
    pub fn is_small(self) -> bool {
        self.size <= 12
    }
}

impl Parser<'_> {
    pub(super) fn node(&mut self, kind: TermKind, ty: Type, span: Span) -> TermId {
        let mut extent = Extent { height: 1, size: 1 };
        for operand in kind.operands() {
            let Extent { height, size } = self.shared.extents[operand.index()];
            extent.height = extent.height.max(height + 1);
            extent.size = extent.size.saturating_add(size);
        }
        self.shared.extents.push(extent);
        TermId::push(&mut self.program.acsl.terms, Term { kind, ty, span })
    }

    /// Refuses the latest term if it is too much for a recursive walk.
    pub(super) fn check_extent(&self) -> Result<()> {
        match self.shared.extents.last() {
            Some(extent) if extent.height > MAX_CHAIN => Err(self.too_long()),
            Some(extent) if extent.size.max(self.shared.extents.len() as u32) > MAX_SIZE => {
                Err(self.error(self.here(), format!("annotations have more than {MAX_SIZE} terms")))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn int(&mut self, value: i128, span: Span) -> TermId {
        self.node(TermKind::Int(value), Type::Integer, span)
    }

    pub(super) fn truth(&mut self, value: bool, span: Span) -> TermId {
        self.node(TermKind::Bool(value), Type::Boolean, span)
    }

    pub(super) fn gap(&mut self, what: impl Into<String>, ty: Type, span: Span) -> TermId {
        self.node(TermKind::Unmodelled(what.into()), ty, span)
    }

    /// A term that is not modelled, and whose type is not known either.
    pub(super) fn untyped_gap(&mut self, what: impl Into<String>, span: Span) -> Value {
        Value::Term(self.gap(what, Type::Unmodelled("a type that is not modelled"), span))
    }

    /// The name of what is not modelled, if one of these terms has such a type.
    pub(super) fn gap_among(&self, terms: &[TermId]) -> Option<String> {
        terms.iter().find_map(|&term| match (&self.program[term].kind, self.program[term].ty) {
            (TermKind::Unmodelled(what), Type::Unmodelled(_)) => Some(what.clone()),
            (_, Type::Unmodelled(what)) => Some(what.into()),
            _ => None,
        })
    }

    pub(super) fn logic_binary(
        &mut self,
        op: Operator,
        a: TermId,
        b: TermId,
        span: Span,
    ) -> TermId {
        use Operator::*;
        let is_boolean = matches!(op, And | Or | Implies | Eq | Ne | Lt | Le | Gt | Ge);
        let ty = if is_boolean { Type::Boolean } else { Type::Integer };
        self.node(TermKind::Binary(op, a, b), ty, span)
    }

    /// `And` or `Or` of any number of terms, as a balanced tree.
    pub(super) fn joined(&mut self, op: Operator, terms: &[TermId], span: Span) -> TermId {
        match terms {
            [] => self.truth(op == Operator::And, span),
            [only] => *only,
            _ => {
                let (left, right) = terms.split_at(terms.len().div_ceil(2));
                let (left, right) = (self.joined(op, left, span), self.joined(op, right, span));
                self.logic_binary(op, left, right, span)
            }
        }
    }

    pub(super) fn binder(&mut self, name: Name, ty: Type, span: Span) -> BinderId {
        BinderId::push(&mut self.program.acsl.binders, Binder { name, ty, span })
    }

    /// A binder that the source does not name.
    pub(super) fn hidden_binder(&mut self, name: &str, ty: Type, span: Span) -> BinderId {
        let name = self.program.names.intern(name.as_bytes());
        self.binder(name, ty, span)
    }

    pub(super) fn variable(&mut self, binder: BinderId, span: Span) -> TermId {
        self.node(TermKind::Variable(binder), self.program[binder].ty, span)
    }

    /// Runs `parse` in the scope of `binders`.
    pub(super) fn binding<T>(
        &mut self,
        binders: &[BinderId],
        parse: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let outer = self.logic.site.bound.len();
        for &binder in binders {
            self.logic.site.bound.push((self.program[binder].name, Bound::Variable(binder)));
        }
        let result = parse(self);
        self.logic.site.bound.truncate(outer);
        result
    }

    /// Every term within `roots`, each once.
    pub(super) fn subterms(&self, roots: impl IntoIterator<Item = TermId>) -> Vec<TermId> {
        let mut seen = rustc_hash::FxHashSet::default();
        let mut found: Vec<_> = roots.into_iter().filter(|&root| seen.insert(root)).collect();
        let mut next = 0;
        while let Some(&term) = found.get(next) {
            found.extend(
                self.program[term].kind.operands().into_iter().filter(|&it| seen.insert(it)),
            );
            next += 1;
        }
        found
    }

    pub(super) fn span_of(&self, value: &Value) -> Span {
        match *value {
            Value::Term(term) | Value::Place(term, _) => self.program[term].span,
            Value::Set(_, span) => span,
        }
    }

    pub(super) fn c_type(&self, term: TermId) -> Option<TypeId> {
        if let Type::C(ty) = self.program[term].ty { Some(ty) } else { None }
    }

    pub(super) fn pointee_of(&self, term: TermId) -> Option<TypeId> {
        self.program.types.pointee(self.c_type(term)?)
    }

    pub(super) fn is_integral(&self, ty: Type) -> bool {
        ty == Type::Integer || matches!(ty, Type::C(ty) if self.program.types.is_integer(ty))
    }

    /// A type as messages show it.
    pub(super) fn described(&self, ty: Type) -> String {
        match ty {
            Type::Boolean => "`boolean`".into(),
            Type::Integer => "`integer`".into(),
            Type::C(ty) => self.quoted(ty),
            Type::Abstract(id) => {
                format!("`{}`", &self.program[self.program.acsl.abstract_types[id.index()]])
            }
            Type::Unmodelled(what) => what.into(),
        }
    }

    pub(super) fn unfit(&self, term: TermId, wanted: &str) -> Box<Error> {
        let Term { ty, span, .. } = self.program[term];
        self.error(span, format!("expected {wanted}, found a value of type {}", self.described(ty)))
    }
}
