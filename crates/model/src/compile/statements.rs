//! Statements that run without interruption: the set-up, `atomic` blocks, actions, and single steps.

use quod_while::syntax::model::{Pattern, Statement, StatementKind as S, Target};
use quod_while::syntax::{Expression, Name};

use super::term::Typed;
use super::*;

/// A procedure that has been entered.
pub(super) struct Frame<'s> {
    pub scope: Scope<'s>,
    /// They give the parameters and the local variables their first values.
    pub entry: Vec<Operation>,
    /// They store the result.
    pub exit: Vec<Operation>,
}

/// What a `receive` does with the fields.
pub(super) struct Reception {
    pub expected: Vec<Option<Expr>>,
    pub into: Vec<Option<VariableId>>,
    /// They move the fields on from there.
    pub stores: Vec<Operation>,
}

impl<'s> Compiler<'s> {
    pub(super) fn setup(&mut self, syntax: &'s syntax::Model) -> Result {
        let mut setup = Vec::new();
        for formula in &syntax.requires {
            setup.push(self.assumption(formula)?);
        }
        setup.extend(self.in_one_step(|it| it.sequence(&syntax.setup))?);
        self.model.setup = setup;
        Ok(())
    }

    fn assumption(&mut self, formula: &'s Expression) -> Result<Operation> {
        self.model.assumptions.push(formula.span);
        self.formula(formula).map(Operation::Assume)
    }

    pub(super) fn sequence(&mut self, statements: &'s [Statement]) -> Result<Vec<Operation>> {
        let mut operations = Vec::new();
        for statement in statements {
            operations.extend(self.operations(statement)?);
        }
        narrowing::havoc_within_assumptions(&mut operations);
        Ok(operations)
    }

    pub(super) fn operations(&mut self, statement: &'s Statement) -> Result<Vec<Operation>> {
        self.deeper(statement.span, |it| it.operations_of(statement))
    }

    fn operations_of(
        &mut self,
        &Statement { ref kind, span }: &'s Statement,
    ) -> Result<Vec<Operation>> {
        Ok(vec![match kind {
            S::Skip => return Ok(Vec::new()),
            S::Block(statements) | S::Atomic(statements) => return self.sequence(statements),
            S::Call { target, callee, arguments } => {
                return self.call(target.as_ref(), callee, arguments);
            }
            S::Havoc(target) => return self.havoc(target),
            S::Send(channel, values) => return self.send(channel, values, span),
            S::Receive(channel, patterns) => return self.receive(channel, patterns, span),
            S::Assign(target, value) => {
                let place = self.place(target)?;
                let domain = self.model.variables[place.variable].domain.clone();
                Operation::Assign(place, self.value_for(&domain, value)?)
            }
            S::If { arms, otherwise } => return self.branches(arms, otherwise.as_deref()),
            S::While { invariants, .. } if !invariants.is_empty() => {
                return Err(Error::at(
                    invariants[0].span,
                    "a loop that runs as one step has no invariant",
                )
                .help("write `assert` in its body"));
            }
            S::While { condition, body, .. } => {
                Operation::While(self.formula(condition)?, self.operations(body)?)
            }
            S::Assume(formula) => self.assumption(formula)?,
            S::Assert(formula) => {
                let check = self.check(Kind::Assert, formula.span, "the assertion does not hold");
                Operation::Assert(self.formula(formula)?, check)
            }
            S::Choose(ways) => {
                Operation::Choose(ways.iter().map(|it| self.operations(it)).collect::<Result<_>>()?)
            }
            S::Await(formula) => {
                let wait = Wait::Holds(self.formula(formula)?);
                self.wait(wait, span)?
            }
            S::Labelled(label, _) => {
                return Err(Error::at(label.span, "a label is only for a statement that a process can be at")
                    .help("the set-up, an action and an `atomic` block are each one step; label the whole of it"));
            }
        }])
    }

    fn branches(
        &mut self,
        arms: &'s [(Expression, Statement)],
        otherwise: Option<&'s Statement>,
    ) -> Result<Vec<Operation>> {
        let mut compiled = Vec::new();
        for (condition, then) in arms {
            compiled.push((self.formula(condition)?, self.operations(then)?));
        }
        let last = otherwise.map_or(Ok(Vec::new()), |it| self.operations(it))?;
        Ok(compiled.into_iter().rfold(last, |otherwise, (condition, then)| {
            match condition.constant() {
                Some(0) => otherwise,
                Some(_) => then,
                None => vec![Operation::If(condition, then, otherwise)],
            }
        }))
    }

