//! One incremental interface over the embedded SAT solver and SMT-LIB child processes.
//!
//! Invariants:
//! - It knows nothing of programs.
//! - A solver that is missing, dies, hangs or prints nonsense gives [`Answer::Unknown`].

mod interface;

pub use interface::{Answer, Backend, KeepGoing, Solver, Unknown};

/// A fresh solver. It starts no process until a query needs one.
pub fn start(backend: Backend, keep_going: KeepGoing) -> Box<dyn Solver> {
    let _ = (backend, keep_going);
    unimplemented!()
}

/// Ends every child process now; for just before Quod exits.
pub fn kill_children() {}
