//! What each check's results rest on, as a hash.
//!
//! It is of the source, not of the IR, so that a later release finds the same. A check rests on the
//! options, on all that is outside functions, and on each function that an entry which reaches it
//! may call.

use std::collections::{BTreeMap, BTreeSet};

use quod_ir::analysis::{checks_of, reachable_procedures};
use quod_ir::{CheckId, Program, SourceParts, Table};
use sha2::{Digest, Sha256};

pub struct Fingerprints {
    checks: Table<CheckId, String>,
    pub(crate) options: String,
}

/// SHA-256 in hexadecimal.
pub fn digest(bytes: &[u8]) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

impl Fingerprints {
    /// `options` say all that changes the meaning of the source.
    pub fn new(program: &Program, parts: &SourceParts, options: &str) -> Self {
        let functions: BTreeMap<_, _> =
            parts.functions.iter().map(|(name, it)| (name, digest(it))).collect();
        let shared = digest(&parts.shared);
        let mut entries: Table<CheckId, BTreeSet<String>> = program.checks.map(|_| BTreeSet::new());
        for entry in program.entries.values() {
            let procedures = reachable_procedures(program, entry.harness).into_iter();
            let called: BTreeSet<_> =
                procedures.filter_map(|id| program.procedures[id].function.as_ref()).collect();
            let called: String = called
                .into_iter()
                .filter_map(|name| functions.get(name).map(String::as_str))
                .collect();
            let own = digest(format!("{}\n{called}", entry.function).as_bytes());
            checks_of(program, entry.harness)
                .into_iter()
                .for_each(|check| _ = entries[check].insert(own.clone()));
        }
        let fingerprint = |(id, check): (CheckId, &quod_ir::Check)| {
            let own = functions.get(&check.function).map_or("", String::as_str);
            let entries: String = entries[id].iter().map(String::as_str).collect();
            digest(format!("{options}\n{shared}\n{}\n{own}\n{entries}", check.name).as_bytes())
                [..32]
                .to_owned()
        };
        Self {
            checks: program.checks.iter().map(fingerprint).collect(),
            options: digest(options.as_bytes())[..16].into(),
        }
    }

    pub fn of(&self, check: CheckId) -> String {
        self.checks[check].clone()
    }
}
