//! The methods of verification, one to an engine.
//!
//! Invariants:
//! - An engine reads the IR and the ledger, and publishes to the ledger. It knows no source
//!   language, no other engine and no output.
//! - A counterexample is published only after the interpreter has replayed it.
//! - A bound, a timeout or a solver's "unknown" never gives an outright proof.

mod abstraction;
mod bmc;
mod candidates;
mod cegar;
mod checker;
mod deep;
mod engine;
mod guessers;
mod hinted;
mod induction;
mod inference;
mod layout;
pub mod numeric;
mod run;
mod symbolic;
mod termination;
mod transitions;
pub mod translate;
pub mod watch;
mod wp;

pub use engine::{Engine, Options, Search, Shape, Subject, Task};
pub use hinted::Hinted;
pub use quod_solver::time;

/// The facts that the induction checker has accepted, for certificates.
pub mod guessed {
    pub use crate::checker::accepted_at;
    pub use crate::symbolic::{Cell, Guess, Guesses, Site, Word, cells_of};
}

/// Every engine, in the order in which they get their first turn. Several may share a name.
pub const ENGINES: &[&dyn Engine] = &[
    &wp::WeakestPreconditions,
    &run::Run,
    &abstraction::Abstraction,
    &bmc::BoundedModelChecking,
    &induction::Induction,
    &inference::Inference,
    &termination::Termination,
    &numeric::Numeric,
    &guessers::Guessers,
    &cegar::CEGAR,
    &cegar::PDR,
    &deep::EXPLICIT_VALUES,
    &deep::DEEP,
];

/// The engine that proves from the user's annotations.
pub const DEDUCTIVE: &str = "wp";
/// The engine that works beside a leading one.
pub const CONCRETE: &str = "run";
/// The engines that prove from facts that they find themselves.
pub const INFERRING: [&str; 4] = ["abstract", "induction", "cegar", "infer"];
