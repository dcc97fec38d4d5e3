//! Decides the conditions of unrollings with one incremental solver, and replays what it finds.

use std::collections::BTreeSet;

use quod_ir::{CheckId, CheckKind, World};
use quod_ledger::Obstacle;
use quod_logic::{Evaluator, Model, Sort, Term};
use quod_solver::{Answer, Solver, Unknown};
use rustc_hash::FxHashSet;

use super::executor::{Halt, Workspace};
use super::unrolling::{Choice, Condition, Meaning, Obligation, Unrolling};
use super::witness::Witness;
use crate::Task;

/// The conflicts allowed to a first attempt, and the factor by which later ones get more.
const FIRST_EFFORT: u32 = 2_000;
const EFFORT_GROWTH: u32 = 4;
/// A group that is too hard as a whole is split into this many.
const PARTS: usize = 4;
/// Before a counterexample is shown, the solver is asked for one with inputs this small.
const SMALL_INPUT: i128 = 100;
const MAX_TIDIED_INPUTS: usize = 64;

pub struct Prover<'a> {
    task: &'a Task<'a>,
    workspace: &'a Workspace,
    solver: Box<dyn Solver>,
    impossible: FxHashSet<Condition>,
    /// Whether the coarse conditions have proved too coarse for this program.
    needs_rest: bool,
}

/// The conflicts that one query may take; `None` for any number.
pub type Tolerance = Option<u32>;

pub enum Possibility {
    Possible(Evaluator<Model>),
    Impossible,
    Undecided(Unknown),
}

/// The checks that an unrolling does not show to hold.
#[derive(Default)]
pub struct Doubts {
    /// Those that can fail in it.
    pub failing: BTreeSet<CheckId>,
    /// Those for which the effort ran out.
    pub hard: BTreeSet<CheckId>,
    /// Whether a failure was found at which the unrolling has not looked for leaks.
    pub needs_unrolling_again: bool,
}

impl Doubts {
    pub fn contains(&self, check: CheckId) -> bool {
        self.failing.contains(&check) || self.hard.contains(&check)
    }
}

impl<'a> Prover<'a> {
    pub fn new(task: &'a Task<'a>, workspace: &'a Workspace) -> Self {
        let solver = quod_solver::start(task.options.backend, task.keep_going.clone());
        Self { task, workspace, solver, impossible: FxHashSet::default(), needs_rest: false }
    }

