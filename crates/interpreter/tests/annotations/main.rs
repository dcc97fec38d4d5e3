//! Formulas, claims and unbounded values, on programs in While and in C with ACSL.

mod callers;
mod claims;
mod formulas;
mod memory;
mod support;
mod unbounded;
mod wording;
