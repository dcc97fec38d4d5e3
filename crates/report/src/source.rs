//! Finds the user's text at a span.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::fmt;

use quod_ir::{FileId, Sources, SpanId, Table};
use serde::Serialize;

use crate::model::Quote;

/// Lines and columns count characters from 1.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Place<'a> {
    pub file: Cow<'a, str>,
    pub line: u32,
    pub column: u32,
    pub end_line: u32,
    pub end_column: u32,
    /// The whole of its first line; empty if the file cannot be read.
    #[serde(skip)]
    pub source_line: &'a str,
}

pub(crate) struct Places<'a> {
    sources: &'a Sources,
    lines: Table<FileId, OnceCell<Vec<&'a str>>>,
}

impl<'a> Places<'a> {
    pub fn new(sources: &'a Sources) -> Self {
        Self { sources, lines: sources.files.map(|_| OnceCell::new()) }
    }

    pub fn of(&self, span: SpanId) -> Place<'a> {
        let span = self.sources.spans[span];
        let file = &self.sources.files[span.file];
        let lines = self.lines[span.file].get_or_init(|| file.text.lines().collect());
        Place {
            file: file.path.to_string_lossy(),
            line: span.line,
            column: span.column,
            end_line: span.end_line,
            end_column: span.end_column,
            source_line: lines.get((span.line as usize).wrapping_sub(1)).unwrap_or(&""),
        }
    }

    /// The text of `span` on one line, without the `@` that may start each line of an annotation.
    pub fn quote(&self, span: SpanId) -> Quote<'a> {
        let (place, file) = (self.of(span), self.sources.spans[span].file);
        let lines = (1..).zip(self.lines[file].get().into_iter().flatten());
        let later = lines.take(place.end_line as usize).skip(place.line as usize);
        let later = later.map(|(number, line): (u32, _)| {
            let end = if number == place.end_line { place.end_column } else { u32::MAX };
            line[byte_range(line, 1, end)].trim_start().trim_start_matches('@')
        });
        let words = [place.text()].into_iter().chain(later).flat_map(str::split_whitespace);
        Quote { text: words.collect::<Vec<_>>().join(" "), place }
    }
}

impl<'a> Place<'a> {
    pub fn contains(&self, other: &Place<'_>) -> bool {
        self.file == other.file
            && (self.line, self.column) <= (other.line, other.column)
            && (other.end_line, other.end_column) <= (self.end_line, self.end_column)
    }

    /// One past its last column in its first line.
    pub fn first_line_end(&self) -> u32 {
        if self.end_line == self.line { self.end_column } else { u32::MAX }
    }

    /// Its text, as far as the end of its first line.
    pub fn text(&self) -> &'a str {
        &self.source_line[byte_range(self.source_line, self.column, self.first_line_end())]
    }

    pub fn file_and_line(&self) -> String {
        format!("{}:{}", self.file, self.line)
    }
}

impl fmt::Display for Place<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// The bytes of `line` between two columns, as far as it has them.
pub(crate) fn byte_range(line: &str, column: u32, end_column: u32) -> std::ops::Range<usize> {
    let offset = |column: u32| {
        let found = line.char_indices().nth(column.saturating_sub(1) as usize);
        found.map_or(line.len(), |(offset, _)| offset)
    };
    offset(column)..offset(end_column.max(column))
}
