//! The executor: its settings, and the bookkeeping that all its parts share.

use std::sync::Arc;

use quod_ir::{CheckId, CheckKind, ProcedureId, Program, Table};
use quod_logic::{Sort, Term, Terms};
use rustc_hash::FxHashMap;

use super::control::Activation;
use super::evaluate::Translations;
use super::generalise::Frames;
use super::guesses::Hypotheses;
use super::memory::{Callers, Memory};
use super::names::{Names, Place};
use super::state::State;
use super::unrolling::{Condition, Domain, Meaning, Obligation, Unrolling};
use crate::layout::Layout;
use crate::{Subject, Task};

/// With what hangs on each term, this is about 500 MB.
const MAX_TERMS: usize = 4_000_000;
/// How much work passes between two calls of `keep_going`.
const WORK_BETWEEN_POLLS: u64 = 4096;
/// The work of building a term that is not a constant, against that of a concrete statement.
pub(super) const SYMBOLIC_WORK: u64 = 16;

/// What the unrollings of one engine share.
pub struct Workspace {
    pub terms: Terms,
    pub(super) names: Names,
    pub(super) layout: Arc<Layout>,
}

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The rounds of each loop, and the depth of each recursion.
    pub rounds: u32,
    /// Until this much work is done, a round that no execution leaves is not counted.
    pub free_work: u64,
    /// After this much work, no further round is begun.
    pub max_work: u64,
}

