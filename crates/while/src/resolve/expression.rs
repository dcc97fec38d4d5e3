//! The names and types of terms and formulas.

use super::{Callee, Context, Resolver, Slot, Storage, Type, distinct};
use crate::error::{Error, Result};
use crate::syntax::{Expression, ExpressionKind as E, Name, Parameter, Relation};

/// How the lecture's tableaux name the variant's value at the start of a round.
const MEASURE_NAMES: [&str; 3] = ["V0", "V_0", "V₀"];

/// The variable, if the expression is one or its old value.
fn lone_variable(expression: &Expression) -> Option<&Name> {
    match &expression.kind {
        E::Variable(name) => Some(name),
        E::Old(inner) => lone_variable(inner),
        _ => None,
    }
}

fn described(ty: Type) -> &'static str {
    match ty {
        Type::Bool => "a formula",
        Type::Integer => "an integer",
        Type::Array => "an array",
    }
}

fn mismatch(expression: &Expression, found: Type, expected: Type) -> Error {
    let help = match expected {
        Type::Bool => "compare it with something, as in `e != 0`",
        Type::Integer => "write `if F then 1 else 0` for a number, or `<->` to compare formulas",
        Type::Array => "give the name of an array, which has one index",
    };
    let (expected, found) = (described(expected), described(found));
    Error::at(expression.span, format!("expected {expected}, found {found}")).help(help)
}

impl<'f> Resolver<'f> {
    /// Whether it is a formula or a term, if that can be told yet.
    pub(super) fn shape(&self, expression: &Expression) -> Option<Type> {
        match &expression.kind {
            E::Bool(_) | E::Not(_) | E::Logical(..) | E::Comparison(..) | E::Quantified(..) => {
                Some(Type::Bool)
            }
            E::Old(inner) => self.shape(inner),
            E::Conditional(operands) => operands[1..].iter().find_map(|it| self.shape(it)),
            E::Apply(name, _) => match self.symbols.callee(name) {
                Some(Callee::Function(index)) => self.symbols.results[index],
                callee => callee.and(Some(Type::Integer)),
            },
            _ => Some(Type::Integer),
        }
    }

    pub(super) fn expect_in(&mut self, context: Context, it: &'f Expression, ty: Type) -> Result {
        let outer = std::mem::replace(&mut self.context, context);
        let result = self.expect(it, ty);
        self.context = outer;
        result
    }

    pub(super) fn expect(&mut self, expression: &'f Expression, ty: Type) -> Result {
        match &expression.kind {
            E::Variable(name) if ty != Type::Bool => {
                return self.variable(name).and_then(|()| self.give_type(name, ty));
            }
            E::Old(inner) => {
                return self
                    .allow_old(expression)
                    .and_then(|()| self.expect_in(Context::Start, inner, ty));
            }
            E::Conditional(operands) if ty != Type::Array => {
                self.expect(&operands[0], Type::Bool)?;
                return operands[1..].iter().try_for_each(|operand| self.expect(operand, ty));
            }
            E::Apply(name, arguments) => self.application(name, arguments, ty)?,
            _ => {}
        }
        match self.shape(expression).unwrap_or(Type::Integer) {
            found if found != ty => Err(mismatch(expression, found, ty)),
            _ => self.operands(expression),
        }
    }

    fn operands(&mut self, expression: &'f Expression) -> Result {
        let ty = match &expression.kind {
            E::Apply(..) => return Ok(()),
            E::Element(array, index) => {
                return self
                    .expect(array, Type::Array)
                    .and_then(|()| self.expect(index, Type::Integer));
            }
            E::Quantified(_, names, body) => {
                distinct(names.iter())?;
                let outer = self.scope.len();
                for name in names {
                    let slot = self.define(name, Storage::Bound, Some(Type::Integer));
                    self.scope.push(slot);
                }
                return self.expect(body, Type::Bool).map(|()| self.scope.truncate(outer));
            }
            E::Comparison(left, rest) => {
                if let [(Relation::Eq | Relation::Ne, right)] = &rest[..]
                    && let Some(pair) = lone_variable(left).zip(lone_variable(right))
                {
                    self.compared.push(pair.into());
                    return self.untyped(left).and_then(|()| self.untyped(right));
                }
                Type::Integer
            }
            E::Not(_) | E::Logical(..) => Type::Bool,
            _ => Type::Integer,
        };
        expression.operands().into_iter().try_for_each(|operand| self.expect(operand, ty))
    }

    /// A lone variable, whose type is settled later.
    fn untyped(&mut self, expression: &'f Expression) -> Result {
        match &expression.kind {
            E::Old(inner) => {
                self.allow_old(expression)?;
                let outer = std::mem::replace(&mut self.context, Context::Start);
                self.untyped(inner).map(|()| self.context = outer)
            }
            _ => lone_variable(expression).map_or(Ok(()), |name| self.variable(name)),
        }
    }

