//! The logic of strings that Frama-C's `<string.h>` declares, for units that use it.
//!
//! The first comment of `library.acsl` is what the others share. Each other defines one name, and
//! relies on no name that a user may define.

use std::path::Path;

use super::{Comment, Macros, Piece};
use crate::Sources;
use crate::lex::Tok;

const PATH: &str = "<quod>/string.acsl";
const TEXT: &str = include_str!("library.acsl");
const NAMES: [&str; 4] = ["strlen", "valid_read_string", "valid_string", "valid_string_or_null"];

/// Puts before a unit's comments the definitions that they apply and do not have.
pub(crate) fn add_library(comments: &mut Vec<Comment>, sources: &mut Sources) {
    let logic = || comments.iter().filter(|it| !it.is_ghost()).map(|it| &it.pieces[..]);
    let is_wanted = NAMES.map(|name| {
        logic().any(|pieces| applies(pieces, name))
            && !logic().any(|pieces| declared(pieces).any(|it| it == name.as_bytes()))
    });
    if !is_wanted.contains(&true) {
        return;
    }
    let (file, mut library) = (sources.add_file(Path::new(PATH), TEXT.into()), Vec::new());
    let places = TEXT.match_indices("/*@").zip(TEXT.match_indices("*/"));
    for (((start, _), (end, _)), is_wanted) in places.zip([true].into_iter().chain(is_wanted)) {
        if is_wanted {
            let comment = Comment { file, pieces: Vec::new(), before: 0, line: None };
            super::read(TEXT.as_bytes(), start..end + 2, comment, &Macros::default(), &mut library)
                .expect("the library is ACSL");
        }
    }
    comments.splice(..0, library);
}

fn applies(pieces: &[Piece], name: &str) -> bool {
    pieces.windows(2).any(|pair| {
        &*pair[0].spelling == name.as_bytes() && matches!(pair[1].kind, Tok::LParen | Tok::LBrace)
    })
}

/// The names of logic functions and predicates: each is the last word of its heading.
fn declared(pieces: &[Piece]) -> impl Iterator<Item = &[u8]> {
    let starts = (0..pieces.len())
        .filter(|&at| matches!(&*pieces[at].spelling, b"logic" | b"predicate" | b"inductive"));
    starts.filter_map(|at| {
        let is_in_heading = |it: &&Piece| {
            !matches!(it.kind, Tok::LParen | Tok::LBrace | Tok::Assign | Tok::Semicolon)
        };
        pieces[at + 1..].iter().take_while(is_in_heading).last().map(|it| &*it.spelling)
    })
}
