//! The report for people: refutations, then what is undecided, then the boundary and the count.

use std::collections::BTreeMap;

use annotate_snippets::Level;
use anstyle::{AnsiColor, Style};
use quod_driver::Ending;
use quod_ledger::Verdict;

use crate::json::verdict_name;
use crate::model::*;
use crate::printable::{abridged, counted};
use crate::reason::cause_of_ending;
use crate::{Colour, Diagnostic, printable, refutation};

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
    open: BTreeMap<&'r Reason, Vec<&'r Check<'r>>>,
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
        let conditional = groups.conditional.iter();
        blocks.extend(conditional.map(|(sets, checks)| self.conditional(sets, checks, detail)));
        // One refutation answers a property, so the rest is of no interest.
        if self.ending != Ending::Refutation || detail == Detail::Full {
            blocks.extend(groups.open.iter().map(|(reason, checks)| open(reason, checks, detail)));
        }

        let mut text: String = blocks.iter().map(|block| block.render(colour) + "\n").collect();
        let style = |style: Style| if colour == Colour::On { style.bold() } else { Style::new() };
        let mut line = |style: Style, heading: &str, rest: &str| {
            text += &format!("{style}{heading}{style:#}: {}\n", printable(rest));
        };
        for (heading, rest) in self.boundary(&groups, detail) {
            line(style(Style::new()), heading, &rest);
        }
        let hue = match self.verdict {
            Verdict::Proved => AnsiColor::BrightGreen,
            Verdict::Refuted => AnsiColor::BrightRed,
            Verdict::Open => AnsiColor::Yellow,
        };
        line(style(hue.on_default()), verdict_name(self.verdict), &self.summary(&groups));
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
                Status::Open(reason) => groups.open.entry(reason).or_default().push(check),
            }
        }
        groups
    }

    fn conditional(
        &self,
        sets: &[Vec<AssumptionId>],
        checks: &[&Check],
        detail: Detail,
    ) -> Diagnostic {
        let title = format!("{} proved under an assumption", counted(checks.len(), "check"));
        let mut shown = Diagnostic::new(Level::WARNING.with_name("conditional"), title);
        let mut advice = Vec::new();
        for (index, set) in sets.iter().enumerate() {
            let assumptions = set.iter().map(|id| &self.assumptions[id.0]);
            advice.extend(assumptions.clone().map(|assumption| assumption.advice));
            let lines = assumptions.map(|assumption| &assumption.text);
            shown = shown.note(if index == 0 { "assuming" } else { "or assuming" }, lines);
        }
        advice.sort_unstable();
        advice.dedup();
        shown.note("at", list(checks, detail)).note("help", advice)
    }

    /// What the verdict does not cover.
    fn boundary(&self, groups: &Groups, detail: Detail) -> Vec<(&'static str, String)> {
        let mut by_kind: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for item in &self.trusted {
            by_kind.entry(item.kind).or_default().push(item.text);
        }
        let trusted = by_kind.iter().map(|(kind, items)| {
            ("trusted", format!("{}: {}", trusted_heading(kind), names(items, detail)))
        });
        let mut lines: Vec<_> = trusted.collect();
        if !self.unreached.is_empty() {
            lines.push(("not reached", names(self.unreached, detail)));
        }
        if !self.entries.is_empty() {
            let mut scope = format!("{} on {}", names(&self.entries, detail), self.target);
            if groups.refuted.len() < self.checks.len() {
                scope += "; correctness is partial (termination is not checked)";
            }
            lines.push(("checked", scope));
        }
        lines
    }

    fn summary(&self, groups: &Groups) -> String {
        let counts = [
            (groups.refuted.len(), "refuted"),
            (groups.open.values().map(Vec::len).sum(), "open"),
            (groups.conditional.values().map(Vec::len).sum(), "conditional"),
            (groups.proved.len(), "proved"),
        ];
        let counts = counts.iter().filter(|(count, _)| *count > 0);
        let counts = counts.enumerate().map(|(index, &(count, status))| match index {
            0 => format!("{} {status}", counted(count, "check")),
            _ => format!("{count} {status}"),
        });
        let outcome = match (self.checks.len(), self.verdict) {
            (0, Verdict::Proved) => "there is nothing to check".into(),
            (0, _) => format!("{} before the program was read", cause_of_ending(self.ending).0),
            _ => counts.collect::<Vec<_>>().join(", "),
        };
        format!("{outcome} ({:.2} s)", self.seconds)
    }
}

fn open(reason: &Reason, checks: &[&Check], detail: Detail) -> Diagnostic {
    let title = format!("{} undecided", counted(checks.len(), "check"));
    let searched = reason.bound.map(|rounds| {
        format!("no failure within {} of each loop", counted(rounds as usize, "round"))
    });
    Diagnostic::new(Level::WARNING.with_name("open"), title)
        .note("reason", [&reason.reason])
        .note("searched", searched)
        .note("at", list(checks, detail))
        .note("help", &reason.advice)
}

fn list(checks: &[&Check], detail: Detail) -> Vec<String> {
    let (shown, hidden) = checks.split_at(checks.len().min(detail.limit(CHECKS)));
    let places: Vec<_> = shown.iter().map(|check| check.place.to_string()).collect();
    let place_width = places.iter().map(|place| place.chars().count()).max().unwrap_or(0);
    let kind_width = shown.iter().map(|check| check.kind.len()).max().unwrap_or(0);
    let lines = shown.iter().zip(places).map(|(check, place)| {
        let (kind, code) = (check.kind, abridged(check.text, CODE_WIDTH));
        format!("{place:place_width$}  {kind:kind_width$}  {code}")
    });
    lines.chain(rest(hidden.len())).collect()
}

fn names(items: &[impl AsRef<str>], detail: Detail) -> String {
    let (shown, hidden) = items.split_at(items.len().min(detail.limit(NAMES)));
    let shown = shown.iter().map(|item| abridged(item.as_ref(), detail.limit(2 * CODE_WIDTH)));
    shown.chain(rest(hidden.len())).collect::<Vec<_>>().join(", ")
}

fn rest(hidden: usize) -> Option<String> {
    (hidden > 0).then(|| format!("and {hidden} more (`--verbose` lists them)"))
}

fn trusted_heading(kind: &str) -> &str {
    match kind {
        "no-body" => "functions with no body",
        "undefined-object" => "objects that are never defined",
        "assume" => "assumed",
        "switched-off" => "kinds that are switched off",
        "entry-state" => "entry state",
        "fixed-address" => "fixed addresses",
        "volatile" => "volatile reads",
        _ => kind,
    }
}
