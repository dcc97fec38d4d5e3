//! Calls that are not analysed in place: recursive ones, and those that would cost too much.
//!
//! Such a procedure has one state for all its calls and one for all its returns, which relates the
//! result to the arguments. They grow until no call or return falls outside them.

use std::collections::{BTreeMap, BTreeSet};

use quod_domains::fixpoint::{MAX_ROUNDS, Unfinished};
use quod_domains::numbers::Reading;
use quod_domains::{Domain, Widening, accumulate};
use quod_ir::analysis::reachable_procedures;
use quod_ir::{ProcedureId, VariableId};
use quod_logic::{Symbol, Term};

use super::analysis::{Analysis, Finding};
use super::context::Path;
use super::places::Role;
use super::state::State;

pub type Summaries<'a> = BTreeMap<ProcedureId, Summary<'a>>;

#[derive(Default)]
pub struct Summary<'a> {
    entry: Growing<'a>,
    exit: Growing<'a>,
    callers: BTreeSet<ProcedureId>,
    /// From its latest analysis.
    findings: Vec<Finding<'a>>,
}

#[derive(Default)]
struct Growing<'a> {
    state: Option<State<'a>>,
    round: u32,
}

impl<'a> Growing<'a> {
    /// Gives whether it had to grow.
    fn cover(&mut self, new: State<'a>) -> Result<bool, Unfinished> {
        let Some(state) = &mut self.state else {
            self.state = Some(new);
            return Ok(true);
        };
        let grew = state.widen(&new, Widening { round: self.round, ..Widening::default() });
        self.round += u32::from(grew);
        if self.round < MAX_ROUNDS { Ok(grew) } else { Err(Unfinished) }
    }
}

impl<'a> Analysis<'a> {
    pub fn call_summary(
        &mut self,
        mut state: State<'a>,
        callee: ProcedureId,
        arguments: &[Term],
        result: Option<Symbol>,
    ) -> Result<Option<State<'a>>, Unfinished> {
        let (context, passed) = (self.context, self.stand_ins(callee, Role::Passed));
        for (&ghost, &argument) in passed.iter().zip(arguments) {
            if state.assign(ghost, argument).is_none() {
                return Ok(None);
            }
        }
        // The callee cannot redirect its callers' pointers, so the objects that it might retire
        // are retired now.
        let reach = self.reach.entry(callee).or_insert_with(|| {
            let mut procedures = reachable_procedures(context.program, callee);
            procedures.sort();
            procedures
        });
        for object in state.latest_objects(|root| reach.binary_search(&root).is_ok()) {
            self.doubt(state.retire(object));
        }
        let entry = state.shared_part();
        self.doubt(entry.possible_leaks(false));
        let exit = match &self.summaries {
            Some(summaries) => {
                self.findings.push(Finding::Call(callee, entry));
                summaries.get(&callee).and_then(|summary| summary.exit.state.clone())
            }
            None => self.summarise(callee, entry)?,
        };
        context.refuel();
        let returned = self.result_of(callee);
        Ok(exit.and_then(|exit| {
            state.resume(&exit)?;
            if let Some((target, returned)) = result.zip(returned) {
                state.assign(target, context.term(returned))?;
            }
            passed.into_iter().chain(returned).for_each(|ghost| state.forget(ghost));
            Some(state)
        }))
    }

    /// Works out the summaries that one call needs, and gives the state in which it returns.
    fn summarise(
        &mut self,
        first: ProcedureId,
        entry: State<'a>,
    ) -> Result<Option<State<'a>>, Unfinished> {
        let mut summaries = Summaries::default();
        summaries.entry(first).or_default().entry.cover(entry)?;
        let (mut pending, outer) = (vec![first], std::mem::take(&mut self.active));
        while let Some(procedure) = pending.pop() {
            let Some(entry) = summaries[&procedure].entry.state.clone() else { continue };
            let start = self.findings.len();
            self.summaries = Some(summaries);
            self.context.is_summarising.set(true);
            let exit = self.run_summarised(procedure, entry)?;
            summaries = self.summaries.take().unwrap_or_default();

            let (mut stale, mut calls) = (Vec::new(), BTreeMap::new());
            let summary = summaries.entry(procedure).or_default();
            summary.findings.clear();
            for finding in self.findings.drain(start..) {
                match finding {
                    Finding::Call(callee, state) => {
                        accumulate(calls.entry(callee).or_default(), state)
                    }
                    other => summary.findings.push(other),
                }
            }
            if let Some(exit) = exit
                && summary.exit.cover(exit)?
            {
                stale.extend(&summary.callers);
                stale.extend(calls.contains_key(&procedure).then_some(procedure));
            }
            for (callee, state) in calls {
                let summary = summaries.entry(callee).or_default();
                summary.callers.insert(procedure);
                if let Some(state) = state
                    && summary.entry.cover(state)?
                {
                    stale.push(callee);
                }
            }
            for procedure in stale {
                pending.retain(|&other| other != procedure);
                pending.push(procedure);
            }
        }
        self.active = outer;
        self.context.is_summarising.set(false);
        let exit = summaries[&first].exit.state.clone();
        self.findings.extend(summaries.into_values().flat_map(|summary| summary.findings));
        Ok(exit)
    }

    fn run_summarised(
        &mut self,
        procedure: ProcedureId,
        mut state: State<'a>,
    ) -> Result<Option<State<'a>>, Unfinished> {
        let context = self.context;
        // The calls that it makes need the passed ghosts for themselves.
        let [passed, entered] =
            [Role::Passed, Role::Entered].map(|role| self.stand_ins(procedure, role));
        let transfer = |state: &mut State<'a>, from: &[Symbol], to: &[Symbol]| {
            from.iter().zip(to).try_for_each(|(&from, &to)| {
                context.refuel();
                state.assign(to, context.term(from)).map(|()| state.forget(from))
            })
        };
        if transfer(&mut state, &passed, &entered).is_none() {
            return Ok(None);
        }
        let arguments: Vec<_> = entered.iter().map(|&ghost| context.term(ghost)).collect();
        let path = Path { root: Some(procedure), calls: 0 };
        let exits = self.enter(state, procedure, &arguments, self.result_of(procedure), path)?;
        let exit = exits.into_iter().reduce(|mut all, exit| {
            all.join(exit);
            all
        });
        Ok(exit.and_then(|mut exit| {
            transfer(&mut exit, &entered, &passed).map(|()| exit.returned_part())
        }))
    }

    /// A ghost for each parameter.
    fn stand_ins(&self, procedure: ProcedureId, role: fn(VariableId) -> Role) -> Vec<Symbol> {
        let parameters = self.context.program.procedures[procedure].parameters.iter();
        let places = parameters.map(|&parameter| (parameter, self.context.place(parameter.into())));
        places.map(|(id, place)| self.context.ghost(role(id), place.sort, place.reading)).collect()
    }

    fn result_of(&self, procedure: ProcedureId) -> Option<Symbol> {
        let sort = self.context.program.procedures[procedure].result?;
        Some(self.context.ghost(Role::Result(procedure), sort, Reading::Signed))
    }
}
