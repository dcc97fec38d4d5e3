//! The residual program: the source with its assumptions and results written in.

use std::collections::BTreeSet;
use std::ops::Range;

use quod_ir::{AssumptionId, CheckId, CheckKind, FileId, Program, SpanId};
use quod_ledger::{Residue, Status};

use crate::syntax::{File, Span, Statement, StatementKind as S};
use crate::{Language, parse};

struct Residual<'a> {
    file: &'a File,
    residue: Residue<'a>,
    expressed: BTreeSet<AssumptionId>,
    /// Bytes to replace. Of those at one place, the earlier comes first.
    edits: Vec<(Range<usize>, String)>,
}

/// An automaton has no place for either, and gets only the summary.
pub fn residual(language: Language, program: &Program, statuses: &[(CheckId, Status)]) -> String {
    let text = &program.sources.files[FileId(0)].text;
    let file =
        (language == Language::While).then(|| parse::file(text).ok()).flatten().unwrap_or_default();
    let residue = Residue::new(program, statuses, |name| text.contains(&counter(name)));
    let stated = program.assumptions.iter().filter(|(_, it)| it.compromise.is_none());
    let expressed = stated.map(|(id, _)| id).collect();
    let mut residual = Residual { file: &file, residue, expressed, edits: Vec::new() };
    // A counter is a global, which a `modifies` would have to list.
    if file.routines().all(|routine| routine.specification.modifies.is_none()) {
        file.routines().flat_map(|it| &it.body).for_each(|it| residual.count_rounds(it));
    }
    for routine in file.routines() {
        routine
            .specification
            .ensures
            .iter()
            .for_each(|it| residual.decorate(CheckKind::Ensures, it.span));
        routine.body.iter().flat_map(all_within).for_each(|statement| {
            if let S::Assert(formula) = &statement.kind {
                residual.decorate(CheckKind::Assert, formula.span);
            }
        });
    }
    let lines = residual.residue.summary().into_iter();
    let mut output: String =
        lines.map(|line| format!("// {}\n", line.replace(char::is_control, " "))).collect();
    residual.edits.sort_by_key(|(range, _)| range.start);
    let mut done = 0;
    for (range, new) in &residual.edits {
        output.extend([&text[done..range.start], new]);
        done = range.end;
    }
    (output + &text[done..]).replace("\r\n", "\n")
}

fn counter(assumption: &str) -> String {
    format!("{assumption}_rounds")
}

/// The statement and all that it holds.
fn all_within(statement: &Statement) -> Vec<&Statement> {
    std::iter::once(statement).chain(parts(statement).into_iter().flat_map(all_within)).collect()
}

fn parts(statement: &Statement) -> Vec<&Statement> {
    match &statement.kind {
        S::Block(parts) | S::Choose(parts) => parts.iter().collect(),
        S::If { arms, otherwise } => {
            arms.iter().map(|arm| &arm.1).chain(otherwise.as_deref()).collect()
        }
        S::While(repetition) => vec![&repetition.body],
        _ => Vec::new(),
    }
}

impl Residual<'_> {
    fn is_at(&self, id: SpanId, span: Span) -> bool {
        let at = self.residue.program.sources.spans[id];
        (at.line, at.column, at.end_line, at.end_column)
            == (span.start.line, span.start.column, span.end.line, span.end.column)
    }

    fn insert(&mut self, offset: u32, text: String) {
        self.edits.push((offset as usize..offset as usize, text));
    }

    fn count_rounds(&mut self, statement: &Statement) {
        let (program, mut bounds) = (self.residue.program, Vec::new());
        // A call could run the same loop again, and a tableau says nothing of the counter.
        let has_call = all_within(statement).iter().any(|it| matches!(it.kind, S::Call(_)));
        let statements = self.file.routines().flat_map(|it| &it.body).flat_map(all_within);
        if let S::While(repetition) = &statement.kind
            && !has_call
            && !{ statements }.any(|it| matches!(it.kind, S::Midcondition(_)))
        {
            for (&id, name) in &self.residue.names {
                let assumption = &program.assumptions[id];
                let rounds = assumption.compromise.and_then(|it| it.rounds());
                let rounds =
                    rounds.filter(|_| self.is_at(assumption.span, repetition.condition.span));
                bounds
                    .extend(rounds.map(|rounds| (id, name.clone(), rounds, repetition.body.span)));
            }
        }
        for (id, name, rounds, body) in &bounds {
            let counter = counter(name);
            self.insert(statement.span.start.offset, format!("{{ {counter} := 0; "));
            let counting =
                format!("{{ assumed {counter} < {rounds} as {name}; {counter} := {counter} + 1; ");
            self.insert(body.start.offset, counting);
            self.expressed.insert(*id);
        }
        parts(statement).into_iter().for_each(|part| self.count_rounds(part));
        self.insert(statement.span.end.offset, " } }".repeat(bounds.len()));
    }

    fn decorate(&mut self, kind: CheckKind, formula: Span) {
        let mut checks = self.residue.program.checks.iter();
        let Some((check, _)) =
            checks.find(|(_, it)| it.kind == kind && self.is_at(it.span, formula))
        else {
            return;
        };
        let results = self.residue.results(check, |id| self.expressed.contains(&id));
        let sets: Vec<_> =
            results.iter().map(|names| format!("{{{}}}", names.join(", "))).collect();
        if sets.is_empty() {
            return;
        }
        let (text, new) = (
            &self.residue.program.sources.files[FileId(0)].text,
            format!("verified {}", sets.join(", ")),
        );
        match self.file.decorations.iter().find(|it| it.formula == formula) {
            Some(old) => {
                self.edits.push((old.span.start.offset as usize..old.span.end.offset as usize, new))
            }
            None => {
                // The formula's own span may start after a parenthesis.
                let before = text[..formula.start.offset as usize]
                    .trim_end_matches(|c: char| c == '(' || c.is_whitespace());
                if before.ends_with(kind.name()) {
                    self.insert(before.len() as u32, format!(" {new}"));
                }
            }
        }
    }
}
