//! Text to tokens, with what line markers and pragmas say about them.

mod directive;
pub(crate) mod literal;
mod scanner;
mod token;

use std::ops::Range;

use directive::{Directive, Packing};
pub(crate) use scanner::{Lexeme, Scanner};
pub(crate) use token::{Dialect, Tok, Token};

use crate::{Name, Names};

/// The tokens of one text. Token indices count from its start.
#[derive(Default)]
pub(crate) struct Lexed {
    /// The last one is `End`.
    pub tokens: Vec<Token>,
    /// The files that line markers name, and whether each is a system header.
    pub files: Vec<(Vec<u8>, bool)>,
    /// Where each line's tokens start, according to the line markers.
    pub lines: Vec<MarkedLine>,
    pub annotations: Vec<AnnotationComment>,
    /// The bytes of each `#define` and `#undef`, if the preprocessor was asked to keep them.
    pub definitions: Vec<Range<usize>>,
    pub pragmas: Pragmas,
    /// The first token that is not C, and why.
    pub fault: Option<(u32, &'static str)>,
    /// Whether there is a directive that only the preprocessor can carry out.
    pub has_directive: bool,
    /// Whether a name may be that of a predefined macro.
    pub may_use_macro: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct MarkedLine {
    pub first_token: u32,
    /// An index into [`Lexed::files`].
    pub file: usize,
    pub line: u32,
}

pub(crate) struct AnnotationComment {
    pub bytes: Range<usize>,
    /// `first_token` is the token after the comment; the file and line are the comment's own.
    pub place: MarkedLine,
}

#[derive(Default)]
pub(crate) struct Pragmas {
    /// The limit on the alignment of members, from each of these tokens on.
    pub packing: Vec<(u32, Option<u64>)>,
    /// Weak symbols, each with the symbol that it is an alias of, if any.
    pub weak: Vec<(Name, Option<Name>)>,
}

pub(crate) fn lex(text: &[u8], dialect: Dialect, names: &mut Names) -> Lexed {
    lex_output(text, dialect, names, false)
}

pub(crate) fn lex_output(
    text: &[u8],
    dialect: Dialect,
    names: &mut Names,
    keeps_definitions: bool,
) -> Lexed {
    let mut lexed = Lexed { tokens: Vec::with_capacity(text.len() / 5), ..Lexed::default() };
    let mut packing = Packing::default();
    let (mut file, mut line_shift) = (0, 0u32);
    for Lexeme { mut kind, start, end, line } in Scanner::new(text) {
        let spelling = &text[start..end];
        let index = lexed.tokens.len() as u32;
        let place = MarkedLine { first_token: index, file, line: line.wrapping_add(line_shift) };
        let mut name = Name(0);
        let mut fault = None;
        match kind {
            Tok::Identifier => match dialect.keyword(spelling) {
                Some(keyword) => kind = keyword,
                None => {
                    lexed.may_use_macro |= may_be_predefined(spelling);
                    name = intern(spelling, names);
                }
            },
            Tok::Comment => {
                if spelling.get(2) == Some(&b'@') {
                    lexed.annotations.push(AnnotationComment { bytes: start..end, place });
                }
                continue;
            }
            Tok::Directive => {
                if keeps_definitions
                    && (spelling.starts_with(b"#define ") || spelling.starts_with(b"#undef "))
                {
                    lexed.definitions.push(start..end);
                    continue;
                }
                match directive::parse(spelling) {
                    Directive::Marker { line: next, path, is_system } => {
                        line_shift = next.wrapping_sub(line + 1);
                        file = lexed.file_index(path, is_system);
                    }
                    Directive::Pack(arguments) => {
                        packing.apply(&arguments);
                        lexed.pragmas.packing.push((index, packing.limit));
                    }
                    Directive::Weak(name, target) => {
                        let target = target.map(|target| names.intern(target));
                        lexed.pragmas.weak.push((names.intern(name), target));
                    }
                    Directive::Unsupported => fault = Some("this pragma is not supported"),
                    Directive::Ignored => {}
                    Directive::Unprocessed => {
                        lexed.has_directive = true;
                        fault = Some("stray `#` in the program");
                    }
                }
                if fault.is_none() {
                    continue;
                }
            }
            Tok::Stray => fault = Some("stray character in the program"),
            Tok::OpenComment => fault = Some("this comment is never closed"),
            Tok::OpenQuote => fault = Some("the closing quote is missing"),
            _ => {}
        }
        lexed.fault = lexed.fault.or(fault.map(|message| (index, message)));
        if lexed.lines.last().is_none_or(|last| (last.file, last.line) != (file, place.line)) {
            lexed.lines.push(place);
        }
        lexed.tokens.push(Token { kind, name, start: start as u32, end: end as u32 });
    }
    let end = lexed.tokens.last().map_or(0, |token| token.end);
    lexed.tokens.push(Token { kind: Tok::End, name: Name(0), start: end, end });
    lexed
}

impl Lexed {
    /// The first marker of a file says what it is: later ones also flag the output of system macros.
    fn file_index(&mut self, path: Vec<u8>, is_system: bool) -> usize {
        self.files.iter().rposition(|file| file.0 == path).unwrap_or_else(|| {
            self.files.push((path, is_system));
            self.files.len() - 1
        })
    }
}

/// gcc prints the accented letters of a name as `\U000000e9`.
fn intern(spelling: &[u8], names: &mut Names) -> Name {
    if spelling.contains(&b'\\')
        && let Ok(units) = literal::decode(spelling, 1)
    {
        return names.intern(&units.iter().map(|&unit| unit as u8).collect::<Vec<_>>());
    }
    names.intern(spelling)
}

/// Errs towards yes, which only costs a run of the compiler.
pub(crate) fn may_be_predefined(name: &[u8]) -> bool {
    match name {
        b"linux" | b"unix" | b"i386" | b"_LP64" | b"_ILP32" | b"_Pragma" => true,
        b"__linux" | b"__unix" | b"__i386" | b"__i686" | b"__x86_64" | b"__amd64" | b"__k8" => true,
        b"__noreturn__" | b"__nothrow__" | b"__leaf__" | b"__nonnull__" | b"__malloc__" => false,
        b"__const__" | b"__pure__" | b"__unused__" | b"__packed__" | b"__aligned__" => false,
        [b'_', b'_', .., b'_', b'_'] => true,
        [b'_', b'_', rest @ ..] => ["ATOMIC_", "GCC_", "GXX_", "INT", "UINT", "has_"]
            .iter()
            .any(|prefix| rest.starts_with(prefix.as_bytes())),
        _ => name == b"_STDC_PREDEF_H",
    }
}
