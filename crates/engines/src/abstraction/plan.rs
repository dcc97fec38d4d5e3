//! What the analysis works out once for each procedure.

use std::cmp::Reverse;

use quod_ir::*;
use rustc_hash::FxHashSet;

use crate::Shape;

pub struct Plan {
    pub blocks: Table<BlockId, BlockPlan>,
    pub stack_sites: Vec<SiteId>,
    pub callees: Vec<ProcedureId>,
    /// Its statements and exits.
    pub size: usize,
}

/// Each doubles the number of states that a block may be run in.
const MAX_FLAGS: usize = 2;

pub struct BlockPlan {
    /// The locals that stop being live after the statement with this index, in order.
    deaths: Vec<(usize, VariableId)>,
    /// Those that are live just before the exit.
    pub at_exit: Vec<VariableId>,
    /// Live locals that tell which way an execution came.
    pub flags: Vec<VariableId>,
    /// The site whose allocation succeeds or fails at its exit.
    pub attempted: Option<SiteId>,
}

impl BlockPlan {
    pub fn dying_at(&self, index: usize) -> impl Iterator<Item = VariableId> {
        let later = &self.deaths[self.deaths.partition_point(|death| death.0 < index)..];
        later.iter().take_while(move |death| death.0 == index).map(|death| death.1)
    }
}

/// The temporaries that are sometimes given a constant, and the named variables that always are.
fn flags(program: &Program, procedure: &Procedure) -> FxHashSet<VariableId> {
    let (mut constant, mut varying) = (FxHashSet::default(), FxHashSet::default());
    for Statement { action, .. } in procedure.blocks.values().flat_map(|block| &block.statements) {
        match *action {
            Action::Assign { target, value } if program.terms.value(value).is_some() => {
                _ = constant.insert(target)
            }
            Action::Havoc { input, .. } if program.inputs[input].origin == Origin::Unwritten => {}
            _ => varying.extend(action.target()),
        }
    }
    constant.retain(|&flag| program.variables[flag].shown.is_none() || !varying.contains(&flag));
    constant
}

fn attempted(program: &Program, procedure: &Procedure, block: &Block) -> Option<SiteId> {
    let Action::Havoc { input, .. } = block.statements.last()?.action else { return None };
    let Origin::AllocationFails(_) = program.inputs[input].origin else { return None };
    block.exit.successors().find_map(|next| {
        match procedure.blocks[next].statements.first()?.action {
            Action::Allocate { site, .. } => Some(site),
            _ => None,
        }
    })
}

impl Plan {
    pub fn of(program: &Program, id: ProcedureId, shape: &Shape) -> Plan {
        let procedure = &program.procedures[id];
        let (mut stack_sites, mut callees, mut size) = (Vec::new(), Vec::new(), 0);
        let all_flags = flags(program, procedure);
        let blocks = procedure.blocks.iter().map(|(block_id, block)| {
            let mut live = shape.liveness.before(program, block_id, usize::MAX);
            let (mut deaths, at_exit) = (Vec::new(), live.iter().collect());
            size += block.statements.len() + 1;
            for (index, Statement { action, .. }) in block.statements.iter().enumerate().rev() {
                let mut used: Vec<VariableId> = Vec::new();
                action.for_each_term(|term| {
                    program.terms.for_each_symbol(term, |s| used.push(s.into()))
                });
                used.retain(|&variable| program.variables[variable].owner.is_some());
                let target = action.target().filter(|&t| program.variables[t].owner.is_some());
                let dead = used.iter().copied().chain(target).filter(|&v| !live.contains(v));
                deaths.extend(dead.map(|variable| (index, variable)));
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
            deaths.sort();
            deaths.dedup();
            let mut flags: Vec<_> = live.iter().filter(|local| all_flags.contains(local)).collect();
            flags.sort_by_key(|&flag| (program.variables[flag].shown.is_some(), Reverse(flag)));
            flags.truncate(MAX_FLAGS);
            BlockPlan { deaths, at_exit, flags, attempted: attempted(program, procedure, block) }
        });
        Plan { blocks: blocks.collect(), stack_sites, callees, size }
    }
}
