//! Puts the tokens of annotations among those of C.

use super::Comment;
use crate::Names;
use crate::lex::{Dialect, Lexed, Tok, Token};
use crate::source::Origin;

/// Each new token is empty, at the start of the next token of C; its origin has its spelling.
/// The comments are in order. The tokens of the origins count from the start of `lexed`.
pub(crate) fn splice(
    lexed: &mut Lexed,
    comments: &[Comment],
    dialect: Dialect,
    names: &mut Names,
) -> Vec<Origin> {
    if comments.is_empty() {
        return Vec::new();
    }
    let (mut tokens, mut origins, mut done) = (Vec::new(), Vec::new(), 0);
    let mut added = vec![0];
    for comment in comments {
        tokens.extend(&lexed.tokens[done..comment.before as usize]);
        done = comment.before as usize;
        let start = lexed.tokens[done].start;
        for piece in &comment.pieces {
            let kind = match piece.kind {
                Tok::Identifier => dialect.keyword(&piece.spelling).unwrap_or(piece.kind),
                Tok::Builtin if &*piece.spelling == b"\\ghost" => Tok::Ghost,
                kind => kind,
            };
            origins.push(Origin {
                token: tokens.len() as u32,
                file: comment.file,
                bytes: piece.bytes.clone(),
                spelling: (*piece.spelling).into(),
            });
            tokens.push(Token { kind, name: names.intern(&piece.spelling), start, end: start });
        }
        added.push(origins.len() as u32);
    }
    tokens.extend(&lexed.tokens[done..]);
    lexed.tokens = tokens;
    let shift =
        |token: &mut u32| *token += added[comments.partition_point(|it| it.before <= *token)];
    lexed.lines.iter_mut().for_each(|line| shift(&mut line.first_token));
    lexed.pragmas.packing.iter_mut().for_each(|(token, _)| shift(token));
    origins
}
