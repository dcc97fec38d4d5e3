//! Annotations in C: where they go.

pub mod facts;
mod formulas;
mod places;
mod scope;

use quod_c::Compiled;
use quod_c_syntax::acsl::LoopAnnotation;
use quod_c_syntax::tree::StmtId;
use quod_c_syntax::{Location, Span};
use quod_ir::{Clause, Inferred};

use self::scope::Scope;
use crate::document::Document;
use crate::printer::Printer;
use crate::text::Text;
use crate::{Kind, Language, Site};

pub struct Acsl<'a> {
    compiled: &'a Compiled,
}

/// A clause that is there, beside which new ones go: ACSL wants them all in one comment.
enum Anchor {
    Before(Span),
    After(Span),
}

impl<'a> Acsl<'a> {
    pub fn new(compiled: &'a Compiled) -> Self {
        Self { compiled }
    }

    fn written(&self, scope: &Scope<'_>) -> Option<&'a LoopAnnotation> {
        self.compiled.syntax.acsl.loops.get(&scope.statement?)
    }

    /// The bytes of `span`, if it is in the document.
    fn range(&self, document: &Document<'_>, span: Span) -> Option<(usize, usize)> {
        let sources = &self.compiled.syntax.sources;
        let Location { file, line, column, end_line, end_column } = sources.locate(span);
        let range = (document.offset(line, column)?, document.offset(end_line, end_column)?);
        (sources.path(file) == document.path).then_some(range)
    }

    fn last(&self, spans: impl Iterator<Item = Span>) -> Option<Span> {
        spans.max_by_key(|&span| self.position(span))
    }

    fn position(&self, span: Span) -> (u32, u32) {
        let location = self.compiled.syntax.sources.locate(span);
        (location.line, location.column)
    }

    fn anchor_of_loop(&self, written: &LoopAnnotation) -> Option<Anchor> {
        let before_variant = written.variant.as_ref().map(|it| Anchor::Before(it.span));
        let spans = written
            .invariants
            .iter()
            .map(|it| it.span)
            .chain(written.assigns.iter().map(|it| it.span));
        before_variant.or_else(|| self.last(spans).map(Anchor::After))
    }

    /// `decreases` comes after the preconditions and `terminates`, and before all else.
    fn anchor_of_function(&self, scope: &Scope<'_>) -> Option<Anchor> {
        let contract = self.compiled.syntax.acsl.contract(scope.function)?;
        let general = contract.behaviors.first()?;
        let earlier = general.requires.iter().chain(&contract.terminates).map(|it| it.span);
        let later = general.ensures.iter().chain(&general.exits).map(|it| it.span);
        let later = later.chain(general.assigns.iter().map(|it| it.span));
        let later = later.chain(contract.behaviors.iter().skip(1).map(|it| it.span));
        let first = || later.min_by_key(|&span| self.position(span)).map(Anchor::Before);
        self.last(earlier).map(Anchor::After).or_else(first)
    }

    fn insert_beside(
        &self,
        document: &mut Document<'_>,
        anchor: Anchor,
        clauses: &[String],
    ) -> Option<()> {
        let (Anchor::Before(span) | Anchor::After(span)) = anchor;
        let (start, end) = self.range(document, span)?;
        let (margin, line_end) = (document.margin(start), document.line_end(start));
        let gap = match margin.trim() {
            "" | "@" => format!("{line_end}{margin}"),
            "/*@" => format!("{line_end}{}", margin.replace("/*@", "   ")),
            _ => " ".into(),
        };
        if let Anchor::Before(_) = anchor {
            document
                .insert(start, clauses.iter().map(|clause| format!("{clause};{gap}")).collect());
        } else {
            let after = end + document.after(end).iter().position(|&it| it == b';')? + 1;
            document
                .insert(after, clauses.iter().map(|clause| format!("{gap}{clause};")).collect());
        }
        Some(())
    }

    fn insert_comment(
        &self,
        document: &mut Document<'_>,
        statement: StmtId,
        clauses: &[String],
    ) -> Option<()> {
        let (start, _) = self.range(document, self.compiled.syntax[statement].span.start())?;
        // Otherwise a macro makes the loop.
        let word =
            document.after(start).split(|it| !it.is_ascii_alphanumeric() && *it != b'_').next()?;
        matches!(word, b"for" | b"while" | b"do").then_some(())?;
        let (margin, line_end) = (document.margin(start), document.line_end(start));
        let text = match margin.trim() {
            "" => {
                let clauses = clauses.join(&format!(";{line_end}{margin}    "));
                format!("/*@ {clauses}; */{line_end}{margin}")
            }
            _ => format!("/*@ {}; */ ", clauses.join("; ")),
        };
        document.insert(start, text);
        Some(())
    }
}

impl Language for Acsl<'_> {
    fn phrase(&self, annotation: &Inferred) -> Option<Text> {
        let scope = Scope::at(self.compiled, crate::site_of(annotation))?;
        let mut printer = Printer::new(scope, &self.compiled.program, annotation);
        match &annotation.clause {
            Clause::Frame { variables, regions } => printer.frame(variables, regions),
            _ => printer.clause(),
        }
    }

    fn keyword(&self, kind: Kind, (_, head): Site) -> Option<&'static str> {
        match (kind, head) {
            (Kind::Invariant, Some(_)) => Some("loop invariant"),
            (Kind::Frame, Some(_)) => Some("loop assigns"),
            (Kind::Variant, Some(_)) => Some("loop variant"),
            (Kind::Variant, None) => Some("decreases"),
            _ => None,
        }
    }

    fn has(&self, kind: Kind, site: Site) -> bool {
        let Some(scope) = Scope::at(self.compiled, site) else { return false };
        let contract =
            self.compiled.syntax.acsl.contract(scope.function).filter(|_| site.1.is_none());
        match kind {
            Kind::Invariant => false,
            Kind::Frame => self.written(&scope).is_some_and(|it| !it.assigns.is_empty()),
            Kind::Variant => {
                self.written(&scope).is_some_and(|it| it.variant.is_some())
                    || contract.is_some_and(|it| it.decreases.is_some())
            }
        }
    }

    fn insert(&self, document: &mut Document<'_>, site: Site, clauses: &[String]) -> Option<()> {
        let scope = Scope::at(self.compiled, site)?;
        let anchor = match (site.1, self.written(&scope)) {
            (None, _) => self.anchor_of_function(&scope),
            (_, Some(written)) => self.anchor_of_loop(written),
            (_, None) => return self.insert_comment(document, scope.statement?, clauses),
        };
        self.insert_beside(document, anchor?, clauses)
    }
}
