//! A loop is unrolled up to its bound, or cut by k-induction.

use std::collections::BTreeSet;

use quod_ir::analysis::Loop;
use quod_ir::{SnapshotId, VariableId};

use super::claims::Context;
use super::state::State;
use super::{Executor, Flow, Outcome};
use crate::certificate::{Induction, Method};
use crate::facts::Moment;
use crate::memory::Change;
use crate::plan::{Duty, Site};
use crate::smt::Expr;
use crate::terms::Value;

/// What a round may change. It is found by trying: all else must come out as it went in.
#[derive(Clone, Default, PartialEq)]
pub struct Frame {
    pub values: BTreeSet<VariableId>,
    /// The pointers that may come to be in another object.
    pub objects: BTreeSet<VariableId>,
    pub memory: BTreeSet<Change>,
    pub snapshots: BTreeSet<SnapshotId>,
}

impl<'a> Executor<'a> {
    pub(super) fn run_loop(&mut self, range: Loop) -> Outcome<()> {
        let active = self.active();
        let site = Site {
            procedure: active.procedure,
            head: Some(active.layout.order.blocks[range.start as usize]),
        };
        // Executions may jump in past the head.
        self.run_range(range.start + 1, range.end)?;
        let Some(entry) = self.take(range.start) else { return Ok(()) };
        self.cycles.push(site);
        match self.plan.methods.get(&site) {
            Some(Method::Induction(induction)) => self.induct((site, range), induction, entry)?,
            Some(&Method::Bound(rounds)) => self.unroll((site, range), rounds, entry)?,
            None => self.unroll((site, range), 0, entry)?,
        }
        self.cycles.pop();
        Ok(())
    }

    /// Gives the executions that come back to the head.
    fn round(&mut self, range: Loop, state: State) -> Outcome<Option<State>> {
        let head = self.active().layout.order.blocks[range.start as usize];
        self.run_block(head, state)?;
        self.run_range(range.start + 1, range.end)?;
        Ok(self.take(range.start))
    }

    fn unroll(
        &mut self,
        (site, range): (Site, Loop),
        mut rounds: u32,
        mut state: State,
    ) -> Outcome<()> {
        let left =
            |flow: &Flow| flow.returned.len() + flow.waiting.values().map(Vec::len).sum::<usize>();
        loop {
            let before = left(&self.active().flow);
            let Some(next) = self.round(range, state)? else { return Ok(()) };
            state = next;
            // A round that no execution leaves does not count.
            if left(&self.active().flow) > before {
                let Some(fewer) = rounds.checked_sub(1) else { break };
                rounds = fewer;
            }
        }
        self.forbid(Duty::Bounds, (Some(site), None), state.guard);
        Ok(())
    }

    fn induct(
        &mut self,
        (site, range): (Site, Loop),
        induction: &'a Induction,
        entry: State,
    ) -> Outcome<()> {
        let start = self.active().start.clone().unwrap_or_else(|| entry.clone());
        let (context, facts) =
            (Context { site, old: &entry, start: &start, result: None }, &induction.invariants);
        self.claim(Duty::Initial(site), facts, &entry, context);
        let (mut state, first) = (entry.clone(), self.space.next.get());
        for _ in 0..induction.depth {
            let Some(next) = self.round(range, state)? else { return Ok(()) };
            self.claim(Duty::Kept(site), facts, &next, context);
            self.forbid_blocks(&next, first);
            state = next;
        }
        let mut frame = self.frames.remove(&site).unwrap_or_else(|| self.assigned_in(site, range));
        let outer = std::mem::take(&mut self.active().flow);
        loop {
            let mark = (self.found.violations.len(), self.found.steps.len(), self.space.next.get());
            let general = State { guard: state.guard, ..self.generalised(&entry, &frame) };
            if self.step(range, induction, general, (context, &mut frame))? {
                break;
            }
            self.found.violations.truncate(mark.0);
            self.found.steps.truncate(mark.1);
            self.space.next.set(mark.2);
        }
        self.frames.insert(site, frame);
        let flow = &mut self.active().flow;
        let inner = std::mem::replace(flow, outer);
        flow.returned.extend(inner.returned);
        inner
            .waiting
            .into_iter()
            .for_each(|(at, states)| flow.waiting.entry(at).or_default().extend(states));
        Ok(())
    }

    /// Rounds that are assumed to pass, and one that is checked. False if the frame had to grow.
    fn step(
        &mut self,
        range: Loop,
        induction: &'a Induction,
        mut state: State,
        (context, frame): (Context<'_>, &mut Frame),
    ) -> Outcome<bool> {
        let (was_hypothesis, first) = (self.is_hypothesis, self.space.next.get());
        for round in 0..=induction.depth {
            let (is_last, copies) = (round == induction.depth, self.copies);
            self.assume(&induction.invariants, &mut state, context);
            self.active().flow = Flow::default();
            self.is_hypothesis = was_hypothesis || !is_last;
            let next = self.round(range, state.clone())?;
            self.is_hypothesis = was_hypothesis;
            let Some(next) = next else {
                if !is_last {
                    self.active().flow = Flow::default();
                }
                break;
            };
            self.active().has_stack_outside |=
                !next.memory.stack_from(self.space, first).is_empty();
            if round == 0 && self.widen(frame, [&state, &next], self.copies > copies) {
                return Ok(false);
            } else if is_last {
                self.claim(Duty::Kept(context.site), &induction.invariants, &next, context);
                self.claim_fall(&induction.ranking, [&state, &next], context);
                self.forbid_blocks(&next, first);
                // The execution may go round for ever.
                self.end(&next, Expr::TRUE, false);
            }
            state = next;
        }
        Ok(true)
    }

    fn assigned_in(&mut self, site: Site, range: Loop) -> Frame {
        let (layout, blocks) =
            (self.layout(site.procedure), &self.program.procedures[site.procedure].blocks);
        let statements = layout.order.blocks[range.start as usize..range.end as usize]
            .iter()
            .flat_map(|&it| &blocks[it].statements);
        Frame {
            values: statements.filter_map(|it| it.action.target()).collect(),
            ..Frame::default()
        }
    }

    fn widen(&mut self, frame: &mut Frame, [before, after]: [&State; 2], has_copied: bool) -> bool {
        let known = frame.clone();
        for &id in &self.active().layout.variables {
            let (old, new) = (before.variable(id), after.variable(id));
            frame.values.extend((old.plain != new.plain).then_some(id));
            frame.objects.extend((old.object != new.object).then_some(id));
        }
        frame.memory.extend(after.memory.changes_since(&before.memory));
        frame.memory.extend(has_copied.then_some(Change::Unwriting));
        let retaken = before
            .snapshots
            .iter()
            .filter(|(id, old)| after.snapshots.get(id).is_none_or(|new| !new.is(old)));
        frame.snapshots.extend(retaken.map(|it| *it.0));
        *frame != known
    }

    pub(super) fn generalised(&self, state: &State, frame: &Frame) -> State {
        let mut state = state.clone();
        for &id in &frame.values {
            let old = state.variable(id);
            state.set(
                id,
                Value {
                    plain: self.exprs.unknown(&self.program.variables[id].name, old.plain.sort),
                    ..old
                },
            );
        }
        for &id in &frame.objects {
            state.set(id, Value::pointer(self.space.unknown_object(), state.variable(id).plain));
        }
        state.memory.forget(self.space, &frame.memory);
        state.snapshots.retain(|id, _| !frame.snapshots.contains(id));
        state
    }
}
