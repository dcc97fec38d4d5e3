//! What was inferred for each loop, and what is still missing.

use std::collections::BTreeMap;

use annotate_snippets::Level;
use quod_ir::Program;
use quod_ledger::{Finding, Standing};

use crate::model::{Inferred, Missing, Status};
use crate::source::Places;
use crate::{Detail, Diagnostic, Excerpt, Report};

/// How many loops, and clauses of each, are shown in brief.
const LOOPS: usize = 5;
const CLAUSES: usize = 8;

impl<'a> Report<'a> {
    /// `spell` gives an annotation in the program's language, if that has words for it.
    pub fn set_inferred(
        &mut self,
        program: &'a Program,
        findings: &[Finding],
        spell: impl Fn(&quod_ir::Inferred) -> Option<String>,
    ) {
        let (places, mut sites) = (Places::new(&program.sources), BTreeMap::new());
        for Finding { annotation, standing } in findings {
            let procedure = &program.procedures[annotation.procedure];
            let span =
                annotation.head.and_then(|head| procedure.blocks[head].span).or(procedure.span);
            let (Some(span), Some(function), Some(clause)) =
                (span, &procedure.function, spell(annotation))
            else {
                continue;
            };
            let site = sites.entry(program.sources.spans[span]).or_insert_with(|| {
                let (needed, holds, missing) = Default::default();
                Inferred { function, place: places.of(span), needed, holds, missing }
            });
            match *standing {
                Standing::Needed if !site.needed.contains(&clause) => site.needed.push(clause),
                Standing::Holds if !site.holds.contains(&clause) => site.holds.push(clause),
                Standing::Missing(check) if self.is_open(&program.checks[check].name) => {
                    let missing = Missing { clause, check: &program.checks[check].name };
                    if !site.missing.contains(&missing) {
                        site.missing.push(missing);
                    }
                }
                _ => {}
            }
        }
        self.inferred = sites.into_values().collect();
        self.inferred
            .iter_mut()
            .for_each(|it| it.holds.retain(|clause| !it.needed.contains(clause)));
    }

    fn is_open(&self, id: &str) -> bool {
        self.checks.iter().any(|check| check.id == id && matches!(check.status, Status::Open(_)))
    }

    /// A note for each loop that lacks a fact, or whose function has an open check.
    pub(crate) fn unfinished_loops(&self, detail: Detail) -> impl Iterator<Item = Diagnostic> {
        let is_unfinished = |site: &&Inferred| {
            let mut own = self.checks.iter().filter(|check| check.function == site.function);
            !site.missing.is_empty() || own.any(|check| matches!(check.status, Status::Open(_)))
        };
        self.inferred.iter().filter(is_unfinished).take(detail.limit(LOOPS)).map(move |site| {
            let known: Vec<_> = site.needed.iter().chain(&site.holds).cloned().collect();
            let (shown, hidden) = known.split_at(known.len().min(detail.limit(CLAUSES)));
            let missing = site.missing.iter().map(|it| {
                let check = self.checks.iter().find(|check| check.id == it.check);
                let place = check.map(|check| check.place.file_and_line()).unwrap_or_default();
                format!("{}, for the check at {place}", it.clause)
            });
            // Where no guess would have done, all that is known is what the fact must give.
            let unexplained = self.checks.iter().filter_map(|check| {
                let found = check
                    .diagnosis
                    .as_ref()
                    .filter(|it| it.of_loop.as_ref() == Some(&site.place))?;
                let is_explained =
                    self.inferred.iter().flat_map(|it| &it.missing).any(|it| it.check == check.id);
                let goal = found.conjunct.as_ref().map_or(check.text, |it| &it.text);
                (matches!(check.status, Status::Open(_)) && !is_explained).then(|| {
                    format!("an invariant that gives `{goal}` at {}", check.place.file_and_line())
                })
            });
            let missing: Vec<_> = missing.chain(unexplained).take(detail.limit(CLAUSES)).collect();
            let help = "write an invariant that gives what is missing; Quod adds the rest";
            Diagnostic::new(Level::NOTE, "what Quod inferred here is not enough")
                .at(Excerpt::from(&site.place))
                .note("inferred", shown.iter().cloned().chain(crate::text::rest(hidden.len())))
                .note("missing", &missing)
                .note("help", (!missing.is_empty()).then_some(help))
        })
    }
}
