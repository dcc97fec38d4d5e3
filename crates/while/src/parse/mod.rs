//! Text to syntax trees, by recursive descent. The text has no byte-order mark.

mod automaton;
mod declaration;
mod expression;
mod key;
mod lex;
mod model;
mod statement;

use rustc_hash::FxHashSet;

pub use self::lex::is_model;
use self::lex::{Kind, Token};
use crate::error::{Error, Result};
use crate::syntax::{Automaton, Decoration, Expression, File, Name, Span, Triple};
use crate::{Language, MAX_NESTING};

pub fn file(text: &str) -> Result<File> {
    let mut parser = Parser::new(text, Language::While)?;
    if is_model(text) {
        return Err(Error::new("this is a model of processes, and not a sequential program").help(
            "`quod check`, `test`, `run` and `explain` take a model, and the workbench's Model tab",
        ));
    }
    let file = parser.file()?;
    Ok(File { assumptions: parser.assumptions, decorations: parser.decorations, ..file })
}

/// A `.while` file of which [`is_model`] holds.
pub fn model(text: &str) -> Result<crate::syntax::model::Model> {
    Parser::new(text, Language::While)?.model()
}

/// A `.key` file, or else a `.while` file.
pub fn program(language: Language, text: &str) -> Result<File> {
    if language == Language::Key { Parser::new(text, language)?.key_file() } else { file(text) }
}

/// Terms or formulas with commas between, in While, or in the language of a `triple`. That has
/// While's spellings too.
pub fn expressions(text: &str, triple: Option<&Triple>) -> Result<Vec<Expression>> {
    let mut parser = Parser::new(text, triple.map_or(Language::While, |_| Language::Key))?;
    let all = parser.separated(Parser::expression)?;
    if parser.peek().kind != Kind::End {
        return Err(parser.expected("an operator").help("write one formula"));
    }
    let Some(mut declared) = triple.map(key::Declarations::of) else { return Ok(all) };
    all.into_iter().map(|it| declared.typed(it)).collect()
}

/// The spellings of a valid source's tokens, with their places.
pub fn tokens(language: Language, text: &str) -> Vec<(&str, Span)> {
    let spelled = |Token { kind, span }| match kind {
        Kind::Fixed(plain) => (plain, span),
        _ => (span.text(text).trim(), span),
    };
    lex::tokens(text, language).unwrap_or_default().into_iter().map(spelled).collect()
}

pub fn automaton(text: &str) -> Result<Automaton> {
    let mut parser = Parser::new(text, Language::Automaton)?;
    let automaton = parser.automaton()?;
    match parser.decorations.first() {
        None => Ok(automaton),
        Some(found) => Err(Error::at(found.span, "an automaton has no `verified`")
            .help("write the program in While")),
    }
}

/// The parts of a valid source that a stored result may rest on.
pub fn source_parts(language: Language, text: &str) -> quod_ir::SourceParts {
    let procedures = file(text).map(|file| file.procedures).unwrap_or_default();
    let mut parts = quod_ir::SourceParts::default();
    for (spelling, span) in tokens(language, text) {
        let next = procedures.partition_point(|it| it.span.end < span.end);
        let around = procedures.get(next).filter(|it| it.span.start <= span.start);
        parts.add(around.map(|it| it.name.text.as_str()), spelling.as_bytes());
    }
    parts
}

struct Parser<'t> {
    text: &'t str,
    tokens: Vec<Token>,
    next: usize,
    depth: usize,
    /// Known in advance, since `x := p(1)` may come before `p`.
    procedures: FxHashSet<&'t str>,
    assumptions: Vec<(Name, Span)>,
    decorations: Vec<Decoration>,
    /// Within an `ltl` formula.
    is_temporal: bool,
}

impl<'t> Parser<'t> {
    fn new(text: &'t str, language: Language) -> Result<Self> {
        let tokens = lex::tokens(text, language)?;
        let is_heading = |pair: &&[Token]| {
            pair[0].kind == Kind::Fixed("procedure")
                || pair[0].span.text(text) == "action" && pair[1].kind == Kind::Name
        };
        let headings = tokens.windows(2).filter(is_heading);
        let procedures = headings.map(|pair| pair[1].span.text(text)).collect();
        let (assumptions, decorations) = Default::default();
        Ok(Self {
            text,
            tokens,
            next: 0,
            depth: 0,
            procedures,
            assumptions,
            decorations,
            is_temporal: false,
        })
    }

