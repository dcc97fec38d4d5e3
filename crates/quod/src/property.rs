//! SV-COMP property files, and the competition's words for an answer.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{Read, read_to_string};
use std::path::Path;

use quod_c::{Entries, Property};
use quod_driver::Results;
use quod_ir::{CheckKind, Program};
use quod_ledger::{Counterexample, Status, Verdict};

use crate::exit::Error;

const MAX_BYTES: u64 = 1 << 16;
const HELP: &str = "Quod checks unreach-call, no-overflow, valid-memsafety, valid-memcleanup \
                    and termination, written as SV-COMP's files have them:\n\
                    CHECK( init(main()), LTL(G ! call(reach_error())) )";
pub const UNKNOWN: &str = "UNKNOWN";

/// The formulas of each property, without spaces.
const FORMULAS: [(Property, &[&str]); 5] = [
    (Property::UnreachCall, &["G!call(reach_error())"]),
    (Property::NoOverflow, &["G!overflow"]),
    (Property::ValidMemsafety, &["Gvalid-deref", "Gvalid-free", "Gvalid-memtrack"]),
    (Property::ValidMemcleanup, &["Gvalid-memcleanup"]),
    (Property::Termination, &["Fend"]),
];

pub fn text(path: &Path) -> Result<String, Error> {
    File::open(path)
        .and_then(|file| read_to_string(file.take(MAX_BYTES)))
        .map_err(|cause| Error::input(format!("cannot read {}: {cause}", path.display()), HELP))
}

pub fn entries(function: String) -> Entries {
    if function == "main" { Entries::Functions(vec![function]) } else { Entries::Harness(function) }
}

pub fn read(path: &Path) -> Result<(Property, Entries), Error> {
    let (name, text) = (path.display(), text(path)?);
    let (mut entries, mut formulas) = (BTreeSet::new(), BTreeSet::new());
    for (number, line) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
        let refuse = |cause| Error::input(format!("{name}:{number}: {cause}"), HELP);
        let line: String = line.split_whitespace().collect();
        if line.is_empty() {
            continue;
        }
        if line.starts_with("COVER(") {
            let cause = format!("{name}:{number}: a coverage property asks for tests");
            return Err(Error::input(cause, "`quod test` takes Test-Comp's two"));
        }
        let (entry, formula) = (line.strip_prefix("CHECK(init("))
            .and_then(|rest| rest.strip_suffix("))")?.split_once("()),LTL("))
            .ok_or_else(|| refuse("this is not a `CHECK(...)` property"))?;
        if !FORMULAS.iter().any(|(_, known)| known.contains(&formula)) {
            return Err(refuse("Quod does not know this property"));
        }
        entries.insert(entry.to_owned());
        formulas.insert(formula.to_owned());
    }
    let known = FORMULAS.iter().find(|(_, known)| formulas.iter().eq(*known));
    match (known, entries.pop_first()) {
        (Some(&(property, _)), Some(entry)) if entries.is_empty() => {
            Ok((property, self::entries(entry)))
        }
        _ => Err(Error::input(format!("{name} does not hold exactly one whole property"), HELP)),
    }
}

pub fn name(property: Property) -> &'static str {
    match property {
        Property::UnreachCall => "unreach-call",
        Property::NoOverflow => "no-overflow",
        Property::ValidMemsafety => "valid-memsafety",
        Property::ValidMemcleanup => "valid-memcleanup",
        Property::Termination => "termination",
    }
}

pub fn is_proved(results: &Results) -> bool {
    Verdict::of(results.statuses.iter().map(|(_, status)| status)) == Verdict::Proved
}

/// A bad access or `free` often loses blocks too, and is the fault to name.
pub fn violation<'r>(program: &Program, results: &'r Results) -> Option<&'r Counterexample> {
    let found = results.statuses.iter().filter_map(|(_, status)| match status {
        Status::Refuted { counterexample, .. } => Some(&**counterexample),
        _ => None,
    });
    found.min_by_key(|it| program.checks[it.check].kind)
}

pub fn answer(property: Property, program: &Program, results: &Results) -> String {
    let Some(&Counterexample { check, .. }) = violation(program, results) else {
        return if is_proved(results) { "TRUE" } else { UNKNOWN }.into();
    };
    let broken = match (property, program.checks[check].kind) {
        (Property::ValidMemsafety, CheckKind::Free) => "valid-free",
        (Property::ValidMemsafety, CheckKind::Leak) => "valid-memtrack",
        (Property::ValidMemsafety, _) => "valid-deref",
        _ => name(property),
    };
    format!("FALSE({broken})")
}
