//! C to the IR: linking, lowering with every check spelled out, and models of the C library.

mod compiled;
mod options;

use std::path::Path;

pub use compiled::{Compiled, Origins, Source};
pub use options::{Entries, Options, Property, Purpose};
pub use quod_c_syntax::{Error, Options as SyntaxOptions, Position, PreprocessorFlag, Target};

/// Parses, links and lowers the files.
pub fn compile(paths: &[impl AsRef<Path>], options: &Options) -> Result<Compiled, Error> {
    quod_c_syntax::parse_files(paths, &options.syntax)?;
    Err(Error::new("lowering is not built"))
}

/// As [`compile`], for one unit held in memory. `name` is its file name in reports.
pub fn compile_source(name: &str, text: &str, options: &Options) -> Result<Compiled, Error> {
    quod_c_syntax::parse_source(name, text, &options.syntax)?;
    Err(Error::new("lowering is not built"))
}

mod reproducer;
pub use reproducer::{Reproducer, reproducer};
