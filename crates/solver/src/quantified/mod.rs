//! First-order formulas over integers and uninterpreted functions, and their proof by Z3.
//!
//! Z3 instantiates a quantifier where a pattern matches a term as it is written, so `a[base + i]`
//! would match next to nothing. [`Pool::with_triggers`] changes variables until each pattern is free
//! of arithmetic, which gives matching modulo linear arithmetic. Weights bound how long a chain of
//! instances can grow, so that a query with no proof ends by itself.

mod arithmetic;
mod connectives;
mod pool;
mod script;
mod session;
mod substitute;
mod triggers;

pub use arithmetic::Sum;
pub use pool::{Cost, Expr, Name, Pool, Quantified, Shape, Sort};
pub use script::{Query, Search};
pub use session::{Prover, Verdict};
