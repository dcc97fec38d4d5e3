//! Annotations outside functions: logic functions, predicates, lemmas, axiomatics and types.
//!
//! The signatures of an annotation are read before its bodies, so that they may be mutually
//! recursive.

use super::{Overload, Parser, Result, Site, contract};
use crate::acsl::*;
use crate::lex::Tok;
use crate::{Name, Span};

#[rustfmt::skip]
pub(super) const KEYWORDS: &[&str] = &[
    "logic", "predicate", "inductive", "lemma", "axiom", "axiomatic", "type",
];

/// A declaration whose body is still to be read.
pub(super) struct Heading {
    pub subject: Subject,
    pub labels: Vec<Name>,
    body: u32,
}

#[derive(Clone, Copy)]
pub(super) enum Subject {
    Function(FunctionId),
    Inductive(FunctionId),
    Fact(Name, Span, FactKind),
}

impl Parser<'_> {
    pub(in crate::parse) fn global_annotation(&mut self) -> Result<()> {
        let start = self.at;
        if self.at_more_contract() {
            while self.at_more_contract() {
                self.skip_annotation()?;
            }
            while self.eat(Tok::Extension) {}
            if self.peek().bracket() != 0
                || matches!(self.peek(), Tok::End | Tok::Semicolon | Tok::StaticAssert)
            {
                return Err(self.misplaced_contract(start));
            }
            self.logic.pending_contract = Some(start);
            return self.declaration(&mut Vec::new());
        }
        self.bump();
        let (mark, mut headings) = (self.mark(), Vec::new());
        while self.peek() != Tok::AnnotationClose {
            self.heading(&mut headings)?;
        }
        let span = self.span_from(start + 1);
        self.bump();
        for heading in &headings {
            self.logic.site = Site { labels: heading.labels.clone(), ..Site::default() };
            self.revisit(heading.body, |parser| parser.logic_body(heading.subject))?;
        }
        self.logic.site = Site::default();
        self.settle_labels(&headings, mark)?;
        self.share_declarations(mark, span);
        Ok(())
    }

    fn heading(&mut self, headings: &mut Vec<Heading>) -> Result<()> {
        let (start, usage) = (self.at, self.usage());
        let keyword = self.word().to_owned();
        let what = match (&keyword[..], self.word_at(1)) {
            ("lemma" | "axiom", _) => {
                self.bump();
                return self.fact_heading(keyword == "axiom", usage, headings);
            }
            _ if usage != Usage::Assert => return Err(self.expected_keyword("`lemma`", &["lemma"])),
            ("logic" | "predicate" | "inductive", _) => {
                return self.function_heading(&keyword, headings);
            }
            ("axiomatic", _) => {
                self.bump();
                self.identifier()?;
                self.expect(Tok::LBrace)?;
                while !self.eat(Tok::RBrace) {
                    self.nested(|parser| parser.heading(headings))?;
                }
                return Ok(());
            }
            _ if self.at_data_invariant() => return self.data_invariant(),
            ("type", _) => return self.type_declaration(),
            ("model", _) => {
                let is_field = self.model_names()?;
                if is_field { "a model field" } else { "a model variable" }
            }
            ("volatile", _) => "`volatile`",
            ("import" | "strategy" | "proof", _) => "an extension of Frama-C",
            ("module", _) => {
                while !matches!(self.peek(), Tok::LBrace | Tok::AnnotationClose) {
                    self.bump();
                }
                self.skip_group()?;
                let module = Unmodelled { what: "a module".into(), span: self.span_from(start) };
                self.program.acsl.unmodelled.push(module);
                return Ok(());
            }
            _ if self.at_extension() => "an extension of Frama-C",
            _ => {
                let known = [KEYWORDS, contract::KEYWORDS].concat();
                let mut error = self.expected_keyword("a contract or a logic declaration", &known);
                if matches!(&keyword[..], "assert" | "loop") {
                    error.help = Some("this annotation must be within a function".into());
                } else if contract::KEYWORDS.contains(&&keyword[..]) {
                    error.help = Some("start a new comment for a contract".into());
                }
                return Err(error);
            }
        };
        let skipped = self.skip_unmodelled(start, what.into())?;
        self.program.acsl.unmodelled.push(skipped);
        Ok(())
    }

    pub(super) fn at_data_invariant(&self) -> bool {
        let strength = u32::from(matches!(self.word(), "weak" | "strong"));
        matches!(
            (self.word_at(strength), self.word_at(strength + 1)),
            ("type" | "global", "invariant")
        )
    }

    pub(super) fn data_invariant(&mut self) -> Result<()> {
        let start = self.at;
        _ = self.eat_word("weak") || self.eat_word("strong");
        let what = if self.word() == "type" { "a type invariant" } else { "a global invariant" };
        self.at += 2;
        let (name, _) = self.identifier()?;
        self.declare_unmodelled(name, what);
        let skipped = self.skip_unmodelled(start, what.into())?;
        self.program.acsl.unmodelled.push(skipped);
        Ok(())
    }

    /// Notes the name that a `model` declares, and says whether it is that of a field.
    fn model_names(&mut self) -> Result<bool> {
        self.revisit(self.at + 1, |parser| {
            // To C, the braces after a tag would define it.
            if matches!(parser.peek(), Tok::Struct | Tok::Union) && parser.peek_at(2) == Tok::LBrace
            {
                parser.at += 2;
            } else {
                parser.result_type()?;
            }
            let is_field = parser.eat(Tok::LBrace);
            if is_field {
                let fields = parser.binders()?;
                parser.logic.ghosts.fields.extend(fields.iter().map(|&it| parser.program[it].name));
            } else {
                let (name, _) = parser.identifier()?;
                parser.declare_unmodelled(name, "a model variable");
            }
            Ok(is_field)
        })
    }

    pub(super) fn declare_unmodelled(&mut self, name: Name, what: &'static str) {
        self.logic.functions.entry(name).or_default().push(Overload::Unmodelled(what));
    }

    /// Reads the labels and type variables after a name. `None` if it has type variables.
    fn label_binders(&mut self) -> Result<Option<Vec<Name>>> {
        let is_polymorphic = self.skip_type_arguments()?;
        let mut labels = Vec::new();
        if self.peek() == Tok::LBrace && self.peek_at(1) == Tok::Identifier {
            self.bump();
            for (name, span) in self.list(Self::identifier)? {
                if labels.contains(&name) {
                    return Err(self.error(span, "this label is listed twice"));
                }
                labels.push(name);
            }
            self.expect(Tok::RBrace)?;
        }
        Ok((!self.skip_type_arguments()? && !is_polymorphic).then_some(labels))
    }

    fn fact_heading(
        &mut self,
        is_axiom: bool,
        usage: Usage,
        headings: &mut Vec<Heading>,
    ) -> Result<()> {
        let ((name, span), labels) = (self.identifier()?, self.label_binders()?);
        self.expect(Tok::Colon)?;
        let kind = match usage {
            Usage::Assert if !is_axiom => FactKind::Lemma,
            Usage::Check => FactKind::CheckLemma,
            _ => FactKind::Axiom,
        };
        match labels {
            Some(labels) => headings.push(Heading {
                subject: Subject::Fact(name, span, kind),
                labels,
                body: self.at,
            }),
            None => {
                let predicate = self.gap("polymorphism", Type::Boolean, span);
                self.program.acsl.facts.push(Fact { name, span, kind, labels: 0, predicate });
            }
        }
        self.skip_body();
        Ok(())
    }

    /// Skips to the next declaration. A fault on the way is for the reading of the body to report.
    fn skip_body(&mut self) {
        if self.skip_clause().is_err() {
            while !matches!(self.peek(), Tok::AnnotationClose | Tok::End) {
                self.bump();
            }
        }
    }

    /// The name of the polymorphic function that is declared next, if one is. Its result may be of
    /// a type that is declared only after that name.
    fn polymorphic_name(&mut self) -> Result<Option<Name>> {
        self.revisit(self.at, |parser| {
            let mut name = None;
            while parser.peek().is_word() || matches!(parser.peek(), Tok::Star | Tok::Builtin) {
                let word = parser.token().name;
                parser.bump();
                name = parser.label_binders()?.is_none().then_some(word);
                if parser.word() == "reads" {
                    break;
                }
            }
            Ok(name)
        })
    }

    fn function_heading(&mut self, keyword: &str, headings: &mut Vec<Heading>) -> Result<()> {
        self.bump();
        let is_inductive = keyword == "inductive";
        if let Some(name) = self.polymorphic_name()? {
            self.declare_unmodelled(name, "polymorphism");
            while is_inductive
                && !matches!((self.peek(), self.peek_at(1)), (Tok::LBrace, Tok::Case | Tok::RBrace))
            {
                self.skip_group()?;
            }
            return if is_inductive { self.skip_group() } else { self.skip_clause() };
        }
        let result = if keyword == "logic" { self.result_type()? } else { Type::Boolean };
        let ((name, span), labels) =
            (self.identifier()?, self.label_binders()?.unwrap_or_default());
        let parameters = match (self.peek(), self.peek_at(1), self.peek_at(2)) {
            (Tok::LParen, Tok::RParen, _) | (Tok::LParen, Tok::Void, Tok::RParen) => {
                self.skip_group().and(Ok(Vec::new()))?
            }
            (Tok::LParen, ..) => self.parenthesized(Self::binders)?,
            _ => Vec::new(),
        };
        let mut types = parameters.iter().map(|&it| self.program[it].ty).chain([result]);
        if let Some(Type::Unmodelled(what)) = types.find(|ty| matches!(ty, Type::Unmodelled(_))) {
            self.declare_unmodelled(name, what);
            return if is_inductive { self.skip_group() } else { self.skip_clause() };
        }
        self.check_new_overload(name, span, &parameters)?;
        // One with no label has one for now; see `settle_labels`.
        let (count, meaning) = (labels.len().max(1) as u32, Meaning::Declared { reads: None });
        let function = LogicFunction { name, span, labels: count, parameters, result, meaning };
        let id = FunctionId::push(&mut self.program.acsl.functions, function);
        self.logic.functions.entry(name).or_default().push(Overload::Function(id));
        let subject = if is_inductive { Subject::Inductive(id) } else { Subject::Function(id) };
        headings.push(Heading { subject, labels, body: self.at });
        if is_inductive {
            return self.skip_group();
        }
        self.skip_body();
        Ok(())
    }

    fn check_new_overload(&self, name: Name, span: Span, parameters: &[BinderId]) -> Result<()> {
        let is_same =
            |(&a, &b): (&BinderId, &BinderId)| match (self.program[a].ty, self.program[b].ty) {
                (Type::C(a), Type::C(b)) => self.is_same_type(a, b),
                (a, b) => a == b,
            };
        for overload in self.logic.functions.get(&name).into_iter().flatten() {
            let &Overload::Function(earlier) = overload else { continue };
            let earlier = &self.program[earlier];
            if earlier.parameters.len() == parameters.len()
                && earlier.parameters.iter().zip(parameters).all(is_same)
            {
                let sources = &self.program.sources;
                let place = sources.locate(earlier.span);
                let help = format!(
                    "the earlier declaration is at {}:{}",
                    sources.path(place.file).display(),
                    place.line
                );
                let message =
                    format!("`{}` is already declared with these parameters", &self.program[name]);
                return Err(self.error_with_help(span, message, &help));
            }
        }
        Ok(())
    }

    fn type_declaration(&mut self) -> Result<()> {
        self.bump();
        let (name, span) = self.identifier()?;
        if self.logic.types.contains_key(&name) {
            return Err(
                self.error(span, format!("the type `{}` is already declared", &self.program[name]))
            );
        }
        let is_polymorphic = self.skip_type_arguments()?;
        let ty = if !is_polymorphic && self.peek() == Tok::Semicolon {
            Type::Abstract(AbstractId::push(&mut self.program.acsl.abstract_types, name))
        } else if self.eat(Tok::Assign) && !is_polymorphic && self.at_logic_type(0) {
            self.cast_type()?
        } else {
            const WHAT: &str = "a sum, record or polymorphic type";
            while self.peek().bracket() >= 0 && !matches!(self.peek(), Tok::Semicolon | Tok::End) {
                if self.peek() == Tok::Identifier {
                    self.declare_unmodelled(self.token().name, WHAT);
                }
                self.skip_group()?;
            }
            Type::Unmodelled(WHAT)
        };
        self.logic.types.insert(name, ty);
        self.expect(Tok::Semicolon)
    }

    fn logic_body(&mut self, subject: Subject) -> Result<()> {
        let (id, meaning) = match subject {
            Subject::Fact(name, span, kind) => {
                let (predicate, labels) = (self.predicate()?, self.logic.site.labels.len() as u32);
                self.program.acsl.facts.push(Fact { name, span, kind, labels, predicate });
                return self.expect(Tok::Semicolon);
            }
            Subject::Inductive(id) => (id, Meaning::Inductive(self.cases(id)?)),
            Subject::Function(id) => {
                let (parameters, result) =
                    (self.program[id].parameters.clone(), self.program[id].result);
                let meaning = self.binding(&parameters, |parser| {
                    let reads = parser.eat_word("reads").then(|| parser.locations()).transpose()?;
                    Ok(match parser.eat(Tok::Assign) {
                        true => Meaning::Defined(parser.term_as(result)?),
                        false => Meaning::Declared { reads },
                    })
                })?;
                self.expect(Tok::Semicolon)?;
                (id, meaning)
            }
        };
        self.program.acsl.functions[id.index()].meaning = meaning;
        Ok(())
    }

    fn cases(&mut self, inductive: FunctionId) -> Result<Vec<Case>> {
        self.expect(Tok::LBrace)?;
        let (mut cases, inherited) = (Vec::new(), self.logic.site.labels.clone());
        while !self.eat(Tok::RBrace) {
            self.expect_word("case")?;
            let (name, span) = self.identifier()?;
            let labels = self.label_binders()?.filter(|labels| !labels.is_empty());
            self.logic.site.labels = labels.unwrap_or_else(|| inherited.clone());
            self.expect(Tok::Colon)?;
            let (predicate, labels) = (self.predicate()?, self.logic.site.labels.len() as u32);
            self.check_conclusion(inductive, predicate)?;
            self.expect(Tok::Semicolon)?;
            cases.push(Case { name, span, labels, predicate });
        }
        Ok(cases)
    }

    fn check_conclusion(&self, inductive: FunctionId, mut term: TermId) -> Result<()> {
        loop {
            term = match self.program[term].kind {
                TermKind::Quantified(Quantifier::Forall, _, rest)
                | TermKind::Binary(Operator::Implies, _, rest)
                | TermKind::Let(_, _, rest) => rest,
                TermKind::Apply { function, .. } if function == inductive => return Ok(()),
                TermKind::Unmodelled(_) => return Ok(()),
                _ => {
                    let name = &self.program[self.program[inductive].name];
                    return Err(self
                        .error(self.program[term].span, format!("a case must conclude `{name}`")));
                }
            };
        }
    }
}
