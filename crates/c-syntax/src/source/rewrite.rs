//! Copies of a translation unit with text put around its tokens. The tokens are those that were
//! parsed, so an edit works inside macros and headers too.

use super::{FileId, Sources, Span};
use crate::lex::Tok;

/// Text to put before and after some tokens. It must hold no line end, so that lines keep their numbers.
#[derive(Clone, Debug)]
pub struct Edit {
    pub span: Span,
    pub before: String,
    pub after: String,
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
    /// blanked out, so that an edit may take the address of any variable.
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
        let mut insertions = Vec::new();
        for edit in edits.iter().filter(|edit| self.unit_of(edit.span) == unit) {
            let Span { first, last } = edit.span;
            // Where several meet, those that end come first, and the longer ones are outside.
            let length = i64::from(last - first);
            insertions.push((self.tokens[first as usize].start, true, -length, &edit.before));
            insertions.push((self.tokens[last as usize].end, false, length, &edit.after));
        }
        insertions.sort();
        let (mut copy, mut done) = (Vec::new(), 0);
        for (at, _, _, inserted) in insertions {
            copy.extend(&text[done..at as usize]);
            copy.extend(inserted.as_bytes());
            done = at as usize;
        }
        copy.extend(&text[done..]);
        copy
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
