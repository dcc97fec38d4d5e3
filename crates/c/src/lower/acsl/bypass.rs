//! Clauses about a state that control may have jumped over, such as a label or a loop's entry.
//!
//! Nothing was kept of such a state, so the clause has no known value.

use quod_ir::{BlockId, FunctionId, Id, Meaning, Type};
use rustc_hash::FxHashMap;

use super::build::unmodelled;
use crate::lower::Lowerer;

/// The formula of a clause that is judged in `block`, and reads a state that is kept in `kept_in`.
pub struct Reliance {
    pub clause: FunctionId,
    pub block: BlockId,
    pub kept_in: BlockId,
}

impl Lowerer<'_> {
    /// Once all the edges of the procedure are known.
    pub fn forget_bypassed_states(&mut self) {
        let mut reached = FxHashMap::default();
        for Reliance { clause, block, kept_in } in std::mem::take(&mut self.frame.notes.reliances) {
            if reached.entry(kept_in).or_insert_with(|| self.reached_without(kept_in))
                [block.index()]
            {
                let function = &mut self.program.specification.logic.functions[clause];
                let mut body = unmodelled("a label that control may not have passed", Type::Bool);
                body.span = function.span;
                function.meaning = Meaning::Defined(body);
            }
        }
    }

    /// For each block, whether control can get there other than through `avoided`.
    fn reached_without(&self, avoided: BlockId) -> Vec<bool> {
        let (mut reached, mut pending) =
            (vec![false; self.frame.blocks.len()], vec![BlockId::START]);
        while let Some(block) = pending.pop() {
            if block != avoided && !std::mem::replace(&mut reached[block.index()], true) {
                pending.extend(self.frame.blocks[block.index()].exit.successors());
            }
        }
        reached
    }
}
