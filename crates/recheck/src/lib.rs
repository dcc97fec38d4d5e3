//! The checker of certificates. It rebuilds each proof's obligations from the IR, and has a solver decide them.
//!
//! Invariants:
//! - It depends on no engine, and on neither the interpreter nor the engines' solvers. Of `logic` it
//!   takes the table of terms and the value of an operator on constants, and not the simplifier.
//! - Nothing in a certificate is believed. A fact is assumed only where it is also claimed.
//! - What it does not model is an unknown, so that its executions include all real ones.

mod algebra;
mod cases;
mod certificate;
mod decide;
mod facts;
mod formula;
mod memory;
mod plan;
mod run;
pub mod smt;
mod terms;
mod verdict;

pub use certificate::{Certificate, Induction, Method, Proof, Treatment, Unreadable};
pub use decide::{Judge, Solver, reading_time};
pub use facts::{Question, Time, Vocabulary};
pub use formula::{Reader, Translator};
pub use plan::{Duty, Plan, Site, beyond_executions, checks_at};
pub use run::{Limits, Obligations, Step, TooLong, Violation, falls, obligations};
pub use terms::{Value, apply};
pub use verdict::{Rejection, Verdict, recheck};
