//! Text to tokens.

use crate::error::{Error, Result};
use crate::syntax::model::{ALWAYS, EVENTUALLY, NEXT};
use crate::syntax::{Position, Span};
use crate::{Language, MAX_BYTES, MAX_DIGITS};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Name,
    Number,
    /// A keyword or a sign, in its plain spelling.
    Fixed(&'static str),
    /// Only in an automaton.
    EndOfLine,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token {
    pub kind: Kind,
    pub span: Span,
}

#[rustfmt::skip]
const KEYWORDS: &[&str] = &[
    "assert", "assume", "assumed", "atomic", "await", "axiom", "choose", "do", "else", "ensures",
    "exists", "false", "forall", "function", "havoc", "if", "invariant", "lemma", "ltl", "modifies",
    "old", "or", "procedure", "process", "requires", "returns", "skip", "then", "true", "variant",
    "verified", "while",
];

/// Longer signs come before those that they start with.
const SIGNS: &[&str] = &[
    "<->", "(|", "|)", ":=", "->", "!=", "<=", ">=", "&&", "||", "(", ")", "[", "]", "{", "}", ",",
    ";", ":", "=", "<", ">", "!", "+", "-", "*", "/", "%",
];

#[rustfmt::skip]
const OTHER_SPELLINGS: &[(&str, &str)] = &[
    ("==", "="), ("¬", "!"), ("∧", "&&"), ("∨", "||"), ("→", "->"), ("⇒", "->"), ("⟹", "->"),
    ("↔", "<->"), ("⇔", "<->"), ("∀", "forall"), ("∃", "exists"), ("≤", "<="), ("≥", ">="),
    ("≠", "!="), ("·", "*"), ("⋅", "*"), ("×", "*"), ("−", "-"), ("≔", ":="), ("⦇", "(|"),
    ("⦈", "|)"),
];

/// What only a model has.
const MODEL_SIGNS: &[&str] = &["..", ".", "@", ALWAYS, EVENTUALLY, NEXT];

/// The few of While's that a `.key` file cannot use as names.
const KEY_KEYWORDS: &[&str] =
    &["else", "exists", "false", "forall", "if", "old", "then", "true", "while"];

#[rustfmt::skip]
const KEY_SIGNS: &[&str] = &[
    r"\arrays", r"\else", r"\exists", r"\forall", r"\functions", r"\hoareTotal", r"\hoare", r"\if",
    r"\predicates", r"\programVariables", r"\then", r"\[", r"\]", "++", "--", "+=", "-=", "*=", "/=",
    "%=", "&&", "||", "?",
];

/// Whether a `.while` file declares a process, a property or an action, whatever faults it has.
pub fn is_model(text: &str) -> bool {
    let (mut rest, mut last) = (text, [";"; 3]);
    while let Some(first) = rest.chars().next() {
        let (length, kind) = scan(rest, first);
        let word = &rest[..length];
        match (last, word) {
            ([.., "process" | "ltl"], _) if kind == Some(Kind::Name) => return true,
            ([";" | "}", "action", name], "(")
                if !name.starts_with(|it: char| it.is_ascii_punctuation() && it != '_') =>
            {
                return true;
            }
            _ if kind.is_some() => last = [last[1], last[2], word],
            _ => {}
        }
        rest = &rest[length..];
    }
    false
}

/// The last token is `End`.
pub(super) fn tokens(text: &str, language: Language) -> Result<Vec<Token>> {
    if text.len() > MAX_BYTES {
        return Err(Error::new(format!("the file is larger than {} MiB", MAX_BYTES >> 20))
            .help("split the program into several"));
    }
    let scan = match language {
        Language::Key => scan_key,
        Language::While if is_model(text) => scan_model,
        _ => scan,
    };
    let mut tokens: Vec<Token> = Vec::new();
    let mut at = Position { offset: 0, line: 1, column: 1 };
    loop {
        let rest = &text[at.offset as usize..];
        let Some(first) = rest.chars().next() else { break };
        if language == Language::Key && rest.starts_with("/*") {
            at = after_comment(rest, at)?;
            continue;
        }
        let (length, kind) = scan(rest, first);
        let word = &rest[..length];
        let column = at.column + word.chars().count() as u32;
        let span =
            Span { start: at, end: Position { offset: at.offset + length as u32, column, ..at } };
        at = span.end;
        match kind {
            _ if first == '\n' => {
                (at.line, at.column) = (at.line + 1, 1);
                if language == Language::Automaton {
                    tokens.push(after(&tokens, Kind::EndOfLine));
                }
            }
            Some(Kind::Number) if !word.bytes().all(|byte| byte.is_ascii_digit()) => {
                return Err(Error::at(span, format!("`{word}` is not a number"))
                    .help("numbers are decimal integers, and a product needs its `*`"));
            }
            Some(Kind::Number) if length > MAX_DIGITS => {
                return Err(Error::at(span, format!("a number has more than {MAX_DIGITS} digits"))
                    .help("compute it from smaller ones"));
            }
            Some(kind) => tokens.push(Token { kind, span }),
            None if first.is_whitespace() || word.starts_with("//") => {}
            None if language == Language::Key && first == '\\' => {
                return Err(Error::at(span, format!("Quod does not know `{word}`"))
                    .help(r"a file has `\functions`, `\arrays`, `\programVariables`, and `\hoare` or `\hoareTotal`"));
            }
            None => return Err(stray(first, span)),
        }
    }
    tokens.push(after(&tokens, Kind::End));
    Ok(tokens)
}

/// A token with no text, just after the last: that is where something is missing.
fn after(tokens: &[Token], kind: Kind) -> Token {
    let end = tokens.last().map_or(Position { offset: 0, line: 1, column: 1 }, |it| it.span.end);
    Token { kind, span: Span { start: end, end } }
}

/// The length of what starts `rest`, and its kind if it is a token.
fn scan(rest: &str, first: char) -> (usize, Option<Kind>) {
    let run = |text: &str, test: fn(char) -> bool| text.find(|c| !test(c)).unwrap_or(text.len());
    let in_word = |c: char| c.is_alphabetic() || matches!(c, '_' | '0'..='9' | '₀'..='₉');
    if rest.starts_with("//") {
        (run(rest, |c| c != '\n'), None)
    } else if first.is_ascii_digit() {
        (run(rest, in_word), Some(Kind::Number))
    } else if first.is_alphabetic() || first == '_' {
        let stem = run(rest, in_word);
        let length = stem + run(&rest[stem..], |c| matches!(c, '\'' | '′' | '’'));
        let keyword = KEYWORDS.iter().find(|&&keyword| keyword == &rest[..length]);
        (length, Some(keyword.map_or(Kind::Name, |keyword| Kind::Fixed(keyword))))
    } else {
        let spellings = OTHER_SPELLINGS.iter().copied().chain(SIGNS.iter().map(|&it| (it, it)));
        let mut found = spellings.filter(|(spelling, _)| rest.starts_with(spelling));
        found.next().map_or((first.len_utf8(), None), |(spelling, plain)| {
            (spelling.len(), Some(Kind::Fixed(plain)))
        })
    }
}

fn scan_model(rest: &str, first: char) -> (usize, Option<Kind>) {
    let sign = MODEL_SIGNS.iter().find(|sign| rest.starts_with(**sign));
    sign.map_or_else(|| scan(rest, first), |sign| (sign.len(), Some(Kind::Fixed(sign))))
}

fn scan_key(rest: &str, first: char) -> (usize, Option<Kind>) {
    let word = if first == '\\' {
        1 + rest[1..].bytes().take_while(u8::is_ascii_alphabetic).count()
    } else {
        0
    };
    if let Some(sign) = KEY_SIGNS.iter().find(|sign| rest.starts_with(**sign) && sign.len() >= word)
    {
        return (sign.len(), Some(Kind::Fixed(sign)));
    }
    match (first, scan(rest, first)) {
        ('\\', _) => (word, None),
        ('&', _) => (1, Some(Kind::Fixed("&&"))),
        ('|', _) => (1, Some(Kind::Fixed("||"))),
        (_, (length, Some(Kind::Name))) if rest[length..].starts_with(".length") => {
            (length + ".length".len(), Some(Kind::Name))
        }
        (_, (length, Some(Kind::Fixed(word))))
            if first.is_alphabetic() && !KEY_KEYWORDS.contains(&word) =>
        {
            (length, Some(Kind::Name))
        }
        (_, found) => found,
    }
}

fn after_comment(rest: &str, start: Position) -> Result<Position> {
    let Some(length) = rest[2..].find("*/").map(|inner| inner + 4) else {
        return Err(Error::at(Span { start, end: start }, "this comment is not closed")
            .help("end it with `*/`"));
    };
    let (line, column) =
        rest[..length].chars().fold((start.line, start.column), |(line, column), it| {
            if it == '\n' { (line + 1, 1) } else { (line, column + 1) }
        });
    Ok(Position { offset: start.offset + length as u32, line, column })
}

fn stray(character: char, span: Span) -> Error {
    let help = match character {
        '&' | '|' => "the connectives are `&&` and `||`",
        '#' => "a comment starts with `//`",
        '.' => {
            "numbers are integers, a quantifier is written `forall i : F`, and a range is only for a model with a `process`"
        }
        '?' => "write `assume F`, or `if F then a else b`",
        '^' | '²' | '³' => "write a power as a product, or define a function for it",
        char::REPLACEMENT_CHARACTER => "save the file as UTF-8",
        _ => "remove it, or put it in a `//` comment",
    };
    Error::at(span, format!("unexpected character {character:?}")).help(help)
}
