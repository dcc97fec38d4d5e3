//! What a model adds to formulas: temporal operators, and the places and variables of processes.

use super::super::Parser;
use super::super::expression::{Level, infix};
use super::super::lex::Kind;
use crate::error::Result;
use crate::syntax::model::{ALWAYS, AT, EVENTUALLY, MEMBER, NEXT, UNTIL};
use crate::syntax::{Expression, ExpressionKind as E, Name};

impl Parser<'_> {
    pub(super) fn temporal(&mut self) -> Result<Expression> {
        self.is_temporal = true;
        let formula = self.expression()?;
        self.is_temporal = false;
        if self.is_at(";") || self.peek().span.start.line > self.previous().span.end.line {
            return Ok(formula);
        }
        let help = "the temporal operators are `always`, `eventually`, `next` and `until`";
        Err(self.expected("an operator or `;`").help(help))
    }

    fn operator(&mut self, name: &str) -> Name {
        Name { text: name.into(), ..self.take_as_name() }
    }

    /// `always F`, `eventually F` or `next F`, if one is next. They bind as `!` does.
    pub(in crate::parse) fn temporal_prefix(&mut self) -> Result<Option<E>> {
        // `next` is a common name for a variable, and is one where no formula follows.
        let after = self.ahead(1).kind;
        let is_variable = infix(after).is_some()
            || matches!(after, Kind::Fixed(")" | "[" | "]" | "," | ";"))
            || self.ahead(1).span.text(self.text) == "until";
        let name = match self.peek().span.text(self.text) {
            _ if !self.is_temporal => return Ok(None),
            "always" | ALWAYS => ALWAYS,
            "eventually" | EVENTUALLY => EVENTUALLY,
            "next" if is_variable => return Ok(None),
            "next" | NEXT => NEXT,
            "[" | "<" | "until" => {
                let help = "write `always F`, `eventually F`, `next F` or `F until G`";
                return Err(self.expected("a formula").help(help));
            }
            _ => return Ok(None),
        };
        let name = self.operator(name);
        Ok(Some(E::Apply(name, vec![self.at_least(Level::Comparison)?])))
    }

    pub(in crate::parse) fn is_at_until(&self) -> bool {
        self.is_temporal && self.is_at_name("until")
    }

    /// It groups to the right.
    pub(in crate::parse) fn until(&mut self, left: Expression) -> Result<Expression> {
        let (start, name) = (left.span, self.operator(UNTIL));
        let kind = E::Apply(name, vec![left, self.at_least(Level::Until)?]);
        Ok(Expression { kind, span: self.since(start) })
    }

    /// `@label` or `.x`, after a process.
    pub(in crate::parse) fn member(&mut self, process: Expression) -> Result<E> {
        let sign = self.operator(if self.is_at(AT) { AT } else { MEMBER });
        let name = self.name()?;
        Ok(E::Apply(sign, vec![process, Expression { span: name.span, kind: E::Variable(name) }]))
    }
}
