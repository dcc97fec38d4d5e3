//! The effect of one procedure's statements, on one path of calls.

use std::rc::Rc;

use quod_domains::Domain;
use quod_domains::fixpoint::{Case, Edges, Node, System, Unfinished};
use quod_ir::analysis::Order;
use quod_ir::*;
use quod_logic::{Symbol, Term, signed};

use super::analysis::{Analysis, Finding, SMALL_PROCEDURE};
use super::callers::Supplied;
use super::context::{Allocation, Path};
use super::memory::{ObjectId, Value};
use super::plan::Plan;
use super::state::State;

/// The cases in which a call returns stay apart if its block ends within this many statements.
const SHORT_TAIL: usize = 4;

pub struct Frame<'f, 'a> {
    pub analysis: &'f mut Analysis<'a>,
    pub procedure: ProcedureId,
    /// A block's node is its position in this.
    pub order: &'a Order,
    pub plan: Rc<Plan>,
    pub path: Path,
    /// Where its result goes.
    pub result: Option<Symbol>,
}

impl<'a> System for Frame<'_, 'a> {
    type State = State<'a>;

    fn size(&self) -> Node {
        self.order.blocks.len() as Node
    }

    fn loop_end(&self, node: Node) -> Option<Node> {
        self.order.loops[self.order.blocks[node as usize]].map(|range| range.end)
    }

    fn run(
        &mut self,
        node: Node,
        state: State<'a>,
        edges: &mut Edges<State<'a>>,
    ) -> Result<(), Unfinished> {
        self.run_from(self.order.blocks[node as usize], 0, state, edges)
    }

    fn settle(&mut self, head: Node, state: State<'a>) {
        let head = self.order.blocks[head as usize];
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
    fn run_from(
        &mut self,
        id: BlockId,
        first: usize,
        mut state: State<'a>,
        edges: &mut Edges<State<'a>>,
    ) -> Result<(), Unfinished> {
        let (program, plan) = (self.analysis.context.program, self.plan.clone());
        let block = &program.procedures[self.procedure].blocks[id];
        for (index, Statement { action, .. }) in block.statements.iter().enumerate().skip(first) {
            self.analysis.step()?;
            let bury = |state: &mut State<'a>| {
                plan.blocks[id].dying_at(index).for_each(|dead| state.ignore(dead.into()))
            };
            if let Action::Call { target, callee, arguments } = action {
                let path = self.analysis.extend(self.path, (self.procedure, id, index));
                let mut exits = self.analysis.call(
                    state,
                    *callee,
                    arguments,
                    target.map(Symbol::from),
                    path,
                )?;
                let Some(last) = exits.pop() else { return Ok(()) };
                state = last;
                for mut other in exits {
                    if block.statements.len() - index <= SHORT_TAIL && self.is_cheap(id, index + 1)
                    {
                        bury(&mut other);
                        self.run_from(id, index + 1, other, edges)?;
                    } else {
                        state.join(other);
                    }
                }
            } else if self.execute(&mut state, action).is_none() {
                return Ok(());
            }
            bury(&mut state);
        }
        self.analysis.step()?;
        match block.exit {
            Exit::Goto(target) => self.jump(id, target, state, edges),
            Exit::Branch { condition, then, otherwise } => {
                // Where an allocation fails, an older block must not pass for the new one.
                if let Some(site) = plan.blocks[id].attempted {
                    self.retire(&mut state, site);
                }
                for (mut state, holds, target) in
                    [(state.clone(), true, then), (state, false, otherwise)]
                {
                    self.analysis.context.refuel();
                    if state.assume(condition, holds).is_some() {
                        self.jump(id, target, state, edges);
                    }
                }
            }
            Exit::Return(value) => {
                if let Some(state) = self.leave(state, value, &plan.blocks[id].at_exit) {
                    edges.leave(
                        self.result.is_some_and(|result| state.is_zero(result)).into(),
                        state,
                    );
                }
            }
            Exit::Stop(_) => self.analysis.doubt(state.possible_leaks(true)),
        }
        Ok(())
    }

    /// States in which a flag is zero stay apart from the others (trace partitioning), so that a
    /// later test of the flag recovers what set it: the outcome of `&&`, or a failed allocation.
    fn jump(
        &mut self,
        from: BlockId,
        to: BlockId,
        mut state: State<'a>,
        edges: &mut Edges<State<'a>>,
    ) {
        let live = self.analysis.shape(self.procedure).liveness.at_start(to);
        let dead = self.plan.blocks[from].at_exit.iter().filter(|&&local| !live.contains(local));
        dead.for_each(|&local| state.ignore(local.into()));
        let flags = self.plan.blocks[to].flags.iter();
        let case = flags.fold(0, |case, &flag| 2 * case + Case::from(state.is_zero(flag.into())));
        let is_apart = case > 0 && self.order.loops[to].is_none() && self.is_cheap(to, 0);
        edges.send_apart(self.order.position[to], if is_apart { case } else { 0 }, state);
    }

    /// Whether the rest of a block is worth running once for each case.
    fn is_cheap(&mut self, block: BlockId, first: usize) -> bool {
        let block = &self.analysis.context.program.procedures[self.procedure].blocks[block];
        block.statements[first..].iter().all(|statement| match statement.action {
            Action::Call { callee, .. } => self.analysis.is_within(callee, SMALL_PROCEDURE),
            _ => true,
        })
    }

    fn execute(&mut self, state: &mut State<'a>, action: &'a Action) -> Option<()> {
        match *action {
            Action::Assign { target, value } => state.assign(target.into(), value)?,
            Action::Assume { property, .. } => {
                // The executions that end here may have lost a block.
                let leaks = state.possible_leaks(false);
                if !leaks.is_empty() && !state.satisfies(property) {
                    self.analysis.doubt(leaks);
                }
                self.analysis.context.refuel();
                state.pass(property)?
            }
            Action::Assert { check, property } => {
                if !state.satisfies(property) {
                    self.analysis.context.refuel();
                    self.analysis.doubt((!state.excuses(property)).then_some(check));
                    self.analysis.doubt(state.possible_leaks(false));
                    self.analysis.context.refuel();
                    state.pass(property)?;
                }
            }
            Action::Allocate { target, size, site } => {
                let object = self.retire(state, site);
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
            Action::Havoc { target, input } if self.is_argument(target) => {
                let context = self.analysis.context;
                let object = context.callers_object(Supplied::Argument(input));
                let targets = Some([object, ObjectId::CALLER_NULL].into_iter().collect());
                state.set(
                    target.into(),
                    Value { targets, ..Value::zero(context.program.pointer_sort()) },
                )
            }
            Action::Havoc { .. } | Action::Print { .. } => {
                action.target().into_iter().for_each(|target| state.forget(target.into()))
            }
            Action::Annotation(ref annotation) => self.analysis.annotate(state, annotation)?,
            Action::Call { .. } => unreachable!("calls are run with their block"),
        }
        Some(())
    }

    /// Makes way for a new object of the site, and gives its id.
    fn retire(&mut self, state: &mut State<'a>, site: SiteId) -> ObjectId {
        let object =
            self.analysis.context.object(Allocation { site, path: self.path, is_latest: true });
        self.analysis.doubt(state.retire(object));
        object
    }

    /// Whether its `Havoc` here gives a separate object of the caller's, and runs only once.
    fn is_argument(&self, target: VariableId) -> bool {
        let context = self.analysis.context;
        context.is_separate
            && context.program.variables[target].sort.is_pointer()
            && self.path == (Path { root: None, calls: 0 })
            && self.order.loops.values().all(Option::is_none)
    }

    fn leave(
        &self,
        mut state: State<'a>,
        value: Option<Term>,
        locals: &[VariableId],
    ) -> Option<State<'a>> {
        if let Some((result, value)) = self.result.zip(value) {
            let terms = &self.analysis.context.terms;
            // The result of a recursion often stays near a constant that it returns.
            if let Some(bits) = terms.value(value).filter(|_| self.analysis.summaries.is_some()) {
                self.analysis
                    .context
                    .add_threshold(result, signed(bits, terms.width(value).min(64)));
            }
            state.assign(result, value)?;
        }
        locals.iter().for_each(|&local| state.forget(local.into()));
        state.leave_frame(self.procedure, &self.plan.stack_sites, self.path);
        Some(state)
    }
}
