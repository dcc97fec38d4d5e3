//! What the analysis works out once for each procedure.

use quod_ir::*;

use crate::Shape;

pub struct Plan {
    pub blocks: Table<BlockId, Deaths>,
    pub stack_sites: Vec<SiteId>,
    pub callees: Vec<ProcedureId>,
    /// Its statements and exits.
    pub size: usize,
}

/// Where a block's locals stop being live, so that states stay small.
pub struct Deaths {
    /// After the statement with this index, in order.
    pub inside: Vec<(usize, VariableId)>,
    /// Those that are live just before the exit.
    pub at_exit: Vec<VariableId>,
}

impl Plan {
    pub fn of(program: &Program, id: ProcedureId, shape: &Shape) -> Plan {
        let procedure = &program.procedures[id];
        let (mut stack_sites, mut callees, mut size) = (Vec::new(), Vec::new(), 0);
        let blocks = procedure.blocks.iter().map(|(block_id, block)| {
            let mut live = shape.liveness.before(program, block_id, usize::MAX);
            let mut deaths = Deaths { inside: Vec::new(), at_exit: live.iter().collect() };
            size += block.statements.len() + 1;
            for (index, Statement { action, .. }) in block.statements.iter().enumerate().rev() {
                let mut used: Vec<VariableId> = Vec::new();
                action.for_each_term(|term| {
                    program.terms.for_each_symbol(term, |s| used.push(s.into()))
                });
                used.retain(|&variable| program.variables[variable].owner.is_some());
                let target = action.target().filter(|&t| program.variables[t].owner.is_some());
                let dead = used.iter().copied().chain(target).filter(|&v| !live.contains(v));
                deaths.inside.extend(dead.map(|variable| (index, variable)));
                target.into_iter().for_each(|target| live.remove(target));
                used.into_iter().for_each(|variable| live.insert(variable));
                match *action {
                    Action::Call { callee, .. } => callees.push(callee),
                    Action::Allocate { site, .. }
                        if program.sites[site].storage == Storage::Stack =>
                    {
                        stack_sites.push(site)
                    }
                    _ => {}
                }
            }
            deaths.inside.sort();
            deaths.inside.dedup();
            deaths
        });
        Plan { blocks: blocks.collect(), stack_sites, callees, size }
    }
}
