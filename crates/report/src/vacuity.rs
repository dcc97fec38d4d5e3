//! Warns of proofs that say nothing.

use annotate_snippets::Level;
use quod_ledger::{Contradictory, Vacuity};

use crate::model::Warning;
use crate::source::Places;
use crate::{Diagnostic, Excerpt};

/// How many of the clauses get a snippet.
const SNIPPETS: usize = 6;

pub(crate) fn describe<'a>(places: &Places<'a>, vacuity: &Vacuity) -> Warning<'a> {
    let (kind, subject, advice) = match vacuity.source {
        Contradictory::Precondition => (
            "contradictory-precondition",
            "the precondition is",
            "no call can meet it; correct or remove a clause",
        ),
        Contradictory::Axioms => (
            "contradictory-axioms",
            "the axioms are",
            "anything follows from them; correct one, or make it a lemma to have it checked",
        ),
        Contradictory::Assumption => (
            "contradictory-assumption",
            "an assumption is",
            "no execution gets past it; correct or remove it",
        ),
    };
    let clauses: Vec<_> = vacuity.spans.iter().map(|&span| places.quote(span)).collect();
    let dead_code = vacuity.dead_code.map(|span| places.quote(span));
    let mut text = format!("{subject} contradictory, so what is proved from there on is vacuous");
    if let Some(dead) = &dead_code {
        text += &format!(", and the code at {} is dead", dead.place.file_and_line());
    }
    let place = clauses.first().or(dead_code.as_ref()).map(|quote| quote.place.clone());
    Warning { kind, place, text, clauses, dead_code, advice }
}

pub(crate) fn diagnostic(warning: &Warning) -> Diagnostic {
    let label = if warning.clauses.len() == 1 { "cannot hold" } else { "these cannot all hold" };
    let clauses = warning.clauses.iter().take(SNIPPETS).map(|clause| (clause, label));
    let marks = clauses.chain(warning.dead_code.iter().map(|dead| (dead, "never reached")));
    let start = Diagnostic::new(Level::WARNING, &warning.text).code("vacuous");
    let shown =
        marks.fold(start, |shown, (it, label)| shown.at(Excerpt::labelled(&it.place, label)));
    let rest = warning.clauses.iter().skip(SNIPPETS).map(|clause| clause.place.to_string());
    shown.note("and", rest).help(warning.advice)
}
