//! An execution of a model, with a column for each process.

use quod_model::replay::Run;
use quod_model::{CheckId, Model, ProcessId, outcome};
use serde::Serialize;

use super::Source;
use crate::model::*;
use crate::printable::abridged;
use crate::{Detail, Diagnostic};

/// The most moves that a report has, and that its text shows in brief.
const MAX_MOVES: usize = 10_000;
const BRIEF_MOVES: usize = 60;
const MAX_VALUES: usize = 24;
/// The most bytes of `--input`. A longer command would bury the report.
const MAX_INPUT: usize = 2_000;
const TABLE_WIDTH: usize = 72;
const CODE_WIDTH: usize = 44;

/// What the counterexample of a model has beside its trace.
#[derive(Debug, Serialize)]
pub(crate) struct Schedule<'a> {
    /// As `quod run --input` takes them.
    words: Vec<String>,
    /// The state after the set-up.
    start: Vec<Value<'a>>,
    /// How many moves come before those that repeat for ever. If that is all, the last state stays.
    cycle: Option<usize>,
    blocked: Vec<Blocked<'a>>,
    shortest: bool,
    #[serde(skip)]
    model: &'a Model,
    #[serde(skip)]
    run: &'a Run,
}

#[derive(Debug, Serialize)]
struct Blocked<'a> {
    process: &'a str,
    at: &'a str,
}

pub(super) fn describe<'a>(
    source: &Source<'a>,
    check: CheckId,
    found: &'a outcome::Counterexample,
    command: &[String],
) -> Counterexample<'a> {
    let (model, run) = (source.model, found.run());
    let (name, omitted) = (
        |it: ProcessId| model.processes[it].name.as_str(),
        run.rows.len().saturating_sub(MAX_MOVES),
    );
    let trace = run.rows[omitted..].iter().map(|row| {
        let action =
            row.record.action.as_ref().map(|(action, values)| model.actions[*action].show(values));
        let effect = Vec::from_iter(action.into_iter().chain(row.effects(model))).join(", ");
        Step {
            place: source.place(row.arrival.span),
            text: &row.arrival.text,
            event: "step",
            effect: Some(effect).filter(|it| !it.is_empty()),
            matters: true,
            processes: row.movers().map(name).collect(),
        }
    });
    let inputs = run.schedule.start.iter().map(|(&cell, value)| {
        let place = Some(source.place(model.variables[cell.0].span));
        Input {
            name: model.name_of(cell).into(),
            value: value.to_string(),
            origin: "parameter",
            place,
        }
    });
    let (words, is_temporal) = (
        run.schedule.words(model),
        model.properties.iter().any(|it| it.0 == check && it.1.invariant().is_none()),
    );
    let input = Some(words.join(",")).filter(|it| it.len() <= MAX_INPUT && !command.is_empty());
    let blocked = run.blocked.iter().filter(|_| is_temporal || check == Model::DEADLOCK);
    Counterexample {
        entry: "main",
        detail: run.failures.get(&check).and_then(Option::as_deref),
        inputs: inputs.collect(),
        omitted_inputs: 0,
        trace: trace.collect(),
        omitted_steps: omitted as u64,
        calls: Vec::new(),
        omitted_calls: 0,
        recurrence: None,
        reproduction: Reproduction::Replay {
            replay: input.map(|it| [command, &["--input".into(), it]].concat()),
        },
        schedule: Some(Schedule {
            words,
            start: run.start.iter().map(|(name, value)| Value { name, value }).collect(),
            cycle: run.schedule.cycle.or((run.is_over && is_temporal).then_some(run.rows.len())),
            blocked: blocked.map(|(process, at)| Blocked { process: name(*process), at }).collect(),
            shortest: found.is_shortest,
            model,
            run,
        }),
    }
}

