//! Uses the `quod` executable as people and scripts do.

mod annotated;
mod bad_input;
mod contracts;
mod doubts;
mod endings;
mod examples;
mod files;
mod infer;
mod inference;
#[path = "../support/native.rs"]
mod native;
mod options;
mod reports;
mod run;
mod sandbox;
mod small_languages;
mod solvers;
mod stability;
mod termination;
