//! `quod check`: read, verify, write reproducers, report.

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use quod_c::{Compiled, Entries};
use quod_driver::{EngineOptions, Results, Settings};
use quod_ir::CheckKind;
use quod_ledger::Status;
use quod_report::{Detail, Report, printable};

use crate::arguments::{CheckArguments, Format, Stage};
use crate::clock::Clock;
use crate::exit::{Code, Error};
use crate::verify::verify;
use crate::{input, output, property, replay, reproducers};

pub fn check(arguments: CheckArguments, start: Instant) -> Result<Code, Error> {
    let clock = Clock::new(start, arguments.program.timeout);
    clock.catch_signals()?;
    let (options, settings) = (options(&arguments)?, settings(&arguments, &clock)?);
    if let Some(directory) = &arguments.out {
        reproducers::prepare(directory)?;
    }
    let (property, target) = (options.property, options.syntax.target.triple);
    let paths = arguments.program.files.clone();
    let input = match clock.race("front end", Duration::ZERO, || input::read(paths, options))? {
        Ok(input) => input?,
        Err(ending) => {
            let answer = property.map(|_| property::UNKNOWN.into());
            let report = Report::unread(target, ending, clock.elapsed());
            return print(report, answer, &arguments, &clock);
        }
    };
    let program = input.program();
    if let Some(Stage::Ir) = arguments.dump {
        clock.release_signals();
        let text: String = program.to_string().lines().map(|line| printable(line) + "\n").collect();
        return output::print(&text).map(|()| Code::SUCCESS);
    }
    let mut results = verify(program, settings, &clock)?;
    if let Some(compiled) = input.c() {
        name_memory(compiled, &mut results);
    }
    let directory = arguments.out.as_deref().unwrap_or(Path::new(reproducers::DEFAULT_DIRECTORY));
    let written = reproducers::write_all(input, &results, directory, &clock)?;
    let answer = property.map(|property| property::answer(property, program, &results));
    let mut report = Report::new(program, &results, &written, clock.elapsed());
    if !results.findings.is_empty() {
        let source = input.source();
        report.set_inferred(program, &results.findings, |it| source.spell(it));
    }
    if input.c().is_none() {
        let options = arguments.program.checks_option();
        report.set_replays(replay::commands(program, &results, &input.paths[0], &options));
    }
    print(report, answer, &arguments, &clock)
}

fn options(arguments: &CheckArguments) -> Result<quod_c::Options, Error> {
    let is_deductive = |name: &String| name == quod_driver::DEDUCTIVE_ENGINE;
    let leaves_it_out = !arguments.engine.is_empty() && !arguments.engine.iter().any(is_deductive);
    if arguments.as_written && leaves_it_out {
        let cause = "under `--as-written` only the `wp` engine proves";
        return Err(Error::input(cause, "add `wp` to `--engine`"));
    }
    let mut options = arguments.program.options()?;
    if let Some(path) = &arguments.property {
        let (property, entries) = property::read(path)?;
        (options.property, options.entries) = (Some(property), entries);
        options.checks = CheckKind::ALL.into();
    } else if let Some(harness) = &arguments.harness {
        options.entries = Entries::Harness(harness.clone());
    } else if !arguments.function.is_empty() {
        options.entries = Entries::Functions(arguments.function.clone());
    }
    Ok(options)
}

fn settings(arguments: &CheckArguments, clock: &Clock) -> Result<Settings, Error> {
    Ok(Settings {
        engines: arguments.engine.clone(),
        options: EngineOptions {
            unwind: arguments.unwind,
            search: arguments.search.map(Into::into).unwrap_or_default(),
            backend: arguments.solver.into(),
            as_written: arguments.as_written,
            domains: arguments.domains.settings()?,
            ..EngineOptions::default()
        },
        stop_at_refutation: arguments.property.is_some(),
        ..clock.settings()
    })
}

/// The interpreter knows memory by offsets; users know it by members and indices.
fn name_memory(compiled: &Compiled, results: &mut Results) {
    for (_, status) in &mut results.statuses {
        if let Status::Refuted { counterexample, .. } = status
            && !counterexample.memory.shown.is_empty()
        {
            quod_c::name_memory(compiled, Arc::make_mut(counterexample));
        }
    }
}

fn print(
    mut report: Report<'_>,
    answer: Option<String>,
    arguments: &CheckArguments,
    clock: &Clock,
) -> Result<Code, Error> {
    report.set_answer(answer);
    let detail = if arguments.verbose { Detail::Full } else { Detail::Brief };
    let text = match arguments.format {
        Format::Text => report.to_text(detail, output::colour_of(&io::stdout())),
        Format::Json => report.to_json(),
    };
    quod_solver::kill_children();
    clock.release_signals();
    output::print(&text)?;
    Ok(report.verdict().into())
}
