//! Gives each entry its share of the time, and watches the engines that work on it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use quod_engines::{ENGINES, Engine, Options, Subject, Task};
use quod_ir::{CheckId, EntryId, Program, World};
use quod_ledger::{Goal, Ledger, Status};

use crate::scheduler::Scheduler;

/// Engines recurse over calls and over the program's own terms.
const ENGINE_STACK: usize = 256 << 20;
/// How often the deadline and the interrupt are looked at.
const TICK: Duration = Duration::from_millis(20);
/// With very many entries, it is better to decide some than to start all.
const SMALLEST_SHARE: Duration = Duration::from_millis(20);
/// With no deadline, each entry's first share. Later ones double.
const FIRST_SHARE: Duration = Duration::from_secs(5);

#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub deadline: Option<Instant>,
    /// Names from [`engine_names`]; empty for all.
    pub engines: Vec<String>,
    pub options: Options,
    pub stop_at_refutation: bool,
    /// Set, by a signal handler for one, to end the run with what is known.
    pub interrupt: Arc<AtomicBool>,
}

pub struct Results {
    /// Each check that users see, in order.
    pub statuses: Vec<(CheckId, Status)>,
    pub ending: Ending,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// Everything is decided, or the engines can do no more.
    Finished,
    Refutation,
    Deadline,
    Interrupted,
}

/// A fault in Quod itself.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Failure {
    #[error("the `{proved_by}` engine proved {check}, and the `{refuted_by}` engine refuted it")]
    Contradiction { check: String, proved_by: &'static str, refuted_by: &'static str },
    #[error("the `{0}` engine failed")]
    Engine(&'static str),
    #[error("cannot start a thread: {0}")]
    Thread(String),
}

/// A run that is under way.
pub struct Progress<'a> {
    pub entry: EntryId,
    pub ledger: &'a Ledger,
}

pub fn engine_names() -> impl Iterator<Item = &'static str> {
    ENGINES.iter().map(|engine| engine.name())
}

/// Decides the checks of `program`, calling `progress` many times a second.
/// The program is borrowed for ever, because an engine may outlive the call.
pub fn verify(
    program: &'static Program,
    settings: &Settings,
    progress: &mut dyn FnMut(Progress<'_>),
) -> Result<Results, Failure> {
    let mut supervisor = Supervisor {
        subject: Box::leak(Box::new(Subject::new(program))),
        ledger: Arc::new(Ledger::new(program)),
        settings,
        progress,
    };
    let ending = supervisor.run()?;
    Ok(Results { statuses: supervisor.ledger.statuses(), ending })
}

struct Supervisor<'a> {
    subject: &'static Subject<'static>,
    ledger: Arc<Ledger>,
    settings: &'a Settings,
    progress: &'a mut dyn FnMut(Progress<'_>),
}

enum Event {
    Changed,
    Finished,
    Panicked(&'static str),
}

impl Supervisor<'_> {
    /// Goes round the entries. The time that quick ones leave goes to the others.
    fn run(&mut self) -> Result<Ending, Failure> {
        let mut pending: Vec<_> =
            self.subject.program.entries.ids().map(|entry| (entry, Duration::ZERO)).collect();
        let mut ending = Ending::Finished;
        while !pending.is_empty() {
            let mut unfinished = Vec::new();
            for (index, &(entry, had)) in pending.iter().enumerate() {
                let (now, sharers) = (Instant::now(), (pending.len() - index) as u32);
                let share = match self.settings.deadline {
                    Some(deadline) => {
                        let left = deadline.saturating_duration_since(now);
                        (left / sharers).max(SMALLEST_SHARE).min(left)
                    }
                    None if pending.len() == 1 => Duration::MAX,
                    None => FIRST_SHARE.max(had * 2),
                };
                // Engines start afresh, so a share no longer than the last would find nothing new.
                if share <= had {
                    ending = Ending::Deadline;
                    continue;
                }
                match self.work_on(entry, now.checked_add(share))? {
                    Ending::Finished => {}
                    Ending::Deadline => unfinished.push((entry, share)),
                    early => return Ok(early),
                }
            }
            pending = unfinished;
        }
        Ok(ending)
    }

