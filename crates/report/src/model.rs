//! What a report holds. The names of the fields are those of the JSON format.

use std::borrow::Cow;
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
    pub(crate) as_written: bool,
    pub(crate) entries: Vec<&'a str>,
    pub(crate) checks: Vec<Check<'a>>,
    pub(crate) assumptions: Vec<Assumption<'a>>,
    pub(crate) trusted: Vec<Trusted<'a>>,
    pub(crate) unreached: &'a [String],
    pub(crate) warnings: Vec<Warning<'a>>,
    pub(crate) correctness: Vec<Correctness<'a>>,
    pub(crate) inferred: Vec<Inferred<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) tests: Option<Vec<crate::testing::Test<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) suite: Option<crate::testing::Summary>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) ledger: Option<LedgerUse>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) certificate: Option<Certified>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) model: Option<crate::processes::Summary<'a>>,
}

/// The proved checks, by whether the certificate shows them.
#[derive(Debug, Serialize)]
pub(crate) struct Certified {
    pub directory: String,
    pub certified: Vec<String>,
    pub uncertified: Vec<String>,
}

/// How many checks had results in the ledger that still count, and how many had some that do not.
#[derive(Debug, Serialize)]
pub(crate) struct LedgerUse {
    pub file: String,
    pub resumed: usize,
    pub dropped: usize,
}

/// The executions that passed a check which is not proved, and how many of them are tests.
#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct Tested {
    pub executions: u64,
    pub tests: usize,
}

/// What Quod found out about one loop, or one recursive function, as clauses of its language.
#[derive(Debug, Serialize)]
pub(crate) struct Inferred<'a> {
    pub function: &'a str,
    #[serde(flatten)]
    pub place: Place<'a>,
    /// They are proved, and a proof used them.
    pub needed: Vec<String>,
    /// The others that are proved.
    pub holds: Vec<String>,
    pub missing: Vec<Missing<'a>>,
}

/// A clause that is not proved, and from which a check that is open would follow.
#[derive(Debug, PartialEq, Serialize)]
pub(crate) struct Missing<'a> {
    pub clause: String,
    pub check: &'a str,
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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diagnosis: Option<Diagnosis<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub supplied: Option<Supplied<'a>>,
    /// For a refuted check, the trusted things from which it follows.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub in_doubt: Vec<Quote<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tested: Option<Tested>,
}

#[derive(Debug, Serialize)]
#[serde(tag = "status", rename_all = "lowercase")]
pub(crate) enum Status<'a> {
    Proved {
        engine: Option<&'static str>,
    },
    Refuted {
        engine: &'static str,
        counterexample: Box<Counterexample<'a>>,
    },
    Conditional {
        engine: &'static str,
        assuming: Vec<Vec<AssumptionId>>,
        /// Why the claims that it assumes are not proved.
        #[serde(skip_serializing_if = "Option::is_none")]
        reason: Option<String>,
    },
    Open(Reason),
}

/// Why a check is open.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(crate) struct Reason {
    pub reason: String,
    pub advice: Option<String>,
    /// The most rounds of each loop that were searched without finding a failure.
    pub bound: Option<u32>,
    /// The parts of `reason` that come after a diagnosis.
    #[serde(skip)]
    pub obstacles: Vec<String>,
    /// The part of `reason` that says that a solver is missing or has failed.
    #[serde(skip)]
    pub solver: Option<String>,
}

/// A piece of the user's source.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Quote<'a> {
    pub text: String,
    #[serde(flatten)]
    pub place: Place<'a>,
}

/// Why a check does not follow from the annotations as they are written.
#[derive(Debug, Serialize)]
pub(crate) struct Diagnosis<'a> {
    pub premise: &'static str,
    #[serde(rename = "loop")]
    pub of_loop: Option<Place<'a>>,
    /// The part of the clause that is not proved.
    pub conjunct: Option<Quote<'a>>,
    /// The part of that, inside the predicates that it applies.
    pub inner: Option<Quote<'a>>,
    pub state: Vec<Value<'a>>,
    pub possibly_unreachable: bool,
    pub cause: &'static str,
    pub summary: String,
    /// Whether the program is wrong or the proof is weak, as far as that is known.
    #[serde(skip)]
    pub verdict: &'static str,
    pub advice: String,
}

#[derive(Debug, Serialize)]
pub(crate) struct Value<'a> {
    pub name: &'a str,
    pub value: &'a str,
}

/// A proof used a fact that the annotations lack.
#[derive(Debug, Serialize)]
pub(crate) struct Supplied<'a> {
    pub text: String,
    pub loops: Vec<Place<'a>>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Warning<'a> {
    pub kind: &'static str,
    #[serde(flatten)]
    pub place: Option<Place<'a>>,
    pub text: String,
    pub clauses: Vec<Quote<'a>>,
    pub dead_code: Option<Quote<'a>>,
    pub advice: &'static str,
}

#[derive(Debug, Serialize)]
pub(crate) struct Correctness<'a> {
    pub function: &'a str,
    /// `total` if there is no gap, and otherwise `partial`.
    pub correctness: &'static str,
    pub gaps: Vec<Gap<'a>>,
}

/// Something that keeps an entry from being known to terminate.
#[derive(Debug, Serialize)]
pub(crate) struct Gap<'a> {
    pub reason: String,
    #[serde(flatten)]
    pub place: Option<Place<'a>>,
}

/// An index into the report's assumptions, and how it is shown: by the user's name for it, or else
/// as `a1`, `a2` and so on.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct AssumptionId(pub usize, pub String);

#[derive(Debug, Serialize)]
pub(crate) struct Assumption<'a> {
    pub id: AssumptionId,
    pub kind: &'static str,
    #[serde(flatten)]
    pub place: Option<Place<'a>>,
    pub text: String,
    pub advice: &'static str,
    /// For an entry's: lines for its contract that would take the assumption's place.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub requires: Vec<String>,
    #[serde(flatten)]
    pub claim: Option<Claim<'a>>,
    #[serde(skip)]
    pub source: quod_ledger::Assumption,
}

/// The check that an assumption is.
#[derive(Debug, Serialize)]
pub(crate) struct Claim<'a> {
    pub check: &'a str,
    /// `refuted` or `open`.
    pub status: &'static str,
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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recurrence: Option<Recurrence<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub schedule: Option<crate::processes::Schedule<'a>>,
    #[serde(flatten)]
    pub reproduction: Reproduction<'a>,
}

/// How an execution goes on for ever: after its stem, it repeats a period.
#[derive(Debug, Serialize)]
pub(crate) struct Recurrence<'a> {
    /// `loop` or `recursion`.
    pub of: &'static str,
    pub function: &'a str,
    /// The rounds, or the nested calls, of one period.
    pub period: u64,
    /// How many inputs, and how many steps of the trace, are the stem's.
    pub stem_inputs: usize,
    pub stem_steps: usize,
    /// What holds at the start of each period. With no fact, the set is all states.
    pub recurrent_set: &'a [String],
}

#[derive(Debug, Serialize)]
pub(crate) struct Input<'a> {
    pub name: Cow<'a, str>,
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
    /// In a model: the one that moves, and the receiver of a rendezvous.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub processes: Vec<&'a str>,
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
    Missing {
        reproducer_error: &'a str,
    },
    /// For a language that Quod itself runs: the command, if there is one.
    Replay {
        replay: Option<Vec<String>>,
    },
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
