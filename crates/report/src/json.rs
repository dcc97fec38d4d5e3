//! The report for scripts.

use std::fmt::{self, Write};

use quod_driver::Ending;
use quod_ledger::Verdict;
use serde::{Serialize, Serializer};

use crate::Report;
use crate::model::AssumptionId;
use crate::printable::is_obeyed;

impl Report<'_> {
    pub fn to_json(&self) -> String {
        printable_json(self)
    }
}

pub(crate) fn printable_json(value: &impl Serialize) -> String {
    let json = serde_json::to_string_pretty(value).expect("a report has only strings as keys");
    // JSON lets some of what a terminal obeys stand unescaped in strings.
    let is_unescaped = |c: char| c > '~' && is_obeyed(c);
    let mut escaped = String::with_capacity(json.len() + 1);
    for piece in json.split_inclusive(is_unescaped) {
        escaped += piece;
        if let Some(last) = piece.chars().next_back().filter(|&c| is_unescaped(c)) {
            escaped.pop();
            let _ = write!(escaped, "\\u{:04x}", u32::from(last));
        }
    }
    escaped + "\n"
}

pub(crate) fn verdict_name(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Proved => "proved",
        Verdict::Refuted => "refuted",
        Verdict::Open => "open",
    }
}

pub(crate) fn verdict<S: Serializer>(verdict: &Verdict, out: S) -> Result<S::Ok, S::Error> {
    out.serialize_str(verdict_name(*verdict))
}

pub(crate) fn ending<S: Serializer>(ending: &Ending, out: S) -> Result<S::Ok, S::Error> {
    out.serialize_str(match ending {
        Ending::Finished => "finished",
        Ending::Stalled => "stalled",
        Ending::Refutation => "refutation",
        Ending::Deadline => "timeout",
        Ending::Interrupted => "interrupted",
        Ending::Memory => "memory",
    })
}

impl fmt::Display for AssumptionId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.1)
    }
}

impl Serialize for AssumptionId {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_str(self)
    }
}
