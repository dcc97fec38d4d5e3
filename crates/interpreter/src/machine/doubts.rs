//! What an execution has passed without knowing it to be true. A failure after that is real only
//! if it can all be shown to hold: once the unread elements of arrays are given one value, or by
//! the oracle's judgement.

use std::collections::BTreeMap;

use num_bigint::BigInt;
use quod_ir::{CheckId, object};
use quod_logic::integer;

use super::Machine;
use crate::arrays::Base;
use crate::formula::{Call, Stop, Value};
use crate::{Argument, Doubt, Instance, Oracle, Question};

const MAX_KEPT: usize = 64;
/// How often one execution tries to settle its doubts for one check.
const MAX_ATTEMPTS: usize = 4;
const MAX_COMPLETIONS: usize = 12;

#[derive(Default)]
pub(crate) struct Doubts {
    /// The preconditions that were judged while the caller's objects could still grow.
    pub tentative: Vec<Call>,
    assumptions: Vec<Call>,
    /// `requires` claims.
    calls: Vec<Call>,
    /// Whether there were too many assumptions to keep.
    is_hopeless: bool,
    /// Whether a `requires` claim is broken, or may be for all that can be found out.
    pub has_wrong_call: bool,
    attempts: Vec<CheckId>,
    /// For each array, the value of its unread elements under which the latest failure is real.
    pub completion: Vec<u128>,
}

