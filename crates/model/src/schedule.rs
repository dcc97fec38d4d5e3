//! All that tells one execution from another, and its spelling for `--input`.

use std::collections::BTreeMap;

use crate::{Cell, Model, ProcessId, Shape};

/// No process can have either name.
const SETUP: &str = "set-up";
const CYCLE: &str = "for-ever";

/// The values that are tried for a choice among all integers.
pub const SAMPLES: (i64, i64) = (-1, 2);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Schedule {
    /// For the variables that start with any value. The others of those are zero.
    pub start: BTreeMap<Cell, i64>,
    /// The choices of the set-up.
    pub setup: Vec<i64>,
    pub moves: Vec<Move>,
    /// The moves from this one on are repeated for ever.
    pub cycle: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Move {
    pub process: ProcessId,
    /// Among those of the process's location.
    pub step: usize,
    /// The value of each `havoc`, and the block of each `choose`, that the step meets.
    pub choices: Vec<i64>,
}

/// Goes through all the outcomes of a step, which is run once for each.
#[derive(Clone, Debug, Default)]
pub struct Odometer {
    /// Each value, with the last that it will have.
    digits: Vec<(i64, i64)>,
    next: usize,
}

impl Odometer {
    pub fn given(values: &[i64]) -> Self {
        Self { digits: values.iter().map(|&it| (it, it)).collect(), next: 0 }
    }

    #[inline]
    pub fn choose(&mut self, (low, high): (i64, i64)) -> i64 {
        if self.next == self.digits.len() {
            self.digits.push((low, high));
        }
        self.next += 1;
        self.digits[self.next - 1].0
    }

    /// Gives whether there is another outcome. If not, it is as new.
    #[inline]
    pub fn advance(&mut self) -> bool {
        self.digits.truncate(std::mem::take(&mut self.next));
        while let Some((value, last)) = self.digits.pop() {
            if value < last {
                self.digits.push((value + 1, last));
                return true;
            }
        }
        false
    }

    pub fn values(&self) -> Vec<i64> {
        self.digits[..self.next].iter().map(|it| it.0).collect()
    }
}

fn with_choices(head: &str, choices: &[i64]) -> String {
    choices.iter().fold(head.into(), |word, choice| format!("{word}:{choice}"))
}

impl Move {
    /// Such as `P`, or `P/1:0` for its second step with one choice.
    pub fn word(&self, model: &Model) -> String {
        let name = &model.processes[self.process].name;
        let head = if self.step == 0 { name.clone() } else { format!("{name}/{}", self.step) };
        with_choices(&head, &self.choices)
    }
}

impl Schedule {
    pub fn words(&self, model: &Model) -> Vec<String> {
        let mut moves: Vec<_> = self.moves.iter().map(|it| it.word(model)).collect();
        if let Some(cycle) = self.cycle {
            moves.insert(cycle, CYCLE.into());
        }
        let start =
            self.start.iter().map(|(&cell, value)| format!("{}={value}", model.name_of(cell)));
        // With no word at all, `quod run` would choose the moves itself.
        let setup = (!self.setup.is_empty() || self.moves.is_empty())
            .then(|| with_choices(SETUP, &self.setup));
        start.chain(setup).chain(moves).collect()
    }

    pub fn parse(model: &Model, words: &[String]) -> Result<Self, String> {
        let mut schedule = Self::default();
        for word in words {
            schedule
                .add(model, word.trim())
                .ok_or_else(|| format!("`{word}` is neither a move nor a first value"))?;
        }
        Ok(schedule)
    }

    fn add(&mut self, model: &Model, word: &str) -> Option<()> {
        if let Some((cell, value)) = word.split_once('=') {
            let (name, index) = cell.strip_suffix(']').and_then(|it| it.split_once('[')).unzip();
            let is_it = |it: &crate::Variable| {
                it.start.is_none()
                    && it.name == name.unwrap_or(cell)
                    && (it.shape == Shape::Map) == index.is_some()
            };
            let (variable, _) = model.variables.iter().find(|it| is_it(it.1))?;
            self.start
                .insert((variable, index.map_or(Ok(0), str::parse).ok()?), value.parse().ok()?);
            return Some(());
        }
        let mut parts = word.split(':');
        let (head, choices) =
            (parts.next()?, parts.map(str::parse).collect::<Result<_, _>>().ok()?);
        match head {
            SETUP => self.setup = choices,
            CYCLE => self.cycle = Some(self.moves.len()),
            _ => {
                let (name, step) = head.split_once('/').unwrap_or((head, "0"));
                let (process, _) = model.processes.iter().find(|it| it.1.name == name)?;
                self.moves.push(Move { process, step: step.parse().ok()?, choices });
            }
        }
        Some(())
    }
}
