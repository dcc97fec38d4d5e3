//! One line of text, as tokens.

use std::str::FromStr;

use quod_logic::Sort;

use super::names::Keyword;

/// The error is the cause; the caller knows the line.
pub(super) type Parsed<T = ()> = Result<T, String>;

#[derive(Clone, Debug)]
pub(super) struct Token {
    pub text: String,
    /// A quoted token is never syntax.
    pub is_quoted: bool,
}

#[derive(Clone)]
pub(super) struct Line {
    pub number: usize,
    /// The next is last.
    tokens: Vec<Token>,
}

const PUNCTUATION: &str = "(),=";

impl Line {
    pub fn new(number: usize, text: &str) -> Parsed<Line> {
        let (mut tokens, mut chars) = (Vec::new(), text.chars().peekable());
        let in_word =
            |c: &char| !c.is_whitespace() && !PUNCTUATION.contains(*c) && !"\";".contains(*c);
        while let Some(first) = chars.next().filter(|&c| c != ';') {
            let mut text = String::new();
            if first.is_whitespace() {
                continue;
            } else if first != '"' {
                text.push(first);
                text.extend(std::iter::from_fn(|| {
                    chars.next_if(|c| in_word(&first) && in_word(c))
                }));
            } else {
                while chars.next_if_eq(&'"').is_none() {
                    text.push(match chars.next().ok_or("a string is not closed")? {
                        '\\' => match chars.next() {
                            Some('n') => '\n',
                            Some('r') => '\r',
                            Some(c @ ('\\' | '"')) => c,
                            _ => return Err("a string has an unknown escape".into()),
                        },
                        c => c,
                    });
                }
            }
            tokens.push(Token { text, is_quoted: first == '"' });
        }
        tokens.reverse();
        Ok(Line { number, tokens })
    }

    pub fn is_empty(&self) -> bool {
        self.tokens.is_empty()
    }

    /// Whether nothing is left, or only a span.
    pub fn is_done(&self) -> bool {
        self.is_empty() || self.has(0, "at")
    }

    /// Whether the token `ahead` places from here is this word.
    pub fn has(&self, ahead: usize, word: &str) -> bool {
        self.tokens
            .iter()
            .rev()
            .nth(ahead)
            .is_some_and(|token| !token.is_quoted && token.text == word)
    }

    /// The label, if the line is `label:`.
    pub fn block_label(&self) -> Option<&str> {
        let [token] = &self.tokens[..] else { return None };
        token.text.strip_suffix(':')
    }

    pub fn eat(&mut self, word: &str) -> bool {
        self.has(0, word) && self.tokens.pop().is_some()
    }

    pub fn expected<T>(&self, what: &str) -> Parsed<T> {
        Err(match self.tokens.last() {
            Some(token) => format!("expected {what}, found `{}`", token.text),
            None => format!("expected {what} before the end of the line"),
        })
    }

    pub fn expect(&mut self, word: &str) -> Parsed {
        if self.eat(word) { Ok(()) } else { self.expected(&format!("`{word}`")) }
    }

    pub fn finish(&self) -> Parsed {
        if self.is_empty() { Ok(()) } else { self.expected("the end of the line") }
    }

    /// Takes the next token, if `read` makes something of it.
    pub fn take<T>(&mut self, what: &str, read: impl FnOnce(&Token) -> Option<T>) -> Parsed<T> {
        let Some(value) = self.tokens.last().and_then(read) else { return self.expected(what) };
        self.tokens.pop();
        Ok(value)
    }

    pub fn name(&mut self) -> Parsed<String> {
        let is_name = |token: &Token| token.is_quoted || !PUNCTUATION.contains(&token.text);
        self.take("a name", |token| is_name(token).then(|| token.text.clone()))
    }

    pub fn integer<T: FromStr>(&mut self) -> Parsed<T> {
        self.take("a number in range", |token| token.text.parse().ok())
    }

    pub fn sort(&mut self) -> Parsed<Sort> {
        self.take("a sort", |token| sort(&token.text))
    }

    pub fn keyword<K: Keyword>(&mut self) -> Parsed<K> {
        let found = K::all().into_iter().find(|value| self.eat(&value.keyword()));
        let words = || K::all().into_iter().map(K::keyword).collect::<Vec<_>>().join(", ");
        found.map_or_else(|| self.expected(&format!("one of {}", words())), Ok)
    }

    /// The value after `key`, if `key` is next.
    pub fn optional<T>(
        &mut self,
        key: &str,
        value: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<Option<T>> {
        self.eat(key).then(|| value(self)).transpose()
    }

    /// `(item, item)`.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        self.expect("(")?;
        let mut items = Vec::new();
        while !self.eat(")") {
            if !items.is_empty() {
                self.expect(",")?;
            }
            items.push(item(self)?);
        }
        Ok(items)
    }
}

pub(super) fn sort(text: &str) -> Option<Sort> {
    match text.split_at_checked(1).map(|(letter, width)| (letter, width.parse()))? {
        ("b", Ok(width @ 1..=128)) => Some(Sort::Bits(width)),
        ("p", Ok(width @ 1..=64)) => Some(Sort::Pointer(width)),
        _ => [Sort::Bool, Sort::Int, Sort::Array].into_iter().find(|it| it.to_string() == text),
    }
}
