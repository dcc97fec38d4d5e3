//! `quod run`: one execution of `main`, with its checks on.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use quod_c::{Compiled, Entries, Options, Purpose};
use quod_driver::{Ending, Results};
use quod_interpreter::{Execution, Interpreter, Outcome};
use quod_ir::{CheckKind, EntryId, Program, Role, SpanId};
use quod_ledger::{Counterexample, Status};
use quod_report::{Diagnostic, Excerpt, Report, Reproducers, printable};
use quod_while::Language;

use crate::arguments::{Format, RunArguments};
use crate::clock::Clock;
use crate::exit::{Code, Error};
use crate::{input, model, output};

pub fn run(arguments: RunArguments, start: Instant) -> Result<Code, Error> {
    let clock = Clock::new(start, arguments.program.timeout);
    if let Some(source) = model::Source::find(&arguments.program, false)? {
        return model::run(source, arguments, &clock);
    } else if let Format::Json = arguments.format {
        return Err(Error::input(
            "`quod run --format json` is only for a model of processes",
            "leave the option out",
        ));
    }
    let is_while = |path: &PathBuf| Language::of(path) == Some(Language::While);
    if arguments.function != "main" && !arguments.program.files.iter().any(is_while) {
        let cause = "`quod run --function` is only for While programs";
        return Err(Error::input(cause, "leave the option out, and call the function from `main`"));
    }
    // To name `main` as the one function to check would be to trust the contracts of all others.
    let entries = match arguments.function.as_str() {
        "main" => Entries::Default,
        _ => Entries::Functions(vec![arguments.function]),
    };
    let options = Options { purpose: Purpose::Run, entries, ..arguments.program.options()? };
    let work = move || {
        let input = input::read(arguments.program.files, options)?;
        let program = input.program();
        if let Some(compiled) = input.c() {
            warn_of_missing_bodies(compiled);
        }
        let (stdout, stderr) = (&mut io::stdout(), &mut io::stderr());
        let mut execution =
            Interpreter::new(program).run(EntryId(0), &arguments.input, stdout, stderr);
        let _ = stdout.flush();
        // A C program says for itself what it has computed.
        if input.c().is_some() {
            execution.variables.clear();
        }
        Ok((program, execution))
    };
    let Ok(finished) = clock.race("interpreter", Duration::ZERO, work)? else {
        return Ok(out_of_time());
    };
    let (program, Execution { outcome, unevaluated, variables }) = finished?;
    warn_of_unevaluated(program, &unevaluated);
    let lines = variables.iter().map(|(name, value)| format!("{} = {value}\n", printable(name)));
    output::print(lines.collect::<String>())?;
    match outcome {
        Outcome::Exited(status) => Ok(Code(status)),
        Outcome::Aborted => Ok(Code::ABORTED),
        Outcome::Failed(found) => Ok(failed(program, found)),
        Outcome::Stuck { span: Some(span), .. } if is_precondition(program, span) => {
            Ok(unmet_precondition(program, span))
        }
        Outcome::Stuck { reason, span } => Ok(stuck(program, &reason, span)),
        Outcome::BadInput(cause) => {
            Err(Error::input(cause, "`--input` takes one value for each input, in order"))
        }
    }
}

pub fn out_of_time() -> Code {
    let help = "raise `--timeout`, or give `--timeout 0` for no limit";
    output::diagnose(&Diagnostic::error("time ran out before the program ended").help(help));
    Code::OPEN
}

/// A library function such as `pow` gives an input rather than its real result, which the output won't show.
fn warn_of_missing_bodies(Compiled { program, syntax, .. }: &Compiled) {
    let is_system = |name: &&str| {
        syntax.symbols().any(|(_, symbol)| symbol.is_system && &syntax[symbol.name] == *name)
    };
    let missing = program.trusted.iter().filter(|item| item.kind == "no-body");
    let names: Vec<_> = missing.map(|item| item.text.as_str()).filter(is_system).collect();
    if !names.is_empty() {
        output::print_aside(&format!(
            "note: these library functions have no model, so their results come from `--input` or are zero: {}\n",
            names.join(", ")
        ));
    }
}

fn warn_of_unevaluated(program: &Program, spans: &[SpanId]) {
    let places = spans.iter().map(|&span| Excerpt::of(&program.sources, span));
    let places: BTreeSet<_> = places.map(|place| (place.file, place.line)).collect();
    let places: Vec<_> = places.iter().map(|(file, line)| format!("{file}:{line}")).collect();
    if !places.is_empty() {
        output::print_aside(&format!(
            "note: these annotations could not be evaluated, and were taken to hold: {}\n",
            printable(&places.join(", "))
        ));
    }
}

fn failed(program: &Program, found: Vec<Counterexample>) -> Code {
    let mut checks = found.iter().map(|counterexample| &program.checks[counterexample.check]);
    if let Some(construct) = checks.find(|check| check.kind == CheckKind::Unmodelled) {
        let reason = format!("Quod does not model {}", construct.failure);
        return stuck(program, &reason, Some(construct.span));
    }
    let statuses = found.into_iter().map(|found| {
        (found.check, Status::Refuted { engine: "run", counterexample: Arc::new(found) })
    });
    let results = Results::new(statuses.collect(), Ending::Refutation);
    let no_reproducers = Reproducers::new();
    let report = Report::new(program, &results, &no_reproducers, Duration::ZERO);
    output::print_aside(&report.failures_to_text(output::colour_of(&io::stderr())));
    Code::ABORTED
}

fn stuck(program: &Program, reason: &str, span: Option<SpanId>) -> Code {
    let excerpt = span.map(|span| Excerpt::of(&program.sources, span));
    output::diagnose(&Diagnostic::error(format!("the run cannot go on: {reason}")).at(excerpt));
    Code::OPEN
}

fn is_precondition(program: &Program, span: SpanId) -> bool {
    let blocks = program.procedures.values().flat_map(|procedure| procedure.blocks.values());
    let mut statements = blocks.flat_map(|block| &block.statements);
    statements.any(|it| it.span == Some(span) && it.action.role() == Some(Role::Precondition))
}

fn unmet_precondition(program: &Program, span: SpanId) -> Code {
    let error = Diagnostic::error("the run cannot start: the inputs do not meet the precondition")
        .at(Some(Excerpt::of(&program.sources, span)))
        .help("give them with `--input`; those that are left out are zero");
    output::diagnose(&error);
    Code::OPEN
}
