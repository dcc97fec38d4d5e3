//! The tokens of ACSL, which are those of C and a few more.

use std::ops::Range;

use super::Piece;
use crate::lex::{Scanner, Tok};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    Logic,
    /// C, with annotations between `/@` and `@/` or after `//@`.
    Ghost,
}

/// Each operator, its kind, and the spelling that it stands for if that is another.
#[rustfmt::skip]
const OPERATORS: &[(&str, Tok, &str)] = &[
    ("<==>", Tok::Iff, ""), ("<-->", Tok::BitIff, ""), ("==>", Tok::Implies, ""),
    ("-->", Tok::BitImplies, ""), ("^^", Tok::CaretCaret, ""), ("*^", Tok::Repeat, ""),
    ("...", Tok::Ellipsis, ""), ("..", Tok::DotDot, ""),
    ("≤", Tok::Le, "<="), ("≥", Tok::Ge, ">="), ("≡", Tok::EqEq, "=="), ("≢", Tok::Ne, "!="),
    ("≠", Tok::Ne, "!="), ("∧", Tok::AmpAmp, "&&"), ("∨", Tok::PipePipe, "||"),
    ("¬", Tok::Bang, "!"), ("⇒", Tok::Implies, "==>"), ("⟹", Tok::Implies, "==>"),
    ("⇔", Tok::Iff, "<==>"), ("⟺", Tok::Iff, "<==>"), ("⊻", Tok::CaretCaret, "^^"),
    ("−", Tok::Minus, "-"), ("∀", Tok::Builtin, "\\forall"), ("∃", Tok::Builtin, "\\exists"),
    ("∈", Tok::Builtin, "\\in"), ("π", Tok::Builtin, "\\pi"), ("ℤ", Tok::Identifier, "integer"),
    ("ℝ", Tok::Identifier, "real"), ("𝔹", Tok::Identifier, "boolean"),
];

fn operator(text: &[u8]) -> Option<&'static (&'static str, Tok, &'static str)> {
    OPERATORS.iter().find(|operator| text.starts_with(operator.0.as_bytes()))
}

/// The tokens in these bytes of `text`. A line that starts with `#` is one `Directive`.
pub(super) fn pieces(text: &[u8], bytes: Range<usize>, outer: Mode) -> Vec<Piece> {
    let mut found = Vec::new();
    let (mut at, mut mode, mut at_line_start) = (bytes.start, outer, false);
    let mut ends_with_line = false;
    while at < bytes.end {
        let rest = &text[at..bytes.end];
        let is_inner = mode != outer;
        let (kind, length) = match rest {
            [b'/', b'@', ..] | [b'/', b'/', b'@', ..] if mode == Mode::Ghost => {
                (mode, ends_with_line) = (Mode::Logic, rest[1] == b'/');
                (Tok::AnnotationOpen, 2 + usize::from(ends_with_line))
            }
            [b'@', b'/', ..] | [b'\n', ..] if is_inner && ends_with_line == (rest[0] == b'\n') => {
                mode = outer;
                (Tok::AnnotationClose, if ends_with_line { 0 } else { 2 })
            }
            [b'\\', b'\n', ..] => (Tok::Comment, 2),
            [b'\\', b'\r', b'\n', ..] => (Tok::Comment, 3),
            [b' ' | b'\t' | b'\r' | b'\n' | 0x0b | 0x0c | b'@', ..] => (Tok::Comment, 1),
            [b'#', ..] if at_line_start => {
                (Tok::Directive, memchr::memchr(b'\n', rest).unwrap_or(rest.len()))
            }
            [b'#', b'#', ..] => (Tok::Stray, 2),
            [b'#', ..] | [b'%', b':', ..] => (Tok::Stray, 1),
            [b'\\', b'a'..=b'z' | b'A'..=b'Z', ..] => {
                let is_part = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte == b'_';
                (Tok::Builtin, 1 + rest[1..].iter().take_while(is_part).count())
            }
            _ => match operator(rest).filter(|_| mode == Mode::Logic) {
                Some(&(written, kind, "")) => (kind, written.len()),
                Some(&(written, kind, plain)) => {
                    found.push(Piece::new(kind, plain.as_bytes(), at..at + written.len()));
                    (Tok::Comment, written.len())
                }
                None => token_of_c(rest, mode),
            },
        };
        at_line_start = rest[0] == b'\n' || at_line_start && kind == Tok::Comment;
        if kind != Tok::Comment {
            found.push(Piece::new(kind, &rest[..length], at..at + length));
        }
        at += length;
    }
    if mode != outer && ends_with_line {
        found.push(Piece::new(Tok::AnnotationClose, b"", at..at));
    }
    found
}

fn token_of_c(text: &[u8], mode: Mode) -> (Tok, usize) {
    let Some(lexeme) = Scanner::new(text).next() else { return (Tok::Comment, text.len()) };
    // To C, `0..n` is one number and `x≤y` one name.
    let is_cut = |&at: &usize| match lexeme.kind {
        Tok::Number | Tok::Identifier if mode == Mode::Logic => {
            (text[at] == b'.' || !text[at].is_ascii()) && operator(&text[at..]).is_some()
        }
        _ => false,
    };
    (lexeme.kind, (1..lexeme.end).find(is_cut).unwrap_or(lexeme.end))
}
