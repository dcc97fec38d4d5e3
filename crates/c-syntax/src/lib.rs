//! C source to a fully typed tree: preprocessing, lexing, parsing and type checking.
//!
//! [`parse_files`] and [`parse_source`] give a [`Program`]. Start reading at [`tree`].
//!
//! Invariants:
//! - This crate knows nothing of the IR, and links nothing: each file is one translation unit.
//!   All units share one table of types, names and symbols.
//! - Every implicit conversion is a node, every name is resolved and every layout is gcc's.
//! - Arithmetic is never folded in the tree, so that its run-time checks are not lost.
//! - Every [`Span`] can be traced to the original source, through macros.
//! - Nesting is at most [`MAX_NESTING`] and no tree is higher than [`MAX_CHAIN`]. Input near these
//!   limits needs a large stack, here and in any recursive walk of the tree.

pub mod acsl;
mod comments;
mod constant;
mod error;
mod ids;
mod lex;
mod load;
mod names;
mod options;
mod parse;
mod prelude;
mod preprocess;
mod program;
mod source;
mod target;
pub mod tree;
pub mod types;
mod typing;

use std::io::Read;
use std::path::Path;

pub use error::{Error, Position};
pub use names::{Name, Names};
pub use options::{Options, PreprocessorFlag};
pub use program::Program;
pub use source::{Edit, FileId, Location, Sources, Span};
pub use target::{ByteOrder, FloatFormat, Layout, Target};

/// The deepest nesting of brackets, statements, declarators or unary operators that is accepted.
pub const MAX_NESTING: u32 = 1_000;
/// The longest chain of `else if` or of binary operators that is accepted.
pub const MAX_CHAIN: u32 = 50_000;

/// Reads, preprocesses, parses and types each file as one translation unit.
pub fn parse_files(paths: &[impl AsRef<Path>], options: &Options) -> Result<Program, Error> {
    let mut program = Program::new(options.target.clone());
    let mut shared = parse::Shared::default();
    for path in paths {
        let path = path.as_ref();
        let mut text = Vec::new();
        std::fs::File::open(path)
            .and_then(|file| file.take(source::MAX_TEXT as u64 + 1).read_to_end(&mut text))
            .map_err(|cause| Error::new(format!("cannot read {}: {cause}", path.display())))?;
        let own = options.by_file.get(path).cloned();
        let own = own.map(|(flags, standard)| Options { flags, standard, ..options.clone() });
        let options = own.as_ref().unwrap_or(options);
        let loaded = load::load(&mut program, path, text, path.is_file(), options)?;
        parse::unit(&mut program, loaded, options, &mut shared)?;
    }
    Ok(program)
}

/// As [`parse_files`], for one unit held in memory. `name` is its file name in locations.
pub fn parse_source(name: &str, text: &str, options: &Options) -> Result<Program, Error> {
    let mut program = Program::new(options.target.clone());
    let loaded = load::load(&mut program, Path::new(name), text.into(), false, options)?;
    parse::unit(&mut program, loaded, options, &mut parse::Shared::default())?;
    Ok(program)
}
