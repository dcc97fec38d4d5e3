//! The time by which work is shared out. It is the real one, unless the user has a budget of work:
//! then it moves only as work is counted, and so is the same on every run.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

/// What one call of a [`KeepGoing`](crate::KeepGoing) counts as.
pub const TICK: Duration = Duration::from_micros(100);

/// When the counting began, and the budget.
static COUNTING: OnceLock<(Instant, Duration)> = OnceLock::new();
static COUNTED_MICROSECONDS: AtomicU64 = AtomicU64::new(0);

/// For the rest of the process.
pub fn count_from(start: Instant, budget: Duration) {
    COUNTING.get_or_init(|| (start, budget));
}

/// `None` if time is real.
pub fn budget() -> Option<Duration> {
    COUNTING.get().map(|it| it.1)
}

pub fn is_counted() -> bool {
    budget().is_some()
}

pub fn count(work: Duration) {
    COUNTED_MICROSECONDS.fetch_add(work.as_micros() as u64, Ordering::Relaxed);
}

pub fn now() -> Instant {
    let counted = || Duration::from_micros(COUNTED_MICROSECONDS.load(Ordering::Relaxed));
    COUNTING.get().map_or_else(Instant::now, |it| it.0 + counted())
}

pub fn since(earlier: Instant) -> Duration {
    now().saturating_duration_since(earlier)
}

/// How many threads may work at once. Counted work has an order.
pub fn cores() -> usize {
    std::thread::available_parallelism().ok().filter(|_| !is_counted()).map_or(1, usize::from)
}
