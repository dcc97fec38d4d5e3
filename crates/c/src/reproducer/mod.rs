//! C files that make the user's program take a counterexample's execution natively.

use std::path::{Path, PathBuf};

use quod_ledger::Counterexample;

use crate::{Compiled, Options};

pub struct Reproducer {
    /// To be written by the caller. The first is the reproducer itself, `directory/CHECK.c`.
    pub files: Vec<(PathBuf, Vec<u8>)>,
    /// The command that builds it from the current directory. The user adds `-o`.
    pub build: Vec<String>,
    /// What to look for, where no sanitizer sees the fault.
    pub note: Option<String>,
}

/// `options` are those that `compiled` was made with.
pub fn reproducer(
    compiled: &Compiled,
    options: &Options,
    counterexample: &Counterexample,
    directory: &Path,
) -> Reproducer {
    let _ = (compiled, options, counterexample, directory);
    unimplemented!()
}
