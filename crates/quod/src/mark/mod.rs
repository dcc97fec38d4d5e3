//! `quod mark`: check each solution as written, and that it solves the exercise that was set.

mod c;
mod outline;
mod small;

use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use quod_driver::Results;
use quod_hoare::{Prover, Saved};
use quod_ir::{CheckKind, FileId, Program};
use quod_ledger::{Premise, Status};
use quod_report::printable;
use quod_while::parse;

use crate::arguments::MarkArguments;
use crate::clock::Clock;
use crate::exit::{Code, Error};
use crate::input::{self, Input};
use crate::{output, verify};

const GRACE: Duration = Duration::from_millis(250);
const MAX_REASONS: usize = 5;

/// The result, and the reason for it.
type Mark = (&'static str, String);

pub fn mark(arguments: MarkArguments, start: Instant) -> Result<Code, Error> {
    let [template, folder] = &arguments.program.files[..] else {
        return Err(Error::input(
            "`quod mark` takes a template and a folder",
            "run `quod mark TEMPLATE DIR`",
        ));
    };
    let (whole, timeout) = (Clock::new(start, Duration::ZERO), arguments.program.timeout);
    whole.catch_signals()?;
    let (paths, options) = (vec![template.clone()], arguments.program.options()?);
    let Ok(template) = whole.race("front end", Duration::ZERO, || input::read(paths, options))?
    else {
        return Ok(Code::OPEN);
    };
    let template = template?;
    std::fs::read_dir(folder).map_err(|cause| input::unreadable(folder, cause))?;
    output::print(row(["solution", "result", "reason"]))?;
    let mut code = Code::SUCCESS;
    for (path, fault) in solutions(folder, &template.paths[0]) {
        let mut clock = Clock::new(Instant::now(), timeout);
        clock.interrupt = whole.interrupt.clone();
        let (result, reason) = fault
            .map_or_else(|| judge(template, &path, &clock), |cause| Ok(("unreadable", cause)))
            .unwrap_or_else(|error| match error {
                Error::Input(diagnostic) => ("unreadable", diagnostic.summary()),
                Error::Internal(cause) => ("error", cause),
            });
        if whole.interrupt.load(Ordering::Relaxed) {
            return Ok(Code::OPEN);
        }
        code = if result == "passed" { code } else { Code::REFUTED };
        output::print(row([
            &path.strip_prefix(folder).unwrap_or(&path).to_string_lossy(),
            result,
            &reason,
        ]))?;
    }
    Ok(code)
}

/// Every file that is not hidden, at any depth; or why a folder cannot be listed.
fn solutions(folder: &Path, template: &Path) -> Vec<(PathBuf, Option<String>)> {
    let is_shown = |it: &walkdir::DirEntry| {
        it.depth() == 0 || !it.file_name().to_string_lossy().starts_with('.')
    };
    let is_template = |path: &Path| path.canonicalize().ok() == template.canonicalize().ok();
    let entries =
        walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_shown);
    let found = entries.filter_map(|entry| match entry {
        Ok(entry) if entry.file_type().is_dir() => None,
        // It could lead to another student's work, or to the model answer.
        Ok(entry) if entry.file_type().is_symlink() => {
            Some((entry.into_path(), Some("it is a symbolic link".into())))
        }
        Ok(entry) => (!is_template(entry.path())).then(|| (entry.into_path(), None)),
        Err(cause) => Some((cause.path().unwrap_or(folder).into(), Some(cause.to_string()))),
    });
    found.collect()
}

/// A spreadsheet would run a cell that starts like a formula.
fn row(cells: [&str; 3]) -> Vec<u8> {
    let cells = cells.map(|it| {
        format!(
            "{}{}",
            if it.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" },
            printable(it)
        )
    });
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(cells).expect("memory can be written");
    writer.into_inner().expect("memory can be written")
}

