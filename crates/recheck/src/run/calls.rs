//! A call is inlined up to its bound, or replaced by its summary.

use std::collections::BTreeMap;

use quod_ir::{Action, Annotation, BlockId, ProcedureId, VariableId};
use quod_logic::Kind;

use super::claims::Context;
use super::loops::Frame;
use super::state::State;
use super::{Activation, Executor, Flow, Outcome, TooLong};
use crate::certificate::{Induction, Method};
use crate::facts::Moment;
use crate::memory::Change;
use crate::plan::{Duty, Site, statements_under};
use crate::smt::Expr;
use crate::terms::Value;

const MAX_NESTING: usize = 20_000;

type Returned = Option<(State, Option<Value>)>;

impl<'a> Executor<'a> {
    pub(super) fn call(
        &mut self,
        procedure: ProcedureId,
        arguments: Vec<Value>,
        caller: State,
    ) -> Outcome<Returned> {
        let (site, roots) = (Site { procedure, head: None }, self.roots(&caller, false));
        let method = self.plan.methods.get(&site);
        if matches!(method, Some(Method::Induction(_))) {
            // The call may never return.
            self.end(&caller, Expr::TRUE, false);
        }
        let (locals, snapshots) = (caller.locals.clone(), caller.snapshots.clone());
        let mut state = State {
            locals: self.layout(procedure).zeroes.clone(),
            snapshots: BTreeMap::new(),
            ..caller
        };
        for (&parameter, argument) in
            self.program.procedures[procedure].parameters.iter().zip(arguments)
        {
            state.set(parameter, argument);
        }
        let outer = self.stack.iter().rposition(|it| it.procedure == procedure);
        // A call that all executions of the outer one make does not count.
        let nesting = outer.map_or(0, |at| {
            self.stack[at].nesting + u32::from(self.stack[at].guard != state.guard)
        });
        self.cycles.extend(outer.map(|_| site));
        let returned = match method {
            Some(Method::Induction(induction)) => {
                self.summarise((site, outer), induction, state, roots)?
            }
            bound
                if nesting
                    > bound
                        .map_or(0, |it| if let Method::Bound(depth) = *it { depth } else { 0 }) =>
            {
                self.forbid(Duty::Bounds, (Some(site), None), state.guard);
                None
            }
            _ => self.run_body(procedure, state, nesting, roots)?,
        };
        self.cycles.truncate(self.cycles.len() - usize::from(outer.is_some()));
        Ok(returned.map(|(state, result)| (State { locals, snapshots, ..state }, result)))
    }

    fn run_body(
        &mut self,
        procedure: ProcedureId,
        state: State,
        nesting: u32,
        roots: Vec<Expr>,
    ) -> Outcome<Returned> {
        let (layout, first) = (self.layout(procedure), self.space.next.get());
        let (blocks, guard) = (layout.order.blocks.len() as u32, state.guard);
        let sites =
            Site { procedure, head: None }..=Site { procedure, head: Some(BlockId(u32::MAX)) };
        let start = self
            .plan
            .methods
            .range(sites)
            .any(|it| matches!(it.1, Method::Induction(_)))
            .then(|| state.clone());
        self.stack.push(Activation {
            procedure,
            layout,
            start,
            guard,
            nesting,
            roots,
            flow: Flow::default(),
            has_stack_outside: false,
        });
        self.send(BlockId::START, state);
        if self.stack.len() <= MAX_NESTING {
            self.run_range(0, blocks)?;
        }
        let (flow, has_stack_outside) =
            self.stack.pop().map(|it| (it.flow, it.has_stack_outside)).unwrap_or_default();
        if !flow.waiting.is_empty() {
            return Err(TooLong(self.cycles.clone()));
        }
        Ok(State::join(self.space, flow.returned).map(|mut state| {
            state.memory.pop(self.space, first, has_stack_outside);
            let result =
                self.program.procedures[procedure].result.and(state.locals.last().copied());
            (state, result)
        }))
    }