    fn ahead(&self, count: usize) -> Token {
        self.tokens[(self.next + count).min(self.tokens.len() - 1)]
    }

    fn peek(&self) -> Token {
        self.ahead(0)
    }

    fn previous(&self) -> Token {
        self.tokens[self.next.saturating_sub(1)]
    }

    /// From `start` to the last token that was taken.
    fn since(&self, start: Span) -> Span {
        start.to(self.previous().span)
    }

    fn is_at(&self, word: &'static str) -> bool {
        self.peek().kind == Kind::Fixed(word)
    }

    /// For a word that is a keyword only here.
    fn is_at_name(&self, word: &str) -> bool {
        self.peek().kind == Kind::Name && self.peek().span.text(self.text) == word
    }

    fn eat(&mut self, word: &'static str) -> bool {
        let is_next = self.is_at(word);
        if is_next {
            self.next += 1;
        }
        is_next
    }

    fn expect(&mut self, word: &'static str, help: &str) -> Result {
        if self.eat(word) { Ok(()) } else { Err(self.expected(&format!("`{word}`")).help(help)) }
    }

    /// Closes the bracket at `opening`.
    fn close(&mut self, word: &'static str, opening: Span) -> Result {
        if self.eat(word) {
            return Ok(());
        }
        let help = format!("the `{}` at {} is not closed", opening.text(self.text), opening.start);
        Err(self.expected(&format!("`{word}`")).help(help))
    }

    fn expected(&self, what: &str) -> Error {
        let Token { kind, span } = self.peek();
        let found = match kind {
            Kind::End => "the end of the file".into(),
            Kind::EndOfLine => "the end of the line".into(),
            _ => format!("`{}`", span.text(self.text)),
        };
        Error::at(span, format!("expected {what}, found {found}"))
    }

    /// The `;` that is missing belongs after the last token, which may be on an earlier line.
    fn missing_semicolon(&self, help: &str) -> Error {
        let (error, end) = (self.expected("`;`").help(help), self.previous().span.end);
        match self.peek().span.start.line > end.line {
            true => Error { span: Some(Span { start: end, end }), ..error },
            false => error,
        }
    }

    fn name(&mut self) -> Result<Name> {
        match self.peek().kind {
            Kind::Name => Ok(self.take_as_name()),
            Kind::Fixed(word)
                if self.peek().span.text(self.text).starts_with(char::is_alphabetic) =>
            {
                Err(self.expected("a name").help(format!("`{word}` is a keyword")))
            }
            _ => Err(self.expected("a name").help("a name starts with a letter or `_`")),
        }
    }

    fn take_as_name(&mut self) -> Name {
        let span = self.peek().span;
        self.next += 1;
        Name { text: span.text(self.text).into(), span }
    }

    /// One item or more, with commas between.
    fn separated<T>(&mut self, item: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// `(item, item)`, or `()`.
    fn list<T>(&mut self, item: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let opening = self.peek().span;
        self.expect("(", "write `()` for an empty list")?;
        let items = if self.is_at(")") { Vec::new() } else { self.separated(item)? };
        self.close(")", opening).and(Ok(items))
    }

    /// `[item]`, if a `[` is next.
    fn bracketed<T>(&mut self, item: fn(&mut Self) -> Result<T>) -> Result<Option<T>> {
        let opening = self.peek().span;
        if !self.eat("[") {
            return Ok(None);
        }
        let item = item(self)?;
        self.close("]", opening).and(Ok(Some(item)))
    }

    /// Goes a level deeper, until the enclosing call of `nested` ends.
    fn deepen(&mut self) -> Result {
        self.depth += 1;
        if self.depth <= MAX_NESTING {
            return Ok(());
        }
        Err(Error::at(self.peek().span, format!("this nests more than {MAX_NESTING} deep"))
            .help("name its parts with variables, functions or procedures"))
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let depth = self.depth;
        let result = self.deepen().and_then(|()| parse(self));
        self.depth = depth;
        result
    }
}
