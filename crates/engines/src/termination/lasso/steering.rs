//! The variables that may decide where an execution goes. A mere counter is not among them.

use quod_ir::{Action, Program, VariableId};
use quod_logic::Term;
use rustc_hash::{FxHashMap, FxHashSet};

pub struct Steering {
    pub globals: Vec<VariableId>,
    pub locals: FxHashSet<VariableId>,
}

impl Steering {
    pub fn of(program: &Program) -> Steering {
        let (mut pending, mut assigned) = (Vec::new(), FxHashMap::<_, Vec<Term>>::default());
        for block in program.procedures.values().flat_map(|procedure| procedure.blocks.values()) {
            pending.extend(block.exit.term());
            for statement in &block.statements {
                match statement.action {
                    Action::Assign { target, value } => {
                        assigned.entry(target).or_default().push(value)
                    }
                    ref action => action.for_each_term(|term| pending.push(term)),
                }
            }
        }
        let mut steering = FxHashSet::default();
        while let Some(term) = pending.pop() {
            program.terms.for_each_symbol(term, |symbol| {
                steering.insert(VariableId::from(symbol));
                pending.extend(assigned.remove(&symbol.into()).into_iter().flatten());
            });
        }
        let globals = steering.extract_if(|id| program.variables[*id].owner.is_none()).collect();
        Steering { globals, locals: steering }
    }
}
