//! Prints a report in the format that was asked for, and gives its exit code.

use std::{fs, io};

use quod_report::digest::Digest;
use quod_report::{Colour, Detail, Report};

use crate::arguments::{CheckArguments, ReportFormat};
use crate::clock::Clock;
use crate::exit::{Code, Error};
use crate::{baseline, output, project};

fn detail(arguments: &CheckArguments) -> Detail {
    if arguments.verbose { Detail::Full } else { Detail::Brief }
}

pub fn print(
    mut report: Report<'_>,
    answer: Option<String>,
    arguments: &CheckArguments,
    clock: &Clock,
) -> Result<Code, Error> {
    report.set_answer(answer);
    quod_solver::kill_children();
    let (detail, is_alone) = (detail(arguments), arguments.project.baseline.is_none());
    let text = match arguments.format {
        _ if arguments.project.job => project::answer(&report.digest(detail, Colour::On)),
        ReportFormat::Text if is_alone => report.to_text(detail, output::colour_of(&io::stdout())),
        ReportFormat::Json if is_alone => report.to_json(),
        _ => return print_digest(report.digest(detail, Colour::On), arguments, clock),
    };
    clock.release_signals();
    output::print(&text)?;
    Ok(report.verdict().into())
}

/// Its text is in colour.
pub fn print_digest(
    mut digest: Digest,
    arguments: &CheckArguments,
    clock: &Clock,
) -> Result<Code, Error> {
    baseline::apply(arguments, &mut digest)?;
    let code = match digest.errors[..] {
        [] => digest.verdict_on_news().into(),
        _ if digest.has_internal_error() => Code::INTERNAL,
        _ => Code::BAD_INPUT,
    };
    let text = match (arguments.format, output::colour_of(&io::stdout())) {
        (ReportFormat::Text, Colour::On) => digest.to_text(detail(arguments), Colour::On),
        (ReportFormat::Text, Colour::Off) => {
            anstream::adapter::strip_str(&digest.to_text(detail(arguments), Colour::Off))
                .to_string()
        }
        (ReportFormat::Json, _) => digest.to_json(),
        (ReportFormat::Sarif, _) => digest.to_sarif(detail(arguments)),
        (ReportFormat::Junit, _) => digest.to_junit(),
        (ReportFormat::Html, _) => digest.to_html(&source),
    };
    clock.release_signals();
    output::print(text).map(|()| code)
}

/// A `#line` can name any file, and only source belongs on a page that may be published.
fn source(file: &str) -> Option<String> {
    let path = std::path::Path::new(file);
    crate::input::vet(path).ok()?;
    Some(crate::input::to_text(&fs::read(path).ok()?))
}
