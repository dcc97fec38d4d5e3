//! The statements that speak of formulas.

use quod_ir::{
    Annotation, Applied, CheckId, CheckKind, InputId, Moment, Role, SpanId, Type, VariableId,
};
use quod_ledger::Overwrite;
use quod_logic::Sort;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Machine;
use super::doubts::Doubts;
use crate::code::Aside;
use crate::formula::{Call, Evaluation, Limits, Stop, Value};
use crate::memory::{Pointer, Refusal, Regime, When};
use crate::{Doubt, Oracle};

/// The most bytes that one `Overwrite` may write.
const MAX_OVERWRITTEN: i128 = 1 << 16;

/// What one execution has shown of its annotations.
#[derive(Default)]
pub(crate) struct Findings {
    /// The claims that it has broken, and the steps that it had taken at each.
    pub broken: Vec<CheckId>,
    pub broken_at: Vec<u64>,
    pub undecided: Vec<CheckId>,
    /// The annotations whose formulas had no known value.
    pub unevaluated: Vec<SpanId>,
    /// How many assumptions and preconditions it has passed.
    pub passed: u32,
    pub doubts: Doubts,
    /// While it is recorded, how often the call at each depth has met an invariant since it last
    /// entered the loop.
    pub rounds: FxHashMap<(usize, CheckId), u64>,
    /// The variables, each with the depth of its frame, whose `Evaluate` gave no value.
    unknown: FxHashSet<(usize, VariableId)>,
    /// The functions that have used up the work of an evaluation. They are not tried again.
    costly: Vec<quod_ir::FunctionId>,
    overwrites: u32,
}

/// Which broken claims end an execution.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Halt {
    Never,
    At(CheckId),
    Always,
}

pub(super) fn note<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}

impl<'i> Machine<'i> {
    /// Gives the value for the target, if there is one.
    pub(super) fn annotation(
        &mut self,
        annotation: &Annotation,
        values: &[u128],
        oracle: &mut dyn Oracle,
    ) -> Result<u128, Refusal> {
        match *annotation {
            Annotation::Snapshot(id) => self.memory.take_snapshot(self.frames.len(), id),
            Annotation::Judge { ref formula, role } => {
                let call = self.call(formula, values);
                match role.check() {
                    Some(check) => self.claim(call, check, role, oracle)?,
                    None if role == Role::Given => {}
                    None => self.assume(call, oracle)?,
                }
            }
            Annotation::Evaluate { target, ref formula } => {
                let value = self.evaluate(&self.call(formula, values), true, oracle)?;
                let (code, key) =
                    (value.truth().map(u128::from).or(value.code()), self.key(target));
                if let Some(code) = code {
                    self.findings.unknown.remove(&key);
                    return Ok(code);
                } else if !self.code.logical.contains(&target) {
                    return Err(Doubt::Unevaluated.into());
                }
                self.findings.unknown.insert(key);
            }
            Annotation::Overwrite { ref frame, input } => {
                self.overwrite(&self.call(frame, values), input, oracle)?
            }
        }
        Ok(0)
    }

    pub(super) fn aside(&mut self, aside: Aside, oracle: &mut dyn Oracle) -> Result<(), Refusal> {
        match aside {
            Aside::Seal => self.seal(oracle)?,
            Aside::ForgetSnapshots => self.memory.forget_snapshots(self.frames.len()),
            Aside::EnterLoop(check) if self.history.is_some() => {
                self.findings.rounds.remove(&(self.frames.len(), check));
            }
            Aside::EnterLoop(_) => {}
        }
        Ok(())
    }

    fn assume(&mut self, call: Call, oracle: &mut dyn Oracle) -> Result<(), Refusal> {
        let value = self.evaluate(&call, self.is_lenient, oracle)?;
        if value == Value::Bool(false) {
            return Err(Refusal::Violated);
        }
        self.findings.passed += 1;
        if self.memory.callers.regime == Regime::Growing && !call.states.is_empty() {
            let call = self.pinned(call);
            self.findings.doubts.tentative.push(call);
        } else if value != Value::Bool(true) {
            self.doubt_assumption(call);
        }
        Ok(())
    }

