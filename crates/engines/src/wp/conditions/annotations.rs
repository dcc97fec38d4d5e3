//! The statements that speak of formulas.

use quod_ir::*;
use quod_ledger::{Contradictory, Premise};
use quod_solver::quantified::Expr;

use super::calls::Mode;
use super::state::{Datum, State};
use super::{Conclusion, Generator, Origin, Point, Probe, Purpose};
use crate::wp::reliance::Reliance;
use crate::wp::theory::{Scope, Use, Value};

impl Generator<'_> {
    /// Gives the value of the annotation's target.
    pub(super) fn annotate(
        &mut self,
        state: &mut State,
        annotation: &Annotation,
        span: Option<SpanId>,
    ) -> Option<Datum> {
        let theory = self.theory;
        match annotation {
            Annotation::Snapshot(id) => drop(state.snapshots.insert(*id, state.memory.clone())),
            Annotation::Judge { formula, role } => self.judge(state, formula, *role, span),
            Annotation::Evaluate { formula, .. } => {
                let (body, scope) = self.instance(state, formula);
                return Some(Datum::Plain(theory.condition(&body, &scope)));
            }
            Annotation::Overwrite { frame, .. } => {
                let (body, scope) = self.instance(state, frame);
                match &*body.node {
                    Node::Unchanged { except, .. } if except.is_empty() => {}
                    Node::Unchanged { except, .. } => {
                        let regions = Vec::from_iter(except);
                        state.memory = theory.overwritten(&state.memory, |it| {
                            theory.touch(&regions, &scope, it.bits)
                        });
                    }
                    _ => state.memory = theory.overwritten(&state.memory, |_| Expr::TRUE),
                }
            }
        }
        None
    }

    /// The formula, with the values that its variables have here.
    pub(super) fn instance(&mut self, state: &mut State, applied: &Applied) -> (Formula, Scope) {
        let logic = &self.theory.program.specification.logic;
        let (function, mut scope) = (&logic.functions[applied.function], Scope::default());
        for (&parameter, &argument) in function.parameters.iter().zip(&applied.arguments) {
            let value = match logic.binders[parameter].ty {
                Type::Machine { is_signed, .. } => {
                    Value::Scalar(self.evaluate_number(state, argument, is_signed))
                }
                Type::Pointer { .. } => Value::Pointer(self.evaluate_pointer(state, argument)),
                _ => Value::Scalar(self.evaluate(state, argument).plain()),
            };
            scope.values.insert(parameter, value);
        }
        for moment in &applied.moments {
            scope.memories.push(match moment {
                Moment::Now => state.memory.clone(),
                Moment::Snapshot(id) => {
                    state.snapshots.entry(*id).or_insert_with(|| self.unknown_memory()).clone()
                }
            });
        }
        let body = match &function.meaning {
            Meaning::Defined(body) if function.name.is_empty() => body.clone(),
            _ => {
                let arguments =
                    function.parameters.iter().map(|&it| Node::Variable(it).into()).collect();
                let labels = (0..function.labels).map(Label).collect();
                Node::Apply { function: applied.function, labels, arguments }.into()
            }
        };
        (body, scope)
    }

    fn judge(&mut self, state: &mut State, formula: &Applied, role: Role, span: Option<SpanId>) {
        let program = self.theory.program;
        if role.check().is_some_and(|check| program.checks[check].kind == CheckKind::Lemma) {
            return;
        }
        let mut reliance = Reliance::default();
        let mut purpose = Use::Exact;
        match (role, &self.frame().mode) {
            (Role::Assume | Role::Precondition, _) => {
                return self.take_on_trust(state, formula, role, span);
            }
            (_, Mode::BeforeBody) | (Role::Observe(_), Mode::AfterBody { .. }) => return,
            (_, Mode::AfterBody { calls, assumed_as }) => {
                reliance.checks.extend(calls);
                reliance.checks.extend(role.check());
                reliance.trusted.extend(span.filter(|_| role == Role::Given));
                purpose = *assumed_as;
            }
            (Role::Given, Mode::Proving) => drop(reliance.preconditions.insert(self.root)),
            (_, Mode::Proving) => return self.claim(state, formula, role, span),
        }
        self.suppose(state, formula, purpose, reliance, span);
    }

    fn claim(&mut self, state: &mut State, formula: &Applied, role: Role, span: Option<SpanId>) {
        let Some(check) = role.check() else { return };
        let (body, scope) = self.instance(state, formula);
        self.add_goal(state, Purpose::Check(check), Conclusion::Written(body, scope));
        let round = self
            .frames
            .last()
            .and_then(|frame| frame.rounds.last())
            .filter(|_| role == Role::Variant(check));
        if let (Some(round), Some(goal)) = (round, self.conditions.goals.last_mut()) {
            (goal.premise, goal.shown) = (Premise::Preserved, round.shown.clone());
        }
        match role {
            Role::Observe(_) => return,
            Role::Cut(_) if self.settings.is_tableau => self.forget_everything(state),
            _ => {}
        }
        let reliance =
            if role == Role::Assert(check) { Reliance::default() } else { self.reliance_on(check) };
        self.suppose(state, formula, Use::Exact, reliance, span);
    }

    fn forget_everything(&self, state: &mut State) {
        state.point.facts.clear();
        let variables = self.theory.program.variables.iter();
        let current = self.frame().procedure;
        for (id, _) in variables
            .filter(|(_, it)| it.shown.is_some() && it.owner.is_none_or(|it| it == current))
        {
            state.variables.insert(id, self.arbitrary(id));
        }
    }

    /// What a proof rests on if it uses this claim of the procedure that is being proved.
    pub(super) fn reliance_on(&self, check: CheckId) -> Reliance {
        let mut reliance = Reliance::default();
        reliance.checks.insert(check);
        if self.theory.program.checks[check].kind.needs_precondition() {
            reliance.preconditions.insert(self.root);
        }
        reliance
    }

    pub(super) fn suppose(
        &mut self,
        state: &mut State,
        formula: &Applied,
        purpose: Use,
        reliance: Reliance,
        span: Option<SpanId>,
    ) {
        let (body, scope) = self.instance(state, formula);
        let fact = self.theory.formula(&body, &scope, purpose).scalar();
        self.add_fact(state, fact, Origin::Relying(reliance), span);
    }

    fn take_on_trust(
        &mut self,
        state: &mut State,
        formula: &Applied,
        role: Role,
        span: Option<SpanId>,
    ) {
        let (before, (body, _)) = (state.point.clone(), self.instance(state, formula));
        let reliance = Reliance { trusted: span.into_iter().collect(), ..Reliance::default() };
        self.suppose(state, formula, Use::Exact, reliance, span);
        if role == Role::Assume {
            self.probe_assumption(before, state, matches!(*body.node, Node::Bool(false)), span);
        }
    }

    /// Assuming plain falsehood on some path, or in a function that never returns, is by design.
    pub(super) fn probe_assumption(
        &mut self,
        before: Point,
        state: &State,
        is_false: bool,
        span: Option<SpanId>,
    ) {
        let frame = self.frame();
        let is_in_source = self.theory.program.procedures[frame.procedure].function.is_some();
        let is_by_design = is_false && (before.guard != Expr::TRUE || !is_in_source);
        if span.is_some() && !is_by_design {
            let place = [span, frame.call.filter(|_| !is_in_source)];
            self.probe(Contradictory::Assumption, place, before, state);
        }
    }

    pub(super) fn probe(
        &mut self,
        source: Contradictory,
        place: [Option<SpanId>; 2],
        before: Point,
        state: &State,
    ) {
        if before.facts.len() < state.point.facts.len() {
            let after = state.point.clone();
            self.conditions.probes.push(Probe {
                source,
                place,
                before,
                after,
                next_statement: None,
            });
        }
    }
}
