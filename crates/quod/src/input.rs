//! From the files on the command line to a program.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use quod_annotate::Source;
use quod_c::{Compiled, Entries, Options, Purpose, SyntaxOptions};
use quod_ir::Program;
use quod_report::{Diagnostic, Excerpt};
use quod_while::Language;

use crate::exit::Error;

/// How much of a file tells text from binary data.
const SAMPLE: u64 = 1024;

/// A program, and what it was made from. It lives until the process ends.
pub struct Input {
    pub paths: Vec<PathBuf>,
    pub options: Options,
    lowered: Lowered,
}

enum Lowered {
    C(Box<Compiled>),
    /// A While program, or an automaton.
    Small(Box<Program>),
}

impl Input {
    pub fn program(&self) -> &Program {
        match &self.lowered {
            Lowered::C(compiled) => &compiled.program,
            Lowered::Small(program) => program,
        }
    }

    pub fn source(&self) -> Source<'_> {
        self.c().map_or_else(|| Source::small(self.program()), Source::c)
    }

    /// The language, unless it is C.
    pub fn small_language(&self) -> Option<Language> {
        Language::of(&self.paths[0])
    }

    /// The way back to C, if that is its language.
    pub fn c(&self) -> Option<&Compiled> {
        match &self.lowered {
            Lowered::C(compiled) => Some(compiled),
            Lowered::Small(_) => None,
        }
    }
}

pub fn read(paths: Vec<PathBuf>, options: Options) -> Result<&'static Input, Error> {
    paths.iter().try_for_each(|path| vet(path))?;
    let lowered = match paths.iter().find_map(|path| Some((path, Language::of(path)?))) {
        None => {
            crate::cross::vet_compiler(&options.syntax)?;
            Lowered::C(quod_c::compile(&paths, &options).map_err(describe)?.into())
        }
        Some((path, language)) if paths.len() == 1 => {
            Lowered::Small(compile_small(path, &read_text(path)?, language, &options)?.into())
        }
        Some((path, _)) => {
            let cause = format!("{} cannot be linked with other files", path.display());
            return Err(Error::input(cause, "name it alone: only C programs have several files"));
        }
    };
    Ok(Box::leak(Box::new(Input { paths, options, lowered })))
}

/// As [`read`], as if the one file held `bytes`.
pub fn read_as(path: PathBuf, bytes: &[u8], options: Options) -> Result<&'static Input, Error> {
    let lowered = match Language::of(&path) {
        None => {
            let (name, text) = (path.to_string_lossy(), String::from_utf8_lossy(bytes));
            Lowered::C(quod_c::compile_source(&name, &text, &options).map_err(describe)?.into())
        }
        Some(language) => {
            Lowered::Small(compile_small(&path, &to_text(bytes), language, &options)?.into())
        }
    };
    Ok(Box::leak(Box::new(Input { paths: vec![path], options, lowered })))
}

pub fn is_c(path: &Path) -> bool {
    path.extension().is_some_and(|found| ["c", "i", "h"].iter().any(|&c| found == c))
}

pub fn is_saved_proof(path: &Path) -> bool {
    path.extension().is_some_and(|it| it == "proof")
}

pub fn read_proof(path: &Path) -> Result<String, Error> {
    const MAX_BYTES: u64 = 16 << 20;
    if !fs::metadata(path)
        .map(|it| it.is_file() && it.len() <= MAX_BYTES)
        .map_err(|cause| unreadable(path, cause))?
    {
        return Err(Error::input(
            format!("{} is not a file of at most 16 MiB", path.display()),
            "name a saved proof",
        ));
    }
    fs::read_to_string(path).map_err(|cause| unreadable(path, cause))
}

/// Of a file in one of the small languages.
pub fn read_text(path: &Path) -> Result<String, Error> {
    // Enough to tell that a file is too large.
    let (limit, mut bytes) = (2 * quod_while::MAX_BYTES as u64, Vec::new());
    let read = File::open(path).and_then(|file| file.take(limit).read_to_end(&mut bytes));
    read.map_err(|cause| unreadable(path, cause))?;
    Ok(to_text(&bytes))
}

pub fn to_text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_start_matches('\u{feff}').into()
}