    /// In the set-up nothing else runs, so there is nothing to wait for.
    fn wait(&mut self, wait: Wait, span: Span) -> Result<Operation> {
        match wait {
            _ if self.owner.is_some() => Ok(Operation::Await(wait, span)),
            Wait::Room(_) => Ok(Operation::Assert(
                wait.formula(&self.model),
                self.check(Kind::Range, span, "the channel is full"),
            )),
            _ => Err(Error::at(span, "the set-up cannot wait")
                .help("move this into a process, or write `assume`")),
        }
    }

    fn havoc(&mut self, target: &'s Target) -> Result<Vec<Operation>> {
        let places = match (self.find(&target.name.text), &target.index) {
            (Some(&Meaning::Variable(it)), None)
                if matches!(self.model.variables[it].shape, Shape::Array(_)) =>
            {
                self.elements(it, target.name.span)?
            }
            _ => vec![self.place(target)?],
        };
        let range = self.model.variables[places[0].variable].domain.range;
        Ok(places.into_iter().map(|place| Operation::Havoc(place, range)).collect())
    }

    fn elements(&mut self, variable: VariableId, span: Span) -> Result<Vec<Place>> {
        let Shape::Array(length) = self.model.variables[variable].shape else {
            return Ok(vec![Place::scalar(variable)]);
        };
        self.spend(length, span)?;
        Ok((0..length as i64)
            .map(|index| Place::element(variable, Expr::Constant(index)))
            .collect())
    }

    fn buffered(&mut self, channel: &'s Target) -> Result<Port> {
        let port = self.port(&channel.name, channel.index.as_ref())?;
        match self.model.channels[port.channel].buffer {
            Some(_) => Ok(port),
            None => Err(Error::at(channel.name.span, "a rendezvous is a step of two processes, and cannot be part of this one")
                .help("move it out, or give the channel a `capacity`; only `receive` may start an `atomic` block")),
        }
    }

    pub(super) fn message(
        &mut self,
        port: &Port,
        name: &Name,
        values: &'s [Expression],
    ) -> Result<Vec<Expr>> {
        let fields = self.model.channels[port.channel].fields.clone();
        check_count(name, "field", fields.len(), values.len())?;
        fields.iter().zip(values).map(|(domain, value)| self.value_for(domain, value)).collect()
    }

    fn send(
        &mut self,
        channel: &'s Target,
        values: &'s [Expression],
        span: Span,
    ) -> Result<Vec<Operation>> {
        let port = self.buffered(channel)?;
        let values = self.message(&port, &channel.name, values)?;
        let (wait, send) =
            (self.wait(Wait::Room(port.clone()), span)?, port.send(&self.model, values));
        self.spend(send.size(), span).map(|()| vec![wait, send])
    }

    fn receive(
        &mut self,
        channel: &'s Target,
        patterns: &'s [Pattern],
        span: Span,
    ) -> Result<Vec<Operation>> {
        let port = self.buffered(channel)?;
        let Reception { expected, into, stores } =
            self.reception(&port, &channel.name, patterns)?;
        self.spend(
            port.buffer(&self.model).capacity * patterns.len() * (4 + 2 * port.index.size()),
            span,
        )?;
        let wait = self.wait(Wait::Message(port.clone(), expected), span)?;
        Ok([wait, port.receive(&self.model, into)].into_iter().chain(stores).collect())
    }

