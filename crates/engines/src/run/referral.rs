//! Executions that the interpreter could not judge alone. A replay puts them to a solver, which
//! takes as long as thousands of runs, so only a few are referred, and ever more seldom.

use quod_ir::{CheckId, CheckKind};
use rustc_hash::FxHashMap;

use super::feed::Feed;
use super::runner::Runner;

const MAX_FOR_EACH_CHECK: u32 = 4;
const MAX_IN_ALL: u32 = 10;
/// So many executions come before the first referral, which leaves easy proofs their time.
const FIRST_WAIT: u64 = 128;
/// A longer execution makes too long a question.
const MAX_STATEMENTS: u64 = 1000;

#[derive(Default)]
pub struct Referrals {
    counts: FxHashMap<CheckId, u32>,
    total: u32,
    /// The executions since the last one.
    waited: u64,
}

impl Referrals {
    /// Replays the runner's last execution, if that is due and it left a wanted check undecided.
    pub fn consider(&mut self, Runner { task, machine, feed, .. }: &Runner<'_>) {
        self.waited += 1;
        if self.total == MAX_IN_ALL
            || self.waited < FIRST_WAIT << (self.total / 2)
            || machine.statements() > MAX_STATEMENTS
        {
            return;
        }
        let mut checks = machine.undecided().to_vec();
        checks.retain(|check| {
            task.subject.program.checks[*check].kind != CheckKind::Termination
                && self.counts.get(check).is_none_or(|&count| count < MAX_FOR_EACH_CHECK)
        });
        if checks.is_empty() || task.wanted().iter().all(|check| !checks.contains(check)) {
            return;
        }
        checks.into_iter().for_each(|check| *self.counts.entry(check).or_default() += 1);
        (self.total, self.waited) = (self.total + 1, 0);
        let mut again = Feed::new(feed.alphabet);
        again.case = feed.case.clone();
        again.rewind();
        task.refute(&mut again, machine.statements());
    }
}
