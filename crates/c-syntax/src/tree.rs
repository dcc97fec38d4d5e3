//! The typed tree. Nodes live in the tables of a [`Program`](crate::Program): `program[id]`.

mod declaration;
mod expression;
mod statement;

pub use declaration::*;
pub use expression::*;
pub use statement::*;
