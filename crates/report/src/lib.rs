//! Presents what is known of each check: as text and HTML for people, and as JSON, SARIF and JUnit for tools.
//!
//! Invariants:
//! - It does no I/O, and knows nothing of how a result was reached.
//! - Every format shows the same [`Report`].
//! - No control character of a user's source, path or name is passed on; see [`printable`].

mod boundary;
mod correctness;
mod counterexample;
mod diagnosis;
mod diagnostic;
pub mod digest;
mod gather;
mod inferred;
mod json;
mod model;
mod printable;
mod processes;
mod reason;
mod refutation;
mod source;
mod testing;
mod text;
mod vacuity;
mod weak_proof;

pub use diagnostic::{Colour, Diagnostic, Excerpt};
pub use model::{Report, Reproducer, Reproducers};
pub use printable::{counted, printable};
pub use processes::{ModelTestFiles, grouped, run_to_json, schedule_table};
pub use refutation::shell_line;
pub use testing::{SuiteFiles, TestFile, about};
pub use text::Detail;
