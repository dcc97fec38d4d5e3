//! Terms and formulas over one state, with their types and their checks.

use quod_while::syntax::model::{ALWAYS, AT, EVENTUALLY, MEMBER, NEXT, Target, UNTIL};
use quod_while::syntax::{
    Connective, Expression, ExpressionKind as E, Function, Name, Quantifier, Relation,
};

use super::*;

/// The operands of a chain of arithmetic, which nests once it is compiled.
const MAX_CHAIN: usize = 20_000;

#[derive(Clone)]
pub(super) struct Typed {
    pub expr: Expr,
    pub is_bool: bool,
}

impl Typed {
    pub fn integer(expr: Expr) -> Self {
        Self { expr, is_bool: false }
    }

    fn boolean(expr: Expr) -> Self {
        Self { expr, is_bool: true }
    }

    pub fn of_type(self, is_bool: bool, span: Span) -> Result<Expr> {
        match (is_bool, self.is_bool) {
            (true, false) => Err(Error::at(span, "expected a formula, found an integer")
                .help("compare it, as in `x != 0`")),
            (false, true) => Err(Error::at(span, "expected an integer, found a formula")
                .help("write `if F then 1 else 0`, or declare the variable as `bool`")),
            _ => Ok(self.expr),
        }
    }
}

impl<'s> Compiler<'s> {
    pub(super) fn formula(&mut self, expression: &'s Expression) -> Result<Expr> {
        self.term(expression)?.of_type(true, expression.span)
    }

    fn integer(&mut self, expression: &'s Expression) -> Result<Expr> {
        self.term(expression)?.of_type(false, expression.span)
    }

    /// To be stored in a variable or a field with this domain.
    pub(super) fn value_for(
        &mut self,
        domain: &Domain,
        expression: &'s Expression,
    ) -> Result<Expr> {
        let value = self.term(expression)?;
        self.fitted(value, domain, expression.span)
    }

    pub(super) fn fitted(&mut self, value: Typed, domain: &Domain, span: Span) -> Result<Expr> {
        let value = value.of_type(domain.is_bool, span)?;
        Ok(self.within_range(value, domain.range, span, "the value is outside its range"))
    }

    /// There is no check where the types of its variables keep it in range.
    fn within_range(
        &mut self,
        value: Expr,
        range: Option<(i64, i64)>,
        span: Span,
        failure: &str,
    ) -> Expr {
        let Some((low, high)) = range else { return value };
        if value.bounds(&self.model).is_some_and(|it| low <= it.0 && it.1 <= high) {
            return value;
        }
        Expr::Checked(
            value.into(),
            Demand::Within(low, high),
            self.check(Kind::Range, span, failure),
        )
    }

    fn index(&mut self, index: &'s Expression, length: Option<usize>) -> Result<Expr> {
        let (value, range) = (self.integer(index)?, length.map(|it| (0, it as i64 - 1)));
        Ok(self.within_range(value, range, index.span, "the index is outside the array"))
    }

    pub(super) fn copy(&mut self, value: &Expr, span: Span) -> Result<Expr> {
        self.spend(value.size(), span).map(|()| value.clone())
    }

    pub(super) fn term(&mut self, expression: &'s Expression) -> Result<Typed> {
        self.deeper(expression.span, |it| it.term_of(expression))
    }

