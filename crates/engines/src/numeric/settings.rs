//! Which domains the engine runs, and how it iterates.

use quod_domains::fixpoint::{Extrapolation, Iteration, Strategy};
use quod_domains::numeric::DomainName;

const MAX_SET_SIZE: usize = 1000;
/// Relations show only after a round or two, so widening with thresholds waits for them.
const DELAY: u32 = 2;
const NARROWING_PASSES: u32 = 2;

const ORDERS: [(&str, Iteration); 4] = [
    ("recursive", Iteration::Recursive),
    ("kleene", Iteration::Kleene),
    ("round-robin", Iteration::RoundRobin),
    ("worklist", Iteration::Worklist),
];
const WIDENINGS: [(&str, Extrapolation); 3] = [
    ("thresholds", Extrapolation::Thresholds),
    ("plain", Extrapolation::Plain),
    ("none", Extrapolation::None),
];
const SWITCH: [(&str, bool); 2] = [("on", true), ("off", false)];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settings {
    /// A bit for each of [`DomainName::ALL`].
    domains: u32,
    pub order: Iteration,
    pub widening: Extrapolation,
    pub narrows: bool,
    /// The most members of a bounded set.
    pub set_size: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Settings {
            domains: bits(DomainName::PRODUCT),
            order: Iteration::Recursive,
            widening: Extrapolation::Thresholds,
            narrows: true,
            set_size: 3,
        }
    }
}

fn bits(domains: &[DomainName]) -> u32 {
    domains.iter().fold(0, |bits, &domain| bits | 1 << domain as u32)
}

fn choose<T: Copy>(word: &str, choices: &[(&str, T)]) -> Result<T, String> {
    choices.iter().find(|choice| choice.0 == word).map(|choice| choice.1).ok_or_else(|| {
        let names: Vec<_> = choices.iter().map(|choice| choice.0).collect();
        format!("`{word}` is not one of {}", names.join(", "))
    })
}

impl Settings {
    /// Sets `domain`, `order`, `widening`, `narrowing` or `set-size`. Domains that are separated by
    /// commas make a reduced product. An error names the words that are allowed.
    pub fn set(&mut self, setting: &str, word: &str) -> Result<(), String> {
        match setting {
            "domain" => {
                let single = DomainName::ALL.iter().map(|&it| (it.name(), bits(&[it])));
                let all: Vec<_> = single.chain([("product", bits(DomainName::PRODUCT))]).collect();
                let mut names = word.split(',');
                self.domains =
                    names.try_fold(0, |so_far, it| choose(it, &all).map(|new| so_far | new))?;
            }
            "order" => self.order = choose(word, &ORDERS)?,
            "widening" => self.widening = choose(word, &WIDENINGS)?,
            "narrowing" => self.narrows = choose(word, &SWITCH)?,
            "set-size" => {
                let size = word.parse().ok().filter(|size| (1..=MAX_SET_SIZE).contains(size));
                let error = || format!("`{word}` is not a number from 1 to {MAX_SET_SIZE}");
                self.set_size = size.ok_or_else(error)?;
            }
            _ => return Err(format!("there is no setting `{setting}`")),
        }
        Ok(())
    }

    pub fn domains(self) -> Vec<DomainName> {
        DomainName::ALL.iter().copied().filter(|&it| self.domains & bits(&[it]) != 0).collect()
    }

    pub(super) fn strategy(self) -> Strategy {
        Strategy {
            iteration: self.order,
            widening: self.widening,
            delay: if self.widening == Extrapolation::Thresholds { DELAY } else { 0 },
            narrowing: if self.narrows { NARROWING_PASSES } else { 0 },
        }
    }
}
