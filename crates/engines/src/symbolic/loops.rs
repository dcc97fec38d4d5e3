//! What happens at the head of a loop: another round, a cut, or a step of induction.
//!
//! Induction is the combined case of Donaldson et al., "Software verification using k-induction"
//! (2011): the first rounds as they are; then, from a general state, k rounds that are assumed to
//! pass their checks and to stay in the loop, and one more that stands for all the later ones.

use quod_ir::BlockId;
use quod_ir::analysis::Loop;
use quod_logic::Term;

use super::claims::Moment;
use super::executor::{Executor, Limits, Strategy};
use super::generalise::Origin;
use super::guesses::Site;
use super::names::Part;
use super::state::State;

/// In induction, a loop with a constant count up to about this is simply unrolled.
const FREE_ROUNDS_IN_INDUCTION: u32 = 16;

pub struct ActiveLoop {
    head: BlockId,
    range: Loop,
    /// The rounds that are over, and those among them that count against the bound.
    rounds: u32,
    counted: u32,
    /// Whether an execution has left the loop in this round.
    was_left: bool,
    /// The guard at the start of this round, and now and then the whole state.
    guard: Term,
    earlier: Option<Box<State>>,
    phase: Phase,
    origin: Option<Box<Origin>>,
    /// Whether every execution came in by the head, so that the origin is where the loop began.
    is_regular: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Exact,
    /// With so many rounds still to assume, this one included.
    Hypothesis(u32),
    Step,
}

impl ActiveLoop {
    fn contains(&self, position: u32) -> bool {
        (self.range.start..self.range.end).contains(&position)
    }
}

