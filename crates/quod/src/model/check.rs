//! `quod check` and `quod test`.

use std::time::Duration;

use quod_driver::{EngineOptions, Settings};
use quod_model::Model;
use quod_model::lower::lower;
use quod_model::suite::Criterion;
use quod_report::{Report, printable};

use super::{Source, refuse_options, suite};
use crate::arguments::CheckArguments;
use crate::clock::Clock;
use crate::exit::{Code, Error};
use crate::output;
use crate::progress::ProgressLine;
use crate::publish::print;

/// The part of the time that goes to checking, where tests are generated afterwards.
const CHECKING: f64 = 0.6;

/// With a `criterion`, it writes tests too.
pub fn check(
    source: Source,
    arguments: &CheckArguments,
    criterion: Option<Criterion>,
    clock: &Clock,
) -> Result<Code, Error> {
    let verify = &arguments.verify;
    refuse_options(&[
        ("--function", !verify.function.is_empty()),
        ("--certify", arguments.certify),
        ("--work", arguments.work.is_some()),
        ("--harness", verify.harness.is_some()),
        ("--property", verify.property.is_some()),
        ("--as-written", verify.as_written),
        ("--unwind", verify.unwind.is_some()),
        ("--search", verify.search.is_some()),
        ("--compromise", !verify.compromise.is_empty()),
        ("--ledger", !verify.ledger.is_empty()),
        ("--engine test", verify.engine.iter().any(|it| it == quod_concolic::ENGINE)),
    ])?;
    let (command, directory) = (source.command(), arguments.directory());
    let model: &Model = match clock.race("front end", Duration::ZERO, move || source.compile())? {
        Ok(compiled) => compiled?,
        Err(ending) => {
            return print(
                Report::unread("unbounded integers", ending, clock.elapsed()),
                None,
                arguments,
                clock,
            );
        }
    };
    let checks = model.checks.iter().filter(|it| verify.program.is_on(it.1.kind.name()));
    let checks: Vec<_> = checks.map(|it| it.0).collect();
    if arguments.dump.is_some() {
        clock.release_signals();
        let programs =
            lower(model, &checks, &|| false).into_iter().map(|it| it.program.to_string());
        let text: String =
            String::from_iter(programs).lines().map(|line| printable(line) + "\n").collect();
        return output::print(text).map(|()| Code::SUCCESS);
    }
    let criterion =
        criterion.map(|it| suite::prepare(model, directory).map(|()| it)).transpose()?;
    let settings = Settings {
        engines: verify.engine.clone(),
        options: EngineOptions {
            backend: verify.solver.into(),
            domains: verify.domains.settings()?,
            ..EngineOptions::default()
        },
        deadline: if criterion.is_some() && !model.actions.is_empty() {
            clock.part_of_time(CHECKING)
        } else {
            clock.deadline
        },
        ..clock.settings()
    };
    let mut line = ProgressLine::new(clock.start);
    let verified = quod_driver::verify_model(
        model,
        &checks,
        (&settings, arguments.model.listing(arguments.memory)),
        &mut |it| line.update_model(it),
    );
    drop(line);
    let (outcome, ending) = verified.map_err(|failure| Error::Internal(failure.to_string()))?;
    let tests = criterion.map(|it| suite::write(model, it, directory, clock)).transpose()?;
    let mut report = Report::of_model(model, (&outcome, ending), &command, clock.elapsed());
    match tests {
        Some(Ok((suite, files))) => report.set_model_tests(model, Ok((&suite, files))),
        Some(Err(refusal)) => report.set_model_tests(model, Err(refusal)),
        None => {}
    }
    print(report, None, arguments, clock)
}
