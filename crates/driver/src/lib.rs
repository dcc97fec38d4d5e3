//! Runs the engines: which when, on how many cores, and until when.
//!
//! Invariants:
//! - It knows no source language and no output.
//! - [`verify`] returns at the deadline even if an engine does not stop; its threads are left behind.

mod collaboration;
mod crew;
mod inference;
mod model;
mod pruning;
mod scheduler;
mod settings;
mod supervisor;
#[cfg(test)]
mod tests;

pub use collaboration::{Collaboration, collaborate};
pub use inference::infer_again;
pub use model::{Listing, extents, verify_model};
pub use quod_engines::numeric::Settings as DomainSettings;
pub use quod_engines::{DEDUCTIVE as DEDUCTIVE_ENGINE, Options as EngineOptions, Search};
pub use quod_explicit::ENGINE as EXPLICIT_ENGINE;
pub use settings::{Ending, Failure, Progress, Results, Settings, engine_names};
pub use supervisor::verify;