impl Schedule<'_> {
    pub fn add_notes(&self, shown: Diagnostic, detail: Detail) -> Diagnostic {
        let values =
            self.start.iter().take(detail.limit(MAX_VALUES)).map(|it| {
                abridged(&format!("{} = {}", it.name, it.value), detail.limit(TABLE_WIDTH))
            });
        let more = (self.start.len() > detail.limit(MAX_VALUES)).then(|| "...".into());
        let start = values.chain(more).fold(Vec::<String>::new(), |mut lines, value| {
            match lines.last_mut().filter(|it| it.len() + value.len() < TABLE_WIDTH) {
                Some(line) => *line += &format!(", {value}"),
                None => lines.push(value),
            }
            lines
        });
        let ending = match self.cycle {
            Some(first) if first == self.run.rows.len() => {
                Some("nothing can move, and this state stays for ever".into())
            }
            Some(first) if first + 1 == self.run.rows.len() => {
                Some(format!("step {} repeats for ever", first + 1))
            }
            Some(first) => {
                Some(format!("steps {} to {} repeat for ever", first + 1, self.run.rows.len()))
            }
            None => None,
        };
        let waiting = self.blocked.iter().map(|it| {
            format!("{} at `{}`", it.process, abridged(it.at, detail.limit(TABLE_WIDTH)))
        });
        let unfair = self.run.starved.first().map(|&it| {
            let name = &self.model.processes[it].name;
            format!("{name} could move all through the cycle, and never does; `--fair` or `fair process` rules that out")
        });
        let table = table(self.model, self.run, detail.limit(BRIEF_MOVES).min(MAX_MOVES));
        shown
            .note("start", start)
            .note("steps", table)
            .note("blocked", waiting)
            .note("then", ending)
            .note("help", unfair)
    }
}

/// The last `count` moves. Only one process acts in a line, so its text may run on into later columns.
pub fn table(model: &Model, run: &Run, count: usize) -> Vec<String> {
    let (columns, first) = (run.columns(), run.rows.len().saturating_sub(count));
    let width = |text: &str| text.chars().count();
    let mut cells = Vec::new();
    for (number, row) in run.rows.iter().enumerate().skip(first) {
        for (is_partner, process) in [false, true].into_iter().zip(row.movers()) {
            let text = abridged(&row.text_of(model, process).unwrap_or_default(), CODE_WIDTH);
            let effects = row.effects(model).join(", ");
            // An assignment of a constant says it all.
            let is_news =
                is_partner == row.partner.is_some() && effects.replace(" = ", " := ") != text;
            cells.push((
                (!is_partner).then_some(number),
                process,
                text,
                Some(effects).filter(|it| is_news && !it.is_empty()),
            ));
        }
    }
    let (mut head, mut offsets) = (String::new(), Vec::new());
    for &process in &columns {
        let (name, own) =
            (&model.processes[process].name, cells.iter().filter(|it| it.1 == process));
        let room = own
            .map(|it| width(&it.2))
            .max()
            .unwrap_or(0)
            .min(TABLE_WIDTH / columns.len())
            .max(width(name))
            + 2;
        offsets.push((process, width(&head)));
        head += &format!("{name:room$}");
    }
    let indented = |process, text: &str| {
        " ".repeat(offsets.iter().find(|it| it.0 == process).map_or(0, |it| it.1)) + text
    };
    let (digits, code_width) = (
        run.rows.len().to_string().len(),
        cells.iter().map(|it| width(&indented(it.1, &it.2))).max().unwrap_or(0),
    );
    let mut last = first;
    let lines = cells.iter().map(|(number, process, text, effects)| {
        last = number.unwrap_or(last);
        let mark = match run.schedule.cycle {
            Some(start) if Some(start) == *number => "+>",
            Some(start) if start <= last => "| ",
            Some(_) => "  ",
            None => "",
        };
        let (number, code) =
            (number.map(|it| (it + 1).to_string()).unwrap_or_default(), indented(*process, text));
        let effects = effects
            .as_ref()
            .map(|it| format!("  // {}", abridged(it, TABLE_WIDTH)))
            .unwrap_or_default();
        format!("{number:>digits$} {mark} {code:code_width$}{effects}").trim_end().into()
    });
    let margin = " ".repeat(digits + if run.schedule.cycle.is_some() { 4 } else { 2 });
    let cut = (first > 0).then(|| format!("{margin}... (`--verbose` shows more)"));
    let head = (!cells.is_empty()).then(|| margin.clone() + head.trim_end());
    head.into_iter().chain(cut).chain(lines).collect()
}
