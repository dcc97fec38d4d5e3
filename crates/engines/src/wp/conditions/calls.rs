//! Starting a procedure, and calling one: by its contract if it has one, and else by its body.

use std::sync::Arc;

use quod_ir::*;
use quod_ledger::Contradictory;
use quod_solver::quantified::Expr;

use super::control::Round;
use super::sites::Values;
use super::state::{Datum, State};
use super::{Conclusion, Generator, Origin, Point, Purpose};
use crate::wp::reliance::{Exposed, Reliance};
use crate::wp::theory::{Memory, Use};

/// Past these, a procedure with no contract is proved once for any state, and not at each call.
const MAX_STEPS: u32 = 5_000;
const MAX_DEPTH: usize = 40;

pub struct Frame {
    pub procedure: ProcedureId,
    pub call: Option<SpanId>,
    pub mode: Mode,
    /// At its start.
    pub memory: Memory,
    /// Likewise, if the conditions have sites.
    pub start: Option<Arc<Values>>,
    /// The loops that the current block is in, outermost first.
    pub rounds: Vec<Round>,
}

pub enum Mode {
    Proving,
    /// In the wrapper of a contract that stands for a call.
    BeforeBody,
    /// `calls` claimed the precondition, without which nothing is promised.
    AfterBody {
        calls: Vec<CheckId>,
        assumed_as: Use,
    },
}

