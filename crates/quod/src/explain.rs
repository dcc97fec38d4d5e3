//! `quod explain`: read the program, and print one view of it.

use std::path::Path;
use std::time::{Duration, Instant};

use quod_c::Entries;
use quod_driver::Settings;
use quod_explain::{Document, Request, VIEWS};
use quod_ir::{EntryId, FileId};
use quod_report::Diagnostic;

use crate::arguments::ExplainArguments;
use crate::clock::Clock;
use crate::exit::{Code, Error};
use crate::{input, model, output};

/// A view that is out of time still shows what it has.
const GRACE: Duration = Duration::from_millis(450);

pub fn explain(arguments: ExplainArguments, start: Instant) -> Result<Code, Error> {
    let (clock, format) = (Clock::new(start, arguments.program.timeout), arguments.format);
    clock.catch_signals()?;
    let settings = clock.settings();
    let work =
        move || document(&arguments, settings).map(|it| (it.render(format.into()), it.has_gap));
    let Ok(shown) = clock.race("explain", GRACE, work)? else {
        output::diagnose(
            &Diagnostic::error("the run ended before the view was made").help("raise `--timeout`"),
        );
        return Ok(Code::OPEN);
    };
    let (text, has_gap) = shown?;
    quod_solver::kill_children();
    clock.release_signals();
    output::print(text).map(|()| if has_gap { Code::OPEN } else { Code::SUCCESS })
}

fn document(arguments: &ExplainArguments, mut settings: Settings) -> Result<Document, Error> {
    let (files, mut options) = (&arguments.program.files, arguments.program.options()?);
    if input::is_saved_proof(&files[0]) {
        return saved_proof(arguments, &files[0], &settings);
    }
    if let Some(source) = model::Source::find(&arguments.program, false)? {
        let shown = quod_explain::model_view(
            &arguments.view,
            source.compile()?,
            &arguments.input,
            &settings,
        );
        return shown.map_err(|fault| source.describe(fault));
    }
    let view = VIEWS.iter().find(|it| it.name == arguments.view).ok_or_else(|| {
        Error::input(
            format!("the view `{}` is only for a model of processes", arguments.view),
            "see `quod explain --help`",
        )
    })?;
    if let Some(function) = &arguments.function {
        options.entries = Entries::Functions(vec![function.clone()]);
    }
    let input = input::read(files.clone(), options)?;
    let (program, source) = (input.program(), input.source());
    let mut entries =
        program.entries.iter().filter(|it| Some(it.0) != program.specification.lemma_entry);
    let first = entries.next().ok_or_else(|| {
        Error::input("the program has no code to show", "give it a function or a statement")
    })?;
    let entry: EntryId = entries.find(|it| it.1.function == "main").unwrap_or(first).0;
    (settings.options.unwind, settings.options.as_written) =
        (arguments.unwind, arguments.as_written);
    settings.options.search = arguments.search.map(Into::into).unwrap_or_default();
    let request = Request {
        program,
        entry,
        language: input.small_language(),
        spell: &|it| source.spell(it),
        settings,
        domains: arguments.domains.settings_over(quod_explain::lecture_domains())?,
        inputs: &arguments.input,
    };
    view.of(&request).map_err(|fault| {
        input::describe_small(fault, &files[0], &program.sources.files[FileId(0)].text)
    })
}

fn saved_proof(
    arguments: &ExplainArguments,
    path: &Path,
    settings: &Settings,
) -> Result<Document, Error> {
    if arguments.view != "proof" || arguments.program.files.len() > 1 {
        return Err(Error::input(
            "a saved proof has one view, and stands alone",
            "run `quod explain proof FILE`",
        ));
    }
    quod_explain::saved_proof(&input::read_proof(path)?, settings).map_err(|fault| {
        Error::input(
            format!("cannot load {}: {}", path.display(), fault.message),
            fault.help.unwrap_or_default(),
        )
    })
}