    fn ask(&mut self, assumptions: &[Term], effort: Tolerance) -> Result<Possibility, Halt> {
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

    fn exact(&self, condition: Condition) -> Term {
        self.workspace.terms.and(condition.coarse, condition.rest)
    }

    /// Whether any of the conditions can hold. A model makes one of them hold exactly.
    pub fn any_of(
        &mut self,
        conditions: &[Condition],
        effort: Tolerance,
    ) -> Result<Possibility, Halt> {
        let terms = &self.workspace.terms;
        let open: Vec<_> =
            conditions.iter().copied().filter(|c| !self.impossible.contains(c)).collect();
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

    /// Decides the obligations of the `wanted` checks, publishing the failures that replay.
    /// `settled` is told of the checks that are shown to hold while others are still hard.
    pub fn discharge(
        &mut self,
        unrolling: &Unrolling,
        tolerance: Tolerance,
        mut settled: impl FnMut(Vec<CheckId>),
    ) -> Result<Doubts, Halt> {
        let mut doubts = Doubts::default();
        let first_effort = FIRST_EFFORT.min(tolerance.unwrap_or(u32::MAX));
        let mut effort = first_effort;
        let mut groups = vec![unrolling.obligations.clone()];
        let mut wanted: BTreeSet<CheckId> = self.task.wanted().into_iter().collect();
        // A check that meets a fixed address cannot be proved, but may still be refuted.
        let mut blocked = BTreeSet::new();
        loop {
            let mut hard = Vec::new();
            while let Some(mut group) = groups.pop() {
                group.retain(|o| {
                    wanted.contains(&o.check)
                        && !doubts.failing.contains(&o.check)
                        && !(o.meaning == Meaning::FixedAddress && blocked.contains(&o.check))
                });
                let conditions: Vec<_> = group.iter().map(|o| o.condition).collect();
                match self.any_of(&conditions, Some(effort))? {
                    Possibility::Impossible => {}
                    Possibility::Possible(model) => {
                        for found in self.explain(unrolling, &group, model)? {
                            let set = if found.meaning == Meaning::Fails {
                                &mut doubts.failing
                            } else {
                                &mut blocked
                            };
                            set.insert(found.check);
                        }
                        wanted =
                            self.task.wanted().into_iter().filter(|c| wanted.contains(c)).collect();
                        groups.push(group);
                    }
                    Possibility::Undecided(why)
                        if group.len() > 1
                            && (effort == first_effort || why != Unknown::OutOfEffort) =>
                    {
                        groups.extend(
                            group.chunks(group.len().div_ceil(PARTS)).rev().map(<[_]>::to_vec),
                        );
                    }
                    Possibility::Undecided(Unknown::OutOfEffort) => hard.push(group),
                    Possibility::Undecided(why) => {
                        let obstacle = if let Unknown::Failed(text) = why {
                            Obstacle::Solver(text)
                        } else {
                            Obstacle::TooLarge
                        };
                        self.task.ledger.note_obstacle(
                            self.task.goal.entry,
                            group[0].check,
                            obstacle,
                        );
                        doubts.failing.insert(group[0].check);
                    }
                }
                // With little tolerance, one hard obligation shows that the unrolling is too hard.
                if !hard.is_empty() && tolerance.is_some() {
                    hard.extend(groups.drain(..).rev());
                }
            }
            doubts.hard = hard.iter().flatten().map(|o| o.check).collect();
            let (ledger, checks) = (self.task.ledger, &self.task.subject.program.checks);
            doubts.needs_unrolling_again =
                unrolling.leaks_await.iter().any(|&c| ledger.is_refuted(c));
            let leaks_wait = doubts.needs_unrolling_again
                || unrolling.leaks_await.iter().any(|&c| doubts.contains(c));
            let is_doubted = |check: &CheckId| {
                (leaks_wait && checks[*check].kind == CheckKind::Leak)
                    || doubts.contains(*check)
                    || blocked.contains(check)
                    || unrolling.unjudged.contains(check)
            };
            settled(wanted.iter().copied().filter(|check| !is_doubted(check)).collect());
            if hard.is_empty() || tolerance.is_some_and(|most| effort >= most) {
                doubts.failing.extend(blocked);
                return Ok(doubts);
            }
            wanted = self.task.wanted().into_iter().filter(|c| wanted.contains(c)).collect();
            effort = effort.saturating_mul(EFFORT_GROWTH).min(tolerance.unwrap_or(u32::MAX));
            groups = hard.into_iter().rev().collect();
        }
    }

    /// The obligations that the model breaks. If the interpreter does not agree, the ledger hears why.
    fn explain(
        &mut self,
        unrolling: &Unrolling,
        group: &[Obligation],
        mut model: Evaluator<Model>,
    ) -> Result<Vec<Obligation>, Halt> {
        let (task, terms) = (self.task, &self.workspace.terms);
        let exact: Vec<_> = group.iter().map(|o| self.exact(o.condition)).collect();
        let broken: Vec<usize> =
            (0..group.len()).filter(|&at| model.holds(&terms.table(), exact[at])).collect();
        assert!(!broken.is_empty(), "the solver's model does not satisfy the query");
        let is_real = task.goal.world == World::Separate && !unrolling.is_generalised;
        if task.goal.world == World::Separate
            && let Some(&first) = broken.iter().find(|&&at| group[at].meaning == Meaning::Fails)
        {
            let tidied =
                if is_real { self.tidy(unrolling, exact[first], &mut model)? } else { None };
            for model in tidied.into_iter().chain([model]).collect::<Vec<_>>().iter_mut() {
                let mut witness = Witness::new(self.workspace, unrolling, model);
                task.refute(&mut witness, 2 * unrolling.steps + 1000);
                if task.ledger.is_refuted(group[first].check) {
                    break;
                }
            }
        }
        for obligation in broken
            .iter()
            .map(|&at| group[at])
            .filter(|o| is_real && !task.ledger.is_refuted(o.check))
        {
            let is_leak = task.subject.program.checks[obligation.check].kind == CheckKind::Leak;
            let obstacle = match obligation.meaning {
                Meaning::FixedAddress => Obstacle::FixedAddress,
                Meaning::Fails if is_leak && unrolling.census.has_exposed => {
                    Obstacle::HiddenPointer
                }
                Meaning::Fails => Obstacle::NotReplayed,
            };
            if (task.keep_going)() {
                task.ledger.note_obstacle(task.goal.entry, obligation.check, obstacle);
            }
        }
        Ok(broken.into_iter().map(|at| group[at]).collect())
    }

    /// A model of `failure` with small inputs, which people read more easily, if one comes cheaply.
    fn tidy(
        &mut self,
        unrolling: &Unrolling,
        failure: Term,
        model: &mut Evaluator<Model>,
    ) -> Result<Option<Evaluator<Model>>, Halt> {
        let terms = &self.workspace.terms;
        let mut small = Vec::new();
        for &(guard, choice) in &unrolling.choices {
            if let Choice::Input(value) = choice
                && let Sort::Bits(width @ 9..) = terms.sort(value)
                && model.holds(&terms.table(), guard)
            {
                let shifted = terms.add(value, terms.int(width.into(), SMALL_INPUT));
                small.push(terms.ule(shifted, terms.int(width.into(), 2 * SMALL_INPUT)));
            }
        }
        let all_small = terms.all(small.iter().copied());
        if small.len() > MAX_TIDIED_INPUTS || model.holds(&terms.table(), all_small) {
            return Ok(None);
        }
        Ok(match self.ask(&[failure, all_small], Some(FIRST_EFFORT / 10))? {
            Possibility::Possible(model) => Some(model),
            _ => None,
        })
    }
}
