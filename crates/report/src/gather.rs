//! Gathers a report from a program and its results.

use std::time::Duration;

use quod_driver::{Ending, Results};
use quod_ir::{CheckId, Program};
use quod_ledger::{self as ledger, Verdict};

use crate::model::*;
use crate::printable::counted;
use crate::source::Places;
use crate::{counterexample, reason};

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
        let mut builder = Builder { program, places, reproducers, share, assumed: Vec::new() };
        let statuses = results.statuses.iter();
        let checks = statuses.map(|(id, status)| builder.check(*id, status, results.ending));
        let checks = checks.collect();
        let trusted = program.trusted.iter().map(|item| Trusted {
            kind: &item.kind,
            text: &item.text,
            place: item.span.map(|span| builder.places.of(span)),
        });
        Report {
            verdict: Verdict::of(results.statuses.iter().map(|(_, status)| status)),
            entries: program.entries.values().map(|entry| entry.function.as_str()).collect(),
            checks,
            assumptions: (0..builder.assumed.len()).map(|id| builder.assumption(id)).collect(),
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
            entries: Vec::new(),
            checks: Vec::new(),
            assumptions: Vec::new(),
            trusted: Vec::new(),
            unreached: &[],
        }
    }

    pub fn verdict(&self) -> Verdict {
        self.verdict
    }

    /// Adds the answer to a property, which is the last line of the text.
    pub fn set_answer(&mut self, answer: Option<String>) {
        self.answer = answer;
    }
}

struct Builder<'a> {
    program: &'a Program,
    places: Places<'a>,
    reproducers: &'a Reproducers,
    /// How many inputs and steps a counterexample may show.
    share: usize,
    /// In the order of their first use.
    assumed: Vec<ledger::Assumption>,
}

impl<'a> Builder<'a> {
    fn check(&mut self, id: CheckId, status: &'a ledger::Status, ending: Ending) -> Check<'a> {
        let (program, check) = (self.program, &self.program.checks[id]);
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
                Status::Conditional { engine, assuming: sets.collect() }
            }
            ledger::Status::Open { obstacles, bound } => {
                Status::Open(reason::explain(program, &self.places, obstacles, *bound, ending))
            }
        };
        Check {
            id: &check.name,
            kind: check.kind.name(),
            function: &check.function,
            place: self.places.of(check.span),
            text: &check.text,
            failure: &check.failure,
            status,
        }
    }

    fn id_of(&mut self, assumption: ledger::Assumption) -> AssumptionId {
        let known = self.assumed.iter().position(|&old| old == assumption);
        AssumptionId(known.unwrap_or_else(|| {
            self.assumed.push(assumption);
            self.assumed.len() - 1
        }))
    }

    fn assumption(&self, index: usize) -> Assumption<'a> {
        let (kind, entry, text, advice) = match self.assumed[index] {
            ledger::Assumption::Entry(entry) => {
                let entry = &self.program.entries[entry];
                let advice = "to prove it outright, check a caller: a `main`, or `--harness NAME`";
                ("entry", Some(entry), entry.assumption.clone().unwrap_or_default(), advice)
            }
            ledger::Assumption::Claim(claim) => {
                let claim = &self.program.checks[claim];
                (claim.kind.name(), None, claim.text.clone(), "prove that first")
            }
            ledger::Assumption::UserBound(rounds) | ledger::Assumption::OwnBound(rounds) => {
                let rounds = counted(rounds as usize, "round");
                let text = format!("every loop exits, and every recursion ends, within {rounds}");
                let advice = "raise `--unwind`, or leave it out to let the search deepen by itself";
                ("bound", self.program.entries.values().next(), text, advice)
            }
        };
        let place = entry.and_then(|entry| entry.span).map(|span| self.places.of(span));
        Assumption { id: AssumptionId(index), kind, place, text, advice }
    }
}
