//! From `/*@ ... */` comments to tokens among those of the C around them.
//!
//! An annotation's tokens are between `AnnotationOpen` and `AnnotationClose`, and ghost code's are
//! between `GhostOpen` and `GhostClose`. Macros are expanded here, since no preprocessor looks into
//! a comment, and each token remembers the bytes that it comes from.

mod condition;
mod library;
mod macros;
mod scan;
mod splice;

use std::ops::Range;
use std::rc::Rc;

pub(crate) use library::add_library;
pub(crate) use macros::Macros;
use scan::Mode;
pub(crate) use splice::splice;

use crate::FileId;
use crate::lex::{Tok, may_be_predefined};

/// The words that an annotation can start with.
#[rustfmt::skip]
const OPENERS: &[&str] = &[
    "requires", "ensures", "assigns", "assumes", "behavior", "terminates", "decreases", "exits",
    "complete", "disjoint", "allocates", "frees", "breaks", "continues", "returns", "assert",
    "check", "admit", "loop", "invariant", "variant", "for", "ghost", "logic", "predicate", "lemma",
    "axiom", "axiomatic", "inductive", "type", "global", "weak", "strong", "model", "volatile",
    "module", "import",
];

/// A token of an annotation.
#[derive(Clone, Debug)]
pub(crate) struct Piece {
    pub kind: Tok,
    pub spelling: Rc<[u8]>,
    /// Where it was written, or the use of the macro that gave it.
    pub bytes: Range<usize>,
    /// Whether it is a name that must not be expanded.
    is_painted: bool,
}

/// What is wrong, and at which bytes.
pub(crate) type Fault = (Range<usize>, String);

/// The tokens of one annotation, brackets included.
pub(crate) struct Comment {
    pub file: FileId,
    pub pieces: Vec<Piece>,
    /// The token of C that follows it.
    pub before: u32,
    /// The last line of a `//@` comment, which the next line may continue.
    pub line: Option<u32>,
}

impl Piece {
    fn new(kind: Tok, spelling: &[u8], bytes: Range<usize>) -> Self {
        Self { kind, spelling: spelling.into(), bytes, is_painted: false }
    }

    fn is_opener(&self) -> bool {
        OPENERS.iter().any(|word| word.as_bytes() == &*self.spelling)
    }
}

/// Whether the comment at `bytes` may name a predefined macro.
pub(crate) fn may_use_macro(text: &[u8], bytes: Range<usize>) -> bool {
    let pieces = scan::pieces(text, inside(text, &bytes), Mode::Logic);
    pieces.iter().any(|piece| piece.kind == Tok::Identifier && may_be_predefined(&piece.spelling))
}

fn inside(text: &[u8], comment: &Range<usize>) -> Range<usize> {
    let closing = if text[comment.start + 1] == b'*' { 2 } else { 0 };
    comment.start + 3..(comment.end - closing).max(comment.start + 3)
}

