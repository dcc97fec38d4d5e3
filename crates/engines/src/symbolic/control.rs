//! Calls, branches and joins. Blocks are executed in weak topological order, so that all the paths
//! to a block have arrived, and are merged, before it runs.

use std::cmp::Reverse;

use quod_ir::{BlockId, Exit, ProcedureId, VariableId};
use quod_logic::Term;

use super::executor::{Executor, Halt, SYMBOLIC_WORK, Strategy};
use super::loops::ActiveLoop;
use super::names::Part;
use super::state::{State, join_variables};
use super::trie::Trie;
use crate::Shape;

/// Calls are executed by recursion, and this keeps within an engine's stack.
const MAX_CALL_DEPTH: usize = 20_000;

/// One call of a procedure.
pub struct Activation<'a> {
    pub procedure: ProcedureId,
    pub shape: &'a Shape,
    /// The states that wait, the next to run last.
    waiting: Vec<(Turn, Vec<State>)>,
    pub loops: Vec<ActiveLoop>,
    /// The stack objects that it has allocated.
    pub objects: Vec<u32>,
    /// The block and the statement that it is at.
    pub at: (BlockId, usize),
    /// Its locals, while it waits for a callee.
    pub suspended: Trie<Term>,
    /// The guard at the call, and how many of the enclosing calls of this procedure were counted.
    guard: Term,
    depth: u32,
}

/// When a state runs: by position in the order, and a loop's next round after all of its body.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Turn {
    position: u32,
    arrival: Arrival,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Arrival {
    /// Back to the head at this position; inner loops come first.
    Back(Reverse<u32>),
    Forward,
    Return,
}