impl Machine<'_> {
    /// The same call, on states that will be kept.
    pub(super) fn pinned(&mut self, mut call: Call) -> Call {
        call.states.iter_mut().for_each(|when| *when = self.memory.pin(*when));
        call
    }

    pub(super) fn doubt_assumption(&mut self, call: Call) {
        let kept = &self.findings.doubts.assumptions;
        if kept.len() == MAX_KEPT {
            self.findings.doubts.is_hopeless = true;
        } else if !kept.contains(&call) {
            let call = self.pinned(call);
            self.findings.doubts.assumptions.push(call);
        }
    }

    pub(super) fn doubt_call(&mut self, call: Call) {
        let kept = &self.findings.doubts.calls;
        if kept.len() == MAX_KEPT {
            self.findings.doubts.has_wrong_call |= !self.is_lenient;
        } else if !kept.contains(&call) {
            let call = self.pinned(call);
            self.findings.doubts.calls.push(call);
        }
    }

    /// Whether the execution so far is surely one that the assumptions allow.
    pub(crate) fn is_beyond_doubt(&self) -> bool {
        let doubts = &self.findings.doubts;
        let is_sure = doubts.tentative.is_empty() && doubts.assumptions.is_empty();
        self.is_lenient || (is_sure && !self.memory.callers.is_punned)
    }

    /// Whether `check` is refuted here, where it has failed or else `claim` has no known value.
    pub(super) fn refutes(
        &mut self,
        check: CheckId,
        claim: Option<&Call>,
        oracle: &mut dyn Oracle,
    ) -> Result<bool, Doubt> {
        let needs_precondition = self.program.checks[check].kind.needs_precondition();
        let doubts = &mut self.findings.doubts;
        doubts.completion.clear();
        if self.is_lenient {
            return Ok(claim.is_none());
        } else if doubts.is_hopeless
            || !doubts.tentative.is_empty()
            || (needs_precondition && doubts.has_wrong_call)
            || self.memory.callers.is_punned
        {
            return Ok(false);
        }
        let calls = if needs_precondition { &doubts.calls[..] } else { &[] };
        if claim.is_none() && doubts.assumptions.is_empty() && calls.is_empty() {
            return Ok(true);
        } else if doubts.attempts.iter().filter(|&&it| it == check).count() == MAX_ATTEMPTS {
            return Ok(false);
        }
        doubts.attempts.push(check);
        let assumptions = [&doubts.assumptions[..], calls].concat();
        for completion in self.completions(assumptions.iter().chain(claim)) {
            if self.fails_under(&completion, &assumptions, claim, oracle)? {
                self.findings.doubts.completion = completion;
                return Ok(true);
            }
        }
        let question =
            self.asks.then(|| self.question(check, claim, &assumptions, oracle)).flatten();
        Ok(question.is_some_and(|question| oracle.judge(&question) == Some(true)))
    }

    /// Values to try for the unread elements: for all arrays one number, or for each its own least
    /// or greatest element.
    fn completions<'c>(&self, calls: impl Iterator<Item = &'c Call>) -> Vec<Vec<u128>> {
        let (arrays, mut numbers, mut has_array) = (&self.arrays.chosen, vec![0, 1, -1], false);
        for argument in calls.flat_map(|call| &call.arguments) {
            has_array |= argument.array().is_some();
            if let Value::Small(number) = *argument {
                numbers.extend([0, 1, -1].map(|step| i128::from(number) + step));
            }
        }
        if !has_array {
            return Vec::new();
        }
        let extremes = [i128::min, i128::max].map(|pick| {
            let read = arrays.iter().map(|it| it.read.values().copied().filter_map(integer::small));
            read.map(|values| values.reduce(pick).unwrap_or(0) as u128).collect()
        });
        let mut uniform = numbers.into_iter().map(|number| vec![number as u128; arrays.len()]);
        let mut completions = Vec::from_iter(uniform.next());
        for completion in extremes.into_iter().chain(uniform) {
            if completions.len() < MAX_COMPLETIONS && !completions.contains(&completion) {
                completions.push(completion);
            }
        }
        completions
    }

    fn fails_under(
        &mut self,
        completion: &[u128],
        assumptions: &[Call],
        claim: Option<&Call>,
        oracle: &mut dyn Oracle,
    ) -> Result<bool, Doubt> {
        self.complete_arrays(completion);
        let wanted = claim.map(|call| (call, false)).into_iter();
        let mut wanted = wanted.chain(assumptions.iter().map(|call| (call, true)));
        let mut evaluation = self.evaluation(oracle);
        let obstacle = wanted.find_map(|(call, truth)| match evaluation.evaluate(call) {
            Ok(value) if value == Value::Bool(truth) => None,
            Err(Stop::Interrupted) => Some(Err(Doubt::Interrupted)),
            _ => Some(Ok(false)),
        });
        drop(evaluation);
        self.complete_arrays(&[]);
        obstacle.unwrap_or(Ok(true))
    }

    /// Gives the unread elements of each array its value, or if it has none, back to the oracle.
    pub(crate) fn complete_arrays(&mut self, completion: &[u128]) {
        for (index, array) in self.arrays.chosen.iter_mut().enumerate() {
            array.others = completion.get(index).copied();
        }
    }

    fn question(
        &mut self,
        check: CheckId,
        claim: Option<&Call>,
        assumptions: &[Call],
        oracle: &mut dyn Oracle,
    ) -> Option<Question> {
        let claim = match claim {
            Some(call) => Some(self.instance(call, oracle)?),
            None => None,
        };
        let assumptions = assumptions.iter().map(|call| self.instance(call, oracle));
        let assumptions = assumptions.collect::<Option<_>>()?;
        let read = self.arrays.chosen.iter().map(|array| array.read.iter());
        let arrays = read.map(|read| decoded(read.map(|(&at, &value)| (at, value)))).collect();
        Some(Question { check, claim, assumptions, arrays })
    }

    fn instance(&mut self, call: &Call, oracle: &mut dyn Oracle) -> Option<Instance> {
        let arguments = call.arguments.iter().map(|value| self.argument(value));
        let arguments = arguments.collect::<Option<_>>()?;
        let states = call.states.iter().map(|&when| self.memory.describe(when, oracle));
        Some(Instance { function: call.function, arguments, states: states.collect() })
    }

    fn argument(&self, value: &Value) -> Option<Argument> {
        Some(match (value, value.array()) {
            (&Value::Bool(truth), _) => Argument::Bool(truth),
            // Nothing may be refuted for want of these, nor by what they point to.
            (Value::Pointer(object::CALLER_NULL | object::FIXED, _), _) => return None,
            (&Value::Pointer(object, offset), _) => Argument::Pointer(object, offset.into()),
            (_, Some(array)) => Argument::Array {
                initial: match self.arrays.base(array) {
                    Base::Chosen(nth) => Some(nth),
                    Base::Constant(0) => None,
                    Base::Constant(_) => return None,
                },
                stores: decoded(self.arrays.stores(array).into_iter()),
            },
            _ => Argument::Integer(value.integer()?),
        })
    }
}

fn decoded(elements: impl Iterator<Item = (u128, u128)>) -> BTreeMap<BigInt, BigInt> {
    elements.map(|(index, value)| (integer::decode(index), integer::decode(value))).collect()
}
