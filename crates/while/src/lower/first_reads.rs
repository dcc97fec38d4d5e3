//! The globals that a procedure may read before it has written them.

use fixedbitset::FixedBitSet;
use quod_ir::analysis::Order;
use quod_ir::{Action, BlockId, Exit, ProcedureId, Program, Table, VariableId};
use quod_logic::Term;
use rustc_hash::FxHashMap;

#[derive(Clone, PartialEq)]
struct Summary {
    read_first: FixedBitSet,
    /// Those that are written on every path that returns.
    written: FixedBitSet,
}

pub(super) struct FirstReads {
    /// The place of each global in the sets.
    indices: FxHashMap<VariableId, usize>,
    summaries: Table<ProcedureId, Summary>,
}

impl FirstReads {
    pub fn of(program: &Program, globals: impl Iterator<Item = VariableId>) -> Self {
        let indices: FxHashMap<_, _> = globals.zip(0..).collect();
        let mut this = Self { indices, summaries: Table::default() };
        this.summaries = program.procedures.map(|_| this.never_returning());
        let mut callers = program.procedures.map(|_| Vec::new());
        for (id, procedure) in program.procedures.iter() {
            for statement in procedure.blocks.values().flat_map(|block| &block.statements) {
                if let Action::Call { callee, .. } = statement.action {
                    callers[callee].push(id);
                }
            }
        }
        let mut pending: std::collections::BTreeSet<_> = program.procedures.ids().collect();
        while let Some(id) = pending.pop_first() {
            let summary = this.summarise(program, id);
            if summary != this.summaries[id] {
                this.summaries[id] = summary;
                pending.extend(&callers[id]);
            }
        }
        this
    }

    /// Their places among the globals, in order.
    pub fn by(&self, procedure: ProcedureId) -> impl Iterator<Item = usize> {
        self.summaries[procedure].read_first.ones()
    }

    fn never_returning(&self) -> Summary {
        let none = FixedBitSet::with_capacity(self.indices.len());
        let mut all = none.clone();
        all.insert_range(..);
        Summary { read_first: none, written: all }
    }

    fn summarise(&self, program: &Program, id: ProcedureId) -> Summary {
        let procedure = &program.procedures[id];
        let (order, mut summary) = (Order::of(procedure), self.never_returning());
        let mut at_start: Table<BlockId, Option<FixedBitSet>> = procedure.blocks.map(|_| None);
        at_start[BlockId::START] = Some(summary.read_first.clone());
        let mut pending = std::collections::BTreeSet::from([0]);
        while let Some(position) = pending.pop_first() {
            let id = order.blocks[position as usize];
            let (block, mut written) =
                (&procedure.blocks[id], at_start[id].clone().unwrap_or_default());
            for action in block.statements.iter().map(|statement| &statement.action) {
                action.for_each_term(|term| self.read(program, term, &written, &mut summary));
                if let Action::Call { callee, .. } = *action {
                    summary
                        .read_first
                        .extend(self.summaries[callee].read_first.difference(&written));
                    written.union_with(&self.summaries[callee].written);
                }
                written.extend(action.target().and_then(|it| self.indices.get(&it).copied()));
            }
            block
                .exit
                .term()
                .into_iter()
                .for_each(|it| self.read(program, it, &written, &mut summary));
            if matches!(block.exit, Exit::Return(_)) {
                summary.written.intersect_with(&written);
            }
            for next in block.exit.successors() {
                if !at_start[next].as_ref().is_some_and(|known| known.is_subset(&written)) {
                    at_start[next].get_or_insert_with(|| written.clone()).intersect_with(&written);
                    pending.insert(order.position[next]);
                }
            }
        }
        summary
    }

    fn read(&self, program: &Program, term: Term, written: &FixedBitSet, summary: &mut Summary) {
        program.terms.for_each_symbol(term, |symbol| {
            let index = self.indices.get(&symbol.into()).copied();
            summary.read_first.extend(index.filter(|&index| !written[index]));
        });
    }
}
