//! Files, and the way from a token back to its place in them.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use crate::ids::id;

id! {
    /// A source file or header.
    FileId
}

/// A range of tokens. It is cheap to copy; [`Sources::locate`] finds its place on demand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub(crate) first: u32,
    pub(crate) last: u32,
}

/// A range of the original source. Lines and columns count from 1; columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    pub file: FileId,
    pub line: u32,
    pub column: u32,
    pub end_line: u32,
    /// One past the last character.
    pub end_column: u32,
}

impl Span {
    /// The least span that holds both.
    pub fn to(self, other: Span) -> Span {
        Span { first: self.first.min(other.first), last: self.last.max(other.last) }
    }

    /// The last token alone, such as the closing brace of a block.
    pub fn end(self) -> Span {
        Span { first: self.last, last: self.last }
    }
}

/// The files of a program. Originals are read only when a place in them is asked for.
#[derive(Debug, Default)]
pub struct Sources {
    files: Vec<PathBuf>,
}

impl Sources {
    /// Where `span` is in the original source. Tokens that a macro produced are at the macro's
    /// use; its arguments are where they were written.
    pub fn locate(&self, _span: Span) -> Location {
        unimplemented!()
    }

    /// The original text of `span`.
    pub fn text(&self, _span: Span) -> Cow<'_, str> {
        unimplemented!()
    }

    /// Whether `span` starts in a system header. This reads no file.
    pub fn is_system(&self, _span: Span) -> bool {
        unimplemented!()
    }

    /// The path, as the user or the preprocessor spelled it.
    pub fn path(&self, file: FileId) -> &Path {
        &self.files[file.index()]
    }

    /// The whole file, without a byte-order mark, if it can be read.
    pub fn contents(&self, _file: FileId) -> Option<Cow<'_, str>> {
        unimplemented!()
    }

    /// One line of the file, without its line end.
    pub fn line(&self, _file: FileId, _line: u32) -> Option<Cow<'_, str>> {
        unimplemented!()
    }

    /// An error that points at `span`.
    pub fn error(&self, _span: Span, _message: impl Into<String>) -> crate::Error {
        unimplemented!()
    }
}
