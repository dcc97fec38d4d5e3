//! Coverage-guided testing, as in AFL (Zalewski, 2013), over cases that describe whole streams.
//!
//! Every case gets a short run. One that has not ended may be run again for longer, and each length
//! gets about the same total work, so neither shallow nor deep bugs wait long for the others.

use std::hash::BuildHasher;

use fastrand::Rng;
use quod_interpreter::Ending;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::annotated::repaired;
use super::case::Case;
use super::feed::Alphabet;
use super::referral::Referrals;
use super::runner::Runner;
use super::values::{Policy, Pool};
use crate::Task;

/// The work that a run of each length may take.
const LENGTHS: [u64; 7] = [1 << 12, 1 << 15, 1 << 18, 1 << 21, 1 << 24, 1 << 27, 1 << 30];
/// How many cases wait for each length.
const MAX_WAITING: usize = 8;
/// The work on short runs without any discovery, after which the search gives up.
const PATIENCE: u64 = 400_000_000;
/// A lemma has no deep paths, and its proof needs the processor.
const LEMMA_PATIENCE: u64 = PATIENCE / 16;
const MAX_CORPUS: usize = 4096;
const MAX_STATES: usize = 2048;
/// With annotations, so many small cases come first.
const SMALL_OPENING: usize = 256;
/// How many times in a row a case that was left out is repaired.
const MAX_REPAIRS: u32 = 12;

/// The first cases: they suffice for most bugs.
const OPENING: [Policy; 5] = [
    Policy::fresh(Pool::Positive(8)),
    Policy::always(Pool::One),
    Policy::fresh(Pool::Uniform),
    Policy::fresh(Pool::Boundary),
    Policy::always(Pool::Zero),
];

#[derive(Default)]
struct Length {
    waiting: Vec<Case>,
    spent: u64,
    /// Whether any run of this length has ended.
    is_enough: bool,
}

pub struct Fuzzer<'a> {
    alphabet: &'a Alphabet,
    runner: Runner<'a>,
    rng: Rng,
    prelude: u64,
    patience: u64,
    lengths: [Length; LENGTHS.len()],
    cases_made: usize,
    /// For each block, the classes of the visit counts that have been seen.
    coverage: Vec<u64>,
    /// The cases that added to the coverage, each with the unknown words that it read.
    corpus: Vec<(Case, Vec<u64>)>,
    /// The hashed values of the globals that short runs ended with, and the first case for each.
    /// A state machine runs the same blocks in many states, so coverage alone stalls on it.
    states: FxHashSet<u64>,
    state_cases: Vec<Case>,
    /// What short runs had spent at the last discovery.
    last_discovery: u64,
    /// The repair of the last case, and how many repairs led to it.
    repair: Option<Case>,
    repairs: u32,
    small_cases: usize,
    referrals: Referrals,
    /// The most assumptions with formulas, up to 64, that an execution has passed.
    most_passed: u32,
}

impl<'a> Fuzzer<'a> {
    /// Every execution does `prelude` work before its first choice.
    pub fn new(task: &'a Task<'a>, alphabet: &'a Alphabet, prelude: u64) -> Self {
        let runner = Runner::new(task, alphabet);
        let is_lemma_entry = alphabet.program.specification.lemma_entry == Some(task.goal.entry);
        Fuzzer {
            alphabet,
            coverage: Vec::new(),
            runner,
            rng: Rng::with_seed(1),
            prelude,
            patience: if is_lemma_entry { LEMMA_PATIENCE } else { PATIENCE },
            lengths: Default::default(),
            cases_made: 0,
            corpus: Vec::new(),
            states: FxHashSet::default(),
            state_cases: Vec::new(),
            last_discovery: 0,
            repair: None,
            repairs: 0,
            small_cases: 0,
            referrals: Referrals::default(),
            most_passed: 0,
        }
    }

    pub fn work(&self) -> u64 {
        self.runner.work()
    }

    pub fn is_stale(&self) -> bool {
        self.lengths[0].spent > self.last_discovery + self.patience
    }

