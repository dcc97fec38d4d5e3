//! One run over the program. A call is analysed in place, with its callers' variables in the state.
//!
//! A call that is recursive or too costly may change its result and the globals that it writes in
//! any way. Its callee is then analysed apart, from all states.

use std::rc::Rc;

use quod_domains::fixpoint::{self, Unfinished};
use quod_domains::numeric::{Product, Space};
use quod_ir::analysis::reachable_procedures;
use quod_ir::*;
use quod_logic::{Kind, Sort, Term};
use rustc_hash::FxHashMap;

use super::cases::{Cases, History};
use super::frame::Frame;
use super::outline::{Outline, is_condition};
use super::{Observer, Request};
use crate::abstraction::annotations::Translation;
use crate::translate::Scope;

/// Deeper calls are analysed apart, which bounds the stack.
const MAX_DEPTH: usize = 32;
/// Where not all calls are analysed in place, shallow ones of procedures up to this size still are.
const SMALL_PROCEDURE: usize = 60;
/// This bounds the memory.
const MAX_FINDINGS: usize = 50_000;
const STEPS_BETWEEN_PAUSES: u64 = 16;

/// How much work a run may do.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    /// A step is one statement in one state.
    pub steps: u64,
    pub inlines_all: bool,
    /// Whether states stay apart by the rounds and branches that they have taken, and keep the
    /// values with which they entered a loop.
    pub keeps_paths: bool,
}

pub enum Finding<'a> {
    /// The check may fail.
    Doubt(CheckId),
    /// Covers some of the executions that reach this loop head.
    Head(ProcedureId, BlockId, Cases<'a>),
}

pub struct Analysis<'r, 'a> {
    pub request: &'a Request<'a>,
    pub space: &'a Space,
    pub scope: Scope,
    pub findings: Vec<Finding<'a>>,
    /// By the address of each annotation that has been met.
    pub translations: FxHashMap<*const Annotation, Translation>,
    pub observer: Observer<'r, 'a>,
    /// The procedures on the current path.
    active: Vec<ProcedureId>,
    /// Those to be analysed apart, with the globals that a call of each may write.
    apart: Vec<(ProcedureId, Vec<VariableId>)>,
    outlines: Table<ProcedureId, Option<Rc<Outline>>>,
    steps: u64,
}

/// All that may go wrong in the executions of the entry, and the states at its loop heads.
pub fn findings<'a>(
    request: &'a Request<'a>,
    space: &'a Space,
    observer: Observer<'_, 'a>,
) -> Result<Vec<Finding<'a>>, Unfinished> {
    let program = request.subject.program;
    let mut analysis = Analysis {
        request,
        space,
        scope: Scope::of(program),
        findings: Vec::new(),
        translations: FxHashMap::default(),
        observer,
        active: Vec::new(),
        apart: Vec::new(),
        outlines: program.procedures.map(|_| None),
        steps: 0,
    };
    let mut any = Cases::default();
    any.add(History::default(), Product::any(space, &request.settings.domains()));
    let mut start = any.clone();
    for (global, _) in program.variables.iter().filter(|(_, it)| it.owner.is_none()) {
        analysis.step(&start)?;
        analysis.clear(&mut start, global);
    }
    analysis.run(start, program.entries[request.entry].harness, None)?;
    let mut next = 0;
    while let Some(&(procedure, _)) = analysis.apart.get(next) {
        analysis.run(any.clone(), procedure, None)?;
        next += 1;
    }
    Ok(analysis.findings)
}

