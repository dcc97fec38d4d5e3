//! Constants, types, variables, channels, and the headings of everything else.

use quod_while::syntax::model::{Definition, StatementKind as S, Type};
use quod_while::syntax::{Expression, Name};

use super::term::Typed;
use super::*;

/// The name of the process that takes the actions which no other calls.
pub(super) const ENVIRONMENT: &str = "environment";

fn distinct<'n>(names: impl IntoIterator<Item = &'n Name>) -> Result {
    let mut names: Vec<_> = names.into_iter().collect();
    names.sort_by_key(|name| (&name.text, name.span));
    match names.windows(2).find(|pair| pair[0].text == pair[1].text) {
        None => Ok(()),
        Some(pair) => Err(Error::at(pair[1].span, format!("`{}` is declared twice", pair[1]))
            .help(format!("the other is at {}; rename one", pair[0].span.start))),
    }
}

fn check_names(syntax: &syntax::Model) -> Result {
    let is_value = |it: &&(Name, Definition)| matches!(it.1, Definition::Constant(_));
    let (constants, types): (Vec<_>, Vec<_>) = syntax.definitions.iter().partition(is_value);
    let members = types.iter().flat_map(|it| match &it.1 {
        Definition::Enumeration(members) => members.as_slice(),
        _ => &[],
    });
    let data =
        syntax.variables.iter().map(|it| &it.name).chain(syntax.channels.iter().map(|it| &it.name));
    distinct(constants.iter().map(|it| &it.0).chain(members).chain(data))?;
    distinct(types.iter().map(|it| &it.0))?;
    let routines =
        syntax.procedures.iter().map(|it| &it.name).chain(syntax.actions.iter().map(|it| &it.name));
    distinct(routines.chain(syntax.functions.iter().map(|it| &it.name)))?;
    distinct(syntax.processes.iter().map(|it| &it.name))?;
    distinct(syntax.properties.iter().map(|it| &it.0))?;
    fn locals(body: &syntax::Body) -> impl Iterator<Item = &Name> {
        body.variables.iter().map(|it| &it.name)
    }
    for it in &syntax.functions {
        distinct(it.parameters.iter().map(|it| &it.name))?;
    }
    for it in &syntax.procedures {
        distinct(
            it.parameters.iter().map(|it| &it.name).chain(&it.result).chain(locals(&it.body)),
        )?;
    }
    for it in &syntax.actions {
        distinct(it.inputs.iter().chain(&it.outputs).map(|it| &it.0).chain(locals(&it.body)))?;
    }
    syntax
        .processes
        .iter()
        .try_for_each(|it| distinct(it.index.iter().map(|it| &it.0).chain(locals(&it.body))))
}

