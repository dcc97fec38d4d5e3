//! Statements.

use super::Parser;
use super::lex::Kind;
use crate::MAX_NESTING;
use crate::error::{Error, Result};
use crate::syntax::{Call, Decoration, Expression, Loop, Name, Statement, StatementKind as S};

type Arms<T> = (Vec<(Expression, T)>, Option<Box<T>>);

impl Parser<'_> {
    /// Up to a `}` or the end of the file.
    pub(super) fn statements(&mut self) -> Result<Vec<Statement>> {
        let mut statements = Vec::new();
        let is_over = |parser: &Self| parser.is_at("}") || parser.peek().kind == Kind::End;
        while !is_over(self) {
            let statement = if self.is_at("(|") { self.midcondition() } else { self.statement() };
            statements.push(statement?);
            let is_closed = matches!(self.previous().kind, Kind::Fixed("}" | "|)"));
            if !(self.eat(";") || is_closed || self.is_at("(|") || is_over(self)) {
                return Err(self.missing_semicolon("statements are separated by `;`"));
            }
        }
        Ok(statements)
    }

    pub(super) fn block(&mut self) -> Result<Vec<Statement>> {
        let opening = self.peek().span;
        self.expect("{", "put the statements between `{` and `}`")?;
        let statements = self.statements()?;
        self.close("}", opening).and(Ok(statements))
    }

    fn midcondition(&mut self) -> Result<Statement> {
        let opening = self.peek().span;
        self.next += 1;
        let formula = self.expression()?;
        self.close("|)", opening)?;
        Ok(Statement { kind: S::Midcondition(formula), span: self.since(opening) })
    }

    pub(super) fn statement(&mut self) -> Result<Statement> {
        let start = self.peek().span;
        let kind = self.nested(Self::statement_kind)?;
        Ok(Statement { kind, span: self.since(start) })
    }

    fn statement_kind(&mut self) -> Result<S> {
        Ok(match self.peek().kind {
            Kind::Name => self.assignment_or_call()?,
            Kind::Fixed("{") => S::Block(self.block()?),
            Kind::Fixed(word @ ("await" | "atomic")) => {
                return Err(Error::at(self.peek().span, format!("`{word}` is only for processes"))
                    .help("put it in a `process NAME { ... }`"));
            }
            _ if self.eat("skip") => S::Skip,
            _ if self.eat("if") => {
                let (arms, otherwise) = self.arms(Self::statement)?;
                S::If { arms, otherwise }
            }
            _ if self.eat("while") => S::While(self.rest_of_loop()?.into()),
            _ if self.eat("havoc") => S::Havoc(self.name()?),
            _ if self.eat("assume") => S::Assume(self.expression()?),
            _ if self.eat("assumed") => self.rest_of_assumed()?,
            _ if self.eat("assert") => S::Assert(self.decorated()?),
            _ if self.eat("choose") => self.choices()?,
            kind => return Err(self.expected("a statement").help(why_no_statement(kind))),
        })
    }

    fn rest_of_assumed(&mut self) -> Result<S> {
        let formula = self.expression()?;
        if !self.is_at_name("as") {
            return Err(self.expected("`as`").help("an assumption is written `assumed F as NAME`"));
        }
        self.next += 1;
        let name = self.name()?;
        self.assumptions.push((name.clone(), formula.span));
        Ok(S::Assumed(formula, name))
    }

    /// The formula of a check, which may have its results before it.
    pub(super) fn decorated(&mut self) -> Result<Expression> {
        let start = self.peek().span;
        if !self.eat("verified") {
            return self.expression();
        }
        let results = self.separated(|parser| {
            let opening = parser.peek().span;
            parser.expect("{", "results are written `verified {a, b}, {c}`")?;
            let names =
                if parser.is_at("}") { Vec::new() } else { parser.separated(Self::name)? };
            parser.close("}", opening).and(Ok(names))
        })?;
        let (span, formula) = (self.since(start), self.expression()?);
        self.decorations.push(Decoration { results, span, formula: formula.span });
        Ok(formula)
    }

    fn assignment_or_call(&mut self) -> Result<S> {
        if self.ahead(1).kind == Kind::Fixed("(") {
            return self.call(None);
        }
        let (target, index) = (self.name()?, self.bracketed(Self::expression)?);
        let help = match &*target.text {
            "int" | "var" => "variables need no declaration",
            "return" => "assign to the variable that the procedure `returns`",
            _ => "an assignment is written `x := e`",
        };
        self.expect(":=", help)?;
        let is_call = self.ahead(1).kind == Kind::Fixed("(")
            && self.procedures.contains(self.peek().span.text(self.text));
        if is_call && index.is_none() {
            // With more after it, it is read as a term, and refused as such.
            let (start, call) = (self.next, self.call(Some(target.clone()))?);
            if !matches!(self.peek().kind, Kind::Fixed("+" | "-" | "*" | "/" | "%" | "!")) {
                return Ok(call);
            }
            self.next = start;
        }
        Ok(S::Assign { target, index, value: self.expression()? })
    }

    fn call(&mut self, target: Option<Name>) -> Result<S> {
        let (procedure, arguments) = (self.name()?, self.list(Self::expression)?);
        Ok(S::Call(Call { target, span: self.since(procedure.span), procedure, arguments }))
    }

    /// What follows an `if`: each condition with its statement, and the last `else`.
    pub(super) fn arms<T>(&mut self, statement: fn(&mut Self) -> Result<T>) -> Result<Arms<T>> {
        let mut arms = Vec::new();
        loop {
            let condition = self.expression()?;
            self.expect("then", "a branch is written `if F then S else S`")?;
            arms.push((condition, statement(self)?));
            if !self.eat("else") {
                return Ok((arms, None));
            } else if !self.eat("if") {
                return Ok((arms, Some(statement(self)?.into())));
            }
        }
    }

    fn rest_of_loop(&mut self) -> Result<Loop> {
        let (condition, mut invariants) = (self.expression()?, Vec::new());
        while self.eat("invariant") {
            invariants.push(self.expression()?);
        }
        let variant = self.variant()?;
        self.expect("do", "a loop is written `while F invariant I variant e do S`, with no `;`")?;
        Ok(Loop { condition, invariants, variant, body: self.statement()? })
    }

    /// Empty if none is next.
    pub(super) fn variant(&mut self) -> Result<Vec<Expression>> {
        let is_assigned = matches!(self.ahead(1).kind, Kind::Fixed(":=" | "["));
        if !(self.is_at("variant") || self.is_at_name("decreases") && !is_assigned) {
            return Ok(Vec::new());
        }
        self.next += 1;
        let terms = self.separated(Self::expression)?;
        match terms.get(MAX_NESTING) {
            None => Ok(terms),
            Some(term) => {
                Err(Error::at(term.span, format!("a variant has more than {MAX_NESTING} terms"))
                    .help("add up those whose order does not matter"))
            }
        }
    }

    fn choices(&mut self) -> Result<S> {
        let mut choices = Vec::new();
        while choices.is_empty() || self.eat("or") {
            let start = self.peek().span;
            choices.push(Statement { kind: S::Block(self.block()?), span: self.since(start) });
        }
        Ok(S::Choose(choices))
    }
}

pub(super) fn why_no_statement(found: Kind) -> &'static str {
    match found {
        Kind::Fixed("else") => "no `;` comes before `else`; put several statements in `{ }`",
        Kind::Fixed("(|") => "put the midcondition and its statement in `{ }`",
        Kind::Fixed("requires" | "ensures" | "modifies") => {
            "a specification comes before the statements, and before a procedure's `{`"
        }
        Kind::Fixed("function" | "procedure" | "axiom" | "lemma" | "process" | "ltl") => {
            "declarations come first in the file"
        }
        Kind::Fixed("invariant" | "variant") => "it goes between a loop's condition and its `do`",
        _ => "`skip` is the statement that does nothing",
    }
}
