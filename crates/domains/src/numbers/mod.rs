//! Sets of integers: strided intervals, one for each sign.

mod integers;
mod inverse;
mod operations;
mod progression;
mod range;
#[cfg(test)]
mod tests;

pub use progression::{Progression, gcd};
pub use range::{Range, Reading};
