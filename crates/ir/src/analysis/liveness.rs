//! Live variables: the locals that may be read before they are next written.

use quod_domains::Domain;
use quod_domains::fixpoint::{Direction, dataflow};
use quod_logic::Term;

use crate::{Block, BlockId, Procedure, ProcedureId, Program, Table, VariableId};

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

    pub fn retain(&mut self, test: impl Fn(VariableId) -> bool) {
        self.0.retain(|&variable| test(variable));
    }
}

impl Domain for VariableSet {
    fn is_within(&self, other: &Self) -> bool {
        let mut others = other.iter();
        self.iter().all(|variable| others.any(|other| other == variable))
    }

    fn join(&mut self, other: Self) {
        if self.0.is_empty() {
            *self = other;
        } else if !other.is_within(self) {
            self.0.extend(other.0);
            self.0.sort();
            self.0.dedup();
        }
    }
}

/// [`dataflow`] over the blocks of a procedure.
pub(super) fn solve_blocks<D: Domain>(
    procedure: &Procedure,
    direction: Direction,
    starts: impl IntoIterator<Item = (BlockId, D)>,
    mut transfer: impl FnMut(BlockId, D) -> D,
) {
    let blocks = procedure.blocks.iter();
    let edges = blocks.flat_map(|(id, block)| block.exit.successors().map(move |to| (id.0, to.0)));
    let starts = starts.into_iter().map(|(block, state)| (block.0, state));
    let transfer = &mut |node, state| transfer(BlockId(node), state);
    dataflow(direction, procedure.blocks.len() as u32, edges, starts, transfer);
}

/// For one procedure. Globals are not tracked.
#[derive(Clone, Debug)]
pub struct Liveness {
    procedure: ProcedureId,
    at_start: Table<BlockId, VariableSet>,
}

impl Liveness {
    pub fn of(program: &Program, procedure: ProcedureId) -> Liveness {
        let graph = &program.procedures[procedure];
        let mut at_start = graph.blocks.map(|_| VariableSet::default());
        // A block in an endless loop reads variables too, so the flow starts everywhere.
        let starts = graph.blocks.ids().map(|block| (block, VariableSet::default()));
        solve_blocks(graph, Direction::Backward, starts, |block, live| {
            at_start[block] = live_before(program, &graph.blocks[block], 0, live);
            at_start[block].clone()
        });
        Liveness { procedure, at_start }
    }

    pub fn at_start(&self, block: BlockId) -> &VariableSet {
        &self.at_start[block]
    }

    /// Just before statement `index` of the block, or before its exit if there is no such statement.
    pub fn before(&self, program: &Program, block: BlockId, index: usize) -> VariableSet {
        let block = &program.procedures[self.procedure].blocks[block];
        let mut live = VariableSet::default();
        block.exit.successors().for_each(|next| live.join(self.at_start[next].clone()));
        live_before(program, block, index, live)
    }
}

/// `live` is what is live after the block.
fn live_before(
    program: &Program,
    block: &Block,
    index: usize,
    mut live: VariableSet,
) -> VariableSet {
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
