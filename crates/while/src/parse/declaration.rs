//! A `.while` file: its declarations, and specifications.

use super::Parser;
use super::lex::Kind;
use crate::error::{Error, Result};
use crate::syntax::*;

impl Parser<'_> {
    pub(super) fn file(&mut self) -> Result<File> {
        let mut file = File::default();
        while self.declaration(&mut file)? {}
        let start = self.peek().span;
        let (specification, body) = (self.specification()?, self.statements()?);
        if self.peek().kind != Kind::End {
            return Err(self.expected("a statement").help("this `}` closes nothing"));
        }
        if !specification.is_empty() || !body.is_empty() {
            file.top_level = Some(Procedure {
                name: Name { text: MAIN.into(), span: start },
                parameters: Vec::new(),
                result: None,
                specification,
                body,
                span: self.since(start),
            });
        }
        Ok(file)
    }

    /// Gives whether there was one.
    fn declaration(&mut self, file: &mut File) -> Result<bool> {
        let start = self.peek().span;
        if self.eat("function") {
            file.functions.push(self.rest_of_function(start)?);
            self.end_of("a function")?;
        } else if self.eat("axiom") {
            file.facts.push(Fact { name: None, formula: self.expression()? });
            self.end_of("an axiom")?;
        } else if self.eat("lemma") {
            let name = Some(self.name()?);
            self.expect(":", "a lemma is written `lemma NAME : F;`")?;
            file.facts.push(Fact { name, formula: self.expression()? });
            self.end_of("a lemma")?;
        } else if self.eat("procedure") {
            let (name, parameters) = (self.name()?, self.list(Self::parameter)?);
            let result = self.eat("returns").then(|| self.name()).transpose()?;
            let (specification, body) = (self.specification()?, self.block()?);
            let span = self.since(start);
            file.procedures.push(Procedure { name, parameters, result, specification, body, span });
            self.eat(";");
        } else if self.eat("process") || self.eat("ltl") {
            return Err(self
                .expected("a name")
                .help("write `process NAME { ... }`, or `ltl NAME : F;`"));
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    pub(super) fn rest_of_function(&mut self, start: Span) -> Result<Function> {
        let (name, parameters) = (self.name()?, self.list(Self::parameter)?);
        let body = self.eat("=").then(|| self.expression()).transpose()?;
        Ok(Function { name, parameters, body, span: self.since(start) })
    }

    pub(super) fn end_of(&mut self, what: &str) -> Result {
        match self.eat(";") {
            true => Ok(()),
            false => Err(self.missing_semicolon(&format!("{what} ends with `;`"))),
        }
    }

    pub(super) fn parameter(&mut self) -> Result<Parameter> {
        let (name, is_array) = (self.name()?, self.eat("["));
        if is_array {
            self.expect("]", "an array has no size: write `a[]`")?;
        }
        Ok(Parameter { name, is_array })
    }

    fn specification(&mut self) -> Result<Specification> {
        let mut specification = Specification::default();
        loop {
            let start = self.peek().span;
            if self.eat("requires") {
                specification.requires.push(self.expression()?);
            } else if self.eat("ensures") {
                specification.ensures.push(self.decorated()?);
            } else if self.eat("modifies") {
                let names = if self.is_at(";") { Vec::new() } else { self.separated(Self::name)? };
                let span = self.since(start);
                specification.modifies.get_or_insert((Vec::new(), span)).0.extend(names);
            } else {
                let variant = self.variant()?;
                if variant.is_empty() {
                    return Ok(specification);
                } else if !specification.variant.is_empty() {
                    return Err(Error::at(self.since(start), "there is a variant already")
                        .help("list its terms in one clause: `variant a, b;`"));
                }
                specification.variant = variant;
            }
            self.end_of("a clause")?;
        }
    }
}