    fn term_of(&mut self, whole @ &Expression { ref kind, span }: &'s Expression) -> Result<Typed> {
        Ok(match kind {
            E::Bool(value) => Typed::boolean(Expr::Constant((*value).into())),
            E::Integer(value) => {
                Typed::integer(Expr::Constant(value.try_into().map_err(|_| {
                    Error::at(span, "in a model, a number has at most 63 bits")
                        .help("use a smaller one")
                })?))
            }
            E::Variable(_) => self.read(whole, None)?,
            E::Element(array, index) => self.read(array, Some(index))?,
            E::Apply(name, _) if name.text == MEMBER => self.read(whole, None)?,
            E::Apply(name, arguments) => self.application(name, arguments)?,
            E::Old(inner) => self.old(inner, span)?,
            E::Not(inner) => Typed::boolean(self.formula(inner)?.negated()),
            E::Negate(inner) => {
                Typed::integer(Expr::binary(Operator::Sub, Expr::Constant(0), self.integer(inner)?))
            }
            E::Factorial(_) => {
                return Err(
                    Error::at(span, "a model has no factorial").help("compute it in a loop")
                );
            }
            E::Logical(connective, operands) => {
                Typed::boolean(self.logical(*connective, operands)?)
            }
            E::Comparison(first, rest) => Typed::boolean(self.comparison(first, rest)?),
            E::Arithmetic(first, rest) => Typed::integer(self.arithmetic(first, rest)?),
            E::Conditional(operands) => {
                let condition = self.formula(&operands[0])?;
                if let Some(value) = condition.constant() {
                    return self.term(&operands[if value != 0 { 1 } else { 2 }]);
                }
                let Typed { expr: then, is_bool } = self.term(&operands[1])?;
                let otherwise = self.term(&operands[2])?.of_type(is_bool, operands[2].span)?;
                Typed { expr: Expr::conditional(condition, then, otherwise), is_bool }
            }
            E::Quantified(quantifier, names, body) => {
                let cases = self.cases(*quantifier, names, body, &mut Self::formula)?;
                Typed::boolean(if *quantifier == Quantifier::Forall {
                    Expr::all(cases)
                } else {
                    Expr::any(cases)
                })
            }
        })
    }

    /// `base` is a name, or a process's variable.
    fn named(&mut self, base: &'s Expression, shape: Shape) -> Result<(&'s Name, Meaning)> {
        match &base.kind {
            E::Variable(name) => Ok((name, self.meaning(name, shape)?)),
            E::Apply(sign, operands) if sign.text == MEMBER => {
                let (instance, name) = self.member(operands)?;
                let locals = &self.instances[instance].locals;
                let found = locals.iter().find(|it| it.0 == name.text).ok_or_else(|| {
                    let error =
                        Error::at(name.span, format!("the process has no variable `{name}`"));
                    error.suggest(
                        &name.text,
                        locals.iter().map(|it| it.0),
                        "declare it there with `var`",
                    )
                })?;
                Ok((name, found.1.clone()))
            }
            _ => Err(Error::at(base.span, "this is not an array")
                .help("an array has one index; compute it from several")),
        }
    }

    fn read(&mut self, base: &'s Expression, index: Option<&'s Expression>) -> Result<Typed> {
        match self.named(base, index.map_or(Shape::Scalar, |_| Shape::Map))? {
            (_, Meaning::Value(value)) if index.is_none() => {
                Ok(Typed { expr: self.copy(&value.expr, base.span)?, ..value })
            }
            (name, meaning) => {
                let place = self.place_of(name, meaning, index)?;
                Ok(Typed {
                    is_bool: self.model.variables[place.variable].domain.is_bool,
                    expr: Expr::Read(place),
                })
            }
        }
    }

    pub(super) fn place(&mut self, Target { name, index }: &'s Target) -> Result<Place> {
        let meaning = self.meaning(name, index.as_ref().map_or(Shape::Scalar, |_| Shape::Map))?;
        self.place_of(name, meaning, index.as_ref())
    }

    fn place_of(
        &mut self,
        name: &Name,
        meaning: Meaning,
        index: Option<&'s Expression>,
    ) -> Result<Place> {
        let refuse = |what: &str, help: &str| {
            Err(Error::at(name.span, format!("`{name}` is {what}")).help(help))
        };
        let variable = match meaning {
            Meaning::Variable(variable) => variable,
            Meaning::Value(_) => return refuse("a constant or an input", "copy it to a variable"),
            Meaning::Channel(_) => return refuse("a channel", "use `send`, `receive` or `len`"),
        };
        match (self.model.variables[variable].shape, index) {
            (Shape::Scalar, None) => Ok(Place::scalar(variable)),
            (Shape::Scalar, Some(_)) => refuse("not an array", "leave the index out"),
            (_, None) => refuse("an array", "name one of its elements"),
            (shape, Some(index)) => {
                Ok(Place::element(variable, self.index(index, shape.length())?))
            }
        }
    }

