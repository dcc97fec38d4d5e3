//! A set of executions at one point of a procedure.

use std::collections::BTreeMap;
use std::rc::Rc;

use quod_ir::{Program, SnapshotId, Table, VariableId};

use crate::facts::Moment;
use crate::memory::{Memory, Space};
use crate::smt::{Expr, Op};
use crate::terms::Value;

/// For each variable, whether it is a global, and its place among those or among its procedure's.
pub struct Slots(Table<VariableId, (bool, usize)>);

#[derive(Clone)]
pub struct State {
    /// A chain of conjunctions, with the latest condition outermost.
    pub guard: Expr,
    pub slots: Rc<Slots>,
    pub locals: Rc<Vec<Value>>,
    pub globals: Rc<Vec<Value>>,
    pub memory: Memory,
    pub snapshots: BTreeMap<SnapshotId, Memory>,
}

impl Slots {
    pub fn of(program: &Program) -> Self {
        let mut counts = BTreeMap::new();
        Self(program.variables.map(|it| {
            (it.owner.is_none(), *counts.entry(it.owner).and_modify(|it| *it += 1).or_insert(0))
        }))
    }
}

impl Moment for State {
    fn variable(&self, id: VariableId) -> Value {
        let (is_global, slot) = self.slots.0[id];
        if is_global { self.globals[slot] } else { self.locals[slot] }
    }

    fn memory(&self) -> &Memory {
        &self.memory
    }
}

impl State {
    pub fn set(&mut self, id: VariableId, value: Value) {
        let (is_global, slot) = self.slots.0[id];
        Rc::make_mut(if is_global { &mut self.globals } else { &mut self.locals })[slot] = value;
    }

    pub fn assume(&mut self, space: &Space<'_>, condition: Expr) {
        self.guard = space.exprs.and(self.guard, condition);
    }

    /// No execution may be in two of them. The latest are the most alike, so they are joined first.
    pub fn join(space: &Space<'_>, states: Vec<State>) -> Option<State> {
        states.into_iter().rev().reduce(|later, earlier| later.merge(space, earlier))
    }

    fn merge(mut self, space: &Space<'_>, other: State) -> State {
        // A join may find that neither side has an execution.
        if self.guard == Expr::FALSE {
            return other;
        } else if other.guard == Expr::FALSE {
            return self;
        }
        let exprs = space.exprs;
        let (mut guards, mut rests) = ([self.guard, other.guard], [Expr::TRUE; 2]);
        while guards[0] != guards[1] {
            let later = usize::from(guards[1] > guards[0]);
            let [before, last] =
                exprs.parts(guards[later], Op::And).unwrap_or([Expr::TRUE, guards[later]]);
            (guards[later], rests[later]) = (before, exprs.and(last, rests[later]));
            space.spend(1);
        }
        self.guard = exprs.and(guards[0], exprs.or(rests[0], rests[1]));
        // Where the two part at a branch, its condition tells them apart.
        let first = |rest| exprs.parts(rest, Op::And).map_or(rest, |[first, _]| first);
        let is_branch = first(rests[0]) == exprs.not(first(rests[1]));
        let is_own = if is_branch { first(rests[0]) } else { rests[0] };
        for (own, theirs) in
            [(&mut self.locals, &other.locals), (&mut self.globals, &other.globals)]
        {
            if !Rc::ptr_eq(own, theirs) {
                space.spend(theirs.len() as u64 / 8);
                for (own, &theirs) in Rc::make_mut(own).iter_mut().zip(&**theirs) {
                    *own = Value::choose(exprs, is_own, *own, theirs);
                }
            }
        }
        self.memory.merge(space, is_own, &other.memory);
        self.snapshots.retain(|id, own| {
            other.snapshots.get(id).map(|theirs| own.merge(space, is_own, theirs)).is_some()
        });
        self
    }
}
