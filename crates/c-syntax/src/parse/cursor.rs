//! Reading tokens, reporting faults and keeping to the limits on nesting.

use super::{Parser, Result};
use crate::lex::{Tok, Token};
use crate::{Error, MAX_CHAIN, MAX_NESTING, Name, Span};

impl Parser<'_> {
    pub(super) fn token(&self) -> Token {
        self.program.sources.tokens[self.at as usize]
    }

    pub(super) fn peek(&self) -> Tok {
        self.token().kind
    }

    pub(super) fn peek_at(&self, ahead: u32) -> Tok {
        self.program.sources.tokens.get((self.at + ahead) as usize).map_or(Tok::End, |t| t.kind)
    }

    /// Takes the next token. It never goes past the end.
    pub(super) fn bump(&mut self) -> Span {
        let span = self.here();
        self.at += u32::from(self.peek() != Tok::End);
        span
    }

    pub(super) fn eat(&mut self, kind: Tok) -> bool {
        let found = self.peek() == kind;
        // Rust 1.95 miscompiles `at += u32::from(found)` here (rust-lang/rust#158206).
        if found {
            self.at += 1;
        }
        found
    }

    pub(super) fn expect(&mut self, kind: Tok) -> Result<()> {
        if self.eat(kind) {
            return Ok(());
        }
        let mut error = self.expected(kind.describe());
        if kind == Tok::Semicolon && self.at > self.first_token {
            // A missing `;` belongs after the last token, often a line above the next one.
            error = self.error(Span::token(self.at - 1), error.message);
        }
        Err(error)
    }

    pub(super) fn identifier(&mut self) -> Result<(Name, Span)> {
        let found = (self.token().name, self.here());
        self.expect(Tok::Identifier)?;
        Ok(found)
    }

    pub(super) fn parenthesized<T>(
        &mut self,
        parse: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.expect(Tok::LParen)?;
        let inside = parse(self)?;
        self.expect(Tok::RParen)?;
        Ok(inside)
    }

    /// Skips an opening bracket and everything up to its partner.
    pub(super) fn skip_brackets(&mut self) -> Result<()> {
        let mut depth = 0;
        while self.peek() != Tok::End {
            depth += self.peek().bracket();
            self.bump();
            if depth <= 0 {
                return Ok(());
            }
        }
        Err(self.expected("a closing bracket"))
    }

    pub(super) fn here(&self) -> Span {
        Span::token(self.at)
    }

    /// From `start` to the last token taken.
    pub(super) fn span_from(&self, start: u32) -> Span {
        Span { first: start, last: self.at.saturating_sub(1).max(start) }
    }

    pub(super) fn spelling(&self) -> &[u8] {
        self.program.sources.spelling(self.at)
    }

    #[cold]
    pub fn error(&self, span: Span, message: impl Into<String>) -> Box<Error> {
        Box::new(self.program.sources.error(span, message))
    }

    #[cold]
    pub(super) fn expected(&self, what: &str) -> Box<Error> {
        let found = match self.peek() {
            Tok::End => "the end of the file".into(),
            Tok::AnnotationOpen => "an annotation".into(),
            Tok::GhostOpen => "ghost code".into(),
            Tok::AnnotationClose | Tok::GhostClose => "the end of the annotation".into(),
            _ => format!("`{}`", String::from_utf8_lossy(self.spelling())),
        };
        self.error(self.here(), format!("expected {what}, found {found}"))
    }

    /// Runs `parse` one level deeper.
    pub(super) fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.nesting >= MAX_NESTING {
            return Err(self.too_deep());
        }
        self.nesting += 1;
        let result = parse(self);
        self.nesting -= 1;
        result
    }

    /// Runs `parse` on the next link of a chain that leans to the right, such as `else if`.
    pub(super) fn chained<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.chain >= MAX_CHAIN {
            return Err(self.too_long());
        }
        self.chain += 1;
        let result = parse(self);
        self.chain -= 1;
        result
    }

    #[cold]
    pub(super) fn too_deep(&self) -> Box<Error> {
        self.error(self.here(), format!("this is nested more than {MAX_NESTING} levels deep"))
    }

    #[cold]
    pub(super) fn too_long(&self) -> Box<Error> {
        self.error(self.here(), format!("this chain has more than {MAX_CHAIN} links"))
    }
}
