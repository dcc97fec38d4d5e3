//! Statements in Java's syntax, and the initial update.

use super::formula::number;
use super::{Declarations, Role, Type};
use crate::error::{Error, Result};
use crate::parse::Parser;
use crate::parse::expression::Level;
use crate::parse::lex::Kind;
use crate::syntax::{Expression, ExpressionKind as E, StatementKind as S, *};

const COMPOUND: [(&str, Operator); 7] = [
    ("++", Operator::Add),
    ("--", Operator::Sub),
    ("+=", Operator::Add),
    ("-=", Operator::Sub),
    ("*=", Operator::Mul),
    ("/=", Operator::Div),
    ("%=", Operator::Rem),
];

struct Target {
    name: Name,
    index: Option<Expression>,
    is_boolean: bool,
    span: Span,
}

impl Target {
    fn read(&self) -> Expression {
        let variable = Expression { kind: E::Variable(self.name.clone()), span: self.name.span };
        let Some(index) = &self.index else { return variable };
        Expression { kind: E::Element(variable.into(), index.clone().into()), span: self.span }
    }

    fn assign(self, mut value: Expression) -> Statement {
        let span = value.span;
        if self.is_boolean {
            let kind = E::Conditional([value, number(1, span), number(0, span)].into());
            value = Expression { kind, span };
        }
        let kind = S::Assign { target: self.name, index: self.index, value };
        Statement { kind, span: self.span.to(span) }
    }
}

