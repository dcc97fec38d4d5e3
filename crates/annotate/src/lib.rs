//! Writes the annotations that Quod has inferred as ACSL or While, and puts them into the source.
//!
//! Invariants:
//! - It reads no file, and knows nothing of how an annotation was found.
//! - What the language cannot say, at that place, is left out and listed. Nothing is approximated.
//! - Every byte of the source stays, but for the blanks before a `do` that moves to the next line.

mod acsl;
mod document;
mod loops;
mod printer;
mod small;
mod sum;
mod text;

use std::collections::BTreeMap;
use std::path::Path;

use quod_c::Compiled;
use quod_ir::{BlockId, Clause, Inferred, ProcedureId, Program};

pub use crate::acsl::facts::loop_facts;
use crate::document::Document;
use crate::text::Text;

/// A program, and the way back to its source.
pub struct Source<'a> {
    program: &'a Program,
    language: Box<dyn Language + 'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Invariant,
    Frame,
    Variant,
}

/// A source file with annotations put in.
pub struct Annotated {
    pub text: Vec<u8>,
    /// How many clauses were added.
    pub added: usize,
    pub omitted: Vec<Omitted>,
}

/// An annotation that could not be put into the file.
pub struct Omitted {
    pub site: Site,
    /// `None` if the language has no words for it.
    pub clause: Option<String>,
}

/// The head of a loop, or else a whole procedure.
pub type Site = (ProcedureId, Option<BlockId>);

trait Language {
    /// What follows the keyword.
    fn phrase(&self, annotation: &Inferred) -> Option<Text>;

    /// `None` if the language has no such clause, and needs none.
    fn keyword(&self, kind: Kind, site: Site) -> Option<&'static str>;

    /// Whether the user has written the one clause of this kind that the site can have.
    fn has(&self, kind: Kind, site: Site) -> bool;

    /// Gives `None`, and inserts nothing, if the site has no place for clauses in the document.
    fn insert(&self, document: &mut Document<'_>, site: Site, clauses: &[String]) -> Option<()>;
}

impl Kind {
    pub fn of(clause: &Clause) -> Kind {
        match clause {
            Clause::Invariant(_) => Kind::Invariant,
            Clause::Frame { .. } => Kind::Frame,
            Clause::Variant(_) => Kind::Variant,
        }
    }
}

impl<'a> Source<'a> {
    pub fn c(compiled: &'a Compiled) -> Self {
        Self { program: &compiled.program, language: Box::new(acsl::Acsl::new(compiled)) }
    }

    /// For a While program. An automaton has no place for annotations, but they can be shown.
    pub fn small(program: &'a Program) -> Self {
        Self { program, language: Box::new(small::While::new(program)) }
    }

    /// The whole clause, such as `loop invariant 0 <= i <= n`.
    pub fn spell(&self, annotation: &Inferred) -> Option<String> {
        let keyword = self.language.keyword(Kind::of(&annotation.clause), site_of(annotation))?;
        Some(format!("{keyword} {}", self.language.phrase(annotation)?))
    }

    /// `original` is the file at `path`, as it is stored.
    pub fn annotate(&self, path: &Path, original: &[u8], annotations: &[Inferred]) -> Annotated {
        let mut sites: BTreeMap<Site, Vec<&Inferred>> = BTreeMap::new();
        annotations.iter().for_each(|it| sites.entry(site_of(it)).or_default().push(it));
        let (mut document, mut added, mut omitted) = (Document::new(path, original), 0, Vec::new());
        for (site, annotations) in sites {
            let clauses = self.clauses(site, &annotations, &mut omitted);
            if clauses.is_empty() || self.language.insert(&mut document, site, &clauses).is_some() {
                added += clauses.len();
            } else {
                omitted.extend(clauses.into_iter().map(|it| Omitted { site, clause: Some(it) }));
            }
        }
        Annotated { text: document.finish(), added, omitted }
    }

    /// As `file:line`.
    pub fn place(&self, (procedure, head): Site) -> Option<String> {
        let (procedure, sources) = (&self.program.procedures[procedure], &self.program.sources);
        let span = head.and_then(|head| procedure.blocks[head].span).or(procedure.span)?;
        let span = sources.spans[span];
        Some(format!("{}:{}", sources.files[span.file].path.display(), span.line))
    }

    /// The invariants, then at most one frame and one variant, which is the order that ACSL demands.
    fn clauses(
        &self,
        site: Site,
        annotations: &[&Inferred],
        omitted: &mut Vec<Omitted>,
    ) -> Vec<String> {
        let mut clauses = Vec::new();
        for kind in [Kind::Invariant, Kind::Frame, Kind::Variant] {
            let Some(keyword) = self.language.keyword(kind, site) else { continue };
            let of_kind = annotations.iter().filter(|it| Kind::of(&it.clause) == kind);
            let mut phrases = Vec::new();
            for annotation in of_kind.filter(|_| !self.language.has(kind, site)) {
                match self.language.phrase(annotation) {
                    Some(phrase) => phrases.push(phrase),
                    None => omitted.push(Omitted { site, clause: None }),
                }
            }
            let limit = if kind == Kind::Invariant { usize::MAX } else { 1 };
            let phrases = text::chained(phrases).into_iter().take(limit);
            clauses.extend(phrases.map(|phrase| format!("{keyword} {phrase}")));
        }
        clauses
    }
}

fn site_of(annotation: &Inferred) -> Site {
    (annotation.procedure, annotation.head)
}
