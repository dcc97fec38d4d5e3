//! The tokens as they were parsed, with macros expanded.

use super::{Sources, Span};
use crate::lex::Tok;

impl Sources {
    /// Every token of every unit, those of annotations too.
    pub fn each_token(&self) -> impl Iterator<Item = (Span, &[u8])> {
        (0..self.tokens.len() as u32).map(|at| (Span::token(at), self.spelling(at)))
    }

    /// The tokens of `span`, as C on one line. `None` if an annotation is among them.
    pub fn expanded(&self, span: Span) -> Option<String> {
        let mut text = Vec::new();
        for at in span.first..=span.last {
            if self.stream(at).origin(at).is_some() {
                return None;
            } else if at > span.first
                && self.tokens[at as usize - 1].end != self.tokens[at as usize].start
            {
                text.push(b' ');
            }
            text.extend(self.spelling(at));
        }
        String::from_utf8(text).ok()
    }

    /// Whether the token opens an annotation, or closes one. `None` if it does neither.
    pub fn opens_annotation(&self, token: Span) -> Option<bool> {
        let kind = self.tokens[token.first as usize].kind;
        matches!(kind, Tok::AnnotationOpen | Tok::AnnotationClose)
            .then_some(kind == Tok::AnnotationOpen)
    }

    /// The token before `span`, and its spelling.
    pub fn token_before(&self, span: Span) -> Option<(Span, &[u8])> {
        let at = span.first.checked_sub(1)?;
        Some((Span::token(at), self.spelling(at)))
    }

    /// `span`, with the annotation just before it if that holds `clause`.
    pub fn with_annotation(&self, span: Span, clause: Span) -> Span {
        let kind = |at: u32| self.tokens[at as usize].kind;
        let Some(close) = span.first.checked_sub(1).filter(|&at| kind(at) == Tok::AnnotationClose)
        else {
            return span;
        };
        let open = (0..close).rfind(|&at| kind(at) == Tok::AnnotationOpen);
        let open = open.filter(|&open| clause.first == open + 1 && clause.last < close);
        open.map_or(span, |open| span.to(Span::token(open)))
    }
}
