//! Finds the locations and their edges, and propagates constants between them.

use std::collections::{BTreeMap, BTreeSet};

use quod_ir::analysis::Order;
use quod_ir::{BlockId, CheckId, CheckKind, ProcedureId, Program, Table};
use quod_logic::{Symbol, Term, Terms};
use rustc_hash::{FxHashMap, FxHashSet};

use super::memory::Layout;
use super::path::Paths;
use super::symbols::Symbols;
use super::{Choice, Edge, Failure, Location, LocationId, System};
use crate::Task;
use crate::translate::Scope;

/// Statements walked, and values copied or merged.
const MAX_WORK: u64 = 30_000_000;
const MAX_TERMS: usize = 1_000_000;
const MAX_LOCATIONS: usize = 400;
const MAX_CONTEXTS: usize = 5_000;
const WORK_BETWEEN_POLLS: u64 = 5_000;

/// A statement in one context of calls.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Point {
    pub context: usize,
    pub block: BlockId,
    pub index: usize,
}

/// One inlined call.
pub struct Context {
    pub procedure: ProcedureId,
    pub call: Option<Point>,
}

/// What is found on the paths from one location.
#[derive(Default)]
pub struct Block {
    pub arrivals: BTreeMap<LocationId, Option<Paths>>,
    pub choices: Vec<Choice>,
    pub failures: Vec<(CheckId, Term, Term)>,
}

pub struct Builder<'a> {
    pub task: &'a Task<'a>,
    pub program: &'a Program,
    pub scope: Scope,
    pub wanted: FxHashSet<CheckId>,
    pub system: System,
    pub contexts: Vec<Context>,
    pub layout: Layout,
    pub block: Block,
    callees: FxHashMap<Point, usize>,
    points: Table<LocationId, Point>,
    locations: FxHashMap<Point, LocationId>,
    work: u64,
}

/// The value of each symbol at a location: a constant, or a term over the symbol itself.
type Values = BTreeMap<Symbol, Term>;

impl System {
    /// Without one, a system is a single edge, and other engines do better.
    pub fn has_loops(program: &Program) -> bool {
        program.procedures.values().any(|procedure| Order::of(procedure).has_loops())
    }

    /// For an engine that looks for failures and invariants, if the task is one for it.
    pub fn to_search(task: &Task<'_>) -> Option<System> {
        let is_safety = |&check: &CheckId| {
            let kind = task.subject.program.checks[check].kind;
            !matches!(kind, CheckKind::Termination | CheckKind::Lemma | CheckKind::Leak)
        };
        (!task.options.asks_for_bounded_search() && task.wanted().iter().any(is_safety))
            .then(|| System::of(task))?
    }

    /// The checks that are wanted, and that some failure is for.
    pub fn open_checks(&self, task: &Task<'_>) -> Vec<CheckId> {
        let failing: FxHashSet<_> = self.failures.iter().map(|failure| failure.check).collect();
        task.wanted().into_iter().filter(|check| failing.contains(check)).collect()
    }

    /// `None` if it would be too large, or the task must stop.
    pub fn of(task: &Task<'_>) -> Option<System> {
        let mut builder = Builder::new(task);
        // A cell needs its value from the start, so a pass that finds new ones is done again.
        loop {
            let cells = builder.layout.count();
            builder.explore()?;
            if builder.layout.count() == cells {
                builder.system.slice();
                return Some(builder.system);
            }
        }
    }
}

impl<'a> Builder<'a> {
    fn new(task: &'a Task<'a>) -> Self {
        let program = task.subject.program;
        let scope = Scope::of(program);
        let system = System {
            terms: Terms::new(),
            locations: Table::default(),
            edges: Vec::new(),
            failures: Vec::new(),
            has_recursion: false,
            symbols: Symbols::of_variables(program, &scope),
        };
        let harness = program.entries[task.goal.entry].harness;
        Builder {
            task,
            program,
            scope,
            wanted: task.wanted().into_iter().collect(),
            system,
            contexts: vec![Context { procedure: harness, call: None }],
            layout: Layout::default(),
            block: Block::default(),
            callees: FxHashMap::default(),
            points: Table::default(),
            locations: FxHashMap::default(),
            work: 0,
        }
    }

    /// Walks from each location until the values that it is reached with change no more.
    fn explore(&mut self) -> Option<()> {
        self.locations.clear();
        self.system.locations = Table::from_iter([Location::default()]);
        self.points = Table::from_iter([Point { context: 0, block: BlockId::START, index: 0 }]);
        let mut values = BTreeMap::from([(LocationId::START, self.initial_cells())]);
        let (mut pending, mut blocks) = (BTreeSet::from([LocationId::START]), BTreeMap::new());
        while let Some(from) = pending.pop_first() {
            let known = values[&from].iter().map(|(&symbol, &value)| (symbol, value));
            let paths = Paths { values: known.collect(), ..Paths::default() };
            match from {
                LocationId::START => _ = self.walk_call(0, paths)?,
                _ => self.walk_on(self.points[from], paths)?,
            }
            let block = std::mem::take(&mut self.block);
            for (&to, paths) in &block.arrivals {
                let joined = self.join(values.get(&to), paths.as_ref()?);
                if values.get(&to) != Some(&joined) {
                    values.insert(to, joined);
                    pending.insert(to);
                }
            }
            blocks.insert(from, block);
        }
        self.assemble(&values, blocks)
    }

