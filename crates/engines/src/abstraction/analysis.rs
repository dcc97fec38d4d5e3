//! One run over the program. A call is analysed in place, in a state that still has its callers'
//! variables, so that what the callee learns of its arguments holds of those variables too.

use std::rc::Rc;

use quod_domains::fixpoint::{self, Extrapolation, Iteration, Strategy, Unfinished};
use quod_ir::*;
use quod_logic::{Symbol, Term};
use rustc_hash::FxHashMap;

use super::annotations::Translation;
use super::context::{Context, Path};
use super::frame::Frame;
use super::memory::Value;
use super::plan::Plan;
use super::state::State;
use super::summaries::Summaries;
use crate::{Shape, Task};

pub const SMALL_PROCEDURE: usize = 60;
/// Deeper calls are summarised, which bounds the stack.
const MAX_DEPTH: usize = 48;
/// These two bound the memory.
const MAX_FINDINGS: usize = 200_000;
const MAX_TERMS: usize = 2_000_000;
/// A program that looks too large to unfold gets only these, in case most of it is never reached.
const TRIAL_STEPS: u64 = 20_000;
/// Those that the summary of a recursion gets with its other calls in place, since each of its
/// rounds goes through them all.
const RECURSIVE_STEPS: u64 = 30_000;
const STEPS_BETWEEN_PAUSES: u64 = 128;
const STRATEGY: Strategy = Strategy {
    iteration: Iteration::Recursive,
    widening: Extrapolation::Thresholds,
    delay: 1,
    narrowing: 1,
};

/// How much work a run may do.
#[derive(Clone, Copy)]
pub struct Effort {
    pub steps: u64,
    /// If not, a procedure that is not small gets one summary for all its calls.
    pub inlines_all: bool,
}

pub enum Finding<'a> {
    /// The check may fail.
    Doubt(CheckId),
    /// Covers some of the executions that reach this loop head.
    Head(ProcedureId, BlockId, State<'a>),
    /// A summarised procedure is called in this state.
    Call(ProcedureId, State<'a>),
}

type CallSite = (ProcedureId, BlockId, usize);

pub struct Analysis<'a> {
    pub context: &'a Context<'a>,
    pub findings: Vec<Finding<'a>>,
    /// Present while summaries are being worked out.
    pub summaries: Option<Summaries<'a>>,
    /// The procedures on the current path.
    pub active: Vec<ProcedureId>,
    /// What each summarised procedure may call, itself included; sorted.
    pub reach: FxHashMap<ProcedureId, Vec<ProcedureId>>,
    /// By the address of each annotation that has been met.
    pub translations: FxHashMap<*const Annotation, Translation>,
    task: &'a Task<'a>,
    effort: Effort,
    steps: u64,
    recursive_steps: u64,
    plans: FxHashMap<ProcedureId, Rc<Plan>>,
    paths: FxHashMap<(Path, CallSite), u32>,
}

/// All that may go wrong in the executions of the task's entry, and the states at its loop heads.
pub fn analyse<'a>(
    task: &'a Task<'a>,
    context: &'a Context<'a>,
    effort: Effort,
) -> Result<Vec<Finding<'a>>, Unfinished> {
    let program = context.program;
    context.is_summarising.set(false);
    let mut analysis = Analysis {
        context,
        findings: Vec::new(),
        summaries: None,
        active: Vec::new(),
        reach: FxHashMap::default(),
        translations: FxHashMap::default(),
        task,
        effort,
        steps: 0,
        recursive_steps: 0,
        plans: FxHashMap::default(),
        paths: FxHashMap::default(),
    };
    let (harness, path) = (program.entries[task.goal.entry].harness, Path { root: None, calls: 0 });
    if effort.inlines_all
        && analysis.unfolded_size(harness, &mut FxHashMap::default(), 0) > effort.steps
    {
        analysis.effort.steps = TRIAL_STEPS;
    }
    for end in analysis.enter(State::initial(context), harness, &[], None, path)? {
        analysis.doubt(end.possible_leaks(true));
    }
    Ok(analysis.findings)
}

