//! Skips the rounds of a counting loop, to exactly the state that running them would give.
//!
//! One round is run to guess what it adds to each variable. The next is run with each variable as
//! a [line](super::lines) of that slope. If it leaves them all one round further along their lines,
//! then by induction so does each round up to the horizon.

use quod_ir::{Action, Exit, Property, Table, VariableId};
use quod_logic::Term;

use super::lines::{Horizon, Line, number};
use super::{Ending, Machine, SLICE};
use crate::Oracle;
use crate::code::Op;

/// The statements of one round.
const MAX_ROUND: usize = 512;
/// A loop that tests a remainder is uniform only so many rounds at a time. They are tried in turn.
const PERIODS: [u32; 4] = [1, 2, 1, 12];

type Slopes = Table<VariableId, i128>;

/// Why no rounds were skipped.
enum Stumble {
    Irregular,
    Ended(Ending),
}

impl Machine<'_> {
    /// As [`advance`](Self::advance), but it may get much further in the same time.
    pub(crate) fn hasten(&mut self, oracle: &mut dyn Oracle, steps: u64) -> Option<Ending> {
        let ending = self.advance(oracle, steps);
        let longest = || self.code.blocks.iter().map(|block| u64::from(block.steps)).max();
        let has_room =
            |it: u64| steps.saturating_sub(self.steps) > SLICE + 2 * MAX_ROUND as u64 * it;
        if ending.is_some() || !longest().is_some_and(has_room) {
            return ending;
        }
        self.leaps += 1;
        match self.leap(oracle, steps, PERIODS[self.leaps % PERIODS.len()]) {
            Err(Stumble::Ended(ending)) => Some(ending),
            Ok(()) | Err(Stumble::Irregular) => None,
        }
    }

    fn leap(&mut self, oracle: &mut dyn Oracle, until: u64, period: u32) -> Result<(), Stumble> {
        let variables = &self.program.variables;
        let values = |it: &Self| -> Table<VariableId, u128> {
            variables.ids().map(|id| it.variable(id)).collect()
        };
        let first = values(self);
        self.round(oracle, period, &mut variables.map(|_| 0), &mut Horizon(0))?;

        let (second, mut horizon) = (values(self), Horizon(u32::MAX.into()));
        let slope = |id: VariableId| match (variables[id].sort, first[id], second[id]) {
            (_, a, b) if a == b => Some(0),
            (sort, a, b) => {
                Some(horizon.unwrapped(sort, b, number(sort, b)? - number(sort, a)?)?.slope)
            }
        };
        let strides: Slopes =
            variables.ids().map(slope).collect::<Option<_>>().ok_or(Stumble::Irregular)?;
        let (steps, statements, visits) = (self.steps, self.statements, self.visits.clone());
        let mut slopes = strides.clone();
        self.round(oracle, period, &mut slopes, &mut horizon)?;
        let after = |id: VariableId, rounds: u64| {
            second[id].wrapping_add_signed(strides[id] * i128::from(rounds))
        };
        if slopes != strides || variables.ids().any(|id| self.variable(id) != after(id, 1)) {
            return Err(Stumble::Irregular);
        }

        let (steps, statements) = (self.steps - steps, self.statements - statements);
        let counts = self.visits.iter().zip(&visits);
        let room = counts
            .filter_map(|(&now, &before)| (u32::MAX - now).checked_div(now.wrapping_sub(before)));
        let rounds = (horizon.0.saturating_sub(1))
            .min(until.saturating_sub(self.steps) / steps)
            .min(room.min().unwrap_or(0).into());
        for id in variables.ids().filter(|&id| strides[id] != 0) {
            self.code.variables[id].write(&mut self.registers, after(id, 1 + rounds));
        }
        self.steps += rounds * steps;
        self.statements += rounds * statements;
        for (now, before) in self.visits.iter_mut().zip(visits) {
            *now += rounds as u32 * now.wrapping_sub(before);
        }
        Ok(())
    }

    /// Runs until the machine has been back at this statement, in these calls, `period` times.
    fn round(
        &mut self,
        oracle: &mut dyn Oracle,
        mut period: u32,
        slopes: &mut Slopes,
        horizon: &mut Horizon,
    ) -> Result<(), Stumble> {
        let (start, calls) = (self.at, self.frames.len());
        // Deep recursion has many frames, and is no loop.
        let sites: Vec<_> = self.frames.iter().take(MAX_ROUND).map(|frame| frame.site).collect();
        for _ in 0..MAX_ROUND {
            if !self.saved.is_empty() || self.follow(slopes, horizon).is_none() {
                break;
            } else if let Some(ending) = self.step(oracle) {
                return Err(Stumble::Ended(ending));
            } else if self.at == start
                && self.frames.len() == calls
                && self.frames.iter().map(|frame| frame.site).eq(sites.iter().copied())
            {
                period -= 1;
                if period == 0 {
                    return Ok(());
                }
            }
        }
        Err(Stumble::Irregular)
    }

    /// What the next statement does to the slopes. `None` if it touches more than variables.
    fn follow(&self, slopes: &mut Slopes, horizon: &mut Horizon) -> Option<()> {
        let (program, place, code) = (self.program, self.place(), self.code);
        let mut instructions = (self.at..code.ops.len()).take_while(|&at| code.places[at] == place);
        if instructions.any(|at| matches!(code.ops[at], Op::Aside(_))) {
            return None;
        }
        let mut slope = |term: Term| {
            let of = |symbol: quod_logic::Symbol| Line {
                value: self.variable(symbol.into()),
                slope: slopes[symbol.into()],
            };
            Some(horizon.line(&program.terms, term, of)?.slope)
        };
        match place.action(program) {
            Some(&Action::Assign { target, value }) => slopes[target] = slope(value)?,
            Some(
                &Action::Assume { property: Property::Holds(condition), .. }
                | &Action::Assert { property: Property::Holds(condition), .. },
            ) => _ = slope(condition)?,
            Some(Action::Call { callee, arguments, .. }) => {
                let passed: Vec<_> =
                    arguments.iter().map(|&it| slope(it)).collect::<Option<_>>()?;
                for (id, _) in program.variables.iter().filter(|it| it.1.owner == Some(*callee)) {
                    slopes[id] = 0;
                }
                for (&parameter, slope) in program.procedures[*callee].parameters.iter().zip(passed)
                {
                    slopes[parameter] = slope;
                }
            }
            Some(_) => return None,
            None => match place.exit(program) {
                Exit::Goto(_) | Exit::Return(None) => {}
                Exit::Branch { condition, .. } => _ = slope(condition)?,
                Exit::Return(Some(result)) => {
                    let result = slope(result)?;
                    if let Some(target) = self.calls().next_back()?.action(program)?.target() {
                        slopes[target] = result;
                    }
                }
                Exit::Stop(_) => return None,
            },
        }
        Some(())
    }
}
