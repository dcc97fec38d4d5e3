//! A test case: a short recipe for all the choices of an execution, however long.

use fastrand::Rng;
use quod_ir::InputId;
use quod_logic::Sort;

use super::feed::{Alphabet, width};
use super::layout::Layout;
use super::values::{Policy, Pool};

/// The most policies, or words, that one case sets apart from its general ones.
const MAX_EXCEPTIONS: usize = 16;

#[derive(Clone, Copy, Debug)]
pub struct Choice {
    pub input: InputId,
    pub sort: Sort,
    pub value: u128,
}

/// The policy of the inputs that have none of their own.
#[derive(Clone, Copy, Debug)]
pub enum Style {
    /// All give the same numbers.
    Identical(Policy),
    /// All give the same kind of numbers.
    Alike(Policy),
    /// Each has a random policy, from this seed.
    Various(u64),
}

#[derive(Clone, Debug)]
pub struct Case {
    /// Each input gives its values from here first, and then follows its policy.
    pub first: Vec<Choice>,
    pub policies: Vec<(InputId, Policy)>,
    pub style: Style,
    pub seed: u64,
    /// One allocation in about so many fails; none if it is 0.
    pub failure_period: u64,
    /// Unknown memory is a stream of words of `word_bytes` bytes for each object.
    pub memory: Policy,
    pub word_bytes: u64,
    /// The words that differ from their stream, by hashed place.
    pub words: Vec<(u64, i128)>,
    /// Objects compete for this many addresses, so that those of ended ones are used again.
    pub addresses: u64,
    pub layout: Layout,
}

impl Case {
    /// Every choice comes from `policy`, and every allocation succeeds.
    pub fn uniform(policy: Policy) -> Case {
        Case {
            first: Vec::new(),
            policies: Vec::new(),
            style: Style::Alike(policy),
            seed: 0,
            failure_period: 0,
            memory: policy,
            word_bytes: 4,
            words: Vec::new(),
            addresses: 0,
            layout: Layout::default(),
        }
    }

    pub fn zero() -> Case {
        Case::uniform(Policy::always(Pool::Zero))
    }

    pub fn random(rng: &mut Rng, alphabet: &Alphabet) -> Case {
        let policy = Policy::random(rng, &alphabet.constants);
        let mut case = Case {
            style: match rng.u32(..8) {
                0 => Style::Identical(policy),
                1..=3 => Style::Alike(policy),
                _ => Style::Various(rng.u64(..)),
            },
            seed: rng.u64(..),
            failure_period: if rng.u32(..4) == 0 { 1 << rng.u32(..6) } else { 0 },
            ..Case::uniform(policy)
        };
        case.change_memory(rng, alphabet);
        case
    }

    /// Changes one thing. `words` are some of the unknown words that the case's execution read.
    /// Late choices are favoured: the last is often the one that an assumption turned down.
    pub fn mutate(&mut self, rng: &mut Rng, alphabet: &Alphabet, words: &[u64]) {
        let constants = &alphabet.constants;
        if alphabet.places_pointers && rng.u32(..8) == 0 {
            return self.layout = Layout::random(rng);
        }
        let mut late = |count: usize| match rng.u32(..4) {
            0 => count - 1,
            1 => count - 1 - rng.usize(..count.min(4)),
            _ => rng.usize(..count),
        };
        let at = (!self.first.is_empty()).then(|| late(self.first.len()));
        let word = (!words.is_empty()).then(|| words[late(words.len())]);
        let at = match (at, word) {
            (Some(at), None) if rng.u32(..16) != 0 => at,
            (Some(at), Some(_)) if rng.bool() => at,
            (_, Some(word)) if rng.u32(..4) != 0 => {
                let number =
                    Pool::random(rng).draw(rng.u64(..), 8 * self.word_bytes as u32, constants);
                return set_exception(&mut self.words, word, number);
            }
            _ => return self.change_memory(rng, alphabet),
        };
        let Choice { input, sort, value } = self.first[at];
        let value = match rng.u32(..16) {
            0..=1 => {
                self.first.truncate(at);
                return self.seed = rng.u64(..);
            }
            2..=4 => {
                let (kept, mut index) = (if rng.bool() { 0 } else { at }, 0..);
                self.first.retain(|choice| index.next() < Some(kept) || choice.input != input);
                return set_exception(&mut self.policies, input, Policy::random(rng, constants));
            }
            5 => return self.first.insert(at, self.first[at]),
            6 => return self.continue_with_accepted(rng, at),
            _ if sort == Sort::Bool || sort.is_pointer() => (value == 0).into(),
            7..=8 => value.wrapping_add_signed(Pool::Around(4).draw(rng.u64(..), 8, &[])),
            9 => value ^ 1 << rng.u32(..width(sort)),
            10..=11 => self.first[rng.usize(..self.first.len())]
                .value
                .wrapping_add_signed(rng.i128(-1..=1)),
            _ => alphabet.value(
                input,
                sort,
                Pool::random(rng).draw(rng.u64(..), width(sort), constants),
            ),
        };
        self.first[at].value = sort.truncate(value);
    }

    pub fn set_word(&mut self, place: u64, number: i128) {
        set_exception(&mut self.words, place, number)
    }

    /// Replaces the last choice, which ended the execution, by a few more.
    pub fn go_on_differently(&mut self, rng: &mut Rng, alphabet: &Alphabet) {
        if let Some(Choice { input, .. }) = self.first.pop() {
            let policy = Policy::fresh(Pool::random(rng)).rekeyed(rng.u64(..));
            let policy = if rng.bool() { policy } else { Policy::random(rng, &alphabet.constants) };
            set_exception(&mut self.policies, input, policy);
        }
    }

    /// Replaces the choices from `at` on by earlier ones in a random order. The program has accepted
    /// those values, so this drives a state machine on without knowing its alphabet.
    fn continue_with_accepted(&mut self, rng: &mut Rng, at: usize) {
        let accepted = self.first.len().saturating_sub(1).max(1);
        let more: Vec<_> =
            (0..rng.usize(1..=64)).map(|_| self.first[rng.usize(..accepted)]).collect();
        self.first.truncate(at);
        self.first.extend(more);
    }

    fn change_memory(&mut self, rng: &mut Rng, alphabet: &Alphabet) {
        self.memory = Policy::random(rng, &alphabet.constants);
        self.word_bytes = [1, 1, 2, 4, 4, 4, 4, 8][rng.usize(..8)];
        self.words.clear();
        self.addresses = [0, 0, 1, 4][rng.usize(..4)];
    }
}

fn set_exception<K: PartialEq, V>(exceptions: &mut Vec<(K, V)>, key: K, value: V) {
    exceptions.retain(|(other, _)| *other != key);
    exceptions.truncate(MAX_EXCEPTIONS - 1);
    exceptions.insert(0, (key, value));
}
