//! From the cycles of a model to deductions of the goals.

use std::collections::BTreeSet;

use quod_ir::CheckId;
use quod_ledger::Obstacle;
use quod_logic::{Sort, Term};

use super::atoms::Atoms;
use super::goals::Goals;
use super::lasso::Suggestion;
use super::model::{Cycle, Model};
use super::queries::{Queries, Reply};
use super::ranking::{Effort, Ranker, Rounds};
use super::{invariants, variants};

/// With more checks in a cycle, no time is spent on finding those that its proof needs.
const MAX_MINIMISED: usize = 24;
const MAX_SUSPECTS: usize = 8;

pub struct Proofs<'a> {
    goals: &'a Goals<'a>,
    model: &'a Model,
    queries: Queries<'a>,
    /// For each cycle that is known to end, the checks that this rests on.
    supports: Vec<Option<BTreeSet<CheckId>>>,
}

/// Each method gives `None` if nothing is left to do.
impl<'a> Proofs<'a> {
    pub fn new(goals: &'a Goals<'a>, model: &'a Model) -> Self {
        let queries = Queries::new(goals.task, &model.symbols.terms);
        Proofs { goals, model, queries, supports: vec![None; model.cycles.len()] }
    }

    pub fn find_invariants(&mut self) -> Option<()> {
        invariants::establish(self.model, &mut self.queries)
    }

    /// Looks for proofs that rest on no check.
    pub fn rank(&mut self, effort: Effort) -> Option<()> {
        for (index, cycle) in self.unsettled() {
            let mut ranker = Ranker::new(&self.model.symbols, cycle, &mut self.queries, effort);
            if ranker.ends(Term::TRUE)? {
                let measures = ranker.found;
                variants::publish(
                    self.goals.task,
                    self.model,
                    cycle,
                    &measures,
                    &mut self.queries,
                )?;
                self.supports[index] = Some(BTreeSet::new());
                self.publish();
            }
        }
        self.publish();
        self.goals.remain()
    }

    /// Looks for proofs that hold where there is no undefined behaviour, on as few checks as it can.
    pub fn rank_if_defined(&mut self, effort: Effort) -> Option<()> {
        for (index, cycle) in self.unsettled() {
            let mut support = cycle.checks.clone();
            if support.is_empty()
                || self.supports[index].is_some()
                || !self.ends(cycle, &support, effort)?
            {
                continue;
            }
            // Those for memory are the likeliest to be proved, so they are the last to go.
            let mut checks: Vec<_> = support.iter().copied().collect();
            checks.sort_by_key(|&check| self.goals.task.subject.program.checks[check].kind);
            for check in checks.into_iter().filter(|_| cycle.checks.len() <= MAX_MINIMISED) {
                support.remove(&check);
                if !self.ends(cycle, &support, effort)? {
                    support.insert(check);
                }
            }
            self.supports[index] = Some(support);
        }
        self.publish();
        self.goals.remain()
    }

    fn ends(
        &mut self,
        cycle: &'a Cycle,
        passing: &BTreeSet<CheckId>,
        effort: Effort,
    ) -> Option<bool> {
        let given =
            self.model.symbols.terms.all(passing.iter().map(|check| self.model.switches[check]));
        Ranker::new(&self.model.symbols, cycle, &mut self.queries, effort).ends(given)
    }

    /// The cycles of open goals that have no outright proof.
    fn unsettled(&self) -> Vec<(usize, &'a Cycle)> {
        let (open, program) = (self.goals.open(), self.goals.task.subject.program);
        let is_unsettled = |&(index, cycle): &(usize, &Cycle)| {
            self.supports[index].as_ref().is_none_or(|support| !support.is_empty())
                && open.iter().any(|goal| goal.covers(program, cycle.repetition))
        };
        self.model.cycles.iter().enumerate().filter(is_unsettled).collect()
    }

    fn publish(&mut self) {
        let program = self.goals.task.subject.program;
        for goal in self.goals.open() {
            let cycles = self.model.cycles.iter().zip(&self.supports);
            let supports = cycles.filter(|(cycle, _)| goal.covers(program, cycle.repetition));
            if let Some(supports) = supports.map(|it| it.1.as_ref()).collect::<Option<Vec<_>>>() {
                self.goals.prove(goal, supports.into_iter().flatten().copied().collect());
            }
        }
        self.queries
            .failure
            .take()
            .into_iter()
            .for_each(|why| self.goals.note(Obstacle::Solver(why)));
    }

    /// Inputs on which the cycles that are left may not end: a round leaves the state as it was, or
    /// closes no gap of a guard, or is merely followed by others. Best is if it is the first round.
    pub fn suspects(&mut self) -> Option<Vec<Suggestion>> {
        let (symbols, terms, mut found) = (&self.model.symbols, self.queries.terms, Vec::new());
        let defined = terms.all(self.model.switches.values().copied());
        for (_, cycle) in self.unsettled().into_iter().take(MAX_SUSPECTS) {
            let is_first = |cycle: &Cycle| {
                let state = cycle.state().filter(|it| terms.sort(it.symbol) != Sort::Array);
                terms.all(state.map(|it| terms.eq(it.symbol, it.first)))
            };
            let all_first = terms
                .all(self.model.cycles.iter().filter(|it| it.epoch <= cycle.epoch).map(is_first));
            let state =
                cycle.state().filter(|it| terms.sort(it.symbol) != Sort::Array).map(|it| it.symbol);
            let (state, gaps) = (state.collect::<Vec<_>>(), Atoms::of(symbols, cycle).gaps);
            for start in [all_first, Term::TRUE] {
                let once = Rounds::of(symbols, cycle, defined);
                let (twice, facts) = (once.clone().in_pairs(), symbols.facts(&[start]));
                let stays = |rounds: &Rounds<'_>, values: &[Term]| {
                    terms.all(
                        values
                            .iter()
                            .map(|&it| terms.eq(it, rounds.next(it)))
                            .chain([rounds.guard]),
                    )
                };
                let widens = gaps.iter().map(|&gap| {
                    let (next, zero) = (twice.next(gap), terms.integer(0));
                    terms.ite(
                        terms.int_lt(gap, zero),
                        terms.int_le(next, gap),
                        terms.int_le(gap, next),
                    )
                });
                let widens = terms.all(widens.chain([twice.guard]));
                for condition in [
                    stays(&once, &state),
                    stays(&once, &gaps),
                    stays(&twice, &state),
                    widens,
                    twice.guard,
                ] {
                    if let Reply::Possible(mut sample) =
                        self.queries.ask(&[condition, start, facts])?
                    {
                        let mut suggestion = Suggestion::default();
                        for choice in &self.model.choices {
                            if sample.holds(terms, choice.guard) {
                                suggestion
                                    .entry(choice.input)
                                    .or_default()
                                    .push(sample.bits(terms, choice.value));
                            }
                        }
                        found.push(suggestion);
                        break;
                    }
                }
            }
        }
        Some(found)
    }
}