impl Executor<'_> {
    pub(super) fn leave_loops_outside(&mut self, position: u32) {
        while let Some(left) = self.activation().loops.pop_if(|active| !active.contains(position)) {
            self.place.leave();
            self.set_phase(left.phase, Phase::Exact);
            if let Some(origin) = left.origin {
                self.forget_origin(*origin);
            }
        }
    }

    /// Notes a jump to `position`. Gives false if it leaves a loop that is assumed to go on.
    pub(super) fn may_leave_for(&mut self, position: u32) -> bool {
        let loops = self.activation().loops.iter_mut().rev();
        loops.take_while(|active| !active.contains(position)).all(|left| {
            left.was_left = true;
            !matches!(left.phase, Phase::Hypothesis(_))
        })
    }

    fn set_phase(&mut self, old: Phase, new: Phase) {
        self.hypotheses += u32::from(matches!(new, Phase::Hypothesis(_)));
        self.hypotheses -= u32::from(matches!(old, Phase::Hypothesis(_)));
    }

    /// The state in which the head is to run, if there is to be another round.
    pub(super) fn begin_round(
        &mut self,
        state: State,
        head: BlockId,
        range: Loop,
        is_back: bool,
    ) -> Option<State> {
        self.activation().at = (head, 0);
        let resumed = self.activation().loops.pop_if(|active| active.head == head);
        let is_first = resumed.is_none();
        let mut active = match resumed {
            Some(active) => {
                self.place.leave();
                ActiveLoop { rounds: active.rounds + 1, ..active }
            }
            None => ActiveLoop {
                head,
                range,
                rounds: 0,
                counted: 0,
                was_left: false,
                guard: state.guard.term(),
                earlier: None,
                phase: Phase::Exact,
                origin: None,
                is_regular: !is_back && !self.waits_before(range.end),
            },
        };
        self.place.enter(Part::Round(head, active.rounds));
        let entry = active.origin.as_ref().map_or(&state, |origin| &origin.state);
        let moment = self.at_head(&active, entry);
        self.claim_guesses(&state, moment);
        let mut state = if is_first { Some(state) } else { self.end_round(&mut active, state) };
        if let Some(arrived) = &state {
            // Executions that entered past the head have all reached it only after a round.
            let has_all = is_back || !self.waits_before(range.end);
            if has_all
                && active.origin.is_none()
                && matches!(self.strategy, Strategy::Induction { .. })
            {
                active.origin = Some(Box::new(self.origin(arrived, active.rounds)));
            }
            // Holding a copy makes every write copy too, so few rounds are compared.
            let is_compared = active.rounds < 2 || active.rounds.is_power_of_two();
            active.earlier = (has_all && is_compared).then(|| Box::new(arrived.clone()));
            (active.guard, active.was_left) = (arrived.guard.term(), false);
            if self.limits.rounds == 0 && active.origin.is_some() {
                state = self.begin_step(&mut active, arrived, 0);
            }
        }
        self.activation().loops.push(active);
        state
    }

    fn end_round(&mut self, active: &mut ActiveLoop, state: State) -> Option<State> {
        if let Some(origin) = &mut active.origin {
            self.widen_frame(origin, &state, active.head, active.phase != Phase::Exact);
        }
        match active.phase {
            Phase::Exact => self.end_exact_round(active, state),
            Phase::Hypothesis(left) => {
                self.enter_phase(active, left - 1);
                self.assume_invariants(active, state)
            }
            Phase::Step => {
                self.judge_leaks(&state);
                None
            }
        }
    }

    /// The general state, from which so many rounds are assumed before the step.
    fn begin_step(
        &mut self,
        active: &mut ActiveLoop,
        latest: &State,
        rounds: u32,
    ) -> Option<State> {
        let general = self.generalise(active.origin.as_mut()?, latest, active.head);
        self.enter_phase(active, rounds);
        self.assume_invariants(active, general)
    }

    fn assume_invariants(&mut self, active: &ActiveLoop, mut state: State) -> Option<State> {
        let moment = self.at_head(active, &active.origin.as_ref()?.state);
        self.assume_hypotheses(&mut state, moment).then_some(state)
    }

    fn at_head<'s>(&mut self, active: &ActiveLoop, entry: &'s State) -> Moment<'s> {
        let site = Site::Head(self.activation().procedure, active.head);
        Moment { site, earlier: active.is_regular.then_some(entry), result: None }
    }

    fn enter_phase(&mut self, active: &mut ActiveLoop, hypotheses: u32) {
        let phase = if hypotheses == 0 { Phase::Step } else { Phase::Hypothesis(hypotheses) };
        self.set_phase(active.phase, phase);
        active.phase = phase;
    }

    fn end_exact_round(&mut self, active: &mut ActiveLoop, state: State) -> Option<State> {
        if active.earlier.as_ref().is_some_and(|earlier| self.repeats(earlier, &state, active.head))
        {
            // Whatever these executions do next, the last round has already shown.
            let condition = self.condition(&state, Term::TRUE);
            self.out.repeats.push(condition);
            self.judge_leaks(&state);
            return None;
        }
        let Limits { rounds: bound, free_work, max_work } = self.limits;
        let is_decided = match self.strategy {
            Strategy::Path(_) => active.guard == state.guard.term(),
            Strategy::Merge | Strategy::Case(_) => !active.was_left,
            Strategy::Induction { .. } => {
                !active.was_left && active.rounds <= FREE_ROUNDS_IN_INDUCTION
            }
        };
        let is_free = is_decided && self.work() < free_work;
        active.counted += u32::from(!is_free);
        let is_cramped = self.work() > max_work;
        if let Some(origin) = &active.origin {
            if !is_free && active.rounds - origin.round >= bound && !is_cramped {
                return self.begin_step(active, &state, bound);
            }
        } else if active.counted > bound && !matches!(self.strategy, Strategy::Induction { .. }) {
            // A loop that nothing leaves may lose a block and never stop.
            if !active.was_left {
                self.judge_leaks(&state);
            }
            self.cut(&state);
            return None;
        }
        if is_cramped {
            self.out.is_truncated = true;
            self.cut(&state);
        }
        (!is_cramped).then_some(state)
    }

    fn repeats(&self, earlier: &State, state: &State, head: BlockId) -> bool {
        let changed = earlier.locals.differences(&state.locals);
        !changed.iter().any(|&(slot, ..)| self.local_matters(slot, Some(head)))
            && earlier.globals.differences(&state.globals).is_empty()
            && earlier.has_same_memory(state)
    }
}