    pub fn try_one(&mut self) -> Option<()> {
        let next = self.repair.take().map(|case| (0, case)).or_else(|| self.next_long_case());
        let (length, case) = next.unwrap_or_else(|| (0, self.new_case()));
        let before = self.work();
        self.runner.start(case);
        let ending = self.runner.proceed(self.prelude + LENGTHS[length])?;
        let broken = self.runner.broken(ending);
        let has_refuted = self.runner.publish(ending, &broken)?;
        self.lengths[length].spent += self.work() - before;
        self.lengths[length].is_enough |= ending.is_some();
        let (is_novel, reaches_new_block) = self.add_coverage();
        if has_refuted || reaches_new_block {
            self.last_discovery = self.lengths[0].spent;
        }
        if self.alphabet.annotated.is_some() {
            self.referrals.consider(&self.runner);
            self.repair = (self.repairs < MAX_REPAIRS).then(|| self.repaired(ending)).flatten();
            self.repairs = if self.repair.is_some() { self.repairs + 1 } else { 0 };
        }
        let feed = &self.runner.feed;
        if is_novel {
            if self.corpus.len() == MAX_CORPUS {
                self.corpus.remove(self.rng.usize(..MAX_CORPUS));
            }
            self.corpus.push((
                Case { first: feed.taken.clone(), ..feed.case.clone() },
                feed.words.clone(),
            ));
        }
        if length == 0
            && ending.is_some()
            && self.states.len() < MAX_STATES
            && self.states.insert(FxBuildHasher.hash_one(self.runner.machine.globals()))
        {
            self.state_cases.push(Case { first: feed.taken.clone(), ..feed.case.clone() });
        }
        if let (None, Some(Length { waiting, .. })) = (ending, self.lengths.get_mut(length + 1)) {
            // Novel cases go first, and the opening ones before any others.
            if is_novel && self.cases_made > OPENING.len() {
                waiting.insert(0, feed.case.clone());
                waiting.truncate(MAX_WAITING);
            } else if waiting.len() < MAX_WAITING {
                waiting.push(feed.case.clone());
            }
        }
        Some(())
    }

    /// The last case, changed to fit the precondition or the assumption that it missed.
    fn repaired(&mut self, ending: Option<Ending>) -> Option<Case> {
        let Runner { machine, feed, .. } = &self.runner;
        let offsets = machine.better_offsets();
        if !offsets.is_empty() && self.rng.u32(..4) != 0 {
            let mut case = feed.case.clone();
            case.layout.move_pointers(offsets);
            return Some(case);
        }
        let culprits = machine.culprits().filter(|_| ending == Some(Ending::LeftOut))?;
        repaired(&mut self.rng, self.alphabet, feed, culprits)
    }

    /// A case whose turn for a longer run has come.
    fn next_long_case(&mut self) -> Option<(usize, Case)> {
        let (short, mut shorter_is_enough) = (self.lengths[0].spent, self.lengths[0].is_enough);
        for (index, length) in self.lengths.iter_mut().enumerate().skip(1) {
            // While nothing shorter has ever ended, there is little to lose by going on at once.
            let deposit = LENGTHS[index] / if shorter_is_enough { 4 } else { 128 };
            if !length.waiting.is_empty() && length.spent + deposit <= short {
                return Some((index, length.waiting.remove(0)));
            }
            shorter_is_enough |= length.is_enough;
        }
        None
    }

    fn new_case(&mut self) -> Case {
        let (rng, count) = (&mut self.rng, self.corpus.len());
        if let Some(annotated) = &self.alphabet.annotated
            && (self.small_cases < SMALL_OPENING || rng.u32(..3) != 0)
        {
            self.small_cases += 1;
            let widest = (self.small_cases / 4 + 2).ilog2();
            let scope = rng.u32(widest.min(3)..=widest);
            return annotated.small_case(rng, scope);
        }
        self.cases_made += 1;
        if let Some(&policy) = OPENING.get(self.cases_made - 1) {
            return Case::uniform(policy);
        } else if count == 0 || rng.u32(..3) == 0 {
            return Case::random(rng, self.alphabet);
        }
        if self.state_cases.len() > 1 && rng.u32(..4) == 0 {
            let mut case = self.state_cases[rng.usize(..self.state_cases.len())].clone();
            case.go_on_differently(rng, self.alphabet);
            return case;
        }
        // The latest discoveries are at the frontier.
        let oldest = if rng.bool() { count.min(4) } else { count };
        let age = rng.usize(..oldest);
        let (parent, words) = &self.corpus[count - 1 - age];
        let mut case = parent.clone();
        for _ in 0..[1, 1, 1, 2, 2, 4][rng.usize(..6)] {
            case.mutate(rng, self.alphabet, words);
        }
        case
    }

    /// Gives whether the execution added anything, and whether it added a block.
    fn add_coverage(&mut self) -> (bool, bool) {
        let passed = self.runner.machine.assumptions_passed().min(64);
        let (mut is_novel, mut reaches_new_block) = (passed > self.most_passed, false);
        self.most_passed = self.most_passed.max(passed);
        let blocks = || self.runner.machine.visits_in_reach();
        self.coverage.resize(blocks().map(<[u32]>::len).sum(), 0);
        for (seen, &visits) in self.coverage.iter_mut().zip(blocks().flatten()) {
            if visits > 0 {
                let class = 1 << if visits < 16 { visits } else { 12 + visits.ilog2() };
                is_novel |= *seen & class == 0;
                reaches_new_block |= *seen == 0;
                *seen |= class;
            }
        }
        (is_novel, reaches_new_block)
    }
}
