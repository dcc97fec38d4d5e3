//! Files, and the way from a token back to its place in them.

mod align;
mod file;
mod generated;
mod locate;
mod rewrite;
mod tokens;

use std::borrow::Cow;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use file::Text;
pub(crate) use file::{MAX_TEXT, normalize, read_regular};
pub(crate) use generated::Generated;
use memchr::memmem;
pub use rewrite::Edit;

use crate::ids::id;
use crate::lex::{Lexed, Token};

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
    pub(crate) fn token(index: u32) -> Span {
        Span { first: index, last: index }
    }

    /// The least span that holds both.
    pub fn to(self, other: Span) -> Span {
        Span { first: self.first.min(other.first), last: self.last.max(other.last) }
    }

    /// The first token alone, such as the opening brace of a block.
    pub fn start(self) -> Span {
        Span::token(self.first)
    }

    /// The last token alone, such as the closing brace of a block.
    pub fn end(self) -> Span {
        Span { first: self.last, last: self.last }
    }
}

/// The files of a program. Originals are read only when a place in them is asked for.
#[derive(Debug, Default)]
pub struct Sources {
    files: Vec<File>,
    /// The tokens of all streams, one stream after another.
    pub(crate) tokens: Vec<Token>,
    streams: Vec<Stream>,
    /// The `GhostOpen` of each list of ghost parameters or arguments.
    pub(crate) ghost_lists: Vec<u32>,
    /// The ghost code that is not C.
    pub(crate) skipped_ghosts: Vec<Span>,
}

#[derive(Debug)]
struct File {
    path: PathBuf,
    is_system: bool,
    text: OnceLock<Option<Text>>,
}

/// A text that was lexed.
#[derive(Debug)]
struct Stream {
    first_token: u32,
    file: FileId,
    /// What the preprocessor made of `file`; `None` if the file was lexed as it is.
    output: Option<Vec<u8>>,
    /// The lines of `output`.
    lines: Vec<Line>,
    /// In order.
    origins: Vec<Origin>,
}

/// A token of an annotation, which is not in the text of its stream.
#[derive(Debug)]
pub(crate) struct Origin {
    /// Counted from the start of the stream.
    pub token: u32,
    pub file: FileId,
    pub bytes: Range<usize>,
    pub spelling: Box<[u8]>,
}

impl Stream {
    fn origin(&self, token: u32) -> Option<&Origin> {
        let found = self.origins.binary_search_by_key(&(token - self.first_token), |it| it.token);
        Some(&self.origins[found.ok()?])
    }
}

/// The tokens that the preprocessor printed for one original line.
#[derive(Debug)]
struct Line {
    tokens: Range<u32>,
    file: FileId,
    number: u32,
    /// The bytes of the original that each token comes from.
    places: OnceLock<Option<Vec<Range<usize>>>>,
}

impl Sources {
    /// The path, as the user or the preprocessor spelled it.
    pub fn path(&self, file: FileId) -> &Path {
        &self.files[file.index()].path
    }

