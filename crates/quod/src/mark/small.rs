//! The pieces of While: braces and semicolons do not count, since a midcondition needs more of them.

use quod_while::syntax::{
    Expression, ExpressionKind, Procedure, Span, Statement, StatementKind as S,
};
use quod_while::{Language, parse};

use super::outline::Piece;

struct Outline<'t> {
    tokens: Vec<(&'t str, Span)>,
    pieces: Vec<Piece>,
}

pub fn pieces(language: Language, text: &str) -> Vec<Piece> {
    let tokens = parse::tokens(language, text);
    // The other languages have no annotation to add.
    let Some(file) = parse::file(text).ok().filter(|_| language == Language::While) else {
        return tokens
            .iter()
            .filter(|it| !it.0.is_empty())
            .map(|it| Piece::fixed(it.0, it.1.start.line))
            .collect();
    };
    let mut outline = Outline { tokens, pieces: Vec::new() };
    for function in &file.functions {
        outline.add("", function.span, true).defines = Some(function.name.text.clone());
    }
    for fact in &file.facts {
        outline.add(
            if fact.name.is_some() { "lemma" } else { "axiom" },
            fact.formula.span,
            fact.name.is_some(),
        );
    }
    for procedure in &file.procedures {
        let last = procedure
            .result
            .iter()
            .chain(procedure.parameters.iter().map(|it| &it.name).rev())
            .next();
        outline.add(
            "procedure",
            procedure.name.span.to(last.unwrap_or(&procedure.name).span),
            false,
        );
        outline.routine(procedure, false);
    }
    file.top_level.iter().for_each(|it| outline.routine(it, true));
    outline.pieces
}

impl Outline<'_> {
    fn add(&mut self, keyword: &str, span: Span, may_be_added: bool) -> &mut Piece {
        let rest = &self.tokens[self.tokens.partition_point(|it| it.1.start < span.start)..];
        let words = [keyword]
            .into_iter()
            .chain(rest.iter().take_while(|it| it.1.start < span.end).map(|it| it.0));
        let text = Vec::from_iter(words).join(" ").trim().to_owned();
        self.pieces.push(Piece { may_be_added, ..Piece::fixed(text, span.start.line) });
        self.pieces.last_mut().expect("it was just put in")
    }

    fn each(&mut self, keyword: &str, all: &[Expression], may_be_added: bool) {
        all.iter().for_each(|it| _ = self.add(keyword, it.span, may_be_added));
    }

    fn routine(
        &mut self,
        Procedure { specification, body, span, .. }: &Procedure,
        is_top_level: bool,
    ) {
        self.each("requires", &specification.requires, false);
        // A midcondition that opens the top level is assumed.
        if let Some(Statement { kind: S::Midcondition(first), .. }) = body.first()
            && is_top_level
            && specification.requires.is_empty()
            && !matches!(first.kind, ExpressionKind::Bool(true))
        {
            self.add("requires", first.span, false);
        }
        self.each("ensures", &specification.ensures, false);
        if let Some((names, whole)) = &specification.modifies {
            let names = Vec::from_iter(names.iter().map(|it| &*it.text)).join(" , ");
            self.pieces.push(Piece::fixed(format!("modifies {names}"), whole.start.line));
        }
        self.each("variant", &specification.variant, true);
        body.iter().for_each(|it| self.statement(it));
        self.pieces.push(Piece::fixed("the end", span.end.line));
    }

    fn part(&mut self, statement: &Statement) {
        self.statement(statement);
        self.pieces.push(Piece::fixed("}", statement.span.end.line));
    }

    fn statement(&mut self, Statement { kind, span }: &Statement) {
        match kind {
            S::Skip => {}
            S::Block(inner) => inner.iter().for_each(|it| self.statement(it)),
            S::Midcondition(_) | S::Assert(_) => _ = self.add("", *span, true),
            S::If { arms, otherwise } => {
                for (condition, then) in arms {
                    self.add("if", condition.span, false);
                    self.part(then);
                }
                otherwise.iter().for_each(|it| self.statement(it));
                self.pieces.extend(arms.iter().map(|_| Piece::fixed("}", span.end.line)));
            }
            S::While(inner) => {
                self.add("while", inner.condition.span, false);
                self.each("invariant", &inner.invariants, true);
                self.each("variant", &inner.variant, true);
                self.part(&inner.body);
            }
            S::Choose(choices) => {
                self.pieces
                    .push(Piece::fixed(format!("choose among {}", choices.len()), span.start.line));
                choices.iter().for_each(|it| self.part(it));
            }
            _ => _ = self.add("", *span, false),
        }
    }
}
