//! Procedures: automata whose straight runs of edges are kept as blocks.

use quod_logic::{Sort, Term};

use crate::{BlockId, SpanId, Statement, Table, VariableId};

#[derive(Clone, Debug)]
pub struct Procedure {
    /// Unique in the program.
    pub name: String,
    /// The source function; `None` for a harness or a library model, which traces do not show.
    pub function: Option<String>,
    pub span: Option<SpanId>,
    pub parameters: Vec<VariableId>,
    pub result: Option<Sort>,
    /// It starts at [`BlockId::START`]. The graph may be irreducible.
    pub blocks: Table<BlockId, Block>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block {
    pub statements: Vec<Statement>,
    pub exit: Exit,
    /// The source of the exit: a condition, a jump or a `return`.
    pub span: Option<SpanId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Goto(BlockId),
    Branch {
        condition: Term,
        then: BlockId,
        otherwise: BlockId,
    },
    /// It has a value exactly if the procedure has a result.
    Return(Option<Term>),
    /// The execution is over, with the frames as they are: it exits with this status, or aborts.
    Stop(Option<Term>),
}

impl BlockId {
    pub const START: BlockId = BlockId(0);
}

impl Exit {
    pub fn successors(self) -> impl DoubleEndedIterator<Item = BlockId> {
        let targets = match self {
            Self::Goto(target) => [Some(target), None],
            Self::Branch { then, otherwise, .. } => [Some(then), Some(otherwise)],
            Self::Return(_) | Self::Stop(_) => [None, None],
        };
        targets.into_iter().flatten()
    }

    /// The term that it reads.
    pub fn term(self) -> Option<Term> {
        match self {
            Self::Goto(_) => None,
            Self::Branch { condition, .. } => Some(condition),
            Self::Return(value) | Self::Stop(value) => value,
        }
    }
}
