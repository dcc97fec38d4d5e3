//! The text of a project, or of a run against a baseline: faults first, and then a line for each proof.

use std::collections::BTreeMap;

use annotate_snippets::Level;

use super::{Check, Digest, Proof, Status};
use crate::boundary::trusted_heading;
use crate::text::{headed, names, rest, rows, tally};
use crate::{Colour, Detail, Diagnostic, counted};

/// How many diagnoses, and groups of each status, are shown in brief.
const BLOCKS: usize = 10;

impl Digest {
    pub fn to_text(&self, detail: Detail, colour: Colour) -> String {
        let all = self.distinct();
        let news = |status| all.iter().copied().filter(move |it| it.status == status && !it.known);
        let mut blocks: Vec<_> =
            news(Status::Refuted).filter_map(|it| it.rendered.clone()).collect();
        blocks.extend(self.errors.iter().filter_map(|it| it.rendered.clone()));
        let mut open: Vec<_> = news(Status::Open).collect();
        let diagnosed = open.extract_if(.., |it| it.rendered.is_some()).take(detail.limit(BLOCKS));
        blocks.extend(diagnosed.filter_map(|it| it.rendered.clone()));
        let why = |check: &Check| {
            ["reason", "advice"].map(|it| Vec::from_iter(check.words(it).map(str::to_owned)))
        };
        let assumed = |check: &Check| {
            let (mut texts, mut advice): (Vec<_>, Vec<_>) =
                self.assumed_by(check).map(|it| (it.text.clone(), it.advice.clone())).unzip();
            advice.dedup();
            if let [only] = Vec::from_iter(self.assumed_by(check))[..] {
                texts.extend(crate::text::contract(&only.requires));
            }
            [texts, advice]
        };
        let mut groups = grouped(open, ["open", "undecided", "reason"], why, detail);
        groups.extend(grouped(
            news(Status::Conditional).collect(),
            ["conditional", "proved under assumptions", "assuming"],
            assumed,
            detail,
        ));
        if detail == Detail::Full {
            groups.extend(grouped(
                news(Status::Proved).collect(),
                ["proved", "with no assumption", ""],
                |_| Default::default(),
                detail,
            ));
        }
        blocks.extend(groups.iter().map(|it| it.render(colour)));
        blocks.extend(self.warnings.iter().filter_map(|it| it.rendered.clone()));

        let mut text: String = blocks.iter().map(|block| format!("{block}\n")).collect();
        text.extend(
            self.boundary(detail).iter().map(|(heading, rest)| headed(heading, rest, None, colour)),
        );
        text += &headed(self.verdict.name(), &self.summary(), Some(self.verdict.into()), colour);
        text.extend(
            self.rest.get("answer").and_then(|it| it.as_str()).map(|answer| format!("{answer}\n")),
        );
        text
    }

    /// What the verdict does not cover. Each line has a heading.
    pub(super) fn boundary(&self, detail: Detail) -> Vec<(&'static str, String)> {
        let mut lines =
            Vec::from_iter(self.proofs.iter().map(|it| ("proof", self.line_of(it, detail))));
        let mut by_kind: BTreeMap<_, Vec<_>> = BTreeMap::new();
        self.trusted.iter().for_each(|it| by_kind.entry(&it.kind).or_default().push(&it.text));
        for (kind, mut items) in by_kind {
            items.sort();
            items.dedup();
            let items = match (&**kind, detail) {
                ("entry-state", Detail::Brief) => {
                    format!("as `--verbose` says for {}", counted(items.len(), "function"))
                }
                _ => names(&items, detail),
            };
            lines.push(("trusted", format!("{}: {items}", trusted_heading(kind))));
        }
        lines.extend(
            (!self.unreached.is_empty()).then(|| ("not reached", names(&self.unreached, detail))),
        );
        lines.extend(
            (!self.entries.is_empty()).then(|| {
                ("checked", format!("{} on {}", names(&self.entries, detail), self.target))
            }),
        );
        lines.extend(self.baseline.iter().map(|it| {
            ("baseline", format!("{}, and {} known", counted(it.new, "new finding"), it.known))
        }));
        lines
    }

    fn line_of(&self, proof: &Proof, detail: Detail) -> String {
        let own =
            Vec::from_iter(self.checks.iter().filter(|it| it.proof.as_ref() == Some(&proof.name)));
        let outcome = match &*proof.ending {
            "timeout" if proof.unchecked => "not checked, since time ran out".into(),
            "interrupted" if proof.unchecked => "not checked, since the run was interrupted".into(),
            _ if proof.unchecked => "not checked, because of an error".into(),
            _ => counts(&own),
        };
        let mut line = format!("{}: {outcome}", proof.name);
        line.extend(
            (!proof.unchecked && proof.target != self.target)
                .then(|| format!(" on {}", proof.target)),
        );
        match (proof.unreached.len(), detail) {
            (0, _) => {}
            (count, Detail::Brief) => {
                line += &format!("; {} not reached", counted(count, "function"))
            }
            _ => line += &format!("; not reached: {}", names(&proof.unreached, detail)),
        }
        line + &if proof.cached { " (cached)".into() } else { format!(" ({:.2} s)", proof.seconds) }
    }

    pub(super) fn summary(&self) -> String {
        let mut outcome = match self.distinct() {
            checks if checks.is_empty() && self.is_unchecked() => "nothing was checked".into(),
            checks => counts(&checks),
        };
        outcome.extend(
            (!self.proofs.is_empty())
                .then(|| format!(" in {}", counted(self.proofs.len(), "proof"))),
        );
        let unchecked = self.proofs.iter().filter(|it| it.unchecked).count();
        outcome.extend((unchecked > 0).then(|| format!(", {unchecked} of them not checked")));
        format!("{outcome} ({:.2} s)", self.seconds)
    }
}

fn counts(checks: &[&Check]) -> String {
    match checks {
        [] => "there is nothing to check".into(),
        _ => {
            tally(Status::ALL.map(|status| {
                (checks.iter().filter(|it| it.status == status).count(), status.name())
            }))
        }
    }
}

/// A block for the checks of each `cause` and its advice, the largest first.
fn grouped(
    checks: Vec<&Check>,
    [status, title, heading]: [&'static str; 3],
    cause: impl Fn(&Check) -> [Vec<String>; 2],
    detail: Detail,
) -> Vec<Diagnostic> {
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    checks.into_iter().for_each(|check| groups.entry(cause(check)).or_default().push(check));
    let mut groups = Vec::from_iter(groups);
    groups.sort_by_key(|it| std::cmp::Reverse(it.1.len()));
    let hidden: usize =
        groups.split_off(groups.len().min(detail.limit(BLOCKS))).iter().map(|it| it.1.len()).sum();
    let start = |count| {
        Diagnostic::new(
            Level::WARNING.with_name(status),
            format!("{} {title}", counted(count, "check")),
        )
    };
    let blocks = groups.into_iter().map(|([cause, advice], checks)| {
        let places = rows(&checks, |it| (it.place.to_string(), &it.kind, &it.text), detail);
        start(checks.len()).note(heading, cause).note("at", places).note("help", advice)
    });
    blocks.chain(rest(hidden).map(|_| start(hidden).help("`--verbose` lists these too"))).collect()
}
