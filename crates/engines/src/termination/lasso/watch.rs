//! Finds the stretches of a run that seem to repeat. It may be wrong.

use std::hash::{BuildHasher, Hash, Hasher};

use quod_interpreter::{Over, Playback};
use quod_ir::{BlockId, ProcedureId, Repetition};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::cursor::Cursor;
use super::steering::Steering;
use crate::termination::goals::{Goal, Goals};

/// Of one look at a run.
const MAX_STRETCHES: usize = 6;
const MAX_PERIOD: usize = 64;
const STEPS_BETWEEN_POLLS: u64 = 2048;

/// From the start of a round to that of a later one.
pub struct Stretch {
    pub repetition: Repetition,
    /// The time at which the look began, and the steps of a cursor from there to both ends.
    pub origin: u64,
    pub steps: (u64, u64),
    /// The times of both ends.
    pub times: (u64, u64),
    pub rounds: u64,
    /// A digest of the blocks in between.
    pub path: u64,
    /// Whether the variables are the same at both.
    pub is_exact: bool,
}

#[derive(Clone, Copy)]
struct Visit {
    step: u64,
    time: u64,
    depth: usize,
    /// Digests of the steering variables, and of all the blocks that came before.
    state: u64,
    path: u64,
}

/// The visits since a loop was entered, or those of a procedure's calls that are still active.
#[derive(Default)]
struct History {
    visits: Vec<Visit>,
    by_state: FxHashMap<u64, usize>,
}

pub struct Watch<'a> {
    goals: &'a Goals<'a>,
    open: Vec<&'a Goal>,
    steering: &'a Steering,
    is_watched: FxHashMap<Repetition, bool>,
    /// The loops that are being executed, outermost first, each with the depth of its call.
    loops: Vec<(usize, ProcedureId, BlockId, History)>,
    recursions: FxHashMap<ProcedureId, History>,
    path: u64,
}

impl<'a> Watch<'a> {
    pub fn new(goals: &'a Goals<'a>, steering: &'a Steering) -> Self {
        let (is_watched, loops, recursions) = Default::default();
        Watch { goals, open: goals.refutable(), steering, is_watched, loops, recursions, path: 0 }
    }

    /// Runs until `end`. `is_new` says whether a period with this path is still worth a try.
    pub fn look(
        &mut self,
        playback: &mut Playback<'_>,
        end: u64,
        mut is_new: impl FnMut(u64) -> bool,
    ) -> (Vec<Stretch>, Option<Over>) {
        let (origin, task, mut found) = (playback.time(), self.goals.task, Vec::new());
        let mut cursor = Cursor::new(task.subject.program, playback);
        while cursor.playback.time() < end && found.len() < MAX_STRETCHES {
            if let Err(over) = cursor.step() {
                return (found, Some(over));
            } else if cursor.steps.is_multiple_of(STEPS_BETWEEN_POLLS) && !(task.keep_going)() {
                return (found, Some(Over::Abandoned));
            } else if cursor.place.2 > 0 {
                continue;
            }
            for (repetition, from, to, rounds) in self.arrive(&cursor) {
                let is_exact = from.state == to.state;
                let path = to.path.wrapping_sub(from.path) ^ u64::from(is_exact);
                if is_new(path) {
                    let (steps, times) = ((from.step, to.step), (from.time, to.time));
                    found.push(Stretch {
                        repetition,
                        origin,
                        steps,
                        times,
                        rounds: rounds as u64,
                        path,
                        is_exact,
                    });
                }
            }
        }
        (found, None)
    }

    /// Notes the start of a block, and gives the periods that end there.
    fn arrive(&mut self, cursor: &Cursor<'_, '_>) -> Vec<(Repetition, Visit, Visit, usize)> {
        let ((procedure, block, _), playback) = (cursor.place, &*cursor.playback);
        let depth = playback.depth();
        let shape = self.goals.task.subject.shape(procedure);
        let position = shape.order.position[block];
        let is_left = |&mut (at, owner, head, _): &mut (usize, ProcedureId, BlockId, History)| {
            let is_inside =
                || shape.order.loops[head].is_some_and(|it| (it.start..it.end).contains(&position));
            at > depth || at == depth && (owner != procedure || !is_inside())
        };
        while self.loops.pop_if(is_left).is_some() {}
        let (path, mut periods) = (self.path, Vec::new());
        self.path =
            path.wrapping_add(FxBuildHasher.hash_one((procedure, block, 1)).rotate_left(block.0));
        let steering = self.steering;
        let visit = || {
            let mut state = FxBuildHasher.build_hasher();
            let live =
                shape.liveness.at_start(block).iter().filter(|id| steering.locals.contains(id));
            live.chain(steering.globals.iter().copied())
                .for_each(|id| playback.variable(id).hash(&mut state));
            Visit { step: cursor.steps, time: cursor.time(), depth, state: state.finish(), path }
        };
        let repetition = Repetition::Loop(procedure, block);
        if shape.order.loops[block].is_some() && self.is_watched(repetition) {
            if self.loops.last().is_none_or(|it| (it.0, it.2) != (depth, block)) {
                self.loops.push((depth, procedure, block, History::default()));
            }
            let period = self.loops.last_mut().and_then(|it| it.3.add(visit()));
            periods.extend(period.map(|(from, to, rounds)| (repetition, from, to, rounds)));
        }
        let repetition = Repetition::Recursion(procedure);
        if block == BlockId::START && self.is_watched(repetition) {
            let history = self.recursions.entry(procedure).or_default();
            while history.visits.pop_if(|it| it.depth >= depth).is_some() {}
            periods.extend(
                history.add(visit()).map(|(from, to, rounds)| (repetition, from, to, rounds)),
            );
        }
        periods
    }

    fn is_watched(&mut self, repetition: Repetition) -> bool {
        let covers = |goal: &&Goal| goal.covers(self.goals.task.subject.program, repetition);
        *self.is_watched.entry(repetition).or_insert_with(|| self.open.iter().any(covers))
    }
}

impl History {
    /// Gives a period that ends at `visit`, and its rounds: since the variables were last the same,
    /// or now and then the shortest whose path has been taken over and over.
    fn add(&mut self, visit: Visit) -> Option<(Visit, Visit, usize)> {
        let last = self.visits.len();
        self.visits.push(visit);
        let same = self
            .by_state
            .insert(visit.state, last)
            .filter(|&at| at < last && self.visits[at].state == visit.state);
        let path = |round: usize| self.visits[round].path.wrapping_sub(self.visits[round - 1].path);
        let repeats = |&period: &usize| {
            (last / 2 + period..=last).all(|round| path(round) == path(round - period))
        };
        let is_due = last >= 8 && last.is_power_of_two() && last.trailing_zeros() % 2 == 1;
        let by_path = || (1..=MAX_PERIOD.min(last / 4)).filter(|_| is_due).find(repeats);
        let rounds = same.map(|at| last - at).or_else(by_path)?;
        Some((self.visits[last - rounds], visit, rounds))
    }
}
