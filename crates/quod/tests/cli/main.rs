//! Uses the `quod` executable as people and scripts do.

mod annotated;
mod assumed;
mod bad_input;
mod baseline;
mod cbmc;
mod compromises;
mod contracts;
mod doubts;
mod endings;
mod examples;
mod explain;
mod files;
mod formats;
mod infer;
mod inference;
mod ledger;
mod lsp;
mod mark;
mod model_tests;
mod models;
#[path = "../support/native.rs"]
mod native;
mod options;
mod projects;
mod reports;
mod residual;
mod run;
mod sandbox;
mod serve;
mod small_languages;
mod solvers;
mod stability;
mod termination;
mod test_comp;
mod testing;
