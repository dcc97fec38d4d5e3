//! Where each variable is among the bits of a state.

use std::collections::BTreeMap;

use quod_model::promela::Extents;
use quod_model::{Cell, Model, ProcessId, Shape, Table, VariableId};

/// The elements of an array over all integers that a state has room for.
const MAX_WINDOW: i128 = 1 << 12;
const USUAL_INDEX: u64 = 256;
const MAX_GUESSES: usize = 64;

/// The bits of one word that hold `value - bias`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Field {
    pub word: u32,
    pub shift: u32,
    pub mask: u64,
    pub bias: i64,
}

/// What is taken for granted of the data that has no range, until a search shows otherwise.
pub struct Widths {
    bits: Table<VariableId, u32>,
    /// The first and the last index of each array over all integers.
    windows: BTreeMap<VariableId, (i64, i64)>,
    /// They are read before they are written, so each search tries a few first values for them.
    pub guesses: Vec<Cell>,
    pub may_have_no_bound: bool,
    /// The first variable to have outgrown 12 bits.
    pub runaway: Option<VariableId>,
}

/// How a search has shown otherwise.
#[derive(Clone, Copy, Debug)]
pub enum Growth {
    Value(VariableId, i64),
    Index(VariableId, i64),
    Unset(VariableId, i64),
}

pub struct Layout {
    /// Each variable's first index, and its elements. One with no range holds 0 until it is written.
    pub variables: Table<VariableId, (i64, Box<[Field]>)>,
    pub locations: Table<ProcessId, Field>,
    /// The state of a property's automaton.
    pub watcher: Field,
    /// The words of a state.
    pub words: usize,
    /// With those of the transient variables, which follow them.
    pub all_words: usize,
}

impl Field {
    #[inline(always)]
    pub fn code(self, state: &[u64]) -> u64 {
        state[self.word as usize] >> self.shift & self.mask
    }

    #[inline(always)]
    pub fn get(self, state: &[u64]) -> i64 {
        (self.code(state) as i64).wrapping_add(self.bias)
    }

    #[inline(always)]
    pub fn encode(self, value: i64) -> u64 {
        value.wrapping_sub(self.bias) as u64
    }

    #[inline(always)]
    pub fn put(self, state: &mut [u64], code: u64) {
        let word = &mut state[self.word as usize];
        *word = *word & !(self.mask << self.shift) | code << self.shift;
    }
}

/// Enough for `value` and its negation, and for "not yet written".
fn bits_for(value: i64) -> u32 {
    (65 - value.unsigned_abs().leading_zeros()).min(64)
}

impl Widths {
    /// Data seldom goes far beyond the constants that the model names.
    pub fn new(model: &Model) -> Self {
        let mut bits = 4;
        for expression in model.code() {
            expression
                .visit(&mut |it| bits = bits.max(it.constant().map_or(0, bits_for) + 1).min(16));
        }
        let bits = model.variables.map(|it| bits.max(it.start.map_or(0, bits_for)));
        Self {
            bits,
            windows: BTreeMap::new(),
            guesses: Vec::new(),
            may_have_no_bound: false,
            runaway: None,
        }
    }

    fn window_with(&self, variable: VariableId, index: i64) -> Option<(i64, i64)> {
        let Some(&(low, high)) = self.windows.get(&variable) else { return Some((index, index)) };
        // Each restart must buy room for more than one element.
        let extra = (high - low) / 2;
        let (low, high) = if index < low {
            (index.checked_sub(extra)?, high)
        } else {
            (low, index.checked_add(extra)?)
        };
        (i128::from(high) - i128::from(low) < MAX_WINDOW).then_some((low, high))
    }

    pub fn can_grow(&self, growth: Growth) -> bool {
        match growth {
            Growth::Value(variable, _) => self.bits[variable] < 64,
            Growth::Index(variable, index) => self.window_with(variable, index).is_some(),
            Growth::Unset(..) => self.guesses.len() < MAX_GUESSES,
        }
    }

    pub fn grow(&mut self, growth: Growth) {
        self.may_have_no_bound |=
            !matches!(growth, Growth::Index(_, index) if index.unsigned_abs() < USUAL_INDEX);
        match growth {
            Growth::Value(variable, value) => {
                self.runaway = self.runaway.or((self.bits[variable] >= 12).then_some(variable));
                let needed = bits_for(value).max(self.bits[variable] + 1);
                self.bits[variable] =
                    [8, 12, 16, 24, 32].into_iter().find(|&it| it >= needed).unwrap_or(64);
            }
            Growth::Index(variable, index) => {
                self.windows.extend(self.window_with(variable, index).map(|it| (variable, it)))
            }
            Growth::Unset(variable, index) => self.guesses.push((variable, index)),
        }
    }

    /// `None` if a number has more than 32 bits.
    pub fn extents(&self) -> Option<Extents> {
        let fits = self.bits.values().all(|&it| it <= 32)
            && self.windows.values().all(|it| bits_for(it.0).max(bits_for(it.1)) <= 32);
        fits.then(|| Extents { indices: self.windows.clone() })
    }
}

#[derive(Default)]
struct Packer {
    word: u32,
    used: u32,
}

impl Packer {
    /// For the values from `low` to `high`. No field lies in two words.
    fn field(&mut self, (low, high): (i64, i64)) -> Field {
        let bits = 64 - high.abs_diff(low).leading_zeros();
        if bits == 0 {
            return Field { bias: low, ..Field::default() };
        } else if self.used + bits > 64 {
            (self.word, self.used) = (self.word + 1, 0);
        }
        self.used += bits;
        Field { word: self.word, shift: self.used - bits, mask: u64::MAX >> (64 - bits), bias: low }
    }
}

impl Layout {
    pub fn new(model: &Model, widths: &Widths, watcher_states: usize) -> Self {
        let mut packer = Packer::default();
        let watcher = packer.field((0, watcher_states as i64 - 1));
        let locations = model.processes.map(|it| packer.field((0, it.locations.len() as i64 - 1)));
        let (mut variables, mut words) = (model.variables.map(|_| Default::default()), 0);
        for is_transient in [false, true] {
            for (id, variable) in
                model.variables.iter().filter(|it| it.1.is_transient == is_transient)
            {
                let range = variable.domain.range.unwrap_or((
                    i64::MIN >> (64 - widths.bits[id]),
                    i64::MAX >> (64 - widths.bits[id]),
                ));
                let (first, length) = match variable.shape {
                    Shape::Map => widths
                        .windows
                        .get(&id)
                        .map_or((0, 0), |&(low, high)| (low, (high - low + 1) as usize)),
                    shape => (0, shape.length().unwrap_or(0)),
                };
                variables[id] = (first, (0..length).map(|_| packer.field(range)).collect());
            }
            if !is_transient {
                (packer.word, packer.used) = (packer.word + 1, 0);
                words = packer.word as usize;
            }
        }
        Self {
            variables,
            locations,
            watcher,
            words,
            all_words: packer.word as usize + usize::from(packer.used > 0),
        }
    }

    /// `None` for an element that has no room.
    #[inline(always)]
    pub fn field(&self, (variable, index): Cell) -> Option<Field> {
        let (first, fields) = &self.variables[variable];
        fields.get(usize::try_from(index.checked_sub(*first)?).ok()?).copied()
    }
}