    pub(super) fn reception(
        &mut self,
        port: &Port,
        name: &Name,
        patterns: &'s [Pattern],
    ) -> Result<Reception> {
        let Channel { fields, buffer, .. } = &self.model.channels[port.channel];
        // A field goes straight to its variable only where no order of the stores could be told.
        let (fields, mut is_direct) =
            (fields.clone(), buffer.is_some() && port.index.constant().is_some());
        check_count(name, "field", fields.len(), patterns.len())?;
        let (mut expected, mut into, mut stores) =
            (vec![None; fields.len()], vec![None; fields.len()], Vec::new());
        for (field, (domain, pattern)) in fields.into_iter().zip(patterns).enumerate() {
            let target = match pattern {
                Pattern::Ignore => continue,
                Pattern::Store(target) => target,
                Pattern::Equal(value) => {
                    expected[field] = Some(self.term(value)?.of_type(domain.is_bool, value.span)?);
                    continue;
                }
            };
            let span = target.name.span;
            if let (Some(Meaning::Value(value)), None) =
                (self.find(&target.name.text), &target.index)
            {
                expected[field] = Some(value.clone().of_type(domain.is_bool, span)?);
                continue;
            }
            let place = self.place(target)?;
            let own = self.model.variables[place.variable].domain.clone();
            is_direct &=
                place.index.is_none() && (own.range, own.is_bool) == (domain.range, domain.is_bool);
            if is_direct {
                into[field] = Some(place.variable);
                continue;
            }
            let (is_bool, held) = (domain.is_bool, self.hidden("field", span, domain)?);
            into[field] = Some(held);
            stores.push(Operation::Assign(
                place,
                self.fitted(Typed { expr: Expr::variable(held), is_bool }, &own, span)?,
            ));
        }
        Ok(Reception { expected, into, stores })
    }

