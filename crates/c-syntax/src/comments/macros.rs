//! Macro expansion (C17 6.10.3), with the definitions that the preprocessor printed.

use std::cell::Cell;
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::scan::{self, Mode};
use super::{Fault, Piece};
use crate::lex::Tok;

/// The most tokens that macros may give in one annotation.
const MAX_OUTPUT: usize = 200_000;
const MAX_DEPTH: u32 = 200;

/// The macros in force at one point.
#[derive(Default)]
pub(crate) struct Macros<'a> {
    /// All that follows the name in its `#define`.
    definitions: FxHashMap<&'a [u8], &'a [u8]>,
    /// The value of `__LINE__`.
    pub line: u32,
    produced: Cell<usize>,
}

struct Definition {
    parameters: Option<Vec<Rc<[u8]>>>,
    is_variadic: bool,
    body: Vec<Piece>,
}

/// What is left to read, last first.
enum Pending {
    Piece(Piece),
    /// The end of the innermost macro's replacement.
    End,
}

struct Expansion<'m, 'a> {
    macros: &'m Macros<'a>,
    mode: Mode,
    /// The macros that are being replaced, which do not expand again.
    active: Vec<Rc<[u8]>>,
}

impl<'a> Macros<'a> {
    /// Carries out a `#define` or an `#undef`.
    pub fn apply(&mut self, directive: &'a [u8]) {
        if let Some(rest) = directive.strip_prefix(b"#define ") {
            let end = rest.iter().position(|byte| b" (".contains(byte)).unwrap_or(rest.len());
            self.definitions.insert(&rest[..end], &rest[end..]);
        } else if let Some(name) = directive.strip_prefix(b"#undef ") {
            self.definitions.remove(name.trim_ascii());
        }
    }

    pub(super) fn is_defined(&self, name: &[u8]) -> bool {
        self.definitions.contains_key(name)
    }

    pub(super) fn expand(&self, mut pieces: Vec<Piece>, mode: Mode) -> Result<Vec<Piece>, Fault> {
        // A keyword is not a use of the macro of that name, such as the `assert` of `<assert.h>`.
        let (mut starts_clause, mut in_logic) = (true, mode == Mode::Logic);
        for piece in &mut pieces {
            piece.is_painted |= in_logic && starts_clause && piece.is_opener();
            in_logic =
                piece.kind == Tok::AnnotationOpen || in_logic && piece.kind != Tok::AnnotationClose;
            starts_clause = piece.is_painted
                && matches!(&*piece.spelling, b"loop" | b"check" | b"admit")
                || matches!(piece.kind, Tok::Semicolon | Tok::Colon | Tok::AnnotationOpen);
        }
        self.produced.set(0);
        Expansion { macros: self, mode, active: Vec::new() }.all(pieces, 0)
    }

    fn definition(&self, name: &[u8], mode: Mode) -> Option<Definition> {
        if name == b"__LINE__" {
            let body = vec![Piece::new(Tok::Number, self.line.to_string().as_bytes(), 0..0)];
            return Some(Definition { parameters: None, is_variadic: false, body });
        }
        let text = *self.definitions.get(name)?;
        let end = text.starts_with(b"(").then(|| memchr::memchr(b')', text)).flatten();
        let parameters = end.map(|end| {
            let listed = text[1..end].split(|&byte| byte == b',').filter(|name| !name.is_empty());
            let name = |name: &'a [u8]| match name.trim_ascii() {
                b"..." => &b"__VA_ARGS__"[..],
                name => name.strip_suffix(b"...").unwrap_or(name),
            };
            listed.map(|listed| name(listed).into()).collect()
        });
        let is_variadic = end.is_some_and(|end| text[..end].ends_with(b"..."));
        let body = scan::pieces(text, end.map_or(0, |end| end + 1)..text.len(), mode);
        Some(Definition { parameters, is_variadic, body })
    }
}

impl Expansion<'_, '_> {
    fn all(&mut self, pieces: Vec<Piece>, depth: u32) -> Result<Vec<Piece>, Fault> {
        let mut output = Vec::with_capacity(pieces.len());
        let mut pending: Vec<_> = pieces.into_iter().rev().map(Pending::Piece).collect();
        while let Some(piece) = self.next(&mut pending) {
            let definition = (piece.kind == Tok::Identifier && !piece.is_painted)
                .then(|| self.macros.definition(&piece.spelling, self.mode));
            let is_called = || {
                pending.iter().rev().find_map(|next| match next {
                    Pending::Piece(next) => Some(next.kind == Tok::LParen),
                    Pending::End => None,
                })
            };
            let Some(definition) = (definition.flatten())
                .filter(|definition| definition.parameters.is_none() || is_called() == Some(true))
            else {
                output.push(piece);
                continue;
            };
            let mut bytes = piece.bytes.clone();
            if depth > MAX_DEPTH {
                return Err((bytes, format!("macros are nested more than {MAX_DEPTH} deep")));
            }
            let arguments = self.arguments(&piece, &definition, &mut pending, &mut bytes)?;
            let replacement = self.substitute(&definition, &arguments, &bytes, depth)?;
            self.active.push(piece.spelling);
            pending.push(Pending::End);
            pending.extend(replacement.into_iter().rev().map(Pending::Piece));
        }
        Ok(output)
    }

