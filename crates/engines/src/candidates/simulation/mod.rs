//! Rough executions, which supply states for guesses to be tried on.
//!
//! The interpreter judges counterexamples, so it must be exact. This need not be, and so it can do
//! what the interpreter may not: shrink a program's large sizes, start at any contract, search for an
//! effect that meets a callee's contract, and go on from a state that has been copied and changed.

mod actions;
mod choices;
mod evaluate;
mod machine;
mod memory;
mod quantifiers;
mod scale;
mod terms;
mod world;

use std::cell::{Cell, RefCell};

use quod_ir::{FunctionId, ProcedureId, Program, Table, VariableId};
use rustc_hash::FxHashMap;

use super::expr::Theory;
use crate::Task;
pub use machine::{Event, Machine, Place};
pub use memory::{Value, bytes_of};
use scale::Scale;

/// The work between two calls of `keep_going`.
const PACE: u64 = 20_000;

/// What all executions of one program share.
pub struct Simulator<'t> {
    pub task: &'t Task<'t>,
    pub program: &'t Program,
    pub theory: Theory<'t>,
    /// Where each variable is among the globals, or among its procedure's locals.
    slots: Table<VariableId, usize>,
    local_counts: Table<ProcedureId, usize>,
    global_count: usize,
    scale: Scale,
    /// The size in bytes that memory is most often accessed in.
    word_size: i64,
    /// The small constants of the code and the annotations.
    pub constants: Vec<i128>,
    /// Whether arguments may be large, since small ones have reached no loop.
    pub is_bold: Cell<bool>,
    /// The values of functions of integers alone, some of which take exponential time without.
    memo: RefCell<FxHashMap<(FunctionId, Vec<i128>), i128>>,
    work: Cell<u64>,
    next_pause: Cell<u64>,
    is_stopped: Cell<bool>,
}

impl<'t> Simulator<'t> {
    /// `procedures` are those that may be run.
    pub fn new(task: &'t Task<'t>, procedures: &[ProcedureId]) -> Self {
        let program = task.subject.program;
        let (mut local_counts, mut global_count) = (program.procedures.map(|_| 0), 0);
        let slots = program.variables.map(|variable| {
            let count = variable.owner.map_or(&mut global_count, |it| &mut local_counts[it]);
            *count += 1;
            *count - 1
        });
        let (word_size, constants) = choices::survey(program, procedures);
        Simulator {
            task,
            program,
            theory: Theory::new(program),
            slots,
            local_counts,
            global_count,
            scale: Scale::of(task, procedures),
            word_size,
            constants,
            is_bold: Cell::new(false),
            memo: RefCell::default(),
            work: Cell::new(0),
            next_pause: Cell::new(0),
            is_stopped: Cell::new(false),
        }
    }

    /// About how many operators have been evaluated: a clock that is the same on every machine.
    pub fn work(&self) -> u64 {
        self.work.get()
    }

    pub fn spend(&self, work: u64) {
        self.work.set(self.work.get() + work);
    }

    /// Whether there is leave to go on, and the clock has not reached `limit`.
    pub fn has_time(&self, limit: u64) -> bool {
        if self.work() >= self.next_pause.get() && !self.is_stopped.get() {
            self.next_pause.set(self.work() + PACE);
            self.is_stopped.set(!(self.task.keep_going)());
        }
        !self.is_stopped.get() && self.work() < limit
    }
}
