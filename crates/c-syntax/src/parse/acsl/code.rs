//! Annotations within a function: assertions, and those of loops and statements.

use super::{Moment, Parser, Result, contract};
use crate::Name;
use crate::acsl::*;
use crate::lex::Tok;
use crate::tree::{Block, StmtId, StmtKind};

/// The hints for Frama-C's own analyses, which say nothing of the program.
#[rustfmt::skip]
const HINTS: &[&str] = &[
    "slice", "impact", "slice_preserve_stmt", "slice_preserve_expr", "slice_preserve_ctrl", "split",
    "dynamic_split", "merge", "slevel", "widen_hints", "subdivide", "taint", "probe",
];

pub(super) struct OpenLoop {
    annotation: Option<LoopAnnotation>,
    /// How many symbols were declared before it.
    pub horizon: usize,
}

#[derive(PartialEq)]
enum Kind {
    Assertion,
    Loop,
    Contract,
}

impl Parser<'_> {
    /// What the annotation that is next is, if one is.
    fn annotation_kind(&self) -> Option<Kind> {
        if self.peek() != Tok::AnnotationOpen {
            return None;
        }
        let mut ahead = 1;
        if self.peek_at(ahead) == Tok::For {
            while self.peek_at(ahead).is_word() || self.peek_at(ahead) == Tok::Comma {
                ahead += 1;
            }
            ahead += 1;
        }
        let keyword = ahead + u32::from(matches!(self.word_at(ahead), "check" | "admit"));
        Some(match self.word_at(keyword) {
            "loop" if self.peek_at(keyword + 1).is_word() || keyword == ahead => Kind::Loop,
            // In `check complete;` the word may be a variable.
            word if keyword > ahead && self.names_a_variable(word) => Kind::Assertion,
            _ if self.at_contract(ahead) => Kind::Contract,
            _ => Kind::Assertion,
        })
    }

    fn names_a_variable(&self, word: &str) -> bool {
        self.program.names.find(word).is_some_and(|name| self.scopes.lookup(name).is_some())
    }

    /// Reads the labels, assertions and ghost code that come next, if any.
    pub(in crate::parse) fn statement_prefixes(
        &mut self,
        statements: &mut Vec<StmtId>,
    ) -> Result<()> {
        loop {
            self.labels(statements)?;
            if self.peek() == Tok::GhostOpen {
                self.ghost_statements(statements)?;
            } else if self.annotation_kind() == Some(Kind::Assertion) {
                self.bump();
                while !self.eat(Tok::AnnotationClose) {
                    self.assertion(statements)?;
                }
            } else {
                return Ok(());
            }
        }
    }

    fn assertion(&mut self, statements: &mut Vec<StmtId>) -> Result<()> {
        let behaviors = self.for_behaviors()?;
        let (start, usage) = (self.at, self.usage());
        let clause = if self.word() == "invariant" && !self.names_a_variable("invariant") {
            let Unmodelled { what, span } =
                self.skip_unmodelled(start, "`invariant` outside a loop's annotation".into())?;
            let predicate = self.gap(what, Type::Boolean, span);
            Clause { behaviors, ..Clause::plain(usage, predicate, span) }
        } else if usage != Usage::Assert || self.eat_word("assert") {
            Clause { behaviors, ..self.decorated_clause(start, usage, Moment::InCode)? }
        } else if self.eat_word("assumed") {
            Clause { behaviors, ..self.assumed_clause(start)? }
        } else if self.at_data_invariant() {
            return self.data_invariant();
        } else if HINTS.contains(&self.word()) {
            return self.skip_clause();
        } else if self.word() == "calls" || self.at_extension() {
            let skipped = self.skip_unmodelled(start, format!("`{}`", self.word()))?;
            self.program.acsl.unmodelled.push(skipped);
            return Ok(());
        } else {
            let known =
                [&["assert", "check", "admit", "assumed", "loop", "ghost"], contract::KEYWORDS]
                    .concat();
            let mut error =
                self.expected_keyword("`assert`, or another annotation of a statement", &known);
            if known.contains(&self.word()) {
                error.help = Some("start a new comment for it".into());
            } else if super::declaration::KEYWORDS.contains(&self.word()) {
                error.help = Some("a logic declaration must be outside any function".into());
            }
            return Err(error);
        };
        let statement = self.add_statement(StmtKind::Empty, clause.span);
        self.program.acsl.assertions.insert(statement, clause);
        statements.push(statement);
        Ok(())
    }

    /// Whether a keyword such as `\eva::split` is next.
    pub(super) fn at_extension(&self) -> bool {
        self.peek() == Tok::Builtin && self.at_qualified_name()
    }

    /// Skips the annotation of the loop that follows, and gives its first token. It is read once
    /// the variables of a `for` are declared.
    pub(in crate::parse) fn skip_loop_annotation(&mut self) -> Result<Option<u32>> {
        let start = self.at;
        while self.annotation_kind() == Some(Kind::Loop) {
            self.skip_annotation()?;
        }
        if self.at > start && !matches!(self.peek(), Tok::While | Tok::Do | Tok::For) {
            let message = "a loop annotation must come just before `for`, `while` or `do`";
            return Err(self.error(crate::Span::token(start + 1), message));
        }
        Ok((self.at > start).then_some(start))
    }

    pub(in crate::parse) fn enter_loop(&mut self, annotation: Option<u32>) -> Result<()> {
        self.logic.loops.push(OpenLoop { annotation: None, horizon: self.program.symbols.len() });
        let Some(start) = annotation else { return Ok(()) };
        let mut annotation = LoopAnnotation::default();
        self.revisit(start, |parser| {
            while parser.eat(Tok::AnnotationOpen) {
                let mut behaviors = Vec::new();
                while !parser.eat(Tok::AnnotationClose) {
                    if parser.peek() == Tok::For {
                        behaviors = parser.for_behaviors()?;
                    }
                    parser.loop_clause(&mut annotation, behaviors.clone())?;
                }
            }
            Ok(())
        })?;
        self.logic.loops.last_mut().expect("it was pushed above").annotation = Some(annotation);
        Ok(())
    }

    pub(in crate::parse) fn leave_loop(&mut self, statement: StmtId) {
        if let Some(annotation) = self.logic.loops.pop().and_then(|open| open.annotation) {
            self.program.acsl.loops.insert(statement, annotation);
        }
    }

    fn loop_clause(&mut self, annotation: &mut LoopAnnotation, behaviors: Vec<Name>) -> Result<()> {
        let (start, usage) = (self.at, self.usage());
        if !self.eat_word("loop") {
            return Err(self.expected_keyword("`loop`", &["loop"]));
        }
        if self.eat_word("invariant") {
            let clause = self.predicate_clause(start, usage, Moment::InCode)?;
            annotation.invariants.push(Clause { behaviors, ..clause });
        } else if usage != Usage::Assert {
            return Err(self.expected_keyword("`invariant`", &["invariant"]));
        } else if self.eat_word("assigns") {
            let earlier = annotation.assigns.iter().position(|it| it.behaviors == behaviors);
            let earlier = earlier.map(|index| annotation.assigns.remove(index));
            let assigns = self.assigns(start, Moment::InCode, earlier)?;
            annotation.assigns.push(Assigns { behaviors, ..assigns });
        } else if self.eat_word("variant") {
            if annotation.variant.is_some() {
                let message = "this loop already has a variant".into();
                let help = "for a lexicographic one, write `loop variant a, b;`";
                return Err(self.error_with_help(self.span_from(start), message, help));
            }
            annotation.variant = Some(self.measure(start, Moment::InCode)?);
        } else if matches!(self.word(), "allocates" | "frees") {
            annotation
                .unmodelled
                .push(self.skip_unmodelled(start, format!("`loop {}`", self.word()))?);
        } else if matches!(self.word(), "pragma" | "unroll" | "unfold" | "widen_hints")
            || self.at_extension()
        {
            self.skip_clause()?;
        } else {
            let known = ["invariant", "assigns", "variant"];
            return Err(self.expected_keyword("`invariant`, `assigns` or `variant`", &known));
        }
        Ok(())
    }

    pub(in crate::parse) fn statement_with_contract(&mut self) -> Result<StmtId> {
        let contract = self.contract()?;
        let (start, outer) = (self.at, self.logic.behaviors.len());
        self.logic.behaviors.extend(contract.behaviors.iter().filter_map(|behavior| behavior.name));
        let mut statements = Vec::new();
        if self.at_declaration()? {
            self.declaration(&mut statements)?;
        } else {
            statements.push(self.nested(Self::substatement)?);
        }
        self.logic.behaviors.truncate(outer);
        let block = StmtKind::Block(Block { statements, locals: Vec::new() });
        let statement = self.add_statement(block, self.span_from(start));
        self.program.acsl.statement_contracts.insert(statement, contract);
        Ok(statement)
    }
}