    fn join(&self, before: Option<&Values>, paths: &Paths) -> Values {
        let terms = &self.system.terms;
        let symbols = paths.values.keys().chain(before.into_iter().flat_map(Values::keys));
        let joined = symbols.map(|&symbol| {
            let (any, new) = (self.system.term(symbol), self.value(paths, symbol));
            let old = before.map_or(new, |before| {
                before.get(&symbol).copied().unwrap_or_else(|| terms.constant(terms.sort(any), 0))
            });
            let agree = |a: Term, b: Term| a == b && terms.value(a).is_some();
            let value = if agree(old, new) {
                new
            } else if terms.sort(any).is_pointer()
                && agree(terms.object_of(old), terms.object_of(new))
            {
                terms.pointer(terms.object_of(new), terms.offset_of(any))
            } else {
                any
            };
            (symbol, value)
        });
        joined.collect()
    }

    fn assemble(
        &mut self,
        values: &BTreeMap<LocationId, Values>,
        blocks: BTreeMap<LocationId, Block>,
    ) -> Option<()> {
        for (&id, values) in values.iter().skip(1) {
            let terms = &self.system.terms;
            let (constants, state): (Vec<_>, Vec<_>) =
                values.iter().partition(|&(_, &value)| terms.value(value).is_some());
            let known = (constants.into_iter())
                .filter(|&(_, &value)| !matches!(terms.sort(value), quod_logic::Sort::Array))
                .map(|(&symbol, &value)| terms.eq(self.system.term(symbol), value));
            self.system.locations[id].known = known.collect();
            self.system.locations[id].state = state.into_iter().map(|(&it, _)| it).collect();
            self.system.locations[id].outer = self.outer_loop(self.points[id]);
        }
        let (mut edges, mut failures) = (Vec::new(), Vec::new());
        for (from, block) in blocks {
            self.spend(block.choices.len() * (block.arrivals.len() + block.failures.len()))?;
            let edge = |to, guard, defined, updates| {
                let (inputs, choices) = (Vec::new(), block.choices.clone());
                Edge { from, to, guard, defined, updates, inputs, choices, is_exact: true }
            };
            for (&to, paths) in &block.arrivals {
                let (paths, state) = (paths.as_ref()?, &self.system.locations[to].state);
                let updates = state.iter().map(|&it| (it, self.value(paths, it))).collect();
                edges.push(edge(to, paths.guard.term(), paths.defined.term(), updates));
            }
            for &(check, guard, defined) in &block.failures {
                failures.push(Failure { check, edge: edge(from, guard, defined, Vec::new()) });
            }
        }
        (self.system.edges, self.system.failures) = (edges, failures);
        Some(())
    }

    /// The heads of the loops around `point`, from the innermost, through its callers too.
    pub fn loops_around(&self, point: Point) -> impl Iterator<Item = Point> {
        let calls = std::iter::successors(Some(point), |at| self.contexts[at.context].call);
        calls.flat_map(|Point { context, block, .. }| {
            let order = &self.task.subject.shape(self.contexts[context].procedure).order;
            let position = order.position[block];
            (order.blocks[..=position as usize].iter().rev())
                .filter(move |&&head| order.loops[head].is_some_and(|it| position < it.end))
                .map(move |&block| Point { context, block, index: 0 })
        })
    }

    fn outer_loop(&self, head: Point) -> Option<LocationId> {
        self.loops_around(head).skip(1).find_map(|outer| self.locations.get(&outer).copied())
    }

    pub fn location(&mut self, head: Point) -> Option<LocationId> {
        let id = *self.locations.entry(head).or_insert_with(|| {
            self.points.push(head);
            let head = Some((self.contexts[head.context].procedure, head.block));
            self.system.locations.push(Location { head, ..Location::default() })
        });
        (self.points.len() <= MAX_LOCATIONS).then_some(id)
    }

    pub fn context_of(&mut self, call: Point, procedure: ProcedureId) -> Option<usize> {
        let context = *self.callees.entry(call).or_insert_with(|| {
            self.contexts.push(Context { procedure, call: Some(call) });
            self.contexts.len() - 1
        });
        (self.contexts.len() <= MAX_CONTEXTS).then_some(context)
    }

    pub fn value(&self, paths: &Paths, symbol: Symbol) -> Term {
        let zero = || self.system.terms.constant(self.system.symbols.meaning(symbol).sort, 0);
        paths.values.get(&symbol).copied().unwrap_or_else(zero)
    }

    pub fn spend(&mut self, work: usize) -> Option<()> {
        let before = self.work;
        self.work += work as u64;
        let is_due = before / WORK_BETWEEN_POLLS != self.work / WORK_BETWEEN_POLLS;
        let fits = self.work <= MAX_WORK && self.system.terms.count() <= MAX_TERMS;
        (fits && (!is_due || (self.task.keep_going)())).then_some(())
    }
}