    fn next(&mut self, pending: &mut Vec<Pending>) -> Option<Piece> {
        loop {
            match pending.pop()? {
                Pending::End => _ = self.active.pop(),
                Pending::Piece(mut piece) => {
                    piece.is_painted |= self.active.contains(&piece.spelling);
                    return Some(piece);
                }
            }
        }
    }

    /// Takes the arguments, if the macro has any, and extends `bytes` over them.
    fn arguments(
        &mut self,
        name: &Piece,
        definition: &Definition,
        pending: &mut Vec<Pending>,
        bytes: &mut Range<usize>,
    ) -> Result<Vec<Vec<Piece>>, Fault> {
        let Some(parameters) = &definition.parameters else { return Ok(Vec::new()) };
        let name = String::from_utf8_lossy(&name.spelling);
        self.next(pending);
        let (mut arguments, mut current, mut depth) = (Vec::new(), Vec::new(), 0);
        loop {
            let Some(piece) = self.next(pending) else {
                return Err((bytes.clone(), format!("the arguments of `{name}` are never closed")));
            };
            let is_last = definition.is_variadic && arguments.len() + 1 == parameters.len();
            depth += i32::from(piece.kind == Tok::LParen) - i32::from(piece.kind == Tok::RParen);
            if depth < 0 {
                bytes.end = bytes.end.max(piece.bytes.end);
                break;
            } else if depth == 0 && piece.kind == Tok::Comma && !is_last {
                arguments.push(std::mem::take(&mut current));
            } else {
                current.push(piece);
            }
        }
        if !(parameters.is_empty() && arguments.is_empty() && current.is_empty()) {
            arguments.push(current);
        }
        if definition.is_variadic && arguments.len() + 1 == parameters.len() {
            arguments.push(Vec::new());
        }
        let (wanted, given) = (parameters.len(), arguments.len());
        if wanted != given {
            let plural = if wanted == 1 { "" } else { "s" };
            let message =
                format!("the macro `{name}` takes {wanted} argument{plural}, not {given}");
            return Err((bytes.clone(), message));
        }
        Ok(arguments)
    }

    fn substitute(
        &mut self,
        definition: &Definition,
        arguments: &[Vec<Piece>],
        bytes: &Range<usize>,
        depth: u32,
    ) -> Result<Vec<Piece>, Fault> {
        let argument = |piece: &Piece| {
            let mut parameters = definition.parameters.iter().flatten();
            parameters.position(|name| *name == piece.spelling).map(|index| &arguments[index])
        };
        let is_paste = |piece: &Piece| &*piece.spelling == b"##";
        let mut output: Vec<Piece> = Vec::new();
        let mut body = definition.body.iter().peekable();
        // Where the left operand of a `##` starts in the output.
        let (mut left, mut pastes) = (0, false);
        while let Some(piece) = body.next() {
            if is_paste(piece) {
                pastes = true;
                continue;
            }
            let quoted =
                body.peek().filter(|_| &*piece.spelling == b"#").and_then(|it| argument(it));
            let mut next = match (quoted, argument(piece)) {
                (Some(quoted), _) => {
                    body.next();
                    vec![stringize(quoted, bytes)]
                }
                (_, Some(given)) if pastes || body.peek().is_some_and(|it| is_paste(it)) => {
                    given.clone()
                }
                (_, Some(given)) => self.all(given.clone(), depth + 1)?,
                _ => vec![Piece { bytes: bytes.clone(), ..piece.clone() }],
            };
            self.macros.produced.set(self.macros.produced.get() + next.len());
            if self.macros.produced.get() > MAX_OUTPUT {
                return Err((bytes.clone(), format!("macros give more than {MAX_OUTPUT} tokens")));
            }
            if !std::mem::take(&mut pastes) {
                left = output.len();
            } else if output.len() > left && output[output.len() - 1].kind == Tok::Comma {
                // gcc's `, ## __VA_ARGS__`.
                output.pop_if(|_| next.is_empty());
            } else if output.len() > left && !next.is_empty() {
                let last = output.remove(output.len() - 1);
                let text = [&*last.spelling, &*next[0].spelling].concat();
                let joined = scan::pieces(&text, 0..text.len(), self.mode).into_iter();
                next.splice(..1, joined.map(|piece| Piece { bytes: bytes.clone(), ..piece }));
            }
            output.append(&mut next);
        }
        Ok(output)
    }
}

fn stringize(pieces: &[Piece], bytes: &Range<usize>) -> Piece {
    let mut text = vec![b'"'];
    for (index, piece) in pieces.iter().enumerate() {
        if index > 0 && pieces[index - 1].bytes.end != piece.bytes.start {
            text.push(b' ');
        }
        for &byte in piece.spelling.iter() {
            text.extend(b"\"\\".contains(&byte).then_some(b'\\').into_iter().chain([byte]));
        }
    }
    text.push(b'"');
    Piece::new(Tok::String, &text, bytes.clone())
}
