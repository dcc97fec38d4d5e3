//! One incremental interface over the embedded SAT solver and SMT-LIB child processes.
//!
//! Invariants:
//! - It knows nothing of programs.
//! - A solver that is missing, dies, hangs or prints nonsense gives [`Answer::Unknown`].
//! - Every model that a [`Solver`] gives has been checked against the meaning of the terms.

mod automatic;
mod discover;
mod embedded;
pub mod horn;
mod integers;
mod interface;
mod pulse;
pub mod quantified;
mod smt;
mod tether;
pub mod time;
mod unbounded;

use std::path::PathBuf;

pub use discover::{Installed, Tool};
pub use integers::OverIntegers;
pub use interface::{Answer, Backend, KeepGoing, Solver, Unknown};
pub use smt::kill_children;
pub use tether::tethered;

/// A fresh solver. It starts no process until a query needs one.
///
/// If `QUOD_DUMP_QUERIES` names a directory, each query is first written there as SMT-LIB.
pub fn start(backend: Backend, keep_going: KeepGoing) -> Box<dyn Solver> {
    let located = |tool: Tool| tool.locate().map(|path| (tool, path));
    let solver: Box<dyn Solver> = match backend {
        Backend::Automatic => Box::new(automatic::Automatic::new(true, keep_going)),
        Backend::Embedded => Box::new(automatic::Automatic::new(false, keep_going)),
        Backend::Z3 => Box::new(smt::External::new(located(Tool::Z3), keep_going)),
        Backend::Cvc5 => Box::new(smt::External::new(located(Tool::Cvc5), keep_going)),
    };
    match smt::dump_directory() {
        Some(directory) => Box::new(smt::Dumping::new(solver, directory)),
        None => solver,
    }
}

/// A fresh solver that runs the program at `path` as `tool`.
pub fn start_at(tool: Tool, path: PathBuf, keep_going: KeepGoing) -> Box<dyn Solver> {
    Box::new(smt::External::new(Ok((tool, path)), keep_going))
}
