//! The effect of one procedure's statements, on one path of calls.

use std::rc::Rc;

use quod_ir::*;
use quod_logic::{Symbol, Term};

use super::analysis::{Analysis, Finding};
use super::context::{Allocation, Path};
use super::fixpoint::{Edges, Semantics, Unfinished};
use super::plan::Plan;
use super::state::State;

pub struct Frame<'f, 'a> {
    pub analysis: &'f mut Analysis<'a>,
    pub procedure: ProcedureId,
    pub plan: Rc<Plan>,
    pub path: Path,
    /// Where its result goes.
    pub result: Option<Symbol>,
}

impl<'a> Semantics for Frame<'_, 'a> {
    type State = State<'a>;

    fn run(
        &mut self,
        id: BlockId,
        mut state: State<'a>,
        edges: &mut Edges<'_, State<'a>>,
    ) -> Result<(), Unfinished> {
        let (program, plan) = (self.analysis.context.program, self.plan.clone());
        let block = &program.procedures[self.procedure].blocks[id];
        let mut deaths = plan.blocks[id].inside.iter().peekable();
        for (index, Statement { action, .. }) in block.statements.iter().enumerate() {
            self.analysis.step()?;
            let next = match action {
                Action::Call { target, callee, arguments } => {
                    let path = self.analysis.extend(self.path, (self.procedure, id, index));
                    self.analysis.call(state, *callee, arguments, target.map(Symbol::from), path)?
                }
                _ => self.execute(&mut state, action).map(|()| state),
            };
            let Some(next) = next else { return Ok(()) };
            state = next;
            while let Some(&(_, variable)) = deaths.next_if(|death| death.0 == index) {
                state.ignore(variable.into());
            }
        }
        self.analysis.step()?;
        let (locals, liveness) =
            (&plan.blocks[id].at_exit, &self.analysis.shape(self.procedure).liveness);
        let mut jump = |target, mut state: State<'a>| {
            let dead = locals.iter().filter(|&&local| !liveness.at_start(target).contains(local));
            dead.for_each(|&local| state.ignore(local.into()));
            edges.jump(target, state);
        };
        match block.exit {
            Exit::Goto(target) => jump(target, state),
            Exit::Branch { condition, then, otherwise } => {
                for (mut state, holds, target) in
                    [(state.clone(), true, then), (state, false, otherwise)]
                {
                    self.analysis.context.refuel();
                    if state.assume(condition, holds).is_some() {
                        jump(target, state);
                    }
                }
            }
            Exit::Return(value) => {
                self.leave(state, value, locals).into_iter().for_each(|s| edges.leave(s))
            }
            Exit::Stop(_) => self.analysis.doubt(state.possible_leaks(true)),
        }
        Ok(())
    }

    fn settle(&mut self, head: BlockId, state: State<'a>) {
        // An execution that never stops comes back to some loop head, with what it lost still lost.
        self.analysis.doubt(state.possible_leaks(false));
        self.analysis.findings.push(Finding::Head(self.procedure, head, state));
    }

    fn findings(&self) -> usize {
        self.analysis.findings.len()
    }

    fn retract(&mut self, count: usize) {
        self.analysis.findings.truncate(count);
    }
}

impl<'a> Frame<'_, 'a> {
    fn execute(&mut self, state: &mut State<'a>, action: &Action) -> Option<()> {
        match *action {
            Action::Assign { target, value } => state.assign(target.into(), value)?,
            Action::Assume { property, .. } => state.pass(property)?,
            Action::Assert { check, property } => {
                if !state.satisfies(property) {
                    self.analysis.doubt([check]);
                    self.analysis.context.refuel();
                    state.pass(property)?;
                }
            }
            Action::Allocate { target, size, site } => {
                let allocation = Allocation { site, path: self.path, is_latest: true };
                let object = self.analysis.context.object(allocation);
                self.analysis.doubt(state.retire(object));
                state.allocate(target.into(), size, object)?
            }
            Action::Release { pointer } => state.release(pointer, self.path.root),
            Action::Load { target, pointer, access } => {
                state.load(target.into(), pointer, access)?
            }
            Action::Store { pointer, value, access } => state.store(pointer, value, access)?,
            Action::Copy { to, from, size } => state.copy(to, from, size),
            Action::Fill { to, byte, size } => state.fill(to, byte, size),
            Action::Clobber { ref pointers, .. } => state.clobber(pointers),
            Action::SizeOf { target, pointer } => state.size_of(target.into(), pointer)?,
            Action::AddressOf { target, pointer: source }
            | Action::FromAddress { target, address: source } => {
                state.convert(target.into(), source)
            }
            Action::Compare { target, relation, left, right } => {
                state.compare(target.into(), relation, left, right)?
            }
            Action::Havoc { .. } | Action::Print { .. } => {
                action.target().into_iter().for_each(|target| state.forget(target.into()))
            }
            Action::Call { .. } => unreachable!("calls are run with their block"),
        }
        Some(())
    }

    fn leave(
        &self,
        mut state: State<'a>,
        value: Option<Term>,
        locals: &[VariableId],
    ) -> Option<State<'a>> {
        if let Some((result, value)) = self.result.zip(value) {
            state.assign(result, value)?;
        }
        locals.iter().for_each(|&local| state.forget(local.into()));
        state.leave_frame(self.procedure, &self.plan.stack_sites, self.path);
        Some(state)
    }
}