    fn is_decided(&self, entry: EntryId) -> bool {
        self.ledger.wanted(Goal { entry, world: World::Any }).is_empty()
    }

    fn jobs(&self, entry: EntryId) -> Vec<(&'static dyn Engine, Goal)> {
        let chosen = &self.settings.engines;
        let worlds = if self.subject.program.entries[entry].assumption.is_some() { 2 } else { 1 };
        let engines =
            ENGINES.iter().filter(|e| chosen.is_empty() || chosen.contains(&e.name().into()));
        engines
            .flat_map(|&engine| {
                engine
                    .worlds()
                    .iter()
                    .take(worlds)
                    .map(move |&world| (engine, Goal { entry, world }))
            })
            .collect()
    }

    fn work_on(&mut self, entry: EntryId, until: Option<Instant>) -> Result<Ending, Failure> {
        if self.is_decided(entry) {
            return Ok(Ending::Finished);
        }
        let jobs = self.jobs(entry);
        let shares: Vec<_> = jobs.iter().map(|(engine, _)| engine.share()).collect();
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let scheduler = Arc::new(Scheduler::new(&shares, cores));
        let (sender, events) = mpsc::channel();
        let notify = sender.clone();
        self.ledger.on_change(move || drop(notify.send(Event::Changed)));
        let ending = (jobs.iter().enumerate())
            .try_for_each(|(index, &job)| self.spawn(job, index, &scheduler, sender.clone()))
            .and_then(|()| self.watch(entry, until, jobs.len(), &events));
        scheduler.stop();
        ending
    }

    fn spawn(
        &self,
        (engine, goal): (&'static dyn Engine, Goal),
        worker: usize,
        scheduler: &Arc<Scheduler>,
        events: mpsc::Sender<Event>,
    ) -> Result<(), Failure> {
        let (subject, ledger, options) = (self.subject, self.ledger.clone(), self.settings.options);
        let scheduler = scheduler.clone();
        let work = move || {
            let pacer = scheduler.clone();
            let keep_going = Arc::new(move || pacer.keep_going(worker));
            let task =
                Task { engine: engine.name(), subject, goal, ledger: &ledger, options, keep_going };
            let outcome = catch_unwind(AssertUnwindSafe(|| {
                if (task.keep_going)() {
                    engine.run(&task);
                }
            }));
            scheduler.finish(worker);
            let _ =
                events.send(outcome.map_or(Event::Panicked(engine.name()), |()| Event::Finished));
        };
        let builder = thread::Builder::new().name(engine.name().into()).stack_size(ENGINE_STACK);
        builder.spawn(work).map(drop).map_err(|error| Failure::Thread(error.to_string()))
    }

    fn watch(
        &mut self,
        entry: EntryId,
        until: Option<Instant>,
        mut running: usize,
        events: &mpsc::Receiver<Event>,
    ) -> Result<Ending, Failure> {
        loop {
            let left = until.map_or(TICK, |until| until.saturating_duration_since(Instant::now()));
            for event in events.recv_timeout(left.min(TICK)).into_iter().chain(events.try_iter()) {
                match event {
                    Event::Changed => {}
                    Event::Finished => running -= 1,
                    Event::Panicked(engine) => return Err(Failure::Engine(engine)),
                }
            }
            if let Some(found) = self.ledger.contradiction() {
                let check = self.subject.program.checks[found.check].name.clone();
                let (proved_by, refuted_by) = (found.proved_by, found.refuted_by);
                return Err(Failure::Contradiction { check, proved_by, refuted_by });
            } else if self.settings.stop_at_refutation && self.ledger.has_refutation() {
                return Ok(Ending::Refutation);
            } else if running == 0 || self.is_decided(entry) {
                return Ok(Ending::Finished);
            } else if self.settings.interrupt.load(Ordering::Relaxed) {
                return Ok(Ending::Interrupted);
            } else if left.is_zero() {
                return Ok(Ending::Deadline);
            }
            (self.progress)(Progress { entry, ledger: &self.ledger });
        }
    }
}
