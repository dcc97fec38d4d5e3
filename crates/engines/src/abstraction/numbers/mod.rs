//! Sets of machine integers: strided intervals, one for each sign.

mod operations;
mod progression;
mod range;
#[cfg(test)]
mod tests;

pub use progression::{Progression, gcd};
pub use range::{Range, Reading};
