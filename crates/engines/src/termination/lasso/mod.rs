//! Executions that never end (Gupta et al., "Proving non-termination", 2008).
//!
//! A concrete run is watched for a stretch that seems to repeat. That period is executed
//! symbolically along its path, and a set of states is sought that has the run's own state in it,
//! forces the path, and is entered again at its end.

mod cursor;
mod inputs;
mod log;
mod period;
mod recurrent;
mod steering;
mod watch;

use std::collections::BTreeSet;

use quod_interpreter::{Ending, Oracle, Over, Playback};
use quod_ir::Repetition;
use quod_ledger::Recurrence;
use rustc_hash::FxHashMap;

use self::cursor::Cursor;
pub use self::inputs::Suggestion;
use self::inputs::{Habits, constants};
use self::period::Period;
use self::steering::Steering;
use self::watch::{Stretch, Watch};
use super::goals::Goals;

/// The steps of the first stretch of a run that is watched, and how much later the next begins.
const WINDOW: u64 = 6_000;
const LEAP: u64 = 8;
/// Of the runs of one hunt, one in this many may take a quarter of all its steps.
const LONG_RUNS: u64 = 16;
/// What it costs to start a run, and to try a period, in steps.
const START_COST: u64 = 300;
const PERIOD_COST: u64 = 20_000;
/// How often one path is tried in a run, and in all runs.
const TRIES_IN_RUN: u32 = 3;
const TRIES_IN_ALL: u32 = 24;
/// How many of the periods of a run are tried whose variables do not come back.
const MAX_DRIFTING: usize = 3;

pub struct Hunter<'a> {
    goals: &'a Goals<'a>,
    constants: Vec<i128>,
    steering: Steering,
    runs: u64,
    /// By the digest of a period's path.
    tries: FxHashMap<u64, u32>,
    /// The steps taken, with those that were watched counted several times.
    work: u64,
    /// Whether a run has made no choice, and so is the only one.
    is_alone: bool,
}

/// Watches one execution. `None` if nothing is left to do.
pub fn examine(goals: &Goals<'_>, oracle: &mut dyn Oracle, steps: u64) -> Option<()> {
    Hunter::new(goals).run(oracle, steps, steps)
}

/// Each method gives `None` if nothing is left to do.
impl<'a> Hunter<'a> {
    pub fn new(goals: &'a Goals<'a>) -> Self {
        let constants = constants(goals.task.subject.program);
        let steering = Steering::of(goals.task.subject.program);
        Hunter {
            goals,
            constants,
            steering,
            runs: 0,
            tries: FxHashMap::default(),
            work: 0,
            is_alone: false,
        }
    }

    /// Runs the entry on inputs of regular habits, for about so many steps in all.
    pub fn hunt(&mut self, steps: u64) -> Option<()> {
        if self.goals.refutable().is_empty() {
            return Some(());
        }
        // The plainest habits get longer with each hunt.
        for seed in 0..inputs::PLAIN_SEEDS {
            self.run_on(seed, Suggestion::default(), steps / 4)?;
            if self.is_alone {
                return Some(());
            }
        }
        let end = self.work + steps;
        while self.work < end {
            self.runs += 1;
            let limit = if self.runs.is_multiple_of(LONG_RUNS) { steps / 16 } else { WINDOW };
            self.run_on(inputs::PLAIN_SEEDS + self.runs, Suggestion::default(), limit)?;
        }
        Some(())
    }

    pub fn follow(&mut self, suggestion: Suggestion) -> Option<()> {
        self.tries.clear();
        self.run_on(0, suggestion, LEAP * LEAP * WINDOW)
    }

    fn run_on(&mut self, seed: u64, suggestion: Suggestion, steps: u64) -> Option<()> {
        let constants = self.constants.clone();
        self.run(
            &mut Habits::new(self.goals.task.subject.program, &constants, seed, suggestion),
            WINDOW,
            steps,
        )
    }

