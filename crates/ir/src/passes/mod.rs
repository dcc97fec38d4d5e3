//! Clean-up of what a front end leaves behind, so that no engine pays for it.
//!
//! Every execution keeps its checks, the choices that it depends on, and its assignments to named
//! variables. Loops keep their heads, so a bound on their rounds means what it did. Annotations
//! stay where they are: invariants come first in their block, no constant is carried past a cut, and
//! nothing is learnt from a claim.

mod compromises;
mod constants;
mod dead_code;
mod initialised;
mod jumps;
mod restrict;
mod substitute;
mod termination;
#[cfg(test)]
mod tests;
mod unroll;

use quod_logic::Terms;

pub use self::compromises::mark_compromises;
pub use self::restrict::{Restricted, restrict};
pub use self::termination::{add_hidden_checks, add_termination_checks};
use crate::Program;
use crate::analysis::Liveness;

pub fn clean_up(program: &mut Program) {
    let procedures = program.procedures.ids();
    for id in procedures {
        jumps::simplify(&mut program.procedures[id]);
        let liveness = Liveness::of(program, id);
        let terms = Terms::from(std::mem::take(&mut program.terms));
        constants::propagate(program, id, &liveness, &terms);
        program.terms = terms.into_table();
        jumps::simplify(&mut program.procedures[id]);
        initialised::settle(program, id);
        if dead_code::remove(program, id) {
            jumps::simplify(&mut program.procedures[id]);
        }
    }
}
