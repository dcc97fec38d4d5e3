//! Expressions and steps in Promela. Each check becomes an `assert` before the statement that has it.

use super::*;

/// A choice among more values counts up to one of them.
const MAX_LISTED: i64 = 8;

/// Where a step starts.
type Position = (ProcessId, LocationId);

fn options(all: impl IntoIterator<Item = String>) -> String {
    format!("if {} fi", Vec::from_iter(all.into_iter().map(|it| format!(":: {it}"))).join(" "))
}

/// A message has at least one field.
fn fields(all: impl IntoIterator<Item = String>, none: &str) -> String {
    Some(Vec::from_iter(all).join(", ")).filter(|it| !it.is_empty()).unwrap_or(none.into())
}

impl Printer<'_> {
    /// Without its checks.
    pub(super) fn expression(&self, expression: &Expr) -> String {
        let of = |operand| self.expression(operand);
        let join = |operands: Vec<String>, sign: &str| {
            format!("({})", operands.join(&format!(" {sign} ")))
        };
        match expression {
            Expr::Constant(value) if *value < 0 => format!("(0 - {})", value.unsigned_abs()),
            Expr::Constant(value) => value.to_string(),
            Expr::Read(place) => self.place(place),
            &Expr::At(process, label) if self.flags.contains_key(&(process, label)) => {
                self.flags[&(process, label)].clone()
            }
            Expr::At(process, label) => {
                match &self.model.processes[*process].labels[*label].locations[..] {
                    [] => "0".into(),
                    all => join(
                        all.iter()
                            .map(|&it| {
                                format!("{}@{}", self.processes[*process], self.label(*process, it))
                            })
                            .collect(),
                        "||",
                    ),
                }
            }
            Expr::Not(inner) => format!("(!{})", of(inner)),
            Expr::Binary(operator, it) => {
                let (a, b) = (of(&it[0]), of(&it[1]));
                match operator {
                    Operator::Min => format!("({a} < {b} -> {a} : {b})"),
                    Operator::Max => format!("({a} < {b} -> {b} : {a})"),
                    _ => join(
                        vec![a, b],
                        ["+", "-", "*", "/", "%", "", "", "==", "!=", "<", "<=", ">", ">="]
                            [*operator as usize],
                    ),
                }
            }
            Expr::All(operands) => join(operands.iter().map(of).collect(), "&&"),
            Expr::Any(operands) => join(operands.iter().map(of).collect(), "||"),
            Expr::Conditional(it) => format!("({} -> {} : {})", of(&it[0]), of(&it[1]), of(&it[2])),
            Expr::Checked(inner, ..) => of(inner),
        }
    }

    fn place(&self, Place { variable, index }: &Place) -> String {
        let (name, Some(index)) = (&self.variables[*variable], index) else {
            return self.variables[*variable].clone();
        };
        if let Role::Buffer(channel) = self.model.variables[*variable].role {
            return format!("len({})", self.port(&Port { channel, index: (**index).clone() }));
        }
        let first = self.indices(*variable).unwrap_or_default().0;
        format!(
            "{name}[{}]",
            self.expression(&Expr::binary(
                Operator::Add,
                (**index).clone(),
                Expr::Constant(-first)
            ))
        )
    }

    fn port(&self, Port { channel, index }: &Port) -> String {
        let index =
            self.model.channels[*channel].count.map(|_| format!("[{}]", self.expression(index)));
        self.channels[*channel].clone() + &index.unwrap_or_default()
    }

    fn patterns<'p>(
        &self,
        expected: &[Option<Expr>],
        into: impl Iterator<Item = Option<&'p VariableId>>,
    ) -> String {
        let patterns = expected.iter().zip(into).map(|it| match it {
            (Some(value), _) => format!("eval({})", self.expression(value)),
            (_, Some(target)) => self.variables[*target].clone(),
            _ => "_".into(),
        });
        fields(patterns, "_")
    }

    fn wait(&self, wait: &Wait) -> String {
        match wait {
            Wait::Message(port, expected) if expected.iter().any(Option::is_some) => {
                format!(
                    "({}?[{}])",
                    self.port(port),
                    self.patterns(expected, std::iter::repeat(None))
                )
            }
            _ => self.expression(&wait.formula(self.model)),
        }
    }

    /// Where `waits`, tested in order, fail no check.
    fn are_defined(&self, waits: &[Wait]) -> Option<String> {
        let (first, rest) = waits.split_first()?;
        let own = match first {
            Wait::Message(port, expected) => {
                let is_empty = Wait::Message(port.clone(), Vec::new())
                    .formula(self.model)
                    .unchecked()
                    .negated();
                Expr::all([
                    port.index.is_defined(),
                    Expr::any([
                        is_empty,
                        Expr::all(expected.iter().flatten().map(Expr::is_defined)),
                    ]),
                ])
            }
            _ => first.formula(self.model).is_defined(),
        };
        match self.are_defined(rest) {
            Some(later) => {
                Some(format!("({} && (!{} || {later}))", self.expression(&own), self.wait(first)))
            }
            None => (own != Expr::TRUE).then(|| self.expression(&own)),
        }
    }

    fn assertion<'e>(&self, expressions: impl IntoIterator<Item = &'e Expr>) -> Option<String> {
        let defined = Expr::all(expressions.into_iter().map(Expr::is_defined));
        (defined != Expr::TRUE).then(|| format!("assert({})", self.expression(&defined)))
    }

    pub(super) fn operations(&self, operations: &[Operation]) -> Vec<String> {
        operations
            .iter()
            .flat_map(|it| self.assertion(it.expressions()).into_iter().chain(self.operation(it)))
            .collect()
    }

    fn after(&self, first: String, operations: &[Operation]) -> String {
        Vec::from_iter([first].into_iter().chain(self.operations(operations))).join("; ")
    }

    fn operation(&self, operation: &Operation) -> Option<String> {
        Some(match operation {
            Operation::Assign(place, value) => {
                format!("{} = {}", self.place(place), self.expression(value))
            }
            Operation::Havoc(place, range) => {
                match (self.place(place), range.unwrap_or_default()) {
                    (place, (low, high)) if high - low < MAX_LISTED => {
                        options((low..=high).map(|it| format!("{place} = {it}")))
                    }
                    (place, (low, high)) => format!(
                        "{place} = {low}; do :: {place} < {high} -> {place}++ :: break od; skip"
                    ),
                }
            }
            Operation::Assert(formula, _) => format!("assert({})", self.expression(formula)),
            Operation::Assume(formula) => {
                options([self.expression(formula), "else -> goto excluded".into()])
            }
            Operation::If(condition, then, otherwise) => options([
                self.after(self.expression(condition), then),
                self.after("else".into(), otherwise),
            ]),
            Operation::While(condition, body) => {
                let again =
                    self.assertion([condition]).map(|it| format!("; {it}")).unwrap_or_default();
                format!(
                    "do :: {}{again} :: else -> break od; skip",
                    self.after(self.expression(condition), body)
                )
            }
            Operation::Choose(ways) => options(ways.iter().map(|it| self.after("true".into(), it))),
            Operation::Transfer(transfer) => match &transfer.direction {
                Direction::Send(values) | Direction::Hand(values) => {
                    let check = self.assertion(values).map(|it| it + "; ").unwrap_or_default();
                    check + &self.send(&transfer.port, values)
                }
                Direction::Receive(into) => {
                    format!(
                        "{}?{}",
                        self.port(&transfer.port),
                        self.patterns(&vec![None; into.len()], into.iter().map(Option::as_ref))
                    )
                }
            },
            Operation::Observe(..) | Operation::Await(..) => return None,
        })
    }

    fn send(&self, port: &Port, values: &[Expr]) -> String {
        format!("{}!{}", self.port(port), fields(values.iter().map(|it| self.expression(it)), "0"))
    }

    /// They clear what is of no more use: those of `also`, and the transient variables that were written.
    pub(super) fn resets(&self, operations: &[Operation], also: &[VariableId]) -> Vec<String> {
        let mut all = BTreeSet::from_iter(also.iter().copied());
        for operation in operations {
            operation.visit(&mut |it| {
                all.extend(
                    it.target()
                        .map(|it| it.variable)
                        .filter(|&it| self.model.variables[it].is_transient),
                )
            });
        }
        let cells = all.into_iter().flat_map(|variable| {
            let elements = self.indices(variable).map(|(low, high)| {
                (low..=high).map(move |at| Place::element(variable, Expr::Constant(at)))
            });
            elements.map_or(vec![Place::scalar(variable)], Vec::from_iter)
        });
        cells
            .map(|it| {
                format!(
                    "{} = {}",
                    self.place(&it),
                    self.model.variables[it.variable].start.unwrap_or(0)
                )
            })
            .collect()
    }

    fn effect(
        &self,
        operations: &[Operation],
        ((id, from), to): (Position, LocationId),
        received: &[VariableId],
    ) -> Vec<String> {
        let process = &self.model.processes[id];
        let flags =
            self.flags.iter().filter(|it| it.0.0 == id).filter_map(|(&(_, label), flag)| {
                let [before, after] =
                    [from, to].map(|at| process.labels[label].locations.contains(&at));
                (before != after).then(|| format!("{flag} = {after}"))
            });
        let (before, after) = (&process.locations[from].dead, &process.locations[to].dead);
        let is_written = |id: &VariableId| {
            operations
                .iter()
                .any(|it| it.contains(&|it| it.target().is_some_and(|it| it.variable == *id)))
        };
        let dying = after.iter().filter(|it| !before.contains(it) || is_written(it));
        [
            self.operations(operations),
            self.resets(operations, &Vec::from_iter(dying.chain(received).copied())),
            flags.collect(),
        ]
        .concat()
    }

    pub(super) fn step(
        &self,
        Step { waits, effect, arrival, .. }: &Step,
        from: Position,
    ) -> String {
        let guard = (!waits.is_empty())
            .then(|| Vec::from_iter(waits.iter().map(|it| self.wait(it))).join(" && "));
        let guard = match (guard, self.are_defined(waits)) {
            (Some(guard), Some(defined)) => {
                vec![format!("(!{defined} || {guard})"), format!("assert({defined})")]
            }
            (guard, _) => Vec::from_iter(guard),
        };
        let chooses = effect
            .iter()
            .any(|it| it.contains(&|it| matches!(it, Operation::Havoc(..) | Operation::Choose(_))));
        match [guard, self.effect(effect, (from, arrival.target), &[])].concat().join("; ") {
            // SPIN refuses a `skip` that leads back to itself.
            none if none.is_empty() => "(0 == 0)".into(),
            only if !only.contains(';') && !only.starts_with("if") => only,
            all => format!("{} {{ {all} }}", if chooses { "atomic" } else { "d_step" }),
        }
    }

    pub(super) fn meeting(
        &self,
        Meeting { port, side, arrival }: &Meeting,
        from: Position,
    ) -> String {
        match side {
            Side::Offer(values) => self.send(port, values),
            Side::Accept { expected, into, effect } => {
                let receive = format!(
                    "{}?{}",
                    self.port(port),
                    self.patterns(expected, into.iter().map(Some))
                );
                format!(
                    "atomic {{ {} }}",
                    [vec![receive], self.effect(effect, (from, arrival.target), into)]
                        .concat()
                        .join("; ")
                )
            }
        }
    }
}
