//! A report that owns its text, so that it can be stored, and added to those of other runs.
//! It is the JSON format read back; the members that nothing here looks at are kept as they are.

mod baseline;
mod html;
mod junit;
mod sarif;
mod text;

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

pub use baseline::Baseline;
use quod_ledger::Verdict;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::json::printable_json;
use crate::printable::equation;
use crate::{Colour, Detail, Diagnostic, Report, model, refutation, vacuity, weak_proof};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Digest {
    format: u32,
    /// Never `Conditional`.
    verdict: Status,
    pub ending: String,
    seconds: f64,
    target: String,
    entries: Vec<String>,
    pub checks: Vec<Check>,
    assumptions: Vec<Assumption>,
    trusted: Vec<Note>,
    pub warnings: Vec<Note>,
    pub inferred: Vec<Inferred>,
    unreached: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub errors: Vec<Note>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    proofs: Vec<Proof>,
    #[serde(skip_serializing_if = "Option::is_none")]
    baseline: Option<baseline::Comparison>,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

/// The worst comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Refuted,
    Open,
    Conditional,
    Proved,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place {
    pub file: String,
    pub line: u32,
    pub column: u32,
    pub end_line: u32,
    pub end_column: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Check {
    pub id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    proof: Option<String>,
    pub kind: String,
    function: String,
    #[serde(flatten)]
    pub place: Place,
    pub text: String,
    failure: String,
    pub status: Status,
    /// Whether the baseline has it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    known: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    assuming: Vec<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub counterexample: Option<Counterexample>,
    /// Its block of the text report, if it has one to itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    rendered: Option<String>,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Counterexample {
    detail: Option<String>,
    inputs: Vec<Input>,
    pub trace: Vec<Step>,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Input {
    name: String,
    value: String,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Step {
    #[serde(flatten)]
    pub place: Place,
    text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    effect: Option<String>,
    pub matters: bool,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Assumption {
    id: String,
    text: String,
    advice: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    requires: Vec<String>,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

/// A trusted item, a warning or an error.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Note {
    kind: String,
    pub text: String,
    #[serde(flatten)]
    pub place: Option<Place>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rendered: Option<String>,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Inferred {
    #[serde(flatten)]
    pub place: Place,
    pub needed: Vec<String>,
    pub holds: Vec<String>,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

/// One of the runs of a project.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Proof {
    name: String,
    verdict: Status,
    ending: String,
    seconds: f64,
    cached: bool,
    /// Whether it has no result, because of an error or for want of time.
    unchecked: bool,
    target: String,
    entries: Vec<String>,
    unreached: Vec<String>,
}

impl Report<'_> {
    /// `detail` and `colour` are those of the text that may be made from it.
    pub fn digest(&self, detail: Detail, colour: Colour) -> Digest {
        let json = serde_json::to_value(self).and_then(serde_json::from_value);
        let mut digest: Digest = json.expect("a digest has the shape of a report");
        for (owned, check) in digest.checks.iter_mut().zip(&self.checks) {
            let block = match (&check.status, &check.diagnosis) {
                (model::Status::Refuted { counterexample, .. }, _) => {
                    refutation::diagnostic(check, counterexample, detail)
                }
                (model::Status::Open(why), Some(found)) if why.solver.is_none() => {
                    weak_proof::open(check, found, why, detail)
                }
                _ => continue,
            };
            owned.rendered = Some(block.render(colour));
        }
        for (owned, warning) in digest.warnings.iter_mut().zip(&self.warnings) {
            owned.rendered = Some(vacuity::diagnostic(warning).render(colour));
        }
        digest
    }
}

impl Digest {
    /// Of a run that was over before it had read the program.
    pub fn unread(ending: quod_driver::Ending) -> Self {
        Report::unread("", ending, Duration::ZERO).digest(Detail::Brief, Colour::Off)
    }

    /// `kind` is `input` or `internal`.
    pub fn failed(kind: &str, error: &Diagnostic, colour: Colour) -> Self {
        let (text, excerpt) = error.title_and_excerpt();
        let place = excerpt.map(|it| Place {
            file: it.file.clone(),
            line: it.line,
            column: it.column,
            end_line: it.line,
            end_column: it.end_column.max(it.column),
        });
        let error = Note {
            kind: kind.into(),
            text: text.into(),
            place,
            rendered: Some(error.render(colour)),
            rest: Map::new(),
        };
        Self { errors: vec![error], ..Self::unread(quod_driver::Ending::Finished) }
    }

    /// Each part is a proof's name, its report, and whether that came from the cache.
    pub fn of_project(parts: Vec<(String, Digest, bool)>, elapsed: Duration) -> Self {
        let mut whole = Self::unread(quod_driver::Ending::Finished);
        (whole.verdict, whole.seconds) = (Status::Proved, elapsed.as_millis() as f64 / 1000.0);
        parts.into_iter().for_each(|(name, part, is_cached)| whole.add(name, part, is_cached));
        whole
    }

    fn add(&mut self, name: String, part: Digest, cached: bool) {
        fn add_new<T: PartialEq>(all: &mut Vec<T>, more: Vec<T>) {
            let new: Vec<_> = more.into_iter().filter(|it| !all.contains(it)).collect();
            all.extend(new);
        }
        let (unchecked, qualified) =
            (part.is_unchecked(), |id: &mut String| *id = format!("{name}:{id}"));
        let Digest { verdict, ending, seconds, target, entries, unreached, .. } = part;
        for mut check in part.checks {
            check.assuming.iter_mut().flatten().for_each(qualified);
            self.checks.push(Check { proof: Some(name.clone()), ..check });
        }
        for mut assumption in part.assumptions {
            qualified(&mut assumption.id);
            self.assumptions.push(assumption);
        }
        add_new(&mut self.trusted, part.trusted);
        add_new(&mut self.warnings, part.warnings);
        add_new(&mut self.errors, part.errors);
        add_new(&mut self.inferred, part.inferred);
        add_new(&mut self.entries, entries.clone());
        for (member, value) in part.rest {
            match (self.rest.get_mut(&member), value) {
                (Some(Value::Array(all)), Value::Array(more)) => add_new(all, more),
                (Some(flag), Value::Bool(true)) => *flag = true.into(),
                _ => {}
            }
        }
        if self.target.is_empty() {
            self.target = target.clone();
        }
        if self.ending != "interrupted" && ["timeout", "memory", "interrupted"].contains(&&*ending)
        {
            self.ending = ending.clone();
        }
        self.verdict = self.verdict.min(verdict);
        self.proofs.push(Proof {
            name,
            verdict,
            ending,
            seconds,
            cached,
            unchecked,
            target,
            entries,
            unreached,
        });
    }

    /// Whether some of the program has no results at all.
    pub fn is_unchecked(&self) -> bool {
        self.checks.is_empty() && self.verdict != Status::Proved
            || self.proofs.iter().any(|it| it.unchecked)
    }

    pub fn has_internal_error(&self) -> bool {
        self.errors.iter().any(|it| it.kind == "internal")
    }

    /// The verdict on all but what the baseline has.
    pub fn verdict_on_news(&self) -> Verdict {
        let news = self.checks.iter().filter(|it| !it.known).map(|it| it.status);
        news.chain(self.is_unchecked().then_some(Status::Open))
            .min()
            .unwrap_or(Status::Proved)
            .into()
    }

    pub fn to_json(mut self) -> String {
        self.checks.iter_mut().for_each(|it| it.rendered = None);
        self.warnings.iter_mut().chain(&mut self.errors).for_each(|it| it.rendered = None);
        printable_json(&self)
    }

    /// In the order of the source. A check that several proofs reach comes once, at its worst.
    pub fn distinct(&self) -> Vec<&Check> {
        let mut worst: BTreeMap<_, &Check> = BTreeMap::new();
        for check in &self.checks {
            let kept = worst.entry(check.identity()).or_insert(check);
            if check.status < kept.status {
                *kept = check;
            }
        }
        worst.into_values().collect()
    }

    fn assumed_by<'a>(&'a self, check: &'a Check) -> impl Iterator<Item = &'a Assumption> {
        let ids = check.assuming.first().into_iter().flatten();
        ids.filter_map(|id| self.assumptions.iter().find(|it| it.id == *id))
    }

    /// What is known of a check. Its first line can stand alone.
    pub fn message(&self, check: &Check) -> String {
        const INPUTS: usize = 12;
        let Check { text, failure, .. } = check;
        let mut lines = Vec::new();
        match (check.status, &check.counterexample) {
            (_, Some(found)) => {
                lines.push(
                    found
                        .detail
                        .as_ref()
                        .map_or(failure.clone(), |detail| format!("{failure}: {detail}")),
                );
                let inputs =
                    found.inputs.iter().take(INPUTS).map(|it| equation(&it.name, &it.value));
                let inputs: Vec<_> =
                    inputs.chain((found.inputs.len() > INPUTS).then(|| "...".into())).collect();
                lines
                    .extend((!inputs.is_empty()).then(|| format!("inputs: {}", inputs.join(", "))));
            }
            (Status::Proved, _) => lines.push(format!("`{text}` is proved")),
            (Status::Conditional, _) => {
                lines.push(format!("`{text}` is proved only under assumptions"));
                lines.extend(self.assumed_by(check).map(|it| format!("assuming: {}", it.text)));
            }
            _ => {
                lines.push(format!(
                    "`{text}` is open: {}",
                    check.words("reason").unwrap_or_default()
                ));
                lines.extend(check.words("advice").map(|it| format!("help: {it}")));
            }
        }
        Vec::from_iter(lines.iter().map(|it| crate::printable(it))).join("\n")
    }
}

impl Check {
    fn identity(&self) -> (&Place, &str) {
        (&self.place, &self.id)
    }

    fn words(&self, member: &str) -> Option<&str> {
        self.rest.get(member)?.as_str()
    }
}

impl Step {
    pub fn message(&self) -> String {
        let words = self
            .effect
            .as_ref()
            .map_or(self.text.clone(), |effect| format!("{}  // {effect}", self.text));
        crate::printable(&words).into()
    }
}

impl Status {
    const ALL: [Status; 4] = [Status::Refuted, Status::Open, Status::Conditional, Status::Proved];

    pub fn name(self) -> &'static str {
        ["refuted", "open", "conditional", "proved"][self as usize]
    }
}

impl From<Status> for Verdict {
    fn from(status: Status) -> Self {
        match status {
            Status::Refuted => Verdict::Refuted,
            Status::Open | Status::Conditional => Verdict::Open,
            Status::Proved => Verdict::Proved,
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// For HTML and XML, as text or as an attribute.
fn escaped(text: &str) -> String {
    let lines = Vec::from_iter(text.split('\n').map(crate::printable)).join("\n");
    html_escape::encode_quoted_attribute(&lines).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
