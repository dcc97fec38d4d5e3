//! Many small queries about the edges of one system.

use quod_logic::{Evaluator, Model, Term};
use quod_solver::{Answer, Solver};
use rustc_hash::FxHashMap;

use super::{LocationId, System};
use crate::Task;

/// The conflicts that one query may take.
const EFFORT: u32 = 10_000;
/// So many queries that are too hard use up the budget.
const MAX_FAILURES: u32 = 6;
const MAX_SOLVERS: u32 = 16;
/// A solver is replaced after this many queries, since the clauses of old ones slow it down.
const QUERIES_PER_SOLVER: u32 = 1_000;
const MAX_TERMS: usize = 2_000_000;

/// The edges from one location share most of their terms, and so share a solver.
pub struct Queries<'a> {
    pub task: &'a Task<'a>,
    pub system: &'a System,
    solvers: FxHashMap<u32, (Box<dyn Solver>, u32)>,
    left: u32,
    cost_of_failure: u32,
}

pub enum Reply {
    Possible(Evaluator<Model>),
    /// With conditions that are enough for that.
    Impossible(Vec<Term>),
}

impl<'a> Queries<'a> {
    pub fn new(task: &'a Task<'a>, system: &'a System, budget: u32) -> Self {
        Self {
            task,
            system,
            solvers: FxHashMap::default(),
            left: budget,
            cost_of_failure: budget / MAX_FAILURES,
        }
    }

    /// Whether replies say which conditions were needed. A solver's process does not.
    pub fn has_cores(&self) -> bool {
        !self.system.terms.table().has_unbounded()
    }

    /// Whether the conditions can all hold. `None` if that is too hard, the budget is spent, or the
    /// task must stop.
    pub fn ask(&mut self, about: LocationId, conditions: &[Term]) -> Option<Reply> {
        let (task, terms) = (self.task, &self.system.terms);
        if conditions.contains(&Term::FALSE) {
            return Some(Reply::Impossible(vec![Term::FALSE]));
        }
        self.left = self.left.checked_sub(1)?;
        if terms.count() > MAX_TERMS || !(task.keep_going)() {
            return None;
        }
        let is_embedded = self.has_cores();
        let start = || (quod_solver::start(task.options.backend, task.keep_going.clone()), 0);
        let key = if is_embedded { about.0 % MAX_SOLVERS } else { 0 };
        let entry = self.solvers.entry(key).or_insert_with(start);
        if entry.1 >= QUERIES_PER_SOLVER && is_embedded {
            *entry = start();
        }
        let (solver, uses) = entry;
        *uses += 1;
        match solver.check(terms, conditions, Some(EFFORT)) {
            Answer::Sat(model) => Some(Reply::Possible(Evaluator::new(model))),
            Answer::Unsat => Some(Reply::Impossible(match solver.core() {
                Some(core) => core.iter().map(|&at| conditions[at]).collect(),
                None => conditions.to_vec(),
            })),
            Answer::Unknown(_) => {
                self.left = self.left.saturating_sub(self.cost_of_failure);
                None
            }
        }
    }

    /// The same for a query that shares little with the others.
    pub fn ask_apart(&mut self, conditions: &[Term]) -> Option<Reply> {
        if !self.has_cores() {
            return self.ask(LocationId::START, conditions);
        }
        self.left = self.left.checked_sub(1)?;
        Queries::new(self.task, self.system, 1).ask(LocationId::START, conditions)
    }
}

impl Reply {
    pub fn model(self) -> Option<Evaluator<Model>> {
        match self {
            Reply::Possible(model) => Some(model),
            Reply::Impossible(_) => None,
        }
    }
}
