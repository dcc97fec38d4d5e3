//! C files that make the user's program take a counterexample's execution natively.

use std::path::{Path, PathBuf};

use quod_ledger::Counterexample;

/// What a program was made from.
#[derive(Clone, Copy)]
pub struct Provenance<'a> {
    /// The user's files, as on the command line.
    pub paths: &'a [PathBuf],
    pub options: &'a quod_c_syntax::Options,
    pub syntax: &'a quod_c_syntax::Program,
}

pub struct Reproducer {
    /// To be written by the caller. The first is the reproducer itself, `directory/CHECK.c`.
    pub files: Vec<(PathBuf, Vec<u8>)>,
    /// The command that builds it from the current directory. The user adds `-o`.
    pub build: Vec<String>,
    /// What to look for, where no sanitizer sees the fault.
    pub note: Option<String>,
}

pub fn reproducer(
    provenance: Provenance<'_>,
    program: &quod_ir::Program,
    counterexample: &Counterexample,
    directory: &Path,
) -> Reproducer {
    let _ = (provenance, program, counterexample, directory);
    unimplemented!()
}
