//! Gathers a report from a program and its results.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use quod_driver::{Ending, Results};
use quod_ir::{CheckId, CheckKind, EntryId, Program};
use quod_ledger::{self as ledger, Verdict};

use crate::model::*;
use crate::printable::{abridged, counted};
use crate::source::{Place, Places};
use crate::{correctness, counterexample, diagnosis, reason, vacuity};

/// How many of the claims that a check assumes are explained in its reason.
const MAX_CLAIMS: usize = 3;
const CODE_WIDTH: usize = 80;
const JSON_FORMAT: u32 = 1;

impl<'a> Report<'a> {
    pub fn new(
        program: &'a Program,
        results: &'a Results,
        reproducers: &'a Reproducers,
        elapsed: Duration,
    ) -> Self {
        let places = Places::new(&program.sources);
        let is_refuted = |(_, status): &&(CheckId, ledger::Status)| {
            matches!(status, ledger::Status::Refuted { .. })
        };
        let share = counterexample::share(results.statuses.iter().filter(is_refuted).count());
        let outline = diagnosis::Outline::of(program);
        let mut builder =
            Builder { program, results, places, reproducers, share, outline, assumed: Vec::new() };
        let checks = results.statuses.iter().map(|(id, status)| builder.check(*id, status));
        let mut checks: Vec<_> = checks.collect();
        let assumptions = (0..builder.assumed.len()).map(|id| builder.assumption(id));
        let assumptions: Vec<_> = assumptions.collect();
        explain_conditions(&mut checks, &assumptions);
        let lemma_entry = program.specification.lemma_entry;
        let entries = program.entries.iter().filter(|&(id, _)| Some(id) != lemma_entry);
        let warnings = results.warnings.iter().map(|it| vacuity::describe(&builder.places, it));
        let mut warnings: Vec<_> = warnings.collect();
        warnings.sort_by_key(|it| it.place.clone().map(|place| (place.file, place.line)));
        let trusted = program.trusted.iter().map(|item| Trusted {
            kind: &item.kind,
            text: &item.text,
            place: item.span.map(|span| builder.places.of(span)),
        });
        Report {
            verdict: Verdict::of(results.statuses.iter().map(|(_, status)| status)),
            as_written: results.as_written,
            entries: entries.map(|(_, entry)| entry.function.as_str()).collect(),
            checks,
            assumptions,
            warnings,
            correctness: correctness::of_entries(program, &builder.places, &results.statuses),
            trusted: trusted.collect(),
            unreached: &program.unreached,
            ..Report::unread(&program.target, results.ending, elapsed)
        }
    }

    /// For a run that ended before the program was read.
    pub fn unread(target: &'a str, ending: Ending, elapsed: Duration) -> Self {
        Report {
            format: JSON_FORMAT,
            verdict: Verdict::Open,
            answer: None,
            ending,
            seconds: elapsed.as_millis() as f64 / 1000.0,
            target,
            as_written: false,
            entries: Vec::new(),
            checks: Vec::new(),
            assumptions: Vec::new(),
            trusted: Vec::new(),
            unreached: &[],
            warnings: Vec::new(),
            correctness: Vec::new(),
            inferred: Vec::new(),
            tests: None,
            suite: None,
            ledger: None,
            certificate: None,
            model: None,
        }
    }

    pub fn verdict(&self) -> Verdict {
        self.verdict
    }

    /// Puts these commands, by the names of their checks, in the place of all reproducers.
    pub fn set_replays(&mut self, mut commands: BTreeMap<&str, Vec<String>>) {
        for check in &mut self.checks {
            if let Status::Refuted { counterexample, .. } = &mut check.status {
                counterexample.reproduction =
                    Reproduction::Replay { replay: commands.remove(check.id) };
            }
        }
    }

    /// Gives each `entry` assumption the clauses that `suggest` has for it.
    pub fn set_requires(&mut self, suggest: impl Fn(EntryId) -> Vec<String>) {
        for assumption in &mut self.assumptions {
            if let ledger::Assumption::Entry(entry) = assumption.source {
                assumption.requires = suggest(entry);
            }
        }
    }

    pub fn set_certificate(&mut self, directory: &std::path::Path, shown: &[String]) {
        let shown = std::collections::BTreeSet::from_iter(shown);
        let proved = self.checks.iter().filter(|it| matches!(it.status, Status::Proved { .. }));
        let (certified, uncertified) =
            proved.map(|it| it.id.to_owned()).partition(|it| shown.contains(it));
        let directory = directory.to_string_lossy().into();
        self.certificate = Some(crate::model::Certified { directory, certified, uncertified });
    }

    pub fn set_ledger(&mut self, file: &std::path::Path, resumed: usize, dropped: usize) {
        self.ledger = Some(LedgerUse { file: file.to_string_lossy().into(), resumed, dropped });
    }

