//! The statements of a model.

use super::super::Parser;
use super::super::lex::Kind;
use super::super::statement::why_no_statement;
use crate::error::Result;
use crate::syntax::model::{Pattern, Statement, StatementKind as S, Target};
use crate::syntax::{Expression, ExpressionKind as E};

impl Parser<'_> {
    /// Up to a `}` or the end of the file.
    pub(super) fn steps(&mut self) -> Result<Vec<Statement>> {
        let mut steps = Vec::new();
        while !self.is_at("}") && self.peek().kind != Kind::End {
            steps.push(self.step()?);
            self.end_of_step()?;
        }
        Ok(steps)
    }

    pub(super) fn end_of_step(&mut self) -> Result {
        let is_closed = self.previous().kind == Kind::Fixed("}");
        match self.eat(";") || is_closed || self.is_at("}") || self.peek().kind == Kind::End {
            true => Ok(()),
            false => Err(self.missing_semicolon("statements are separated by `;`")),
        }
    }

    pub(super) fn step(&mut self) -> Result<Statement> {
        let start = self.peek().span;
        let kind = self.nested(Self::step_kind)?;
        Ok(Statement { kind, span: self.since(start) })
    }

    fn block_of_steps(&mut self) -> Result<Vec<Statement>> {
        let opening = self.peek().span;
        self.expect("{", "put the statements between `{` and `}`")?;
        let steps = self.steps()?;
        self.close("}", opening).and(Ok(steps))
    }

    fn step_kind(&mut self) -> Result<S> {
        Ok(match self.peek().kind {
            _ if self.eat_heading("send") => S::Send(self.target()?, self.list(Self::expression)?),
            _ if self.eat_heading("receive") => {
                S::Receive(self.target()?, self.list(Self::pattern)?)
            }
            _ if self.is_at_declaration() => {
                let help = "`var` comes first in a process, a procedure or an action, and other declarations outside them";
                return Err(self.expected("a statement").help(help));
            }
            Kind::Name if self.ahead(1).kind == Kind::Fixed(":") => {
                let label = self.name()?;
                self.next += 1;
                S::Labelled(label, self.step()?.into())
            }
            Kind::Name => self.assignment_or_call_step()?,
            Kind::Fixed("{") => S::Block(self.block_of_steps()?),
            Kind::Fixed("assumed") => return Err(self.only_sequential("`assumed`")),
            Kind::Fixed("(|") => return Err(self.only_sequential("a midcondition")),
            _ if self.eat("skip") => S::Skip,
            _ if self.eat("if") => {
                let (arms, otherwise) = self.arms(Self::step)?;
                S::If { arms, otherwise }
            }
            _ if self.eat("while") => self.rest_of_repetition()?,
            _ if self.eat("havoc") => S::Havoc(self.target()?),
            _ if self.eat("assume") => S::Assume(self.expression()?),
            _ if self.eat("assert") => S::Assert(self.expression()?),
            _ if self.eat("await") => S::Await(self.expression()?),
            _ if self.eat("atomic") => S::Atomic(self.block_of_steps()?),
            _ if self.eat("choose") => {
                let mut ways = Vec::new();
                while ways.is_empty() || self.eat("or") {
                    let (start, kind) = (self.peek().span, S::Block(self.block_of_steps()?));
                    ways.push(Statement { kind, span: self.since(start) });
                }
                S::Choose(ways)
            }
            kind => return Err(self.expected("a statement").help(why_no_statement(kind))),
        })
    }

    fn target(&mut self) -> Result<Target> {
        Ok(Target { name: self.name()?, index: self.bracketed(Self::expression)? })
    }

    fn pattern(&mut self) -> Result<Pattern> {
        if self.eat_name("_") {
            return Ok(Pattern::Ignore);
        } else if self.eat("=") || self.peek().kind != Kind::Name {
            return self.expression().map(Pattern::Equal);
        }
        self.target().map(Pattern::Store)
    }

    fn assignment_or_call_step(&mut self) -> Result<S> {
        if self.ahead(1).kind == Kind::Fixed("(") {
            let (callee, arguments) = (self.name()?, self.list(Self::expression)?);
            return Ok(S::Call { target: None, callee, arguments });
        }
        let target = self.target()?;
        let help = match self.is_at("!") {
            true => "a message is sent by `send c(x)`",
            false => "an assignment is written `x := e`",
        };
        self.expect(":=", help)?;
        Ok(match self.expression()? {
            Expression { kind: E::Apply(callee, arguments), .. }
                if self.procedures.contains(&*callee.text) =>
            {
                S::Call { target: Some(target), callee, arguments }
            }
            value => S::Assign(target, value),
        })
    }

    fn rest_of_repetition(&mut self) -> Result<S> {
        let (condition, mut invariants) = (self.expression()?, Vec::new());
        while self.eat("invariant") {
            invariants.push(self.expression()?);
        }
        if self.is_at("variant") {
            return Err(self.only_sequential("`variant`"));
        }
        self.expect("do", "a loop is written `while F do S`")?;
        Ok(S::While { condition, invariants, body: self.step()?.into() })
    }
}
