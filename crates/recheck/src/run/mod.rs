//! Executes an entry symbolically, as a plan says, and collects the ways in which the plan could be wrong.
//!
//! Take a real execution up to the first point where it breaks a duty. Each fact that is assumed
//! before that point was claimed there, so the execution is one of those that are collected.

mod calls;
mod claims;
mod loops;
mod state;
mod statements;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

pub use claims::falls;
use quod_ir::analysis::{Loop, Order};
use quod_ir::{BlockId, CheckId, Exit, ProcedureId, Program, Table, VariableId};
use rustc_hash::FxHashMap;
use state::{Slots, State};

use crate::facts::Vocabulary;
use crate::memory::{Memory, Space};
use crate::plan::{Duty, Plan, Site};
use crate::smt::{Expr, Exprs, Sexp};
use crate::terms::Value;

#[derive(Clone, Copy)]
pub struct Limits<'a> {
    pub steps: u64,
    pub expressions: usize,
    pub keep_going: &'a dyn Fn() -> bool,
}

/// The limits were reached within these cycles, of which the outermost is first.
#[derive(Debug)]
pub struct TooLong(pub Vec<Site>);

#[derive(Default)]
pub struct Obligations {
    /// The plan is right if none of them can happen.
    pub violations: Vec<Violation>,
    pub steps: Vec<Step>,
}

#[derive(Clone, Copy)]
pub struct Violation {
    pub duty: Duty,
    /// The cycle whose bound is passed.
    pub site: Option<Site>,
    /// The position of the fact that fails.
    pub fact: Option<usize>,
    pub condition: Expr,
}

/// A round or a nested call, with the numbers of the ranking function before and after it.
pub struct Step {
    pub site: Site,
    pub guard: Expr,
    pub numbers: Vec<[Expr; 2]>,
}

type Outcome<T> = Result<T, TooLong>;

struct Executor<'a> {
    program: &'a Program,
    exprs: &'a Exprs,
    space: &'a Space<'a>,
    plan: &'a Plan,
    claims_leaks: bool,
    claims_termination: bool,
    layouts: Table<ProcedureId, Option<Rc<Layout>>>,
    facts: FxHashMap<&'a str, Option<Sexp>>,
    /// What each loop has been seen to change.
    frames: FxHashMap<Site, loops::Frame>,
    /// The values of terms, each with the number of the evaluation that made it.
    evaluated: (u64, Vec<(u64, Value)>),
    stack: Vec<Activation>,
    cycles: Vec<Site>,
    /// Whether checks are assumed, as they are in the hypothesis of k-induction.
    is_hypothesis: bool,
    /// How often something may have become unwritten.
    copies: u64,
    found: Obligations,
}

/// The order only says which block to take next. A state that it leaves behind is an error.
struct Layout {
    order: Order,
    /// For each position, the loops around it, from the outermost.
    loops: Vec<Vec<Loop>>,
    /// The globals, and then its locals.
    variables: Vec<VariableId>,
    zeroes: Rc<Vec<Value>>,
    vocabulary: Vocabulary,
}

struct Activation {
    procedure: ProcedureId,
    layout: Rc<Layout>,
    /// Without its memory, unless a fact may need that.
    start: Option<State>,
    guard: Expr,
    /// How many calls of the procedure are active that depend on an input.
    nesting: u32,
    /// The objects that the caller's variables keep.
    roots: Vec<Expr>,
    flow: Flow,
    /// Whether objects of its stack, from earlier rounds of a loop, may be among those outside.
    has_stack_outside: bool,
}

#[derive(Default)]
struct Flow {
    /// By the position of their block.
    waiting: BTreeMap<u32, Vec<State>>,
    returned: Vec<State>,
}

pub fn obligations(
    program: &Program,
    exprs: &Exprs,
    plan: &Plan,
    limits: Limits<'_>,
) -> Result<Obligations, TooLong> {
    let (space, entry) = (&Space::new(program, exprs, limits), &program.entries[plan.entry]);
    let leaks = BTreeSet::<CheckId>::from_iter(program.sites.values().filter_map(|it| it.leak));
    let mut executor = Executor {
        program,
        exprs,
        space,
        plan,
        claims_leaks: !leaks.is_disjoint(&plan.checks),
        claims_termination: plan.claims_termination(program),
        layouts: program.procedures.map(|_| None),
        facts: FxHashMap::default(),
        frames: FxHashMap::default(),
        evaluated: (0, vec![(0, Expr::FALSE.into()); program.terms.count()]),
        stack: Vec::new(),
        cycles: Vec::new(),
        is_hypothesis: false,
        copies: 0,
        found: Obligations::default(),
    };
    let globals = program.variables.values().filter(|it| it.owner.is_none());
    let state = State {
        guard: Expr::TRUE,
        slots: Rc::new(Slots::of(program)),
        locals: Rc::default(),
        globals: Rc::new(globals.map(|it| Value::zero(exprs, it.sort)).collect()),
        memory: Memory::initial(space, entry.initial_statics),
        snapshots: BTreeMap::new(),
    };
    if let Some((last, _)) = executor.call(entry.harness, Vec::new(), state)? {
        executor.end(&last, Expr::TRUE, true);
    }
    executor.go_on()?;
    Ok(executor.found)
}

