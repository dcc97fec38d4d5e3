//! Runs the engines: which when, on how many cores, and until when.
//!
//! Invariants:
//! - It knows no source language and no output.
//! - [`verify`] returns at the deadline even if an engine does not stop; its threads are left behind.

mod scheduler;
mod supervisor;

pub use quod_engines::{Options as EngineOptions, Search};
pub use supervisor::{Ending, Failure, Progress, Results, Settings, engine_names, verify};
