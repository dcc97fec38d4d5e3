//! Copies of a translation unit with text put around its tokens. The tokens are those that were
//! parsed, so an edit works inside macros and headers too.

use super::{FileId, Sources, Span, Stream};
use crate::lex::Tok;

/// Text to put before and after some tokens. It must hold no line end, so that lines keep their numbers.
#[derive(Clone, Debug)]
pub struct Edit {
    pub span: Span,
    pub before: String,
    pub after: String,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Side {
    Before,
    At,
    After,
}

impl Sources {
    /// The file of the translation unit that holds `span`.
    pub fn unit_of(&self, span: Span) -> FileId {
        self.stream(span.first).file
    }

    /// Whether the unit's tokens are the preprocessor's output.
    pub fn was_preprocessed(&self, unit: FileId) -> bool {
        self.streams.iter().any(|stream| stream.file == unit && stream.output.is_some())
    }

    /// The text of a unit as it was parsed, with those of `edits` that are in it. `register` is
    /// blanked out, so that an edit may take the address of any variable, and ghost code is code.
    /// Of the edits of one span, the later is outside.
    pub fn rewrite(&self, unit: FileId, edits: &[Edit]) -> Vec<u8> {
        let Some(stream) = self.streams.iter().find(|stream| stream.file == unit) else {
            return Vec::new();
        };
        let text = stream.output.as_ref().or_else(|| Some(&self.file_text(unit)?.bytes));
        let mut text = text.cloned().unwrap_or_default();
        let tokens = &self.tokens[stream.first_token as usize..];
        for next in tokens.windows(3).take_while(|next| next[0].kind != Tok::End) {
            if let (Tok::Register, Some(word @ [_, _, _, ..])) =
                (next[0].kind, text.get_mut(next[0].start as usize..next[0].end as usize))
            {
                word.fill(b' ');
                // In old C, `register x;` declares an `int`.
                let ends_name = matches!(next[2].kind, Tok::Comma | Tok::Semicolon | Tok::Assign);
                if next[1].kind == Tok::Identifier && ends_name {
                    word[..3].copy_from_slice(b"int");
                }
            }
        }
        // In the order of the tokens. Where several meet, the longer ones are outside.
        let mut insertions = Vec::new();
        for (index, edit) in (0..).zip(edits).filter(|it| self.unit_of(it.1.span) == unit) {
            let Span { first, last } = edit.span;
            let length = i64::from(last - first);
            insertions.push(((first, Side::Before, -length, -index), edit.before.as_bytes()));
            insertions.push(((last, Side::After, length, index), edit.after.as_bytes()));
        }
        for (token, spelling) in self.ghost_code(stream, &mut text) {
            insertions.push(((token, Side::At, 0, 0), b" "));
            insertions.push(((token, Side::At, 0, 1), spelling));
            insertions.push(((token, Side::At, 0, 2), b" "));
        }
        insertions.sort();
        let (mut copy, mut done) = (Vec::new(), 0);
        for ((token, side, ..), inserted) in insertions {
            let token = self.tokens[token as usize];
            let at = (if side == Side::After { token.end } else { token.start } as usize).max(done);
            copy.extend(&text[done..at]);
            copy.extend(inserted);
            done = at;
        }
        copy.extend(&text[done..]);
        copy
    }

    pub fn has_ghost_code(&self, unit: FileId) -> bool {
        self.streams.iter().filter(|stream| stream.file == unit).any(|stream| {
            let mut tokens = stream.origins.iter().map(|it| stream.first_token + it.token);
            tokens.any(|token| self.tokens[token as usize].kind == Tok::GhostOpen)
        })
    }

    /// The tokens to add, so that ghost code is C. What they replace is blanked out of `text`.
    fn ghost_code<'s>(&self, stream: &'s Stream, text: &mut [u8]) -> Vec<(u32, &'s [u8])> {
        let kind = |token: u32| self.tokens[token as usize].kind;
        let (mut code, mut is_ghost, mut is_logic) = (Vec::new(), false, false);
        for origin in &stream.origins {
            let token = stream.first_token + origin.token;
            let is_skipped = |span: &Span| (span.first..=span.last).contains(&token);
            match kind(token) {
                Tok::GhostOpen | Tok::GhostClose => is_ghost = kind(token) == Tok::GhostOpen,
                Tok::AnnotationOpen | Tok::AnnotationClose => {
                    is_logic = kind(token) == Tok::AnnotationOpen
                }
                Tok::Ghost | Tok::Register => {}
                _ if !is_ghost || is_logic || self.skipped_ghosts.iter().any(is_skipped) => {}
                // `f(a) ghost (b)` becomes `f(a, b)`.
                Tok::LParen if self.ghost_lists.contains(&(token - 1)) => {
                    let is_void = (kind(token - 4), kind(token - 3)) == (Tok::LParen, Tok::Void);
                    for blanked in
                        &self.tokens[token as usize - 2 - usize::from(is_void)..token as usize]
                    {
                        text[blanked.start as usize..blanked.end as usize].fill(b' ');
                    }
                    if !is_void && kind(token - 3) != Tok::LParen && kind(token + 1) != Tok::RParen
                    {
                        code.push((token, &b","[..]));
                    }
                }
                _ => code.push((token, &origin.spelling)),
            }
        }
        code
    }

    /// The `,` or `;` that ends the declarator of `name`, with its initialiser.
    pub fn declarator_end(&self, name: Span) -> Span {
        self.next_outside_brackets(name, &[Tok::Comma, Tok::Semicolon])
    }

    /// The `;` that ends the declaration of `name`.
    pub fn declaration_end(&self, name: Span) -> Span {
        self.next_outside_brackets(name, &[Tok::Semicolon])
    }

    fn next_outside_brackets(&self, from: Span, kinds: &[Tok]) -> Span {
        let (mut at, mut depth) = (from.last, 0_u32);
        loop {
            match self.tokens[at as usize].kind {
                kind if kind.bracket() > 0 => depth += 1,
                // A name may start inside the parentheses of its declarator.
                kind if kind.bracket() < 0 => depth = depth.saturating_sub(1),
                kind if kind == Tok::End || (depth == 0 && kinds.contains(&kind)) => {
                    break Span::token(at);
                }
                _ => {}
            }
            at += 1;
        }
    }
}