    /// An argument for a parameter `a[]`.
    pub(super) fn array(&mut self, argument: &'s Expression) -> Result<Meaning> {
        match self.named(argument, Shape::Map)? {
            (_, Meaning::Variable(it)) if self.model.variables[it].shape != Shape::Scalar => {
                Ok(Meaning::Variable(it))
            }
            (name, _) => Err(Error::at(name.span, format!("`{name}` is not an array"))
                .help("the parameter is one")),
        }
    }

    pub(super) fn port(&mut self, name: &Name, index: Option<&'s Expression>) -> Result<Port> {
        let Some(&Meaning::Channel(channel)) = self.find(&name.text) else {
            let known = self.model.channels.values().map(|it| it.name.as_str());
            let error = Error::at(name.span, format!("`{name}` is not a channel"));
            return Err(error.suggest(
                &name.text,
                known,
                "declare it as `channel c(0..3) capacity 2;`",
            ));
        };
        let index = match (self.model.channels[channel].count, index) {
            (None, None) => Expr::Constant(0),
            (Some(count), Some(index)) => self.index(index, Some(count))?,
            (None, Some(_)) => {
                return Err(Error::at(name.span, format!("`{name}` is one channel"))
                    .help("leave the index out"));
            }
            (Some(_), None) => {
                return Err(Error::at(name.span, format!("`{name}` is an array of channels"))
                    .help("name one of them"));
            }
        };
        Ok(Port { channel, index })
    }

    /// The instance, and the name after its `@` or `.`.
    fn member(&mut self, operands: &'s [Expression]) -> Result<(usize, &'s Name)> {
        let (process, index) = indexed_name(&operands[0], "a process")?;
        let index = index.map(|it| self.number(it)).transpose()?;
        let is_it = |it: &Instance| it.syntax.name.text == process.text && it.index == index;
        let instance = self.instances.iter().position(is_it).ok_or_else(|| {
            let name = index.map_or(process.text.clone(), |it| format!("{process}[{it}]"));
            let known = self.model.processes.values().map(|it| it.name.as_str());
            Error::at(operands[0].span, format!("there is no process `{name}`")).suggest(
                &name,
                known,
                "one of a family is named `P[0]`",
            )
        })?;
        Ok((instance, indexed_name(&operands[1], "a name")?.0))
    }

    fn at(&mut self, operands: &'s [Expression]) -> Result<Expr> {
        let (instance, name) = self.member(operands)?;
        let id = self.instances[instance].id;
        let labels = &self.model.processes[id].labels;
        let (label, _) = labels.iter().find(|it| it.1.name == name.text).ok_or_else(|| {
            let error = Error::at(name.span, format!("the process has no label `{name}`"));
            error.suggest(
                &name.text,
                labels.values().map(|it| it.name.as_str()),
                "write `NAME:` before a statement",
            )
        })?;
        Ok(Expr::At(id, label))
    }

