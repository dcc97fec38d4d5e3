//! Asking [`KeepGoing`] about once a millisecond, however often the work stops to look.

use std::time::{Duration, Instant};

use crate::{KeepGoing, Unknown, time};

const PERIOD: Duration = Duration::from_millis(1);

#[derive(Clone)]
pub(crate) struct Pulse {
    keep_going: KeepGoing,
    last: Instant,
    steps: u32,
}

impl Pulse {
    pub fn new(keep_going: KeepGoing) -> Self {
        Self { keep_going, last: Instant::now(), steps: 0 }
    }

    pub fn poll(&mut self) -> Result<(), Unknown> {
        if time::is_counted() || self.last.elapsed() >= PERIOD { self.beat() } else { Ok(()) }
    }

    /// Counts work that was done elsewhere, while the others have their turns.
    pub fn spend(&mut self, work: Duration) -> Result<(), Unknown> {
        (0..=work.as_micros() / time::TICK.as_micros()).try_for_each(|_| self.beat())
    }

    fn beat(&mut self) -> Result<(), Unknown> {
        if !(self.keep_going)() {
            return Err(Unknown::Interrupted);
        }
        self.last = Instant::now();
        Ok(())
    }

    /// For steps so short that reading the clock at each would show.
    pub fn step(&mut self) -> Result<(), Unknown> {
        self.steps = self.steps.wrapping_add(1);
        let is_due = self.steps.is_multiple_of(32)
            && (self.steps.is_multiple_of(512) || !time::is_counted());
        if is_due { self.poll() } else { Ok(()) }
    }
}
