//! Makes a failing case easier to read: each input as near to zero as still fails.

use quod_ir::{CheckId, Representation};
use quod_logic::signed;

use super::case::Case;
use super::layout::Layout;
use super::runner::Runner;
use super::values::{Policy, Pool};

/// About two milliseconds.
const BUDGET: u64 = 400_000;
/// Formulas make each attempt take longer.
const ANNOTATED_BUDGET: u64 = 2 * BUDGET;
/// How many words of memory are shrunk one by one.
const MAX_WORDS: usize = 12;

struct Shrinker<'r, 'a> {
    runner: &'r mut Runner<'a>,
    check: CheckId,
    best: Case,
    /// How many statements its execution took.
    statements: u64,
    /// The unknown words that it read: their places and values.
    words: Vec<(u64, i128)>,
    /// The most work that an attempt may take.
    limit: u64,
}

/// A case that breaks `check`, as the last execution of `failed` did, and the statements
/// within which it does.
pub fn shrink(runner: &mut Runner<'_>, failed: &Runner<'_>, check: CheckId) -> Option<(Case, u64)> {
    let best = Case { first: failed.feed.taken.clone(), ..failed.feed.case.clone() };
    let (statements, words) = (failed.machine.statements(), words(failed));
    let limit = 2 * failed.execution_work();
    let mut shrinker = Shrinker { runner, check, best, statements, words, limit };
    if failed.machine.broken_claims().contains(&check) {
        shrinker.cut_short()?;
    }
    if shrinker.best.layout.seed != 0 {
        shrinker.attempt(Case { layout: Layout::default(), ..shrinker.best.clone() })?;
    }
    let memory = Policy::always(Pool::Zero);
    if !shrinker.attempt(Case { memory, words: Vec::new(), ..shrinker.best.clone() })? {
        shrinker.attempt(Case { memory: Policy::always(Pool::One), ..shrinker.best.clone() })?;
    }
    shrinker.attempt(Case { addresses: 0, ..shrinker.best.clone() })?;
    let mut index = 0;
    while index < shrinker.best.first.len() && shrinker.can_afford() {
        shrinker.shrink_choice(index)?;
        index += 1;
    }
    if failed.feed.alphabet.annotated.is_some() {
        shrinker.shrink_words()?;
    }
    Some((shrinker.best, shrinker.statements))
}

fn words(runner: &Runner<'_>) -> Vec<(u64, i128)> {
    runner.feed.words.iter().copied().zip(runner.feed.word_values.iter().copied()).collect()
}

impl Shrinker<'_, '_> {
    /// Leaves out all that comes after the broken claim.
    fn cut_short(&mut self) -> Option<()> {
        self.runner.machine.halt_at(self.check);
        if self.run(self.best.clone())? {
            self.limit = 2 * self.runner.execution_work();
        }
        Some(())
    }

    fn shrink_words(&mut self) -> Option<()> {
        for (place, word) in self.words.clone().into_iter().take(MAX_WORDS) {
            for smaller in [0, 1, 2, -1].into_iter().take_while(|&number| number != word) {
                let mut case = self.best.clone();
                case.set_word(place, smaller);
                if self.attempt(case)? {
                    break;
                }
            }
        }
        Some(())
    }

    fn shrink_choice(&mut self, index: usize) -> Option<()> {
        let choice = self.best.first[index];
        if choice.value == 0 || self.attempt_value(index, 0)? {
            return Some(());
        }
        let is_negative = match self.runner.feed.alphabet.program.inputs[choice.input].shown {
            _ if choice.sort.is_unbounded() => (choice.value as i128) < 0,
            Representation::Signed => signed(choice.value, choice.sort.width()) < 0,
            Representation::Unsigned => false,
            Representation::Float(format) => {
                return self.attempt_value(index, format.encode(1.0)).map(drop);
            }
            Representation::Pointer => return Some(()),
        };
        let with_sign =
            |n: u128| choice.sort.truncate(if is_negative { n.wrapping_neg() } else { n });
        // Bisection, which starts low: small values often fail where middling ones do not.
        let (mut passes, mut fails) = (0, with_sign(choice.value));
        while fails - passes > 1 && self.can_afford() {
            let size = if passes < 4 { passes + 1 } else { passes + (fails - passes) / 2 };
            *if self.attempt_value(index, with_sign(size))? { &mut fails } else { &mut passes } =
                size;
        }
        Some(())
    }

    fn attempt_value(&mut self, index: usize, value: u128) -> Option<bool> {
        let mut case = self.best.clone();
        let Some(choice) = case.first.get_mut(index) else { return Some(false) };
        choice.value = value;
        self.attempt(case)
    }

    /// Keeps the case if it still fails.
    fn attempt(&mut self, case: Case) -> Option<bool> {
        if self.can_afford() { self.run(case) } else { Some(false) }
    }

    fn run(&mut self, case: Case) -> Option<bool> {
        self.runner.start(case);
        let ending = self.runner.proceed(self.limit)?;
        let fails = self.runner.broken(ending).contains(&self.check);
        if fails {
            let feed = &self.runner.feed;
            self.best = Case { first: feed.taken.clone(), ..feed.case.clone() };
            (self.statements, self.words) = (self.runner.machine.statements(), words(self.runner));
        }
        Some(fails)
    }

    fn can_afford(&self) -> bool {
        let is_annotated = self.runner.feed.alphabet.annotated.is_some();
        self.runner.work() + self.limit <= if is_annotated { ANNOTATED_BUDGET } else { BUDGET }
    }
}