    /// Lists a named assumption, if no result has done so.
    pub(crate) fn list(&mut self, program: &'a Program, id: quod_ir::AssumptionId) -> AssumptionId {
        let source = ledger::Assumption::Named(id);
        if let Some(known) = self.assumptions.iter().find(|it| it.source == source) {
            return known.id.clone();
        }
        let new = next_id(program, self.assumptions.iter().map(|it| &it.id), source);
        self.assumptions.push(named(program, new.clone(), id));
        new
    }

    /// Adds the answer to a property, which is the last line of the text.
    pub fn set_answer(&mut self, answer: Option<String>) {
        self.answer = answer;
    }
}

struct Builder<'a> {
    program: &'a Program,
    results: &'a Results,
    places: Places<'a>,
    reproducers: &'a Reproducers,
    /// How many inputs and steps a counterexample may show.
    share: usize,
    outline: diagnosis::Outline,
    /// In the order of their first use.
    assumed: Vec<(ledger::Assumption, AssumptionId)>,
}

impl<'a> Builder<'a> {
    fn check(&mut self, id: CheckId, status: &'a ledger::Status) -> Check<'a> {
        let (program, check) = (self.program, &self.program.checks[id]);
        let remarks = self.results.remarks.get(&id);
        let diagnosis = remarks.and_then(|remarks| {
            let (places, found) = (&self.places, remarks.diagnosis.as_ref()?);
            Some(diagnosis::describe(places, &self.outline, (id, check), found, remarks.is_true))
        });
        let status = match status {
            ledger::Status::Proved { engine } => Status::Proved { engine: *engine },
            ledger::Status::Refuted { engine, counterexample: found } => {
                let reproducer = self.reproducers.get(&id);
                let shown =
                    counterexample::describe(program, &self.places, found, reproducer, self.share);
                Status::Refuted { engine, counterexample: Box::new(shown) }
            }
            ledger::Status::Conditional { engine, assuming } => {
                let sets = assuming.iter().map(|set| set.iter().map(|&a| self.id_of(a)).collect());
                Status::Conditional { engine, assuming: sets.collect(), reason: None }
            }
            ledger::Status::Open { obstacles, bound } => {
                let needs_deduction = self.results.as_written
                    || matches!(check.kind, CheckKind::Lemma | CheckKind::Termination);
                let (bound, diagnosis) = (*bound, diagnosis.as_ref());
                let open = reason::Open { obstacles, bound, diagnosis, needs_deduction };
                Status::Open(reason::explain(program, &self.places, open, self.results.ending))
            }
        };
        let has_proof = matches!(status, Status::Proved { .. } | Status::Conditional { .. });
        let supplied = remarks.filter(|_| has_proof).map(|remarks| {
            let strengthened = remarks.strengthened.iter().map(|&span| self.places.of(span));
            let diagnosed = diagnosis.as_ref().and_then(|found| found.of_loop.clone());
            supplied(strengthened.chain(diagnosed.filter(|_| remarks.strengthened.is_empty())))
        });
        let in_doubt = remarks.iter().flat_map(|remarks| &remarks.in_doubt);
        Check {
            id: &check.name,
            kind: check.kind.name(),
            function: &check.function,
            place: self.places.of(check.span),
            text: &check.text,
            failure: &check.failure,
            status,
            diagnosis,
            supplied,
            in_doubt: in_doubt.map(|&span| self.places.quote(span)).collect(),
            tested: None,
        }
    }

    fn id_of(&mut self, assumption: ledger::Assumption) -> AssumptionId {
        if let Some((_, id)) = self.assumed.iter().find(|(old, _)| *old == assumption) {
            return id.clone();
        }
        let id = next_id(self.program, self.assumed.iter().map(|(_, id)| id), assumption);
        self.assumed.push((assumption, id.clone()));
        id
    }

    fn assumption(&self, index: usize) -> Assumption<'a> {
        let (source, id) = self.assumed[index].clone();
        let (kind, entry, text, advice) = match source {
            ledger::Assumption::Entry(entry) => {
                let entry = &self.program.entries[entry];
                let advice = "to prove it outright, check a caller: a `main`, or `--harness NAME`";
                ("entry", Some(entry), entry.assumption.clone().unwrap_or_default(), advice)
            }
            ledger::Assumption::Claim(claim) => return self.claim(id, claim),
            ledger::Assumption::Named(which) => return named(self.program, id, which),
            ledger::Assumption::UserBound(rounds) | ledger::Assumption::OwnBound(rounds) => {
                let rounds = counted(rounds as usize, "round");
                let text = format!("every loop exits, and every recursion ends, within {rounds}");
                let advice = "raise `--unwind`, or leave it out to let the search deepen by itself";
                ("bound", self.program.entries.values().next(), text, advice)
            }
        };
        let place = entry.and_then(|entry| entry.span).map(|span| self.places.of(span));
        Assumption { id, kind, place, text, advice, requires: Vec::new(), claim: None, source }
    }

