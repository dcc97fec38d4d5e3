//! Settles the `uninit` checks of variables that are definitely initialised.

use quod_logic::Term;

use crate::analysis::Initialised;
use crate::{Action, ProcedureId, Program, Property};

pub(super) fn settle(program: &mut Program, procedure: ProcedureId) {
    let blocks = &program.procedures[procedure].blocks;
    let mut statements = blocks.values().flat_map(|block| &block.statements);
    if !statements.any(|statement| Initialised::flag_of(program, &statement.action).is_some()) {
        return;
    }
    let mut settled = Vec::new();
    for (block, state) in Initialised::of(program, procedure).iter() {
        let mut state = state.clone();
        for (index, statement) in blocks[block].statements.iter().enumerate() {
            let flag = Initialised::flag_of(program, &statement.action);
            settled.extend(flag.filter(|&flag| state.contains(flag)).map(|_| (block, index)));
            state.pass(program, &statement.action);
        }
    }
    for (block, index) in settled {
        let statement = &mut program.procedures[procedure].blocks[block].statements[index];
        if let Action::Assert { property, .. } = &mut statement.action {
            *property = Property::Holds(Term::TRUE);
        }
    }
}
