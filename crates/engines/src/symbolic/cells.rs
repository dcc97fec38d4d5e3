//! The numbers in memory that guesses can speak of: those that a loop's procedure reaches through one pointer variable.

use quod_ir::{Access, Action, ProcedureId, Program, VariableId};
use quod_logic::{Sort, Term};

/// For one procedure.
const MAX_CELLS: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell {
    pub procedure: ProcedureId,
    /// The only variable in `address`.
    pub pointer: VariableId,
    /// A term of the program.
    pub address: Term,
    pub access: Access,
    pub sort: Sort,
}

/// Single bytes are left out: they are mostly data, and seldom count anything.
pub fn cells_of(program: &Program) -> Vec<Cell> {
    let mut all = Vec::new();
    for (procedure, code) in program.procedures.iter() {
        let first = all.len();
        for statement in code.blocks.values().flat_map(|it| &it.statements) {
            let (address, access, sort) = match statement.action {
                Action::Load { target, pointer, access } => {
                    (pointer, access, program.variables[target].sort)
                }
                Action::Store { pointer, value, access } => {
                    (pointer, access, program.terms.sort(value))
                }
                _ => continue,
            };
            let mut variables = Vec::new();
            program
                .terms
                .for_each_symbol(address, |symbol| variables.push(VariableId::from(symbol)));
            variables.dedup();
            if let (&[pointer], Sort::Bits(16..=64)) = (&variables[..], sort) {
                let cell = Cell { procedure, pointer, address, access, sort };
                if program.variables[pointer].sort.is_pointer()
                    && all.len() < first + MAX_CELLS
                    && !all[first..].contains(&cell)
                {
                    all.push(cell);
                }
            }
        }
    }
    all
}