    fn allow_old(&self, expression: &Expression) -> Result {
        let help = match self.context {
            Context::Annotation | Context::Midcondition => return Ok(()),
            Context::Code => "it is for annotations; code can keep the value in a variable",
            Context::Logic => "put it around the application, as in `old(f(x))`",
            Context::Start => "leave it out: values here are those at the start already",
        };
        Err(Error::at(expression.span, "`old` has no meaning here").help(help))
    }

    fn application(&mut self, name: &'f Name, arguments: &'f [Expression], ty: Type) -> Result {
        let count = match self.symbols.callee(name) {
            Some(Callee::Function(index)) => {
                if ty != Type::Array {
                    self.symbols.results[index].get_or_insert(ty);
                }
                self.effects.applies.insert(index);
                return self.arguments(name, &self.file.functions[index].parameters, arguments);
            }
            Some(Callee::Min | Callee::Max) => 2,
            Some(Callee::Abs) => 1,
            None if self.symbols.procedure_names.contains_key(&name.text) => {
                return Err(Error::at(
                    name.span,
                    format!("`{name}` is a procedure, not a function"),
                )
                .help(format!("call it in a statement of its own: `x := {name}(...)`")));
            }
            None => return Err(self.undefined("function", name)),
        };
        arity(name, count, arguments.len())?;
        arguments.iter().try_for_each(|argument| self.expect(argument, Type::Integer))
    }

    pub(super) fn undefined(&self, what: &str, name: &Name) -> Error {
        let own = self.symbols.function_names.keys().chain(self.symbols.procedure_names.keys());
        let known = own.map(String::as_str).chain(["min", "max", "abs"]);
        let fallback = format!("declare it at the top of the file: `{what} {name}(...)`");
        let error = Error::at(name.span, format!("no {what} `{name}` is defined"));
        error.suggest(&name.text, known, &fallback)
    }

    pub(super) fn arguments(
        &mut self,
        callee: &Name,
        parameters: &[Parameter],
        arguments: &'f [Expression],
    ) -> Result {
        arity(callee, parameters.len(), arguments.len())?;
        parameters.iter().zip(arguments).try_for_each(|(parameter, argument)| {
            self.expect(argument, self.symbols.type_of(self.symbols.slot(&parameter.name)))
        })
    }

    /// Records what this occurrence stands for.
    pub(super) fn variable(&mut self, name: &'f Name) -> Result {
        let is_named = |slot: &Slot| self.symbols.variable(*slot).name.text == name.text;
        let is_measure =
            self.context == Context::Midcondition && MEASURE_NAMES.contains(&&*name.text);
        let slot = match (self.scope.iter().copied().rfind(is_named), self.measure) {
            (Some(slot), _) if Some(slot) == self.result && self.context == Context::Start => {
                return Err(Error::at(name.span, format!("`{name}` has no value at the start"))
                    .help("it is the result: speak of it in `ensures`, outside `old`"));
            }
            (Some(slot), _) => slot,
            (None, Some(measure)) if is_measure => {
                self.measure_names.push((name, measure));
                measure
            }
            (None, _) => self.global(name),
        };
        self.symbols.uses.insert(name.span, slot);
        Ok(())
    }

    fn global(&mut self, name: &'f Name) -> Slot {
        let known = self.globals.get(&*name.text).copied();
        let slot = known.unwrap_or_else(|| self.define(name, Storage::Global, None));
        self.globals.insert(&name.text, slot);
        self.effects.mentions.insert(slot);
        let first = &mut self.symbols.variables[slot.0].name.span;
        *first = name.span.min(*first);
        slot
    }

    pub(super) fn give_type(&mut self, name: &Name, ty: Type) -> Result {
        let slot = self.symbols.slot(name);
        let variable = &mut self.symbols.variables[slot.0];
        let known = *variable.ty.get_or_insert(ty);
        let help = match (known, variable.storage) {
            _ if known == ty => return Ok(()),
            (Type::Array, _) => format!("name an element, as in `{name}[i]`"),
            (_, Storage::Global) => "a name is an array everywhere, or nowhere".into(),
            _ => format!("only a parameter that is declared as `{name}[]` is an array"),
        };
        let message = format!("`{name}` is {}, and is used as {}", described(known), described(ty));
        Err(Error::at(name.span, message).help(help))
    }
}

fn arity(callee: &Name, taken: usize, given: usize) -> Result {
    if taken == given {
        return Ok(());
    }
    let plural = if taken == 1 { "" } else { "s" };
    Err(Error::at(callee.span, format!("`{callee}` takes {taken} argument{plural}, not {given}"))
        .help("give one for each parameter"))
}
