//! What a report holds. The names of the fields are those of the JSON format.

use std::collections::BTreeMap;

use quod_driver::Ending;
use quod_ir::CheckId;
use quod_ledger::Verdict;
use serde::Serialize;

use crate::source::Place;

#[derive(Debug, Serialize)]
pub struct Report<'a> {
    pub(crate) format: u32,
    #[serde(serialize_with = "crate::json::verdict")]
    pub(crate) verdict: Verdict,
    /// The answer in the words of the property file, if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) answer: Option<String>,
    #[serde(serialize_with = "crate::json::ending")]
    pub(crate) ending: Ending,
    pub(crate) seconds: f64,
    pub(crate) target: &'a str,
    pub(crate) entries: Vec<&'a str>,
    pub(crate) checks: Vec<Check<'a>>,
    pub(crate) assumptions: Vec<Assumption<'a>>,
    pub(crate) trusted: Vec<Trusted<'a>>,
    pub(crate) unreached: &'a [String],
}

#[derive(Debug, Serialize)]
pub(crate) struct Check<'a> {
    pub id: &'a str,
    pub kind: &'static str,
    pub function: &'a str,
    #[serde(flatten)]
    pub place: Place<'a>,
    pub text: &'a str,
    pub failure: &'a str,
    #[serde(flatten)]
    pub status: Status<'a>,
}

#[derive(Debug, Serialize)]
#[serde(tag = "status", rename_all = "lowercase")]
pub(crate) enum Status<'a> {
    Proved { engine: Option<&'static str> },
    Refuted { engine: &'static str, counterexample: Box<Counterexample<'a>> },
    Conditional { engine: &'static str, assuming: Vec<Vec<AssumptionId>> },
    Open(Reason),
}

/// Why a check is open.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(crate) struct Reason {
    pub reason: String,
    pub advice: Option<String>,
    /// The most rounds of each loop that were searched without finding a failure.
    pub bound: Option<u32>,
}

/// An index into the report's assumptions. It is shown as `a1`, `a2` and so on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct AssumptionId(pub usize);

#[derive(Debug, Serialize)]
pub(crate) struct Assumption<'a> {
    pub id: AssumptionId,
    pub kind: &'static str,
    #[serde(flatten)]
    pub place: Option<Place<'a>>,
    pub text: String,
    pub advice: &'static str,
}

#[derive(Debug, Serialize)]
pub(crate) struct Trusted<'a> {
    pub kind: &'a str,
    pub text: &'a str,
    #[serde(flatten)]
    pub place: Option<Place<'a>>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Counterexample<'a> {
    pub entry: &'a str,
    pub detail: Option<&'a str>,
    pub inputs: Vec<Input<'a>>,
    /// How many later inputs are left out.
    pub omitted_inputs: usize,
    pub trace: Vec<Step<'a>>,
    /// How many earlier steps are left out.
    pub omitted_steps: u64,
    /// The calls that are active at the failure, outermost first.
    pub calls: Vec<Call<'a>>,
    /// How many outer calls are left out.
    pub omitted_calls: usize,
    #[serde(flatten)]
    pub reproduction: Reproduction<'a>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Input<'a> {
    pub name: &'a str,
    pub value: String,
    pub origin: &'static str,
    #[serde(flatten)]
    pub place: Option<Place<'a>>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Step<'a> {
    #[serde(flatten)]
    pub place: Place<'a>,
    pub text: &'a str,
    pub event: &'static str,
    /// What came of it, such as `lo = 1`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub effect: Option<String>,
    pub matters: bool,
}

#[derive(Debug, Serialize)]
pub(crate) struct Call<'a> {
    #[serde(flatten)]
    pub place: Place<'a>,
    pub text: &'a str,
}

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub(crate) enum Reproduction<'a> {
    Written(&'a Reproducer),
    Missing { reproducer_error: &'a str },
}

/// A file that supplies a counterexample's inputs.
#[derive(Clone, Debug, Serialize)]
pub struct Reproducer {
    #[serde(rename = "reproducer")]
    pub path: String,
    /// The compiler's command, without `-o`.
    pub build: Vec<String>,
    /// Where the text report's command puts the executable.
    #[serde(skip)]
    pub executable: String,
    /// What to look for, where running it does not show the fault.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

/// For each refuted check, its reproducer or why it could not be written.
pub type Reproducers = BTreeMap<CheckId, Result<Reproducer, String>>;
