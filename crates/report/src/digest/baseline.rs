//! The findings that a project has accepted for now. They have no line numbers, so they survive moves.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{Check, Digest, Status};
use crate::json::printable_json;

const FORMAT: u32 = 1;

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Baseline {
    quod_baseline: u32,
    /// Sorted. One that the function has twice is there twice.
    findings: Vec<Finding>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Finding {
    #[serde(flatten)]
    subject: Subject,
    /// Whether a check is open or conditional may depend on the machine's speed, so they are one.
    refuted: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Subject {
    file: String,
    function: String,
    kind: String,
    text: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Comparison {
    pub new: usize,
    pub known: usize,
}

/// From a file's name in the report to its name in the baseline.
type Locate<'a> = &'a dyn Fn(&str) -> String;

impl Subject {
    fn of(check: &Check, locate: Locate) -> Self {
        let text = check.text.split_whitespace().collect();
        Self {
            file: locate(&check.place.file),
            function: check.function.clone(),
            kind: check.kind.clone(),
            text,
        }
    }
}

impl Baseline {
    /// The error is its cause.
    pub fn parse(text: &str) -> Result<Self, String> {
        match serde_json::from_str::<Self>(text.trim_start_matches('\u{feff}')) {
            Ok(baseline) if baseline.quod_baseline == FORMAT => Ok(baseline),
            Ok(baseline) => Err(format!(
                "it has format {}, and this Quod knows {FORMAT}",
                baseline.quod_baseline
            )),
            Err(cause) => Err(cause.to_string()),
        }
    }

    pub fn of(digest: &Digest, locate: Locate) -> Self {
        let unproved = digest.distinct().into_iter().filter(|it| it.status != Status::Proved);
        let mut findings = Vec::from_iter(unproved.map(|it| Finding {
            subject: Subject::of(it, locate),
            refuted: it.status == Status::Refuted,
        }));
        findings.sort_by(|a, b| (&a.subject, a.refuted).cmp(&(&b.subject, b.refuted)));
        Self { quod_baseline: FORMAT, findings }
    }

    pub fn to_json(&self) -> String {
        printable_json(self)
    }

    /// Marks the checks that it has. Each finding excuses one, and only a refuted one a refutation.
    pub fn excuse(&self, digest: &mut Digest, locate: Locate) {
        let mut left: BTreeMap<_, usize> = BTreeMap::new();
        self.findings
            .iter()
            .for_each(|it| *left.entry((it.subject.clone(), it.refuted)).or_default() += 1);
        let mut take =
            |key| left.get_mut(&key).filter(|count| **count > 0).map(|count| *count -= 1).is_some();
        let mut unproved: Vec<_> =
            digest.distinct().into_iter().filter(|it| it.status != Status::Proved).collect();
        unproved.sort_by_key(|it| it.status);
        let is_known = |check: &&&Check| {
            let subject = Subject::of(check, locate);
            check.status != Status::Refuted && take((subject.clone(), false))
                || take((subject, true))
        };
        let known: BTreeSet<_> = unproved.iter().filter(is_known).map(|it| it.identity()).collect();
        let comparison = Comparison { new: unproved.len() - known.len(), known: known.len() };
        let marks = Vec::from_iter(
            digest
                .checks
                .iter()
                .map(|it| it.status != Status::Proved && known.contains(&it.identity())),
        );
        digest.checks.iter_mut().zip(marks).for_each(|(check, mark)| check.known = mark);
        digest.baseline = Some(comparison);
    }
}
