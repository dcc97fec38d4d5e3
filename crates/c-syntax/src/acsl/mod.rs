//! ACSL annotations, typed. They are in [`Program::acsl`](crate::Program::acsl).
//!
//! Invariants:
//! - Names and overloads are resolved, and every conversion is a node.
//! - There is no `\at` or `\old`: whatever depends on a state carries its [`State`].
//! - There are no sets: they have become [`Region`]s and quantifiers.
//! - A term that is not modelled is an [`Unmodelled`](TermKind::Unmodelled) node with its name.
//! - Ghost code is ordinary C in the tree, and [`Specification`] says which of it is ghost.
//! - What several units read from one header is here once.

mod clause;
mod logic;
mod term;

use rustc_hash::{FxHashMap, FxHashSet};

pub use clause::*;
pub use logic::*;
pub use term::*;

use crate::tree::{StmtId, SymbolId};
use crate::{Name, Span};

/// All the annotations of a program. The program is indexed by the ids of these tables.
#[derive(Debug, Default)]
pub struct Specification {
    pub terms: Vec<Term>,
    pub binders: Vec<Binder>,
    pub functions: Vec<LogicFunction>,
    /// Axioms and lemmas, in source order.
    pub facts: Vec<Fact>,
    /// The types that are only declared.
    pub abstract_types: Vec<Name>,
    /// One for each function that has any, merged from all its declarations in all units.
    pub contracts: Vec<Contract>,
    /// Each symbol of a function with a contract, in any unit, even one that does not see it.
    pub contract_of: FxHashMap<SymbolId, ContractId>,
    /// Each is on an `Empty` statement of its own.
    pub assertions: FxHashMap<StmtId, Clause>,
    /// Each is on a `While`, `DoWhile` or `For`.
    pub loops: FxHashMap<StmtId, LoopAnnotation>,
    /// Each is on a `Block` of its own, which holds the statement.
    pub statement_contracts: FxHashMap<StmtId, Contract>,
    /// Ghost parameters follow the others, in signatures and calls alike.
    pub ghost_symbols: FxHashSet<SymbolId>,
    /// The outermost statements of ghost code.
    pub ghost_statements: FxHashSet<StmtId>,
    /// Global annotations that are not modelled, such as type invariants.
    pub unmodelled: Vec<Unmodelled>,
}

/// A clause or declaration that is valid ACSL, and was skipped.
#[derive(Clone, Debug)]
pub struct Unmodelled {
    /// Such as `allocates` or `type invariant`.
    pub what: String,
    pub span: Span,
}

impl Specification {
    pub fn is_empty(&self) -> bool {
        self.terms.is_empty()
            && self.functions.is_empty()
            && self.contracts.is_empty()
            && self.loops.is_empty()
            && self.statement_contracts.is_empty()
            && self.ghost_symbols.is_empty()
            && self.ghost_statements.is_empty()
            && self.unmodelled.is_empty()
    }

    pub fn contract(&self, function: SymbolId) -> Option<&Contract> {
        self.contract_of.get(&function).map(|id| &self.contracts[id.index()])
    }
}
