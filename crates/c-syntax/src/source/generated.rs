//! Code that Quod writes among the user's. Each token has the place of one that was read.

use super::{Origin, Sources, Stream};
use crate::lex::{Tok, Token};

pub(crate) struct Generated {
    pub token: Token,
    pub spelling: Box<[u8]>,
    pub place_of: u32,
}

impl Sources {
    pub(crate) fn copy_of(&self, at: u32) -> Generated {
        Generated {
            token: self.tokens[at as usize],
            spelling: self.spelling(at).into(),
            place_of: at,
        }
    }

    /// Adds a stream of one token or more, and gives the index of the first.
    pub(crate) fn add_generated(&mut self, mut all: Vec<Generated>) -> u32 {
        let last = &all[all.len() - 1];
        all.push(Generated {
            token: Token { kind: Tok::End, ..last.token },
            spelling: Box::default(),
            place_of: last.place_of,
        });
        let (first_token, file) =
            (self.tokens.len() as u32, self.add_file("<contract>".as_ref(), Vec::new()));
        let origins = (0..).zip(&all).map(|(token, it)| {
            let (file, bytes) = self.place(it.place_of);
            Origin { token, file, bytes: bytes.unwrap_or_default(), spelling: it.spelling.clone() }
        });
        let origins = origins.collect();
        self.tokens.extend(all.iter().map(|it| Token { start: 0, end: 0, ..it.token }));
        self.streams.push(Stream { first_token, file, output: None, lines: Vec::new(), origins });
        first_token
    }
}
