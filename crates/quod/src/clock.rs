//! Keeps the deadline and the limit on memory, and obeys signals, whether or not the work in hand looks at them.

use std::cell::OnceCell;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use quod_driver::{Ending, Settings};
use quod_solver::time;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use crate::exit::Error;
use crate::memory;

/// The front end recurses over the syntax tree. Only the pages that are touched cost memory.
const STACK: usize = 512 << 20;
const TICK: Duration = Duration::from_millis(10);
/// The run ends at this percentage of the limit on memory, since work goes on for a moment.
const FULL: u64 = 90;

pub struct Clock {
    pub start: Instant,
    pub deadline: Option<Instant>,
    pub interrupt: Arc<AtomicBool>,
    /// In bytes.
    memory: Option<u64>,
    signals_kill: Arc<AtomicBool>,
    /// When, and why, the run was first seen to be over.
    ended: OnceCell<(Instant, Ending)>,
}

impl Clock {
    /// A `timeout` of zero means none.
    pub fn new(start: Instant, timeout: Duration) -> Self {
        Self {
            start,
            deadline: start.checked_add(timeout).filter(|_| !timeout.is_zero()),
            interrupt: Arc::default(),
            memory: None,
            signals_kill: Arc::default(),
            ended: OnceCell::new(),
        }
    }

    /// From now on the engines keep the deadline themselves, by the work that they have done.
    pub fn count_work(&mut self, budget: Duration) {
        time::count_from(self.start, budget);
        self.deadline = Some(self.start + budget);
    }

    pub fn limit_memory(&mut self, mebibytes: u32) -> Result<(), Error> {
        self.memory = Some(u64::from(mebibytes) << 20);
        let refusal = || Error::input("`--memory` needs Linux's /proc", "leave the option out");
        memory::resident().map(drop).ok_or_else(refusal)
    }

    /// The driver knows only that it was interrupted.
    pub fn explain(&self, ending: Ending) -> Ending {
        self.ended.get().filter(|_| ending == Ending::Interrupted).map_or(ending, |it| it.1)
    }

    /// For work that looks at the clock itself.
    pub fn keep_going(&self) -> impl Fn() -> bool + Send + Sync + use<> {
        self.keep_going_until(self.deadline)
    }

    pub fn keep_going_until(
        &self,
        deadline: Option<Instant>,
    ) -> impl Fn() -> bool + Send + Sync + use<> {
        let interrupt = self.interrupt.clone();
        move || {
            !interrupt.load(Ordering::Relaxed) && deadline.is_none_or(|end| Instant::now() < end)
        }
    }

    /// From now on, SIGINT and SIGTERM end the run as the deadline does.
    pub fn catch_signals(&self) -> Result<(), Error> {
        [SIGINT, SIGTERM].into_iter().try_for_each(|signal| {
            flag::register_conditional_default(signal, self.signals_kill.clone())
                .and_then(|_| flag::register(signal, self.interrupt.clone()))
                .map(drop)
                .map_err(|cause| Error::Internal(format!("cannot handle signals: {cause}")))
        })
    }

    /// Lets signals end the process again, for when nothing is left but a write that may block.
    pub fn release_signals(&self) {
        self.signals_kill.store(true, Ordering::SeqCst);
    }

    /// For a verification that ends when the run does.
    pub fn settings(&self) -> Settings {
        Settings {
            deadline: self.deadline,
            interrupt: self.interrupt.clone(),
            ..Settings::default()
        }
    }

    /// When this part of the time that is left will have passed.
    pub fn part_of_time(&self, part: f64) -> Option<Instant> {
        let now = Instant::now();
        self.deadline.map(|end| now + end.saturating_duration_since(now).mul_f64(part))
    }

    pub fn elapsed(&self) -> Duration {
        self.start.elapsed()
    }

    /// Does `work` on a thread of its own, and waits for it until `grace` after the run is over.
    /// Work that is late is left behind.
    pub fn race<T: Send + 'static>(
        &self,
        name: &str,
        grace: Duration,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<Result<T, Ending>, Error> {
        if let Some(ending) = self.overdue(grace) {
            return Ok(Err(ending));
        }
        let (sender, receiver) = mpsc::sync_channel(1);
        (thread::Builder::new().name(name.into()).stack_size(STACK))
            .spawn(move || drop(sender.send(work())))
            .map_err(|cause| Error::Internal(format!("cannot start a thread: {cause}")))?;
        loop {
            // A thread that panics ends the process, so the only failure here is the timeout.
            if let Ok(result) = receiver.recv_timeout(TICK) {
                return Ok(Ok(result));
            } else if let Some(ending) = self.overdue(grace) {
                return Ok(Err(ending));
            }
        }
    }

    fn overdue(&self, grace: Duration) -> Option<Ending> {
        let now = Instant::now();
        let seen = match self.deadline {
            Some(deadline) if now >= deadline && !time::is_counted() => {
                (deadline, Ending::Deadline)
            }
            _ if self.interrupt.load(Ordering::Relaxed) => (now, Ending::Interrupted),
            _ if self.memory.is_some_and(|limit| memory::resident() > Some(limit / 100 * FULL)) => {
                self.interrupt.store(true, Ordering::Relaxed);
                (now, Ending::Memory)
            }
            _ => return None,
        };
        let &(since, ending) = self.ended.get_or_init(|| seen);
        (now >= since + grace).then_some(ending)
    }
}
