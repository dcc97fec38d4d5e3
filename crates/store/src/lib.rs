//! The ledger that lasts: results and tests, as a file that later runs add to.
//!
//! Invariants:
//! - It does no I/O, and knows no source language.
//! - A result is given back only under the fingerprint that it was stored with.
//! - A refutation is stored as a test, so it counts again only once it has been run again.
//! - Every [format](FORMAT) that was ever released can be read.

mod fingerprint;
mod format;
mod stored_test;

use std::collections::BTreeMap;

use quod_ir::{CheckId, Compromises, EntryId, Program};
use quod_ledger::{Assumption, Choices, Proof, Verified};

pub use fingerprint::{Fingerprints, digest};
use format::{Contents, Record, StoredResult};
pub use format::{FORMAT, Unreadable};
use stored_test::StoredTest;

/// How many tests of one entry are kept, and how many values one may have.
const MAX_TESTS: usize = 256;
const MAX_VALUES: usize = 1 << 16;

#[derive(Default)]
pub struct Store(Contents);

/// What a store has on one program.
#[derive(Default)]
pub struct Resumed {
    pub verified: Verified,
    pub tests: Vec<(EntryId, Choices)>,
    /// How many checks had results that still count, and how many had some that do not.
    pub kept: usize,
    pub dropped: usize,
}

impl Store {
    pub fn parse(bytes: &[u8]) -> Result<Store, Unreadable> {
        format::parse(bytes).map(Store)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        format::print(&self.0)
    }

    pub fn merge(&mut self, other: Store) {
        self.0.checks.extend(other.0.checks);
        self.0.tests.extend(other.0.tests);
    }

    /// Those that its results rest on. The program must be marked for them.
    pub fn compromises(&self) -> Compromises {
        let results = self.0.checks.iter().flat_map(|record| &record.results);
        results.flat_map(|it| &it.compromises).filter_map(|name| name.parse().ok()).collect()
    }

    pub fn resume(&self, program: &Program, fingerprints: &Fingerprints) -> Resumed {
        let (names, mut resumed) = (Names::of(program), Resumed::default());
        let mut is_current: BTreeMap<CheckId, bool> = BTreeMap::new();
        for record in &self.0.checks {
            let Some(&check) = names.checks.get(&*record.check) else { continue };
            if record.fingerprint != fingerprints.of(check) {
                is_current.extend(
                    (record.file == file_name(program, check) && !is_current.contains_key(&check))
                        .then_some((check, false)),
                );
                continue;
            }
            is_current.insert(check, true);
            for StoredResult { engine, assuming, .. } in &record.results {
                let Some(assuming) = assuming.iter().map(|it| names.assumption(it)).collect()
                else {
                    continue;
                };
                resumed.verified.add(check, Proof { engine: engine.clone().leak(), assuming });
            }
        }
        resumed.kept = is_current.values().filter(|&&it| it).count();
        resumed.dropped = is_current.len() - resumed.kept;
        let tests = self
            .0
            .tests
            .iter()
            .filter_map(|test| Some((names.entry(&test.entry)?, test.choices()?)));
        resumed.tests = tests.collect();
        resumed
    }

