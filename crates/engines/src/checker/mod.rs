//! The one induction checker. Guessers are free to be wrong; this part must be right.

mod houdini;

pub use houdini::houdini;
