//! Runs the engines: which when, on how many cores, and until when.
//!
//! Invariants:
//! - It knows no source language and no output.
//! - [`verify`] returns at the deadline even if an engine does not stop; its threads are left behind.

mod collaboration;
mod crew;
mod pruning;
mod scheduler;
mod settings;
mod supervisor;
#[cfg(test)]
mod tests;

pub use collaboration::{Collaboration, collaborate};
pub use quod_engines::numeric::Settings as DomainSettings;
pub use quod_engines::{DEDUCTIVE as DEDUCTIVE_ENGINE, Options as EngineOptions, Search};
pub use settings::{Ending, Failure, Progress, Results, Settings, engine_names};
pub use supervisor::verify;
