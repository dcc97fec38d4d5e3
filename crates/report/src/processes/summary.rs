//! What was searched of a model, and what its tests cover.

use std::collections::BTreeMap;

use quod_model::Model;
use quod_model::outcome::Outcome;
use quod_model::suite::{Criterion, MAX_STATES, Refusal, Suite};
use serde::Serialize;

use crate::printable::counted;
use crate::text::names;
use crate::{Detail, Report};

#[derive(Debug, Serialize)]
pub(crate) struct Summary<'a> {
    processes: Vec<&'a str>,
    fair: Vec<&'a str>,
    #[serde(skip)]
    is_decided: bool,
    searches: Vec<Search<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tests: Option<Tests<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    no_tests: Option<&'static str>,
}

#[derive(Debug, Serialize)]
struct Search<'a> {
    /// `None` for all of safety.
    property: Option<&'a str>,
    states: usize,
    transitions: u64,
    depth: usize,
    bytes: usize,
    reduced: bool,
    complete: bool,
}

#[derive(Debug, Serialize)]
struct Tests<'a> {
    criterion: &'static str,
    count: usize,
    actions: usize,
    longest: usize,
    coverage: BTreeMap<&'static str, Coverage>,
    /// Whether the totals are those of the whole model.
    whole: bool,
    sampled_inputs: bool,
    unused_actions: Vec<&'a str>,
    #[serde(flatten)]
    files: ModelTestFiles,
}

#[derive(Debug, Serialize)]
struct Coverage {
    covered: usize,
    total: usize,
}

#[derive(Debug, Serialize)]
pub struct ModelTestFiles {
    pub json: String,
    pub driver: String,
    pub adapter: String,
}

/// Such as "1,234,567".
pub fn grouped(number: usize) -> String {
    if number < 1000 {
        number.to_string()
    } else {
        format!("{},{:03}", grouped(number / 1000), number % 1000)
    }
}

impl<'a> Summary<'a> {
    pub(super) fn of(model: &'a Model, outcome: &Outcome) -> Self {
        let searches =
            outcome.explorations.iter().filter(|it| it.states > 0 || it.is_complete).map(|it| {
                Search {
                    property: it.subject.map(|check| model.checks[check].function.as_str()),
                    states: it.states,
                    transitions: it.transitions,
                    depth: it.depth,
                    bytes: it.bytes,
                    reduced: it.is_reduced,
                    complete: it.is_complete,
                }
            });
        Self {
            processes: model.processes.values().map(|it| it.name.as_str()).collect(),
            fair: model
                .processes
                .values()
                .filter(|it| it.is_fair)
                .map(|it| it.name.as_str())
                .collect(),
            searches: searches.collect(),
            is_decided: outcome.open().is_empty(),
            tests: None,
            no_tests: None,
        }
    }

    /// Each line has a heading.
    pub fn lines(&self, detail: Detail) -> Vec<(&'static str, String)> {
        let mut lines = Vec::new();
        for searches in self.searches.chunk_by(|a, b| a.property == b.property) {
            let states: usize = searches.iter().map(|it| it.states).sum();
            let subject = searches[0].property.map_or("safety".into(), |it| format!("`{it}`"));
            let depth = searches.iter().filter(|it| !it.complete).map(|it| it.depth).min();
            let extent =
                depth.map_or(String::new(), |it| format!(", as far as depth {}", grouped(it)));
            let reduced =
                if searches.iter().any(|it| it.reduced) { ", with reduction" } else { "" };
            lines.push((
                "explored",
                format!(
                    "{} state{} for {subject}{extent}{reduced}",
                    grouped(states),
                    if states == 1 { "" } else { "s" }
                ),
            ));
        }
        lines.extend(
            self.searches
                .iter()
                .find(|it| it.complete && it.states == 0)
                .map(|_| ("warning", "the set-up never ends well, so no process runs".into())),
        );
        lines.extend(self.no_tests.map(|why| ("no tests", why.into())));
        lines.extend(self.tests.iter().flat_map(|it| it.lines(detail)));
        let fairness = match self.fair.len() {
            0 => "no fairness".into(),
            all if all == self.processes.len() => "weak fairness".into(),
            _ => format!("weak fairness to {}", names(&self.fair, detail)),
        };
        let (heading, scope) =
            if self.is_decided { ("checked", "every interleaving of ") } else { ("processes", "") };
        let processes = format!("{scope}{}, with {fairness}", names(&self.processes, detail));
        lines.extend((!self.processes.is_empty()).then_some((heading, processes)));
        lines
    }
}

impl Tests<'_> {
    fn lines(&self, detail: Detail) -> Vec<(&'static str, String)> {
        let ModelTestFiles { json, driver, adapter } = &self.files;
        let share = |it: Criterion| {
            format!(
                "{} of {} {}",
                grouped(self.coverage[it.name()].covered),
                grouped(self.coverage[it.name()].total),
                it.name()
            )
        };
        let mut coverage = Criterion::ALL.map(share).join(", ");
        if !self.whole {
            coverage += &format!(
                "; the model has more, beyond the time or the first {} states",
                grouped(MAX_STATES)
            );
        }
        coverage.extend(
            self.sampled_inputs.then_some("; an input with over 256 values took only samples"),
        );
        let size = format!(
            "{} of {} in all, the longest of {}",
            counted(self.count, "test"),
            counted(self.actions, "action"),
            self.longest
        );
        let mut lines = vec![
            ("tests", format!("{size}, in {json} and {driver}")),
            ("adapter", format!("define the functions of {adapter}")),
            ("coverage", coverage),
        ];
        lines.extend(
            (!self.unused_actions.is_empty())
                .then(|| ("never taken", names(&self.unused_actions, detail))),
        );
        lines
    }
}

impl<'a> Report<'a> {
    pub fn set_model_tests(
        &mut self,
        model: &'a Model,
        made: Result<(&Suite, ModelTestFiles), Refusal>,
    ) {
        let Some(summary) = &mut self.model else { return };
        summary.no_tests = made.as_ref().err().map(|why| match why {
            Refusal::Time => "the run ended before they were made",
            Refusal::Empty => "no action can be taken, or too much can happen before the first to list it all",
            Refusal::NoActions => "a test is a sequence of actions, and the model declares no `action`",
            Refusal::Unlisted => "the model starts with, or chooses, any integer, so its outputs cannot all be known; give that a range",
        });
        summary.tests = made.ok().map(|(suite, files)| Tests {
            criterion: suite.criterion.name(),
            count: suite.tests.len(),
            actions: suite.tests.iter().map(Vec::len).sum(),
            longest: suite.tests.iter().map(Vec::len).max().unwrap_or(0),
            coverage: Criterion::ALL
                .into_iter()
                .zip(suite.coverage)
                .map(|(by, it)| (by.name(), Coverage { covered: it.covered, total: it.total }))
                .collect(),
            whole: suite.is_whole,
            sampled_inputs: suite.has_sampled_inputs,
            unused_actions: suite
                .unused
                .iter()
                .map(|&it| model.actions[it].name.as_str())
                .collect(),
            files,
        });
    }
}
