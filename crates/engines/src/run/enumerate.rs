//! Every execution, one after another, like an odometer over the choices.

use quod_interpreter::Ending;
use quod_ir::CheckId;
use quod_logic::{Sort, mask};
use rustc_hash::FxHashSet;

use super::case::{Case, Choice};
use super::feed::{Alphabet, MAX_TAKEN};
use super::runner::{ENDLESS, Runner};
use crate::Task;

const MAX_WORK: u64 = 4_000_000_000;
/// There may be two to this many executions.
const MAX_BITS: u32 = 17;

pub enum Progress {
    Going,
    /// Every execution has been run. Unless it is conclusive, some could not be followed.
    Exhausted {
        is_conclusive: bool,
    },
    /// There are too many executions, or they are too long.
    Hopeless,
}

pub struct Enumeration<'a> {
    task: &'a Task<'a>,
    runner: Runner<'a>,
    executions: u32,
    /// The checks that it cannot prove.
    broken: FxHashSet<CheckId>,
    is_conclusive: bool,
    prelude: Option<u64>,
}

impl<'a> Enumeration<'a> {
    pub fn new(task: &'a Task<'a>, alphabet: &'a Alphabet) -> Self {
        let mut runner = Runner::new(task, alphabet);
        runner.start(Case::zero());
        let broken =
            alphabet.annotated.as_ref().map(|it| it.unprovable.clone()).unwrap_or_default();
        Self { task, runner, executions: 0, broken, is_conclusive: true, prelude: None }
    }

    pub fn work(&self) -> u64 {
        self.runner.work()
    }

    /// About the work that every execution does before its first choice, once one has been met.
    pub fn prelude(&self) -> Option<u64> {
        self.prelude
    }

    /// The wanted checks that every execution so far has passed.
    pub fn unbroken(&self) -> impl Iterator<Item = CheckId> {
        self.task.wanted().into_iter().filter(|check| !self.broken.contains(check))
    }

    /// Does a little more of the present execution.
    pub fn advance(&mut self) -> Option<Progress> {
        let before = self.runner.execution_work();
        let ending = self.runner.proceed(before + before / 8 + 1024)?;
        let after = self.runner.execution_work();
        let has_new_claims =
            self.runner.machine.broken_claims().iter().any(|it| !self.broken.contains(it));
        if ending.is_some() || has_new_claims || (before < ENDLESS && ENDLESS <= after) {
            let broken = self.runner.broken(ending);
            self.runner.publish(ending, &broken)?;
            self.broken.extend(broken);
            self.broken.extend(self.runner.machine.undecided());
            // Some lost blocks refute nothing, as before a failed check, but they bar a proof.
            self.broken.extend(self.runner.machine.leaks(false).iter().map(|leak| leak.check));
        }
        let Runner { machine, feed, .. } = &self.runner;
        if feed.count > 0 || machine.has_memory_choices() {
            self.prelude.get_or_insert(after);
        }
        // Booleans often guard one another, so only the count of executions tells what they cost.
        let bits: u32 = feed.taken.iter().map(bits).filter(|&bits| bits > 1).sum();
        let is_wide =
            machine.has_memory_choices() || feed.count > MAX_TAKEN as u64 || bits > MAX_BITS;
        if is_wide || self.executions > 1 << MAX_BITS || self.work() > MAX_WORK {
            return Some(Progress::Hopeless);
        }
        let Some(ending) = ending else { return Some(Progress::Going) };
        self.is_conclusive &= !matches!(ending, Ending::Inconclusive(_));
        let mut first = feed.taken.clone();
        while first.pop_if(|last| last.value == mask(self::bits(last))).is_some() {}
        let Some(last) = first.last_mut() else {
            return Some(Progress::Exhausted { is_conclusive: self.is_conclusive });
        };
        last.value += 1;
        self.executions += 1;
        self.runner.start(Case { first, ..Case::zero() });
        Some(Progress::Going)
    }
}

/// A caller's pointer is null or not.
fn bits(choice: &Choice) -> u32 {
    match choice.sort {
        Sort::Pointer(_) => 1,
        sort => sort.width(),
    }
}
