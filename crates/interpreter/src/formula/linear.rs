//! Linear forms over the variables of quantifiers, and the intervals that inequalities give them.

use std::sync::Arc;

use num_integer::Integer;
use quod_ir::{Operator, Type};

use super::Value;

/// Nothing here wraps: where a number does not fit, there is no form, or no new bound.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Linear {
    constant: i128,
    /// Each variable's number, with its factor, which is not 0.
    terms: Vec<(usize, i128)>,
}

/// The least and the greatest value, where there is one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Interval {
    pub low: Option<i128>,
    pub high: Option<i128>,
}

impl Interval {
    pub fn of(ty: Type) -> Interval {
        let (low, high) = match ty {
            Type::Bool => (Some(0), Some(1)),
            Type::Machine { bits, is_signed: true } => {
                let high = i128::MAX >> (128 - u32::from(bits)).min(127);
                (Some(-high - 1), Some(high))
            }
            Type::Machine { bits, .. } => (Some(0), quod_logic::mask(bits.into()).try_into().ok()),
            _ => (None, None),
        };
        Interval { low, high }
    }

    /// How many values it has, or the greatest number if that is more.
    pub fn count(self) -> u64 {
        let (Some(low), Some(high)) = (self.low, self.high) else { return u64::MAX };
        high.saturating_sub(low).saturating_add(1).clamp(0, u64::MAX.into()) as u64
    }

    pub fn contains(self, value: i128) -> bool {
        self.low.is_none_or(|low| low <= value) && self.high.is_none_or(|high| value <= high)
    }

    pub fn hull(self, other: Interval) -> Interval {
        let high = self.high.zip(other.high).map(|(a, b)| a.max(b));
        Interval { low: self.low.min(other.low), high }
    }
}

impl Linear {
    pub fn variable(number: usize) -> Value {
        Value::Linear(Arc::new(Linear { constant: 0, terms: vec![(number, 1)] }))
    }

    pub fn of(value: &Value) -> Option<Linear> {
        match value {
            Value::Linear(linear) => Some(Linear::clone(linear)),
            _ => Some(Linear { constant: value.as_i128()?, terms: Vec::new() }),
        }
    }

    pub fn apply(operator: Operator, left: &Value, right: &Value) -> Option<Value> {
        let (a, b) = (Linear::of(left)?, Linear::of(right)?);
        let result = match operator {
            Operator::Add => a.plus(&b, 1)?,
            Operator::Sub => a.plus(&b, -1)?,
            Operator::Mul if a.terms.is_empty() => Linear::default().plus(&b, a.constant)?,
            Operator::Mul if b.terms.is_empty() => Linear::default().plus(&a, b.constant)?,
            _ => return None,
        };
        Some(Value::Linear(Arc::new(result)))
    }

    /// This, and `factor` times `other`.
    pub fn plus(mut self, other: &Linear, factor: i128) -> Option<Linear> {
        self.constant = self.constant.checked_add(other.constant.checked_mul(factor)?)?;
        for &(variable, times) in &other.terms {
            let times = times.checked_mul(factor)?;
            match self.terms.iter_mut().find(|term| term.0 == variable) {
                Some(term) => term.1 = term.1.checked_add(times)?,
                None => self.terms.push((variable, times)),
            }
        }
        self.terms.retain(|term| term.1 != 0);
        Some(self)
    }

    /// Narrows the intervals to where this is at most `most`. Gives false if that is nowhere.
    pub(super) fn restrict(&self, most: i128, intervals: &mut [Interval]) -> bool {
        for &(variable, factor) in &self.terms {
            let mut others = self.terms.iter().filter(|term| term.0 != variable);
            let room = most.checked_sub(self.constant).and_then(|room| {
                others.try_fold(room, |room, &(other, times)| {
                    let end = if times > 0 { intervals[other].low } else { intervals[other].high };
                    room.checked_sub(end?.checked_mul(times)?)
                })
            });
            let Some(room) = room.filter(|&room| room != i128::MIN) else { continue };
            let interval = &mut intervals[variable];
            if factor > 0 {
                let high = Integer::div_floor(&room, &factor);
                interval.high = Some(interval.high.map_or(high, |old| old.min(high)));
            } else {
                interval.low = interval.low.max(Some(Integer::div_ceil(&room, &factor)));
            }
            if interval.count() == 0 {
                return false;
            }
        }
        !self.terms.is_empty() || self.constant <= most
    }
}
