//! Applying functions. Recursion is memoised, and goes to any depth on a bounded native stack.

use quod_ir::{Formula, FunctionId, Label, Meaning};
use rustc_hash::FxHashMap;

use super::{Call, Evaluation, Outcome, Stop, Value, state};
use crate::memory::When;

/// A recursive call that is nested deeper than this is evaluated on its own first.
const DEEP: u32 = 240;
const CALL_WORK: u64 = 6;

impl<'p> Evaluation<'_, 'p> {
    pub(super) fn call_of(
        &mut self,
        function: FunctionId,
        labels: &[Label],
        arguments: &'p [Formula],
        states: &[When],
    ) -> Outcome<Call> {
        let arguments = arguments.iter().map(|argument| self.value(argument, states));
        let arguments = arguments.collect::<Outcome<_>>()?;
        let states = labels.iter().map(|&label| state(states, label)).collect();
        Ok(Call { function, states, arguments })
    }

    #[inline(never)]
    pub(super) fn apply(&mut self, call: Call) -> Outcome<Value> {
        self.spend(CALL_WORK)?;
        if !self.theory.is_recursive[call.function] {
            return self.enter(&call);
        }
        // On such arguments nothing would end the recursion.
        if call.arguments.iter().any(|it| matches!(it, Value::Unknown | Value::Linear(_))) {
            return Ok(Value::Unknown);
        }
        self.spend(4 * CALL_WORK + call.arguments.iter().map(Value::weight).sum::<u64>())?;
        if let Some(value) = self.memo(&call).get(&call) {
            return Ok(value.clone());
        } else if self.nesting >= DEEP {
            return Err(Stop::TooDeep(Box::new(call)));
        }
        let value = self.enter(&call)?;
        self.spend(value.weight())?;
        self.memo(&call).insert(call, value.clone());
        Ok(value)
    }

    pub(super) fn enter(&mut self, call: &Call) -> Outcome<Value> {
        // A body sees only its arguments.
        let has_forms =
            self.is_bounding && call.arguments.iter().any(|it| matches!(it, Value::Linear(_)));
        let was_bounding = std::mem::replace(&mut self.is_bounding, has_forms);
        let value = self.inside(call, |this| {
            match &this.program.specification.logic.functions[call.function].meaning {
                Meaning::Defined(body) => this.value(body, &call.states),
                Meaning::Inductive(_) => Ok(this.derives(call)?.into()),
                Meaning::Declared { .. } => Ok(Value::Unknown),
            }
        });
        self.is_bounding = was_bounding;
        value
    }

    /// Runs `work` with the function's parameters bound.
    pub(super) fn inside<T>(
        &mut self,
        call: &Call,
        work: impl FnOnce(&mut Self) -> Outcome<T>,
    ) -> Outcome<T> {
        let parameters = &self.program.specification.logic.functions[call.function].parameters;
        self.scoped(|this| {
            for (&parameter, argument) in parameters.iter().zip(&call.arguments) {
                this.bind(parameter, argument.clone());
            }
            work(this)
        })
    }

    /// Whether some case of an inductive predicate gives the call.
    fn derives(&mut self, call: &Call) -> Outcome<Option<bool>> {
        let mut truth = Some(false);
        for inversion in &self.theory.inversions[call.function] {
            let Some(inversion) = inversion else {
                truth = None;
                continue;
            };
            let states: Vec<_> =
                inversion.labels.iter().map(|&it| state(&call.states, it)).collect();
            match self.truth(&inversion.formula, &states)? {
                Some(true) => return Ok(Some(true)),
                other => truth = truth.and(other),
            }
        }
        Ok(truth)
    }

    /// Runs `work`, again each time that a call which was too deep for it has been evaluated.
    pub(super) fn with_deep_calls(
        &mut self,
        mut work: impl FnMut(&mut Self) -> Outcome<Value>,
    ) -> Outcome<Value> {
        let mut waiting: Vec<Call> = Vec::new();
        let stop = loop {
            let result = match waiting.last() {
                Some(call) => self.enter(call),
                None => work(self),
            };
            match result {
                Ok(value) => match waiting.pop() {
                    Some(call) => drop(self.memo(&call).insert(call, value)),
                    None => return Ok(value),
                },
                Err(Stop::TooDeep(call)) => {
                    // A call that needs its own value has none.
                    self.memo(&call).insert(Call::clone(&call), Value::Unknown);
                    waiting.push(*call);
                }
                Err(stop) => break stop,
            }
        };
        waiting.iter().for_each(|call| drop(self.memo(call).remove(call)));
        Err(stop)
    }

    fn memo(&mut self, call: &Call) -> &mut FxHashMap<Call, Value> {
        let is_number = |value: &Value| matches!(value, Value::Small(_) | Value::Bool(_));
        match call.states.is_empty() && call.arguments.iter().all(is_number) {
            true => &mut self.workspace.lasting,
            false => &mut self.passing,
        }
    }
}
