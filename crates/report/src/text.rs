//! The report for people: refutations, then what is undecided, then the boundary and the count.

use std::collections::BTreeMap;

use annotate_snippets::Level;
use anstyle::{AnsiColor, Style};
use quod_driver::Ending;
use quod_ir::CheckKind;
use quod_ledger::Verdict;

use crate::json::verdict_name;
use crate::model::*;
use crate::printable::{abridged, counted};
use crate::reason::cause_of_ending;
use crate::{Colour, Diagnostic, printable, refutation, vacuity, weak_proof};

/// How many checks of a group, and names of a list, are shown in brief.
const CHECKS: usize = 10;
const NAMES: usize = 8;
const CODE_WIDTH: usize = 60;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    Brief,
    /// Proved checks are listed too, and no list is cut.
    Full,
}

impl Detail {
    pub(crate) fn limit(self, brief: usize) -> usize {
        if self == Self::Brief { brief } else { usize::MAX }
    }
}

#[derive(Default)]
struct Groups<'r> {
    proved: Vec<&'r Check<'r>>,
    refuted: Vec<(&'r Check<'r>, &'r Counterexample<'r>)>,
    conditional: BTreeMap<&'r [Vec<AssumptionId>], Vec<&'r Check<'r>>>,
    diagnosed: Vec<(&'r Check<'r>, &'r Diagnosis<'r>, &'r Reason)>,
    open: BTreeMap<Reason, Vec<&'r Check<'r>>>,
}

impl Report<'_> {
    pub fn to_text(&self, detail: Detail, colour: Colour) -> String {
        let groups = self.groups();
        let mut blocks = Vec::new();
        if detail == Detail::Full && !groups.proved.is_empty() {
            let title = counted(groups.proved.len(), "check");
            let proved = Diagnostic::new(Level::NOTE.with_name("proved"), title);
            blocks.push(proved.note("at", list(&groups.proved, detail)));
        }
        let refuted = groups.refuted.iter();
        blocks.extend(refuted.map(|(check, found)| refutation::diagnostic(check, found, detail)));
        let (shown, hidden) =
            groups.diagnosed.split_at(groups.diagnosed.len().min(detail.limit(CHECKS)));
        blocks.extend(shown.iter().map(|(c, found, why)| weak_proof::open(c, found, why, detail)));
        if !hidden.is_empty() {
            let reason = "they are not shown to follow from the annotations either".into();
            let advice = Some("`--verbose` gives the diagnosis of each".into());
            let checks: Vec<_> = hidden.iter().map(|(check, ..)| *check).collect();
            blocks.push(open(&Reason { reason, advice, ..Reason::default() }, &checks, detail));
        }
        let conditional = groups.conditional.iter();
        blocks.extend(conditional.map(|(sets, checks)| self.conditional(sets, checks, detail)));
        // One refutation answers a property, so the rest is of no interest.
        if self.ending != Ending::Refutation || detail == Detail::Full {
            blocks.extend(groups.open.iter().map(|(reason, checks)| open(reason, checks, detail)));
        }
        if self.ending != Ending::Refutation {
            blocks.extend(self.unfinished_loops(detail));
        }
        // Where there is no contract or invariant, finding the facts is simply Quod's job.
        let is_claim =
            |it: &Check| CheckKind::ANNOTATIONS.iter().any(|kind| kind.name() == it.kind);
        if detail == Detail::Full || self.checks.iter().any(is_claim) {
            let with_proof = groups.proved.iter().chain(groups.conditional.values().flatten());
            blocks.extend(weak_proof::supplied(
                &with_proof.copied().collect::<Vec<_>>(),
                &self.inferred,
                detail,
            ));
        }
        blocks.extend(self.warnings.iter().map(vacuity::diagnostic));
        blocks.extend(self.testing(detail));

        let mut text: String = blocks.iter().map(|block| block.render(colour) + "\n").collect();
        text.extend(
            self.boundary(detail).iter().map(|(heading, rest)| headed(heading, rest, None, colour)),
        );
        text +=
            &headed(verdict_name(self.verdict), &self.summary(&groups), Some(self.verdict), colour);
        text.extend(self.answer.iter().map(|answer| format!("{answer}\n")));
        text
    }

    /// Only the refutations, for a run that stopped at a failed check.
    pub fn failures_to_text(&self, colour: Colour) -> String {
        let refuted = self.groups().refuted.into_iter();
        refuted
            .map(|(c, found)| refutation::failure(c, found, Detail::Brief).render(colour))
            .collect()
    }

    fn groups(&self) -> Groups<'_> {
        let mut groups = Groups::default();
        let mut checks: Vec<_> = self.checks.iter().collect();
        checks.sort_by_key(|check| (&check.place.file, check.place.line, check.place.column));
        for check in checks {
            match &check.status {
                Status::Proved { .. } => groups.proved.push(check),
                Status::Refuted { counterexample, .. } => {
                    groups.refuted.push((check, counterexample))
                }
                Status::Conditional { assuming, .. } => {
                    groups.conditional.entry(assuming).or_default().push(check)
                }
                // What is wrong with a solver is said once, with all the checks that need it.
                Status::Open(Reason { solver: Some(message), .. }) => {
                    let reason = Reason {
                        reason: message.clone(),
                        solver: Some(message.clone()),
                        ..Reason::default()
                    };
                    groups.open.entry(reason).or_default().push(check)
                }
                Status::Open(reason) => match &check.diagnosis {
                    Some(found) => groups.diagnosed.push((check, found, reason)),
                    None => groups.open.entry(reason.clone()).or_default().push(check),
                },
            }
        }
        // Annotations come first: what is wrong with them often explains the run-time checks.
        groups.diagnosed.sort_by_key(|(_, found, _)| found.conjunct.is_none());
        groups
    }

    fn conditional(
        &self,
        sets: &[Vec<AssumptionId>],
        checks: &[&Check],
        detail: Detail,
    ) -> Diagnostic {
        let what =
            if sets.iter().all(|set| set.len() == 1) { "an assumption" } else { "assumptions" };
        let title = format!("{} proved under {what}", counted(checks.len(), "check"));
        let mut shown = Diagnostic::new(Level::WARNING.with_name("conditional"), title);
        let mut advice = Vec::new();
        for (index, set) in sets.iter().enumerate() {
            let assumptions = set.iter().map(|id| &self.assumptions[id.0]);
            advice.extend(assumptions.clone().map(|assumption| assumption.advice));
            let lines = assumptions.map(Assumption::sentence);
            shown = shown.note(if index == 0 { "assuming" } else { "or assuming" }, lines);
        }
        advice.sort_unstable();
        advice.dedup();
        let only = if let [set] = sets
            && let [id] = &set[..]
        {
            &self.assumptions[id.0].requires[..]
        } else {
            &[]
        };
        shown.note("at", list(checks, detail)).note("contract", contract(only)).note("help", advice)
    }

    fn summary(&self, groups: &Groups) -> String {
        let counts = [
            (groups.refuted.len(), "refuted"),
            (groups.open.values().map(Vec::len).sum::<usize>() + groups.diagnosed.len(), "open"),
            (groups.conditional.values().map(Vec::len).sum(), "conditional"),
            (groups.proved.len(), "proved"),
        ];
        let outcome = match (self.checks.len(), self.verdict) {
            (0, Verdict::Proved) => "there is nothing to check".into(),
            (0, _) => format!("{} before the program was read", cause_of_ending(self.ending).0),
            _ => tally(counts),
        };
        let warnings = match self.warnings.len() {
            0 => String::new(),
            count => format!(", with {}", counted(count, "warning")),
        };
        format!("{outcome}{warnings} ({:.2} s)", self.seconds)
    }
}

