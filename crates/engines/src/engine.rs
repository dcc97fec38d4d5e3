//! What an engine is given, and what it does.

use std::any::Any;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use quod_interpreter::{Interpreter, Oracle};
use quod_ir::analysis::{Liveness, Order};
use quod_ir::{CheckId, ProcedureId, Program, Table, World};
use quod_ledger::{Goal, Ledger};
use quod_solver::{Backend, KeepGoing};

use crate::layout::Layout;
use crate::symbolic::{Cell, cells_of};
use crate::{CONCRETE, DEDUCTIVE};

pub trait Engine: Sync {
    /// As in `--engine`.
    fn name(&self) -> &'static str;

    /// The worlds that it works in, at an entry where they differ. Elsewhere it gets the first.
    fn worlds(&self) -> &'static [World];

    /// Its part of the processor's time, against that of the other engines.
    fn share(&self) -> u32;

    /// Whether it is of use on this program. The user may ask for it all the same.
    fn applies(&self, _: &Program) -> bool {
        true
    }

    /// Whether its proofs are deductions. It then wants all that is not proved outright.
    fn deduces(&self) -> bool {
        self.name() == DEDUCTIVE
    }

    /// How long the cheaper engines have an entry to themselves, unless they return sooner.
    fn delay(&self, _: &Program) -> Duration {
        Duration::ZERO
    }

    /// Whether the others wait, at each entry, until it calls [`Ledger::open_to_all`] or returns.
    /// Only concrete runs go on beside it.
    fn leads(&self, _: &Program) -> bool {
        false
    }

    /// Works until nothing is wanted, it can do no more, or it is told to stop.
    fn run(&self, task: &Task<'_>);
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// The user's bound on the rounds of each loop and the depth of recursion.
    pub unwind: Option<u32>,
    pub search: Search,
    pub backend: Backend,
    /// Whether proofs come from the user's annotations alone.
    pub as_written: bool,
    /// Whether the annotations are the point: only proofs that could be written down count, and
    /// the work goes on until it is known which annotations they need.
    pub wants_annotations: bool,
    /// Whether invariants are wanted even where no check is left for them.
    pub keeps_invariants: bool,
    /// The domains and the iteration that the user chose for `abstract`.
    pub domains: Option<crate::numeric::Settings>,
}

impl Options {
    /// Whether no proof counts but a deduction.
    pub fn only_deduces(self) -> bool {
        self.as_written || self.wants_annotations
    }

    /// Whether the user has set the bound or the order of the search, which only `bmc` follows.
    pub fn asks_for_bounded_search(self) -> bool {
        self.unwind.is_some() || self.search != Search::Automatic
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Search {
    /// Whatever decides soonest.
    #[default]
    Automatic,
    /// All paths at once, one more round at a time, so that a counterexample is a shortest one.
    Global,
    /// One path at a time.
    DepthFirst,
}

/// A program, and what engines derive from it once.
pub struct Subject<'p> {
    pub program: &'p Program,
    shapes: Table<ProcedureId, OnceLock<Shape>>,
    interpreter: OnceLock<Interpreter<'p>>,
    cells: OnceLock<Vec<Cell>>,
    layout: OnceLock<Arc<Layout>>,
    memos: OnceLock<Box<Memo>>,
    pub(crate) journal: Option<crate::watch::Journal>,
}

/// A list that only grows, with one value of each type.
struct Memo {
    value: Box<dyn Any + Send + Sync>,
    next: OnceLock<Box<Memo>>,
}

pub struct Shape {
    pub order: Order,
    pub liveness: Liveness,
}

/// One engine's work on one goal.
pub struct Task<'a> {
    pub engine: &'static str,
    pub subject: &'a Subject<'static>,
    pub goal: Goal,
    pub ledger: &'a Ledger,
    pub options: Options,
    /// To be called every millisecond or so: it blocks while other engines have their turn, and
    /// gives false when this one must stop.
    pub keep_going: KeepGoing,
}

impl<'p> Subject<'p> {
    pub fn new(program: &'p Program) -> Self {
        let shapes = program.procedures.map(|_| OnceLock::new());
        Self {
            program,
            shapes,
            interpreter: OnceLock::new(),
            cells: OnceLock::new(),
            layout: OnceLock::new(),
            memos: OnceLock::new(),
            journal: None,
        }
    }

    /// An engine's own state, which is kept across entries and restarts.
    pub fn memo<T: Default + Send + Sync + 'static>(&self) -> &T {
        let fresh = || Box::new(Memo { value: Box::new(T::default()), next: OnceLock::new() });
        let mut memo = self.memos.get_or_init(fresh);
        loop {
            match memo.value.downcast_ref() {
                Some(value) => return value,
                None => memo = memo.next.get_or_init(fresh),
            }
        }
    }

    pub fn shape(&self, procedure: ProcedureId) -> &Shape {
        self.shapes[procedure].get_or_init(|| Shape {
            order: Order::of(&self.program.procedures[procedure]),
            liveness: Liveness::of(self.program, procedure),
        })
    }

    pub(crate) fn layout(&self) -> &Arc<Layout> {
        self.layout.get_or_init(|| Arc::new(Layout::of(self.program)))
    }

    pub(crate) fn cells(&self) -> &[Cell] {
        self.cells.get_or_init(|| cells_of(self.program))
    }

    pub fn interpreter(&self) -> &Interpreter<'p> {
        self.interpreter.get_or_init(|| Interpreter::new(self.program))
    }
}

impl Task<'_> {
    pub fn wanted(&self) -> Vec<CheckId> {
        match self.engine {
            DEDUCTIVE => self.ledger.wanted_by_deduction(self.goal.entry),
            CONCRETE => self.ledger.wanted_by_runs(self.goal),
            _ => self.ledger.wanted(self.goal),
        }
    }

    /// Publishes that `checks` hold on every execution of the goal.
    pub fn prove(&self, checks: impl IntoIterator<Item = CheckId>) {
        self.ledger.prove(self.goal, checks, self.engine, None);
    }

    /// Replays the execution that `oracle` chooses, and publishes the checks that it breaks.
    /// Gives whether there were any.
    pub fn refute(&self, oracle: &mut dyn Oracle, steps: u64) -> bool {
        // Proved checks count too, so that a wrong proof shows up as a contradiction.
        let is_new = |check| !self.ledger.is_refuted(check);
        let interpreter = self.subject.interpreter();
        let oracle = &mut crate::wp::Judged { task: self, oracle };
        let replay = interpreter.replay(self.goal.entry, oracle, steps, &is_new, &*self.keep_going);
        let found = !replay.counterexamples.is_empty();
        for counterexample in replay.counterexamples {
            self.ledger.refute(counterexample, self.engine);
        }
        found
    }
}