impl Executor<'_> {
    fn go_on(&self) -> Outcome<()> {
        if self.space.is_exhausted() { Err(TooLong(self.cycles.clone())) } else { Ok(()) }
    }

    fn layout(&mut self, procedure: ProcedureId) -> Rc<Layout> {
        let (program, exprs) = (self.program, self.exprs);
        let make = || {
            let order = Order::of(&program.procedures[procedure]);
            let mut loops = vec![Vec::new(); order.blocks.len()];
            for range in order.blocks.iter().filter_map(|&it| order.loops[it]) {
                (range.start..range.end).for_each(|position| loops[position as usize].push(range));
            }
            let owned_by = |owner| program.variables.iter().filter(move |it| it.1.owner == owner);
            let variables =
                owned_by(None).chain(owned_by(Some(procedure))).map(|it| it.0).collect();
            let mut zeroes =
                Vec::from_iter(owned_by(Some(procedure)).map(|it| Value::zero(exprs, it.1.sort)));
            // The last place is for the result.
            zeroes
                .extend(program.procedures[procedure].result.map(|sort| Value::zero(exprs, sort)));
            Rc::new(Layout {
                order,
                loops,
                variables,
                zeroes: Rc::new(zeroes),
                vocabulary: Vocabulary::of(program, procedure),
            })
        };
        self.layouts[procedure].get_or_insert_with(make).clone()
    }

    fn active(&mut self) -> &mut Activation {
        self.stack.last_mut().expect("a procedure is running")
    }

    fn send(&mut self, block: BlockId, state: State) {
        if state.guard != Expr::FALSE {
            let active = self.active();
            active.flow.waiting.entry(active.layout.order.position[block]).or_default().push(state);
        }
    }

    fn take(&mut self, position: u32) -> Option<State> {
        let states = self.active().flow.waiting.remove(&position)?;
        State::join(self.space, states)
    }

    /// Runs what waits at these positions.
    fn run_range(&mut self, mut from: u32, end: u32) -> Outcome<()> {
        let layout = self.active().layout.clone();
        while let Some(position) =
            self.active().flow.waiting.range(from..end).next().map(|it| *it.0)
        {
            if let Some(&range) = layout.loops[position as usize].iter().find(|it| it.start >= from)
            {
                self.run_loop(range)?;
                from = range.end;
            } else if let Some(state) = self.take(position) {
                self.run_block(layout.order.blocks[position as usize], state)?;
                from = position + 1;
            }
        }
        Ok(())
    }

    fn run_block(&mut self, id: BlockId, mut state: State) -> Outcome<()> {
        let (program, exprs) = (self.program, self.exprs);
        let block = &program.procedures[self.active().procedure].blocks[id];
        self.space.spend(1 + block.statements.len() as u64);
        self.go_on()?;
        if state.guard == Expr::FALSE {
            return Ok(());
        }
        for statement in &block.statements {
            match self.execute(&statement.action, state)? {
                Some(next) if next.guard != Expr::FALSE => state = next,
                _ => return Ok(()),
            }
        }
        match (block.exit, block.exit.term().map(|it| self.value(&state, it))) {
            (Exit::Goto(next), _) => self.send(next, state),
            (Exit::Branch { then, otherwise, .. }, condition) => {
                match condition.map_or(Expr::TRUE, |it| it.plain) {
                    Expr::TRUE => self.send(then, state),
                    Expr::FALSE => self.send(otherwise, state),
                    condition => {
                        self.send(
                            then,
                            State { guard: exprs.and(state.guard, condition), ..state.clone() },
                        );
                        self.send(
                            otherwise,
                            State { guard: exprs.and(state.guard, exprs.not(condition)), ..state },
                        );
                    }
                }
            }
            (Exit::Return(_), result) => {
                if let Some((result, place)) =
                    result.zip(Rc::make_mut(&mut state.locals).last_mut())
                {
                    *place = result;
                }
                self.active().flow.returned.push(state);
            }
            (Exit::Stop(_), _) => self.end(&state, Expr::TRUE, true),
        }
        Ok(())
    }
}