    fn run(&mut self, oracle: &mut dyn Oracle, mut window: u64, steps: u64) -> Option<()> {
        let (task, mut tries) = (self.goals.task, FxHashMap::<u64, u32>::default());
        let mut playback =
            task.subject.interpreter().playback(task.goal.entry, oracle, &*task.keep_going);
        self.work += START_COST;
        let (mut drifting, mut has_chosen) = (Vec::new(), false);
        let over = loop {
            let (start, mut watch) = (playback.time(), Watch::new(self.goals, &self.steering));
            let is_new = |path: u64| {
                let (here, anywhere) = (tries.entry(path).or_default(), self.tries.get(&path));
                *here += 1;
                *here <= TRIES_IN_RUN && anywhere.is_none_or(|&count| count < TRIES_IN_ALL)
            };
            let (stretches, over) = watch.look(&mut playback, start + window, is_new);
            let end = playback.time();
            has_chosen |= playback.has_chosen();
            self.work += 4 * (end - start);
            for stretch in stretches {
                if stretch.is_exact {
                    self.try_period(&mut playback, &stretch)?
                } else {
                    drifting.push(stretch)
                }
            }
            if over.is_some() || end >= steps {
                break over;
            }
            playback.rewind();
            let over = playback.run_until(steps.min(end * LEAP)).err();
            (self.work, window) = (self.work + playback.time(), window + window / 2);
            has_chosen |= playback.has_chosen();
            tries.clear();
            if over.is_some() {
                break over;
            }
        };
        self.is_alone = !has_chosen;
        match over {
            Some(Over::Ended(ending)) if self.is_alone => self.prove_by(ending),
            Some(Over::Ended(_)) => {}
            // A solver is asked only about a run that has not been seen to end.
            _ => drifting
                .iter()
                .rev()
                .take(MAX_DRIFTING)
                .try_for_each(|it| self.try_period(&mut playback, it))?,
        }
        self.goals.remain()
    }

    fn try_period(&mut self, playback: &mut Playback<'_>, stretch: &Stretch) -> Option<()> {
        let tries = self.tries.entry(stretch.path).or_default();
        if *tries < TRIES_IN_ALL {
            *tries += if stretch.is_exact { 1 } else { TRIES_IN_ALL / 4 };
            self.work += PERIOD_COST + stretch.times.0;
            self.refute(playback, stretch);
        }
        self.goals.remain()
    }

    /// The only execution has come to this end.
    fn prove_by(&self, ending: Ending) {
        let program = self.goals.task.subject.program;
        let failed = match ending {
            Ending::Stopped(_) => None,
            Ending::Failed(check) => {
                Some(check).filter(|&it| program.checks[it].kind.is_undefined_behaviour())
            }
            Ending::LeftOut | Ending::Inconclusive(_) => return,
        };
        for goal in self.goals.open() {
            let support: BTreeSet<_> =
                failed.into_iter().filter(|it| goal.run_time_checks.contains(it)).collect();
            self.goals.prove(goal, support);
        }
    }

    fn refute(&self, playback: &mut Playback<'_>, stretch: &Stretch) -> Option<()> {
        let (task, program) = (self.goals.task, self.goals.task.subject.program);
        playback.rewind();
        playback.run_until(stretch.origin).ok()?;
        let mut cursor = Cursor::new(program, playback);
        (0..stretch.steps.0).try_for_each(|_| cursor.step()).ok()?;
        let callers: Vec<_> = cursor.playback.callers().chain([cursor.place.0]).collect();
        let period = Period::execute(task, cursor, stretch)?;
        let recurrence = Recurrence {
            facts: recurrent::set_of(task, &period)?,
            function: callers
                .iter()
                .rev()
                .find_map(|&id| program.procedures[id].function.clone())
                .unwrap_or_default(),
            rounds: stretch.rounds,
            is_recursion: matches!(stretch.repetition, Repetition::Recursion(_)),
            stem_inputs: 0,
            stem_steps: 0,
        };
        for goal in self
            .goals
            .refutable()
            .into_iter()
            .filter(|it| it.is_broken_by(program, stretch.repetition, &callers))
        {
            let found = playback.endless(goal.check, stretch.times, recurrence.clone())?;
            task.ledger.refute(found, task.engine);
        }
        Some(())
    }
}
