//! Facts about the shape of a program, which several engines share.

mod initialised;
mod liveness;
mod order;
mod reach;
mod termination;

pub use initialised::Initialised;
pub use liveness::{Liveness, VariableSet};
pub use order::{Loop, Order};
pub use reach::{checks_after, checks_after_assumption, checks_of, reachable_procedures};
pub use termination::{Cycle, Termination, cycle_termination, recursions, termination};
