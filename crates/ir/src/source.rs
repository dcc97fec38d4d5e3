//! Places in the user's source.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::{FileId, SpanId, Table};

/// Lines and columns count characters from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub file: FileId,
    pub line: u32,
    pub column: u32,
    pub end_line: u32,
    /// One past the last character.
    pub end_column: u32,
}

#[derive(Clone, Debug)]
pub struct SourceFile {
    /// As the user spelled it.
    pub path: PathBuf,
    /// Without a byte-order mark; empty if the file cannot be read.
    pub text: String,
}

#[derive(Clone, Debug, Default)]
pub struct Sources {
    pub files: Table<FileId, SourceFile>,
    pub spans: Table<SpanId, Span>,
}

/// The source as tokens, so that layout and comments do not count, in the parts that a result may
/// rest on.
#[derive(Clone, Debug, Default)]
pub struct SourceParts {
    /// Each function's definition, with the contract that is written on it.
    pub functions: BTreeMap<String, Vec<u8>>,
    /// All the rest.
    pub shared: Vec<u8>,
}

impl SourceParts {
    pub fn add(&mut self, function: Option<&str>, token: &[u8]) {
        let part = match function {
            Some(name) => self.functions.entry(name.into()).or_default(),
            None => &mut self.shared,
        };
        part.extend(token.iter().chain(b"\n"));
    }
}