    /// Ends the growth of the caller's objects, and judges the preconditions on their final sizes.
    fn seal(&mut self, oracle: &mut dyn Oracle) -> Result<(), Refusal> {
        if self.memory.callers.regime != Regime::Growing {
            return Ok(());
        }
        self.memory.seal()?;
        for call in std::mem::take(&mut self.findings.doubts.tentative) {
            match self.evaluate(&call, false, oracle)?.truth() {
                Some(true) => {}
                Some(false) => return Err(Refusal::CallerAtFault),
                None => self.doubt_assumption(call.clone()),
            }
            call.states.iter().for_each(|&when| self.memory.unpin(when));
        }
        Ok(())
    }

    fn claim(
        &mut self,
        call: Call,
        check: CheckId,
        role: Role,
        oracle: &mut dyn Oracle,
    ) -> Result<(), Refusal> {
        self.seal(oracle)?;
        let (kind, is_assertion) =
            (self.program.checks[check].kind, matches!(role, Role::Assert(_)));
        if self.history.is_some() && matches!(role, Role::Invariant(_)) {
            *self.findings.rounds.entry((self.frames.len(), check)).or_default() += 1;
        }
        let is_moot = kind == CheckKind::Termination
            || (kind.needs_precondition() && self.findings.doubts.has_wrong_call);
        let is_known = self.findings.broken.contains(&check);
        if !is_assertion && (is_moot || (is_known && kind != CheckKind::Requires)) {
            if is_moot {
                note(&mut self.findings.undecided, check);
            }
            return Ok(());
        }
        let truth = self.evaluate(&call, true, oracle)?.truth();
        if truth == Some(true) {
            return Ok(());
        }
        let open = truth.is_none().then_some(&call);
        let is_refuted =
            !is_known && kind != CheckKind::Termination && self.refutes(check, open, oracle)?;
        let halts = is_assertion || self.halt == Halt::Always || self.halt == Halt::At(check);
        if is_refuted && halts {
            return Err(Refusal::Violated);
        } else if is_refuted {
            self.findings.broken.push(check);
            self.findings.broken_at.push(self.steps);
        } else {
            note(&mut self.findings.undecided, check);
        }
        match (is_assertion, truth) {
            (true, Some(_)) => return Err(Doubt::Unevaluated.into()),
            (true, None) => self.doubt_assumption(call),
            _ if kind != CheckKind::Requires => {}
            (false, None) if !is_refuted => self.doubt_call(call),
            (false, _) => self.findings.doubts.has_wrong_call = true,
        }
        Ok(())
    }

    fn overwrite(
        &mut self,
        call: &Call,
        input: InputId,
        oracle: &mut dyn Oracle,
    ) -> Result<(), Doubt> {
        let extents = match self.evaluation(oracle).frame(call) {
            Ok(Some(extents)) => extents,
            Err(Stop::Interrupted) => return Err(Doubt::Interrupted),
            _ => return Err(Doubt::Unevaluated),
        };
        let (nth, memory) = (self.findings.overwrites, &mut self.memory);
        let (mut room, mut writes) = (MAX_OVERWRITTEN, Vec::new());
        for (number, range) in extents {
            let object = memory.object(number);
            let (start, end) = (range.start.max(0), range.end.min(object.size.into()));
            if number == quod_ir::object::FIXED {
                return Err(Doubt::FixedAddress);
            } else if !object.is_alive || object.is_read_only || start >= end {
                continue;
            }
            room -= end - start;
            if room < 0 {
                return Err(Doubt::Unevaluated);
            }
            let at = Pointer { object: number, offset: start as u64 };
            writes.push((at.into(), memory.overwrite(at, (end - start) as u64, nth, oracle)?));
        }
        self.findings.overwrites = nth.checked_add(1).ok_or(Doubt::OutOfMemory)?;
        if let (Some(log), Some(history)) = (&mut memory.log, &self.history) {
            let mask = quod_logic::mask(self.program.pointer_width) as u64;
            let pointers = call.arguments.iter().filter_map(|argument| match *argument {
                Value::Pointer(object, at) => {
                    Some(Pointer { object, offset: at as u64 & mask }.into())
                }
                _ => None,
            });
            let (inputs_before, pointers) = (history.inputs.len(), pointers.collect());
            log.overwrites.push(Overwrite { input, inputs_before, pointers, writes });
        }
        Ok(())
    }