    fn application(&mut self, name: &'s Name, arguments: &'s [Expression]) -> Result<Typed> {
        let count = |expected| check_count(name, "parameter", expected, arguments.len());
        Ok(match (self.callees.get(&*name.text).copied(), &*name.text) {
            (Some(Callee::Function(function)), _) => {
                count(function.parameters.len())?;
                return self.unfold(function, name, arguments);
            }
            (Some(_), _) => {
                return Err(Error::at(
                    name.span,
                    format!("`{name}` cannot be called within a term"),
                )
                .help("call it in a statement of its own: `x := p(...)`"));
            }
            (_, AT) => Typed::boolean(self.at(arguments)?),
            (_, ALWAYS | EVENTUALLY | NEXT | UNTIL) => {
                return Err(Error::at(
                    name.span,
                    "a temporal formula cannot be part of a term or a comparison",
                )
                .help("join temporal formulas with `!`, `&&`, `||`, `->`, `<->` and `until`"));
            }
            (_, "min" | "max") => {
                count(2)?;
                let operator = if name.text == "min" { Operator::Min } else { Operator::Max };
                Typed::integer(Expr::binary(
                    operator,
                    self.integer(&arguments[0])?,
                    self.integer(&arguments[1])?,
                ))
            }
            (_, "abs") => {
                let value = count(1).and_then(|()| self.integer(&arguments[0]))?;
                let opposite =
                    Expr::binary(Operator::Sub, Expr::Constant(0), self.copy(&value, name.span)?);
                Typed::integer(Expr::binary(Operator::Max, value, opposite))
            }
            (_, "len") => {
                let (channel, index) =
                    count(1).and_then(|()| indexed_name(&arguments[0], "a channel"))?;
                let port = self.port(channel, index)?;
                if self.model.channels[port.channel].buffer.is_none() {
                    return Err(Error::at(channel.span, "a rendezvous channel holds no message")
                        .help("give it a `capacity`"));
                }
                Typed::integer(Expr::Read(port.length(&self.model)))
            }
            _ => {
                let known = self.callees.keys().copied().chain(
                    ["always", "eventually", "next"].into_iter().filter(|it| *it != name.text),
                );
                let help = "define it with `function`; in `ltl`, and only there, the operators are `always`, `eventually`, `next` and `until`";
                return Err(Error::at(name.span, format!("no function `{name}` is defined"))
                    .suggest(&name.text, known, help));
            }
        })
    }

    fn unfold(
        &mut self,
        function: &'s Function,
        name: &Name,
        arguments: &'s [Expression],
    ) -> Result<Typed> {
        let Some(body) = &function.body else {
            return Err(Error::at(name.span, format!("`{name}` has no body"))
                .help("in a model, every function is defined"));
        };
        let (mut scope, mut evaluated) = (Vec::new(), Vec::new());
        for (parameter, argument) in function.parameters.iter().zip(arguments) {
            let meaning = if parameter.is_array {
                self.array(argument)?
            } else {
                Meaning::Value(self.term(argument)?)
            };
            if let Meaning::Value(value) = &meaning
                && value.expr.may_fail()
            {
                evaluated.push(evaluate(self.copy(&value.expr, argument.span)?));
            }
            scope.push((&*parameter.name.text, meaning));
        }
        let mut value = self.within((self.function, scope), |it| it.term(body))?;
        // An argument meets its checks whether or not the body uses it.
        value.expr = Expr::conditional(Expr::all(evaluated), value.expr, Expr::FALSE);
        Ok(value)
    }

    fn old(&mut self, inner: &'s Expression, span: Span) -> Result<Typed> {
        let Some(mut olds) = self.olds.take() else {
            return Err(Error::at(span, "in a model, `old` is only for `ensures`")
                .help("keep the value in a variable"));
        };
        let Typed { expr, is_bool } = self.term(inner)?;
        // The set-up must not fail for a value that the postcondition may never use.
        let (is_defined, flag) = (expr.is_defined(), self.hidden("old", span, Domain::BOOL)?);
        let kept = self.hidden(
            "old",
            span,
            Domain { range: expr.bounds(&self.model), ..Domain::default() },
        )?;
        olds.push(Operation::Assign(Place::scalar(flag), is_defined));
        olds.push(Operation::If(
            Expr::variable(flag),
            vec![Operation::Assign(Place::scalar(kept), expr.unchecked())],
            Vec::new(),
        ));
        self.olds = Some(olds);
        let test = Expr::Checked(Expr::variable(flag).into(), Demand::NotZero, Model::UNDEFINED);
        Ok(Typed { expr: Expr::conditional(test, Expr::variable(kept), Expr::FALSE), is_bool })
    }

