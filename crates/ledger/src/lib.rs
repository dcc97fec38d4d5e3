//! What is known of each check: the sets of assumptions under which it is proved, its
//! counterexample, or why it is still open. Engines share their findings here.
//!
//! Invariants:
//! - It knows no engine, only their names.
//! - Knowledge only grows. A proof and a refutation of one check are a [`Contradiction`], unless
//!   the proof is a deduction that rests on something trusted or not proved.
//! - A deduction proves a check only once all that it rests on is proved.
//! - A check that control can reach from an unmodelled construct is proved only if that
//!   construct is proved unreachable, and under the assumptions of both proofs.

mod assumption;
mod choices;
mod counterexample;
mod deduction;
mod findings;
mod invariants;
mod ledger;
mod record;
mod residue;
mod resolution;
mod state;
mod status;
mod summary;
mod verified;

pub use assumption::{Assumption, Assumptions};
pub use choices::{Answers, Choices, ObjectName, Placement};
pub use counterexample::*;
pub use deduction::{Cause, Contradictory, Diagnosis, Premise, Remarks, Support, Vacuity};
pub use findings::{Finding, Standing};
pub use invariants::Invariants;
pub use ledger::{Contradiction, Goal, Ledger};
pub use record::Proof;
pub use residue::Residue;
pub use status::{Obstacle, Status, Verdict};
pub use verified::Verified;
