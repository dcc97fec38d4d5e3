//! The Hoare calculus with updates (Hähnle and Bubel's KeY-Hoare), on While and `.key` programs.
//!
//! Invariants:
//! - Only [`Proof::apply`] closes a goal. Tactics, hints and saved proofs all go through it, so they
//!   may be wrong.
//! - What is trusted is `expr`, `simplify`, `convert`, `goal`, `rules`, `proof`, `script`, `unfold`,
//!   `prover` and Z3.
//! - It does no I/O but with Z3, and knows nothing of the IR.

mod convert;
mod expr;
mod goal;
mod hints;
mod print;
mod problem;
mod proof;
mod prover;
mod rules;
mod saved;
mod script;
mod simplify;
mod tactics;
mod unfold;
mod weakest;

pub use expr::Expr;
pub use goal::{Goal, Triple};
pub use hints::{Hints, hints};
pub use print::Dialect;
pub use problem::{Problem, Program, Statement};
pub use proof::{Node, Proof};
pub use prover::{Doubt, Prover};
pub use quod_while::Error;
pub use rules::Rule;
pub use saved::{FORMAT, Saved};
pub use tactics::{Advice, finish};
pub use weakest::{Derivation, Line};

type Result<T> = std::result::Result<T, Error>;

fn refusal(message: impl Into<String>, help: impl Into<String>) -> Error {
    Error { message: message.into(), span: None, help: Some(help.into()) }
}
