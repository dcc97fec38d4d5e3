//! `--baseline` and `--update-baseline`.

use std::path::{self, Path};
use std::{fs, io};

use quod_report::Diagnostic;
use quod_report::digest::{Baseline, Digest};

use crate::arguments::CheckArguments;
use crate::exit::Error;
use crate::{files, output};

/// Refuses a bad file before any time is spent. So an update never replaces what is no baseline.
pub fn prepare(arguments: &CheckArguments) -> Result<Option<Baseline>, Error> {
    let Some(path) = &arguments.project.baseline else { return Ok(None) };
    let refuse = |cause: String, help| {
        Error::input(format!("cannot use the baseline {}: {cause}", path.display()), help)
    };
    match fs::read_to_string(path) {
        Ok(text) => Baseline::parse(&text).map(Some).map_err(|cause| {
            refuse(cause, "it is left as it is; restore it, or name another file")
        }),
        Err(cause)
            if cause.kind() == io::ErrorKind::NotFound && arguments.project.update_baseline =>
        {
            Ok(None)
        }
        Err(cause) => Err(refuse(cause.to_string(), "`--update-baseline` makes one")),
    }
}

pub fn apply(arguments: &CheckArguments, digest: &mut Digest) -> Result<(), Error> {
    let Some(given) = &arguments.project.baseline else { return Ok(()) };
    let real = |path: &Path| {
        fs::canonicalize(path).or_else(|_| path::absolute(path)).unwrap_or(path.into())
    };
    let path = real(given);
    let folder = real(path.parent().unwrap_or(&path));
    // Names are relative to the baseline, so that it holds in any checkout.
    let locate = &|file: &str| {
        pathdiff::diff_paths(real(file.as_ref()), &folder)
            .map_or(file.into(), |it| it.to_string_lossy().into_owned())
    };
    let mut baseline = prepare(arguments)?;
    if arguments.project.update_baseline
        && (digest.is_unchecked() || digest.ending == "interrupted")
    {
        output::diagnose(&Diagnostic::warning(
            "the baseline is not updated, since not everything was checked",
        ));
    } else if arguments.project.update_baseline {
        let text = baseline.insert(Baseline::of(digest, locate)).to_json();
        files::write(&path, text.as_bytes()).map_err(|cause| {
            Error::input(
                format!("cannot write the baseline {}: {cause}", given.display()),
                "name a file that you can write to",
            )
        })?;
    }
    if let Some(baseline) = baseline {
        baseline.excuse(digest, locate);
    }
    Ok(())
}
