//! Inputs with regular habits, on which an execution that does not end soon repeats itself.

use std::collections::BTreeSet;
use std::hash::BuildHasher;

use fastrand::Rng;
use quod_interpreter::{ObjectName, Oracle};
use quod_ir::{Action, InputId, Origin, Program, Property};
use quod_logic::{Kind, Sort, integer, signed};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

/// On each of the first seeds, all inputs have one value.
pub const PLAIN_SEEDS: u64 = PLAIN.len() as u64;
const PLAIN: [i128; 3] = [1, 0, -1];
const MAX_CONSTANTS: usize = 256;

/// Values for some inputs, in order. The last is then given for ever.
pub type Suggestion = FxHashMap<InputId, Vec<u128>>;

pub struct Habits<'a> {
    program: &'a Program,
    constants: &'a [i128],
    seed: u64,
    random: Rng,
    habits: FxHashMap<InputId, Habit>,
}

enum Habit {
    /// From the last to the first, which stays.
    Sequence(Vec<u128>),
    Among(Vec<u128>),
    /// Each in turn.
    Rota(Vec<u128>),
}

impl<'a> Habits<'a> {
    pub fn new(
        program: &'a Program,
        constants: &'a [i128],
        seed: u64,
        suggestion: Suggestion,
    ) -> Self {
        let habits = suggestion
            .into_iter()
            .map(|(input, values)| (input, Habit::Sequence(values.into_iter().rev().collect())));
        Habits { program, constants, seed, random: Rng::with_seed(seed), habits: habits.collect() }
    }

    fn value(&self, random: &mut Rng) -> u128 {
        let constant = random.choice(self.constants).copied().unwrap_or(0);
        let value = match (PLAIN.get(self.seed as usize), random.u8(..16)) {
            (Some(&plain), _) => plain,
            (_, 0..4) => random.i128(0..=1),
            (_, 4..9) => random.i128(-3..=8),
            (_, 9..12) => constant,
            (_, 12..14) => constant + random.i128(-2..=2),
            (_, 14) => random.i128(-200..=200),
            _ => *random.choice(&[i32::MAX, i32::MIN, -1]).unwrap_or(&0) as i128,
        };
        value as u128
    }

    fn habit(&mut self, input: InputId) -> Habit {
        let mut random = self.random.fork();
        if matches!(self.program.inputs[input].origin, Origin::AllocationFails(_)) {
            return Habit::Sequence(vec![(self.seed >= PLAIN_SEEDS && random.u8(..8) == 0).into()]);
        }
        let (kind, count) = (random.u8(..6), random.usize(2..8));
        let mut values: Vec<_> = (0..count).map(|_| self.value(&mut random)).collect();
        match kind {
            0 => Habit::Among(values),
            1 => Habit::Sequence(values),
            2 => Habit::Rota(values.split_off(count / 2 - 1)),
            _ => Habit::Sequence(values.split_off(count - 1)),
        }
    }

    /// The same for the same question, and for half of the seeds the same for all.
    fn answer(&self, question: impl std::hash::Hash) -> u128 {
        let place = if self.seed.is_multiple_of(2) { 0 } else { FxBuildHasher.hash_one(question) };
        self.value(&mut Rng::with_seed(self.seed ^ place))
    }
}

impl Oracle for Habits<'_> {
    fn input(&mut self, input: InputId, sort: Sort) -> u128 {
        if !self.habits.contains_key(&input) {
            let habit = self.habit(input);
            self.habits.insert(input, habit);
        }
        let value = match self.habits.get_mut(&input) {
            _ if sort.is_pointer() => Some(1),
            Some(Habit::Sequence(values)) if values.len() > 1 => values.pop(),
            Some(Habit::Sequence(values) | Habit::Among(values)) => {
                self.random.choice(values.iter()).copied()
            }
            Some(Habit::Rota(values)) => {
                values.rotate_left(1);
                values.first().copied()
            }
            None => None,
        };
        value.unwrap_or(0)
    }

    fn byte(&mut self, object: &ObjectName, epoch: u32, offset: u64) -> u8 {
        let word = self.answer((object, epoch, offset / 4));
        // Some runs have words with small values, and some have no zero among their characters.
        (if self.seed % 4 < 2 { word } else { word >> (offset % 4 * 8) }) as u8
    }

    fn address(&mut self, _: &ObjectName) -> Option<u64> {
        None
    }

    fn element(&mut self, array: u32, index: u128) -> u128 {
        self.answer((array, index))
    }
}

/// Those of the program's conditions, the smallest first.
pub fn constants(program: &Program) -> Vec<i128> {
    let (table, mut seen, mut found) = (&program.terms, FxHashSet::default(), BTreeSet::new());
    for block in program.procedures.values().flat_map(|procedure| procedure.blocks.values()) {
        let assumed = block.statements.iter().filter_map(|statement| match statement.action {
            Action::Assume {
                property: Property::Holds(condition),
                reason: quod_ir::Assumed::Stated,
            } => Some(condition),
            _ => None,
        });
        for condition in assumed.chain(block.exit.term()) {
            table.post_order(
                condition,
                &mut seen,
                |seen, term| seen.contains(&term),
                |seen, term| {
                    seen.insert(term);
                    let value = match (table.kind(term), table.sort(term)) {
                        (Kind::Const(bits), Sort::Bits(width)) => Some(signed(bits, width.into())),
                        (Kind::Const(code), Sort::Int) => integer::small(code),
                        _ => None,
                    };
                    found.extend(
                        value.filter(|it| it.unsigned_abs() <= 1 << 64).map(|it| (it.abs(), it)),
                    );
                },
            );
        }
    }
    found.into_iter().map(|(_, value)| value).take(MAX_CONSTANTS).collect()
}
