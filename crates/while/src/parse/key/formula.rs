//! KeY's quantifiers and conditionals, and the declared types of its names.

use super::{Declarations, Role, Type};
use crate::error::{Error, Result};
use crate::parse::Parser;
use crate::parse::expression::Level;
use crate::syntax::{
    Connective, Expression, ExpressionKind as E, Name, Quantifier, Relation, Span,
};

impl Parser<'_> {
    /// As in KeY, it binds as tightly as `!`.
    pub(in crate::parse) fn key_quantified(&mut self, quantifier: Quantifier) -> Result<E> {
        const HELP: &str = r"a quantifier is written `\forall int i; (F)`";
        if !self.is_at_name("int") {
            return Err(self.expected("`int`").help(HELP));
        }
        self.next += 1;
        let names = self.separated(Self::name)?;
        self.expect(";", HELP)?;
        Ok(E::Quantified(quantifier, names, self.at_least(Level::Comparison)?.into()))
    }

    pub(in crate::parse) fn key_conditional(&mut self) -> Result<E> {
        let mut part = |word| {
            self.expect(word, r"a conditional term is written `\if (F) \then (a) \else (b)`")?;
            self.at_least(Level::Unary)
        };
        Ok(E::Conditional([part(r"\if")?, part(r"\then")?, part(r"\else")?].into()))
    }

    /// Java's `condition ? a : b`, after the `?`.
    pub(in crate::parse) fn java_conditional(
        &mut self,
        condition: Expression,
    ) -> Result<Expression> {
        let (start, then) = (condition.span, self.nested(Self::expression)?);
        self.expect(":", "a conditional term is written `F ? a : b`")?;
        let kind = E::Conditional([condition, then, self.nested(Self::expression)?].into());
        Ok(Expression { kind, span: self.since(start) })
    }
}

pub(super) fn number(value: u8, span: Span) -> Expression {
    Expression { kind: E::Integer(value.into()), span }
}

fn against_zero(name: &Name, relation: Relation) -> Expression {
    let variable = Expression { kind: E::Variable(name.clone()), span: name.span };
    let kind = E::Comparison(variable.into(), vec![(relation, number(0, name.span))]);
    Expression { kind, span: name.span }
}

pub(super) fn is_not_negative(name: &Name) -> Expression {
    against_zero(name, Relation::Ge)
}

impl Declarations {
    /// Refuses what is not declared, and makes formulas of Booleans.
    pub(in crate::parse) fn typed(
        &mut self,
        Expression { kind, span }: Expression,
    ) -> Result<Expression> {
        let kind = match kind {
            E::Variable(name) if name.text == "TRUE" || name.text == "FALSE" => {
                E::Bool(name.text == "TRUE")
            }
            E::Variable(name) => match self.variable(&name)?.0 {
                Type::Boolean => against_zero(&name, Relation::Ne).kind,
                _ => E::Variable(name),
            },
            E::Bool(_) | E::Integer(_) => kind,
            E::Element(array, index) => {
                if let E::Variable(name) = &array.kind {
                    self.expect_array(name, true)?;
                }
                E::Element(self.inner(*array)?, self.inner(*index)?)
            }
            E::Apply(name, arguments) => E::Apply(name, self.each(arguments)?),
            E::Old(inner) => E::Old(self.inner(*inner)?),
            E::Not(inner) => E::Not(self.inner(*inner)?),
            E::Negate(inner) => E::Negate(self.inner(*inner)?),
            E::Factorial(inner) => E::Factorial(self.inner(*inner)?),
            E::Logical(connective, operands) => E::Logical(connective, self.each(operands)?),
            E::Arithmetic(first, rest) => E::Arithmetic(self.inner(*first)?, self.chain(rest)?),
            E::Comparison(first, rest) => {
                let (first, rest) = (self.inner(*first)?, self.chain(rest)?);
                self.comparison(*first, rest, span)
            }
            E::Conditional(operands) => {
                let [condition, a, b] = *operands;
                E::Conditional([self.typed(condition)?, self.typed(a)?, self.typed(b)?].into())
            }
            E::Quantified(quantifier, names, body) => {
                let bind =
                    |name: &Name| self.names.insert(name.text.clone(), (Type::Int, Role::Constant));
                let hidden: Vec<_> = names.iter().map(bind).collect();
                let body = self.inner(*body)?;
                for (name, outer) in names.iter().zip(hidden).rev() {
                    self.names.remove(&name.text);
                    self.names.extend(outer.map(|it| (name.text.clone(), it)));
                }
                E::Quantified(quantifier, names, body)
            }
        };
        Ok(Expression { kind, span })
    }

    fn inner(&mut self, expression: Expression) -> Result<Box<Expression>> {
        self.typed(expression).map(Box::new)
    }

    fn each(&mut self, all: Vec<Expression>) -> Result<Vec<Expression>> {
        all.into_iter().map(|it| self.typed(it)).collect()
    }

    fn chain<T>(&mut self, rest: Vec<(T, Expression)>) -> Result<Vec<(T, Expression)>> {
        rest.into_iter().map(|(sign, it)| Ok((sign, self.typed(it)?))).collect()
    }

    /// Booleans are equal if they are equivalent.
    fn comparison(
        &self,
        first: Expression,
        mut rest: Vec<(Relation, Expression)>,
        span: Span,
    ) -> E {
        let is_of_booleans =
            matches!(rest[..], [(Relation::Eq | Relation::Ne, _)]) && self.is_formula(&first);
        let Some((relation, second)) = rest.pop_if(|_| is_of_booleans) else {
            return E::Comparison(first.into(), rest);
        };
        let (kind, holds) = match second.kind {
            E::Bool(value) => (first.kind, value),
            _ => (E::Logical(Connective::Iff, vec![first, second]), true),
        };
        if holds == (relation == Relation::Eq) {
            kind
        } else {
            E::Not(Expression { kind, span }.into())
        }
    }

    fn is_formula(&self, expression: &Expression) -> bool {
        match &expression.kind {
            E::Bool(_) | E::Not(_) | E::Logical(..) | E::Comparison(..) | E::Quantified(..) => true,
            E::Old(inner) => self.is_formula(inner),
            E::Conditional(operands) => self.is_formula(&operands[1]),
            E::Apply(name, _) => self.names.get(&name.text).is_some_and(|it| it.0 == Type::Boolean),
            _ => false,
        }
    }

    pub(super) fn variable(&mut self, name: &Name) -> Result<(Type, Role)> {
        if let Some(array) = name.text.strip_suffix(".length") {
            self.expect_array(&Name { text: array.into(), span: name.span }, true)?;
            if self.lengths.iter().all(|it| it.text != name.text) {
                self.lengths.push(name.clone());
            }
            return Ok((Type::Int, Role::Constant));
        }
        let found = self.names.get(&name.text).copied();
        found.or(self.is_open.then_some((Type::Int, Role::Constant))).ok_or_else(|| {
            let error = Error::at(name.span, format!("`{name}` is not declared"));
            let help = r"declare it in `\programVariables`, or a constant in `\functions`";
            error.suggest(&name.text, self.names.keys().map(String::as_str), help)
        })
    }

    pub(super) fn expect_array(&mut self, name: &Name, is_array: bool) -> Result {
        if self.is_open || (self.variable(name)?.0 == Type::Array) == is_array {
            return Ok(());
        }
        Err(match is_array {
            true => Error::at(name.span, format!("`{name}` is not an array"))
                .help("declare it as `int[]`"),
            false => {
                Error::at(name.span, format!("`{name}` is an array")).help("assign to one element")
            }
        })
    }
}
