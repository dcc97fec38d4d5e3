//! Removal of writes that nothing reads and no trace shows.

use crate::analysis::Liveness;
use crate::{Action, Origin, ProcedureId, Program};

/// A removal may leave a write in an earlier block dead. Such chains are short.
const ROUNDS: usize = 3;

/// Gives whether anything was removed.
pub(super) fn remove(program: &mut Program, procedure: ProcedureId) -> bool {
    (0..ROUNDS).take_while(|_| sweep(program, procedure)).count() > 0
}

fn sweep(program: &mut Program, procedure: ProcedureId) -> bool {
    let liveness = Liveness::of(program, procedure);
    let mut removed = false;
    for block in program.procedures[procedure].blocks.ids() {
        let mut live = liveness.before(program, block, usize::MAX);
        let mut statements =
            std::mem::take(&mut program.procedures[procedure].blocks[block].statements);
        statements.reverse();
        statements.retain(|statement| {
            if let Some(target) = statement.action.target() {
                if !live.contains(target) && is_removable(program, &statement.action) {
                    removed = true;
                    return false;
                }
                live.remove(target);
            }
            statement.action.for_each_term(|term| {
                program.terms.for_each_symbol(term, |symbol| live.insert(symbol.into()))
            });
            true
        });
        statements.reverse();
        program.procedures[procedure].blocks[block].statements = statements;
    }
    removed
}

fn is_removable(program: &Program, action: &Action) -> bool {
    let Some(target) = action.target().map(|target| &program.variables[target]) else {
        return false;
    };
    target.owner.is_some()
        && match *action {
            Action::Assign { .. } => target.shown.is_none(),
            // A named pointer keeps its object from leaking until it is overwritten.
            Action::Havoc { input, .. } => {
                program.inputs[input].origin == Origin::Unwritten && !target.sort.is_pointer()
            }
            _ => false,
        }
}
