//! The order of the symbolic execution: blocks in weak topological order, so that all the paths to
//! one are merged before it runs.

use std::collections::BTreeMap;

use quod_ir::analysis::Loop;
use quod_ir::{BlockId, CheckId, Exit, ProcedureId, Program, Repetition, SiteId};
use quod_logic::{Term, Terms};
use rustc_hash::FxHashMap;

use super::cycles::{Frames, Head};
use super::memory::{Cell, Loaded, Node};
use super::ranges::Ranges;
use super::state::{RESULT, State};
use super::{Choice, Cycle, Symbols};
use crate::Task;

/// In statements, about.
const MAX_WORK: usize = 400_000;
const WORK_BETWEEN_POLLS: usize = 200;
/// Of calls, loops and the nodes of memory together, each of which takes some of the stack.
const MAX_NESTING: usize = 3_000;

pub struct Walk<'a> {
    pub task: &'a Task<'a>,
    pub program: &'a Program,
    pub symbols: &'a Symbols,
    pub terms: &'a Terms,
    pub frames: &'a mut Frames,
    pub cycles: Vec<Cycle>,
    pub heads: Vec<Head<'a>>,
    /// The cycles and the calls that are being executed, outermost first.
    pub active: Vec<usize>,
    pub calls: Vec<ProcedureId>,
    /// Each with its epoch.
    pub nodes: Vec<(Node, u32)>,
    pub loads: FxHashMap<(usize, Cell), Loaded>,
    pub constant_stores: Vec<Cell>,
    /// Where the allocated objects are from.
    pub objects: Vec<SiteId>,
    pub switches: BTreeMap<CheckId, Term>,
    pub choices: Vec<Choice>,
    pub nesting: usize,
    work: usize,
    has_given_up: bool,
}

/// The states that wait in one call: before each block by its position, and then at the return.
struct Waiting<'a> {
    procedure: ProcedureId,
    states: Vec<Vec<State<'a>>>,
}

