//! The text form: `Display for Program`, and [`parse`]. `docs/ir.md` is its reference.

mod body;
mod declarations;
mod formulas;
mod line;
mod names;
mod print;
mod print_logic;
mod specification;
mod terms;

pub use declarations::parse;

/// A program with no annotation and no unbounded value is still printed as version 1.
const VERSIONS: [&str; 2] = ["1", "2"];
/// How deep a term may nest on one line. The printer names deeper parts with `let`.
const MAX_NESTING: usize = 200;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct ParseError {
    /// From 1.
    pub line: usize,
    pub cause: String,
}
