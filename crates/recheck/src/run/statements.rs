//! What each statement does.

use quod_ir::{
    Action, Annotation, Applied, Binder, BinderId, CheckId, CheckKind, Label, Meaning,
    Moment as When, Property, Role, VariableId,
};
use quod_logic::{Kind, Term};

use super::state::State;
use super::{Executor, Outcome};
use crate::facts::{Moment, Question};
use crate::formula::{Reader, Translator};
use crate::memory::{Memory, Shape, Source, Space};
use crate::plan::Duty;
use crate::smt::{Expr, Sort};
use crate::terms::{Value, apply};

impl Executor<'_> {
    pub(super) fn value(&mut self, state: &State, term: Term) -> Value {
        self.evaluated.0 += 1;
        self.evaluate(state, term)
    }

    fn evaluate(&mut self, state: &State, term: Term) -> Value {
        let (terms, exprs) = (&self.program.terms, self.exprs);
        match (terms.kind(term), self.evaluated.1[term.index()]) {
            (Kind::Symbol(symbol), _) => state.variable(symbol.into()),
            (_, (when, value)) if when == self.evaluated.0 => value,
            (kind, _) => {
                let value =
                    apply(exprs, kind, terms.sort(term), |operand| self.evaluate(state, operand));
                self.evaluated.1[term.index()] = (self.evaluated.0, value);
                value
            }
        }
    }

    /// `None` if no execution goes on.
    pub(super) fn execute(&mut self, action: &Action, mut state: State) -> Outcome<Option<State>> {
        let (program, exprs, space) = (self.program, self.exprs, self.space);
        let mut operands = Vec::new();
        action.for_each_term(|term| operands.push(self.value(&state, term)));
        let any = |target: VariableId| {
            space.unknown_value(&program.variables[target].name, program.variables[target].sort)
        };
        let value = match *action {
            Action::Assign { .. } => Some(operands[0]),
            Action::Havoc { target, .. } => {
                let value = any(target);
                let choice = |it: Expr| space.callers_object(exprs.unknown("object", it.sort));
                Some(Value { object: value.object.map(choice), ..value })
            }
            Action::Assume { property, .. } => {
                let holds = holds(space, &state.memory, property, &operands);
                self.require(&mut state, None, holds);
                None
            }
            Action::Assert { check, property } => {
                let holds = holds(space, &state.memory, property, &operands);
                self.require(&mut state, Some(check), holds);
                None
            }
            Action::Call { callee, .. } => {
                let Some((after, result)) = self.call(callee, operands, state)? else {
                    return Ok(None);
                };
                state = after;
                result
            }
            Action::Allocate { site, .. } => {
                Some(state.memory.allocate(space, operands[0].plain, site))
            }
            Action::Load { target, .. } if program.variables[target].sort.is_pointer() => {
                Some(state.memory.load(space, operands[0], Shape::Pointer).value)
            }
            Action::Load { access, .. } => {
                Some(state.memory.load_bits(space, operands[0], access).value)
            }
            Action::SizeOf { .. } => Some(state.memory.size_of(space, operands[0].object()).into()),
            Action::AddressOf { .. } => Some(space.address_of(operands[0]).into()),
            Action::FromAddress { .. } => Some(space.pointer_at(operands[0].plain)),
            Action::Compare { relation, .. } => {
                Some(state.memory.compare(space, relation, operands[0], operands[1]).into())
            }
            Action::Print { target, .. } => target.map(any),
            Action::Annotation(ref annotation) => {
                self.annotation(annotation, &operands, &mut state)
            }
            Action::Release { .. }
            | Action::Store { .. }
            | Action::Copy { .. }
            | Action::Fill { .. }
            | Action::Clobber { .. } => {
                self.change(action, &operands, &mut state.memory);
                None
            }
        };
        if let Some((target, value)) = action.target().zip(value) {
            state.set(target, value);
        }
        Ok(Some(state))
    }

    fn change(&mut self, action: &Action, operands: &[Value], memory: &mut Memory) {
        let space = self.space;
        match (action, operands) {
            (Action::Release { .. }, [pointer]) => memory.release(space, pointer.object()),
            (Action::Store { access, .. }, &[pointer, value]) => {
                memory.store(space, pointer, value, *access)
            }
            (Action::Fill { .. }, &[to, byte, size]) => {
                memory.write(space, to, size.plain, Source::Byte(byte.plain))
            }
            (Action::Copy { .. }, &[to, from, size]) => {
                self.copies += 1;
                memory.write(space, to, size.plain, Source::Copy(memory.clone(), from));
            }
            _ => memory.clobber(space, operands),
        }
    }

    /// An execution in which it does not hold ends here.
    fn require(&mut self, state: &mut State, check: Option<CheckId>, holds: Expr) {
        let duty = check.and_then(|check| match self.program.checks[check].kind {
            CheckKind::Unmodelled => Some(Duty::Modelled),
            _ => self.plan.checks.contains(&check).then_some(Duty::Check(check)),
        });
        match duty {
            _ if holds == Expr::TRUE => return,
            Some(duty) => self.check(duty, state, holds),
            None => self.end(state, self.exprs.not(holds), false),
        }
        state.assume(self.space, holds);
    }

    fn annotation(
        &mut self,
        annotation: &Annotation,
        operands: &[Value],
        state: &mut State,
    ) -> Option<Value> {
        match annotation {
            Annotation::Judge { formula, role } => {
                let is_claimed = role.check().is_some_and(|it| self.plan.checks.contains(&it));
                if is_claimed || matches!(role, Role::Assume | Role::Precondition | Role::Assert(_))
                {
                    let holds = self.formula(formula, operands, state);
                    self.require(state, role.check(), holds);
                }
            }
            Annotation::Evaluate { formula, .. } => {
                return Some(self.formula(formula, operands, state).into());
            }
            Annotation::Snapshot(id) => _ = state.snapshots.insert(*id, state.memory.clone()),
            Annotation::Overwrite { .. } => state.memory.forget_contents(self.space, true),
        }
        None
    }

    fn formula(&self, applied: &Applied, arguments: &[Value], state: &State) -> Expr {
        let memory = |when: &When| match when {
            When::Now => Some(&state.memory),
            When::Snapshot(id) => state.snapshots.get(id),
        };
        let states =
            States { space: self.space, memories: applied.moments.iter().map(memory).collect() };
        let translator = Translator::new(self.program, self.exprs, &states);
        let function = &self.program.specification.logic.functions[applied.function];
        let values =
            Vec::from_iter(function.parameters.iter().copied().zip(arguments.iter().copied()));
        let value = match &function.meaning {
            Meaning::Defined(body) => translator.translate(body, &values, function.labels),
            _ => translator.unknown(function.result).plain,
        };
        if value.sort == Sort::Bool { value } else { translator.unbounded(value) }
    }
}

fn holds(space: &Space<'_>, memory: &Memory, property: Property, operands: &[Value]) -> Expr {
    let first = operands[0];
    match property {
        Property::Holds(_) => first.plain,
        Property::Accessible { write, .. } => {
            memory.is_accessible(space, first, operands[1].plain, write)
        }
        Property::Written { access, .. } => memory.load_bits(space, first, access).written,
        Property::Freeable(_) => {
            space.exprs.or(space.is_null(first), memory.is_block(space, first))
        }
    }
}

/// The memories that a formula speaks of, by label.
struct States<'a> {
    space: &'a Space<'a>,
    memories: Vec<Option<&'a Memory>>,
}

impl Reader for States<'_> {
    fn ask(&self, label: Label, question: Question, pointer: Value) -> Expr {
        let exprs = self.space.exprs;
        match self.memories[label.0 as usize] {
            Some(memory) => question.answer(self.space, memory, pointer),
            None => {
                exprs.unknown("memory", question.spelled(exprs, crate::Time::Now, pointer).sort)
            }
        }
    }

    fn binder(&self, id: BinderId) -> &Binder {
        &self.space.program.specification.logic.binders[id]
    }

    fn is_strict(&self) -> bool {
        true
    }
}
