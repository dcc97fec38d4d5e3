//! From a file to the tokens of a translation unit.

use std::path::Path;

use memchr::memmem;

use crate::lex::{AnnotationComment, Dialect, Lexed, Pragmas, lex};
use crate::preprocess::{self, Input};
use crate::source::{MAX_TEXT, normalize};
use crate::tree::Annotation;
use crate::{Error, FileId, Location, Options, PreprocessorFlag, Program, Span};

pub(crate) struct Loaded {
    pub file: FileId,
    pub first_token: u32,
    pub pragmas: Pragmas,
    pub annotations: Vec<Annotation>,
}

/// Adds the tokens of `text` to the program. `is_on_disk` says that `path` holds this text.
pub(crate) fn load(
    program: &mut Program,
    path: &Path,
    text: Vec<u8>,
    is_on_disk: bool,
    options: &Options,
) -> Result<Loaded, Error> {
    check_text(path, &text)?;
    let text = normalize(text);
    let dialect = Dialect::new(options.standard.as_deref());
    let mut lexed = lex(&text, dialect, &mut program.names);
    let file = program.sources.add_file(path, text.clone());
    let is_preprocessed = path.extension().is_some_and(|extension| extension == "i");
    let first_token;
    let mut annotations = Vec::new();
    if lexed.has_directive || !is_preprocessed && needs_compiler(&text, &lexed, dialect, options) {
        // gcc reads options from `x.c` when given any path that ends in `@x.c`.
        let starts_with_at =
            path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"@"));
        let input = Input { path, piped: (!is_on_disk || starts_with_at).then_some(&text) };
        // Keeping comments changes what the preprocessor does (`/* */ #else` is no directive), so
        // the tokens always come from a run without them.
        let output = preprocess::run(&input, options, false)?;
        check_text(path, &output)?;
        lexed = lex(&output, dialect, &mut program.names);
        let files = program.sources.add_marked_files(file, &lexed);
        first_token = program.sources.add_preprocessed(output, &lexed, &files);
        if files.iter().any(|&file| program.sources.may_have_annotations(file)) {
            let output = preprocess::run(&input, options, true)?;
            let commented = lex(&output, dialect, &mut program.names);
            let files = program.sources.add_marked_files(file, &commented);
            for comment in &commented.annotations {
                let before = first_token + following_token(comment, &commented, &lexed);
                let place = (files[comment.place.file], comment.place.line);
                let location =
                    program.sources.locate_comment(place, &output[comment.bytes.clone()]);
                annotations.push(annotation(&output, comment, location, before));
            }
        }
    } else {
        first_token = program.sources.add_direct(file, &lexed);
        for comment in &lexed.annotations {
            let location = program.sources.locate_bytes(file, comment.bytes.clone());
            let before = first_token + comment.place.first_token;
            annotations.push(annotation(&text, comment, location, before));
        }
    }
    if let Some((token, message)) = lexed.fault {
        return Err(program.sources.error(Span::token(first_token + token), message));
    }
    Ok(Loaded { file, first_token, pragmas: lexed.pragmas, annotations })
}

fn check_text(path: &Path, text: &[u8]) -> Result<(), Error> {
    let path = path.display();
    if text.len() > MAX_TEXT {
        return Err(Error::new(format!("{path} is larger than {} MB", MAX_TEXT >> 20)));
    }
    if let [0xff, 0xfe, ..] | [0xfe, 0xff, ..] = text {
        return Err(Error::new(format!("{path} is in UTF-16")).with_help("save it as UTF-8"));
    }
    Ok(())
}

/// Whether preprocessing could change a text that has no directive.
fn needs_compiler(text: &[u8], lexed: &Lexed, dialect: Dialect, options: &Options) -> bool {
    let is_splice =
        |at: usize| text[at + 1..].iter().find(|byte| !b" \t\r".contains(byte)) == Some(&b'\n');
    let defines =
        |flag| matches!(flag, &PreprocessorFlag::Define(_) | PreprocessorFlag::Include(_));
    lexed.may_use_macro
        || options.flags.iter().any(defines)
        || memchr::memchr_iter(b'\\', text).any(is_splice)
        || !dialect.gnu && memmem::find(text, b"??").is_some()
}

/// The token of `plain` that follows a comment of `commented`, the same text with its comments.
fn following_token(comment: &AnnotationComment, commented: &Lexed, plain: &Lexed) -> u32 {
    if commented.tokens.len() == plain.tokens.len() {
        return comment.place.first_token;
    }
    let path = commented.files.get(comment.place.file);
    (plain.lines.iter())
        .find(|next| plain.files.get(next.file) == path && next.line >= comment.place.line)
        .map_or(plain.tokens.len() as u32 - 1, |next| next.first_token)
}

fn annotation(
    text: &[u8],
    comment: &AnnotationComment,
    location: Location,
    before: u32,
) -> Annotation {
    let spelling = &text[comment.bytes.clone()];
    let inside = match spelling {
        [b'/', b'*', b'@', inside @ .., b'*', b'/'] => inside,
        _ => spelling[3..].trim_ascii_end(),
    };
    let text = String::from_utf8_lossy(inside).replace("\r\n", "\n");
    Annotation { text, location, before: Span::token(before) }
}
