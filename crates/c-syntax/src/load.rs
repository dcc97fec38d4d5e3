//! From a file to the tokens of a translation unit.

use std::ops::Range;
use std::path::Path;

use memchr::memmem;

use crate::comments::{self, Comment, Macros};
use crate::lex::{AnnotationComment, Dialect, Lexed, Pragmas, lex, lex_output};
use crate::preprocess::{self, Input};
use crate::source::{MAX_TEXT, normalize};
use crate::tree::Annotation;
use crate::{Error, FileId, Options, PreprocessorFlag, Program, Span};

const MAX_BLANK_LINES: u32 = 100_000;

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
    let mut found = Found::default();
    let mut preprocessed = None;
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
        if options.annotations
            && lexed.fault.is_none()
            && files.iter().any(|&file| program.sources.may_have_annotations(file))
        {
            let commented = preprocess::run(&input, options, true)?;
            check_text(path, &commented)?;
            found.read_output(program, file, &commented, &lexed, dialect)?;
        }
        preprocessed = Some((output, files));
    } else if options.annotations && lexed.fault.is_none() {
        for comment in &lexed.annotations {
            let (bytes, before) = (comment.bytes.clone(), comment.place.first_token);
            found.read(program, file, bytes, before, &mut Macros::default())?;
        }
    }
    comments::add_library(&mut found.comments, &mut program.sources);
    let origins = comments::splice(&mut lexed, &found.comments, dialect, &mut program.names);
    let first_token = match preprocessed {
        Some((output, files)) => program.sources.add_preprocessed(output, &lexed, &files),
        None => program.sources.add_direct(file, &lexed),
    };
    program.sources.set_origins(origins);
    if let Some((token, message)) = lexed.fault {
        return Err(program.sources.error(Span::token(first_token + token), message));
    }
    let (mut spliced, mut added) = (found.comments.iter().peekable(), 0);
    for annotation in &mut found.annotations {
        while let Some(comment) = spliced.next_if(|it| it.before <= annotation.before.first) {
            added += comment.pieces.len() as u32;
        }
        annotation.before = Span::token(first_token + annotation.before.first + added);
    }
    Ok(Loaded { file, first_token, pragmas: lexed.pragmas, annotations: found.annotations })
}

/// The comments of a unit that start with `@`, and those of them that are ACSL.
#[derive(Default)]
struct Found {
    annotations: Vec<Annotation>,
    comments: Vec<Comment>,
}

impl Found {
    /// Reads the comments of `output`, which is `plain` with its comments and definitions.
    fn read_output(
        &mut self,
        program: &mut Program,
        main: FileId,
        output: &[u8],
        plain: &Lexed,
        dialect: Dialect,
    ) -> Result<(), Error> {
        let commented = lex_output(output, dialect, &mut program.names, true);
        let files = program.sources.add_marked_files(main, &commented);
        let (mut macros, mut definitions) =
            (Macros::default(), commented.definitions.iter().peekable());
        let (mut before, mut previous) = (0, None);
        for comment in &commented.annotations {
            while let Some(bytes) = definitions.next_if(|it| it.start < comment.bytes.start) {
                macros.apply(&output[bytes.clone()]);
            }
            if commented.files.get(comment.place.file).is_some_and(|file| file.1) {
                continue;
            }
            before = following_token(comment, &commented, plain).max(before);
            let (file, line) = (files[comment.place.file], comment.place.line);
            let spelling = &output[comment.bytes.clone()];
            let taken = previous.filter(|&(other, _)| other == file).map(|(_, start)| start);
            let (file, bytes) = match program.sources.find_comment((file, line), spelling, taken) {
                Some(bytes) => (file, bytes),
                // After a `#line`, the comment is not where the preprocessor says. It gets a file
                // of its own by that name.
                None => {
                    let blank_lines = line.saturating_sub(1).min(MAX_BLANK_LINES) as usize;
                    let text = [&vec![b'\n'; blank_lines], spelling].concat();
                    let (path, bytes) =
                        (program.sources.path(file).to_owned(), blank_lines..text.len());
                    (program.sources.add_file(&path, text), bytes)
                }
            };
            previous = Some((file, bytes.start));
            self.read(program, file, bytes, before, &mut macros)?;
        }
        Ok(())
    }

    fn read(
        &mut self,
        program: &Program,
        file: FileId,
        bytes: Range<usize>,
        before: u32,
        macros: &mut Macros,
    ) -> Result<(), Error> {
        let sources = &program.sources;
        let (text, location) = (sources.bytes(file), sources.locate_bytes(file, bytes.clone()));
        let (inside, line) = match &text[bytes.clone()] {
            [b'/', b'*', b'@', inside @ .., b'*', b'/'] => (inside, None),
            spelling => (spelling[3..].trim_ascii_end(), Some(location.end_line)),
        };
        let inside = String::from_utf8_lossy(inside).replace("\r\n", "\n");
        self.annotations.push(Annotation { text: inside, location, before: Span::token(before) });
        macros.line = location.line;
        let comment = Comment { file, pieces: Vec::new(), before, line };
        comments::read(text, bytes, comment, macros, &mut self.comments)
            .map_err(|(bytes, fault)| sources.error_at(sources.locate_bytes(file, bytes), fault))
    }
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
    let may_use_macro = |it: &AnnotationComment| comments::may_use_macro(text, it.bytes.clone());
    lexed.may_use_macro
        || options.annotations && lexed.annotations.iter().any(may_use_macro)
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