    /// Adds to what it has on the program as that is now, and drops what it had on another version.
    /// What it has on other files, or under other options, stays.
    pub fn record(
        &mut self,
        (program, fingerprints): (&Program, &Fingerprints),
        verified: &Verified,
        refuted: &[CheckId],
        tests: Vec<(EntryId, Choices)>,
    ) {
        let (names, records) = (Names::of(program), &mut self.0.checks);
        let mut results: BTreeMap<CheckId, Vec<StoredResult>> = BTreeMap::new();
        let mut all = verified.clone();
        records.retain(|record| {
            let Some(&check) = names.checks.get(&*record.check) else { return true };
            if record.fingerprint != fingerprints.of(check) {
                return record.file != file_name(program, check)
                    || record.options != fingerprints.options;
            }
            for result in &record.results {
                match result.assuming.iter().map(|it| names.assumption(it)).collect() {
                    Some(assuming) => {
                        all.add(check, Proof { engine: result.engine.clone().leak(), assuming })
                    }
                    // Another run has made a compromise that this one knows nothing of.
                    None => results.entry(check).or_default().push(result.clone()),
                }
            }
            false
        });
        // The source has its own results.
        for (check, proof) in all.iter().filter(|(_, proof)| proof.engine != Verified::GIVEN) {
            results.entry(check).or_default().extend(names.stored(proof));
        }
        results.retain(|check, results| !refuted.contains(check) && !results.is_empty());
        records.extend(results.into_iter().map(|(check, results)| Record {
            check: program.checks[check].name.clone(),
            file: file_name(program, check),
            options: fingerprints.options.clone(),
            fingerprint: fingerprints.of(check),
            results,
        }));
        let new = tests.into_iter().filter(|(_, choices)| choices.size() <= MAX_VALUES);
        let new = new.map(|(entry, choices)| StoredTest::of(program, entry, &choices));
        let (mut kept, mut counts) = (Vec::new(), BTreeMap::new());
        for test in new.chain(std::mem::take(&mut self.0.tests)) {
            let count = counts.entry(test.entry.clone()).or_insert(0);
            if *count < MAX_TESTS && !kept.contains(&test) {
                *count += 1;
                kept.push(test);
            }
        }
        self.0.tests = kept;
    }
}

fn file_name(program: &Program, check: CheckId) -> String {
    let path = &program.sources.files[program.sources.spans[program.checks[check].span].file].path;
    path.file_name().unwrap_or_default().to_string_lossy().into()
}

/// Ids mean nothing in another run, so everything is stored by name.
struct Names<'p> {
    program: &'p Program,
    checks: BTreeMap<&'p str, CheckId>,
    assumptions: BTreeMap<&'p str, quod_ir::AssumptionId>,
}

impl<'p> Names<'p> {
    fn of(program: &'p Program) -> Self {
        let checks = program.checks.iter().map(|(id, it)| (it.name.as_str(), id)).collect();
        let assumptions =
            program.assumptions.iter().map(|(id, it)| (it.name.as_str(), id)).collect();
        Self { program, checks, assumptions }
    }

    /// `None` if several entries have the name.
    fn entry(&self, name: &str) -> Option<EntryId> {
        let mut named = self.program.entries.iter().filter(|(_, it)| it.function == name);
        named.next().filter(|_| named.next().is_none()).map(|(id, _)| id)
    }

    fn assumption(&self, stored: &str) -> Option<Assumption> {
        match stored.split_once(' ')? {
            ("assumed", name) => self.assumptions.get(name).copied().map(Assumption::Named),
            ("claim", name) => self.checks.get(name).copied().map(Assumption::Claim),
            ("entry", name) => self.entry(name).map(Assumption::Entry),
            ("unwind", rounds) => rounds.parse().ok().map(Assumption::UserBound),
            ("searched", rounds) => rounds.parse().ok().map(Assumption::OwnBound),
            _ => None,
        }
    }

    fn stored(&self, proof: &Proof) -> Option<StoredResult> {
        let (program, mut compromises) = (self.program, Compromises::new());
        let mut name = |assumption| match assumption {
            Assumption::Named(id) => {
                compromises.extend(program.assumptions[id].compromise);
                format!("assumed {}", program.assumptions[id].name)
            }
            Assumption::Claim(check) => format!("claim {}", program.checks[check].name),
            Assumption::Entry(entry) => format!("entry {}", program.entries[entry].function),
            Assumption::UserBound(rounds) => format!("unwind {rounds}"),
            Assumption::OwnBound(rounds) => format!("searched {rounds}"),
        };
        let assuming = proof
            .assuming
            .iter()
            .map(|&it| Some(name(it)).filter(|name| self.assumption(name) == Some(it)));
        let assuming = assuming.collect::<Option<_>>()?;
        let compromises = compromises.iter().map(ToString::to_string).collect();
        Some(StoredResult { engine: proof.engine.into(), assuming, compromises })
    }
}
