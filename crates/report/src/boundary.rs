//! The lines of the text report that say what its verdict does not cover.

use std::collections::BTreeMap;

use quod_ledger::Verdict;

use crate::model::{Certified, LedgerUse, Status, Trusted};
use crate::printable::counted;
use crate::text::names;
use crate::{Detail, Report};

impl Report<'_> {
    /// Each line has a heading.
    pub(crate) fn boundary(&self, detail: Detail) -> Vec<(&'static str, String)> {
        let mut by_kind: BTreeMap<_, Vec<_>> = BTreeMap::new();
        let (entries, others): (Vec<_>, Vec<_>) =
            self.trusted.iter().partition(|item| entry_named_by(item).is_some());
        let is_merged = entries.len() > 1 && detail == Detail::Brief;
        for item in others.into_iter().chain(entries.iter().copied().filter(|_| !is_merged)) {
            by_kind.entry(item.kind).or_default().push(item.text);
        }
        let trusted = by_kind.iter().map(|(kind, items)| {
            ("trusted", format!("{}: {}", trusted_heading(kind), names(items, detail)))
        });
        let mut lines: Vec<_> = trusted.collect();
        lines.extend(is_merged.then(|| ("trusted", entry_states(&entries))));
        if let Some(Certified { directory, certified, uncertified }) = &self.certificate {
            let (shown, all) = (certified.len(), certified.len() + uncertified.len());
            let text =
                format!("{directory} shows {shown} of the {all} proved; `quod recheck` checks it");
            lines.push(("certificate", text));
        }
        if let Some(LedgerUse { file, resumed, dropped }) = &self.ledger {
            let mut line = format!("{file}: resumed the results of {}", counted(*resumed, "check"));
            if *dropped > 0 {
                line +=
                    &format!("; dropped those of {dropped}, whose code or options have changed");
            }
            lines.push(("ledger", line));
        }
        if let Some(model) = &self.model {
            return [lines, model.lines(detail)].concat();
        }
        if !self.unreached.is_empty() {
            lines.push(("not reached", names(self.unreached, detail)));
        }
        for entry in self.correctness.iter().filter(|entry| !entry.gaps.is_empty()) {
            let reasons: Vec<_> = entry.gaps.iter().map(|gap| &gap.reason).collect();
            lines.push(("partial", format!("{}: {}", entry.function, names(&reasons, detail))));
        }
        let has_lemmas = self.checks.iter().any(|check| check.kind == "lemma");
        let mut scope = match (self.entries.is_empty(), has_lemmas) {
            (true, false) => return lines,
            (true, true) => "lemmas".into(),
            (false, true) => names(&self.entries, detail) + " and lemmas",
            (false, false) => names(&self.entries, detail),
        };
        scope += &format!(" on {}", self.target);
        if self.as_written {
            scope += ", as written";
        }
        scope.extend(self.extent(detail).map(|extent| format!("; {extent}")));
        lines.push(("checked", scope));
        lines
    }

    /// Whether correctness is partial or total, if anything may be correct.
    fn extent(&self, detail: Detail) -> Option<String> {
        self.checks.iter().find(|check| !matches!(check.status, Status::Refuted { .. }))?;
        let total = self.correctness.iter().filter(|entry| entry.gaps.is_empty());
        let total: Vec<_> = total.map(|entry| entry.function).collect();
        let claim = match self.verdict {
            Verdict::Proved => "correctness is total",
            Verdict::Refuted | Verdict::Open => "termination is proved",
        };
        Some(match total.len() {
            _ if self.entries.is_empty() => return None,
            0 if self.correctness.is_empty() => {
                "correctness is partial (termination is not checked)".into()
            }
            0 => "correctness is partial (termination is not proved)".into(),
            all if all == self.entries.len() => claim.into(),
            _ => format!("{claim} for {}; elsewhere correctness is partial", names(&total, detail)),
        })
    }
}

/// The function whose starting state `item` describes.
fn entry_named_by<'a>(item: &Trusted<'a>) -> Option<&'a str> {
    item.text.split('`').nth(1).filter(|_| item.kind == "entry-state")
}

/// One sentence for all entries, in place of nearly the same one for each.
fn entry_states(items: &[&Trusted]) -> String {
    let functions: Vec<_> = items.iter().filter_map(|item| entry_named_by(item)).collect();
    let functions = names(&functions, Detail::Brief);
    let mut text =
        format!("entry state: the parameters and mutable globals of {functions} hold any value");
    for (ending, plural) in [
        (" that its precondition allows", " that their preconditions allow"),
        (", and its pointers are aligned", ", and their pointers are aligned"),
    ] {
        text.extend(items.iter().any(|item| item.text.contains(ending)).then_some(plural));
    }
    text
}

pub(crate) fn trusted_heading(kind: &str) -> &str {
    match kind {
        "no-body" => "functions with no body",
        "undefined-object" => "objects that are never defined",
        "assume" => "assumed",
        "axiom" => "axioms",
        "verified" => "results that the source states",
        "contract" => "contracts",
        "switched-off" => "kinds that are switched off",
        "entry-state" => "entry state",
        "fixed-address" => "fixed addresses",
        "volatile" => "volatile reads",
        _ => kind,
    }
}
