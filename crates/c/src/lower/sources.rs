//! From the tree's spans to the IR's.

use quod_c_syntax::{self as syntax, Span};
use quod_ir::{FileId, SourceFile, SpanId};
use rustc_hash::FxHashMap;

use super::Lowerer;

/// The longest text of a check or input, in characters.
const MAX_TEXT: usize = 200;

#[derive(Default)]
pub(super) struct Places {
    spans: FxHashMap<Span, SpanId>,
    files: FxHashMap<syntax::FileId, FileId>,
}

impl Lowerer<'_> {
    /// The user's source that answers for `span` of the current tree.
    pub fn blame(&self, span: Span) -> Span {
        self.frame.model.map_or(span, |call| call.span)
    }

    pub fn current_span(&mut self) -> Option<SpanId> {
        self.frame.span.filter(|_| self.frame.model.is_none()).map(|span| self.span_id(span))
    }

    /// `span` is in the user's tree.
    pub fn span_id(&mut self, span: Span) -> SpanId {
        let (from, to) = (&self.user.sources, &mut self.program.sources);
        *self.places.spans.entry(span).or_insert_with(|| {
            let syntax::Location { file, line, column, end_line, end_column } = from.locate(span);
            let file = *self.places.files.entry(file).or_insert_with(|| {
                let text = from.contents(file).unwrap_or_default().into_owned();
                to.files.push(SourceFile { path: from.path(file).to_owned(), text })
            });
            to.spans.push(quod_ir::Span { file, line, column, end_line, end_column })
        })
    }

    /// The text of a span of the user's tree, on one line.
    pub fn text(&self, span: Span) -> String {
        let text = self.user.sources.text(span);
        let cut = text.char_indices().nth(MAX_TEXT).map(|(at, _)| at);
        let lines: Vec<_> = text[..cut.unwrap_or(text.len())].lines().map(str::trim).collect();
        lines.join(" ") + if cut.is_some() { "..." } else { "" }
    }
}
