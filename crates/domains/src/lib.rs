//! Abstract domains, and the fixpoint engine that solves constraint systems over them.
//!
//! Invariants:
//! - It knows no programs. The engine sees numbered nodes, and the numeric domains see terms.
//! - Every operation covers its concrete counterpart, wrap-around included. Past a limit it loses
//!   precision, never states.
//! - No value of a [`Domain`] is known to be empty: `None` stands for the empty set.

mod domain;
pub mod fixpoint;
pub mod linear;
pub mod numbers;
pub mod numeric;
mod trie;

pub use domain::{Domain, Widening, accumulate};
pub use trie::Trie;
