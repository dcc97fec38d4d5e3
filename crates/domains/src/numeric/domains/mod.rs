//! The numeric domains, one to a file.

mod affine;
mod congruences;
mod equations;
mod guards;
mod intervals;
mod matrix;
mod octagon;
mod octagons;
mod ranges;
mod sets;

pub(super) use affine::Affine;
pub(super) use congruences::Congruences;
pub(super) use guards::Guards;
pub(super) use intervals::Intervals;
pub(super) use octagons::Octagons;
pub(super) use ranges::Ranges;
pub(super) use sets::{Constants, Sets};
