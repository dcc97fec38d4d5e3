//! Facts that hold whenever an execution of one entry is at the start of a block.

use quod_ir::{BlockId, ProcedureId};
use quod_logic::{Term, TermTable};
use rustc_hash::FxHashMap;

#[derive(Clone, Debug, Default)]
pub struct Invariants {
    /// Its symbols are the program's variables: globals, and locals of the block's procedure.
    pub terms: TermTable,
    pub at: FxHashMap<(ProcedureId, BlockId), Vec<Term>>,
}
