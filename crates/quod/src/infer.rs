//! `quod infer`: find the annotations, put them into the source, and check the result as written.

use std::path::Path;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};
use std::{fs, io};

use quod_annotate::{Annotated, Omitted, Source};
use quod_c::Entries;
use quod_driver::{Ending, Results};
use quod_ledger::{Standing, Verdict};
use quod_report::{Detail, Diagnostic, Report, Reproducers, printable};
use quod_while::Language;

use crate::arguments::InferArguments;
use crate::clock::Clock;
use crate::exit::{Code, Error};
use crate::input::{self, Input};
use crate::verify::verify;
use crate::{files, output};

/// The part of the time that goes to inference. The rest is for checking what was written.
const INFERENCE_SHARE: f64 = 0.75;

pub fn infer(arguments: InferArguments, start: Instant) -> Result<Code, Error> {
    let clock = Clock::new(start, arguments.program.timeout);
    clock.catch_signals()?;
    let (path, mut options) = (the_file(&arguments)?, arguments.program.options()?);
    if !arguments.function.is_empty() {
        options.entries = Entries::Functions(arguments.function.clone());
    }
    let paths = vec![path.to_owned()];
    let Ok(input) = clock.race("front end", Duration::ZERO, || input::read(paths, options))? else {
        return Ok(unfinished());
    };
    let input = input?;
    let original = fs::read(path).map_err(|cause| input::unreadable(path, cause))?;

    let mut settings = clock.settings();
    settings.options.wants_annotations = true;
    settings.deadline = clock.deadline.map(|end| start + (end - start).mul_f64(INFERENCE_SHARE));
    let found = verify(input.program(), settings, &clock)?;
    let needed = found.findings.iter().filter(|it| it.standing == Standing::Needed);
    let needed: Vec<_> = needed.map(|it| it.annotation.clone()).collect();
    let source = input.source();
    let annotated = source.annotate(path, &original, &needed);
    let Some((written, results)) = check_as_written(input, &annotated, &clock)? else {
        return Ok(unfinished());
    };

    quod_solver::kill_children();
    if !arguments.write {
        clock.release_signals();
        output::print(&annotated.text)?;
    } else if annotated.added > 0 {
        files::replace(path, &original, &annotated.text).map_err(|cause| {
            Error::input(
                format!("cannot write {}: {cause}", path.display()),
                "leave out `--write` to print the result",
            )
        })?;
    }
    annotated.omitted.iter().for_each(|omitted| warn_of(omitted, &source));
    let verdict = Verdict::of(results.statuses.iter().map(|(_, status)| status));
    // Only the first run knows what is missing.
    let has_failed =
        Verdict::of(found.statuses.iter().map(|(_, status)| status)) != Verdict::Proved;
    match verdict {
        Verdict::Proved => {}
        _ if has_failed => explain(input, &found, &clock),
        _ => explain(written, &results, &clock),
    }
    output::print_aside(&summary(path, &annotated, verdict));
    Ok(verdict.into())
}

fn the_file(arguments: &InferArguments) -> Result<&Path, Error> {
    match &arguments.program.files[..] {
        [path] if Language::of(path) == Some(Language::Automaton) => Err(Error::input(
            format!("{} is an automaton, which has no place for annotations", path.display()),
            "`quod check` finds its invariants too",
        )),
        [path] if Language::of(path) == Some(Language::Key) => Err(Error::input(
            format!("{} is a triple, which has no place for annotations", path.display()),
            "`quod explain proof` shows its invariants",
        )),
        [path] => Ok(path),
        _ => Err(Error::input(
            "`quod infer` takes one file",
            "run it on each; functions of other files are known by their contracts",
        )),
    }
}

/// `None` if the run was cut short first.
fn check_as_written(
    input: &'static Input,
    annotated: &Annotated,
    clock: &Clock,
) -> Result<Option<(&'static Input, Results)>, Error> {
    let (text, options) = (annotated.text.clone(), input.options.clone());
    let read = move || input::read_as(input.paths[0].clone(), &text, options);
    let written = match clock.race("front end", Duration::ZERO, read)? {
        Ok(Ok(written)) => written,
        Ok(Err(Error::Input(fault))) => {
            let fault = fault.render(quod_report::Colour::Off);
            return Err(Error::Internal(format!(
                "the inferred annotations cannot be read back\n{fault}"
            )));
        }
        Ok(Err(internal)) => return Err(internal),
        Err(_) => return Ok(None),
    };
    let mut settings = clock.settings();
    settings.options.as_written = true;
    let results = verify(written.program(), settings, clock)?;
    let is_interrupted =
        results.ending == Ending::Interrupted || clock.interrupt.load(Ordering::Relaxed);
    Ok((!is_interrupted).then_some((written, results)))
}

fn unfinished() -> Code {
    let cause =
        "the run ended before the annotations were checked, so nothing is printed or written";
    output::diagnose(&Diagnostic::warning(cause).help("raise `--timeout`"));
    Code::OPEN
}

fn warn_of(Omitted { site, clause }: &Omitted, source: &Source<'_>) {
    let place = source.place(*site).unwrap_or_default();
    output::diagnose(&match clause {
        Some(clause) => Diagnostic::warning(format!(
            "this file has no place for `{clause}`, which {place} needs"
        ))
        .help(
            "add it yourself: to a loop statement outside any macro, or to the function's contract",
        ),
        None => Diagnostic::warning(format!("{place} needs a fact that cannot be written there"))
            .help("give the variables that it is about names of their own, in scope at the loop"),
    });
}

fn explain(input: &Input, results: &Results, clock: &Clock) {
    let (reproducers, source) = (Reproducers::new(), input.source());
    let mut report = Report::new(input.program(), results, &reproducers, clock.elapsed());
    report.set_inferred(input.program(), &results.findings, |it| source.spell(it));
    report.set_replays(Default::default());
    output::print_aside(&report.to_text(Detail::Brief, output::colour_of(&io::stderr())));
}

fn summary(path: &Path, annotated: &Annotated, verdict: Verdict) -> String {
    let added = match annotated.added {
        0 => "nothing added".into(),
        1 => "1 clause added".into(),
        count => format!("{count} clauses added"),
    };
    let outcome = match verdict {
        Verdict::Proved => "every check is proved as written",
        Verdict::Refuted => "a check is refuted",
        Verdict::Open => "not every check is proved as written",
    };
    format!("{}: {added}; {outcome}\n", printable(&path.to_string_lossy()))
}
