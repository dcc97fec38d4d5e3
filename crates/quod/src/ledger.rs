//! `--ledger`: the files, and what their results rest on.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use quod_c::Entries;
use quod_ir::FileId;
use quod_store::{Fingerprints, Store, Unreadable};
use rustix::fs::{FlockOperation, flock};

use crate::exit::Error;
use crate::files;
use crate::input::Input;

const MAX_BYTES: u64 = 256 << 20;

/// The first file need not exist yet, and is the one that is saved.
pub fn load(paths: &[PathBuf]) -> Result<Store, Error> {
    let mut store = Store::default();
    for (index, path) in paths.iter().enumerate() {
        store.merge(read(path, index == 0)?);
    }
    Ok(store)
}

/// Refuses a ledger that could not be saved before any time is spent.
pub fn prepare(path: &Path) -> Result<(), Error> {
    let is_read_only = fs::metadata(path).is_ok_and(|it| it.permissions().readonly());
    let probe = if is_read_only {
        Err(io::Error::other("it is read-only"))
    } else {
        tempfile::tempfile_in(folder(&target(path)))
    };
    probe.map(drop).map_err(|cause| unwritable(path, cause))
}

/// Another run may have saved since this one loaded, so the files are read again, under a lock.
pub fn save(paths: &[PathBuf], change: impl FnOnce(&mut Store)) -> Result<(), Error> {
    let path = &target(&paths[0]);
    let lock = File::open(folder(path)).map_err(|cause| unwritable(path, cause))?;
    // Some file systems have no locks. The write is atomic all the same.
    let _ = flock(&lock, FlockOperation::LockExclusive);
    let mut store = load(paths)?;
    change(&mut store);
    files::write(path, &store.to_bytes()).map_err(|cause| unwritable(path, cause))
}

pub fn fingerprints(input: &Input) -> Fingerprints {
    let (program, options) = (input.program(), &input.options);
    let parts = match (input.c(), input.small_language()) {
        (Some(compiled), _) => quod_c::source_parts(compiled),
        (None, language) => {
            let text = &program.sources.files[FileId(0)].text;
            quod_while::source_parts(language.unwrap_or(quod_while::Language::While), text)
        }
    };
    // These words are part of the format: a change drops every stored result.
    let kinds = options.checks.iter().copied().filter(|&kind| options.is_on(kind));
    let mut words: Vec<String> = kinds.map(|kind| kind.name().into()).collect();
    words.sort();
    words.push(format!("target {}", program.target));
    words.extend(options.syntax.standard.iter().map(|standard| format!("standard {standard}")));
    words.extend(
        options.property.map(|property| format!("property {}", crate::property::name(property))),
    );
    words.extend(options.syntax.applies_loop_contracts.then(|| "loop contracts".into()));
    words.extend(options.syntax.machine_flags.iter().cloned());
    words.extend(options.devices.iter().map(|device| format!("device {device}")));
    words.extend(options.checks_cycles().then(|| "cycles".into()));
    let quod_c::Harness { stubs, removed, exports_static } = &options.harness;
    words.extend(
        stubs
            .iter()
            .map(|it| format!("stubs {}", it.display()))
            .chain(removed.iter().map(|it| format!("removed {it}"))),
    );
    words.extend(
        exports_static.then(|| "exports".into()).into_iter().chain(
            options.has_one_subject.then(|| format!("subject {}", input.paths[0].display())),
        ),
    );
    words.extend(options.syntax.contracts.iter().map(|(name, purpose)| {
        format!(
            "{} {name}",
            if *purpose == quod_c::ContractUse::Enforce { "enforced" } else { "replaced" }
        )
    }));
    match &options.entries {
        Entries::Default => {}
        Entries::Functions(names) => {
            let names: std::collections::BTreeSet<_> = names.iter().collect();
            words.extend(names.iter().map(|name| format!("function {name}")))
        }
        Entries::Harness(name) => words.push(format!("harness {name}")),
    }
    Fingerprints::new(program, &parts, &words.join("\n"))
}

fn read(path: &Path, may_be_missing: bool) -> Result<Store, Error> {
    let (name, mut bytes) = (path.display(), Vec::new());
    let refuse = |cause: &dyn std::fmt::Display, help| {
        Error::input(format!("cannot use the ledger {name}: {cause}"), help)
    };
    match fs::metadata(path) {
        Err(cause) if may_be_missing && cause.kind() == io::ErrorKind::NotFound => {
            return Ok(Store::default());
        }
        Ok(found) if !found.is_file() => {
            return Err(refuse(&"it is not a regular file", "name a file"));
        }
        Ok(found) if found.len() > MAX_BYTES => {
            return Err(refuse(&"it is larger than 256 MiB", "name another file"));
        }
        _ => {}
    }
    let read = File::open(path).and_then(|mut file| file.read_to_end(&mut bytes));
    read.map_err(|cause| refuse(&cause, "check the path and its permissions"))?;
    // As `mktemp` and `touch` leave it.
    if bytes.is_empty() {
        return Ok(Store::default());
    }
    Store::parse(&bytes).map_err(|fault| match fault {
        Unreadable::Newer(_) => {
            refuse(&fault, "it is left as it is; use the newer Quod, or name another file")
        }
        _ => {
            refuse(&fault, "it is left as it is; restore it, or name another file to start afresh")
        }
    })
}

/// A symbolic link stays one.
fn target(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| path.into())
}

fn folder(path: &Path) -> &Path {
    path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn unwritable(path: &Path, cause: io::Error) -> Error {
    Error::input(
        format!("cannot write the ledger {}: {cause}", path.display()),
        "name a file that you can write to",
    )
}
