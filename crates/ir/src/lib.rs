//! The intermediate representation: procedures as control-flow automata over pure terms.
//!
//! Invariants:
//! - It knows no source language. A front end spells out every conversion and every check.
//! - Terms are total and read only variables. Memory is reached through statements alone.
//! - Every choice that an execution makes is a `Havoc`, an unknown byte or an address.
//! - The comments on [`Action`] and [`Property`] are the semantics that all engines implement.

pub mod analysis;
mod annotation;
mod assumption;
mod check;
mod cycles;
mod formula;
mod ids;
mod inferred;
mod memory;
pub mod passes;
mod procedure;
mod program;
mod source;
mod statement;
mod text;
mod validate;

pub use annotation::*;
pub use assumption::*;
pub use check::*;
pub use cycles::*;
pub use formula::*;
pub use ids::*;
pub use inferred::*;
pub use memory::*;
pub use procedure::*;
pub use program::*;
pub use source::*;
pub use statement::*;
pub use text::{ParseError, parse};
pub use validate::{Invalid, validate};