    pub(super) fn callee(&self, name: &Name) -> Result<Callee<'s>> {
        match self.callees.get(&*name.text) {
            Some(&found @ (Callee::Procedure(_) | Callee::Action(..))) => Ok(found),
            _ => {
                let error =
                    Error::at(name.span, format!("no procedure or action `{name}` is defined"));
                Err(error.suggest(
                    &name.text,
                    self.callees.keys().copied().filter(|it| *it != name.text),
                    "define it with `procedure` or `action`",
                ))
            }
        }
    }

    fn call(
        &mut self,
        target: Option<&'s Target>,
        name: &'s Name,
        arguments: &'s [Expression],
    ) -> Result<Vec<Operation>> {
        let Callee::Procedure(procedure) = self.callee(name)? else {
            return Err(Error::at(name.span, "an action is a step of its own")
                .help("call it from a process, outside `atomic`; or make it a procedure"));
        };
        let Frame { scope, entry, exit } = self.enter(procedure, (target, name, arguments))?;
        let body = self
            .within((&procedure.name.text, scope), |it| it.sequence(&procedure.body.statements))?;
        self.calls.pop();
        Ok([entry, body, exit].concat())
    }

    /// The caller pops `calls` once it has compiled the body.
    pub(super) fn enter(
        &mut self,
        procedure: &'s syntax::Procedure,
        (target, name, arguments): (Option<&'s Target>, &'s Name, &'s [Expression]),
    ) -> Result<Frame<'s>> {
        check_count(name, "parameter", procedure.parameters.len(), arguments.len())?;
        if self.calls.contains(&&*name.text) {
            return Err(Error::at(name.span, format!("`{name}` is recursive"))
                .help("in a model, write a loop"));
        }
        self.calls.push(&name.text);
        let (mut scope, mut entry) = (Vec::new(), Vec::new());
        for (written::Parameter { name, is_array }, argument) in
            procedure.parameters.iter().zip(arguments)
        {
            let is_assigned = assigns(&procedure.body, name);
            let meaning = match if *is_array {
                self.array(argument)?
            } else {
                Meaning::Value(self.term(argument)?)
            } {
                Meaning::Value(Typed { expr, is_bool })
                    if is_assigned || expr.constant().is_none() =>
                {
                    let range = if is_bool {
                        Domain::BOOL.range
                    } else {
                        expr.bounds(&self.model).filter(|_| !is_assigned)
                    };
                    let parameter = self.variable(
                        name,
                        Role::Named,
                        Domain { range, is_bool, names: None },
                        Shape::Scalar,
                    )?;
                    entry.push(Operation::Assign(Place::scalar(parameter), expr));
                    Meaning::Variable(parameter)
                }
                fixed => fixed,
            };
            scope.push((&*name.text, meaning));
        }
        let mut results = Vec::new();
        if let Some(result) = &procedure.result {
            let is_bool = target.and_then(|it| self.find(&it.name.text)).is_some_and(|it| {
                matches!(it, Meaning::Variable(id) if self.model.variables[*id].domain.is_bool)
            });
            results.push((result, if is_bool { Domain::BOOL } else { Domain::default() }));
        }
        self.frame((scope, entry), results, &procedure.body, (target, name))
    }

    /// Adds the results and the local variables, which start afresh at each call.
    fn frame(
        &mut self,
        (mut scope, mut entry): (Scope<'s>, Vec<Operation>),
        results: Vec<(&'s Name, Domain)>,
        body: &'s syntax::Body,
        (target, callee): (Option<&'s Target>, &Name),
    ) -> Result<Frame<'s>> {
        let (mut fresh, count) = (Vec::new(), results.len());
        for (name, domain) in results {
            fresh.push((name, self.variable(name, Role::Named, domain, Shape::Scalar)?));
        }
        for variable in &body.variables {
            fresh.push((
                &variable.name,
                self.within((self.function, scope.clone()), |it| it.declare(variable))?,
            ));
        }
        for &(name, variable) in &fresh {
            let start = Expr::Constant(self.model.variables[variable].start.unwrap_or_default());
            entry.extend(
                self.elements(variable, name.span)?
                    .into_iter()
                    .map(|it| Operation::Assign(it, start.clone())),
            );
            scope.push((&name.text, Meaning::Variable(variable)));
        }
        let Some(target) = target else { return Ok(Frame { scope, entry, exit: Vec::new() }) };
        if count != 1 {
            return Err(Error::at(callee.span, format!("`{callee}` has {count} results"))
                .help("only one can be assigned; pass others through shared variables"));
        }
        let (place, result) = (self.place(target)?, fresh[0].1);
        let value = Typed {
            expr: Expr::variable(result),
            is_bool: self.model.variables[result].domain.is_bool,
        };
        let domain = self.model.variables[place.variable].domain.clone();
        let exit = vec![Operation::Assign(place, self.fitted(value, &domain, callee.span)?)];
        Ok(Frame { scope, entry, exit })
    }

    /// With no `arguments`, the environment chooses them.
    pub(super) fn action(
        &mut self,
        (id, action): (ActionId, &'s syntax::Action),
        (target, name, arguments): (Option<&'s Target>, &'s Name, Option<&'s [Expression]>),
    ) -> Result<Vec<Operation>> {
        arguments
            .map(|it| check_count(name, "input", action.inputs.len(), it.len()))
            .transpose()?;
        let (mut scope, mut entry) = (Vec::new(), Vec::new());
        for (index, (name, _)) in action.inputs.iter().enumerate() {
            let domain = self.model.actions[id].inputs[index].1.clone();
            let input = self.variable(name, Role::Input, domain.clone(), Shape::Scalar)?;
            entry.push(match arguments {
                Some(arguments) => Operation::Assign(
                    Place::scalar(input),
                    self.value_for(&domain, &arguments[index])?,
                ),
                None => Operation::Havoc(Place::scalar(input), domain.range),
            });
            scope.push((
                &*name.text,
                Meaning::Value(Typed { expr: Expr::variable(input), is_bool: domain.is_bool }),
            ));
        }
        let domains = self.model.actions[id].outputs.iter().map(|it| it.1.clone());
        let results = action.outputs.iter().map(|it| &it.0).zip(domains).collect();
        let Frame { scope, entry, exit } =
            self.frame((scope, entry), results, &action.body, (target, name))?;
        let observed = scope.iter().take(action.inputs.len() + action.outputs.len()).filter_map(
            |it| match &it.1 {
                Meaning::Value(input) => Some(input.expr.clone()),
                Meaning::Variable(output) => Some(Expr::variable(*output)),
                Meaning::Channel(_) => None,
            },
        );
        let observation = vec![Operation::Observe(id, observed.collect())];
        let body =
            self.within((&action.name.text, scope), |it| it.sequence(&action.body.statements))?;
        let mut operations = [entry, body, observation, exit].concat();
        narrowing::havoc_within_assumptions(&mut operations);
        Ok(operations)
    }
}

fn assigns(body: &syntax::Body, name: &Name) -> bool {
    let (is_it, mut found) = (|target: &Target| target.name.text == name.text, false);
    let mut look = |statement: &Statement| {
        found |= match &statement.kind {
            S::Assign(target, _) | S::Havoc(target) | S::Call { target: Some(target), .. } => {
                is_it(target)
            }
            S::Receive(_, patterns) => {
                patterns.iter().any(|it| matches!(it, Pattern::Store(target) if is_it(target)))
            }
            _ => false,
        }
    };
    body.statements.iter().for_each(|statement| statement.visit(&mut look));
    found
}
