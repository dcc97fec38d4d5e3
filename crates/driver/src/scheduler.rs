//! Shares a few cores between the threads of many engines.
//!
//! A thread works only while it holds a turn. When its slice is over, the turn goes to the thread
//! that has had the least time for its share. Where work is counted, the supervisor gives out each turn
//! and waits for its end, so that nothing depends on which thread is quicker.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use quod_engines::time;
/// Slices start short, so that easy programs meet every engine at once, and grow to spare the caches.
const SHORTEST_SLICE: Duration = Duration::from_millis(1);
const LONGEST_SLICE: Duration = Duration::from_millis(50);

pub struct Scheduler {
    start: Instant,
    stopped: AtomicBool,
    /// When each worker's slice ends, in microseconds from the start.
    slice_ends: Vec<AtomicU64>,
    cores: usize,
    workers: Mutex<Vec<Worker>>,
    changed: Condvar,
}

struct Worker {
    share: u32,
    used: Duration,
    state: State,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    /// It has yet to be admitted.
    Absent,
    Waiting,
    Running {
        since: Duration,
    },
    Finished,
}

impl Scheduler {
    /// One worker for each share. None gets a turn until it is admitted.
    pub fn new(shares: &[u32], cores: usize) -> Self {
        let worker = |&share| Worker { share, used: Duration::ZERO, state: State::Absent };
        Self {
            start: time::now(),
            stopped: AtomicBool::new(false),
            slice_ends: shares.iter().map(|_| AtomicU64::new(0)).collect(),
            cores,
            workers: Mutex::new(shares.iter().map(worker).collect()),
            changed: Condvar::new(),
        }
    }

    /// Newcomers start level with those at work, who would otherwise wait for them to catch up.
    pub fn admit(&self, newcomers: &[usize]) {
        let mut workers = self.workers();
        let at_work =
            workers.iter().filter(|w| !matches!(w.state, State::Absent | State::Finished));
        let level = at_work.map(|worker| worker.used / worker.share).max().unwrap_or_default();
        for &index in newcomers {
            let worker = &mut workers[index];
            (worker.state, worker.used) = (State::Waiting, level * worker.share);
        }
        let busy = workers.iter().filter(|w| matches!(w.state, State::Running { .. })).count();
        (busy..self.cores).for_each(|_| self.hand_on(&mut workers));
    }

    /// Blocks until `worker` has its first turn. Gives false if the work is stopped.
    pub fn begin(&self, worker: usize) -> bool {
        self.await_turn(self.workers(), worker);
        !self.is_stopped()
    }

    fn await_turn(&self, workers: MutexGuard<'_, Vec<Worker>>, worker: usize) {
        let waiting = |workers: &mut Vec<Worker>| {
            workers[worker].state == State::Waiting && (time::is_counted() || !self.is_stopped())
        };
        drop(self.changed.wait_while(workers, waiting));
    }

    /// Where work is counted. If no worker wants a turn, `idle` passes.
    pub fn give_one_turn(&self, idle: Duration) {
        let mut workers = self.workers();
        if !self.give_turn(&mut workers) {
            time::count(idle);
        }
        let is_busy = |workers: &mut Vec<Worker>| {
            workers.iter().any(|it| matches!(it.state, State::Running { .. }))
        };
        drop(self.changed.wait_while(workers, is_busy));
    }

    /// Likewise, after a stop: lets `worker` run to its end.
    pub fn see_out(&self, worker: usize) {
        let mut workers = self.workers();
        if workers[worker].state == State::Waiting {
            workers[worker].state = State::Running { since: Duration::ZERO };
            self.changed.notify_all();
        }
        drop(self.changed.wait_while(workers, |workers| workers[worker].state != State::Finished));
    }

    /// Blocks until `worker` has a turn. Gives false once the work is stopped.
    pub fn keep_going(&self, worker: usize) -> bool {
        if self.is_stopped() {
            return false;
        } else if time::is_counted() {
            time::count(time::TICK);
        }
        let now = time::since(self.start);
        if now.as_micros() as u64 >= self.slice_ends[worker].load(Ordering::Relaxed) {
            let mut workers = self.workers();
            if let State::Running { since } = workers[worker].state {
                workers[worker].used += now.saturating_sub(since);
                workers[worker].state = State::Waiting;
                self.hand_on(&mut workers);
            }
            self.await_turn(workers, worker);
        }
        !self.is_stopped()
    }

    pub fn finish(&self, worker: usize) {
        let mut workers = self.workers();
        if std::mem::replace(&mut workers[worker].state, State::Finished) != State::Waiting {
            self.hand_on(&mut workers);
        }
    }

    pub fn stop(&self) {
        let _workers = self.workers();
        self.stopped.store(true, Ordering::Relaxed);
        self.changed.notify_all();
    }

    fn is_stopped(&self) -> bool {
        self.stopped.load(Ordering::Relaxed)
    }

    /// A core is free.
    fn hand_on(&self, workers: &mut [Worker]) {
        if time::is_counted() {
            self.changed.notify_all();
        } else {
            self.give_turn(workers);
        }
    }

    /// To the neediest waiting worker, if there is any.
    fn give_turn(&self, workers: &mut [Worker]) -> bool {
        let waiting = workers.iter_mut().enumerate().filter(|(_, w)| w.state == State::Waiting);
        let Some((index, next)) = waiting.min_by_key(|(_, worker)| worker.used / worker.share)
        else {
            return false;
        };
        let now = time::since(self.start);
        let slice = (now / 8).clamp(SHORTEST_SLICE, LONGEST_SLICE);
        next.state = State::Running { since: now };
        self.slice_ends[index].store((now + slice).as_micros() as u64, Ordering::Relaxed);
        self.changed.notify_all();
        true
    }

    fn workers(&self) -> MutexGuard<'_, Vec<Worker>> {
        self.workers.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
