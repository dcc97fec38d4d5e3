//! Compares a report with a program's markers.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde_json::Value;

use crate::expectations::{Header, Marker, markers};

/// A wrong answer.
const UNSOUND: &str = "UNSOUND";
/// No answer, where one is expected.
const IMPRECISE: &str = "imprecise";
/// Another answer than the marker's, which may be right.
const CHANGED: &str = "changed";

pub fn faults(
    report: &Value,
    header: &Header,
    directory: &Path,
    program: &str,
) -> Result<Vec<String>, String> {
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for check in report["checks"].as_array().unwrap() {
        let (file, kind) = (check["file"].as_str().unwrap(), check["kind"].as_str().unwrap());
        let key = (file, check["line"].as_u64().unwrap(), kind.to_owned());
        groups.entry(key).or_default().push(check);
    }
    let mut files: BTreeSet<_> = groups.keys().map(|key| key.0).chain([program]).collect();
    files.retain(|file| Path::new(file).is_relative() && directory.join(file).is_file());
    let mut marked = BTreeMap::new();
    for file in files {
        for ((line, kind), marker) in markers(&directory.join(file))? {
            groups.entry((file, line, kind.clone())).or_default();
            marked.insert((file, line, kind), marker);
        }
    }

    let is_cut_short = report["ending"] == "refutation";
    let mut faults = Vec::new();
    for (key @ (file, line, kind), checks) in &groups {
        let marker = marked.get(key).copied().unwrap_or(header.default);
        let statuses: Vec<_> = checks.iter().map(|c| c["status"].as_str().unwrap()).collect();
        let Some(fault) = fault(marker, &statuses) else { continue };
        if !(is_cut_short && fault == IMPRECISE && marker == Marker::Proved) {
            let found: Vec<_> = checks.iter().map(|check| describe(check)).collect();
            let found = if found.is_empty() { "no such check".into() } else { found.join(", ") };
            faults
                .push(format!("{fault}: {file}:{line}: {kind}: expected {marker:?}, got {found}"));
        }
    }
    if let Some(answer) = header.answer.as_ref().filter(|&answer| report["answer"] != **answer) {
        let fault = if report["answer"] == "UNKNOWN" { IMPRECISE } else { UNSOUND };
        faults.push(format!("{fault}: expected the answer {answer}, got {}", report["answer"]));
    }
    if groups.is_empty() && header.answer.is_none() {
        faults.push(format!("{CHANGED}: the program has no check, so it tests nothing"));
    }
    Ok(faults)
}

/// What is wrong with the checks of one kind on one line.
fn fault(marker: Marker, statuses: &[&str]) -> Option<&'static str> {
    let has = |status| statuses.contains(&status);
    let is_all_proved = statuses.iter().all(|&status| status == "proved");
    match marker {
        Marker::Proved | Marker::NeverRefuted if has("refuted") => Some(UNSOUND),
        Marker::Proved if statuses.is_empty() => Some(CHANGED),
        Marker::Proved if !is_all_proved => Some(IMPRECISE),
        Marker::Refuted | Marker::NeverProved if is_all_proved => Some(UNSOUND),
        Marker::Refuted if !has("refuted") || has("open") => Some(IMPRECISE),
        Marker::Conditional if has("open") => Some(IMPRECISE),
        Marker::Conditional if has("refuted") || !has("conditional") => Some(CHANGED),
        Marker::Open if has("refuted") || !has("open") => Some(CHANGED),
        _ => None,
    }
}

fn describe(check: &Value) -> String {
    let why = check["reason"].as_str().or(check["engine"].as_str()).unwrap_or("unreached");
    format!("{} for {} ({why})", check["status"].as_str().unwrap(), check["text"])
}