impl<'a> Executor<'a> {
    pub(super) fn activation(&mut self) -> &mut Activation<'a> {
        let top = self.stack.len() - 1;
        &mut self.stack[top]
    }

    /// The state after the call and its result, unless no execution returns.
    pub(super) fn invoke(
        &mut self,
        state: State,
        procedure: ProcedureId,
        arguments: &[Term],
    ) -> Result<Option<(State, Option<Term>)>, Halt> {
        if let Strategy::Induction { hypotheses, .. } = self.strategy
            && let Some(recursion) = hypotheses.recursions.and_then(|all| all.0.get(&procedure))
        {
            return self.call_by_summary(state, procedure, recursion, arguments);
        }
        self.enter(state, procedure, arguments)
    }

    /// The same, by executing the body.
    pub(super) fn enter(
        &mut self,
        mut state: State,
        procedure: ProcedureId,
        arguments: &[Term],
    ) -> Result<Option<(State, Option<Term>)>, Halt> {
        let guard = state.guard.term();
        let outer = self.active.get(&procedure).and_then(|it| it.last().copied());
        let depth = outer.map_or(0, |outer| {
            let is_free = self.stack[outer].guard == guard && self.work() < self.limits.free_work;
            self.stack[outer].depth + u32::from(!is_free)
        });
        let is_cramped = self.stack.len() >= MAX_CALL_DEPTH
            || (outer.is_some() && self.work() > self.limits.max_work);
        // Within a summarised call, every cycle of calls ends at a summary.
        if (depth > self.limits.rounds && self.outermost.is_empty()) || is_cramped {
            self.out.is_truncated |= is_cramped;
            self.cut(&state);
            return Ok(None);
        }
        let suspended = std::mem::take(&mut state.locals);
        let snapshots = (!state.snapshots.is_empty()).then(|| std::mem::take(&mut state.snapshots));
        if let Some(caller) = self.stack.last_mut() {
            caller.suspended = suspended;
        }
        for (&parameter, &value) in
            self.program.procedures[procedure].parameters.iter().zip(arguments)
        {
            self.assign(&mut state, parameter, value);
        }
        self.active.entry(procedure).or_default().push(self.stack.len());
        self.stack.push(Activation {
            procedure,
            shape: self.task.subject.shape(procedure),
            waiting: Vec::new(),
            loops: Vec::new(),
            objects: Vec::new(),
            at: (BlockId::START, 0),
            suspended: Trie::default(),
            guard,
            depth,
        });
        let returned = self.run_body(state)?;
        let result_slot = self.result_slot();
        self.active.entry(procedure).or_default().pop();
        let objects = self.stack.pop().map(|callee| callee.objects).unwrap_or_default();
        let Some(mut state) = returned else { return Ok(None) };
        objects.into_iter().for_each(|object| self.memory.end(&mut state.heap, object));
        let result = state.locals.get(result_slot).copied();
        if snapshots.is_some() || !state.snapshots.is_empty() {
            state.snapshots = snapshots.unwrap_or_default();
        }
        let caller = self.stack.last_mut();
        state.locals =
            caller.map(|caller| std::mem::take(&mut caller.suspended)).unwrap_or_default();
        Ok(Some((state, result)))
    }

    /// Where the result is kept: just past the locals.
    fn result_slot(&self) -> u32 {
        self.stack.last().map_or(0, |top| self.workspace.layout.locals[top.procedure].len() as u32)
    }

    fn run_body(&mut self, state: State) -> Result<Option<State>, Halt> {
        self.wait(Turn { position: 0, arrival: Arrival::Forward }, state);
        let mut returned = None;
        while let Some((turn, states)) = self.activation().waiting.pop() {
            let order = &self.activation().shape.order;
            let (position, is_back) = match turn.arrival {
                Arrival::Back(Reverse(head)) => (head, true),
                Arrival::Forward => (turn.position, false),
                Arrival::Return => {
                    returned = self.join_all(states, None);
                    break;
                }
            };
            let block = order.blocks[position as usize];
            self.leave_loops_outside(position);
            let Some(state) = self.join_all(states, Some(block)) else { continue };
            let state = match order.loops[block] {
                Some(range) => self.begin_round(state, block, range, is_back),
                None => Some(state),
            };
            if let Some(state) = state {
                self.run_block(state, block)?;
            }
        }
        self.leave_loops_outside(u32::MAX);
        Ok(returned)
    }

    fn run_block(&mut self, mut state: State, id: BlockId) -> Result<(), Halt> {
        let procedure = self.activation().procedure;
        let block = &self.program.procedures[procedure].blocks[id];
        for (index, statement) in block.statements.iter().enumerate() {
            self.step()?;
            self.activation().at = (id, index);
            self.place.enter(Part::Statement(id, index as u32));
            let goes_on = self.perform(&mut state, &statement.action)?;
            self.place.leave();
            if !goes_on {
                return Ok(());
            }
        }
        self.step()?;
        self.activation().at = (id, block.statements.len());
        match block.exit {
            Exit::Goto(target) => self.jump(state, id, target),
            Exit::Branch { condition, then, otherwise } => {
                self.branch(state, id, condition, [then, otherwise])
            }
            Exit::Return(value) => {
                if let Some(value) = value {
                    let value = self.evaluate(&state, value);
                    state.locals.insert(self.result_slot(), value);
                }
                if self.may_leave_for(u32::MAX) {
                    self.wait(Turn { position: u32::MAX, arrival: Arrival::Return }, state);
                }
            }
            Exit::Stop(_) => self.judge_leaks(&state),
        }
        Ok(())
    }

    fn branch(&mut self, mut state: State, from: BlockId, condition: Term, arms: [BlockId; 2]) {
        let (terms, [then, otherwise]) = (self.terms, arms);
        let condition = self.evaluate(&state, condition);
        let condition = state.facts.settle(terms, condition);
        if let Some(value) = terms.value(condition) {
            return self.jump(state, from, if value != 0 { then } else { otherwise });
        }
        self.out.work += 2 * SYMBOLIC_WORK;
        let mut last = (terms.not(condition), otherwise);
        let at = (self.activation().procedure, from);
        if let Strategy::Path(choose) = &mut self.strategy {
            if choose(at, state.guard.term(), condition) {
                last = (condition, then);
            }
        } else {
            let mut first = state.clone();
            if first.restrict(terms, condition) {
                self.jump(first, from, then);
            }
        }
        if state.restrict(terms, last.0) {
            self.jump(state, from, last.1);
        }
    }

    fn jump(&mut self, state: State, from: BlockId, to: BlockId) {
        let order = &self.activation().shape.order;
        let position = order.position[to];
        let turn = match order.loops[to] {
            Some(range) if position <= order.position[from] => {
                Turn { position: range.end, arrival: Arrival::Back(Reverse(position)) }
            }
            _ => Turn { position, arrival: Arrival::Forward },
        };
        if self.may_leave_for(position) {
            self.wait(turn, state);
        }
    }

    fn wait(&mut self, turn: Turn, state: State) {
        let waiting = &mut self.activation().waiting;
        match waiting.binary_search_by(|(other, _)| turn.cmp(other)) {
            Ok(at) => waiting[at].1.push(state),
            Err(at) => waiting.insert(at, (turn, vec![state])),
        }
    }

    /// Whether a state waits to run before position `end`.
    pub(super) fn waits_before(&mut self, end: u32) -> bool {
        self.activation().waiting.last().is_some_and(|(turn, _)| turn.position < end)
    }

    /// Joins neighbours that parted last first, which lets their branch conditions cancel.
    fn join_all(&mut self, mut states: Vec<State>, at: Option<BlockId>) -> Option<State> {
        if states.len() == 1 {
            return states.pop();
        }
        // Each with the depth that it shares with the next.
        let mut earlier: Vec<(State, u32)> = Vec::new();
        let mut states = states.into_iter().peekable();
        while let Some(mut state) = states.next() {
            let next = states.peek().map(|next| state.guard.shared_depth(&next.guard));
            while let Some((left, _)) = earlier.pop_if(|(_, shared)| Some(*shared) >= next) {
                state = self.join(state, left, at);
            }
            earlier.push((state, next.unwrap_or(0)));
        }
        earlier.pop().map(|(state, _)| state)
    }

    fn join(&mut self, mut ours: State, theirs: State, at: Option<BlockId>) -> State {
        let terms = self.terms;
        let (guard, selector) = ours.guard.join(terms, &theirs.guard);
        let matters = |slot| self.local_matters(slot, at);
        let joined = join_variables(terms, selector, &mut ours.locals, &theirs.locals, matters)
            + join_variables(terms, selector, &mut ours.globals, &theirs.globals, |_| true);
        self.out.work += joined * SYMBOLIC_WORK;
        self.memory.join(selector, &mut ours.heap, &theirs.heap);
        self.join_snapshots(selector, &mut ours, &theirs);
        ours.conforms = terms.ite(selector, ours.conforms, theirs.conforms);
        ours.facts.join(&theirs.facts);
        ours.survived = terms.ite(selector, ours.survived, theirs.survived);
        State { guard, ..ours }
    }

    /// Whether the value in a local's slot matters at the start of a block, or else after a return.
    pub(super) fn local_matters(&self, slot: u32, at: Option<BlockId>) -> bool {
        let Some(top) = self.stack.last() else { return false };
        match (self.workspace.layout.locals[top.procedure].get(slot as usize), at) {
            (Some(&id), Some(block)) => {
                top.shape.liveness.at_start(block).contains(id) || self.is_named_root(id)
            }
            (variable, _) => variable.is_none(),
        }
    }

    /// Whether a variable keeps a block from leaking even when it is never read again.
    pub(super) fn is_named_root(&self, id: VariableId) -> bool {
        let variable = &self.program.variables[id];
        self.wants_leaks && variable.shown.is_some() && variable.sort.is_pointer()
    }
}
