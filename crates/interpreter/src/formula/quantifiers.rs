//! Quantifiers, as a search for a witness: values for which the body decides the whole.
//!
//! A variable with few values takes them all. Any other is first a *stranger*, which differs from
//! all that it is compared with. If the stranger is no witness, only those values can be one.
//! Failing that, likely values are tried, and the answer is unknown unless one is a witness.

use quod_ir::{BinderId, Formula, Operator, Quantifier, Type};

use super::linear::Interval;
use super::{Evaluation, Outcome, Value};
use crate::memory::When;

/// Up to so many values are tried without first sending a stranger.
const FEW: u64 = 64;
const SMALL_NUMBERS: [i64; 5] = [0, 1, -1, 2, 3];
const MAX_GUESSES: usize = 32;

#[derive(Default)]
pub(super) struct Acquaintances {
    /// The values that the stranger was taken to differ from.
    excluded: Vec<i128>,
    /// Those at which an inequality changes.
    hints: Vec<i128>,
}

#[derive(Clone, Copy)]
struct Goal<'s, 'p> {
    body: &'p Formula,
    /// What the body is at a witness.
    truth: bool,
    states: &'s [When],
}

impl<'p> Evaluation<'_, 'p> {
    #[inline(never)]
    pub(super) fn quantified(
        &mut self,
        quantifier: Quantifier,
        binders: &[BinderId],
        body: &'p Formula,
        states: &[When],
    ) -> Outcome<Option<bool>> {
        // Linear forms belong to one search for bounds, so none starts inside another.
        if self.is_bounding {
            return Ok(None);
        }
        let truth = quantifier == Quantifier::Exists;
        self.nesting += 4;
        let found = self.search(binders, Goal { body, truth, states });
        self.nesting -= 4;
        Ok(found?.map(|found| found == truth))
    }

    /// Whether there is a witness.
    fn search(&mut self, binders: &[BinderId], goal: Goal<'_, 'p>) -> Outcome<Option<bool>> {
        if binders.is_empty() {
            let truth = self.truth(goal.body, goal.states)?;
            self.witness.clear();
            return Ok(truth.map(|truth| truth == goal.truth));
        }
        let Some((binder, interval, rest)) =
            self.narrowest(binders, goal.body, goal.truth, goal.states)?
        else {
            return Ok(Some(false));
        };
        let all = interval.low.unwrap_or(0)..=interval.high.unwrap_or(0);
        match self.program.specification.logic.binders[binder].ty {
            Type::Bool => {
                return self.try_each(binder, [false, true].map(Value::Bool), &rest, goal);
            }
            Type::Integer | Type::Machine { .. } if interval.count() <= FEW => {
                return self.try_each(binder, all.map(Value::from), &rest, goal);
            }
            Type::Integer | Type::Machine { .. } => {}
            _ => return self.try_each(binder, [Value::Unknown], &rest, goal),
        }
        let stranger = self.strangers.len();
        self.strangers.push(Acquaintances::default());
        let verdict = self.with_deep_calls(|this| {
            Ok(this.try_each(binder, [Value::Stranger(stranger as u32, 0)], &rest, goal)?.into())
        })?;
        let Acquaintances { mut excluded, hints } = std::mem::take(&mut self.strangers[stranger]);
        excluded.retain(|&value| interval.contains(value));
        excluded.sort_unstable();
        excluded.dedup();
        if verdict == Value::Bool(false) {
            return self.try_each(binder, excluded.into_iter().map(Value::from), &rest, goal);
        } else if interval.count() <= self.limits.work.saturating_sub(self.work) / 8 {
            return self.try_each(binder, all.map(Value::from), &rest, goal);
        } else if verdict == Value::Unknown && !self.is_sceptical && goal.truth != self.is_positive
        {
            return Ok(None);
        }
        let guesses = self.guesses(interval, excluded, hints).into_iter().map(Value::from);
        Ok(self.try_each(binder, guesses, &rest, goal)?.filter(|&found| found))
    }

    /// The binder with the fewest values for which `body` can be `truth`, those values, and the
    /// other binders. `None` if there are no such values.
    pub(super) fn narrowest(
        &mut self,
        binders: &[BinderId],
        body: &'p Formula,
        truth: bool,
        states: &[When],
    ) -> Outcome<Option<(BinderId, Interval, Vec<BinderId>)>> {
        Ok(self.bounds(binders, body, truth, states)?.map(|intervals| {
            let index = (0..binders.len()).min_by_key(|&at| intervals[at].count()).unwrap_or(0);
            let mut rest = binders.to_vec();
            (rest.remove(index), intervals[index], rest)
        }))
    }

    fn try_each(
        &mut self,
        binder: BinderId,
        values: impl IntoIterator<Item = Value>,
        rest: &[BinderId],
        goal: Goal<'_, 'p>,
    ) -> Outcome<Option<bool>> {
        let mut verdict = Some(false);
        for value in values {
            let found = self.scoped(|this| {
                this.bind(binder, value.clone());
                this.search(rest, goal)
            })?;
            if found == Some(true) {
                self.witness.push((binder, value));
                return Ok(found);
            }
            verdict = verdict.and(found);
        }
        Ok(verdict)
    }

    fn guesses(&self, interval: Interval, excluded: Vec<i128>, hints: Vec<i128>) -> Vec<i128> {
        // The value past all that the stranger has met behaves as the stranger did.
        let strange = excluded.last().map(|last| last.saturating_add(1));
        let near = |value: i128| [value, value.saturating_sub(1), value.saturating_add(1)];
        let ends = [interval.low, interval.high].into_iter().flatten();
        let around = hints.into_iter().chain(self.likely.iter().map(|&value| value.into()));
        let all = (SMALL_NUMBERS.into_iter().map(i128::from).chain(strange))
            .chain(excluded.into_iter().take(MAX_GUESSES / 2))
            .chain(ends.chain(around).flat_map(near));
        let mut guesses = Vec::new();
        for value in all.filter(|&value| interval.contains(value)) {
            if guesses.len() < MAX_GUESSES && !guesses.contains(&value) {
                guesses.push(value);
            }
        }
        guesses
    }

    /// An operator, one of whose operands is a stranger.
    pub(super) fn with_stranger(
        &mut self,
        operator: Operator,
        a: &Value,
        b: &Value,
    ) -> Option<Value> {
        use {Operator::*, Value::*};
        match (operator, a, b) {
            (Add, &Stranger(who, plus), &Small(more))
            | (Add, &Small(more), &Stranger(who, plus)) => {
                Some(Stranger(who, plus.checked_add(more)?))
            }
            (Sub, &Stranger(who, plus), &Small(less)) => {
                Some(Stranger(who, plus.checked_sub(less)?))
            }
            (Eq | Lt | Le | Sub, &Stranger(who, a), &Stranger(other, b)) if who == other => {
                self.binary(operator, &Small(a), &Small(b)).ok()
            }
            (Eq | Lt | Le, &Stranger(who, plus), known)
            | (Eq | Lt | Le, known, &Stranger(who, plus)) => {
                let value = known.as_i128()?.checked_sub(plus.into())?;
                let met = &mut self.strangers[who as usize];
                if operator == Eq { &mut met.excluded } else { &mut met.hints }.push(value);
                (operator == Eq).then_some(Bool(false))
            }
            (Element, array, &Stranger(who, plus)) => {
                let (indices, others) = self.arrays.support(array.array()?);
                self.work += 4 * indices.len() as u64;
                for index in indices {
                    let value = quod_logic::integer::small(index)?.checked_sub(plus.into())?;
                    self.strangers[who as usize].excluded.push(value);
                }
                others.map(Value::from_code)
            }
            _ => None,
        }
    }
}
