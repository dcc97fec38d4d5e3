//! Finds the user's text at a span.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::fmt;

use quod_ir::{FileId, Sources, SpanId, Table};
use serde::Serialize;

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
}

impl<'a> Place<'a> {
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
