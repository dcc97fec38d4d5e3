//! Decides the conditions of unrollings with one incremental solver.

use quod_logic::{Evaluator, Model, Term};
use quod_solver::{Answer, Solver, Unknown};
use rustc_hash::FxHashSet;

use super::arithmetic::Arithmetic;
use super::executor::{Halt, Workspace};
use super::unrolling::Condition;
use crate::Task;

pub struct Prover<'a> {
    pub(super) task: &'a Task<'a>,
    pub(super) workspace: &'a Workspace,
    solver: Box<dyn Solver>,
    pub(super) arithmetic: Option<Arithmetic<'a>>,
    pub(super) impossible: FxHashSet<Condition>,
    /// Whether the coarse conditions have proved too coarse for this program.
    needs_rest: bool,
    /// Whether models are replayed.
    pub(super) refutes: bool,
}

/// The conflicts that one query may take; `None` for any number.
pub type Tolerance = Option<u32>;

pub enum Possibility {
    Possible(Evaluator<Model>),
    Impossible,
    Undecided(Unknown),
}

impl<'a> Prover<'a> {
    pub fn new(task: &'a Task<'a>, workspace: &'a Workspace) -> Self {
        let solver = quod_solver::start(task.options.backend, task.keep_going.clone());
        Self {
            task,
            workspace,
            solver,
            arithmetic: None,
            impossible: FxHashSet::default(),
            needs_rest: false,
            refutes: true,
        }
    }

    /// Its models are not replayed, so it refutes nothing.
    pub fn only_proving(self) -> Self {
        Self { refutes: false, ..self }
    }

    pub fn shows(&self, model: &mut Evaluator<Model>, condition: Condition) -> bool {
        let table = self.workspace.terms.table();
        model.holds(&table, condition.coarse) && model.holds(&table, condition.rest)
    }

    pub fn has_ruled_out(&self, condition: Condition) -> bool {
        self.impossible.contains(&condition)
    }

    pub(super) fn ask(
        &mut self,
        assumptions: &[Term],
        effort: Tolerance,
    ) -> Result<Possibility, Halt> {
        if assumptions.contains(&Term::FALSE) {
            return Ok(Possibility::Impossible);
        }
        match self.solver.check(&self.workspace.terms, assumptions, effort) {
            Answer::Sat(model) => Ok(Possibility::Possible(Evaluator::new(model))),
            Answer::Unsat => Ok(Possibility::Impossible),
            Answer::Unknown(Unknown::Interrupted) => Err(Halt::Interrupted),
            Answer::Unknown(why) => Ok(Possibility::Undecided(why)),
        }
    }

    pub(super) fn exact(&self, condition: Condition) -> Term {
        self.workspace.terms.and(condition.coarse, condition.rest)
    }

    /// Whether any of the conditions can hold. A model makes one of them hold exactly.
    pub fn any_of(
        &mut self,
        conditions: &[Condition],
        effort: Tolerance,
    ) -> Result<Possibility, Halt> {
        let Some((effort, mut means)) = effort.and_then(|it| Some((it, self.arithmetic.take()?)))
        else {
            return self.by_bits(conditions, effort);
        };
        let answer = self.by_any_means(&mut means, conditions, effort);
        self.arithmetic = Some(means);
        answer
    }

    pub(super) fn still_open(&self, conditions: &[Condition]) -> Vec<Condition> {
        conditions.iter().copied().filter(|&condition| !self.has_ruled_out(condition)).collect()
    }

    pub(super) fn by_bits(
        &mut self,
        conditions: &[Condition],
        effort: Tolerance,
    ) -> Result<Possibility, Halt> {
        let (terms, open) = (&self.workspace.terms, self.still_open(conditions));
        let (coarse, exact) = (
            terms.any(open.iter().map(|c| c.coarse)),
            terms.any(open.iter().map(|&c| self.exact(c))),
        );
        let mut asked = if self.needs_rest { exact } else { coarse };
        let mut answer = self.ask(&[asked], effort)?;
        if let Possibility::Possible(model) = &mut answer
            && !model.holds(&terms.table(), exact)
        {
            asked = exact;
            answer = self.ask(&[exact], effort)?;
            self.needs_rest |= matches!(answer, Possibility::Impossible);
        }
        if matches!(answer, Possibility::Impossible) && asked != Term::FALSE {
            // It is a theorem, and a lemma for the later queries.
            self.solver.assert(terms, terms.not(asked));
            self.impossible.extend(open);
        }
        Ok(answer)
    }
}