    /// False if the variable's latest formula had no value.
    pub fn has_value(&self, variable: VariableId) -> bool {
        !self.findings.unknown.contains(&self.key(variable))
    }

    fn key(&self, variable: VariableId) -> (usize, VariableId) {
        (self.program.variables[variable].owner.map_or(0, |_| self.frames.len()), variable)
    }

    /// `values` are those of its arguments.
    pub(crate) fn call(&self, applied: &Applied, values: &[u128]) -> Call {
        let (terms, logic) = (&self.program.terms, &self.program.specification.logic);
        let states = applied.moments.iter().map(|moment| match *moment {
            Moment::Now => When::Now,
            Moment::Snapshot(id) => self.memory.snapshot(self.frames.len(), id),
        });
        let is_unknown = |term| match terms.kind(term) {
            quod_logic::Kind::Symbol(it) => self.findings.unknown.contains(&self.key(it.into())),
            _ => false,
        };
        let parameters = logic.functions[applied.function].parameters.iter();
        let arguments = parameters.zip(&applied.arguments).zip(values);
        let arguments = arguments.map(|((&parameter, &term), &value)| {
            match (terms.sort(term), logic.binders[parameter].ty) {
                _ if is_unknown(term) => Value::Unknown,
                (Sort::Bool, Type::Bool) => Value::Bool(value != 0),
                (Sort::Int, Type::Integer) => Value::from_code(value),
                (Sort::Array, _) => Value::from_array(value),
                (Sort::Bits(_) | Sort::Bool, Type::Machine { bits, is_signed }) => {
                    Value::from_bits(value, bits, is_signed)
                }
                (Sort::Pointer(_), _) => {
                    let pointer = Pointer::from(value);
                    Value::Pointer(pointer.object, self.memory.offset_of(pointer))
                }
                _ => Value::Unknown,
            }
        });
        Call {
            function: applied.function,
            states: states.collect(),
            arguments: arguments.collect(),
        }
    }

    fn evaluate(
        &mut self,
        call: &Call,
        is_sceptical: bool,
        oracle: &mut dyn Oracle,
    ) -> Result<Value, Doubt> {
        let mut value = Value::Unknown;
        if !self.findings.costly.contains(&call.function) {
            let mut evaluation = self.evaluation(oracle);
            evaluation.is_sceptical = is_sceptical;
            let outcome = evaluation.evaluate(call);
            drop(evaluation);
            match outcome {
                Ok(found) => value = found,
                Err(Stop::Interrupted) => return Err(Doubt::Interrupted),
                Err(_) => self.findings.costly.push(call.function),
            }
        }
        if value == Value::Unknown {
            let own = self.program.specification.logic.functions[call.function].span;
            if let Some(span) = self.place().span(self.program).or(own) {
                note(&mut self.findings.unevaluated, span);
            }
        }
        Ok(value)
    }

    pub(crate) fn evaluation<'e>(&'e mut self, oracle: &'e mut dyn Oracle) -> Evaluation<'e, 'i> {
        let logic = (self.program, &self.interpreter.theory);
        let state = (&mut self.memory, &mut self.arrays);
        // One huge value often makes many formulas costly, so each leaves less for the next.
        let cuts = if self.is_lenient { 0 } else { self.findings.costly.len().min(2) };
        let limits = Limits { work: self.limits.work >> (3 * cuts), ..self.limits };
        Evaluation::new(logic, state, oracle, &mut self.workspace, limits)
    }
}
