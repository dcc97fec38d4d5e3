//! The report on a model of processes.

mod schedule;
mod stepping;
mod summary;

use std::time::Duration;

use quod_driver::Ending;
use quod_ledger::Verdict;
use quod_model::outcome::{self, Obstacle, Outcome};
use quod_model::{Kind, Model, Span};

pub(crate) use self::schedule::Schedule;
pub use self::schedule::table as schedule_table;
pub use self::stepping::run_to_json;
pub(crate) use self::summary::Summary;
pub use self::summary::{ModelTestFiles, grouped};
use crate::model::*;
use crate::source::Place;

struct Source<'a> {
    model: &'a Model,
    lines: Vec<&'a str>,
}

impl<'a> Source<'a> {
    fn place(&self, Span { start, end }: Span) -> Place<'a> {
        let (file, source_line) = (
            self.model.path.to_string_lossy(),
            self.lines.get(start.line as usize - 1).unwrap_or(&""),
        );
        Place {
            file,
            line: start.line,
            column: start.column,
            end_line: end.line,
            end_column: end.column,
            source_line,
        }
    }
}

impl<'a> Report<'a> {
    /// `command` is the start of the one that replays a schedule. The kinds of the checks that
    /// `outcome` lacks are listed as switched off.
    pub fn of_model(
        model: &'a Model,
        (outcome, ending): (&'a Outcome, Ending),
        command: &[String],
        elapsed: Duration,
    ) -> Self {
        let source = Source { model, lines: model.text.lines().collect() };
        let checks = outcome.statuses.iter().map(|(&id, status)| {
            let check = &model.checks[id];
            let status = match status {
                outcome::Status::Proved { engine } => Status::Proved { engine: Some(engine) },
                outcome::Status::Refuted { engine, counterexample } => Status::Refuted {
                    engine,
                    counterexample: schedule::describe(&source, id, counterexample, command).into(),
                },
                outcome::Status::Open(obstacles) => Status::Open(reason(obstacles, ending)),
            };
            Check {
                id: &check.name,
                kind: check.kind.name(),
                function: &check.function,
                place: source.place(check.span),
                text: &check.text,
                failure: &check.failure,
                status,
                diagnosis: None,
                supplied: None,
                in_doubt: Vec::new(),
                tested: None,
            }
        });
        let mut checks: Vec<_> = checks.collect();
        checks.sort_by_key(|it| (it.place.line, it.place.column));
        let assumed = model.assumptions.iter().map(|&it| Trusted {
            kind: "assume",
            text: it.text(&model.text),
            place: Some(source.place(it)),
        });
        let is_off = |kind: &Kind| {
            model
                .checks
                .iter()
                .any(|(id, it)| it.kind == *kind && !outcome.statuses.contains_key(&id))
        };
        let switched_off = Kind::ALL.into_iter().filter(is_off).map(|it| Trusted {
            kind: "switched-off",
            text: it.name(),
            place: None,
        });
        let verdict = match checks.iter().any(|it| matches!(it.status, Status::Refuted { .. })) {
            true => Verdict::Refuted,
            false if outcome.open().is_empty() => Verdict::Proved,
            false => Verdict::Open,
        };
        Report {
            verdict,
            checks,
            entries: vec!["main"],
            trusted: assumed.chain(switched_off).collect(),
            model: Some(Summary::of(model, outcome)),
            ..Report::unread("unbounded integers", ending, elapsed)
        }
    }
}

fn reason(obstacles: &[Obstacle], ending: Ending) -> Reason {
    const SMALLER: &str = "make the model smaller: narrower ranges, shorter arrays and channels, and fewer processes and steps";
    const RANGE: &str = "give it a range with `var`; without one, only safety can be proved";
    let cause = |obstacle: &Obstacle| match obstacle {
        Obstacle::Time if ending == Ending::Interrupted => {
            ("the run was interrupted before all states were seen".into(), String::new())
        }
        Obstacle::Time => (
            "time ran out before all states were seen".into(),
            format!("raise `--timeout`, or {SMALLER}"),
        ),
        Obstacle::Memory(bytes) => (
            format!("the states outgrew {} MiB of memory", bytes >> 20),
            format!("raise `--memory`, or {SMALLER}"),
        ),
        Obstacle::AnyStart(name) => (
            format!("`{name}` starts with any integer"),
            "assign to it in the set-up, or bound it on both sides with `requires`".into(),
        ),
        Obstacle::AnyValue(name) => (format!("`{name}` may be given any integer"), RANGE.into()),
        Obstacle::Grows(name) => (format!("`{name}` keeps growing"), RANGE.into()),
        Obstacle::TooLarge(Some(name)) => {
            (format!("`{name}` grows too large for a state"), RANGE.into())
        }
        Obstacle::TooLarge(None) => {
            ("a number grows beyond 63 bits".into(), "give the variables ranges with `var`".into())
        }
        Obstacle::LongStep => (
            "the set-up or one step has too many outcomes, or a loop in it does not end".into(),
            "look at the loops and the `havoc` in the set-up, in `atomic` blocks and in actions"
                .into(),
        ),
        Obstacle::Undefined => (
            "in some state the formula divides by zero, or reads outside an array".into(),
            "guard that part with `&&` or `->`".into(),
        ),
        Obstacle::FormulaTooLarge => (
            "the formula's automaton is too large".into(),
            "split it into several properties".into(),
        ),
        Obstacle::NeedsStates => {
            ("the `explicit` engine was left out".into(), "add `explicit` to `--engine`".into())
        }
        Obstacle::NoInvariant => ("no invariant was found that proves it".into(), String::new()),
        Obstacle::Solver(message) => (message.clone(), String::new()),
        Obstacle::NotReplayed => (
            "an engine found a failure that the interpreter could not replay".into(),
            "this may be a fault in Quod".into(),
        ),
    };
    let (reasons, mut advice): (Vec<String>, Vec<String>) = obstacles.iter().map(cause).unzip();
    let is_endless = obstacles.iter().any(|it| matches!(it, Obstacle::Grows(_)));
    advice.retain(|it| !(it.is_empty() || is_endless && it.starts_with("raise")));
    advice.dedup();
    Reason {
        reason: reasons.join("; "),
        advice: (!advice.is_empty()).then(|| advice.join("; ")),
        ..Reason::default()
    }
}