/// Adds the comment at `bytes` of `text` to `found`, if it is ACSL. `comment` has no pieces yet.
pub(crate) fn read(
    text: &[u8],
    bytes: Range<usize>,
    mut comment: Comment,
    macros: &Macros,
    found: &mut Vec<Comment>,
) -> Result<(), Fault> {
    let inside = inside(text, &bytes);
    let previous = found.last_mut().filter(|previous| {
        (previous.file, previous.before) == (comment.file, comment.before)
            && previous.line.is_some_and(|line| Some(line + 1) == comment.line)
    });
    let continues_ghost =
        previous.as_ref().is_some_and(|it| it.is_ghost() && is_unfinished(it.inside()));
    let mut written = scan::pieces(text, inside.clone(), Mode::Logic);
    let is_ghost = written.first().is_some_and(|first| &*first.spelling == b"ghost");
    let mode = if is_ghost || continues_ghost { Mode::Ghost } else { Mode::Logic };
    if mode == Mode::Ghost {
        written = scan::pieces(text, inside.clone(), mode);
    }
    let expanded =
        condition::select(text, &written, macros).and_then(|kept| macros.expand(kept, mode));
    let pieces = expanded.as_ref().unwrap_or(&written);
    let is_acsl = is_acsl(&text[inside.clone()], pieces);
    let starts_afresh = pieces.first().is_none_or(Piece::is_opener);
    let is_spaced = text[inside.clone()].first().is_some_and(u8::is_ascii_whitespace);
    let previous = previous.filter(|previous| {
        is_unfinished(previous.inside())
            || !previous.is_ghost() && !starts_afresh && is_spaced && has_semicolon(pieces)
    });
    if !is_acsl && previous.is_none() {
        return Ok(());
    }
    let mut pieces = expanded?;
    pieces.iter().try_for_each(check)?;
    let (open, close) = match mode {
        Mode::Ghost => (Tok::GhostOpen, Tok::GhostClose),
        Mode::Logic => (Tok::AnnotationOpen, Tok::AnnotationClose),
    };
    let end = match comment.line {
        Some(_) => pieces.last().map_or(inside.start, |last| last.bytes.end),
        None => inside.end,
    };
    let closing = end..if comment.line.is_some() { end } else { bytes.end };
    pieces.push(Piece::new(close, b"*/", closing));
    if is_ghost {
        pieces.remove(0);
    }
    if let Some(previous) = previous.filter(|previous| previous.is_ghost() == (mode == Mode::Ghost))
    {
        previous.pieces.pop();
        previous.pieces.append(&mut pieces);
        previous.line = comment.line;
        return Ok(());
    }
    pieces.insert(0, Piece::new(open, b"/*@", bytes.start..inside.start));
    comment.pieces = pieces;
    found.push(comment);
    Ok(())
}

impl Comment {
    fn is_ghost(&self) -> bool {
        self.pieces[0].kind == Tok::GhostOpen
    }

    fn inside(&self) -> &[Piece] {
        &self.pieces[1..self.pieces.len() - 1]
    }
}

fn has_semicolon(pieces: &[Piece]) -> bool {
    pieces.iter().any(|piece| piece.kind == Tok::Semicolon)
}

fn is_unfinished(pieces: &[Piece]) -> bool {
    // The `;` after a binder's variables ends nothing.
    let (mut binders, mut is_open) = (0u32, false);
    for piece in pieces {
        is_open = match piece.kind {
            Tok::Semicolon if binders > 0 => {
                binders -= 1;
                true
            }
            kind => !matches!(kind, Tok::Semicolon | Tok::RBrace | Tok::AnnotationClose),
        };
        binders += u32::from(is_binder(&piece.spelling));
    }
    is_open || pieces.iter().map(|piece| piece.kind.bracket()).sum::<i32>() > 0
}

pub(crate) fn is_binder(word: impl AsRef<[u8]>) -> bool {
    matches!(word.as_ref(), b"\\forall" | b"\\exists" | b"\\let" | b"\\lambda")
}

/// Doxygen and splint start comments with `@` too. A misspelt keyword must still be an error, or
/// else a contract would silently be lost.
fn is_acsl(inside: &[u8], pieces: &[Piece]) -> bool {
    let (Some(first), Some(last)) = (pieces.first(), pieces.last()) else { return false };
    let is_spaced = inside.first().is_some_and(u8::is_ascii_whitespace);
    let is_finished = matches!(last.kind, Tok::Semicolon | Tok::RBrace) && has_semicolon(pieces);
    match first.is_opener() {
        true if &*first.spelling == b"ghost" => pieces.len() > 1,
        true => has_semicolon(pieces) || is_spaced && !inside.ends_with(b"@") && pieces.len() > 1,
        false => is_spaced && is_finished && matches!(first.kind, Tok::Identifier | Tok::Builtin),
    }
}

fn check(piece: &Piece) -> Result<(), Fault> {
    let message = match piece.kind {
        Tok::Stray => "stray character in the annotation",
        Tok::OpenComment => "a comment cannot start within an annotation; use `//`",
        Tok::OpenQuote => "the closing quote is missing",
        _ => return Ok(()),
    };
    Err((piece.bytes.clone(), message.into()))
}
