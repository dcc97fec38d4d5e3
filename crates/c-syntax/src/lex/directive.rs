//! The directives that are left after preprocessing: line markers and pragmas.

use super::{Scanner, Tok, literal};

pub(super) enum Directive<'a> {
    /// `# 12 "file" flags`: the next line is that line of that file.
    Marker {
        line: u32,
        path: Vec<u8>,
        is_system: bool,
    },
    /// The words between the brackets of `#pragma pack(...)`.
    Pack(Vec<&'a [u8]>),
    /// `#pragma weak name`, with `= target` if it is an alias.
    Weak(&'a [u8], Option<&'a [u8]>),
    /// A pragma that changes what the program means, in a way that is not modelled.
    Unsupported,
    Ignored,
    /// One that only the preprocessor can carry out.
    Unprocessed,
}

pub(super) fn parse(text: &[u8]) -> Directive<'_> {
    let text = &text[if text[0] == b'#' { 1 } else { 2 }..];
    let words: Vec<&[u8]> = Scanner::new(text)
        .filter(|lexeme| matches!(lexeme.kind, Tok::Identifier | Tok::Number | Tok::String))
        .map(|lexeme| &text[lexeme.start..lexeme.end])
        .collect();
    match words[..] {
        [b"pragma", b"pack", ref arguments @ ..] => Directive::Pack(arguments.to_vec()),
        [b"pragma", b"weak", name, ref target @ ..] => {
            Directive::Weak(name, target.first().copied())
        }
        [b"pragma", b"scalar_storage_order" | b"redefine_extname", ..] => Directive::Unsupported,
        [] | [b"pragma" | b"ident" | b"sccs" | b"line", ..] => Directive::Ignored,
        [line, ref rest @ ..] => match (number(line), rest) {
            (Some(line), [[b'"', path @ .., b'"'], flags @ ..]) => Directive::Marker {
                line,
                path: literal::decode(path, 1).iter().flatten().map(|&unit| unit as u8).collect(),
                is_system: flags.contains(&&b"3"[..]),
            },
            (Some(_), _) => Directive::Ignored,
            (None, _) => Directive::Unprocessed,
        },
    }
}

fn number(word: &[u8]) -> Option<u32> {
    str::from_utf8(word).ok()?.parse().ok()
}

/// The state of `#pragma pack`.
#[derive(Default)]
pub(super) struct Packing {
    pub limit: Option<u64>,
    saved: Vec<(Option<Vec<u8>>, Option<u64>)>,
}

impl Packing {
    pub fn apply(&mut self, arguments: &[&[u8]]) {
        let limit = arguments.iter().find_map(|word| number(word));
        if limit.is_some_and(|limit| ![0, 1, 2, 4, 8, 16].contains(&limit)) {
            return;
        }
        let label = arguments.get(1).filter(|word| number(word).is_none()).map(|w| w.to_vec());
        match arguments {
            [] => self.limit = None,
            [b"push", ..] => self.saved.push((label, self.limit)),
            [b"pop", ..] => {
                let labelled = self.saved.iter().rposition(|s| label.is_some() && s.0 == label);
                self.saved.truncate(labelled.map_or(usize::MAX, |index| index + 1));
                self.limit = self.saved.pop().map_or(self.limit, |saved| saved.1);
            }
            _ => {}
        }
        if let Some(limit) = limit {
            self.limit = (limit != 0).then_some(limit.into());
        }
    }
}
