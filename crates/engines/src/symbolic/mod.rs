//! Symbolic execution that merges paths: the unrolling under bounded search and k-induction.
//!
//! An [`Executor`] runs an entry once, within some [`Limits`], and gives an [`Unrolling`]: the
//! conditions under which each check fails, and under which the limits cut an execution short.
//! A [`Prover`] decides those conditions. Symbols are named by where they arise, so a deeper
//! unrolling shares its terms, and the solver's clauses, with the ones before it.

mod algebra;
mod annotations;
mod arithmetic;
mod cells;
mod claims;
mod control;
mod discharge;
mod evaluate;
mod executor;
mod facts;
mod generalise;
mod guard;
mod guesses;
mod leaks;
mod loops;
mod memory;
mod names;
mod prover;
mod recursion;
mod replay;
mod state;
mod statements;
mod summaries;
mod tidy;
mod trie;
mod unrolling;
mod view;
mod witness;

pub use algebra::is_product;
pub use cells::{Cell, cells_of};
pub use executor::{Executor, Halt, Limits, Strategy, Workspace};
pub use generalise::Frames;
pub use guesses::{Guess, Guesses, Hypotheses, Site, Word, is_meaningful};
pub use prover::{Possibility, Prover, Tolerance};
pub use recursion::Recursions;
pub use unrolling::{Condition, Domain, Unrolling};
pub use witness::Witness;
