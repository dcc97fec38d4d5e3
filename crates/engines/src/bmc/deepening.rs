//! How far each unrolling goes.

use quod_ledger::Assumption;

use crate::symbolic::{Halt, Limits, Tolerance, Unrolling};
use crate::{Options, Search};

/// The first unrolling's allowance for rounds that constants decide: a few milliseconds.
const FIRST_FREE_WORK: u64 = 40_000;
const MAX_FREE_WORK: u64 = 200_000_000;
/// An unrolling this small costs next to nothing, so the next may be far deeper.
const TRIVIAL_WORK: u64 = 20_000;
const FIRST_EFFORT: u32 = 2_000;

pub struct Deepening {
    options: Options,
    rounds: u32,
    free_work: u64,
    effort: u32,
    /// The rounds and the work of the last unrolling.
    last: (u32, u64),
}

impl Deepening {
    pub fn new(options: Options) -> Self {
        let rounds = match (options.search, options.unwind) {
            // Depth comes first, so a bound is used whole.
            (Search::DepthFirst, Some(bound)) => bound,
            (search, bound) => u32::from(search == Search::Automatic).min(bound.unwrap_or(1)),
        };
        Self { options, rounds, free_work: FIRST_FREE_WORK, effort: FIRST_EFFORT, last: (0, 0) }
    }

    /// A user's bound counts every round, and so does the search for a shortest counterexample.
    fn counts_all_rounds(&self) -> bool {
        self.options.unwind.is_some() || self.options.search == Search::Global
    }

    pub fn limits(&self) -> Limits {
        match self.counts_all_rounds() {
            true => Limits { rounds: self.rounds, free_work: 0, max_work: u64::MAX },
            false => Limits {
                rounds: self.rounds,
                free_work: self.free_work,
                max_work: 16 * self.free_work.max(self.last.1),
            },
        }
    }

    pub fn effort(&self) -> Tolerance {
        (self.options.search != Search::Global).then_some(self.effort)
    }

    pub fn is_at_user_bound(&self) -> bool {
        self.options.unwind == Some(self.rounds)
    }

    pub fn bound(&self) -> Assumption {
        match self.is_at_user_bound() {
            true => Assumption::UserBound(self.rounds),
            false => Assumption::OwnBound(self.rounds),
        }
    }

    /// Plans an unrolling about three times the size of the last, or less if that one `was_hard`.
    pub fn advance(&mut self, last: &Unrolling, was_hard: bool) -> Result<(), Halt> {
        let (before, rounds) = (self.last, self.rounds);
        self.last = (rounds, last.work);
        if was_hard {
            self.effort = self.effort.saturating_add(self.effort / 2);
        }
        if last.work >= self.free_work && !self.counts_all_rounds() {
            if self.free_work >= MAX_FREE_WORK {
                return Err(Halt::TooLarge);
            }
            self.free_work *= 4;
        }
        // Work grows with some power of the rounds; a higher one calls for a smaller step.
        let growth = (last.work as f64 / before.1.max(1) as f64).max(1.0);
        let power = (growth.ln() / (f64::from(rounds + 1) / f64::from(before.0 + 1)).ln()).max(1.0);
        let wanted: f64 = if last.work < TRIVIAL_WORK { 4.0 } else { 2.0 };
        let factor = if before.1 == 0 { 2.0 } else { wanted.powf(1.0 / power) };
        let next = match self.options.search {
            Search::Global => rounds + 1,
            _ if last.is_truncated => rounds,
            _ => ((f64::from(rounds) * factor) as u32).max(rounds + 1),
        };
        self.rounds = next.min(self.options.unwind.unwrap_or(u32::MAX - 1));
        Ok(())
    }
}
