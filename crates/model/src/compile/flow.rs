//! The automaton of each process: where it can be, and the steps between.

use std::sync::Arc;

use quod_while::syntax::Expression;
use quod_while::syntax::model::{Statement, StatementKind as S};

use super::declarations::ENVIRONMENT;
use super::statements::Frame;
use super::*;

/// The start of the labels at which a process may wait for ever.
const REST: &str = "end";

/// Statements are compiled from the last to the first, each with the location that follows it.
#[derive(Default)]
pub(super) struct Flow {
    locations: Table<LocationId, Location>,
    labels: Table<LocationId, Vec<LabelId>>,
    /// The head of a `while true`, which is no step, is the start of its body.
    aliases: FxHashMap<LocationId, LocationId>,
    /// The labels around the statement in hand.
    open: Vec<LabelId>,
}

impl Flow {
    pub fn add(&mut self, location: Location) -> LocationId {
        self.labels.push(self.open.clone());
        self.locations.push(location)
    }

    fn resolve(&self, mut location: LocationId) -> LocationId {
        while let Some(&next) = self.aliases.get(&location) {
            location = next;
        }
        location
    }

    /// Keeps what can be reached from `start`, numbered from there.
    fn finish(self, start: LocationId, process: &mut Process) {
        let mut order = indexmap::IndexSet::from([self.resolve(start)]);
        while let Some(&old) = order.get_index(process.locations.len()) {
            let mut location = self.locations[old].clone();
            let arrivals = location.steps.iter_mut().map(|it| &mut it.arrival);
            for arrival in arrivals.chain(location.meetings.iter_mut().map(|it| &mut it.arrival)) {
                arrival.target = LocationId::new(order.insert_full(self.resolve(arrival.target)).0);
            }
            let new = process.locations.push(location);
            for &label in &self.labels[old] {
                process.labels[label].locations.push(new);
                process.labels[label].locations.dedup();
            }
        }
    }
}

impl<'s> Compiler<'s> {
    pub(super) fn processes(&mut self, syntax: &'s syntax::Model) -> Result {
        let mut called = Vec::new();
        for index in 0..self.instances.len() {
            let Instance { id, syntax, ref locals, .. } = self.instances[index];
            let (mut flow, locals) = (Flow::default(), locals.clone());
            self.owner = Some(id);
            let end = flow.add(Location { may_rest: true, ..Location::default() });
            flow.labels[end].push(LabelId(0));
            let start = self.within((&syntax.name.text, locals), |it| {
                it.block(&mut flow, &syntax.body.statements, end)
            })?;
            flow.finish(start, &mut self.model.processes[id]);
            self.labels_in(&syntax.body, &mut Vec::new(), &mut called);
        }
        let free: Vec<_> = syntax
            .actions
            .iter()
            .enumerate()
            .filter(|(_, it)| !called.contains(&&*it.name.text))
            .collect();
        if let Some((_, first)) = free.first() {
            let (id, mut steps) =
                (self.new_process(ENVIRONMENT.into(), first.name.span)?, Vec::new());
            self.owner = Some(id);
            for (index, action) in free {
                let operations = self.in_one_step(|it| {
                    it.action((ActionId::new(index), action), (None, &action.name, None))
                })?;
                steps.extend(
                    self.steps(operations, self.arrival(action.name.span, LocationId::START))?,
                );
            }
            let may_rest = !syntax.processes.is_empty();
            self.model.processes[id].locations.push(Location {
                steps,
                may_rest,
                ..Location::default()
            });
        }
        self.owner = None;
        Ok(())
    }

    fn process(&mut self) -> (ProcessId, &mut Process) {
        let id = self.owner.expect("only a process has locations");
        (id, &mut self.model.processes[id])
    }

    pub(super) fn arrival(&self, span: Span, target: LocationId) -> Arrival {
        let text = self.model.text_at(span);
        let inside = text
            .strip_prefix("atomic")
            .and_then(|it| it.trim_start().strip_prefix('{')?.strip_suffix('}'));
        Arrival {
            target,
            span,
            text: inside.map(str::trim).filter(|it| !it.is_empty()).unwrap_or(&text).into(),
        }
    }

    pub(super) fn step(&self, waits: Vec<Wait>, effect: Vec<Operation>, arrival: Arrival) -> Step {
        let guard = Expr::all(waits.iter().map(|wait| wait.formula(&self.model)));
        Step { waits, guard, effect, arrival, partner: None }
    }

    fn steps(&mut self, operations: Vec<Operation>, arrival: Arrival) -> Result<Vec<Step>> {
        let ways = self.ways(operations, arrival.span)?.into_iter();
        Ok(ways.map(|way| self.step(way.waits, way.effect, arrival.clone())).collect())
    }

    fn one_step(
        &mut self,
        flow: &mut Flow,
        operations: Vec<Operation>,
        span: Span,
        next: LocationId,
    ) -> Result<LocationId> {
        let steps = self.steps(operations, self.arrival(span, next))?;
        Ok(flow.add(Location { steps, ..Location::default() }))
    }

    fn block(
        &mut self,
        flow: &mut Flow,
        statements: &'s [Statement],
        next: LocationId,
    ) -> Result<LocationId> {
        statements.iter().try_rfold(next, |next, statement| self.flow(flow, statement, next))
    }

    /// As [`flow`](Self::flow), with a step that does nothing if the statement has none.
    fn proper(
        &mut self,
        flow: &mut Flow,
        statement: &'s Statement,
        next: LocationId,
    ) -> Result<LocationId> {
        match self.flow(flow, statement, next)? {
            start if start == next => self.one_step(flow, Vec::new(), statement.span, next),
            start => Ok(flow.resolve(start)),
        }
    }

