//! Small inputs, in search of executions that get past the program's assumptions.

use fastrand::Rng;
use quod_interpreter::{ObjectName, Oracle};
use quod_ir::InputId;
use quod_logic::Sort;

/// So many first inputs of a run are kept, to be varied.
const KEPT: usize = 24;
const REACHES: [i128; 8] = [2, 4, 7, 12, 12, 25, 60, 150];

pub struct Inputs<'a> {
    rng: Rng,
    constants: &'a [i128],
    /// The first inputs of an earlier run. Each is changed with the chance of one in `steadiness`.
    pattern: Vec<i128>,
    steadiness: usize,
    pub given: Vec<i128>,
    reach: i128,
    has_negatives: bool,
    /// In hundredths: how many inputs are zero, which often ends a loop, and how many are constants.
    zeros: u32,
    specials: u32,
}

impl<'a> Inputs<'a> {
    pub fn new(seed: u64, constants: &'a [i128], pattern: Vec<i128>) -> Self {
        let mut rng = Rng::with_seed(seed);
        Self {
            constants,
            steadiness: rng.usize(2..=pattern.len().clamp(2, 6)),
            pattern,
            given: Vec::new(),
            reach: REACHES[rng.usize(..REACHES.len())],
            has_negatives: rng.u8(..3) == 0,
            zeros: [0, 4, 15, 40][rng.usize(..4)],
            specials: [0, 0, 20, 60][rng.usize(..4)],
            rng,
        }
    }

    fn draw(&mut self) -> i128 {
        let small = self.rng.i128(if self.has_negatives { -self.reach } else { 0 }..=self.reach);
        let nudge = [0, 0, 0, 1, -1, small][self.rng.usize(..6)];
        if self.rng.u32(..100) < self.zeros {
            0
        } else if self.rng.u32(..100) < self.specials {
            let known = if self.rng.u8(..3) == 0 { &self.given[..] } else { self.constants };
            self.rng.choice(known).map_or(small, |&value| value.saturating_add(nudge))
        } else {
            small
        }
    }
}

impl Oracle for Inputs<'_> {
    fn input(&mut self, _: InputId, sort: Sort) -> u128 {
        let kept = self.pattern.get(self.given.len()).copied();
        let value = match kept.filter(|_| self.rng.usize(..self.steadiness) > 0) {
            Some(value) => value,
            None if sort.is_pointer() => 1,
            None if sort.width() == 1 => (self.rng.u32(..100) > self.zeros.max(8)).into(),
            None => self.draw(),
        };
        if self.given.len() < KEPT {
            self.given.push(value);
        }
        value as u128
    }

    /// Words of memory are small numbers.
    fn byte(&mut self, _: &ObjectName, _: u32, offset: u64) -> u8 {
        let mut rng = Rng::with_seed(offset ^ self.reach as u64);
        if offset.is_multiple_of(4) { rng.u8(..8) } else { 0 }
    }

    fn address(&mut self, _: &ObjectName) -> Option<u64> {
        None
    }

    fn element(&mut self, array: u32, index: u128) -> u128 {
        Rng::with_seed(index as u64 ^ u64::from(array) << 32).i128(-self.reach..=self.reach) as u128
    }
}
