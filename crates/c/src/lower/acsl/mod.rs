//! ACSL annotations to formulas, claims and contracts.
//!
//! A [`Translator`](translator::Translator) turns the terms of one clause into a formula, and takes
//! the variables and states that they read as its arguments and labels. The other files say where
//! each kind of clause is judged.

mod alignment;
mod assumptions;
mod build;
mod bypass;
mod clause;
mod contract;
mod exits;
mod exposure;
mod fold;
mod frame;
mod lemmas;
mod logic;
mod loops;
mod memory;
mod padding;
mod skipped;
mod state;
mod statement;
mod term;
mod termination;
mod translator;
mod trusted;
mod types;

use std::collections::BTreeSet;
use std::rc::Rc;

use quod_c_syntax::Span;
use quod_c_syntax::tree::{LabelId, SymbolId};
use quod_ir::{AssumptionId, BlockId, CheckId, CheckKind, FunctionId, VariableId};
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use alignment::alignment_cap;
pub(super) use contract::checked_functions;
pub(super) use statement::Departure;

/// What is known of the whole program's annotations.
#[derive(Default)]
pub(super) struct Annotations<'a> {
    /// The most alignment that is promised of any pointer; 0 in a program without annotations.
    alignment: u32,
    /// Under `--function`, the functions that are not behind a trusted contract.
    checked: Option<FxHashSet<&'a str>>,
    /// For each logic function, one for each scalar of its result.
    functions: Vec<Vec<FunctionId>>,
    /// Whether each logic function depends on memory.
    reads_memory: Vec<bool>,
    /// The functions that stand for `\sum` and its like, by their form.
    folds: FxHashMap<String, FunctionId>,
    /// By kind, place and clause.
    checks: FxHashMap<(CheckKind, Span, Span), CheckId>,
    /// The claims of each function's precondition.
    calls: FxHashMap<SymbolId, Vec<CheckId>>,
    /// What each function leads to.
    reached: FxHashMap<SymbolId, Rc<BTreeSet<SymbolId>>>,
    exit_watches: Vec<exits::Watch<'a>>,
    /// Whether a function with no body may give a pointer to an object that is no argument.
    exposes_all: bool,
    /// Whether frames must allow for padding, once that has been asked.
    writes_padding: Option<bool>,
    snapshots: u32,
    /// For each assumption that a result names, a global that says whether it has been broken.
    broken: FxHashMap<AssumptionId, VariableId>,
}

impl<'a> Annotations<'a> {
    pub fn new(alignment: u32, checked: Option<FxHashSet<&'a str>>) -> Self {
        Self { alignment, checked, ..Self::default() }
    }
}

/// What is known of the annotations of the procedure being built.
#[derive(Default)]
pub(super) struct Notes<'a> {
    /// The user's function whose body it is, in a program with annotations.
    function: Option<SymbolId>,
    /// What the labels mean at the current statement.
    view: state::View,
    points: Vec<state::Point>,
    /// The blocks of the points that the formula in the making has read.
    points_read: Vec<BlockId>,
    reliances: Vec<bypass::Reliance>,
    labels: FxHashMap<LabelId, state::When>,
    /// For each local, how many points come before its declaration.
    declared: FxHashMap<SymbolId, usize>,
    /// The statement contracts around the current statement, the innermost last.
    open: Vec<statement::OpenContract<'a>>,
}