    /// What follows a decisive constant is left unread: it may name a process that is not there.
    fn logical(&mut self, connective: Connective, operands: &'s [Expression]) -> Result<Expr> {
        let mut values = Vec::new();
        for (index, operand) in operands.iter().enumerate() {
            let value = self.formula(operand)?;
            let is_premise = connective == Connective::Implies && index + 1 < operands.len();
            values.push(if is_premise { value.negated() } else { value });
            let decisive = i64::from(connective != Connective::And);
            if connective != Connective::Iff && values[index].constant() == Some(decisive) {
                break;
            }
        }
        Ok(match connective {
            Connective::And => Expr::all(values),
            Connective::Or | Connective::Implies => Expr::any(values),
            Connective::Iff => {
                check_chain(operands.len(), operands[0].span)?;
                values
                    .into_iter()
                    .reduce(|a, b| Expr::binary(Operator::Eq, a, b))
                    .unwrap_or(Expr::TRUE)
            }
        })
    }

    fn comparison(
        &mut self,
        first: &'s Expression,
        rest: &'s [(Relation, Expression)],
    ) -> Result<Expr> {
        let (mut left, mut links) = (self.term(first)?, Vec::new());
        for (relation, operand) in rest {
            let operator = match relation {
                Relation::Eq => Operator::Eq,
                Relation::Ne => Operator::Ne,
                Relation::Lt => Operator::Lt,
                Relation::Le => Operator::Le,
                Relation::Gt => Operator::Gt,
                Relation::Ge => Operator::Ge,
            };
            let is_bool = left.is_bool && matches!(operator, Operator::Eq | Operator::Ne);
            let right = self.term(operand)?.of_type(is_bool, operand.span)?;
            let link = Expr::binary(
                operator,
                left.of_type(is_bool, first.span)?,
                self.copy(&right, operand.span)?,
            );
            links.push(link);
            left = Typed { expr: right, is_bool };
        }
        Ok(Expr::all(links))
    }

    fn arithmetic(
        &mut self,
        first: &'s Expression,
        rest: &'s [(written::Operator, Expression)],
    ) -> Result<Expr> {
        check_chain(rest.len(), first.span)?;
        let mut value = self.integer(first)?;
        for (sign, operand) in rest {
            let mut right = self.integer(operand)?;
            if sign.divides()
                && right.bounds(&self.model).is_none_or(|(low, high)| low <= 0 && 0 <= high)
            {
                let check =
                    self.check(Kind::Division, first.span.to(operand.span), "division by zero");
                right = Expr::Checked(right.into(), Demand::NotZero, check);
            }
            let operator = match sign {
                written::Operator::Add => Operator::Add,
                written::Operator::Sub => Operator::Sub,
                written::Operator::Mul => Operator::Mul,
                written::Operator::Div => Operator::Div,
                written::Operator::Rem => Operator::Rem,
            };
            value = Expr::binary(operator, value, right);
        }
        Ok(value)
    }
}

/// A formula that is true, unless `value` fails a check.
pub(super) fn evaluate(value: Expr) -> Expr {
    Expr::binary(
        Operator::Le,
        Expr::binary(Operator::Min, value, Expr::Constant(0)),
        Expr::Constant(0),
    )
}

fn check_chain(length: usize, span: Span) -> Result {
    if length <= MAX_CHAIN {
        return Ok(());
    }
    Err(Error::at(span, format!("this chain has more than {MAX_CHAIN} operators"))
        .help("compute it in a loop"))
}

/// `x` or `x[i]`.
fn indexed_name<'s>(
    expression: &'s Expression,
    what: &str,
) -> Result<(&'s Name, Option<&'s Expression>)> {
    let (base, index) = match &expression.kind {
        E::Element(base, index) => (&**base, Some(&**index)),
        _ => (expression, None),
    };
    match &base.kind {
        E::Variable(name) => Ok((name, index)),
        _ => Err(Error::at(expression.span, format!("expected {what}"))
            .help("give its name, with any index")),
    }
}
