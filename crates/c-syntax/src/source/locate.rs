//! From tokens to their places in the original files.

use std::borrow::Cow;
use std::ops::Range;

use super::{FileId, Line, Location, Sources, Span, align};
use crate::{Error, Position};

/// In a span up to this long, every token counts towards its extent; in a longer one, only the ends.
const SHORT_SPAN: u32 = 64;

impl Sources {
    /// Where `span` is in the original source. Tokens that a macro produced are at the macro's
    /// use; its arguments are where they were written.
    pub fn locate(&self, span: Span) -> Location {
        match self.extent(span) {
            (file, Ok(bytes)) => self.locate_bytes(file, bytes),
            (file, Err(line)) => Location { file, line, column: 1, end_line: line, end_column: 1 },
        }
    }

    /// The original text of `span`.
    pub fn text(&self, span: Span) -> Cow<'_, str> {
        if let (file, Ok(bytes)) = self.extent(span)
            && let Some(text) = self.file_text(file)
        {
            let text = String::from_utf8_lossy(&text.bytes[bytes]);
            return if text.contains('\r') { text.replace('\r', "").into() } else { text };
        }
        let spellings: Vec<_> = (span.first..=span.last).map(|at| self.spelling(at)).collect();
        String::from_utf8_lossy(&spellings.join(&b' ')).into_owned().into()
    }

    /// Whether `span` starts in a system header. This reads no file.
    pub fn is_system(&self, span: Span) -> bool {
        self.output_line(span.first).is_some_and(|line| self.files[line.file.index()].is_system)
    }

    /// An error that points at `span`.
    pub fn error(&self, span: Span, message: impl Into<String>) -> Error {
        let Location { file, line, column, end_line, end_column } = self.locate(span);
        let source_line = self.line(file, line).map(Cow::into_owned);
        let end_column = match &source_line {
            Some(text) if end_line != line => text.chars().count() as u32 + 1,
            _ => end_column,
        };
        let end_column = end_column.max(column + 1);
        let position =
            Position { file: self.path(file).into(), line, column, end_column, source_line };
        Error { position: Some(Box::new(position)), ..Error::new(message) }
    }

    pub(crate) fn locate_bytes(&self, file: FileId, bytes: Range<usize>) -> Location {
        let position = |offset| self.file_text(file).map_or((1, 1), |text| text.position(offset));
        let ((line, column), (end_line, end_column)) = (position(bytes.start), position(bytes.end));
        Location { file, line, column, end_line, end_column }
    }

    /// Where a comment is that the preprocessor printed on that line.
    pub(crate) fn locate_comment(&self, (file, line): (FileId, u32), comment: &[u8]) -> Location {
        let find = || {
            let text = self.file_text(file)?;
            let line = text.line(line)?;
            let first_line = comment.split(|&byte| byte == b'\n').next()?;
            let start = line.start + memchr::memmem::find(&text.bytes[line], first_line)?;
            let length = crate::lex::Scanner::new(&text.bytes[start..]).next()?.end;
            Some(self.locate_bytes(file, start..start + length))
        };
        find().unwrap_or(Location { file, line, column: 1, end_line: line, end_column: 1 })
    }

    fn output_line(&self, token: u32) -> Option<&Line> {
        let lines = &self.stream(token).lines;
        lines.get(lines.partition_point(|line| line.tokens.start <= token).checked_sub(1)?)
    }

    /// The file of a token, and its bytes there; or only its line, if the file cannot be read.
    fn place(&self, token: u32) -> (FileId, Result<Range<usize>, u32>) {
        let Some(line) = self.output_line(token) else {
            let stream = self.stream(token);
            let token = self.tokens[token as usize];
            return (stream.file, Ok(token.start as usize..token.end as usize));
        };
        let places = line.places.get_or_init(|| {
            let spelled = |at| (self.tokens[at as usize].kind, self.spelling(at));
            let output: Vec<_> = line.tokens.clone().map(spelled).collect();
            align::align(self.file_text(line.file)?, line.number, &output)
        });
        // The `End` token is on no line, and stands at the last one before it.
        let index = (token.min(line.tokens.end - 1) - line.tokens.start) as usize;
        (line.file, places.as_ref().map(|places| places[index].clone()).ok_or(line.number))
    }

    fn extent(&self, span: Span) -> (FileId, Result<Range<usize>, u32>) {
        let (file, mut extent) = self.place(span.first);
        let has_macros = !self.stream(span.first).lines.is_empty();
        let is_short = span.last - span.first <= SHORT_SPAN;
        let from = if has_macros && is_short { span.first + 1 } else { span.last };
        for token in from..=span.last {
            if let (Ok(extent), (other, Ok(bytes))) = (&mut extent, self.place(token))
                && other == file
            {
                *extent = extent.start.min(bytes.start)..extent.end.max(bytes.end);
            }
        }
        (file, extent)
    }
}