pub enum Strategy<'a> {
    /// Follow both arms of each branch, and merge paths where they meet.
    Merge,
    /// As `Merge`, with some inputs fixed: each to the `low` of its domain.
    Case(&'a [Domain]),
    /// Follow one path. Given a branch, the guard and its condition, the function picks an arm.
    Path(&'a mut dyn FnMut(crate::watch::Point, Term, Term) -> bool),
    /// As `Merge`, but past its rounds a loop is generalised rather than cut. With no
    /// rounds, that happens as it is entered.
    Induction { frames: &'a mut Frames, hypotheses: &'a Hypotheses<'a> },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    Interrupted,
    TooLarge,
}

pub struct Executor<'a> {
    pub(super) task: &'a Task<'a>,
    pub(super) program: &'a Program,
    pub(super) workspace: &'a Workspace,
    pub(super) terms: &'a Terms,
    pub(super) limits: Limits,
    pub(super) strategy: Strategy<'a>,
    pub(super) memory: Memory<'a>,
    pub(super) place: Place,
    pub(super) stack: Vec<Activation<'a>>,
    /// For each procedure, the positions in `stack` of its activations.
    pub(super) active: FxHashMap<ProcedureId, Vec<usize>>,
    pub(super) translations: Translations,
    /// How many induction hypotheses are being executed. In those, checks are only assumed.
    pub(super) hypotheses: u32,
    /// The arguments of the outermost call of each summarised procedure that is under way.
    pub(super) outermost: FxHashMap<ProcedureId, Vec<Term>>,
    pub(super) wants_leaks: bool,
    pub(super) out: Unrolling,
    wanted: Table<CheckId, bool>,
    next_poll: u64,
}

impl Workspace {
    pub fn new(subject: &Subject<'_>) -> Self {
        Self { terms: Terms::new(), names: Names::default(), layout: subject.layout().clone() }
    }
}

impl<'a> Executor<'a> {
    /// Executes the task's entry, with obligations for the `wanted` checks.
    pub fn unroll(
        task: &'a Task<'a>,
        workspace: &'a Workspace,
        wanted: &[CheckId],
        limits: Limits,
        strategy: Strategy<'a>,
    ) -> Result<Unrolling, Halt> {
        let program = task.subject.program;
        let mut is_wanted = program.checks.map(|_| false);
        wanted.iter().for_each(|&check| is_wanted[check] = true);
        let generalises = matches!(strategy, Strategy::Induction { .. });
        let mut executor = Executor {
            task,
            program,
            workspace,
            terms: &workspace.terms,
            limits,
            strategy,
            memory: Memory::new(program, workspace, task.goal, generalises),
            place: Place::default(),
            stack: Vec::new(),
            active: FxHashMap::default(),
            translations: Translations::default(),
            hypotheses: 0,
            outermost: FxHashMap::default(),
            wants_leaks: wanted.iter().any(|&check| program.checks[check].kind == CheckKind::Leak),
            out: Unrolling::default(),
            wanted: is_wanted,
            next_poll: 0,
        };
        if let Strategy::Induction { frames, .. } = &executor.strategy
            && frames.avoids_callers
        {
            executor.memory.callers = Callers::Outside;
        }
        let harness = program.entries[task.goal.entry].harness;
        if let Some((state, _)) = executor.invoke(State::default(), harness, &[])? {
            executor.judge_leaks(&state);
        }
        if let Strategy::Induction { frames, .. } = &mut executor.strategy
            && executor.memory.callers == Callers::Void
        {
            **frames = Frames::without_callers();
        }
        if executor.memory.is_too_deep {
            return Err(Halt::TooLarge);
        }
        let work = executor.work();
        let is_generalised = executor.out.has_induction_step || executor.memory.is_loose;
        Ok(Unrolling {
            work,
            is_generalised,
            is_inexact: executor.out.is_inexact || executor.memory.is_vague,
            census: executor.memory.into_census(),
            ..executor.out
        })
    }

    /// An unrolling for induction, with `frames` grown until they cover its loops.
    pub fn unroll_generally(
        task: &Task<'_>,
        workspace: &Workspace,
        wanted: &[CheckId],
        limits: Limits,
        hypotheses: &Hypotheses<'_>,
        frames: &mut Frames,
    ) -> Result<Unrolling, Halt> {
        loop {
            let strategy = Strategy::Induction { frames, hypotheses };
            let unrolling = Executor::unroll(task, workspace, wanted, limits, strategy)?;
            if !std::mem::take(&mut frames.grew) {
                return Ok(unrolling);
            }
        }
    }

    pub(super) fn work(&self) -> u64 {
        self.out.work + self.memory.work * SYMBOLIC_WORK
    }

    /// Counts a statement, and now and then looks at the clock and the memory.
    pub(super) fn step(&mut self) -> Result<(), Halt> {
        if self.memory.is_too_deep {
            return Err(Halt::TooLarge);
        }
        self.out.steps += 1;
        self.out.work += 1;
        if self.work() >= self.next_poll {
            self.next_poll = self.work() + WORK_BETWEEN_POLLS;
            if !(self.task.keep_going)() {
                return Err(Halt::Interrupted);
            }
            if self.terms.count() + self.memory.footprint() + self.out.choices.len() > MAX_TERMS {
                return Err(Halt::TooLarge);
            }
        }
        Ok(())
    }

    pub(super) fn fresh(&mut self, sort: Sort) -> Term {
        let names = &self.workspace.names;
        names.symbol(self.terms, self.place.fresh(names), sort)
    }

    pub(super) fn is_judged(&self, check: CheckId) -> bool {
        self.hypotheses == 0 && self.wanted[check]
    }

    /// The executions of `state` in which `condition` holds, which are left to be decided.
    pub(super) fn condition(&mut self, state: &State, condition: Term) -> Condition {
        for domain in &mut self.out.domains {
            let bounds = state.facts.bounds(self.terms, domain.symbol);
            (domain.low, domain.high) = (domain.low.min(bounds.low), domain.high.max(bounds.high));
        }
        Condition {
            coarse: self.terms.and(state.guard.term(), condition),
            rest: self.terms.and(state.survived, self.memory.layout()),
        }
    }

    pub(super) fn oblige(&mut self, state: &State, check: CheckId, when: Term, meaning: Meaning) {
        if when != Term::FALSE && self.is_judged(check) {
            let mut condition = self.condition(state, when);
            if self.program.checks[check].kind.needs_precondition() {
                // After a wrong call it is not refuted; nor is it proved, since other proofs use it.
                let mut unjudged = condition;
                unjudged.rest = self.terms.and(condition.rest, self.terms.not(state.conforms));
                if unjudged.rest != Term::FALSE {
                    let meaning = Meaning::Inexact;
                    self.out.obligations.push(Obligation { check, condition: unjudged, meaning });
                }
                condition.rest = self.terms.and(condition.rest, state.conforms);
            }
            self.out.obligations.push(Obligation { check, condition, meaning });
        }
    }

    pub(super) fn cut(&mut self, state: &State) {
        let condition = self.condition(state, Term::TRUE);
        self.out.cuts.push(condition);
    }
}