impl<'s> Compiler<'s> {
    pub(super) fn declarations(&mut self, syntax: &'s syntax::Model, options: &Options) -> Result {
        check_names(syntax)?;
        self.callees
            .extend(syntax.functions.iter().map(|it| (&*it.name.text, Callee::Function(it))));
        self.callees
            .extend(syntax.procedures.iter().map(|it| (&*it.name.text, Callee::Procedure(it))));
        self.definitions(syntax, options)?;
        for variable in &syntax.variables {
            let id = self.declare(variable)?;
            self.globals.insert(&variable.name.text, Meaning::Variable(id));
        }
        syntax.channels.iter().try_for_each(|channel| self.channel(channel))?;
        for action in &syntax.actions {
            let mut typed = |names: &'s [(Name, Type)]| -> Result<Vec<_>> {
                names.iter().map(|(name, ty)| Ok((name.text.clone(), self.domain(ty)?))).collect()
            };
            let (inputs, outputs) = (typed(&action.inputs)?, typed(&action.outputs)?);
            let id =
                self.model.actions.push(Action { name: action.name.text.clone(), inputs, outputs });
            self.callees.insert(&action.name.text, Callee::Action(id, action));
        }
        syntax.processes.iter().try_for_each(|process| self.family(process))
    }

    fn definitions(&mut self, syntax: &'s syntax::Model, options: &Options) -> Result {
        let constants =
            syntax.definitions.iter().filter(|it| matches!(it.1, Definition::Constant(_)));
        let constants = constants.map(|it| it.0.text.as_str());
        if let Some((name, _)) =
            options.constants.iter().find(|it| !constants.clone().any(|known| known == it.0))
        {
            let error =
                Error::new(format!("`-D` sets `{name}`, and the model has no such constant"));
            return Err(error.suggest(name, constants, "declare it with `const`"));
        }
        self.types.extend([("bool", Domain::BOOL), ("int", Domain::default())]);
        for (name, definition) in &syntax.definitions {
            match definition {
                Definition::Constant(expression) => {
                    let mut value = self.constant(expression)?;
                    if let Some(&(_, given)) =
                        options.constants.iter().rfind(|it| it.0 == name.text)
                    {
                        value.expr =
                            Expr::Constant(if value.is_bool { (given != 0).into() } else { given });
                    }
                    self.globals.insert(&name.text, Meaning::Value(value));
                }
                Definition::Type(ty) => {
                    let domain = self.domain(ty)?;
                    self.types.insert(&name.text, domain);
                }
                Definition::Enumeration(members) => {
                    let value = |number| Meaning::Value(Typed::integer(Expr::Constant(number)));
                    self.globals.extend(
                        members.iter().zip(0..).map(|(it, number)| (&*it.text, value(number))),
                    );
                    let names = Some(members.iter().map(|it| it.text.clone()).collect());
                    self.types.insert(
                        &name.text,
                        Domain { names, ..Domain::between(0, members.len() as i64 - 1) },
                    );
                }
            }
        }
        Ok(())
    }

    fn constant(&mut self, expression: &'s Expression) -> Result<Typed> {
        let value = self.term(expression)?;
        if value.expr.constant().is_some() {
            return Ok(value);
        }
        Err(Error::at(expression.span, "this is not a constant")
            .help("it may use numbers and the constants above it, and divides by no zero"))
    }

    pub(super) fn number(&mut self, expression: &'s Expression) -> Result<i64> {
        let value = self.constant(expression)?.of_type(false, expression.span)?;
        Ok(value.constant().unwrap_or_default())
    }

    fn count(&mut self, expression: &'s Expression, least: i64) -> Result<usize> {
        match self.number(expression)? {
            count if (least..=MAX_CELLS as i64).contains(&count) => Ok(count as usize),
            count => Err(Error::at(expression.span, format!("this size is {count}"))
                .help(format!("give one from {least} to {MAX_CELLS}"))),
        }
    }

    fn domain(&mut self, ty: &'s Type) -> Result<Domain> {
        match ty {
            Type::Named(name) => self.types.get(&*name.text).cloned().ok_or_else(|| {
                let help =
                    "a type is a range such as `0..3`, `bool`, `int`, or is declared with `type`";
                Error::at(name.span, format!("`{name}` is not a type")).suggest(
                    &name.text,
                    self.types.keys().copied(),
                    help,
                )
            }),
            Type::Range(ends) => match (self.number(&ends[0])?, self.number(&ends[1])?) {
                (low, high) if low <= high => Ok(Domain::between(low, high)),
                (low, high) => Err(Error::at(
                    ends[0].span.to(ends[1].span),
                    format!("the range `{low}..{high}` is empty"),
                )
                .help("its least value comes first")),
            },
        }
    }

    pub(super) fn declare(&mut self, variable: &'s syntax::Variable) -> Result<VariableId> {
        let domain = self.domain(&variable.ty)?;
        let length = variable.length.as_ref().map(|it| self.count(it, 1)).transpose()?;
        let id = self.variable(
            &variable.name,
            Role::Named,
            domain.clone(),
            length.map_or(Shape::Scalar, Shape::Array),
        )?;
        if let Some(start) = &variable.start {
            let value = self.constant(start)?.of_type(domain.is_bool, start.span)?.constant();
            if let Some((value, (low, high))) = value.zip(domain.range)
                && !(low..=high).contains(&value)
            {
                return Err(Error::at(start.span, format!("{value} is outside `{domain}`"))
                    .help("start with a value of the variable's type"));
            }
            self.model.variables[id].start = value;
        }
        Ok(id)
    }

    fn channel(
        &mut self,
        syntax::Channel { name, length, fields, capacity }: &'s syntax::Channel,
    ) -> Result {
        let count = length.as_ref().map(|it| self.count(it, 1)).transpose()?;
        let capacity = capacity.as_ref().map_or(Ok(0), |it| self.count(it, 0))?;
        let fields = fields.iter().map(|ty| self.domain(ty)).collect::<Result<Vec<_>>>()?;
        let id = self.model.channels.push(Channel {
            name: name.text.clone(),
            count,
            fields: fields.clone(),
            buffer: None,
        });
        if capacity > 0 {
            let mut array = |domain, each: usize| {
                self.variable(
                    name,
                    Role::Buffer(id),
                    domain,
                    Shape::Array(each * count.unwrap_or(1)),
                )
            };
            let length = array(Domain::between(0, capacity as i64), 1)?;
            let fields = fields.into_iter().map(|it| array(it, capacity)).collect::<Result<_>>()?;
            self.model.channels[id].buffer = Some(Buffer { capacity, length, fields });
        }
        self.globals.insert(&name.text, Meaning::Channel(id));
        Ok(())
    }

    fn family(&mut self, process: &'s syntax::Process) -> Result {
        let Some((name, ty)) = &process.index else { return self.instance(process, None) };
        let domain = self.domain(ty)?;
        let Some((low, high)) = domain.range.filter(|_| !domain.is_bool) else {
            return Err(Error::at(name.span, format!("a family cannot range over `{domain}`"))
                .help("give a range, such as `0..2`"));
        };
        (low..=high).try_for_each(|index| self.instance(process, Some((name, index))))
    }

    pub(super) fn new_process(&mut self, name: String, span: Span) -> Result<ProcessId> {
        if self.model.processes.len() == MAX_PROCESSES {
            return Err(Error::at(
                span,
                format!("the model has more than {MAX_PROCESSES} processes"),
            )
            .help("make its families smaller"));
        } else if self.model.processes.values().any(|it| it.name == name) {
            return Err(Error::at(
                span,
                format!("the actions that no process calls belong to `{ENVIRONMENT}`"),
            )
            .help("give the process of that name another"));
        }
        Ok(self.model.processes.push(Process { name, ..Process::default() }))
    }

    /// Its variables and labels are declared before any code, since other processes may name them.
    fn instance(&mut self, syntax: &'s syntax::Process, index: Option<(&'s Name, i64)>) -> Result {
        let name = index
            .map_or(syntax.name.text.clone(), |(_, value)| format!("{}[{value}]", syntax.name));
        let id = self.new_process(name, syntax.name.span)?;
        self.owner = Some(id);
        let value = |number| Meaning::Value(Typed::integer(Expr::Constant(number)));
        self.scope.extend(index.map(|(name, number)| (&*name.text, value(number))));
        for variable in &syntax.body.variables {
            let local = self.declare(variable)?;
            self.scope.push((&variable.name.text, Meaning::Variable(local)));
        }
        let (mut labels, mut seen) = (vec![DONE], vec![]);
        self.labels_in(&syntax.body, &mut labels, &mut seen);
        let process = &mut self.model.processes[id];
        process.is_fair = syntax.is_fair;
        for name in labels {
            process.labels.push(Label { name: name.into(), locations: Vec::new() });
        }
        let (index, locals) = (index.map(|it| it.1), std::mem::take(&mut self.scope));
        self.instances.push(Instance { id, index, syntax, locals });
        self.owner = None;
        Ok(())
    }

    /// With those of the procedures that it calls. `called` gets the procedures and actions.
    pub(super) fn labels_in(
        &self,
        body: &'s syntax::Body,
        labels: &mut Vec<&'s str>,
        called: &mut Vec<&'s str>,
    ) {
        let mut pending = vec![body];
        while let Some(body) = pending.pop() {
            let mut look = |statement: &'s syntax::Statement| match &statement.kind {
                S::Labelled(label, _) if !labels.contains(&&*label.text) => {
                    labels.push(&label.text)
                }
                S::Call { callee, .. } if !called.contains(&&*callee.text) => {
                    called.push(&callee.text);
                    if let Some(Callee::Procedure(procedure)) = self.callees.get(&*callee.text) {
                        pending.push(&procedure.body);
                    }
                }
                _ => {}
            };
            body.statements.iter().for_each(|statement| statement.visit(&mut look));
        }
    }
}
