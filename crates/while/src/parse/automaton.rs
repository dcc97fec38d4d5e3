//! A `.cfa` file: an edge a line.

use super::Parser;
use super::lex::Kind;
use crate::error::{Error, Result};
use crate::syntax::{Automaton, Edge, Name, StatementKind as S};

const EDGE: &str = "an edge is written `q1 -> q2 : x := x + 1`, on a line of its own";

impl Parser<'_> {
    pub(super) fn automaton(&mut self) -> Result<Automaton> {
        let (mut initial, mut bad, mut edges) = (None, Vec::new(), Vec::new());
        while self.peek().kind != Kind::End {
            let is_edge = self.ahead(1).kind == Kind::Fixed("->");
            if self.is_at_name("initial") && !is_edge {
                self.next += 1;
                if initial.replace(self.location()?).is_some() {
                    return Err(Error::at(self.previous().span, "there are two initial locations")
                        .help("add one location, with a `skip` edge to each"));
                }
            } else if self.is_at_name("bad") && !is_edge {
                self.next += 1;
                bad.push(self.location()?);
                while self.eat(",") || !self.is_at_end_of_line() {
                    bad.push(self.location()?);
                }
            } else if !self.is_at_end_of_line() {
                edges.push(self.edge()?);
            }
            if !self.is_at_end_of_line() {
                return Err(self.expected("the end of the line").help(EDGE));
            }
            self.next += 1;
        }
        let missing = || {
            Error::at(self.tokens[0].span, "the automaton has no initial location")
                .help("name it on a line such as `initial q0`")
        };
        Ok(Automaton { initial: initial.ok_or_else(missing)?, bad, edges })
    }

    fn is_at_end_of_line(&self) -> bool {
        matches!(self.peek().kind, Kind::EndOfLine | Kind::End)
    }

    /// A number or a keyword will do.
    fn location(&mut self) -> Result<Name> {
        let is_word = |c: char| c.is_alphanumeric() || c == '_';
        match self.peek().span.text(self.text).starts_with(is_word) {
            true => Ok(self.take_as_name()),
            false => Err(self.expected("a location").help(EDGE)),
        }
    }

    fn edge(&mut self) -> Result<Edge> {
        let from = self.location()?;
        self.expect("->", EDGE)?;
        let (to, mut statements) = (self.location()?, Vec::new());
        let mut has_more = self.eat(":");
        while has_more {
            let statement = self.statement()?;
            let is_basic = matches!(
                statement.kind,
                S::Skip | S::Assign { .. } | S::Havoc(_) | S::Assume(_) | S::Assert(_)
            );
            if !is_basic {
                return Err(Error::at(statement.span, "an edge cannot have this statement")
                    .help("an edge has `skip`, `x := e`, `havoc x`, `assume F` or `assert F`"));
            }
            statements.push(statement);
            has_more = self.eat(";") && !self.is_at_end_of_line();
        }
        Ok(Edge { span: self.since(from.span), from, to, statements })
    }
}