impl<'a> Analysis<'_, 'a> {
    /// Comes before each statement.
    pub fn step(&mut self, cases: &Cases<'a>) -> Result<(), Unfinished> {
        let pauses = self.steps / STEPS_BETWEEN_PAUSES;
        self.steps += cases.states().len().max(1) as u64;
        let must_stop = self.steps / STEPS_BETWEEN_PAUSES > pauses
            && (self.steps > self.request.effort.steps
                || self.findings.len() > MAX_FINDINGS
                || !(self.request.keep_going)());
        if must_stop { Err(Unfinished) } else { Ok(()) }
    }

    fn outline(&mut self, procedure: ProcedureId) -> Rc<Outline> {
        let subject = self.request.subject;
        let new = || Rc::new(Outline::of(subject.program, procedure, subject.shape(procedure)));
        self.outlines[procedure].get_or_insert_with(new).clone()
    }

    fn clear(&self, cases: &mut Cases<'a>, variable: VariableId) {
        let zero = self.space.terms.constant(self.space.number(variable.into()).sort, 0);
        cases.apply(|state| state.assign(variable.into(), zero));
    }

    /// The two outcomes of a condition stay apart, so that a later test of the variable recovers it.
    pub fn assign(&self, cases: &mut Cases<'a>, target: VariableId, value: Term) {
        let terms = &self.space.terms;
        let is_temporary = self.request.subject.program.variables[target].shown.is_none();
        let (condition, arms) = match terms.kind(value) {
            Kind::Const(0 | 1) if is_temporary => (Term::TRUE, [value; 2]),
            _ if !is_condition(&terms.table(), value) => {
                return cases.apply(|state| state.assign(target.into(), value));
            }
            _ if terms.sort(value) == Sort::Bool => (value, [Term::FALSE, Term::TRUE]),
            Kind::Ite(condition, a, b) => (condition, [b, a]),
            _ => unreachable!("a condition is a Boolean or a choice"),
        };
        for (history, state) in cases.take() {
            for (mut state, holds) in [(state.clone(), false), (state, true)] {
                let arm = arms[usize::from(holds)];
                if state
                    .assume(condition, holds)
                    .and_then(|()| state.assign(target.into(), arm))
                    .is_some()
                {
                    cases.add(History { was_false: terms.value(arm) == Some(0), ..history }, state);
                }
            }
        }
    }

    pub fn call(
        &mut self,
        mut cases: Cases<'a>,
        callee: ProcedureId,
        arguments: &[Term],
        result: Option<VariableId>,
    ) -> Result<Cases<'a>, Unfinished> {
        let (subject, outline) = (self.request.subject, self.outline(callee));
        let is_small = outline.plan.size <= SMALL_PROCEDURE && outline.plan.callees.len() <= 2;
        let is_cheap = self.request.effort.inlines_all || is_small && self.active.len() < 4;
        if !is_cheap || self.active.contains(&callee) || self.active.len() >= MAX_DEPTH {
            for written in self.set_apart(callee).iter().copied().chain(result) {
                cases.for_each(|state| state.forget(written.into()));
            }
            return Ok(cases);
        }
        let live = subject.shape(callee).liveness.at_start(BlockId::START);
        let passed = subject.program.procedures[callee].parameters.iter().zip(arguments);
        for (&parameter, &argument) in passed.filter(|(it, _)| live.contains(**it)) {
            self.assign(&mut cases, parameter, argument);
        }
        self.run(cases, callee, result)
    }

    /// Gives the globals that a call of the procedure may write.
    fn set_apart(&mut self, procedure: ProcedureId) -> &[VariableId] {
        let program = self.request.subject.program;
        let at = self.apart.iter().position(|it| it.0 == procedure).unwrap_or_else(|| {
            let procedures = reachable_procedures(program, procedure).into_iter();
            let blocks = procedures.flat_map(|it| program.procedures[it].blocks.values());
            let targets = blocks.flat_map(|it| &it.statements).filter_map(|it| it.action.target());
            let mut written: Vec<_> =
                targets.filter(|&it| program.variables[it].owner.is_none()).collect();
            written.sort();
            written.dedup();
            self.apart.push((procedure, written));
            self.apart.len() - 1
        });
        &self.apart[at].1
    }

    /// Runs a procedure whose parameters are set, and gives the states in which it returns.
    fn run(
        &mut self,
        mut cases: Cases<'a>,
        procedure: ProcedureId,
        result: Option<VariableId>,
    ) -> Result<Cases<'a>, Unfinished> {
        let Request { subject, settings, .. } = *self.request;
        let (shape, parameters) =
            (subject.shape(procedure), &subject.program.procedures[procedure].parameters);
        for local in
            shape.liveness.at_start(BlockId::START).iter().filter(|it| !parameters.contains(it))
        {
            self.clear(&mut cases, local);
        }
        let outline = self.outline(procedure);
        self.active.push(procedure);
        let mut frame = Frame { analysis: self, procedure, shape, outline: &outline, result };
        let starts = (!cases.is_empty()).then_some((0, cases));
        let returned = fixpoint::solve(&mut frame, starts, settings.strategy())?;
        self.active.pop();
        Ok(returned.into_iter().next().unwrap_or_default())
    }
}
