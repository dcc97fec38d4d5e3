//! The front end for the small languages: While programs, KeY-Hoare's triples, and control-flow automata.
//!
//! Text is [parsed](parse) to a [`syntax`] tree, whose names and types are resolved, and which is
//! then lowered to the IR. `docs/while.md` is the manual.
//!
//! Invariants:
//! - It reads no file, and the tree knows nothing of the IR.
//! - Every fault of the input is found before lowering starts.
//! - The tree nests at most [`MAX_NESTING`] deep, which takes up to 8 MiB of stack. Chains are lists,
//!   of any length.

mod error;
mod lower;
pub mod parse;
mod residual;
mod resolve;
mod signature;
pub mod syntax;

use std::collections::BTreeSet;
use std::path::Path;

use quod_ir::{CheckKind, Compromises, Program, SourceFile};

pub use error::Error;
pub use parse::source_parts;
pub use residual::residual;
pub use signature::{FunctionSignature, Signature, signature};

pub const MAX_NESTING: usize = 200;
pub const MAX_BYTES: usize = 4 << 20;
pub const MAX_DIGITS: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    While,
    Key,
    Automaton,
}

impl Language {
    /// By the file's extension.
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()? {
            "while" => Some(Self::While),
            "key" => Some(Self::Key),
            "cfa" => Some(Self::Automaton),
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Options {
    /// The kinds that are on.
    pub checks: BTreeSet<CheckKind>,
    pub entries: Entries,
}

/// Where executions start. The top level is called `main`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Entries {
    /// The top level, the lemmas, and each procedure with a specification; with no top level, every
    /// procedure.
    #[default]
    Default,
    /// The contracts of other procedures are trusted, and lemmas are checked if they are used.
    Procedures(Vec<String>),
    /// `main` alone, with nothing trusted.
    Run,
    /// This procedure alone, with nothing trusted.
    RunFrom(String),
}

impl Default for Options {
    fn default() -> Self {
        let checks = CheckKind::ALL.into_iter().chain(CheckKind::ANNOTATIONS).collect();
        Self { checks, entries: Entries::Default }
    }
}

/// `text` has no byte-order mark.
pub fn compile(
    language: Language,
    path: &Path,
    text: &str,
    options: &Options,
) -> Result<Program, Error> {
    compile_under(language, path, text, options, &Compromises::new())
}

/// As [`compile`], with the loop statements marked for `compromises`. The caller goes on with
/// [`mark_compromises`](quod_ir::passes::mark_compromises).
pub fn compile_under(
    language: Language,
    path: &Path,
    text: &str,
    options: &Options,
    compromises: &Compromises,
) -> Result<Program, Error> {
    let source = SourceFile { path: path.into(), text: text.into() };
    match language {
        Language::While | Language::Key => {
            let file = parse::program(language, text)?;
            let symbols = resolve::file(&file)?;
            let plan = lower::Plan::new(&file, &symbols, &options.entries)?;
            let mut program = lower::file(&file, &symbols, &plan, source, (options, compromises));
            let is_checked =
                options.checks.contains(&CheckKind::Termination) && options.entries != Entries::Run;
            if is_checked && file.triple.is_some_and(|triple| triple.is_total) {
                quod_ir::passes::add_termination_checks(&mut program);
            }
            Ok(program)
        }
        Language::Automaton => {
            let automaton = parse::automaton(text)?;
            let symbols = resolve::automaton(&automaton)?;
            if let Entries::Procedures(names) = &options.entries
                && let Some(name) = names.iter().find(|&name| name != syntax::MAIN)
            {
                return Err(Error::new(format!("no procedure `{name}` is defined"))
                    .help("an automaton has no procedures; leave out `--function`"));
            }
            Ok(lower::automaton(&automaton, &symbols, source, options))
        }
    }
}