    /// The outermost call checks the body once, for all calls. A pointer argument must stay in its object.
    fn summarise(
        &mut self,
        (site, outer): (Site, Option<usize>),
        induction: &'a Induction,
        state: State,
        roots: Vec<Expr>,
    ) -> Outcome<Returned> {
        let (exprs, procedure) = (self.exprs, &self.program.procedures[site.procedure]);
        let (context, effect) = (
            Context { site, old: &state, start: &state, result: None },
            self.effect(site.procedure, &state),
        );
        self.claim(Duty::Initial(site), &induction.invariants, &state, context);
        // Nothing is known of leaks where a recursion changes memory, or may drop a global pointer.
        if !effect.memory.is_empty() || !effect.objects.is_empty() {
            for check in self
                .program
                .sites
                .values()
                .filter_map(|it| it.leak)
                .filter(|it| self.plan.checks.contains(it))
            {
                self.check(Duty::Check(check), &state, Expr::FALSE);
            }
        }
        self.copies += u64::from(effect.memory.contains(&Change::Unwriting));
        let varying = self.varying_parameters(site.procedure);
        if let Some(outer) = outer.and_then(|at| self.stack[at].start.clone()) {
            let stays = procedure.parameters.iter().map(|&it| {
                let (own, first) = (state.variable(it), outer.variable(it));
                let is_same = if varying.contains(&it) {
                    Expr::TRUE
                } else {
                    exprs.eq(own.plain, first.plain)
                };
                exprs.and(exprs.eq(own.object(), first.object()), is_same)
            });
            self.forbid(
                Duty::Initial(site),
                (None, None),
                exprs.and(state.guard, exprs.not(exprs.all(stays))),
            );
            self.claim_fall(&induction.ranking, [&outer, &state], context);
        } else {
            let mut frame = effect.clone();
            frame.values.extend(varying);
            let mut start = self.generalised(&state, &frame);
            let unconstrained = start.clone();
            let context = Context { old: &unconstrained, start: &unconstrained, ..context };
            self.assume(&induction.invariants, &mut start, context);
            if let Some((last, result)) = self.run_body(site.procedure, start, 0, roots)? {
                // Its locals are gone, so a summary has only their first values.
                let last = State { locals: unconstrained.locals.clone(), ..last };
                self.claim(
                    Duty::Kept(site),
                    &induction.summary,
                    &last,
                    Context { result, ..context },
                );
            }
        }
        let (mut after, result) = (
            self.generalised(&state, &effect),
            procedure.result.map(|sort| self.space.unknown_value("result", sort)),
        );
        self.assume(&induction.summary, &mut after, Context { result, ..context });
        Ok(Some((after, result)))
    }

    /// A guess at those that a nested call changes. The others are claimed to stay.
    fn varying_parameters(&self, procedure: ProcedureId) -> Vec<VariableId> {
        let (program, statements) = (self.program, statements_under(self.program, procedure));
        let changes = |action: &Action, (index, id): (usize, VariableId)| match action {
            Action::Call { callee, arguments, .. }
                if *callee == procedure
                    && program.terms.kind(arguments[index]) != Kind::Symbol(id.into()) =>
            {
                true
            }
            _ => action.target() == Some(id),
        };
        let parameters = program.procedures[procedure].parameters.iter().copied().enumerate();
        parameters
            .filter(|&it| statements.iter().any(|statement| changes(&statement.action, it)))
            .map(|it| it.1)
            .collect()
    }

    /// All that a call may change.
    fn effect(&self, procedure: ProcedureId, state: &State) -> Frame {
        let (mut frame, variables) = (Frame::default(), &self.program.variables);
        for action in statements_under(self.program, procedure).into_iter().map(|it| &it.action) {
            let global = action.target().filter(|&it| variables[it].owner.is_none());
            frame.values.extend(global);
            frame.objects.extend(global.filter(|&it| variables[it].sort.is_pointer()));
            let touches_memory = matches!(
                action,
                Action::Allocate { .. }
                    | Action::Release { .. }
                    | Action::Store { .. }
                    | Action::Copy { .. }
                    | Action::Fill { .. }
                    | Action::Clobber { .. }
                    | Action::Annotation(Annotation::Overwrite { .. })
            );
            if touches_memory && frame.memory.is_empty() {
                frame.memory = state.memory.all_changes();
            }
        }
        frame
    }
}
