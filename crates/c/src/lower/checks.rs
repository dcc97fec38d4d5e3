//! Checks, the assumptions that replace them when they are off, and what is trusted.

use quod_c_syntax::Span;
use quod_ir::*;
use quod_logic::Term;
use rustc_hash::FxHashMap;

use super::Lowerer;
use crate::Source;
use crate::shape::Shape;

impl Lowerer<'_> {
    /// The one check of this kind at `span`. In a model, that is the user's call.
    pub fn check_id(
        &mut self,
        kind: CheckKind,
        span: Span,
        failure: impl FnOnce() -> String,
    ) -> CheckId {
        let span = self.blame(span);
        if let Some(&check) = self.checks.get(&(kind, span)) {
            return check;
        }
        let failure = match (self.frame.model, kind) {
            (Some(call), CheckKind::Pointer) => super::models::bad_access(call.name),
            (Some(call), CheckKind::Uninit) => format!("`{}` reads unwritten memory", call.name),
            _ => failure(),
        };
        let check = Check {
            name: String::new(),
            kind,
            function: self.frame.function.to_owned(),
            span: self.span_id(span),
            text: self.text(span),
            failure,
        };
        let check = self.program.checks.push(check);
        self.checks.insert((kind, span), check);
        check
    }

    /// Behaviour is undefined unless `property` holds.
    pub fn require(
        &mut self,
        kind: CheckKind,
        span: Span,
        property: Property,
        failure: impl FnOnce() -> String,
    ) {
        if self.frame.is_unchecked {
            return;
        }
        if self.options.is_on(kind) && self.has_checks() {
            let check = self.check_id(kind, span, failure);
            if property != Property::Holds(Term::TRUE) {
                self.emit(Action::Assert { check, property });
            }
        } else if kind != CheckKind::Uninit || self.options.is_on(kind) {
            self.assume(property, Assumed::SwitchedOff);
        }
    }

    /// As [`Self::require`], but an operation on constants that is fine is no check.
    pub fn require_of(
        &mut self,
        operands: &[Term],
        kind: CheckKind,
        span: Span,
        condition: Term,
        failure: impl FnOnce() -> String,
    ) {
        let is_constant = operands.iter().all(|&operand| self.terms.value(operand).is_some());
        // A model's own arithmetic is safe, except where it divides the user's operands.
        let is_own = self.frame.model.is_some_and(|call| !call.name.ends_with("div"));
        if !is_own && (condition != Term::TRUE || !is_constant) {
            self.require(kind, span, Property::Holds(condition), failure);
        }
    }

    pub fn assume(&mut self, property: Property, reason: Assumed) {
        if property != Property::Holds(Term::TRUE) {
            self.emit(Action::Assume { property, reason });
        }
    }

    /// Marks a construct that is not modelled. The code after it shows what it could affect.
    pub fn unmodelled(&mut self, span: Span, what: &str) {
        let check = self.check_id(CheckKind::Unmodelled, span, || what.to_owned());
        self.emit(Action::Assert { check, property: Property::Holds(Term::FALSE) });
    }

    /// A value that was never written, or that follows an unmodelled construct.
    pub fn indeterminate(&mut self, shape: Shape, span: Span) -> Term {
        match shape {
            Shape::Void => Term::FALSE,
            Shape::Aggregate { size, align } => self.temporary_object(size, align, Fill::Unwritten),
            _ => {
                let span = self.blame(span);
                let source = Source { symbol: None, span: Some(span) };
                let input = self.input(&self.text(span), Origin::Unwritten, shape, source);
                self.arbitrary(shape, input)
            }
        }
    }

    /// `span` is in the user's tree.
    pub fn trust(&mut self, kind: &'static str, text: String, span: Option<Span>) {
        let span = span.map(|span| self.span_id(span));
        // Each assumption is listed where it is; anything else, once.
        let key = if kind == "assume" { format!("{span:?}") } else { text.clone() };
        if self.trusted.insert((kind, key)) {
            self.program.trusted.push(Trusted { kind: kind.to_owned(), text, span });
        }
    }

    /// As [`Self::trust`], for what is listed once for each place.
    pub fn trust_at(&mut self, kind: &'static str, text: String, span: Span) {
        let span = Some(self.span_id(span));
        if self.trusted.insert((kind, format!("{span:?}"))) {
            self.program.trusted.push(Trusted { kind: kind.to_owned(), text, span });
        }
    }

    /// Numbers the checks of each function and kind in source order.
    pub fn name_checks(&mut self) {
        let Program { checks, sources, .. } = &mut self.program;
        let mut order: Vec<_> = checks.ids().collect();
        order.sort_by_key(|&check| sources.spans[checks[check].span]);
        let mut counts: FxHashMap<String, u32> = FxHashMap::default();
        for check in order {
            let check = &mut checks[check];
            let stem = format!("{}.{}", check.function, check.kind.name());
            let count = counts.entry(stem.clone()).or_default();
            *count += 1;
            check.name = format!("{stem}.{count}");
        }
    }
}