impl<'a> Walk<'a> {
    pub fn entry(
        task: &'a Task<'a>,
        symbols: &'a Symbols,
        frames: &'a mut Frames,
    ) -> Option<Walk<'a>> {
        let program = task.subject.program;
        let mut walk = Walk {
            task,
            program,
            symbols,
            terms: &symbols.terms,
            frames,
            cycles: Vec::new(),
            heads: Vec::new(),
            active: Vec::new(),
            calls: Vec::new(),
            nodes: vec![(Node::Start, 0)],
            loads: FxHashMap::default(),
            constant_stores: Vec::new(),
            objects: Vec::new(),
            switches: BTreeMap::new(),
            choices: Vec::new(),
            nesting: 0,
            work: 0,
            has_given_up: false,
        };
        walk.body(program.entries[task.goal.entry].harness, walk.start())?;
        walk.follow_cells();
        (!walk.has_given_up).then_some(walk)
    }

    pub fn start(&self) -> State<'a> {
        State {
            guard: Vec::new(),
            ranges: Ranges::new(self.symbols),
            variables: BTreeMap::new(),
            memory: 0,
        }
    }

    /// `None` once the walk is given up.
    pub fn work(&mut self, amount: usize) -> Option<()> {
        let is_due = self.work % WORK_BETWEEN_POLLS + amount >= WORK_BETWEEN_POLLS;
        self.work += amount;
        self.has_given_up = self.has_given_up
            || self.work > MAX_WORK
            || self.nesting > MAX_NESTING
            || is_due && !(self.task.keep_going)();
        (!self.has_given_up).then_some(())
    }

    /// The state at the procedure's return, if some execution gets there.
    pub fn body(&mut self, procedure: ProcedureId, state: State<'a>) -> Option<Option<State<'a>>> {
        let count = self.task.subject.shape(procedure).order.blocks.len();
        let mut waiting = Waiting { procedure, states: vec![Vec::new(); count + 1] };
        waiting.states[0].push(state);
        self.calls.push(procedure);
        self.blocks(&mut waiting, 0, count as u32)?;
        self.calls.pop();
        Some(self.take(&mut waiting, count as u32))
    }

    fn blocks(&mut self, waiting: &mut Waiting<'a>, mut position: u32, end: u32) -> Option<()> {
        let order = &self.task.subject.shape(waiting.procedure).order;
        self.nesting += 1;
        while position < end {
            let block = order.blocks[position as usize];
            if let Some(range) = order.loops[block] {
                self.repetition(waiting, block, range)?;
            } else if let Some(state) = self.take(waiting, position) {
                self.block(waiting, block, state)?;
            }
            position = order.loops[block].map_or(position + 1, |range| range.end);
        }
        self.nesting -= 1;
        Some(())
    }

    fn repetition(&mut self, waiting: &mut Waiting<'a>, head: BlockId, range: Loop) -> Option<()> {
        // Executions that enter past the head run until they reach it.
        if waiting.states[range.start as usize + 1..range.end as usize]
            .iter()
            .any(|it| !it.is_empty())
        {
            self.blocks(waiting, range.start + 1, range.end)?;
        }
        let Some(entered) = self.take(waiting, range.start) else { return Some(()) };
        let (cycle, general) = self.open(Repetition::Loop(waiting.procedure, head), entered);
        self.block(waiting, head, general)?;
        self.blocks(waiting, range.start + 1, range.end)?;
        let back = self.take(waiting, range.start);
        self.close(cycle, back);
        Some(())
    }

    fn block(
        &mut self,
        waiting: &mut Waiting<'a>,
        id: BlockId,
        mut state: State<'a>,
    ) -> Option<()> {
        let (table, shape) = (&self.program.terms, self.task.subject.shape(waiting.procedure));
        let block = &self.program.procedures[waiting.procedure].blocks[id];
        for statement in &block.statements {
            self.work(1)?;
            let Some(next) = self.perform(state, &statement.action)? else { return Some(()) };
            state = next;
        }
        self.work(1 + (state.ranges.size() + state.variables.len()) / 16)?;
        let mut jump = |target: BlockId, mut state: State<'a>| {
            let (variables, live) = (&self.program.variables, shape.liveness.at_start(target));
            state.variables.retain(|&id, _| {
                variables[id].owner != Some(waiting.procedure) || live.contains(id)
            });
            waiting.states[shape.order.position[target] as usize].push(state)
        };
        match block.exit {
            Exit::Goto(target) => jump(target, state),
            Exit::Branch { condition, then, otherwise } => {
                let holds = state.evaluate(table, condition).term;
                for (truth, target, mut arm) in
                    [(true, then, state.clone()), (false, otherwise, state)]
                {
                    if arm.restrict(if truth { holds } else { self.terms.not(holds) }) {
                        arm.learn(table, condition, truth);
                        jump(target, arm);
                    }
                }
                self.note_condition(holds);
            }
            Exit::Return(value) => {
                let value = value.map(|value| state.evaluate(table, value));
                state
                    .variables
                    .retain(|&id, _| self.program.variables[id].owner != Some(waiting.procedure));
                state.variables.extend(value.map(|value| (RESULT, value)));
                waiting.states[shape.order.blocks.len()].push(state);
            }
            Exit::Stop(_) => {}
        }
        Some(())
    }

    pub fn note_condition(&mut self, condition: Term) {
        self.active.iter().for_each(|&cycle| self.cycles[cycle].conditions.push(condition));
    }

    fn take(&mut self, waiting: &mut Waiting<'a>, position: u32) -> Option<State<'a>> {
        self.join(std::mem::take(&mut waiting.states[position as usize]))
    }

    /// Those that parted last are joined first, so that their conditions cancel.
    pub fn join(&mut self, mut states: Vec<State<'a>>) -> Option<State<'a>> {
        states.sort_by(|a, b| a.guard.cmp(&b.guard));
        let shared = |pair: &[State<'a>]| {
            pair[0].guard.iter().zip(&pair[1].guard).take_while(|(a, b)| a == b).count()
        };
        let mut depths: Vec<_> = states.windows(2).map(shared).collect();
        while let Some(at) = (0..depths.len()).max_by_key(|&at| depths[at]) {
            depths.remove(at);
            let other = states.remove(at + 1);
            self.work(1 + (other.ranges.size() + other.variables.len()) / 16)?;
            let (selector, ours) = (states[at].join(&other), states[at].memory);
            if ours != other.memory {
                states[at].memory =
                    self.add_node(Node::Join { selector, ours, theirs: other.memory });
            }
        }
        states.pop()
    }
}
