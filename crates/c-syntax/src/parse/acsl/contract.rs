//! The contracts of functions and statements.

use super::{Moment, Parser, Result, Site};
use crate::acsl::*;
use crate::lex::Tok;
use crate::parse::declarator::Parameters;
use crate::tree::SymbolId;
use crate::{Error, Name, Span};

#[rustfmt::skip]
pub(super) const KEYWORDS: &[&str] = &[
    "requires", "ensures", "assigns", "assumes", "behavior", "terminates", "decreases", "exits",
    "complete", "disjoint", "allocates", "frees", "breaks", "continues", "returns",
];

/// `complete` or `disjoint`, before the names are looked up.
struct Listed {
    is_complete: bool,
    names: Vec<(Name, Span)>,
    span: Span,
}

fn behavior(name: Option<Name>, span: Span) -> Behavior {
    let (assumes, requires, ensures, exits) = Default::default();
    Behavior { name, assumes, requires, ensures, exits, assigns: None, span }
}

impl Parser<'_> {
    /// Whether a clause of a contract starts that far ahead.
    pub(super) fn at_contract(&self, ahead: u32) -> bool {
        let ahead = ahead + u32::from(matches!(self.word_at(ahead), "check" | "admit"));
        KEYWORDS.contains(&self.word_at(ahead))
    }

    /// Whether the next annotation goes on with the contract that has just ended.
    pub(super) fn at_more_contract(&self) -> bool {
        self.peek() == Tok::AnnotationOpen && self.at_contract(1)
    }

    /// Takes note of one declaration of a function, and reads its contract, which is at `start`.
    pub(in crate::parse) fn annotate_function(
        &mut self,
        function: SymbolId,
        parameters: &Parameters,
        start: Option<u32>,
    ) -> Result<()> {
        self.note_ghost_parameters(function, parameters.ghosts);
        let Some(start) = start else { return Ok(()) };
        let named = parameters.list.iter().map(|parameter| (parameter.name, parameter.ty));
        let mark = self.mark();
        self.logic.site = Site { function: Some((function, named.collect())), ..Site::default() };
        let contract = self.revisit(start, Self::contract)?;
        self.logic.site = Site::default();
        self.add_contract(function, contract, mark);
        Ok(())
    }

    pub(in crate::parse) fn misplaced_contract(&self, start: u32) -> Box<Error> {
        self.error(Span::token(start + 1), "a contract must come just before a function")
    }

    /// Reads a contract, which may be in several comments.
    pub(super) fn contract(&mut self) -> Result<Contract> {
        self.expect(Tok::AnnotationOpen)?;
        let (start, span) = (self.at, self.here());
        let is_statement = self.logic.site.function.is_none();
        let mut contract = Contract {
            behaviors: vec![behavior(None, span)],
            terminates: None,
            decreases: None,
            complete: Vec::new(),
            disjoint: Vec::new(),
            for_behaviors: if is_statement { self.for_behaviors()? } else { Vec::new() },
            unmodelled: Vec::new(),
            span,
        };
        let mut listed = Vec::new();
        loop {
            self.contract_clause(&mut contract, &mut listed)?;
            contract.span = self.span_from(start);
            if self.eat(Tok::AnnotationClose) {
                if !self.at_more_contract() {
                    break;
                }
                self.bump();
            }
        }
        for Listed { is_complete, names, span } in listed {
            let all = &contract.behaviors;
            let find = |&(name, span): &(Name, Span)| {
                all.iter().position(|it| it.name == Some(name)).ok_or_else(|| {
                    self.error(
                        span,
                        format!("this contract has no behaviour `{}`", &self.program[name]),
                    )
                })
            };
            let behaviors: Vec<_> = match names.is_empty() {
                true => (1..all.len()).collect(),
                false => names.iter().map(find).collect::<Result<_>>()?,
            };
            if behaviors.is_empty() {
                return Err(self.error(span, "this contract has no named behaviour"));
            }
            let sets = if is_complete { &mut contract.complete } else { &mut contract.disjoint };
            sets.push(BehaviorSet { behaviors, span });
        }
        Ok(contract)
    }

    fn contract_clause(&mut self, contract: &mut Contract, listed: &mut Vec<Listed>) -> Result<()> {
        let (start, usage) = (self.at, self.usage());
        let (keyword, span) = (self.word().to_owned(), self.here());
        if !KEYWORDS.contains(&&keyword[..]) {
            return Err(
                self.expected_keyword("a clause of a contract, such as `requires`", KEYWORDS)
            );
        }
        self.bump();
        let is_statement = self.logic.site.function.is_none();
        let is_taken = contract.behaviors.iter().any(|it| it.name == Some(self.token().name));
        let current = contract.behaviors.last_mut().expect("there is the default behaviour");
        let fault = match &keyword[..] {
            "requires" | "ensures" | "exits" | "breaks" | "continues" | "returns" => None,
            _ if usage != Usage::Assert => Some("cannot have `check` or `admit` before it"),
            "assumes" if current.name.is_none() => Some("can be only in a named behaviour"),
            "terminates" | "decreases" if is_statement => {
                Some("can be only in a function's contract")
            }
            "terminates" if contract.terminates.is_some() => Some("is given twice"),
            "decreases" if contract.decreases.is_some() => Some("is given twice"),
            _ => None,
        };
        if let Some(fault) = fault {
            return Err(self.error(span, format!("`{keyword}` {fault}")));
        }
        match &keyword[..] {
            "requires" => {
                current.requires.push(self.predicate_clause(start, usage, Moment::Before)?)
            }
            "assumes" => {
                current.assumes.push(self.predicate_clause(start, usage, Moment::Before)?)
            }
            "ensures" => {
                current.ensures.push(self.decorated_clause(start, usage, Moment::After)?)
            }
            "exits" => current.exits.push(self.predicate_clause(start, usage, Moment::AtExit)?),
            "assigns" => {
                current.assigns =
                    Some(self.assigns(start, Moment::Frame, current.assigns.take())?)
            }
            "terminates" => {
                contract.terminates = Some(self.predicate_clause(start, usage, Moment::Before)?)
            }
            "decreases" => contract.decreases = Some(self.measure(start, Moment::Before)?),
            "behavior" if is_taken => {
                return Err(
                    self.error(self.here(), "this contract already has a behaviour of this name")
                );
            }
            "behavior" => {
                let name = self.behavior_name()?;
                contract.behaviors.push(behavior(Some(name), self.span_from(start)));
                self.expect(Tok::Colon)?;
            }
            "complete" | "disjoint" => {
                self.expect_word("behaviors")?;
                let name =
                    |parser: &mut Self| Ok((parser.behavior_name()?, Span::token(parser.at - 1)));
                let names = if self.peek().is_word() { self.list(name)? } else { Vec::new() };
                listed.push(Listed {
                    is_complete: keyword == "complete",
                    names,
                    span: self.span_from(start),
                });
                self.expect(Tok::Semicolon)?;
            }
            _ => contract.unmodelled.push(self.skip_unmodelled(start, format!("`{keyword}`"))?),
        }
        Ok(())
    }
}
