//! The text of one original file, with its lines.

use std::fs;
use std::ops::Range;
use std::path::Path;
use std::sync::OnceLock;

use crate::lex::{Lexeme, Scanner, Tok};

/// The most bytes in a file, before or after preprocessing.
pub(crate) const MAX_TEXT: usize = 256 << 20;

#[derive(Debug)]
pub(super) struct Text {
    pub bytes: Vec<u8>,
    line_starts: OnceLock<Vec<usize>>,
    lexemes: OnceLock<Vec<Lexeme>>,
    annotations: OnceLock<Vec<Lexeme>>,
}

/// Drops a byte-order mark, and ends a line at a lone carriage return, as compilers do.
pub(crate) fn normalize(mut bytes: Vec<u8>) -> Vec<u8> {
    if bytes.starts_with("\u{feff}".as_bytes()) {
        bytes.drain(..3);
    }
    let is_lone = |at: &usize| bytes.get(at + 1) != Some(&b'\n');
    for at in memchr::memchr_iter(b'\r', &bytes).filter(is_lone).collect::<Vec<_>>() {
        bytes[at] = b'\n';
    }
    bytes
}

/// Reads a file that a line marker names. That could be anything, such as a pipe that never ends.
pub(crate) fn read_regular(path: &Path) -> Option<Vec<u8>> {
    fs::metadata(path).ok().filter(|file| file.is_file() && file.len() <= MAX_TEXT as u64)?;
    fs::read(path).ok().map(normalize)
}

impl Text {
    pub fn new(bytes: Vec<u8>) -> Self {
        Self {
            bytes,
            line_starts: OnceLock::new(),
            lexemes: OnceLock::new(),
            annotations: OnceLock::new(),
        }
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            let later = memchr::memchr_iter(b'\n', &self.bytes).map(|at| at + 1);
            std::iter::once(0).chain(later).collect()
        })
    }

    /// The tokens outside directives.
    pub fn lexemes(&self) -> &[Lexeme] {
        let is_code = |lexeme: &Lexeme| !matches!(lexeme.kind, Tok::Comment | Tok::Directive);
        self.lexemes.get_or_init(|| Scanner::new(&self.bytes).filter(is_code).collect())
    }

    /// The comments that start with `@`.
    pub fn annotations(&self) -> &[Lexeme] {
        let is_marked = |lexeme: &Lexeme| {
            lexeme.kind == Tok::Comment
                && self.bytes[lexeme.start + 2..lexeme.end].starts_with(b"@")
        };
        self.annotations.get_or_init(|| Scanner::new(&self.bytes).filter(is_marked).collect())
    }

    /// The bytes of a line, without its end.
    pub fn line(&self, line: u32) -> Option<Range<usize>> {
        let start = *self.line_starts().get(line.checked_sub(1)? as usize)?;
        let end = self.line_starts().get(line as usize).map_or(self.bytes.len(), |next| next - 1);
        Some(start..end - usize::from(self.bytes[start..end].ends_with(b"\r")))
    }

    /// The line and column of a byte.
    pub fn position(&self, offset: usize) -> (u32, u32) {
        let line = self.line_starts().partition_point(|&start| start <= offset);
        let before = &self.bytes[self.line_starts()[line - 1]..offset];
        (line as u32, String::from_utf8_lossy(before).chars().count() as u32 + 1)
    }
}