fn compile_small(
    path: &Path,
    text: &str,
    language: Language,
    options: &Options,
) -> Result<Program, Error> {
    refuse_options_for_c(path, options)?;
    let entries = match &options.entries {
        Entries::Functions(names) if options.purpose == Purpose::Run => {
            quod_while::Entries::RunFrom(names[0].clone())
        }
        _ if options.purpose == Purpose::Run => quod_while::Entries::Run,
        Entries::Functions(names) => quod_while::Entries::Procedures(names.clone()),
        Entries::Default | Entries::Harness(_) => quod_while::Entries::Default,
    };
    let small = quod_while::Options { checks: options.checks.clone(), entries };
    let compiled = quod_while::compile_under(language, path, text, &small, &options.compromises);
    let mut program = compiled.map_err(|it| describe_small(it, path, text))?;
    if options.checks_cycles() && !program.cycles.are_checked {
        quod_ir::passes::add_termination_checks(&mut program);
    }
    quod_ir::passes::mark_compromises(&mut program, &options.compromises);
    Ok(program)
}

pub fn refuse_options_for_c(path: &Path, options: &Options) -> Result<(), Error> {
    let (syntax, default) = (&options.syntax, SyntaxOptions::default());
    let given = [
        (
            "an option for harnesses",
            !options.harness.removed.is_empty() || options.harness.exports_static,
        ),
        ("`--property`", options.property.is_some()),
        ("`--harness`", matches!(options.entries, Entries::Harness(_))),
        ("a preprocessor flag", !syntax.flags.is_empty()),
        ("`--std`", syntax.standard.is_some()),
        ("`--cc`", syntax.cc != default.cc),
        ("a target or a data model", syntax.target != default.target),
        ("`--mmio`", !options.devices.is_empty()),
    ];
    let Some((option, _)) = given.into_iter().find(|it| it.1) else { return Ok(()) };
    Err(Error::input(
        format!("{option} is only for C, and {} is not C", path.display()),
        "leave the option out",
    ))
}

pub fn unreadable(path: &Path, cause: std::io::Error) -> Error {
    let cause = format!("cannot read {}: {cause}", path.display());
    Error::input(cause, "check the path and its permissions")
}

/// Refuses what is plainly not a source file.
pub fn vet(path: &Path) -> Result<(), Error> {
    let name = path.display();
    let unreadable = |cause| unreadable(path, cause);
    let refuse = |cause: &str, help| Err(Error::input(format!("{name} {cause}"), help));
    let metadata = fs::metadata(path).map_err(unreadable)?;
    if metadata.is_dir() {
        return refuse(
            "is a directory",
            "name the files in it, as with `DIRECTORY/*.c`; `quod check` also takes one folder alone",
        );
    } else if !metadata.is_file() {
        return refuse("is not a regular file", "save the program in a `.c` file");
    } else if !is_c(path) && Language::of(path).is_none() {
        let help =
            "Quod reads C from `.c`, `.i` and `.h` files, and `.while`, `.key` and `.cfa` files";
        return refuse("has an unknown extension", help);
    }
    let mut sample = Vec::new();
    File::open(path).and_then(|f| f.take(SAMPLE).read_to_end(&mut sample)).map_err(unreadable)?;
    if metadata.len() <= SAMPLE && sample.trim_ascii().is_empty() {
        return refuse("is empty", "check that the program was saved");
    } else if sample.contains(&0) {
        return refuse("is binary, or in UTF-16", "name a source file that is saved as UTF-8");
    }
    Ok(())
}

pub fn describe_small(error: quod_while::Error, path: &Path, text: &str) -> Error {
    let excerpt = error.span.map(|quod_while::syntax::Span { start, end }| {
        let source_line = text.lines().nth(start.line as usize - 1).unwrap_or_default();
        let line_end = source_line.chars().count() as u32 + 1;
        Excerpt {
            file: path.to_string_lossy().into(),
            line: start.line,
            column: start.column,
            end_column: if end.line == start.line { end.column } else { line_end },
            source_line: source_line.into(),
            label: None,
        }
    });
    let diagnostic = Diagnostic::error(error.message).at(excerpt);
    Error::Input(Box::new(diagnostic.help(error.help.unwrap_or_default())))
}

pub fn describe(error: quod_c::Error) -> Error {
    let mut lines = error.message.lines();
    let excerpt = error.position.map(|position| Excerpt {
        file: position.file.to_string_lossy().into(),
        line: position.line,
        column: position.column,
        end_column: position.end_column,
        source_line: position.source_line.unwrap_or_default(),
        label: None,
    });
    let diagnostic = Diagnostic::error(lines.next().unwrap_or_default()).at(excerpt);
    Error::Input(Box::new(diagnostic.note("note", lines).help(error.help.unwrap_or_default())))
}
