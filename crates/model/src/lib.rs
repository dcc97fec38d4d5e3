//! Models of processes: what they mean, and what else they can be turned into.
//!
//! Text is [compiled](compile) to a [`Model`], in which each process is an automaton of guarded,
//! indivisible steps. `docs/models.md` is the manual.
//!
//! Invariants:
//! - It does no I/O, and searches for nothing but tests.
//! - [`execution`] is the semantics, written for clarity. It is the [judge](replay) of every counterexample.
//! - A step waits only in its guard, so whether it can be taken is a property of the state alone.

pub mod automaton;
mod compile;
pub mod execution;
mod expression;
pub mod graph;
mod identifiers;
pub mod lower;
mod model;
mod operation;
pub mod outcome;
pub mod promela;
pub mod replay;
pub mod schedule;
pub mod suite;
mod temporal;

pub use compile::{Options, compile};
pub use expression::*;
pub use model::*;
pub use operation::*;
pub use quod_ir::{Id, Table};
pub use quod_while::Error;
pub use quod_while::syntax::Span;
pub use temporal::Temporal;

/// A set of processes is one word.
pub const MAX_PROCESSES: usize = 64;
/// The variables, the elements of arrays and the places in channels, together.
pub const MAX_CELLS: usize = 1 << 16;
/// The terms and statements of a model, once families, functions and quantifiers are written out.
pub const MAX_SIZE: usize = 2_000_000;
