//! Sorts, hash-consed terms, their simplifier, evaluator and printer.
//!
//! Invariants:
//! - This crate knows nothing of programs and does no I/O.
//! - Every operator is total, with SMT-LIB's meaning; [`apply_unary`] and [`apply_binary`] define it.
//! - A value is a `u128` with its unused high bits clear; an unbounded integer is its code
//!   in [`integer`]. No bit-vector operator or rule applies to one.
//! - [`Terms`] simplifies as it builds, and never changes what a term evaluates to.
//! - A term's operands are older than the term, and terms may be millions deep: walk them with
//!   [`TermTable::post_order`], not by recursion.

mod bounds;
mod evaluate;
mod float;
pub mod integer;
mod operator;
mod print;
mod simplify;
mod sort;
mod table;
mod terms;

pub use bounds::Bounds;
pub use evaluate::{Evaluator, Model, Valuation, apply_binary, apply_unary};
pub use float::{FloatBinary, FloatFormat, FloatUnary, Rounding};
pub use integer::IntegerOp;
pub use operator::{BinaryOp, UnaryOp};
pub use sort::{OBJECT_BITS, Sort, mask, pointer_parts, pointer_value, signed};
pub use table::{ArrayId, Kind, Symbol, Term, TermTable};
pub use terms::Terms;