impl Generator<'_> {
    pub(super) fn frame(&self) -> &Frame {
        &self.frames[self.frames.len() - 1]
    }

    pub(super) fn is_proving(&self) -> bool {
        matches!(self.frame().mode, Mode::Proving)
    }

    pub(super) fn run_root(&mut self) {
        let program = self.theory.program;
        let mut state = State {
            point: Point { guard: Expr::TRUE, facts: Vec::new() },
            variables: Default::default(),
            memory: self.unknown_memory(),
            snapshots: Default::default(),
            fitting: Default::default(),
            last_loop: None,
        };
        let entry = program.entries.values().find(|entry| entry.harness == self.root);
        self.assume_statics(&mut state, entry.is_some_and(|entry| entry.initial_statics));
        let parameters = &program.procedures[self.root].parameters;
        let arguments: Vec<_> =
            parameters.iter().map(|&parameter| self.arbitrary(parameter)).collect();
        self.given = arguments.iter().filter_map(Datum::object).collect();
        if program.specification.contracts.get(&self.root).is_some_and(|it| it.has_result_place) {
            // Nothing asks whether it is alive. Taken as dead, it is apart from all that is valid.
            let (pool, place) = (&self.theory.pool, self.given[0]);
            let others = self.given[1..].iter().map(|&other| pool.eq(other, place));
            let is_shared = pool.or(others.chain([self.theory.is_alive(&state.memory, place)]));
            self.assume(
                &mut state,
                pool.and([self.theory.is_allocated(place), pool.not(is_shared)]),
            );
            self.result_place = Some(place);
        }
        if entry.is_some() {
            let written = self.theory.objects_are_written(&state.memory, |_| Expr::TRUE);
            self.add_fact(&mut state, written, Origin::Writes(Reliance::default()), None);
        } else {
            for (id, _) in program.variables.iter().filter(|(_, variable)| variable.owner.is_none())
            {
                let value = match self.survey.constants.get(&id) {
                    Some(Some(value)) => self.evaluate(&mut state, *value),
                    Some(None) => continue,
                    None => self.arbitrary(id),
                };
                state.variables.insert(id, value);
            }
            for (exposed, written) in self.exposure(&state, self.root, &arguments) {
                let reliance = Reliance { written: [exposed].into(), ..Reliance::default() };
                self.add_fact(&mut state, written, Origin::Writes(reliance), None);
            }
        }
        self.enter(state, self.root, arguments, Mode::Proving, None);
    }

    /// A procedure is proved for memory that is written. A proof notes which parts it took to be,
    /// and so which the callers must show to be.
    fn exposure(
        &self,
        state: &State,
        procedure: ProcedureId,
        arguments: &[Datum],
    ) -> Vec<(Exposed, Expr)> {
        let (theory, pool) = (self.theory, &self.theory.pool);
        let objects: Vec<_> = (arguments.iter().enumerate())
            .filter_map(|(index, argument)| Some((index, argument.object()?)))
            .collect();
        // The place for the result is never read.
        let contract = theory.program.specification.contracts.get(&procedure);
        let given = objects.iter().skip(contract.is_some_and(|it| it.has_result_place).into()).map(
            |&(index, object)| {
                let written = theory.objects_are_written(&state.memory, |it| pool.eq(it, object));
                (Exposed { procedure, parameter: Some(index) }, written)
            },
        );
        let is_other =
            |it| pool.and(objects.iter().map(|&(_, object)| pool.not(pool.eq(it, object))));
        let rest = (
            Exposed { procedure, parameter: None },
            theory.objects_are_written(&state.memory, is_other),
        );
        given.chain([rest]).collect()
    }

    /// Gives the state after the call, if it may return.
    pub(super) fn call(
        &mut self,
        mut state: State,
        target: Option<VariableId>,
        callee: ProcedureId,
        arguments: Vec<Datum>,
        span: Option<SpanId>,
    ) -> Option<State> {
        let contracts = &self.theory.program.specification.contracts;
        let own_contract = contracts.get(&self.frame().procedure).filter(|it| it.body == callee);
        let (mut state, result) = match (own_contract, contracts.get(&callee)) {
            (Some(contract), _) if !self.is_proving() => {
                let claimed = state.point.facts.iter().filter_map(|&it| {
                    match &self.conditions.facts[it].origin {
                        Origin::Relying(reliance) => Some(&reliance.checks),
                        _ => None,
                    }
                });
                let calls =
                    claimed.flatten().copied().filter(|it| contract.calls.contains(it)).collect();
                let (assumed_as, depth) =
                    (self.survey.effects[callee].assumed_as(), self.frames.len() - 1);
                self.note_call(&state, depth - 1, callee, &arguments);
                self.frames[depth].mode = Mode::AfterBody { calls, assumed_as };
                self.havoc(&mut state, &self.survey.effects[callee]);
                (state, None)
            }
            (Some(_), _) => {
                let start = Point { guard: Expr::TRUE, facts: Vec::new() };
                self.probe(Contradictory::Precondition, [None; 2], start, &state);
                self.enter(state, callee, arguments, Mode::Proving, span)?
            }
            (None, Some(contract)) => {
                if !contract.is_trusted {
                    self.leave_to_own_proof(&state, callee, &arguments);
                }
                self.enter(state, callee, arguments, Mode::BeforeBody, span)?
            }
            (None, None) if self.may_inline(callee) => {
                self.enter(state, callee, arguments, Mode::Proving, span)?
            }
            (None, None) => {
                self.note_call(&state, self.frames.len() - 1, callee, &arguments);
                self.leave_to_own_proof(&state, callee, &arguments);
                self.havoc(&mut state, &self.survey.effects[callee]);
                (state, None)
            }
        };
        if let Some(target) = target {
            let result = result.unwrap_or_else(|| self.arbitrary(target));
            self.write(&mut state, target, result);
        }
        Some(state)
    }

    fn may_inline(&self, callee: ProcedureId) -> bool {
        let is_active = self.frames.iter().any(|frame| frame.procedure == callee);
        let is_source = self.theory.program.procedures[callee].function.is_some();
        !is_active && self.frames.len() < MAX_DEPTH && (self.steps < MAX_STEPS || !is_source)
    }

    fn leave_to_own_proof(&mut self, state: &State, callee: ProcedureId, arguments: &[Datum]) {
        if self.callees.insert(callee) {
            self.conditions.callees.push(callee);
        }
        // All that an entry is given is written.
        let caller = self.frame().procedure;
        let is_entry = self.theory.program.entries.values().any(|entry| entry.harness == caller);
        if self.survey.has_unwritten_memory && !is_entry {
            for (exposed, written) in self.exposure(state, callee, arguments) {
                self.add_goal(state, Purpose::Written(exposed), Conclusion::Plain(written));
            }
        }
    }

    /// Runs the procedure's blocks. A contract's wrapper may be active already, so the caller's
    /// variables of the same procedure are set aside meanwhile.
    fn enter(
        &mut self,
        mut state: State,
        id: ProcedureId,
        arguments: Vec<Datum>,
        mode: Mode,
        call: Option<SpanId>,
    ) -> Option<(State, Option<Datum>)> {
        let (theory, pool, procedure) =
            (self.theory, &self.theory.pool, &self.theory.program.procedures[id]);
        let is_local = |variable: VariableId| theory.program.variables[variable].owner == Some(id);
        let (outer_variables, others) =
            std::mem::take(&mut state.variables).into_iter().partition(|(it, _)| is_local(*it));
        state.variables = others;
        let outer_snapshots = std::mem::take(&mut state.snapshots);
        let memory = state.memory.clone();
        self.frames.push(Frame {
            procedure: id,
            call,
            mode,
            memory: memory.clone(),
            start: None,
            rounds: Vec::new(),
        });
        for (&parameter, argument) in procedure.parameters.iter().zip(arguments) {
            self.write(&mut state, parameter, argument);
        }
        let depth = self.frames.len() - 1;
        self.frames[depth].start = self.settings.has_sites.then(|| Arc::new(Values::of(&state)));
        let returns = self.run_blocks(state);
        self.frames.pop();
        let results =
            returns.iter().filter_map(|(state, result)| Some((state.point.guard, result.clone()?)));
        let result = results
            .reduce(|(_, rest), (guard, it)| (guard, self.either(guard, it, rest)))
            .map(|(_, it)| it);
        let states = returns.into_iter().map(|(mut state, _)| {
            state.variables.retain(|&variable, _| !is_local(variable));
            state.snapshots.clear();
            state
        });
        let mut state = self.merge_all(states.collect())?;
        state.variables.append(&mut { outer_variables });
        state.snapshots = outer_snapshots;
        if self.survey.effects[id].keeps_objects() {
            state.memory.0[Memory::ALIVE] = memory.0[Memory::ALIVE];
        } else {
            state.memory = theory.with_lives(&state.memory, |object, was, is| {
                let outlives =
                    pool.or([theory.is_alive(&memory, object), theory.is_freeable(object)]);
                pool.eq(is, pool.and([was, outlives]))
            });
        }
        Some((state, result))
    }
}