    /// The whole file, without a byte-order mark, if it can be read.
    pub fn contents(&self, file: FileId) -> Option<Cow<'_, str>> {
        Some(String::from_utf8_lossy(&self.file_text(file)?.bytes))
    }

    /// One line of the file, without its line end.
    pub fn line(&self, file: FileId, line: u32) -> Option<Cow<'_, str>> {
        let text = self.file_text(file)?;
        Some(String::from_utf8_lossy(&text.bytes[text.line(line)?]))
    }

    /// All that was read: the preprocessor's outputs, and the files that are not the system's.
    pub fn texts(&self) -> impl Iterator<Item = &[u8]> {
        let own =
            (0..).zip(&self.files).filter(|it| !it.1.is_system).map(|it| self.bytes(FileId(it.0)));
        self.streams.iter().filter_map(|it| it.output.as_deref()).chain(own)
    }

    /// The files that are not the system's.
    pub fn own_paths(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().filter(|it| !it.is_system).map(|it| it.path.as_path())
    }

    fn file_text(&self, file: FileId) -> Option<&Text> {
        let file = &self.files[file.index()];
        file.text.get_or_init(|| read_regular(&file.path).map(Text::new)).as_ref()
    }

    fn stream(&self, token: u32) -> &Stream {
        &self.streams[self.streams.partition_point(|stream| stream.first_token <= token) - 1]
    }

    pub(crate) fn spelling(&self, token: u32) -> &[u8] {
        let stream = self.stream(token);
        if let Some(origin) = stream.origin(token) {
            return &origin.spelling;
        }
        let text = stream.output.as_ref().or_else(|| Some(&self.file_text(stream.file)?.bytes));
        let token = self.tokens[token as usize];
        text.map_or(&[], |text| &text[token.start as usize..token.end as usize])
    }

    pub(crate) fn bytes(&self, file: FileId) -> &[u8] {
        self.file_text(file).map_or(&[], |text| &text.bytes)
    }

    /// Says which tokens of the stream that was added last are from annotations.
    pub(crate) fn set_origins(&mut self, origins: Vec<Origin>) {
        self.streams.last_mut().expect("a stream was added").origins = origins;
    }

    pub(crate) fn may_have_annotations(&self, file: FileId) -> bool {
        let has = |text: &Text, opening: &[u8]| memmem::find(&text.bytes, opening).is_some();
        !self.files[file.index()].is_system
            && self.file_text(file).is_some_and(|text| has(text, b"/*@") || has(text, b"//@"))
    }

    pub(crate) fn add_file(&mut self, path: &Path, text: Vec<u8>) -> FileId {
        let text = OnceLock::from(Some(Text::new(text)));
        FileId::push(&mut self.files, File { path: path.to_owned(), is_system: false, text })
    }

    /// The ids of the files that line markers name. The first of them is `main`.
    pub(crate) fn add_marked_files(&mut self, main: FileId, lexed: &Lexed) -> Vec<FileId> {
        let others = lexed.files.iter().skip(1).map(|&(ref path, is_system)| {
            let path = PathBuf::from(&*String::from_utf8_lossy(path));
            match self.files.iter().position(|file| file.path.as_os_str() == path.as_os_str()) {
                Some(index) => FileId(index as u32),
                None => {
                    FileId::push(&mut self.files, File { path, is_system, text: OnceLock::new() })
                }
            }
        });
        std::iter::once(main).chain(others).collect()
    }

    /// Adds the tokens of a file that was lexed as it is, and gives the index of the first.
    pub(crate) fn add_direct(&mut self, file: FileId, lexed: &Lexed) -> u32 {
        self.add_stream(file, None, Vec::new(), lexed)
    }

    /// Adds the tokens of the preprocessor's `output`, and gives the index of the first.
    pub(crate) fn add_preprocessed(
        &mut self,
        output: Vec<u8>,
        lexed: &Lexed,
        files: &[FileId],
    ) -> u32 {
        let base = self.tokens.len() as u32;
        let later = lexed.lines.iter().skip(1).map(|line| line.first_token);
        let ends = later.chain([lexed.tokens.len() as u32 - 1]);
        let lines = lexed.lines.iter().zip(ends).map(|(line, end)| Line {
            tokens: base + line.first_token..base + end,
            file: files[line.file],
            number: line.line,
            places: OnceLock::new(),
        });
        self.add_stream(files[0], Some(output), lines.collect(), lexed)
    }

    fn add_stream(
        &mut self,
        file: FileId,
        output: Option<Vec<u8>>,
        lines: Vec<Line>,
        lexed: &Lexed,
    ) -> u32 {
        let first_token = self.tokens.len() as u32;
        self.tokens.extend_from_slice(&lexed.tokens);
        self.streams.push(Stream { first_token, file, output, lines, origins: Vec::new() });
        first_token
    }
}
