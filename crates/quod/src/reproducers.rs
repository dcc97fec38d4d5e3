//! Writes a reproducer for each refutation.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use quod_c::{Compiled, PreprocessorFlag};
use quod_driver::Results;
use quod_ledger::{Counterexample, Status};
use quod_report::{Reproducer, Reproducers};

use crate::clock::Clock;
use crate::exit::Error;
use crate::input::Input;
use crate::owned;

pub const DEFAULT_DIRECTORY: &str = "quod-out";
/// How long after the run is over reproducers are still written.
const GRACE: Duration = Duration::from_millis(300);

/// Refuses a directory that the user chose before any time is spent, if it cannot be written.
pub fn prepare(directory: &Path) -> Result<(), Error> {
    let probe = fs::create_dir_all(directory).and_then(|()| tempfile::tempfile_in(directory));
    probe.map(drop).map_err(|cause| unwritable(directory, cause))
}

pub fn unwritable(directory: &Path, cause: std::io::Error) -> Error {
    let cause = format!("cannot write to {}: {cause}", directory.display());
    Error::input(cause, "name a directory that you can write to with `--out`")
}

/// Adds to those that are `written` already.
pub fn write_all(
    input: &'static Input,
    results: &Results,
    directory: &Path,
    clock: &Clock,
    mut written: Reproducers,
) -> Result<Reproducers, Error> {
    let Some(compiled) = input.c() else { return Ok(written) };
    for (check, status) in &results.statuses {
        let Status::Refuted { counterexample, .. } = status else { continue };
        if written.contains_key(check) {
            continue;
        } else if let Some(obstacle) = input.options.obstacle_to_native_runs() {
            written.insert(*check, Err(obstacle + "; give the inputs to `quod run --input`"));
            continue;
        } else if !compiled.syntax.wrappers.is_empty()
            || compiled.syntax.has_cbmc_expressions
            || input.options.syntax.applies_loop_contracts
        {
            written.insert(
                *check,
                Err("the execution goes through a CBMC contract, which no compiler takes".into()),
            );
            continue;
        }
        let (counterexample, place) = (counterexample.clone(), directory.to_owned());
        let work = move || generate(input, compiled, &counterexample, place);
        let Ok(reproducer) = clock.race("reproducer", GRACE, work)? else { break };
        let outcome = write(reproducer).map_err(|cause| {
            format!("cannot write to {}: {cause}; try `--out DIR`", directory.display())
        });
        written.insert(*check, outcome);
    }
    Ok(written)
}

/// Goes a directory deeper wherever a file would replace one of the user's.
fn generate(
    input: &Input,
    compiled: &Compiled,
    found: &Counterexample,
    mut directory: PathBuf,
) -> quod_c::Reproducer {
    loop {
        let reproducer = quod_c::reproducer(compiled, &input.options, found, &directory);
        let check = &compiled.program.checks[found.check].name;
        let is_old = owned::is_unsealed_reproducer(&reproducer.files[0].0, check);
        let is_free = |path: &Path| (is_old || owned::is_free(path)) && !is_source(input, path);
        if reproducer.files.iter().all(|(path, _)| is_free(path)) {
            return reproducer;
        }
        directory.push(DEFAULT_DIRECTORY);
    }
}

pub fn is_source(input: &Input, path: &Path) -> bool {
    let identity = |path: &Path| fs::metadata(path).map(|file| (file.dev(), file.ino())).ok();
    let Some(existing) = identity(path) else { return false };
    let included = input.options.syntax.flags.iter().filter_map(|flag| match flag {
        PreprocessorFlag::Include(file) => Some(file),
        _ => None,
    });
    let read = input.program().sources.files.values().map(|file| &file.path);
    input.paths.iter().chain(included).chain(read).any(|source| identity(source) == Some(existing))
}

pub fn write(reproducer: quod_c::Reproducer) -> io::Result<Reproducer> {
    // The reproducer itself comes last, so that what it needs is there once it is.
    for (path, contents) in reproducer.files.iter().rev() {
        owned::write(path, contents)?;
    }
    let path = &reproducer.files[0].0;
    Ok(Reproducer {
        path: path.to_string_lossy().into(),
        executable: path.with_extension("").to_string_lossy().into(),
        build: reproducer.build,
        note: reproducer.note,
    })
}
