//! Writes the tests of a model: as JSON, and as a C driver with the header of its adapter.

use std::path::{Path, PathBuf};
use std::time::Duration;

use quod_driver::Settings;
use quod_model::Model;
use quod_model::suite::{self, Criterion, Refusal, Suite};
use quod_report::ModelTestFiles;

use crate::clock::Clock;
use crate::exit::Error;
use crate::{owned, reproducers};

/// The part of the time left by which each stage ends. The rest is for the files.
const STAGES: [f64; 3] = [0.4, 0.55, 0.75];

/// The JSON, the driver and the header, named after the model in plain characters.
fn paths(model: &Model, directory: &Path) -> [PathBuf; 3] {
    let stem = model
        .path
        .file_stem()
        .unwrap_or_default()
        .to_string_lossy()
        .replace(|it: char| !it.is_ascii_alphanumeric(), "_");
    ["tests.json", "tests.c", "adapter.h"].map(|ending| directory.join(format!("{stem}_{ending}")))
}

pub fn prepare(model: &Model, directory: &Path) -> Result<(), Error> {
    if model.actions.is_empty() {
        return Ok(());
    }
    reproducers::prepare(directory)?;
    owned::refuse_any_taken(paths(model, directory))
}

pub fn write(
    model: &'static Model,
    criterion: Criterion,
    directory: &Path,
    clock: &Clock,
) -> Result<Result<(Suite, ModelTestFiles), Refusal>, Error> {
    let stages = STAGES.map(|part| {
        quod_explain::keep_going(&Settings {
            deadline: clock.part_of_time(part),
            ..clock.settings()
        })
    });
    let work = move || suite::generate(model, criterion, &|stage| stages[stage]());
    let suite =
        match clock.race("test", Duration::from_millis(300), work)?.unwrap_or(Err(Refusal::Time)) {
            Ok(suite) => suite,
            Err(refusal) => return Ok(Err(refusal)),
        };
    let paths = prepare(model, directory).map(|()| paths(model, directory))?;
    let header = paths[2].file_name().unwrap_or_default().to_string_lossy();
    let texts = [
        suite::to_json(model, &suite),
        suite::driver(model, &suite, &header),
        suite::adapter_header(model),
    ];
    for (path, text) in paths.iter().zip(texts) {
        owned::write(path, text.as_bytes())
            .map_err(|cause| reproducers::unwritable(directory, cause))?;
    }
    let [json, driver, adapter] = paths.map(|it| it.to_string_lossy().into_owned());
    Ok(Ok((suite, ModelTestFiles { json, driver, adapter })))
}
