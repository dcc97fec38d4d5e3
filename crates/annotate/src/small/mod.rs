//! Annotations in While: where they go.

mod formulas;

use std::slice;

use quod_ir::{FileId, Inferred, Program};
use quod_while::syntax::{
    Expression, File, Loop, Position, Procedure, Span, Statement, StatementKind,
};

use crate::document::Document;
use crate::printer::Printer;
use crate::text::Text;
use crate::{Kind, Language, Site, loops};

pub struct While<'a> {
    program: &'a Program,
    /// Empty for an automaton.
    file: File,
}

impl<'a> While<'a> {
    pub fn new(program: &'a Program) -> Self {
        let source = &program.sources.files[FileId(0)];
        let language =
            quod_while::Language::of(&source.path).unwrap_or(quod_while::Language::While);
        let file = quod_while::parse::program(language, &source.text).unwrap_or_default();
        Self { program, file }
    }

    fn routine(&self, (procedure, _): Site) -> Option<&Procedure> {
        let name = self.program.procedures[procedure].function.as_ref()?;
        self.file.routines().find(|routine| routine.name.text == *name)
    }

    fn repetition(&self, site: Site) -> Option<Repetition<'_>> {
        let mut all = Vec::new();
        gather(&self.routine(site)?.body, &mut all);
        let holds = |index: usize, code: quod_ir::Span| {
            let Span { start, end } = all[index].span;
            ((start.line, start.column)..(end.line, end.column)).contains(&(code.line, code.column))
        };
        let indices: Vec<_> = (0..all.len()).collect();
        Some(all[*loops::statements(self.program, site.0, &indices, holds).get(&site.1?)?])
    }

    fn insert_in_loop(
        &self,
        document: &mut Document<'_>,
        site: Site,
        clauses: &[String],
    ) -> Option<()> {
        let Repetition { span, syntax, midcondition } = self.repetition(site)?;
        let start = offset(document, span.start)?;
        let (line_end, indentation) = (document.line_end(start), document.indentation(start));
        let last = syntax.invariants.last().unwrap_or(&syntax.condition);
        let end = offset(document, last.span.end)?;
        let margin = match syntax.invariants.last().map(|it| offset(document, it.span.start)) {
            Some(at) if last.span.start.line > span.start.line => document.indentation(at?),
            _ => format!("{indentation}{}", if indentation.contains('\t') { "\t" } else { "  " }),
        };
        // A midcondition is the invariant only of a loop that has no other.
        let kept = midcondition.filter(|_| syntax.invariants.is_empty());
        let source = &self.program.sources.files[FileId(0)].text;
        let kept = kept.map(|it| format!("invariant {}", it.span.text(source)));
        let text: String =
            kept.iter().chain(clauses).map(|it| format!("{line_end}{margin}{it}")).collect();
        let rest = document.after(end);
        let blanks = rest.iter().take_while(|it| matches!(it, b' ' | b'\t')).count();
        if rest[blanks..].starts_with(b"do") {
            document.replace(end..end + blanks, format!("{text}{line_end}{indentation}"));
        } else if rest[blanks..].starts_with(b"//") {
            // The comment stays with what it is about.
            let length = rest.iter().position(|it| matches!(it, b'\r' | b'\n'))?;
            document.insert(end + length, text);
        } else {
            document.insert(end, text);
        }
        Some(())
    }

    fn insert_in_procedure(
        &self,
        document: &mut Document<'_>,
        site: Site,
        clauses: &[String],
    ) -> Option<()> {
        let routine = self.routine(site)?;
        let start = offset(document, routine.name.span.end)?;
        // No formula has a brace, so the first one that is not in a comment opens the body.
        let (text, mut is_comment) = (document.after(start), false);
        let brace = (0..text.len()).find(|&at| {
            is_comment = is_comment && text[at] != b'\n' || text[at..].starts_with(b"//");
            text[at] == b'{' && !is_comment
        });
        let at = start + brace?;
        let is_alone = document.margin(at).trim().is_empty();
        let (before, after) = match is_alone {
            true => ("  ", format!("{}{}", document.line_end(at), document.indentation(at))),
            false => ("", " ".into()),
        };
        document
            .insert(at, clauses.iter().map(|clause| format!("{before}{clause};{after}")).collect());
        Some(())
    }
}

impl Language for While<'_> {
    fn phrase(&self, annotation: &Inferred) -> Option<Text> {
        Printer::new(
            formulas::Words { program: self.program, file: &self.file },
            self.program,
            annotation,
        )
        .clause()
    }

    fn keyword(&self, kind: Kind, (_, head): Site) -> Option<&'static str> {
        match kind {
            Kind::Invariant => head.and(Some("invariant")),
            Kind::Frame => None,
            Kind::Variant => Some("variant"),
        }
    }

    fn has(&self, kind: Kind, site: Site) -> bool {
        let variant = match site.1 {
            Some(_) => self.repetition(site).map(|it| &it.syntax.variant),
            None => self.routine(site).map(|it| &it.specification.variant),
        };
        kind == Kind::Variant && variant.is_some_and(|terms| !terms.is_empty())
    }

    fn insert(&self, document: &mut Document<'_>, site: Site, clauses: &[String]) -> Option<()> {
        match site.1 {
            Some(_) => self.insert_in_loop(document, site, clauses),
            None => self.insert_in_procedure(document, site, clauses),
        }
    }
}

#[derive(Clone, Copy)]
struct Repetition<'f> {
    span: Span,
    syntax: &'f Loop,
    /// The one just before it.
    midcondition: Option<&'f Expression>,
}

/// Inner loops come first.
fn gather<'f>(statements: &'f [Statement], all: &mut Vec<Repetition<'f>>) {
    let mut before = None;
    for statement in statements {
        let midcondition = before.take();
        match &statement.kind {
            StatementKind::Block(inner) | StatementKind::Choose(inner) => gather(inner, all),
            StatementKind::If { arms, otherwise } => {
                let arms = arms.iter().map(|(_, then)| then).chain(otherwise.as_deref());
                arms.for_each(|arm| gather(slice::from_ref(arm), all))
            }
            StatementKind::While(syntax) => {
                gather(slice::from_ref(&syntax.body), all);
                all.push(Repetition { span: statement.span, syntax, midcondition });
            }
            StatementKind::Midcondition(formula) => before = Some(formula),
            _ => {}
        }
    }
}

fn offset(document: &Document<'_>, position: Position) -> Option<usize> {
    document.offset(position.line, position.column)
}
