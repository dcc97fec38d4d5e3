//! What engines know of a program's variables, worked out once for all its entries.

use quod_ir::{Action, ProcedureId, Program, Property, Table, VariableId};

use crate::translate::Scope;

pub struct Layout {
    pub scope: Scope,
    /// Where each variable is, among the globals or the locals of its procedure.
    pub slots: Table<VariableId, u32>,
    /// Whether the program ever asks if memory was written.
    pub tracks_written: bool,
    pub has_unbounded: bool,
    pub globals: Vec<VariableId>,
    pub locals: Table<ProcedureId, Vec<VariableId>>,
}

impl Layout {
    pub fn of(program: &Program) -> Self {
        let blocks = program.procedures.values().flat_map(|procedure| procedure.blocks.values());
        let asks = blocks.flat_map(|block| &block.statements).any(|statement| {
            matches!(
                statement.action,
                Action::Assert { property: Property::Written { .. }, .. }
                    | Action::Assume { property: Property::Written { .. }, .. }
            )
        });
        let (mut globals, mut locals) = (Vec::new(), program.procedures.map(|_| Vec::new()));
        let slots = program.variables.iter().map(|(id, variable)| {
            let siblings = variable.owner.map_or(&mut globals, |owner| &mut locals[owner]);
            siblings.push(id);
            siblings.len() as u32 - 1
        });
        let (slots, scope) = (slots.collect(), Scope::of(program));
        let has_unbounded = program.variables.values().any(|it| it.sort.is_unbounded());
        Self {
            slots,
            tracks_written: asks || scope.reads_memory,
            has_unbounded,
            scope,
            globals,
            locals,
        }
    }
}
