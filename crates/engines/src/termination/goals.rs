//! The `termination` checks of an entry, and what is published of them.

use std::cell::RefCell;
use std::collections::BTreeSet;

use quod_ir::analysis::{cycle_termination, reachable_procedures, recursions, termination};
use quod_ir::{CheckId, CheckKind, ProcedureId, Program, Repetition};
use quod_ledger::{Obstacle, Support};

use crate::Task;

pub struct Goal {
    pub check: CheckId,
    scope: Scope,
    /// The checks for undefined behaviour in its cycles.
    pub run_time_checks: BTreeSet<CheckId>,
}

enum Scope {
    One(Repetition),
    /// The recursion among these procedures.
    Recursion(Vec<ProcedureId>),
    /// A `terminates` clause of the wrapper: all the cycles of these procedures.
    Call {
        wrapper: ProcedureId,
        procedures: BTreeSet<ProcedureId>,
    },
}

pub struct Goals<'a> {
    pub task: &'a Task<'a>,
    all: Vec<Goal>,
    /// The checks that have a deduction, and those that the deductions rest on.
    deduced: RefCell<BTreeSet<CheckId>>,
    used: RefCell<BTreeSet<CheckId>>,
}

impl Goal {
    /// `None` for any other check, and for a clause whose variants are all written.
    pub fn of(program: &Program, check: CheckId) -> Option<Goal> {
        if program.checks[check].kind != CheckKind::Termination {
            return None;
        }
        if let Some(&repetition) = program.cycles.checks.get(&check) {
            let scope = match repetition {
                Repetition::Recursion(id) => Scope::Recursion(
                    recursions(program, id).into_iter().find(|it| it.contains(&id))?,
                ),
                _ => Scope::One(repetition),
            };
            return Some(Goal {
                check,
                scope,
                run_time_checks: cycle_termination(program, check)?.run_time_checks,
            });
        }
        let mut contracts = program.specification.contracts.iter();
        let (&wrapper, contract) = contracts.find(|(_, it)| it.terminates == Some(check))?;
        let own =
            termination(program, contract.body, |_, it| it.is_trusted || it.terminates.is_some());
        // Its claims are about callees that end only on a condition, which may have no body to tell.
        let has_claims = reachable_procedures(program, wrapper).into_iter().any(|id| {
            let mut statements =
                program.procedures[id].blocks.values().flat_map(|it| &it.statements);
            statements.any(|statement| statement.action.check() == Some(check))
        });
        let all = termination(program, wrapper, |_, it| it.is_trusted);
        let scope = Scope::Call { wrapper, procedures: all.visited };
        (!own.unguarded.is_empty() && !has_claims).then_some(Goal {
            check,
            scope,
            run_time_checks: all.run_time_checks,
        })
    }

    /// Whether it holds only if this cycle ends. The loops of library models count as ending.
    pub fn covers(&self, program: &Program, repetition: Repetition) -> bool {
        match (&self.scope, repetition) {
            (Scope::One(own), _) => *own == repetition,
            (Scope::Recursion(members), Repetition::Recursion(id)) => members.contains(&id),
            (Scope::Call { procedures, .. }, Repetition::Recursion(id)) => procedures.contains(&id),
            (Scope::Call { procedures, .. }, Repetition::Loop(id, _)) => {
                procedures.contains(&id) && program.procedures[id].function.is_some()
            }
            _ => false,
        }
    }

    /// Whether an execution breaks it that stays in this cycle for ever, within these calls.
    pub fn is_broken_by(
        &self,
        program: &Program,
        repetition: Repetition,
        callers: &[ProcedureId],
    ) -> bool {
        self.covers(program, repetition)
            && !program.cycles.conditional.contains(&self.check)
            && !matches!(self.scope, Scope::Call { wrapper, .. } if !callers.contains(&wrapper))
    }
}

impl<'a> Goals<'a> {
    pub fn new(task: &'a Task<'a>) -> Self {
        let wanted = task.ledger.wanted_by_deduction(task.goal.entry).into_iter();
        let wanted = wanted.filter_map(|check| Goal::of(task.subject.program, check));
        let all = wanted.take_while(|_| (task.keep_going)()).collect();
        let goals = Goals { task, all, deduced: RefCell::default(), used: RefCell::default() };
        // The ledger keeps these open for as long as their constructs may be reached.
        let constructs =
            goals.all.iter().filter(|it| matches!(it.scope, Scope::One(Repetition::Construct(_))));
        constructs.for_each(|goal| goals.prove(goal, BTreeSet::new()));
        goals
    }

    /// Those that are neither refuted nor proved outright.
    pub fn open(&self) -> Vec<&Goal> {
        let wanted = self.task.ledger.wanted_by_deduction(self.task.goal.entry);
        let is_open = |goal: &&Goal| {
            wanted.binary_search(&goal.check).is_ok()
                && !(self.task.options.wants_annotations && self.is_deduced(goal))
        };
        self.all.iter().filter(is_open).collect()
    }

    /// Those that have no deduction at all.
    pub fn refutable(&self) -> Vec<&Goal> {
        self.open().into_iter().filter(|goal| !self.is_deduced(goal)).collect()
    }

    pub fn remain(&self) -> Option<()> {
        ((self.task.keep_going)() && !self.open().is_empty()).then_some(())
    }

    fn is_deduced(&self, goal: &Goal) -> bool {
        self.deduced.borrow().contains(&goal.check)
    }

    /// Publishes that no execution stays in the goal's cycles, and that none leaves them only for
    /// undefined behaviour if the checks of `support` hold.
    pub fn prove(&self, goal: &Goal, support: BTreeSet<CheckId>) {
        let Task { ledger, goal: at, engine, options, .. } = self.task;
        self.deduced.borrow_mut().insert(goal.check);
        self.used.borrow_mut().extend(&support);
        if !options.wants_annotations {
            let support = Support { checks: support.into_iter().collect(), ..Support::default() };
            ledger.deduce(at.entry, goal.check, engine, support);
        }
    }

    pub fn note(&self, obstacle: Obstacle) {
        for goal in self.refutable() {
            self.task.ledger.note_obstacle(self.task.goal.entry, goal.check, obstacle.clone());
        }
    }

    /// Says why the rest is open, and spares the other engines the hidden checks that are of no use.
    pub fn finish(&self) {
        let Task { ledger, goal, subject, options, .. } = self.task;
        if (self.task.keep_going)() && !options.asks_for_bounded_search() {
            self.note(Obstacle::NoRanking);
            ledger.abandon(
                goal.entry,
                subject.program.cycles.hidden.difference(&self.used.borrow()).copied(),
            );
        }
    }
}