impl<'a> Analysis<'a> {
    /// Comes before each statement.
    pub fn step(&mut self) -> Result<(), Unfinished> {
        self.steps += 1;
        if self.summaries.is_some() && self.effort.inlines_all {
            self.recursive_steps += 1;
        }
        self.context.refuel();
        let must_stop = self.steps.is_multiple_of(STEPS_BETWEEN_PAUSES)
            && (self.steps > self.effort.steps
                || self.recursive_steps > RECURSIVE_STEPS
                || self.findings.len() > MAX_FINDINGS
                || self.context.terms.count() > self.context.program.terms.count() + MAX_TERMS
                || !(self.task.keep_going)());
        if must_stop { Err(Unfinished) } else { Ok(()) }
    }

    pub fn doubt(&mut self, checks: impl IntoIterator<Item = CheckId>) {
        self.findings.extend(checks.into_iter().map(Finding::Doubt));
    }

    pub fn shape(&self, procedure: ProcedureId) -> &'a Shape {
        self.task.subject.shape(procedure)
    }

    fn plan(&mut self, procedure: ProcedureId) -> Rc<Plan> {
        let (program, shape) = (self.context.program, self.shape(procedure));
        self.plans
            .entry(procedure)
            .or_insert_with(|| Rc::new(Plan::of(program, procedure, shape)))
            .clone()
    }

    pub fn extend(&mut self, path: Path, site: CallSite) -> Path {
        let fresh = self.paths.len() as u32 + 1;
        Path { calls: *self.paths.entry((path, site)).or_insert(fresh), ..path }
    }

    pub fn call(
        &mut self,
        state: State<'a>,
        callee: ProcedureId,
        arguments: &[Term],
        result: Option<Symbol>,
        path: Path,
    ) -> Result<Vec<State<'a>>, Unfinished> {
        let is_inlined = !self.active.contains(&callee)
            && self.active.len() < MAX_DEPTH
            && (self.effort.inlines_all || self.is_within(callee, SMALL_PROCEDURE));
        match is_inlined {
            true => self.enter(state, callee, arguments, result, path),
            false => self.call_summary(state, callee, arguments, result).map(Vec::from_iter),
        }
    }

    /// About how large the procedure is with its calls in place, other than recursive ones.
    fn unfolded_size(
        &mut self,
        procedure: ProcedureId,
        known: &mut FxHashMap<ProcedureId, u64>,
        depth: usize,
    ) -> u64 {
        if depth > MAX_DEPTH || known.contains_key(&procedure) {
            return known.get(&procedure).copied().unwrap_or(0);
        }
        known.insert(procedure, 0);
        let plan = self.plan(procedure);
        let callees =
            plan.callees.iter().map(|&callee| self.unfolded_size(callee, known, depth + 1));
        let size = callees.fold(plan.size as u64, u64::saturating_add);
        known.insert(procedure, size);
        size
    }

    /// Whether the procedure, with all its calls in place, has at most this size.
    pub fn is_within(&mut self, procedure: ProcedureId, limit: usize) -> bool {
        let (mut pending, mut size) = (vec![procedure], 0);
        while size <= limit
            && let Some(next) = pending.pop()
        {
            let plan = self.plan(next);
            size += plan.size;
            pending.extend(&plan.callees);
        }
        size <= limit
    }

    /// Runs a procedure, of whose variables the state knows nothing.
    pub fn enter(
        &mut self,
        mut state: State<'a>,
        procedure: ProcedureId,
        arguments: &[Term],
        result: Option<Symbol>,
        path: Path,
    ) -> Result<Vec<State<'a>>, Unfinished> {
        let (program, shape) = (self.context.program, self.shape(procedure));
        let (parameters, live) =
            (&program.procedures[procedure].parameters, shape.liveness.at_start(BlockId::START));
        for (&parameter, &argument) in parameters.iter().zip(arguments) {
            self.context.refuel();
            if live.contains(parameter) && state.assign(parameter.into(), argument).is_none() {
                return Ok(Vec::new());
            }
        }
        for local in live.iter().filter(|local| !parameters.contains(local)) {
            state.set(local.into(), Value::zero(program.variables[local].sort));
        }
        let plan = self.plan(procedure);
        self.active.push(procedure);
        let mut frame =
            Frame { analysis: self, procedure, order: &shape.order, plan, path, result };
        let exit = fixpoint::solve(&mut frame, [(0, state)], STRATEGY);
        self.active.pop();
        exit
    }
}
