//! A report, or an error, as the protocol's diagnostics.

use quod_report::digest::{Digest, Place, Status};
use serde_json::{Value, json};

use super::text::position;

const ERROR: u8 = 1;
const WARNING: u8 = 2;
pub const INFORMATION: u8 = 3;
/// How many of a counterexample's last steps are linked to.
const STEPS: usize = 20;

/// `copy` is the report's name for the document. Until it `is_final`, what is undecided is no news.
pub fn of_report(
    report: &Digest,
    (copy, uri, text): (&str, &str, &str),
    is_final: bool,
) -> Vec<Value> {
    let lines = Vec::from_iter(text.lines());
    let range = |place: &Place| json!({ "start": position(&lines, place.line, place.column), "end": position(&lines, place.end_line, place.end_column) });
    let checks = report.checks.iter().filter_map(|check| {
        let severity = match check.status {
            Status::Refuted => ERROR,
            Status::Open if is_final => WARNING,
            Status::Conditional if is_final => INFORMATION,
            _ => return None,
        };
        let steps = Vec::from_iter(check.counterexample.iter().flat_map(|it| &it.trace).filter(|it| it.matters && it.place.file == copy));
        let related = steps[steps.len().saturating_sub(STEPS)..].iter().map(|it| json!({ "location": { "uri": uri, "range": range(&it.place) }, "message": it.message() }));
        // What fails in a header is shown where the document last had a hand in it.
        let (range, message) = match steps.last() {
            _ if check.place.file == copy => (range(&check.place), report.message(check)),
            Some(step) => (range(&step.place), format!("{}: {}", check.place, report.message(check))),
            None => (point(&lines, 1, 1), format!("{}: {}", check.place, report.message(check))),
        };
        let message = message.replace(copy, copy.rsplit('/').next().unwrap_or(copy));
        Some(json!({ "range": range, "severity": severity, "source": "quod", "code": check.kind, "message": message, "relatedInformation": Vec::from_iter(related) }))
    });
    let warnings = report
        .warnings
        .iter()
        .filter_map(|it| Some((it.place.as_ref().filter(|place| place.file == copy)?, &it.text)));
    checks.chain(warnings.map(|(place, text)| json!({ "range": range(place), "severity": WARNING, "source": "quod", "message": text }))).collect()
}

/// From what Quod has printed on standard error.
pub fn of_error(printed: &str, copy: &str, text: &str) -> Value {
    let after =
        |start: &str| printed.lines().find_map(|line| line.trim_start().strip_prefix(start));
    let own = after(&format!("--> {copy}:"))
        .and_then(|it| it.split_once(':'))
        .and_then(|it| Some((it.0.parse().ok()?, it.1.parse().ok()?)));
    let elsewhere =
        after("--> ").filter(|_| own.is_none()).map_or(String::new(), |it| format!("{it}: "));
    let help = after("= help: ").map_or(String::new(), |it| format!("\nhelp: {it}"));
    let ((line, column), cause) = (own.unwrap_or((1, 1)), after("error: ").unwrap_or(printed));
    json!({ "range": point(&Vec::from_iter(text.lines()), line, column), "severity": ERROR, "source": "quod", "message": format!("{elsewhere}{cause}{help}") })
}

fn point(lines: &[&str], line: u32, column: u32) -> Value {
    json!({ "start": position(lines, line, column), "end": position(lines, line, column + 1) })
}
