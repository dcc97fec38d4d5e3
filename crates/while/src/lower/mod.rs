//! Resolved trees to the IR. Nothing here fails but the choice of entries.

mod assumptions;
mod automaton;
mod builder;
mod call;
mod code;
mod contract;
mod first_reads;
mod formula;
mod harness;
mod logic;
mod plan;
mod statement;

use quod_ir::{
    AssumptionId, CheckId, CheckKind, Compromises, FunctionId, ProcedureId, Program, SourceFile,
    SpanId, VariableId,
};
use quod_logic::Terms;
use rustc_hash::FxHashMap;

use self::builder::Frame;
pub(crate) use self::plan::Plan;
use crate::resolve::{Slot, Symbols};
use crate::syntax::{Automaton, File, MAIN, Span};
use crate::{Entries, Options};

/// The target's name in reports. No pointer is ever made, so their width means nothing.
const TARGET: &str = "unbounded integers";
const POINTER_WIDTH: u32 = 64;

struct Lowering<'a> {
    file: &'a File,
    symbols: &'a Symbols,
    options: &'a Options,
    program: Program,
    terms: Terms,
    spans: FxHashMap<Span, SpanId>,
    /// By kind, place and clause.
    checks: FxHashMap<(CheckKind, Span, Span), CheckId>,
    globals: FxHashMap<Slot, VariableId>,
    /// Where each array parameter that is written is left for the caller.
    outputs: FxHashMap<Slot, VariableId>,
    /// What the callers of each routine call.
    callees: FxHashMap<usize, ProcedureId>,
    factorial: Option<FunctionId>,
    /// For each assumption that a result names, a global that says whether it has been broken.
    broken: FxHashMap<AssumptionId, VariableId>,
    /// The rounds of each `unroll`.
    bounds: Vec<u32>,
    frame: Frame,
}

pub(crate) fn file(
    file: &File,
    symbols: &Symbols,
    plan: &Plan,
    source: SourceFile,
    (options, compromises): (&Options, &Compromises),
) -> Program {
    let mut lowering = Lowering::new(file, symbols, source, options);
    lowering.bounds = compromises.iter().filter_map(|it| it.rounds()).collect();
    lowering.declare_assumptions();
    lowering.functions();
    lowering.facts();
    plan.reached.iter().for_each(|&routine| lowering.declare(routine, plan));
    plan.reached.iter().for_each(|&routine| lowering.routine(routine, plan));
    plan.entries.iter().for_each(|&routine| lowering.entry(routine));
    if !matches!(options.entries, Entries::Run | Entries::RunFrom(_)) {
        lowering.lemma_entry();
        let procedures = file.routines().enumerate();
        let unreached = procedures.filter(|(routine, _)| !plan.reached.contains(routine));
        lowering.program.unreached = unreached.map(|(_, it)| it.name.text.clone()).collect();
    }
    lowering.finish()
}

pub(crate) fn automaton(
    automaton: &Automaton,
    symbols: &Symbols,
    source: SourceFile,
    options: &Options,
) -> Program {
    let file = File::default();
    let mut lowering = Lowering::new(&file, symbols, source, options);
    let main = lowering.automaton(automaton);
    lowering.begin_harness(MAIN);
    lowering.end_harness(main, Vec::new(), automaton.initial.span);
    lowering.finish()
}

impl<'a> Lowering<'a> {
    fn new(file: &'a File, symbols: &'a Symbols, source: SourceFile, options: &'a Options) -> Self {
        let mut program =
            Program { target: TARGET.into(), pointer_width: POINTER_WIDTH, ..Program::default() };
        program.sources.files.push(source);
        program.specification.lemmas_on_demand = matches!(options.entries, Entries::Procedures(_));
        Self {
            file,
            symbols,
            options,
            program,
            terms: Terms::new(),
            spans: FxHashMap::default(),
            checks: FxHashMap::default(),
            globals: FxHashMap::default(),
            outputs: FxHashMap::default(),
            callees: FxHashMap::default(),
            factorial: None,
            broken: FxHashMap::default(),
            bounds: Vec::new(),
            frame: Frame::new(ProcedureId(0), ""),
        }
    }

    fn finish(mut self) -> Program {
        use CheckKind::*;
        for kind in [Assert, Division, Requires, Ensures, Assigns, Invariant, Variant, Lemma] {
            if !self.options.checks.contains(&kind) {
                self.trust("switched-off", kind.name().into(), None);
            }
        }
        self.name_checks();
        self.program.terms = std::mem::take(&mut self.terms).into_table();
        let mut state: Vec<_> = self.globals.iter().map(|(&slot, &id)| (slot, id)).collect();
        state.sort_by_key(|&(slot, _)| self.symbols.variable(slot).name.span);
        self.havoc_globals(&state);
        quod_ir::passes::clean_up(&mut self.program);
        debug_assert_eq!(quod_ir::validate(&self.program), Ok(()));
        self.program
    }
}
