//! `quod values`, which a hover runs: what abstract interpretation knows before a line.

use std::time::{Duration, Instant};

use quod_c::Entries;
use quod_driver::{DomainSettings, Settings};
use quod_explain::Request;

use crate::arguments::ValuesArguments;
use crate::clock::Clock;
use crate::exit::{Code, Error};
use crate::{input, output};

pub fn values(arguments: ValuesArguments, start: Instant) -> Result<Code, Error> {
    let clock = Clock::new(start, arguments.program.timeout);
    let settings = clock.settings();
    let found = clock.race("values", Duration::ZERO, move || find(&arguments, &settings))?;
    output::print(found.unwrap_or(Ok(None))?.unwrap_or_default()).map(|()| Code::SUCCESS)
}

fn find(
    ValuesArguments { line, program: given }: &ValuesArguments,
    settings: &Settings,
) -> Result<Option<String>, Error> {
    let mut input = input::read(given.files.clone(), given.options()?)?;
    if input.c().is_some() {
        // Each function is an entry, so that what is said holds for any caller.
        let functions = quod_c::inventory(&given.files[0], &input.options.syntax)
            .map_err(input::describe)?
            .functions;
        let entries = Entries::Functions(functions.into_iter().collect());
        input = input::read(given.files.clone(), quod_c::Options { entries, ..given.options()? })?;
    }
    let (program, source) = (input.program(), input.source());
    Ok(program.entries.ids().filter(|&it| Some(it) != program.specification.lemma_entry).find_map(
        |entry| {
            let request = Request {
                program,
                entry,
                language: input.small_language(),
                spell: &|it| source.spell(it),
                settings: settings.clone(),
                domains: DomainSettings::default(),
                inputs: &[],
            };
            quod_explain::values_at(&request, *line).filter(|it| it != "⊤")
        },
    ))
}
