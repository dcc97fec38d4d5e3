//! One message in the style of a compiler's: a title, a marked source line, and notes.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use quod_ir::{Sources, SpanId};

use crate::printable;
use crate::source::{Place, Places, byte_range};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Colour {
    Off,
    On,
}

#[derive(Clone, Debug)]
pub struct Diagnostic {
    level: Level<'static>,
    code: Option<&'static str>,
    title: String,
    excerpts: Vec<Excerpt>,
    /// Each has a heading and lines.
    notes: Vec<(&'static str, Vec<String>)>,
}

/// A marked part of one source line. Lines and columns count characters from 1.
#[derive(Clone, Debug)]
pub struct Excerpt {
    pub file: String,
    pub line: u32,
    pub column: u32,
    pub end_column: u32,
    /// Empty if it is not known.
    pub source_line: String,
    pub label: Option<String>,
}

impl Diagnostic {
    pub fn warning(title: impl Into<String>) -> Self {
        Self::new(Level::WARNING, title)
    }

    pub fn error(title: impl Into<String>) -> Self {
        Self::new(Level::ERROR, title)
    }

    pub(crate) fn new(level: Level<'static>, title: impl Into<String>) -> Self {
        Self { level, code: None, title: title.into(), excerpts: Vec::new(), notes: Vec::new() }
    }

    pub(crate) fn code(self, code: &'static str) -> Self {
        Self { code: Some(code), ..self }
    }

    /// Adds an excerpt, if there is one.
    pub fn at(mut self, excerpt: impl Into<Option<Excerpt>>) -> Self {
        self.excerpts.extend(excerpt.into());
        self
    }

    /// Adds a note, unless it has no lines.
    pub fn note(
        mut self,
        heading: &'static str,
        lines: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        let lines: Vec<_> = lines.into_iter().map(Into::into).collect();
        if !lines.is_empty() {
            self.notes.push((heading, lines));
        }
        self
    }

    pub fn help(self, text: impl AsRef<str>) -> Self {
        self.note("help", text.as_ref().lines())
    }

    pub(crate) fn title_and_excerpt(&self) -> (&str, Option<&Excerpt>) {
        (&self.title, self.excerpts.first())
    }

    /// The line and the cause, on one line.
    pub fn summary(&self) -> String {
        let line = self.excerpts.first().map(|it| format!("line {}: ", it.line));
        line.unwrap_or_default() + &self.title
    }

    /// It ends with a newline.
    pub fn render(&self, colour: Colour) -> String {
        let mut title = self.level.clone().primary_title(printable(&self.title));
        if let Some(code) = self.code {
            title = title.id(code);
        }
        let mut group = Group::with_title(title);
        for marks in self.excerpts.chunk_by(|a, b| a.file == b.file && a.line == b.line) {
            group = Excerpt::add_line(marks, group);
        }
        let notes = self.notes.iter().map(|(heading, lines)| {
            let lines: Vec<_> = lines.iter().map(|line| printable(line)).collect();
            Level::NOTE.with_name(*heading).message(lines.join("\n"))
        });
        let renderer = if colour == Colour::On { Renderer::styled() } else { Renderer::plain() };
        renderer.render(&[group.elements(notes)]) + "\n"
    }
}

impl From<&Place<'_>> for Excerpt {
    fn from(place: &Place<'_>) -> Self {
        Self {
            file: place.file.to_string(),
            line: place.line,
            column: place.column,
            end_column: place.first_line_end(),
            source_line: place.source_line.into(),
            label: None,
        }
    }
}

impl Excerpt {
    pub fn of(sources: &Sources, span: SpanId) -> Self {
        Self::from(&Places::new(sources).of(span))
    }

    pub(crate) fn labelled(place: &Place<'_>, label: &str) -> Self {
        Self { label: Some(label.into()), ..Self::from(place) }
    }

    /// `marks` are on one line.
    fn add_line<'a>(marks: &'a [Self], group: Group<'a>) -> Group<'a> {
        let (first, label) = (&marks[0], |mark: &'a Self| mark.label.as_deref().map(printable));
        let file = printable(&first.file);
        if first.source_line.is_empty() {
            let origin = Origin::path(file).line(first.line as usize);
            let labels = marks.iter().filter_map(label).map(|label| Level::NOTE.message(label));
            return group.element(origin.char_column(first.column as usize)).elements(labels);
        }
        let line = printable(first.source_line.trim_end());
        let marked = marks.iter().map(|mark| {
            let range = byte_range(&line, mark.column, mark.end_column);
            AnnotationKind::Primary.span(range).label(label(mark))
        });
        let marked: Vec<_> = marked.collect();
        let snippet = Snippet::source(line).path(file).line_start(first.line as usize);
        group.element(snippet.annotations(marked))
    }
}