fn open(reason: &Reason, checks: &[&Check], detail: Detail) -> Diagnostic {
    let want = if reason.solver.is_some() { " for want of a solver" } else { "" };
    let title = format!("{} undecided{want}", counted(checks.len(), "check"));
    Diagnostic::new(Level::WARNING.with_name("open"), title)
        .note("reason", [&reason.reason])
        .note("searched", searched(reason))
        .note("at", list(checks, detail))
        .note("help", &reason.advice)
}

/// The comment to put before a function.
pub(crate) fn contract(lines: &[String]) -> Vec<String> {
    let indented = lines
        .iter()
        .enumerate()
        .map(|(index, line)| format!("{} {line}", if index == 0 { "/*@" } else { "   " }));
    indented.chain(lines.first().map(|_| "*/".into())).collect()
}

pub(crate) fn searched(reason: &Reason) -> Option<String> {
    Some(format!("no failure within {} of each loop", counted(reason.bound? as usize, "round")))
}

pub(crate) fn list(checks: &[&Check], detail: Detail) -> Vec<String> {
    rows(checks, |check| (check.place.to_string(), check.kind, check.text), detail)
}

/// A line for each check, from its place, kind and text.
pub(crate) fn rows<T>(
    checks: &[&T],
    cells: impl Fn(&T) -> (String, &str, &str),
    detail: Detail,
) -> Vec<String> {
    let (shown, hidden) = checks.split_at(checks.len().min(detail.limit(CHECKS)));
    let rows: Vec<_> = shown.iter().map(|&check| cells(check)).collect();
    let place_width = rows.iter().map(|row| row.0.chars().count()).max().unwrap_or(0);
    let kind_width = rows.iter().map(|row| row.1.len()).max().unwrap_or(0);
    let lines = rows.iter().map(|(place, kind, text)| {
        format!("{place:place_width$}  {kind:kind_width$}  {}", abridged(text, CODE_WIDTH))
    });
    lines.chain(rest(hidden.len())).collect()
}

/// Such as "1 check refuted, 2 proved".
pub(crate) fn tally(counts: [(usize, &str); 4]) -> String {
    let counts = counts.iter().filter(|(count, _)| *count > 0);
    let counts = counts.enumerate().map(|(index, &(count, status))| match index {
        0 => format!("{} {status}", counted(count, "check")),
        _ => format!("{count} {status}"),
    });
    counts.collect::<Vec<_>>().join(", ")
}

/// A line of the boundary, or with a `verdict` the last.
pub(crate) fn headed(
    heading: &str,
    rest: &str,
    verdict: Option<Verdict>,
    colour: Colour,
) -> String {
    let style = match verdict {
        Some(Verdict::Proved) => AnsiColor::BrightGreen.on_default(),
        Some(Verdict::Refuted) => AnsiColor::BrightRed.on_default(),
        Some(Verdict::Open) => AnsiColor::Yellow.on_default(),
        None => Style::new(),
    };
    let style = if colour == Colour::On { style.bold() } else { Style::new() };
    format!("{style}{heading}{style:#}: {}\n", printable(rest))
}

pub(crate) fn names(items: &[impl AsRef<str>], detail: Detail) -> String {
    let (shown, hidden) = items.split_at(items.len().min(detail.limit(NAMES)));
    let shown = shown.iter().map(|item| abridged(item.as_ref(), detail.limit(2 * CODE_WIDTH)));
    shown.chain(rest(hidden.len())).collect::<Vec<_>>().join(", ")
}

pub(crate) fn rest(hidden: usize) -> Option<String> {
    (hidden > 0).then(|| format!("and {hidden} more (`--verbose` lists them)"))
}
