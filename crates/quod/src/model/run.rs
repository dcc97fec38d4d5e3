//! `quod run`: one schedule, with every check on.

use std::io;
use std::time::Duration;

use quod_driver::Ending;
use quod_model::execution::{Halt, Interpreter};
use quod_model::outcome::{Counterexample, Outcome, Status};
use quod_model::replay::Run;
use quod_model::{CheckId, Model};
use quod_report::{Diagnostic, Report, printable, run_to_json, schedule_table};

use super::{Source, refuse_options};
use crate::arguments::{Format, RunArguments};
use crate::clock::Clock;
use crate::exit::{Code, Error};
use crate::output;

pub fn run(source: Source, arguments: RunArguments, clock: &Clock) -> Result<Code, Error> {
    refuse_options(&[("--function", arguments.function != "main")])?;
    let work = move || execute(source.compile()?, &arguments);
    clock
        .race("interpreter", Duration::ZERO, work)?
        .unwrap_or_else(|_| Ok(crate::run::out_of_time()))
}

fn execute(model: &Model, arguments: &RunArguments) -> Result<Code, Error> {
    let run =
        Run::of_words(model, &arguments.input).map_err(|cause| Error::input(cause, Run::HELP))?;
    let is_on = |check: &CheckId| arguments.program.is_on(model.checks[*check].kind.name());
    let failed: Vec<_> = run.failures.keys().copied().filter(is_on).collect();
    let obstacle = run.halt.as_ref().and_then(Halt::obstacle);
    match arguments.format {
        Format::Json => output::print(run_to_json(model, &run))?,
        Format::Text if failed.is_empty() => {
            let last = run
                .states
                .last()
                .map(|it| Interpreter::new(model, run.schedule.start.clone()).describe(it));
            let values =
                last.into_iter().flatten().map(|(name, value)| format!("{name} = {value}"));
            let lines = schedule_table(model, &run, usize::MAX).into_iter().chain(values);
            output::print(String::from_iter(lines.map(|line| format!("{}\n", printable(&line)))))?;
            obstacle.iter().for_each(|why| {
                output::diagnose(&Diagnostic::error(format!("the run cannot go on: {why}")))
            });
        }
        Format::Text => {
            let refuted = failed.iter().filter_map(|&check| {
                let counterexample = Counterexample::replay(model, check, run.schedule.clone())?;
                Some((check, Status::Refuted { engine: "run", counterexample }))
            });
            let outcome = Outcome { statuses: refuted.collect(), explorations: Vec::new() };
            let report =
                Report::of_model(model, (&outcome, Ending::Refutation), &[], Duration::ZERO);
            output::print_aside(&report.failures_to_text(output::colour_of(&io::stderr())));
        }
    }
    Ok(match run.halt {
        _ if !failed.is_empty() => Code::ABORTED,
        Some(Halt::Failed(..)) => Code::ABORTED,
        Some(_) => Code::OPEN,
        None => Code::SUCCESS,
    })
}
