//! Why an input was refused.

use std::fmt;
use std::path::PathBuf;

/// A fault in the input, or in the set-up that preprocesses it.
/// It displays as `file:line:column: message`; `help` is for the caller to show.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}{message}", position.as_ref().map(|p| format!("{p}: ")).unwrap_or_default())]
pub struct Error {
    pub message: String,
    pub position: Option<Box<Position>>,
    /// What to do about it.
    pub help: Option<String>,
}

/// Where an [`Error`] is. Lines and columns count characters from 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Position {
    pub file: PathBuf,
    pub line: u32,
    pub column: u32,
    /// One past the last marked column of `line`.
    pub end_column: u32,
    /// The text of the line, if the file can be read.
    pub source_line: Option<String>,
}

impl Error {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), position: None, help: None }
    }

    pub fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file.display(), self.line, self.column)
    }
}
