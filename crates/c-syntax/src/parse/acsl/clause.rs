//! The clauses that contracts, loops and assertions share.

use super::{Moment, Parser, Result, Value, Wanted};
use crate::Name;
use crate::acsl::*;
use crate::lex::Tok;

impl Parser<'_> {
    /// Reads `check` or `admit`, if one is next.
    pub(super) fn usage(&mut self) -> Usage {
        if self.eat_word("check") {
            Usage::Check
        } else if self.eat_word("admit") {
            Usage::Admit
        } else {
            Usage::Assert
        }
    }

    /// Reads `for a, b:`, if it is next.
    pub(super) fn for_behaviors(&mut self) -> Result<Vec<Name>> {
        if !self.eat(Tok::For) {
            return Ok(Vec::new());
        }
        let names = self.list(|parser| {
            let (name, span) = (parser.token().name, parser.here());
            parser.behavior_name()?;
            let contract = parser.logic.function.and_then(|it| parser.contract_so_far(it));
            let mut own = contract.iter().flat_map(|contract| &contract.behaviors);
            if parser.logic.behaviors.contains(&name) || own.any(|it| it.name == Some(name)) {
                return Ok(name);
            }
            Err(parser
                .error(span, format!("there is no behaviour `{}` here", &parser.program[name])))
        })?;
        self.expect(Tok::Colon).and(Ok(names))
    }

    pub(super) fn behavior_name(&mut self) -> Result<Name> {
        let name = self.token().name;
        if !self.peek().is_word() {
            return Err(self.expected("the name of a behaviour"));
        }
        self.bump();
        Ok(name)
    }

    /// Reads what follows the keyword of a clause that started at `start`.
    pub(super) fn predicate_clause(
        &mut self,
        start: u32,
        usage: Usage,
        moment: Moment,
    ) -> Result<Clause> {
        self.logic.site.moment = moment;
        let (names, predicate) = (self.names(), self.predicate()?);
        let span = self.span_from(start);
        self.expect(Tok::Semicolon)?;
        Ok(Clause { names, ..Clause::plain(usage, predicate, span) })
    }

    /// As [`Self::predicate_clause`], for a check that may be decorated with its results.
    pub(super) fn decorated_clause(
        &mut self,
        start: u32,
        usage: Usage,
        moment: Moment,
    ) -> Result<Clause> {
        let mut verified = Vec::new();
        if usage != Usage::Admit && self.peek_at(1) == Tok::LBrace && self.eat_word("verified") {
            verified = self.list(|parser| {
                parser.expect(Tok::LBrace)?;
                let is_empty = parser.peek() == Tok::RBrace;
                let names = if is_empty { Vec::new() } else { parser.list(Self::identifier)? };
                parser.expect(Tok::RBrace).and(Ok(names))
            })?;
        }
        Ok(Clause { verified, ..self.predicate_clause(start, usage, moment)? })
    }

    /// Reads what follows `assumed`.
    pub(super) fn assumed_clause(&mut self, start: u32) -> Result<Clause> {
        self.logic.site.moment = Moment::InCode;
        let (predicate, span) = (self.predicate()?, self.span_from(start));
        if !self.eat_word("as") {
            let mut error = self.expected("`as`");
            error.help = Some("an assumption is written `assumed P as NAME;`".into());
            return Err(error);
        }
        let assumed_as = Some(self.identifier()?);
        self.expect(Tok::Semicolon)?;
        Ok(Clause { assumed_as, ..Clause::plain(Usage::Check, predicate, span) })
    }

    /// Reads `\nothing`, or a list of sets of places.
    pub(super) fn locations(&mut self) -> Result<Vec<(State, Region)>> {
        let regions = self.list(|parser| {
            parser.names();
            if parser.eat_word("\\nothing") {
                return Ok(Vec::new());
            }
            match parser.term_for(Wanted::Places)? {
                Value::Term(term) if parser.is_result(term) => Ok(Vec::new()),
                places => parser.regions(places),
            }
        })?;
        Ok(regions.concat())
    }

    fn is_result(&self, mut term: TermId) -> bool {
        while let TermKind::Field { base, .. } = self.program[term].kind {
            term = base;
        }
        matches!(self.program[term].kind, TermKind::Result | TermKind::ExitStatus)
            || self.program.sources.spelling(self.program[term].span.first) == b"\\result"
                && self.gap_among(&[term]).is_some()
                && self.program[term].span.first == self.program[term].span.last
    }

    /// Reads what follows `assigns`, and joins it to the earlier clauses.
    pub(super) fn assigns(
        &mut self,
        start: u32,
        moment: Moment,
        earlier: Option<Assigns>,
    ) -> Result<Assigns> {
        self.logic.site.moment = moment;
        let names = self.names();
        let regions = self.locations()?;
        let span = self.span_from(start);
        if self.eat_word("\\from") {
            self.list(|parser| {
                parser.names();
                if parser.eat_word("\\nothing") {
                    Ok(())
                } else {
                    parser.term_for(Wanted::Places).map(drop)
                }
            })?;
            if self.eat(Tok::Assign) {
                self.term()?;
                let what = "the value in an `assigns` clause".into();
                self.program.acsl.unmodelled.push(Unmodelled { what, span });
            }
        }
        self.expect(Tok::Semicolon)?;
        let mut all =
            earlier.unwrap_or(Assigns { names, behaviors: Vec::new(), regions: Vec::new(), span });
        // A parameter is the function's own copy.
        let is_seen = |region: &Region| !matches!(self.root(region.place), TermKind::Parameter(_));
        all.regions.extend(regions.into_iter().map(|(_, region)| region).filter(is_seen));
        Ok(all)
    }

    /// Reads what follows `decreases` or `loop variant`.
    pub(super) fn measure(&mut self, start: u32, moment: Moment) -> Result<Measure> {
        self.logic.site.moment = moment;
        let names = self.names();
        let is_tuple = self.peek() == Tok::LParen
            && !self.at_logic_type(1)
            && self.revisit(self.at, |it| it.skip_group().map(|()| it.peek() == Tok::Semicolon))?;
        let terms = |parser: &mut Self| parser.list(Self::term);
        let values = if is_tuple { self.parenthesized(terms)? } else { terms(self)? };
        let terms = if self.eat(Tok::For) {
            self.identifier()?;
            vec![self.gap(
                "a measure with its own order (`for`)",
                Type::Integer,
                self.span_from(start),
            )]
        } else {
            values
                .into_iter()
                .map(|value| self.converted(value, Type::Integer))
                .collect::<Result<_>>()?
        };
        let span = self.span_from(start);
        self.expect(Tok::Semicolon)?;
        Ok(Measure { names, terms, span })
    }
}
