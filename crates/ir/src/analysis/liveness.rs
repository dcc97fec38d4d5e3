//! Live variables: the locals that may be read before they are next written.

use quod_logic::Term;

use crate::{BlockId, ProcedureId, Program, Table, VariableId};

/// A sorted set. Few locals are live at once, however many a procedure has.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct VariableSet(Vec<VariableId>);

impl VariableSet {
    pub fn contains(&self, variable: VariableId) -> bool {
        self.0.binary_search(&variable).is_ok()
    }

    pub fn insert(&mut self, variable: VariableId) {
        if let Err(at) = self.0.binary_search(&variable) {
            self.0.insert(at, variable);
        }
    }

    pub fn remove(&mut self, variable: VariableId) {
        if let Ok(at) = self.0.binary_search(&variable) {
            self.0.remove(at);
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = VariableId> {
        self.0.iter().copied()
    }
}

/// For one procedure. Globals are not tracked.
#[derive(Clone, Debug)]
pub struct Liveness {
    procedure: ProcedureId,
    at_start: Table<BlockId, VariableSet>,
}

impl Liveness {
    pub fn of(program: &Program, procedure: ProcedureId) -> Liveness {
        let blocks = &program.procedures[procedure].blocks;
        let mut predecessors = blocks.map(|_| Vec::new());
        for (id, block) in blocks.iter() {
            block.exit.successors().for_each(|next| predecessors[next].push(id));
        }
        let mut liveness = Liveness { procedure, at_start: blocks.map(|_| VariableSet::default()) };
        let mut pending: Vec<BlockId> = blocks.ids().collect();
        let mut is_pending = blocks.map(|_| true);
        while let Some(block) = pending.pop() {
            is_pending[block] = false;
            let live = liveness.before(program, block, 0);
            if live != liveness.at_start[block] {
                liveness.at_start[block] = live;
                for &earlier in &predecessors[block] {
                    if !std::mem::replace(&mut is_pending[earlier], true) {
                        pending.push(earlier);
                    }
                }
            }
        }
        liveness
    }

    pub fn at_start(&self, block: BlockId) -> &VariableSet {
        &self.at_start[block]
    }

    /// Just before statement `index` of the block, or before its exit if there is no such statement.
    pub fn before(&self, program: &Program, block: BlockId, index: usize) -> VariableSet {
        let block = &program.procedures[self.procedure].blocks[block];
        let mut live: Vec<_> =
            block.exit.successors().flat_map(|next| self.at_start[next].iter()).collect();
        live.sort();
        live.dedup();
        let mut live = VariableSet(live);
        let read = |live: &mut VariableSet, term: Term| {
            program.terms.for_each_symbol(term, |symbol| {
                if program.variables[symbol.into()].owner.is_some() {
                    live.insert(symbol.into());
                }
            })
        };
        block.exit.term().into_iter().for_each(|term| read(&mut live, term));
        for statement in block.statements.iter().skip(index).rev() {
            statement.action.target().into_iter().for_each(|target| live.remove(target));
            statement.action.for_each_term(|term| read(&mut live, term));
        }
        live
    }
}
