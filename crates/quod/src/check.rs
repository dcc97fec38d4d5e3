//! `quod check` and `quod test`: verify, write reproducers and tests, report.

use std::sync::Arc;
use std::time::{Duration, Instant};

use quod_c::Compiled;
use quod_driver::Results;
use quod_ledger::Status;
use quod_report::{Report, Reproducers, printable};

use crate::arguments::{CheckArguments, Stage, TestArguments};
use crate::clock::Clock;
use crate::exit::{Code, Error};
use crate::publish::print;
use crate::session::{Findings, Session, Testing};
use crate::{
    baseline, certificate, model, output, project, property, replay, reproducers, suite, witness,
};

pub fn check(arguments: CheckArguments, start: Instant) -> Result<Code, Error> {
    match project::Layout::find(&arguments.verify.program.files) {
        _ if arguments.project.job => project::do_job(arguments, |it| run(it, None, start)),
        Some(layout) => project::check(&layout, &arguments, start),
        None => run(&arguments, None, start),
    }
}

pub fn test(
    TestArguments { runs, cover, check }: TestArguments,
    start: Instant,
) -> Result<Code, Error> {
    run(&check, Some(Testing { runs, criterion: cover.map(Into::into) }), start)
}

fn run(
    arguments: &CheckArguments,
    testing: Option<Testing>,
    start: Instant,
) -> Result<Code, Error> {
    let own = &arguments.project;
    if !own.job {
        if own.shard.is_some() || !own.proof.is_empty() {
            return Err(Error::input(
                "`--shard` and `--proof` are only for checking a project",
                "name a folder, a quod.toml or a compile_commands.json",
            ));
        }
        baseline::prepare(arguments)?;
    }
    let mut clock = Clock::new(start, arguments.verify.program.timeout);
    clock.catch_signals()?;
    let criterion = testing.and_then(|it| it.criterion);
    if let Some(source) = model::Source::find(&arguments.verify.program, arguments.model.fair)? {
        if testing.is_some_and(|it| it.runs.is_some()) {
            return Err(Error::input(
                "`--runs` has no meaning for a model of processes",
                "say what to cover with `--cover`",
            ));
        }
        return model::check(
            source,
            arguments,
            testing.map(|_| criterion.unwrap_or_default()),
            &clock,
        );
    } else if let Some(option) = arguments.model.given().or(criterion.map(|_| "--cover")) {
        return Err(Error::input(
            format!("`{option}` is only for a model of processes"),
            "leave the option out",
        ));
    }
    arguments.memory.map(|limit| clock.limit_memory(limit)).transpose()?;
    if let Some(units) = arguments.work {
        if testing.is_some() || arguments.verify.engine.iter().any(|it| it == quod_concolic::ENGINE)
        {
            return Err(Error::input(
                "the search for tests does not count its work",
                "use `--runs`, in place of `--work`",
            ));
        }
        clock.count_work(Duration::from_millis(units.into()));
    }
    let mut session = Session::new(&arguments.verify, testing, &clock)?;
    let directory = arguments.directory();
    if arguments.certify {
        certificate::prepare(directory)?;
        session.prepare_to_certify();
    }
    if let Some(obstacle) = testing.and(session.options.obstacle_to_native_runs()) {
        return Err(Error::input(
            format!("tests cannot be built: {obstacle}"),
            "use `quod check --engine test`, which only searches",
        ));
    } else if testing.is_some() {
        suite::prepare(directory, session.goal.is_some())?;
    } else if arguments.out.is_some() {
        reproducers::prepare(directory)?;
    }
    let property = session.options.property.filter(|_| session.goal.is_none());
    let input = match session.read()? {
        Ok(input) => input,
        Err(ending) => {
            let answer = property.map(|_| property::UNKNOWN.into());
            let report =
                Report::unread(session.options.syntax.target.triple, ending, clock.elapsed());
            return print(report, answer, arguments, &clock);
        }
    };
    let program = input.program();
    if let Some(Stage::Ir) = arguments.dump {
        clock.release_signals();
        let text: String = program.to_string().lines().map(|line| printable(line) + "\n").collect();
        return output::print(&text).map(|()| Code::SUCCESS);
    }
    let Findings { mut results, verified, suite, resumed } = session.verify(input)?;
    if let Some(compiled) = input.c() {
        name_memory(compiled, &mut results);
    }
    let mut written = Reproducers::new();
    let files = testing
        .map(|_| suite::write(&session, input, (&suite, &verified), directory, &mut written));
    let files = files.transpose()?;
    let written = reproducers::write_all(input, &results, directory, &clock, written)?;
    let answer = property.map(|property| property::answer(property, program, &results));
    if let Some(path) = &arguments.verify.witness {
        witness::write(path, &session, input, &results)?;
    }
    let certified = arguments
        .certify
        .then(|| {
            certificate::write(
                program,
                &results,
                directory,
                (&clock, session.settings_to_certify()),
            )
        })
        .transpose()?;
    let mut report = Report::new(program, &results, &written, clock.elapsed());
    if let Some((folder, checks)) = certified {
        report.set_certificate(&folder, &checks);
    }
    if !results.findings.is_empty() {
        let source = input.source();
        report.set_inferred(program, &results.findings, |it| source.spell(it));
    }
    if let Some(compiled) = input.c() {
        report.set_requires(|entry| quod_c::requires_clauses(compiled, entry));
    } else {
        let options = arguments.verify.program.checks_option();
        report.set_replays(replay::commands(program, &results, &input.paths[0], &options));
    }
    report.set_tested(program, &suite);
    if let Some(files) = files {
        report.set_tests(program, &verified, &suite, files);
    }
    if let Some(file) = arguments.verify.ledger.first() {
        report.set_ledger(file, resumed.0, resumed.1);
    }
    print(report, answer, arguments, &clock)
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