    /// Gives the location at which `statement` starts.
    fn flow(
        &mut self,
        flow: &mut Flow,
        statement: &'s Statement,
        next: LocationId,
    ) -> Result<LocationId> {
        self.deeper(statement.span, |it| it.flow_of(flow, statement, next))
    }

    fn flow_of(
        &mut self,
        flow: &mut Flow,
        statement: &'s Statement,
        next: LocationId,
    ) -> Result<LocationId> {
        let span = statement.span;
        match &statement.kind {
            S::Block(statements) => self.block(flow, statements, next),
            S::If { arms, otherwise } => {
                let last = otherwise.as_ref().map_or(Ok(next), |it| self.flow(flow, it, next))?;
                arms.iter().try_rfold(last, |otherwise, (condition, then)| {
                    let (test, then) = (self.formula(condition)?, self.flow(flow, then, next)?);
                    Ok(match test.constant() {
                        Some(0) => otherwise,
                        Some(_) => then,
                        None => flow.add(self.test(test, condition.span, [then, otherwise])),
                    })
                })
            }
            S::While { condition, invariants, body } => {
                self.repetition(flow, (condition, invariants, body), next)
            }
            S::Choose(ways) => self.choice(flow, ways, next),
            S::Labelled(label, _) if label.text == DONE => {
                Err(Error::at(label.span, format!("`{DONE}` is the label of a process's end"))
                    .help("choose another name"))
            }
            S::Labelled(label, inner) => {
                let found = self.process().1.labels.iter().find(|it| it.1.name == label.text);
                let id = found.expect("labels are declared with their process").0;
                flow.open.push(id);
                let start = self.proper(flow, inner, next)?;
                flow.open.pop();
                flow.locations[start].may_rest |= label.text.starts_with(REST);
                Ok(start)
            }
            S::Call { target, callee, arguments } => match self.callee(callee)? {
                Callee::Procedure(procedure) => {
                    let Frame { scope, entry, exit } =
                        self.enter(procedure, (target.as_ref(), callee, arguments))?;
                    let end =
                        if exit.is_empty() { next } else { self.one_step(flow, exit, span, next)? };
                    let start = self.within((&procedure.name.text, scope), |it| {
                        it.block(flow, &procedure.body.statements, end)
                    })?;
                    self.calls.pop();
                    if entry.is_empty() {
                        Ok(start)
                    } else {
                        self.one_step(flow, entry, span, start)
                    }
                }
                Callee::Action(id, action) => {
                    let operations = self.in_one_step(|it| {
                        it.action((id, action), (target.as_ref(), callee, Some(arguments)))
                    })?;
                    self.one_step(flow, operations, span, next)
                }
                Callee::Function(_) => unreachable!("a function is no callee"),
            },
            _ => match self.meeting(statement, next)? {
                Some(location) => Ok(flow.add(location)),
                None => self
                    .in_one_step(|it| it.operations(statement))
                    .and_then(|it| self.one_step(flow, it, span, next)),
            },
        }
    }

    fn test(&self, condition: Expr, span: Span, targets: [LocationId; 2]) -> Location {
        let text = self.model.text_at(span);
        let outcomes = [(condition.clone(), "true"), (condition.negated(), "false")];
        let steps = outcomes.into_iter().zip(targets).map(|((formula, outcome), target)| {
            let text = Arc::from(format!("{text} is {outcome}"));
            self.step(vec![Wait::Holds(formula)], Vec::new(), Arrival { target, span, text })
        });
        Location { steps: steps.collect(), ..Location::default() }
    }

    fn repetition(
        &mut self,
        flow: &mut Flow,
        (condition, invariants, body): (&'s Expression, &'s [Expression], &'s Statement),
        next: LocationId,
    ) -> Result<LocationId> {
        let (test, head) = (self.formula(condition)?, flow.add(Location::default()));
        if test == Expr::TRUE && invariants.is_empty() {
            let start = self.proper(flow, body, head)?;
            flow.aliases.insert(head, start);
            return Ok(start);
        }
        let start = self.flow(flow, body, head)?;
        if test == Expr::FALSE && invariants.is_empty() {
            return Ok(next);
        }
        flow.locations[head] = self.test(test, condition.span, [start, next]);
        for formula in invariants {
            let (id, process) = self.process();
            let label = process.labels.push(Label { name: String::new(), locations: Vec::new() });
            flow.labels[head].push(label);
            let holds = self.claim(|it| it.formula(formula))?;
            let check = self.check(Kind::Invariant, formula.span, "the invariant does not hold");
            self.invariant(check, Expr::At(id, label), holds);
        }
        Ok(head)
    }

    /// The choice is made with the first step of a block, so it waits until one can be taken.
    fn choice(
        &mut self,
        flow: &mut Flow,
        ways: &'s [Statement],
        next: LocationId,
    ) -> Result<LocationId> {
        let choice = flow.add(Location::default());
        for way in ways {
            let start = self.proper(flow, way, next)?;
            let (first, labels) = (flow.locations[start].clone(), flow.labels[start].clone());
            self.spend(
                first.steps.iter().flat_map(|it| &it.effect).map(Operation::size).sum::<usize>()
                    + first.steps.len(),
                way.span,
            )?;
            let location = &mut flow.locations[choice];
            location.steps.extend(first.steps);
            location.meetings.extend(first.meetings);
            location.may_rest |= first.may_rest;
            flow.labels[choice].extend(labels);
        }
        Ok(choice)
    }
}
