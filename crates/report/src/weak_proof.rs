//! Shows the checks that do not follow from the annotations as they are written.

use std::collections::BTreeMap;

use annotate_snippets::Level;

use crate::model::{Check, Diagnosis, Inferred, Reason};
use crate::printable::counted;
use crate::text::{list, searched};
use crate::{Detail, Diagnostic, Excerpt};

/// How many values of a state are shown in brief.
const VALUES: usize = 16;

pub(crate) fn open(
    check: &Check,
    found: &Diagnosis,
    reason: &Reason,
    detail: Detail,
) -> Diagnostic {
    let mut shown =
        Diagnostic::new(Level::WARNING.with_name("open"), &found.summary).code(check.kind);
    if !found.conjunct.as_ref().is_some_and(|it| check.place.contains(&it.place)) {
        shown = shown.at(Excerpt::from(&check.place));
    }
    let parts = [(&found.conjunct, "not proved"), (&found.inner, "this part of it")];
    for (part, label) in parts {
        shown = shown.at(part.as_ref().map(|part| Excerpt::labelled(&part.place, label)));
    }
    let state = found.state_line(detail.limit(VALUES));
    shown
        .note("state (possibly unreachable)", state)
        .note("note", [found.verdict])
        .note("also", &reason.obstacles)
        .note("searched", searched(reason))
        .note("help", &reason.advice)
}

/// One note for each loop, or set of loops, where Quod supplied what the annotations lack.
pub(crate) fn supplied(
    checks: &[&Check],
    inferred: &[Inferred],
    detail: Detail,
) -> Vec<Diagnostic> {
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for &check in checks {
        if let Some(supplied) = &check.supplied {
            let loops: Vec<_> = supplied.loops.iter().map(|it| (&it.file, it.line)).collect();
            groups.entry(loops).or_default().push((check, supplied));
        }
    }
    let notes = groups.into_values().map(|group| {
        let (checks, supplied): (Vec<_>, Vec<_>) = group.into_iter().unzip();
        let title = format!("{}, to prove {}", supplied[0].text, counted(checks.len(), "check"));
        let diagnosis = checks.iter().find_map(|check| check.diagnosis.as_ref());
        let loops = &supplied[0].loops;
        let used = inferred.iter().filter(|it| loops.contains(&it.place));
        let used = used.flat_map(|it| {
            let line =
                if loops.len() > 1 { format!("line {}: ", it.place.line) } else { String::new() };
            it.needed.iter().map(move |clause| format!("{line}{clause}"))
        });
        Diagnostic::new(Level::NOTE, title)
            .at(loops.first().map(Excerpt::from))
            .note("inferred", used)
            .note("at", list(&checks, detail))
            .note("as written", diagnosis.map(|found| &found.summary))
            .help("the program is right here; `quod infer` writes what the annotations lack")
    });
    notes.collect()
}
