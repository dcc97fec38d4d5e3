//! SARIF 2.1.0.

use std::collections::BTreeSet;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{Check, Digest, Note, Place, Status};
use crate::Detail;
use crate::json::printable_json;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const ENCODED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// A relative path gives a relative reference.
fn uri(path: &str) -> String {
    let scheme = if path.starts_with('/') { "file://" } else { "" };
    format!("{scheme}{}", utf8_percent_encode(path.trim_start_matches("./"), ENCODED))
}

impl Digest {
    /// Proved checks are results only in full `detail`.
    pub fn to_sarif(&self, detail: Detail) -> String {
        let mut checks = self.distinct();
        checks.retain(|it| it.status != Status::Proved || detail == Detail::Full);
        checks.sort_by_key(|it| it.status);
        let kinds: BTreeSet<_> = checks.iter().map(|it| &it.kind).collect();
        let rules = kinds.iter().map(|kind| json!({ "id": kind, "shortDescription": message(&format!("Checks of the kind `{kind}`")) }));
        let notes = self
            .errors
            .iter()
            .map(|it| notification(it, "error"))
            .chain(self.warnings.iter().map(|it| notification(it, "warning")));
        let boundary = self.boundary(detail).into_iter().map(|(heading, rest)| json!({ "level": "note", "message": message(&format!("{heading}: {rest}")) }));
        let run = json!({
            "tool": { "driver": { "name": "Quod", "version": env!("CARGO_PKG_VERSION"), "rules": Vec::from_iter(rules) } },
            "invocations": [{ "executionSuccessful": !self.is_unchecked(), "toolExecutionNotifications": Vec::from_iter(notes.chain(boundary)) }],
            "columnKind": "unicodeCodePoints",
            "results": Vec::from_iter(checks.iter().map(|it| self.result(it))),
            "properties": { "verdict": self.verdict, "target": self.target },
        });
        printable_json(&json!({ "$schema": SCHEMA, "version": "2.1.0", "runs": [run] }))
    }

    fn result(&self, check: &Check) -> Value {
        // Only a failure may have a level.
        let (kind, level) = match check.status {
            Status::Refuted => ("fail", "error"),
            Status::Open => ("open", "none"),
            Status::Conditional => ("review", "none"),
            Status::Proved => ("pass", "none"),
        };
        let mut place = location(&check.place);
        place["logicalLocations"] = json!([{ "name": check.function, "kind": "function" }]);
        let mut result = json!({
            "ruleId": check.kind, "kind": kind, "level": level, "message": message(&self.message(check)), "locations": [place],
            "properties": { "id": check.id, "status": check.status },
        });
        if self.baseline.is_some() {
            result["baselineState"] = json!(if check.known || check.status == Status::Proved {
                "unchanged"
            } else {
                "new"
            });
        }
        if let Some(found) = check.counterexample.as_ref().filter(|it| !it.trace.is_empty()) {
            let steps = found.trace.iter().map(|step| {
                let mut place = location(&step.place);
                place["message"] = message(&step.message());
                json!({ "location": place, "importance": if step.matters { "essential" } else { "unimportant" } })
            });
            result["codeFlows"] =
                json!([{ "threadFlows": [{ "locations": Vec::from_iter(steps) }] }]);
        }
        result
    }
}

/// Braces would be placeholders, and `[a](b)` a link.
fn message(text: &str) -> Value {
    let text = text.replace('{', "{{").replace('}', "}}");
    json!({ "text": if text.contains("](") { text.replace('[', "\\[").replace(']', "\\]") } else { text } })
}

fn location(place: &Place) -> Value {
    let [line, column, end_line, end_column] =
        [place.line, place.column, place.end_line, place.end_column].map(|it| it.max(1));
    let region = json!({ "startLine": line, "startColumn": column, "endLine": end_line, "endColumn": end_column });
    json!({ "physicalLocation": { "artifactLocation": { "uri": uri(&place.file) }, "region": region } })
}

fn notification(note: &Note, level: &str) -> Value {
    json!({ "level": level, "message": message(&note.text), "locations": Vec::from_iter(note.place.iter().map(location)) })
}
