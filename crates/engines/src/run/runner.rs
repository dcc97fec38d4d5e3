//! Runs test cases, and publishes what they break.

use quod_interpreter::{Doubt, Ending, Machine};
use quod_ir::CheckId;

use super::case::Case;
use super::feed::{Alphabet, Feed};
use super::shrink::shrink;
use crate::Task;

/// What starting an execution costs, and what a choice does, in steps.
const START_WORK: u64 = 200;
const CHOICE_WORK: u64 = 4;
/// The work between two calls of `keep_going`.
const PACE: u64 = 100_000;
/// A formula that takes more operators than this is left unknown.
const FORMULA_WORK: u64 = 1 << 16;
/// What one runner's large integers may take of the store that all engines share.
const LARGE_INTEGER_BYTES: u64 = 16 << 20;
/// An execution this long is taken for one that never stops, and is searched for lost blocks.
pub const ENDLESS: u64 = 1 << 26;

/// Its methods give `None` when the engine must stop, or has nothing left to do.
pub struct Runner<'a> {
    pub task: &'a Task<'a>,
    pub machine: Machine<'a>,
    pub feed: Feed<'a>,
    /// The work of the executions before this one.
    earlier_work: u64,
    next_pause: u64,
    revision: u64,
}

impl<'a> Runner<'a> {
    pub fn new(task: &'a Task<'a>, alphabet: &'a Alphabet) -> Self {
        let (mut machine, feed) = (task.subject.interpreter().machine(), Feed::new(alphabet));
        machine.economise(FORMULA_WORK, LARGE_INTEGER_BYTES);
        machine.pace_by(&*task.keep_going);
        Runner { task, machine, feed, earlier_work: 0, next_pause: 0, revision: u64::MAX }
    }

    /// The work of all its executions.
    pub fn work(&self) -> u64 {
        self.earlier_work + self.execution_work()
    }

    pub fn execution_work(&self) -> u64 {
        self.machine.work() + CHOICE_WORK * self.feed.count
    }

    pub fn start(&mut self, case: Case) {
        self.earlier_work = self.work() + START_WORK + case.first.len() as u64;
        self.feed.case = case;
        self.feed.rewind();
        self.machine.start(self.task.goal.entry);
    }

    /// Goes on until the execution ends, or has taken `work` in all.
    pub fn proceed(&mut self, work: u64) -> Option<Option<Ending>> {
        loop {
            self.pace()?;
            let left = work.saturating_sub(self.execution_work());
            let ending = self.machine.advance(&mut self.feed, self.machine.steps() + left);
            if ending == Some(Ending::Inconclusive(Doubt::Interrupted)) {
                return None;
            } else if ending.is_some() || self.execution_work() >= work {
                return Some(ending);
            }
        }
    }

    /// The checks that the execution has broken, where it ended or is paused.
    pub fn broken(&mut self, ending: Option<Ending>) -> Vec<CheckId> {
        let mut checks = self.broken_at_end(ending);
        checks.extend(self.machine.broken_claims());
        checks
    }

    fn broken_at_end(&mut self, ending: Option<Ending>) -> Vec<CheckId> {
        let has_stopped = match ending {
            Some(Ending::Stopped(_)) => true,
            Some(Ending::Failed(check)) => return vec![check],
            Some(Ending::LeftOut | Ending::Inconclusive(Doubt::OutOfMemory)) => false,
            None if self.execution_work() >= ENDLESS => false,
            _ => return Vec::new(),
        };
        let leaks = self.machine.leaks(has_stopped).into_iter();
        leaks.filter(|leak| leak.is_certain).map(|leak| leak.check).collect()
    }

    /// Publishes the execution, which has broken `checks`, if that is news. Gives whether it was.
    pub fn publish(&self, ending: Option<Ending>, checks: &[CheckId]) -> Option<bool> {
        let mut is_news = false;
        for &check in checks {
            if !self.task.ledger.is_refuted(check) {
                is_news |= self.refute(ending, check)?;
            }
        }
        Some(is_news)
    }

    fn refute(&self, ending: Option<Ending>, check: CheckId) -> Option<bool> {
        let mut other = Runner::new(self.task, self.feed.alphabet);
        let (case, steps) = match ending {
            // An execution that breaks a claim need not end.
            _ if self.machine.broken_claims().contains(&check) => shrink(&mut other, self, check)?,
            Some(Ending::Failed(_) | Ending::LeftOut | Ending::Stopped(_)) => {
                shrink(&mut other, self, check)?
            }
            // Any point past the loss will do, and the very last may be too large to record.
            Some(_) => (self.feed.case.clone(), self.machine.statements() / 2),
            None => (self.feed.case.clone(), self.machine.statements()),
        };
        let Runner { mut feed, .. } = other;
        feed.case = case;
        feed.rewind();
        Some(self.task.refute(&mut feed, steps))
    }

    fn pace(&mut self) -> Option<()> {
        if self.work() < self.next_pause {
            return Some(());
        }
        self.next_pause = self.work() + PACE;
        let revision = self.task.ledger.revision();
        let is_news = std::mem::replace(&mut self.revision, revision) != revision;
        ((self.task.keep_going)() && !(is_news && self.task.wanted().is_empty())).then_some(())
    }
}
