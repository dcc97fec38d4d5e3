//! A lowered program, and the way back from it to C.

use quod_c_syntax::tree::{ExprId, StmtId, SymbolId};
use quod_c_syntax::{self as syntax, Span};
use quod_ir::{
    AssumptionId, EntryId, Formula, FunctionId, InputId, ProcedureId, SiteId, SpanId, StaticId,
    Table, VariableId,
};
use rustc_hash::FxHashMap;

use crate::shape::Shape;

#[derive(Debug)]
pub struct Compiled {
    pub program: quod_ir::Program,
    /// The typed tree that the symbols and spans of `origins` belong to.
    pub syntax: syntax::Program,
    pub origins: Origins,
}

/// What each part of the IR stands for in C. Symbols are the ones that linking chose.
#[derive(Debug, Default)]
pub struct Origins {
    /// The function of each entry. The entry for lemmas, which is the last, has none.
    pub entries: Table<EntryId, SymbolId>,
    /// `Call` and `AllocationFails`: the function that is called. `Parameter`, `Global`,
    /// `Unwritten` and `Volatile`: the variable.
    pub inputs: Table<InputId, Source>,
    /// The local variable, the entry's structure parameter, or the allocating function.
    pub sites: Table<SiteId, Source>,
    /// The global, `static` local or function; `None` for a literal.
    pub statics: Table<StaticId, Option<SymbolId>>,
    /// The globals and `static` locals that are IR variables.
    pub globals: Vec<(VariableId, SymbolId)>,
    /// The function that each procedure is the body of.
    pub functions: FxHashMap<ProcedureId, SymbolId>,
    /// The automatic variables and parameters of the user's functions. The IR variable of one that
    /// is in memory holds its address.
    pub locals: FxHashMap<VariableId, Local>,
    /// The logic functions whose result is one scalar, with their places among the tree's.
    pub logic_functions: FxHashMap<FunctionId, usize>,
    /// The element of each `\sum`, `\product`, `\min` and `\max`, at the function's second parameter.
    pub folds: FxHashMap<FunctionId, Formula>,
    /// Every function that is used and has no body and no model, reached or not. It includes
    /// `__VERIFIER_*`, `assume`, `assert` and `reach_error`, which no library defines.
    pub undefined_functions: Vec<SymbolId>,
    /// Every object that is used and never defined.
    pub undefined_objects: Vec<SymbolId>,
    pub(crate) substitutions: Vec<crate::substitution::Substitution>,
    /// Where the assumptions that lowering marked are made.
    pub(crate) assumptions: FxHashMap<AssumptionId, Made>,
    /// The call that each `Clobber` stands for.
    pub(crate) clobbers: FxHashMap<InputId, ClobberingCall>,
    /// The `assigns` clauses whose locations each `Overwrite` writes.
    pub(crate) frames: FxHashMap<InputId, Vec<Span>>,
    /// The calls of functions with no body that check their arguments, and those functions.
    pub(crate) preconditions: FxHashMap<SpanId, SymbolId>,
}

/// The source that makes an assumption.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Made {
    /// The operation or conversion gives its exact result.
    Exact(ExprId),
    /// The loop ends within so many rounds.
    Rounds(StmtId, u32),
    /// A function's parameter, and another or a global.
    Apart(SymbolId, [SymbolId; 2]),
    Stated(StmtId),
}

#[derive(Clone, Copy, Debug)]
pub struct Local {
    pub symbol: SymbolId,
    pub is_in_memory: bool,
}

#[derive(Debug)]
pub(crate) struct ClobberingCall {
    pub arguments: Vec<Shape>,
    /// Which argument each of the pointers is, if it is one.
    pub pointers: Vec<Option<usize>>,
    pub delivery: Delivery,
}

/// How the bytes that a call chooses get to its caller.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Delivery {
    /// Through its pointer arguments.
    InPlace,
    /// Likewise, and a result that is not zero stands for the argument with this index: `fgets`.
    Returned(usize),
    /// A result that is not zero stands for the one object that it writes, which the library keeps.
    Owned { is_stream: bool },
    /// In a new block, which is stored through the first argument: `asprintf`, and `getline`, which
    /// also frees the old block and stores the size through the second.
    Allocated { replaces: bool },
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Source {
    /// `None` for what the source does not name, such as a temporary.
    pub symbol: Option<SymbolId>,
    /// The call, or the `Declare` statement, or else the symbol's name.
    pub span: Option<Span>,
}
