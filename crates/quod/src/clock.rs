//! Keeps the deadline, and obeys signals, whether or not the work in hand looks at either.

use std::cell::OnceCell;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use quod_driver::{Ending, Settings};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use crate::exit::Error;

/// The front end recurses over the syntax tree. Only the pages that are touched cost memory.
const STACK: usize = 512 << 20;
const TICK: Duration = Duration::from_millis(10);

pub struct Clock {
    pub start: Instant,
    pub deadline: Option<Instant>,
    pub interrupt: Arc<AtomicBool>,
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
            signals_kill: Arc::default(),
            ended: OnceCell::new(),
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
            Some(deadline) if now >= deadline => (deadline, Ending::Deadline),
            _ if self.interrupt.load(Ordering::Relaxed) => (now, Ending::Interrupted),
            _ => return None,
        };
        let &(since, ending) = self.ended.get_or_init(|| seen);
        (now >= since + grace).then_some(ending)
    }
}
