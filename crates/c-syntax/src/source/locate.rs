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
        let origin = self.stream(span.first).origin(span.first).map(|origin| origin.file);
        let file = origin.or_else(|| Some(self.output_line(span.first)?.file));
        file.is_some_and(|file| self.files[file.index()].is_system)
    }

    /// An error that points at `span`.
    pub fn error(&self, span: Span, message: impl Into<String>) -> Error {
        self.error_at(self.locate(span), message)
    }

    pub(crate) fn error_at(&self, location: Location, message: impl Into<String>) -> Error {
        let Location { file, line, column, end_line, end_column } = location;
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

    /// The bytes of a comment that the preprocessor printed on that line. It is not `previous`.
    pub(crate) fn find_comment(
        &self,
        (file, line): (FileId, u32),
        comment: &[u8],
        previous: Option<usize>,
    ) -> Option<Range<usize>> {
        // The preprocessor joins lines, and rewrites a `//` comment in the arguments of a macro.
        fn essence(comment: &[u8]) -> impl Iterator<Item = &u8> {
            comment.iter().filter(|byte| !byte.is_ascii_whitespace() && !b"\\/*".contains(byte))
        }
        let text = self.file_text(file)?;
        let all = text.annotations();
        let later =
            all[all.partition_point(|it| it.line < line)..].iter().take(SHORT_SPAN as usize);
        let mut same = later
            .filter(|it| essence(&text.bytes[it.start..it.end]).eq(essence(comment)))
            .map(|it| (it.start..it.end, it.line));
        let first = same.next()?;
        let is_taken = |bytes: &Range<usize>| previous.is_some_and(|start| bytes.start <= start);
        let next = same.find(|it| is_taken(&first.0) && it.1 == first.1 && !is_taken(&it.0));
        Some(next.unwrap_or(first).0)
    }

    fn output_line(&self, token: u32) -> Option<&Line> {
        let lines = &self.stream(token).lines;
        lines.get(lines.partition_point(|line| line.tokens.start <= token).checked_sub(1)?)
    }

    /// The file of a token, and its bytes there; or only its line, if the file cannot be read.
    pub(super) fn place(&self, token: u32) -> (FileId, Result<Range<usize>, u32>) {
        let stream = self.stream(token);
        if let Some(origin) = stream.origin(token) {
            return (origin.file, Ok(origin.bytes.clone()));
        }
        let is_code = |at: &u32| stream.origin(*at).is_none();
        let Some(line) = self.output_line(token) else {
            let token = self.tokens[token as usize];
            return (stream.file, Ok(token.start as usize..token.end as usize));
        };
        let places = line.places.get_or_init(|| {
            let spelled = |at| (self.tokens[at as usize].kind, self.spelling(at));
            let output: Vec<_> = line.tokens.clone().filter(is_code).map(spelled).collect();
            align::align(self.file_text(line.file)?, line.number, &output)
        });
        // The `End` token is on no line, and stands at the last one before it.
        let last = token.min(line.tokens.end - 1);
        let index = match stream.origins.is_empty() {
            true => (last - line.tokens.start) as usize,
            false => (line.tokens.start..=last).filter(is_code).count() - 1,
        };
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