impl Parser<'_> {
    pub(super) fn java_block(&mut self, declared: &mut Declarations) -> Result<Vec<Statement>> {
        let (opening, mut statements) = (self.peek().span, Vec::new());
        self.expect("{", "put the statements between `{` and `}`")?;
        while !self.is_at("}") && self.peek().kind != Kind::End {
            statements.push(self.java_statement(declared)?);
        }
        self.close("}", opening).and(Ok(statements))
    }

    fn java_statement(&mut self, declared: &mut Declarations) -> Result<Statement> {
        let start = self.peek().span;
        if self.peek().kind == Kind::Name {
            let assignment = self.java_assignment(declared)?;
            return self.end_of("an assignment").and(Ok(assignment));
        }
        let kind = self.nested(|parser| match () {
            _ if parser.is_at("{") => parser.java_block(declared).map(S::Block),
            _ if parser.eat(";") => Ok(S::Skip),
            _ if parser.eat("if") => parser.java_branches(declared),
            _ if parser.eat("while") => {
                let (condition, body) =
                    (parser.java_condition(declared)?, parser.java_statement(declared)?);
                Ok(S::While(
                    Loop { condition, invariants: Vec::new(), variant: Vec::new(), body }.into(),
                ))
            }
            _ => {
                Err(parser.expected("a statement").help("there are assignments, `if` and `while`"))
            }
        })?;
        Ok(Statement { kind, span: self.since(start) })
    }

    fn java_branches(&mut self, declared: &mut Declarations) -> Result<S> {
        let mut arms = Vec::new();
        loop {
            arms.push((self.java_condition(declared)?, self.java_statement(declared)?));
            if !self.eat("else") {
                return Ok(S::If { arms, otherwise: None });
            } else if !self.eat("if") {
                return Ok(S::If { arms, otherwise: Some(self.java_statement(declared)?.into()) });
            }
        }
    }

    /// The grammar is that of formulas, so what Java would read in another way is refused.
    fn java_expression(&mut self, declared: &mut Declarations) -> Result<Expression> {
        let (first, expression) = (self.next, self.expression()?);
        let words = || self.tokens[first..self.next].iter().map(|it| it.span.text(self.text));
        let has = |word| words().any(|it| it == word);
        let (cause, help) = match () {
            _ if has("=") => ("an expression cannot assign", "compare with `==`"),
            _ if words().any(|it| it.len() > 1 && it.starts_with('0')) => {
                ("a number that starts with 0 is octal in Java", "write it in decimal")
            }
            _ if expression
                .contains(&|it| matches!(it, E::Comparison(_, rest) if rest.len() > 1)) =>
            {
                ("comparisons do not chain in Java", "add parentheses, or `&&`")
            }
            _ if has("|") && has("&&") => {
                ("`|` binds more tightly than `&&` in Java", "write `||`")
            }
            _ if (has("|") || has("&")) && expression.divides() => {
                ("`&` and `|` divide even where the result is known", "write `&&` and `||`")
            }
            _ => return declared.typed(expression),
        };
        Err(Error::at(expression.span, cause).help(help))
    }

    fn java_condition(&mut self, declared: &mut Declarations) -> Result<Expression> {
        let opening = self.peek().span;
        self.expect("(", "a condition is in parentheses")?;
        let condition = self.java_expression(declared)?;
        self.close(")", opening).and(Ok(condition))
    }

    fn java_assignment(&mut self, declared: &mut Declarations) -> Result<Statement> {
        let target = self.key_target(declared)?;
        let Some((sign, operator)) = COMPOUND.into_iter().find(|it| self.eat(it.0)) else {
            self.expect("=", "an assignment is written `x = e;`")?;
            return Ok(target.assign(self.java_expression(declared)?));
        };
        let operand = match sign {
            "++" | "--" => number(1, self.previous().span),
            _ => self.java_expression(declared)?,
        };
        let kind = E::Arithmetic(target.read().into(), vec![(operator, operand)]);
        let span = self.since(target.span);
        Ok(target.assign(Expression { kind, span }))
    }

    fn key_target(&mut self, declared: &mut Declarations) -> Result<Target> {
        let (name, opening, mut index) = (self.name()?, self.peek().span, None);
        if ["int", "boolean", "for", "do", "return", "break", "continue"].contains(&&*name.text) {
            return Err(Error::at(name.span, format!("KeY-Hoare's programs have no `{name}`"))
                .help(r"use assignments, `if` and `while`, and declare variables in `\programVariables`"));
        }
        let (ty, role) = declared.variable(&name)?;
        if role != Role::Variable {
            return Err(Error::at(name.span, format!("`{name}` is a constant"))
                .help(r"only `\programVariables` and `\arrays` can be assigned"));
        } else if self.eat("[") {
            index = Some(self.java_expression(declared)?);
            self.close("]", opening)?;
        }
        declared.expect_array(&name, index.is_some())?;
        Ok(Target { span: self.since(name.span), name, index, is_boolean: ty == Type::Boolean })
    }

    /// `[x := a || y := b, z := c]`, or nothing, as assignments.
    pub(super) fn key_update(&mut self, declared: &mut Declarations) -> Result<Vec<Statement>> {
        let (opening, mut statements) = (self.peek().span, Vec::new());
        if !self.eat("[") || self.eat("]") {
            return Ok(statements);
        }
        let mut parallel = Vec::new();
        loop {
            let target = self.key_target(declared)?;
            self.expect(":=", "an update is written `[x := e || y := f]`")?;
            parallel.push(target.assign(declared.typed(self.at_least(Level::And)?)?));
            if !self.eat("||") {
                statements.extend(at_once(std::mem::take(&mut parallel)));
                if !self.eat(",") {
                    return self.close("]", opening).and(Ok(statements));
                }
            }
        }
    }
}

/// What an earlier assignment would change is first put into a temporary.
fn at_once(mut assignments: Vec<Statement>) -> Vec<Statement> {
    let (mut saves, mut assigned) = (Vec::new(), std::collections::BTreeSet::new());
    for Statement { kind, .. } in &mut assignments {
        let S::Assign { target, index, value } = kind else { continue };
        for part in index.iter_mut().chain([value]) {
            if part.contains(&|it| matches!(it, E::Variable(name) if assigned.contains(&name.text)))
            {
                // Names are told apart by their places, and no other is empty.
                let span = Span { start: part.span.start, end: part.span.start };
                let name = Name { text: format!("{TEMPORARY}{}", span.start.offset), span };
                let value = std::mem::replace(&mut part.kind, E::Variable(name.clone()));
                let value = Expression { kind: value, span: part.span };
                saves.push(Statement {
                    kind: S::Assign { target: name, index: None, value },
                    span: part.span,
                });
            }
        }
        assigned.insert(target.text.clone());
    }
    saves.into_iter().chain(assignments).collect()
}