fn judge(template: &'static Input, path: &Path, clock: &Clock) -> Result<Mark, Error> {
    let late = ("open", "time ran out".to_owned());
    if input::is_saved_proof(path) {
        let (text, keep_going) =
            (input::read_proof(path)?, quod_explain::keep_going(&clock.settings()));
        return Ok(clock
            .race("kernel", GRACE, move || judge_proof(template, &text, Prover::new(keep_going)))?
            .unwrap_or(late));
    } else if path.extension() != template.paths[0].extension() {
        return Ok((
            "unreadable",
            "it is not in the template's language, and is no saved proof".into(),
        ));
    }
    let (paths, mut options) = (vec![path.to_owned()], template.options.clone());
    if template.c().is_some() {
        let beside = template.paths[0]
            .parent()
            .filter(|it| !it.as_os_str().is_empty())
            .unwrap_or(Path::new("."));
        options.syntax.flags.push(quod_c::PreprocessorFlag::IncludeDir(beside.into()));
    }
    let work =
        move || input::read(paths, options).map(|it| (it, outline::difference(template, it)));
    let Ok(read) = clock.race("front end", Duration::ZERO, work)? else { return Ok(late) };
    let (solution, difference) = read?;
    if let Some(difference) = difference {
        return Ok(("changed", difference));
    }
    let mut settings = clock.settings();
    settings.options.as_written = true;
    Ok(verdict(solution.program(), &verify::verify(solution.program(), settings, clock)?))
}

fn judge_proof(template: &Input, text: &str, mut prover: Prover) -> Mark {
    let saved = match Saved::parse(text) {
        Ok(saved) => saved,
        Err(fault) => return ("unreadable", fault.message),
    };
    let words =
        |text| Vec::from_iter(parse::tokens(saved.language(), text).into_iter().map(|it| it.0));
    let own = &template.program().sources.files[FileId(0)].text;
    if template.small_language() != Some(saved.language()) || words(own) != words(&saved.source) {
        return ("changed", "it is a proof of another program or contract".into());
    }
    let proof = match saved.replay(&mut prover) {
        Ok(proof) => proof,
        Err(fault) => return ("rejected", fault.message),
    };
    let (problem, program) = (proof.problem(), template.program());
    let must_end = program.checks.values().any(|it| it.kind == CheckKind::Termination);
    let left_out = problem
        .left_out
        .first()
        .copied()
        .or((must_end && !problem.is_total).then_some("termination"));
    match (proof.open_goals(0).next(), left_out) {
        (Some(open), _) => (
            "open",
            format!("a goal is open: {}", problem.dialect().goal(&proof.nodes()[open].goal)),
        ),
        (None, Some(kind)) => ("open", format!("the proof says nothing of the template's {kind}")),
        (None, None) => ("passed", String::new()),
    }
}

fn verdict(program: &Program, results: &Results) -> Mark {
    let is_refuted = results.statuses.iter().any(|it| matches!(it.1, Status::Refuted { .. }));
    let mut failed: Vec<_> =
        results.statuses.iter().filter(|it| !matches!(it.1, Status::Proved { .. })).collect();
    // What is conditional is so because of the others.
    if failed.iter().any(|it| !matches!(it.1, Status::Conditional { .. })) {
        failed.retain(|it| !matches!(it.1, Status::Conditional { .. }));
    }
    let reasons = failed.iter().take(MAX_REASONS).map(|(id, status)| {
        let (check, diagnosis) =
            (&program.checks[*id], results.remarks.get(id).and_then(|it| it.diagnosis.as_ref()));
        let why = match (status, diagnosis.map(|it| it.premise)) {
            (Status::Refuted { .. }, _) => "is false",
            (_, Some(Premise::InitiallyValid)) => "is not shown to be initially valid",
            (_, Some(Premise::Preserved)) => "is not shown to be preserved",
            (_, Some(Premise::UseCase { .. })) => "does not follow from the invariant",
            _ => "is not proved",
        };
        format!(
            "line {}: {} `{}` {why}",
            program.sources.spans[check.span].line,
            check.kind.name(),
            check.text
        )
    });
    let result = if is_refuted {
        "refuted"
    } else if failed.is_empty() {
        "passed"
    } else {
        "open"
    };
    (result, Vec::from_iter(reasons).join("; "))
}
