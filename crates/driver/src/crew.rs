//! The threads of the engines that work on one entry.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use quod_engines::time;
use quod_engines::{CONCRETE, Engine, Subject, Task};
use quod_ir::{EntryId, World};
use quod_ledger::{Goal, Ledger};

use crate::scheduler::Scheduler;
use crate::{Failure, Settings};

/// Engines recurse over calls and over the program's own terms.
const ENGINE_STACK: usize = 256 << 20;

/// Its engines are told to stop when it is dropped.
pub(crate) struct Crew<'a> {
    subject: &'static Subject<'static>,
    ledger: &'a Arc<Ledger>,
    settings: &'a Settings,
    entry: EntryId,
    jobs: Vec<Job>,
    /// When the entry was first seen to be open to all engines.
    opened: Option<Instant>,
    scheduler: Arc<Scheduler>,
    sender: mpsc::Sender<Event>,
    events: mpsc::Receiver<Event>,
}

struct Job {
    engine: &'static dyn Engine,
    world: World,
    leads: bool,
    delay: Duration,
    stage: Stage,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Waiting,
    Started,
    Returned,
}

enum Event {
    Changed,
    Returned(usize),
    Panicked(&'static str),
}

impl<'a> Crew<'a> {
    pub fn new(
        subject: &'static Subject<'static>,
        ledger: &'a Arc<Ledger>,
        settings: &'a Settings,
        engines: &[&'static dyn Engine],
        entry: EntryId,
    ) -> Self {
        let program = subject.program;
        let worlds_differ = program.entries[entry].assumption.is_some()
            || program.specification.entries_with_precondition.contains(&entry);
        let jobs = engines.iter().flat_map(|&engine| {
            let leads = settings.is_leader(engine, program);
            let worlds = engine.worlds().iter().take(if worlds_differ { 2 } else { 1 });
            let delay = engine.delay(program);
            worlds.map(move |&world| Job { engine, world, leads, delay, stage: Stage::Waiting })
        });
        let jobs: Vec<_> = jobs.collect();
        let shares: Vec<_> = jobs.iter().map(|job| job.engine.share()).collect();
        let scheduler = Arc::new(Scheduler::new(&shares, time::cores()));
        let (sender, events) = mpsc::channel();
        let notify = sender.clone();
        ledger.on_change(move || drop(notify.send(Event::Changed)));
        Self { subject, ledger, settings, entry, jobs, opened: None, scheduler, sender, events }
    }

    /// Starts the engines whose time has come.
    pub fn start(&mut self) -> Result<(), Failure> {
        let is_open = !self.ledger.is_reserved(self.entry);
        let waited = is_open.then(|| time::since(*self.opened.get_or_insert_with(time::now)));
        // A delay is over once the engines that it was for have returned.
        let unfinished = self.jobs.iter().filter(|job| job.stage != Stage::Returned);
        let shortest = unfinished.map(|job| job.delay).min().unwrap_or_default();
        let is_due = |job: &Job| {
            let has_waited = waited.is_some_and(|waited| job.delay <= waited.max(shortest));
            job.stage == Stage::Waiting
                && (has_waited || job.leads || job.engine.name() == CONCRETE)
        };
        let due: Vec<_> = (0..self.jobs.len()).filter(|&index| is_due(&self.jobs[index])).collect();
        if !due.is_empty() {
            self.scheduler.admit(&due);
        }
        due.into_iter().try_for_each(|index| self.spawn(index))
    }

    /// Waits until there is news, but no longer than `patience`.
    pub fn wait(&mut self, mut patience: Duration) -> Result<(), Failure> {
        if time::is_counted() {
            self.scheduler.give_one_turn(std::mem::take(&mut patience));
        }
        for event in self.events.recv_timeout(patience).into_iter().chain(self.events.try_iter()) {
            match event {
                Event::Changed => {}
                Event::Returned(index) => self.jobs[index].stage = Stage::Returned,
                Event::Panicked(engine) => return Err(Failure::Engine(engine)),
            }
        }
        if self.leader_has_returned() {
            self.ledger.open_to_all(self.entry);
        }
        Ok(())
    }

    pub fn has_returned(&self) -> bool {
        self.jobs.iter().all(|job| job.stage == Stage::Returned)
    }

    /// False if there is no leader.
    pub fn leader_has_returned(&self) -> bool {
        let leaders = || self.jobs.iter().filter(|job| job.leads);
        leaders().next().is_some() && leaders().all(|job| job.stage == Stage::Returned)
    }

    pub fn is_deducing(&self) -> bool {
        self.is_at_work(|engine| engine.deduces())
    }

    /// How many checks are wanted by the engine at work that wants the most.
    pub fn wanted(&self) -> usize {
        let goal = |world| Goal { entry: self.entry, world };
        if self.is_deducing() {
            return self.ledger.wanted_by_deduction(self.entry).len();
        }
        match self.ledger.wanted(goal(World::Any)).len() {
            0 if self.is_at_work(|engine| engine.name() == CONCRETE) => {
                self.ledger.wanted_by_runs(goal(World::Separate)).len()
            }
            count => count,
        }
    }

    /// Whether all that can still be gained is to do without the entry's assumption.
    pub fn has_only_conditions_left(&self) -> bool {
        let goal = Goal { entry: self.entry, world: World::Separate };
        self.subject.program.entries[self.entry].assumption.is_some()
            && self.subject.program.specification.is_empty()
            && self.ledger.wanted(goal).is_empty()
    }

    fn is_at_work(&self, is_meant: fn(&dyn Engine) -> bool) -> bool {
        self.jobs.iter().any(|job| is_meant(job.engine) && job.stage != Stage::Returned)
    }

    fn spawn(&mut self, worker: usize) -> Result<(), Failure> {
        let job = &self.jobs[worker];
        let (engine, goal) = (job.engine, Goal { entry: self.entry, world: job.world });
        let (subject, ledger, options) = (self.subject, self.ledger.clone(), self.settings.options);
        let (scheduler, events) = (self.scheduler.clone(), self.sender.clone());
        let work = move || {
            let pacer = scheduler.clone();
            let keep_going = Arc::new(move || pacer.keep_going(worker));
            let task =
                Task { engine: engine.name(), subject, goal, ledger: &ledger, options, keep_going };
            let outcome = catch_unwind(AssertUnwindSafe(|| {
                if scheduler.begin(worker) {
                    engine.run(&task);
                }
            }));
            let event =
                outcome.map_or(Event::Panicked(engine.name()), |()| Event::Returned(worker));
            let _ = events.send(event);
            scheduler.finish(worker);
        };
        let builder = thread::Builder::new().name(engine.name().into()).stack_size(ENGINE_STACK);
        builder.spawn(work).map_err(|error| Failure::Thread(error.to_string()))?;
        self.jobs[worker].stage = Stage::Started;
        Ok(())
    }
}

impl Drop for Crew<'_> {
    fn drop(&mut self) {
        self.scheduler.stop();
        // What an engine publishes as it stops must come in one order too.
        for (worker, job) in self.jobs.iter().enumerate() {
            if time::is_counted() && job.stage == Stage::Started {
                self.scheduler.see_out(worker);
            }
        }
    }
}
