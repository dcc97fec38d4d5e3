//! What a procedure's text suggests: its contract, its guards and its writes, as expressions.

mod contract;
mod lift;
mod paths;

use quod_ir::{BlockId, ProcedureId, VariableId};

use super::expr::Expr;
use super::simulation::Simulator;
pub use lift::variable;

/// An expression from the code is about the values at the loop head, or the start, before it.
/// What it takes from an input is a hole.
#[derive(Default)]
pub struct Reading {
    /// The postconditions, in which the result is a hole, then the precondition and the assertions.
    pub goals: Vec<Expr>,
    /// The contracts of the callees.
    pub hints: Vec<Expr>,
    /// The conditions under which each loop goes on.
    pub guards: Vec<(BlockId, Expr)>,
    /// The conditions of branches, and what must hold for a path not to fail or return.
    pub tests: Vec<Expr>,
    pub writes: Vec<Write>,
    /// The elements and other cells that are read.
    pub reads: Vec<Expr>,
    /// The values that variables arrive with at loop heads.
    pub arrivals: Vec<(VariableId, Expr)>,
}

#[derive(PartialEq)]
pub struct Write {
    /// The branches that lead to it, but for the guards of loops.
    pub path: Expr,
    pub cell: Expr,
    pub value: Expr,
}

impl Reading {
    pub fn of(simulator: &Simulator<'_>, procedure: ProcedureId) -> Reading {
        let mut reading =
            Reading { goals: contract::of(simulator, procedure), ..Default::default() };
        paths::read(simulator, procedure, &mut reading);
        reading
    }

    /// All that the code computes.
    pub fn code(&self) -> impl Iterator<Item = &Expr> {
        let writes = self.writes.iter().flat_map(|it| [&it.cell, &it.value]);
        let guards = self.guards.iter().map(|it| &it.1);
        guards.chain(&self.tests).chain(writes).chain(&self.reads)
    }
}

/// Adds `item` to a list that stays short and has no duplicates.
pub fn note<T: PartialEq>(list: &mut Vec<T>, item: T) {
    const MAX_ITEMS: usize = 128;
    if list.len() < MAX_ITEMS && !list.contains(&item) {
        list.push(item);
    }
}