    fn claim(&self, id: AssumptionId, claim: CheckId) -> Assumption<'a> {
        let (check, statuses) = (&self.program.checks[claim], &self.results.statuses);
        let found = statuses.binary_search_by_key(&claim, |(check, _)| *check);
        let (status, advice) = match found.map(|index| &statuses[index].1) {
            Ok(ledger::Status::Refuted { .. }) => {
                ("refuted", "repair what is refuted; a proof that assumes it says little")
            }
            _ => ("open", "once what is assumed is proved, so is the rest"),
        };
        let kind = match check.kind {
            CheckKind::Requires | CheckKind::Ensures | CheckKind::Exits => "contract",
            CheckKind::Assigns if self.outline.loops.contains_key(&claim) => "invariant",
            CheckKind::Assigns | CheckKind::Behaviors | CheckKind::Termination => "contract",
            kind => kind.name(),
        };
        let (place, text) = (Some(self.places.of(check.span)), check.text.clone());
        Assumption {
            id,
            kind,
            place,
            text,
            advice,
            requires: Vec::new(),
            claim: Some(Claim { check: &check.name, status }),
            source: ledger::Assumption::Claim(claim),
        }
    }
}

fn next_id<'i>(
    program: &Program,
    earlier: impl Iterator<Item = &'i AssumptionId>,
    assumption: ledger::Assumption,
) -> AssumptionId {
    let earlier: BTreeSet<_> = earlier.map(|id| &id.1).collect();
    let own = match assumption {
        ledger::Assumption::Named(id) => Some(&program.assumptions[id]),
        _ => None,
    };
    let own = own.filter(|it| it.compromise.is_none()).map(|it| it.name.clone());
    let mut numbered = (earlier.len() + 1..).map(|number| format!("a{number}"));
    let is_free =
        |name: &String| !earlier.contains(name) && program.stated_assumption(name).is_none();
    AssumptionId(earlier.len(), own.or_else(|| numbered.find(is_free)).unwrap_or_default())
}

fn named(program: &Program, id: AssumptionId, which: quod_ir::AssumptionId) -> Assumption<'_> {
    let assumption = &program.assumptions[which];
    Assumption {
        id,
        kind: assumption.compromise.map_or("assumed", |it| it.kind()),
        place: Some(Places::new(&program.sources).of(assumption.span)),
        text: assumption.text.clone(),
        advice: "`quod test` aims at the executions that break what is assumed",
        requires: Vec::new(),
        claim: None,
        source: ledger::Assumption::Named(which),
    }
}

impl Assumption<'_> {
    pub fn sentence(&self) -> String {
        if let (ledger::Assumption::Named(_), Some(place)) = (self.source, &self.place) {
            let (text, place) = (abridged(&self.text, CODE_WIDTH), place.file_and_line());
            return format!("{}: {text} ({}, at {place})", self.id, self.kind);
        }
        let (Some(claim), Some(place)) = (&self.claim, &self.place) else {
            return self.text.clone();
        };
        let (code, place) = (abridged(&self.text, CODE_WIDTH), place.file_and_line());
        format!("the {} at {place} (`{code}`), which is {}", self.kind, claim.status)
    }
}

fn supplied<'a>(loops: impl Iterator<Item = Place<'a>>) -> Supplied<'a> {
    let loops: Vec<_> = loops.collect();
    let places: Vec<_> = loops.iter().map(Place::file_and_line).collect();
    let about = match places.len() {
        0 => String::new(),
        1 => format!(" about the loop at {}", places[0]),
        _ => format!(" about the loops at {}", places.join(", ")),
    };
    Supplied { text: format!("Quod supplied a missing fact{about}"), loops }
}

/// Gives each check that assumes a claim the reason why that claim is not proved.
fn explain_conditions(checks: &mut [Check], assumptions: &[Assumption]) {
    let explain = |assumption: &Assumption| {
        let claim = assumption.claim.as_ref()?;
        Some(match checks.iter().find(|check| check.id == claim.check).map(|it| &it.status) {
            Some(Status::Open(open)) => format!("{}: {}", assumption.sentence(), open.reason),
            _ => assumption.sentence(),
        })
    };
    let explanations: Vec<_> = assumptions.iter().map(explain).collect();
    for check in checks {
        if let Status::Conditional { assuming, reason, .. } = &mut check.status {
            let claims = assuming[0].iter().filter_map(|id| explanations[id.0].as_deref());
            let claims: Vec<_> = claims.take(MAX_CLAIMS).collect();
            *reason =
                (!claims.is_empty()).then(|| format!("it rests on {}", claims.join("; and on ")));
        }
    }
}
